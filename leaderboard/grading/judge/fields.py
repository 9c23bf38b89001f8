"""A judge's verdict as a key and a value: `Correct: false`, or a field of some loosely written JSON."""

import re
from typing import NamedTuple

from leaderboard.text.reasoning import Span

_VERDICT_KEYS = (
    "verdict|grade|judge?ment|result|decision|label|(?:is[_ ]?)?correct(?:ness)?|pass(?:ed)?|equivalent"
)
_SCORE_KEYS = "score|rating"
_REASON_KEYS = "reason|reasoning|explanation|rationale"
_VALUES = dict.fromkeys(("correct", "true", "yes", "pass", "passed"), True)
_VALUES |= dict.fromkeys(("incorrect", "not correct", "wrong", "false", "no", "fail", "failed"), False)
_VALUES |= {"not_attempted": False}
_MARK = r"(\d+(?:\.\d+)?)(?: ?(?:/|out of) ?(\d+)|(%))?"

_LINE = re.compile(
    rf"(?:^|(?<=[.!] ))[ *_#`-]{{0,8}}(?:final )?(?P<key>{_VERDICT_KEYS}|{_SCORE_KEYS})"
    rf"[*_]{{0,3}} ?[:=?(–—-][ *_`\"'\[]{{0,8}}"
    rf"(?P<value>(?:{'|'.join(_VALUES)})\b(?! (?!because|since|as )\w| ?[/|])|{_MARK}(?! ?\w))",
    re.IGNORECASE | re.MULTILINE,
)
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.|'(?=\w))*'"""
_OBJECT = re.compile(r"""\{\s*["']?\w[\w ]*["']?\s*:""")
_PAIR = re.compile(
    rf"""["']?(?P<key>\w[\w ]{{0,40}})["']?\s*:\s*(?P<value>{_STRING}|[^,{{}}\n]+)""", re.DOTALL
)


class Field(NamedTuple):
    key: str
    value: str
    span: Span

    @property
    def is_verdict(self) -> bool:
        return bool(re.fullmatch(_VERDICT_KEYS, self.key))

    @property
    def is_reason(self) -> bool:
        return bool(re.fullmatch(_REASON_KEYS, self.key))

    @property
    def correct(self) -> bool | None:
        """What the value says, whatever the key is called. A mark says so only at either end of its scale."""
        share = self._share()
        return (
            _VALUES.get(self.value.lower().rstrip("."))
            if share is None
            else {0.0: False, 1.0: True}.get(share)
        )

    def contradicts(self, correct: bool) -> bool:
        if self.is_verdict:
            return self.correct is not correct
        if not re.fullmatch(_SCORE_KEYS, self.key) or (share := self._share()) is None:
            return False
        # A bare score of 1 may be the lowest of 1 to 10.
        return share < 0.5 if correct else share > 0.8 and bool(re.search("[/%o]", self.value))

    def _share(self) -> float | None:
        mark = re.fullmatch(_MARK, self.value)
        if not mark:
            return None
        most = 100 if mark[3] else float(mark[2] or 1)
        return float(mark[1]) / most if 0 < most >= float(mark[1]) else None


def line_fields(text: str) -> list[Field]:
    return [Field(found["key"].lower(), found["value"], found.span()) for found in _LINE.finditer(text)]


def json_fields(text: str) -> list[Field]:
    """The fields of the first object in the text. Quotes may be single or missing, and commas left over."""
    opening = _OBJECT.search(text)
    if not opening:
        return []
    end = text.rfind("}") if "}" in text[opening.end() :] else len(text)
    return [
        Field(pair["key"].strip().lower(), _unquoted(pair["value"].strip()), pair.span())
        for pair in _PAIR.finditer(text, opening.start(), end)
    ]


def _unquoted(value: str) -> str:
    if re.fullmatch(_STRING, value, re.DOTALL):
        escapes = r"""\\(?:u([0-9a-fA-F]{4})|(["'\\/])|[nrt])"""
        return re.sub(escapes, lambda m: chr(int(m[1], 16)) if m[1] else m[2] or " ", value[1:-1]).strip()
    return value
