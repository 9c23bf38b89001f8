"""tau-bench (Yao et al. 2024): a list of trials, each with its conversation, its reward and the expected actions."""

import re
from collections.abc import Iterator
from typing import Any

from leaderboard.errors import option
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.coerce import as_score, as_text, index
from leaderboard.formats.files.json_io import json_items
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.logs.assemble import assemble
from leaderboard.formats.logs.log_files import keys_of
from leaderboard.formats.logs.metadata import as_usage
from leaderboard.formats.logs.samples import Log, Sample, Score, expecting, new_response
from leaderboard.formats.messages import keep_trial, read_parts, read_turns
from leaderboard.records import Item, Part, Response, Turn
from leaderboard.text.expected_calls import CHANGING_TOOLS
from leaderboard.text.prompts import prompt_text
from leaderboard.text.transcripts import tool_calls

TOOL = "tau-bench"
Json = dict[str, Any]

# Only a file's name tells its run: as the tool names its results, or as its authors named those that they publish.
_WRITTEN = re.compile(
    r"(?P<scaffold>tool-calling|act|react|few-shot)-(?P<model>.+)-(?P<temperature>\d+\.\d+)_range_\d+--?\d+"
    r"_user-(?P<user>.+)_\d+"
)
_PUBLISHED = re.compile(r"(?P<model>.+)-(?P<domain>airline|retail)")
_POLICY = re.compile(r"# (\w+) agent policy", re.IGNORECASE)
# The tools that change the database. Any other only looks something up.
_CHANGING = re.compile(
    r"(book|cancel)_reservation|update_reservation_\w+|send_certificate"
    r"|(cancel|modify)_pending_order\w*|(exchange|return)_delivered_order_items|modify_user_address"
)


def matches(file: InputFile) -> bool:
    keys = keys_of(file)
    return {"task_id", "reward", "info", "traj"} <= keys and "model" not in keys


def read(source: Source) -> Iterator[Item]:
    return assemble(source, _samples(source))


def _samples(source: Source) -> Iterator[Sample]:
    """A trial that raised an exception does not record its task, so it waits for the task's other trials."""
    log, instructions, waiting = _log(source), dict[str, str](), list[Sample]()
    for place, row in json_items(source.file, lines=True):
        with expecting(TOOL, place):
            response = _response(row)
            sample = Sample(log, response, {"reward": Score(as_score(row["reward"]))})
        if log.task == TOOL and (policy := _POLICY.match(prompt_text(response.prompt))):
            log.task = policy[1].lower()
        if response.question is None:
            waiting.append(sample)
        else:
            instructions[response.question_id] = response.question
            yield sample
    for sample in waiting:
        sample.response.question = instructions.get(sample.response.question_id)
        yield sample


def _log(source: Source) -> Log:
    name = stem(source.path)
    found = _WRITTEN.fullmatch(name) or _PUBLISHED.fullmatch(name)
    told = found.groupdict() if found else {}
    log = Log(
        TOOL,
        told.get("domain", TOOL),
        told.get("model", name),
        is_agent=True,
        benchmark=TOOL,
        accuracies={"reward"},
    )
    if "scaffold" in told:
        log.method = told["scaffold"]
        generation = {"temperature": float(told["temperature"]), "simulated_user": told["user"]}
        log.settings = {"scaffold": log.method, "generation": generation}
    elif not source.options["model"]:
        log.notes.append(f"the model, {log.model}, is named after the file; {option('model')} gives another.")
    return log


def _response(row: Json) -> Response:
    info = row["info"] or {}
    task, turns = info.get("task") or {}, read_turns(row["traj"])
    checked = (info.get("reward_info") or {}).get("info") or {}
    response = new_response(
        row["task_id"],
        question=as_text(task.get("instruction")),
        trial=index(row.get("trial")),
        usage=as_usage(error=info.get("error")),
        verifier=_expected(task, checked) + _changing(turns) if task else None,
    )
    keep_trial(response, turns)
    if info.get("error"):
        response.failure = "exception"
    elif "reward_info" in info and info["reward_info"] is None:  # the conversation never came to its end
        response.failure = "step limit"
    return response


def _expected(task: Json, checked: Json) -> list[Part]:
    """What the checks found, and the actions that would have left the database as it should be."""
    said = []
    if "r_actions" in checked:
        said.append(
            f"The database {'matches' if as_score(checked['r_actions']) == 1 else 'differs from'} the expected one."
        )
    for output, found in (checked.get("outputs") or {}).items():
        said.append(f"The agent had to say {output}, and {'did' if found else 'did not'}.")
    calls = [
        Part(
            type="tool_call", id="", name=as_text(action["name"]) or "", arguments=action.get("kwargs") or {}
        )
        for action in task.get("actions") or ()
    ]
    return read_parts("\n".join(said if calls else [*said, "No action was expected."])) + calls


def _changing(turns: list[Turn]) -> list[Part]:
    """A part that names the tools by which the agent could have changed the database, if it called any."""
    names = sorted(filter(_CHANGING.fullmatch, {call["name"] for call in tool_calls(turns)}))
    text = f"Of the tools that it called, these change the database: {', '.join(names)}."
    return [Part(type="other", name=CHANGING_TOOLS, text=text, source=" ".join(names))] if names else []


READER = Reader(TOOL, matches, read)
