"""Inspect: `.eval` and `.json` logs, of versions 1 and 2."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import as_text, index
from leaderboard.formats.files.json_io import json_items, json_members, open_json
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.logs.assemble import assemble, figures_only
from leaderboard.formats.logs.eval_files import open_eval
from leaderboard.formats.logs.inspect_samples import as_agent, sample_of
from leaderboard.formats.logs.log_files import keys_of
from leaderboard.formats.logs.metadata import figures
from leaderboard.formats.logs.samples import Log, Sample, expecting, shots_method
from leaderboard.formats.logs.survey import TASK_ARGUMENT
from leaderboard.protocols import NO_LIMIT
from leaderboard.records import UNSPECIFIED, Item
from leaderboard.text import preview

TOOL = "Inspect"
_SHOTS = re.compile(r"(num_|n_)?(few_?shots?|shots?)")
_AGENT = re.compile(r"(?<![a-z])(react|agent|use_tools|bridge|claude_code|codex_cli)(?![a-z])[^/]*$")
# Settings of a call that cannot change its reply.
_TRANSPORT = (
    *("max_connections", "adaptive_connections", "max_retries", "timeout", "attempt_timeout"),
    *("cache", "cache_prompt", "batch"),
)
_UNFINISHED = {"error": "ended in an error", "cancelled": "was cancelled", "started": "had not finished"}
Json = dict[str, Any]
Rows = Iterator[tuple[str, Json]]


def matches(file: InputFile) -> bool:
    if file.path.suffix.lower() == ".eval":
        return file.path.is_file()
    keys = keys_of(file)
    has_header = "eval" in keys and bool(keys & {"plan", "status"}) and bool(keys & {"version", "stats"})
    return has_header or {"samples.epoch", "samples.input", "samples.target", "samples.messages"} <= keys


def companion(path: Path) -> bool:
    """What `eval_set` leaves among its logs."""
    return path.name in ("logs.json", "eval-set.json", "listing.json") and any(
        matches(InputFile(other, other.name)) for other in path.parent.iterdir()
    )


def read(source: Source) -> Iterator[Item]:
    if source.path.suffix.lower() != ".eval":
        yield from _items(source, _json_header(source), json_items(source.file, "samples"))
        return
    with open_eval(source.path, source.name) as file, expecting(TOOL, source.name):
        rows = ((f"{source.name}/{name}", file.sample(name)) for name in file.sample_names())
        yield from _items(source, file.header(), rows)


def _json_header(source: Source) -> Json:
    """The header of a JSON log.

    Inspect writes the header first, so the samples need be passed only if a program has sorted the keys.
    """
    header = {}
    with open_json(source.file) as stream:
        for key in stream.members():
            if key == "samples":
                break
            header[key] = stream.value()
    complete = {"eval", "status", "stats"} <= header.keys()
    return header if complete else json_members(source.file, ["samples", "reductions"])


def _items(source: Source, header: Json, rows: Rows) -> Iterator[Item]:
    with expecting(TOOL, source.name):
        scorers = _scorers(header)
        log = _log(header, scorers)
    log.identity = _shards(source.path) or log.identity
    if first := next(rows, None):
        yield from assemble(source, _samples(log, scorers, chain([first], rows)))
    elif log.reported:
        yield from figures_only(source, log, "run Inspect without --no-log-samples")
    else:
        why = log.notes[0].removesuffix(".") if log.notes else "none were logged"
        raise LeaderboardError(f"{source.name}: it holds no samples, as {why}; run the task again")


def _shards(path: Path) -> str:
    """`NAME.shards/` holds the parts of the merged log NAME, so they all count as one log."""
    path = path.resolve()
    folders = (path.with_name(f"{stem(path)}.shards"), *path.parents)
    return next((str(folder) for folder in folders if folder.suffix == ".shards" and folder.is_dir()), "")


def _samples(log: Log, scorers: dict[str, str | None], rows: Rows) -> Iterator[Sample]:
    for place, row in rows:
        with expecting(TOOL, place):
            yield sample_of(log, row, scorers)


def _results(header: Json) -> list[Json]:
    """The scorers' results. Version 1 had one scorer, whose metrics stood beside it."""
    results = header.get("results") or {}
    if results.get("scorer"):
        return [results["scorer"] | {"metrics": results.get("metrics") or {}}]
    return results.get("scores") or []


def _scorers(header: Json) -> dict[str, str | None]:
    roles = header["eval"].get("model_roles") or {}
    found: dict[str, str | None] = {}
    for scorer in [*_results(header), *(header["eval"].get("scorers") or ())]:
        options = scorer.get("params") or scorer.get("options") or {}
        role = options.get("model_role", "grader")
        judge = options.get("model") or roles.get(role.get("name") if isinstance(role, dict) else role)
        found.setdefault(
            str(scorer.get("scorer") or scorer["name"]),
            as_text(judge.get("model") if isinstance(judge, dict) else judge),
        )
    return found


