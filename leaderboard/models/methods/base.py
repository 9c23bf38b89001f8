"""What a prompting method is given, and what it hands back."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field

from leaderboard.models.backend import Reply, Request
from leaderboard.records import Example, Message, Step
from leaderboard.text.options import lettered


@dataclass(frozen=True, slots=True)
class Shown:
    """A question as a model may see it. It has no gold answer, so none can steer a prompt."""

    text: str
    choices: list[str] | None = None
    subject: str = ""
    examples: list[Example] = field(default_factory=list)
    verbatim: bool = False  # the text is a whole instruction, to which `zero-shot` adds nothing

    @property
    def body(self) -> str:
        if not self.choices:
            return self.text
        options = lettered(self.choices)
        return f"{self.text}\nOptions:\n{options}"


@dataclass(frozen=True, slots=True)
class Sampling:
    max_tokens: int
    temperature: float | None = None  # None: greedy, apart from the chains of `cot@K`
    seed: int = 0
    trial: int = 0
    threshold: float = 0.0  # for `cot@K`

    def request(self, messages: list[Message]) -> Request:
        # A later trial carries a seed even when greedy, so that it is really asked again.
        seeded = self.temperature or self.trial
        return Request(messages, self.max_tokens, self.temperature or 0.0, self.draw(0) if seeded else None)

    def draw(self, number: int) -> int:
        """A seed for each trial and chain, small enough for any server."""
        return ((self.seed * 1009 + self.trial) * 1009 + number) % 2**31


@dataclass(frozen=True, slots=True)
class Answer:
    """The call that gave the final answer, and whatever led to it."""

    prompt: list[Message]
    reply: Reply
    steps: list[Step] = field(default_factory=list)
    cut_off: bool = False  # whether any of its calls was


# A method yields the calls that it needs next and is sent their replies, so that the runner can batch
# calls across questions. It is never sent a failed call: that ends the conversation.
Conversation = Generator[list[Request], list[Reply], Answer]


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    converse: Callable[[Shown, Sampling], Conversation]
    calls: int = 1  # for one response
    shots: int = 0
    chains: int = 0
