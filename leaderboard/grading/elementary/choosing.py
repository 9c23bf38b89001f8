"""Checkers for tasks that offer candidates: words, numbers, or yes and no."""

import re
from dataclasses import dataclass
from itertools import pairwise

from leaderboard.grading.assessment import Assessment
from leaderboard.grading.elementary.arguments import Arguments
from leaderboard.grading.elementary.reply import (
    FINAL,
    NEGATION,
    WORD,
    Piece,
    clauses,
    compared,
    concluding,
    same,
    whole,
)

# A candidate that is one of these may be only the reply's grammar, so it needs quotes or a telling place.
_GRAMMAR = re.compile(
    r"a|an|the|i|it|is|be|has|have|in|on|of|to|by|for|with|as|at|and|or|not|no|so|that|than|this|which|would"
    r"|one|two|here|there|some|we|you|words?|letters?|numbers?|answer|correct|right|first|last|more|less|most"
    r"|like|sounds?|same|order|before|after|long(?:er)?|short(?:er)?|fewer|between|alphabet|dictionary",
    re.I,
)
_JOINED = r'[\s",]{1,9}(?:(?:and|or|vs\.?|/)[\s"]{1,9})?(?:(?:the (?:word|number)|an?|the) "?)?|/'
_VERB = r"(?:has|is|comes|rhymes|sounds)\b"
_OBJECT = (
    r'\b(?:than|before|after|precedes|follows|exceeds|compared (?:to|with)|unlike|not)\s*(?:the \w+\s*)?"?$'
)
_DISMISSED = r'(?<=[",]) (?:and )?not "?\w+[.,]?"?(?=\W*(?:\n|$))'  # the end of `"cat", not "it"`
_UNDECIDED = (
    r"\b(?:both|neither|whether|if|equal\w*|same (?:number|length)|determine|decide|find out|need to)\b"
)
_CHOOSING = r"\bI(?:'d|'ll| would| will)? (?:go with|choose|pick|say)\b"
_ALIKE = r"\b(?:both|are all|are (?:\w+ )?(?:different|related|connected))\b"
_MEANING = r"\b(?:(?<!this )(?<!which )means|meaning|refers to)\b"
_DEFINING = rf"{_MEANING}|\b(?:is an? (?:\w+ )?(?:noun|verb|adjective)|definition)\b"
_RESTATING = r'\b(?:words|between|of|from)[\s:]+"|(?:,|\band|\bor)[\s"]*$'
_WORKING = (
    r"\b(?:has|have|contains|is|with) (?:only )?(?!more|fewer|less)\w+ (?:letters|digits)"
    r"|\b(?:starts|begins|ends) (?:with|in)\b"
)
_ECHOED = r'\b(?:yes"?(?: or |/|, | and | )"?no|no"?(?: or |/|, )"?yes)\b(?! \w)'
_YES_OR_NO = r'\b(?:yes"? or "?no|no"? or "?yes)\b'
_OPENS = r"^\W*(?P<it>yes\b|no\b(?! (?!the\b|it\b|they\b|there\b|not\b|no\b)\w))"
_SAYS = r'(?:\b(?:is|be|say)\b|[:,])[\s:"]*(?P<it>yes|no)\b(?! \w)'


