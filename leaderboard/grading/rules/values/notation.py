"""One spelling for mathematics, whether it was written in LaTeX, in Unicode or as a programmer would."""

import re
import unicodedata
from functools import lru_cache

FUNCTIONS = "sqrt|arcsin|arccos|arctan|sinh|cosh|tanh|sin|cos|tan|sec|csc|cot|log|ln|exp"
CONSTANTS = "pi|infinity|infty|inf|theta|alpha|beta|gamma|lambda|omega|phi"

_SUPERSCRIPTS = re.compile("[⁻⁺]?[⁰¹²³⁴-⁹ⁿ]+")
_SUBSCRIPTS = re.compile("[₀-₉]+")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_SIGNS = str.maketrans("−–⁄٫٬٪’、", "--/.,%',")
_TEXT = re.compile(r"\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox|operatorname|boxed) ?\{([^{}]*)\}")
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<!\\)\$([^$]*)(?<!\\)\$|(?<!\\)\$(?! ?-?[\d.])", r"\1"),  # a dollar sign has no partner
        (r"\\\$", "$"),
        (r"\{ ?\}|(?<!\\)\\[()\[\]!]|`|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![a-z])", ""),
        (r"(?<!\\)\\[,;: ]|~|\\q?quad", " "),
        (r"\{,\}", ","),
        (r"\\%", "%"),
        (r"\\varnothing", r"\\emptyset"),
        (r"\^ ?\{?\\circ\}?|\\degree", "°"),
        (r"\\[dtc]frac", r"\\frac"),
        (r"\\frac ?(\d) ?(\d)", r"\\frac{\1}{\2}"),
        (r"\\frac ?(\d)\{", r"\\frac{\1}{"),
        (r"(\\frac\{[^{}]*\}) ?(\d)", r"\1{\2}"),
        (r"\s+", " "),
    )
]
_SYMBOLS = str.maketrans(
    {
        symbol: f"\\{command} "
        for symbol, command in zip(
            "π∞×·⋅÷±≤≥≠∪∈θαβλω∅",
            "pi infty times cdot cdot div pm le ge ne cup in theta alpha beta lambda omega emptyset".split(),  # noqa: SIM905
            strict=True,
        )
    }
)
_NAME = re.compile(rf"(?<![\\A-Za-z])({FUNCTIONS}|{CONSTANTS})(?![a-z])")
_GROUPED = re.compile(r"(\\sqrt|\^) ?\(")
_PROSE = re.compile(
    r"(?<![\\A-Za-z])(?:[A-Za-z]{4,}|is|of|the|for|are|not|so|to|it)(?![A-Za-z])|[^\x00-\u03ff\W]"
)


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Without delimiters, fonts, spacing commands and closing punctuation, and with ASCII digits."""
    if not text.isascii():
        text = _SUPERSCRIPTS.sub(lambda found: f"^{{{found[0]}}}", text)
        text = _SUBSCRIPTS.sub(lambda found: f"_{{{found[0]}}}", text)
        text = unicodedata.normalize("NFKC", _VULGAR.sub(r" \g<0>", text)).translate(_SIGNS)
        text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
    for _ in range(2):  # a font within a box
        text = _TEXT.sub(r" \1", text)
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return text.lstrip(" *:").rstrip(" *.,;。")


def as_latex(formula: str) -> str:
    """A `plain` formula with `sqrt(2)`, `√2`, `pi` and `x**2` as LaTeX writes them."""
    text = (
        formula.replace("$", "")
        .replace("**", "^")
        .replace("√", " sqrt ")
        .replace("<=", "≤")
        .replace(">=", "≥")
    )
    text = _NAME.sub(lambda name: "\\infty " if name[0].startswith("inf") else f"\\{name[0]}", text)
    text = re.sub(r"(?<=[)\]]) ?[Uu] ?(?=[(\[])", "∪", text).translate(_SYMBOLS)
    text = re.sub(r",? (?:and|or) ", ", ", text)
    text = re.sub(r"\\sqrt +(\d+|[a-z])|\\sqrt(\d+)", r"\\sqrt{\1\2}", text)
    text = re.sub(r"\^(-?\d+)", r"^{\1}", text)
    text = re.sub(r"^\{(.*,.*)\}$", r"\\{\1\\}", text)
    text = re.sub(
        r"(?<![_^\d])(?<!log )(\d+) ?\(", r"\1 \\cdot (", text
    )  # the parser takes 2(3) for a mixed number
    text = re.sub(r"(\\pi|\)) ?\(", r"\1 \\cdot (", text).replace("_o", "_0")
    while grouped := _GROUPED.search(text):
        depth, end = 1, grouped.end()
        while depth and end < len(text):
            depth += (text[end] == "(") - (text[end] == ")")
            end += 1
        text = (
            f"{text[: grouped.start()]}{grouped[1]}{{{text[grouped.end() : end - (not depth)]}}}{text[end:]}"
        )
    return text.replace("°", "").replace("%", "\\%").strip()


def has_prose(formula: str) -> bool:
    """Whether a `plain` text has words, which a parser would take for a product of variables."""
    return bool(_PROSE.search(re.sub(r"\\(?:begin|end)\{\w+\}", "", _NAME.sub("", formula))))
