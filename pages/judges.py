"""Can the grader be trusted?"""

from leaderboard.dashboard.shell import run_page

run_page("judges")
