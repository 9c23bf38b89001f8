"""Streamlit's list of pages."""

import streamlit as st

from leaderboard.paths import APP_DIR
from leaderboard.present.urls import HOME, PAGES


def current_page() -> st.Page:
    folder = APP_DIR / "pages"
    home = st.Page(folder / f"{HOME}.py", url_path="home", default=True)
    pages = [st.Page(path, url_path=name) for name in PAGES if (path := folder / f"{name}.py").exists()]
    return st.navigation([home, *pages], position="hidden")
