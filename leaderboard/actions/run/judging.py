"""`run --judge`: `grade --only-unsure --primary` on the open run, as part of the same command."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from leaderboard.actions.grade.graders import AskedJudge, judge_name
from leaderboard.actions.grade.job import Job
from leaderboard.actions.run import resuming
from leaderboard.actions.run.plan import Plan
from leaderboard.actions.run.runner import verdict_counts
from leaderboard.errors import LeaderboardError, option, spelled
from leaderboard.grading.judge.grader import Judge
from leaderboard.grading.judge.prompts import load_template
from leaderboard.models.asking import open_backend
from leaderboard.models.backend import Reply, Where
from leaderboard.models.methods import Answer
from leaderboard.models.spending import Bill
from leaderboard.paths import Location
from leaderboard.records import Progress, RunKey
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count


def judges_place(where: Where, base_url: str | None, api_key_env: str | None, local: bool) -> Where:
    """Where the judge is: beside the model, unless it is given a place. The model's key goes nowhere else."""
    place = where | {"revision": None}
    if local and (base_url or api_key_env):
        raise LeaderboardError(
            f"{option('judge_local')} needs no server: drop it, or the judge's address and key"
        )
    if local:
        return place | {"local": True, "base_url": None, "api_key_env": None}
    if base_url or api_key_env:
        base_url = base_url or where.get("base_url")
        return place | {"local": False, "dtype": None, "base_url": base_url, "api_key_env": api_key_env}
    return place


def open_judge(
    db: Database,
    key: RunKey,
    model: str,
    prompt: Location,
    place: Where,
    journal: Location | None,
    dry_run: bool,
) -> AskedJudge:
    judge = Judge(judge_name(model, prompt, False, True), model, load_template(str(prompt)), only_unsure=True)
    with _about_the_judge():
        return AskedJudge.at(open_backend(model, **place), judge, db, journal, [key], [key], dry_run)


@contextmanager
def _about_the_judge(*notes: str) -> Iterator[None]:
    """Makes an error name the judge's own options, and not the model's."""
    try:
        yield
    except LeaderboardError as error:
        message = error.message
        for keyword in ("base_url", "api_key_env", "local"):
            message = message.replace(option(keyword), option(f"judge_{keyword}"))
        error.args = (f"the judge: {message}",)
        for note in notes:
            error.add_note(spelled(note))
        raise


@dataclass
class Judging:
    """A judge's work on the open run of one command."""

    db: Database
    judge: AskedJudge
    plan: Plan
    notes: list[str]
    beside_model: bool

    def check_reachable(self) -> None:
        """Try the judge, so that a wrong name, address or key shows before the model's calls are paid for."""
        beside = f"Without {option('judge_base_url')}, the judge is asked where the model is."
        with _about_the_judge(f"The model was not asked. {beside if self.beside_model else ''}".rstrip()):
            self.judge.asker.check_reachable()

    def estimate(self, with_stored: bool) -> dict[str, Any]:
        """The most that it could be asked: about the stored answers that are unsure, and every new one."""
        asker = self.judge.asker
        if with_stored and len(run := self._run()):
            Job(self.db, self.judge, run, (), dry_run=True).run(lambda *_: None)
        # No reply is known yet, so each stands in as one of a few words that is like no other.
        answers = (
            Answer([], Reply(f"The answer of reply number {n}.", {})) for n in range(len(self.plan.items))
        )
        responses = list(map(self.plan.graded, self.plan.items, answers))
        replace(self.judge, judge=replace(self.judge.judge, only_unsure=False)).grade(
            responses, lambda *_: None
        )
        calls = count(asker.estimate.calls, "time")
        self.notes.append(
            f"{self.judge.name} would be asked {calls} at most, if the rules are unsure of every new answer."
        )
        self.notes += [f"The judge: {note}" for note in asker.notes()]
        return {"judge_calls": asker.estimate.calls, "judge_max_cost": asker.estimate.max_cost}

    def settle(self, progress: Progress) -> dict[str, Any]:
        """Judge the unsure answers, and make the judge primary. Returns the counts that this changes."""
        asker, job = self.judge.asker, Job(self.db, self.judge, self._run(), (), dry_run=False)
        with _about_the_judge("The model's replies are stored, so the same command resumes."):
            job.run(progress)
            if not self.judge.earlier:
                asker.check_answered()
        job.finish(primary=True)
        asker.journal.discard()
        asked, counts, judged = {item.key for item in self.plan.items}, Counter[str](), Counter[bool | None]()
        versions = set()
        for response in reads.iter_responses(self.db, job.runs.run_id.iloc[0]):
            verdict = response.counted
            versions.add((response.usage or {}).get("model_version"))
            judged[verdict.correct] += bool(verdict.judge_model)
            if (response.dataset, response.question_id, response.variant, response.trial) in asked:
                counts.update(verdict_counts(verdict))
        self.notes.append(
            f"{self.judge.name} is the open run's grader. Of the {count(judged.total(), 'answer')} that the rules "
            f"are unsure of, it accepts {judged[True]:,} and rejects {judged[False]:,}."
        )
        # Some servers answer with the model that they have loaded, whatever name they are asked for.
        self.notes += [
            f"The model may have judged itself: its replies and the judge's both came from {version}."
            for version in versions & asker.versions
            if version
        ]
        self.notes += [*job.notes, *(f"The judge: {note}" for note in asker.notes())]
        changed = {name: counts[name] for name in ("correct", "wrong", "no_answer", "truncated")}
        return changed | {"judge_cost": asker.bill.since(Bill())}

    def _run(self) -> pd.DataFrame:
        return resuming.stored_run(self.db, self.plan.key)
