"""A number with its sign, scale and unit, and whether two of them are the same."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from leaderboard.grading.rules.values.comparison import DIFFERENT, SAME, Comparison
from leaderboard.grading.rules.values.notation import CONSTANTS, FUNCTIONS
from leaderboard.grading.rules.values.numerals import Numeral, read_numeral
from leaderboard.grading.rules.values.units import asked_unit, known_unit
from leaderboard.grading.rules.vocabulary import SCALES
from leaderboard.grading.rules.words import stem

_LEAD = re.compile(
    r"(?:(?:about|approximately|around|roughly|exactly|\\approx|≈) ?)?"
    r"(?P<sign>[-+]|minus |negative )? ?(?:[£€¥₹]|USD|Rs\.?)? ?(?P<late_sign>-)?",
    re.IGNORECASE,
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_SCALES: dict[str, int | Fraction] = {**SCALES, "lakh": 10**5, "crore": 10**7, "bn": 10**9}
_SCALES |= {name + ending: Fraction(1, parts) for name, parts in _PARTS.items() for ending in ("", "s")}
del _SCALES["quarters"]  # more often coins
SCALE = re.compile(rf"[ -]?({'|'.join(_SCALES)})\b(?![ -]grade)", re.IGNORECASE)
_AND_A_HALF = " and a half"
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)", re.IGNORECASE)
_BASE = re.compile(r"_\{?(\d+)\}?| \(?(?:in )?base (\d+)\)?")
_ORDINAL = re.compile(r"(?:\^\{? ?)?(?:st|nd|rd|th)\b\}?")
_UNIT = re.compile(r"(?:(?:[^\W\d_]|[°£€¥₹])+(?:\^\{?-?[123]\}?)?(?:[ /'-]{1,3}|\. ?| ?\\cdot ?|$)){1,6}+")
# Words that change a number's value, and so are no unit.
OPERATIONS = re.compile(
    rf"\b(?:{FUNCTIONS}|{CONSTANTS}|or|squared|cubed|factorial|root|plus|minus|divided|choose|half)\b|[πθαβ]"
)
_ASKS_FOR_PERCENT = re.compile(r"%|per ?cent|prozent|pourcent|porcent|百分", re.IGNORECASE)
_EXACT_ENOUGH = 10**5  # a decimal of six significant digits stands for the value that rounds to it


class Quantity(NamedTuple):
    numeral: Numeral
    scale: str = ""  # such as "million"
    unit: str = ""  # "%" for a percentage, and "base 3" for 221_3

    @property
    def value(self) -> Fraction:
        return self.numeral.value * _SCALES.get(self.scale, 1)


@lru_cache(maxsize=4096)
def read_quantity(text: str, foreign: bool = False) -> Quantity | None:
    """What the whole of a `plain` text says, if it is one number. `7\\sqrt{2}` and `5i` are not."""
    lead = _LEAD.match(text)
    read = read_numeral(text[lead.end() :], foreign) if lead else None
    if not lead or not read:
        return None
    numeral, rest = read
    if (lead["sign"] or "+") != "+" or lead["late_sign"]:
        numeral = numeral._replace(value=-numeral.value, other=numeral.other and -numeral.other)
    if rest.startswith(_AND_A_HALF) and numeral.value > 0:
        numeral, rest = Numeral(numeral.value + Fraction(1, 2)), rest.removeprefix(_AND_A_HALF)
    if base := _BASE.fullmatch(rest):
        return Quantity(numeral, unit=f"base {base[1] or base[2]}")
    scale = SCALE.match(rest)
    unit = _unit(rest[scale.end() :] if scale else rest)
    return None if unit is None else Quantity(numeral, scale[1].lower() if scale else "", unit)


def _unit(rest: str) -> str | None:
    if percent := _PERCENT.match(rest):
        return None if _unit(rest[percent.end() :]) is None else "%"
    if ordinal := _ORDINAL.match(rest):
        rest = rest[ordinal.end() :]
    unit = re.sub(r"(?:°|degrees?) ?(?=[CF])", "", rest.strip())
    if not unit:
        return ""
    if not _UNIT.fullmatch(unit) or OPERATIONS.search(unit):
        return None
    first = re.split(r"[ /^.'\\-]", unit)[0]
    may_be_variable = first.isascii() and (len(first) == 1 or not rest.startswith(" "))
    return None if may_be_variable and not known_unit(first) else unit


def compare_quantities(given: Quantity, gold: Quantity, question: str) -> Comparison:
    if "%" in (given.unit, gold.unit) and given.unit != gold.unit:
        return _percentages(given, gold, question)
    ours, theirs = known_unit(given.unit), known_unit(gold.unit)
    if ours and theirs:
        if ours.measures != theirs.measures:
            return Comparison(False, "The units differ, and the rules cannot convert them.")
        return _numbers(given, gold, ours.size / theirs.size)
    asked = asked_unit(question) if ours and not gold.unit else None
    if ours and asked and ours.measures == asked.measures and ours != asked:
        converted = _numbers(given, gold, ours.size / asked.size)
        if converted.same or _numbers(given, gold).same:
            return Comparison(converted.same, "Its unit is not the one that the question asks for.")
    if (
        given.scale
        and not gold.scale
        and given.scale in question.lower()
        and given.numeral.value == gold.value
    ):
        return SAME  # the question asks for the answer in millions
    numbers = _numbers(given, gold)
    if given.unit and gold.unit and not _share_a_word(given.unit, gold.unit):
        return Comparison(numbers.same and not gold.unit.startswith("base "), "The units are not the same.")
    return numbers


def may_hide_a_scale(text: str, gold: Quantity) -> bool:
    """Whether the text is thousands of times too small, with a mark that could say so: "1.2k", "3 Mio", "2.500"."""
    read = read_numeral(text.lstrip("£€¥₹"))
    if not read or not read[0].value:
        return False
    numeral, rest = read
    is_marked = rest.strip()[:1].isalpha() or re.search(r"\d\.\d{3}\b", text)
    return bool(is_marked) and gold.value / numeral.value in (10**3, 10**6, 10**9)


def _percentages(given: Quantity, gold: Quantity, question: str) -> Comparison:
    """25% is 0.25. It is also 25, where the question asks for a percentage."""
    as_share = _numbers(given, gold, Fraction(1, 100) if given.unit == "%" else Fraction(100))
    if as_share.same or not (as_written := _numbers(given, gold)).same:
        return as_share
    if _ASKS_FOR_PERCENT.search(question) or (gold.unit == "%" and abs(gold.value) > 1):
        return as_written
    return Comparison(abs(gold.value) > 1, "Only one of the two is written as a percentage.")


def _numbers(given: Quantity, gold: Quantity, factor: Fraction = Fraction(1)) -> Comparison:
    """`factor` turns the given number into the gold answer's unit."""
    factor *= _SCALES.get(given.scale, 1)
    value, step = given.numeral.value * factor, given.numeral.step * factor
    gold_step = gold.numeral.step * _SCALES.get(gold.scale, 1)
    if value == gold.value:
        return SAME
    if given.numeral.other is not None and given.numeral.other * factor == gold.value:
        return Comparison(True, "Its comma or point was read as other languages use it.")
    if gold.numeral.other == value:
        return Comparison(True, "The gold answer's comma or point was read as other languages use it.")
    error = abs(value - gold.value)
    if 2 * error <= gold_step:
        return Comparison(abs(gold.value) >= 100 * gold_step, "It equals the gold answer only once rounded.")
    if error < step and gold.value.denominator > 1:
        if 2 * error <= step <= abs(gold.value) / _EXACT_ENOUGH:
            return SAME
        return Comparison(False, "It may be the gold answer, rounded.")
    is_measured = gold_step or gold.scale or given.scale or known_unit(gold.unit)
    return (
        Comparison(False, "It is within 2% of it.")
        if is_measured and 50 * error <= abs(gold.value)
        else DIFFERENT
    )


def _share_a_word(unit: str, other: str) -> bool:
    def first(text: str) -> object:
        word = (
            text
            if text.startswith("base ")
            else re.findall(r"[^ ^]+", re.sub("^(?:square|cubic) ", "", text))[0]
        )
        return known_unit(word) or stem(word.lower())

    return first(unit) == first(other)
