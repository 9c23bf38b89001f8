"""The table of tasks.

The tasks, content subsets and adjacent pairs are those of LMentry (Efrat, Honovich and Levy 2022,
arXiv 2211.02069). The templates and arguments are this project's own. The wording is in `suite.toml`.
"""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from leaderboard.grading.assessment import Assessment
from leaderboard.grading.elementary import arguments as draws
from leaderboard.grading.elementary import words
from leaderboard.grading.elementary.arguments import Arguments, Draw
from leaderboard.grading.elementary.choosing import Choice, YesOrNo
from leaderboard.grading.elementary.naming import Naming
from leaderboard.grading.elementary.reply import Piece
from leaderboard.grading.elementary.writing import Sentence, Word

_WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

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
_EARLIER, _LATER = "first|before|earlier|precedes", "last|after|later|second|follows"
_SOME, _NONE = r"^(?:there (?:is|are)|at least one)\b", r"^(?:none of|there (?:is|are) no)\b"
_ALL, _NOT_ALL = r"^(?:(?:all|each|every)\b.* (?:are|is)|they are all)\b", r"^(?:not (?:all|every)|none of)\b"


Checker = Callable[[Piece, Arguments], Assessment]


class Task(NamedTuple):
    draw: Draw
    checker: Checker
    templates: tuple[str, ...]
    subsets: Mapping[str, Draw]


_WORD = draws.one_of("word", words.BASIC)
_LETTER = draws.one_of("letter", words.LETTERS)

# How each task's arguments are drawn, and how a reply to it is checked.
_RULES: dict[str, tuple[Draw, Checker]] = {
    "sentence_containing": (_WORD, Sentence("contain")),
    "sentence_not_containing": (_WORD, Sentence("avoid")),
    "word_containing": (_LETTER, Word("contain")),
    "word_not_containing": (_LETTER, Word("avoid")),
    "most_associated_word": (draws.association(True), Choice(f"most|best|{_RELATED}", _UNRELATED)),
    "least_associated_word": (draws.association(False), Choice(_UNRELATED, _CLOSEST)),
    "any_words_from_category": (draws.membership(False, 4, 5, 3, 5), YesOrNo(_SOME, _NONE)),
    "all_words_from_category": (draws.membership(True, 0, 1, 0, 2), YesOrNo(_ALL, _NOT_ALL)),
    "first_alphabetically": (draws.alphabetical(0, 25), Choice(_EARLIER, _LATER)),
    "more_letters": (draws.lengths(True), Choice(_MORE, _FEWER)),
    "less_letters": (draws.lengths(False), Choice(_FEWER, _MORE)),
    "bigger_number": (draws.numbers(True), Choice(_BIGGER, _SMALLER)),
    "smaller_number": (draws.numbers(False), Choice(_SMALLER, _BIGGER)),
    "rhyming_word": (draws.rhyme(True, False), Choice(r"rhym\w+")),
    "homophones": (draws.homophone, Choice("sounds?|homophones?|pronounced|same")),
    "word_after": (draws.neighbour(1), Naming(_AFTER, _BEFORE, relative=True)),
    "word_before": (draws.neighbour(-1), Naming(_BEFORE, _AFTER, relative=True)),
    "starts_with_word": (_WORD, Sentence("start with")),
    "ends_with_word": (_WORD, Sentence("end with")),
    "starts_with_letter": (draws.one_of("letter", words.FIRST_LETTERS), Word("start with")),
    "ends_with_letter": (draws.one_of("letter", words.LAST_LETTERS), Word("end with")),
    "first_word": (draws.word_at(0), Naming(_FIRST, _LAST)),
    "last_word": (draws.word_at(-1), Naming(_LAST, _FIRST)),
    "first_letter": (draws.letter_at(0), Naming(_FIRST, _LAST)),
    "last_letter": (draws.letter_at(-1), Naming(_LAST, _FIRST)),
}

# The cases of argument content.
_SUBSETS: dict[str, dict[str, Draw]] = {
    "any_words_from_category": {f"{n}_distractors": draws.membership(False, n) for n in (3, 4, 5)},
    "all_words_from_category": {f"{n}_distractors": draws.membership(True, n) for n in (0, 1, 2)},
    "first_alphabetically": {
        "far_first_letter": draws.alphabetical(13, 25),
        "different_first_letter": draws.alphabetical(1, 25),
        "consecutive_first_letter": draws.alphabetical(1, 1),
        "same_first_letter": draws.alphabetical(0, 0),
    },
    "more_letters": {"length_diff_1": draws.lengths(True, 1, 1), "length_diff_3plus": draws.lengths(True, 3)},
    "less_letters": {
        "length_diff_1": draws.lengths(False, 1, 1),
        "length_diff_3plus": draws.lengths(False, 3),
    },
    "rhyming_word": {
        "orthographically_similar": draws.rhyme(True),
        "orthographically_different": draws.rhyme(False),
    },
}

TASKS = {
    name: Task(draw, checker, tuple(_WORDING["templates"][name]), _SUBSETS.get(name, {}))
    for name, (draw, checker) in _RULES.items()
}
ADJACENT: tuple[tuple[str, str], ...] = tuple((one, other) for one, other in _WORDING["adjacent"])
