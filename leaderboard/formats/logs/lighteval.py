"""lighteval: a task's details in Parquet, with the results file of the same time."""

import re
from collections import Counter
from collections.abc import Iterator
from glob import escape
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.coerce import as_score, as_text, as_texts, index, literal
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile, damaged
from leaderboard.formats.logs.assemble import assemble, figures_only
from leaderboard.formats.logs.log_files import beside, first_visit, given_alone, keys_of
from leaderboard.formats.logs.metadata import as_usage, figures
from leaderboard.formats.logs.question_fields import as_extracted
from leaderboard.formats.logs.samples import (
    Log,
    Sample,
    Score,
    expecting,
    likeliest,
    new_response,
    option_steps,
    reply_steps,
    shots_method,
)
from leaderboard.formats.messages import as_prompt
from leaderboard.records import Example, Item, Response
from leaderboard.text.few_shot import examples_in
from leaderboard.text.options import are_labels, option_label
from leaderboard.text.prompts import bare_question

TOOL = "lighteval"
_NAME = re.compile(r"(?:details|results)_?(.*?)_?(\d{4}-\d\d-\d\dT[\d:.-]+)?")
Json = dict[str, Any]


def _is_details(file: InputFile) -> bool:
    if file.path.suffix.lower() != ".parquet":
        return False
    try:
        columns = set(pq.read_schema(file.path).names)
    except (OSError, pa.ArrowException):
        return file.path.name.startswith("details_")  # so that `read` says what is wrong with it
    return {"doc", "model_response"} <= columns or {"example", "full_prompt", "predictions"} <= columns


def _is_results(file: InputFile) -> bool:
    return {"config_general", "results"} <= keys_of(file)


def read(source: Source) -> Iterator[Item]:
    if _is_details(source.file):
        if first_visit(source, source.path):
            yield from assemble(source, _samples(source))
        return
    results, logged = read_json(source.file), set()
    for path in _relatives(source.path, "results", "details", "details_*{}.parquet"):
        logged.add(_folded(_named(path)[0]))
        yield from read(beside(source, path)) if given_alone(source) else ()
    with expecting(TOOL, source.name):
        logs = [_log(key, results) for key in _tasks(results) if _folded(key) not in logged]
    for log in logs:
        yield from figures_only(source, log, "run lighteval with --save-details")


def _named(path: Path) -> tuple[str, str]:
    """The task and the time in a file's name."""
    found = _NAME.fullmatch(stem(path))
    return (found[1] or stem(path), found[2] or "") if found else (stem(path), "")


def _folded(task: str) -> str:
    """A task's name, as it is compared with those in files' names.

    Windows forbids the `|` and `:` in these names, so copies of the files often lack them.
    """
    return re.sub(r"[\W_]", "", task)


def _relatives(path: Path, ours: str, theirs: str, pattern: str) -> list[Path]:
    """The results or details files that go with this one.

    `results/MODEL/` and `details/MODEL/TIME/` are separate trees, joined by the time in the names.
    """
    time, folder = _named(path)[1], path.absolute().parent
    pattern = pattern.format(escape(time).replace(":", "?"))
    found = [*folder.glob(pattern), *folder.glob(f"*/{pattern}" if time else pattern)]
    if time and not found:
        found = list(folder.parent.glob(pattern)) if stem(folder) == time else []
        for tree in (parent for parent in (folder, *folder.parents) if parent.name == ours):
            found += (tree.parent / theirs).rglob(pattern)
    return sorted(set(found))


def _tasks(results: Json) -> list[str]:
    return [key for key in results["results"] if key != "all" and "_average" not in key]


def _log(key: str, results: Json) -> Log:
    """The log of one task. A task's key is `SUITE|TASK|SHOTS`, or lately `TASK|SHOTS`."""
    parts = key.split("|")
    shots = int(parts.pop()) if len(parts) > 1 and parts[-1].isdigit() else None
    general, configs = results.get("config_general") or {}, results.get("config_tasks") or {}
    config = configs.get(key) or configs.get("|".join(parts)) or {}
    reported = {
        name: value
        for name, value in results.get("results", {}).get(key, {}).items()
        if not name.endswith("_stderr")
    }
    listed = [
        each.get("metric_name")
        for each in config.get("metrics") or config.get("metric") or ()
        if isinstance(each, dict)
    ]
    names = sorted(
        {task.split("|")[-2:][0].partition(":")[0] for task in (_tasks(results) if results else ())}
    )
    return Log(
        TOOL,
        parts[-1],
        as_text(general.get("model_name")),
        shots_method(shots),
        suite="+".join(names) if len(names) <= 3 else TOOL,
        settings={"shots": shots, "task": config, "task_version": config.get("version")}
        | {name: general[name] for name in general if "time" not in name},
        metrics=[*as_texts([name for each in listed for name in as_texts(each)]), *reported],
        reported=figures(reported),
        lower_is_better={
            str(each["metric_name"]): not each["higher_is_better"]
            for each in config.get("metrics") or config.get("metric") or ()
            if isinstance(each, dict)
            and "metric_name" in each
            and isinstance(each.get("higher_is_better"), bool)
        },
    )


def _rows(source: Source) -> Iterator[Json]:
    try:
        with pq.ParquetFile(source.path, buffer_size=1 << 20, pre_buffer=False) as file:
            columns = [name for name in file.schema_arrow.names if name != "pred_logits"]
            for batch in file.iter_batches(64, columns=columns):
                yield from batch.to_pylist()
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise damaged(source.name, error) from None


