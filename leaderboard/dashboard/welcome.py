"""The first screen's ways in, and what the starter results are."""

import streamlit as st

from leaderboard.actions import starter
from leaderboard.analysis import reported
from leaderboard.dashboard import links
from leaderboard.dashboard.fetching import fetch_button
from leaderboard.dashboard.markup import caption, link, muted, show, tag
from leaderboard.store import reads
from leaderboard.store.database import Database

_PUBLISHED, _REAL_ANSWERS = "OSQ-bench", "CRAFT-MD"


def offer_boards(db: Database, shown: str) -> None:
    """While the starter results are here: the starter board, the published board, and GPT-4's answers."""
    stored = reads.benchmarks(db)
    if starter.BENCHMARK not in stored:
        return
    offers = [("Starter board", "measured here", starter.BENCHMARK, "benchmark")]
    if _PUBLISHED in reported.benchmarks(db):
        offers.append(("Open-LLM-Leaderboard", "as published", _PUBLISHED, "reported"))
    if _REAL_ANSWERS in stored:
        offers.append(("GPT-4's real answers", _REAL_ANSWERS, _REAL_ANSWERS, "benchmark"))
    pills = [
        link(
            [title, " ", muted(detail)],
            links.fresh(links.HOME, **{kind: name}),
            "pill active" if shown == f"{kind}:{name}" else "pill",
        )
        for title, detail, name, kind in offers
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            show(tag("div", "pills", pills))
        if _REAL_ANSWERS not in stored and fetch_button(db, "craft-md", "Fetch GPT-4's real answers"):
            st.query_params.from_dict({"benchmark": _REAL_ANSWERS})
            st.rerun()


def say_if_starter(db: Database, benchmark: str | None) -> None:
    if (starter.shipped_runs(db).benchmark == benchmark).any():
        caption(
            "The starter results are real, but small: small open models on small samples of model-written or "
            "generated questions. They show how Marksheet works, and say little about large models. ",
            link("Add your own, or remove them.", links.fresh("data")),
        )
