"""One corrected gold answer, as it reads in each run's own format and order of options."""

import json

from leaderboard.records import Correction, Response
from leaderboard.text import normalise
from leaderboard.text.options import are_labels, label_set, option_index, option_label, split_options


def options_of(response: Response) -> list[str]:
    """Their texts, whether they were recorded apart or within the question. Empty where they are unknown."""
    is_mcq = response.run.format == "mcq"
    options = response.choices or (split_options(response.question or "")[1] if is_mcq else [])
    return [] if are_labels(options) else options


def as_published(response: Response) -> list[str]:
    return response.gold if response.published_gold is None else response.published_gold


def places(answer: str, options: list[str]) -> list[int]:
    """The options that an answer names: one, several as in `A,C`, or none."""
    found = (option_index(each, options) for each in label_set(answer, options) or [answer])
    return [place for place in found if place is not None]


def spelled_out(answer: str, options: list[str]) -> str:
    return " and ".join(options[place] for place in places(answer, options)) or answer


def gold_for(response: Response, correction: Correction) -> str | None:
    """None where it cannot be told, as when this run did not offer that option."""
    theirs, ours = json.loads(correction.options), options_of(response)
    if "checker" in response.tags:  # a program checks it, with no gold answer
        return None
    if response.run.format == "open":
        return spelled_out(correction.gold, theirs)
    meant = places(correction.gold, theirs)
    if not ours:
        # Only letters are known. The same published letter is the one sign of the same order.
        is_same_order = _letters(" / ".join(as_published(response))) == _letters(correction.was)
        return correction.gold if is_same_order and (meant or not theirs) else None
    if ours != theirs:
        texts, known = [theirs[place] for place in meant] or [correction.gold], list(map(normalise, ours))
        if any(known.count(normalise(text)) != 1 for text in texts):
            return None
        meant = sorted(known.index(normalise(text)) for text in texts)
    return ",".join(map(option_label, meant)) or None


def is_published(response: Response, gold: str) -> bool:
    options = options_of(response)
    return [spelled_out(each, options) for each in as_published(response)] == [spelled_out(gold, options)]


def _letters(answer: str) -> str:
    return answer.strip("(). ").upper()