def _log(header: Json, scorers: dict[str, str | None]) -> Log:
    spec, plan = header["eval"], header.get("plan") or {}
    model = as_text(spec.get("model"))
    if model and model.endswith("/local"):
        model = as_text((spec.get("model_args") or {}).get("model_path")) or model
    names = (
        "task",
        "task_version",
        "task_args",
        "model_args",
        "model_generate_config",
        "model_roles",
        "config",
        "packages",
        "created",
    )
    log = Log(
        TOOL,
        str(spec["task"]).rpartition("/")[2] or "task",
        model,
        _method(spec.get("task_args") or {}, plan.get("steps") or []),
        identity=str(spec.get("task_id") or ""),
        settings={name: spec.get(name) for name in names}
        | {"plan": plan, "status": header.get("status")}
        | _protocol(spec, plan),
        judges={name: judge for name, judge in scorers.items() if judge and "graded" in name},
    )
    if any(map(_is_agent, plan.get("steps") or ())):
        as_agent(log)
    if headline := (header.get("results") or {}).get("headline") or spec.get("headline_metric"):
        scorer, score = headline.get("scorer"), headline.get("score")
        log.metrics += filter(None, (f"{scorer}/{score}", scorer, score))
    for result in _results(header):
        _report(log, result)
    log.metrics += scorers
    results, epochs = header.get("results") or {}, (spec.get("config") or {}).get("epochs") or 1
    if header.get("status") in _UNFINISHED:
        cause = (header.get("error") or {}).get("message")
        log.notes.append(
            f"the run {_UNFINISHED[header['status']]}{f' ({preview(str(cause), 200)})' if cause else ''}."
        )
    elif log.reported:
        log.questions = index(results.get("completed_samples")) // epochs or None
    return log


def _protocol(spec: Json, plan: Json) -> Json:
    generation = (plan.get("config") or {}) | (spec.get("model_generate_config") or {})
    arguments = {TASK_ARGUMENT + name: value for name, value in (spec.get("task_args") or {}).items()}
    limit = (spec.get("config") or {}).get("limit")
    return {
        "generation": {name: value for name, value in generation.items() if name not in _TRANSPORT}
        | arguments,
        "scaffold": "+".join(str(step.get("solver")).rpartition("/")[2] for step in plan.get("steps") or ()),
        "limit": None if isinstance(limit, list) else limit or NO_LIMIT,  # a range is one part of a run
        "available": (spec.get("dataset") or {}).get("samples"),
        "date": spec.get("created"),
        "base_url": str(spec.get("model_base_url") or "").partition("?")[0],  # a query may hold a token
    }


def _report(log: Log, result: Json) -> None:
    """Put the scorers' reported figures into the log.

    A scorer whose value is a dictionary has a result for each key.
    """
    name = str(
        result["name"]
        if result.get("scorer") in (None, result["name"])
        else f"{result['scorer']}/{result['name']}"
    )
    values = figures(
        {key.rpartition("/")[2]: metric["value"] for key, metric in (result.get("metrics") or {}).items()}
    )
    log.metrics.append(name)
    for metric in (result.get("metrics") or {}).values():
        if tag := (metric.get("params") or metric.get("options") or {}).get("cluster"):
            log.definition["cluster"] = str(tag)
    if (mean := values.get("accuracy", values.get("mean"))) is None:
        return
    log.accuracies |= {name} if "accuracy" in values else set()
    if (reducer := result.get("reducer")) in (None, "mean"):
        log.reported[name] = mean
    else:
        log.other_figures[f"{name} ({reducer})"] = mean
        log.notes.append(
            f"Inspect reports {mean:.4g} for {name} by {reducer} over the epochs; the board takes their mean."
        )


def _is_agent(step: Json) -> bool:
    """Whether a solver lets the model act, so that its run has the same method whether or not the model did."""
    return bool(_AGENT.search(str(step.get("solver"))) or (step.get("params") or {}).get("tools"))


def _method(task_arguments: Json, steps: list[Json]) -> str:
    """The prompting method, as far as the log states it."""
    shots = shots_method(
        next((value for name, value in task_arguments.items() if _SHOTS.fullmatch(name)), None)
    )
    reasons = any(
        str(step.get("solver")).endswith("chain_of_thought") or (step.get("params") or {}).get("cot") is True
        for step in steps
    )
    if not reasons:
        return shots
    return "cot" if shots in (UNSPECIFIED, "zero-shot") else f"{shots} cot"


READER = Reader(TOOL, matches, read, companion)
