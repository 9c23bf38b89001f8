"""The log of what people have changed. It only grows: an undo is an entry that names the entry it takes back."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Literal, TypeVar

from leaderboard.errors import LeaderboardError
from leaderboard.records import Change, DefinitionName, RunKey

Kind = TypeVar("Kind", bound=Change)
State = Literal["in effect", "superseded", "undone", "undo"]
Part = tuple[DefinitionName, str, str, str]  # a `Definition` without its benchmark
MODELS = ""  # a rename holds for every benchmark, so it is logged under this name
DEFINITION = ("definition",)  # the target of every change to a benchmark's definition


@dataclass(frozen=True, kw_only=True)
class Undo(Change):
    entry: str  # its id

    @property
    def is_undo(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class OnQuestion(Change):
    dataset: str
    question_id: str
    stem_key: int  # these two tell apart the questions that share an id
    choices_key: int
    number: int | None = field(default=None, compare=False)  # of the question, while it is stored

    @property
    def target(self) -> Hashable:
        return (self.dataset, self.question_id, self.stem_key) if self.number is None else self.number


@dataclass(frozen=True, kw_only=True)
class Correction(OnQuestion):
    gold: tuple[str, ...]  # the accepted answers: labels of `options`, or texts
    was: str
    options: tuple[str, ...]

    def supersedes(self, earlier: Change) -> bool:
        return isinstance(earlier, Correction)


@dataclass(frozen=True, kw_only=True)
class LeftOut(OnQuestion):
    """The question counts in no score."""

    @property
    def content(self) -> Hashable:
        return ()


@dataclass(frozen=True, kw_only=True)
class Dismissal(Change):
    """A finding of the audit is no fault. `auditing/dismissing.py` says what that covers."""

    finding: str  # its key
    dataset: str
    question_id: str
    detail: str
    other: tuple[str, str] = ("", "")  # the dataset and id of a second question
    severity: Literal["high", "medium", "low", ""] = ""  # format 2 recorded none of these three
    runs: tuple[str, ...] = ()  # the `run_mark` of each run at fault, under its first name
    evidence: str = ""  # a digest

    @property
    def target(self) -> Hashable:
        return self.finding


@dataclass(frozen=True, kw_only=True)
class Rename(Change):
    old: str
    new: str
    merged: bool  # the new name may have had runs of its own, so an undo takes back only what was `moved`
    moved: tuple[str, ...]  # the marks of runs, claims, aliases and details

    @property
    def target(self) -> Hashable:
        return (MODELS,)

    def before(self, run: RunKey) -> RunKey:
        """The run's key without this rename."""
        was_moved = run.model == self.new and (not self.merged or run_mark(run, named=False) in self.moved)
        return run._replace(model=self.old) if was_moved else run

    def moving(self, runs: Iterable[RunKey]) -> "Rename":
        """The rename, as if it had moved these runs too."""
        return replace(self, moved=(*self.moved, *(run_mark(run, named=False) for run in runs)))


@dataclass(frozen=True, kw_only=True)
class Redefinition(Change):
    parts: tuple[Part, ...]
    was: tuple[Part, ...]  # the metrics and scales that an undo scores the runs by

    @property
    def target(self) -> Hashable:
        return DEFINITION

    def supersedes(self, earlier: Change) -> bool:
        return isinstance(earlier, Redefinition) and self.places >= earlier.places

    @property
    def places(self) -> set[tuple[str, str, str]]:
        return {(name, dataset, format) for name, _, dataset, format in self.parts}


KINDS = {kind.__name__: kind for kind in (Undo, Correction, LeftOut, Dismissal, Rename, Redefinition)}


