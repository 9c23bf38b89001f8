"""The parts of the Judges page, which `leaderboard judges` prints too."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.analysis.judges.agreement import Breakdown, Graders
from leaderboard.present import runs
from leaderboard.present.charts import Chart, Dots, paired_dots
from leaderboard.present.judges import sentences, tables
from leaderboard.present.layout import Beside, Blocks, Note
from leaderboard.present.markup import caption, heading, headline, offer, term, tile, tiles
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls
from leaderboard.records import REVIEW


def answer(both: GraderComparison, total: Any) -> Blocks:
    """How well two graders agree. `total` is their one row of `agreement`."""
    yield headline(sentences.headline(total))
    yield caption(sentences.leaning(total))
    yield Note(sentences.HALF_MARKS, matters=True) if both.has_partial_credit else None


def agreement(urls: Urls, both: GraderComparison, total: Any, *, both_formats: bool = True) -> Blocks:
    """Where they agree, and what the choice between them changes."""
    disputes, href = total.only_grader + total.only_reference, tables.disputes_link(urls)
    yield from hand_picked(urls, both)
    figures = tiles(
        tile("Agreement", f"{sentences.agreement_text(total)}%", "of the responses that both scored"),
        tile(term("Kappa", tables.KAPPA_HELP), sentences.kappa_text(total.kappa), "agreement beyond chance"),
        tile("Disagreements", f"{disputes:,}", "read them ›" if href else None, href),
    )
    yield Beside([[figures], [tables.confusion(urls, total, both.pair)]])
    if REVIEW not in both.pair:
        yield from ranking(urls, both.ranking(), both.pair)
        yield from gaps(urls, both.gaps(), both.pair) if both_formats else ()
    yield from breakdown(urls, both, ["model"])
    yield from breakdown(urls, both, ["dataset"]) if both.counts.dataset.nunique() > 1 else ()


def hand_picked(urls: Urls, both: GraderComparison) -> Blocks:
    if both.has_overrides:
        cure = offer("The blind review gives one.", urls.to_form(view="review"), "stay")
        yield Note(sentences.HAND_PICKED, cure, matters=True)


def breakdown(urls: Urls, both: GraderComparison, by: Sequence[Breakdown]) -> Blocks:
    yield heading(f"Agreement by {' and '.join(by)}")
    yield tables.breakdown(urls, both.agreement(by), by, both.pair)


def ranking(urls: Urls, rows: pd.DataFrame, pair: Graders) -> Blocks:
    if len(rows):
        yield heading("How the ranking moves", sentences.moves(rows))
        yield _shift(urls, tables.ranking(urls, rows, pair), pair, "accuracy", "Accuracy (%)")


def gaps(urls: Urls, rows: pd.DataFrame, pair: Graders) -> Blocks:
    if len(rows):
        yield heading("How the format gap moves", sentences.gap_moves(rows))
        yield _shift(urls, tables.gaps(urls, rows, pair), pair, "gap", "Gap (points)")


def _shift(urls: Urls, table: Table, pair: Graders, measure: str, axis: str) -> Beside:
    rows = table.shown(urls)
    dots = Dots(pair[1], rows[f"reference_{measure}"]), Dots(pair[0], rows[f"grader_{measure}"])
    draw = partial(paired_dots, runs.labels(rows, table.frame), runs.colours(urls, rows.model), *dots, axis)
    return Beside([[Chart(draw, f"{axis} under each grader")], [table]])
