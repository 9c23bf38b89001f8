"""lm-evaluation-harness: `samples_*.jsonl`, with or without its results file, and older layouts."""

import json
import re
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from math import isclose
from pathlib import Path
from statistics import fmean
from sys import intern
from typing import Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import as_score, as_text, index, only
from leaderboard.formats.files.json_io import json_items, json_members, open_json
from leaderboard.formats.files.names import real_name, stem, suffix
from leaderboard.formats.files.opening import InputFile, children
from leaderboard.formats.logs import lm_eval_rows as rows
from leaderboard.formats.logs.assemble import assemble, figures_only
from leaderboard.formats.logs.log_files import beside, first_visit, given_alone, keys_of
from leaderboard.formats.logs.metadata import figures
from leaderboard.formats.logs.model_names import arguments, model_in
from leaderboard.formats.logs.question_fields import as_extracted
from leaderboard.formats.logs.samples import Log, Sample, Score, expecting, shots_method
from leaderboard.protocols import NO_LIMIT
from leaderboard.records import DefinitionName, Item
from leaderboard.scratch import scratch_folder

TOOL = "lm-eval"
_TIME = re.compile(r"_(\d{4}-\d\d-\d\dT[\d:.-]+)")
# Before 0.4.3, a file was named after the model's arguments, with `__` for `=` and `/`.
_ARGUMENTS_AND_TASK = re.compile(r"((?:pretrained|model|engine|peft)__(?:.*__)?[^_]*)_(.+)")
_NOT_METRICS = frozenset(
    ("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics", "bypass")
) | {"doc_hash", "prompt_hash", "target_hash", "task_name"}
_SETTINGS = ("lm_eval_version", "system_instruction", "fewshot_as_multiturn", "git_hash")
Json = dict[str, Any]
# For each metric: its name, that with the filter's, its value, and what the filter left of the reply.
Marks = tuple[tuple[str, str, float | None, str | None], ...]


def _is_samples(file: InputFile) -> bool:
    keys = keys_of(file)
    return {"doc_id", "doc"} <= keys and bool(keys & {"resps", "filtered_resps", "arguments"})


def _is_results(file: InputFile) -> bool:
    keys = keys_of(file)
    return (
        "results" in keys
        and ({"versions", "config"} <= keys or "configs" in keys)
        and "config_general" not in keys
    )


def read(source: Source) -> Iterator[Item]:
    if _is_results(source.file):
        yield from _read_results(source)
    elif first_visit(source, source.path):
        task, _, results = _identify(source)
        with expecting(TOOL, source.name):
            log = _log(task, results, stem(source.path))
        yield from assemble(source, _samples(source, source.file, log, results))


def _read_results(source: Source) -> Iterator[Item]:
    """Read a results file.

    In a folder, each samples file is read by itself. A results file that was named alone reads its own.
    """
    results = _load(source)
    if "samples" in keys_of(source.file):
        logged = yield from _read_embedded(source, results)
    else:
        logged = set()
        for path in children(source.path.parent):
            if not _same_time(path, source.path):
                continue
            other = beside(source, path)
            if _is_samples(other.file) and (found := _identify(other))[1] == source.path:
                logged.add(found[0])
                yield from read(other) if given_alone(source) else ()
    with expecting(TOOL, source.name):
        logs = [_log(task, results, "") for task in _tasks(results) if task not in logged]
    for log in logs:
        yield from figures_only(source, log, "run lm-eval with --log_samples")


def _read_embedded(source: Source, results: Json) -> Generator[Item, None, set[str]]:
    """What `simple_evaluate` returns, saved whole. Rows are read twice, so they are copied out first."""
    logged = set()
    with scratch_folder() as folder, open_json(source.file) as stream:
        for key in stream.members():
            if key != "samples" or stream.peek() != "{":
                stream.skip()
                continue
            for task in stream.members():
                with (path := folder / "rows.jsonl").open("w") as file:
                    file.writelines(json.dumps(stream.value()) + "\n" for _ in stream.array())
                with expecting(TOOL, source.name):
                    log = _log(task, results, "")
                yield from assemble(source, _samples(source, InputFile(path, source.name), log, results))
                logged.add(task)
    return logged


def _load(source: Source) -> Json:
    results = json_members(source.file, ["samples"])
    with expecting(TOOL, source.name):
        _tasks(results)
    return results


def _tasks(results: Json) -> list[str]:
    """The tasks in a results file, without the groups, which have figures but no rows."""
    return [
        task for task in dict(results["results"]) if task in (results.get("configs") or results["results"])
    ]


