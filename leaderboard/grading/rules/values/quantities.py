"""A number with its sign, scale and unit, and whether two of them are the same."""

import re
from fractions import Fraction
from functools import lru_cache
from math import floor, log10
from typing import NamedTuple

from leaderboard.grading.rules.values.comparison import DIFFERENT, NEAR_MISS, SAME, Comparison
from leaderboard.grading.rules.values.notation import CONSTANTS, FUNCTIONS
from leaderboard.grading.rules.values.numerals import read_numeral
from leaderboard.grading.rules.values.units import (
    asked_units,
    converted,
    last_sentence,
    read_unit,
    units_like,
)
from leaderboard.grading.rules.vocabulary import CARDINALS, SCALES
from leaderboard.grading.rules.words import read_words

_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro", "¥": "yen", "₹": "rupee"}
_LEAD = re.compile(
    r"(?:(?:about|approximately|around|roughly|exactly|\\approx|≈) ?)?"
    r"(?P<sign>[-+]|minus |negative )? ?(?P<currency>[$£€¥₹])? ?(?P<late_sign>-)?",
    re.IGNORECASE,
)
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_SCALES: dict[str, int | Fraction] = {**SCALES, "lakh": 10**5, "crore": 10**7, "bn": 10**9}
_SCALES |= {name + ending: Fraction(1, parts) for name, parts in _PARTS.items() for ending in ("", "s")}
del _SCALES["quarters"]  # more often coins
SCALE = re.compile(rf"[ -]?({'|'.join(_SCALES)})\b(?![ -]grade)", re.IGNORECASE)
_BASE = re.compile(r"_\{?(\d+)\}?| \(?(?:in )?base (\d+)\)?")
_UNIT = re.compile(r"(?:\(?(?:[^\W\d_]|[°%£€¥₹])+(?: ?\^\{?-?\d\}?)?\)?(?:[ /'*·-]{1,3}|\. ?|$)){1,8}+")
# After a number, a letter or two in lower case are variables, unless they are one of these.
_VARIABLES = re.compile(r"(?![kcmn]?[gmsl]\b|(?:h|hr|ft|lb|oz|mi|in)\b)[a-z]{1,2}\b")
# Words that change a number's value, and so are no unit.
OPERATIONS = re.compile(
    rf"\b(?:{FUNCTIONS}|{CONSTANTS}|or|factorial|root|plus|minus|divided|choose|half)\b|[πθαβ]|^(?:squared|cubed)"
)
_ASKS_FOR_PERCENT = re.compile(r"%|per ?cent", re.IGNORECASE)
_PRECISION = re.compile(
    r"\b(?P<digits>\d\d?|one|two|three|four|five|six) (?:(?P<places>decimal|d\.?p\b)|sig|s\.?f\b)"
    r"|\b(?:nearest|to the(?= cent\b)) (?P<nearest>whole|integer|tenth|hundredth|thousandth|cent)\b"
)
_PLACES = {"whole": 0, "integer": 0, "tenth": 1, "hundredth": 2, "cent": 2, "thousandth": 3}
_NEAR, _VERY_NEAR, _SIX_DIGITS = Fraction(1, 10), Fraction(1, 200), Fraction(1, 200_000)  # relative errors
_MISREAD_SCALES = (100, 10**3, 10**6, 10**9)  # a percentage, a thousands mark, or "in millions"


class Quantity(NamedTuple):
    value: Fraction
    written: str  # its numeral
    unit: str = ""  # all that follows the number: "%", "km north", "eggs", or "base 3" for 221_3
    is_rounded: bool = False  # it has decimal places, a power of ten or a word such as "million"


