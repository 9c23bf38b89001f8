"""Replies as APIs give them, made into plain rows: lists of samples, and OpenAI's batches."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.logs.samples import expecting
from leaderboard.formats.messages import are_parts
from leaderboard.formats.tables.columns import Layout
from leaderboard.formats.tables.usage_cells import USAGE, plain_usage
from leaderboard.models.token_counts import token_counts

_OUTCOMES = ("response", "extracted", "correct")
_BESIDE = ("status", "reason", "usage", "milliseconds", *USAGE)
_PLURALS = ("responses", "outputs", "completions", "generations", "samples", "predictions", "scores")
_TRIAL = "(trial)"
_SUMMED = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens", "reasoning_tokens", "cost")
_TOOL = "OpenAI's Batch API"


def is_plural(column: str) -> bool:
    return fold(column) in _PLURALS


def has_samples(row: TableRow, layout: Layout) -> bool:
    """Whether the row has a list of responses or verdicts.

    In a CSV file a list is text like any other, so there the column's name must be a plural.
    """
    found = False
    for ours in _OUTCOMES:
        if column := layout.columns.get(ours):
            if type(row.cells[column]) is str and is_plural(column):
                row.cells[column] = coerce.structure(row.cells[column])
            if row.cells[column] == []:
                row.cells[column] = None
            elif type(row.cells[column]) is list and are_parts(row.cells[column]):  # of one reply
                row.cells[column] = {"role": "assistant", "content": row.cells[column]}
            found = found or type(row.cells[column]) is list
    return found


def trial_rows(row: TableRow, layout: Layout, source: Source) -> Iterator[tuple[TableRow, Layout]]:
    """Yield a row for each of the row's samples.

    Lists beside the responses, such as their verdicts, are split with them.
    """
    outcomes = [layout.columns[ours] for ours in _OUTCOMES if ours in layout.columns]
    beside = [layout.columns[ours] for ours in _BESIDE if ours in layout.columns]
    lists = {
        name: row.cells[name]
        for name in (*outcomes, *beside)
        if type(row.cells[name]) is list and row.cells[name]
    }
    size = max((len(lists[name]) for name in outcomes if name in lists), default=1)
    if size > 1:
        for name in outcomes:
            if len(lists.get(name, ())) != size and not coerce.is_blank(row.cells[name]):
                cure = f"give one for each, or pass {option('columns')} {_ours(layout, name)}=-"
                raise row.refuse(name, f"the row has {size} samples, but this is no list of {size}; {cure}")
        if "trial" in layout.columns:
            raise row.refuse(
                layout.columns["trial"],
                f"the row's {size} samples are trials; pass {option('columns')} trial=-",
            )
        if len(lists) == 1 and not any(map(is_plural, lists)):  # it may be one answer with several parts
            source.warn(
                f"each item of a list in {min(lists)!r} was read as a trial, not as a part of one answer"
            )
        layout = replace(layout, columns=layout.columns | {"trial": _TRIAL})
    for trial in range(size):
        own = {name: items[trial] for name, items in lists.items() if len(items) == size}
        one = replace(row, cells=row.cells | own | {_TRIAL: trial})
        if size > 1:
            one.cells |= _shares(one, layout, own, trial, size)
        yield one, layout


def _shares(row: TableRow, layout: Layout, own: dict[str, Any], trial: int, size: int) -> dict[str, Any]:
    """One trial's equal share of the tokens and the cost that are given once for all the samples."""

    def share(name: str, total: Any) -> Any:
        if name not in _SUMMED or not isinstance(total, int | float):
            return total
        return total / size if name == "cost" else total // size + (trial < total % size)

    once = {ours: column for ours, column in layout.columns.items() if column not in own}
    cells = {once[ours]: share(ours, row.read(once[ours], USAGE[ours])) for ours in _SUMMED if ours in once}
    if usage := row.read(once.get("usage"), coerce.mapping):
        cells[once["usage"]] = {name: share(name, total) for name, total in plain_usage(usage).items()}
    return cells


def _ours(layout: Layout, theirs: str) -> str:
    return next(ours for ours, column in layout.columns.items() if column == theirs)


def is_batch(columns: Collection[str]) -> bool:
    return all(name in columns for name in ("custom_id", "response", "error"))


def batch_rows(rows: Callable[[], Iterator[TableRow]], model: str | None) -> Iterator[TableRow]:
    """Yield the output of OpenAI's Batch API as plain records, which `custom_id` joins to their questions.

    A failed request names no model, so it takes that of the first reply. A given `model` wins.
    """
    first = model or next(filter(None, (_body(row).get("model") for row in rows())), None)
    for row in rows():
        with expecting(_TOOL, row.place):
            body, status = _body(row), (row.cells["response"] or {}).get("status_code", 200)
            failure = row.cells["error"] or body.get("error") or (status != 200 and f"HTTP status {status}")
            replies, endings = zip(*([] if failure else _replies(body)) or [(None, None)], strict=True)
            row.cells = {
                "question_id": row.cells["custom_id"],
                "model": model or body.get("model") or first,
                "response": list(replies),
                "finish_reason": list(endings),
                "error": failure.get("message", failure) if isinstance(failure, dict) else failure or None,
                "usage": token_counts(body.get("usage")),
            }
        yield row


def _body(row: TableRow) -> dict[str, Any]:
    with expecting(_TOOL, row.place):
        return dict((row.cells["response"] or {}).get("body") or {})


def _replies(body: dict[str, Any]) -> list[tuple[Any, str | None]]:
    """Each reply and why it ended, from Chat Completions, Completions or Responses."""
    if "choices" in body:
        said = [
            (choice.get("message") or {"content": choice.get("text")}, choice.get("finish_reason"))
            for choice in body["choices"]
        ]
    else:
        said = [({"content": body["output"]}, (body.get("incomplete_details") or {}).get("reason"))]
    return [(message | {"role": "assistant"}, ending) for message, ending in said]
