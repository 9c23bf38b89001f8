"""Is the difference between two runs more than noise?"""

from leaderboard.dashboard.shell import run_page

run_page("compare")
