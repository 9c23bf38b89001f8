"""All pairs at once give the figures of each pair by itself, on seeded random runs of every kind."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from leaderboard.analysis import paired
from leaderboard.analysis.groups import Group
from leaderboard.analysis.joining import with_joined_rows
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Scores
from leaderboard.view import View

SIZES = {"a": 40, "b": 40, "c": 25, "d": 1}
KINDS = [
    "trials",
    "credit",
    "scales",
    "groups",
    "clusters",
    "joined",
    "unscored",
    "formats",
    "twins",
    "apart",
]


def random_scope(kinds, seed=0, average="macro", size=8, sizes=SIZES):
    rng, datasets = np.random.default_rng(seed), np.repeat(list(sizes), list(sizes.values()))
    questions, shape = pd.DataFrame({"dataset": datasets, "stem_key": 0}), (size, len(datasets))
    runs = pd.DataFrame({"run_id": range(size), "model": list(map(str, range(size))), "format": "open"})
    runs = runs.assign(method="plain", label="", grader="", benchmark="made", name=runs.model)
    for name, empty in {"parts": (), "graders": [], "scales": {}, "lacks": {}}.items():
        runs[name] = [empty] * size
    responses = rng.integers(1, 4, shape) if "trials" in kinds else np.ones(shape, int)
    if "formats" in kinds or "twins" in kinds:
        runs.loc[::2, "format"] = "mcq"
    if "twins" in kinds:  # b is a's open copy, and the last two runs have some of both
        questions.loc[datasets < "c", "stem_key"] = 1 + np.r_[: sizes["a"], rng.permutation(sizes["b"])]
        responses[:-2:2, datasets == "b"] = responses[1:-2:2, datasets == "a"] = 0
        responses[-2:] *= rng.random((2, shape[1])) < 0.6
    if "joined" in kinds:
        runs.loc[2, ["model", "method"]] = "0", "other"
        responses[0, datasets == "c"] = responses[2, datasets != "c"] = 0
    if "apart" in kinds:
        responses[3, datasets != "c"] = responses[4, datasets == "c"] = responses[5] = 0
    if "clusters" in kinds:
        questions["cluster"] = np.where(datasets == "c", -1 - questions.index, rng.integers(9, size=shape[1]))
    if "scales" in kinds:
        some = [dict.fromkeys(sizes, scale) for scale in ("1..10", "1..10", "5..0", "5..0")] + [
            {"c": "1..10"}
        ]
        runs["scales"] = some + [{}] * (size - len(some))
    counted = rng.binomial(responses, 0.85) if "unscored" in kinds else responses
    correct = rng.binomial(counted, rng.uniform(0.2, 0.9, (size, 1)))
    credit = np.zeros(shape)
    if "credit" in kinds:  # the last runs only in c, so that some of their pairs have the exact test
        credit = (counted - correct) * rng.random(shape)
        credit[size // 2 :, datasets != "c"] = 0
    counts = dict.fromkeys(["error", "options"], 0 * counted)
    counts |= {"responses": responses, "scored": counted, "counted": counted}
    counts |= {"correct": correct, "credit": credit}
    groups = dict.fromkeys("bc", Group("both", ["macro", "micro"][seed % 2])) if "groups" in kinds else {}
    scores = with_joined_rows(Scores(runs, questions, counts, {}, groups))
    assert len(scores.runs) == size + ("joined" in kinds)
    return Scope(View(average=average), scores, {}, None)


@pytest.mark.parametrize("average", ["macro", "micro"])
@pytest.mark.parametrize(
    "kinds",
    [[], *([kind] for kind in KINDS), ["credit", "apart"], ["scales", "apart"], ["twins", "clusters"], KINDS],
    ids="+".join,
)
def test_every_pair_has_the_figures_of_that_pair_alone(kinds, average):
    for seed, datasets in enumerate([None, None, ["b", "d"]]):
        scope = random_scope(kinds, seed, average).selecting(datasets=datasets)
        rows = np.random.default_rng(seed).permutation(len(scope.scores.runs)).tolist()
        found, pairs = paired.every_pair(scope, rows), list(combinations(rows, 2))
        expected = paired.overall(scope, pairs).assign(a=[a for a, _ in pairs], b=[b for _, b in pairs])
        pd.testing.assert_frame_equal(found, expected[found.columns], rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("rows", [[], [3]])
def test_fewer_than_two_runs_make_no_pair(rows):
    scope = random_scope(["clusters"])
    found = paired.every_pair(scope, rows)
    assert found.empty
    assert list(found) == list(paired.every_pair(scope, [0, 1]))
