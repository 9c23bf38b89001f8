"""Telling logs apart by their keys, and reaching the files that go with them."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from leaderboard.formats.base import Source
from leaderboard.formats.files.json_io import first_record
from leaderboard.formats.files.names import real_name, stem
from leaderboard.formats.files.opening import InputFile


def keys_of(file: InputFile) -> set[str]:
    """The keys of a file's first object, up to its rows. Inner ones have dots: `samples.input`."""
    return set(_keys(first_record(file), 2))


def _keys(value: Any, depth: int) -> Iterator[str]:
    first = value[0] if isinstance(value, list) and value else value
    for key, inner in first.items() if isinstance(first, dict) else ():
        yield key
        yield from (f"{key}.{name}" for name in (_keys(inner, depth - 1) if depth else ()))


def beside(source: Source, path: Path) -> Source:
    """A file that goes with the source, named in messages as the user would reach it."""
    step = os.path.relpath(path, source.path.parent).replace(os.sep, "/")
    collection = stem(path) if given_alone(source) else source.collection
    return replace(
        source, path=path, name=source.name.removesuffix(real_name(source.path)) + step, collection=collection
    )


def given_alone(source: Source) -> bool:
    """Whether the user named this file, and not a folder or an archive that holds it."""
    if source.loose or stem(source.path) != source.collection:
        return source.loose
    return all(
        folder.name != source.collection
        for path in (source.path.absolute(), source.path.resolve())
        for folder in path.parents
    )


def first_visit(source: Source, path: Path) -> bool:
    """Whether this import has not yet read the file.

    A file can be reached twice in one import: by itself, and through its results file.
    """
    visited: set[Path] = source.shared.setdefault("logs visited", set())
    if path.resolve() in visited:
        return False
    visited.add(path.resolve())
    return True
