"""Where do these results come from?"""

from leaderboard.dashboard.shell import run_page

run_page("data")
