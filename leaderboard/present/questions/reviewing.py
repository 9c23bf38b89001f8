"""What a reviewer is shown: the reply to decide, the keys that decide it, and what the last key did."""

from collections.abc import Sequence
from typing import NamedTuple

from leaderboard.present.markup import Markup, Part, caption, join, link, muted, say, tag
from leaderboard.present.phrases import setting
from leaderboard.present.questions import cards
from leaderboard.present.runs import model_name, verdict_badge
from leaderboard.present.urls import Urls
from leaderboard.records import REVIEW, Response, Verdict, latest_verdicts
from leaderboard.scales import SHARE, Scale
from leaderboard.text import preview

_MOST_STEPS = 10


class Key(NamedTuple):
    label: str
    shortcut: str
    score: float


def keys(scale: Scale | None) -> list[Key]:
    """The verdicts that one key gives, on the scale of a run that is rated or has partial credit.

    A scale of at most ten whole steps has a key for each value, and any other for each tenth. The key is the
    value itself where that lies from 0 to 10, and else the number of steps. Ten is 0, or T where 0 is taken.
    """
    plain = [Key("✓ Correct", "Y", 1), Key("✗ Wrong", "N", 0)]
    if scale is None:
        return plain
    low, high = sorted(scale)
    is_whole = low % 1 == high % 1 == 0 and 2 <= high - low <= _MOST_STEPS
    steps = int(high - low) if is_whole else _MOST_STEPS
    first = int(low) if is_whole and low >= 0 and high <= _MOST_STEPS else 0
    found = []
    for step in range(steps + 1):
        value, number = low + (high - low) * step / steps, first + step
        shortcut = str(number) if number < _MOST_STEPS else "0" if first else "T"
        # Alone, a value would look like the key that stands beside it.
        label = f"{value:g}" + f"/{high:g}" * (is_whole and scale.span > 0 and low >= 0)
        found.append(Key(label, shortcut, scale.score(value)))
    return [*plain, *found[1:-1]] if scale == SHARE else found


def reply_to_decide(urls: Urls, response: Response, *, blind: bool) -> Markup:
    """The question beside the reply. Unless the review is blind, with its model and its verdicts."""
    picked = None if blind else response.counted.extracted
    question = cards.question_card(urls, response, picked, with_tags=not blind, with_prompt=True)
    if blind:
        return tag("div", "halves", question, cards.reply_card(urls, response))
    about = join([setting(response.run), link("Open it", urls.response(response))], " · ")
    title = tag("p", "", model_name(urls, response.run.model), " ", muted(about))
    return tag("div", "halves", question, cards.side_card(urls, response, title))


def last_review(urls: Urls, response: Response, given: Verdict | None, uncounted: str | None) -> Markup:
    """The review just given, or None for a skip, beside the graders' verdicts, which can no longer sway it."""
    graded = {name: verdict_badge(each) for name, each in latest_verdicts(response).items() if name != REVIEW}
    own = say("**{}**: {}", given.author, cards.review_badge(given)) if given else "left as it was"
    question = link(preview(response.question or response.question_id, 60), urls.response(response))
    said: list[Part] = [question, own, *(say("**{}**: {}", *each) for each in graded.items())]
    is_idle = uncounted and given and given.score is not None
    return caption("Last: ", join([*said, saved(uncounted) if is_idle else None], " · "))


def finished(given: Sequence[object]) -> str:
    """For the end of a batch, in which None is a response that was left as it was."""
    reviewed = sum(review is not None for review in given)
    if reviewed == len(given):
        return f"All {reviewed:,} are reviewed." if reviewed != 1 else "It is reviewed."
    return f"That was the last. You reviewed {reviewed:,} of {len(given):,}."


def saved(uncounted: str | None) -> str:
    """What a review does to the board, given `reviews.why_uncounted`."""
    if uncounted:
        return f"Your verdict is saved. It does not move the score, because {uncounted}."
    return "Your verdict is saved, and counts on the board."
