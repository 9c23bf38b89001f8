"""The Leaderboard: who leads, the ranking, and the runs that have no rank."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from leaderboard.analysis import board as boards
from leaderboard.analysis.board import Lead
from leaderboard.analysis.joining import asked_differently
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slices import REPLY_LENGTH
from leaderboard.analysis.statistics import ALPHA, TIE
from leaderboard.errors import listed
from leaderboard.names import fits
from leaderboard.present import (
    advice,
    caveats,
    charts,
    composition,
    definitions,
    grading,
    protocols,
    runs,
    usage,
)
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import (
    Markup,
    Part,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    offer,
    say,
    strong,
)
from leaderboard.present.phrases import number, p_text
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import Urls
from leaderboard.text import count
from leaderboard.view import MIXED

_MOST_NAMED = 3
_ROWS = 50


def title(scope: Scope) -> Markup:
    """Say what a board is of, where no controls do: its filters, and what all its runs have in common."""
    rows, shared = scope.runs.loc[scope.rows()], {}
    for column, field in {
        "format": "format",
        "method": "methods",
        "label": "label",
        "grader": "grader",
    }.items():
        if rows[column].nunique() == 1 and rows[column].iloc[0] not in ("", MIXED):
            shared[field] = rows[column].iloc[0]
    asked = scope.scores.by_dataset(scope.scores.counts["responses"][scope.rows()].any(0))[
        scope.counted
    ].sum()
    return heading(join([*replace(scope.view, **shared).words(), count(int(asked), "question")], " · "))


def ranking(
    urls: Urls, scope: Scope, models: Collection[str], flags: Callable[[Row], Part] = lambda row: None
) -> Blocks:
    """Who leads, and the board. `models` narrows the rows, which keep their ranks on the whole board."""
    if unseen := advice.ungraded(urls, scope, scope.runs):
        yield unseen
        return
    board = boards.with_usage(scope, boards.with_datasets(scope, boards.rank(scope)))
    ranked, found = board[board.place.notna()], board[board.model.isin(models)]
    yield headline(_verdict(urls, scope, ranked)) if len(ranked) else _why_unranked(urls, scope, board)
    yield from protocols.notes(scope, board)
    yield from definitions.notes(urls, scope, ranked)
    yield from composition.common_datasets(urls, scope)
    odd = protocols.flagged(scope)
    excluded, differences = composition.outside(scope), asked_differently(scope)
    units = Units.of(board)
    datasets = runs.dataset_columns(
        board,
        lambda row, name: urls.questions(row, dataset=name),
        excluded,
        units=lambda name: Units.within(scope.selecting(datasets=[name]), scope.runs.index),
    )
    columns = [
        runs.RANK_COLUMN,
        runs.model_column(
            urls,
            board,
            lambda row: join(
                [
                    composition.mark(differences, row),
                    protocols.mark(odd, row.run_id),
                    runs.chance_mark(row),
                    flags(row),
                ],
                " ",
            ),
        ),
        runs.score_column(lambda row: urls, units),
        runs.coverage_column(lambda row: urls),
        *usage.columns(board),
        *(datasets if len(datasets) > 1 else []),
    ]
    table = Table("board", found[found.place.notna()], columns, size=_ROWS)
    unranked = found[found.place.isna()]
    if len(rows := table.shown(urls)):
        draw = partial(_figure, urls, rows, board)
        chart = charts.Chart(draw, "Each run's accuracy", _left_out(rows, board, len(unranked), scope))
        yield from (table, *composition.notes(urls, scope), chart)
        if scope.view.format == "mcq":
            yield _chance(ranked)
    if len(unranked):
        can_share = not scope.view.shared and boards.shared_questions(scope)
        cure = offer("Rank every run on the shared questions only.", urls.here(shared=1), "stay")
        about = "Each has scored under 90% of some dataset, so it has no rank. "
        yield heading("Partial runs", about, cure if can_share else None)
        yield advice.ungraded(
            urls, scope, scope.runs[scope.runs.run_id.isin(unranked.run_id)], "these partial runs"
        )
        yield Table("partial", unranked, columns)
    yield caption(note) if (note := usage.estimates(board)) else None
    yield caption(note) if (note := scale_note(scope)) else None
    yield from grading.notes(urls, scope, board)
    if found.empty and len(board):
        yield none_found(urls, board)
    for dataset, reason in scope.scores.excluded.items():
        yield caption(f"† {dataset} is left out of the overall score, unless chosen alone: {reason}")


def by_slice(urls: Urls, rows: pd.DataFrame, tag: str) -> Table:
    """The rows of `rank` by a tag. Runs that are sliced by their own replies have no rank."""
    columns = [
        Column("value", tag),
        *([] if tag == REPLY_LENGTH else [runs.RANK_COLUMN]),
        runs.model_column(urls, rows),
        runs.score_column(lambda row: urls, Units.of(rows)),
        Column("questions"),
    ]
    return Table("slices", rows, columns)


def _figure(urls: Urls, rows: pd.DataFrame, board: pd.DataFrame) -> go.Figure:
    units, colours = Units.of(board), runs.colours(urls, rows.model)
    title = f"{units.axis}, with its 95% interval"
    made = charts.intervals(runs.labels(rows, board), rows, "accuracy", colours, title, units)
    if pd.notna(chance := board.chance[board.place.notna()].median()):
        charts.mark_level(made, units.value(chance), f"chance: {units.number(chance)}")
    return made


def none_found(urls: Urls, board: pd.DataFrame) -> Markup:
    everyone = urls.here(models=None, organisation=None, weights=None, parameters=None)
    is_typo = not any(fits(urls.get("models"), name) for name in board.model)
    meant = advice.did_you_mean(urls, "models", urls.get("models"), board.model) if is_typo else None
    return notice("No model here fits that search.", meant, " ", link("Show all models.", everyone, "stay"))


def _verdict(urls: Urls, scope: Scope, ranked: pd.DataFrame) -> Part:
    names = dict(zip(ranked.run_id, map(strong, runs.labels(ranked, ranked)), strict=True))
    first, leader = ranked.iloc[0], names[ranked.run_id.iloc[0]]
    units = Units.of(ranked)
    score = [link(strong(units.number(first.accuracy)), urls.questions(first)), units.out_of]
    if len(ranked) == 1:
        asked = count(int(first.questions), "question")
        return say(
            "{} scores {} ({}) on {}. No other run is ranked here.",
            leader,
            score,
            units.interval(first),
            asked,
        )
    lead = boards.lead(scope, ranked)
    if len(tied := [names[run_id] for run_id in lead.tied.run_id]) > 1:
        who = (
            say("{} and {}", join(tied[:-1], ", "), tied[-1])
            if len(tied) <= _MOST_NAMED
            else f"{len(tied)} runs"
        )
        opening = say("{} tie for first with {}. ", who, score)
    else:
        verb = (
            "leads with"
            if lead.pair.difference > TIE
            else "scores best,"
            if units.scale.span < 0
            else "scores highest,"
        )
        opening = say("{} {} {} ({}). ", leader, verb, score, units.interval(first))
    contenders = int((ranked.rank_best == 1).sum())
    doubt = (
        f" Allowing for noise, any of {contenders} runs could be first."
        if contenders > max(2, len(tied))
        else None
    )
    labels = dict(zip(ranked.run_id, runs.labels(ranked, ranked), strict=True))
    note = caveats.left_out(lead.pair, labels[first.run_id], labels[lead.rival.run_id], scope.scores.unscored)
    return [opening, _paired(urls, lead, names, units, f" {note}" * bool(note)), doubt]


def _paired(urls: Urls, lead: Lead, names: dict[int, Markup], units: Units, left_out: str) -> Part:
    """Its verdict follows the rank ranges, which allow for the number of runs where a lone test does not."""
    pair = lead.pair
    ahead, behind = (lead.rival, lead.first) if pair.difference < -TIE else (lead.first, lead.rival)
    winner, loser, points = names[ahead.run_id], names[behind.run_id], units.points(pair.difference)
    if not pair.pairs:
        return say("{} shares no question with {}.", winner, loser)
    verdict = "is more than noise" if lead.decided else "cannot be told from noise"
    evidence = p_text(pair.p_value)
    if pair.p_value <= ALPHA and not lead.decided:
        evidence += f" alone, but not enough among {len(names)} runs"
    noise = say("{} ({})", link(verdict, urls.compare(ahead, behind)), evidence)
    if pair.pairs == ahead.questions == behind.questions:
        said = say("Its paired lead of {} points over {} {}.", points, loser, noise)
        return [said if len(lead.tied) < 2 else None, left_out]
    common = f"On the {count(int(pair.pairs), 'question')} that both have scored"
    if abs(pair.difference) < TIE:
        return say("{}, {} and {} are level.{}", common, winner, loser, left_out)
    said = say("{}, {} is {} points ahead of {}, which {}.", common, winner, points, loser, noise)
    if behind.accuracy > ahead.accuracy + TIE:
        higher = say("{} has the higher score, {},", loser, units.number(behind.accuracy))
        higher = say("{} scores higher", loser) if behind is lead.first else higher
        return said + say(" {} only because {}.", higher, _cause(ahead, behind, int(pair.pairs)))
    return [said, left_out]


def _cause(ahead: pd.Series, behind: pd.Series, shared: int) -> str:
    """What each run's score leaves out of the other's questions."""
    causes = []
    for run, other, whose in ((behind, ahead, "its"), (ahead, behind, "the other's")):
        if lacking := other.questions - shared:
            kinds = {"failed call": run.failed, "unjudged response": run.unscored - run.failed}
            kinds["unasked question"] = max(0, lacking - run.unscored)
            missing = " and ".join(count(int(amount), kind) for kind, amount in kinds.items() if amount)
            causes.append(f"{whose} score leaves out {missing}")
    return ", and ".join(causes)


def _left_out(rows: pd.DataFrame, board: pd.DataFrame, unranked: int, scope: Scope) -> str:
    """A saved chart has no table beside it, and a run whose calls failed can look the best."""
    lacking = rows[(rows.unscored > 0) & (scope.scores.unscored == "skip")]
    amounts = [
        f"{name} {amount:,}"
        for name, amount in zip(runs.labels(lacking, board), lacking.unscored, strict=True)
    ]
    said = [f"unscored responses left out: {listed(amounts, 6)}"] * bool(amounts)
    return "; ".join(said + [f"{count(unranked, 'partial run')} not shown"] * bool(unranked))


def _chance(ranked: pd.DataFrame) -> Markup:
    if ranked.chance.isna().all():
        return caption("The chance level is not known, as the choices were not recorded.")
    levels = " to ".join(dict.fromkeys(map(number, (ranked.chance.min(), ranked.chance.max()))))
    marked = " A marked run's interval reaches down to that."
    return caption(f"Guessing at random would score {levels}.", marked if ranked.at_chance.any() else None)


def _why_unranked(urls: Urls, scope: Scope, board: pd.DataFrame) -> Markup:
    """Each cure that is offered is one that gives a rank, or at least a question."""
    if board.empty:
        cure = offer("Show all datasets.", urls.here(dataset=None), "stay") if scope.view.datasets else None
        return notice("None of these runs has a ranked response in these datasets. ", cure)
    if scope.scores.whole and not board.responses.any():
        cure = offer("Count all questions.", urls.here(shared=None, unflagged=None, kept=None), "stay")
        why = (
            "No question was scored by every run. "
            if scope.view.shared
            else "No question is left to rank on. "
        )
        return notice(why, cure, tone="warn")
    if not board.questions.any():
        return headline("No response of these runs is scored, so none is ranked.")
    offers = [link(name, urls.here(dataset=name), "stay") for name in boards.rankable_datasets(scope)[:12]]
    cure = join([" Choose one dataset: ", join(offers, ", "), "."]) if offers else None
    return headline("No run covers all of these datasets, so none is ranked.", cure)
