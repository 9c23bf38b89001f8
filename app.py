"""The dashboard: `streamlit run app.py`, or `leaderboard serve`."""

from leaderboard.dashboard.navigation import current_page

current_page().run()
