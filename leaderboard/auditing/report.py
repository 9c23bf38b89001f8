"""Run every check, and lay the findings out as tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.analysis.scope import filter_runs
from leaderboard.auditing.findings import SEVERITIES, Check, Finding, Result, Table
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.records import RunKey
from leaderboard.text import count
from leaderboard.view import View

# Modules under `checks`, each with a `CHECK`.
_MODULES = [
    "few_shot_leak",
    "duplicate",
    "unanswerable",
    "suspect_gold",
    "retry_until_correct",
    "self_grading",
    "prompt_fault",
    "judge_error",
    "coverage",
    "idle_pass",
]
CHECKS: dict[str, Check] = {
    name: import_module(f"leaderboard.auditing.checks.{name}").CHECK for name in _MODULES
}
# Only a fault of a question, or of how it was asked, can take it off the board. A wrong verdict is overruled.
REMOVING = ("few_shot_leak", "duplicate", "unanswerable", "suspect_gold", "prompt_fault")
_BINS = 20
COLUMNS = [
    *("check", "severity", "benchmark", "dataset", "question_id", "model", "detail"),
    *("format", "method", "label", "runs", "other_question_id", "match"),
]


class Flags(NamedTuple):
    """From the high and medium findings."""

    spoiled: dict[str, frozenset[int]]  # the numbers of the questions, by each check in `REMOVING`
    runs: dict[int, list[str]]  # short phrases, by run id

    @property
    def questions(self) -> frozenset[int]:
        return self.removed_by(())

    def removed_by(self, checks: Collection[str] | None) -> frozenset[int]:
        """The questions that these checks flag for removal. With no checks named, all of them count."""
        chosen = [name for name in checks or () if name in self.spoiled] or list(self.spoiled)
        return frozenset[int]().union(*(self.spoiled[name] for name in chosen))


@dataclass(frozen=True, eq=False)
class Report:
    benchmark: str
    results: dict[str, Result]
    runs: Sequence[AuditedRun]
    dataset_of: Mapping[int, str]  # by question number

    @cached_property
    def listed(self) -> list[tuple[str, Finding]]:
        """Every finding with its check, the worst first. A row of `findings` has its place here as index."""
        found = [(name, finding) for name, result in self.results.items() for finding in result.findings]
        return sorted(found, key=lambda each: SEVERITIES.index(each[1].severity))

    @cached_property
    def _frame(self) -> pd.DataFrame:
        return pd.DataFrame([_row(self.benchmark, *each) for each in self.listed], columns=COLUMNS)

    def findings(self, view: View, left_out: Collection[int] = ()) -> pd.DataFrame:
        """The findings in the view. A question's fault shows under any run, and a run's under any dataset.

        `left_out` has the numbers of the questions that lack the view's tags.
        """
        runs = self._selected(view)
        if not view.datasets and not left_out and len(runs) == len(self.runs):
            return self._frame
        shown = {
            place: _row(self.benchmark, name, replace(each, runs=[r for r in each.runs if r.id in runs]))
            for place, (name, each) in enumerate(self.listed)
            if _bears(each, runs, view, left_out)
        }
        return pd.DataFrame(list(shown.values()), list(shown), COLUMNS)

    def questions(self, view: View, left_out: Collection[int] = ()) -> set[int]:
        """The numbers of those that the view covers."""
        chosen = (
            n for n, dataset in self.dataset_of.items() if not view.datasets or dataset in view.datasets
        )
        return set(chosen).difference(left_out)

    def checks(self, findings: pd.DataFrame, view: View, left_out: Collection[int] = ()) -> pd.DataFrame:
        """One row a check: its status, its number of these findings by severity, and what it examined of the view."""
        counts = findings.value_counts(["check", "severity"]).to_dict()
        runs = self._selected(view)
        questions = self.questions(view, left_out) if view.datasets or left_out else None
        rows = []
        for name, result in self.results.items():
            found: dict[str, int] = {severity: counts.get((name, severity), 0) for severity in SEVERITIES}
            extent = result.extent.within(runs, questions)
            status = "findings" if any(found.values()) else extent.status
            said = [extent.counts(CHECKS[name].unit), *extent.reasons, result.scope]
            if more := result.counts.total() - len(result.findings):
                said.append(f"Another {count(more, 'finding')} could not be listed, under any filter.")
                status = "partly checked" if status == "passed" else status
            figures = {**found, "examined": extent.examined, "total": extent.total}
            rows.append({"check": name, "status": status, **figures, "scope": " ".join(filter(None, said))})
        return pd.DataFrame(rows)

    def tables(
        self, view: View, check: str | None = None, left_out: Collection[int] = ()
    ) -> list[tuple[Table, pd.DataFrame]]:
        """The tables that one check, or every check, declares, with the view's rows. Some are empty."""
        runs, found = self._selected(view), []
        for name in [check] if check else self.results:
            for table in CHECKS[name].tables:
                rows = self.results[name].tables.get(table.name, pd.DataFrame())
                if "run_id" in rows:
                    rows = rows[rows.run_id.isin(runs)].drop(columns="run_id")
                if table.threshold is not None and len(rows):
                    rows = _histogram(table, rows[rows.question_no.isin(self.questions(view, left_out))])
                found.append((table, rows))
        return found

    @cached_property
    def flags(self) -> Flags:
        runs = defaultdict(list)
        for result in self.results.values():
            for (run_id, phrase), questions in result.flags.items():
                runs[run_id].append(count(questions, phrase) if questions else phrase)
        spoiled = {name: frozenset(each.spoiled) for name, each in self.results.items() if name in REMOVING}
        return Flags(spoiled, dict(runs))

    def _selected(self, view: View) -> set[int]:
        keys = pd.DataFrame([run.key for run in self.runs], [run.id for run in self.runs], RunKey._fields)
        return set(filter_runs(keys, view).index)


