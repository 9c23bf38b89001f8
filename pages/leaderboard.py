"""Which model is best, and how sure is that?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from leaderboard.actions.claims.finder import Finder
from leaderboard.actions.claims.reported import figures, published_boards
from leaderboard.actions.contents import details_of
from leaderboard.actions.correct.changes import effect_on
from leaderboard.analysis.claims import boards
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.model_filter import ModelFilter
from leaderboard.dashboard import audit_marks, breakdown, controls, filters, welcome
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.shell import run_page
from leaderboard.present import advice, board, composition, corrections, frontier, published, slices
from leaderboard.present.advice import SWITCH_TITLES
from leaderboard.present.audit_findings import flag_badges
from leaderboard.present.markup import caption, join, link
from leaderboard.present.phrases import FORMATS
from leaderboard.present.runs import colour_key
from leaderboard.present.urls import HOME, address
from leaderboard.view import View

SIZES = {ALL: "Any", **{f"{size}e9": f"Up to {size}B" for size in (0.5, 1, 3, 10, 30, 100)}}


def show(page: Page) -> None:
    if page.get("reported") is not None:
        show_published(page)
        return
    offers = st.container()
    with controls.bar():
        benchmark = filters.benchmark(page)
        filters.choose(page)
        models = more_controls(page)
    with offers:
        welcome.offer_boards(page, f"benchmark:{benchmark}")
    scope, flags = on_common_datasets(filters.scope(page).board), audit_marks.current_flags(page)
    urls = replace(page.urls, view=replace(page.view, format=scope.view.format), pinned=scope.pinned)
    details = details_of(page.db, scope.runs.model)

    measures = frontier.offered(scope, details)
    page.show(frontier.views(urls, measures))
    if versus := controls.known(page, "this chart", "versus", measures):
        page.show(
            frontier.against(urls, scope, versus[-1], models, details),
            composition.common_datasets(urls, scope),
        )
    else:
        page.show(board.ranking(urls, scope, models, flag_badges(urls, scope, flags)))
    with st.container(gap="xsmall"):
        page.show(corrections.board_note(urls, effect_on(page.db, scope)))
        page.show(colour_key(urls, details.organisation))
        if flags is None:
            audit_marks.await_flags(page)
        else:
            audit_marks.offer_clean_board(page, urls, flags)
        page.show(advice.hidden_runs(urls, scope))
        welcome.say_if_starter(page)
        if names := published_boards(page.db):
            offered = (link(name, address(HOME, {"reported": [name]})) for name in names)
            page.show(caption("Published boards: ", join(offered, ", "), "."))
    if not versus and (sliced := breakdown.choose(page, scope, list(scope.runs.index), opens=False)):
        page.show(slices.on_board(urls, scope, *sliced, models))


def more_controls(page: Page) -> list[str]:
    """The models that the search leaves. There is a filter for each detail that some model has."""
    known = details_of(page.db, page.contents.runs_of(page.view.benchmark).model)
    about = "Ranks stay those of the whole board."
    search = controls.search(page, "Find models", "models", placeholder="gpt, llama", width=150, help=about)
    organisations, weights, size = list[str](), ALL, ALL
    with st.popover("More", icon=":material/tune:"):
        if names := sorted(set(known.organisation.dropna())):
            organisations = controls.multiselect(page, "Organisation", "organisation", names)
        if known.open_weights.notna().any():
            weights = controls.choice(
                page, "Weights", "weights", {ALL: "Any", "open": "Open", "closed": "Closed"}
            )
        if known.parameters.notna().any():
            size = controls.select(page, "Parameters", "parameters", SIZES, width=220)
        controls.toggle(page, SWITCH_TITLES["shared"], "shared", help="Count only what every run has scored.")
        controls.toggle(
            page, SWITCH_TITLES["unscored"], "unscored", help="Failed calls and unjudged responses."
        )
    wanted = ModelFilter(
        search, organisations, weights == "open" if weights else None, float(size) if size else None
    )
    return wanted.among(known)


def show_published(page: Page) -> None:
    """Its format and method are its own: the page's links lead to measured boards, which may have neither."""
    page.own |= {"format", "method"}
    welcome.offer_boards(page, f"reported:{page.get('reported')}")
    with controls.bar():
        name = controls.select(page, "Published board", "reported", published_boards(page.db), keeps=())
        rows = whole = boards.board(figures(page.db), name)
        if len(formats := {key: FORMATS[key] for key in ("open", "mcq") if key in set(rows.format)}) > 1:
            rows = rows[rows.format == controls.choice(page, "Format", "format", formats)]
        if len(methods := {method: method for method in rows.method}) > 1:
            method = controls.select(page, "Prompting method", "method", methods | {ALL: "All methods"})
            rows = rows[rows.method == method] if method else rows
    stored = partial(Finder(page.db, View(), None).stored_run, name)
    headline, *rest = published.board(
        page.urls, rows, name if name in page.contents.benchmarks else None, stored
    )
    about = published.about_board(page.urls, name, rows, whole, name in boards.with_gaps(figures(page.db)))
    page.show(headline, about, rest)


run_page("leaderboard", show)
