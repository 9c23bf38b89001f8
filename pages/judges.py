"""Can the grader be trusted?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from leaderboard.actions.selection import graders_of, select_runs
from leaderboard.analysis.judges import agreement, shifts, wording
from leaderboard.analysis.judges.agreement import Graders
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import charts, controls, filters, judge_tables, links, run_columns, welcome
from leaderboard.dashboard.markup import (
    bullets,
    caption,
    heading,
    headline,
    link,
    notice,
    tag,
    term,
    tile,
    tiles,
)
from leaderboard.dashboard.paired_dots import Dots, paired_dots
from leaderboard.dashboard.review_queue import show_review
from leaderboard.dashboard.shell import run_page
from leaderboard.dashboard.tables import page_of
from leaderboard.records import REVIEW
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.view import View

VIEWS = {"agreement": "Agreement", "disagreements": "Disagreements", "review": "Blind review"}


def show(db: Database) -> None:
    sample = st.query_params.get("sample") if st.query_params.get("view") == "review" else None
    use: tuple[filters.Filter, ...] = ("average",) if sample else ("dataset", "format", "method", "average")
    with filters.bar():
        selection = filters.shared_filters(db, use)
        runs = reads.runs(db, selection.benchmark)
        if not sample:
            selection = replace(selection, models=controls.multiselect("Model", "model", runs.model.unique()))
    pairs = agreement.grader_pairs(db, selection)
    with filters.bar():
        view = controls.choice("View", "view", VIEWS)
        if view == "review":
            graders = [name for name in graders_of(runs) if name != REVIEW]
            titles = {filters.ALL: "Each run's primary grader"}
            default = st.query_params.get("grader")
            grader = controls.select(
                "Grader to check", "judge", [*titles, *graders], default, titles=titles, width=240
            )
        elif pairs:
            pair = choose_pair(pairs)
    if view == "review":
        show_review(db, replace(selection, grader=grader or None), sample)
    elif not pairs:
        say_one_grader(db, selection)
    elif (totals := agreement.agreement(db, selection, [pair])).empty:
        notice(f"Under these filters, {pair[0]} and {pair[1]} have scored no response in common.")
    elif view == "agreement":
        show_agreement(db, selection, pair, next(totals.itertuples()))
    else:
        show_disagreements(db, selection, pair, next(totals.itertuples()))


def choose_pair(pairs: list[Graders]) -> Graders:
    """Only graders that share a run are offered together."""
    both_ways = [*pairs, *((b, a) for a, b in pairs)]
    graders = dict.fromkeys(grader for grader, _ in both_ways)
    default = st.query_params.get("grader")
    grader = controls.select("Grader to check", "judge", graders, default, resets=["reference"], width=240)
    others = [reference for name, reference in both_ways if name == grader]
    return grader, controls.select("Against", "reference", others, width=240)


def say_one_grader(db: Database, selection: View) -> None:
    elsewhere = [
        link(
            f"{benchmark}, {FORMATS[format].lower()}, {method}",
            links.fresh("judges", benchmark=benchmark, format=format, method=method),
        )
        for benchmark, format, method in agreement.graded_twice(db)
    ]
    ways = [
        [
            link("Review a random sample", links.here(view="review"), "stay"),
            " yourself, one key press a verdict.",
        ],
        ["Grade again by rules or with a judge: ", tag("code", "", "leaderboard grade --grader rules")],
        *(["See ", offer] for offer in elsewhere[:6]),
    ]
    found = not select_runs(db, selection).empty
    notice(
        "Only one grader has marked these runs." if found else "No run matches these filters.", bullets(ways)
    )


def show_agreement(db: Database, selection: View, pair: Graders, total: Any) -> None:
    headline(wording.headline(total))
    caption(wording.leaning(total))
    if REVIEW in pair:
        notice(
            wording.HAND_PICKED,
            " ",
            link("The blind review gives one.", links.here(view="review"), "stay"),
            tone="warn",
        )
    left, right = st.columns(2, gap="medium")
    with left:
        disputes = total.only_grader + total.only_reference
        tiles(
            tile("Agreement", f"{wording.agreement_text(total)}%", "of the responses that both scored"),
            tile(
                term("Kappa", judge_tables.KAPPA_HELP),
                wording.kappa_text(total.kappa),
                "agreement beyond chance",
            ),
            tile("Disagreements", f"{disputes:,}", "read them ›", judge_tables.disputes_link()),
        )
    with right:
        judge_tables.confusion(total, pair)
    if REVIEW not in pair:
        show_shifts(db, selection, pair)
    for by in ("model", "dataset"):
        if len(rows := agreement.agreement(db, selection, [pair], [by])) > 1 or by == "model":
            heading(f"Agreement by {by}")
            judge_tables.breakdown(db, rows, by, pair)
    filters.say_hidden(db, selection)
    welcome.say_if_starter(db, selection.benchmark)


def show_shifts(db: Database, selection: View, pair: Graders) -> None:
    ranking, gaps = shifts.ranking(db, selection, pair), shifts.gaps(db, selection, pair)
    sections = (
        (
            "ranking",
            "How the ranking moves",
            ranking,
            wording.moves,
            "accuracy",
            "Accuracy (%)",
            judge_tables.ranking,
        ),
        (
            "gaps",
            "How the format gap moves",
            gaps,
            wording.gap_moves,
            "gap",
            "Gap (points)",
            judge_tables.gaps,
        ),
    )
    for name, title, frame, sentence, measure, axis, draw_table in sections:
        if frame.empty:
            continue
        heading(title, sentence(frame))
        left, right = st.columns(2, gap="medium")
        with left:
            rows = page_of(frame, name)[0]
            dots = Dots(pair[1], rows[f"reference_{measure}"]), Dots(pair[0], rows[f"grader_{measure}"])
            charts.show_chart(
                paired_dots(db, list(rows.model), run_columns.labels(rows, frame), *dots, axis), title
            )
        with right:
            draw_table(db, frame, pair)


def show_disagreements(db: Database, selection: View, pair: Graders, total: Any) -> None:
    sizes = {"grader": total.only_grader, "reference": total.only_reference}
    sizes = {filters.ALL: sum(sizes.values()), **sizes}
    names = {filters.ALL: "Either", "grader": pair[0], "reference": pair[1]}
    headline(wording.leaning(total))
    if not sizes[filters.ALL]:
        return
    titles = {side: f"{names[side]} ({size:,})" for side, size in sizes.items()}
    side = controls.select("Marked right by", "side", sizes, titles=titles, width=300)
    if sizes[side]:
        caption("Click a reply for its evidence, and to overrule its verdict.")
        judge_tables.disagreements(db, selection, pair, side == "grader" if side else None, sizes[side])


run_page("judges", show)
