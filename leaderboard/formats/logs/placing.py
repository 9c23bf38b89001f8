"""Which run and dataset a log belongs to, given the logs that came before it in the same import."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import Source
from leaderboard.formats.files.names import stem
from leaderboard.formats.logs.log_files import given_alone
from leaderboard.formats.logs.model_names import readable_names
from leaderboard.formats.logs.samples import Log, Sample
from leaderboard.records import Format, RunKey
from leaderboard.text import normalise, storable

# How two logs of one model and dataset relate. A copy has the same replies, though it may lack some or fill in
# failed calls. A rerun has other replies to the same questions. A clash has other questions under the same ids.
Likeness = Literal["copy", "rerun", "clash", "apart"]
_FAILED = 0
_TWIN_SAMPLE = 64
_TIME_IN_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.-]*\d")


class Fingerprint:
    """Three hashes for each response of a log: its key, its question and its content."""

    def __init__(self, identity: str) -> None:
        self.identity = identity
        self.keys, self.questions, self.contents = array("q"), array("I"), array("I")

    def add(self, sample: Sample) -> None:
        r = sample.response
        failed = "error" in (r.usage or ()) and not (r.response and sample.scores)
        marks = [(name, score.value == 1) for name, score in sample.scores.items()]
        texts = (r.question, r.choices, r.gold, r.tags, r.prompt, r.response, r.steps, r.transcript)
        content = hash(repr((texts, marks)))
        self.keys.append(hash((r.question_id, r.variant, r.trial)))
        self.questions.append(hash(normalise(r.question or r.question_id)) & 0xFFFFFFFF)
        self.contents.append(_FAILED if failed else content & 0xFFFFFFFF | 1)

    def against(self, other: "Fingerprint") -> Likeness:
        _, ours, theirs = np.intersect1d(self.keys, other.keys, return_indices=True)
        a, b = np.asarray(self.contents)[ours], np.asarray(other.contents)[theirs]
        clashes = bool(((a != b) & (a != _FAILED) & (b != _FAILED)).any())
        asked = np.unique(self.questions), np.unique(other.questions)
        if 2 * len(np.intersect1d(*asked, assume_unique=True)) > min(map(len, asked)):
            return "copy" if len(ours) and not clashes and self.identity == other.identity else "rerun"
        return "clash" if clashes else "copy" if len(ours) else "apart"


class Placement(NamedTuple):
    run: RunKey
    dataset: str
    id_prefix: str
    extends: bool  # it adds questions to a dataset that an earlier log began


@dataclass
class Placer:
    """What one import has placed so far."""

    models: dict[str, str] = field(default_factory=dict)  # a readable name, and what it stands for
    rerun_names: dict[tuple[RunKey, str], str] = field(default_factory=dict)  # by first run and source's name
    logs: defaultdict[tuple[RunKey, str], list[tuple[str, Fingerprint]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    numbers: dict[tuple[RunKey, str], int] = field(default_factory=dict)  # by first run and source's name
    sketches: dict[tuple[str, str], set[int]] = field(default_factory=dict)
    dates: dict[Path, str] = field(default_factory=dict)  # of each file; empty where its log gives none
    has_reruns: bool = False
    # The names of the sources that give no time: by first run and dataset, and then by the run that they joined.
    undated: defaultdict[tuple[RunKey, str], dict[RunKey, list[str]]] = field(
        default_factory=lambda: defaultdict(dict)
    )

    def run_key(self, source: Source, log: Log, format: Format) -> RunKey:
        model = source.options["model"] or self._model(source, log)
        benchmark = log.benchmark or ((log.suite or log.task) if given_alone(source) else "")
        label = f"{source.options['label'] or ''} {log.label}".strip()
        run = source.run_key(storable(model), format, log.method, benchmark=storable(benchmark))
        return run._replace(label=storable(label))

    def place(
        self,
        source: Source,
        log: Log,
        first: RunKey,
        dataset: str,
        fingerprint: Fingerprint,
        fellows: Sequence[tuple[str, Fingerprint]],
    ) -> Placement:
        """Decide a log's run, which is `first` unless it repeats an earlier log.

        A rerun becomes a run of its own. A copy, a retry or a further part joins the run that is there.
        `fellows` are the datasets and fingerprints of all that the source has for `first`. They stay in one run.
        """
        self._hint_at_twins(source, first.benchmark, dataset, fingerprint)
        date = log.settings.get("date") or next(iter(_TIME_IN_NAME.findall(source.path.name)), "")
        self.dates[source.path] = str(date)
        if name := self.rerun_names.get((first, source.name)):
            first = first._replace(label=storable(f"{first.label} {name}".strip()))
            source.note(f"Reruns of {first.model} give no time, so they are labelled by folder or file.", "")
        if (first, source.name) not in self.numbers:
            self.numbers[first, source.name], _ = self._free_run(first, 1, fellows)
        _, run = self._free_run(first, self.numbers[first, source.name], [(dataset, fingerprint)])
        earlier = self.logs[run, dataset]
        found = {(fingerprint.against(other), prefix): None for prefix, other in earlier}
        if not date:
            self.undated[first, dataset].setdefault(run, []).append(source.name)
        if run != first:
            self.has_reruns = True
            source.note(f"{run.model} has another log of these questions, so this is labelled “{run.label}”.")
        repeated = [prefix for likeness, prefix in found if likeness == "copy"]
        prefix = repeated[0] if repeated else ""
        if ("clash", prefix) in found:
            unused = log.task != dataset and all(taken != f"{log.task}/" for taken, _ in earlier)
            prefix = f"{log.task if unused else len(earlier) + 1}/"
            source.note(f"its ids name other questions in {dataset}, so they now start with {prefix}")
        earlier.append((prefix, fingerprint))
        return Placement(run, dataset, prefix, bool(found) and not repeated)

    def _free_run(
        self, first: RunKey, start: int, logs: Sequence[tuple[str, Fingerprint]]
    ) -> tuple[int, RunKey]:
        """The number and key of the first run, from `start` on, of which none of these logs is a rerun."""
        for number in count(start):
            run = first._replace(label=f"{first.label} run {number}".strip()) if number > 1 else first
            if all(
                own.against(other) != "rerun" for dataset, own in logs for _, other in self.logs[run, dataset]
            ):
                break
        return number, run

    def name_reruns(self) -> bool:
        """Name the reruns that give no time by where their paths part. Returns whether there are any.

        The model's other logs in such a folder take its name too.
        """
        folders: dict[tuple[RunKey, str], str] = {}
        for (first, _), runs in self.undated.items():
            paths = [tuple(min(sources).split("/")) for sources in runs.values()]
            if len(set(paths)) < max(2, len(paths)):
                continue
            start = _parts_shared(*paths)
            for path, sources in zip(paths, runs.values(), strict=True):
                end = 1 + max(_parts_shared(path, other) for other in paths if other != path)
                name = "/".join(path[start:end]).replace(":", ".")
                folders[first, "/".join(path[:end]) + "/"] = name
                self.rerun_names |= {(first, source): name for source in sources}
        for (first, _), runs in self.undated.items():
            for (run, folder), name in folders.items():
                for source in runs.get(run, ()) if run == first else ():
                    if source.startswith(folder):
                        self.rerun_names.setdefault((first, source), name)
        return bool(self.rerun_names)

    def _model(self, source: Source, log: Log) -> str:
        if not (written := (log.model or "").strip()):
            if source.loose:
                cure = f"give it under {option('model')}, or add the log's results file"
                raise LeaderboardError(f"{source.name}: it names no model; {cure}")
            folder = log.folder or stem(source.path.resolve().parent) or source.collection
            source.note(
                f"A log that names no model took its folder's name, {folder}; {option('model')} gives another.",
                "",
            )
            return folder
        names = list(readable_names(written))
        if names == [written]:
            return written
        meant = names[-1].rstrip("/\\")
        name = next((name for name in names if self.models.setdefault(name, meant) == meant), meant)
        if name != meant:
            source.note(f"The model {meant} is called {name}; `leaderboard rename` changes that.", "")
        return name

    def _hint_at_twins(self, source: Source, benchmark: str, dataset: str, fingerprint: Fingerprint) -> None:
        if (benchmark, dataset) in self.sketches:
            return
        ours = set(np.unique(fingerprint.questions)[:_TWIN_SAMPLE].tolist())
        for (board, other), theirs in self.sketches.items():
            if board == benchmark and 2 * len(ours & theirs) > max(len(ours), len(theirs)):
                cure = f"to pair them, import both with one {option('dataset')} NAME"
                source.note(f"{other} and {dataset} ask the same questions; {cure}.", "")
                break
        self.sketches[benchmark, dataset] = ours


def _parts_shared(*paths: tuple[str, ...]) -> int:
    """How many parts come before the first in which these different paths part."""
    return next(at for at, parts in enumerate(zip_longest(*paths)) if len(set(parts)) > 1)
