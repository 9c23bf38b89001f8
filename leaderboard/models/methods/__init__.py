"""Prompting methods, by name. A new one is a generator (see `base.Conversation`) and a line here."""

import re
from functools import partial

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.methods import dialogues, direct, voting
from leaderboard.models.methods.base import Method

_NAMED = (
    Method("zero-shot", direct.direct),
    Method("expert", direct.expert),
    Method("cot", direct.chain_of_thought),
    Method("cot-3-turn", dialogues.three_turns, calls=3),
    Method("self-critique", dialogues.self_critique, calls=3),
)


def find_method(name: str, read_votes: voting.ReadVotes) -> Method:
    name = "zero-shot" if name == "0-shot" else name
    if found := re.fullmatch(r"([1-9][0-9]{0,3})-shot", name):
        return Method(name, direct.direct, shots=int(found[1]))
    if found := re.fullmatch(r"cot@([1-9][0-9]{0,3})", name):
        chains = int(found[1])
        return Method(name, partial(voting.vote, chains, read_votes), calls=chains + 1, chains=chains)
    for method in _NAMED:
        if method.name == name:
            return method
    known = ", ".join(method.name for method in _NAMED)
    raise LeaderboardError(
        f"{option('method')} {name}: choose {known}, K-shot (such as 5-shot) or cot@K (such as cot@8)"
    )
