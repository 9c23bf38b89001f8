"""What `leaderboard robustness` prints: the page's answer, or a list in place of one of its charts."""

import pandas as pd

from leaderboard.actions.robustness.study import Study
from leaderboard.analysis.robustness.aspects import SCORED, Aspect
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import caption, code, notice
from leaderboard.present.robustness import overview, tables
from leaderboard.present.runs import model_column
from leaderboard.present.tables import Column, Table
from leaderboard.present.urls import Urls

_NO_CASES = notice("Not measured: no selected run has two cases to compare.")


def scores(urls: Urls, study: Study, aspect: Aspect | None) -> Blocks:
    """Each run's score; or, given an aspect or where no run has a score, its robustness along one aspect."""
    if aspect is None and (rows := study.scores()).score.notna().any():
        yield from overview.scores(urls, rows, study.task_gaps())
    elif aspect is None and not study.available:
        yield from overview.unmeasured(urls, [])
    elif len(gaps := study.task_gaps([aspect := aspect or study.opening_aspect()])):
        yield from overview.largest_gap(gaps, aspect)
        yield tables.aspect_table(urls, study.scores([aspect]), aspect)
    else:
        yield _NO_CASES


def tasks(urls: Urls, gaps: pd.DataFrame) -> Blocks:
    gap = Column("gap", "Gap / by chance", text=tables.gap_text)
    columns = [
        Column("aspect"),
        Column("task"),
        gap,
        Column("best_case", "Best"),
        Column("worst_case", "Worst"),
    ]
    if gaps.empty:
        yield _NO_CASES
        return
    yield Table("gaps", gaps, [model_column(urls, gaps), *columns, Column("questions")])
    yield caption(f"{tables.BEYOND} marks a gap above chance's 95th percentile.")


def labels(urls: Urls, study: Study, rows: pd.DataFrame) -> Blocks:
    """Each run's selection bias, and how often each of its labels is picked and is right."""
    if rows.empty:
        yield notice("Not measured: no selected run is multiple choice with known right answers.")
        return
    yield overview.BIAS_HEADING
    yield tables.bias_table(urls, study.biases())
    shares = [Column("option", "Label"), Column("picked", unit="%"), Column("right", unit="%")]
    yield Table(
        "labels",
        rows,
        [model_column(urls, rows), *shares, Column("accuracy", interval=""), Column("questions")],
    )


def other_aspects(study: Study, shown: Aspect | None) -> Blocks:
    if shown and study.describes_questions(shown):
        yield caption(
            f"The tag {shown.tag} describes questions, so a gap along it is no sign of brittleness. ",
            [code(f"leaderboard rank --by {shown.tag}"), " gives the score on each value."],
        )
    if others := [aspect.name for aspect in study.available if aspect not in (*SCORED, shown)]:
        yield caption(f"These results can also be broken down with --by: {', '.join(others)}.")
