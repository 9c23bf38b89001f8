"""What a check gives back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from leaderboard.auditing.excerpts import Excerpt
from leaderboard.auditing.material import Asked, AuditedRun
from leaderboard.text import preview

Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
MOST_KEPT = 20_000  # findings of one check and severity; any more are counted and flagged, but not listed
NO_RUNS = "No model has answered these questions yet."


class Unchecked(Exception):
    """A check lacks the data that it needs. That is never a pass."""


@dataclass(frozen=True, slots=True)
class Finding:
    severity: Severity
    detail: str
    question: Asked | None = None  # None: it is about a whole run
    excerpts: Sequence[Excerpt] = ()
    runs: Sequence[AuditedRun] = ()  # those at fault; none where the question itself is
    response_id: int | None = None  # where the evidence is
    flag: str = ""  # a few words for those runs' rows on the board
    other: Asked | None = None  # the first question of a pair
    spoils: Sequence[int] | None = None  # the questions that a clean score leaves out; by default, its own


@dataclass
class Result:
    """One check's findings. Only high and medium ones flag a question or a run."""

    scope: str = ""  # what was examined, or why nothing could be
    ran: bool = True
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    counts: Counter[Severity] = field(default_factory=Counter)
    spoiled: set[int] = field(default_factory=set)
    flags: defaultdict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, finding: Finding) -> None:
        self.counts[finding.severity] += 1
        if self.counts[finding.severity] <= MOST_KEPT:
            self.findings.append(finding)
        if finding.severity == "low":
            return
        if finding.question:
            self.spoiled.update([finding.question.number] if finding.spoils is None else finding.spoils)
        for run in finding.runs if finding.flag else ():
            self.flags[run.id][finding.flag] += finding.question is not None


def quoted(text: str) -> str:
    return f"“{preview(text, 60)}”"


def share_of(part: int, whole: int, noun: str) -> str:
    """How much a check could look at: "all 12 runs" or "3 of 12 runs"."""
    if part == whole:
        return f"the one {noun}" if whole == 1 else f"all {whole:,} {noun}s"
    return f"{part:,} of {whole:,} {noun}s"
