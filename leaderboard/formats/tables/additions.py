"""What users have added beside the results, as the JSON objects of an export's column `additions`."""

import dataclasses
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from leaderboard.formats import coerce
from leaderboard.records import Fact

_KINDS = {kind.__name__: kind for kind in get_args(Fact)}
_types = cache(get_type_hints)


def written(fact: Fact) -> dict[str, Any]:
    return {"kind": type(fact).__name__, **dataclasses.asdict(fact)}


def read_additions(value: Any) -> list[Fact]:
    return [_fact(**fields) for fields in coerce.objects(value) or []]


def _fact(kind: object = None, **fields: Any) -> Fact:
    try:
        types = _types(_KINDS[str(kind)])
        fact: Fact = _KINDS[str(kind)](**fields)
        if all(_fits(value, types[name]) for name, value in fields.items()):
            return fact
    except (KeyError, TypeError):
        pass
    raise coerce.not_as_exported("additions")


def _fits(value: object, hint: Any) -> bool:
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    if type(value) is int:  # a tool that rewrites JSON may drop the ".0" of a float
        return abs(value) < 2**63 and (isinstance(value, hint) or isinstance(0.0, hint))
    return isinstance(value, hint)
