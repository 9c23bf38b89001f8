"""The `step` and `date` of plain records. They tell runs apart only where the same questions come at several.

Elsewhere such a column may count an agent's steps, or hold the time of each call, and the rows stay one run.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from leaderboard.formats import coerce
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import Layout
from leaderboard.records import RunKey

TIMES = ("step", "date")
_AXES = ("step", "date", "day")  # what may tell runs apart, the likeliest first
WATCHED = 200  # the first questions of each dataset stand for all
_DAY = len("2026-01-31")
_LONGEST_RUN = timedelta(days=7)  # dates that lie further apart are the questions' own, and not the run's


class Time(NamedTuple):
    """Each is empty where it is not known."""

    step: str = ""
    date: str = ""  # ISO 8601

    @classmethod
    def of(cls, step: object, date: object) -> "Time":
        """A cell that is no number, or no ISO date, counts as empty."""
        found = cls()
        with suppress(coerce.CellError):
            found = cls("" if (number := coerce.number(step)) is None else f"{number:.15g}")
        with suppress(ValueError):
            found = found._replace(
                date=datetime.fromisoformat(str(date).strip()).isoformat().removesuffix("T00:00:00")
            )
        return found

    @classmethod
    def in_row(cls, row: TableRow, layout: Layout) -> "Time":
        return cls.of(*(row.cells.get(layout.columns.get(ours, "")) for ours in TIMES))

    def on(self, axis: str) -> str:
        return self.date[:_DAY] if axis == "day" else self.step if axis == "step" else self.date


class Asked(NamedTuple):
    """What a run has only one response to, for each grader."""

    dataset: str
    question_id: str
    trial: int
    rest: tuple[object, ...] = ()


@dataclass
class _Seen:
    """What an import's tables hold of one run, before any time divides it."""

    watched: defaultdict[str, dict[Asked, set[Time]]] = field(default_factory=lambda: defaultdict(dict))
    latest: dict[str, str] = field(default_factory=dict)  # each step's last date
    earliest: dict[str, str] = field(default_factory=dict)

    def date_of(self, steps: Iterable[str]) -> str:
        """When the rows of these steps were run, if their dates can tell."""
        dates = [
            ends[step] for step in steps if step in self.earliest for ends in (self.earliest, self.latest)
        ]
        if not dates:
            return ""
        first, last = (datetime.fromisoformat(date[:_DAY]) for date in (min(dates), max(dates)))
        return max(dates) if last - first <= _LONGEST_RUN else ""

    def is_repeated_over(self, axis: str) -> bool:
        """Whether, in some dataset, the values of this axis mostly have the same questions."""
        return any(
            is_repeated([{time.on(axis) for time in times} for times in questions.values()])
            for questions in self.watched.values()
        )


def is_repeated(values: Sequence[Set[object]]) -> bool:
    """Whether a column's values mostly have the same questions. `values` holds those of each question."""
    pairs = sum(map(len, values))
    return pairs >= 1.1 * len(values) and 2 * pairs > len(values) * len(set().union(*values))


@dataclass
class Timeline:
    """One for all the tables of an import, so that a run's label does not depend on their order."""

    rows: Iterable[tuple[RunKey, Asked, Time]]  # read once, and only if some table has a time
    stored_settings: Callable[[str], Mapping[RunKey, Mapping[str, Any]]]  # of a benchmark's runs
    stored_questions: Callable[[RunKey], Set[tuple[str, str, int]]]
    replaces: bool = False  # the import takes the place of what is stored
    joins_repeats: bool = False  # the user has said that a question which comes again is a further trial
    _seen: defaultdict[RunKey, _Seen] = field(default_factory=lambda: defaultdict(_Seen))
    _axes: dict[RunKey, str] | None = None

    @property
    def axes(self) -> dict[RunKey, str]:
        """The runs that a time divides, each with its axis."""
        if self._axes is None:
            for run, asked, time in self.rows:
                seen = self._seen[run]
                seen.latest[time.step] = max(seen.latest.get(time.step, ""), time.date)
                if time.date:
                    seen.earliest[time.step] = min(seen.earliest.get(time.step, time.date), time.date)
                if asked in (watched := seen.watched[asked.dataset]) or len(watched) < WATCHED:
                    watched.setdefault(asked, set()).add(time)
            self._axes = {run: axis for run in self._seen if (axis := self._axis(run))}
        return self._axes

    def place(self, run: RunKey, time: Time) -> tuple[RunKey, dict[str, Any]]:
        """The run of a row that has this time, and the settings that record the run's own."""
        axis, seen = self.axes.get(run), self._seen[run]
        if axis == "step":
            time = time._replace(date=seen.date_of([time.step]))
        else:
            date = time.on(axis) if axis else seen.date_of(seen.latest)
            time = Time(next(iter(seen.latest)) if len(seen.latest) == 1 else "", date)
        step = float(time.step or "nan")
        settings = {"step": int(step) if step.is_integer() else step, "date": time.date}
        # A stored run keeps the label that it had when it was the only one.
        if axis and time.on(axis) not in ("", self._stored_time(run).on(axis)):
            name = f"{'step' if axis == 'step' else 'date'}={time.on(axis).replace(':', '.')}"
            run = run._replace(label=f"{run.label} {name}".strip())
        return run, {name: settings[name] for name in TIMES if time.on(name)}

    def _axis(self, run: RunKey) -> str | None:
        seen, axes = self._seen[run], _AXES[:1] if self.joins_repeats else _AXES
        if found := next(filter(seen.is_repeated_over, axes), None):
            return found
        times = {time for questions in seen.watched.values() for own in questions.values() for time in own}
        single = [
            axis for axis in axes if len(values := {time.on(axis) for time in times}) == 1 and all(values)
        ]
        return next((axis for axis in single if self._follows_stored(run, axis, min(times))), None)

    def _follows_stored(self, run: RunKey, axis: str, time: Time) -> bool:
        """Whether the run's questions are stored at another time. A few of them alone are a retry."""
        named = re.compile(rf"{re.escape(run.label)} ?{'step' if axis == 'step' else 'date'}=\S+")
        alike = [key for key in self.stored_settings(run.benchmark) if key._replace(label=run.label) == run]
        if any(named.fullmatch(key.label) for key in alike):
            return True
        if self.replaces or self._stored_time(run).on(axis) in ("", time.on(axis)):
            return False
        stored = self.stored_questions(run)
        sizes = Counter(dataset for dataset, _, _ in stored)
        return any(
            2 * sum(asked[:3] in stored for asked in own) > max(len(own), min(sizes[dataset], WATCHED))
            for dataset, own in self._seen[run].watched.items()
        )

    def _stored_time(self, run: RunKey) -> Time:
        return Time.of(*map(self.stored_settings(run.benchmark).get(run, {}).get, TIMES))
