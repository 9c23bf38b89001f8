"""Why was this answer marked as it was?"""

from leaderboard.dashboard.shell import run_page

run_page("questions")
