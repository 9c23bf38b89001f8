"""Whether prose is in a language that the rules cannot read. They know English."""

import re

from leaderboard.grading.rules.vocabulary import word_set

NOT_ENGLISH = "The rules read only English prose."

_ENGLISH = word_set(
    "the of and to is are was were it that this with for by from at be has have had not which who what how "
    "there they he she his her its we you answer because or but"
)
# The commonest words of other languages that use the Latin alphabet.
_OTHER = word_set(
    "der das und ist sind nicht ein eine sie es von mit wie sondern le les est sont une pas et du ce il "
    "que qui dans el los las una por con cuál é são não uma em che è sono di non het een zijn niet van "
    "är och inte og ikke jest nie się bir ve bu değil adalah yang bukan là của không"
)
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u03ff\u1e00-\u218f]|(?<=[\u0370-\u03ff])[\u0370-\u03ff]")
_SAMPLE = 400  # characters
_PROSE = 8  # so many lower-case words of English nearly always include a common one


def is_foreign(text: str) -> bool:
    sample = text.strip()[:_SAMPLE]
    words = _WORD.findall(sample)
    english = sum(word.lower() in _ENGLISH for word in words)
    if english * 5 > len(words):
        return False
    if not sample.isascii() and len(_OTHER_SCRIPT.findall(sample)) > 3 * english:
        return True
    plain = [word for word in words if word.islower()]
    if sum(word in _OTHER for word in plain) > english:
        return True
    return not english and sum(len(word) > 2 for word in plain) >= _PROSE and "\\" not in sample
