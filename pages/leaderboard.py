"""Which model is best, and how sure is that?"""

from leaderboard.dashboard.shell import run_page

run_page("leaderboard")
