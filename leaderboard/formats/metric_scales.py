"""Which scale a metric is on, from its name and what the user says."""

import re

from leaderboard.errors import option
from leaderboard.formats.files.rows import fold
from leaderboard.scales import Scale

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


def scale_cure(value: float, lower: bool) -> str:
    """The option to pass for a value outside 0 to 1, with an example that would hold it."""
    top = next((top for top in (5, 10, 100) if abs(value) <= top), abs(value))
    example = facing(Scale(-top if value < 0 else 1 if 1 < value <= 10 and not lower else 0, top), lower)
    return f"pass {option('scale')} with the worst and the best possible value, such as {example}"
