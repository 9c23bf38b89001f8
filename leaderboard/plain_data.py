"""Records as the values of JSON, and back."""

import dataclasses
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

Record = TypeVar("Record")
_types = cache(get_type_hints)


def fields_of(record: Any) -> dict[str, Any]:
    """A dataclass's fields, without those that only hold in one database."""
    return {each.name: getattr(record, each.name) for each in dataclasses.fields(record) if each.compare}


def record_from(kind: type[Record], fields: Mapping[str, Any]) -> Record:
    """Raises a `KeyError`, `TypeError` or `ValueError` unless the fields and their types are the dataclass's."""
    return kind(**{name: _typed(value, _types(kind)[name]) for name, value in fields.items()})  # type: ignore[arg-type]


def _typed(value: Any, hint: Any) -> Any:
    if get_origin(hint) is tuple and isinstance(value, list):
        hints = get_args(hint)
        return tuple(
            _typed(*each)
            for each in zip(value, hints[:1] * len(value) if ... in hints else hints, strict=True)
        )
    if get_origin(hint) is Literal:
        fits = value in get_args(hint)
    elif type(value) is int:  # a tool that rewrites JSON may drop the ".0" of a float
        fits = abs(value) < 2**63 and (isinstance(value, hint) or isinstance(0.0, hint))
    else:
        fits = isinstance(value, hint)
    if not fits:
        raise TypeError(value)
    return value
