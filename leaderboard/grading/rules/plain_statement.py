"""Whether a reply plainly states an answer: nothing beside it qualifies it, and nothing after it takes it back.

"It is Jupiter" and "The largest planet is the gas giant Jupiter" are plain. "Saturn beats Jupiter" and
"The largest planet is a neighbour of Jupiter" are not.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from leaderboard.grading.rules.answer import main_sentences
from leaderboard.grading.rules.reply import sentences
from leaderboard.grading.rules.statements import concludes
from leaderboard.grading.rules.vocabulary import ARTICLES, FUNCTION_WORDS, KINDS, TITLES, word_set
from leaderboard.grading.rules.words import Word, read_words
from leaderboard.text.reasoning import Span, blank

_COPULAS = word_set("is are was were be been")
_DEEDS = word_set("played portrayed voiced sung sang performed recorded written wrote won held holds made")
# Words that join an answer to its question, and say nothing of their own.
_LINKS = (FUNCTION_WORDS | _DEEDS) | word_set(
    "there we you do does did will would answer final correct result value total equals equal so thus hence "
    "therefore called named known titled located situated found name took place set comes came released "
    "stands refers belongs consists contains costs attributed due also both "
    "currently originally primarily usually typically approximately"
)
_ASKING = word_set("what when where why how whom whose many much")
_INTRODUCING = _COPULAS | word_set("by in into on at as called named titled means")  # an answer follows these
_FRAMING = _LINKS | word_set("i think believe")
# What joins an answer to the rest of its sentence.
_JOINT = re.compile(rf"(?i)\b(?:{'|'.join(sorted(_COPULAS | _DEEDS))}|by|has|have|(?:it|that)['’]s)\b|:\s")
_RELATING = word_set(
    "after before near behind beyond above below under over against beside between outside next around about "
    "like alongside following opposite past toward towards via"
)
# Words that deny, doubt, compare or report: anywhere in the sentence, before the answer, and after it.
_DENYING = word_set(
    "not no never neither nor none cannot hardly either although though whereas unlike instead rather than "
    "versus if unless whether maybe perhaps possibly probably might may could until myth wrong wrongly false "
    "falsely incorrect incorrectly mistaken mistakenly misconception confused"
)
_DISTANCING = word_set(
    "without except while think thought believe believed assume assumed guess claim claimed seem seems often "
    "sometimes former formerly previously once initially almost nearly least"
)
_CONTRASTING = word_set("but however yet now nowadays")
_OR_BEFORE, _OR_AFTER = re.compile(r"\bor (?:\S+ ){0,2}\W*$"), re.compile(r"\W*(?:[\w-]+\W+){0,4}or\b")
_TAKES_BACK = re.compile(
    r"\b(?:wait|actually|oops|hmm|sorry|mistaken?|wrong|incorrect|correction|scratch that|kidding|myth"
    r"|misconception|in (?:fact|reality|truth)|not (?:sure|certain|true|right|correct|really)|should be|I meant?)\b"
    r"|\A[^.!?\n]*[.!?\n]\W*(?:no|nope|or|but|however|yet|instead|rather|unless|maybe|perhaps|alternatively)\b",
    re.IGNORECASE,
)
_MARKUP = r"""(?:[*_`"“”$]|\\[()\[\]]|['‘’](?!\w))*"""
_EDGE_BEFORE = re.compile(rf"""(?:^|[\s:(]){_MARKUP}['‘]?$""")
_EDGE_AFTER = re.compile(rf"{_MARKUP}(?:[.,;:!)]+{_MARKUP})?(?:\s|$)")
_LEAD_IN = re.compile(r"\s*(?:In|On|As of|According to) [^,]{1,80}, (?:the )?")
_APPOSITION = re.compile(r"(?:[,;:]|\bis|\bwas) [A-Z]")
_LIST = re.compile(r", ([\w-]+),(?: and)? ([\w-]+)(?:,|\W*$)")
_TITLE = re.compile(r'["“][^"“”]{1,80}["”]')
_A_PERSON = r"(?:who[ms]?e?|(?:what|which) (?:\w+ )?(?:president|actor|actress|author|singer|player|person))"
_NEW_CLAUSE = re.compile(r"(?:[;—]|[^A-Z]{2}[.!][^\w:]*\s)\W*(?:(?:[Tt]he|[Aa]n?) \W*)?$")
_ASIDE = re.compile(r"^\W*(?:\([^()]*\)|, [^,]*,|of(?: the)?(?: [A-Z]\w+)+)")


@dataclass
class Statement:
    """A sentence that mentions an answer."""

    before: str  # the reply up to the answer
    answer: str
    after: str  # the rest of its sentence
    question: str
    accepted: str  # all accepted answers, whose words are no rivals

    def is_plain(self, may_add_words: bool = True) -> bool:
        """Whether only the question's words stand beside the answer, or the sentence restates the question."""
        is_whole = _EDGE_BEFORE.search(self.before[-20:]) and _EDGE_AFTER.match(self.after)
        if not is_whole or "?" in self.after or self._is_qualified():
            return False
        words = [*self._leading, *self._trailing]
        if all(word.key in self._topic for word in read_words(self.answer)):
            # The question has the answer too, so its other words may name a rival: "Bo or Al?" "Al beat Bo."
            return all(word.plain in _LINKS and word.plain not in _DEEDS for word in words)
        if not any(self._is_new(word) and word.plain not in TITLES for word in words):
            return True
        is_a_full_name = re.fullmatch(r"[A-Z][a-z]+ [A-Z][a-z]+", self.before + self.answer)
        if is_a_full_name and not self._trailing and self._asks(_A_PERSON):
            return True
        restates = may_add_words and self._echoes(words)
        return restates and self._is_introduced() and self._is_complete() and not self._has_rival()

    @cached_property
    def _leading(self) -> list[Word]:
        return read_words(self.before)

    @cached_property
    def _trailing(self) -> list[Word]:
        return read_words(self.after)

    @cached_property
    def _topic(self) -> set[str]:
        return {word.key for word in read_words(self.question[-1500:]) if word.plain not in _LINKS | _ASKING}

    @cached_property
    def _known(self) -> set[str]:
        return self._topic | {word.key for word in read_words(self.accepted)}

    @cached_property
    def _roots(self) -> set[str]:
        """How the question's long words begin, so that "inventor" restates "invented". The answer's kin are rivals."""
        roots = {key[:6] for key in self._topic if len(key) > 5 and key.isalpha()}
        return roots - {word.key[:6] for word in read_words(self.answer)}

    @cached_property
    def _numbers(self) -> list[Word]:
        return [word for word in read_words(re.sub(r"(?<=[a-z]{3})\d+$", "", self.answer)) if word.number]

    @cached_property
    def _is_name(self) -> bool:
        has_its_own_capital = bool(self._leading) or self.answer in self.accepted
        return self.answer[0].isupper() and has_its_own_capital and not self._numbers

    def _asks(self, word: str) -> bool:
        return bool(re.search(rf"(?i)\b{word}\b", self.question[-300:]))

    def _echoes(self, words: list[Word]) -> bool:
        return any(word.key in self._topic for word in words)

    def _is_new(self, word: Word) -> bool:
        return word.key not in self._known and word.plain not in _LINKS and word.key[:6] not in self._roots

    def _is_telling(self, word: Word) -> bool:
        """Whether a word is new, and more than a title or a kind such as "river"."""
        return self._is_new(word) and word.plain not in KINDS and word.plain not in TITLES

    def _is_qualified(self) -> bool:
        """Whether the answer's sentence denies, doubts, compares or offers an alternative."""
        start = max((first for first, _ in sentences(self.before + "x")), default=0)
        before = re.sub(r"\([^()]*\)", "", self.before[start:])
        for side, qualifiers in (before, _DENYING | _DISTANCING), (self.after, _DENYING | _CONTRASTING):
            for word in read_words(side):
                qualifies = word.plain in qualifiers or side.endswith(("n't", "n’t"), 0, word.end)
                is_in_a_title = word.start > 2 and side[word.start].isupper()
                is_asked = word.key in self._topic and word.plain not in ("not", "than")
                if qualifies and not is_in_a_title and not is_asked:
                    return True
        for word, following in pairwise(read_words(before if before.strip() else self.after[:40])):
            is_a_rank = (word.ordinal and word.key != "1") or word.plain.endswith("est")
            if is_a_rank and self._is_new(word) and following.key in self._topic:
                return True  # "the second largest planet", "the smallest planet"
        return bool(_OR_BEFORE.search(before[-80:]) or _OR_AFTER.match(self.after))

    def _is_introduced(self) -> bool:
        """Whether the answer follows "is", "by", a colon or the question's words. A name may have a description."""
        if _LEAD_IN.fullmatch(self.before):
            return True
        edge, is_described = len(self.before), False
        for index, word in reversed(list(enumerate(self._leading))):
            if re.search(r"[:.\n]", self.before[word.end : edge]) or word.plain in _INTRODUCING:
                return True
            if word.plain in ("to", "from", "through") and self._asks("where"):
                return True
            if self._numbers and (word.plain in ("about", "around") or word.plain.endswith("day")):
                continue  # "about 24", "Sunday, 4 May"
            if word.plain in _RELATING and word.key not in self._topic:
                return False
            if word.plain in ARTICLES:
                is_described = False
            elif word.key in self._known and not is_described:
                return True
            elif word.plain in FUNCTION_WORDS:
                return not index or not self._is_telling(self._leading[index - 1])
            elif self._is_telling(word):
                is_capital = self.before[word.start].isupper()
                # A first name leaves a person the same, but "West" does not leave Virginia so.
                extends = is_capital and word is self._leading[-1] and not self._asks(_A_PERSON)
                if extends or not self._is_name:
                    return False
                is_described = is_described or not is_capital
            edge = word.start
        return not is_described

    def _is_complete(self) -> bool:
        """Whether nothing runs on from the answer. Where it is the subject, the question's words must come next."""
        opens_a_clause = self._trailing and _NEW_CLAUSE.search(self.before[-40:])
        if opens_a_clause and not (self._echoes(self._trailing) and self._leads_to_the_question()):
            return False  # the question's words in an earlier clause vouch for nothing in this one
        if not self._echoes(self._leading) or _LEAD_IN.fullmatch(self.before):
            return self._leads_to_the_question()
        listed = None if self._asks("where") else _LIST.match(self.after)  # an address is no list
        if listed and all(map(self._is_new, read_words(f"{listed[1]} {listed[2]}"))):
            return False
        if not self._trailing or self.after[: self._trailing[0].start].strip(' *"”'):
            return True
        first, *rest = self._trailing
        if first.plain == "and" and rest:
            return not self._is_new(rest[0]) or (self._is_name and self.after[rest[0].start].islower())
        # A name or a date ends where its capitals or digits do: "of Spanish origin", "in May 1945 during the war".
        is_delimited = (self._is_name and len(self.answer) > 3) or (self._asks("when") and self._numbers)
        if is_delimited and self.after[first.start].islower() and first.plain not in _RELATING:
            return True
        return not self._is_telling(first) or first.plain in ("because", "since", "when", "after")

    def _leads_to_the_question(self) -> bool:
        """Whether a subject is said to be what was asked for, and not to be near it or to lead to another."""
        rest = _ASIDE.sub(" ", self.after)
        link = list(takewhile(lambda w: w.key not in self._topic and w.plain not in _DEEDS, read_words(rest)))
        if not any(map(self._is_telling, link)):
            return True
        relates = any(word.plain in _RELATING or word.plain in ("to", "from") for word in link)
        names_another = any(self._is_telling(word) and rest[word.start].isupper() for word in link)
        return self._is_name and not relates and not names_another and not _APPOSITION.search(rest)

    def _has_rival(self) -> bool:
        """Whether something new of the answer's kind stands earlier, as the subject or after "is", "by" or a colon."""
        if self._numbers:
            sizes = {len(word.key) for word in self._numbers}
            return any(w.number and self._is_new(w) and len(w.key) in sizes for w in self._leading)
        titles = _TITLE.finditer(self.before) if self._asks("(?:who|where)") else ()
        untitled = blank(self.before, [title.span() for title in titles])
        words = [word for word in read_words(untitled) if word.plain not in ARTICLES]
        for index, word in enumerate(words):
            previous = words[index - 1]
            follows_a_cue = previous.plain in _COPULAS | {"by"} or self.before.startswith(":", previous.end)
            if not self._is_telling(word) or not (follows_a_cue if index else ":" not in self.before):
                continue
            if not self._is_name:
                if not word.plain.endswith(("ed", "ly")):
                    return True
                continue
            name = list(takewhile(lambda each: self.before[each.start].isupper(), words[index:]))
            following = words[index + len(name) :]
            if name and following and not self._echoes(name):
                is_adjective = index and following[0].plain not in _LINKS and self.before[name[-1].end] == " "
                if not is_adjective and not _LEAD_IN.match(self.before):
                    return True
        return False


def stated_answer(text: str, question: str) -> str:
    """The answer in a statement, without the words that only lead up to it or restate the question.

    "That would be Ankara." and "Ankara is the capital of Turkey. It lies inland." both give "Ankara".
    Any other text is returned whole.
    """
    first = next(iter(sentences(text)), (0, 0))
    sentence = text[slice(*first)]
    words, asked = read_words(sentence), {word.key for word in read_words(question[-1500:])}
    new = [word for word in words if word.key not in asked and word.plain not in _FRAMING]
    if not new or takes_back(text, first):
        return text
    # The question's words may be part of the answer, as in "Mexico City", so it is cut out only at a joint.
    joints = list(_JOINT.finditer(sentence))
    start = max((joint.end() for joint in joints if joint.end() <= new[0].start), default=0)
    end = min((joint.start() for joint in joints if joint.start() >= new[-1].end), default=len(sentence))
    if not any(word.start >= end and word.key in asked and word.plain not in _LINKS for word in words):
        end = len(sentence)
    return sentence[start:end].strip(" :.") if joints else text


def takes_back(text: str, answer: Span) -> bool:
    """Whether what follows the answer has second thoughts, or ends on a conclusion or a few words without it."""
    rest = text[answer[1] :]
    if _TAKES_BACK.search(rest) or rest.rstrip().endswith(":"):
        return True
    said = text[slice(*answer)].lower()
    closing = [part for part in main_sentences(text) if part[0] >= answer[1]][-1:]
    return any(
        said not in text[slice(*part)].lower()
        and (concludes(text, part) or len(text[slice(*part)].split()) <= 4)
        for part in closing
    )
