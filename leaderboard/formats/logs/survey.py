"""What depends on all of an import's logs, and on what is stored: each dataset's metric, and each run's label.

A log is read before the later ones are known. If they change what was decided for it, the import reads its logs again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from leaderboard.definitions import Definitions
from leaderboard.formats.logs.placing import Fingerprint
from leaderboard.formats.setting_labels import Protocols, label_for, named_in, stored_runs
from leaderboard.protocols import Protocol, differences
from leaderboard.records import RunKey

TASK_ARGUMENT = "task."  # starts the name of a task's argument, among a protocol's settings
_REASONING = ("reasoning_effort", "reasoning_tokens")


class Entry(NamedTuple):
    """What one log shows by itself."""

    run: RunKey
    dataset: str
    protocol: Protocol  # with the metric that it would take alone
    metrics: Collection[str]
    is_asked_for: bool  # whether its metric is one that the user named
    lower_is_better: Mapping[str, bool]  # for the metrics whose direction it states
    fingerprint: Fingerprint


class Decision(NamedTuple):
    """What holds for a log, given the others."""

    label: str
    metric: str | None
    defines: bool  # whether that is the dataset's metric, and not another tool's stand-in for it
    scale: str | None  # of the metric, where it is defined
    lower_is_better: bool | None  # where some log says so


class Stored(NamedTuple):
    """What the database has of one benchmark."""

    definitions: Definitions
    settings: Mapping[RunKey, Mapping[str, Any]]


@dataclass
class Survey:
    stored: Callable[[str], Stored] = lambda benchmark: Stored(Definitions(), {})
    replaces: bool = False  # the import takes the place of what is stored
    _decided: list[tuple[Entry, Decision]] = field(default_factory=list)
    _of_run: defaultdict[RunKey, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    _of_dataset: defaultdict[object, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    _names: dict[RunKey, set[str]] = field(
        default_factory=dict
    )  # the settings that tell each run's logs apart
    _stored_runs: dict[RunKey, dict[str, Protocols]] = field(default_factory=dict)  # by label
    _is_complete: bool = False

    def add(self, entry: Entry) -> Decision:
        if not self._is_complete:
            self._compare(entry)
            self._of_run[entry.run].append(entry)
            self._of_dataset[entry.run.benchmark, entry.dataset, entry.run.format].append(entry)
        self._decided.append((entry, decision := self._decide(entry)))
        return decision

    def complete(self) -> bool:
        """Say that every log has been added. Returns whether what was decided for each still holds."""
        self._is_complete = True
        return all(decision == self._decide(entry) for entry, decision in self._decided)

    def _decide(self, entry: Entry) -> Decision:
        run, dataset = entry.run, entry.dataset
        defined, alike = (
            self.stored(run.benchmark).definitions,
            self._of_dataset[run.benchmark, dataset, run.format],
        )
        asked = [each for each in alike if each.is_asked_for]
        metric, tool, scale = (defined.get(name, dataset, run.format) for name in ("metric", "tool", "scale"))
        if not metric or (asked and self.replaces):
            usual = _usual_metric(asked or alike)
            metric, scale = usual, scale if metric in (None, usual) else None
            tool = min(
                (str(each.protocol.tool) for each in alike if each.protocol.metric == usual), default=None
            )
        defines = tool in (None, "", entry.protocol.tool) or metric in entry.metrics
        if not defines:
            metric, scale = (
                _usual_metric([each for each in alike if each.protocol.tool == entry.protocol.tool]),
                None,
            )
        stated = [each.lower_is_better[metric] for each in alike if metric and metric in each.lower_is_better]
        return Decision(self._label(entry), metric, defines, scale, any(stated) if stated else None)

    def _compare(self, entry: Entry) -> None:
        """Note the settings in which a log differs from its model's other logs and stored runs."""
        if (run := entry.run) not in self._names:
            self._stored_runs[run] = stored_runs(run, self.stored(run.benchmark).settings, _logged_tasks)
            self._names[run] = {name for label in self._stored_runs[run] for name in named_in(label, run)}
        names, stored = self._names[run], self._stored_runs[run]
        for other in self._of_run[run]:
            names |= _telling_apart(entry, other)
        for label, protocols in stored.items():
            if not (self.replaces and label == run.label):
                for dataset, protocol in protocols.items():
                    names |= _differing(entry.protocol, protocol, dataset == entry.dataset)

    def _label(self, entry: Entry) -> str:
        names, stored = self._names[entry.run], self._stored_runs[entry.run]
        return label_for(entry.run, entry.dataset, entry.protocol, names, stored)


def _logged_tasks(settings: Mapping[str, Any]) -> list[str]:
    """Of what is stored, only a tool's logs count."""
    return [name for name, own in settings.items() if isinstance(own, dict) and "tool" in own]


def _usual_metric(logs: Sequence[Entry]) -> str | None:
    """The metric that most of these logs would take alone. In a tie, that of the log with the most metrics."""
    votes = Counter(log.protocol.metric for log in logs)
    choices = [(-votes[name], -len(log.metrics), name) for log in logs if (name := log.protocol.metric)]
    return min(choices)[-1] if choices else None


def _telling_apart(a: Entry, b: Entry) -> set[str]:
    """A task's arguments may only choose its questions, so they count where the questions are the same."""
    names = _differing(a.protocol, b.protocol, a.dataset == b.dataset)
    arguments = {name for name in names if name.startswith(TASK_ARGUMENT)}
    return names - arguments if arguments and a.fingerprint.against(b.fingerprint) != "rerun" else names


def _differing(a: Protocol, b: Protocol, same_dataset: bool) -> set[str]:
    """Each task has settings of its own, so across datasets only the model's reasoning counts.

    The metric is the dataset's and the shots are the method, so neither is part of a label.
    """
    if not same_dataset and all(a.settings.get(name) == b.settings.get(name) for name in _REASONING):
        return set()
    names = {each.setting for each in differences(a, b) if each.is_known} - {"metric", "shots"}
    return names if same_dataset else names.intersection(_REASONING)
