"""Grade stored runs, by rules or by judges. A new verdict never overwrites an earlier one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.grade.graders import AskedJudge, Grader, Rules, Stored, judge_name
from leaderboard.actions.grade.job import Job
from leaderboard.actions.outcome import Outcome, public
from leaderboard.actions.selection import resolve, select_runs
from leaderboard.analysis.scope import graders_of
from leaderboard.errors import LeaderboardError, check_names, check_positive, option
from leaderboard.grading import function
from leaderboard.grading.exact import EXACT, grade_exactly
from leaderboard.grading.judge.grader import PREFIX, Judge
from leaderboard.grading.judge.prompts import DEFAULT, load_template
from leaderboard.models.asking import Asker, cost_noted_on_stop, open_backend
from leaderboard.models.backend import Where
from leaderboard.models.endpoint import ExtraBody
from leaderboard.paths import Location
from leaderboard.records import REVIEW, RULES, Progress
from leaderboard.scales import Scale
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import Names, Selection, view_of


class _Options(Selection, Where):
    pass


def grade_and_report(
    *,
    db: Location | None = None,
    grader: str | None = None,
    judge: Names = None,
    prompt: Location = DEFAULT,
    scale: str | None = None,
    max_tokens: int | None = None,
    reasoning_effort: str | None = None,
    extra_body: ExtraBody = None,
    primary: bool = False,
    only_unsure: bool = False,
    journal: Location | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    **options: Unpack[_Options],
) -> Outcome:
    """One row for each run and grader. `options` are the filters, and where the judges are, as for `run`.

    `differ` counts the verdicts that contradict the run's primary grader as it stood before.
    `grader` may be `rules`, `exact`, or `python:FILE` for a file with `def grade(question, gold, response)`.
    With `only_unsure` a judge is asked only where the rules are unsure, and their verdict is taken elsewhere.
    With a `scale`, such as "1:10", the judge or the function gives a rating on it.
    `attrs["notes"]` has what the user should know; after a dry run, `attrs["prompt"]` has the first prompt.
    """
    database = Database(db)
    filters: dict[str, Any] = dict(options)
    where = {name: filters.pop(name) for name in Where.__annotations__ if name in filters}
    selection = resolve(database, view_of(filters, Selection))
    runs = select_runs(database, selection)
    if runs.empty:
        raise LeaderboardError("no run matches all of these filters; `leaderboard rank` lists the runs")
    placed = bool(where.get("local") or where.get("base_url") or reasoning_effort or extra_body)
    rating = None if scale is None else Scale.parse(scale)
    judges = _judges(grader, judge, prompt, max_tokens, only_unsure, placed, rating)
    if rating and (only_unsure or not (judges or (grader or "").startswith(function.PREFIX))):
        raise LeaderboardError(
            f"{option('scale')} is for a grader that rates every response: give {option('judge')} MODEL "
            f"without {option('only_unsure')}, or {option('grader')} {function.PREFIX}FILE"
        )
    if primary and len(judges) > 1:
        raise LeaderboardError(
            f"a run has one primary grader: give {option('primary')} with a single {option('judge')}"
        )
    if primary and selection.datasets:
        raise LeaderboardError(
            f"a primary grader covers the whole of a run: give {option('primary')} without {option('dataset')}"
        )

    askers: list[Asker] = []

    def graders() -> Iterator[Grader]:
        """One at a time, so that only one local judge's weights are in memory."""
        for each in judges:
            backend = open_backend(
                each.model, reasoning_effort=reasoning_effort, extra_body=extra_body, **where
            )
            job = (runs.run_id.tolist(), selection.datasets)
            asked = AskedJudge.at(
                backend,
                each,
                database,
                journal,
                reads.run_keys(runs),
                job,
                dry_run,
                cap_stands=bool(max_tokens),
            )
            askers.append(asked.asker)
            yield asked
            if not dry_run:
                asked.asker.journal.discard()
        if not judges:
            yield _without_model(grader, runs, primary, rating)

    rows, notes, first_prompt = [], [], None
    with cost_noted_on_stop(askers):
        for each in graders():
            job = Job(database, each, runs, selection.datasets or (), dry_run)
            job.run(progress or (lambda *_: None))
            if isinstance(each, AskedJudge) and not (each.earlier or only_unsure):
                each.asker.check_answered()
            rows += job.finish(primary)
            notes += job.notes
            if isinstance(each, AskedJudge):
                if dry_run:
                    notes.append(f"{each.name} would be asked {count(each.asker.estimate.calls, 'time')}.")
                    first_prompt = first_prompt or each.asker.first_prompt
                notes += each.asker.notes()
    return Outcome(pd.DataFrame(rows), notes, first_prompt)


grade = public("grade", grade_and_report)


def _judges(
    grader: str | None,
    judge: Names,
    prompt: Location,
    max_tokens: int | None,
    only_unsure: bool,
    placed: bool,
    scale: Scale | None,
) -> list[Judge]:
    models = [judge] if isinstance(judge, str) else list(dict.fromkeys(judge or ()))
    if not models:
        if placed or only_unsure or max_tokens is not None or prompt != DEFAULT:
            raise LeaderboardError(
                f"these options are for a judge: name its model with {option('judge')} MODEL"
            )
        return []
    if grader and (len(models) > 1 or not grader.startswith(PREFIX) or grader == PREFIX):
        flag = option("grader")
        raise LeaderboardError(
            f"{flag} {grader}: beside {option('judge')} it names one judge, as in {flag} {PREFIX}strict"
        )
    check_positive(max_tokens=max_tokens)
    template = load_template(str(prompt), scale)
    template = replace(template, max_tokens=max_tokens or template.max_tokens)
    return [
        Judge(grader or judge_name(name, prompt, bool(scale), only_unsure), name, template, only_unsure)
        for name in models
    ]


def _without_model(grader: str | None, runs: pd.DataFrame, primary: bool, scale: Scale | None) -> Grader:
    if grader == RULES or (grader is None and not primary):
        return Rules()
    if grader == EXACT:
        return Rules(EXACT, grade_exactly)
    if grader is None:
        raise LeaderboardError(
            f"say which grader becomes primary, with {option('grader')} or {option('judge')}"
        )
    if grader == REVIEW:
        raise LeaderboardError(
            f"reviews already count ahead of the primary grader; name another with {option('grader')}"
        )
    known = graders_of(runs)
    if grader.startswith(function.PREFIX):
        path = Path(grader.removeprefix(function.PREFIX)).expanduser()
        if path.exists() or not (primary and grader in known):
            own = function.load_function(path, scale)
            return Rules(own.name, own)
    if grader.startswith("judge") and (grader not in known or not primary):
        raise LeaderboardError(
            f"{option('grader')} {grader}: name the judge's model with {option('judge')} MODEL"
        )
    check_names("grader", [grader], [RULES, EXACT, f"{function.PREFIX}FILE", *known])
    if not primary:
        raise LeaderboardError(
            f"{grader} cannot grade again; add {option('primary')} to make its verdicts count"
        )
    return Stored(grader)
