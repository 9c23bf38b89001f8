"""Convert each distinct combination of cells once, however many rows, batches and files hold it."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leaderboard.columns import Coded
from leaderboard.formats.files.arrow_tables import UnusualError, column_values

T = TypeVar("T")

_MOST_VALUES, _MOST_BYTES = 150_000, 24 << 20
_OPEN, _NULL, _CLOSE, _AFTER_CELL = "\x1c", "\x1d", "\x1e", "\x1f"


class Distinct(Generic[T]):
    """The combinations of cells that have been converted so far.

    Rows are looked up in Arrow, so Python sees only the combinations that are new.
    """

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._keys = pa.array([], pa.string())
        self._values: list[T] = []
        self._made: dict[Any, Any] = {}

    def coded(self, columns: Sequence[Any], convert: Callable[..., T]) -> Coded[T]:
        """Convert the columns' rows.

        `convert` takes a cell of each column. The columns must have the same types each time.
        """
        if len(self._keys) > _MOST_VALUES or self._keys.nbytes > _MOST_BYTES:
            self._forget()
        keys = _keys(columns)
        codes = pc.index_in(keys, self._keys).fill_null(-1).to_numpy().astype(np.int64)
        if len(unknown := np.flatnonzero(codes < 0)):
            new = keys.take(unknown).dictionary_encode(null_encoding="encode")
            own = new.indices.to_numpy().astype(np.int64)
            firsts = unknown[np.unique(own, return_index=True)[1]]
            codes[unknown] = own + len(self._values)
            self._values += list(map(convert, *(column_values(column.take(firsts)) for column in columns)))
            self._keys = pa.concat_arrays([self._keys, new.dictionary])
        return Coded(self._values, codes, self._made)


def _keys(columns: Sequence[Any]) -> Any:
    """A text for each row, which only rows with equal cells share."""
    if len(columns) == 1 and pa.types.is_string(columns[0].type):
        return columns[0]
    return pc.binary_join_element_wise(*map(_spelled, columns), _AFTER_CELL)


def _spelled(column: Any) -> Any:
    """Each cell as a text. What a list, a map or a struct holds stands between two marks."""
    kind = column.type
    if pa.types.is_map(kind):
        return _spelled(column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
    if pa.types.is_struct(kind):
        inner = pc.binary_join_element_wise(*map(_spelled, column.flatten()), _AFTER_CELL)
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        sizes = pc.list_value_length(column).fill_null(0).to_numpy()
        offsets = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        ended = pc.binary_join_element_wise(_spelled(column.flatten()), "", _AFTER_CELL)
        inner = pc.binary_join(pa.ListArray.from_arrays(offsets, ended), "")
    else:
        text = column.cast(pa.string())
        if pc.any(pc.match_substring_regex(text, f"[{_OPEN}-{_AFTER_CELL}]")).as_py():
            raise UnusualError
        return text.fill_null(_NULL)
    return pc.if_else(column.is_valid(), pc.binary_join_element_wise(_OPEN, inner, _CLOSE, ""), _NULL)
