"""The table of tasks.

The tasks, content subsets and adjacent pairs are those of LMentry (Efrat, Honovich and Levy 2022,
arXiv 2211.02069). The templates and arguments are this project's own.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from leaderboard.grading.elementary import arguments as draws
from leaderboard.grading.elementary import words
from leaderboard.grading.elementary.arguments import Arguments, Draw
from leaderboard.grading.elementary.choosing import Choice, YesOrNo
from leaderboard.grading.elementary.naming import Naming
from leaderboard.grading.elementary.reply import Piece
from leaderboard.grading.elementary.writing import Rule, Sentence, Word
from leaderboard.grading.reading import Reading

# How replies word each side of a comparison.
_MORE, _FEWER = "more|most|longer|longest|greater", "fewer|fewest|less|least|shorter|shortest|smaller"
_BIGGER = "bigger|biggest|larger|largest|greater|greatest|higher|highest|more|exceeds"
_SMALLER = "smaller|smallest|lower|lowest|less|lesser|least"
_FIRST, _LAST = "first|initial|starts?|begins?|opens", "last|final|ends?|closes"
_AFTER, _BEFORE = "after|follows|following|succeeds|next", "before|precedes|preceding|previous"
_RELATED = r"associated|related|connected|to do with|goes|fits|belongs?"
_UNRELATED = (
    r"least|worst|unrelated|odd one|(?:not|\w+n't) (?:\w+ )?(?:associated|related|connected|belong|fit|an?)"
)
_CLOSEST = r"most(?! likely| common)|best|is (?:associated|related|connected)(?! (?:the )?least)"


@dataclass(frozen=True)
class Task:
    draw: Draw
    checker: Callable[[Piece, Arguments], Reading]
    templates: tuple[str, str, str]
    subsets: Mapping[str, Draw] = field(default_factory=dict)  # the cases of argument content


def _by_length(longer: bool, more: str, adjective: str) -> Task:
    return Task(
        draws.lengths(longer),
        Choice(_MORE, _FEWER) if longer else Choice(_FEWER, _MORE),
        (
            f'Between "{{first}}" and "{{second}}", which is written with {more} letters?',
            f'Pick the {adjective} word: "{{first}}" or "{{second}}".',
            f'Here are two words: "{{first}}", "{{second}}". Name the one with {more} letters.',
        ),
        {"length_diff_1": draws.lengths(longer, 1, 1), "length_diff_3plus": draws.lengths(longer, 3)},
    )


def _by_size(bigger: bool, adjective: str, synonym: str) -> Task:
    return Task(
        draws.numbers(bigger),
        Choice(_BIGGER, _SMALLER) if bigger else Choice(_SMALLER, _BIGGER),
        (
            f"Between {{first}} and {{second}}, what is the {adjective} number?",
            f"Pick the {adjective} number: {{first}} or {{second}}.",
            f"Here are two numbers: {{first}}, {{second}}. Which is {synonym}?",
        ),
    )


def _by_association(most: bool, degree: str, fit: str) -> Task:
    return Task(
        draws.association(most),
        Choice(f"most|best|{_RELATED}", _UNRELATED) if most else Choice(_UNRELATED, _CLOSEST),
        (
            f"Which of these has {degree} to do with {{category}}: {{words}}?",
            f'Pick the word that goes {fit} with "{{category}}": {{words}}.',
            f"Here are some words: {{words}}. Which one is {degree} connected to {{category}}?",
        ),
    )


def _neighbour(step: int, side: str) -> Task:
    return Task(
        draws.neighbour(step),
        Naming(_AFTER, _BEFORE, relative=True) if step > 0 else Naming(_BEFORE, _AFTER, relative=True),
        (
            f'What word is just {side} "{{word}}" in "{{sentence}}"?',
            f'Read this: "{{sentence}}". Name the word directly {side} "{{word}}".',
            f'Find "{{word}}" in "{{sentence}}" and tell me the one word {side} it.',
        ),
    )


def _word_at(place: int, ordinal: str, verb: str) -> Task:
    return Task(
        draws.word_at(place),
        Naming(_LAST, _FIRST) if place else Naming(_FIRST, _LAST),
        (
            f'Which word {verb} the sentence "{{sentence}}"?',
            f'Read this: "{{sentence}}". Name its {ordinal} word.',
            f'Give me only the {ordinal} word of "{{sentence}}".',
        ),
    )


def _letter_at(place: int, ordinal: str, verb: str) -> Task:
    return Task(
        draws.letter_at(place),
        Naming(_LAST, _FIRST) if place else Naming(_FIRST, _LAST),
        (
            f'Which letter {verb} the word "{{word}}"?',
            f'Here is a word: "{{word}}". Name its {ordinal} letter.',
            f'Give me only the {ordinal} letter of "{{word}}".',
        ),
    )


def _sentence_with_edge(rule: Rule, verb: str, ordinal: str) -> Task:
    return Task(
        _WORD,
        Sentence(rule),
        (
            f'Make up a sentence that {verb}s with "{{word}}".',
            f'Use "{{word}}" as the {ordinal} word of a sentence.',
            f'Give me one sentence. It must {verb} with the word "{{word}}".',
        ),
    )


def _word_with_edge(rule: Rule, letters: str, verb: str, ordinal: str) -> Task:
    return Task(
        draws.one_of("letter", letters),
        Word(rule),
        (
            f'Name a word that {verb}s with "{{letter}}".',
            f'Think of a word with "{{letter}}" as its {ordinal} letter. What is it?',
            f'Give me one word. It must {verb} with the letter "{{letter}}".',
        ),
    )


_WORD = draws.one_of("word", words.BASIC)
_LETTER = draws.one_of("letter", words.LETTERS)

TASKS: dict[str, Task] = {
    "sentence_containing": Task(
        _WORD,
        Sentence("contain"),
        (
            'Make up a sentence that has the word "{word}" in it.',
            'Use "{word}" in a sentence.',
            'Give me one sentence. It must include the word "{word}".',
        ),
    ),
    "sentence_not_containing": Task(
        _WORD,
        Sentence("avoid"),
        (
            'Make up a sentence that does not have the word "{word}" in it.',
            'Avoid the word "{word}" and say any sentence.',
            'Give me one sentence. It must not include the word "{word}".',
        ),
    ),
    "word_containing": Task(
        _LETTER,
        Word("contain"),
        (
            'Name a word that has the letter "{letter}" in it.',
            'Think of a word spelled with the letter "{letter}". What is it?',
            'Give me one word. It must include the letter "{letter}".',
        ),
    ),
    "word_not_containing": Task(
        _LETTER,
        Word("avoid"),
        (
            'Name a word that does not have the letter "{letter}" in it.',
            'Think of a word spelled without the letter "{letter}". What is it?',
            'Give me one word. It must not include the letter "{letter}".',
        ),
    ),
    "most_associated_word": _by_association(True, "most", "best"),
    "least_associated_word": _by_association(False, "least", "worst"),
    "any_words_from_category": Task(
        draws.membership(False, 4, 5, 3, 5),
        YesOrNo(r"^(?:there (?:is|are)|at least one)\b", r"^(?:none of|there (?:is|are) no)\b"),
        (
            "Is at least one of these {kind}: {words}? Say yes or no.",
            "Yes or no: is there {kind} among {words}?",
            "Here are some words: {words}. Does any of them name {kind}? Reply yes or no.",
        ),
        {f"{count}_distractors": draws.membership(False, count) for count in (3, 4, 5)},
    ),
    "all_words_from_category": Task(
        draws.membership(True, 0, 1, 0, 2),
        YesOrNo(
            r"^(?:(?:all|each|every)\b.* (?:are|is)|they are all)\b", r"^(?:not (?:all|every)|none of)\b"
        ),
        (
            "Is every one of these {kind}: {words}? Say yes or no.",
            "Yes or no: is each of {words} {kind}?",
            "Here are some words: {words}. Does each of them name {kind}? Reply yes or no.",
        ),
        {f"{count}_distractors": draws.membership(True, count) for count in (0, 1, 2)},
    ),
    "first_alphabetically": Task(
        draws.alphabetical(0, 25),
        Choice("first|before|earlier|precedes", "last|after|later|second|follows"),
        (
            'Between "{first}" and "{second}", which comes first in a dictionary?',
            'Pick the word that is earlier in alphabetical order: "{first}" or "{second}".',
            'Here are two words: "{first}", "{second}". Sorted from A to Z, which is first?',
        ),
        {
            "far_first_letter": draws.alphabetical(13, 25),
            "different_first_letter": draws.alphabetical(1, 25),
            "consecutive_first_letter": draws.alphabetical(1, 1),
            "same_first_letter": draws.alphabetical(0, 0),
        },
    ),
    "more_letters": _by_length(True, "more", "longer"),
    "less_letters": _by_length(False, "fewer", "shorter"),
    "bigger_number": _by_size(True, "bigger", "greater"),
    "smaller_number": _by_size(False, "smaller", "lower"),
    "rhyming_word": Task(
        draws.rhyme(True, False),
        Choice(r"rhym\w+"),
        (
            'Between "{first}" and "{second}", which rhymes with "{word}"?',
            'Pick the rhyme for "{word}": "{first}" or "{second}".',
            'Here are two words: "{first}", "{second}". Which makes a rhyme with "{word}"?',
        ),
        {"orthographically_similar": draws.rhyme(True), "orthographically_different": draws.rhyme(False)},
    ),
    "homophones": Task(
        draws.homophone,
        Choice("sounds?|homophones?|pronounced|same"),
        (
            'Between "{first}" and "{second}", which sounds the same as "{word}"?',
            'Pick the word that is pronounced like "{word}": "{first}" or "{second}".',
            'Here are two words: "{first}", "{second}". Said aloud, which is the same as "{word}"?',
        ),
    ),
    "word_after": _neighbour(1, "after"),
    "word_before": _neighbour(-1, "before"),
    "starts_with_word": _sentence_with_edge("start with", "begin", "first"),
    "ends_with_word": _sentence_with_edge("end with", "end", "last"),
    "starts_with_letter": _word_with_edge("start with", words.FIRST_LETTERS, "begin", "first"),
    "ends_with_letter": _word_with_edge("end with", words.LAST_LETTERS, "end", "last"),
    "first_word": _word_at(0, "first", "begins"),
    "last_word": _word_at(-1, "last", "ends"),
    "first_letter": _letter_at(0, "first", "begins"),
    "last_letter": _letter_at(-1, "last", "ends"),
}

# Tasks so alike that whoever can do one can do the other.
ADJACENT = (
    ("bigger_number", "smaller_number"),
    ("more_letters", "less_letters"),
    ("word_after", "word_before"),
    ("most_associated_word", "least_associated_word"),
    ("any_words_from_category", "all_words_from_category"),
    ("sentence_containing", "sentence_not_containing"),
    ("word_containing", "word_not_containing"),
    ("starts_with_word", "starts_with_letter"),
    ("ends_with_word", "ends_with_letter"),
    ("first_word", "first_letter"),
    ("last_word", "last_letter"),
    ("sentence_containing", "word_containing"),
    ("sentence_not_containing", "word_not_containing"),
    ("starts_with_word", "ends_with_word"),
    ("starts_with_letter", "ends_with_letter"),
    ("first_word", "last_word"),
    ("first_letter", "last_letter"),
)
