"""BIG-Bench Hard's outputs (Suzgun et al. 2022): direct answers against chain of thought, with whole prompts.

Most of its tasks offer options and a few do not. It reports them together, so they are one `mcq` run here.
"""

import re
from collections.abc import Iterator

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.files.json_io import json_items, json_members, read_json
from leaderboard.formats.files.rows import TableRow, json_row
from leaderboard.formats.published.exact_verdicts import exact_verdict, no_answer
from leaderboard.records import UNSPECIFIED, Claim, Item, Response, Run, RunKey, Verdict
from leaderboard.text.options import as_label, split_options

BENCHMARK = "BIG-Bench Hard"

_FILE = re.compile(r"(.+)_few_shot_template_[\d-]+\.json")
_METRICS = "_eval_metrics.jsonl"
_FOLDER = re.compile(r"(.+)-(direct|cot)")
_CONCLUSION = "So the answer is "


def read(source: Source) -> Iterator[Item]:
    path, name = source.path, source.name
    folder = _FOLDER.fullmatch(path.absolute().parent.name)
    if not (folder or source.options["model"]):
        raise LeaderboardError(
            f"{name}: its folder is not named MODEL-direct or MODEL-cot; pass {option('model')}"
        )
    model, method = folder.groups() if folder else ("", UNSPECIFIED)
    run = source.run_key(model, "mcq", method, benchmark=BENCHMARK)
    task, ids, number = source.options["dataset"] or _FILE.sub(r"\1", path.name), QuestionIds(), 0
    for number, (_, entry) in enumerate(json_items(source.file, "outputs"), 1):
        yield _response(json_row(entry, number, f"{name}, output"), run, task, ids)
    if not number:
        raise LeaderboardError(f"{name}: it has no list of 'outputs'; get it again")
    # The publisher asks that the canary stay with the data, so it goes into every export.
    yield Run(run, settings=json_members(source.file, skip=["outputs"]))
    metrics = path.with_name(path.stem + _METRICS)
    if metrics.is_file():
        metrics_name = name.removesuffix(".json") + _METRICS
        reported = json_row(read_json(source.file_at(metrics, metrics_name)), 1, f"{metrics_name}, line")
        if (accuracy := reported.read("accuracy", coerce.number)) is not None:
            yield Claim(
                run.benchmark,
                run.model,
                accuracy,
                task,
                run.format,
                run.method,
                run.label,
                questions=number,
                origin="measured",
                source="BIG-Bench Hard's repository",
                with_run=True,
            )


def _response(row: TableRow, run: RunKey, task: str, ids: QuestionIds) -> Response:
    prompt, target = row.required("input"), row.required("target")
    reply = row.text("prediction")
    # The options stay in the question too: in some tasks they are all that tells two questions apart.
    question, asked, lead = prompt.rpartition("\n\nQ: ")[2].rpartition("\nA:")
    if not asked:
        raise row.refuse(
            "input", "it does not end in a question, as 'Q: ...' and then 'A:'; get the file again"
        )
    choices = split_options(question)[1] or None
    gold = [as_label(target, choices)]
    response = Response(run, task, ids.next(question), question, choices, gold, prompt=prompt, response=reply)
    response.verdicts = [_verdict(reply, target, choices, reasoned=bool(lead.strip()))]
    return response


def _verdict(reply: str | None, target: str, choices: list[str] | None, *, reasoned: bool) -> Verdict:
    answer = (reply or "").strip()
    if reasoned:  # the prompt ends in "Let's think step by step."
        _, concluded, conclusion = answer.rpartition(_CONCLUSION)
        answer = conclusion.removesuffix(".").strip() if concluded else ""
    if answer:
        return exact_verdict(answer, target, as_label(answer, choices))
    return no_answer(f"The reply never says {_CONCLUSION.strip()!r}." if reply else "The reply is empty.")


READER = Reader(
    BENCHMARK,
    lambda file: bool(_FILE.fullmatch(file.path.name)) and file.path.is_file(),
    read,
    lambda path: path.name.endswith(_METRICS) and "_few_shot_template_" in path.name,
)
