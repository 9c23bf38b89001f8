"""The graders that `grade` can apply to a batch of stored responses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol

from leaderboard.grading.judge.grader import Judge
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.models.backend import Backend, Progress, Reply, ask
from leaderboard.models.journal import Journal
from leaderboard.records import RULES, Response, Verdict
from leaderboard.store.queries.judgements import prompt_key


class Grader(Protocol):
    name: str
    batch_size: ClassVar[int]  # responses between two writes to the database

    def grade(self, responses: Sequence[Response], progress: Progress) -> Sequence[Verdict | None]: ...


@dataclass
class Rules:
    name: str = RULES
    batch_size: ClassVar[int] = 20_000

    def grade(self, responses: Sequence[Response], progress: Progress) -> list[Verdict]:
        verdicts = []
        for done, response in enumerate(responses):
            if not done % 200:
                progress(done, len(responses))
            verdicts.append(grade_by_rules(response))
        return verdicts


@dataclass
class Stored:
    """A grader whose verdicts are already there, such as `source`."""

    name: str
    batch_size: ClassVar[int] = 20_000

    def grade(self, responses: Sequence[Response], progress: Progress) -> list[Verdict | None]:
        return [latest(response, self.name) for response in responses]


@dataclass
class AskedJudge:
    """With `dry_run` it only notes what it would ask."""

    name: str
    judge: Judge
    backend: Backend
    journal: Journal
    earlier: dict[str, str]  # replies by `prompt_key`
    dry_run: bool = False
    batch_size: ClassVar[int] = 1000
    asked: set[str] = field(default_factory=set)
    first_prompt: str | None = None

    def grade(self, responses: Sequence[Response], progress: Progress) -> list[Verdict | None]:
        judge = self.judge
        verdicts = [judge.without_asking(response) for response in responses]
        prompts = {i: judge.prompt(responses[i]) for i, verdict in enumerate(verdicts) if verdict is None}
        replies = self._replies(list(prompts.values()), progress)
        for place, prompt in prompts.items():
            if prompt in replies:
                verdicts[place] = judge.verdict(responses[place], prompt, replies[prompt])
        return verdicts

    def _replies(self, prompts: list[str], progress: Progress) -> dict[str, Reply]:
        keys = {prompt: prompt_key(prompt) for prompt in prompts}
        replies = {
            prompt: Reply(self.earlier[key], {}) for prompt, key in keys.items() if key in self.earlier
        }
        new = [prompt for prompt in keys if prompt not in replies]
        self.asked.update(keys[prompt] for prompt in new)
        self.first_prompt = self.first_prompt or next(iter(new), None)
        if self.dry_run:
            return replies
        requests = [self.judge.request(prompt) for prompt in new]
        return replies | dict(zip(new, ask(self.backend, requests, self.journal, progress), strict=True))


def latest(response: Response, grader: str) -> Verdict | None:
    return next((verdict for verdict in reversed(response.verdicts) if verdict.grader == grader), None)
