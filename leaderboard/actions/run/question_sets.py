"""The questions that `run` is given: a file, an address on the Hub, or a name."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.catalogue import find_entry
from leaderboard.formats.fetching.downloads import hub_questions
from leaderboard.formats.files.names import stem
from leaderboard.formats.published import open_llm
from leaderboard.grading import elementary
from leaderboard.models import forms
from leaderboard.paths import Location
from leaderboard.protocols import QUESTIONS_FROM
from leaderboard.records import Fact, Progress, Question
from leaderboard.text import count

ELEMENTARY, OSQ_BENCH = "elementary", "osq-bench"
_HUB = "hf://"
_ADDRESS = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@([^/]+))?/(.+)")
_BLANK = re.compile(r"(?<!\S)_+(?![\w{])")

Read = Callable[..., list[Question]]  # `read_questions`, with the user's columns


@dataclass(frozen=True)
class QuestionSet:
    name: str  # of the benchmark, unless the user gives another
    questions: list[Question]
    settings: dict[str, Any] = field(default_factory=dict)  # to record with each run
    verbatim: bool = False  # each text is a whole instruction
    filtered: bool = False  # its publisher has left out the questions that need their choices

    def sample(self, size: int | None, seed: int) -> list[Question]:
        return forms.stratified_sample(self.questions, size, seed) if size else self.questions

    def worded(self, question: Question) -> str:
        """The text that the model is shown."""
        return question.text

    def facts(self, benchmark: str) -> list[Fact]:
        """What it declares of the benchmark that it fills."""
        return []


class OsqBench(QuestionSet):
    """The Open-LLM-Leaderboard's questions."""

    def sample(self, size: int | None, seed: int) -> list[Question]:
        """A sample is as large in each dataset that counts, because the score is their mean."""
        counted = [question for question in self.questions if question.dataset != open_llm.UNCOUNTED]
        return forms.stratified_sample(counted, size, seed, even=True) if size else self.questions

    def worded(self, question: Question) -> str:
        """A sentence with a blank, as WinoGrande's are, asks nothing by itself."""
        has_blank = _BLANK.search(question.text.rpartition("\n\n")[2])  # after any passage
        return f"{question.text}\nWhat belongs in the blank?" if has_blank else question.text

    def facts(self, benchmark: str) -> list[Fact]:
        return list(open_llm.scoring(benchmark, {question.dataset for question in self.questions}))


def is_osq_bench(questions: Location) -> bool:
    return isinstance(questions, str) and questions.lower() == OSQ_BENCH


def elementary_set(size: int, seed: int) -> QuestionSet:
    return QuestionSet(ELEMENTARY, elementary.generate(size, seed), {"size": size}, verbatim=True)


def find_questions(questions: Location, copy: Location | None, read: Read, progress: Progress) -> QuestionSet:
    """The questions at a path, at an address or of a name. A local `copy` takes the place of a download."""
    given = os.fspath(questions)
    if is_osq_bench(questions):
        return _osq_bench(copy, read, progress)
    if given.startswith(_HUB):
        return _from_hub(given, copy, read, progress)
    return QuestionSet(stem(Path(given).expanduser()), read(given))


def is_downloaded(questions: Location) -> bool:
    return is_osq_bench(questions) or os.fspath(questions).startswith(_HUB)


def _osq_bench(copy: Location | None, read: Read, progress: Progress) -> OsqBench:
    origin = None
    if copy is None:
        repository = find_entry(open_llm.BENCHMARK).repository
        copy, commit = hub_questions(repository, "main", progress, configuration=open_llm.QUESTIONS)
        origin = f"{_HUB}datasets/{repository}@{commit}"
    found = [
        replace(q, dataset=open_llm.dataset_name(q.dataset)) for q in read(copy, part=open_llm.QUESTIONS)
    ]
    if not any(question.choices for question in found):
        raise LeaderboardError(
            f"{copy}: no question has options; give {option('source')} the configuration `{open_llm.QUESTIONS}`"
        )
    return OsqBench(open_llm.BENCHMARK, found, {QUESTIONS_FROM: origin or described(found)}, filtered=True)


def _from_hub(address: str, copy: Location | None, read: Read, progress: Progress) -> QuestionSet:
    if not (parts := _ADDRESS.fullmatch(address.rstrip("/"))):
        raise LeaderboardError(
            f"{address}: write it as {_HUB}datasets/OWNER/NAME/PATH, or NAME@REVISION/PATH"
        )
    repository, revision, path = parts.groups()
    origin = None
    if copy is None:
        copy, commit = hub_questions(repository, revision or "main", progress, path=path)
        origin = f"{_HUB}datasets/{repository}@{commit}/{path}"
    found = read(copy)
    # Most such files are called `test`, so the data set names the benchmark.
    return QuestionSet(repository.partition("/")[2], found, {QUESTIONS_FROM: origin or described(found)})


def described(questions: Sequence[Question]) -> str:
    """A count and a hash, which tell whether a later command was given the same questions."""
    content = ascii([(question.text, question.choices, question.gold) for question in questions])
    digest = hashlib.blake2b(content.encode(), digest_size=4).hexdigest()
    return f"{count(len(questions), 'question')} ({digest})"
