"""The runs of `run osq-bench`, among the Open-LLM-Leaderboard's published models."""

import json

import pandas as pd

from leaderboard.analysis.claims import boards
from leaderboard.analysis.claims.standing import Standing, standing
from leaderboard.analysis.scope import Scope
from leaderboard.formats.published.open_llm import BENCHMARK
from leaderboard.protocols import QUESTIONS_FROM


def among_published(scope: Scope, figures: pd.DataFrame) -> Standing | None:
    """The standing of the selected runs that were asked these questions here. None where there is no such run."""
    if scope.benchmark != BENCHMARK or scope.view.tags:  # no figure is published for a slice
        return None
    runs = scope.apart.runs
    own = runs.run_id[[QUESTIONS_FROM in json.loads(settings) for settings in runs.settings]]
    if own.empty:
        return None
    rows = boards.board(figures, BENCHMARK)
    return standing(scope, own, rows[rows.format == "open"])