@lru_cache(maxsize=4096)
def read_quantity(text: str) -> Quantity | None:
    """What the whole of a `plain` text says, if it is one number. `7\\sqrt{2}` and `5i` are not."""
    lead = _LEAD.match(text)
    numeral = read_numeral(text[lead.end() :]) if lead else None
    if not lead or not numeral:
        return None
    value, rest = numeral.value, text[lead.end() + len(numeral.written) :]
    if rest.startswith(" and a half"):
        value, rest = value + Fraction(1, 2), rest.removeprefix(" and a half")
    if scale := SCALE.match(rest):
        value, rest = value * _SCALES[scale[1].lower()], rest[scale.end() :]
    unit = _unit(rest)
    if unit is None:
        return None
    currency = _CURRENCIES.get(lead["currency"], "")
    return Quantity(
        -value if (lead["sign"] or "+") != "+" or lead["late_sign"] else value,
        numeral.written,
        unit if currency in unit else f"{currency} {unit}".strip(),
        numeral.is_rounded or bool(scale),
    )


def _unit(rest: str) -> str | None:
    if base := _BASE.fullmatch(rest):
        return f"base {base[1] or base[2]}"
    unit = re.sub(r"^(?:\^\{? ?)?(?:st|nd|rd|th)\b\}?", "", rest).strip()
    for written, symbol in (r"per ?cent\b", "%"), (r"\\cdot ?", "*"), (r"\\mu ?", "μ"), (r"\\Omega", "Ω"):
        unit = re.sub(written, symbol, unit)
    is_unit = _UNIT.fullmatch(unit) and not OPERATIONS.search(unit) and not _VARIABLES.match(unit)
    return unit if is_unit or not unit else None


def compare_quantities(given: Quantity, gold: Quantity, question: str) -> Comparison:
    """Compare two quantities. The outcome is sure only if both units are accounted for."""
    if given.unit == gold.unit or (len(gold.unit) > 3 and _words(given.unit) == _words(gold.unit)):
        is_in_other_case = given.unit.lower() == gold.unit.lower() != gold.unit != given.unit  # mmHg, MmHg
        if not is_in_other_case:
            return _numbers(given, gold, question)
    if {given.unit, gold.unit} == {"%", ""}:
        return _percentages(given, gold, question)
    if not (given.unit and gold.unit):
        return _with_one_unit(given, gold, question)
    as_written, ours, theirs = _numbers(given, gold, question), read_unit(given.unit), read_unit(gold.unit)
    if ours is None or theirs is None:
        pairs = zip(_words(given.unit), _words(gold.unit), strict=False)
        agree = all(a.startswith(b) or b.startswith(a) for a, b in pairs)  # "° N" and "degrees north"
        return Comparison(as_written.same and agree, "The words after the two numbers are not the same.")
    if ours == theirs:
        return as_written
    value = converted(given.value, ours, theirs)
    if value is None:
        return Comparison(False, "The rules cannot convert one unit into the other.")
    result = _numbers(Quantity(value, f"{given.written} {given.unit}", is_rounded=True), gold, question)
    if as_written.same:  # a calorie of food is a kilocalorie, and a rise of 5 K is one of 5 °C
        return Comparison(result.same, "It has the same number, in another unit.")
    return result


def _with_one_unit(given: Quantity, gold: Quantity, question: str) -> Comparison:
    """A unit on one side only is accounted for where the question leaves no other."""
    written, result = given.unit or gold.unit, _numbers(given, gold, question)
    unit = read_unit(written)
    others = units_like(unit, question) if unit else set()
    if len(others) == 1 and unit not in others and given.unit:
        value = converted(given.value, unit, *others) or given.value
        in_asked_unit = _numbers(given._replace(value=value), gold, question)
        return Comparison(in_asked_unit.same, "Its unit is not the one in the question.")
    context = question[-1500:] if unit else last_sentence(question)  # for "5 pears", it must ask about pears
    asked = _words(context.replace("$", " dollar ").replace("\\circ", "°"))
    if others == {unit} or (not others and set(_words(written)) <= set(asked)):
        return result
    return Comparison(result.same, f"Only one of the two has “{written}” after its number.")


