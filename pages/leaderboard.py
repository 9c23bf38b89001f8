"""Which model is best, and how sure is that?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from leaderboard.actions.selection import filter_runs
from leaderboard.analysis import reported
from leaderboard.analysis.board import rank, with_datasets
from leaderboard.analysis.compare import compare, p_text, run_name
from leaderboard.analysis.statistics import ALPHA
from leaderboard.dashboard import charts, controls, filters, links, run_columns, welcome
from leaderboard.dashboard.audit_marks import AuditMarks
from leaderboard.dashboard.colours import colour_of
from leaderboard.dashboard.markup import Part, caption, heading, headline, join, link, notice, strong
from leaderboard.dashboard.model_filter import model_filter
from leaderboard.dashboard.reported_views import show_reported_board
from leaderboard.dashboard.shell import run_page
from leaderboard.dashboard.tables import interval, number, page_of, table
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View


def show(db: Database) -> None:
    if "reported" in st.query_params:
        welcome.offer_boards(db, f"reported:{st.query_params.get('reported')}")
        show_reported_board(db)
        return
    offers = st.container()
    with filters.bar():
        selection = filters.shared_filters(db)
        search, more = st.container(width="content"), st.popover("More", icon=":material/tune:")
        models = model_filter(
            db, filter_runs(reads.runs(db, selection.benchmark), selection).model, search, more
        )
        with more:
            selection = counting(selection)
    with offers:
        welcome.offer_boards(db, f"benchmark:{selection.benchmark}")
    marks = AuditMarks(db, selection)
    selection = marks.applied(selection)
    board = with_datasets(db, selection, rank(db, selection))
    complete, partial = board[board.place.notna()], board[board.place.isna()]
    if len(complete):
        headline(verdict(db, selection, complete))
    elif len(partial):
        headline("No run covers all of these datasets, so none is ranked. Choose a dataset that they share.")
    found = complete[complete.model.isin(models)]
    if len(found):
        rows = page_of(found, "board")[0]
        colours = [colour_of(db, model) for model in rows.model]
        made = charts.intervals(
            run_columns.labels(rows, board), rows, "accuracy", colours, "Accuracy (%), with its 95% interval"
        )
        charts.show_chart(made, "Each run's accuracy")
        show_table(db, selection, found, board, marks, "board")
    partial = partial[partial.model.isin(models)]
    if len(partial):
        shared = link("Rank every run on the shared questions only.", links.here(shared=1), "stay")
        heading("Partial runs", "Each has scored under 90% of some dataset, so it has no rank. ", shared)
        show_table(db, selection, partial, board, marks, "partial")
    if board.empty and selection.without:
        notice("The audit flags every question here, so none is left to rank on.", tone="warn")
    elif found.empty and partial.empty:
        notice(
            "No run matches all of these filters. ",
            link("Clear them.", links.fresh(links.HOME, benchmark=selection.benchmark)),
        )
    with st.container(gap="xsmall"):
        marks.show_switch()
        footnotes(db, selection)


def counting(selection: View) -> View:
    shared = controls.toggle(
        "Shared questions only", "shared", help="Count only what every run shown has scored."
    )
    wrong = controls.toggle(
        "Count unscored as wrong", "unscored", help="Failed calls and unjudged responses."
    )
    return replace(selection, shared=shared, unscored="wrong" if wrong else "skip")


def verdict(db: Database, selection: View, board: pd.DataFrame) -> Part:
    names = [strong(name) for name in run_columns.labels(board.head(2), board)]
    first = board.iloc[0]
    score = [link(strong(number(first.accuracy)), links.questions_of(first)), f" ({interval(first)})"]
    if len(board) == 1:
        return [
            names[0],
            " scores ",
            score,
            f" on {count(int(first.questions), 'question')}. No other run is ranked here.",
        ]
    second = board.iloc[1]
    result = compare(db, selection, first.run_id, second.run_id).iloc[0]
    if not result.pairs:
        return [names[0], " scores highest, ", score, ", but shares no question with ", names[1], "."]
    certain = result.p_value <= ALPHA
    evidence = link(
        "is more than noise" if certain else "cannot be told from noise",
        links.to("compare", a=run_name(first), b=run_name(second)),
    )
    rivals = int((board.rank_best == 1).sum())
    return [
        [
            names[0],
            " leads with ",
            score,
            f". Its paired lead of {number(result.difference)} points over ",
            names[1],
            " ",
        ],
        [evidence, f" ({p_text(result.p_value)})."],
        f" Any of {rivals} runs could be first." if rivals > 2 else None,
    ]


def show_table(
    db: Database, selection: View, rows: pd.DataFrame, board: pd.DataFrame, marks: AuditMarks, name: str
) -> None:
    excluded = facts.exclusions(db, str(selection.benchmark))
    datasets = run_columns.dataset_columns(
        board, lambda row, name: links.questions_of(row, dataset=name), excluded
    )
    columns = [
        run_columns.rank_column(),
        run_columns.model_column(db, board, marks.badge),
        run_columns.score_column(),
        run_columns.coverage_column(),
        *(datasets if len(datasets) > 1 else []),
    ]
    table(rows, columns, name)


def footnotes(db: Database, selection: View) -> None:
    for dataset, reason in facts.exclusions(db, str(selection.benchmark)).items():
        caption(f"† {dataset} is left out of the overall score, unless chosen alone: {reason}")
    changes = [
        "Only the shared questions count." * selection.shared,
        "Unscored responses count as wrong." * (selection.unscored == "wrong"),
    ]
    if any(changes):
        caption(join(changes, " "))
    filters.say_hidden(db, selection)
    welcome.say_if_starter(db, selection.benchmark)
    if published := reported.benchmarks(db):
        caption(
            "Published boards: ",
            join((link(name, links.fresh(links.HOME, reported=name)) for name in published), ", "),
            ".",
        )


run_page("leaderboard", show)
