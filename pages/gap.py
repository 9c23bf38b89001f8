"""How much of a score is owed to the choices?"""

from leaderboard.dashboard.shell import run_page

run_page("gap")
