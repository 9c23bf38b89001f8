"""What every reader is given, and what it must offer."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.reach import Reach
from leaderboard.formats.options import ReadOptions, checked
from leaderboard.records import UNSPECIFIED, Format, Item, Question, Response, RunKey, Verdict
from leaderboard.text import text_id


class Grading(NamedTuple):
    """What a few readers need from the graders. The import hands it to them."""

    by_rules: Callable[[Response], Verdict]
    judge_said: Callable[[str], bool | None]  # the verdict in a judge's reply
    task_subsets: Mapping[str, tuple[str, ...]]  # of each elementary task
    task_question: Callable[[str, str, dict[str, str], int, str], Question]
    task_check: Callable[[Response], Verdict]


class Note(NamedTuple):
    """Something that a reader assumed or skipped."""

    text: str
    about: str = ""  # such as a file or a task
    warning: bool = False  # it bears on a score

    def __str__(self) -> str:
        return f"{self.about}: {self.text}" if self.about else self.text


@dataclass(frozen=True)
class Source:
    """One file or folder for one reader. Archives are already unpacked."""

    path: Path
    name: str  # how messages name it: as the user typed it, never a temporary path
    collection: str  # the name of the file, folder or archive that the user gave, without its suffixes
    options: ReadOptions = field(default_factory=lambda: checked({}))
    shared: dict[str, Any] = field(default_factory=dict)  # one for all the sources of an import
    loose: bool = False  # it is such a file itself, and not inside an archive
    given: str = ""  # the full name of the file, folder or archive that the user gave
    reach: Reach = field(default_factory=Reach)  # of the paths in it
    notes: dict[Note, None] = field(default_factory=dict)
    without_dataset: set[RunKey] = field(default_factory=set)  # the runs for which nothing named a dataset

    @cached_property
    def file(self) -> InputFile:
        return self.file_at(self.path, self.name)

    def file_at(self, path: Path, name: str) -> InputFile:
        """A file that is read for this source, in the user's encoding and with its notes kept here."""
        return InputFile(path, name, partial(self.note, about=name), self.options["encoding"])

    @property
    def grading(self) -> Grading:
        grading: Grading = self.shared["grading"]
        return grading

    def note(self, text: str, about: str | None = None) -> None:
        """Tell the user, once, what was assumed or skipped. By default it is about this source."""
        self.notes[Note(text, self.name if about is None else about)] = None

    def warn(self, text: str, about: str | None = None) -> None:
        """A note that bears on a score, and so comes first."""
        self.notes[Note(text, self.name if about is None else about, warning=True)] = None

    def run_key(
        self, model: str, format: Format, method: str = UNSPECIFIED, *, benchmark: str = ""
    ) -> RunKey:
        """The run that the file describes, with the user's options taking precedence."""
        given = self.options
        return RunKey(
            given["benchmark"] or benchmark or self.collection,
            given["model"] or model,
            given["format"] or format,
            given["method"] or method,
            given["label"] or "",
        )


@dataclass(frozen=True)
class Reader:
    """A file format.

    `matches` is quick and never raises. A reader that matches a folder takes all of it. `read` streams, and
    raises `LeaderboardError` on bad input; nothing from that source is then stored. `companion` recognises
    files that `read` opens beside its source, so that they are not listed as unknown.
    """

    name: str
    matches: Callable[[InputFile], bool]
    read: Callable[[Source], Iterator[Item]]
    companion: Callable[[Path], bool] = lambda path: False


class QuestionIds:
    """Ids for questions that have none: a hash of the text, plus `#2`, `#3` for repeats within a scope."""

    def __init__(self) -> None:
        self._seen: defaultdict[object, Counter[str]] = defaultdict(Counter)

    def next(self, text: str, scope: object = None) -> str:
        base, seen = sys.intern(text_id(text)), self._seen[scope]
        seen[base] += 1
        return base if seen[base] == 1 else f"{base}#{seen[base]}"
