"""From the paths that a user gave to the sources that readers take."""

import os
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import Grading, Reader, Source
from leaderboard.formats.files import limits
from leaderboard.formats.files.archives import Unpacker, is_archive
from leaderboard.formats.files.names import real_name, stem
from leaderboard.formats.files.opening import InputFile, children
from leaderboard.formats.files.reach import Reach
from leaderboard.formats.logs import harbor
from leaderboard.formats.options import TEMPLATES, ReadOptions, checked, for_file
from leaderboard.formats.registry import READERS
from leaderboard.formats.tables import facts, plain
from leaderboard.formats.tables.plain_layout import IDENTITY
from leaderboard.formats.tables.table_files import table_kind
from leaderboard.pictures import Picture


@dataclass
class Found:
    sources: list[tuple[Reader, Source]] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # unknown files inside folders
    failed: list[str] = field(default_factory=list)  # messages


def find_sources(
    paths: Iterable[str | os.PathLike[str]], options: ReadOptions, scratch: Path, grading: Grading
) -> Found:
    """Find the sources in these paths, each with its reader.

    Archives are unpacked under `scratch`, which must outlive the reading. A file there is named without it.
    """
    found, options = Found(), checked(options)
    shared = {"grading": grading}
    every = dict.fromkeys(os.fspath(path) for path in paths)
    for given in every:
        path = Path(given).expanduser()
        before = len(found.sources) + len(found.failed)
        walk = _Walk(
            found, options, scratch, stem(path), shared, path.name, len(every) == 1 and path.is_file()
        )
        walk.tops += [path] if path.is_dir() else []
        name = path.name if path.parent == scratch else given.rstrip("/") or given
        walk.visit(path, name, named=True)
        if len(found.sources) + len(found.failed) == before and not (
            path.is_file() and len(every) > 1 and not is_archive(InputFile(path, given))
        ):
            lack = plain.first_fault(walk.first_table) if walk.first_table and not options["files"] else None
            found.failed.append(f"{name}: it holds no file of results; {lack or _known_formats(options)}")
    if not (found.sources or found.failed):
        found.failed += [
            f"{given}: it only goes with a file of results; give that too" for given in list(every)[:1]
        ]
    return found


def _known_formats(options: ReadOptions) -> str:
    if options["files"]:
        return "give a copy of the publisher's own files, or use `leaderboard import`"
    cure = (
        f"check the names given to {option('columns')}"
        if options["columns"]
        else f"name a table's columns with {option('columns')}"
    )
    return f"{cure}, or give one of: {', '.join(reader.name for reader in READERS)}"


