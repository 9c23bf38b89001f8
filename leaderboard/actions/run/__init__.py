"""`run`: from a question file and a model to a place on the board."""

import math
import os
from collections.abc import Mapping
from dataclasses import asdict
from dataclasses import replace as changed
from pathlib import Path
from typing import Unpack

import pandas as pd

from leaderboard.actions.import_results.job import Progress
from leaderboard.actions.run import rehearsal, resuming
from leaderboard.actions.run.plan import Plan, Planner
from leaderboard.actions.run.runner import Runner
from leaderboard.errors import LeaderboardError
from leaderboard.formats.files.opening import stem
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.grading import elementary as tasks
from leaderboard.models.backend import Where, open_backend
from leaderboard.models.journal import Journal
from leaderboard.models.methods import find_method, voting
from leaderboard.models.methods.base import Method, Sampling
from leaderboard.paths import Location
from leaderboard.records import Format, Question, RunKey
from leaderboard.store import facts
from leaderboard.store.database import Database
from leaderboard.text import count

ELEMENTARY = "elementary"
MAX_TOKENS = 1024
_SIZE = 40


def run(
    questions: Location,
    *,
    model: str,
    db: Location | None = None,
    name: str | None = None,
    benchmark: str | None = None,
    label: str = "",
    format: Format | None = None,
    method: str = "zero-shot",
    examples: Location | None = None,
    threshold: float | None = None,
    validation: Location | None = None,
    trials: int = 1,
    sample: int | None = None,
    rotate_options: bool = False,
    size: int | None = None,
    seed: int = 0,
    max_tokens: int | None = None,
    temperature: float | None = None,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
    dry_run: bool = False,
    journal: Location | None = None,
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> pd.DataFrame:
    """One row for each format, counting what this call asked; `stored` counts what it found done.

    `questions` is a file, a folder or "elementary". `where` says where the model is: `base_url`, `local` and
    the other arguments of `open_backend`. `attrs["notes"]` has what the user should know, and
    `attrs["prompt"]` has the first prompt.
    """
    how, elementary = find_method(method), os.fspath(questions) == ELEMENTARY
    _check_numbers(trials=trials, sample=sample, size=size, max_tokens=max_tokens)
    _check_method(how, examples, threshold, validation, temperature)
    if elementary and (how.name != "zero-shot" or temperature):
        raise LeaderboardError(
            "the elementary tasks are zero-shot and greedy: drop --method and --temperature"
        )
    if size and not elementary:
        raise LeaderboardError(
            "--size is for the elementary tasks; for some of a file's questions use --sample"
        )
    notes: list[str] = []

    def read(path: Location) -> list[Question]:
        return read_questions(path, columns, note=notes.append)

    limit = max_tokens or (tasks.MAX_NEW_TOKENS if elementary else MAX_TOKENS)
    planner = Planner(
        tasks.generate(size or _SIZE, seed) if elementary else read(questions),
        how,
        Sampling(limit, temperature, seed, threshold=voting.THRESHOLD if threshold is None else threshold),
        examples=None if examples is None else read(examples),
        validation=None if validation is None else read(validation),
        sample=sample,
        trials=trials,
        rotate_options=rotate_options,
        verbatim=elementary,
        notes=notes,
    )
    database, name = Database(db), (name or "").strip() or model.strip()
    benchmark = (benchmark or "").strip() or (
        ELEMENTARY if elementary else stem(Path(questions).expanduser())
    )
    key = RunKey(benchmark, facts.renames(database).get(name, name), "mcq", how.name, label.strip())
    whole = [planner.plan(key._replace(format=each)) for each in _formats(planner, format, questions)]

    backend = open_backend(model, **where)
    recorded = backend.settings | ({"size": size or _SIZE} if elementary else {})
    whole = [changed(plan, settings=plan.settings | recorded) for plan in whole if plan.items]
    plans = whole if replace else [resuming.remaining(database, plan) for plan in whole]
    waiting = [plan for plan in plans if plan.items]
    if not waiting:
        notes.append("All of it is stored already. To ask again, use --label NAME, --trials N or --replace.")

    if dry_run:
        results = [asdict(rehearsal.rehearse(plan)) for plan in plans]
    else:
        job = ("run", Path(questions).name, key, format, sample, backend.identity, replace)
        log = Journal(Path(journal)) if journal else Journal.beside(database.path, *job)
        calls = sum(len(plan.items) + len(plan.validation) for plan in waiting) * how.calls
        runner = Runner(database, backend, log, progress or (lambda *_: None), calls, replace, notes)
        results = [asdict(runner.carry_out(plan)) for plan in plans]
        notes += _advice(results, runner.first_failure)
        if adjusted := backend.settings.get("adjusted"):
            notes.append(f"The server refused a parameter, so the run records a change: {adjusted}.")
        # A conversation that failed part-way still has its earlier turns in the journal.
        if not journal and not (runner.first_failure and how.calls > 1):
            log.discard()
    return _report(whole, plans, results, notes)


def _check_numbers(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise LeaderboardError(f"--{name.replace('_', '-')} {number}: give 1 or more")


def _check_method(
    method: Method,
    examples: Location | None,
    threshold: float | None,
    validation: Location | None,
    temperature: float | None,
) -> None:
    if examples is not None and not method.shots:
        raise LeaderboardError("--examples is for K-shot: add a method such as --method 5-shot")
    if not method.chains and (threshold is not None or validation is not None):
        raise LeaderboardError(
            "--threshold and --validation are for cot@K: add a method such as --method cot@8"
        )
    if threshold is not None and validation is not None:
        raise LeaderboardError("--validation chooses the threshold: give it or --threshold, not both")
    if threshold is not None and not 0 <= threshold <= 1:
        raise LeaderboardError(
            f"--threshold {threshold:g}: give a share of the votes from 0 to 1, such as 0.6"
        )
    if temperature is not None and not 0 <= temperature < math.inf:
        raise LeaderboardError(f"--temperature {temperature:g}: give 0 or more")


def _formats(planner: Planner, format: Format | None, source: Location) -> list[Format]:
    if format not in (None, "mcq", "open"):
        raise LeaderboardError(f"--format {format}: choose mcq or open")
    has_choices = any(question.choices for question in planner.questions)
    if not has_choices and (format == "mcq" or planner.rotate_options):
        flag = "--format mcq" if format == "mcq" else "--rotate-options"
        raise LeaderboardError(
            f"{source}: no question has choices; drop {flag}, or name them with --map choices=..."
        )
    if format == "open" and planner.rotate_options:
        raise LeaderboardError(
            "the open format shows no options to rotate: drop --format open or --rotate-options"
        )
    return [format] if format else ["mcq", "open"] if has_choices else ["open"]


def _advice(results: list[dict[str, int]], failure: str | None) -> list[str]:
    notes = []
    if failed := sum(result["failed"] for result in results):
        notes.append(
            f"Unscored, as a call failed: {count(failed, 'response')}. The same command asks again. "
            f"The first failure: {failure}"
        )
    if truncated := sum(result["truncated"] for result in results):
        notes.append(
            f"Cut off before any answer, and so wrong: {truncated:,}. A higher --max-tokens may help."
        )
    return notes


def _report(
    whole: list[Plan], plans: list[Plan], results: list[dict[str, int]], notes: list[str]
) -> pd.DataFrame:
    frame = pd.DataFrame(
        {
            **plan.key._asdict(),
            "responses": len(full.items),
            "stored": len(full.items) - len(plan.items),
            **result,
        }
        for full, plan, result in zip(whole, plans, results, strict=True)
    )
    prompt = next((rehearsal.first_prompt(plan)[-1]["content"] for plan in plans if plan.items), None)
    frame.attrs = {"notes": list(dict.fromkeys(notes)), "prompt": prompt}
    return frame
