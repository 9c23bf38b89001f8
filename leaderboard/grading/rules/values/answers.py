"""Find the value that a reply gives as its answer, and compare it with the gold value."""

import re
from dataclasses import dataclass
from functools import cached_property

from leaderboard.grading.assessment import Assessment, quoted
from leaderboard.grading.rules.conclusions import (
    change_of_course,
    conclusion,
    goes_further,
    is_looping,
    is_unfinished,
    shows_working,
)
from leaderboard.grading.rules.final import Final
from leaderboard.grading.rules.language import is_foreign
from leaderboard.grading.rules.objections import objection_to
from leaderboard.grading.rules.passages import Passage
from leaderboard.grading.rules.reply import sentences
from leaderboard.grading.rules.stance import alternative, hedged, ruled_out
from leaderboard.grading.rules.values.candidates import Candidates, Term
from leaderboard.grading.rules.values.comparison import DIFFERENT, Comparison
from leaderboard.grading.rules.values.gold import Gold
from leaderboard.grading.rules.values.literals import read_literal, undressed
from leaderboard.grading.rules.values.notation import plain
from leaderboard.grading.rules.values.quantities import read_quantity
from leaderboard.grading.rules.values.units import known_unit
from leaderboard.text import preview
from leaderboard.text.reasoning import Span

_OPENING = re.compile(r"\s*(\S+?)(?:[.!] +[A-Z]|\.?[ \t]*\n)")
_BOUND = re.compile(r"\b(?:at (?:least|most)|(?:more|less|fewer|greater) than|between \S+ and) [*$]*$")
_NEXT_PART = re.compile(r" ?(?:[^\W\d]+,? |(?<= ))(?:and )?\d|:\d")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_MOST_TERMS = 40
_LAST_WORDS = 1500  # characters


