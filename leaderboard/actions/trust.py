"""The Python functions behind `leaderboard judges` and `leaderboard claims`."""

from collections.abc import Sequence
from typing import Literal, Unpack

import pandas as pd

from leaderboard.actions.selection import resolve
from leaderboard.analysis.claims import causes, leads, reproductions
from leaderboard.analysis.judges import agreement, correction, queue, shifts
from leaderboard.analysis.judges.agreement import Breakdown
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.paths import Location
from leaderboard.records import REVIEW
from leaderboard.store import samples
from leaderboard.store.database import Database
from leaderboard.view import Filters, View, view_of

Report = Literal["agreement", "disagreements", "ranking", "gap", "corrected"]

_VIEWS = {"disagreements": agreement.disagreements, "ranking": shifts.ranking, "gap": shifts.gaps}
_INTERNAL = ["run_id", "response_id", "question_no", "selection"]


def judges(
    *,
    db: Location | None = None,
    reference: str | None = None,
    show: Report = "agreement",
    by: Breakdown | Sequence[Breakdown] | None = None,
    sample: str | None = None,
    size: int | None = None,
    seed: int = 0,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Graders against each other: every pair, or those that `grader` and `reference` leave.

    `show="corrected"` uses the stored review `sample` (default: the newest); or, given a `size`, that many
    random verdicts of the reference on each run.
    """
    check_names("view", [show], ["agreement", *_VIEWS, "corrected"])
    if by and show != "agreement":
        raise LeaderboardError(f"--by breaks down the agreement, not --show {show}; leave one of them out")
    if (sample or size is not None) and show != "corrected":
        raise LeaderboardError("--sample and --size go with --show corrected")
    if filters.get("unscored") == "wrong" and show not in ("ranking", "gap"):
        raise LeaderboardError("--unscored wrong changes a score, so it goes with --show ranking or gap")
    database = Database(db)
    selection = resolve(database, view_of(filters))
    if show == "corrected" and size is None:
        return _public(_by_review(database, selection, reference, sample))
    if sample:
        raise LeaderboardError(
            "--sample names a stored review sample and --size draws a new one; give only one"
        )
    pairs = agreement.grader_pairs(database, selection, reference)
    if show == "agreement":
        return agreement.agreement(database, selection, pairs, [by] if isinstance(by, str) else by or ())
    if REVIEW not in (reference, selection.grader):
        pairs = [pair for pair in pairs if REVIEW not in pair] or pairs
    if not pairs:
        raise LeaderboardError("no selected run has been graded twice; add a grader with `leaderboard grade`")
    if size is None:
        frames = [_VIEWS[show](database, selection, pair) for pair in pairs]
    else:
        frames = [correction.by_reference(database, selection, pair, size=size, seed=seed) for pair in pairs]
    return _public(pd.concat(frames, ignore_index=True))


def claims(
    a: str | None = None, b: str | None = None, *, db: Location | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """Each reported figure beside its reproductions; or, given two models, A's lead over B.

    Without `average`, runs are averaged as the figure's source did.
    """
    average = filters.pop("average", None)
    database, selection = Database(db), view_of(filters)
    if average:
        check_names("average", [average], ["macro", "micro"])
    if a is not None and b is not None:
        return leads.leads(database, selection, a, b, average)
    if a is not None or b is not None:
        raise LeaderboardError(f"{a or b}: name a second model to compare it with, or use --model")
    rows = reproductions.claims(database, selection, average)
    return _public(causes.with_causes(database, rows))


def _by_review(db: Database, selection: View, reference: str | None, sample: str | None) -> pd.DataFrame:
    benchmark = str(selection.benchmark)
    if reference not in (None, REVIEW):
        raise LeaderboardError(f"say with --size how many of {reference}'s verdicts to sample on each run")
    name = sample or next(iter(samples.samples(db, benchmark)), None)
    if name is None:
        raise LeaderboardError(
            f"{benchmark}: no random sample has been reviewed; draw one on the Judges page, "
            "or sample another grader's verdicts with --size"
        )
    progress = queue.queue(db, benchmark, name)
    frame = correction.by_review(db, selection, progress).assign(sample=name)
    frame.attrs["mistakes"] = queue.mistakes(db, progress, selection.grader)
    return frame


def _public(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns=_INTERNAL, errors="ignore")
