"""`run`: from a question file and a model to a place on the board."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

import pandas as pd

from leaderboard.actions.outcome import Outcome, public
from leaderboard.actions.run import resuming
from leaderboard.actions.run.plan import Planner, read_votes
from leaderboard.actions.run.runner import TOKENS, Runner
from leaderboard.errors import LeaderboardError, check_names, check_positive, option
from leaderboard.formats.files.names import stem
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.grading import elementary as tasks
from leaderboard.models.asking import Asker, cost_noted_on_stop, open_backend
from leaderboard.models.backend import Where
from leaderboard.models.endpoint import ExtraBody
from leaderboard.models.journal import Journal
from leaderboard.models.methods import VOTE_THRESHOLD, Method, Sampling, find_method
from leaderboard.paths import Location
from leaderboard.records import Format, Progress, Question, RunKey
from leaderboard.store import facts
from leaderboard.store.database import Database

ELEMENTARY = "elementary"
MAX_TOKENS = 1024
_SIZE = 40


def run_and_report(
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
    reasoning_effort: str | None = None,
    extra_body: ExtraBody = None,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
    dry_run: bool = False,
    journal: Location | None = None,
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> Outcome:
    """One row for each format, counting what this call asked; `stored` counts what it found done.

    `questions` is a file, a folder or "elementary". `extra_body` is a dict or its JSON text. `where` says where
    the model is, with `base_url`, `local` and the other keywords of the command's flags. `cost` is in US dollars,
    and like the tokens is missing where unknown; a dry run gives `min_cost` and `max_cost`. `attrs["notes"]` has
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
    notes: list[str] = []

    def read(path: Location) -> list[Question]:
        return read_questions(path, columns, note=notes.append)

    limit = max_tokens or (tasks.MAX_NEW_TOKENS if elementary else MAX_TOKENS)
    planner = Planner(
        tasks.generate(size or _SIZE, seed) if elementary else read(questions),
        how,
        Sampling(limit, temperature, seed, threshold=VOTE_THRESHOLD if threshold is None else threshold),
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
    formats = _formats(planner, format, questions)
    backend = open_backend(model, reasoning_effort=reasoning_effort, extra_body=extra_body, **where)
    recorded = backend.settings | ({"size": size or _SIZE} if elementary else {})
    plans = [planner.plan(key._replace(format=each), recorded) for each in formats]
    plans = [plan if replace else resuming.remaining(database, plan) for plan in plans if plan.items]
    if not any(plan.items for plan in plans):
        again = f"{option('label')} NAME, {option('trials')} N or {option('replace')}"
        notes.append(f"All of it is stored already. To ask again, use {again}.")

    job = ("run", Path(questions).name, key, format, sample, backend.identity, replace)
    log = Journal.of_job(journal, database.path, *job)
    asker = Asker(backend, log, dry_run, None if max_tokens else limit, has_effort=not where.get("local"))
    with cost_noted_on_stop([asker]):
        counts = Runner(database, asker, progress or (lambda *_: None), replace, notes).run(plans)
    table = pd.DataFrame(
        plan.key._asdict() | {"responses": len(plan.items) + plan.stored, "stored": plan.stored} | each
        for plan, each in zip(plans, counts, strict=True)
    )
    table = table.astype({name: "Int64" for name in TOKENS if name in table and table[name].hasnans})
    return Outcome(table, notes, next((plan.first_prompt for plan in plans if plan.items), None))


run = public("run", run_and_report)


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


def _formats(planner: Planner, format: Format | None, source: Location) -> list[Format]:
    check_names("format", [format] if format is not None else [], ["mcq", "open"])
    has_choices, rotate = any(question.choices for question in planner.questions), option("rotate_options")
    if not has_choices and (format == "mcq" or planner.rotate_options):
        given = f"{option('format')} mcq" if format == "mcq" else rotate
        raise LeaderboardError(
            f"{source}: no question has choices; drop {given}, or name them with {option('columns')} choices=..."
        )
    if format == "open" and planner.rotate_options:
        raise LeaderboardError(f"the open format shows no options: drop {option('format')} open or {rotate}")
    return [format] if format else ["mcq", "open"] if has_choices else ["open"]
