"""The kind of a gold answer, which decides how an answer is compared with it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from leaderboard.grading.rules.final import marked_answer
from leaderboard.grading.rules.language import is_foreign
from leaderboard.grading.rules.values.algebra import compare_formulas
from leaderboard.grading.rules.values.comparison import DIFFERENT, Comparison
from leaderboard.grading.rules.values.literals import Literal, compare_literals, read_literal, undressed
from leaderboard.grading.rules.values.notation import CONSTANTS, FUNCTIONS, as_latex, has_prose, plain
from leaderboard.grading.rules.values.quantities import (
    OPERATIONS,
    Quantity,
    compare_quantities,
    may_hide_a_scale,
    read_quantity,
)
from leaderboard.grading.rules.values.units import known_unit
from leaderboard.grading.rules.words import read_words

_CODE = re.compile(r"\b(?:def|function) \w+\(|\bassert\b|\bprint\w*\(|\bconsole\.log\(|```(?!json)\w|>>> ")
_LATEX = re.compile(r"\$[^$\s][^$]*(?<!\s)\$(?!\d)|\\[(\[]")
_OPTION_LABEL = re.compile(r"^\([A-E]\) (?=\S)")
_ASKS_FOR_YEAR = re.compile(r"\b(?:when|year|date)\b", re.IGNORECASE)
_VARIABLE = r"(?<![A-Za-z.])[a-z](?![A-Za-z.])"
# What makes a text without words a formula. "B12", "3-1", "O-" and "5:30" have none of it.
_FORMULA = re.compile(
    rf"\\[A-Za-z{{]|[\w)}}] ?[\^=<>≤≥] ?[-\w({{\\]|[√π∞]"
    rf"|(?<![A-Za-z])(?:{FUNCTIONS}) ?[(\d]|^[-\d/* ]*(?:{CONSTANTS})[/\d]+$"
    rf"|\d ?\*? ?pi\b|\d(?!s$){_VARIABLE}(?!\d)|{_VARIABLE} ?[+*/] ?[\w(]"
    rf"|[\d)] ?(?:\+|\*\*?) ?[\w(]|{_VARIABLE} ?- ?(?:\d|{_VARIABLE})"
    rf"|^[A-Za-z]\(.+\)$|^[(\[{{].*\w.*,.*[)\]}}]$|^-?[\d./]+(?:, ?-?[\d./]+)+$|^-{_VARIABLE}$"
)
_TRAILING_UNIT = re.compile(r"(?<=[\d})iπ])(?: +(?:square |cubic )?(?P<unit>[A-Za-z]{2,})(?:\^\{?[23]\}?)?)$")
_POINT_OR_INTERVAL = re.compile(r"[(\[{][-\d., ]*\d(?:,[-\d., ]+)?[)}]|\[[-\d. ]+,[-\d. ]+\]")
_WORD = re.compile(r" [A-Za-z]{2,} ")  # too short for `has_prose`, as in "18, ya que 9 por 2"
_REMARK = re.compile(r" \([^()]*\)$")
_RELATION = re.compile(r"[<>≤≥]|\\(?:[lg]eq?|neq?|in)\b")
_EQUALS = re.compile(r"(?<![<>!])=+|≈|\\approx")


@dataclass(frozen=True)
class Gold:
    text: str
    formula: str = ""  # as LaTeX; empty for a value that is only code
    quantity: Quantity | None = None
    literal: Literal | None = None
    about_code: bool = False  # the question is, so that `[7]` and `'7'` are not 7

    @property
    def is_only_code(self) -> bool:
        return not self.formula

    @property
    def is_also_words(self) -> bool:
        """Whether the gold answer can be matched as words too.

        "9 seasons" is a number in a sum, and a phrase in prose.
        """
        return self.quantity is not None and self.quantity.unit not in ("", "%")

    @property
    def is_list(self) -> bool:
        """Whether it is several values, such as an equation's roots, which a sentence may name one by one."""
        return (
            not self.quantity and "," in self.formula and not self.formula.startswith(("(", "[", "\\begin"))
        )

    def compare(self, answer: str, question: str, foreign: bool) -> Comparison | None:
        """Compare an answer with this gold answer.

        None if the answer is not one value, but a sentence or a word.
        """
        if self.literal and (self.is_only_code or self._is_written_as_code(answer)):
            return compare_literals(answer, self.literal.value)
        text = _OPTION_LABEL.sub("", plain(answer))
        without_remark = _REMARK.sub("", text)  # "18 (9 × 2)" is not a product
        if self.quantity and read_quantity(without_remark, foreign):
            text = without_remark
        if not _EQUALS.search(self.formula) and not _RELATION.search(text) and not self.is_list:
            return self._compare_sides(text, question, foreign)
        return self._compare_value(text, question, foreign)

    def _is_written_as_code(self, answer: str) -> bool:
        """(1, 2) is also a point or an interval, which `(1, 4/2)` and `1 < x < 2` would match."""
        given = read_literal(undressed(answer))
        return given is not None and (self.about_code or self.text[0] == answer.strip()[0] == "[")

    def _compare_sides(self, text: str, question: str, foreign: bool) -> Comparison | None:
        """`x = 3 + 4 = 7` gives 7, and `x = 1/3 ≈ 0.33` gives 1/3. `x = 1, y = 2` is not one value."""
        exact, *rounded = re.split(r"(?<=\S) ?(?:≈|\\approx)", text)
        sides = _EQUALS.split(exact)
        if len(sides) > 2 and re.search(r", | and | or ", "=".join(sides[1:-1])):
            return None if self.quantity else self._compare_value(text, question, foreign)
        if has_prose(sides[0]) and len(sides) > 1:
            return None
        results = [
            self._compare_value(side.strip(), question, foreign) for side in (sides[-1], *rounded[-1:])
        ]
        return next((result for result in results if result and result.same), results[0])

    def _compare_value(self, text: str, question: str, foreign: bool) -> Comparison | None:
        result = self._compare_as_written(text, question, foreign)
        if result != DIFFERENT:
            return result
        if self.quantity and may_hide_a_scale(text, self.quantity):
            return Comparison(False, "It may be counted in thousands or millions.")
        if self._is_the_same_angle(text):
            return Comparison(True, "One of the two is in degrees, and the other in radians.")
        return result

    def _is_the_same_angle(self, text: str) -> bool:
        given = as_latex(_without_unit(text))
        for degrees, radians, written in (
            (given, self.formula, text),
            (self.formula, given, plain(self.text)),
        ):
            if "°" in written and "\\pi" in radians:
                return compare_formulas(f"({degrees}) \\cdot \\pi / 180", radians).same
        return False

    def _compare_as_written(self, text: str, question: str, foreign: bool) -> Comparison | None:
        given = read_quantity(text, foreign)
        if given and self.quantity:
            result = compare_quantities(given, self.quantity, question)
            if result.same and given.numeral.continental and not foreign and given.numeral.step:
                return Comparison(True, "Its comma was read as a decimal point.")
            if result.same and re.match(r"0\d", self.text) and not re.search(r"\d", question):
                return Comparison(text.startswith(self.text), "The gold answer's leading zeros may matter.")
            return result
        formula = _without_unit(text)
        if self.quantity and _is_several_numbers(formula):
            return DIFFERENT if "," in formula and " or " not in formula else None
        if not formula or has_prose(formula) or not re.search(r"[\w∞]", formula):
            return None
        if self.quantity and (not re.search(r"[\dπ∞\\]|pi|inf", formula) or _WORD.search(as_latex(formula))):
            return None
        if self.quantity and re.fullmatch(r"[\d.,]*\d ?- ?[\d.,]+", formula):
            return Comparison(False, "It gives a range, or a sum that it has not worked out.")
        return compare_formulas(as_latex(formula), self.formula)


