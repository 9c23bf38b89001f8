"""The calls that one command makes to one model. `run`, `grade` and `convert` all ask through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from leaderboard.models.backend import Backend, Progress, Reply, Request, ask, request_key, user
from leaderboard.models.journal import Journal

NOT_ASKED = Reply("", {})  # what a dry run gives in place of a reply
_BYTES_PER_TOKEN = 4


@dataclass
class Estimate:
    """What a dry run would have asked."""

    calls: int = 0
    input_tokens: int = 0  # from the prompts' length, without the model's own earlier turns
    max_output_tokens: int = 0


@dataclass
class Asker:
    backend: Backend
    journal: Journal
    dry_run: bool = False
    estimate: Estimate = field(default_factory=Estimate)
    first_prompt: str | None = None
    _counted: set[str] = field(default_factory=set)

    def ask(self, requests: Sequence[Request], progress: Progress) -> list[Reply]:
        if requests and self.first_prompt is None:
            self.first_prompt = requests[0].messages[-1]["content"]
        if not self.dry_run:
            return ask(self.backend, requests, self.journal, progress)
        for request in requests:
            if (key := request_key("", request)) not in self._counted:
                self._counted.add(key)
                size = sum(len(message["content"].encode(errors="replace")) for message in request.messages)
                self.estimate.calls += 1
                self.estimate.input_tokens += -(-size // _BYTES_PER_TOKEN)
                self.estimate.max_output_tokens += request.max_tokens
        return [NOT_ASKED] * len(requests)

    def ask_unless_known(
        self, prompts: list[str], max_tokens: int, known: Callable[[str], str | None], progress: Progress
    ) -> list[Reply]:
        """The reply to each prompt. `known` finds those that an earlier command stored in the database."""
        replies = {prompt: Reply(text, {}) for prompt in prompts if (text := known(prompt)) is not None}
        new = [prompt for prompt in prompts if prompt not in replies]
        requests = [Request([user(prompt)], max_tokens) for prompt in new]
        replies.update(zip(new, self.ask(requests, progress), strict=True))
        return [replies[prompt] for prompt in prompts]
