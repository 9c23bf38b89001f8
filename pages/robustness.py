"""Does a score survive changes that should not matter?"""

from leaderboard.dashboard.shell import run_page

run_page("robustness")
