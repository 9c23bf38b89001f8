"""What is known about one model?"""

from leaderboard.dashboard.shell import run_page

run_page("model")
