"""What the checks look at: a benchmark in the database, or a file of questions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from leaderboard.analysis.scores import Scores, scores_for
from leaderboard.auditing.question_parts import Habits
from leaderboard.models.backend import Reply, Request
from leaderboard.records import Example, Message, Question, RunKey
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries.run_texts import StoredRun
from leaderboard.text import normalise
from leaderboard.text.few_shot import Parts, dissect
from leaderboard.text.options import option_label, option_text, split_options
from leaderboard.view import View

_MOST_WORDINGS = 16  # of one question
_MOST_REMEMBERED = 200_000  # prompts

T = TypeVar("T")
Ask = Callable[[Sequence[Request]], list[Reply]]


class AuditedRun(NamedTuple):
    id: int
    key: RunKey
    stored: StoredRun


@dataclass(slots=True)
class Asked:
    """One wording of a question. `stem` and `options` are its parts, wherever the options were given."""

    number: int
    dataset: str
    question_id: str
    text: str
    choices: list[str] | None
    gold: list[str]
    variant: str = ""
    ranked: bool = True
    generated: bool = False  # made from a template and checked by a program
    run: AuditedRun | None = None  # the first that used it
    response_id: int | None = None
    stem: str = field(init=False)  # normalised
    options: list[str] = field(init=False)
    answers: list[str] = field(init=False)  # the gold answers as text, where the options are known

    def __post_init__(self) -> None:
        stem, listed = split_options(self.text)
        self.stem, self.options = normalise(stem), self.choices or listed
        self.answers = [option_text(gold, self.options) for gold in self.gold if gold.strip()]

    @property
    def in_full(self) -> str:
        """The text with its options."""
        if not self.choices or split_options(self.text)[1]:
            return self.text
        return "\n".join(
            [self.text, *(f"{option_label(n)}. {choice}" for n, choice in enumerate(self.choices))]
        )

    @property
    def is_open(self) -> bool:
        """Whether it was put without options. An open run may still record them."""
        if self.run is None:
            return not self.options
        return self.run.key.format == "open" and not split_options(self.text)[1]

    @property
    def has_only_labels(self) -> bool:
        """Its gold names an option whose text is not recorded."""
        return not self.options and any(len(gold) == 1 and "A" <= gold <= "Z" for gold in self.gold)


class Sent(NamedTuple):
    """A question with all that went to the model beside it."""

    question: Asked
    prompt: str | list[Message] | None
    examples: list[Example] | None
    retry: bool = False
    has_steps: bool = False

    def parts(self) -> Parts:
        return dissect(self.prompt, self.question.text, restated=self.retry or self.has_steps)


@dataclass(eq=False)
class Evidence:
    """Reads lazily, and only once what several checks need."""

    selection: View  # its benchmark, grader and average; checks look at all runs and datasets
    db: Database | None = None
    file: Sequence[Question] = ()
    ask: Ask | None = None  # a model, for a second opinion
    tick: Callable[[], None] = lambda: None  # called between stretches of work
    _habits: dict[str, Habits] = field(default_factory=dict)
    _unprompted: set[int] = field(default_factory=set)  # run ids
    _askers: dict[int, int] = field(default_factory=dict)  # question number: a bit for each run

    @cached_property
    def runs(self) -> list[AuditedRun]:
        if self.db is None:
            return []
        rows = reads.runs(self.db, self.selection.benchmark).sort_values("run_id").to_dict("records")
        return [
            AuditedRun(
                row["run_id"],
                RunKey(*(row[name] for name in RunKey._fields)),
                StoredRun(self.db, row["run_id"], self.selection.grader),
            )
            for row in rows
        ]

    def ticking(self, items: Iterable[T], every: int = 500) -> Iterator[T]:
        for done, item in enumerate(items):
            if not done % every:
                self.tick()
            yield item

    def each_run(self) -> Iterator[AuditedRun]:
        return self.ticking(self.runs, every=1)

    @cached_property
    def scores(self) -> Scores:
        assert self.db is not None
        return scores_for(self.db, self.selection)

    @cached_property
    def wordings(self) -> list[Asked]:
        """Each distinct wording once, however many runs used it."""
        if self.db is None:
            return _from_file(self.file)
        found: list[Asked] = []
        seen: defaultdict[str, set[int]] = defaultdict(set)
        taken: Counter[int] = Counter()
        groups: dict[bytes, int] = defaultdict(int)  # runs that asked the same questions
        for place, run in enumerate(self.each_run()):
            frame, known = run.stored.wording_keys(), seen[run.key.format]
            numbers = frame.question_no.to_numpy(np.int64)
            groups[np.unique(numbers).tobytes()] |= 1 << place
            keys, fresh = frame.key.tolist(), []
            for at in [at for at, key in enumerate(keys) if key not in known]:
                if taken[number := int(numbers[at])] < _MOST_WORDINGS:
                    known.add(keys[at])
                    taken[number] += 1
                    fresh.append(at)
            rows = run.stored.shown(frame.iloc[fresh], prompts=False)
            found += (Asked(run=run, **row) for row in self.ticking(rows))
        for asked, bits in groups.items():
            for number in np.frombuffer(asked, np.int64).tolist():
                self._askers[number] = self._askers.get(number, 0) | bits
        return found

    def asked_together(self, first: Asked, second: Asked) -> bool:
        """Whether any one run asked both. If none did, nothing is counted twice."""
        return self.db is None or bool(self._askers[first.number] & self._askers[second.number])

    @cached_property
    def questions(self) -> dict[int, Asked]:
        """The fullest wording of each question, by its number."""
        best: dict[int, Asked] = {}
        for asked in sorted(self.wordings, key=lambda a: (a.number, not a.ranked, not a.stem, not a.choices)):
            best.setdefault(asked.number, asked)
        return best

    @cached_property
    def datasets(self) -> dict[str, list[Asked]]:
        grouped = defaultdict(list)
        for asked in self.questions.values():
            grouped[asked.dataset].append(asked)
        return dict(grouped)

    def habits(self, dataset: str) -> Habits:
        if dataset not in self._habits:
            members = self.datasets.get(dataset, [])
            self._habits[dataset] = Habits(
                [a.stem for a in members], (a.options or a.answers for a in members)
            )
        return self._habits[dataset]

    def scan(self, inspect: Callable[[Sent], T | None]) -> Iterator[tuple[AuditedRun | None, pd.DataFrame]]:
        """Run by run, the responses that have a prompt or examples, with `inspect`'s result as `found`.

        A prompt that several runs or trials share is read and inspected once.
        """
        if self.db is None:
            pairs = zip(self.wordings, self.file, strict=True)
            rows = [(a.number, None, inspect(Sent(a, None, q.examples))) for a, q in pairs if q.examples]
            yield None, pd.DataFrame(rows, columns=["question_no", "response_id", "found"], dtype=object)
            return
        known: dict[int, T | None] = {}
        for run in self.each_run():
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            if run.id in self._unprompted or (frame := run.stored.prompt_keys()).empty:
                self._unprompted.add(run.id)
                continue
            keys = frame.key.tolist()
            fresh = frame.loc[np.array([key not in known for key in keys], bool)].drop_duplicates("key")
            key_of = dict(zip(fresh.response_id.tolist(), fresh.key.tolist(), strict=True))
            for row in self.ticking(run.stored.shown(fresh, prompts=True)):
                known[key_of[row["response_id"]]] = inspect(_sent(row, run))
            found = np.fromiter(map(known.get, keys), object, len(keys))
            yield run, frame.assign(found=found)

    def sent_with(self, wordings: Iterable[Asked]) -> Iterator[Sent]:
        """What went with these wordings in the runs that first used them."""
        ids = defaultdict(list)
        for asked in wordings:
            if asked.run:
                ids[asked.run].append(asked.response_id)
        for run, wanted in ids.items():
            for row in run.stored.shown(pd.DataFrame({"response_id": wanted, "size": 100_000}), prompts=True):
                yield _sent(row, run)


def _sent(row: dict[str, Any], run: AuditedRun) -> Sent:
    beside = [row.pop(name) for name in Sent._fields[1:]]
    return Sent(Asked(run=run, **row), *beside)


def _from_file(questions: Sequence[Question]) -> list[Asked]:
    """The variants of one id are one question."""
    numbers: dict[tuple[str, str], int] = {}
    found = []
    for q in questions:
        key = (q.dataset, q.question_id)
        gold = q.gold if q.choices else [*q.gold, *q.accepted]
        number = numbers.setdefault(key, len(numbers))
        found.append(Asked(number, *key, q.text, q.choices, gold, q.variant, q.ranked, "checker" in q.tags))
    return found
