"""The kind of a gold answer, which decides how an answer is compared with it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from leaderboard.grading.rules.final import marked_answer
from leaderboard.grading.rules.values.algebra import compare_formulas
from leaderboard.grading.rules.values.comparison import DIFFERENT, REORDERED, SAME, UNREAD, Comparison
from leaderboard.grading.rules.values.literals import Literal, compare_literals, read_literal, undressed
from leaderboard.grading.rules.values.notation import CONSTANTS, FUNCTIONS, as_latex, has_prose, plain
from leaderboard.grading.rules.values.quantities import (
    OPERATIONS,
    Quantity,
    compare_quantities,
    read_quantity,
)
from leaderboard.grading.rules.values.units import read_unit
from leaderboard.grading.rules.vocabulary import ASKS_FOR_FORM, ASKS_FOR_ORDER, word_set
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
    rf"|\d ?\*? ?pi\b|\d(?!s$){_VARIABLE}(?!\d)|(?:{_VARIABLE}|{CONSTANTS}) ?[+*/] ?[\w(]"
    rf"|[\d)] ?(?:\+|\*\*?) ?[\w(]|{_VARIABLE} ?- ?(?:\d|{_VARIABLE})"
    rf"|^[A-Za-z]\(.+\)$|^[(\[{{].*\w.*,.*[)\]}}]$|^-?[\d./]+(?:, ?-?[\d./]+)+$|^-{_VARIABLE}$"
)
_TRAILING_UNIT = re.compile(r"(?<=[\d})iπ])(?: +(?:square |cubic )?(?P<unit>[A-Za-z]{2,})(?:\^\{?[23]\}?)?)$")
_NUMBERS_IN_BRACKETS = re.compile(r"[(\[{][-\d., ]+[)\]}]")
_IS_A_SUM = re.compile(r"[$=\\]|\bhow (?:many|much)\b", re.IGNORECASE)
_ERAS_AND_HOURS = word_set("BC BCE AD CE AM PM a.m p.m")
_WORD = re.compile(r" [A-Za-z]{2,} ")  # too short for `has_prose`, as in "18, ya que 9 por 2"
_RELATION = re.compile(r"[<>≤≥]|\\(?:[lg]eq?|neq?|in)\b")
_EQUALS = re.compile(r"(?<![<>!])=+|≈|\\approx")
_NAMED = re.compile(r"\\?[A-Za-z]+(?:_\{?\w+\}?)?(?:\(\w\))? ?= ?(?=[^=]+$)")  # the "y =" of y = 2x
_COLUMN = re.compile(r"\\begin\{[pb]matrix\}([^&]*)\\end\{[pb]matrix\}")
_BRACKETED = re.compile(r"\\?([(\[{])(.*?)\\?([)\]}])")
_SEPARATOR = re.compile(r",? (?:and|or) |[,;]")
_MOST_ITEMS = 30


@dataclass(frozen=True)
class Gold:
    text: str
    value: str = ""  # in `plain` notation; empty for a value that is only code
    quantity: Quantity | None = None
    literal: Literal | None = None
    about_code: bool = False  # the question is, so that `[7]` and `'7'` are not 7

    @property
    def is_only_code(self) -> bool:
        return not self.value

    @property
    def is_list(self) -> bool:
        """Whether it is several values, such as an equation's roots, which a sentence may name one by one."""
        brackets, items = _items(self.value)
        return len(items) > 1 and not brackets and not self.quantity

    def compare(self, answer: str, question: str) -> Comparison | None:
        """Compare the whole of an answer with this one. None if it is no value, but a sentence or a word."""
        if self.literal and (self.is_only_code or self._is_written_as_code(answer)):
            as_code = compare_literals(answer, self.literal.value)
            if as_code == DIFFERENT and not self.about_code:
                return Comparison(False, "The question is not about code, so case and order may not matter.")
            return as_code
        text = _in_digits(_OPTION_LABEL.sub("", plain(answer)))
        if self.quantity or len(_items(self.value)[1]) == 1:
            result = _compare_sides(text, self.value, self.quantity, question)
        else:
            result = _compare_lists(text, self.value, question)
        if result and result.same and not self._has_the_form_of(text):
            if len(text) > 2 and not text.isdigit() and _bare(text) in _bare(plain(question[-1500:])):
                return Comparison(False, "It has the right value, but only repeats the question's.")
            if ASKS_FOR_FORM.search(question):
                return Comparison(True, "It has the right value, but the question may ask for another form.")
        return result

    def _has_the_form_of(self, answer: str) -> bool:
        """Whether an equal answer is also written like this one, as 0.5 is not like 1/2."""
        quantity = read_quantity(answer.rpartition("=")[2].strip())
        if quantity and self.quantity:
            return _bare(quantity.written) == _bare(self.quantity.written)
        return _bare(answer.rpartition("=")[2]) == _bare(self.value.rpartition("=")[2])

    def _is_written_as_code(self, answer: str) -> bool:
        """(1, 2) is also a point or an interval, which `(1, 4/2)` and `1 < x < 2` would match."""
        return self.about_code and read_literal(undressed(answer)) is not None


