"""How often the test for weak slices points at a slice where the model has no weakness, and how often it finds one."""

import numpy as np
from scipy.special import expit

from leaderboard.analysis.statistics import holm
from leaderboard.analysis.weak_slices import against_others

# Questions, slices, other models, and the model's skill in logits.
BOARDS = [(200, 20, 0, 2.5), (200, 20, 1, 0), (1000, 10, 3, 1.5), (1000, 100, 10, 3), (5000, 57, 40, -1)]
RATED = [(80, 8, 1, 1.5), (80, 8, 5, 0), (1000, 10, 3, 1.5), (1000, 10, 3, -1.5)]
DRAWS = 1000


def flagged(
    rng: np.random.Generator,
    questions: int,
    slices: int,
    others: int,
    skill: float,
    weakness: float = 0,
    rated: bool = False,
) -> set[int]:
    """Slices differ in difficulty, if there are other models to show it. Slice 0 has the `weakness`, in logits."""
    slice_of = rng.integers(slices, size=questions)
    hardness = rng.normal(0, 1.2, questions) + rng.normal(0, 1, slices)[slice_of] * bool(others)
    logits = np.r_[skill, rng.normal(0, 1, others)][:, None] - hardness
    logits[0] -= weakness * (slice_of == 0)
    marks = (rng.logistic(size=logits.shape) < logits).astype(float)
    if rated:  # from 1 to 10
        marks = np.rint(9 * expit(logits + rng.normal(0, 0.7, logits.shape))) / 9
    found = against_others(marks[0], marks[1:], slice_of, list(map(str, range(slices))))
    return set(found.index[holm(found.p_value.to_numpy())])


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"{DRAWS:,} simulated boards each")
    for board, rated in [*((each, False) for each in BOARDS), *((each, True) for each in RATED)]:
        alarms = np.mean([bool(flagged(rng, *board, rated=rated)) for _ in range(DRAWS)])
        found = np.mean([0 in flagged(rng, *board, weakness=1.5, rated=rated) for _ in range(DRAWS)])
        print(
            "  {} questions, {} slices, {} other models, skill {}:".format(*board),
            *["ratings,"] * rated,
            end=" ",
        )
        print(f"{alarms:.1%} false alarms; a weakness of 1.5 logits is found in {found:.0%}")


if __name__ == "__main__":
    main()
