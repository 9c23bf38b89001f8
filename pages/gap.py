"""How much of a score is owed to the choices?"""

from contextlib import suppress

import pandas as pd
import streamlit as st

from leaderboard.analysis import gap as gaps
from leaderboard.analysis.board import DATASET
from leaderboard.dashboard import charts, controls, filters, gap_figures, links, run_columns, welcome
from leaderboard.dashboard.colours import colour_of
from leaderboard.dashboard.markup import caption, heading, headline, link, notice, strong
from leaderboard.dashboard.reported_views import show_reported_gaps
from leaderboard.dashboard.shell import NothingToShow, run_page
from leaderboard.dashboard.tables import Column, Row, interval, number, page_of, table
from leaderboard.store import facts, reads
from leaderboard.store.conversions import kept_questions
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View


def show(db: Database) -> None:
    with suppress(NothingToShow):
        measured(db)
    show_reported_gaps(db)


def measured(db: Database) -> None:
    with filters.bar():
        selection = filters.shared_filters(
            db,
            ("dataset", "method", "grader", "average"),
            usable=gaps.benchmarks_with_gap(db),
            needs="a model that has answered in both formats, under one method and label",
        )
        converted = kept_questions(db, str(selection.benchmark)) is not None
        about = "Only the questions that `leaderboard convert` found to work without their choices."
        if controls.toggle(
            "Kept questions only",
            "kept",
            disabled=not converted,
            help=about + " Run it first." * (not converted),
        ):
            selection = gaps.kept_only(db, selection)
    found = gaps.gap(db, selection)
    if found.empty:
        paired = gaps.paired_methods(reads.runs(db, selection.benchmark))
        offers = [
            [" ", link(f"Try {method}.", links.to("gap", method=method, dataset=None, grader=None))]
            for method in paired
        ]
        notice("Under these filters, no model has a question scored in both formats.", offers)
        return
    summary = gaps.summarise(found)
    who = (
        "this model"
        if len(found) == 1
        else f"the mean of {count(len(found), 'model' if found.model.is_unique else 'run')}"
    )
    falls = summary.points >= 0
    headline(
        f"Without the choices, {who} {'falls' if falls else 'rises'} by ",
        [strong(f"{number(abs(summary.points))} points"), f", a relative {'drop' if falls else 'rise'} of "],
        [strong(f"{number(abs(summary.relative))}%"), ". "],
        None
        if pd.isna(summary.guessing)
        else f"Blind guessing would explain a drop of {number(summary.guessing)} points.",
        f" {summary.better_open} of the {len(found)} scored higher without them."
        if falls and summary.better_open
        else None,
    )
    caption(
        "A gap is expected: choices let a model guess, and rule answers out. Part of it can be the grader's, as an "
        "open answer is harder to mark than a letter. ",
        link("See how it moves with the grader.", links.to("judges")),
    )
    rows = page_of(found, "gap")[0]
    labels, colours = run_columns.labels(rows, found), [colour_of(db, model) for model in rows.model]
    charts.show_chart(gap_figures.dumbbell(labels, rows, colours), "Each model's score in both formats")
    table(found, columns(db, found), "gap")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        heading("The four outcomes", "For one trial in each format, on the same question.")
        charts.show_chart(gap_figures.outcomes(labels, rows), "The four outcomes")
    with right:
        heading("How the ranks change", f"{summary.moved} of {len(found)} change place, by score alone.")
        charts.show_chart(gap_figures.rank_changes(labels, rows, colours), "Places with choices and without")
    heatmap(db, selection, found)
    filters.say_hidden(db, selection)
    welcome.say_if_starter(db, selection.benchmark)


def questions(row: Row, format: str, **changes: object) -> str:
    return links.questions_of(Row(row, format=format), **changes)


def columns(db: Database, found: pd.DataFrame) -> list[Column]:
    def outcome(key: str, title: str) -> Column:
        return Column(
            key,
            title,
            text=lambda row: f"{number(row[key])}%",
            href=lambda row: questions(row, "open", outcome=key),
        )

    return [
        run_columns.model_column(db, found),
        Column("mcq", "Multiple choice", href=lambda row: questions(row, "mcq")),
        Column("open", "Open", href=lambda row: questions(row, "open")),
        Column(
            "gap",
            "Gap",
            "Multiple choice minus open, on the questions scored in both, over its 95% interval.",
            under=interval,
            href=lambda row: questions(row, "open", outcome="only_mcq"),
            css="number lead",
        ),
        Column(
            "relative_drop",
            "Relative drop",
            "The gap as a share of the multiple-choice score.",
            text=lambda row: f"{number(row.relative_drop)}%",
        ),
        Column(
            "guessing",
            "Guessing",
            "The gap that a blind pick would give, on each question missed in the open format.",
        ),
        *(outcome(key, title) for key, (title, _) in gap_figures.OUTCOMES.items()),
        Column("pairs", "Pairs", "Questions scored in both formats."),
    ]


def heatmap(db: Database, selection: View, found: pd.DataFrame) -> None:
    wide = gaps.with_dataset_gaps(db, selection, found)
    if len(keys := [str(key) for key in wide if str(key).startswith(DATASET)]) < 2:
        return
    largest = wide[keys].abs().max(axis=None) or 1
    excluded = facts.exclusions(db, str(selection.benchmark))

    def column(key: str) -> Column:
        name = key.removeprefix(DATASET)
        return Column(
            key,
            name + " †" * (name in excluded),
            excluded.get(name, ""),
            href=lambda row: questions(row, "open", dataset=name, outcome="only_mcq"),
            shade=lambda row: -row[key] / largest,
            css="number tight",
        )

    heading("The gap by dataset", "In points. Orange: better with choices. Blue: better without.")
    table(wide, [run_columns.model_column(db, found), *map(column, keys)], "gap_by_dataset")


run_page("gap", show)