def _bare(formula: str) -> str:
    """Without what differs only between ways of typing one formula."""
    return re.sub(r"[\s{}(),$*/]|\\(?:cdot|frac)", "", as_latex(formula))


def _in_digits(text: str) -> str:
    """ "twenty-one days" as "21 days"."""
    first = read_words(text[:60])[:1] if text[:1].isalpha() else []
    if first and first[0].number and not first[0].ordinal and not first[0].start:
        return first[0].key + text[first[0].end :]
    return text


def _items(text: str) -> tuple[str, list[str]]:
    """The brackets around a list, set, point or vector, and its items. Anything else is one item."""
    if column := _COLUMN.fullmatch(text):
        return "column", [item.strip() for item in column[1].split("\\\\")]
    inner = _BRACKETED.fullmatch(text)
    brackets, body = (inner[1] + inner[3], inner[2]) if inner else ("", text)
    depths = list(accumulate((mark in "([{") - (mark in ")]}") for mark in body))
    if inner and min(depths, default=0) < 0:  # as in (1, 2) ∪ (3, 4)
        return "", [text]
    cuts = [cut for cut in _SEPARATOR.finditer(body) if not depths[cut.start()]]
    edges = zip([0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None], strict=True)
    return (brackets, [body[start:end].strip() for start, end in edges]) if cuts else ("", [text])


def _compare_lists(given: str, gold: str, question: str) -> Comparison | None:
    """Lists are the same item by item. Only in a set does the order surely not matter."""
    if re.fullmatch(r"\([a-z, ]+\) ?= ?[^=]+", given):  # (x, y) = (1, 2)
        given = given.partition("=")[2].strip()
    if re.fullmatch(r"[\d.]+(?:(?: | ?< ?)[\d.]+)+", given):  # 2 5 9, or 2 < 5 < 9
        given = re.sub("[ <]+", ", ", given)
    (brackets, ours), (wanted, theirs) = _items(given), _items(gold)
    if len(ours) == 1 or _RELATION.search(gold) or max(len(ours), len(theirs)) > _MOST_ITEMS:
        result = _compare_formulas(given, gold)
        return UNREAD if result == DIFFERENT else result

    def compare(item: str, other: str) -> Comparison | None:
        return _compare_sides(item, other, read_quantity(other), question)

    in_order = [compare(*pair) for pair in zip(ours, theirs, strict=False)]
    if None in in_order:
        return None
    left = list(theirs)
    for item in ours:
        if equal := [other for other in left if (compare(item, other) or UNREAD).same][:1]:
            left.remove(*equal)
    if left or len(ours) != len(theirs):
        return DIFFERENT if DIFFERENT in in_order and len(ours) == len(theirs) else UNREAD
    are_named = len({item.partition("=")[0] for item in ours if "=" in item}) > 1 and "=" not in gold
    if brackets == wanted and not are_named and (set(in_order) == {SAME} or wanted == "{}"):
        return SAME
    is_ordered = wanted not in ("", "{}") or ASKS_FOR_ORDER.search(question)
    brackets_fit = brackets == wanted or bool({brackets, wanted} & {"", "column"})
    keeps_order = all(result and result.same for result in in_order)
    return Comparison(brackets_fit and (keeps_order or not is_ordered), REORDERED)


def _compare_sides(given: str, gold: str, quantity: Quantity | None, question: str) -> Comparison | None:
    """`x = 3 + 4 = 7` gives 7, and `x = 1/3 ≈ 0.33` gives 1/3. `x = 1, y = 2` is not one value."""
    if (name := _NAMED.match(gold)) and ("=" not in given or given.startswith(name[0])):
        gold = gold[name.end() :]
        quantity = read_quantity(gold)
    if _EQUALS.search(gold) or _RELATION.search(given):
        return _compare_formulas(given, gold)
    exact, *rounded = re.split(r"(?<=\S) ?(?:≈|\\approx)", given)
    sides = _EQUALS.split(exact)
    if len(sides) > 1 and (has_prose(sides[0]) or any(len(_items(side)[1]) > 1 for side in sides)):
        return None
    results = [_compare_one(side.strip(), gold, quantity, question) for side in (sides[-1], *rounded[-1:])]
    return next((result for result in results if result and result.same), results[0])


def _compare_one(given: str, gold: str, quantity: Quantity | None, question: str) -> Comparison | None:
    if quantity is None:
        return _compare_formulas(given, gold)
    if ours := read_quantity(given):
        return compare_quantities(ours, quantity, question)
    formula = _without_unit(given)
    if len(items := _items(formula)[1]) > 1:
        return UNREAD if all(map(read_quantity, items)) else None
    is_aside = re.search(
        r"\d \(|^\([\d.,]+\)$|^[\d.,]+ ?- ?[\d.,]+$", formula
    )  # "18 (9 × 2)" is no product, and "3-5" no sum
    if is_aside or not re.search(r"[\dπ∞\\]|pi|inf", formula) or _WORD.search(as_latex(formula)):
        return None
    exact = quantity.value / (100 if quantity.unit == "%" else 1)
    number = f"\\frac{{{exact.numerator}}}{{{exact.denominator}}}"
    if quantity.is_rounded:
        number = f"1.0 \\cdot {number}"
    if "\\pi" in as_latex(formula) and (quantity.unit == "°" or "degrees" in question):
        angle = _compare_formulas(given, number + " \\cdot \\pi / 180")
        if angle and angle.same:
            return Comparison(True, "One of the two is in degrees, and the other in radians.")
    result = _compare_formulas(given, number)
    return result and (result._replace(doubt=result.doubt or UNREAD.doubt) if quantity.unit else result)


