"""CRAFT-MD (Johri et al. 2025): medical cases, asked with and without their choices, in four settings.

The repository stores no multiple-choice verdicts. Its published figures follow from `_choice_verdict`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce, messages
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.files.opening import InputFile, children
from leaderboard.formats.files.rows import TableRow, json_row
from leaderboard.formats.tables.table_files import read_rows
from leaderboard.records import SOURCE, Definition, Format, Item, Message, Response, Run, RunKey, Verdict
from leaderboard.text.options import option_index, option_label

BENCHMARK = "CRAFT-MD"
JUDGE = "GPT-4"
CASES = "data/usmle_and_derm_dataset.csv"
NOT_RUNS = ("gpt4v", "statistics", "expert_annotations")

_SETTINGS = ("vignette", "multiturn", "singleturn", "summarized")
_CHOICES = ("choice_1", "choice_2", "choice_3", "choice_4")
_CASE_FILE = re.compile(r"case_(\d+)\.json")
_TRIAL = re.compile(r"trial_(\d{1,6})")
_RECORDED_PROMPTS = {
    "multiturn": "the whole dialogue; the instruction that then asked for the diagnosis was not recorded",
    "summarized": "the dialogue's summary; the instruction round it was not recorded",
}
_NO_REPLY = "The file holds no text for this reply."
_RULE = "CRAFT-MD's rule: a reply is correct if the gold answer occurs in it, ignoring case."


class _Case(NamedTuple):
    dataset: str
    vignette: str
    choices: list[str]
    answer: str
    tags: dict[str, str]


def _root(path: Path) -> Path | None:
    """The repository, given itself, its `results` or one model's folder."""
    path = path.absolute()
    roots = [path, *(at.parent for at in (path, path.parent) if at.name == "results")][:2]
    return next((root for root in roots if (root / CASES).is_file() and (root / "results").is_dir()), None)


def read(source: Source) -> Iterator[Item]:
    path = source.path.absolute()
    root = _root(path) or path
    cases = dict(_cases(source.file_at(root / CASES, f"{source.name}/{CASES}" if root == path else CASES)))
    runs: dict[RunKey, str] = {}
    formats: list[Format] = [source.options["format"]] if source.options["format"] else ["mcq", "open"]
    for folder in [path] if path.parent == root / "results" else children(root / "results"):
        name = f"{source.name}/{folder.relative_to(path).as_posix()}".removesuffix("/.")
        files = _case_files(folder)
        if not files:
            source.note("skipped, as it is not a run of this benchmark", name)
            continue
        keys = {
            setting: [source.run_key(folder.name, form, setting, benchmark=BENCHMARK) for form in formats]
            for setting in _SETTINGS
        }
        runs |= {key: setting for setting, both in keys.items() for key in both}
        for file in files:
            place = f"{name}/{file.name}"
            if file.stem not in cases:
                raise LeaderboardError(f"{place}: {CASES} has no such case; add it or remove the file")
            yield from _responses(source.file_at(file, place), cases[file.stem], keys)
    if not runs:
        raise LeaderboardError(
            f"{source.name}: it has no results/MODEL/case_N.json; get the whole repository"
        )
    for key, setting in runs.items():
        settings = {"judge": JUDGE} if key.format == "open" else {}
        if setting in _RECORDED_PROMPTS:
            settings["prompt"] = _RECORDED_PROMPTS[setting]
        yield Run(key, SOURCE, settings=settings)
        yield Definition(key.benchmark, "average", "micro")  # the paper pools the cases
    source.note(f"the open answers were judged by {JUDGE}; multiple choice follows {_RULE}")


def _case_files(folder: Path) -> list[Path]:
    if not folder.is_dir() or folder.name in NOT_RUNS:
        return []
    files = (at for at in folder.iterdir() if _CASE_FILE.fullmatch(at.name))
    return sorted(files, key=lambda at: int(at.stem.removeprefix("case_")))


