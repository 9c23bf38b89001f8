"""The first screen's ways in, and what the starter results are."""

import streamlit as st

from leaderboard.actions import starter
from leaderboard.actions.claims.reported import published_boards
from leaderboard.dashboard.fetching import fetch_button
from leaderboard.dashboard.page import Page
from leaderboard.present.advice import STARTER
from leaderboard.present.markup import caption, link, muted, tag
from leaderboard.present.urls import HOME

_PUBLISHED, _REAL_ANSWERS = "OSQ-bench", "CRAFT-MD"


def offer_boards(page: Page, shown: str) -> None:
    """While the starter results are here: the starter board, the published board, and GPT-4's answers."""
    stored = page.contents.benchmarks
    if starter.BENCHMARK not in stored:
        return
    offers = [("Starter board", "measured here", starter.BENCHMARK, "benchmark")]
    if _PUBLISHED in published_boards(page.db):
        offers.append(("Open-LLM-Leaderboard", "as published", _PUBLISHED, "reported"))
    if _REAL_ANSWERS in stored:
        offers.append(("GPT-4's real answers", _REAL_ANSWERS, _REAL_ANSWERS, "benchmark"))
    pills = [
        link(
            [title, " ", muted(detail)],
            page.urls.to(HOME, **{kind: name}),
            "pill active" if shown == f"{kind}:{name}" else "pill",
        )
        for title, detail, name, kind in offers
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            page.show(tag("div", "pills", pills))
        if _REAL_ANSWERS not in stored and fetch_button(page, "craft-md", "Fetch GPT-4's real answers"):
            page.go(**dict.fromkeys(page.query) | {"benchmark": _REAL_ANSWERS})
            st.rerun()


def say_if_starter(page: Page) -> None:
    if page.contents.runs_of(page.view.benchmark).shipped.any():
        page.show(caption(STARTER, " ", link("Add your own, or remove them.", page.urls.to("data"))))
