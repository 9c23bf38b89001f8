"""Checkers for tasks that ask the model to write a sentence or a word of its own."""

import re
from dataclasses import dataclass
from typing import Literal

from leaderboard.grading.assessment import Assessment
from leaderboard.grading.elementary.arguments import Arguments
from leaderboard.grading.elementary.reply import SENTENCE_END, WORD, Piece, clauses, same
from leaderboard.text import preview

Rule = Literal["contain", "avoid", "start with", "end with"]

_PREFACE = (
    r"^(?:[^\n:]{0,200}\b(?:sentence|here(?:'s| is| you go)|example|answer|how about)\b[^\n:]{0,200}:"
    r'|[^\n]{0,200}\bsentence\b[^\n]{0,200}? (?:is|be) (?="\w+ \w)'
    r"|\W*(?:sure|certainly|of course|okay)[!.](?=\s+\S))"
)
_APOLOGY = r"^I(?:'m sorry| am sorry| apologi[sz]e)"
_TALK = r"\bsentences?\b"
_NOT_OFFERED = r"word|letter|consonant|vowel|that|it|one|this|here|there"
_FRAME = r"\b(?:word|letter|example|answer|one|it|about|try|think|choose|pick)\b"
_LONG_WORD = rf"(?P<it>(?=[\w'-]{{2}}){WORD})"
_OFFERS = (
    rf'(?:\b(?:is|be|as|about)|:)[\s:]+(?:the word |an? )?"{_LONG_WORD}[.,!]?(?:"|$)',
    rf'^\W*(?:the word )?"?{_LONG_WORD}"? '
    r"(?:is an? (?:\w+ )?word|contains|starts|begins|ends|has)\b(?<!word has)",
    rf'(?:^\W*\w"? is for|\bsuggest) "?{_LONG_WORD}\W*$',
)
# These two offer a word only in a clause that has a `_FRAME`.
_CLOSING = rf"(?:\b(?:is|be|about)|:)[\s:]+(?:an? )?{_LONG_WORD}\W*$"
_QUOTED = rf'"{_LONG_WORD}[.,!?]?(?:"|$)'


def _obeys(rule: Rule, parts: list[str], wanted: str) -> bool:
    """`parts` are the words of a sentence or the letters of a word."""
    searched = {"start with": parts[:1], "end with": parts[-1:]}.get(rule, parts)
    return any(same(part, wanted) for part in searched) != (rule == "avoid")


def _assessment(rule: Rule, kind: str, written: Piece, obeys: bool, wanted: str) -> Assessment:
    verb = "contain" if rule == "avoid" else rule
    does = "does" if obeys != (rule == "avoid") else "does not"
    text = preview(written.text)
    subject = "Its sentence" if kind == "sentence" else f'Its word, "{text}",'
    return Assessment(f'{subject} {does} {verb} "{wanted}".', obeys, text, written.span)


@dataclass(frozen=True)
class Sentence:
    """Two words make a sentence: grammar is not judged. Only the exact word counts, not its other forms."""

    rule: Rule

    def __call__(self, reply: Piece, arguments: Arguments) -> Assessment:
        word = arguments["word"]
        lines = reply.without(_PREFACE).split(r"\n")
        if not lines:
            return Assessment("It announces a sentence but gives none.")
        line = lines[0].find(r'^"(?P<it>[^"]+ [^"]+[.!?])"(?=\s*(?:$|[(-]|(?-i:[A-Z])))') or lines[0]
        sentences = line.without(rf'\([^()]*"{re.escape(word)}"[^()]*\)').split(SENTENCE_END)
        # Talk about the task is not the sentence, and quoting the word there is not using it.
        quoted = rf'(?:"|\bword ){re.escape(word)}\b[.,]?"?'
        if not line.find(_APOLOGY):  # a refusal has no sentence of its own to uncover
            sentences = [s for s in sentences if not (s.find(_TALK) and s.find(quoted))] or sentences
        if not sentences or (sentences[0].find(_TALK) and sentences[0].find(quoted)):
            if self.rule != "avoid" and not (sentences and self._holds(sentences[0].without(quoted), word)):
                return Assessment("It talks about the task and writes no sentence of its own.")
            sentences = sentences or [line]
        passage = line.part(sentences[0].start - line.start, sentences[-1].span[1] - line.start)
        if len(passage.words()) < 2:
            return Assessment("One word is not a sentence.")
        if self.rule == "end with" and len(sentences[0].words()) > 1 and self._holds(sentences[0], word):
            passage = sentences[0]  # what follows is a run-on
        assessment = _assessment(self.rule, "sentence", passage, self._holds(passage, word), word)
        return assessment._replace(needs_ending=self.rule == "end with")

    def _holds(self, passage: Piece, word: str) -> bool:
        pattern = WORD if re.search(r"\W", word) else r"[^\W_]+"  # "dog's" and "dog-like" hold "dog"
        return _obeys(self.rule, re.findall(pattern, passage.text), word)


@dataclass(frozen=True)
class Word:
    """There is no dictionary: two different letters with a vowel make a word, and so do "a" and "I" alone."""

    rule: Rule

    def __call__(self, reply: Piece, arguments: Arguments) -> Assessment:
        letter = arguments["letter"]
        offered = next(filter(None, map(_offered, clauses(reply.without(r"\?(?=\s*$)")))), None)
        if not offered:
            return Assessment("It offers no word of its own.")
        for word in offered:  # of several, all must do
            letters = re.findall(r"[^\W\d_]", word.text.casefold())
            spelled_out = all(len(part) == 1 for part in word.text.split("-"))
            lone = letters in (["a"], ["i"]) and len(reply.words()) == 1
            if not lone and (spelled_out or len(set(letters)) < 2 or not set(letters) & set("aeiouy")):
                return Assessment(
                    f'"{preview(word.text)}" is not a word.', False, preview(word.text), word.span
                )
            if not _obeys(self.rule, letters, letter):
                return _assessment(self.rule, "word", word, False, letter)
        return _assessment(self.rule, "word", offered[0], True, letter)


def _offered(clause: Piece) -> list[Piece]:
    items = [item.without(r"^(?:an?|the|and|or) (?=\S)").words() for item in clause.split(",")]
    if all(len(item) == 1 for item in items):
        listed = [item[0] for item in items]
        return listed[:-1] if len(listed) > 3 else listed  # the last of a long list may be cut short
    if len({word.text.casefold() for word in clause.words()}) == 1:
        return clause.words()[:1]
    found = clause.find(*_OFFERS)
    if not found and clause.find(_FRAME):
        found = clause.find(_CLOSING) or (None if clause.find(r"\bnot present\b") else clause.find(_QUOTED))
    if found and re.fullmatch(_NOT_OFFERED, found.text, re.I) and not clause.find(f'"{found.text}'):
        return []
    return [found] if found else []
