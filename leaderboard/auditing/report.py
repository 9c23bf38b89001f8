"""Run every check, and lay the findings out as tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.auditing.checks import (
    coverage,
    duplicate,
    few_shot_leak,
    judge_error,
    prompt_fault,
    retry_until_correct,
    self_grading,
    suspect_gold,
    unanswerable,
)
from leaderboard.auditing.findings import SEVERITIES, Finding, Result, Unchecked
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.records import RunKey
from leaderboard.text import count
from leaderboard.view import View

CONTAMINATION = "Contamination of training data is not checked: it cannot be seen in results."
COLUMNS = [
    *("check", "severity", "benchmark", "dataset", "question_id", "model", "detail"),
    *("format", "method", "label", "runs", "other_question_id", "match"),
]


class Check(NamedTuple):
    run: Callable[[Evidence], Result]
    title: str
    finds: str


CHECKS = {
    "few_shot_leak": Check(
        few_shot_leak.check, "Few-shot leaks", "Examples that repeat the question or hold its answer."
    ),
    "duplicate": Check(duplicate.check, "Duplicates", "Questions that are asked twice, exactly or nearly."),
    "unanswerable": Check(
        unanswerable.check, "Unanswerable", "Questions that lack a figure, a part or their choices."
    ),
    "suspect_gold": Check(suspect_gold.check, "Suspect gold", "Gold answers that are probably wrong."),
    "retry_until_correct": Check(
        retry_until_correct.check, "Retries", "Attempts that go on only after a wrong answer."
    ),
    "self_grading": Check(
        self_grading.check, "Self-grading", "A judge that is the graded model, or of its family."
    ),
    "prompt_fault": Check(
        prompt_fault.check, "Prompt faults", "Prompts that lose the question or give the answer away."
    ),
    "judge_error": Check(judge_error.check, "Judge errors", "Verdicts that are wrong on their face."),
    "coverage": Check(
        coverage.check, "Coverage", "Enough failed, cut-off or unreadable answers to move a rank."
    ),
}


@dataclass(frozen=True, eq=False)
class Report:
    benchmark: str
    results: dict[str, Result]
    runs: list[AuditedRun]
    questions: int

    @cached_property
    def listed(self) -> list[tuple[str, Finding]]:
        """Every finding with its check, the worst first. A row of `findings` has its place here as index."""
        found = [(name, finding) for name, result in self.results.items() for finding in result.findings]
        return sorted(found, key=lambda each: SEVERITIES.index(each[1].severity))

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame([_row(self.benchmark, *each) for each in self.listed], columns=COLUMNS)

    def findings(self, selection: View) -> pd.DataFrame:
        """Those that bear on the selection. A fault of a question bears on every run, and the reverse."""
        runs = {run.id for run in self.runs if _covers(selection, run)}
        if not selection.datasets and len(runs) == len(self.runs):
            return self._frame
        keep = [_bears(finding, runs, selection) for _, finding in self.listed]
        return self._frame[pd.Series(keep, dtype=bool)]

    def checks(self, findings: pd.DataFrame) -> pd.DataFrame:
        """One row a check: its status, its number of these findings by severity, and what it looked at."""
        counts = findings.value_counts(["check", "severity"]).to_dict()
        rows = []
        for name, result in self.results.items():
            found: dict[str, int] = {severity: counts.get((name, severity), 0) for severity in SEVERITIES}
            status = "not checked" if not result.ran else "findings" if any(found.values()) else "passed"
            more = result.counts.total() - len(result.findings)
            scope = result.scope + (f" Another {count(more, 'finding')} could not be listed." if more else "")
            rows.append({"check": name, "status": status, **found, "scope": scope})
        return pd.DataFrame(rows)

    def table(self, check: str, name: str, selection: View) -> pd.DataFrame:
        """One of a check's own tables, for the selected runs."""
        table = self.results[check].tables.get(name, pd.DataFrame())
        if "run_id" not in table:
            return table
        wanted = [run.id for run in self.runs if _covers(selection, run)]
        return table[table.run_id.isin(wanted)].drop(columns="run_id")


def run_checks(evidence: Evidence, starting: Callable[[str], None] = lambda name: None) -> Report:
    results = {}
    for name, check in CHECKS.items():
        starting(name)
        try:
            results[name] = check.run(evidence)
        except Unchecked as reason:
            results[name] = Result(str(reason), ran=False)
    return Report(str(evidence.selection.benchmark), results, evidence.runs, len(evidence.questions))


def in_words(checks: pd.DataFrame) -> str:
    """The audit's answer, from `Report.checks`."""
    totals = {severity: int(checks[severity].sum()) for severity in SEVERITIES}
    ran = int((checks.status != "not checked").sum())
    found = ", ".join(f"{number:,} {severity}" for severity, number in totals.items() if number)
    opening = f"{count(sum(totals.values()), 'finding')} ({found})" if found else "No findings"
    if ran == len(checks):
        return f"{opening} from all {ran} checks."
    return f"{opening} from {count(ran, 'check')}; {len(checks) - ran} could not run for lack of data."


def varied(findings: pd.DataFrame) -> pd.DataFrame:
    """The worst first, with the checks in turn, so that thousands from one do not bury the others."""
    turn = findings.groupby(["severity", "check"]).cumcount()
    return findings.iloc[np.lexsort((turn, findings.severity.map(SEVERITIES.index)))]


def whose(findings: pd.DataFrame) -> list[str | None]:
    """The run, or the number of runs, that each finding is about."""
    parts = (
        findings[["runs", "model", "format", "method", "label"]].astype(object).where(findings.notna(), None)
    )
    return [
        str(RunKey("", *key))
        if runs == 1
        else f"{runs} runs{f' of {key[0]}' if key[0] else ''}"
        if runs
        else None
        for runs, *key in parts.to_numpy().tolist()
    ]


def _covers(selection: View, run: AuditedRun) -> bool:
    return (
        (not selection.models or run.key.model in selection.models)
        and (not selection.methods or run.key.method in selection.methods)
        and selection.format in (None, run.key.format)
        and selection.label in (None, run.key.label)
    )


def _bears(finding: Finding, runs: set[int], selection: View) -> bool:
    datasets = {asked.dataset for asked in (finding.question, finding.other) if asked}
    if selection.datasets and datasets and datasets.isdisjoint(selection.datasets):
        return False
    return not finding.runs or any(run.id in runs for run in finding.runs)


def _row(benchmark: str, check: str, finding: Finding) -> list[Any]:
    asked = finding.question
    model, format, method, label = _shared(finding)
    match = next(
        (
            each.text[slice(*max(each.spans, key=lambda s: s[1] - s[0]))]
            for each in finding.excerpts
            if each.spans
        ),
        None,
    )
    return [
        *(check, finding.severity, benchmark, asked and asked.dataset, asked and asked.question_id, model),
        *(
            finding.detail,
            format,
            method,
            label,
            len(finding.runs),
            finding.other and finding.other.question_id,
            match,
        ),
    ]


def _shared(finding: Finding) -> Iterator[str | None]:
    """Each part of a run's key, where all the finding's runs have the same."""
    for part in range(1, 5):
        values = (run.key[part] for run in finding.runs)
        first = next(values, None)
        yield first if all(value == first for value in values) else None