class Log:
    """Entries, oldest first."""

    def __init__(self, entries: Iterable[Change] = ()) -> None:
        self.entries = list(entries)
        self.by_id = {entry.id: entry for entry in self.entries}
        self.undone = {entry.entry for entry in self.entries if isinstance(entry, Undo)}
        self._on: defaultdict[Hashable, list[Change]] = defaultdict(list)
        for entry in self.entries:
            if entry.id not in self.undone:
                if entry.format_2:
                    self._on[entry.target].clear()
                if not entry.is_undo:
                    self._on[entry.target].append(entry)
        self._stands = {entry.id for entries in self._on.values() for entry in entries}

    def standing(self, kind: type[Kind]) -> list[Kind]:
        """The entries of one kind that have not been taken back."""
        return [entry for entry in self.entries if isinstance(entry, kind) and entry.id in self._stands]

    def on(self, target: Hashable) -> list[Change]:
        """The standing entries with this target."""
        return self._on.get(target, [])

    def subject(self, entry: Change) -> Change:
        """What an undo takes back. Any other entry is its own subject."""
        return self.by_id.get(entry.entry, entry) if isinstance(entry, Undo) else entry

    def last(self, target: Hashable) -> str:
        """The id of the latest entry or undo on a target, which a form sends back as `seen`. Empty if none."""
        return next((each.id for each in reversed(self.entries) if self.subject(each).target == target), "")

    def state(self, entry: Change) -> State:
        if entry.id not in self._stands:
            return "undo" if entry.is_undo else "undone"
        later = (on := self.on(entry.target))[on.index(entry) + 1 :]
        return "superseded" if any(each.supersedes(entry) for each in later) else "in effect"

    def admit(self, entry: Kind, seen: str | None = None) -> Kind | None:
        """The entry as it is to be added, or None if the log says that already.

        Raises if `seen` is given and is no longer the `last` entry on its target.
        """
        subject = self.subject(entry)
        if isinstance(entry, Undo):
            is_repeat = subject.id not in self._stands
        else:
            alike = [each for each in self.on(entry.target) if type(each) is type(entry)]
            is_repeat = bool(alike) and alike[-1].content == entry.content
        if is_repeat:
            return None
        self.require_seen(subject.target, seen)
        if (last := self.by_id.get(self.last(subject.target))) is None:
            return entry
        with suppress(ValueError):  # an imported entry may come from a clock that is ahead
            if entry.time <= last.time:
                later = datetime.fromisoformat(last.time) + timedelta(microseconds=1)
                return replace(entry, time=later.isoformat(timespec="microseconds"))
        return entry

    def require_seen(self, target: Hashable, seen: str | None) -> None:
        """Raises if `seen` is given, and the target has a later entry."""
        if (last := self.by_id.get(self.last(target))) and seen not in (None, last.id):
            raise LeaderboardError(
                f"{last.author or 'someone'} has changed this since you opened it; look at it again"
            )

    def keeping(self, wanted: Iterable[Change]) -> list[Change]:
        """These entries with their undos."""
        ids = {entry.id for entry in wanted}
        return [entry for entry in self.entries if self.subject(entry).id in ids]


def new_names(renames: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Each former name of a model, with the name that it has after these renames."""
    names: dict[str, str] = {}
    for old, new in renames:
        names = {name: new if now == old else now for name, now in names.items() if name != new} | {old: new}
    return names


def renamed_models(log: Log) -> dict[str, str]:
    return new_names((each.old, each.new) for each in log.standing(Rename))


def without_renames(run: RunKey, renames: list[Rename]) -> RunKey:
    for rename in reversed(renames):
        run = rename.before(run)
    return run


def run_mark(run: RunKey, *, named: bool = True) -> str:
    """Stands for a run in an entry, which so holds no label of a run that is later removed."""
    return mark(run.format, run.method, run.label, run.model if named else run.benchmark)


def mark(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()


def from_format_2(kind: str, row: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The kind and fields of the entry for a correction, dismissal or rename of format 2.

    Its id follows from its content, so that a database and its exports give the same one.
    """
    if kind == "Rename":
        unsigned = dict.fromkeys(("benchmark", "author", "reason", "time"), "")
        return kind, {"id": f"0-{mark(row['old'], row['new'])}", "merged": True, "moved": []} | unsigned | row
    fields = row | {"id": mark(row["time"], row["author"], row.get("finding"))}
    if kind == "Dismissal":
        fields["format_2"] = "undo" if fields.pop("undone") else "change"
        return kind, fields
    action, gold, was, options = map(fields.pop, ("action", "gold", "was", "options"))
    fields["format_2"] = "undo" if action == "undo" else "change"
    if action == "exclude":
        return "LeftOut", fields
    return kind, fields | {"gold": [gold], "was": was, "options": json.loads(options)}
