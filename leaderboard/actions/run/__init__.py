"""`run`: from a question file and a model to a place on the board."""

import math
import os
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Unpack

import pandas as pd

from leaderboard.actions.outcome import Outcome, public
from leaderboard.actions.run import resuming
from leaderboard.actions.run.judging import Judging, judges_place, open_judge
from leaderboard.actions.run.plan import Plan, Planner, read_votes
from leaderboard.actions.run.question_sets import (
    ELEMENTARY,
    OsqBench,
    elementary_set,
    find_questions,
    is_downloaded,
)
from leaderboard.actions.run.runner import TOKENS, Runner
from leaderboard.errors import LeaderboardError, check_names, check_positive, option, spelled
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.grading import elementary as tasks
from leaderboard.grading.judge.prompts import DEFAULT
from leaderboard.models.asking import ROOM, Asker, cost_noted_on_stop, open_backend
from leaderboard.models.backend import Where
from leaderboard.models.endpoint import ExtraBody
from leaderboard.models.journal import Journal
from leaderboard.models.methods import SAMPLING_TEMPERATURE, VOTE_THRESHOLD, Method, Sampling, find_method
from leaderboard.paths import Location
from leaderboard.records import Format, Progress, Question, RunKey
from leaderboard.store import facts
from leaderboard.store.database import Database

MAX_TOKENS = 1024
_SIZE = 40
_NO_JUDGE = (
    "Many of these gold answers are whole sentences, so the rules cannot settle many open answers, and the open "
    f"score will be provisional. {option('judge')} MODEL settles them, now or later, without asking the model again."
)


def run_and_report(
    questions: Location,
    *,
    model: str,
    db: Location | None = None,
    source: Location | None = None,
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
    reasoning_effort: str | None = None,
    extra_body: ExtraBody = None,
    judge: str | None = None,
    judge_base_url: str | None = None,
    judge_api_key_env: str | None = None,
    judge_local: bool = False,
    judge_prompt: Location = DEFAULT,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
    dry_run: bool = False,
    journal: Location | None = None,
    progress: Progress | None = None,
    warn: Callable[[str], object] = warnings.warn,
    **where: Unpack[Where],
) -> Outcome:
    """Ask a model, and store its graded answers. Returns a row for each format, counting what this call asked.

    `questions` is a file, a folder, "hf://datasets/OWNER/NAME/PATH", "osq-bench" or "elementary"; `source` is a
    local copy of what would be downloaded. `extra_body` is a dict or its JSON text. `where` says where the model is,
    with `base_url`, `local` and the other keywords of the command's flags. A `judge` settles the open answers that
    the rules are unsure of. `warn` is told, before any call, what the user might want to stop for.

    `stored` counts what was found done. `cost` and `judge_cost` are in US dollars, and like the tokens are missing
    where unknown; a dry run gives `min_cost`, `max_cost`, `judge_calls` and `judge_max_cost`. `attrs["notes"]` has
    what the user should know, and `attrs["prompt"]` has the first prompt.
    """
    how, elementary = find_method(method, read_votes), os.fspath(questions) == ELEMENTARY
    check_positive(trials=trials, sample=sample, size=size, max_tokens=max_tokens)
    if mistake := _mistake(how, examples, threshold, validation, temperature):
        raise LeaderboardError(mistake)
    if elementary and (how.name != "zero-shot" or temperature):
        given = f"{option('method')} and {option('temperature')}"
        raise LeaderboardError(f"the elementary tasks are zero-shot and greedy: drop {given}")
    if size and not elementary:
        raise LeaderboardError(f"{option('size')} is for the elementary tasks: use {option('sample')}")
    if source is not None and not is_downloaded(questions):
        raise LeaderboardError(
            f"{option('source')} takes the place of a download, and {questions} needs none: drop it"
        )
    if not judge and (judge_base_url or judge_api_key_env or judge_local or judge_prompt != DEFAULT):
        raise LeaderboardError(f"these options are for a judge: name its model with {option('judge')} MODEL")
    notes: list[str] = []
    progress = progress or (lambda *_: None)
    read = partial(read_questions, columns=columns, note=notes.append, needs_pictures=True)
    if trials > 1 and temperature is None and not elementary:
        temperature = SAMPLING_TEMPERATURE
        notes.append(
            f"The trials are sampled at temperature {temperature}; {option('temperature')} sets another."
        )

    cap = max_tokens or (tasks.MAX_NEW_TOKENS if elementary else MAX_TOKENS)
    size = size or _SIZE
    asked = elementary_set(size, seed) if elementary else find_questions(questions, source, read, progress)
    if any(question.pictures for question in asked.questions):
        if where.get("local"):
            raise LeaderboardError(
                f"{option('local')} cannot show a model these questions' pictures: serve it, and give "
                f"{option('base_url')}; or ask without them, with {option('columns')} image=-"
            )
        if dry_run:
            notes.append(
                "The estimate leaves out the pictures, whose tokens each server counts in its own way."
            )
    planner = Planner(
        asked,
        how,
        Sampling(cap, temperature, seed, threshold=VOTE_THRESHOLD if threshold is None else threshold),
        examples=None if examples is None else read(examples),
        validation=None if validation is None else read(validation),
        sample=sample,
        trials=trials,
        rotate_options=rotate_options,
        as_written=set() if format else _mixed_datasets(asked.questions),
        larger_cap=None if max_tokens or elementary else ROOM * cap,
        notes=notes,
    )
    database, name = Database(db), (name or "").strip() or model.strip()
    benchmark = (benchmark or "").strip() or asked.name
    key = RunKey(benchmark, facts.renames(database).get(name, name), "mcq", how.name, label.strip())
    formats = _formats(planner, format, questions)
    backend = open_backend(model, reasoning_effort=reasoning_effort, extra_body=extra_body, **where)
    whole = [planner.plan(key._replace(format=each), backend.settings) for each in formats]
    plans = _unfinished(database, whole, replace, notes)
    opened, judging = next((plan for plan in plans if plan.key.format == "open"), None), None
    if judge:
        if opened is None:
            raise LeaderboardError(f"{option('judge')} settles open answers, and none is asked for: drop it")
        place = judges_place(where, judge_base_url, judge_api_key_env, judge_local)
        grader = open_judge(database, opened.key, judge, judge_prompt, place, journal, dry_run)
        judging = Judging(database, grader, opened, notes, beside_model=not (judge_base_url or judge_local))
    elif isinstance(asked, OsqBench) and opened and opened.items:
        warn(spelled(_NO_JUDGE))

    job = ("run", Path(questions).name, key, format, sample, backend.identity, replace)
    asker = Asker(backend, Journal.of_job(journal, database.path, [key], *job), dry_run, planner.larger_cap)
    judged = judging.plan.key if judging else None
    runner = Runner(database, asker, progress, replace, notes, asked.facts(benchmark), judged)
    with cost_noted_on_stop([asker, judging.judge.asker] if judging else [asker]):
        if judging and any(plan.items for plan in plans):
            judging.check_reachable()
        counts = runner.run(plans)
        if judging:
            counts[-1] |= judging.estimate(with_stored=not replace) if dry_run else judging.settle(progress)
    if not dry_run:
        runner.discard_journal(how)  # only now, or a stop while judging would have `replace` ask again
    table = pd.DataFrame(
        plan.key._asdict() | {"responses": len(plan.items) + plan.stored, "stored": plan.stored} | each
        for plan, each in zip(plans, counts, strict=True)
    )
    table = table.astype(
        {name: "Int64" for name in (*TOKENS, "judge_calls") if name in table and table[name].hasnans}
    )
    return Outcome(table, notes, next((plan.first_prompt for plan in plans if plan.items), None))