@dataclass(frozen=True)
class Choice:
    """Which candidate does the reply put forward? `asked` and `opposite` match the two ways of saying it."""

    asked: str
    opposite: str = "(?!)"

    def __call__(self, reply: Piece, arguments: Arguments) -> Assessment:
        candidates = [arguments["answer"], *arguments["others"].split(", ")]
        reply = reply.without(_DISMISSED)
        stated = [(clause, named) for clause in clauses(reply) if (named := _mentions(clause, candidates))]
        picks = ((clause, self._pick(clause, named, candidates)) for clause, named in stated)
        claims = concluding([(clause, pick) for clause, pick in picks if pick])
        offered = sum(bool(reply.find(whole(candidate))) for candidate in candidates)
        # A candidate that is merely spoken of is an answer, unless the reply has put it level with another.
        alone = _distinct([mention for _, named in stated for mention in named]) == 1
        if not claims and alone and not (offered > 1 and reply.find(f"{_ALIKE}|{_DEFINING}")):
            doubt = f"{NEGATION}|{_WORKING}|{_UNDECIDED}|{_RESTATING}|{_DEFINING}|{self.opposite}"
            claims = [(clause, named[0].text) for clause, named in stated if not clause.find(doubt)]
        if claims and all(same(pick, claims[0][1]) for _, pick in claims[:2]):
            return compared(claims[0][1], arguments["answer"], claims[0][0])
        if offered > 1:
            return Assessment("It names more than one candidate and settles on none.")
        return Assessment("It puts forward none of the candidates.")

    def _pick(self, clause: Piece, named: list[Piece], candidates: list[str]) -> str | None:
        rest = clause.except_for(named)
        if (sign := rest.find("[<>]")) and len(named) == 2 and all(word.text.isdigit() for word in named):
            return named[bool(re.fullmatch(self.opposite, "bigger" if sign.text == ">" else "smaller"))].text
        if not rest.without(r"\b(?:the|an?|word|number|it|it's|is|that's)\b").words():
            return named[0].text if _distinct(named) == 1 else None
        if (other := rest.find(rf'\bis:? "(?P<it>{WORD})[.,]?"?$')) and other.start > named[-1].start:
            return other.text  # it ends on an answer that was not on offer
        rest = rest.without(rf'"{WORD}[.,]?"')
        cue = rest.find(rf"\b(?:{self.opposite}|{self.asked})\b")
        if not cue:
            return named[-1].text if rest.find(f"{FINAL}|{_CHOOSING}") and not rest.find(NEGATION) else None
        working = rest.find(_WORKING)
        still_working = working and named[0].start < working.start < cue.start and not rest.find(r"\bthan\b")
        if still_working or rest.find(_UNDECIDED):
            return None
        subjects = [word for word in named if not clause.part(0, word.start - clause.start).find(_OBJECT)]
        if _distinct(subjects) > 1 and not rest.find(r"\b(?:than|while|and)\b|,"):
            return None  # it relates the candidates to each other
        before_cue = rest.part(0, cue.start - rest.start)
        if before_cue.find(_MEANING) or (not subjects and before_cue.find(r"\d(?!\d* letters)")):
            return None  # it explains a word, or compares a number of its own
        spoken_of = ([word for word in subjects if word.start < cue.start][-1:] or subjects or named)[0].text
        # Each of these turns the statement round: `"it" is shorter`, `is not longer`, `longer than "it"`.
        turns = (cue.find(rf"^(?:{self.opposite})$"), before_cue.find(NEGATION), not subjects)
        if sum(map(bool, turns)) % 2 == 0:
            return spoken_of
        others = [word for word in candidates if not same(word, spoken_of)]
        return others[0] if len(others) == 1 else None


def _distinct(words: list[Piece]) -> int:
    return len({word.text.casefold() for word in words})


def _mentions(clause: Piece, candidates: list[str]) -> list[Piece]:
    """The candidates that a clause names, leaving out lists of them, which only restate the question."""
    pattern = "|".join(map(whole, candidates))
    quoted = list(clause.find_all(rf'"(?P<it>{pattern})(?=[.,]?(?:"|$))'))
    bare = not clause.without(pattern).words()
    found = [
        mention
        for mention in clause.find_all(pattern)
        if bare
        or mention in quoted
        or not _GRAMMAR.fullmatch(mention.text)
        or (not quoted and _stands_out(clause, mention))
    ]
    listed: set[Piece] = set()
    for one, two in pairwise(found):
        between = clause.text[one.span[1] - clause.start : two.start - clause.start]
        # In `of "cat" and "it", "cat" is longer`, the list has ended.
        closed = one in listed and any(same(two.text, mention.text) for mention in listed)
        # In `compared to "it", "cat" is longer`, none has begun.
        after = clause.part(two.span[1] - clause.start)
        closed |= between.strip('" ') == "," and bool(after.find(f'^"? ?{_VERB}'))
        if re.fullmatch(_JOINED, between, re.I) and not same(one.text, two.text) and not closed:
            listed |= {one, two}
    return [mention for mention in found if mention not in listed]


def _stands_out(clause: Piece, mention: Piece) -> bool:
    before = clause.text[: mention.start - clause.start]
    after = clause.text[mention.span[1] - clause.start :]
    opens = re.fullmatch(r"\W*(?:the word )?", before, re.I)
    closes = re.fullmatch(r"\W*", after)
    return bool(
        (opens and (closes or re.match(rf" (?:{_VERB}|and |or )", after, re.I)))
        or (closes and re.search(r"(?:\b(?:is|than|with|like|as|before|after|and|or)|[:,]) $", before, re.I))
    )


@dataclass(frozen=True)
class YesOrNo:
    """`yes` and `no` match the openings of statements that answer without either word."""

    yes: str
    no: str

    def __call__(self, reply: Piece, arguments: Arguments) -> Assessment:
        stated = clauses(reply.without(_ECHOED))
        decided = (clause for clause in stated if not clause.find(_YES_OR_NO))
        said = concluding([(clause, word) for clause in decided if (word := clause.find(_OPENS, _SAYS))])
        if len(said) > 1 and len(said[1][0].words()) == 1 and not same(said[0][1].text, said[1][1].text):
            return Assessment("It says both yes and no.")
        if said:
            return compared(said[0][1].text.lower(), arguments["answer"], said[0][1])
        for clause in stated[:1]:
            if clause.find(self.no):
                return compared("no", arguments["answer"], clause)
            if clause.find(self.yes) and not reply.find(rf"{NEGATION}|\b(?:except|but|no)\b"):
                return compared("yes", arguments["answer"], clause)
        return Assessment("It says neither yes nor no.")
