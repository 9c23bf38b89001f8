"""Review samples, and what one says of the grader."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from leaderboard.actions.judges.correction import FEWEST
from leaderboard.actions.judges.queue import Mistakes, Queue
from leaderboard.present import runs
from leaderboard.present.charts import Chart, Dots, paired_dots
from leaderboard.present.judges.sentences import error_rate
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Markup, caption, heading, headline, link
from leaderboard.present.phrases import moment
from leaderboard.present.tables import Column, Table, interval_column
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.text import count
from leaderboard.view import View


def invitation() -> Markup:
    return headline("Review a random sample, and learn how often the grader is wrong.") + caption(
        "The sample is drawn from the runs and datasets that the filters above select. You see each reply "
        "without its model or its verdict, and decide with one key. Stop at any point: the reviews so far "
        f"are a random sample too. A run's accuracy is corrected from {FEWEST} reviews on."
    )


def about(urls: Urls, progress: Queue) -> Markup:
    sample, done = progress.sample, f"{len(progress.reviewed):,} of {len(progress.order):,} are reviewed"
    state = done if progress.order else "Its runs have been removed"
    said = f"Sample {sample.name}: seed {sample.seed}, drawn from {progress.drawn_from}. {state}. "
    return caption(
        said,
        link(
            "Draw another, or lengthen this one." if urls.may_write else "All samples",
            urls.here(sample=None),
            "stay",
        ),
    )


def samples(urls: Urls, queues: Mapping[str, Queue]) -> Blocks:
    rows = [
        (name, q.drawn_from, q.sample.seed, len(q.reviewed), len(q.order), q.sample.created)
        for name, q in queues.items()
    ]
    listed = [
        Column("sample", href=lambda row: urls.here(sample=row.sample)),
        Column("drawn_from", "Drawn from", css="wide"),
        Column("seed", text=lambda row: row.seed),
        Column("reviewed"),
        Column("size"),
        Column("created", "Drawn on", text=lambda row: moment(row.created)),
    ]
    yield heading(
        "Samples so far", "Open one to see what it says", ", or to go on reviewing" * urls.may_write, "."
    )
    yield Table("samples", pd.DataFrame(rows, columns=[column.key for column in listed]), listed)


def estimates(urls: Urls, view: View, progress: Queue, found: Mistakes, rows: pd.DataFrame) -> Blocks:
    """`view` is what the rows were measured under."""
    yield heading("What the sample says", "Only blind reviews count, in the order drawn. Overrides do not.")
    yield headline(error_rate(found, view.grader))
    if skipped := len(progress.reviewed) - len(progress.decided):
        yield caption(f"Left out: {count(skipped, 'response')} that could not be decided.")
    if rows.corrected.isna().all():
        yield caption("No run's score can be corrected yet. ", " ".join(dict.fromkeys(rows.note.dropna())))
        return
    table = Table("corrected", rows, columns(urls.under(view), rows))
    if len(shown := table.shown(urls).dropna(subset="corrected")):
        units = Units.of(rows)
        shown = units.restated(shown, "accuracy", "corrected")
        dots = Dots("As graded", shown.accuracy), Dots("Corrected", shown.corrected, shown.low, shown.high)
        draw = partial(
            paired_dots, runs.labels(shown, rows), runs.colours(urls, shown.model), *dots, units.axis
        )
        yield Chart(draw, "Accuracy as graded and corrected", view=view)
    yield table


def columns(urls: Urls, rows: pd.DataFrame) -> list[Column]:
    units = Units.of(rows)
    score = partial(Column, units=lambda row: units)
    return [
        runs.model_column(urls, rows),
        score(
            "accuracy",
            "As graded",
            "By the grader's own verdicts, with no review.",
            href=lambda row: urls.questions(row, grader=row.grader),
        ),
        score(
            "corrected",
            "Corrected",
            "Where a review of all this run's responses would land, over its 95% interval: "
            "the grader's figure, moved by its mistakes on the sample (PPI++).",
            interval="",
            under=lambda row: row.note,
            css="number lead",
        ),
        interval_column(
            units,
            "board_",
            "On other questions",
            "The corrected interval, allowing also for the choice of questions, as the leaderboard's do.",
        ),
        score("alone", "Reviews alone", "The sample, without the grader's help.", interval="alone_"),
        Column("error_rate", "Grader's errors", "Among this run's reviews.", unit="%", interval="error_"),
        Column("sampled", "Reviews"),
    ]
