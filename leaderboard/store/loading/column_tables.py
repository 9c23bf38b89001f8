"""Responses in columns, as the rows that staging would make of them one by one."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leaderboard.columns import Codes, ResponseColumns
from leaderboard.store.loading.pairing import answer_keys, stem_key
from leaderboard.store.rows import RESPONSE_FIELDS, VERDICT_FIELDS, response_row, to_arrow, verdict_row

_REMEMBERED = 150_000
_ANSWERS = {"choices": pa.list_(pa.string()), "gold": pa.list_(pa.string())}
_ANSWER_KEYS = {"choices_key": pa.int64(), "gold_key": pa.int64(), "gold_text": pa.string()}


class ColumnTables:
    """Every run asks the same questions, so their keys are remembered from batch to batch."""

    def __init__(self) -> None:
        self._stem_key = lru_cache(_REMEMBERED)(stem_key)
        self._answer_row = lru_cache(_REMEMBERED)(
            lambda choices, gold: (choices or None, gold, *answer_keys(choices, gold))
        )

    def of(self, batch: ResponseColumns) -> tuple[Any, Any, Codes]:
        """The responses, the verdicts, and for each verdict the position of its response."""
        questions, places = batch.questions, batch.places
        details = to_arrow(list(map(response_row, batch.details.values)), RESPONSE_FIELDS).take(
            batch.details.codes
        )
        answers = to_arrow(
            [self._answer_row(*each) for each in batch.answers.values], _ANSWERS | _ANSWER_KEYS
        )
        own = {
            "dataset": pa.array([dataset for _, dataset in places.values], pa.string()).take(places.codes),
            "question_id": pa.array(batch.question_ids.values, pa.string()).take(batch.question_ids.codes),
            "question": pa.array(questions.values, pa.string()).take(questions.codes),
            "stem_key": pa.array(map(self._stem_key, questions.values), pa.int64()).take(questions.codes),
            "prompt": batch.prompts,
            "response": batch.responses,
            "usage": _usage(batch),
        }
        return pa.table(_columns(details) | _columns(answers.take(batch.answers.codes)) | own), *_verdicts(
            batch
        )


def _usage(batch: ResponseColumns) -> Any:
    """As `to_json` writes it. Each member starts with a separator, and the first one is then cut off."""
    if not batch.usage:
        return pa.nulls(len(batch), pa.string())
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
