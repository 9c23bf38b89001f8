"""The checker for tasks that ask for one word of a sentence, or one letter of a word."""

import re
from dataclasses import dataclass

from leaderboard.grading.assessment import Assessment
from leaderboard.grading.elementary.arguments import Arguments
from leaderboard.grading.elementary.reply import NEGATION, WORD, Piece, clauses, compared, concluding, whole

_KIND = r"(?:(?:the|an?) (?:\w+ )?(?:word|letter)[\s:]+|an? (?=\"))?"
_WITHIN = r"in (?:(?:the|this) (?:given )?sentence(?: ~+)?|~+)"  # ~ is where the sentence was repeated
# A word that is pointed at: in quotes, or the last of its clause.
_OPENING = (
    rf'^\W*(?:{_WITHIN},? )?{_KIND}"?(?!(?<=word )(?:that|which) )(?P<it>{WORD})[.,]?"?\s+(?:{_WITHIN} )?'
)
_CLOSING = rf'[\s:]+{_KIND}(?P<quote>")?(?P<it>{WORD})(?(quote)[.,]?(?:"|$)|(?=\s*(?:,|$)))'
_ENDS_IN_LIST = rf'"{WORD}"(?:,| or| and) "{WORD}\W*$'
_ADVERB = r"(?:(?:right|just|directly|immediately) )?"
_PLACED = rf"(?:is|comes|appears|occurs) (?:the (?:\w+ )?word (?:that comes )?)?{_ADVERB}"


@dataclass(frozen=True)
class Naming:
    """Which word or letter does the reply name? `asked` and `opposite` match the place and its opposite."""

    asked: str
    opposite: str
    relative: bool = False  # the place is next to another word

    def __call__(self, reply: Piece, arguments: Arguments) -> Assessment:
        sentence = re.findall(WORD, arguments.get("sentence", ""))
        if len(sentence) > 1:
            reply = reply.without(r'"?\b' + r"\W{1,3}".join(map(re.escape, sentence)) + r'\b(?:[.,]?")?', "~")
        subject = arguments.get("word", "")
        named = concluding([(each, word) for each in clauses(reply) if (word := self._named(each, subject))])
        # Spelling a word out, or listing a sentence's words, is working: a statement outranks it.
        statements = [word for clause, word in named if len(clause.words()) > 1]
        bare = [word for clause, word in named if len(clause.words()) == 1]
        if len({word.text.casefold() for word in bare}) > 1:
            bare = []
        if not (found := min(statements[:1] + bare[:1], key=lambda word: word.start, default=None)):
            return Assessment("It singles out no one word or letter as its answer.")
        return compared(found.text, arguments["answer"], found)

    def _named(self, clause: Piece, subject: str) -> Piece | None:
        words = clause.words()
        if len({word.text.casefold() for word in words}) == 1:
            return words[0]
        frame = clause.without(rf'"{WORD}[.,]?"', "0")
        if frame.find(rf"(?:{NEGATION})(?!\W*$)|\bspel") or clause.find(_ENDS_IN_LIST):
            return None
        return clause.find(*self._patterns(frame, subject))

    def _patterns(self, frame: Piece, subject: str) -> list[str]:
        anchor = rf'{_KIND}"?{whole(subject)}[.,]?"?'
        if frame.find(rf"\b(?:{self.opposite})\b(?!\W*$)") and not frame.find(rf"\b(?:{self.asked})\b"):
            # The same fact the other way round: `"ate" comes before "lunch"`.
            return [rf"^\W*{anchor}\s+(?:{_PLACED}|{_ADVERB})(?:{self.opposite}){_CLOSING}"] * self.relative
        return [
            rf'(?:\b(?:is|be)|:){_CLOSING}(?!.*\b(?:is|be)[\s:]+{_KIND}")(?!\s+(?:is|comes)\b)',
            rf"{_OPENING}(?:{_PLACED}|is (?:the|its) |{_ADVERB}(?=\w+s\b))"
            rf"(?:{self.asked})\b(?! (?:with|in|by)\b)",
            rf"\b(?:(?:{self.asked}) (?:with|in)|(?:followed|preceded) by){_CLOSING}",
            rf"\b(?:{self.asked}) {anchor},? (?:comes|we have){_CLOSING}",
            rf'^\W*the (?:word|letter) "?(?P<it>{WORD})\W*$',
            rf'^\W*"(?P<it>{WORD})[.,]?",? (?:is the answer|as in)\b',
        ]
