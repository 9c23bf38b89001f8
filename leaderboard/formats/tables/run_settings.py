"""The settings of plain records. Like a step, a setting tells runs apart only where the same questions come again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from leaderboard.formats import coerce
from leaderboard.formats.files.arrow_tables import UnusualError
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.setting_labels import Protocols, label_for, named_in, stored_runs
from leaderboard.formats.tables.columns import SETTING_COLUMNS, Layout
from leaderboard.formats.tables.timeline import WATCHED, Asked, is_repeated
from leaderboard.protocols import Protocol, differences
from leaderboard.records import RunKey

SETTINGS = ("settings", *SETTING_COLUMNS)
Settings = dict[str, Any]
_Watched = dict[str, dict[Asked, list[Protocol]]]  # by dataset


def row_settings(row: TableRow, layout: Layout) -> Settings:
    """The object in a row's `settings`, with the settings that have columns of their own."""
    found = row.read(layout.columns.get("settings"), _object)
    for name in SETTING_COLUMNS:
        if (value := row.read(layout.columns.get(name), _value)) is not None:
            found = found | {name: value}
    return found


def _object(cell: Any) -> Settings:
    found = coerce.structure(cell)
    return found if isinstance(found, dict) else {} if coerce.is_blank(found) else {"settings": found}


def _value(cell: Any) -> float | str | None:
    """A number is the same however it is written. `none` is a reasoning effort, and no empty cell."""
    with suppress(coerce.CellError):
        if (number := coerce.number(cell)) is not None:
            return int(number) if number.is_integer() else number
        return "none" if cell == "none" else None
    return str(cell).strip()


@dataclass
class KeptSettings:
    """The settings of each run, gathered from all the tables of an import."""

    _kept: dict[RunKey, Settings] = field(default_factory=dict)
    _with_settings: set[RunKey] = field(default_factory=set)
    _datasets: set[tuple[RunKey, str]] = field(default_factory=set)

    def keep(self, run: RunKey, dataset: str, settings: Settings) -> tuple[Settings, list[str]]:
        """Record a row's settings. Returns its run's, and the names of those in which the row disagrees.

        A dataset may have settings of its own. Within one, the first row's are kept.
        """
        kept = self._kept.setdefault(run, {})
        if not settings:
            return kept, []
        if run not in self._with_settings:
            self._with_settings.add(run)
            kept |= settings
        differing = [
            each.setting for each in differences(*(Protocol.read(own, dataset) for own in (kept, settings)))
        ]
        is_first = (run, dataset) not in self._datasets
        self._datasets.add((run, dataset))
        if differing and is_first:
            own = settings.get(dataset)
            kept[dataset] = dict.fromkeys(differing) | settings | (own if isinstance(own, dict) else {})
        return kept, [] if is_first else differing


@dataclass
class Dividers:
    """The settings that divide runs. One for all the tables of an import, so that no label depends on their order."""

    distinct: Iterable[tuple[RunKey, str, Settings]] = ()  # each run's settings on each dataset
    rows: Iterable[tuple[RunKey, Asked, Settings]] = ()  # read once, and only if settings may differ
    stored_settings: Callable[[str], Mapping[RunKey, Mapping[str, Any]]] = lambda benchmark: {}
    stored_questions: Callable[[RunKey], Set[tuple[str, str, int]]] = lambda run: set()
    replaces: bool = False  # the import takes the place of what is stored
    joins_repeats: bool = False  # the user has said that a question which comes again is a further trial

    def labelled(self, run: RunKey, dataset: str, settings: Settings) -> RunKey:
        """The run of a row that has these settings."""
        names, stored = self._divided.get(run, (set(), {}))
        if not names:
            return run
        return run._replace(label=label_for(run, dataset, Protocol.read(settings, dataset), names, stored))

    @cached_property
    def _divided(self) -> dict[RunKey, tuple[set[str], dict[str, Protocols]]]:
        """For each run, the settings that divide it, and the stored runs that its rows may join."""
        if self._all_agree():
            return {}
        seen: defaultdict[RunKey, _Watched] = defaultdict(lambda: defaultdict(dict))
        for run, asked, settings in self.rows:
            if asked in (watched := seen[run][asked.dataset]) or len(watched) < WATCHED:
                watched.setdefault(asked, []).append(Protocol.read(settings, asked.dataset))
        return {run: self._dividing(run, watched) for run, watched in seen.items()}

    def _all_agree(self) -> bool:
        """Whether each run has one protocol on each dataset, here and as stored. Then no row need be looked at."""
        firsts: dict[tuple[RunKey, str], Protocol] = {}
        try:
            for run, dataset, settings in self.distinct:
                protocol = Protocol.read(settings, dataset)
                if differences(firsts.setdefault((run, dataset), protocol), protocol):
                    return False
        except UnusualError:
            return False
        for run, dataset in firsts:
            for key, stored in self.stored_settings(run.benchmark).items():
                if key[:-1] == run[:-1] and (
                    named_in(key.label, run)
                    or differences(firsts[run, dataset], Protocol.read(stored, dataset))
                ):
                    return False
        return True

    def _dividing(self, run: RunKey, watched: _Watched) -> tuple[set[str], dict[str, Protocols]]:
        stored = stored_runs(run, self.stored_settings(run.benchmark), lambda settings: watched)
        names = set()
        for questions in watched.values():
            for name in {name for own in questions.values() for each in own for name in each.settings}:
                if is_repeated([{each.settings.get(name) for each in own} for own in questions.values()]):
                    names.add(name)
        for label, protocols in stored.items():
            if not (self.replaces and label == run.label):
                names |= self._against_stored(run._replace(label=label), protocols, watched)
        names -= {"seed"} if self.joins_repeats else set()
        return names.union(*(named_in(label, run) for label in stored)), stored

    def _against_stored(self, run: RunKey, protocols: Protocols, watched: _Watched) -> set[str]:
        """The settings in which all of a dataset's rows differ from a stored run that has most of their questions."""
        names: set[str] = set()
        for dataset, questions in watched.items():
            differing = [
                {found.setting for found in differences(each, protocols[dataset]) if found.is_known}
                for own in questions.values()
                for each in own
            ]
            if new := set.intersection(*differing) - names:
                stored = self.stored_questions(run)
                if 2 * sum(asked[:3] in stored for asked in questions) > len(questions):
                    names |= new
        return names
