"""`cot@K`: the majority of K sampled chains if its share reaches a threshold, else the greedy chain."""

from collections import Counter
from collections.abc import Callable, Sequence

from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.words import read_words
from leaderboard.models.backend import Request, user
from leaderboard.models.methods.base import Answer, Conversation, Sampling, Shown
from leaderboard.models.methods.direct import reasoning_prompt
from leaderboard.records import Step
from leaderboard.text import normalise

TEMPERATURE = 0.7
THRESHOLD = 0.5

Votes = Sequence[str | None]  # the sampled chains' answers, then the greedy chain's


def vote(chains: int, shown: Shown, sampling: Sampling) -> Conversation:
    """The response is one whole chain that gives the winning answer, so any grader can read it again."""
    prompt = [user(reasoning_prompt(shown))]
    temperature = TEMPERATURE if sampling.temperature is None else sampling.temperature
    sampled = [Request(prompt, sampling.max_tokens, temperature, sampling.draw(n + 1)) for n in range(chains)]
    greedy = Request(prompt, sampling.max_tokens, 0.0, sampling.draw(0) if sampling.trial else None)
    replies = yield [*sampled, greedy]
    votes = _votes([reply.text or "" for reply in replies], shown)
    used = winner(votes, sampling.threshold)
    titles = [*(f"Chain {number + 1}" for number in range(chains)), "Greedy chain"]
    titles[used] += f" (used: {_why(votes, used, sampling.threshold)})"
    steps: list[Step] = [
        {"kind": "chain", "title": title, "text": reply.text or "", "vote": answer}
        for title, reply, answer in zip(titles, replies, votes, strict=True)
    ]
    return Answer(prompt, replies[used], steps)


def winner(votes: Votes, threshold: float) -> int:
    """The chain that counts. One with no answer still counts in K, and a tie is no majority."""
    chains = len(votes) - 1
    leaders = Counter(answer for answer in votes[:chains] if answer is not None).most_common(2)
    tied = len(leaders) == 2 and leaders[0][1] == leaders[1][1]
    if not leaders or tied or leaders[0][1] / chains < threshold:
        return chains
    return votes.index(leaders[0][0])


def best_threshold(chains: int, accuracy: Callable[[float], float]) -> float:
    """The most accurate of the thresholds that differ in effect; of equals, the strictest."""
    return max((votes / chains for votes in range(chains, 0, -1)), key=accuracy)


def _votes(texts: list[str], shown: Shown) -> Votes:
    if shown.choices:
        return [extract_choice(text, shown.choices, shown.text).label for text in texts]
    # Answers that differ only in case, articles or the spelling of a number vote together.
    spellings: dict[tuple[str, ...], str] = {}
    answers = (match_answer(text, [], shown.text).extracted for text in texts)
    return [spellings.setdefault(_meaning(answer), answer) if answer else None for answer in answers]


def _meaning(answer: str) -> tuple[str, ...]:
    return tuple(word.key for word in read_words(answer)) or (normalise(answer),)


def _why(votes: Votes, used: int, threshold: float) -> str:
    chains = len(votes) - 1
    if used == chains:
        return f"no single answer led with {threshold:.0%} of the votes"
    return f"{votes[:chains].count(votes[used])} of {chains} votes reach the threshold of {threshold:.0%}"
