"""The pages, and the bar that leads to them."""

from typing import NamedTuple

import streamlit as st

from leaderboard.dashboard import links
from leaderboard.dashboard.markup import link, show, tag
from leaderboard.paths import APP_DIR


class Entry(NamedTuple):
    group: str
    title: str
    question: str


# Each is the file pages/NAME.py, at the URL /NAME.
PAGES = {
    "leaderboard": Entry("Results", "Leaderboard", "Which model is best, and how sure is that?"),
    "gap": Entry("Results", "Format gap", "How much of a score is owed to the choices?"),
    "robustness": Entry("Results", "Robustness", "Does a score survive changes that should not matter?"),
    "compare": Entry("Results", "Compare", "Is the difference between two runs more than noise?"),
    "questions": Entry("Results", "Questions", "Why was this answer marked as it was?"),
    "model": Entry("Results", "Model", "What is known about one model?"),
    "audit": Entry("Trust", "Audit", "Is anything wrong with the test itself?"),
    "judges": Entry("Trust", "Judges", "Can the grader be trusted?"),
    "claims": Entry("Trust", "Claims", "Do reported figures reproduce?"),
    "data": Entry("Data", "Data", "Where do these results come from?"),
}


def current_page() -> st.Page:
    folder = APP_DIR / "pages"
    home = st.Page(folder / f"{links.HOME}.py", url_path="home", default=True)
    pages = [st.Page(path, url_path=name) for name in PAGES if (path := folder / f"{name}.py").exists()]
    return st.navigation([home, *pages], position="hidden")


def show_bar(active: str) -> None:
    """Streamlit's own navigation would drop the shared filters from the URL."""
    shared = {name: st.query_params.get_all(name) for name in links.SHARED}
    groups = [
        tag(
            "div",
            "group",
            tag("span", "group-name", group),
            [
                link(entry.title, links.fresh(name, **shared), "active" * (name == active), entry.question)
                for name, entry in PAGES.items()
                if entry.group == group
            ],
        )
        for group in dict.fromkeys(entry.group for entry in PAGES.values())
    ]
    brand = link([tag("span", "tick", "✓"), "Marksheet"], links.fresh(links.HOME), "brand")
    show(tag("nav", "", brand, groups, aria_label="Pages"))
