"""HELM: a run's folder, its display files alone, or a lone scenario state."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.coerce import as_text
from leaderboard.formats.files.json_io import json_items, json_members, read_json
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.logs.assemble import assemble
from leaderboard.formats.logs.helm_samples import Instances, Json, Key, Stats, key_of, question_of
from leaderboard.formats.logs.log_files import beside, keys_of
from leaderboard.formats.logs.metadata import figures
from leaderboard.formats.logs.metrics import BOOKKEEPING
from leaderboard.formats.logs.samples import Log, Sample, expecting, shots_method
from leaderboard.records import Item

TOOL = "HELM"
_STATE, _PREDICTIONS = "scenario_state", "display_predictions"
_BESIDE = (
    "run_spec",
    "scenario",
    "stats",
    "per_instance_stats",
    "instances",
    "display_requests",
    _PREDICTIONS,
)
# Where a scenario has one of these, HELM's leaderboards rank by it, though it lists others first.
_MAIN_METRICS = ("final_number_exact_match", "math_equiv_chain_of_thought", "chain_of_thought_correctness")
# Parts of a run's name that say how it was asked, not what.
_ADAPTATION = re.compile(
    r"(model|model_deployment|method|data_augmentation|groups|max_\w+|num_(train|output)\w+|temperature|stop"
    r"|output_format_instructions|follow_format_instructions|increase_max_tokens|use_chain_of_thought|use_few_shot)="
)


def _sibling(path: Path, name: str) -> Path | None:
    return next(
        (found for ending in ("", ".gz") if (found := path.with_name(f"{name}.json{ending}")).is_file()), None
    )


def matches(file: InputFile) -> bool:
    keys = keys_of(file)
    return {"request_states.instance", "request_states.request"} <= keys or (
        {"instance_id", "predicted_text"} <= keys and not _sibling(file.path, _STATE)
    )


def companion(path: Path) -> bool:
    return stem(path) in _BESIDE and any(_sibling(path, name) for name in (_STATE, _PREDICTIONS))


def read(source: Source) -> Iterator[Item]:
    return assemble(source, _Run(source).samples())


class _Run:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.has_state = "request_states" in keys_of(source.file)
        # A state that was renamed may lie beside another run's files.
        self.in_folder = not self.has_state or stem(source.path) == _STATE
        spec_path = self._find("run_spec")
        with expecting(TOOL, beside(source, spec_path or source.path).name):
            spec = read_json(beside(source, spec_path).file) if spec_path else {}
            state = json_members(source.file, ["request_states"]) if self.has_state else spec
            adapter = state.get("adapter_spec", {})
            self.log = _log(
                spec, adapter, stem(source.path.resolve().parent) if self.in_folder else stem(source.path)
            )
        self.instances = Instances(self.log, adapter, self._ranked_split())

    def samples(self) -> Iterator[Sample]:
        unranked: dict[str, None] = {}
        metrics: set[str] = set()
        for sample in self._from_state() if self.has_state else self._from_display():
            metrics.update(sample.scores)
            if (split := sample.response.tags.get("split", "test")) != self.instances.split:
                unranked[f"the {split} split"] = None
            if sample.response.variant:
                unranked["perturbed questions"] = None
            yield sample
        for place, stat in self._items("stats"):
            with expecting(TOOL, place):
                name, context = stat["name"], {key for key, value in stat["name"].items() if value}
                if (
                    name["name"] in metrics
                    and context == {"name", "split"}
                    and name["split"] == self.instances.split
                ):
                    self.log.reported |= figures({name["name"]: stat.get("mean")})
        if metrics and self.has_state and not any(map(self._find, ("per_instance_stats", _PREDICTIONS))):
            self.log.task_notes.append(
                "a scenario state holds no scores, so HELM's exact match was worked out here."
            )
        if unranked:
            self.log.task_notes.append(f"kept, but not ranked: {' and '.join(unranked)}.")

    def _ranked_split(self) -> str:
        """The split that counts: `test`, or `valid` where a scenario's test answers are not public."""
        states = json_items(self.source.file, "request_states")
        for place, entry in states if self.has_state else self._items("instances"):
            with expecting(TOOL, place):
                if (entry.get("instance", entry).get("split") or "test") == "test":
                    return "test"
        return "valid"

    def _find(self, name: str) -> Path | None:
        return _sibling(self.source.path, name) if self.in_folder else None

    def _items(self, name: str) -> Iterator[tuple[str, Any]]:
        if path := self._find(name):
            yield from json_items(beside(self.source, path).file)

    def _stored_stats(self) -> dict[Key, Stats]:
        stored: dict[Key, Stats] = {}
        for place, entry in self._items("per_instance_stats"):
            with expecting(TOOL, place):
                means = {stat["name"]["name"]: stat.get("mean") for stat in entry["stats"]}
                stored.setdefault(key_of(entry["instance_id"], entry), {}).update(_worth_keeping(means))
        for place, entry in () if stored or not self.has_state else self._items(_PREDICTIONS):
            with expecting(TOOL, place):
                stored[key_of(entry["instance_id"], entry)] = _worth_keeping(entry["stats"])
        return stored

    def _from_state(self) -> Iterator[Sample]:
        source, stored, ids = self.source, self._stored_stats(), QuestionIds()

        def request_key(entry: tuple[str, Json]) -> Key:
            with expecting(TOOL, entry[0]):
                instance, trial = entry[1]["instance"], entry[1].get("train_trial_index")
                key = key_of(instance.get("id") or "", instance | {"train_trial_index": trial})
                return key if key.instance else key._replace(instance=ids.next(question_of(instance), key))

        # Some methods make one request for each option.
        for key, group in groupby(json_items(source.file, "request_states"), request_key):
            places, states = zip(*group, strict=True)
            with expecting(TOOL, places[0]):
                yield self.instances.from_requests(
                    key, list(states), stored.get(key, {}), scored=bool(stored)
                )

    def _from_display(self) -> Iterator[Sample]:
        if not self._find("instances"):
            raise LeaderboardError(
                f"{self.source.name}: its questions are in instances.json; put that file beside it"
            )
        instances, stored = {}, self._stored_stats()
        for place, instance in self._items("instances"):
            with expecting(TOOL, place):
                instances[key_of(instance["id"], instance)] = instance
        requests = self._items("display_requests")  # HELM writes them in step with the predictions
        for place, entry in json_items(self.source.file):
            with expecting(TOOL, place):
                key = key_of(entry["instance_id"], entry)
                if (instance := instances.get(key._replace(trial=0))) is None:
                    raise LeaderboardError(
                        f"{place}: instances.json has no {key.instance}; give both files of one run"
                    )
                request: dict[str, Any] = next(
                    (each["request"] for _, each in requests if key_of(each["instance_id"], each) == key), {}
                )
                yield self.instances.from_prediction(
                    key, entry, instance, request, stored.get(key) or _worth_keeping(entry["stats"])
                )


