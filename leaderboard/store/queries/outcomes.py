"""How a run's responses came out, without their texts: for robustness, repeated trials and claims."""

from functools import cache

import pandas as pd

from leaderboard.records import Counting
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.verdicts import graded
from leaderboard.text.options import LETTERS, option_index, option_label

_RUNS = 48  # kept in memory: a page reads every run of a board in turn, so a smaller cache would never be hit

# These two tags are for the elementary tasks' checkers, and say nothing about a case.
TAGS = """json_merge_patch(tags, '{"arguments": null, "checker": null, "option_labels": null}')"""


@per_revision(size=100)
def tag_counts(db: Database, benchmark: str) -> pd.DataFrame:
    """For each run and `tag`: its number of `cases`, and the `responses` that carry it."""
    return db.frame(
        f"""
        SELECT run_id, entry.key AS tag, count(DISTINCT entry.value) AS cases, sum(n)::BIGINT AS responses
        FROM (
            SELECT run_id, n, unnest(map_entries({TAGS}::MAP(VARCHAR, VARCHAR))) AS entry FROM (
                SELECT run_id, tags, count(*) AS n FROM responses
                WHERE run_id IN (SELECT run_id FROM runs WHERE benchmark = ?) AND tags IS NOT NULL
                GROUP BY ALL
            )
        ) GROUP BY ALL ORDER BY ALL
        """,
        [benchmark],
    )


@per_revision()
def runs_with_trials(db: Database) -> frozenset[int]:
    found = db.rows("SELECT run_id FROM responses GROUP BY run_id HAVING min(trial) < max(trial)")
    return frozenset(run_id for (run_id,) in found)


@per_revision(size=_RUNS)
def outcomes(db: Database, run_id: int, counting: Counting) -> pd.DataFrame:
    """A run's first attempts. `correct` is the score or NaN, and `tags` is JSON text."""
    frame = db.frame(
        f"""
        SELECT response_id, question_no, dataset, trial, ranked, score AS correct,
            coalesce(status, 'unjudged') AS status, sure IS false AS unsure,
            coalesce({TAGS}::VARCHAR, '{{}}') AS tags
        FROM {_first_attempts(counting)} ORDER BY response_id
        """,
        {"run": run_id},
    )
    return frame.astype({"dataset": "category", "status": "category", "tags": "category"})


@per_revision(size=_RUNS)
def picks(db: Database, run_id: int, counting: Counting) -> pd.DataFrame:
    """By response id: the labels of the `gold` and the `picked` option, missing where there is not just one.

    `options` is a key to the set of options, and `layout` to their order. A verdict that is only right or
    wrong, such as a review, leaves the pick to the last grader that read one.
    """
    frame = db.frame(
        f"""
        SELECT response_id, hash(list_sort(choices)) AS options, hash(choices, gold) AS layout, choices,
            CASE WHEN len(gold) = 1 THEN gold[1] END AS gold,
            CASE WHEN status = 'scored' THEN coalesce(extracted, other) END AS picked
        FROM {_first_attempts(counting)} LEFT JOIN (
            SELECT response_id, arg_max(extracted, verdict_id) AS other FROM verdict_log
            WHERE run_id = $run AND extracted IS NOT NULL GROUP BY response_id
        ) USING (response_id)
        """,
        {"run": run_id},
    ).set_index("response_id")
    choices = [() if options is pd.NA else tuple(options) for options in frame.pop("choices")]
    label = cache(_label)
    for column in ("gold", "picked"):
        frame[column] = pd.array(list(map(label, frame[column], choices)), dtype="str")
    return frame


def _first_attempts(counting: Counting) -> str:
    return f"(FROM {graded('run_id = $run', counting)} WHERE attempt = 0)"


def _label(answer: object, choices: tuple[str, ...]) -> str | None:
    index = option_index(answer, choices or LETTERS) if isinstance(answer, str) else None
    return None if index is None else option_label(index)


@per_revision(size=12)
def trial_counts(db: Database, run_id: int, counting: Counting) -> pd.DataFrame:
    """For each ranked question and variant: its `trials`, how many are `scored`, and how many have full marks."""
    return db.frame(
        f"""
        SELECT question_no, count(*) AS trials, count(score) AS scored, count(*) FILTER (score = 1) AS correct
        FROM (
            SELECT question_no, variant, min(score) AS score FROM {graded("run_id = $run", counting)}
            WHERE ranked GROUP BY question_no, variant, trial
        ) GROUP BY question_no, variant ORDER BY question_no, variant
        """,
        {"run": run_id},
    )


@per_revision(size=512)
def model_versions(db: Database, run_id: int) -> list[str]:
    """The versions that the server or the log named, the commonest first."""
    found = db.rows(
        """
        SELECT usage ->> 'model_version' AS version FROM responses WHERE run_id = ? AND version <> ''
        GROUP BY version ORDER BY count(*) DESC, version
        """,
        [run_id],
    )
    return [version for (version,) in found]


def unreadable(db: Database, run_id: int, counting: Counting) -> dict[int, int]:
    """The question of each ranked reply in which the verdict that counts found no answer."""
    found = f"""
        SELECT response_id, question_no FROM {graded("run_id = $run", counting)}
        WHERE ranked AND response IS NOT NULL AND status = 'no_answer' ORDER BY response_id
    """
    return dict(db.rows(found, {"run": run_id}))
