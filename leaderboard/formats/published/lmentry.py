"""LMentry's layout: `data/<task>.json` beside `predictions/<task>/<model>.json`.

Stored scores become `source` verdicts, and the elementary tasks' checkers grade the same replies as `rules`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.files.opening import InputFile
from leaderboard.records import RULES, SOURCE, Item, Question, Response, Run, RunKey, Verdict
from leaderboard.text import count

BENCHMARK = "LMentry"
# The suite's tasks, by the start of their names. A file is named after its task and its content subset.
_TASK = re.compile(
    r"(sentence|word)_(not_)?containing|(most|least)_associated_word|(any|all)_words_from_category|homophones"
    r"|first_alphabetically|(more|less)_letters|(bigger|smaller)_number|rhyming_word|word_(after|before)"
    r"|(starts|ends)_with_(word|letter)|(first|last)_(word|letter)"
)


def matches(file: InputFile) -> bool:
    return any(_TASK.match(folder.name) for folder in file.path.glob("predictions/*/"))


def read(source: Source) -> Iterator[Item]:
    tasks = {
        f"{task}_{subset}" if subset else task: (task, subset)
        for task, subsets in source.grading.task_subsets.items()
        for subset in ("", *subsets)
    }
    files: defaultdict[str, list[Path]] = defaultdict(list)
    for folder in sorted((source.path / "predictions").iterdir()):
        if folder.name in tasks:
            for path in sorted(folder.glob("[!.]*.json")):
                files[path.stem].append(path)
        elif folder.is_dir():
            source.note("skipped, as it is not a task of LMentry", f"{source.name}/predictions/{folder.name}")
    if not files:
        raise LeaderboardError(f"{source.name}/predictions: it holds no <task>/<model>.json; add some")
    if source.options["model"] and len(files) > 1:
        raise LeaderboardError(f"{source.name}: it holds {len(files)} models; leave out {option('model')}")
    task_file = cache(lambda name: _task_file(source, name, *tasks[name]))
    for model, paths in files.items():
        run = source.run_key(model, "open", "zero-shot", benchmark=BENCHMARK)
        unscored, canary = 0, None
        for path in paths:
            questions, canary = task_file(path.parent.name)
            for response in _responses(source, path, questions, run):
                unscored += len(response.verdicts) == 1
                yield response
        yield Run(run, RULES if unscored else SOURCE, settings={"canary": canary} if canary else {})
        if unscored:
            replies = count(unscored, "reply", "replies")
            source.note(f"no score is stored for {replies}, so rules count", model)


def _responses(source: Source, path: Path, questions: dict[str, Question], run: RunKey) -> Iterator[Response]:
    name = f"{source.name}/{path.relative_to(source.path).as_posix()}"
    entries = read_json(source.file_at(path, name))
    if not isinstance(entries, dict):
        raise LeaderboardError(
            f"{name}: not an object of predictions by example id; give the suite's own file"
        )
    for key, entry in entries.items():
        place = f"{name}, example {key}"
        if not isinstance(entry, dict) or not isinstance(entry.get("prediction", 0), str | None):
            raise LeaderboardError(f'{place}: it has no "prediction" text; add it, or remove the example')
        asked = questions.get(key)
        if asked is None or entry.get("input", asked.text) != asked.text:
            raise LeaderboardError(
                f"{place}: data/{path.parent.name}.json has no such example with that input; "
                "give the data that the predictions were made from"
            )
        response = Response(
            run,
            asked.dataset,
            asked.question_id,
            asked.text,
            gold=asked.gold,
            variant=asked.variant,
            tags=dict(asked.tags),
            ranked=asked.ranked,
            prompt=entry.get("input"),
            response=entry["prediction"],
        )
        response.verdicts = [*_stored_verdict(entry, place), source.grading.task_check(response)]
        yield response


def _stored_verdict(entry: dict[str, Any], place: str) -> list[Verdict]:
    score = entry.get("score")
    if score is None:
        return []
    if score not in (0, 1):
        raise LeaderboardError(f'{place}: "score" is {json.dumps(score)[:40]}; it must be 0 or 1')
    certainty = f", with certainty {entry['certainty']}" if "certainty" in entry else ""
    return [Verdict(SOURCE, bool(score), reason=f"LMentry's scorer gave it {int(score)}{certainty}.")]


def _task_file(source: Source, stem: str, task: str, subset: str) -> tuple[dict[str, Question], str | None]:
    """The questions by example id, and the canary that asks for them to be kept out of training data."""
    path, name = source.path / "data" / f"{stem}.json", f"{source.name}/data/{stem}.json"
    if not path.is_file():
        raise LeaderboardError(f"{name}: no such file; put LMentry's data folder beside predictions")
    content = read_json(source.file_at(path, name))
    ids, questions, place = QuestionIds(), {}, name
    try:
        for key, example in content["examples"].items():
            place = f"{name}, example {key}"
            metadata = dict(example["metadata"])
            template = int(metadata.pop("template_id")) + 1
            arguments = _arguments(task, metadata)
            asked = source.grading.task_question(task, subset, arguments, template, str(example["input"]))
            # Example ids differ by template: the rest of the metadata says which examples are one question.
            identity = f"{stem} {json.dumps(metadata, sort_keys=True)}"
            questions[key] = replace(asked, question_id=ids.next(identity, template))
        return questions, content.get("settings", {}).get("canary")
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "it is not in LMentry's shape"
        raise LeaderboardError(f"{place}: {cause}; give the suite's own data file") from None


def _arguments(task: str, metadata: dict[str, Any]) -> dict[str, str]:
    """The official metadata, under the checkers' names."""
    names = {"word": "word", "query": "word", "letter": "letter", "sentence": "sentence", "answer": "answer"}
    arguments = {ours: str(metadata[theirs]) for theirs, ours in names.items() if theirs in metadata}
    if task.endswith("_from_category"):
        holds = not metadata["distractors"] if task.startswith("all") else metadata["category_words"]
        arguments["answer"] = "yes" if holds else "no"
    elif "distractors" in metadata:
        arguments["others"] = ", ".join(metadata["distractors"])
    elif "distractor" in metadata:
        pair = [arguments["answer"], str(metadata["distractor"])]
        arguments["others"] = pair[1]
        arguments["first"], arguments["second"] = pair[::-1] if metadata["answer_index"] else pair
    return arguments


READER = Reader("LMentry", matches, read)
