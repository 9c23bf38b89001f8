"""Responses in columns, as the rows that staging would make of them one by one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leaderboard.columns import Coded, Codes, ResponseColumns
from leaderboard.records import Response
from leaderboard.store.loading.pairing import ABSENT, answer_keys, stem_key
from leaderboard.store.rows import (
    RESPONSE_FIELDS,
    VERDICT_FIELDS,
    response_row,
    to_arrow,
    to_json,
    verdict_row,
)

_ANSWERS = {"choices": pa.list_(pa.string()), "gold": pa.list_(pa.string())}
_ANSWER_KEYS = {"choices_key": pa.int64(), "gold_key": pa.int64(), "gold_text": pa.string()}


def column_tables(batch: ResponseColumns) -> tuple[Any, Any, Codes]:
    """The responses, the verdicts, and for each verdict the position of its response."""
    places = batch.places
    own = {
        "dataset": pa.array([dataset for _, dataset in places.values], pa.string()).take(places.codes),
        "question_id": batch.question_ids.spread(_texts),
        "question": batch.questions.spread(_texts),
        "stem_key": batch.questions.spread(_stem_keys),
        "pictures_key": pa.repeat(ABSENT, len(batch)),
        "response": batch.responses,
        "usage": _usage(batch),
    }
    details, answers = batch.details.spread(_details), batch.answers.spread(_answers)
    columns = _columns(pa.Table.from_struct_array(details)) | _columns(pa.Table.from_struct_array(answers))
    own["prompt"] = pc.coalesce(batch.prompts, columns["prompt"])
    return pa.table(columns | own), *_verdicts(batch)


def _texts(values: Sequence[str | None]) -> Any:
    return pa.array(values, pa.string())


def _stem_keys(questions: Sequence[str | None]) -> Any:
    return pa.array(map(stem_key, questions), pa.int64())


def _details(responses: Sequence[Response]) -> Any:
    return to_arrow(list(map(response_row, responses)), RESPONSE_FIELDS).to_struct_array().combine_chunks()


def _answers(answers: Sequence[tuple[tuple[str, ...], tuple[str, ...]]]) -> Any:
    rows = [(choices or None, gold, *answer_keys(choices, gold)) for choices, gold in answers]
    return to_arrow(rows, _ANSWERS | _ANSWER_KEYS).to_struct_array().combine_chunks()


def _usage(batch: ResponseColumns) -> Any:
    """Each response's usage, as `to_json` writes it."""
    if isinstance(batch.usage, Coded):
        return _texts([to_json(usage) if usage else None for usage in batch.usage.values]).take(
            batch.usage.codes
        )
    if not batch.usage:
        return pa.nulls(len(batch), pa.string())
    # Each member starts with a separator, and the first one is then cut off.
    members = [
        pa.array(["" if value is None else f', "{key}": {value!r}' for value in column.values]).take(
            column.codes
        )
        for key, column in sorted(batch.usage.items())
    ]
    joined = pc.binary_replace_slice(pc.binary_join_element_wise(*members, "}", ""), 0, 2, "{")
    return pc.if_else(pc.equal(joined, "{"), None, joined)


def _verdicts(batch: ResponseColumns) -> tuple[Any, Codes]:
    sizes, codes = np.array(list(map(len, batch.verdicts.values))), batch.verdicts.codes
    lists = pa.ListArray.from_arrays(np.concatenate([[0], sizes.cumsum()]), np.arange(sizes.sum())).take(
        codes
    )
    owners = np.repeat(np.arange(len(codes)), sizes[codes])
    rows = [verdict_row(verdict) for verdicts in batch.verdicts.values for verdict in verdicts]
    columns = _columns(to_arrow(rows, VERDICT_FIELDS).take(lists.flatten()))
    for name, texts in ("extracted", batch.extracted), ("reason", batch.reasons):
        columns[name] = pc.coalesce(texts.take(owners), columns[name])
    return pa.table(columns), owners


def _columns(table: Any) -> dict[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))
