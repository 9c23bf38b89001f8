"""The exact value of a numeral, as the world's languages and LaTeX write it."""

import re
from fractions import Fraction
from typing import NamedTuple

HAN_DIGITS = dict(zip("〇零一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "천": 1000}
HAN_SCALES |= dict.fromkeys("万萬만", 10**4) | dict.fromkeys("亿億억", 10**8)
HAN = "".join([*HAN_DIGITS, *HAN_SCALES])

_DIGITS = r"(?:\d{1,3}(?:[ ']\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
_POWER = r"10 ?(?:\^|\*\*) ?[{(]?(?P<power>[-+]?\d{1,3})[})]?"
_NUMERAL = re.compile(
    rf"""(?P<han>(?:\d+(?:\.\d+)?(?=[{"".join(HAN_SCALES)}])|[{HAN}])(?:[{HAN}]|\d)*)
      | (?:(?P<whole>\d+)(?:[ ]?(?=\\frac)|[ ](?:and[ ])?(?=\d+/)))?
        (?: \\frac[ ]?\{{[ ]?(?P<top>-?\d+)[ ]?\}}[ ]?\{{[ ]?(?P<bottom>-?\d+)[ ]?\}}
          | (?P<over>\d+)[ ]?/[ ]?(?P<under>\d+) )
      | (?P<repeating>\d*\.\d*)\\overline\{{(?P<period>\d+)\}}
      | (?P<digits>{_DIGITS})
        (?:[eE](?P<exponent>[-+]?\d{{1,3}})|[ ]?(?:\\times|\\cdot|[x×*·])[ ]?{_POWER})?""",
    re.VERBOSE,
)
_ENGLISH = re.compile(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")  # India's 1,00,000 too
_CONTINENTAL = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")
_LONGEST = 1000


class Numeral(NamedTuple):
    value: Fraction
    step: Fraction = Fraction(0)  # the worth of its last decimal place, where it may have been rounded
    other: Fraction | None = None  # its value if comma and point are used the other way round
    continental: bool = False  # it was read with a decimal comma


def read_numeral(text: str, foreign: bool = False) -> tuple[Numeral, str] | None:
    """The numeral that a `plain` text opens with, and the rest. `foreign` says that the prose is not English."""
    found = _NUMERAL.match(text)
    if not found or len(found[0]) > _LONGEST:
        return None
    numeral: Numeral | None
    if found["han"]:
        numeral = Numeral(_han(found["han"]))
    elif found["digits"]:
        scale = Fraction(10) ** int(found["exponent"] or found["power"] or 0)
        numeral = _decimal(re.sub("[ ']", "", found["digits"]), scale, foreign)
    elif found["period"]:
        shift = 10 ** len(found["repeating"].partition(".")[2])
        period = Fraction(int(found["period"]), (10 ** len(found["period"]) - 1) * shift)
        numeral = Numeral(Fraction(f"0{found['repeating']}0") + period)
    else:
        top, bottom = int(found["top"] or found["over"]), int(found["bottom"] or found["under"])
        numeral = Numeral(int(found["whole"] or 0) + Fraction(top, bottom)) if bottom else None
    return (numeral, text[found.end() :]) if numeral else None


def _decimal(digits: str, scale: Fraction, foreign: bool) -> Numeral | None:
    """ "1,500" is read as in English, and in other prose it may also be one and a half."""
    readings = []
    if _ENGLISH.fullmatch(digits):
        readings.append(digits.replace(",", ""))
    if _CONTINENTAL.fullmatch(digits):
        readings.append(digits.replace(".", "").replace(",", "."))
    if not readings:
        return None
    places = len(readings[0].partition(".")[2])
    step = scale / 10**places if places or scale != 1 else Fraction(0)
    other = Fraction(readings[1]) * scale if foreign and len(set(readings)) > 1 else None
    return Numeral(Fraction(readings[0]) * scale, step, other, not _ENGLISH.fullmatch(digits))


def _han(text: str) -> Fraction:
    """Chinese, Japanese and Korean numerals count in myriads: 4万 is 40,000, and 十六 is 16."""
    total = group = digit = Fraction(0)
    for part in re.findall(r"[\d.]+|.", text):
        scale = HAN_SCALES.get(part)
        if scale is None:
            digit = digit * 10 + HAN_DIGITS[part] if part in HAN_DIGITS else Fraction(part)
        elif scale < 10**4:
            group, digit = group + (digit or 1) * scale, Fraction(0)
        else:
            total, group, digit = total + ((group + digit) or 1) * scale, Fraction(0), Fraction(0)
    return total + group + digit
