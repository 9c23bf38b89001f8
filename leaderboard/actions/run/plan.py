"""What a `run` will ask, worked out in full before the first call."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from leaderboard.actions.run.question_sets import QuestionSet, described
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.grading.rules.choices import extract_choice
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.values.notation import plain
from leaderboard.grading.rules.values.quantities import read_quantity
from leaderboard.grading.rules.words import read_words
from leaderboard.models import forms
from leaderboard.models.conversations import with_pictures
from leaderboard.models.conversion import needs_choices
from leaderboard.models.examples import ExamplePool, Kinship
from leaderboard.models.methods import (
    SAMPLING_TEMPERATURE,
    Answer,
    Conversation,
    Method,
    Sampling,
    Shown,
    Votes,
)
from leaderboard.records import Format, Question, Response, RunKey
from leaderboard.text import count, normalise

LARGER_CAP = "max_tokens_if_cut_off"
_NO_SUBJECT = {"questions", "question", "data", "dataset", "test", "dev", "train", "eval", "default", "all"}


@dataclass(frozen=True, slots=True)
class Item:
    """One response to get. The model sees `shown` and `pictures`; only the grader gets the gold answer."""

    question: Question
    shown: Shown
    trial: int = 0
    cut_off_at: int | None = None  # the cap that cut off its stored response, if it is asked again for that

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.question.dataset, self.question.question_id, self.question.variant, self.trial

    @property
    def pictures(self) -> tuple[str, ...]:
        """What the model is sent of them. It sees no label, as a file's name can give the answer away."""
        return tuple(part["source"] for part in self.question.pictures or ())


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

    @property
    def last_cap(self) -> int:
        """The most tokens that any reply is given."""
        return self.settings[LARGER_CAP] or self.sampling.max_tokens

    def conversations(self, items: Sequence[Item]) -> list[Conversation]:
        samplings = {trial: replace(self.sampling, trial=trial) for trial in {item.trial for item in items}}
        return [
            with_pictures(self.method.converse(item.shown, samplings[item.trial]), item.pictures)
            for item in items
        ]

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
            usage["max_tokens"] = self.last_cap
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
            pictures=question.pictures,
        )
        response.verdicts.append(grade_by_rules(response, self._classes))
        return response

    def with_threshold(self, threshold: float) -> "Plan":
        sampling = replace(self.sampling, threshold=threshold)
        return replace(
            self, sampling=sampling, settings=self.settings | {"threshold": threshold}, validation=[]
        )


@dataclass
class Planner:
    source: QuestionSet
    method: Method
    sampling: Sampling
    examples: list[Question] | None = None  # default: the other questions
    validation: list[Question] | None = None
    sample: int | None = None
    trials: int = 1
    rotate_options: bool = False
    as_written: Collection[str] = ()  # datasets whose questions with choices are not asked without them
    larger_cap: int | None = None  # with which a cut-off reply is asked again
    notes: list[str] = field(default_factory=list)

    def plan(self, key: RunKey, recorded: dict[str, Any]) -> Plan:
        """The plan of one run. `recorded` has further settings to keep with it."""
        sampled = self.source.sample(self.sample, self.sampling.seed)
        if key.format == "open" and self.as_written:
            sampled = [q for q in sampled if not (q.choices and q.dataset in self.as_written)]
            self.notes.append(
                f"Only some questions of {listed(sorted(self.as_written), 3)} have choices, so each is asked as it is "
                f"written. {option('format')} open also asks those without their choices."
            )
        asked = self._in_format(sampled, key.format)
        self._add_notes(asked, len(sampled), key.format)
        pool = None
        if self.method.shots:
            tested = self._in_format(self.source.questions, key.format)
            offered = tested if self.examples is None else self._in_format(self.examples, key.format)
            pool = ExamplePool(offered, tested, self.method.shots, self.sampling.seed)
        items = []
        for question in asked:
            examples = pool.choose(question) if pool else []
            orders = forms.rotations(question) if question.choices else [question]
            for form in islice(orders, None if self.rotate_options else 1):
                shown = Shown(
                    self.source.worded(form), form.choices, _subject(form), examples, self.source.verbatim
                )
                items += [Item(form, shown, trial) for trial in range(self.trials)]
        held_out = self._held_out(key.format) if items else []
        return Plan(
            key,
            self.method,
            self.sampling,
            items,
            self._settings(held_out) | self.source.settings | recorded,
            held_out,
        )

    def _in_format(self, questions: list[Question], format: Format) -> list[Question]:
        """The questions as a format asks them. The open one leaves out those that need their choices."""
        if format == "open" and not self.source.filtered:
            questions = [q for q in questions if not (q.choices and needs_choices(q.text, q.choices, q.gold))]
        return forms.in_format(questions, format)

    def _held_out(self, format: Format) -> list[Item]:
        """The validation questions, without any that would give away a test question."""
        if self.validation is None:
            return []
        offered = [question for question in self._in_format(self.validation, format) if question.gold]
        kinship = Kinship([*self.source.questions, *offered])
        # Two files often number their questions alike, so only the texts are compared.
        tested = [kinship.marks(replace(question, dataset="tested")) for question in self.source.questions]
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
        usual = SAMPLING_TEMPERATURE if self.method.chains else 0.0
        settings: dict[str, Any] = {
            "max_tokens": sampling.max_tokens,
            LARGER_CAP: self.larger_cap,
            "temperature": usual if sampling.temperature is None else sampling.temperature,
            "seed": sampling.seed,
            "trials": self.trials,
            "sample": self.sample,
            "rotate_options": self.rotate_options,
        }
        if self.method.shots:
            settings["examples"] = described(self.examples) if self.examples else "from the question file"
        if held_out:
            settings["validation"] = described([item.question for item in held_out])
        elif self.method.chains:
            settings["threshold"] = sampling.threshold
        return settings

    def _add_notes(self, asked: list[Question], offered: int, format: Format) -> None:
        numbers = {}
        if not self.source.verbatim:
            numbers["No gold answer, so unjudged"] = sum(not question.gold for question in asked)
        if format == "open":
            numbers["Left out of the open format, as the choices are needed"] = offered - len(asked)
        elif self.rotate_options:
            numbers["Not rotated, as an option points at others"] = sum(
                not forms.can_rotate(q) for q in asked
            )
        self.notes += [f"{text}: {count(number, 'question')}." for text, number in numbers.items() if number]


def _subject(question: Question) -> str:
    tagged = (question.tags.get(name) for name in ("subject", "topic", "category"))
    name = next(filter(None, tagged), question.dataset)
    return "" if name.lower() in _NO_SUBJECT else name.replace("_", " ")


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
