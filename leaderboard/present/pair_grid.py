"""Every pair of a board's runs, as a grid of their paired differences."""

from collections.abc import Mapping
from math import comb

import numpy as np
import pandas as pd

from leaderboard.analysis import paired
from leaderboard.analysis.board import rank
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Mask
from leaderboard.analysis.statistics import ALPHA
from leaderboard.names import shortened
from leaderboard.present import composition, protocols, runs
from leaderboard.present.layout import Blocks, Note, with_notes
from leaderboard.present.markup import Part, caption, heading, link, tag
from leaderboard.present.phrases import p_text
from leaderboard.present.spreadsheets import with_own_scale
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import HOME, Urls
from leaderboard.view import run_name

MOST_RUNS = 12  # on screen
MOST_PUBLISHED = 50  # in a site's CSV: it has one for each board, and the pairs of 300 runs take 7 MB
_LEAST_SCALE = 15  # points: the smallest difference that gets the deepest shade
_PALEST = 0.35
_NAME = 30  # characters of a column's title
# By whether a pair's own test finds a difference, and whether the rank ranges do: its mark, and what that says.
_VERDICTS = {
    (True, True): ("", "more than noise"),
    (True, False): ("*", "more than noise only as a single test"),
    (False, True): ("†", "cannot be told from noise, but ranked apart through a third run"),
    (False, False): ("", "cannot be told from noise"),
}
Cells = Mapping[tuple[int, int], Row]  # by the rows of the scores, for the pairs that share a question


def grid(urls: Urls, board: Scope) -> Blocks:
    """Row minus column for the board's first runs, with a CSV of its pairs. It holds only figures and names."""
    urls, ranked = urls.on(board), rank(board)
    if len(rows := ranked[ranked.questions > 0]) < 2:
        return
    rows = rows.assign(row=board.rows_of(rows.run_id), title=runs.labels(rows, rows))
    shown, saved = rows.head(MOST_RUNS), rows.head(MOST_PUBLISHED if urls.on_site else len(rows))
    beats = _beats(board, rows.row[rows.place.notna()])
    # Across formats a pair is weighted by its first run's datasets, so each half has its own figures.
    halves = [_tested(board, each, beats) for each in (shown.row, shown.row[::-1])]
    cells = {(pair.a, pair.b): pair for pair in rows_of(pd.concat(halves)) if pair.pairs}
    which = f"the first {len(shown)} of the {len(rows):,} runs" if len(shown) < len(rows) else "the runs"
    yield heading(
        "Every pair",
        f"Row minus column in points, for {which} on ",
        link("this board", urls.to(HOME)),
        None if urls.on_site else f" ({' · '.join(board.view.words())})",  # a site's title has these words
        ", on the questions that both have scored.",
        _in_csv(len(saved), len(rows)) * (len(shown) < len(rows)),
    )
    # These are about the board, so they stay here, and not under the page's own answer.
    yield from with_notes(_notes(urls, board, ranked))
    short = shortened(shown.title, _NAME)
    columns = [runs.RANK_COLUMN, runs.model_column(urls, rows)]
    columns += [_column(urls, run, short[run.title], cells) for run in rows_of(shown)]
    leads = {
        f"minus:{b}": [cells[a, b].difference if (a, b) in cells else np.nan for a in shown.row]
        for b in shown.row
    }
    yield Table("pairs", shown.assign(**leads), columns, download=lambda _: _download(board, saved, beats))
    yield caption(_key(cells, has_partial=shown.place.hasnans))


def _in_csv(saved: int, every: int) -> str:
    pairs = f"{comb(saved, 2):,} pairs"
    return (
        f" The CSV has all {pairs}." if saved == every else f" The CSV has the {pairs} of the first {saved}."
    )


def _beats(board: Scope, ranked: pd.Series) -> Mask:
    """Which rows of the scores beat which, as the board's rank ranges have it."""
    rows, found = np.sort(ranked.to_numpy()), np.zeros((len(board.scores.runs),) * 2, bool)
    if len(rows):
        found[np.ix_(rows, rows)] = paired.beats(board, rows)
    return found


def _tested(board: Scope, rows: pd.Series, beats: Mask) -> pd.DataFrame:
    found = paired.every_pair(board, rows.to_numpy())
    return found.assign(ranked_apart=(beats | beats.T)[found.a, found.b])


def _verdict(pair: Row) -> tuple[str, str]:
    return _VERDICTS[pair.p_value <= ALPHA, pair.ranked_apart]


def _notes(urls: Urls, board: Scope, ranked: pd.DataFrame) -> Blocks:
    yield from protocols.notes(board, ranked)
    yield from composition.common_datasets(urls, board)
    if said := scale_note(board):
        yield Note(said, matters=True)


def _column(urls: Urls, other: Row, title: str, cells: Cells) -> Column:
    """Each row minus one run."""
    deepest = max([_LEAST_SCALE, *(abs(pair.difference) for pair in cells.values())])

    def hover(run: Row) -> str:
        pair = cells[run.row, other.row]
        interval = Units.of(pair).apart.interval(pair, sign=True)
        return f"95% interval {interval}, {p_text(pair.p_value)}: {_verdict(pair)[1]}"

    def text(run: Row) -> Part:
        if not (pair := cells.get((run.row, other.row))):
            return None if run.row == other.row else "–"
        figure, href = Units.of(pair).apart.number(pair.difference, sign=True), urls.compare(run, other)
        spoken = f"{figure} against {title}. {hover(run)}"
        linked = tag("a", "", figure, href=href, aria_label=spoken) if href else figure
        return [linked, tag("span", "sign", mark) if (mark := _verdict(pair)[0]) else None]

    def shade(run: Row) -> float:
        pair = cells[run.row, other.row]
        if not (pair.ranked_apart and pair.p_value <= ALPHA):
            return np.nan
        return float(np.copysign(max(_PALEST, abs(pair.difference) / deepest), pair.difference))

    whole = other.title * (title != other.title)
    return Column(f"minus:{other.row}", title, whole, text=text, shade=shade, hover=hover, css="pair")


def _key(cells: Cells, *, has_partial: bool) -> Part:
    marks = {_verdict(pair)[0] for pair in cells.values()}
    return [
        "Blue: the row is better by more than noise. Orange: it is worse. The shading is corrected for "
        "the number of pairs that each run is in (Holm's method), and is what the rank ranges count. "
        "Intervals and p-values are not corrected, as on a pair's own page.",
        " A star marks what is more than noise only without the correction." * ("*" in marks),
        " A dagger marks runs that are ranked apart only because a third stands clearly between them."
        * ("†" in marks),
        " A partial run has no rank, so its pairs are never corrected or shaded." * has_partial,
    ]


def _download(board: Scope, rows: pd.DataFrame, beats: Mask) -> pd.DataFrame:
    """One row a pair. There can be tens of thousands, so its figures are rounded."""
    found, names = _tested(board, rows.row, beats), {run.row: run_name(run) for run in rows.itertuples()}
    figures = found[["difference", "low", "high"]].round(4) + 0  # no negative zero
    frame = pd.DataFrame({"run_a": found.a.map(names), "run_b": found.b.map(names), **figures})
    frame["p_value"] = [float(f"{p:.4g}") for p in found.p_value.tolist()]
    frame[["pairs", "ranked_apart"]] = found[["pairs", "ranked_apart"]]
    units = {scale: Units(scale).apart for scale in found.scale.unique()}
    return with_own_scale(frame, "difference", found.scale.map(units).tolist(), "")
