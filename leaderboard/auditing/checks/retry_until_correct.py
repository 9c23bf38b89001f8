"""Runs that asked again only when the answer was wrong, which lets the gold answer steer the model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from leaderboard.auditing.excerpts import excerpt, marked
from leaderboard.auditing.findings import Check, Field, Finding, Result, Table
from leaderboard.auditing.material import AuditedRun, Evidence

_RARELY = 0.2  # a flagged run retries right answers at no more than this share of its rate for wrong ones
_CHANCE = 0.001  # the p-value below which so few retries after a right answer are no accident

_ATTEMPTS = Table(
    "attempts",
    "First attempt against any attempt",
    "Guessing gains from retries too.",
    [
        Field("run", "Run"),
        Field("attempts", "Attempts", "The most that any question was given."),
        Field("first_attempt", "First attempt"),
        Field("any_attempt", "Any attempt"),
        Field("guessing", "Guessing", "A random choice at each attempt. Open questions have none."),
        Field("elimination", "Guessing without repeats", "A random choice among those not yet tried."),
    ],
)


def check(evidence: Evidence) -> Result:
    result, rows = Result(), []
    for run in evidence.each_run():
        repeats, found = evidence.from_run(run, _inspect)
        result.extent.add_run(
            run, repeats, "Retries show only in a run that records several scored attempts or trials."
        )
        if found:
            result.add(found[0])
            rows.append(found[1])
    result.tables["attempts"] = pd.DataFrame(rows)
    return result


def _inspect(run: AuditedRun) -> tuple[bool, tuple[Finding, dict[str, Any]] | None]:
    """Whether the run repeats any question; and if that follows the verdicts, its finding and its figures."""
    order = ["question_no", "variant", "trial", "attempt"]
    if not run.stored.arrays("repeated")[-1].any():
        return False, None
    frame = run.stored.frame(*order, "ranked", "score", "status", "options")
    if frame.score.isna().all():
        return False, None
    # Partial credit stays in its chain of tries, as one that was not yet right.
    frame = frame.assign(correct=frame.score == 1).dropna(subset="score").sort_values(order)
    # Retries are sometimes recorded as trials.
    unit = "attempt" if frame.attempt.any() else "trial"
    chain = frame.groupby(["question_no", "variant", *(["trial"] if unit == "attempt" else [])]).ngroup()
    step, went_on = chain.groupby(chain).cumcount(), chain.duplicated(keep="last")
    frame = frame.assign(chain=chain, step=step, went_on=went_on)
    if not _follows_verdicts(frame, declared=unit == "attempt"):
        return True, None
    row = _measures(run, frame)
    return True, (_finding(run, frame, row, unit), row)


def _follows_verdicts(frame: pd.DataFrame, *, declared: bool) -> bool:
    """Asking again after a failed call or an unreadable reply needs no gold answer, so those do not count."""
    could = frame[(frame.status == "scored") & (frame.step < frame.step.max())]
    right, wrong = could.went_on[could.correct], could.went_on[~could.correct]
    if not wrong.any():
        return False
    if declared and len(right) and not right.any():
        return True
    if not len(right) or right.mean() > _RARELY * wrong.mean():
        return False
    # The chance of so few repeats after a right answer, were repeats blind to the verdict.
    return bool(betainc(wrong.sum(), right.sum() + 1, len(wrong) / len(could)) < _CHANCE)


def _measures(run: AuditedRun, frame: pd.DataFrame) -> dict[str, Any]:
    chains = frame.groupby("chain").agg(
        question_no=("question_no", "first"),
        first_attempt=("correct", "first"),
        any_attempt=("correct", "any"),
        options=("options", "max"),
    )
    most = int(frame.step.max()) + 1
    chance = 1 / chains.options.where(chains.options > 0)
    chains = chains.assign(guessing=1 - (1 - chance) ** most, elimination=np.minimum(1, most * chance))
    means = 100 * chains.groupby("question_no").mean().mean()
    scores = {name: means[name] for name in ("first_attempt", "any_attempt", "guessing", "elimination")}
    return {"run_id": run.id, "run": str(run.key), "attempts": most, **scores}


def _finding(run: AuditedRun, frame: pd.DataFrame, row: dict[str, Any], unit: str) -> Finding:
    after = frame.went_on.groupby(frame.correct).sum()
    detail = (
        f"It was asked again after {after.get(False, 0):,} wrong and {after.get(True, 0):,} right answers. "
        f"The first {unit} scores {row['first_attempt']:.1f}%, and any of up to {row['attempts']} scores "
        f"{row['any_attempt']:.1f}%."
    )
    if not np.isnan(row["guessing"]):
        detail += f" Guessing as often would reach {row['guessing']:.1f}%,"
        detail += f" or {row['elimination']:.1f}% if no guess came twice."
    counted = frame.ranked[frame.step > 0].any()
    detail += " The retries count on the board." if counted else " The board counts first attempts only."
    longest = frame.chain[frame.sort_values(["correct", "step"]).query("step > 0").index[-1]]
    ids = frame.response_id[frame.chain == longest].tolist()[-6:]
    shown = []
    for reply in run.stored.rows(ids, unit, "correct", "response"):
        title = f"{unit.capitalize()} {reply[unit]}: {'right' if reply['correct'] else 'wrong'}"
        shown.append((marked if reply["correct"] else excerpt)(title, reply["response"] or ""))
    return Finding("high", detail, None, shown, [run], ids[-1], "retried until correct")


CHECK = Check(check, "Retries", "Attempts that go on only after a wrong answer.", "run", [_ATTEMPTS])
