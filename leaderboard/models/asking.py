"""Opening a model and asking it. `run`, `grade`, `convert` and `audit` all ask through here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.backend import (
    BATCH_SIZE,
    CONCURRENCY,
    RETRIES,
    TIMEOUT,
    Backend,
    ChatRequest,
    Progress,
    Reply,
    user,
)
from leaderboard.models.endpoint import ExtraBody, extra_fields, find_endpoint
from leaderboard.models.journal import Journal, request_key
from leaderboard.models.server import ServerBackend
from leaderboard.models.spending import Bill, Estimate
from leaderboard.models.waiting import Clock
from leaderboard.prices import dollars
from leaderboard.records import STATUS
from leaderboard.text import count
from leaderboard.text.reasoning import without_reasoning

NOT_ASKED = Reply("", {})  # what a dry run gives in place of a reply
# The cap is too low once it is used up before any answer in this many of the first replies, and in two of three.
_USED_UP, _FIRST_REPLIES = 12, 48

HasAnswer = Callable[[int, Reply], bool]  # from a request's index and its reply, which was cut off


def open_backend(
    model: str,
    *,
    local: bool = False,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int = CONCURRENCY,
    timeout: float = TIMEOUT,
    retries: int = RETRIES,
    revision: str | None = None,
    dtype: str | None = None,
    batch_size: int = BATCH_SIZE,
    reasoning_effort: str | None = None,
    extra_body: ExtraBody = None,
) -> Backend:
    """A model in this process, or behind an OpenAI-compatible server. Weights load at the first request."""
    if not model.strip():
        raise LeaderboardError(f"The model's name is empty: give one with {option('model')}")
    if local and base_url:
        raise LeaderboardError(
            f"{option('local')} and {option('base_url')} name two places for one model: give only one"
        )
    if not local and (revision or dtype):
        raise LeaderboardError(
            f"{option('revision')} and {option('dtype')} are for a model in this process: add {option('local')}"
        )
    fields = extra_fields(reasoning_effort, extra_body)
    if local and fields:
        given = option("reasoning_effort" if reasoning_effort else "extra_body")
        raise LeaderboardError(f"{given} is sent to a server: drop it or {option('local')}")
    if local:
        try:
            from leaderboard.models.local import LocalBackend
        except ModuleNotFoundError as missing:
            raise LeaderboardError(
                f"{option('local')} needs {missing.name}: install it with pip install 'marksheet[local]'"
            ) from missing
        return LocalBackend(model, revision, dtype, batch_size)
    endpoint = find_endpoint(base_url, api_key_env, fields)
    return ServerBackend(model, endpoint, concurrency, timeout, retries, Clock())


def ask(
    backend: Backend,
    requests: Sequence[ChatRequest],
    journal: Journal | None = None,
    progress: Progress = lambda done, total: None,
    on_reply: Callable[[int, Reply, bool], None] = lambda index, reply, new: None,
) -> list[Reply]:
    """The replies, in order. Identical requests are asked once, and journalled ones not at all.

    A failed call is not journalled, so it is asked again next time. `on_reply` is given each distinct
    reply, with its first request's index and whether it is new or from the journal.
    """
    identity = backend.identity
    keys = [request_key(identity, request) for request in requests]
    copies: dict[str, list[int]] = defaultdict(list)
    for index, key in enumerate(keys):
        copies[key].append(index)
    replies = journal.find(copies) if journal else {}
    missing = [key for key in copies if key not in replies]
    done = sum(len(copies[key]) for key in replies)

    def report() -> None:
        progress(done, len(requests))

    def deliver(index: int, reply: Reply) -> None:
        nonlocal done
        key = missing[index]
        if journal and reply.text is not None:
            journal.add(key, reply)
        replies[key] = reply
        done += len(copies[key])
        on_reply(copies[key][0], reply, True)
        report()

    for key, reply in replies.items():
        on_reply(copies[key][0], reply, False)
    report()
    if missing:
        backend.answer([requests[copies[key][0]] for key in missing], deliver, report)
    return [replies[key] for key in keys]


@dataclass
class Asker:
    """The calls that one command makes to one model, and what they cost.

    `default_cap` is the limit on a reply's tokens where the user gave none: only then can it stop the job.
    """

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
    _unanswered: int = 0  # of the replies, those cut off before any answer
    _first_failure: str | None = None

    @property
    def status(self) -> str:
        """The cost, the cut-offs and the wait so far, to follow the progress bar's title."""
        waiting = self.backend.rate_limit.seconds_left
        parts = {
            f"{self.bill} so far": self.bill.priced,
            f"{self._unanswered:,} cut off": self._unanswered,
            f"rate limit, waiting {waiting:.0f} s": waiting >= 1,
        }
        return "".join(f"{STATUS}{text}" for text, applies in parts.items() if applies)

    @property
    def cap_in_doubt(self) -> bool:
        """Whether the cap has been used up, but too few replies are in to say that it is too low."""
        return bool(self.default_cap and self._unanswered) and self._replies < _FIRST_REPLIES

    def notes(self, estimates: Sequence[Estimate] = ()) -> list[str]:
        """The cost and the waits. After a dry run, the cost of `estimates`, or else of all that was counted."""
        if self.dry_run:
            return self._estimate_notes(estimates or [self.estimate])
        notes = self.cost_notes()
        if (waited := self.backend.rate_limit.waited) >= 1:
            notes.append(f"Waited {waited:,.0f} s for the server's rate limit.")
        return notes

    def cost_notes(self) -> list[str]:
        """A note of what was spent, if any call's cost is known."""
        if not (bill := self.bill).priced:
            return []
        basis = f"at {bill.list_price}" if bill.list_price else "as the server reported it"
        unknown = f" It leaves out {count(bill.unpriced, 'call')} of unknown usage." if bill.unpriced else ""
        reused = (
            f" It leaves out {count(self._reused, 'call')} that the journal held." if self._reused else ""
        )
        return [f"Cost: {bill}, {basis}.{unknown}{reused}"]

    def ask(self, requests: Sequence[ChatRequest], progress: Progress, has_answer: HasAnswer) -> list[Reply]:
        """The replies, in order. A dry run only counts the calls that it would make.

        `has_answer` is how reasoning is noticed where the server sends it as plain text.
        """
        if requests and self.first_prompt is None:
            self.first_prompt = requests[0].messages[-1]["content"]
        if not self.dry_run:
            return ask(self.backend, requests, self.journal, progress, partial(self._count, has_answer))
        identity = self.backend.identity
        keys = [request_key(identity, request) for request in requests]
        held = self.journal.find(keys)
        for key, request in zip(keys, requests, strict=True):
            if key not in held and key not in self._counted:
                self._counted.add(key)
                self.estimate.add(request, self.backend.price)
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
        requests = [ChatRequest([user(prompt)], max_tokens) for prompt in new]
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

    def _count(self, has_answer: HasAnswer, index: int, reply: Reply, new: bool) -> None:
        counted = "input_tokens" in reply.usage
        if new and (counted or reply.text is not None):  # a reply that a filter withheld is charged for too
            self.bill.add(reply.usage, self.backend.price if counted else None)
        if reply.text is None:
            self._first_failure = self._first_failure or reply.usage.get("error")
            return
        self._replies += 1
        self._reused += not new
        if reply.cut_off:
            self._unanswered += not (without_reasoning(reply.text).strip() and has_answer(index, reply))
        too_many = self._unanswered >= max(_USED_UP, self._replies * 2 / 3)
        if self.default_cap and too_many and self._replies <= _FIRST_REPLIES:
            raise LeaderboardError(self._cap_advice(self.default_cap))

    def _cap_advice(self, cap: int) -> str:
        flag = option("max_tokens")
        effort = f" or a lower {option('reasoning_effort')}" if self.has_effort else ""
        return (
            f"{self.backend.model} used all {cap:,} tokens before any answer, as reasoning does, in "
            f"{self._unanswered} of its first {self._replies} replies; give a higher {flag} (such as 16000){effort}, "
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
