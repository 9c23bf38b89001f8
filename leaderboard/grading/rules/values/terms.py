"""The numbers and formulas in a sentence, each taken whole: "7√2" is one term, and holds no 7."""

import re
from collections.abc import Iterator

from leaderboard.grading.rules.values.notation import CONSTANTS, FUNCTIONS
from leaderboard.text.reasoning import Span

_LETTER = r"[A-Za-zÀ-ÖØ-öø-ɏ]"
_TOKEN = re.compile(
    rf"""(?P<math>\$\$[^$]{{1,500}}\$\$|(?<!\\)\$(?![\s$])[^$\n]{{1,500}}(?<![\s\\])\$(?!\d)
                 |\\\(.{{1,500}}?\\\)|\\\[.{{1,500}}?\\\])
      | (?P<number>(?:\d{{1,3}}(?:(?:[ \u00a0\u202f\u2009'’]|\\,|,\\!|\{{,\}})\d{{3}}(?!\d))+
                     |\d+[ ](?=\d+/\d)|\.?\d+|[¼-¾⅐-⅞])
                   (?:[.,٫٬]?\d|[¼-¾⅐-⅞])*(?:[eE][-+]?\d+|(?:st|nd|rd|th)\b)?)
      | (?P<operator>\\(?:times|cdot|div|pm|approx|cup|leq?|geq?)\b|(?<=[\w)])\*\*(?=[\d(])|(?<=\d[ ])x(?=[ ]\d)
                    |(?<=[)\]][ ])U(?=[ ][(\[])|(?<!\*)\*(?!\*)|[-−–+/^=<>×÷·±≤≥≈∪])
      | (?P<name>\\(?:text|mathrm)\{{[^{{}}]*\}}|\\[A-Za-z]+|(?:{FUNCTIONS}|{CONSTANTS})(?!{_LETTER})|[√π∞])
      | (?P<symbol>[A-Za-zα-ω](?!{_LETTER}|['’]\w|[A-Z\d]*\d)|(?<=[\d{{^])[a-z]{{2,3}}(?!{_LETTER})
                  |\\?[$%]|[£€¥₹°٪％²³¹⁰-₉]|_(?=[\w{{])|\\[,!;\\ ]|&(?=\S))
      | (?P<opening>\\?[(\[{{]) | (?P<closing>\\?[)\]}}]) | (?P<comma>,)
      | (?P<other>(?:of|in|is|at|to|was|the|are|has)(?=\d)|{_LETTER}(?:{_LETTER}|['’\d])*(?:-\d+)?|\*\*|\S|\n)""",
    re.VERBOSE | re.DOTALL,
)
_VALUES = ("math", "number", "name")


def find_terms(text: str, span: Span) -> Iterator[Span]:
    run: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text, *span):
        kind = token.lastgroup
        ends = kind == "other" or (kind == "comma" and depth <= 0)
        if run and (ends or (depth <= 0 and not _joined(run[-1], token))):
            yield from _trimmed(run)
            run, depth = [], 0
        if not ends:
            run.append(token)
            depth += (kind == "opening") - (kind == "closing")
    yield from _trimmed(run)


def _joined(left: re.Match[str], right: re.Match[str]) -> bool:
    """Across a space, only an operator or a name such as `\\pi` carries a formula on."""
    return left.end() == right.start() or bool({left.lastgroup, right.lastgroup} & {"operator", "name"})


def _trimmed(run: list[re.Match[str]]) -> Iterator[Span]:
    """Without the dashes and brackets that belong to the sentence around it."""
    kinds = [token.lastgroup for token in run]
    unclosed = kinds.count("opening") - kinds.count("closing")
    first, last = 0, len(run) - 1
    while first <= last:
        is_sign = run[first][0] in "-−–" and first < last and run[first].end() == run[first + 1].start()
        if kinds[last] in ("operator", "comma", "opening") or (kinds[last] == "closing" and unclosed < 0):
            unclosed += (kinds[last] == "closing") - (kinds[last] == "opening")
            last -= 1
        elif (kinds[first] == "operator" and not is_sign) or (kinds[first] == "opening" and unclosed > 0):
            unclosed -= kinds[first] == "opening"
            first += 1
        else:
            break
    if (
        first < last
        and run[first][0] + run[last][0] == "()"
        and not {"comma", "opening"} & set(kinds[first + 1 : last])
    ):
        first, last = first + 1, last - 1  # an aside
    kept = kinds[first : last + 1]
    if any(kind in _VALUES for kind in kept) or ("operator" in kept and "symbol" in kept):
        yield run[first].start(), run[last].end()
