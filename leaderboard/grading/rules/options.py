"""Finding a question's options in a reply, by label or by text."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from leaderboard.grading.rules.stance import ruled_out
from leaderboard.grading.rules.values.notation import as_latex, has_prose, plain
from leaderboard.grading.rules.values.terms import find_terms
from leaderboard.grading.rules.vocabulary import ARTICLES, word_set
from leaderboard.grading.rules.words import Word, read_words
from leaderboard.text.options import option_label
from leaderboard.text.reasoning import Span, blank

_WRAPPING = (
    r"(?:[\s*_`\"'“‘$:：(（\[{}<>#-]|\\(?:boxed|text\w{0,2}|math\w{2,3})\b|\\[(\[ ]"
    r"|(?i:option|choice|letter|therefore|thus|clearly|definitely|probably|most likely|likely"
    r"|actually|la|die)\b,?)"
)
_LABEL = re.compile(
    rf"(?P<lead>{_WRAPPING}{{0,40}}+)(?P<label>[A-Za-z]{{1,2}}|(?i:[ivx]{{3,4}})|\d\d?(?![.,]\d)|[Ａ-Ｚ])"
    r"(?![A-Za-zÀ-ɏ\d]|['’-]\w)"
)
_JOINED = re.compile(r"[*_)\]}$]{0,6}(?:,? (?:or|and|&)(?: maybe| perhaps| possibly)? |, ?| ?/ ?)")
_FORMULA = re.compile(r"[ ]?[=+^<>×*/][ ]?[-\w\\(]|_[{\w]|\(\w|\.\w\.")
_CLOSED = re.compile(r"[ ]*(?:[^\w\s]|_|\n|$)")
_PART = re.compile(r"\) +((?!because|since|is )[^\n]{12,400})")
_NEXT_WORD = re.compile(r" +(\w+)")
_AFTER_A_LABEL = word_set("is because since as and or but which given due seems would")
_MARKED = re.compile(
    r"(?<![\w)\]])[(\[（]([A-Z]{1,2})[)\]）]|\b(?i:option|choice|letter) \W{0,3}([A-Z]{1,2}|\d\d?)\b"
    r"|\*\*([A-Z]{1,2})[.)*]"
    r"|(?:\b(?:is|be|it['’]s|with|[Nn]ot|or|so|say)|[:,]) ([A-Z])(?=[.,;)!]|\s*$| (?:or|because|since)\b)"
    r"|(?<![\w(°.] )(?<![\w(°.])([A-Z])\)"
)
_ITEM = re.compile(r"^[ \t*•-]{0,8}(?:Option )?\(?([A-Za-z]{1,2})[.):][ *]*(.*)$", re.MULTILINE)
_CAPITAL = re.compile(r"(?<![\w\\°'’-])(?![IA] (?!and\b|or\b|is\b)[a-z])[A-Z](?![\w'’(-]|\.\w)")


class Mention(NamedTuple):
    label: str
    span: Span


class Options:
    """A question's options, under the labels that the reply would use."""

    def __init__(self, choices: Sequence[str], labels: Sequence[str] = ()) -> None:
        self._has_own_labels = bool(labels)
        labels = [label.upper() for label in labels] or [option_label(index) for index in range(len(choices))]
        self.texts = dict(zip(labels, choices, strict=True))

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        """Each option's words, the longest option first."""
        keys = {label: _significant(text) for label, text in self.texts.items()}
        return dict(sorted(keys.items(), key=lambda item: -len(item[1])))

    def equal_to(self, text: str) -> str | None:
        """The option whose whole text this is. Case and punctuation count only where they break a tie."""
        if len(text) > 2 * max(map(len, self.texts.values())) + 20:
            return None
        for label, option in self.texts.items():
            if option.strip() in (text, text.removesuffix(".")):
                return label
        keys = _significant(text)
        fitting = [label for label, option in self._keys.items() if keys and option == keys]
        return fitting[0] if len(fitting) == 1 and self._is_whole(fitting[0], text, (0, len(text))) else None

    def label_at(self, text: str, position: int) -> Mention | None:
        """A label that stands here, after any markup. It may be past the last option."""
        found = _LABEL.match(text, position)
        if not found:
            return None
        letters, end = found["label"], found.end()
        label = chr(ord(letters) - 0xFEE0) if letters >= "Ａ" else letters.upper()
        is_listed = label in self.texts and (letters == label or self._has_own_labels)
        if not (is_listed or (len(label) == 1 and label.isalpha())) or _FORMULA.match(text, end):
            return None
        if not _CLOSED.match(text, end):
            word = _NEXT_WORD.match(text, end)
            is_a_word = not letters.isupper() or letters in "AI"  # the article and the pronoun
            named = re.search("option|choice|letter", found["lead"], re.IGNORECASE)
            if is_a_word and word and not named and word[1] not in _AFTER_A_LABEL:
                rest = text[end : end + 400].split("\n")[0].strip()
                if self.equal_to(rest) != label:
                    return None
        if letters.islower() and (part := _PART.match(text, end)) and self.equal_to(part[1]) != label:
            return None  # "a) First find the mass" answers part (a) of the question
        return Mention(label, found.span("label"))

    def second_label(self, text: str, first: Mention) -> Mention | None:
        """The other label in "A or C"."""
        joint = _JOINED.match(text, first.span[1])
        other = self.label_at(text, joint.end()) if joint else None
        if other is None or other.label == first.label or other.label not in self.texts:
            return None
        return (
            None
            if re.match(r"\W{0,3} (?:is|are|being)\b", text[other.span[1] : other.span[1] + 12])
            else other
        )

    def is_one_choice(self, text: str, position: int) -> bool:
        label = self.label_at(text, position)
        return label is not None and label.label in self.texts and not self.second_label(text, label)

    def in_text(self, text: str, span: Span) -> list[Mention]:
        """Options' texts within `span`, in order. "Vitamin D" is not found inside "Vitamin D deficiency"."""
        start, end = span
        words = _without_articles(text[start:end])
        keys = [word.key for word in words]
        starting: dict[str, list[str]] = {}
        for label, option in self._keys.items():
            if option:
                starting.setdefault(option[0], []).append(label)
        mentions, index = [], 0
        while index < len(words):
            size = 1
            for label in starting.get(keys[index], ()):
                option = self._keys[label]
                if keys[index : index + len(option)] == option:
                    size = len(option)
                    place = start + words[index].start, start + words[index + size - 1].end
                    equals = self._best_of_equals(label, text, place)
                    mentions += [each for each in equals if self._is_whole(each.label, text, place)]
                    break
            index += size
        return mentions

    def asserted(self, text: str, span: Span) -> list[Mention]:
        """The options within `span`, by text or by label, that the reply does not rule out there."""
        by_text = self.in_text(text, span)
        covered = {position for mention in by_text for position in range(*mention.span)}
        by_label = [mention for mention in self._marked(text, span) if mention.span[0] not in covered]
        mentions = sorted(by_text + by_label, key=lambda mention: mention.span)
        excluded = {mention.label for mention in mentions if ruled_out(text, mention.span)}
        return [mention for mention in mentions if mention.label not in excluded]

    def named(self, text: str, span: Span) -> list[Mention]:
        """Those options, and any that a lone capital might stand for."""
        asserted = self.asserted(text, span)
        capitals = [
            Mention(found[0], found.span())
            for found in _CAPITAL.finditer(text, *span)
            if found[0] in self.texts and not ruled_out(text, found.span())
            if not any(start <= found.start() < end for _, (start, end) in asserted)
        ]
        return sorted(asserted + capitals, key=lambda mention: mention.span)

    def is_ambiguous(self, text: str, span: Span) -> bool:
        """Whether this is one option's label and another's text, as B is among the blood groups O, A and B."""
        said = text[slice(*span)]
        is_both = said in self.texts and self.equal_to(said) not in (None, said)
        return is_both and not re.search(
            r"(?i)(?:option|choice) \W?$|\($", text[max(0, span[0] - 10) : span[0]]
        )

    def _is_whole(self, label: str, text: str, span: Span) -> bool:
        """Whether an option that is a formula stands here with all its signs, and is no part of a larger one."""
        option = plain(self.texts[label])
        if has_prose(option) or not re.search(r"\d", option):
            return True
        terms = find_terms(text, (max(0, span[0] - 80), min(len(text), span[1] + 80)))
        around = [edge for term in terms if term[0] < span[1] and span[0] < term[1] for edge in term]
        said = plain(text[min([*span, *around]) : max([*span, *around])])
        return any(_signs(side) == _signs(option) for side in (said, re.split("=|≈|\\\\approx", said)[-1]))

    def _marked(self, text: str, span: Span) -> list[Mention]:
        """Labels within `span` that cannot be ordinary words: "(C)", "option C", "it is C."."""
        found = (
            Mention(m[m.lastindex or 0], m.span(m.lastindex or 0)) for m in _MARKED.finditer(text, *span)
        )
        return [mention for mention in found if mention.label in self.texts]

    def without_listing(self, text: str) -> str:
        """Blank lines that merely repeat the options, two or more in a row."""
        runs: list[list[re.Match[str]]] = []
        for item in _ITEM.finditer(text):
            label, said = item[1].upper(), item[2].strip(" *.").casefold()
            option = self.texts.get(label, "").strip(" .").casefold()
            cut_off = item.end() == len(text) and option.startswith(said)
            if label not in self.texts or not (said == option or cut_off):
                continue
            last = runs[-1][-1] if runs else None
            if last and last[1].upper() < label and text[last.end() : item.start()].isspace():
                runs[-1].append(item)
            else:
                runs.append([item])
        return blank(text, [(run[0].start(), run[-1].end()) for run in runs if len(run) > 1])

    def opens_a_list(self, text: str, first: Mention) -> bool:
        """Whether a leading label heads a walk through the options, and so chooses nothing."""
        line_end = text.find("\n", first.span[1])
        following = _ITEM.search(text, line_end) if line_end >= 0 else None
        if not following or following[1].upper() == first.label or following[1].upper() not in self.texts:
            return False
        return text[line_end : following.start()].isspace() or (
            (first.label, following[1]) == ("A", "B")
            and not re.search(r"(?i)explanation|other|why", text[: following.start()])
        )

    def _best_of_equals(self, label: str, text: str, span: Span) -> list[Mention]:
        """Options such as "CO" and "Co" have the same words: only the exact text tells them apart."""
        equals = [other for other, keys in self._keys.items() if keys == self._keys[label]]
        if len({self.texts[other] for other in equals}) == 1:
            return [Mention(label, span)]
        exact = [other for other in equals if text.startswith(self.texts[other], span[0])]
        return [Mention(other, span) for other in exact or equals]


def _signs(formula: str) -> list[str]:
    """What a formula does with its numbers. 0.5, 1/2 and "half" are already one word."""
    latex = re.sub(r"\\frac\{\d+\}\{\d+\}|\d+/\d+", "", as_latex(formula))
    return sorted(
        sign.replace("\\frac", "/") for sign in re.findall(r"[-+^/!]|\\(?:frac|sqrt|pi|times)", latex)
    )


def _significant(text: str) -> list[str]:
    return [word.key for word in _without_articles(text)]


def _without_articles(text: str) -> list[Word]:
    """The "A" of "vitamin A" is no article."""
    words = read_words(text)
    return [
        word
        for index, word in enumerate(words)
        if word.plain not in ARTICLES
        or (index and index == len(words) - 1)
        or (index and text[word.start : word.end] == "A" and word.start - words[index - 1].end == 1)
    ]