run = public("run", run_and_report)


def _unfinished(db: Database, plans: list[Plan], replace: bool, notes: list[str]) -> list[Plan]:
    """The plans that have questions, without the responses that are stored."""
    if not (plans := [plan for plan in plans if plan.items]):
        raise LeaderboardError(f"each of these questions needs its choices: drop {option('format')} open")
    plans = plans if replace else [resuming.remaining(db, plan) for plan in plans]
    if not any(plan.items for plan in plans):
        notes.append(
            f"Every reply is stored already. To ask again, use {option('label')} NAME or {option('replace')}."
        )
    return plans


def _mistake(
    method: Method,
    examples: Location | None,
    threshold: float | None,
    validation: Location | None,
    temperature: float | None,
) -> str | None:
    if examples is not None and not method.shots:
        return f"{option('examples')} is for K-shot: add a method such as {option('method')} 5-shot"
    if not method.chains and (threshold is not None or validation is not None):
        given = option("threshold" if validation is None else "validation")
        return f"{given} is for cot@K: add a method such as {option('method')} cot@8"
    if threshold is not None and validation is not None:
        return f"{option('validation')} chooses the threshold: give it or {option('threshold')}, not both"
    if threshold is not None and not 0 <= threshold <= 1:
        return f"{option('threshold')} {threshold:g}: give a share of the votes from 0 to 1, such as 0.6"
    if temperature is not None and not 0 <= temperature < math.inf:
        return f"{option('temperature')} {temperature:g}: give 0 or more"
    return None


def _mixed_datasets(questions: list[Question]) -> set[str]:
    """Those in which only some questions have choices."""
    return {q.dataset for q in questions if q.choices} & {q.dataset for q in questions if not q.choices}


def _formats(planner: Planner, format: Format | None, source: Location) -> list[Format]:
    check_names("format", [format] if format is not None else [], ["mcq", "open"])
    has_choices, rotate = (
        any(question.choices for question in planner.source.questions),
        option("rotate_options"),
    )
    if not has_choices and (format == "mcq" or planner.rotate_options):
        given = f"{option('format')} mcq" if format == "mcq" else rotate
        raise LeaderboardError(
            f"{source}: no question has choices; drop {given}, or name them with {option('columns')} choices=..."
        )
    if format == "open" and planner.rotate_options:
        raise LeaderboardError(f"the open format shows no options: drop {option('format')} open or {rotate}")
    return [format] if format else ["mcq", "open"] if has_choices else ["open"]
