"""The audit's result in words."""

import numpy as np
import pandas as pd

from leaderboard.auditing.findings import SEVERITIES
from leaderboard.records import RunKey
from leaderboard.text import count

CONTAMINATION = "Contamination of training data is not checked: it cannot be seen in results."


def in_words(checks: pd.DataFrame) -> str:
    """The audit's answer, from `Report.checks`."""
    totals = {severity: int(checks[severity].sum()) for severity in SEVERITIES}
    ran = int((checks.status != "not checked").sum())
    found = ", ".join(f"{number:,} {severity}" for severity, number in totals.items() if number)
    opening = f"{count(sum(totals.values()), 'finding')} ({found})" if found else "No findings"
    partly = int((checks.status == "partly checked").sum())
    gaps = f" {count(partly, 'check')} found nothing, but could be made only in part." if partly else ""
    if ran == len(checks):
        return f"{opening} from all {ran} checks.{gaps}"
    return f"{opening} from {count(ran, 'check')}; {len(checks) - ran} could not run for lack of data.{gaps}"


def varied(findings: pd.DataFrame) -> pd.DataFrame:
    """The worst first, with the checks in turn, so that thousands from one do not bury the others."""
    turn = findings.groupby(["severity", "check"]).cumcount()
    return findings.iloc[np.lexsort((turn, findings.severity.map(SEVERITIES.index)))]


def whose(findings: pd.DataFrame) -> list[str | None]:
    """The run, or the number of runs, that each finding is about."""
    named = findings[["runs", "model", "format", "method", "label"]].fillna("").to_numpy().tolist()
    return [_runs(runs, RunKey("", *key)) if runs else None for runs, *key in named]


def _runs(number: int, key: RunKey) -> str:
    return str(key) if number == 1 else f"{number} runs" + (f" of {key.model}" if key.model else "")
