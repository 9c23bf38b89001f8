"""What a check declares, and what it gives back."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import pandas as pd

from leaderboard.auditing.excerpts import Excerpt
from leaderboard.auditing.extent import Extent
from leaderboard.auditing.material import Asked, AuditedRun, Evidence

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
MOST_LISTED = 20_000  # findings of one check and severity; any more are counted and flagged, but not listed


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    detail: str
    question: Asked | None = None  # None: it is about a whole run
    excerpts: Sequence[Excerpt] = ()
    runs: list[AuditedRun] = field(default_factory=list)  # those at fault; none where the question itself is
    response_id: int | None = None  # where the evidence is
    flag: str = ""  # a few words for those runs' rows on the board
    other: Asked | None = None  # the first question of a pair
    spoils: Sequence[int] | None = None  # the numbers of the questions that it flags; by default, its own

    @classmethod
    def about(
        cls, asked: Asked, severity: Severity, detail: str, *shown: Excerpt, flag: str = ""
    ) -> "Finding":
        """A finding whose evidence is in the first response to this wording."""
        return cls(severity, detail, asked, shown, response_id=asked.response_id, flag=flag)

    @property
    def number(self) -> int:
        assert self.question is not None
        return self.question.number


@dataclass
class Result:
    """One check's findings, and what it examined. Only high and medium ones flag a question or a run."""

    scope: str = ""  # anything to say of how it examined, as whole sentences
    extent: Extent = field(default_factory=Extent)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[Severity] = field(default_factory=Counter)
    spoiled: set[int] = field(default_factory=set)  # the flagged questions
    flags: Counter[tuple[int, str]] = field(default_factory=Counter)  # (run id, phrase): how many questions

    def add(self, finding: Finding) -> None:
        self.counts[finding.severity] += 1
        if self.counts[finding.severity] <= MOST_LISTED:
            self.findings.append(finding)
        if finding.severity == "low":
            return
        if finding.question:
            self.spoiled.update([finding.number] if finding.spoils is None else finding.spoils)
        for run in finding.runs if finding.flag else ():
            self.flags[run.id, finding.flag] += finding.question is not None


class Field(NamedTuple):
    """A column of a check's table."""

    key: str
    title: str
    help: str = ""
    questions: str = ""  # the column with the number of questions behind this one


class Table(NamedTuple):
    """Figures that a check gives beside its findings. The view's filters select rows by any `run_id`."""

    name: str  # its key in `Result.tables`, and in the `attrs` of `leaderboard.audit`
    title: str
    about: str
    fields: Sequence[Field]
    # Makes it a histogram over 0 to 1, marked from this value. Its fields are each bin's start and count.
    # The check gives a row for each question, with `question_no` and the first field.
    threshold: float | None = None


class Check(NamedTuple):
    run: Callable[[Evidence], Result]
    title: str
    finds: str
    unit: str  # what its `Extent` counts, such as "question"
    tables: Sequence[Table] = ()
    reads_verdicts: bool = True  # if not, its whole result is cached until a text changes
    applies: Callable[[Evidence], bool] = lambda evidence: True  # if not, the report leaves it out


class Sightings(dict[tuple[int, str], Finding]):
    """Faults in prompts, by question and detail, so that one which many runs share is one finding."""

    def add(self, run: AuditedRun | None, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if (key := (finding.number, finding.detail)) not in self:
                self[key] = replace(finding, runs=[])
            if run and run not in (runs := self[key].runs)[-1:]:
                runs.append(run)
