"""Carry out plans: ask, grade and store, a batch at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import fmean

from leaderboard import records
from leaderboard.actions.import_results.job import Progress, ingest
from leaderboard.actions.run import resuming
from leaderboard.actions.run.plan import Item, Plan
from leaderboard.errors import LeaderboardError
from leaderboard.models.backend import Backend, Reply, Request, ask
from leaderboard.models.conversations import converse
from leaderboard.models.journal import Journal
from leaderboard.models.methods import voting
from leaderboard.models.methods.base import Answer
from leaderboard.records import RULES, Run
from leaderboard.store.database import Database

ORIGIN = "leaderboard run"
BATCH = 2560  # responses


@dataclass
class Totals:
    """What one command did for one run."""

    asked: int = 0
    correct: int = 0
    wrong: int = 0
    no_answer: int = 0  # among the wrong, as is `truncated`
    truncated: int = 0
    failed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, response: records.Response) -> None:
        verdict, usage = response.verdicts[0], response.usage or {}
        self.asked += 1
        self.correct += verdict.correct is True
        self.wrong += verdict.correct is False
        self.no_answer += verdict.status == "no_answer"
        self.truncated += verdict.status == "truncated"
        self.failed += verdict.status == "error"
        self.input_tokens += usage.get("input_tokens", 0)
        self.output_tokens += usage.get("output_tokens", 0)


@dataclass
class Runner:
    db: Database
    backend: Backend
    journal: Journal
    progress: Progress
    calls: int  # in all the plans
    replace: bool = False
    notes: list[str] = field(default_factory=list)
    first_failure: str | None = None
    _done: int = 0

    def carry_out(self, plan: Plan) -> Totals:
        totals = Totals()
        if plan.items and plan.validation:
            plan = self._validated(plan)
        batches = (plan.items[start : start + BATCH] for start in range(0, len(plan.items), BATCH))
        answered = (self._records(plan, items, self._answers(plan, items), totals) for items in batches)
        if self.replace:  # at one stroke, so that the old run stands until the new one is whole
            ingest(self.db, chain.from_iterable(answered), ORIGIN, replace=True)
            return totals
        with ThreadPoolExecutor(1) as storer:  # one batch is graded and stored while the next is asked
            storing = None
            for batch in answered:
                if storing:
                    storing.result()
                storing = storer.submit(ingest, self.db, batch, ORIGIN)
            if storing:
                storing.result()
        return totals

    def _records(
        self, plan: Plan, items: Sequence[Item], answers: list[Answer], totals: Totals
    ) -> Iterator[records.Item]:
        for item, answer in zip(items, answers, strict=True):
            response = plan.graded(item, answer)
            totals.add(response)
            self.first_failure = self.first_failure or answer.reply.usage.get("error")
            yield response
        yield Run(plan.key, RULES, ORIGIN, plan.settings | self.backend.settings)

    def _answers(self, plan: Plan, items: Sequence[Item]) -> list[Answer]:
        end = self._done + len(items) * plan.method.calls
        answers = converse(plan.conversations(items), self._ask)
        self._done = end  # a failed call spares the rest of its conversation
        return answers

    def _ask(self, requests: list[Request]) -> list[Reply]:
        def report(done: int, distinct: int) -> None:
            self.progress(
                f"Asking {self.backend.model}", self._done + len(requests) - distinct + done, self.calls
            )

        replies = ask(self.backend, requests, self.journal, report)
        self._done += len(requests)
        return replies

    def _validated(self, plan: Plan) -> Plan:
        """The plan, with the threshold that does best on its validation questions."""
        answers = self._answers(plan, plan.validation)
        ballots = [
            (item, answer) for item, answer in zip(plan.validation, answers, strict=True) if answer.steps
        ]
        if not ballots:
            cause = answers[0].reply.usage.get("error")
            raise LeaderboardError(
                f"--validation: every question failed ({cause}); mend that, and run it again"
            )

        def accuracy(threshold: float) -> float:
            return fmean(_is_right(plan, item, answer, threshold) for item, answer in ballots)

        threshold = voting.best_threshold(plan.method.chains, accuracy)
        self.notes.append(
            f"{plan.key}: validation chose the threshold {threshold:.3g}, "
            f"with {accuracy(threshold):.1%} of its {len(ballots):,} questions right."
        )
        plan = plan.with_threshold(threshold)
        if not self.replace:
            resuming.check_settings(self.db, plan)
        return plan


def _is_right(plan: Plan, item: Item, answer: Answer, threshold: float) -> bool:
    chains = [step for step in answer.steps if step["kind"] == "chain"]
    text = chains[voting.winner([step["vote"] for step in chains], threshold)]["text"]
    return bool(plan.graded(item, replace(answer, reply=Reply(text, {}))).verdicts[0].correct)
