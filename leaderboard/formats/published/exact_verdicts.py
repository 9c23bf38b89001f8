"""The verdict of a source that recorded which answer it read, and compared it with the gold one exactly."""

from leaderboard.formats.coerce import shown
from leaderboard.records import SOURCE, Verdict


def exact_verdict(answer: str, gold: str, extracted: str) -> Verdict:
    """The source's verdict on the answer that it read.

    `extracted` is `answer` in our terms, such as the label B for "(B)".
    """
    relation = "which is the gold answer" if answer == gold else f"but the gold answer is {shown(gold)}"
    reason = f"The source read {shown(answer)}, {relation}."
    return Verdict(SOURCE, answer == gold, "scored", extracted, reason)


def no_answer(reason: str) -> Verdict:
    return Verdict(SOURCE, False, "no_answer", reason=reason)
