"""The tables of the Robustness page."""

from functools import partial
from typing import Any

import pandas as pd

from leaderboard.analysis.robustness.aspects import METHOD, SCORED, Aspect
from leaderboard.analysis.robustness.breakdown import gap_grid
from leaderboard.analysis.statistics import ALPHA
from leaderboard.present.markup import Part, badge, muted, strong
from leaderboard.present.phrases import number, p_text
from leaderboard.present.runs import labels, model_column
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import Urls
from leaderboard.view import run_name

NOT_MEASURED = muted("not measured")
BEYOND = "▲"
_CHANCE = "What sampling noise alone would leave, if the cases made no difference."
_FLATTERS = "It is picked on these same answers, so it flatters."
_PARTIAL = "Not comparable: it lacks tasks, aspects or rotated options that other runs have."


def task_link(urls: Urls, aspect: Aspect, task: str, run: Any = None) -> str:
    chosen = None if run is None else run_name(run)
    return urls.here(aspect=aspect.name, task=task, run=chosen, flips_page=None)


def score_table(urls: Urls, scores: pd.DataFrame, gaps: pd.DataFrame) -> Table:
    """A click on an aspect leads to the run's most brittle task along it."""
    worst = {(row.run_ids, row.aspect): row.task for row in rows_of(gaps.sort_values("gap"))}

    def aspect_column(aspect: Aspect) -> Column:
        name = aspect.name
        return Column(
            name,
            aspect.title,
            f"{aspect.about} 100 minus the largest gap between its cases, averaged over the tasks.",
            missing=NOT_MEASURED,
            optional=True,
            under=lambda row: "" if pd.isna(row[name]) else f"chance {number(row[name + '_chance'])}",
            href=lambda row: task_link(urls, aspect, worst[row.run_ids, name], row),
        )

    columns = [
        _model(urls, scores),
        _estimate("score", "Accuracy × robustness / 100.", css="number lead"),
        _estimate("accuracy", "The percentage right.", href=urls.questions),
        _estimate("robustness", "The mean of the aspects that were measured."),
        Column("robustness_chance", "By chance", _CHANCE),
        *map(aspect_column, SCORED),
        _beyond_chance(),
    ]
    return Table("scores", scores, columns)


def aspect_table(urls: Urls, scores: pd.DataFrame, aspect: Aspect) -> Table:
    """Across methods a row stands for several runs, so no one list of questions gives its accuracy."""
    columns = [
        _model(urls, scores),
        _estimate("robustness", "100 minus the mean of the tasks' gaps.", css="number lead"),
        Column("robustness_chance", "By chance", _CHANCE),
        _beyond_chance(),
        _estimate("accuracy", "The percentage right.", href=None if aspect is METHOD else urls.questions),
        _estimate("score", "Accuracy × robustness along this aspect alone / 100."),
    ]
    return Table("along", scores.dropna(subset="robustness"), columns)


def heatmap(urls: Urls, gaps: pd.DataFrame, runs: pd.DataFrame, aspect: Aspect) -> Table:
    cells = {(row.run_ids, row.task): row for row in rows_of(gaps)}

    def column(place: int, run: Row, title: str) -> Column:
        def cell(row: Row) -> Any:
            return cells.get((run.run_ids, row.task))

        return Column(
            str(place),
            title,
            text=lambda row: gap_text(cell(row)) if cell(row) else NOT_MEASURED,
            href=lambda row: task_link(urls, aspect, row.task, run),
            shade=lambda row: -cell(row).gap / 70,
            hover=lambda row: _in_words(cell(row)),
        )

    columns = [
        Column("task", href=lambda row: task_link(urls, aspect, row.task)),
        *map(column, range(len(runs)), rows_of(runs), labels(runs, runs)),
    ]
    grid = gap_grid(gaps, runs)
    return Table("gaps", grid, columns, download=lambda rows: rows[["task"]].merge(gaps)[list(gaps)])


def gap_text(found: Row) -> Part:
    gap = strong(f"{BEYOND} {number(found.gap)}") if found.beyond_chance else number(found.gap)
    return [gap, muted(f" / {number(found.chance, digits=0)}")]


def best_template_table(urls: Urls, best: pd.DataFrame) -> Table:
    columns = [
        model_column(urls, best),
        Column("best_case", "Best template", css="name lead"),
        Column("best", "Its accuracy"),
        Column("worst_case", "Worst template"),
        Column("worst", "Its accuracy"),
        Column("best_per_task", "Each task's best", f"Accuracy with each task's best template. {_FLATTERS}"),
    ]
    return Table("templates", best, columns)


def bias_table(urls: Urls, runs: pd.DataFrame, chosen: Row | None = None) -> Table:
    def favourite(row: Row) -> Part:
        if pd.isna(row.favourite):
            return muted("picks not recorded") if pd.isna(row.excess) else "none"
        excess = f" {number(row.excess, sign=True)}"
        if row.favourite_p > ALPHA:
            return ["none beyond noise ", muted("(", row.favourite, excess, ")")]
        return [strong(row.favourite), excess]

    rotated = partial(Column, unit="%", missing=NOT_MEASURED)
    columns = [
        model_column(urls, runs),
        Column(
            "excess",
            "Favourite label",
            "The label that is most over-picked, and by how many points its picks exceed its right answers.",
            text=favourite,
            under=lambda row: None if pd.isna(row.favourite) else p_text(row.favourite_p),
            href=lambda row: None if pd.isna(row.favourite) else urls.questions(row, picked=row.favourite),
            shade=lambda row: -row.excess / 70 * (row.favourite_p <= ALPHA),
        ),
        Column("position_gap", "Position gap", "The largest gap in accuracy between the answer's positions."),
        rotated("every_order", "Right in every order", "Of the questions that were asked in several orders."),
        rotated("mean_order", "In an average order", "The accuracy over all orders of those questions."),
        rotated("some_order", "In some order", "The share of those questions that is right at least once."),
        Column("rotated", "Rotated questions"),
    ]
    shown = runs.drop(columns="bias")
    return Table(
        "bias", shown, columns, highlight=lambda row: chosen is not None and row.run_ids == chosen.run_ids
    )


def _model(urls: Urls, scores: pd.DataFrame) -> Column:
    mark = badge("partial", "warn", _PARTIAL)
    return model_column(urls, scores, lambda row: mark if row.partial and row.aspects else None)


def _estimate(key: str, about: str, **more: Any) -> Column:
    about += " Under it, the 95% interval."
    return Column(key, help=about, missing=NOT_MEASURED, interval=f"{key}_", **more)


def _beyond_chance() -> Column:
    return Column(
        "beyond_chance",
        "Gaps beyond chance",
        "Gaps above the 95th percentile of chance. Up to 1 in 20 would be by luck.",
        text=lambda row: f"{row.beyond_chance} of {row.gaps}" if row.gaps else "–",
    )


def _in_words(found: Row) -> str:
    return (
        f"Best: {found.best_case}, {number(found.best)}%. Worst: {found.worst_case}, {number(found.worst)}%. "
        f"Chance gives {number(found.chance)}, and passes {number(found.chance_high)} one time in 20."
    )