def run_checks(evidence: Evidence, starting: Callable[[str], None] = lambda name: None) -> Report:
    results = {}
    for name, check in CHECKS.items():
        starting(name)
        if not check.applies(evidence):
            continue
        run = partial(check.run, evidence)
        results[name] = run() if check.reads_verdicts or evidence.ask else evidence.from_texts(name, run)
    return Report(evidence.benchmark, results, evidence.runs, evidence.dataset_of)


def _histogram(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    start, size = (field.key for field in table.fields)
    bins = np.minimum((rows[start].to_numpy() * _BINS + 1e-9).astype(int), _BINS - 1)
    counts = pd.DataFrame({start: np.arange(_BINS) / _BINS, size: np.bincount(bins, minlength=_BINS)})
    return counts if len(rows) else counts[:0]


def _bears(finding: Finding, runs: set[int], view: View, left_out: Collection[int]) -> bool:
    about = [asked for asked in (finding.question, finding.other) if asked]
    shown = [asked for asked in about if not view.datasets or asked.dataset in view.datasets]
    if about and all(asked.number in left_out for asked in shown):
        return False
    return not finding.runs or any(run.id in runs for run in finding.runs)


def _row(benchmark: str, check: str, finding: Finding) -> dict[str, Any]:
    asked, other = finding.question, finding.other
    marked = ([each.text[start:end] for start, end in each.spans] for each in finding.excerpts if each.spans)
    row = {
        "check": check,
        "severity": finding.severity,
        "benchmark": benchmark,
        "dataset": asked and asked.dataset,
        "question_id": asked and asked.question_id,
        "detail": finding.detail,
        "runs": len(finding.runs),
        "other_question_id": other and other.question_id,
        "match": max(next(marked, []), key=len, default=None),
    }
    for part in ("model", "format", "method", "label"):  # given where all its runs have the same
        values = {getattr(run.key, part) for run in finding.runs}
        row[part] = values.pop() if len(values) == 1 else None
    return row
