"""Any two runs, paired; and what each prompting method is worth."""

from dataclasses import replace
from typing import Any

import pandas as pd

from leaderboard.actions.selection import resolve, select_runs
from leaderboard.analysis.board import rank
from leaderboard.analysis.paired import each_dataset, measure, pair_sums
from leaderboard.analysis.scores import Scores, scores_for
from leaderboard.analysis.statistics import ALPHA
from leaderboard.errors import LeaderboardError
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View

_MEASURES = ["difference", "low", "high", "se", "p_value", "wins", "losses", "pairs"]
_PLAIN_METHODS = ("zero-shot", "zero_shot", "direct")


def run_name(run: Any) -> str:
    """The name that `find_run` reads: MODEL:FORMAT:METHOD, and :LABEL where there is one."""
    return ":".join(filter(None, (run.model, run.format, run.method, run.label)))


def find_run(db: Database, selection: View, name: str) -> int:
    """The one selected run that a model's name, with any of `:format`, `:method` and `:label`, stands for."""
    runs = list(select_runs(db, selection).itertuples())
    found = (
        [run for run in runs if run.model == name]
        or [run for run in runs if run_name(run) == name]
        or [run for run in runs if _fits(run, name)]
    )
    if len(found) == 1:
        return int(str(found[0].run_id))
    choices = ", ".join(map(run_name, (found or runs)[:30])) or "none is left by the filters"
    if found:
        raise LeaderboardError(
            f"{name} names {len(found)} runs; add --format and --method, or write one of: {choices}"
        )
    raise LeaderboardError(f"no run is named {name!r}; choose from: {choices}")


def compare(db: Database, selection: View, run_a: int, run_b: int) -> pd.DataFrame:
    """One row: A minus B. `wins` and `losses` count the questions on which A did better and worse."""
    scores, pair = _pair(db, selection, run_a, run_b)
    found = measure(pair_sums(scores, [pair], scores.counted(selection)), selection.average)
    a, b = (run_name(scores.runs.loc[row]) for row in pair)
    return pd.DataFrame({"a": [a], "b": [b], **_columns(found)})


def dataset_differences(db: Database, selection: View, run_a: int, run_b: int) -> pd.DataFrame:
    scores, pair = _pair(db, selection, run_a, run_b)
    shown = scores.shown(selection)
    found = measure(each_dataset(pair_sums(scores, [pair], shown)), "micro")
    frame = pd.DataFrame({"dataset": [scores.datasets[place] for place in shown], **_columns(found)})
    return frame[frame.pairs > 0].sort_values("difference", ascending=False, ignore_index=True)


def in_words(result: Any, a: str, b: str) -> str:
    """A row of `compare` as a sentence."""
    if not result.pairs:
        return f"{a} and {b} have no scored question in common."
    ahead, behind = (a, b) if result.difference >= 0 else (b, a)
    evidence = f"{p_text(result.p_value)} on {count(int(result.pairs), 'shared question')}"
    if abs(result.difference) < 1e-9:
        return f"{a} and {b} score the same ({evidence})."
    verdict = "is more than noise" if result.p_value <= ALPHA else "cannot be told from noise"
    return f"{ahead} leads {behind} by {abs(result.difference):.1f} points, which {verdict} ({evidence})."


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2f}" if p >= 0.1 else f"p = {p:.3f}"


def method_grid(db: Database, selection: View, baseline: str | None = None) -> pd.DataFrame:
    """`rank`'s rows, each with its paired `difference` from the same model's run under the baseline method."""
    selection = resolve(db, replace(selection, methods=None))
    board, scores = rank(db, selection), scores_for(db, selection)
    baseline = baseline or default_method(board)
    same = ["model", "format", "label"]
    base = board[board.method == baseline][[*same, "run_id"]].rename(columns={"run_id": "base_run"})
    pairs = board[board.method != baseline][[*same, "run_id"]].merge(base, on=same)[["run_id", "base_run"]]
    effects = pairs.assign(difference=float("nan"), p_value=float("nan"))
    if len(pairs):
        rows = pd.Index(scores.runs.run_id)
        places = list(zip(rows.get_indexer(pairs.run_id), rows.get_indexer(pairs.base_run), strict=True))
        found = measure(pair_sums(scores, places, scores.counted(selection)), selection.average)
        effects = pairs.assign(difference=found["difference"], p_value=found["p_value"])
    grid = board.merge(effects, on="run_id", how="left")
    return grid.assign(baseline=baseline, significant=grid.p_value <= ALPHA)


def default_method(runs: pd.DataFrame) -> str:
    """The method that most models share. A tie goes to the plainest, then to the one stored first."""
    ranked = sorted(
        (-group.model.nunique(), method not in _PLAIN_METHODS, group.run_id.min(), str(method))
        for method, group in runs.groupby("method")
    )
    return ranked[0][-1] if ranked else ""


def _fits(run: Any, name: str) -> bool:
    prefix = f"{run.model}:"
    return name.startswith(prefix) and set(name[len(prefix) :].split(":")) <= {
        run.format,
        run.method,
        run.label,
    }


def _pair(db: Database, selection: View, run_a: int, run_b: int) -> tuple[Scores, tuple[int, int]]:
    scores = scores_for(db, resolve(db, selection))
    a, b = pd.Index(scores.runs.run_id).get_indexer(pd.Index([run_a, run_b]))
    if min(a, b) < 0:
        raise LeaderboardError("one of these runs has just been removed")
    return scores, (int(a), int(b))


def _columns(found: dict[str, Any]) -> dict[str, Any]:
    return {"accuracy_a": found["a"], "accuracy_b": found["b"], **{name: found[name] for name in _MEASURES}}
