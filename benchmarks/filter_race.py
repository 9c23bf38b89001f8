"""Time a change of filter, ours against a baseline's."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from numpy.typing import ArrayLike

from benchmarks import generated

Job = Callable[[list[str]], ArrayLike]  # from the chosen datasets to figures
DATASETS = [f"dataset-{number}" for number in range(generated.DATASETS)]


def race(ours: Job, theirs: Job, *, filters: int = 7, tolerance: float = 1e-7) -> str:
    """Each filter leaves out another dataset, so no result is seen twice. The two must agree."""
    ours(DATASETS)  # builds the matrices
    seconds: tuple[list[float], list[float]] = ([], [])
    for left_out in DATASETS[:filters]:
        results = []
        for job, taken in zip((ours, theirs), seconds, strict=True):
            start = time.process_time()
            results.append(np.asarray(job([name for name in DATASETS if name != left_out])))
            taken.append(time.process_time() - start)
        np.testing.assert_allclose(results[0], results[1], rtol=tolerance, atol=1e-9)
    fast, slow = map(median, seconds)
    return f"{1000 * fast:.1f} ms against {1000 * slow:.0f} ms of CPU time: {slow / fast:.0f} times faster"
