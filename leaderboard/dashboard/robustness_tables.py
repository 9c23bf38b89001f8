"""The tables of the Robustness page."""

from typing import Any

import pandas as pd

from leaderboard.analysis.compare import run_name
from leaderboard.analysis.robustness.aspects import METHOD, SCORED, Aspect
from leaderboard.analysis.robustness.breakdown import gap_grid
from leaderboard.dashboard import links, run_columns
from leaderboard.dashboard.markup import Part, badge, muted, strong
from leaderboard.dashboard.tables import Column, Row, number, rows_of, table
from leaderboard.store.database import Database

NOT_MEASURED = muted("not measured")
BEYOND = "▲"
_CHANCE = "What sampling noise alone would leave, if the cases made no difference."
_PARTIAL = "Not comparable: it lacks tasks, aspects or rotated options that other runs have."


def exported(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns="run_ids")


def task_link(aspect: Aspect, task: str, run: Any = None) -> str:
    chosen = None if run is None else run_name(run)
    return links.here(aspect=aspect.name, task=task, run=chosen, flips_page=None)


def questions_link(run: Row, aspect: Aspect, **changes: Any) -> str:
    """Across methods, a row stands for all of a model's methods."""
    return links.questions_of(Row(run, method="") if aspect is METHOD else run, **changes)


def score_table(db: Database, scores: pd.DataFrame, gaps: pd.DataFrame) -> None:
    """A click on an aspect leads to the run's most brittle task along it."""
    worst = {(row.run_ids, row.aspect): row.task for row in rows_of(gaps.sort_values("gap"))}

    def most_brittle(row: Row) -> str:
        lowest = min((aspect for aspect in SCORED if pd.notna(row[aspect.name])), key=lambda a: row[a.name])
        return task_link(lowest, worst[row.run_ids, lowest.name], row)

    def aspect_column(aspect: Aspect) -> Column:
        name = aspect.name
        return Column(
            name,
            aspect.title,
            f"{aspect.about} 100 minus the largest gap between its cases, averaged over the tasks.",
            text=lambda row: NOT_MEASURED if pd.isna(row[name]) else number(row[name]),
            under=lambda row: "" if pd.isna(row[name]) else f"chance {number(row[name + '_chance'])}",
            href=lambda row: task_link(aspect, worst[row.run_ids, name], row),
        )

    columns = [
        _model(db, scores),
        _estimate(
            "score", "Score", "Accuracy × robustness / 100.", css="number lead", href=links.questions_of
        ),
        _estimate("accuracy", "Accuracy", "The percentage right.", href=links.questions_of),
        _estimate(
            "robustness", "Robustness", "The mean of the aspects that were measured.", href=most_brittle
        ),
        Column("robustness_chance", "By chance", _CHANCE),
        *map(aspect_column, SCORED),
        _beyond_chance(),
    ]
    table(scores, columns, "scores", download=lambda: exported(scores))


def aspect_table(db: Database, scores: pd.DataFrame, aspect: Aspect) -> None:
    columns = [
        _model(db, scores),
        _estimate("robustness", "Robustness", "100 minus the mean of the tasks' gaps.", css="number lead"),
        Column("robustness_chance", "By chance", _CHANCE),
        _beyond_chance(),
        _estimate(
            "accuracy", "Accuracy", "The percentage right.", href=lambda row: questions_link(row, aspect)
        ),
        _estimate("score", "Score", "Accuracy × robustness along this aspect alone / 100."),
    ]
    table(scores, columns, "along", download=lambda: exported(scores))


def heatmap(gaps: pd.DataFrame, runs: pd.DataFrame, aspect: Aspect) -> None:
    cells = {(row.run_ids, row.task): row for row in rows_of(gaps)}

    def column(place: int, run: Row, title: str) -> Column:
        def cell(row: Row) -> Any:
            return cells.get((run.run_ids, row.task))

        return Column(
            str(place),
            title,
            text=lambda row: gap_text(cell(row)) if cell(row) else NOT_MEASURED,
            href=lambda row: task_link(aspect, row.task, run),
            shade=lambda row: -cell(row).gap / 70,
            hover=lambda row: _in_words(cell(row)),
        )

    columns = [
        Column("task", "Task", href=lambda row: task_link(aspect, row.task)),
        *map(column, range(len(runs)), rows_of(runs), run_columns.labels(runs, runs)),
    ]
    table(gap_grid(gaps, runs), columns, "gaps", download=lambda: exported(gaps))


def gap_text(found: Row) -> Part:
    gap = strong(f"{BEYOND} {number(found.gap)}") if found.beyond_chance else number(found.gap)
    return [gap, muted(f" / {number(found.chance, digits=0)}")]


def best_template_table(db: Database, best: pd.DataFrame) -> None:
    columns = [
        run_columns.model_column(db, best),
        Column("best_case", "Best template", css="name lead"),
        Column("best", "Its accuracy"),
        Column("worst_case", "Worst template"),
        Column("worst", "Its accuracy"),
        Column(
            "best_per_task",
            "Each task's best",
            "Accuracy with each task's best template. It is picked on these same answers, so it flatters.",
        ),
    ]
    table(best, columns, "templates", download=lambda: exported(best))


def bias_table(db: Database, runs: pd.DataFrame, chosen: Row) -> None:
    def rotated(key: str, title: str, about: str) -> Column:
        return Column(
            key, title, about, text=lambda row: f"{number(row[key])}%" if row.rotated else NOT_MEASURED
        )

    def favourite(row: Row) -> Part:
        if pd.isna(row.excess):
            return muted("picks not recorded")
        return (
            "none" if pd.isna(row.favourite) else [strong(row.favourite), f" {number(row.excess, sign=True)}"]
        )

    columns = [
        run_columns.model_column(db, runs),
        Column(
            "excess",
            "Favourite label",
            "The label that is most over-picked, and by how many points its picks exceed its right answers.",
            text=favourite,
            href=links.questions_of,
            shade=lambda row: -row.excess / 70,
        ),
        Column(
            "position_gap",
            "Position gap",
            "The largest gap in accuracy between the right answer's positions.",
        ),
        rotated("every_order", "Right in every order", "Of the questions that were asked in several orders."),
        rotated("mean_order", "In an average order", "The accuracy over all orders of those questions."),
        rotated("some_order", "In some order", "The share of those questions that is right at least once."),
        Column("rotated", "Rotated questions"),
    ]
    table(
        runs,
        columns,
        "bias",
        download=lambda: exported(runs),
        highlight=lambda row: row.run_ids == chosen.run_ids,
    )


def _model(db: Database, scores: pd.DataFrame) -> Column:
    def partial(row: Row) -> Part:
        return badge("partial", "warn", _PARTIAL) if row.partial and row.aspects else None

    return run_columns.model_column(db, scores, partial)


def _estimate(key: str, title: str, about: str, **more: Any) -> Column:
    def interval(row: Row) -> str:
        return "" if pd.isna(row[key]) else f"{number(row[key + '_low'])} to {number(row[key + '_high'])}"

    def text(row: Row) -> Part:
        return NOT_MEASURED if pd.isna(row[key]) else number(row[key])

    return Column(key, title, f"{about} Under it, the 95% interval.", text=text, under=interval, **more)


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
