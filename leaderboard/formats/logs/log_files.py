"""Telling logs apart by their keys, and reaching the files that go with them."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import Source
from leaderboard.formats.files.json_io import JsonStream, open_json
from leaderboard.formats.files.opening import per_version, stem

_LISTS_OF_ROWS = ("samples", "request_states", "results", "results.results", "results.outputs")
_MOST_ITEMS = 300


@per_version
def keys_of(path: Path) -> frozenset[str]:
    """The keys of a file's first object, up to its rows, with `results.KEY` for inner ones. Never raises."""
    keys: set[str] = set()
    with suppress(LeaderboardError), open_json(path, path.name, sniffing=True) as stream:
        if stream.peek() == "[":
            next(stream.array(), None)
        _gather(stream, "", keys)
    return frozenset(keys)


def _gather(stream: JsonStream, prefix: str, keys: set[str]) -> bool:
    """False once it has stopped short."""
    for key in stream.members():
        keys.add(name := prefix + key)
        if name == "results" and stream.peek() == "{":
            if not _gather(stream, "results.", keys):
                return False
        elif stream.peek() != "[":
            stream.value()
        else:
            for number, _ in enumerate(stream.array()):
                if name in _LISTS_OF_ROWS:
                    if stream.peek() == "{":
                        keys.update(f"{name}.{inner}" for inner in stream.value())
                    return False
                if number > _MOST_ITEMS:
                    return False
                stream.value()
    return True


def beside(source: Source, path: Path) -> Source:
    """A file that goes with the source, named in messages as the user would reach it."""
    step = os.path.relpath(path, source.path.parent).replace(os.sep, "/")
    collection = stem(path) if given_alone(source) else source.collection
    return replace(
        source, path=path, name=source.name.removesuffix(source.path.name) + step, collection=collection
    )


def given_alone(source: Source) -> bool:
    """Whether the user named this file, and not a folder or an archive that holds it."""
    if stem(source.path) != source.collection:
        return False
    return all(
        folder.name != source.collection
        for path in (source.path.absolute(), source.path.resolve())
        for folder in path.parents
    )


def first_visit(source: Source, path: Path) -> bool:
    """A file can be reached twice in one import: by itself, and through its results file."""
    visited: set[Path] = source.shared.setdefault("logs visited", set())
    if path.resolve() in visited:
        return False
    visited.add(path.resolve())
    return True
