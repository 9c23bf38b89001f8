"""Opening a model and asking it. `run`, `grade`, `convert` and `audit` all ask through here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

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
from leaderboard.models.server import HARMLESS, ServerBackend
from leaderboard.models.spending import Bill, Estimate, totals
from leaderboard.models.waiting import Clock
from leaderboard.prices import dollars
from leaderboard.records import STATUS
from leaderboard.text import count

NOT_ASKED = Reply("", {})  # what a dry run gives in place of a reply
ROOM = 16  # a reply that a default cap cuts off is asked again with this many times the cap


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
    on_reply: Callable[[Reply, bool], None] = lambda reply, new: None,
) -> list[Reply]:
    """The replies, in order. Identical requests are asked once, and journalled ones not at all.

    A failed call is not journalled, so it is asked again next time. `on_reply` is given each distinct
    reply, and whether it is new or from the journal.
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
        on_reply(reply, True)
        report()

    for reply in replies.values():
        on_reply(reply, False)
    report()
    if missing:
        backend.answer([requests[copies[key][0]] for key in missing], deliver, report)
    return [replies[key] for key in keys]


@dataclass
class Asker:
    """The calls that one command makes to one model, and what they cost.

    `larger_cap` is the limit on tokens with which a cut-off reply is asked again. It is None where the cap stands.
    """

    backend: Backend
    journal: Journal
    dry_run: bool = False
    larger_cap: int | None = None
    bill: Bill = field(default_factory=Bill)
    estimate: Estimate = field(default_factory=Estimate)
    first_prompt: str | None = None
    versions: set[str | None] = field(default_factory=set)  # the server's own names for what answered
    _counted: set[str] = field(default_factory=set)
    _replies: int = 0
    _reused: int = 0  # of the replies, those from the journal
    _cut_off: int = 0
    _asked_again: int = 0
    _first_failure: str | None = None

    @property
    def status(self) -> str:
        """The cost, the cut-offs and the wait so far, to follow the progress bar's title."""
        waiting = self.backend.rate_limit.seconds_left
        parts = {
            f"{self.bill} so far": self.bill.priced,
            f"{self._cut_off:,} cut off": self._cut_off,
            f"rate limit, waiting {waiting:.0f} s": waiting >= 1,
        }
        return "".join(f"{STATUS}{text}" for text, applies in parts.items() if applies)

    def notes(self, estimates: Sequence[Estimate] = ()) -> list[str]:
        """The cost and the waits. After a dry run, the cost of `estimates`, or else of all that was counted."""
        if self.dry_run:
            return self._estimate_notes(estimates or [self.estimate])
        notes = self.cost_notes()
        if self._asked_again:
            notes.append(
                f"Asked again with {self.larger_cap:,} tokens, as the default cap cut them off: "
                f"{count(self._asked_again, 'call')} to {self.backend.model}."
            )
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

    def ask(self, requests: Sequence[ChatRequest], progress: Progress) -> list[Reply]:
        """The replies, in order. A dry run only counts the calls that it would make."""
        replies = self._ask_once(requests, progress)
        if self.larger_cap and (cut := [at for at, reply in enumerate(replies) if reply.cut_off]):
            self._asked_again += len(cut)
            again = [replace(requests[at], max_tokens=self.larger_cap) for at in cut]
            longer = self._ask_once(
                again, lambda done, _: progress(len(requests) - len(cut) + done, len(requests))
            )
            for at, reply in zip(cut, longer, strict=True):
                usage = reply.usage | totals([replies[at], reply])
                replies[at] = replace(reply, usage=usage | {"asked_again_after": requests[at].max_tokens})
        return replies

    def _ask_once(self, requests: Sequence[ChatRequest], progress: Progress) -> list[Reply]:
        if requests and self.first_prompt is None:
            self.first_prompt = requests[0].messages[-1]["content"]
        if not self.dry_run:
            return ask(self.backend, requests, self.journal, progress, self._count)
        identity = self.backend.identity
        keys = [request_key(identity, request) for request in requests]
        held = self.journal.find(keys)
        for key, request in zip(keys, requests, strict=True):
            if key not in held and key not in self._counted:
                self._counted.add(key)
                self.estimate.add(request, self.backend.price)
        return [held.get(key, NOT_ASKED) for key in keys]

    def ask_unless_known(
        self, prompts: list[str], max_tokens: int, known: Callable[[str], str | None], progress: Progress
    ) -> list[Reply]:
        """The reply to each prompt. `known` finds those that an earlier command stored in the database."""
        replies = {prompt: Reply(text, {}) for prompt in prompts if (text := known(prompt)) is not None}
        new = [prompt for prompt in prompts if prompt not in replies]
        requests = [ChatRequest([user(prompt)], max_tokens) for prompt in new]
        replies.update(zip(new, self.ask(requests, progress), strict=True))
        return [replies[prompt] for prompt in prompts]

    def check_reachable(self) -> None:
        """Make one short call, and raise `LeaderboardError` if it fails."""
        trial = Asker(self.backend, self.journal, self.dry_run, bill=self.bill, estimate=self.estimate)
        trial.ask([ChatRequest(HARMLESS, max_tokens=16)], lambda *_: None)
        trial.check_answered()

    def check_answered(self) -> None:
        """Raises `LeaderboardError` where calls were made and every one failed."""
        if self._first_failure and not self._replies:
            raise LeaderboardError(
                f"{self.backend.model} answered no call. The first failure: {self._first_failure.rstrip('.')}; "
                "mend that, and run it again"
            )

    def _count(self, reply: Reply, new: bool) -> None:
        counted = "input_tokens" in reply.usage
        if new and (counted or reply.text is not None):  # a reply that a filter withheld is charged for too
            self.bill.add(reply.usage, self.backend.price if counted else None)
        if reply.text is None:
            self._first_failure = self._first_failure or reply.usage.get("error")
            return
        self.versions.add(reply.usage.get("model_version"))
        self._replies += 1
        self._reused += not new
        self._cut_off += reply.cut_off

    def _estimate_notes(self, estimates: Sequence[Estimate]) -> list[str]:
        if not any(estimate.calls for estimate in estimates):
            return []
        if not (price := self.backend.price):
            return [f"No price is known for {self.backend.model} there, so the cost is not estimated."]
        least = sum(estimate.min_cost or 0 for estimate in estimates)
        most = sum(estimate.max_cost or 0 for estimate in estimates)
        said = (
            f"Estimated cost: {dollars(least)} for the prompts, and up to {dollars(most)} if every reply reaches its "
            f"cap, at {price}."
        )
        if self.larger_cap:
            said += (
                f" One that is cut off there is asked again with {self.larger_cap:,} tokens, so a model that never "
                f"stops would cost {dollars(most + least + ROOM * (most - least))}."
            )
        return [said]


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