def _samples(source: Source) -> Iterator[Sample]:
    found = [
        path
        for path in _relatives(source.path, "details", "results", "results*{}.json")
        if _is_results(beside(source, path).file)
    ]
    results = read_json(beside(source, found[0]).file) if len(found) == 1 else {}
    (task, time), log, ids, trials = _named(source.path), None, QuestionIds(), Counter[str]()
    for number, row in enumerate(_rows(source), 1):
        with expecting(TOOL, f"{source.name}, row {number}"):
            if log is None:
                named = (row.get("doc") or {}).get("task_name") or task
                keys = [
                    key
                    for key in results.get("results", ())
                    if _folded(key) in (_folded(task), _folded(named))
                ]
                log = _log(keys[0] if keys else task if "|" in task else named, results)
                folder = source.path.absolute().parent
                log.folder = stem(folder.parent if stem(folder) == time else folder)
                if not results:
                    log.task_notes.append("a log without its results file has no reported figure.")
            sample = _sample(log, row if "doc" in row else _modernised(row, log), ids)
            sample.response.trial = trials[sample.response.question_id]  # one for each seed of the examples
            trials[sample.response.question_id] += 1
            yield sample


def _modernised(row: Json, log: Log) -> Json:
    """A row in the layout of the latest versions.

    Before 0.11 the columns were flat, and before 0.10 each was stored as its Python text.
    """
    cells = {
        name: _literal(row.get(name)) for name in ("choices", "gold", "gold_index", "predictions", "metrics")
    }
    predictions = cells["predictions"] or []
    first = [each[0] if isinstance(each, list | tuple) and each else each for each in predictions]
    scored = bool(first) and all(isinstance(each, float | int) for each in first)
    golds = (
        cells["gold"] if isinstance(cells["gold"], list) else [cells["gold"]] * (cells["gold"] is not None)
    )
    if not cells["choices"]:
        cells |= {"choices": golds, "gold_index": list(range(len(golds)))}
    return {
        "doc": {
            "query": row["example"],
            "instruction": row.get("instruction"),
            "choices": cells["choices"],
            "gold_index": cells["gold_index"] if cells["gold_index"] not in (None, []) else golds,
        },
        "model_response": {
            "input": row["full_prompt"],
            "logprobs": first if scored else [],
            "text": []
            if scored
            else predictions[0]
            if predictions and isinstance(predictions[0], list)
            else first,
        },
        "metric": cells["metrics"]
        or {name: row[name] for name in (*log.metrics, "acc", "acc_norm") if name in row},
    }


def _literal(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("[", "{", "None")):
        return literal(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", value))
    return value


def _golds(doc: Json) -> list[int]:
    given = doc.get("gold_index")
    numbers = given if isinstance(given, list) else [given]
    return [
        index(number) for number in numbers if number is not None and 0 <= number < len(doc["choices"] or ())
    ]


def _gold_texts(doc: Json) -> list[str]:
    return [text for number in _golds(doc) for text in as_texts(doc["choices"][number])]


def _sample(log: Log, row: Json, ids: QuestionIds) -> Sample:
    doc, reply = row["doc"], row["model_response"]
    query = (
        doc["query"].removeprefix(doc.get("instruction") or "") or doc["query"]
    )  # some tasks make them equal
    question, listed = bare_question(query)
    options = [(as_text(choice) or "") for choice in doc.get("choices") or ()]
    if len(options) > len(listed) > 1 and are_labels(options):  # MMLU-Pro gives the whole alphabet
        options = options[: len(listed)]
    texts, scores = (
        reply.get("text") or [],
        [float(score) for score in reply.get("logprobs") or ()][: len(options)],
    )
    prompt = reply.get("input_tokens") or ()
    if prompt and isinstance(prompt[0], list):  # the same prompt, once for each option
        prompt = prompt[0]
    by_likelihood = len(scores) == len(options) > 1 and not any(texts)
    response = new_response(
        doc["id"] if doc.get("id") not in (None, "") else ids.next(query),
        question=query.strip() if listed and len(listed) != len(options) else question,
        gold=_gold_texts(doc),
        prompt=as_prompt(reply.get("input")),
        usage=as_usage(
            input_tokens=len(prompt) or None,
            output_tokens=None if by_likelihood else sum(map(len, reply.get("output_tokens") or ())) or None,
        ),
    )
    if by_likelihood or len(listed) == len(options) > 1:
        response.choices = (
            listed
            if are_labels(options) and len(listed) == len(options)
            else [option.strip() for option in options]
        )
        response.gold = [option_label(number) for number in _golds(doc)]
    response.examples = [
        Example(question=bare_question(shot["query"])[0], answer=next(iter(_gold_texts(shot)), ""))
        for shot in doc.get("fewshot_samples") or ()
    ] or examples_in(response.prompt, question, log.settings["shots"])
    metrics = {name: as_score(value) for name, value in (row.get("metric") or {}).items()}
    if by_likelihood:
        response.steps = option_steps(response.choices or [], scores)
        picks = likeliest(scores), likeliest(scores, [len(option.removeprefix(" ")) for option in options])
        return Sample(
            log,
            response,
            {name: Score(value, _pick(name, value, picks, response)) for name, value in metrics.items()},
        )
    response.response = as_text(texts[0]) if texts else None
    response.steps = reply_steps((reply.get("reasonings") or [])[:1], texts)
    processed = next(iter(reply.get("text_post_processed") or ()), None)
    extracted = as_extracted(processed, response.choices)
    return Sample(log, response, {name: Score(value, extracted) for name, value in metrics.items()})


def _pick(metric: str, value: float | None, picks: tuple[str, str], response: Response) -> str | None:
    """The likeliest option, if that agrees with the log's verdict. The log records neither its pick nor its norm."""
    pick = picks["norm" in metric]
    return pick if value in (0, 1) and (pick in response.gold) == bool(value) else None


READER = Reader(TOOL, lambda file: _is_details(file) or _is_results(file), read)
