"""Read the gold answer that a user gives, and refuse one that could mean two things."""

from dataclasses import replace

from leaderboard.actions.correct import golds
from leaderboard.changes import Correction
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.records import Response
from leaderboard.text import preview
from leaderboard.text.options import LETTERS, option_label

_NO_ORDER = "the runs have different gold letters and no options' texts, so a letter is ambiguous"


def model_for(responses: list[Response], shown: int | None, gold: str) -> Response:
    """The response in whose terms the correction is written. One with options can be followed by most others."""
    seen = next((response for response in responses if response.id == shown), None)
    if seen and golds.variants_differ(responses):
        responses = [response for response in responses if response.variant == seen.variant]
    is_letter = bool(golds.as_letters(gold))
    return max(
        responses,
        key=lambda r: (bool(golds.options_of(r)), r is seen, bool(golds.letter_of(r)) == is_letter),
    )


def with_gold(
    draft: Correction, answers: list[str], model: Response, responses: list[Response], is_shown: bool
) -> Correction:
    if not (answers and all(answers)):
        raise LeaderboardError(f"the gold answer is empty; give one, or use {option('exclude')}")
    options, accepted = list(draft.options), []
    for gold in answers:
        if options == LETTERS and not golds.as_letters(gold):
            raise LeaderboardError("this question's options were not recorded; give the gold answer's letter")
        meant = golds.places(gold, options) if is_shown else _meant(gold, model, responses)
        accepted.append(",".join(map(option_label, meant)) or gold)
        if not any(golds.corrected(responses, replace(draft, gold=(accepted[-1],)))):
            raise LeaderboardError(_why_unusable(gold, model, responses))
    correction = replace(draft, gold=tuple(dict.fromkeys(accepted)))
    found = zip(responses, golds.corrected(responses, correction), strict=True)
    if all(golds.is_published(response, new) for response, new in found if new):
        raise LeaderboardError(
            f"{preview(' | '.join(answers), 60)!r} is the published gold answer; "
            f"{option('undo')} takes a correction back"
        )
    return correction


def _meant(gold: str, model: Response, responses: list[Response]) -> list[int]:
    """The options that `gold` names, where the user has no one response in view."""
    if golds.variants_differ(responses) and len({response.question for response in responses}) > 1:
        raise LeaderboardError(
            "this question's variants have different gold answers; "
            "open the one that you mean on the dashboard's Questions page, and correct it there"
        )
    if golds.letter_of(model):
        if len({golds.letter_of(response) for response in responses} - {None}) > 1:
            raise LeaderboardError(f"{_NO_ORDER}; use {option('exclude')}")
        return golds.places(gold, LETTERS)
    options = golds.options_of(model)
    meant = golds.places(gold, options)
    if gold in options and meant != [place := options.index(gold)]:
        either = " or ".join(
            repr(f"{option_label(at)}. {preview(options[at], 40)}") for at in (*meant, place)
        )
        raise LeaderboardError(f"{gold} is one option's letter and another's text; write {either}")
    orders = {tuple(each) for response in responses if (each := golds.options_of(response))}
    if len(orders) > 1 and gold not in options and meant and meant == golds.places(gold, LETTERS):
        raise LeaderboardError(
            f"the runs list this question's options in different orders, so {gold} is ambiguous; give the option's text"
        )
    return meant


def _why_unusable(gold: str, model: Response, responses: list[Response]) -> str:
    if "checker" in model.tags:
        return f"{preview(gold, 60)!r} cannot be used, as a program checks this task"
    if golds.letter_of(model):
        cause = _NO_ORDER
    elif golds.variants_differ(responses) and not model.question:
        cause = "this question's variants have different gold answers, and no text that tells them apart"
    else:
        offered = listed([preview(each, 40) for each in golds.options_of(model)])
        return f"{preview(gold, 60)!r} is none of the options: {offered}"
    return f"{cause}; use {option('exclude')}"