@dataclass
class _Walk:
    found: Found
    options: ReadOptions
    scratch: Path
    collection: str
    shared: dict[str, Any]
    given: str
    alone: bool  # nothing else was given, so a file that goes with another is no use
    first_table: Source | None = None  # among those that were skipped
    seen: set[Path] = field(default_factory=set)
    unpackers: list[Unpacker] = field(default_factory=list)  # one for each archive that is open
    tops: list[Path] = field(
        default_factory=list
    )  # the folder that the user gave, and those of the open archives

    def visit(self, path: Path, name: str, *, named: bool = False) -> None:
        try:
            real = path.resolve(strict=True)
            if real not in self.seen:  # links can loop
                self.seen.add(real)
                self._visit(path, name, named)
        except LeaderboardError as error:
            self.found.failed.append(error.message)
        except FileNotFoundError:
            self.found.failed.append(f"{name}: no such file or folder; check the path")
        except (OSError, RuntimeError) as error:
            self.found.failed.append(f"{name}: cannot be read: {getattr(error, 'strerror', error)}")

    def _visit(self, path: Path, name: str, named: bool) -> None:
        file = InputFile(path, name, encoding=self.options["encoding"])
        if loose := self.options["loose"] and not self.unpackers:
            self.given = real_name(path)  # the user gave each file, and not the folder that they were put in
        if Picture(file.start).kind:  # it is read with the response that names it
            return None
        if path.is_file():
            is_packed = is_archive(file)
            if file.fault and (
                named or table_kind(file)
            ):  # say why it cannot be read, not that it is unknown
                raise file.fault
            if is_packed:
                return self._archive(file)
        elif not path.is_dir():
            raise LeaderboardError(f"{name}: not an ordinary file; save it to a file first")
        reader = next((reader for reader in READERS if reader.matches(file)), None)
        if reader is None and path.is_dir():
            for child in children(path):
                if child.is_dir() or self._wanted(name, real_name(child)):
                    self.visit(child, f"{name}/{real_name(child)}", named=loose and child.is_file())
            return None
        if reader in facts.READERS and (
            self.options["columns"].keys() & set(IDENTITY) or self.options["wide"]
        ):
            reader = plain.READER
        companion = reader in (None, plain.READER) and any(each.companion(path) for each in READERS)
        if (companion and not (named and self.alone)) or self._is_joined(path):
            return None
        # The plain reader says best what a table lacks, and mapped columns can make any table plain.
        if reader is None and table_kind(file) and (named or plain.is_meant(file, self.options)):
            reader = plain.READER
        if reader is not None:
            collection = self.collection
            if reader is plain.READER and self._is_named_after_file(path):
                collection = real_name(path.resolve().parent) or collection
            options = for_file(self.options, path)
            source = Source(
                path, name, collection, options, self.shared, loose, self.given, self._reach(path, reader)
            )
            self.found.sources.append((reader, source))
        elif named:
            raise LeaderboardError(f"{name}: not a format that is known; {_known_formats(self.options)}")
        else:
            self.found.skipped.append(name)
            if table_kind(file) and not self.first_table:
                self.first_table = Source(
                    path, name, self.collection, for_file(self.options, path), self.shared
                )
        return None

    def _reach(self, path: Path, reader: Reader) -> Reach:
        """The folder or archive that was imported, after the folder that the questions came with."""
        tops = self.tops or [path.parent] * (reader is harbor.READER)  # a job's summary stands for the job
        own, questions = Reach.of(path, tops[-1]) if tops else Reach(), self.options["questions"]
        return Reach.of_questions(Path(questions).expanduser()) + own if questions else own

    def _is_named_after_file(self, path: Path) -> bool:
        """Whether the user gave this file by itself and named a model or dataset after it. Such files share a board."""
        is_given = path.name == self.given and not (self.unpackers or self.options["loose"])
        return is_given and any("{file}" in str(self.options.get(name)) for name in TEMPLATES)

    def _is_joined(self, path: Path) -> bool:
        return (
            bool(self.options["questions"])
            and path.resolve() == Path(str(self.options["questions"])).expanduser().resolve()
        )

    def _wanted(self, holder: str, entry: str) -> bool:
        return bool(re.search(self.options["files"], f"/{holder}/{entry}".replace("\\", "/")))

    def _archive(self, file: InputFile) -> None:
        path, name = file.path, file.name
        if len(self.unpackers) >= limits.ARCHIVE_DEPTH:
            raise LeaderboardError(
                f"{name}: archives are nested deeper than the limit of {limits.ARCHIVE_DEPTH}; unpack it"
            )
        unpacker = self.unpackers[0] if self.unpackers else Unpacker(path.stat().st_size)
        self.scratch.mkdir(parents=True, exist_ok=True)
        # Readers take names from folders, so the folder is named after its archive.
        folder = Path(tempfile.mkdtemp(dir=self.scratch)) / (stem(path).strip(".") or "archive")
        links = unpacker.unpack(file, folder, partial(self._wanted, name))
        self.found.skipped += [f"{name}/{link}" for link in links if self._wanted(name, link)]
        self.unpackers.append(unpacker)
        self.tops.append(folder)
        try:
            entries = children(folder)
            if len(entries) == 1 and entries[0].is_file() and len(self.seen) == 1:
                self.visit(entries[0], f"{name}/{real_name(entries[0])}", named=True)
            else:
                self.visit(folder, name)
        finally:
            self.unpackers.pop()
            self.tops.pop()
