"""Which scale a metric is on, from its name and what the user says."""

import re
from collections.abc import Collection

from leaderboard.errors import option
from leaderboard.formats.files.rows import fold
from leaderboard.scales import Scale

GRADED = "graded"  # ends the name of the grader that keeps the values which a threshold was applied to
_LOWER = re.compile(
    r"toxic|perplexity|bits_per|error_rate|(?<![a-z])([wcmt]er|loss|brier|distance|mae|r?mse|ece|ppl)(?![a-z])"
)
_HIGHER = re.compile(
    r"acc|match|pass|correct|score|bleu|rouge|meteor|chrf|rating|quality|reward|success|resolved|precision|recall"
    r"|similar|equiv|maj|(?<![a-z])(q?em|f1|mc[12c])(?![a-z])"
)
_INVERTED = re.compile(r"^(non|not|no|inverse|neg|1|one_minus)_|nontoxic|detox")


def lower_is_better(metric: str) -> bool:
    return bool(_LOWER.search(fold(metric)) and not _INVERTED.search(fold(metric)))


def higher_is_better(metric: str) -> bool:
    return bool(_HIGHER.search(fold(metric)) or _INVERTED.search(fold(metric))) and not lower_is_better(
        metric
    )


def facing(scale: Scale, lower: bool) -> Scale:
    """The scale, turned so that lower is better if `lower` is true, whichever way round it was written."""
    return Scale(max(scale), min(scale)) if lower else scale


def scale_cure(values: Collection[float]) -> str:
    """What to do about values outside 0 to 1. The values do not show their scale, so none is suggested."""
    return (
        f"the values run from {min(values):g} to {max(values):g}, "
        f"so pass {option('scale')} WORST:BEST with the worst and the best that are possible"
    )
