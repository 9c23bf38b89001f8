"""Give stored runs another metric or scale. The new verdicts are added to the log, so the change can be taken back."""

import json

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError, option
from leaderboard.records import SOURCE
from leaderboard.scales import NO_SCALE, SHARE, Scale
from leaderboard.store.database import reserve
from leaderboard.store.rows import RUN_KEY, to_json
from leaderboard.store.verdicts import latest

_OWN_CLAIMS = (
    f"with_run AND dataset = $dataset AND ({RUN_KEY}) IN (SELECT ({RUN_KEY}) FROM runs WHERE run_id = $run)"
)


def switch_metric(connection: DuckDBPyConnection, run_id: int, dataset: str, old: str, new: str) -> bool:
    """Make another of a log's metrics the run's `source` on one dataset. Returns whether the run has that metric."""
    if not _select(connection, run_id, dataset, f"{SOURCE}:{new}"):
        return False
    _append(connection, SOURCE)
    [(text,)] = connection.execute("SELECT settings FROM runs WHERE run_id = ?", [run_id]).fetchall()
    settings = json.loads(text)
    settings[dataset]["metric"] = new
    connection.execute("UPDATE runs SET settings = ? WHERE run_id = ?", [to_json(settings), run_id])
    own = {"run": run_id, "dataset": dataset, "old": f"{SOURCE}:{old}"}
    # An import under the old metric may have left its figure under both names.
    connection.execute(f"DELETE FROM claims WHERE metric = $old AND {_OWN_CLAIMS}", own)
    connection.execute(
        f"""
        UPDATE claims SET metric = if(metric = 'accuracy', $old, 'accuracy')
        WHERE metric IN ('accuracy', $new) AND {_OWN_CLAIMS}
        """,
        own | {"new": f"{SOURCE}:{new}"},
    )
    return True


def rescale(
    connection: DuckDBPyConnection, run_id: int, dataset: str, grader: str, scale: Scale, *, keep_stated: bool
) -> bool:
    """Score a source's values on another scale. Returns whether a verdict changed.

    With `keep_stated`, verdicts that have a scale stay as they are. So do those that a threshold gave.
    """
    written = None if scale == SHARE else str(scale)
    if _select(connection, run_id, dataset, f"{grader}:graded") or not _select(
        connection, run_id, dataset, grader
    ):
        return False
    [(amount, low, high, before)] = (
        connection.execute(
            """
        CREATE OR REPLACE TEMP TABLE chosen AS FROM (
            SELECT *, coalesce(
                round(ends[1] + score * (ends[2] - ends[1]), 9),
                try_cast(regexp_extract(reason, ' is (\\S+)' || $unknown, 1) AS DOUBLE)
            ) AS value FROM (SELECT *, string_split(coalesce(scale, '0:1'), ':')::DOUBLE[] AS ends FROM chosen)
        ) WHERE value IS NOT NULL AND if($keep, scale IS NULL, true)
            AND (scale IS DISTINCT FROM $scale OR score IS NULL)
        """,
            {"unknown": NO_SCALE, "keep": keep_stated, "scale": written},
        )
        .execute("SELECT count(*), min(value), max(value), min(coalesce(scale, '0:1')) FROM chosen")
        .fetchall()
    )
    if not amount:
        return False
    if outside := [value for value in (low, high) if not (scale.holds(value) or scale.is_failure(value))]:
        if keep_stated:
            return False
        raise LeaderboardError(
            f"{dataset} has the value {outside[0]:g}, outside the scale {scale.words}; widen {option('scale')}"
        )
    connection.execute(
        """
        CREATE OR REPLACE TEMP TABLE chosen AS SELECT * EXCLUDE (ends, value, earned) REPLACE (
            earned AS score, if(earned IN (0, 1), earned = 1, NULL) AS correct, $scale::VARCHAR AS scale,
            CASE WHEN earned IS NULL THEN 'error' WHEN earned = score THEN status ELSE 'scored' END AS status,
            printf('The source''s value is %g, on a scale %s.', value, $words) AS reason
        ) FROM (
            SELECT *, if(value BETWEEN least($worst, $best) AND greatest($worst, $best),
                abs((value - $worst) / ($best - $worst)), NULL) AS earned FROM chosen
        )
        """,
        {"scale": written, "words": scale.words, "worst": scale.worst, "best": scale.best},
    )
    _append(connection, grader)
    if grader == SOURCE:  # the log's own figure is kept from 0 to 100, and so moves with the scale
        old = Scale.parse(before)
        connection.execute(
            f"UPDATE claims SET value = $zero + value * $slope WHERE metric = 'accuracy' AND {_OWN_CLAIMS}",
            {
                "run": run_id,
                "dataset": dataset,
                "zero": 100 * (old.worst - scale.worst) / scale.span,
                "slope": old.span / scale.span,
            },
        )
    return True


def _select(connection: DuckDBPyConnection, run_id: int, dataset: str, grader: str) -> int:
    """Put a grader's latest verdicts on a run's dataset into the table `chosen`, and count them."""
    [(amount,)] = connection.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE chosen AS FROM {latest("run_id = $run AND grader = $grader")}
        SEMI JOIN (FROM responses WHERE run_id = $run AND dataset = $dataset) USING (response_id)
        """,
        {"run": run_id, "dataset": dataset, "grader": grader},
    ).fetchall()
    return int(amount)


def _append(connection: DuckDBPyConnection, grader: str) -> None:
    """Add the verdicts in `chosen` to the log, as this grader's."""
    [(amount,)] = connection.execute("SELECT count(*) FROM chosen").fetchall()
    connection.execute(
        """
        INSERT INTO verdict_log BY NAME
        SELECT * REPLACE (? + row_number() OVER (ORDER BY verdict_id) - 1 AS verdict_id, ? AS grader) FROM chosen
        """,
        [reserve(connection, "verdict", amount), grader],
    )
