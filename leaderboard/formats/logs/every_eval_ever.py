"""Every Eval Ever: instance-level JSON Lines of schemas 0.2 and 0.3, with their aggregate file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from sys import intern
from typing import Any, NamedTuple

from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import as_score, as_text, as_texts, index
from leaderboard.formats.files.json_io import json_items, read_json
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.logs.assemble import assemble, figures_only
from leaderboard.formats.logs.log_files import beside, first_visit, given_alone, keys_of
from leaderboard.formats.logs.metadata import as_tags, as_usage, figures
from leaderboard.formats.logs.metrics import BOOKKEEPING, is_a_degree
from leaderboard.formats.logs.question_fields import as_extracted
from leaderboard.formats.logs.samples import Log, Sample, Score, expecting, new_response, reply_steps
from leaderboard.formats.messages import as_prompt, chat_turns, keep_transcript
from leaderboard.models.token_counts import token_counts
from leaderboard.records import Item, Response
from leaderboard.text.few_shot import examples_in
from leaderboard.text.options import are_labels, as_label, option_label
from leaderboard.text.prompts import bare_question, solved_before
from leaderboard.text.transcripts import as_chat

TOOL = "Every Eval Ever"
_PLAIN_SCORE, _STATED = "score", "is_correct"
_NOT_TAGS = re.compile(r"epoch|stop_reason|filter|.*_hash|.*metrics")
Json = dict[str, Any]


class _Key(NamedTuple):
    model: str
    task: str
    sample: str
    trial: int


class _Mark(NamedTuple):
    metric: str
    score: float | None
    stated: float | None
    extracted: str | None


def _is_instances(file: InputFile) -> bool:
    return {"model_id", "sample_id", "input", "evaluation"} <= keys_of(file)


def _is_aggregate(file: InputFile) -> bool:
    return {"schema_version", "model_info", "evaluation_results"} <= keys_of(file)


def read(source: Source) -> Iterator[Item]:
    name = stem(source.path)
    if _is_instances(source.file):
        file = beside(source, source.path.with_name(f"{name.removesuffix('_samples')}.json")).file
        aggregate = read_json(file) if _is_aggregate(file) else {}
        yield from assemble(source, _samples(source, aggregate)) if first_visit(source, source.path) else ()
        return
    rows = [
        other
        for ending in ("_samples.jsonl", ".jsonl", "_samples.json")
        if _is_instances((other := beside(source, source.path.with_name(name + ending))).file)
    ]
    if rows:
        yield from read(rows[0]) if given_alone(source) else ()
        return
    aggregate = read_json(source.file)
    with expecting(TOOL, source.name):
        tasks = dict.fromkeys(str(result["evaluation_name"]) for result in aggregate["evaluation_results"])
        logs = [_log(str(aggregate["model_info"]["id"]), task, aggregate, None) for task in tasks]
    for log in logs:
        yield from figures_only(source, log, f"put {name}_samples.jsonl beside it")


def _log(model: str, task: str, aggregate: Json, metrics: list[str] | None) -> Log:
    """The log of one model on one task. A row names its aggregate result by id, or else by the evaluation's name."""
    log = Log(TOOL, task, model, settings={"library": aggregate.get("eval_library")})
    results = aggregate.get("evaluation_results") or []
    named = [result for result in results if result.get("evaluation_name") == task]
    for result in results:
        metric = as_text(result.get("evaluation_result_id"))
        if metrics is None and result in named:
            metric = as_text((result.get("metric_config") or {}).get("metric_name")) or metric or _PLAIN_SCORE
        elif metrics == [_PLAIN_SCORE] and [result] in (named, results):
            metric = _PLAIN_SCORE
        elif metric not in (metrics or ()) or (
            named and result not in named and "/" not in str(result.get("evaluation_name"))
        ):
            continue
        config = result.get("metric_config") or {}
        scale = 100 if config.get("max_score") == 100 and metrics is not None else 1
        log.metrics += [_stated_name(str(metric)), str(metric)]
        if isinstance(config.get("lower_is_better"), bool):
            log.lower_is_better[str(metric)] = config["lower_is_better"]
        log.reported |= {
            name: value / scale
            for name, value in figures({str(metric): result["score_details"]["score"]}).items()
        }
        generation = result.get("generation_config") or {}
        log.settings |= {
            "generation": generation.get("generation_args"),
            "generation_config": generation,
            "data": result.get("source_data"),
        }
    return log


def _keyed(source: Source) -> Iterator[tuple[str, _Key, str, Json]]:
    """Yield each row with the key of its response.

    A sample has a row for each metric. One that comes again under the same metric is a further trial.
    """
    seen: Counter[int] = Counter()
    for place, row in json_items(source.file, lines=True):
        with expecting(TOOL, place):
            metadata = row.get("metadata") or {}
            metric = as_text(row.get("evaluation_result_id")) or _PLAIN_SCORE
            task = row["evaluation_name"].removesuffix(f"/{metadata.get('filter')}")
            if task != row["evaluation_name"] and str(metadata["filter"]) not in metric:
                metric = f"{metric},{metadata['filter']}"
            key = _Key(str(row["model_id"]), task, str(row["sample_id"]), 0)
            seen[repeat := hash((key, metric))] += 1
            epoch = str(metadata.get("epoch"))
            trial = index(int(epoch) - 1) if epoch.isdigit() and int(epoch) else seen[repeat] - 1
            yield place, key._replace(trial=trial), metric, row


