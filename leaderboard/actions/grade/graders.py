"""The graders that `grade` can apply to a batch of stored responses."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from leaderboard.errors import LeaderboardError, option
from leaderboard.grading.judge.grader import ONLY_UNSURE, PREFIX, Judge
from leaderboard.grading.judge.prompts import DEFAULT
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.models.asking import NOT_ASKED, ROOM, Asker
from leaderboard.models.backend import Backend, Progress
from leaderboard.models.journal import Journal
from leaderboard.paths import Location
from leaderboard.records import RULES, Response, RunKey, Verdict, latest_verdicts
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries.grader_marks import earlier_replies, prompt_key


@dataclass
class Rules:
    """A grader that needs no model: the rules, `exact`, or the user's function."""

    name: str = RULES
    verdict: Callable[[Response], Verdict] | None = None  # default: the rules
    batch_size: ClassVar[int] = 20_000  # responses between two writes to the database

    def grade(self, responses: Sequence[Response], progress: Progress) -> list[Verdict]:
        verdicts, verdict = [], self.verdict or partial(grade_by_rules, classes=ClassLabels(responses))
        for done, response in enumerate(responses):
            if not done % 200:
                progress(done, len(responses))
            verdicts.append(verdict(response))
        return verdicts


@dataclass
class Stored:
    """A grader whose verdicts are already there, such as `source`."""

    name: str
    batch_size: ClassVar[int] = 20_000

    def grade(self, responses: Sequence[Response], progress: Progress) -> list[Verdict | None]:
        return [latest_verdicts(response).get(self.name) for response in responses]


@dataclass
class AskedJudge:
    """A model that judges. In a dry run, a response that the judge would be asked about gets no verdict."""

    name: str
    judge: Judge
    asker: Asker
    earlier: dict[str, str]  # stored replies, by `prompt_key`
    batch_size: ClassVar[int] = 1000

    @classmethod
    def at(
        cls,
        backend: Backend,
        judge: Judge,
        db: Database,
        journal: Location | None,
        runs: Sequence[RunKey],
        job: Sequence[object],
        dry_run: bool,
        *,
        cap_stands: bool = False,
    ) -> Self:
        """The judge on this back end, with the replies that the database and the journal of `job` hold."""
        whole = judge.grader.removesuffix(ONLY_UNSURE)
        names = [whole, whole + ONLY_UNSURE]
        if earlier := earlier_replies(db, names, judge.model):
            for name in names:
                _check_unchanged(db, name, judge_settings(backend))
        log = Journal.of_job(journal, db.path, runs, "grade", judge.grader, backend.identity, *job)
        larger_cap = None if cap_stands else ROOM * judge.template.max_tokens
        return cls(judge.grader, judge, Asker(backend, log, dry_run, larger_cap), earlier)

    def grade(self, responses: Sequence[Response], progress: Progress) -> list[Verdict | None]:
        judge, classes = self.judge, ClassLabels(responses)
        verdicts = [judge.without_asking(response, classes) for response in responses]
        prompts = {i: judge.prompt(responses[i]) for i, verdict in enumerate(verdicts) if verdict is None}
        replies = self.asker.ask_unless_known(
            list(prompts.values()),
            judge.template.max_tokens,
            lambda p: self.earlier.get(prompt_key(p)),
            progress,
        )
        for (place, prompt), reply in zip(prompts.items(), replies, strict=True):
            if reply is not NOT_ASKED:
                verdicts[place] = judge.verdict(responses[place], prompt, reply)
        return verdicts


Grader = Rules | Stored | AskedJudge


def judge_name(model: str, prompt: Location, rates: bool, only_unsure: bool) -> str:
    """The name under which a judge's verdicts are stored, such as `judge:gpt-4o+brief+unsure`."""
    suffix = "+rating" * rates if prompt == DEFAULT else f"+{Path(prompt).stem}"
    return f"{PREFIX}{model}{suffix}{ONLY_UNSURE * only_unsure}"


def judge_settings(backend: Backend) -> dict[str, Any]:
    """A judge's reasoning effort and extra fields, which each run that it grades keeps under its name."""
    return {
        name: value for name, value in backend.settings.items() if name in ("reasoning_effort", "extra_body")
    }


def _check_unchanged(db: Database, grader: str, settings: dict[str, Any]) -> None:
    """Raise if a judge of this name had other settings, since its stored replies are reused."""
    for run in reads.runs(db).to_dict("records"):
        stored = json.loads(run["settings"]).get(grader, {})
        if grader in run["graders"] and stored != settings:
            before = json.dumps(stored) if stored else "no reasoning effort or extra fields"
            raise LeaderboardError(
                f"{grader} has already judged with {before}; give the same, or name this judge apart, "
                f"as in {option('grader')} {grader}-2"
            )
