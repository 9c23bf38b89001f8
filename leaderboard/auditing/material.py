"""What the checks look at: a benchmark's runs, or a file of questions. `actions.audit` supplies it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd

from leaderboard.analysis.scores import Places, Scores
from leaderboard.analysis.statistics import Weighting
from leaderboard.auditing.cache import AuditCache
from leaderboard.auditing.differences import Habits
from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.records import Example, Question, RunKey
from leaderboard.text import normalise
from leaderboard.text.few_shot import Parts, dissect
from leaderboard.text.options import lettered, option_text, split_options
from leaderboard.text.prompts import Prompt
from leaderboard.text.transcripts import picture_keys

_MOST_WORDINGS = 16  # of one question
_MOST_REMEMBERED = 200_000  # prompts
# The columns behind the first fields of `Asked`, in its order.
_WORDING = ("question_no", "dataset", "question_id", "question", "choices", "gold", "variant")
_ASKED = (*_WORDING, "ranked", "generated", "pictures", "for_agent")

T = TypeVar("T")
Splitter = Callable[[str], tuple[str, list[str]]]
Ask = Callable[[Sequence[ChatRequest]], list[Reply]]


class Responses(Protocol):
    """Reads one run. `store.queries.run_texts` lists the columns and says what each method returns."""

    def frame(self, *names: str) -> pd.DataFrame: ...
    def arrays(self, *names: str) -> list[np.ndarray]: ...
    def rows(self, ids: Sequence[int], *names: str) -> Iterator[dict[str, Any]]: ...
    def graders(self) -> list[dict[str, Any]]: ...


class AuditedRun(NamedTuple):
    id: int
    key: RunKey
    stored: Responses


class Board(NamedTuple):
    """The runs' scores, and how the leaderboard averages them."""

    scores: Scores
    counted: Places  # the datasets in the overall score
    average: Weighting


def _parts(question: str) -> tuple[str, list[str]]:
    """Its normalised stem, and the options that it lists."""
    stem, listed = split_options(question)
    return normalise(stem), listed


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
    pictures: tuple[str, ...] = ()  # what tells them apart
    for_agent: bool = False  # a task, whose tools or simulated user give what its text does not
    run: AuditedRun | None = None  # the first that used it
    response_id: int | None = None
    parts: InitVar[Splitter | None] = None  # `_parts` with a cache
    stem: str = field(init=False)  # normalised
    options: list[str] = field(init=False)
    answers: list[str] = field(init=False)  # the gold answers as text, where the options are known

    def __post_init__(self, parts: Splitter | None) -> None:
        self.stem, listed = (parts or _parts)(self.text)
        self.options = self.choices or listed
        self.answers = [option_text(gold, self.options) for gold in self.gold if gold.strip()]

    @property
    def in_full(self) -> str:
        """The text with its options."""
        if not self.choices or split_options(self.text)[1]:
            return self.text
        return f"{self.text}\n{lettered(self.choices)}"

    @property
    def gold_text(self) -> str:
        return " / ".join(self.answers)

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
    prompt: Prompt
    examples: list[Example] | None
    retry: bool = False
    has_steps: bool = False

    def parts(self) -> Parts:
        return dissect(self.prompt, self.question.text, restated=self.retry or self.has_steps)


class Scanned(NamedTuple):
    """A run's responses, each with what was found in its prompt."""

    numbers: np.ndarray  # of their questions
    response_ids: np.ndarray
    found: np.ndarray  # None where there was nothing to inspect

    @property
    def is_inspected(self) -> np.ndarray:
        return np.asarray(pd.notna(self.found))

    def where(self, keep: np.ndarray) -> "Scanned":
        return Scanned(*(column[keep] for column in self))


