"""Is anything wrong with the test itself?"""

from leaderboard.dashboard.shell import run_page

run_page("audit")
