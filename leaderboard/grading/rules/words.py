"""Text as comparable words that remember their place: case, accents, endings and numerals are folded."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from leaderboard.grading.rules.vocabulary import CARDINALS, ORDINALS, SCALES, SYNONYMS

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces: a character is a word
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
_LETTER = rf"(?:[^\W\d_{_UNSPACED}²³¹⁰-₉¼-¾]|[{_MARKS}])"
_TOKEN = re.compile(
    rf"""(?<![\d:.])(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?![\d:])|(?=[ ]?(?i:[ap]\.?m)\b))
        (?:[ ]?(?P<half>[apAP])\.?[mM]\b)?
      | (?P<sign>(?<![\w)\]%°.+−-])[-−](?=[$£€]?\.?\d)[$£€]?)?
        (?: \\[dt]?frac\{{(?P<top>\d{{1,9}})\}}\{{(?P<bottom>\d{{1,9}})\}}
          | (?<![\d/])(?P<over>\d{{1,3}})/(?P<under>\d{{1,3}})(?![\d/]|[.,]\d)
          | (?P<digits>\d{{1,3}}(?:(?:,|\{{,\}}|[\u202f\u2009])\d{{3}}(?!\d))+(?:\.\d+)?
                      |\d+(?:\.\d+)?|(?<![\w.)])\.\d+)
            (?P<suffix>(?:st|nd|rd|th|['’]?s)\b)? )
      | \\(?:boxed|text\w{{0,2}}|math\w{{2,3}}|left|right)\b
      | (?P<word>(?:[^\W\d_]\.){{2,6}}(?!\w)|{_LETTER}+(?:['’]{_LETTER}+)*|[{_UNSPACED}]
                |[²³¹⁰-₉¼-¾+=<>≤≥≠±×÷^√∞↑↓%°&]|(?<=\w)[#♯♭]|(?<=[A-Z\d])-(?![\w\s]*\w))""",
    re.VERBOSE,
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", ".": None}
    | dict.fromkeys(map(chr, range(0x300, 0x370)))
)
_NOT_COUNTING = {"no", "the", "this", "that", "which", "each", "any", "every"}  # before the pronoun "one"
_MAX_DIGITS = 24  # longer numerals are compared as text


@dataclass(slots=True)
class Word:
    key: str  # what is compared
    plain: str  # folded, but with its ending
    start: int
    end: int
    number: bool = False
    ordinal: bool = False


def read_words(text: str) -> list[Word]:
    words: list[Word] = []
    for token in _TOKEN.finditer(text):
        if token["word"]:
            words.append(Word(*_fold(token["word"]), *token.span()))
        elif token["hour"]:
            hour = int(token["hour"])
            if token["half"]:
                hour = hour % 12 + 12 * (token["half"] in "pP")
            time = f"{hour}:{token['minute'] or '00'}"
            words.append(Word(time, time, *token.span()))
        elif token["digits"] or token["top"] or token["over"]:
            words.append(_numeral(token))
    return _with_number_words(words, text)


def stem(word: str) -> str:
    """Strip the commonest English endings, so that "melts", "melted" and "melting" agree."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and len(word) - len(ending) >= 4:
            return word[: -len(ending)]
    if word.endswith("ation") and len(word) >= 9:
        return word[:-3]
    return word[:-1] if len(word) > 4 and word.endswith("e") else word


@lru_cache(maxsize=50_000)
def _fold(word: str) -> tuple[str, str]:
    plain = unicodedata.normalize("NFKD", word).casefold().translate(_PLAIN_LETTERS)
    plain = plain.removesuffix("'s").replace("'", "") or word
    return stem(SYNONYMS.get(plain, plain)), plain


def _numeral(token: re.Match[str]) -> Word:
    suffix = token["suffix"] or ""
    if token["digits"]:
        key = re.sub(r"[^\d.]", "", token["digits"])
        is_code = len(key) > 2 and key[0] == "0" and key[1] != "."  # 007 is not 7
        if len(key) <= _MAX_DIGITS and not is_code:
            key = _canonical(Decimal(key))
    else:
        top, bottom = int(token["top"] or token["over"]), int(token["bottom"] or token["under"])
        key = _canonical(round(Decimal(top) / bottom, 9)) if bottom else f"{top}/0"
    decade = suffix in ("s", "'s", "’s") and key.endswith("0")
    key = "-" * bool(token["sign"]) + key + "s" * decade
    return Word(key, key, *token.span(), number=True, ordinal=suffix in ("st", "nd", "rd", "th"))


def _canonical(value: Decimal) -> str:
    return f"{value.normalize():f}"


def _with_number_words(words: list[Word], text: str) -> list[Word]:
    """Turn "twenty-first", "two hundred and six" and "1.5 million" each into one number."""
    merged: list[Word] = []
    index = 0
    while index < len(words):
        word = words[index]
        if word.number or word.plain in CARDINALS or word.plain in ORDINALS or word.plain in SCALES:
            word, index = _read_number(words, index, text)
            if word.number and merged and merged[-1].plain in ("minus", "negative"):
                subtracts = len(merged) > 1 and merged[-2].number
                if not subtracts and _adjacent(merged[-1], word, text):
                    word = Word(f"-{word.key}", f"-{word.key}", merged.pop().start, word.end, number=True)
        else:
            index += 1
        merged.append(word)
    return merged


def _read_number(words: list[Word], start: int, text: str) -> tuple[Word, int]:
    first = words[start]
    before = words[start - 1] if start and _adjacent(words[start - 1], first, text) else None
    following = words[start + 1].plain if start + 1 < len(words) else ""
    if first.plain == "one" and (following == "of" or (before and before.plain in _NOT_COUNTING)):
        return first, start + 1
    if first.plain == "second" and before and (before.number or before.plain in ("per", "one")):
        return first, start + 1
    if first.number and (following not in SCALES or not re.fullmatch(r"-?[\d.]{1,12}", first.key)):
        return first, start + 1

    total, group, room = Decimal(0), Decimal(0), 100  # the next word must be worth less than `room`
    end, ordinal = start, False
    for index in range(start, min(start + 24, len(words))):
        word = words[index]
        if ordinal or (index > start and not _adjacent(words[index - 1], word, text)):
            break
        value = CARDINALS.get(word.plain, ORDINALS.get(word.plain))
        if word.number and index == start:
            group, room = Decimal(word.key), 0
        elif value is not None and value < room and (value or index == start):
            group, room = group + value, 10 if value >= 20 else 0
            ordinal = word.plain in ORDINALS
        elif word.plain in SCALES and (group or index == start):
            group, room = (group or Decimal(1)) * SCALES[word.plain], 100
            if SCALES[word.plain] >= 1000:
                total, group = total + group, Decimal(0)
        elif word.plain == "and" and words[index - 1].plain in SCALES:
            continue
        else:
            break
        end = index
    key = _canonical(total + group)
    return Word(key, key, first.start, words[end].end, number=True, ordinal=ordinal), end + 1


def _adjacent(left: Word, right: Word, text: str) -> bool:
    return right.start - left.end == 1 and text[left.end] in " -\u00a0\u2011"
