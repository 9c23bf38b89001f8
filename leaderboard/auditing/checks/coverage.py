"""Failed calls, cut-offs and unreadable answers, where there are enough to move a rank."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.scores import Places, Scores
from leaderboard.auditing.excerpts import excerpt
from leaderboard.auditing.findings import Check, Finding, Result, Severity
from leaderboard.auditing.material import AuditedRun, Board, Evidence
from leaderboard.records import NO_REASON
from leaderboard.text import count

MANY = 0.1  # the share of a run's responses from which losing them is a finding in itself
SWING = 1.0  # points between the best and the worst case, from which a change of place matters
_KINDS = {"error": "failed", "unjudged": "unjudged", "truncated": "cut off", "no_answer": "unreadable"}


def check(evidence: Evidence) -> Result:
    result, runs = Result(), {run.id: run for run in evidence.runs}
    if not evidence.board:
        return result
    table = _bounds(*evidence.board)
    ranked = set(table.run_id)
    for run in evidence.runs:
        result.extent.add_run(run, run.id in ranked, "It needs ranked responses.")
    for _, row in evidence.ticking(table[(table.lost > 0) & table.run_id.isin(runs)].iterrows(), every=1):
        rivals = table.accuracy[(table.format == row.format) & (table.run_id != row.run_id)].dropna()
        places = [int(statistics.places([value, *rivals])[0]) for value in (row.best, row.worst)]
        moves, many = places[0] != places[1], row.lost >= MANY * row.responses
        if moves or many:
            explained = _explained(evidence, evidence.board, runs[row.run_id])
            # These, and replies with no answer in them, may be the model's own failures, which are rightly wrong.
            withheld = row.lost - row.no_answer - explained >= MANY * row.responses
            severity: Severity = "low"
            if 2 * row.lost >= row.responses:
                severity = "high"
            elif moves and row.best - row.worst >= SWING:
                severity = "high" if withheld else "medium"
            result.add(_finding(evidence, severity, runs[row.run_id], row, places, explained))
    return result


def _bounds(scores: Scores, counted: Places, average: statistics.Weighting) -> pd.DataFrame:
    """Each run's accuracy, and what it would be if every lost response were wrong, or right."""
    totals = {name: values[:, counted].sum(1).astype(int) for name, values in scores.totals.items()}
    totals["unjudged"] = totals["responses"] - totals["scored"] - totals["error"]
    lost_in_run = sum(totals[kind] for kind in _KINDS)
    bounds = np.full((len(scores.runs), 2), np.nan)  # needed only where something is lost
    for row in np.flatnonzero(lost_in_run):
        counts = {name: values[row].astype(float) for name, values in scores.counts.items()}
        asked = np.maximum(counts["responses"], 1)
        lost = counts["responses"] - counts["scored"] + counts["no_answer"] + counts["truncated"]
        n = scores.by_dataset(counts["responses"] > 0)[counted]
        shares = (scores.earned[row] / asked, (scores.earned[row] + lost) / asked)
        bounds[row] = [100 * statistics.mean(n, scores.by_dataset(each)[counted], average) for each in shares]
    table = scores.runs.assign(
        **totals,
        lost=lost_in_run,
        accuracy=100 * statistics.mean(scores.sums.n[:, counted], scores.sums.total[:, counted], average),
        worst=bounds[:, 0],
        best=bounds[:, 1],
    )
    return table[table.responses > 0]


def _explained(evidence: Evidence, board: Board, run: AuditedRun) -> int:
    """How many of a run's unscored trials have a recorded cause, and count as wrong by the benchmark's own rule."""
    if board.scores.unscored != "wrong":
        return 0
    found = evidence.from_run(run, _with_cause)
    return sum(found[board.scores.datasets[at]] for at in board.counted)


def _with_cause(run: AuditedRun) -> Counter[str]:
    """By dataset, the unscored trials whose failure is recorded."""
    frame = run.stored.frame("dataset", "ranked", "score", "failure")
    return Counter(frame.dataset[frame.ranked & frame.score.isna() & frame.failure.notna()])


def _finding(
    evidence: Evidence, severity: Severity, run: AuditedRun, row: pd.Series, places: list[int], explained: int
) -> Finding:
    kinds = ", ".join(f"{row[kind]:,} {name}" for kind, name in _KINDS.items() if row[kind])
    effect = (
        f"anywhere from place {places[0]} to {places[1]}" if places[0] != places[1] else "in the same place"
    )
    detail = (
        f"No gradable answer in {row.lost:,} of {count(row.responses, 'response')} ({kinds}). Were they "
        f"all wrong or all right, it would score {row.worst:.1f}% or {row.best:.1f}%, {effect}."
    )
    if explained:
        detail += (
            f" The cause is recorded for {count(explained, 'trial')}, which the benchmark counts as wrong. "
            "The model's page lists the causes: see whether they were the agent's fault."
        )
    first = evidence.from_run(run, _first_lost)
    # Findings are shown to others, and a failure's message can hold a key or a server's address.
    is_failure = first.get("status") in ("error", "unjudged")
    reason = "It has no score. Open the response for the cause." if is_failure else first.get("reason")
    shown = [
        excerpt("The end of one such response", (first.get("response") or "")[-400:]),
        excerpt("Its verdict", reason or NO_REASON),
    ]
    flag = f"{100 * row.lost / row.responses:.3g}% without a gradable answer"
    return Finding(severity, detail, None, shown, [run], first.get("response_id"), flag)


def _first_lost(run: AuditedRun) -> dict[str, Any]:
    frame = run.stored.frame("ranked", "status")
    lost = frame.response_id[frame.ranked & (frame.status != "scored")]
    return next(run.stored.rows(lost.tolist()[:1], "response", "status", "reason"), {})


CHECK = Check(check, "Coverage", "Enough failed, cut-off or unreadable answers to move a rank.", "run")
