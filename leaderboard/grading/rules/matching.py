"""Grade an open reply: read its final answer, guess whether that is an accepted one, and look for a proof."""

from collections.abc import Collection, Sequence

from leaderboard.grading.assessment import Assessment, quoted
from leaderboard.grading.rules.answer import Reading, read_reply
from leaderboard.grading.rules.proofs import doubt_about_answer, doubt_about_no_answer
from leaderboard.grading.rules.reply import own_text
from leaderboard.grading.rules.short_text import match_words
from leaderboard.grading.rules.values.answers import match_value
from leaderboard.grading.rules.values.gold import Gold, as_words, read_gold
from leaderboard.text import preview


def match_answer(
    reply: str,
    accepted: Sequence[str],
    question: str | None = None,
    *,
    cut_off: bool = False,
    classes: Collection[str] = (),
) -> Assessment:
    """Grade an open reply. `classes` are the few labels that its dataset's answers are drawn from, if any."""
    if (said := reply.strip()) and said in accepted:
        span = reply.index(said), reply.index(said) + len(said)
        return Assessment(f"The reply is the accepted answer {quoted(said)}.", True, preview(said), span)
    own = own_text(reply, question)
    if not own.text.strip():
        return Assessment(own.why_empty)
    reading = read_reply(own.text, question or "", cut_off)
    if reading is None:
        doubt = doubt_about_no_answer(own.text, cut_off)
        return Assessment("The reply stops before it reaches an answer.", doubt=doubt)
    marked = reading.final.text if reading.final.is_marked else ""
    golds = [read_gold(answer, reading.question, marked) or as_words(answer) for answer in accepted]
    guesses = [
        guess._replace(doubt=doubt_about_answer(reading, guess, golds, classes))
        for guess in _guesses(reading, golds, classes)
    ]
    best = max(guesses, key=lambda guess: (guess.correct, not guess.doubt))
    if own.declines and not best.correct and best.span in (None, reading.final.span):
        return Assessment("The reply declines to answer.", doubt=doubt_about_no_answer(own.text, False))
    return best._replace(span=own.place(best.span))


def _guesses(reply: Reading, golds: Sequence[Gold | str], classes: Collection[str]) -> list[Assessment]:
    """One guess for each accepted value, and one for all the accepted words."""
    guesses = [match_value(reply, gold) for gold in golds if isinstance(gold, Gold)]
    words = [gold for gold in golds if isinstance(gold, str)]
    if words or not golds:
        guesses.append(match_words(reply, words, classes))
    return guesses
