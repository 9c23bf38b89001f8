"""One corrected gold answer, as it reads in each run's own format and order of options."""

from collections import defaultdict
from collections.abc import Sequence

from leaderboard.changes import Correction
from leaderboard.records import Response
from leaderboard.store.loading.pairing import stem_key
from leaderboard.text import normalise
from leaderboard.text.options import LETTERS, are_labels, label_set, option_index, option_label, split_options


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


def in_words(correction: Correction) -> str:
    return " | ".join(spelled_out(answer, list(correction.options)) for answer in correction.gold)


def letter_of(response: Response) -> str | None:
    """The published gold letter of a multiple-choice question whose options were not recorded."""
    if response.run.format != "mcq" or options_of(response):
        return None
    return as_letters(" / ".join(as_published(response)))


def as_letters(answer: str) -> str | None:
    """The labels that an answer names where no options are known: `(b)` and `AC` are labels, and `DNA` is a text."""
    return _letters(answer, LETTERS if option_index(answer, LETTERS) is not None else LETTERS[:10])


def is_published(response: Response, gold: list[str]) -> bool:
    options = LETTERS if letter_of(response) else options_of(response)
    return {spelled_out(each, options) for each in as_published(response)} == {
        spelled_out(each, options) for each in gold
    }


def variants_differ(responses: Sequence[Response]) -> bool:
    """Whether the variants of one question have answers of their own, as a question and its negation do."""
    answers: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for each in responses:
        options = options_of(each)
        answers[each.run.format, each.variant] |= {
            normalise(spelled_out(a, options)) for a in as_published(each)
        }
    return len({(format, frozenset(texts)) for (format, _), texts in answers.items()}) > len(
        {format for format, _ in answers}
    )


def corrected(responses: Sequence[Response], correction: Correction | None) -> list[list[str]]:
    """The accepted answers for each response to one question. They are none where they cannot be told."""
    if correction is None:
        return [[] for _ in responses]
    options, is_apart = list(correction.options), variants_differ(responses)
    # Where only letters are known, the one sign of the same order is that no run shows another.
    letters = {_letters(answer, options) for answer in (correction.was, *correction.gold)}
    is_one_order = (
        not is_apart
        and len({tuple(each) for response in responses if (each := options_of(response))}) <= 1
        and all(letter_of(response) in {None, *letters} for response in responses)
    )

    def gold_for(response: Response, gold: str) -> str | None:
        if "checker" in response.tags:  # a program checks it, with no gold answer
            return None
        if is_apart and not (response.question and stem_key(response.question) == correction.stem_key):
            return None
        if letter_of(response):
            return _letters(gold, options) if is_one_order else None
        if options == LETTERS:  # nothing says what that letter stands for
            return None
        if ours := options_of(response) if response.run.format == "mcq" else None:
            return _among(ours, gold, options)
        return spelled_out(gold, options)

    return [[found for gold in correction.gold if (found := gold_for(each, gold))] for each in responses]


def _among(ours: list[str], gold: str, theirs: list[str]) -> str | None:
    """The labels of a gold answer in another list of options. None if one is missing, or is there twice."""
    meant = places(gold, theirs)
    if ours != theirs:
        texts, known = [theirs[place] for place in meant] or [gold], list(map(normalise, ours))
        if any(known.count(normalise(text)) != 1 for text in texts):
            return None
        meant = sorted(known.index(normalise(text)) for text in texts)
    return ",".join(map(option_label, meant)) or None


def _letters(answer: str, options: list[str]) -> str | None:
    return ",".join(map(option_label, places(answer, options))) or None
