"""A question's references to figures, tables, passages and earlier parts that it does not include."""

import re
from typing import NamedTuple

from leaderboard.auditing.excerpts import Span


class Reference(NamedTuple):
    kind: str
    span: Span
    certain: bool


def _pointing(nouns: str) -> str:
    """The ways to point at a thing that should be on the page."""
    thing = rf"(?:{nouns})s?"
    return (
        rf"\b(?:(?:the|this) (?:[\w-]+ ){{0,2}}{thing} (?:(?:shown|given|provided) )?"
        r"(?:(?:above|below)(?! (?:the|an?|its|which|\d+)\b)|attached(?! to)"
        r"|(?:on|to|at) the (?:left|right)(?! of))"
        rf"|(?:above|below|attached|accompanying|preceding) {thing}"
        rf"|(?<!of )the following {thing}(?! of speech)"
        r"|(?:(?:shown|given|depicted|illustrated|pictured|seen|listed|provided|indicated) (?:in|on|by)"
        r"|see|refer(?:ring)? to|according to|based on|look at)"
        rf" (?:the |this )?{thing}(?! (?:of|that|which|with|for)\b)(?: (?:\d+|(?-i:[A-D])))?)\b"
    )


_FIGURES = "figure|diagram|image|picture|photo(?:graph)?|graph|chart|plot|illustration|drawing|map|circuit"
_SCANS = "x-ray|radiograph|ecg|ekg|ct|mri|scan|smear|photomicrograph|micrograph|biopsy|ultrasound|specimen"
_TEXTS = "passage|excerpt|article|code|listing"
_FIGURE = re.compile(
    rf"{_pointing(_FIGURES)}|\b(?:figure|fig\.) ?(?:\d+(?:[.-]\d+)?[a-z]?|(?-i:[A-D]))\b(?! (?:skat|knot))"
    r"|\bin the (?:figure|diagram)\b(?! of)|\bthe (?:figure|diagram|picture) shows\b"
    r"|\bpictured (?:above|below|here)|\\includegraphics",
    re.IGNORECASE,
)
_SHOWN = re.compile(
    rf"\b(?:{_FIGURES}|{_SCANS})s?\b[^.?!]{{0,80}}?\b(?:is|are) shown(?: above| below| here)?(?=\s*[.;])",
    re.IGNORECASE,
)
_TABLE = re.compile(rf"{_pointing('table')}|\b(?:in|from|using|use) table \d+(?:[.-]\d+)?\b", re.IGNORECASE)
_PASSAGE = re.compile(_pointing(_TEXTS), re.IGNORECASE)
_LABEL = r"\([a-h1-9]\)|\([iv]{1,3}\)|\d{1,2}(?:\.\d+)?[a-h]?\b|(?-i:[a-h])\b(?! \w{3})"
_EARLIER = re.compile(
    r"\b(?:the|your|an?|in|from) (?:previous|preceding|prior|earlier|above) (?:sub-?)?"
    r"(?:part|question|problem|exercise)s?\b(?! of| with)"
    r"|\b(?:in|from|of|to|on|as|see|using|with|repeat) (?:the last (?:question|problem|exercise)\b"
    rf"|(?:part|question|problem|exercise)s? ?(?P<label>{_LABEL}))"
    r"|\b(?:answers?|results?) (?:from|to|of|in) (?P<bare>\([a-h]\))",
    re.IGNORECASE,
)
# A quick test that spares most questions the patterns above.
_HINT = re.compile(rf"{_FIGURES}|{_TEXTS}|fig\.|table|shown|part|question|problem|exercise|\([a-h]\)")
_PICTURE = re.compile(
    r"!\[[^\]]*\]\(|<img\b|<image|\[image|<svg|\[asy\]|\\begin\{(?:tikz|picture|circuit)|data:image/|```|[-+|_─│]{5}",
    re.IGNORECASE,
)
_GRID = re.compile(r"\\begin\{(?:tabular|array)|<table|(?:[|\t&][^|\t&]{0,80}){4}")
_MATRIX = re.compile(r"\\begin\{(?:array|[pb]?matrix)")  # an image may be given as its pixels
_LONG = 20_000  # characters; a text of this length has room for whatever it refers to


def missing_reference(text: str) -> Reference | None:
    if len(text) > _LONG or not _HINT.search(text.lower()):
        return None
    pictured = _PICTURE.search(text)
    found = _FIGURE.search(text) or _SHOWN.search(text)
    in_numbers = found and "image" in found[0].lower() and _MATRIX.search(text)
    if found and not (pictured or in_numbers or _follows(text, found)):
        return Reference("a figure", found.span(), found.re is _FIGURE and not _is_aside(text, found))
    if (found := _TABLE.search(text)) and not (pictured or _GRID.search(text) or _follows(text, found)):
        # A table that lost its layout is still there.
        numbers = len(re.findall(r"\d+(?:[.,]\d+)*", text))
        if numbers < 8 and text.count("\n") < 4:
            return Reference("a table", found.span(), numbers < 4)
    has_room = len(text) >= 200 or re.search(r"[\n\"“`:]", text.strip()[:-1])
    if not has_room and (found := _PASSAGE.search(text)) and not _follows(text, found):
        return Reference("a passage", found.span(), "passage" in found[0].lower())
    for found in _EARLIER.finditer(text):
        if not _defines(text, found):
            return Reference("an earlier part", found.span(), not _is_aside(text, found))
    return None


def _is_aside(text: str, found: re.Match[str]) -> bool:
    """A reference in brackets often only illustrates the question, or says where it came from."""
    return bool(re.search(r"\([^()]{0,20}$", text[: found.start()])) and text[found.end() :].startswith(")")


def _follows(text: str, found: re.Match[str]) -> bool:
    """Whether the thing is spelt out after a colon, or in lines of its own."""
    rest = text[found.end() :]
    return bool(re.match(r"[^.?!\n]{0,60}:\s*\S.{11}", rest, re.DOTALL)) or rest.strip().count("\n") >= 3


def _defines(text: str, found: re.Match[str]) -> bool:
    """Whether the part that is referred to stands in the same text."""
    before = text[: found.start()]
    if label := re.escape((found["label"] or found["bare"] or "").strip("()")):
        # The first part may have no label, and "in (a) joules and (b) ergs" only opens a list.
        if label == "a" and ("?" in before or (found["bare"] and " (b)" in text[found.end() :])):
            return True
        heading = rf"\({label}\)|(?:^|\s)(?:{label}\)|{label}[.:]\s|(?:part|question) {label}[.:])"
        return bool(re.search(heading, f"{before} {text[found.end() :]}", re.IGNORECASE))
    return "?" in before or len(re.findall(r"(?:^|\s)\(?[a-h1-9]\)", before)) > 1
