"""What lies behind a response: its reasoning, further replies, or its options' log-likelihoods."""

import math
from collections.abc import Sequence

from leaderboard.formats.coerce import as_text, as_texts
from leaderboard.records import Step
from leaderboard.text.options import option_label


def reply_steps(thoughts: Sequence[object], replies: Sequence[object]) -> list[Step] | None:
    """The replies are listed only where there are several."""
    steps = [Step(kind="turn", title="reasoning", text=thought) for thought in as_texts(list(thoughts))]
    for number, reply in enumerate(replies if len(replies) > 1 else (), 1):
        steps.append(Step(kind="chain", title=f"reply {number}", text=as_text(reply) or ""))
    return steps or None


def option_steps(options: Sequence[str], scores: Sequence[float]) -> list[Step]:
    return [
        Step(
            kind="option",
            title=option_label(number),
            text=option,
            score=score if math.isfinite(score) else None,
        )
        for number, (option, score) in enumerate(zip(options, scores, strict=True))
    ]


def likeliest(scores: Sequence[float], lengths: Sequence[int] | None = None) -> str:
    """The first of the best options, by log-likelihood or by that over each option's length."""
    if lengths is not None:
        scores = [
            score / length if length else -math.inf for score, length in zip(scores, lengths, strict=True)
        ]
    return option_label(max(range(len(scores)), key=scores.__getitem__))