@dataclass
class ValueReader:
    """One reply, read for a value of one gold answer's kind."""

    text: str
    gold: Gold
    question: str

    def in_final(self, final: Final) -> Assessment:
        """The answer that the reply has marked or announced."""
        answer = self._answer_in(final)
        if not answer.strip() and not self.gold.is_only_code:
            return Assessment("The reply's answer is empty.")
        is_sentence = self.gold.is_only_code and final.place == "statement" and not self._is_bare(final.span)
        if not is_sentence and (result := self._compare(answer)):
            return self._assessment(Term(answer, final.span), result)
        if final.place == "field" and final.text != self.text[slice(*final.span)]:
            inner = ValueReader(final.text, self.gold, self.question)
            return inner.in_final(final._replace(span=(0, len(final.text))))._replace(span=final.span)
        found = self._in_sentence(final.span, opening=final.place == "statement")
        is_plainly_no_number = self.gold.quantity and not self._foreign and not re.search(r"\d", answer)
        unread = Comparison(False, "" if is_plainly_no_number else "The rules found no value in it.")
        return found or self._assessment(Term(answer, final.span), self._compare(answer) or unread)

    def in_reply(self, cut_off: bool) -> Assessment | None:
        """The answer of a reply that announces none. None where it is prose that has no such value."""
        whole = len(self.text) - len(self.text.lstrip()), len(self.text.rstrip())
        if self._is_bare(whole):
            return self.in_final(Final(self.text[slice(*whole)], whole, "statement"))
        last = conclusion(self.text, self._candidates.within, self._candidates.is_given)
        opening = _OPENING.match(self.text)
        opens = opening and not opening[1].startswith("```") and self._is_bare(opening.span(1))
        if opening and opens and (cut_off or not (last and last.marked)):
            return self.in_final(Final(opening[1], opening.span(1), "statement"))
        is_working = shows_working(self.text, self.question)
        if is_unfinished(self.text, cut_off, is_working) or (is_working and not last):
            is_plain = cut_off or is_looping(self.text.strip())  # else it may only lack an ending
            doubt = "It does mention the gold answer." if not is_plain and self._is_mentioned() else ""
            return Assessment("The reply stops before it reaches an answer.", doubt=doubt)
        is_prose = last and self.gold.quantity and not (is_working or last.marked)
        if not last or is_prose or not (found := self._in_sentence(last.span)):
            return self._in_prose(whole)
        if not (found.correct or found.doubt or (last.marked and is_working)) and self._is_mentioned():
            return found._replace(doubt="It announces no answer, and mentions the gold answer earlier.")
        if found.correct and not found.doubt and goes_further(self.text, last):
            return found._replace(doubt="It may not have finished its working.")
        return found

    def has_second_thoughts(self, assessment: Assessment) -> bool:
        """Whether the reply changes course after its answer, and ends on a value that would change the verdict."""
        turn = change_of_course(self.text, assessment.span[1]) if assessment.span else None
        if turn is None:
            return False
        terms = self._candidates.within((max(turn, len(self.text) - _LAST_WORDS), len(self.text)))
        last = [term for term in terms if not ruled_out(self.text, term.span)][-1:]
        return any(self._is_right(term) != assessment.correct for term in last)

    def _answer_in(self, final: Final) -> str:
        """In a field every character counts. Elsewhere an answer has the sentence's punctuation around it."""
        if final.place == "box":
            return re.sub(r"^\\text\w*\{(.*)\}$", r"\1", final.text) if self.gold.is_only_code else final.text
        if final.place == "field":
            return final.text
        return undressed(final.text) if self.gold.is_only_code else final.text.rstrip("!")

    def has_value(self, span: Span) -> bool:
        return bool(self._candidates.within(span))

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self.text, self.gold, self.question)

    @cached_property
    def _foreign(self) -> bool:
        return is_foreign(self.text) or is_foreign(self.question)

    def _is_mentioned(self) -> bool:
        terms = self._candidates.within((max(0, len(self.text) - _LAST_WORDS), len(self.text)))
        numbers = (term for term in terms if read_quantity(plain(term.text)) or not self.gold.quantity)
        return any(self._is_right(term) for term in list(numbers)[-10:])

    def _is_right(self, term: Term) -> bool:
        return (self._compare(term.text) or DIFFERENT).same

    def _is_bare(self, span: Span) -> bool:
        """Whether this is a value and nothing else."""
        text = self.text[slice(*span)]
        if len(text) > 1000:
            return False
        if self.gold.literal and (
            read_literal(undressed(text)) or (self.gold.is_only_code and " " not in text)
        ):
            return True
        if self.gold.is_only_code:
            return self._is_right(Term(undressed(text), span))
        quantity = read_quantity(plain(text), self._foreign)
        if quantity:
            return not text[0].isupper() and bool(not quantity.unit or known_unit(quantity.unit))
        return (
            "\n" not in text
            and not re.search(r"\. |[A-Za-z]{2} [A-Za-z]{2}", text)
            and bool(self._compare(text))
        )

    def _compare(self, answer: str) -> Comparison | None:
        return self.gold.compare(answer, self.question, self._foreign)

    def _in_sentence(self, span: Span, opening: bool = False) -> Assessment | None:
        """The value that a sentence puts forward. With `opening`, the sentence follows "the answer is"."""
        text = self.text
        terms = [
            term for term in self._candidates.within(span)[-_MOST_TERMS:] if not ruled_out(text, term.span)
        ]
        if not terms:
            return None
        if self.gold.is_list and len(terms) > 1:
            joined = ", ".join(plain(term.text).rpartition("=")[2] for term in terms)
            term = Term(joined, (terms[0].span[0], terms[-1].span[1]))
            result = self._compare(joined) or DIFFERENT
            return self._assessment(
                term, result if result.same else Comparison(False, "It names several values.")
            )
        follows_at_once = opening and not text[span[0] : terms[0].span[0]].strip(" *$`\"'")
        restates = re.search(r"\b(?:is|equals|gives|makes)\b", text[terms[0].span[1] : span[1]])
        is_first = follows_at_once and not (restates and self._candidates.is_given(terms[0]))
        likely = terms[:1] if is_first else self._candidates.likeliest(terms, span)
        term = likely[-1]
        if hedged(text, term.span) or self._has_rival(term):
            doubt = "One of them is the gold answer." if any(map(self._is_right, terms)) else ""
            return Assessment(
                "The reply does not commit to one value.", False, preview(text[slice(*span)]), span, doubt
            )
        result = self._compare(term.text) or Comparison(False, "The rules could not read it as a value.")
        rivals = likely if result.same else terms
        if not result.doubt and len({self._is_right(rival) for rival in rivals}) > 1:
            result = result._replace(
                doubt="The sentence has several values, and another may be the one meant."
            )
        if follows_at_once and not result.doubt and _NEXT_PART.match(text, term.span[1]) and not result.same:
            result = Comparison(False, "It may be a value in several parts, as in 1 hour 30 minutes.")
        return self._assessment(term, result)

    def _has_rival(self, term: Term) -> bool:
        """ "4 or 5" is no answer, but "1/2 or 0.5" and "2 hours or 120 minutes" are."""
        if not alternative(self.text, term.span):
            return False
        start, end = term.span
        for other in self._candidates.within((max(0, start - 40), min(len(self.text), end + 40))):
            between = self.text[min(end, other.span[1]) : max(start, other.span[0])]
            if re.fullmatch(r"[*,]* or (?:maybe |perhaps |is it )?\**", between):
                return self._is_right(other) != self._is_right(term)
        return False

    def _in_prose(self, whole: Span) -> Assessment | None:
        """Prose without working gives a number by stating it anywhere."""
        terms = self._candidates.within(whole)[:_MOST_TERMS]
        stated = [term for term in terms if len(terms) == 1 or read_quantity(plain(term.text), self._foreign)]
        fresh = [term for term in stated if not self._candidates.is_given(term)] or stated
        passage, refused = Passage(self.text), None
        for term in stated:
            result = self._compare(term.text)
            if not result or not result.same:
                continue
            if why := objection_to(passage, term.span, set(), self.question):
                reason = f"The reply mentions {quoted(term.text)}, but {why}."
                refused = Assessment(
                    reason, False, preview(self.text.strip()), term.span, "It does mention the gold answer."
                )
            else:
                return self._assessment(
                    term, Comparison(True, result.doubt or self._doubt_in_prose(term, fresh))
                )
        if refused or not fresh:
            return refused
        result = self._compare(fresh[0].text) or DIFFERENT
        if len(fresh) > 1 and not result.doubt:
            result = Comparison(False, "It gives several numbers, and announces none as its answer.")
        return self._assessment(fresh[0], result)

    def _doubt_in_prose(self, term: Term, fresh: list[Term]) -> str:
        """Prose may open with its answer, or work towards it. Only where both agree is it sure."""
        if term != fresh[0]:
            return "It gives other numbers first."
        last = [other for other in fresh if not _YEAR.fullmatch(other.text)][-1:]
        if not all(map(self._is_right, last)):
            return "It ends on another number, and announces none as its answer."
        first = next(sentences(self.text), term.span)
        return "" if term.span[0] < first[1] else "It may mention the number only in passing."

    def _assessment(self, term: Term, result: Comparison) -> Assessment:
        start, end = term.span
        _, equals, result_side = self.text[start:end].rpartition("=")
        if self.gold.quantity and equals and result_side.strip():
            start = end - len(result_side.lstrip())
        answer = preview(term.text if start == term.span[0] else plain(self.text[start:end])) or "''"
        if result.same and _BOUND.search(self.text[max(0, start - 30) : start]):
            result = Comparison(True, "It gives it only as a bound.")
        verb = "equals" if result.same else "is not"
        reason = f"The reply's answer, {quoted(answer)}, {verb} the gold answer {quoted(self.gold.text)}."
        if not result.same and quoted(answer) == quoted(self.gold.text):
            reason += " They differ in white space, or in a part that is not shown here."
        return Assessment(reason, result.same, answer, (start, end), result.doubt)