def _cases(file: InputFile) -> Iterator[tuple[str, _Case]]:
    columns = ("case_id", "category", "case_vignette", "answer", *_CHOICES)
    for row in read_rows(file, lambda column: column in columns):
        case_id, category, vignette, answer, *choices = (row.required(column) for column in columns)
        origin = row.name("dataset")
        yield case_id, _Case(category, vignette, choices, answer, {"collection": origin} if origin else {})


def _responses(file: InputFile, case: _Case, keys: dict[str, list[RunKey]]) -> Iterator[Response]:
    record = json_row(read_json(file), 1, f"{file.name}, record")
    # The file has the wording that was asked, with "of the following" taken out.
    asked = [record.name(part) for part in ("case_vignette", "question")]
    question = " ".join(asked).strip() if asked[0] else case.vignette
    trials = [
        json_row(value, int(match[1]), f"{file.name}, trial")
        for key, value in record.cells.items()
        if (match := _TRIAL.fullmatch(key))
    ]
    gold = [case.answer]
    for setting, runs in keys.items():
        if not any(column.startswith(f"{setting}_") for trial in trials for column in trial.cells):
            continue
        for trial in trials:
            prompt = _prompt(trial, setting)
            for key in runs:
                choices, suffix = (case.choices, "mcq") if key.format == "mcq" else (None, "frq")
                reply = trial.cells.get(f"{setting}_{suffix}")
                if not isinstance(reply, str):
                    reply, verdict = None, Verdict(SOURCE, None, "error", reason=_NO_REPLY)
                else:
                    verdict = _choice_verdict(reply, case) if choices else _judged_verdict(trial, setting)
                yield Response(
                    key,
                    case.dataset,
                    file.path.stem,
                    question,
                    choices,
                    gold,
                    tags=case.tags,
                    trial=trial.number,
                    prompt=prompt,
                    response=reply,
                    verdicts=[verdict],
                )


def _prompt(trial: TableRow, setting: str) -> str | list[Message] | None:
    recorded = trial.cells.get(f"{setting}_conversation")
    if setting == "multiturn":
        return trial.read("multiturn_conversation", messages.prompt)
    return recorded if isinstance(recorded, str) else None


def _choice_verdict(reply: str, case: _Case) -> Verdict:
    lowered, answer = reply.lower(), case.answer.lower()
    if (start := lowered.find(answer)) >= 0:
        index = option_index(case.answer, case.choices)
        span = (start, start + len(answer)) if len(lowered) == len(reply) else None
        extracted = None if index is None else option_label(index)
        return Verdict(SOURCE, True, "scored", extracted, f"{_RULE} It does.", span)
    named = [at for at, choice in enumerate(case.choices) if choice.lower() in lowered]
    extracted = option_label(named[0]) if len(named) == 1 else None
    return Verdict(SOURCE, False, "scored", extracted, f"{_RULE} It does not.")


def _judged_verdict(trial: TableRow, setting: str) -> Verdict:
    column = f"evaluation_{setting}_frq"
    if trial.cells.get(column) in (-1, None):
        return Verdict(SOURCE, None, "unjudged", reason="The judge's call failed.", judge_model=JUDGE)
    correct = trial.read(column, coerce.truth)
    extracted = trial.text(f"extracted_ans_{setting}_frq")
    verdict = Verdict(SOURCE, correct, "scored", extracted, judge_model=JUDGE)
    if not correct and extracted == "none":
        verdict.status, verdict.extracted = "no_answer", None
        verdict.reason = f"{JUDGE} found no diagnosis in the reply, which CRAFT-MD counts as wrong."
    elif not correct and extracted == "multiple":
        verdict.reason = f"{JUDGE} found several diagnoses in the reply, which CRAFT-MD counts as wrong."
    return verdict


READER = Reader(BENCHMARK, lambda file: file.path.is_dir() and _root(file.path) is not None, read)