def _results_beside(source: Source) -> dict[Path, Json]:
    folders: dict[Path, dict[Path, Json]] = source.shared.setdefault("lm-eval results", {})
    if (folder := source.path.parent) not in folders:
        folders.clear()
        folders[folder] = {}
        for path in children(folder):
            if suffix(path) == ".json" and _is_results(beside(source, path).file):
                with suppress(LeaderboardError):  # a broken one is reported as a source of its own
                    folders[folder][path] = _load(beside(source, path))
    return folders[folder]


def _same_time(one: Path, other: Path) -> bool:
    """Whether the times in two files' names agree. A name without a time fits any."""
    times = {found[1].rstrip(".") for path in (one, other) if (found := _TIME.search(real_name(path)))}
    return len(times) < 2


def _identify(source: Source) -> tuple[str, Path | None, Json]:
    """A samples file's task and results file. The time in their names joins them, or else the model."""
    name = stem(source.path)
    time, old = _TIME.search(name), _ARGUMENTS_AND_TASK.fullmatch(name)
    task = old[2] if old else name[: time.start() if time else None].removeprefix("samples_").lstrip("_")
    found = []
    for path, results in _results_beside(source).items():
        if not _same_time(path, source.path):
            continue
        tasks = _tasks(results)
        if old:
            given = re.sub("[/=]", "__", str(_part(results, "config").get("model_args")))
            found += [(each, path, results) for each in tasks if name == f"{given}_{each}"]
        elif task in tasks or (len(tasks) == 1 and task in ("samples", "")):
            found.append((task if task in tasks else tasks[0], path, results))
    return found[0] if len(found) == 1 else (task or name, None, {})


def _part(results: Json, *keys: str) -> Json:
    for key in keys:
        results = inner if isinstance(inner := results.get(key), dict) else {}
    return results


def _model(results: Json, file_name: str) -> str | None:
    config, old = _part(results, "config"), _ARGUMENTS_AND_TASK.fullmatch(file_name)
    if not results and old:
        return model_in(arguments(re.sub(r"(^|,)(\w+?)__", r"\1\2=", old[1]).replace("__", "/")))
    named = as_text(results.get("model_name"))
    if named and "model" in config and re.fullmatch("[a-z0-9]{8}", named):
        named = None  # the tool makes up a name where the arguments hold none
    return model_in(arguments(config.get("model_args"))) or named or as_text(config.get("model"))


def _log(task: str, results: Json, file_name: str) -> Log:
    config = _part(results, "configs", task)
    reported = {
        name.removesuffix(",none"): value
        for name, value in _part(results, "results", task).items()
        if ("," in name or "configs" not in results) and not re.search(r"_stderr(,|$)|^bypass,", name)
    }
    shots = _part(results, "n-shot").get(
        task, config.get("num_fewshot", _part(results, "config").get("num_fewshot"))
    )
    groups = _part(results, "group_subtasks")
    top = [
        name
        for name in groups or (results and _tasks(results))
        if not any(name in tasks for tasks in groups.values())
    ]
    return Log(
        TOOL,
        task,
        _model(results, file_name),
        shots_method(shots),
        suite="+".join(sorted(top)) if len(top) <= 3 else TOOL,
        settings={"shots": shots, "task": config, **_part(results, "config")}
        | {name: results.get(name) for name in _SETTINGS}
        | (_protocol(task, results) if results else {}),
        definition=_group(task, groups, _part(results, "results"), _part(results, "n-samples")),
        metrics=list(reported),
        reported=figures(reported),
        lower_is_better={
            name: not higher
            for name in reported
            if isinstance(higher := _part(results, "higher_is_better", task).get(name.split(",")[0]), bool)
        },
        questions=index(_part(results, "n-samples", task).get("effective")) or None,
        task_notes=[]
        if results
        else ["a log without its results file has no shot count and no reported figure."],
    )


def _protocol(task: str, results: Json) -> Json:
    config, options = _part(results, "configs", task), _part(results, "config")
    generation = _part(config, "generation_kwargs") | arguments(options.get("gen_kwargs"))
    generation |= {name: results.get(name) or None for name in ("system_instruction", "fewshot_as_multiturn")}
    found = {
        "task_version": _part(results, "versions").get(task, _part(config, "metadata").get("version")),
        "generation": generation | {"chat_template": bool(results.get("chat_template")) or None},
        "available": _part(results, "n-samples", task).get("original"),
    }
    if isinstance(started := results.get("date"), int | float):
        found["date"] = datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds")
    return found | ({"limit": options["limit"] or NO_LIMIT} if "limit" in options else {})


class _Filters:
    """Tells each row's filter and trial.

    A task writes each question once for each filter. Older rows do not say which is theirs.
    """

    def __init__(self, config: Json) -> None:
        self._names = [each["name"] for each in config.get("filter_list") or ()] or ["none"] * bool(config)
        self._seen: Counter[int] = Counter()

    def next(self, row: Json) -> tuple[str, int]:
        """The row's filter and trial."""
        key = _key(row, row.get("filter"))
        self._seen[key] += 1
        earlier = self._seen[key] - 1
        if row.get("filter") is not None:
            return str(row["filter"]), earlier
        if self._names:
            return str(self._names[earlier % len(self._names)]), earlier // len(self._names)
        return f"filter {earlier + 1}" if earlier else "none", 0


