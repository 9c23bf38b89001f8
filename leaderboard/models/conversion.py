"""Whether a multiple-choice question can be asked without its choices: by rules, and then by a model.

The model's part follows Myrzakhan et al. 2024 (arXiv:2406.07545), with prompts of our own. Stage 1 asks for yes
or no, and is strict. Stage 2 gives each question that did not get a yes a second look: a confidence from 1 to 10.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from leaderboard.models.backend import Reply
from leaderboard.records import Decision, Question, Step
from leaderboard.text import normalise, preview, storable
from leaderboard.text.options import lettered, option_text
from leaderboard.text.reasoning import without_reasoning

_POINTS_AT_CHOICES = re.compile(
    r"\b(?:(?:which|what|who|all|each|any|none)(?: one| two|, if any,)? (?:of|among) "
    r"(?:the (?:following|above|below|options|choices|statements|answers|given)|these|those (?:listed|below))"
    r"|one of the following(?: \w+)?(?=\W*$)"
    r"|(?:of|among|from) the (?:following|options|choices)(?: [\w-]+){0,3},? (?:which|what|who)"
    r"|which (?:of the )?(?:[\w-]+ ){1,2}(?:listed|below)(?! \d| the )"
    r"|which (?:one )?(?:statement|option|choice|answer|sentence)s?"
    r"|(?:select|choose|pick|mark|check) (?:all|(?:the|an?) (?:\w+ )?(?:option|choice|statement))"
    r"|(?:options|choices) (?:below|given|listed|provided)|odd one out|does not belong"
    r"|which (?:one )?is (?:true|false|correct|incorrect))\b"
)
_ASKS_FOR_EXCEPTION = re.compile(
    r"\bexcept(?: for| which| one)?\W*$|\b(?:which|what)\b[^.?!]{0,60}\bis not an?\b"
)
_SHOUTED_NEGATION = re.compile(r"\b(?:NOT|EXCEPT|LEAST|FALSE|INCORRECT)\b")
_ITEM = r"\(?(?:[a-j]|[ivx]{1,4})\)?"
_ABOUT_OTHER_CHOICES = re.compile(
    r"(?:all|none|both|neither|any|either|each)(?: of)?(?: the)? "
    r"(?:above|below|these|those|them|options|choices|answers|foregoing|preceding|others?)\b.*"
    r"|(?:all|none|both|neither)(?: \w+)? (?:are|is) (?:correct|true|false|incorrect|right|wrong)"
    rf"|both|neither|(?:both |neither |either |options? ){_ITEM}(?:(?:,|,? (?:and|or|nor|&)) {_ITEM})+.*"
    rf"|{_ITEM}(?:(?:,|,? (?:and|or|&)) {_ITEM})+(?: only| are correct)?"
)

Ask = Callable[[list[str]], list[Reply]]

_SETTING = """\
We want to ask this multiple-choice question with its choices hidden, and mark free answers against its key.
That works only if someone who knows the subject, seeing the question alone, would give the key or something
that means the same. It fails if the question points at its choices, if it makes no sense without them, or if
many unlike answers would be right.

Question: {question}
Choices:
{choices}
Key: {key}

