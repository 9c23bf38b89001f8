"""The notes of an import's summary. What holds for many files or runs is said once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from leaderboard.errors import option
from leaderboard.formats.base import Note
from leaderboard.formats.tables.nested import COLUMNS_FOLLOW
from leaderboard.records import RunKey
from leaderboard.store.loading.numbering import Unpaired
from leaderboard.store.loading.planning import Preview
from leaderboard.text import count

_NUMBER = re.compile(r"(?<![\w.-])\d[\d,]*(?![\w-]|\.\d)")


def run_notes(key: RunKey, run: Preview) -> Iterator[Note]:
    said = {
        f"its {run.ids:,} questions are only {run.texts:,} different ones. To average the repeats of each as its "
        f"trials, pass {option('repeats')} trials; if it is stored, add {option('replace')}.": 3 * run.texts
        <= 2 * run.ids,
        f"{count(run.reviews_to_check, 'review')} kept, but the question or the gold answer has changed; "
        "the reason now starts with “Look again”.": run.reviews_to_check,
        f"the verdicts of {run.grader} still count, as the stored run's primary grader. Those of {run.passed_over} "
        f"are kept beside them; importing the whole run with {option('replace')} makes them count.": run.passed_over
        and (run.changes.verdicts or run.ungraded),
        f"{count(run.ungraded, 'response')} with no verdict from the run's primary grader, {run.grader}, "
        "count as unjudged.": run.ungraded,
    }
    yield from (Note(text, str(key), warning=True) for text, holds in said.items() if holds)


def unpaired_note(found: Unpaired) -> Note:
    cause = (
        f"an id, such as {found.first_id}, names another text in another run"
        if found.first_id == found.other_id
        else f"ids differ in case ({found.first_id}, {found.other_id}); spell them alike if they are the same"
    )
    return Note(
        f"{count(found.questions, 'question')} left unpaired, as {cause}.", found.dataset, warning=True
    )


def unscored_note(benchmark: str, is_wrong: bool) -> Note:
    """For a source that counts a response with no verdict as wrong."""
    text = (
        "a response with no verdict counts as wrong, as in its source; `leaderboard define --unscored skip` "
        "leaves those out."
        if is_wrong
        else "its source counts a response with no verdict as wrong, but this board leaves those out; "
        "`leaderboard define --unscored wrong` changes that."
    )
    return Note(text, benchmark, warning=True)


def condensed(notes: Iterable[Note]) -> list[str]:
    """Notes that differ only in their subject, or also in their counts, become the first of them with a count."""
    alike: defaultdict[str, list[Note]] = defaultdict(list)
    for note in dict.fromkeys(notes):
        alike[_NUMBER.sub("#", note.text) if note.about else note.text].append(note)
    return [sentence for group in alike.values() for sentence in _sentences(group)]


def condensed_failures(messages: Iterable[str]) -> list[str]:
    """Failures with the same cause and cure become the first of them, with a count."""
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for message in messages:
        alike[message.partition(": ")[2].partition(COLUMNS_FOLLOW)[0]].append(message)
    return [
        message
        for first, *others in alike.values()
        for message in (
            [first, *others]
            if len(others) < 3
            else [first.replace(": ", f" (and {len(others):,} more files): ", 1)]
        )
    ]


def _sentences(group: list[Note]) -> list[str]:
    first, others = group[0], len({note.about for note in group}) - 1
    if others and all(note.text == first.text for note in group):
        subject = f"{first.about} and {group[1].about if others == 1 else f'{others:,} more'}"
        return [f"{subject}: {first.text}"]
    return list(map(str, group)) if others < 3 else [f"{first} (and likewise {others:,} more)"]
