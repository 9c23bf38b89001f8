"""Get a free-form reply ready for reading.

Whatever is set aside is overwritten, never removed, so positions still point into the reply as received.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from leaderboard.grading.assessment import Assessment
from leaderboard.text.reasoning import Span, blank, without_reasoning

T = TypeVar("T")

WORD = r"[^\W_]+(?:['-][^\W_]+)*"
LIMIT = 4000  # characters read after any thinking: these answers are a few words long


class Piece(NamedTuple):
    text: str
    start: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)

    def part(self, start: int, end: int | None = None) -> "Piece":
        text = self.text[start:end]
        return Piece(text.strip(), self.start + start + len(text) - len(text.lstrip()))

    def find(self, *patterns: str) -> "Piece | None":
        """The first match, or its group `it`, of the first pattern that has one."""
        return next((found for pattern in patterns for found in self.find_all(pattern)), None)

    def find_all(self, pattern: str) -> Iterator["Piece"]:
        for match in re.finditer(pattern, self.text, re.I):
            yield self.part(*match.span("it" if "it" in match.re.groupindex else 0))

    def without(self, pattern: str, filler: str = " ") -> "Piece":
        return self._replace(text=re.sub(pattern, lambda m: filler * len(m[0]), self.text, flags=re.I))

    def except_for(self, parts: list["Piece"]) -> "Piece":
        spans = [(part.start - self.start, part.span[1] - self.start) for part in parts]
        return self._replace(text=blank(self.text, spans))

    def split(self, pattern: str) -> list["Piece"]:
        """The parts between matches that hold a letter or a digit."""
        edges = [0, *(edge for m in re.finditer(pattern, self.text, re.I) for edge in m.span()), None]
        parts = (self.part(start or 0, end) for start, end in zip(edges[::2], edges[1::2], strict=True))
        return [part for part in parts if re.search(r"[^\W_]", part.text)]

    def words(self) -> list["Piece"]:
        return list(self.find_all(WORD))


SENTENCE_END = r'(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)[.!?]+(?="?(?:\s|$))'
FINAL = r"\b(?:answer|actually|correction|i meant?)\b"
NEGATION = r"\b(?:not|never|neither|cannot)\b|n't\b"

_CURLY = str.maketrans("“”«»‘’", '""""\'\'')
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`|')(?=\S)([^\n]{1,200}?)(?<=\S)\1(?![\w*])")
_BOXED = re.compile(r"\\boxed\{(?:\\text\w*\{)?([^{}]*)\}+")
_LABEL = r'(?m)^[ "]{0,9}(?:(?:A|response|output|assistant)"? ?:|[-*•>#]+ |\d[.)] (?=\S))'
_NEXT_TURN = r'\n\s{0,9}"?(?:Q|question|user|human)"? ?\d* ?:|<\|\w+\|>|</s>'
_STUB = rf'(?<=[.!?]\s)[\s"]*{WORD}[",]*$'  # a new sentence, cut off after one word: not an answer
_ASSENT = "sure(?: thing)?|certainly|of course|okay|ok|absolutely|alright|well|awesome|great"
_COURTESY = rf"^\s*(?:(?:{_ASSENT})[!,.]\s+(?=\S))+"
_CLAUSE_END = (
    rf"{SENTENCE_END}|[;()—]| - (?!\d)|(?<=\S) (?:because|since) .*|,\s(?:and|as)\s(?=the\b)"
    r'|(?:(?<=,)|(?<=,"))\sas\s(?=(?:both|they)\b)'
    r'|(?<!")\b(?:while|whereas|but|so|therefore|thus|hence)\b(?=,? +(?!is\b|has\b|comes\b)\S)'
)


def prepare(reply: str, question: str, cut_off: bool = False) -> Piece:
    """The model's own turn, without thinking, markup and echoes. Emphasis becomes double quotes."""
    shown = without_reasoning(reply)
    start = 0 if shown == reply else len(shown) - len(shown.lstrip())
    text = shown[start : start + LIMIT].translate(_CURLY)
    text = _BOXED.sub(lambda m: _quoted(m, 1), text)
    for _ in range(2):  # emphasis within emphasis
        text = _EMPHASIS.sub(lambda m: _quoted(m, 2), text)
    piece = Piece(text, start).without(r"[*`$]|\\[()\[\]]|</?(?:answer|b|i|em|strong)>")
    asked = re.findall(WORD, re.sub(r"^Q:|\nA:\s*$", "", question))
    said = " ".join(re.findall(WORD, text)).casefold()
    if said.count(" ") > 2 and " ".join(asked).casefold().startswith(said):
        return Piece("")
    if len(asked) > 3:
        piece = piece.without(r"(?:\bQ: *)?\b" + r"\W{1,6}".join(map(re.escape, asked)) + r'\b[]".?:]*')
    turns = piece.split(_NEXT_TURN)
    own = turns[0].without(_LABEL) if turns else Piece("")
    return own.without(_STUB) if cut_off and len(turns) == 1 else own


def clauses(reply: Piece) -> list[Piece]:
    """What the reply states. A question after a statement is a base model running on, and ends it."""
    stated: list[Piece] = []
    for sentence in reply.without(_COURTESY).split(r'\n|(?<=[.!?])\s|(?<=[.!?]")\s(?=(?-i:[A-Z"]))'):
        if not (sentence.text.rstrip('"').endswith("?") and len(sentence.words()) > 2):
            stated += sentence.split(_CLAUSE_END)
        elif stated:
            break
    return stated


def concluding(claims: list[tuple[Piece, T]]) -> list[tuple[Piece, T]]:
    """Of clauses and what each puts forward, only the last that is called the answer, if any is."""
    return [claim for claim in claims if claim[0].find(FINAL)][-1:] or claims


def compared(given: str, answer: str, evidence: Piece) -> Assessment:
    if same(given, answer):
        return Assessment(f'It answers "{answer}", which is right.', True, answer, evidence.span)
    return Assessment(f'It answers "{given}"; the right answer is "{answer}".', False, given, evidence.span)


def same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def whole(word: str) -> str:
    """A pattern for a word that is not part of a longer word or number."""
    return rf"(?<![^\W_])(?<!\w['-])(?<!\d[.,]){re.escape(word)}(?![^\W_]|['-]\w|[.,]\d)"


def _quoted(match: re.Match[str], group: int) -> str:
    before, after = match.start(group) - match.start(), match.end() - match.end(group)
    mark = " " if match[group].startswith('"') else '"'
    return mark.rjust(before) + match[group] + mark.ljust(after)
