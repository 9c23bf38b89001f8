"""The calls that one command makes to one model. `run`, `grade` and `convert` all ask through here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.backend import Backend, Deliver, Progress, Reply, Request, ask, request_key, user
from leaderboard.models.journal import Journal
from leaderboard.models.spending import Bill, Estimate
from leaderboard.prices import dollars
from leaderboard.records import STATUS
from leaderboard.text import count
from leaderboard.text.reasoning import without_reasoning

NOT_ASKED = Reply("", {})  # what a dry run gives in place of a reply
# The cap is too low once it is used up before any answer in this many of the first replies, and in two of three.
_USED_UP, _FIRST_REPLIES = 12, 48

HasAnswer = Callable[[int, Reply], bool]  # from a request's index and its reply, which was cut off


@dataclass
class Asker:
    """`default_cap` is the limit on a reply's tokens where the user gave none: only then can it stop the job."""

    backend: Backend
    journal: Journal
    dry_run: bool = False
    default_cap: int | None = None
    has_effort: bool = False  # whether the command takes a reasoning effort
    bill: Bill = field(default_factory=Bill)
    estimate: Estimate = field(default_factory=Estimate)
    first_prompt: str | None = None
    _counted: set[str] = field(default_factory=set)
    _replies: int = 0
    _reused: int = 0  # of the replies, those from the journal
    _used_up: int = 0
    _first_failure: str | None = None

    @property
    def status(self) -> str:
        """For the progress bar, after its title."""
        waiting = self.backend.rate_limit.seconds_left
        parts = {
            f"{self.bill} so far": self.bill.priced,
            f"{self._used_up:,} cut off": self._used_up,
            f"rate limit, waiting {waiting:.0f} s": waiting >= 1,
        }
        return "".join(f"{STATUS}{text}" for text, applies in parts.items() if applies)

    @property
    def cap_in_doubt(self) -> bool:
        """Whether the cap has been used up, but too few replies are in to say that it is too low."""
        return bool(self.default_cap and self._used_up) and self._replies < _FIRST_REPLIES

    def notes(self, estimates: Sequence[Estimate] = ()) -> list[str]:
        """The cost and the waits. After a dry run, the cost of `estimates`, or else of all that was counted."""
        if self.dry_run:
            return self._estimate_notes(estimates or [self.estimate])
        notes = self.cost_notes()
        if (waited := self.backend.rate_limit.waited) >= 1:
            notes.append(f"Waited {waited:,.0f} s for the server's rate limit.")
        return notes

    def cost_notes(self) -> list[str]:
        """Empty where no call's cost is known."""
        if not (bill := self.bill).priced:
            return []
        basis = f"at {bill.list_price}" if bill.list_price else "as the server reported it"
        unknown = f" It leaves out {count(bill.unpriced, 'call')} of unknown usage." if bill.unpriced else ""
        reused = (
            f" It leaves out {count(self._reused, 'call')} that the journal held." if self._reused else ""
        )
        return [f"Cost: {bill}, {basis}.{unknown}{reused}"]

    def ask(
        self,
        requests: Sequence[Request],
        progress: Progress,
        has_answer: HasAnswer,
        on_reply: Deliver = lambda index, reply: None,
    ) -> list[Reply]:
        """`has_answer` is how reasoning is noticed where the server sends it as plain text."""
        if requests and self.first_prompt is None:
            self.first_prompt = requests[0].messages[-1]["content"]
        if not self.dry_run:
            return ask(
                self.backend, requests, self.journal, progress, partial(self._hear, has_answer), on_reply
            )
        identity = self.backend.identity
        keys = [request_key(identity, request) for request in requests]
        held = self.journal.find(keys)
        for index, (key, request) in enumerate(zip(keys, requests, strict=True)):
            if key not in held and key not in self._counted:
                self._counted.add(key)
                self.estimate.add(request, self.backend.price)
            on_reply(index, held.get(key, NOT_ASKED))
        return [held.get(key, NOT_ASKED) for key in keys]

    def ask_unless_known(
        self,
        prompts: list[str],
        max_tokens: int,
        known: Callable[[str], str | None],
        progress: Progress,
        has_answer: Callable[[str], bool],
    ) -> list[Reply]:
        """The reply to each prompt. `known` finds those that an earlier command stored in the database."""
        replies = {prompt: Reply(text, {}) for prompt in prompts if (text := known(prompt)) is not None}
        new = [prompt for prompt in prompts if prompt not in replies]
        requests = [Request([user(prompt)], max_tokens) for prompt in new]
        answered = self.ask(requests, progress, lambda _, reply: has_answer(reply.text or ""))
        replies.update(zip(new, answered, strict=True))
        return [replies[prompt] for prompt in prompts]

    def check_answered(self) -> None:
        """Raises `LeaderboardError` where calls were made and every one failed."""
        if self._first_failure and not self._replies:
            raise LeaderboardError(
                f"{self.backend.model} answered no call. The first failure: {self._first_failure.rstrip('.')}; "
                "mend that, and run it again"
            )

    def _hear(self, has_answer: HasAnswer, index: int, reply: Reply, new: bool) -> None:
        counted = "input_tokens" in reply.usage
        if new and (counted or reply.text is not None):  # a reply that a filter withheld is charged for too
            self.bill.add(reply.usage, self.backend.price if counted else None)
        if reply.text is None:
            self._first_failure = self._first_failure or reply.usage.get("error")
            return
        self._replies += 1
        self._reused += not new
        if reply.cut_off:
            self._used_up += not (without_reasoning(reply.text).strip() and has_answer(index, reply))
        too_many = self._used_up >= max(_USED_UP, self._replies * 2 / 3)
        if self.default_cap and too_many and self._replies <= _FIRST_REPLIES:
            raise LeaderboardError(self._cap_advice(self.default_cap))

    def _cap_advice(self, cap: int) -> str:
        flag = option("max_tokens")
        effort = f" or a lower {option('reasoning_effort')}" if self.has_effort else ""
        return (
            f"{self.backend.model} used all {cap:,} tokens before any answer, as reasoning does, in "
            f"{self._used_up} of its first {self._replies} replies; give a higher {flag} (such as 16000){effort}, "
            f"or {flag} {cap} to go on as it is"
        )

    def _estimate_notes(self, estimates: Sequence[Estimate]) -> list[str]:
        if not any(estimate.calls for estimate in estimates):
            return []
        if not (price := self.backend.price):
            return [f"No price is known for {self.backend.model} there, so the cost is not estimated."]
        least = dollars(sum(estimate.min_cost or 0 for estimate in estimates))
        most = dollars(sum(estimate.max_cost or 0 for estimate in estimates))
        return [
            f"Estimated cost: {least} for the prompts, and up to {most} if every reply reaches its cap, at {price}."
        ]


@contextmanager
def cost_noted_on_stop(askers: Sequence[Asker]) -> Iterator[None]:
    """Adds what they have spent to the notes of the error, or the Ctrl-C, that stops the work."""
    try:
        yield
    except (LeaderboardError, KeyboardInterrupt) as stop:
        for asker in askers:
            for note in asker.cost_notes():
                stop.add_note(note)
        raise
