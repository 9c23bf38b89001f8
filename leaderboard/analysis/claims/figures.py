"""Reported figures as a table, with the names that stand for one model."""

import re
from collections.abc import Iterable
from dataclasses import fields

import pandas as pd

from leaderboard.records import Claim
from leaderboard.text import normalise

REPLICATION = "replication"

_IDENTITY = ["benchmark", "who", "dataset", "format", "method", "label", "metric", "origin", "source"]
_WORDS = re.compile(r"[\w.]+")


class Names:
    """Which names are one model. Aliases join in both directions and through each other; case is ignored."""

    def __init__(self, aliases: Iterable[tuple[str, str]]) -> None:
        self._joined: dict[str, str] = {}
        for alias, model in aliases:
            if self(alias) != self(model):
                self._joined[self(alias)] = self(model)

    def __call__(self, name: str) -> str:
        """The same key for every name of a model."""
        key = normalise(name)
        while key in self._joined:
            key = self._joined[key]
        return key


def figure_table(rows: Iterable[tuple[object, ...]], names: Names) -> pd.DataFrame:
    """Each `Claim`'s fields, with `who` (its key in `names`) and `version`. A later one replaces its like."""
    frame = pd.DataFrame(rows, columns=[column.name for column in fields(Claim)])
    frame["who"] = frame.model.map(names)
    frame["questions"] = pd.to_numeric(frame.questions.astype("Int64")).astype(float)
    frame["version"] = [
        version_in(source, model) for source, model in zip(frame.source, frame.model, strict=True)
    ]
    # Kept in the order first seen, so that the list does not change once the shipped figures are stored.
    first = frame.groupby(_IDENTITY, sort=False).ngroup()
    return frame.set_index(first).drop_duplicates(_IDENTITY, keep="last").sort_index()


def version_in(source: str, model: str) -> str:
    """The model's version, if the source lists it in brackets: "Smith 2023 (gpt-4-0613, claude-2.1)"."""
    words = _WORDS.findall(normalise(model))
    listed = (name.strip() for group in re.findall(r"\(([^()]*)\)", source) for name in group.split(","))
    found = [name for name in listed if _WORDS.findall(normalise(name))[: len(words)] == words]
    return found[0] if len(found) == 1 else ""