@dataclass(eq=False)
class Evidence:
    """Reads lazily, and only once what several checks need."""

    benchmark: str
    file: Sequence[Question] = ()  # the questions, where no model has answered them
    runs: Sequence[AuditedRun] = ()
    board: Board | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)  # a model's other name: the model
    families: Mapping[str, str] = field(default_factory=dict)  # a model: the family that its details state
    # The ids of the runs that had no examples but those recorded: their protocol says 0 shots, or `run` made them.
    no_other_examples: Collection[int] = ()
    ask: Ask | None = None  # a model, for a second opinion
    tick: Callable[[], None] = lambda: None  # called between stretches of work
    cache: AuditCache | None = None
    _habits: dict[str, Habits] = field(default_factory=dict)

    def ticking(self, items: Iterable[T], every: int = 500) -> Iterator[T]:
        for done, item in enumerate(items):
            if not done % every:
                self.tick()
            yield item

    def each_run(self) -> Iterator[AuditedRun]:
        return self.ticking(self.runs, every=1)

    def from_texts(self, name: str, compute: Callable[[], T], given: object = None) -> T:
        """Run a step that reads no verdict. It is cached until a question, prompt or reply changes, or `given` does.

        A rename does not count as a change, so a step that names runs has their keys in `given`.
        """
        return self.cache.get(name, None, compute, given) if self.cache else compute()

    def from_run(self, run: AuditedRun, compute: Callable[..., T], *given: object) -> T:
        """`compute(run, *given)`, which reads nothing else. It is cached until the run changes, or `given` does."""
        step = partial(compute, run, *given)
        name = f"{compute.__module__}.{compute.__qualname__}"
        return self.cache.get(name, run.id, step, given) if self.cache else step()

    def from_runs(self, name: str, runs: Sequence[AuditedRun], compute: Callable[[], T]) -> T:
        """Run a cached step that reads any text, but the verdicts of these runs alone."""
        return self.from_texts(name, compute, self.cache and [self.cache.stamps[run.id] for run in runs])

    @property
    def wordings(self) -> list[Asked]:
        """Each distinct wording once, however many runs used it. The order of the options does not count."""
        return self._asked[0]

    @cached_property
    def _asked(self) -> tuple[list[Asked], dict[int, int]]:
        return self.from_texts("wordings", self._read_wordings)

    def _read_wordings(self) -> tuple[list[Asked], dict[int, int]]:
        askers: dict[int, int] = {}  # question number: a bit for each set of questions that has it
        found = _from_file(self.file)
        seen: defaultdict[str, set[int]] = defaultdict(set)
        taken: Counter[int] = Counter()
        read: set[tuple[str, int]] = set()
        for place, run in enumerate(self.each_run()):
            ids, numbers, keys, ranked, attempts = run.stored.arrays(
                "question_no", "wording_key", "ranked", "attempt"
            )
            first = np.flatnonzero(attempts == 0)
            if (asked := (run.key.format, hash(np.sort(keys[first]).tobytes()))) in read:
                continue  # most runs ask just what an earlier one did
            read.add(asked)
            order = first[np.argsort(~ranked[first], kind="stable")]
            known, fresh = seen[run.key.format], []
            for response_id, number, key in zip(
                *(c[order].tolist() for c in (ids, numbers, keys)), strict=True
            ):
                askers[number] = askers.get(number, 0) | 1 << place
                if key not in known and taken[number] < _MOST_WORDINGS:
                    known.add(key)
                    taken[number] += 1
                    fresh.append(response_id)
            found += (_asked(row, run) for row in self.ticking(run.stored.rows(fresh, *_ASKED)))
        return found, askers

    def asked_together(self, first: Asked, second: Asked) -> bool:
        """Whether any one run asked both. If none did, nothing is counted twice."""
        _, askers = self._asked
        return not self.runs or bool(askers[first.number] & askers[second.number])

    @cached_property
    def questions(self) -> dict[int, Asked]:
        """The fullest wording of each question, by its number."""
        best: dict[int, Asked] = {}
        for asked in sorted(self.wordings, key=lambda a: (a.number, not a.ranked, not a.stem, not a.choices)):
            best.setdefault(asked.number, asked)
        return best

    @cached_property
    def dataset_of(self) -> dict[int, str]:
        """Each question's dataset, by its number. Far less to load than `questions`."""
        return self.from_texts("datasets", lambda: {n: asked.dataset for n, asked in self.questions.items()})

    def some_questions(self, name: str, numbers: Iterable[int]) -> dict[int, Asked]:
        """Part of the runs' `questions`, read and cached by itself so that the rest need not be loaded."""
        wanted = sorted(set(numbers) & self.dataset_of.keys())
        return self.from_texts(name, partial(self._read_again, wanted), wanted)

    def _read_again(self, numbers: list[int]) -> dict[int, Asked]:
        ids = defaultdict(list)
        for run, response_id in (self._sources[number] for number in numbers):
            ids[run].append(response_id)
        found = (_asked(row, run) for run in ids for row in run.stored.rows(ids[run], *_ASKED))
        return {asked.number: asked for asked in sorted(found, key=lambda asked: asked.number)}

    @cached_property
    def _sources(self) -> dict[int, tuple[AuditedRun, int]]:
        """The response that each of `questions` was read from."""
        return self.from_texts("sources", lambda: _sources(self.questions))

    @cached_property
    def datasets(self) -> dict[str, list[Asked]]:
        grouped = defaultdict(list)
        for asked in self.questions.values():
            grouped[asked.dataset].append(asked)
        return dict(grouped)

    def which_questions(self, numbers: Iterable[int]) -> pd.Series:
        """For each question, by its number, whether it is one of these."""
        every = pd.Index(list(self.dataset_of))
        return pd.Series(every.isin(list(numbers)), every)

    def habits(self, dataset: str) -> Habits:
        if dataset not in self._habits:
            members = self.datasets.get(dataset, [])
            answers = (asked.options or asked.answers for asked in members)
            self._habits[dataset] = Habits([asked.stem for asked in members], answers)
        return self._habits[dataset]

    def scan(self, inspect: Callable[[Sent], T | None]) -> Iterator[tuple[AuditedRun | None, Scanned]]:
        """Run by run, every response, with `inspect`'s result.

        Where neither a prompt nor examples are recorded, that is None. A prompt that several runs or
        trials share is read and inspected once. A file of questions gives only those that have examples.
        """
        if self.file:
            pairs = zip(self.wordings, self.file, strict=True)
            shown = [Sent(asked, None, question.examples) for asked, question in pairs if question.examples]
            numbers = np.array([sent.question.number for sent in shown], int)
            yield None, Scanned(numbers, np.full(len(shown), None), np.fromiter(map(inspect, shown), object))
        known: dict[int, T | None] = {}
        parts = cache(_parts)  # every run brings the same questions
        for run in self.each_run():
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            ids, numbers, every_key, has_prompt = run.stored.arrays("question_no", "prompt_key", "has_prompt")
            keys, fresh = every_key[has_prompt].tolist(), dict[int, int]()
            for key, response_id in zip(keys, ids[has_prompt].tolist(), strict=True):
                if key not in known:
                    fresh.setdefault(key, response_id)
            key_of = {response_id: key for key, response_id in fresh.items()}
            for sent in self.ticking(sent_with(run, list(key_of), parts)):
                known[key_of[sent.question.response_id or 0]] = inspect(sent)
            found = np.full(len(ids), None)
            found[has_prompt] = np.fromiter(map(known.get, keys), object, len(keys))
            yield run, Scanned(numbers, ids, found)


