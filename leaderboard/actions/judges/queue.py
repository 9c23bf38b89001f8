"""The blind review of a stored random sample, and what it says of the judge's mistakes."""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from leaderboard.actions.rename import former_names
from leaderboard.actions.selection import resolve, select_runs
from leaderboard.analysis.judges.ppi import Share, clustered_share
from leaderboard.analysis.statistics import TIE
from leaderboard.errors import LeaderboardError
from leaderboard.store import reads, reviews, samples
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.reviews import Review
from leaderboard.store.samples import Sample
from leaderboard.view import View

LARGEST = 10_000


@dataclass(frozen=True)
class Queue:
    sample: Sample
    order: dict[int, int]  # the responses that are still stored, each with its run
    reviewed: dict[int, Review]  # the unbroken start of `order` that has been reviewed

    @property
    def drawn_from(self) -> str:
        parts = [
            value if isinstance(value, str) else " + ".join(value) for value in self.sample.filter.values()
        ]
        return ", ".join(parts) or "all runs"

    @property
    def next(self) -> int | None:
        return next((number for number in self.order if number not in self.reviewed), None)

    @property
    def last(self) -> int | None:
        return next(reversed(self.reviewed), None)

    @property
    def decided(self) -> dict[int, float]:
        """The reviewed scores that count, by response id.

        Only a prefix of a random order is itself random: reviews past a gap wait until it is filled.
        """
        scores = {number: review.verdict.score for number, review in self.reviewed.items()}
        return {number: score for number, score in scores.items() if score is not None}


@dataclass(frozen=True)
class Mistakes:
    reviewed: int
    accepted: int  # wrong answers that the judge marked right, or any that it rated too high
    rejected: int  # right answers that it marked wrong, or any that it rated too low
    graded: bool  # whether either gave partial credit
    rate: Share  # the mean distance between its score and the review's


def draw_sample(db: Database, view: View, *, seed: int, size: int) -> Sample:
    check_size(size, seed)
    view = resolve(db, view)
    benchmark = str(view.benchmark)
    chosen = {name: getattr(view, name) for name in ("datasets", "models", "methods", "format", "label")}
    return samples.draw(
        db,
        benchmark,
        select_runs(db, view).run_id.tolist(),
        view.datasets or reads.datasets(db, benchmark),
        seed=seed,
        size=size,
        filter={name: value for name, value in chosen.items() if value},
    )


def check_size(size: int, seed: int) -> None:
    if not 1 <= size <= LARGEST:
        raise LeaderboardError(f"a sample of {size:,} cannot be drawn; choose a size from 1 to {LARGEST:,}")
    if not 0 <= seed < 2**63:
        raise LeaderboardError(f"the seed {seed} cannot be used; choose a whole number from 0 to 2^63 - 1")


@per_revision(size=64)
def queue(db: Database, benchmark: str, name: str) -> Queue:
    known = samples.samples(db, benchmark)
    if name not in known:
        cure = f"choose from: {', '.join(known)}" if known else "draw one on the Judges page"
        raise LeaderboardError(f"{benchmark}: no review sample is named {name!r}; {cure}")
    order, given = samples.remaining(db, known[name]), reviews.sample_verdicts(db, name)
    chosen, names = dict(known[name].filter), former_names(db)
    if "models" in chosen:
        chosen["models"] = [names.get(model, model) for model in chosen["models"]]
    return Queue(
        replace(known[name], filter=chosen),
        order,
        {number: given[number] for number in takewhile(given.__contains__, order)},
    )


def mistakes(db: Database, progress: Queue, grader: str | None) -> Mistakes | None:
    """The grader (None: each run's primary one) against the reviews so far, over all the sample's runs."""
    decided = progress.decided
    graded = samples.graded(db, list(decided), grader)
    if not graded:
        return None
    questions, marked = (np.array(column) for column in zip(*graded.values(), strict=True))
    truth = np.array([decided[number] for number in graded])
    excess, partial = marked - truth, not np.isin([marked, truth], (0, 1)).all()
    rate = clustered_share(np.abs(excess), questions)
    return Mistakes(len(graded), int((excess > TIE).sum()), int((excess < -TIE).sum()), partial, rate)


def queues(db: Database, benchmark: str) -> dict[str, Queue]:
    """A benchmark's review samples by name, the newest first."""
    return {name: queue(db, benchmark, name) for name in samples.samples(db, benchmark)}