def _log(spec: Json, adapter: Json, fallback: str) -> Log:
    name = str(spec.get("name") or fallback)
    scenario, _, written = name.partition(":")
    kept = ",".join(part for part in written.split(",") if part and not _ADAPTATION.match(part))
    model = adapter.get("model") or next(iter(re.findall(r"\bmodel=([^,]+)", name)), None)
    method = shots_method(adapter.get("max_train_instances"))
    if "chain_of_thought" in adapter.get("method", ""):
        method = "cot" if not adapter.get("max_train_instances") else f"{method} cot"
    listed = [
        str(name)
        for metric in spec.get("metric_specs", ())
        for name in metric.get("args", {}).get("names") or ()
    ]
    task = f"{scenario}:{kept}" if kept else re.sub(r"[,_-](method|model)=.*", "", scenario)
    return Log(
        TOOL,
        task,
        as_text(model),
        method,
        settings={"run": spec.get("name")} | adapter,
        metrics=[*_MAIN_METRICS, *listed],
    )


def _worth_keeping(stats: Stats) -> Stats:
    used = ("num_prompt_tokens", "num_output_tokens", "num_train_instances", "predicted_index")
    return {name: value for name, value in stats.items() if name in used or not BOOKKEEPING.match(name)}


READER = Reader(TOOL, matches, read, companion)