"""
_FIRST = 'Does it work? Give your reason in one sentence, then end with "DECISION: Yes" or "DECISION: No".'
_SECOND = (
    "How confident are you that it works, from 1 (surely not) to 10 (surely)? "
    'Give your reason in one sentence, then end with "CONFIDENCE: " and the number.'
)
_MARKUP = r"[\s*_`\"'\[(]{0,8}"
_NOT_BOTH = r"(?!\W{0,3}(?:or\b|/))"
_YES_OR_NO = [
    re.compile(rf"\b(?:decision|answer){_MARKUP}(?::| is){_MARKUP}(yes|no)\b{_NOT_BOTH}", re.I),
    re.compile(rf"\A{_MARKUP}(yes|no)\b(?! \w){_NOT_BOTH}", re.I),
    re.compile(rf"(?<=[.\n]){_MARKUP}(yes|no)\W{{0,8}}\Z", re.I),
]
_SCORE = r"(-?\d{1,9}(?:\.\d{1,9})?)(?: ?/ ?10| out of 10)?(?![\d%]|\.\d| ?(?:[-–/]|to |or |out of ) ?\d)"
_CONFIDENCE = [
    re.compile(
        rf"\b(?:confidence(?: score| level)?|score|rating){_MARKUP}(?::| is| of){_MARKUP}{_SCORE}", re.I
    ),
    re.compile(rf"\A{_MARKUP}{_SCORE}(?! \w)", re.I),
    re.compile(rf"(?:(?<=\. )|(?<=\n)){_MARKUP}{_SCORE}\W{{0,8}}\Z", re.I),
    re.compile(r"(?<![\d.-])(\d{1,2})(?: ?/ ?10| out of 10)\b", re.I),
]
_QUOTED_BOTH = re.compile(r"\"DECISION: Yes\" or \"DECISION: No\"", re.I)


def needs_choices(question_text: str, choices: Sequence[str] | None, gold: Sequence[str] | str) -> str | None:
    """Why the question cannot stand without its choices, or None if no rule objects."""
    for answer in [gold] if isinstance(gold, str) else gold:
        text = option_text(answer, choices)
        if _is_about_other_choices(text, question_text):
            return f"The gold answer, “{preview(text, 60)}”, refers to the other choices."
    asked = _asking_part(question_text)
    folded = normalise(asked)
    if found := _POINTS_AT_CHOICES.search(folded):
        return f"The question points at its choices: “{found[0]}”."
    if found := _ASKS_FOR_EXCEPTION.search(folded) or _SHOUTED_NEGATION.search(asked):
        return f"The question asks for the exception among its choices: “{found[0].strip(' :.?')}”."
    return None


def _is_about_other_choices(answer: str, question: str) -> bool:
    folded = normalise(answer).rstrip(".")
    if len(folded) > 200 or not _ABOUT_OTHER_CHOICES.fullmatch(folded):
        return False
    # "I and III" can be answered where the question itself numbers its statements.
    items = re.findall(r"\b(?:[A-J]|[IVX]{1,4}|[ivx]{1,4})\b", answer)
    return not items or not all(re.search(rf"(?<!\w){item}[.):]", question) for item in items)


def _asking_part(question: str) -> str:
    """The sentence that asks, and what follows: a passage may say "the following" about anything."""
    sentences = re.split(r"(?<=[.?!])\s+", question.strip()[-4000:])
    asks = [index for index, sentence in enumerate(sentences) if sentence.endswith(("?", ":"))]
    return " ".join(sentences[asks[-1] :] if asks else sentences[-2:])


@dataclass(frozen=True)
class Stages:
    model: str
    threshold: int
    ask: Ask

    def decide(self, questions: Sequence[Question]) -> list[Decision]:
        settings = [_setting(question) for question in questions]
        decisions = [self._first(*turn) for turn in self._turns([text + _FIRST for text in settings])]
        doubted = [i for i, d in enumerate(decisions) if not d.kept and d.stage != "undecided"]
        for place, turn in zip(doubted, self._turns([settings[i] + _SECOND for i in doubted]), strict=True):
            decisions[place] = self._second(decisions[place], *turn)
        return decisions

    def _turns(self, prompts: list[str]) -> list[tuple[str, Reply]]:
        return list(zip(prompts, self.ask(prompts), strict=True))

    def _first(self, prompt: str, reply: Reply) -> Decision:
        if reply.text is None:
            return self._failed(reply, [])
        said, why = _read(reply.text, _YES_OR_NO)
        step = Step(kind="turn", title="Stage 1: yes or no", prompt=prompt, text=reply.text)
        kept = (said or "").lower() == "yes"
        return Decision(kept, "yes-or-no", f"The model said yes. {why}".strip(), None, self.model, [step])

    def _second(self, first: Decision, prompt: str, reply: Reply) -> Decision:
        if reply.text is None:
            return self._failed(reply, first.steps)
        said, why = _read(reply.text, _CONFIDENCE)
        if said is None or not 1 <= float(said) <= 10:
            reason = f"The model gave no confidence from 1 to 10: “{preview(reply.text)}”."
            return Decision(False, "undecided", reason, None, self.model, first.steps)
        confidence = int(float(said))
        kept = confidence >= self.threshold
        reason = (
            f"Confidence {said} is {'at least' if kept else 'under'} the threshold of {self.threshold}. {why}"
        )
        step = Step(kind="turn", title="Stage 2: confidence", prompt=prompt, text=reply.text)
        return Decision(kept, "confidence", reason.strip(), confidence, self.model, [*first.steps, step])

    def _failed(self, reply: Reply, steps: list[Step]) -> Decision:
        reason = f"The call failed: {preview(str(reply.usage.get('error')), 200)}"
        return Decision(False, "undecided", reason, None, self.model, steps)


def _setting(question: Question) -> str:
    choices = lettered(question.choices or [])
    key = " OR ".join(option_text(gold, question.choices) for gold in question.gold)
    unknown = "(not recorded)"
    return storable(_SETTING.format(question=question.text, choices=choices or unknown, key=key or unknown))


def _read(reply: str, patterns: list[re.Pattern[str]]) -> tuple[str | None, str]:
    """The last match of the clearest pattern, and the rest of the reply as its reason."""
    text = _QUOTED_BOTH.sub("", without_reasoning(reply)).strip()
    for pattern in patterns:
        for found in list(pattern.finditer(text))[-1:]:
            rest = f"{text[: found.start()].rstrip('*_ ')} {text[found.end() :].lstrip('*_.,;:!-– ')}"
            return found[1], preview(rest, 400)
    return None, ""
