"""The Leaderboard's other views: score against cost, time, output tokens or model size."""

from collections.abc import Collection
from functools import partial

import pandas as pd

from leaderboard.analysis import board as boards
from leaderboard.analysis import frontier
from leaderboard.analysis.frontier import Bargain
from leaderboard.analysis.scope import Scope
from leaderboard.present import caveats, runs, usage
from leaderboard.present.board import none_found
from leaderboard.present.charts import Chart
from leaderboard.present.frontier_figure import scatter
from leaderboard.present.label_room import NARROW
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import (
    Markup,
    Part,
    badge,
    caption,
    headline,
    link,
    notice,
    say,
    strong,
    tag,
    term,
)
from leaderboard.present.phrases import p_text
from leaderboard.present.tables import Table
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.present.usage import MEASURES
from leaderboard.text import count


def offered(scope: Scope, details: pd.DataFrame) -> list[str]:
    """The measures that two or more of the selected runs have."""
    rows = scope.spending().of_rows(scope.scores, scope.runs.index.to_numpy(int), scope.counted)
    rows["parameters"] = details.parameters.reindex(scope.runs.model).to_numpy()
    return [measure for measure in frontier.MEASURES if rows[measure].count() > 1]


def has_points(scope: Scope, measure: str, details: pd.DataFrame) -> bool:
    """Whether some ranked run can be placed against the measure."""
    return not frontier.measured(_with_measures(scope, details), measure).empty


def _with_measures(scope: Scope, details: pd.DataFrame) -> pd.DataFrame:
    return boards.with_usage(scope, boards.rank(scope)).join(
        details[["parameters", "organisation"]], on="model"
    )


def views(urls: Urls, measures: list[str], axes: Collection[str]) -> Markup | None:
    """Links between the ranking, the views against a measure, and those over time."""
    titles = {None: "Ranking"} | {name: f"Against {MEASURES[name].noun}" for name in measures}
    titles |= {axis: f"Over {axis}s" for axis in axes}
    chosen = urls.get("versus") if urls.get("versus") in titles else None
    tabs = [
        link(title, href, "stay" + " active" * (name == chosen))
        for name, title in titles.items()
        if (href := urls.here(versus=name))
    ]
    return tag("div", "tabs", tabs) if len(tabs) > 1 else None


def against(urls: Urls, scope: Scope, measure: str, models: Collection[str], details: pd.DataFrame) -> Blocks:
    """The best run and the frontier are those of the `models` that were searched for."""
    whole = _with_measures(scope, details)
    board, noun = whole[whole.model.isin(models)], MEASURES[measure].noun
    if board.empty:
        yield none_found(urls, whole)
        return
    if (rows := frontier.measured(board, measure)).empty:
        back = link("See the ranking.", urls.here(versus=None), "stay")
        yield notice(f"No ranked run here has its {noun} recorded for nearly all its responses. ", back)
        return
    found = frontier.bargain(scope, board, measure)
    yield headline(_sentence(urls, found, measure, board, rows, _among(scope, board, whole)))
    if found.pair is not None and found.run is not None:
        names = dict(zip(board.run_id, runs.labels(board, board), strict=True))
        note = caveats.left_out(
            found.pair, names[found.best.run_id], names[found.run.run_id], scope.scores.unscored
        )
        yield Note(note, matters=True) if note else None
    marked = [run.run_id for run in (found.run, found.best) if run is not None]
    draw = partial(scatter, urls, rows, measure, marked)
    yield Chart(draw, f"Score against {noun}", narrow=partial(draw, NARROW))
    unplaced = len(board) - len(rows)
    yield caption(
        [
            "The line is the ",
            term("frontier", "The Pareto frontier"),
            ": the runs whose score nothing to their left matches. ",
        ],
        "Bars are 95% intervals. ",
        f"Left out: {count(unplaced, 'run')} with no rank, or whose {noun} is unknown or only partly known. "
        if unplaced
        else None,
        usage.estimates(rows),
    )
    columns = [
        runs.RANK_COLUMN,
        runs.model_column(urls, whole, lambda row: badge("frontier", "good") if row.on_frontier else None),
        runs.score_column(lambda row: urls, Units.of(rows)),
        *usage.columns(rows),
    ]
    rows = rows.sort_values("on_frontier", ascending=False, kind="stable")
    yield Table("frontier", rows, columns, highlight=lambda row: row.run_id == marked[0])


def _among(scope: Scope, board: pd.DataFrame, whole: pd.DataFrame) -> str:
    """Which runs were looked at, where the filters hide some that might be better or take less."""
    has_others = bool(scope.view.methods) and len(scope.selecting(methods=()).rows()) > len(scope.rows())
    methods = f"{' and '.join(scope.view.methods or ())} " * has_others
    return f"the {methods}runs shown" if len(board) < len(whole) else f"{methods}runs" * has_others


def _sentence(
    urls: Urls, found: Bargain, measure: str, board: pd.DataFrame, rows: pd.DataFrame, among: str
) -> Part:
    names = dict(zip(board.run_id, map(strong, runs.labels(board, board)), strict=True))
    best, run, pair, words, units = found.best, found.run, found.pair, MEASURES[measure], Units.of(board)

    def scoring(row: pd.Series) -> Part:
        score = link(strong(units.score(row.accuracy)), urls.questions(row))
        is_known = row.run_id in set(rows.run_id)
        return [score, f" {words.phrase.format(usage.amount(row, measure))}" if is_known else None]

    if run is None:
        said = "{} is the best, with {}, but its {} is not known. Every run below is behind it by more than noise."
        return say(said, [f"Among {among}, " * bool(among), names[best.run_id]], scoring(best), words.noun)
    # A ranked run that lacks the measure might take less.
    if board.place.notna().sum() > len(rows):
        among = f"{among or 'runs'} that have a known {words.noun}"
    opening = ([f"Among {among}, " * bool(among), names[run.run_id]], words.least, scoring(run))
    if pair is None and rows[measure].iloc[0] == run[measure]:
        return say("{} is both the best and the {}: it scores {}.", *opening)
    if pair is None:
        said = "{} is the best, and the {} run at that level: it scores {}. Every {} run is behind by more than noise."
        return say(said, *opening, words.least.removesuffix("st") + "r")
    test = link(f"difference is {units.points(pair.difference)} points", urls.compare(best, run))
    return [
        say("{} is the {} run that cannot be told from the best. It scores {}, ", *opening),
        say("against {} for {}", scoring(best), names[best.run_id]),
        ". " if best.run_id in set(rows.run_id) else f", of unknown {words.noun}. ",
        say(
            "On the same questions the {} ({}), and could be as much as {}.",
            test,
            p_text(pair.p_value),
            units.points(pair.high),
        ),
    ]
