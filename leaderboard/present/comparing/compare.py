"""`leaderboard.compare`. It stands above `actions/` because its result holds sentences and Markdown."""

from typing import Unpack, get_args

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.compare import Comparison, compared
from leaderboard.actions.scope import open_scope
from leaderboard.analysis.gate import FailOn
from leaderboard.errors import LeaderboardError, option
from leaderboard.paths import Location
from leaderboard.present import protocols
from leaderboard.present.comparing import gate, pull_request
from leaderboard.view import Filters


def compare(
    a: str,
    b: str,
    *,
    db: Location | None = None,
    fail_on: FailOn | None = None,
    margin: float | None = None,
    markdown: bool = False,
    no_text: bool = False,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Compare A with B. Each is a model's name, with `:format`, `:method` or `:label` if it has several runs.

    `cost_a`, `seconds_b` and the like are means for one response, on the questions that both have scored.

    With `fail_on`, `margin` or `markdown`, A is gated as the new run against B. A failure raises nothing: read
    `passed` and `reasons`. With `markdown`, the column of that name is the summary for a pull request.
    """
    if fail_on not in (None, *get_args(FailOn)):
        raise LeaderboardError(f"{option('fail_on')} {fail_on}: choose regression or unproven")
    scope = open_scope(db, filters, joined=True)
    found = compared(
        Database(db), scope, a, b, fail_on=fail_on, gated=markdown, margin=margin, with_text=not no_text
    )
    return as_frame(Database(db), found, markdown)


def as_frame(db: Database, found: Comparison, markdown: bool) -> pd.DataFrame:
    row = found.row.assign(
        differences=" ".join(protocols.sentences(found.differences, found.names, with_text=found.with_text))
    )
    if found.gate is None:
        return row
    failures = found.gate.failures
    row = row.assign(
        passed=found.gate.passed,
        regression=bool(failures),
        verdict=found.gate.verdict,
        lost_coverage=any(failure.kind != "score" for failure in failures),
        reasons=" ".join(gate.reasons(found, found.gate)),
        margin=found.gate.margin,
    )
    return row.assign(markdown=pull_request.summary(db, found, found.gate)) if markdown else row
