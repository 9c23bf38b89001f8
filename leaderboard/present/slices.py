"""Breakdowns by a tag or by length, and a model's weak slices. Each number opens its questions."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import accumulate

import numpy as np
import pandas as pd

from leaderboard.actions import tags
from leaderboard.analysis import board as boards
from leaderboard.analysis import slices
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slices import QUESTION_LENGTH, REPLY_LENGTH, Slicing
from leaderboard.analysis.weak_slices import FEWEST
from leaderboard.present import charts, choices, compare, runs
from leaderboard.present.layout import Bar, Block, Blocks, Note, rows_beside
from leaderboard.present.markup import Markup, caption, heading, join, link, say, strong
from leaderboard.present.page import Page
from leaderboard.present.phrases import p_text
from leaderboard.present.tables import Column, Row, Table, interval_column, rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.text import count

LENGTHS = {QUESTION_LENGTH: "Question length", REPLY_LENGTH: "Reply length"}
_SCORE = "accuracy:"
# The most values of tags on a site's page: one run has a row for each, and a board a column. Each links to a file.
_SITE_ROWS, _SITE_COLUMNS = 400, 40
_OWN_REPLIES = "Each run is sliced by its own replies, so the runs in a column have different questions."


def breakdowns(
    page: Page,
    scope: Scope,
    rows: Sequence[int],
    show: Callable[[str, Slicing, str], Blocks],
    *,
    opens: bool = True,
) -> Blocks:
    """The breakdown that the reader chooses. A site has no such choice, so it shows one by each tag.

    `show` takes the tag, its slicing and a name for the table.
    """
    if not page.urls.on_site:
        if sliced := (yield from chosen(page, scope, rows, opens=opens)):
            yield from show(*sliced, "slices")
        return
    sizes, room = _sizes(page, scope, rows), _SITE_ROWS if len(rows) == 1 else _SITE_COLUMNS
    fitting = [tag for tag, total in zip(sizes, accumulate(sizes.values()), strict=True) if total <= room]
    for place, tag in enumerate(fitting, 1):
        yield heading(["By ", tag])
        yield from show(tag, tags.slicing_by(page.db, scope, tag, rows), f"slices-{place}")
    if others := [f"{tag} ({size:,})" for tag, size in sizes.items() if tag not in fitting]:
        yield caption("This page has no room for the values of ", join(others, ", "), ".")


def _sizes(page: Page, scope: Scope, rows: Sequence[int]) -> dict[str, int]:
    """The number of values of each tag in which these rows' questions differ, the fewest first."""
    if not (offered := page.tags(scope.benchmark)):
        return {}
    scores = scope.scores
    scored = scores.questions.question_no[
        scores.scored[list(rows)].any(0) & np.isin(scores.dataset_of, scope.counted)
    ]
    sizes = {
        tag: tags.descriptive(page.db, scope.benchmark)[tag].reindex(scored).nunique(dropna=False)
        for tag in offered
    }
    return {tag: sizes[tag] for tag in sorted(sizes, key=sizes.__getitem__) if sizes[tag] > 1}


def chosen(
    page: Page, scope: Scope, rows: Sequence[int], *, opens: bool = True
) -> Generator[Block, None, tuple[str, Slicing] | None]:
    """Offer the tags to break down by. Returns the chosen one, and how it slices these rows.

    If the page `opens` on a breakdown, that is by the first tag until the user chooses.
    """
    if page.urls.on_site:
        return None
    titles = {tag: tag for tag in page.tags(scope.benchmark)}
    default = next(iter(titles), "") if opens else ""
    titles = {"": "No breakdown"} | titles | {name: LENGTHS[name] for name in tags.free_lengths(scope.view)}
    by = choices.select(page, "Break down by", "by", titles, default, resets=["slices_sort"])
    yield heading("Slices") if by.value else None
    yield Bar([by])
    return (by.value, tags.slicing_by(page.db, scope, by.value, rows)) if by.value else None


def on_board(urls: Urls, scope: Scope, tag: str, slicing: Slicing, name: str, *, models: list[str]) -> Blocks:
    board = boards.rank(scope)
    board = board[board.model.isin(models)]
    found = slices.scores_by(scope, slicing, scope.rows_of(board.run_id).tolist())
    if found.value.nunique() < 2:
        yield _nothing(tag)
        return
    units, values = Units.of(board), [value for value in slicing.values if value in set(found.value)]
    cells = {(cell.run_id, cell.value): cell for cell in rows_of(found)}
    low, high = found.accuracy.min(), found.accuracy.max()

    def column(value: str) -> Column:
        def about(row: Row) -> str:
            cell = cells[row.run_id, value]
            return f"{units.interval(cell)}, on {count(cell.questions, 'question')}"

        return Column(
            _SCORE + value,
            _title(value),
            href=lambda row: urls.questions(row, **_slice(urls, cells[row.run_id, value].tag, value)),
            shade=lambda row: (row[_SCORE + value] - low) / (high - low) if high > low else 0.3,
            hover=about,
            under=lambda row: f"n = {cell.questions:,}" if (cell := cells.get((row.run_id, value))) else None,
            units=lambda row: units,
            css="number tight",
        )

    wide = found.pivot(index="run_id", columns="value", values="accuracy")[values].add_prefix(_SCORE)
    rows = board[[*boards.RUN_COLUMNS, "accuracy", "low", "high"]].join(wide, on="run_id")
    columns = [
        runs.model_column(urls, rows),
        runs.score_column(lambda row: urls, units),
        *map(column, values),
    ]
    means = found.groupby("value").accuracy.mean()
    worst, best = (strong(_title(str(value))) for value in (means.idxmin(), means.idxmax()))
    said = say("On average, these runs do worst on {} and best on {}. ", worst, best)
    yield caption(said if high > low else None, _unit(tag), _OWN_REPLIES if len(slicing.slices) > 1 else None)
    more = found.pivot(index="run_id", columns="value", values=["low", "high", "questions"])
    more = more.set_axis([":".join(names) for names in more.columns], axis="columns").convert_dtypes()
    yield Table(name, rows, columns, download=lambda rows: rows.join(more, on="run_id"), about={"by": tag})