def read_gold(answer: str, question: str, given: str = "") -> Gold | None:
    """Parse a gold answer as a value.

    None for a gold answer that is words. `given` is the answer that the reply sets apart, if any.
    """
    text = re.sub(r"^#+ ", "", answer.strip())
    if "\\boxed" in text and (box := marked_answer(text)):
        text = box.text
    if given and text in ("None", "True", "False") and _CODE.search(question):
        return Gold(text, literal=read_literal(text))
    words = read_words(text) if re.fullmatch(r"[a-z][a-z -]{2,40}", text) else []
    if len(words) == 1 and words[0].number and not words[0].ordinal:
        text = words[0].key  # "twenty-one"
    if re.fullmatch(r"\d*[a-z]", text) and _is_among_formulas(text, question, given):
        return Gold(text, text)  # beside formulas, `i` is no word and `2m` no length
    if not re.search(r"""[\d\\'"()\[\]{}^=<>√π∞+*/-]""", text):
        return None
    if re.fullmatch(r"1\d{3}|20\d\d", text) and _ASKS_FOR_YEAR.search(question) and not _is_a_sum(question):
        return None
    return _read(text, bool(_CODE.search(question)), "," in text and is_foreign(question))


def as_words(answer: str) -> str:
    """A gold answer that is words, without the LaTeX around them: `\\text{Evelyn}`."""
    box = marked_answer(answer) if "\\boxed" in answer else None
    return plain(box.text if box else answer) if box or "\\text" in answer else answer


