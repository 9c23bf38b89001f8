"""Do reported figures reproduce?"""

from leaderboard.dashboard.shell import run_page

run_page("claims")