def of_run(urls: Urls, board: Scope, run: pd.Series, tag: str, slicing: Slicing, name: str) -> Blocks:
    if len(found := slices.scores_by(board, slicing, [board.row_of(run.run_id)])) < 2:
        yield _nothing(tag)
        return
    units = Units.of(run)
    columns = [
        Column("value", LENGTHS.get(tag, tag), text=lambda row: _title(row.value)),
        Column(
            "accuracy",
            "Score",
            href=lambda row: urls.questions(run, **_slice(urls, row.tag, row.value)),
            units=lambda row: units,
        ),
        interval_column(units),
        Column("questions"),
    ]
    found = found if tag in LENGTHS else found.sort_values("accuracy")
    table = Table(name, found, columns, about=runs.named(run))
    rows, colour = table.shown(urls), runs.colour(urls, run.model)
    draw = partial(
        charts.intervals, list(map(_title, rows.value)), rows, "accuracy", colour, units.axis, units
    )
    yield caption(_unit(tag) or "The weakest first.")
    yield rows_beside(draw, f"The score by {_in_words(tag)}", table, urls)


def of_pair(urls: Urls, scope: Scope, pair: Pair, tag: str, slicing: Slicing) -> Blocks:
    if len(found := slices.pair_by(scope, slicing, pair)) < 2:
        yield _nothing(tag)
        return
    a, b = rows_of(scope.scores.runs.loc[list(pair)])
    found = found.assign(slice=list(map(_title, found.value)))
    yield caption(_unit(tag), "The replies are A's. " * (tag == REPLY_LENGTH), compare.UNCORRECTED)
    yield compare.differences(
        urls,
        "slice",
        found if tag in LENGTHS else found.sort_values("difference", ascending=False),
        (a, b),
        lambda row: urls.questions(a, b, **_slice(urls, slicing.tags[pair[0]], row.value)),
    )


def weaknesses(urls: Urls, run: pd.Series, tested: pd.DataFrame, has_peers: bool) -> Blocks:
    """`tested` comes from `weak_slices`, where a row without a tag is a dataset."""
    if tested.empty:
        yield Note(
            f"Weak slices are not checked: that takes a slice of {FEWEST} questions on which scores vary."
        )
        return
    units, weak = Units.of(run), tested[tested.weak]

    def name(row: Row) -> str:
        return f"{LENGTHS.get(row.tag, row.tag or 'dataset')}: {row.value}"

    def href(row: Row) -> str:
        chosen = {"tag": _narrowed(urls, row.tag, row.value)} if row.tag else {"dataset": row.value}
        return urls.questions(run, average="micro", **chosen)

    basis = (
        "given how hard the models find each question"
        if has_peers
        else "with no other model to say which are hard"
    )
    checked = count(len(tested), "slice")
    said = say("None of the {} checked is worse than its overall level predicts, {}. ", checked, basis)
    said += "Small slices can hide a weakness."
    if len(weak):
        first = rows_of(weak)[0]
        score = link(units.number(first.accuracy), href(first))
        said = say(
            "On {} of the {} checked, it does worse than its overall level predicts, {}. ",
            len(weak),
            checked,
            basis,
        )
        said += say(
            "The clearest is **{}**, with {} against {}.", name(first), score, units.number(first.predicted)
        )
    scored = partial(Column, units=lambda row: units)
    columns = [
        Column("value", "Slice", text=name),
        scored("accuracy", "Score", "The slice's questions, pooled.", href=href),
        scored("predicted", help="What it scores overall, adjusted for how hard these questions are."),
        Column("questions"),
        Column(
            "p_value",
            "Test",
            f"Each survives Holm's correction for {checked}.",
            text=lambda row: p_text(row.p_value),
        ),
    ]
    yield heading("Weak slices", said)
    yield Table("weak", weak, columns, about=runs.named(run)) if len(weak) else None


def _slice(urls: Urls, tag: str, value: str) -> dict[str, object]:
    """What a link changes to open a slice's questions, under the average of `slices.pooled`."""
    return {"tag": _narrowed(urls, tag, value), "average": urls.view.average or "micro"}


def _narrowed(urls: Urls, tag: str, value: str) -> list[str]:
    """Several values of one tag are alternatives, so this one takes the place of the others."""
    return [*(text for text in urls.view.tags or () if not text.startswith(f"{tag}=")), f"{tag}={value}"]


def _title(value: str) -> str:
    return value or "(none)"


def _in_words(tag: str) -> str:
    return LENGTHS[tag].lower() if tag in LENGTHS else tag


def _unit(tag: str) -> str:
    return "Lengths are in characters. " * (tag in LENGTHS)


def _nothing(tag: str) -> Markup:
    return caption(f"These questions do not differ in {_in_words(tag)}, as far as it was recorded.")
