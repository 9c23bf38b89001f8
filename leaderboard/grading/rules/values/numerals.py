"""The exact value of a numeral, as English, continental Europe and LaTeX write it."""

import re
from fractions import Fraction
from typing import NamedTuple

_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
_POWER = r"(?:10[ ]?(?:\^|\*\*)[ ]?[{(]?[ ]?|1?[eE])(?P<power>[-+]?\d{1,3})(?!\d|[./]\d)[})]?"
_NUMERAL = re.compile(
    rf"""(?:(?P<whole>\d+)(?:[ ]?(?=\\frac)|[ ](?:and[ ])?(?=\d+/)))?
        (?: \\frac[ ]?\{{[ ]?(?P<top>-?\d+)[ ]?\}}[ ]?\{{[ ]?(?P<bottom>-?\d+)[ ]?\}}
          | (?P<over>\d+)[ ]?/[ ]?(?P<under>\d+) )
      | (?:(?P<factor>{_DIGITS})(?:(?=[eE])|[ ]?(?:\\times|\\cdot|[xX×*·])[ ]?)|(?=10)){_POWER}
      | (?P<digits>{_DIGITS})""",
    re.VERBOSE,
)
_ENGLISH = re.compile(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")  # India's 1,00,000 too
_CONTINENTAL = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")
_LONGEST = 1000


class Numeral(NamedTuple):
    value: Fraction
    written: str
    is_rounded: bool = False  # it has decimal places or a power of ten


def read_numeral(text: str) -> Numeral | None:
    """The numeral that a `plain` text opens with."""
    found = _NUMERAL.match(text)
    if not found or len(found[0]) > _LONGEST:
        return None
    if found["digits"] or found["power"]:
        digits = _in_english(re.sub("[ ']", "", found["digits"] or found["factor"] or "1"))
        if digits is None:
            return None
        value = Fraction(digits) * Fraction(10) ** int(found["power"] or 0)
        return Numeral(value, found[0], "." in digits or bool(found["power"]))
    top, bottom = int(found["top"] or found["over"]), int(found["bottom"] or found["under"])
    return Numeral(int(found["whole"] or 0) + Fraction(top, bottom), found[0]) if bottom else None


def _in_english(digits: str) -> str | None:
    """The digits with a decimal point and no other mark. "1,500" is read as in English, and "1,5" as in German."""
    if _ENGLISH.fullmatch(digits):
        return digits.replace(",", "")
    return digits.replace(".", "").replace(",", ".") if _CONTINENTAL.fullmatch(digits) else None
