"""Questions that are asked twice, word for word or nearly."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product

from leaderboard.auditing.differences import (
    change,
    changes_pronoun,
    changes_subject,
    same_answer,
    same_options,
    skeleton,
)
from leaderboard.auditing.excerpts import excerpt, quoted, side_by_side
from leaderboard.auditing.findings import Check, Finding, Result, Severity
from leaderboard.auditing.material import Asked, Evidence
from leaderboard.text import normalise
from leaderboard.text.similarity import clipped, is_near, near_pairs

_MOST_PAIRED = 8  # more copies of one question are each paired with the first alone


def check(evidence: Evidence) -> Result:
    questions = [asked for asked in evidence.questions.values() if asked.stem]
    result = Result()
    result.extent.add(evidence.which_questions(asked.number for asked in questions), "It needs their texts.")
    for first, second, exact in evidence.ticking(_pairs(evidence, questions)):
        # A generator may well draw the same arguments for two tasks, or for a subset that is not ranked.
        if first.generated and (first.dataset != second.dataset or not (first.ranked and second.ranked)):
            continue
        if evidence.asked_together(first, second) and (verdict := _judge(evidence, first, second, exact)):
            result.add(_finding(first, second, *verdict))
    return result


def _pairs(evidence: Evidence, questions: list[Asked]) -> Iterator[tuple[Asked, Asked, bool]]:
    copies: defaultdict[tuple[str, ...], list[Asked]] = defaultdict(list)
    texts = {}
    for asked in evidence.ticking(questions):
        # Where many questions share a stem, such as "Which is true?", their options tell them apart.
        stock = evidence.habits(asked.dataset).is_stock(asked.stem)
        text = " ".join([asked.stem, *sorted(map(normalise, asked.options))]) if stock else asked.stem
        copies[skeleton(text), *asked.pictures].append(asked)
        texts[asked.number] = clipped(text)
    for group in copies.values():
        pairs = combinations(group, 2) if len(group) <= _MOST_PAIRED else product(group[:1], group[1:])
        yield from ((first, second, True) for first, second in pairs)

    distinct = [group[0] for group in copies.values() if not group[0].generated]

    @cache
    def own(place: int) -> tuple[str, frozenset[str]]:
        text = evidence.habits(distinct[place].dataset).own(texts[distinct[place].number])
        return text, frozenset(text.split())

    for a, b in evidence.ticking(near_pairs([texts[asked.number] for asked in distinct]), every=20_000):
        # Questions made from one template are alike, so only the rest of their wording is compared.
        (ours, our_words), (theirs, their_words) = own(a), own(b)
        contained = our_words <= their_words or their_words <= our_words
        same_pictures = distinct[a].pictures == distinct[b].pictures
        if same_pictures and ours and theirs and (contained or is_near(ours, theirs)):
            yield distinct[a], distinct[b], False


def _judge(evidence: Evidence, first: Asked, second: Asked, exact: bool) -> tuple[Severity, str, bool] | None:
    """The severity, what to say, and whether the gold answers conflict."""
    habits = evidence.habits(second.dataset)
    name = first.question_id + ("" if first.dataset == second.dataset else f" in {first.dataset}")
    comparable = all(each.answers and not each.has_only_labels for each in (first, second))
    agree = comparable and same_answer(first.answers, second.answers, loosely=not first.options)
    other_choices = bool(first.options and second.options) and not same_options(first.options, second.options)
    telling = agree and habits.is_telling(second.answers[0])
    edit = "none" if exact else change(clipped(first.stem), clipped(second.stem))
    repeats = f"Repeats question {name}" if exact else f"Nearly repeats question {name}"

    if not exact and changes_pronoun(clipped(first.stem), clipped(second.stem)):
        return "low", f"{repeats}, with another pronoun: probably a minimal pair.", False
    if agree and edit == "meaning" and habits.is_formula(clipped(second.stem)):
        return "low", f"{repeats} and its answer, but with other numbers or symbols.", False
    if other_choices:
        if telling:
            return "medium", f"{repeats} and its answer, with other choices.", False
        if edit != "none" or habits.is_stock(second.stem):
            return None
        return "low", f"Has the stem of question {name}, with other choices.", False
    if exact and not second.options and habits.is_stock(second.stem) and not agree and _lacks_options(second):
        return "low", f"Has the stem of question {name}; their choices are not recorded.", False
    # Two names may well share a year or a country. With the same options too, chance is no explanation.
    brief = agree and not second.options and len(second.answers[0].split()) == 1
    if brief and edit == "meaning" and changes_subject(clipped(first.stem), clipped(second.stem)):
        return "low", f"{repeats} and its short answer, but seems to ask about something else.", False
    if agree or not comparable:
        severity: Severity = "medium" if edit != "meaning" or telling else "low"
        return severity, f"{repeats}{', with the same answer' if agree else ''}.", False
    golds = f"{quoted(first.answers[0])} there, {quoted(second.answers[0])} here"
    if edit == "none":
        return "high", f"{repeats}, but the gold answers conflict: {golds}.", True
    if edit == "addition":
        detail = f"{repeats}. Unless one added word matters, the gold answers conflict: {golds}."
        return "medium", detail, True
    return "low", f"{repeats}, with another answer: probably a minimal pair.", False


def _lacks_options(asked: Asked) -> bool:
    return "following" in asked.stem or "which" in asked.stem or bool(asked.run and not asked.is_open)


def _finding(first: Asked, second: Asked, severity: Severity, detail: str, conflict: bool) -> Finding:
    pair = (second, first)
    golds = [excerpt(f"Gold answer of {asked.question_id}", asked.gold_text) for asked in pair]
    ours, theirs = ((f"Question {asked.question_id}", asked.in_full) for asked in pair)
    shown = [*side_by_side(*ours, *theirs), *golds]
    # Where the gold answers agree, only the second copy is flagged.
    spoils = [first.number, second.number] if conflict else None
    return Finding(severity, detail, second, shown, other=first, spoils=spoils)


CHECK = Check(
    check,
    "Duplicates",
    "Questions that are asked twice, exactly or nearly.",
    "question",
    reads_verdicts=False,
)
