"""The Leaderboard's other views: score against cost, time, output tokens or model size."""

from collections.abc import Collection

import pandas as pd
from markupsafe import Markup

from leaderboard.analysis import board as boards
from leaderboard.analysis import frontier
from leaderboard.analysis.own_scale import with_mean_differences, with_means
from leaderboard.analysis.scope import Scope
from leaderboard.present import runs, usage
from leaderboard.present.board import none_found
from leaderboard.present.charts import Chart
from leaderboard.present.frontier_figure import scatter
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Part, badge, caption, headline, join, link, notice, say, strong, tag
from leaderboard.present.phrases import number, p_text, rank_range
from leaderboard.present.tables import Column, Table
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.present.usage import MEASURES
from leaderboard.text import count


def offered(scope: Scope, details: pd.DataFrame) -> list[str]:
    """The measures that two or more of the selected runs have."""
    rows = scope.spending().of_rows(scope.scores, scope.runs.index.to_numpy(int), scope.counted)
    rows["parameters"] = details.parameters.reindex(scope.runs.model).to_numpy()
    return [measure for measure in frontier.MEASURES if rows[measure].count() > 1]


def views(urls: Urls, measures: list[str]) -> Markup | None:
    """Links between the ranking and the views against a measure."""
    titles = {None: "Ranking"} | {name: f"Against {MEASURES[name].noun}" for name in measures}
    chosen = urls.get("versus") if urls.get("versus") in measures else None
    pills = [
        link(title, urls.here(versus=name), "pill stay" + " active" * (name == chosen))
        for name, title in titles.items()
    ]
    return tag("div", "pills", pills) if measures else None


def against(urls: Urls, scope: Scope, measure: str, models: Collection[str], details: pd.DataFrame) -> Blocks:
    """The best run and the frontier are those of the `models` that were searched for."""
    whole = boards.with_usage(scope, boards.rank(scope)).join(
        details[["parameters", "organisation"]], on="model"
    )
    board, noun = whole[whole.model.isin(models)], MEASURES[measure].noun
    if board.empty:
        yield none_found(urls, whole)
        return
    if (rows := frontier.measured(board, measure)).empty:
        back = link("See the ranking.", urls.here(versus=None), "stay")
        yield notice(f"No ranked run here has its {noun} recorded for nearly all its responses. ", back)
        return
    found = frontier.bargain(scope, board, measure)
    yield headline(_sentence(urls, found, measure, board, rows))
    marked = [run.run_id for run in (found.run, found.best) if run is not None]
    yield Chart(scatter(urls, rows, measure, marked), f"Score against {noun}")
    unplaced = len(board) - len(rows)
    yield caption(
        "The line is the Pareto frontier: the runs whose score nothing to their left matches. ",
        "Bars are 95% intervals. ",
        f"Left out: {count(unplaced, 'run')} with no rank, or with unknown {noun}. " if unplaced else None,
        usage.estimates(rows),
    )
    columns = [
        Column("place", "Rank", runs.RANK_HELP, text=rank_range, css="name"),
        runs.model_column(urls, whole, lambda row: badge("frontier", "good") if row.on_frontier else None),
        runs.score_column(lambda row: urls, Units.of(rows)),
        *usage.columns(rows),
    ]
    rows = rows.sort_values("on_frontier", ascending=False, kind="stable")
    yield Table("frontier", rows, columns, highlight=lambda row: row.run_id == marked[0])


def _sentence(
    urls: Urls, found: frontier.Bargain, measure: str, board: pd.DataFrame, rows: pd.DataFrame
) -> Part:
    names, words = (
        dict(zip(board.run_id, map(strong, runs.labels(board, board)), strict=True)),
        MEASURES[measure],
    )

    def scoring(run: pd.Series) -> Part:
        mean = with_means(board[board.run_id == run.run_id])["mean"].iloc[0]
        score = link(strong(number(mean, digits=2 if run.scale else 1)), urls.questions(run))
        is_known = run.run_id in set(rows.run_id)
        return join([score, words.phrase.format(usage.amount(run, measure)) if is_known else None], " ")

    best, run = found.best, found.run
    if run is None:
        said = "{} is the best, with {}, but its {} is not known. Every run below is behind it by more than noise."
        return say(said, names[best.run_id], scoring(best), words.noun)
    if found.pair is None:
        if rows[measure].iloc[0] == run[measure]:
            return say(
                "{} is both the best and the {}: it scores {}.", names[run.run_id], words.least, scoring(run)
            )
        said = "{} is the best: it scores {}. Every run that takes less is behind it by more than noise."
        return say(said, names[run.run_id], scoring(run))
    pair = with_mean_differences(found.pair.to_frame().T.infer_objects()).iloc[0]
    behind, low, high = (
        number(pair[f"mean_{name}"], digits=2 if pair.scale else 1) for name in ("difference", "low", "high")
    )
    test = link(f"paired difference is {behind}", urls.compare(best, run))
    return [
        say("{} is the {} run that cannot be told from the best. ", names[run.run_id], words.least),
        say("It scores {}, against {} for {}. ", scoring(run), scoring(best), names[best.run_id]),
        say("The {} ({} to {}, {}).", test, low, high, p_text(pair.p_value)),
    ]
