"""Prompting methods. A new one is a generator (see `Conversation`) and a line in `_NAMED`."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from functools import partial

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.backend import ChatRequest, Reply, user
from leaderboard.records import Example, Message, Step
from leaderboard.text.options import lettered

SAMPLING_TEMPERATURE = 0.7  # of the chains of `cot@K` and of trials, unless the user gives one
VOTE_THRESHOLD = 0.5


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

    def request(self, messages: list[Message]) -> ChatRequest:
        # A later trial carries a seed even when greedy, so that it is really asked again.
        seeded = self.temperature or self.trial
        return ChatRequest(
            messages, self.max_tokens, self.temperature or 0.0, self.draw(0) if seeded else None
        )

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
Conversation = Generator[list[ChatRequest], list[Reply], Answer]


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    converse: Callable[[Shown, Sampling], Conversation]
    calls: int = 1  # for one response
    shots: int = 0
    chains: int = 0


def direct_prompt(shown: Shown) -> str:
    """The instruction, any examples, and the question. It ends where a base model would write the answer."""
    if shown.verbatim and not shown.examples:
        return shown.text
    if shown.choices:
        instruction = "Choose the correct option and reply with its letter."
    else:
        instruction = "Answer the question in a few words."
    examples = [f"Question: {example['question']}\nAnswer: {example['answer']}" for example in shown.examples]
    return "\n\n".join([instruction, *examples, f"Question: {shown.body}\nAnswer:"])


def reasoning_prompt(shown: Shown) -> str:
    return (
        f"Question: {shown.body}\n\n"
        "Explain your reasoning before you state the final answer. Let's think step by step."
    )


def direct(shown: Shown, sampling: Sampling) -> Conversation:
    return _once(direct_prompt(shown), sampling)


def expert(shown: Shown, sampling: Sampling) -> Conversation:
    field = shown.subject or "the subject of this question"
    role = f"You are a leading expert in {field}. Answer as that expert would."
    return _once(f"{role}\n\n{direct_prompt(shown)}", sampling)


def chain_of_thought(shown: Shown, sampling: Sampling) -> Conversation:
    """Zero-shot chain of thought (Kojima et al., 2022), with the answer in the same call as the reasoning."""
    return _once(reasoning_prompt(shown), sampling)


def _once(text: str, sampling: Sampling) -> Conversation:
    prompt = [user(text)]
    (reply,) = yield [sampling.request(prompt)]
    return Answer(prompt, reply)


def three_turns(shown: Shown, sampling: Sampling) -> Conversation:
    knowledge = f"Drawing on your knowledge of {shown.subject or 'the subject of this question'}"
    if shown.choices:
        analyse = "analyse each option in turn: what speaks for it, and what against it?"
        pick, answer = "option", "the letter of that option"
    else:
        analyse = "analyse the possible answers: what speaks for each, and what against it?"
        pick, answer = "answer", "that answer, in a few words"
    turns = {
        "Analysis": f"Question: {shown.body}\n\n{knowledge}, {analyse}",
        "Choice": f"Given that analysis, which {pick} is the most justifiable, and why?",
        "Final answer": f"Now reply with only {answer}.",
    }
    return _dialogue(turns, sampling)


def self_critique(shown: Shown, sampling: Sampling) -> Conversation:
    answer = "the letter of the correct option" if shown.choices else "your final answer, in a few words"
    turns = {
        "First answer": direct_prompt(shown),
        "Critique": "Check your answer. It may be right or wrong: look for any mistake in fact or in logic.",
        "Final answer": f"Keep your answer if it held up, and change it if not. Reply with only {answer}.",
    }
    return _dialogue(turns, sampling)


def _dialogue(turns: dict[str, str], sampling: Sampling) -> Conversation:
    """Ask every turn, whether the first answer was right or wrong."""
    history: list[Message] = []
    steps: list[Step] = []
    for title, text in turns.items():
        prompt = [*history, user(text)]
        (reply,) = yield [sampling.request(prompt)]
        history = [*prompt, {"role": "assistant", "content": reply.text or ""}]
        steps.append({"kind": "turn", "title": title, "prompt": text, "text": reply.text or ""})
    return Answer(prompt, reply, steps)


Votes = Sequence[str | None]  # the sampled chains' answers, then the greedy chain's
ReadVotes = Callable[[list[str], Shown], Votes]  # from the chains' texts


def vote(chains: int, read_votes: ReadVotes, shown: Shown, sampling: Sampling) -> Conversation:
    """`cot@K`: the majority of K sampled chains if its share reaches a threshold, else the greedy chain.

    The response is one whole chain that gives the winning answer, so any grader can read it again.
    """
    prompt = [user(reasoning_prompt(shown))]
    temperature = SAMPLING_TEMPERATURE if sampling.temperature is None else sampling.temperature
    sampled = [
        ChatRequest(prompt, sampling.max_tokens, temperature, sampling.draw(n + 1)) for n in range(chains)
    ]
    greedy = ChatRequest(prompt, sampling.max_tokens, 0.0, sampling.draw(0) if sampling.trial else None)
    replies = yield [*sampled, greedy]
    votes = read_votes([reply.text or "" for reply in replies], shown)
    used = winner(votes, sampling.threshold)
    titles = [*(f"Chain {number + 1}" for number in range(chains)), "Greedy chain"]
    titles[used] += f" (used: {_why(votes, used, sampling.threshold)})"
    steps: list[Step] = [
        {"kind": "chain", "title": title, "text": reply.text or "", "vote": answer}
        for title, reply, answer in zip(titles, replies, votes, strict=True)
    ]
    return Answer(prompt, replies[used], steps)


def winner(votes: Votes, threshold: float) -> int:
    """The place of the chain that becomes the response. A chain with no answer still counts in K."""
    chains = len(votes) - 1
    leaders = Counter(answer for answer in votes[:chains] if answer is not None).most_common(2)
    tied = len(leaders) == 2 and leaders[0][1] == leaders[1][1]
    if not leaders or tied or leaders[0][1] / chains < threshold:
        return chains
    return votes.index(leaders[0][0])


def best_threshold(chains: int, accuracy: Callable[[float], float]) -> float:
    """The most accurate of 1/K, 2/K and so on. Where several are equally accurate, the highest."""
    return max((votes / chains for votes in range(chains, 0, -1)), key=accuracy)


def _why(votes: Votes, used: int, threshold: float) -> str:
    chains = len(votes) - 1
    if used == chains:
        return f"no single answer led with {threshold:.0%} of the votes"
    return f"{votes[:chains].count(votes[used])} of {chains} votes reach the threshold of {threshold:.0%}"


_NAMED = (
    Method("zero-shot", direct),
    Method("expert", expert),
    Method("cot", chain_of_thought),
    Method("cot-3-turn", three_turns, calls=3),
    Method("self-critique", self_critique, calls=3),
)


def find_method(name: str, read_votes: ReadVotes) -> Method:
    """The method that `--method` names."""
    name = "zero-shot" if name == "0-shot" else name
    if found := re.fullmatch(r"([1-9][0-9]{0,3})-shot", name):
        return Method(name, direct, shots=int(found[1]))
    if found := re.fullmatch(r"cot@([1-9][0-9]{0,3})", name):
        chains = int(found[1])
        return Method(name, partial(vote, chains, read_votes), calls=chains + 1, chains=chains)
    for method in _NAMED:
        if method.name == name:
            return method
    known = ", ".join(method.name for method in _NAMED)
    raise LeaderboardError(
        f"{option('method')} {name}: choose {known}, K-shot (such as 5-shot) or cot@K (such as cot@8)"
    )
