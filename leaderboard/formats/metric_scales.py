"""Which scale a metric is on, from its name and what the user says."""

import re
from collections.abc import Collection

from leaderboard.errors import option
from leaderboard.formats.files.rows import fold
from leaderboard.scales import FAILED, Scale

GRADED = "graded"  # ends the name of the grader that keeps the values which a threshold was applied to
_LOWER = re.compile(
    r"toxic|perplexity|bits_per|error_rate|(?<![a-z])([wcmt]er|loss|brier|distance|mae|r?mse|ece|ppl)(?![a-z])"
)
_INVERTED = re.compile(r"^(non|not|no|inverse|neg|1|one_minus)_|nontoxic|detox")


def lower_is_better(metric: str) -> bool:
    return bool(_LOWER.search(fold(metric)) and not _INVERTED.search(fold(metric)))


def facing(scale: Scale, lower: bool) -> Scale:
    """An error rate stays one, whichever way round its scale was written."""
    return Scale(max(scale), min(scale)) if lower else scale


def likely_scale(values: Collection[float], lower: bool) -> Scale:
    """A usual scale that holds the values, apart from those that mark a failed call."""
    marks = set(values) if set(values) <= {FAILED, 1} else set(values) - {FAILED}
    low, farthest = min(marks), max(map(abs, marks))
    tops = (5, 10, 100) if low > 0 else (1, 2, 3, 5, 10, 100)
    top = next((top for top in tops if farthest <= top), farthest)
    return facing(Scale(-top if low < 0 else 1 if low >= 1 and top <= 10 and not lower else 0, top), lower)


def scale_cure(values: Collection[float], lower: bool) -> str:
    """The option to pass for values outside 0 to 1, with an example that would hold them."""
    return f"pass {option('scale')} with the worst and the best possible value, such as {likely_scale(values, lower)}"