def _is_among_formulas(text: str, question: str, given: str) -> bool:
    is_operand = re.search(rf"(?<![A-Za-z]){text[-1]} ?[+=^]|[+=] ?\d*{text[-1]}\b", question)
    is_in_formula = text.isalpha() and re.search(r"[-+*/^\d\\]", plain(given)) and not has_prose(plain(given))
    return bool(_LATEX.search(question) or is_operand or is_in_formula)


def _is_a_sum(question: str) -> bool:
    return bool(re.search(r"[$=\\]|\bhow (?:many|much)\b", question, re.IGNORECASE))


@lru_cache(maxsize=20_000)
def _read(text: str, about_code: bool, foreign: bool) -> Gold | None:
    literal = read_literal(text) if re.match(r"""b?['"]|[(\[{]|set\(\)""", text) else None
    if literal and isinstance(literal.value, str) and text.startswith('"') and not about_code:
        return None  # a title, in quotation marks
    if literal and (about_code or not _POINT_OR_INTERVAL.fullmatch(text)):
        return Gold(text, literal=literal)
    value = plain(text)
    quantity = read_quantity(value, foreign)
    if quantity and _is_a_number(value, quantity, foreign):
        exact = quantity.value / (100 if quantity.unit == "%" else 1)
        formula = f"\\frac{{{exact.numerator}}}{{{exact.denominator}}}"
        return Gold(text, formula, quantity, read_literal(text) if about_code else None, about_code)
    formula = _without_unit(value)
    product = re.fullmatch(r"-?\d+(?!st|nd|rd|th|[ap]m)([a-z]{2,3})", formula)
    if (_FORMULA.search(formula) or product) and not has_prose(formula):
        return Gold(text, as_latex(formula), literal=literal)
    return None


def _is_a_number(text: str, quantity: Quantity, foreign: bool) -> bool:
    """ "50 Cent", "the 1990s", "13th" and the roots "1,2" only look like one."""
    if quantity.numeral.continental and quantity.numeral.step and not foreign:
        return False
    if re.search(r"\d(?:st|nd|rd|th)\b|\d0s$|^[A-Za-z]", text):
        return False
    words = quantity.unit.split()
    is_name = any(word[0].isupper() and (len(word) > 3 or not known_unit(word)) for word in words)
    return len(words) <= 2 and not is_name


def _is_several_numbers(text: str) -> bool:
    parts = re.split(r",? (?:or|and) |, ?", text.strip("[]"))
    return len(parts) > 1 and all(re.fullmatch(r"-?[\d./]+%?", part) for part in parts)


def _without_unit(formula: str) -> str:
    found = _TRAILING_UNIT.search(formula)
    if not found or OPERATIONS.match(found["unit"]):
        return formula
    return formula[: found.start()] if known_unit(found["unit"]) or has_prose(found["unit"]) else formula
