"""Streamlit's list of pages, and the bar that leads to them."""

from collections import defaultdict

import streamlit as st
from markupsafe import Markup

from leaderboard.paths import APP_DIR
from leaderboard.present.markup import brand, link, tag
from leaderboard.present.urls import HOME, PAGES, Urls, address


def current_page() -> st.Page:
    folder = APP_DIR / "pages"
    home = st.Page(folder / f"{HOME}.py", url_path="home", default=True)
    pages = [st.Page(path, url_path=name) for name in PAGES if (path := folder / f"{name}.py").exists()]
    return st.navigation([home, *pages], position="hidden")


def bar(urls: Urls) -> Markup:
    """Streamlit's own navigation would drop the view from the address."""
    tabs = defaultdict(list)
    for name, entry in PAGES.items():
        tabs[entry.group].append(
            link(entry.title, urls.to(name), "active" * (name == urls.page), entry.question)
        )
    groups = [tag("div", "group", tag("span", "group-name", group), links) for group, links in tabs.items()]
    return tag("nav", "", brand(address(HOME, {})), groups, aria_label="Pages")