def _samples(source: Source, aggregate: Json) -> Iterator[Sample]:
    marks: defaultdict[int, tuple[_Mark, ...]] = defaultdict(tuple)  # by hash, as millions are held
    # For each model and task, its metrics, and whether `is_correct` ever differs from their score.
    metrics: defaultdict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    for place, key, metric, row in _keyed(source):
        with expecting(TOOL, place):
            mark = _mark(metric, row)
            marks[hash(key)] += () if BOOKKEEPING.match(metric) else (mark,)
            differs = mark.stated is not None and mark.stated != mark.score and not is_a_degree(metric)
            metrics[key[:2]][metric] = metrics[key[:2]].get(metric, False) or differs
    with expecting(TOOL, source.name):
        logs = {
            pair: _log(*pair, aggregate, [name for name in names if not BOOKKEEPING.match(name)])
            for pair, names in metrics.items()
        }
    for place, key, _, row in _keyed(source):
        if (found := marks.pop(hash(key), None)) is not None:
            with expecting(TOOL, place):
                response, log = _response(key, row), logs[key[:2]]
            scores = {}
            for mark in () if "error" in (response.usage or ()) and not response.response else found:
                extracted = as_extracted(mark.extracted, response.choices)
                if metrics[key[:2]][mark.metric] and source.options["threshold"] is None:
                    scores[_stated_name(mark.metric)] = Score(as_score(mark.stated), extracted)
                scores[mark.metric] = Score(mark.score, extracted)
            yield Sample(log, response, scores)


def _stated_name(metric: str) -> str:
    return _STATED if metric == _PLAIN_SCORE else f"{metric},{_STATED}"


def _mark(metric: str, row: Json) -> _Mark:
    evaluation = row["evaluation"] or {}
    stated = None if evaluation.get(_STATED) is None else as_score(evaluation[_STATED])
    final = [
        each["extracted_value"]
        for each in row.get("answer_attribution") or ()
        if each.get("is_terminal", True)
    ]
    extracted = as_text(final[-1]) if final else None
    return _Mark(
        intern(metric), as_score(evaluation.get("score", stated)), stated, extracted and extracted[:400]
    )


def _response(key: _Key, row: Json) -> Response:
    """The response in a row.

    Schema 0.2.0 has single texts where later ones have lists, and calls the messages `interactions`.
    """
    asked, output = row["input"], row.get("output") or {}
    raw, metadata = as_text(asked["raw"]) or "", row.get("metadata") or {}
    question, listed = bare_question(raw)
    choices = [(as_text(choice) or "").strip() for choice in asked.get("choices") or ()]
    choices = listed if len(listed) == len(choices) and are_labels(choices) else choices
    replies: list[Any] = output["raw"] if isinstance(output.get("raw"), list) else [output.get("raw")]
    prompt = as_prompt(asked.get("formatted") or raw)
    turns = chat_turns(row.get("messages") or row.get("interactions")) or []
    if chat := as_chat(turns):
        last = max((n for n, turn in enumerate(chat) if turn["role"] == "assistant"), default=len(chat))
        prompt, replies = chat[:last] or prompt, [turn["content"] for turn in chat[last : last + 1]]
    references = as_texts(asked.get("reference"))
    timing = row.get("performance") or {}
    milliseconds = timing.get("generation_time_ms") or timing.get("latency_ms")
    # Converters list an open question's accepted answers as its choices.
    is_choice = len(choices) > 1 and not set(choices) <= set(references)
    response = new_response(
        key.sample,
        question=question if is_choice or not listed else raw,
        choices=choices if is_choice else None,
        gold=[_gold(reference, choices) if is_choice else reference for reference in references],
        tags={name: value for name, value in as_tags(metadata).items() if not _NOT_TAGS.fullmatch(name)},
        trial=key.trial,
        prompt=prompt,
        examples=examples_in(raw, question, solved_before(raw)),
        response=as_text(replies[0]) if replies else None,
        steps=reply_steps(as_texts(output.get("reasoning_trace")), replies),
        usage=as_usage(
            **token_counts(row.get("token_usage")),
            seconds=milliseconds and milliseconds / 1000,
            finish_reason=metadata.get("stop_reason"),
            error=row.get("error"),
        ),
    )
    keep_transcript(response, turns)
    return response


def _gold(reference: str, choices: list[str]) -> str:
    """A label, an option's text or, from lm-evaluation-harness, its index."""
    if reference not in choices and reference in map(str, range(len(choices))):
        return option_label(int(reference))
    return as_label(reference, choices)


READER = Reader(TOOL, lambda file: _is_instances(file) or _is_aggregate(file), read)
