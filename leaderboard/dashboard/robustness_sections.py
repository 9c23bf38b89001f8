"""The lower parts of the Robustness page: selection bias, model size and published scores."""

import pandas as pd
import streamlit as st

from leaderboard.analysis import reported
from leaderboard.analysis.robustness import selection_bias
from leaderboard.dashboard import charts, links
from leaderboard.dashboard import robustness_figures as figures
from leaderboard.dashboard import robustness_tables as tables
from leaderboard.dashboard.colours import colour_of
from leaderboard.dashboard.markup import badge, caption, heading, join, link, notice, source_link, strong, tag
from leaderboard.dashboard.robustness_task import choose_run
from leaderboard.dashboard.tables import Column, table
from leaderboard.store.database import Database
from leaderboard.view import View

_SIZE_TITLES = {"accuracy": "Accuracy (%)", "robustness": "Robustness", "format gap": "Format gap (points)"}


def show_bias(db: Database, selection: View) -> None:
    runs = selection_bias.summary(db, selection)
    if runs.empty:
        if others := selection_bias.elsewhere(db, selection):
            offers = (link(name, links.fresh("robustness", benchmark=name, format="mcq")) for name in others)
            heading(
                "Selection bias", "It needs multiple-choice runs. These have some: ", join(offers, ", "), "."
            )
        return
    heading(
        "Selection bias",
        "Does a model favour a label, whatever stands beside it? Every order of the options counts.",
    )
    run = choose_run(runs, "Model to chart", "labels_of")
    labels = selection_bias.by_label(db, selection)
    rows, colour = labels[[run_ids == run.run_ids for run_ids in labels.run_ids]], colour_of(db, run.model)
    left, right = st.columns(2, gap="medium")
    with left:
        if rows.picked.notna().any():
            charts.show_chart(
                figures.picked_and_right(rows, colour), "How often each label is picked and is right"
            )
        else:
            command = tag("code", "", "leaderboard grade --grader rules")
            notice(
                "No grader has recorded which option it picked. ", command, " reads that from the replies."
            )
    with right:
        charts.show_chart(figures.by_position(rows, colour), "Accuracy by the right answer's position")
    tables.bias_table(db, runs, run)


def show_sizes(db: Database, sizes: pd.DataFrame, robustness_along: str = "") -> None:
    if sizes.empty:
        heading(
            "Against model size",
            "No size is known for these models. ",
            link("Import their details.", links.fresh("data")),
        )
        return
    heading("Against model size", "One line a family, with 95% intervals. Each model keeps its colour.")
    colours, families = {model: colour_of(db, model) for model in sizes.model}, sorted(set(sizes.family))
    for column, (measure, title) in zip(st.columns(3, gap="medium"), _SIZE_TITLES.items(), strict=True):
        with column:
            if (rows := sizes[sizes.measure == measure]).empty:
                caption(strong(measure.capitalize()), ": not measured for these models.")
                continue
            along = f" along {robustness_along}" if robustness_along and measure == "robustness" else ""
            where = f"{along} on {rows.benchmark.iloc[0]} ({rows.setting.iloc[0]})"
            caption(strong(measure.capitalize()), where)
            charts.show_chart(figures.by_size(rows, colours, families, title), f"{title} against model size")


def show_reported(db: Database) -> None:
    rows = reported.figures(db, "lmentry_score").sort_values("value", ascending=False)
    if rows.empty:
        return
    heading(
        [badge("Reported", "warn"), " Published LMentry scores"],
        "As published, and not measured here. They come from other prompts, another scorer and far larger ",
        "samples, so they are not comparable with the starter set or with any score above.",
    )
    columns = [
        Column("model", "Model"),
        Column("value", "Reported score", text=lambda row: f"{row.value:g}"),
        Column("source", "Source", text=lambda row: source_link(row.source, row.url)),
    ]
    table(rows[["model", "value", "source", "url"]], columns, "reported")
