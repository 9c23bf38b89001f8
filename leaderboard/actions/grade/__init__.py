"""Grade stored runs, by rules or by judges. A new verdict never overwrites an earlier one."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.grade.graders import (
    AskedJudge,
    Grader,
    Rules,
    Stored,
    check_unchanged,
    judge_settings,
)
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
from leaderboard.models.journal import Journal
from leaderboard.paths import Location
from leaderboard.records import REVIEW, RULES, Progress, Response, RunKey, Verdict, latest_verdicts
from leaderboard.scales import Scale
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.editing import add_settings
from leaderboard.store.queries.grader_marks import earlier_replies
from leaderboard.store.verdicts import add_verdicts, set_primary
from leaderboard.text import count
from leaderboard.view import Names, Selection, view_of

_COUNTS = ["responses", "added", "correct", "wrong", "unscored", "differ", "unsure", "partial"]
_ONLY_UNSURE = "+unsure"
_BATCH_CHARACTERS = 32 << 20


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
            whole = each.grader.removesuffix(_ONLY_UNSURE)
            names = [whole, whole + _ONLY_UNSURE]
            if earlier := earlier_replies(database, names, each.model):
                for name in names:
                    check_unchanged(database, name, judge_settings(backend))
            job = ("grade", each.grader, backend.identity, runs.run_id.tolist(), selection.datasets)
            log = Journal.of_job(journal, database.path, *job)
            default_cap = None if max_tokens else each.template.max_tokens
            asker = Asker(backend, log, dry_run, default_cap, has_effort=not where.get("local"))
            askers.append(asker)
            yield AskedJudge(each.grader, each, asker, earlier)
            if not dry_run:
                log.discard()
        if not judges:
            yield _without_model(grader, runs, primary, rating)

    rows, notes, first_prompt = [], [], None
    with cost_noted_on_stop(askers):
        for each in graders():
            job = _Job(database, each, runs, selection.datasets or (), dry_run)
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
    suffix = "+rating" * bool(scale) if prompt == DEFAULT else f"+{Path(prompt).stem}"
    suffix += _ONLY_UNSURE * only_unsure
    return [Judge(grader or f"{PREFIX}{name}{suffix}", name, template, only_unsure) for name in models]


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


@dataclass
class _Job:
    """One grader on some runs."""

    db: Database
    grader: Grader
    runs: pd.DataFrame
    datasets: Sequence[str]
    dry_run: bool
    notes: list[str] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)  # the reasons for `unjudged`

    def __post_init__(self) -> None:
        self.primaries = {reads.run_key(run): str(run.primary_grader) for run in self.runs.itertuples()}
        self.counts: dict[RunKey, Counter[str]] = {key: Counter() for key in self.primaries}

    def run(self, progress: Progress) -> None:
        sizes = reads.response_counts(self.db)
        total, done = sum(sizes.get(run_id, 0) for run_id in self.runs.run_id), 0
        for batch, read in self._batches():

            def report(part: int, whole: int, start: int = done, end: int = read) -> None:
                status = self.grader.asker.status if isinstance(self.grader, AskedJudge) else ""
                reached = start + (end - start) * part // max(whole, 1)
                progress(f"Grading by {self.grader.name}{status}", reached, total)

            graded = zip(batch, self.grader.grade(batch, report), strict=True)
            new = [(r.id, v) for r, v in graded if self._count(r, v) and v and r.id is not None]
            if not self.dry_run:
                if not done:
                    self._record_settings()
                add_verdicts(self.db, new)
            report(1, 1)
            done = read

    def finish(self, primary: bool) -> list[dict[str, Any]]:
        name, rows = self.grader.name, []
        for run_id, (key, before) in zip(self.runs.run_id.tolist(), self.primaries.items(), strict=True):
            counts, now = self.counts[key], before
            if primary and before != name and not self.dry_run:
                if counts["correct"] + counts["wrong"] + counts["partial"]:
                    set_primary(self.db, run_id, now := name)
                else:
                    self.notes.append(f"{key}: {name} scored nothing, so {before} stays the primary grader.")
            if before == name and counts["differ"] and not self.dry_run:
                self.notes.append(
                    f"{key}: the board changed, as {name} reversed {count(counts['differ'], 'verdict')}."
                )
            rows.append(
                {**key._asdict(), "grader": name, **{c: counts[c] for c in _COUNTS}, "primary": now == name}
            )
        self.notes += [
            f"{name} left {number:,} unjudged: {why}" for why, number in self.failures.most_common(3)
        ]
        return rows

    def _record_settings(self) -> None:
        if isinstance(self.grader, AskedJudge):
            name, settings = self.grader.name, judge_settings(self.grader.asker.backend)
            for run_id, stored in zip(self.runs.run_id, map(json.loads, self.runs.settings), strict=True):
                if stored.get(name, {}) != settings:
                    add_settings(self.db, run_id, {name: settings})

    def _batches(self) -> Iterator[tuple[list[Response], int]]:
        """Each with the number of responses read so far. A batch spans runs, which keeps a back end busy."""
        batch: list[Response] = []
        read = size = 0
        for run_id in self.runs.run_id:
            for response in reads.iter_responses(self.db, run_id):
                read += 1
                if self.datasets and response.dataset not in self.datasets:
                    continue
                prompt = response.prompt if len(response.gold) > 1 else None  # it may ask for several options
                batch.append(replace(response, prompt=prompt, examples=None))
                size += len(response.response or "") + len(response.question or "")
                if len(batch) == self.grader.batch_size or size > _BATCH_CHARACTERS:
                    yield batch, read
                    batch, size = [], 0
        yield batch, read

    def _count(self, response: Response, verdict: Verdict | None) -> bool:
        """Count the verdict in its run's row, and say whether it is new."""
        counts = self.counts[response.run]
        counts["responses"] += 1
        if verdict is None:
            counts["unscored"] += isinstance(self.grader, Stored)  # any other None is a dry run's
            return False
        outcomes = {True: "correct", False: "wrong", None: "partial" if verdict.is_partial else "unscored"}
        counts[outcomes[verdict.correct]] += 1
        counts["unsure"] += verdict.sure is False
        if verdict.status == "unjudged":
            self.failures[verdict.reason or ""] += 1
        latest = latest_verdicts(response)
        counted = latest.get(self.primaries[response.run])
        if counted and None not in (counted.score, verdict.score):
            counts["differ"] += counted.passes != verdict.passes
        before = latest.get(verdict.grader)
        is_new = before is None or replace(before, time=verdict.time) != verdict
        counts["added"] += is_new
        return is_new
