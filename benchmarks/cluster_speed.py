"""A filter change at ten million results, with and without clusters, against another checkout of the project.

    python -m benchmarks.cluster_speed PATH_OF_THE_OTHER_CHECKOUT

The matrix of scores is built directly, so no import and no query is timed. Each side runs in a process of its own,
and they take turns. The other checkout is not told of the clusters.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from leaderboard.analysis import board
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.store.tallies import COUNTS
from leaderboard.view import View

MODELS, QUESTIONS, DATASETS, TURNS = 100, 50_000, 10, 3  # each model has a run in each format
# The questions to a cluster, and the share of calls that fail.
CASES = {"no clusters": (1, 0), "4 to a cluster": (4, 0), "10 to a cluster, 0.1% unscored": (10, 0.001)}


def generated(size: int, failures: float) -> Scores:
    rng, numbers = np.random.default_rng(0), np.arange(QUESTIONS)
    runs = pd.DataFrame(dict.fromkeys(board.RUN_COLUMNS, "") | {"run_id": range(2 * MODELS)}).assign(
        model=lambda runs: (runs.run_id // 2).astype(str),
        format=["mcq", "open"] * MODELS,
        parts=pd.Series([()] * 2 * MODELS),
    )
    questions = pd.DataFrame(
        {"question_no": numbers, "dataset": (numbers * DATASETS // QUESTIONS).astype(str)}
    )
    shape, skill = (len(runs), QUESTIONS), rng.uniform(0.3, 0.8, (len(runs), 1))
    scored = (rng.random(shape, np.float32) >= failures).astype(np.uint8)
    counts = {name: np.zeros(shape, np.uint8) for name in COUNTS} | {
        "responses": np.ones(shape, np.uint8),
        "scored": scored,
        "counted": scored,
        "correct": scored * (rng.random(shape, np.float32) < skill),
    }
    return Scores(runs, questions.assign(cluster=numbers // size) if size > 1 else questions, counts, {}, {})


def timings(scores: Scores) -> dict[str, float]:
    """Median CPU seconds. Each filter is new: it leaves out another dataset, or keeps another half of the passages."""

    def seconds(datasets: list[str], keep: np.ndarray | None = None) -> float:
        start, view = time.process_time(), View("", datasets, format="open", average="macro")
        board.rank(Scope(view, scores if keep is None else scores.among(keep), {}, NotImplemented))
        return time.process_time() - start

    seconds(names := scores.datasets)  # builds the sums
    halves = [(np.arange(QUESTIONS) // 20 + start) % 4 < 2 for start in range(4)]
    return {
        "datasets": median(seconds([name for name in names if name != out]) for out in names),
        "a tag": median(seconds(names, keep) for keep in halves),
    }


def _in_checkout(folder: Path, case: str) -> dict[str, float]:
    variables = os.environ | {"PYTHONPATH": str(folder), "OPENBLAS_NUM_THREADS": "1"}
    found: dict[str, float] = json.loads(
        subprocess.check_output([sys.executable, __file__, case], env=variables)
    )
    return found


def main(other: Path) -> None:
    for case in CASES:
        turns = [
            [_in_checkout(folder, case) for folder in (Path(__file__).parents[1], other)]
            for _ in range(TURNS)
        ]
        for kind in turns[0][0]:
            ours, theirs = (median(turn[side][kind] for turn in turns) for side in (0, 1))
            print(
                f"{case}, by {kind}: {1000 * ours:.0f} ms against {1000 * theirs:.0f} ms: {ours / theirs:.2f} times"
            )


if __name__ == "__main__":
    if sys.argv[1] in CASES:
        print(json.dumps(timings(generated(*CASES[sys.argv[1]]))))
    else:
        main(Path(sys.argv[1]))