def _compare_formulas(given: str, gold: str) -> Comparison | None:
    ours, theirs = _without_unit(given), _without_unit(gold)
    if has_prose(ours) or not re.search(r"[\w∞]", ours):
        return None
    result = compare_formulas(as_latex(ours), as_latex(theirs))
    if given[len(ours) :] != gold[len(theirs) :] or ("°" in given) != ("°" in gold):
        return result._replace(doubt=result.doubt or "Their units are not the same.")
    if result == DIFFERENT and re.search(r"log|(?:sin|cos|tan)\W*\d", ours + theirs):
        return Comparison(False, "It depends on a logarithm's base, or on the unit of an angle.")
    are_reordered = re.findall("[A-Z]", given) != re.findall("[A-Z]", gold)
    if result == SAME and are_reordered:
        return Comparison(True, "Capitals may stand for things whose order matters, such as matrices.")
    return result


def read_gold(answer: str, question: str, given: str = "") -> Gold | None:
    """Parse a gold answer as a value. None if it is words. `given` is the answer that the reply sets apart."""
    text = re.sub(r"^#+ ", "", answer.strip())
    if "\\boxed" in text and (box := marked_answer(text)):
        text = box.text
    if given and text in ("None", "True", "False") and _CODE.search(question):
        return Gold(text, literal=read_literal(text), about_code=True)
    if re.fullmatch(r"[A-Za-z][a-z -]{2,40}", text) and " " not in _in_digits(text):
        text = _in_digits(text)
    if re.fullmatch(r"\d*[a-z]", text) and _is_among_formulas(text, question, given):
        return Gold(text, text)  # beside formulas, `i` is no word and `2m` no length
    if not re.search(r"""[\d\\'"()\[\]{}^=<>√π∞+*/-]""", text):
        return None
    if (
        re.fullmatch(r"1\d{3}|20\d\d", text)
        and _ASKS_FOR_YEAR.search(question)
        and not _IS_A_SUM.search(question)
    ):
        return None
    return _read(text, bool(_CODE.search(question)))


def as_words(answer: str) -> str:
    """A gold answer that is words, without the LaTeX around them: `\\text{Evelyn}`."""
    box = marked_answer(answer) if "\\boxed" in answer else None
    return plain(box.text if box else answer) if box or "\\text" in answer else answer


def _is_among_formulas(text: str, question: str, given: str) -> bool:
    is_operand = re.search(rf"(?<![A-Za-z]){text[-1]} ?[+=^]|[+=] ?\d*{text[-1]}\b", question)
    is_in_formula = text.isalpha() and re.search(r"[-+*/^\d\\]", plain(given)) and not has_prose(plain(given))
    return bool(_LATEX.search(question) or is_operand or is_in_formula)


@lru_cache(maxsize=20_000)
def _read(text: str, about_code: bool) -> Gold | None:
    literal = read_literal(text) if re.match(r"""b?['"]|[(\[{]|set\(\)""", text) else None
    if literal and isinstance(literal.value, str) and text.startswith('"') and not about_code:
        return None  # a title, in quotation marks
    if literal and (about_code or not _NUMBERS_IN_BRACKETS.fullmatch(text)):
        return Gold(text, literal=literal, about_code=about_code)
    value = plain(text)
    quantity = read_quantity(value)
    if quantity and _is_a_number(value, quantity):
        return Gold(text, value, quantity, read_literal(text) if about_code else None, about_code)
    formula = _without_unit(value)
    is_product = re.fullmatch(r"-?\d+(?!st|nd|rd|th|[ap]m)[a-z]{2,3}", formula)
    return Gold(text, value) if (_FORMULA.search(formula) or is_product) and not has_prose(formula) else None


def _is_a_number(text: str, quantity: Quantity) -> bool:
    """ "50 Cent", "the 1990s", "13th" and the roots "1,2" only look like one."""
    if re.search(r"\d(?:st|nd|rd|th)\b|\d0s$|^[A-Za-z]|^\d+,\d\d?$", text):
        return False
    if quantity.unit in _ERAS_AND_HOURS:
        return False
    is_name = re.search(r"\b[A-Z][a-z]{3}", quantity.unit)
    return (len(quantity.unit.split()) <= 2 and not is_name) or read_unit(quantity.unit) is not None


def _without_unit(formula: str) -> str:
    found = _TRAILING_UNIT.search(formula)
    if not found or OPERATIONS.match(found["unit"]):
        return formula
    return formula[: found.start()] if has_prose(found["unit"]) or read_unit(found["unit"]) else formula