def sent_with(run: AuditedRun, response_ids: Sequence[int], parts: Splitter = _parts) -> Iterator[Sent]:
    for row in run.stored.rows(response_ids, *_ASKED, "prompt", "examples", "attempt", "has_steps"):
        yield Sent(
            _asked(row, run, parts), row["prompt"], row["examples"], row["attempt"] > 0, row["has_steps"]
        )


def _asked(row: dict[str, Any], run: AuditedRun, parts: Splitter = _parts) -> Asked:
    row |= {
        "question": row["question"] or "",
        "pictures": picture_keys(row["pictures"]),
        "run": run,
        "parts": parts,
    }
    return Asked(*(row[name] for name in (*_ASKED, "run", "response_id", "parts")))


def _sources(questions: dict[int, Asked]) -> dict[int, tuple[AuditedRun, int]]:
    return {n: (a.run, a.response_id) for n, a in questions.items() if a.run and a.response_id is not None}


def _from_file(questions: Sequence[Question]) -> list[Asked]:
    """The variants of one id are one question."""
    numbers: dict[tuple[str, str], int] = {}
    found = []
    for q in questions:
        key = (q.dataset, q.question_id)
        gold = q.gold if q.choices else [*q.gold, *q.accepted]
        number = numbers.setdefault(key, len(numbers))
        generated, pictures = "checker" in q.tags, picture_keys(q.pictures)
        found.append(Asked(number, *key, q.text, q.choices, gold, q.variant, q.ranked, generated, pictures))
    return found
