"""What a `run` will ask, worked out in full before the first call."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.values.notation import plain
from leaderboard.grading.rules.values.quantities import read_quantity
from leaderboard.grading.rules.words import read_words
from leaderboard.models import forms
from leaderboard.models.backend import Reply
from leaderboard.models.conversion import needs_choices
from leaderboard.models.examples import ExamplePool, Kinship
from leaderboard.models.methods import CHAIN_TEMPERATURE, Answer, Conversation, Method, Sampling, Shown, Votes
from leaderboard.records import Format, Question, Response, RunKey
from leaderboard.text import count, normalise

_NO_SUBJECT = {"questions", "question", "data", "dataset", "test", "dev", "train", "eval", "default", "all"}


@dataclass(frozen=True, slots=True)
class Item:
    """One response to get. The model sees only `shown`; the grader gets `question`, with its gold answer."""

    question: Question
    shown: Shown
    trial: int = 0
    cut_off_at: int | None = None  # the cap that cut off its stored response, if it is asked again for that

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.question.dataset, self.question.question_id, self.question.variant, self.trial


@dataclass(frozen=True)
class Plan:
    """The responses that one run needs, and the settings to record with it."""

    key: RunKey
    method: Method
    sampling: Sampling
    items: list[Item]
    settings: dict[str, Any]
    validation: list[Item]
    stored: int = 0  # further responses, which the database already has

    def conversations(self, items: Sequence[Item]) -> list[Conversation]:
        samplings = {trial: replace(self.sampling, trial=trial) for trial in {item.trial for item in items}}
        return [self.method.converse(item.shown, samplings[item.trial]) for item in items]

    @property
    def first_prompt(self) -> str:
        [conversation] = self.conversations(self.items[:1])
        return next(conversation)[0].messages[-1]["content"]

    @cached_property
    def _classes(self) -> ClassLabels:
        return ClassLabels(item.question for item in self.items)

    def graded(self, item: Item, answer: Answer) -> Response:
        question, usage = item.question, answer.reply.usage.copy()
        if answer.cut_off:
            usage["max_tokens"] = self.sampling.max_tokens
        if item.cut_off_at:
            usage["asked_again_after"] = item.cut_off_at
        response = Response(
            self.key,
            question.dataset,
            question.question_id,
            question.text,
            question.choices,
            question.gold,
            question.variant,
            question.tags,
            item.trial,
            ranked=question.ranked,
            prompt=answer.prompt,
            examples=item.shown.examples or None,
            response=answer.reply.text,
            steps=answer.steps or None,
            usage=usage,
        )
        response.verdicts.append(grade_by_rules(response, self._classes))
        return response

    def has_answer(self, item: Item, reply: Reply) -> bool:
        """Whether a reply that was cut off gave one first. The elementary tasks cut off wordy replies by design."""
        return item.shown.verbatim or self.graded(item, Answer([], reply)).verdicts[0].status != "truncated"

    def with_threshold(self, threshold: float) -> "Plan":
        sampling = replace(self.sampling, threshold=threshold)
        return replace(
            self, sampling=sampling, settings=self.settings | {"threshold": threshold}, validation=[]
        )


@dataclass
class Planner:
    questions: list[Question]
    method: Method
    sampling: Sampling
    examples: list[Question] | None = None  # default: the other questions
    validation: list[Question] | None = None
    sample: int | None = None
    trials: int = 1
    rotate_options: bool = False
    verbatim: bool = False
    notes: list[str] = field(default_factory=list)

    def plan(self, key: RunKey, recorded: dict[str, Any]) -> Plan:
        """The plan of one run. `recorded` has further settings to keep with it."""
        sampled = self.questions
        if self.sample:
            sampled = forms.stratified_sample(self.questions, self.sample, self.sampling.seed)
        asked = forms.in_format(sampled, key.format)
        self._add_notes(sampled, key.format)
        pool = None
        if self.method.shots:
            tested = forms.in_format(self.questions, key.format)
            offered = tested if self.examples is None else forms.in_format(self.examples, key.format)
            pool = ExamplePool(offered, tested, self.method.shots, self.sampling.seed)
        items = []
        for question in asked:
            examples = pool.choose(question) if pool else []
            orders = forms.rotations(question) if question.choices else [question]
            for form in islice(orders, None if self.rotate_options else 1):
                shown = Shown(form.text, form.choices, _subject(form), examples, self.verbatim)
                items += [Item(form, shown, trial) for trial in range(self.trials)]
        held_out = self._held_out(key.format) if items else []
        return Plan(key, self.method, self.sampling, items, self._settings(held_out) | recorded, held_out)

    def _held_out(self, format: Format) -> list[Item]:
        """The validation questions, without any that would give away a test question."""
        if self.validation is None:
            return []
        offered = [question for question in forms.in_format(self.validation, format) if question.gold]
        kinship = Kinship([*self.questions, *offered])
        # Two files often number their questions alike, so only the texts are compared.
        tested = [kinship.marks(replace(question, dataset="tested")) for question in self.questions]
        marked = ((question, kinship.marks(replace(question, dataset="offered"))) for question in offered)
        kept = [question for question, marks in marked if not any(map(marks.akin, tested))]
        if not kept:
            raise LeaderboardError(
                f"{option('validation')}: it has no {format} question with an answer that is unlike the test "
                f"questions; give a separate split, or {option('threshold')}"
            )
        if dropped := len(offered) - len(kept):
            self.notes.append(f"Left out of validation, as too like a test question: {dropped:,}.")
        return [
            Item(question, Shown(question.text, question.choices, _subject(question))) for question in kept
        ]

    def _settings(self, held_out: list[Item]) -> dict[str, Any]:
        sampling = self.sampling
        usual = CHAIN_TEMPERATURE if self.method.chains else 0.0
        settings: dict[str, Any] = {
            "max_tokens": sampling.max_tokens,
            "temperature": usual if sampling.temperature is None else sampling.temperature,
            "seed": sampling.seed,
            "trials": self.trials,
            "sample": self.sample,
            "rotate_options": self.rotate_options,
        }
        if self.method.shots:
            settings["examples"] = _described(self.examples) if self.examples else "from the question file"
        if held_out:
            settings["validation"] = _described([item.question for item in held_out])
        elif self.method.chains:
            settings["threshold"] = sampling.threshold
        return settings

    def _add_notes(self, questions: list[Question], format: Format) -> None:
        def note(text: str, concerned: Iterable[object], cure: str = "") -> None:
            if number := sum(map(bool, concerned)):
                self.notes.append(f"{text}: {count(number, 'question')}.{cure}")

        offering = [question for question in questions if question.choices]
        if not self.verbatim:
            note("No gold answer, so unjudged", (not (q.gold or q.accepted) for q in questions))
        if format == "open":
            needy = (needs_choices(q.text, q.choices, q.gold) for q in offering)
            cure = f" `leaderboard convert` finds them, and `gap {option('kept')}` leaves them out."
            note("Asked as open, though the choices seem to be needed", needy, cure)
        elif self.rotate_options:
            note("Not rotated, as an option points at others", (not forms.can_rotate(q) for q in offering))


def _subject(question: Question) -> str:
    tagged = (question.tags.get(name) for name in ("subject", "topic", "category"))
    name = next(filter(None, tagged), question.dataset)
    return "" if name.lower() in _NO_SUBJECT else name.replace("_", " ")


def _described(questions: Sequence[Question]) -> str:
    """A count and a hash, which tell whether a later command was given the same questions."""
    content = ascii([(question.text, question.choices, question.gold) for question in questions])
    digest = hashlib.blake2b(content.encode(), digest_size=4).hexdigest()
    return f"{count(len(questions), 'question')} ({digest})"


def read_votes(texts: list[str], shown: Shown) -> Votes:
    """The answer that each chain of `cot@K` votes for, read as the `rules` grader reads it."""
    if shown.choices:
        return [extract_choice(text, shown.choices, shown.text).label for text in texts]
    # Answers that differ only in case, articles or the spelling of a number vote together.
    spellings: dict[tuple[str, ...], str] = {}
    answers = (match_answer(text, [], shown.text).extracted for text in texts)
    return [spellings.setdefault(_meaning(answer), answer) if answer else None for answer in answers]


def _meaning(answer: str) -> tuple[str, ...]:
    if (quantity := read_quantity(plain(answer))) and not quantity.unit:
        return (str(quantity.value),)
    if re.search(r"[\\(\[]", answer):  # a formula's words do not tell `2\sqrt{3}` from `2/\sqrt{3}`
        return (plain(answer).replace(" ", ""),)
    return tuple(word.key for word in read_words(answer)) or (normalise(answer),)
