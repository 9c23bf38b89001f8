"""The reported figures: those that ship with the product and those that were imported."""

import re
from collections.abc import Iterable
from dataclasses import astuple, fields

import pandas as pd

from leaderboard.formats.tables.facts import shipped_facts
from leaderboard.records import Alias, Claim
from leaderboard.store import facts, reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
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


@per_revision()
def names(db: Database) -> Names:
    """A stored alias replaces the shipped one of the same name; a rename only adds a name."""
    stored, renamed = facts.aliases(db), facts.renames(db)
    shipped = [(item.alias, item.model) for item in shipped_facts() if isinstance(item, Alias)]
    return Names(
        [*(pair for pair in shipped if pair[0] not in stored or pair[0] in renamed), *stored.items()]
    )


@per_revision()
def figures(db: Database) -> pd.DataFrame:
    """Every `Claim`, with `who` (its key in `names`) and `version`. A stored one replaces a shipped one."""
    stored = facts.claims(db).itertuples(index=False, name=None)
    rows = [*(astuple(item) for item in shipped_facts() if isinstance(item, Claim)), *stored]
    frame = pd.DataFrame(rows, columns=[column.name for column in fields(Claim)])
    frame["who"] = frame.model.map(names(db))
    frame["questions"] = pd.to_numeric(frame.questions.astype("Int64")).astype(float)
    frame["version"] = [
        version_in(source, model) for source, model in zip(frame.source, frame.model, strict=True)
    ]
    # Kept in the order first seen, so that the list does not change once the shipped figures are stored.
    first = frame.groupby(_IDENTITY, sort=False).ngroup()
    return frame.set_index(first).drop_duplicates(_IDENTITY, keep="last").sort_index()


def benchmarks(db: Database) -> list[str]:
    """Those with figures: first the ones with results here, the latest leading; then the replicated ones."""
    found, runs = figures(db), reads.runs(db)
    latest = runs.groupby(runs.benchmark.map(normalise)).run_id.max()
    replicated = set(found.benchmark[found.origin == REPLICATION])
    spellings = {normalise(name): name for name in found.benchmark}
    order = sorted(spellings, key=lambda key: (-latest.get(key, -1), spellings[key] not in replicated))
    return [spellings[key] for key in order]


def version_in(source: str, model: str) -> str:
    """A source may list its models' versions in brackets: "Smith 2023 (gpt-4-0613, claude-2.1)"."""
    words = _WORDS.findall(normalise(model))
    listed = (name.strip() for group in re.findall(r"\(([^()]*)\)", source) for name in group.split(","))
    found = [name for name in listed if _WORDS.findall(normalise(name))[: len(words)] == words]
    return found[0] if len(found) == 1 else ""