def _key(row: Json, within: object) -> int:
    """The key of a row's response, as a hash, since millions are held."""
    return hash((str(row["doc_id"]), within))


def _samples(source: Source, file: InputFile, log: Log, results: Json) -> Iterator[Sample]:
    config = _part(results, "configs", log.task)
    with expecting(TOOL, source.name):
        filters = _Filters(config)
    later: dict[int, Marks] = {}  # for each response, the marks in all of its rows but the first
    targets_are_texts = False
    for place, row in json_items(file, lines=True):
        with expecting(TOOL, place):
            name, trial = filters.next(row)
            key = _key(row, trial)
            later[key] = later[key] + _marks(row, name) if key in later else ()
            targets_are_texts |= not all(
                t.isdigit() and len(t) < 6 and int(t) < len(row["resps"]) for t in rows.targets_of(row)
            )
    task, filters = rows.Task(config, log.settings["shots"], targets_are_texts), _Filters(config)
    for place, row in json_items(file, lines=True):
        with expecting(TOOL, place):
            name, trial = filters.next(row)
            if (marks := later.pop(_key(row, trial), None)) is not None:
                yield _sample(log, row, task, trial, _marks(row, name) + marks)


def _marks(row: Json, filter: str) -> Marks:
    left = None
    if not rows.is_scored_by_likelihood(rows.requests_of(row)):
        left = as_text(only((row.get("filtered_resps") or [None])[0]))
    metrics = [metric for metric in row.get("metrics", row) if metric not in _NOT_METRICS]
    ending, left = "" if filter == "none" else f",{filter}", left and left[:400]
    return tuple((intern(name), intern(name + ending), _mark(row[name]), left) for name in metrics)


def _mark(value: Any) -> float | None:
    """A list of truths, such as IFEval's for a prompt's instructions, scores the share that hold."""
    is_list = isinstance(value, list) and value and all(isinstance(each, bool) for each in value)
    return fmean(value) if is_list else as_score(value)


def _sample(log: Log, row: Json, task: rows.Task, trial: int, marks: Marks) -> Sample:
    response, chosen = rows.response_of(row, task)
    response.trial = trial
    scores = {}
    for metric, name, value, left in marks:
        if response.response is None:
            scores[name] = Score(value, chosen.get(metric))
        else:
            answered = left is None or left.strip() not in ("", "[invalid]")
            scores[name] = Score(value, as_extracted(left, response.choices) if answered else None, answered)
    if chosen and not scores:
        response.verdicts = [rows.by_likelihood(response, chosen["acc"])]
    return Sample(log, response, scores)


def _group(task: str, subtasks: Json, results: Json, sizes: Json) -> dict[DefinitionName, str]:
    """The widest group around a task whose figure is a mean of its tasks'. A group without one is only a list."""
    members = {name: _tasks_of(name, subtasks, frozenset()) for name in subtasks}
    for name in sorted(members, key=lambda name: -len(members[name])):
        if name != task and task in members[name]:
            match _averages(name, members[name], results, sizes):
                case [average]:
                    return {"group": name, "group_average": average}
                case [_, _]:
                    return {"group": name}
    return {}


def _tasks_of(name: str, subtasks: Json, above: frozenset[str]) -> list[str]:
    inner = [each for each in subtasks.get(name) or () if each not in above]
    return [task for each in inner for task in _tasks_of(each, subtasks, above | {name})] or [name]


def _averages(group: str, tasks: list[str], results: Json, sizes: Json) -> list[str]:
    """The averages that give a group's reported figure, as most logs do not record `weight_by_size`.

    Both do where the tasks' figures or sizes are equal, and the log then says nothing of the weights.
    """
    own = [figures(results.get(task) or {}) for task in tasks]
    counts = [index((sizes.get(task) or {}).get("effective")) or 0 for task in tasks]
    for metric, figure in figures(results.get(group) or {}).items():
        if "," in metric and "_stderr" not in metric and all(metric in each for each in own):
            values = [each[metric] for each in own]
            is_macro = isclose(fmean(values), figure, abs_tol=1e-6)
            if all(counts):
                is_micro = isclose(fmean(values, counts), figure, abs_tol=1e-6)
            else:  # pooling is lm-eval's only other way
                is_micro = not is_macro or min(values) == max(values)
            if is_macro or is_micro:
                return ["macro"] * is_macro + ["micro"] * is_micro
    return []


READER = Reader("lm-evaluation-harness", lambda file: _is_samples(file) or _is_results(file), read)
