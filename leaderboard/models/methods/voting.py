"""`cot@K`: the majority of K sampled chains if its share reaches a threshold, else the greedy chain."""

from collections import Counter
from collections.abc import Callable, Sequence

from leaderboard.models.backend import Request, user
from leaderboard.models.methods.base import Answer, Conversation, Sampling, Shown
from leaderboard.models.methods.direct import reasoning_prompt
from leaderboard.records import Step

TEMPERATURE = 0.7
THRESHOLD = 0.5

Votes = Sequence[str | None]  # the sampled chains' answers, then the greedy chain's
ReadVotes = Callable[[list[str], Shown], Votes]  # from the chains' texts


def vote(chains: int, read_votes: ReadVotes, shown: Shown, sampling: Sampling) -> Conversation:
    """The response is one whole chain that gives the winning answer, so any grader can read it again."""
    prompt = [user(reasoning_prompt(shown))]
    temperature = TEMPERATURE if sampling.temperature is None else sampling.temperature
    sampled = [Request(prompt, sampling.max_tokens, temperature, sampling.draw(n + 1)) for n in range(chains)]
    greedy = Request(prompt, sampling.max_tokens, 0.0, sampling.draw(0) if sampling.trial else None)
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
