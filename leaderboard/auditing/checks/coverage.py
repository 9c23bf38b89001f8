"""Failed calls, cut-offs and unreadable answers, where there are enough to move a rank."""

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.scores import Places, Scores
from leaderboard.auditing.excerpts import excerpt
from leaderboard.auditing.findings import Check, Finding, Result, Severity, Unchecked, share_of
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.records import NO_REASON
from leaderboard.text import count

MANY = 0.1  # the share of a run's responses from which losing them is a finding in itself
SWING = 1.0  # points between the best and the worst case, from which a change of place matters
_KINDS = {"error": "failed", "unjudged": "unjudged", "truncated": "cut off", "no_answer": "unreadable"}


def check(evidence: Evidence) -> Result:
    assert evidence.board
    table, runs = _bounds(*evidence.board), {run.id: run for run in evidence.runs}
    if table.empty:
        raise Unchecked("No response is ranked.")
    result = Result(f"The ranked responses of {share_of(len(table), len(runs), 'run')}.")
    for _, row in evidence.ticking(table[(table.lost > 0) & table.run_id.isin(runs)].iterrows(), every=1):
        rivals = table.accuracy[(table.format == row.format) & (table.run_id != row.run_id)].dropna()
        places = [int(statistics.places([value, *rivals])[0]) for value in (row.best, row.worst)]
        moves, many = places[0] != places[1], row.lost >= MANY * row.responses
        if moves or many:
            severity: Severity = "low"
            if (moves and row.best - row.worst >= SWING) or 2 * row.lost >= row.responses:
                severity = "high" if many else "medium"
            result.add(_finding(severity, runs[row.run_id], row, places))
    return result


def _bounds(scores: Scores, counted: Places, average: statistics.Weighting) -> pd.DataFrame:
    """Each run's accuracy, and what it would be if every lost response were wrong, or right."""
    totals = {name: values[:, counted].sum(1).astype(int) for name, values in scores.totals.items()}
    totals["unjudged"] = totals["responses"] - totals["scored"] - totals["error"]
    bounds = []
    for row in range(len(scores.runs)):
        counts = {name: values[row].astype(float) for name, values in scores.counts.items()}
        asked = np.maximum(counts["responses"], 1)
        lost = counts["responses"] - counts["scored"] + counts["no_answer"] + counts["truncated"]
        n = scores.by_dataset(counts["responses"] > 0)[counted]
        shares = (scores.earned[row] / asked, (scores.earned[row] + lost) / asked)
        bounds.append(
            [100 * float(statistics.mean(n, scores.by_dataset(each)[counted], average)) for each in shares]
        )
    table = scores.runs.assign(
        **totals,
        lost=sum(totals[kind] for kind in _KINDS),
        accuracy=100 * statistics.mean(scores.sums.n[:, counted], scores.sums.total[:, counted], average),
        worst=[worst for worst, _ in bounds],
        best=[best for _, best in bounds],
    )
    return table[table.responses > 0]


def _finding(severity: Severity, run: AuditedRun, row: pd.Series, places: list[int]) -> Finding:
    kinds = ", ".join(f"{row[kind]:,} {name}" for kind, name in _KINDS.items() if row[kind])
    effect = (
        f"anywhere from place {places[0]} to {places[1]}" if places[0] != places[1] else "in the same place"
    )
    detail = (
        f"No gradable answer in {row.lost:,} of {count(row.responses, 'response')} ({kinds}). Were they "
        f"all wrong or all right, it would score {row.worst:.1f}% or {row.best:.1f}%, {effect}."
    )
    lost = run.stored.frame("ranked", "status").query("ranked and status != 'scored'").response_id
    first = next(run.stored.rows(lost.tolist()[:1], "response", "reason"), {})
    shown = [
        excerpt("The end of one such response", (first.get("response") or "")[-400:]),
        excerpt("Its verdict", first.get("reason") or NO_REASON),
    ]
    flag = f"{100 * row.lost / row.responses:.3g}% without a gradable answer"
    return Finding(severity, detail, None, shown, [run], first.get("response_id"), flag)


CHECK = Check(
    check, "Coverage", "Enough failed, cut-off or unreadable answers to move a rank.", needs_runs=True
)
