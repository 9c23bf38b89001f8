"""Carry out plans: ask, grade and store, a batch at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from statistics import fmean
from typing import Any

from leaderboard import records
from leaderboard.actions.import_results.job import ingest
from leaderboard.actions.run import resuming
from leaderboard.actions.run.plan import Item, Plan
from leaderboard.errors import LeaderboardError, option
from leaderboard.models.asking import Asker
from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.models.conversations import converse
from leaderboard.models.methods import Answer, Method, best_threshold, winner
from leaderboard.models.spending import Estimate
from leaderboard.records import RULES, Fact, Progress, Run, RunKey
from leaderboard.store.database import Database
from leaderboard.text import count

ORIGIN = "leaderboard run"
BATCH = 2560  # responses
# `no_answer` and `truncated` are also counted in `wrong`.
_COUNTS = ("asked", "correct", "wrong", "no_answer", "truncated", "failed")
TOKENS = ("input_tokens", "output_tokens")


@dataclass
class Runner:
    db: Database
    asker: Asker
    progress: Progress
    replace: bool
    notes: list[str]
    facts: Sequence[Fact] = ()  # of the benchmark, stored with the responses
    judged: RunKey | None = None  # the run that a judge will grade next
    _unstored: list[records.Item] = field(default_factory=list)
    _first_failure: str | None = None
    _done: int = 0  # calls, of `_calls` in all the plans
    _calls: int = 0

    def run(self, plans: list[Plan]) -> list[dict[str, Any]]:
        """The counts of what was done for each plan or, in a dry run, of what would be asked."""
        if self.asker.dry_run:
            estimates = [self._estimate(plan) for plan in plans]
            self.notes += self.asker.notes(estimates)
            return [asdict(estimate) for estimate in estimates]
        waiting = [plan for plan in plans if plan.items]
        self._calls = sum((len(plan.items) + len(plan.validation)) * plan.method.calls for plan in waiting)
        totals, costs = [Counter[str]() for _ in plans], []
        for plan, counts in zip(plans, totals, strict=True):
            before = replace(self.asker.bill)
            self._carry_out(plan, counts)
            costs.append(self.asker.bill.since(before))
        self._add_notes(sum(totals, Counter[str]()), plans[0].last_cap)
        return [
            {name: counts[name] for name in _COUNTS} | _tokens(counts) | {"cost": cost}
            for counts, cost in zip(totals, costs, strict=True)
        ]

    def discard_journal(self, method: Method) -> None:
        """Delete the journal, unless it alone has the earlier turns of a conversation that failed part-way."""
        if not (self._first_failure and method.calls > 1):
            self.asker.journal.discard()

    def _estimate(self, plan: Plan) -> Estimate:
        self.asker.estimate = Estimate()
        if plan.items:
            self._answers(plan, [*plan.validation, *plan.items])
        return self.asker.estimate

    def _add_notes(self, counts: Counter[str], cap: int) -> None:
        if again := counts["asked_again"]:
            self.notes.append(
                f"Asked again with {cap:,} tokens, as a lower cap had cut them off: {count(again, 'response')}."
            )
        if failed := counts["failed"] - counts["failed_again"]:
            self.notes.append(f"Unscored, as a call failed: {count(failed, 'response')}.")
        if failed := counts["failed_again"]:
            self.notes.append(f"Still cut off, as the new call failed: {count(failed, 'response')}.")
        if self._first_failure:
            self.notes.append(f"The same command asks them again. The first failure: {self._first_failure}")
        if cut_off := counts["cut_off"]:
            self.notes.append(
                f"Cut off at {cap:,} tokens: {count(cut_off, 'response')}, of which {counts['truncated']:,} gave "
                f"no answer and so count as wrong. A higher {option('max_tokens')} asks only these again."
            )
        if (uncounted := counts["uncounted"]) and any(counts[name] for name in TOKENS):
            self.notes.append(
                f"The token totals are too low: the server sent no count for {count(uncounted, 'response')}."
            )
        if adjusted := self.asker.backend.settings.get("adjusted"):
            self.notes.append(
                f"The server does not take a parameter, so the run records a change: {adjusted}."
            )
        self.notes += self.asker.notes()

    def _carry_out(self, plan: Plan, totals: Counter[str]) -> None:
        if plan.items and plan.validation:
            plan = self._validated(plan)
        for start in range(0, len(plan.items), BATCH):
            items = plan.items[start : start + BATCH]
            answers = self._answers(plan, items)
            if not (start or plan.stored):
                _check_answered(plan, answers)
            for item, answer in zip(items, answers, strict=True):
                self._grade(plan, item, answer, totals)
            self._unstored.append(Run(plan.key, RULES, ORIGIN, plan.settings | self.asker.backend.settings))
            # A run is replaced in one write, so that the old one stays until the new one is complete.
            if not (self.replace and start + BATCH < len(plan.items)):
                self._store()

    def _store(self) -> None:
        items, self._unstored = [*self._unstored, *self.facts], []
        for key, stored in ingest(self.db, items, ORIGIN, replace=self.replace).runs.items():
            if stored.ungraded and key != self.judged:
                self.notes.append(
                    f"{key} counts the verdicts of {stored.grader}, so the new responses are unscored until "
                    f"{option('judge')} or `leaderboard grade` has it judge them."
                )

    def _grade(self, plan: Plan, item: Item, answer: Answer, totals: Counter[str]) -> None:
        response = plan.graded(item, answer)
        totals.update(_counts(response, item))
        self._first_failure = self._first_failure or answer.reply.usage.get("error")
        # A failed call is unscored, so it would lift the score if it replaced a reply that was cut off.
        if not (item.cut_off_at and answer.reply.text is None):
            self._unstored.append(response)

    def _answers(self, plan: Plan, items: Sequence[Item]) -> list[Answer]:
        def ask(requests: list[ChatRequest]) -> list[Reply]:
            replies = self.asker.ask(requests, self._report)
            self._done += len(requests)
            return replies

        end = self._done + len(items) * plan.method.calls
        answers = converse(plan.conversations(items), ask)
        self._done = end  # a conversation that failed made fewer calls than were counted for it
        return answers

    def _report(self, done: int, _: int) -> None:
        self.progress(f"Asking {self.asker.backend.model}{self.asker.status}", self._done + done, self._calls)

    def _validated(self, plan: Plan) -> Plan:
        """The plan, with the threshold that does best on its validation questions."""
        answers = self._answers(plan, plan.validation)
        ballots = [
            (item, answer) for item, answer in zip(plan.validation, answers, strict=True) if answer.steps
        ]
        if not ballots:
            cause = answers[0].reply.usage.get("error")
            raise LeaderboardError(
                f"{option('validation')}: every question failed ({cause}); mend that, and run it again"
            )

        def accuracy(threshold: float) -> float:
            return fmean(_is_right(plan, item, answer, threshold) for item, answer in ballots)

        threshold = best_threshold(plan.method.chains, accuracy)
        self.notes.append(
            f"{plan.key}: validation chose the threshold {threshold:.3g}, "
            f"with {accuracy(threshold):.1%} of its {len(ballots):,} questions right."
        )
        plan = plan.with_threshold(threshold)
        if not self.replace:
            resuming.check_settings(self.db, plan)
        return plan


def _check_answered(plan: Plan, answers: list[Answer]) -> None:
    if all(answer.reply.text is None for answer in answers):
        cause = str(answers[0].reply.usage.get("error")).rstrip(".")
        raise LeaderboardError(
            f"{plan.key}: no question was answered, so nothing of it was stored. The first failure: {cause}; "
            "mend that, and run it again"
        )


def verdict_counts(verdict: records.Verdict) -> dict[str, int]:
    return {
        "correct": int(verdict.correct is True),
        "wrong": int(verdict.correct is False),
        "failed" if verdict.status == "error" else verdict.status: 1,
    }


def _counts(response: records.Response, item: Item) -> dict[str, int]:
    verdict, usage = response.verdicts[0], response.usage or {}
    return verdict_counts(verdict) | {
        "asked": 1,
        "cut_off": int("max_tokens" in usage),
        "failed_again" if verdict.status == "error" else "asked_again": int(bool(item.cut_off_at)),
        "uncounted": int(verdict.status != "error" and not usage.keys() >= set(TOKENS)),
        "input_tokens": usage.get("input_tokens", 0),
        "output_tokens": usage.get("output_tokens", 0),
    }


def _tokens(counts: Counter[str]) -> dict[str, int | None]:
    """The totals of input and output tokens. Each is None where the server counted none."""
    return {name: counts[name] or (None if counts["uncounted"] else 0) for name in TOKENS}


def _is_right(plan: Plan, item: Item, answer: Answer, threshold: float) -> bool:
    chains = [step for step in answer.steps if step["kind"] == "chain"]
    text = chains[winner([step["vote"] for step in chains], threshold)]["text"]
    return bool(plan.graded(item, replace(answer, reply=Reply(text, {}))).verdicts[0].correct)