def _percentages(given: Quantity, gold: Quantity, question: str) -> Comparison:
    """25% is 0.25. It is also 25, where the question asks for a percentage."""
    factor = Fraction(1, 100) if given.unit else 100
    as_share = _numbers(given._replace(value=given.value * factor, is_rounded=True), gold, question)
    as_written = _numbers(given, gold, question)
    if as_share == as_written == DIFFERENT:
        return DIFFERENT
    if _ASKS_FOR_PERCENT.search(question) and abs(gold.value) > 1 and not as_share.same:
        return as_written
    is_same = as_share.same or (as_written.same and abs(gold.value) > 1)
    return Comparison(is_same, "Only one of the two is written as a percentage.")


def _numbers(given: Quantity, gold: Quantity, question: str) -> Comparison:
    """Numbers are the same if they are equal, and different if no rounding explains the distance."""
    step = _asked_step(question, gold.value)
    if given.value == gold.value:
        return _notations(given, gold)
    if step and given.value == round(gold.value / step) * step:
        return SAME
    if given.value == -gold.value:  # "a fall of 5", or an accountant's (5)
        return Comparison(False, "It has the opposite sign, which its words may account for.")
    error = abs(given.value - gold.value) / max(abs(given.value), abs(gold.value))
    are_whole = given.value.denominator == gold.value.denominator == 1 and not given.is_rounded
    is_measured = gold.is_rounded or (gold.unit and not gold.unit.startswith("base "))
    if is_measured:
        is_near = error <= _NEAR
    elif are_whole:
        is_near = error <= _VERY_NEAR and 0 in (given.value % 100, gold.value % 100)
    else:
        is_near = error <= _NEAR / 5
    if is_near or _rounds_to(given, gold) or _rounds_to(gold, given):
        is_inexact = is_measured or (gold.value >= 100 and asked_units(question))
        tolerance = _VERY_NEAR if is_inexact else _SIX_DIGITS
        is_close = abs(given.value - gold.value) * 2 <= step if step else error <= tolerance
        return Comparison(is_close and (gold.is_rounded or not are_whole), NEAR_MISS)
    small, large = sorted((abs(given.value), abs(gold.value)))
    if any(abs(small * scale - large) <= large * _NEAR / 10 for scale in _MISREAD_SCALES):
        return Comparison(False, "It may be the gold answer on another scale, such as in thousands.")
    return DIFFERENT


def _notations(given: Quantity, gold: Quantity) -> Comparison:
    """Equal numbers may yet be different answers: 007 and 7, 6/8 and 3/4, or the versions 3.10 and 3.1."""
    both = given.written, gold.written
    is_unreduced = "/" in gold.written and not gold.written.endswith(f"/{gold.value.denominator}")  # 120/80
    are_fractions = is_unreduced or all("/" in written or "frac" in written for written in both)
    are_decimals = not gold.unit and all(re.fullmatch(r"\d+\.0*[1-9]\d*", written) for written in both)
    is_special = any(re.match(r"0\d|\d+,\d\d?$", written) for written in both)
    have_other_digits = re.findall(r"\d+", both[0]) != re.findall(r"\d+", both[1])
    if have_other_digits and (are_fractions or are_decimals or is_special):
        is_a_code = gold.written.startswith("00")
        return Comparison(not is_a_code, "It is the same number, but written in another way.")
    return SAME


def _rounds_to(exact: Quantity, rounded: Quantity) -> bool:
    """Whether 0.046 is written as 0.04 or 0.05, or 2.4 as 2."""
    places = len(rounded.written.partition(".")[2])
    allowed = Fraction(1, 10**places if places else 2)
    return exact.is_rounded and abs(exact.value - rounded.value) < allowed


def _asked_step(question: str, gold: Fraction) -> Fraction | None:
    """The worth of the last digit that the question asks for: 0.01 for "two decimal places"."""
    found = _PRECISION.search(question[-600:].lower())
    if not found or not gold:
        return None
    places = _PLACES.get(found["nearest"]) if found["nearest"] else CARDINALS.get(found["digits"])
    places = int(found["digits"]) if places is None else places
    if found["digits"] and not found["places"]:
        places -= floor(log10(abs(gold.numerator)) - log10(gold.denominator)) + 1
    return Fraction(10) ** -places


def _words(text: str) -> list[str]:
    return [word.key for word in read_words(text.replace("/", " per "))]
