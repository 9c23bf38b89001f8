"""The Leaderboard: who leads, the ranking, and the runs that have no rank."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.analysis import board as boards
from leaderboard.analysis import gap
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slices import REPLY_LENGTH
from leaderboard.errors import listed
from leaderboard.names import fits
from leaderboard.present import (
    advice,
    board_columns,
    caveats,
    charts,
    composition,
    definitions,
    grading,
    leader,
    protocols,
    runs,
    trend,
    usage,
)
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import (
    Markup,
    Part,
    heading,
    headline,
    join,
    link,
    notice,
    offer,
)
from leaderboard.present.phrases import number
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import Urls
from leaderboard.text import count
from leaderboard.view import FORMATS, MIXED, OTHER_FORMAT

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
    urls: Urls,
    scope: Scope,
    models: Collection[str],
    flags: Callable[[Row], Part] = lambda row: None,
    *,
    both_formats: bool = False,
) -> Blocks:
    """Who leads, and the board. `models` narrows the rows, which keep their ranks on the whole board."""
    if unseen := advice.ungraded(urls, scope, scope.runs):
        yield unseen
        return
    board = boards.with_usage(scope, boards.with_datasets(scope, boards.rank(scope)))
    board = gap.with_other_format(scope, board) if both_formats else board
    ranked, found = board[board.place.notna()], board[board.model.isin(models)]
    shown, unranked = found[found.place.notna()], found[found.place.isna()]
    if found.empty and len(board):
        yield none_found(urls, board)
        return
    if ranked.empty:
        yield _why_unranked(urls, scope, board)
    else:
        lead = (
            leader.of_board(urls, scope, ranked)
            if len(shown) == len(ranked)
            else leader.of_some(urls, shown, ranked)
        )
        yield headline(trend.with_falls(urls, scope, shown, lead))
    yield from _notes(urls, scope, board)
    columns = board_columns.columns(urls, scope, board, flags)
    if len(shown):
        table = Table("board", shown, columns, size=_ROWS)
        rows = table.shown(urls)
        subject = "; ".join(
            [*_left_out(urls, rows, board, len(unranked), scope), *filter(None, [table.part(urls)])]
        )
        yield replace(
            table,
            picture=charts.Chart(partial(_figure, urls, scope, rows, board), "Each run's accuracy", subject),
        )
        yield board_columns.key(rows)
    if len(unranked):
        can_share = not scope.view.shared and boards.shared_questions(scope)
        cure = offer("Rank every run on the shared questions only.", urls.here(shared=1), "stay")
        about = "Each has scored under 90% of some dataset, so it has no rank. "
        yield heading("Partial runs", about, cure if can_share else None)
        yield advice.ungraded(
            urls, scope, scope.runs[scope.runs.run_id.isin(unranked.run_id)], "these partial runs"
        )
        yield Table("partial", unranked, columns)


def _notes(urls: Urls, scope: Scope, board: pd.DataFrame) -> Blocks:
    ranked = board[board.place.notna()]
    yield from protocols.notes(scope, board)
    yield Note(clusters) if (clusters := caveats.clusters(scope)) else None
    yield from definitions.notes(urls, scope, ranked)
    yield from composition.common_datasets(urls, scope)
    yield from composition.notes(urls, scope)
    yield from grading.notes(urls, scope, board)
    yield _chance(ranked) if scope.view.format == "mcq" and len(ranked) else None
    yield Note(note) if (note := usage.estimates(board)) else None
    yield Note(note) if (note := scale_note(scope)) else None
    for dataset, reason in scope.scores.excluded.items():
        yield Note(f"† {dataset} is left out of the overall score, unless chosen alone: {reason}")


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


def _figure(urls: Urls, scope: Scope, rows: pd.DataFrame, board: pd.DataFrame) -> charts.Figure:
    units, colours = Units.of(board), runs.colours(urls, rows.model)
    title = f"{units.axis}, with its 95% interval"
    made = charts.intervals(runs.labels(rows, board), rows, "accuracy", colours, title, units)
    if "other_accuracy" in rows and not units.written:
        other = OTHER_FORMAT[scope.view.format]
        beside = charts.Dots(FORMATS[other], rows.other_accuracy, symbol="diamond-open")
        made = charts.with_beside(made, FORMATS[str(scope.view.format)], beside)
    if pd.notna(chance := board.chance[board.place.notna()].median()):
        made = charts.mark_level(made, units.value(chance), f"chance: {units.number(chance)}")
    return charts.with_values(made, map(units.score, rows.accuracy))


def none_found(urls: Urls, board: pd.DataFrame) -> Markup:
    everyone = urls.here(models=None, organisation=None, weights=None, parameters=None)
    is_typo = not any(fits(urls.get("models"), name) for name in board.model)
    meant = advice.did_you_mean(urls, "models", urls.get("models"), board.model) if is_typo else None
    return notice("No model here fits that search.", meant, " ", link("Show all models.", everyone, "stay"))


def _left_out(urls: Urls, rows: pd.DataFrame, board: pd.DataFrame, unranked: int, scope: Scope) -> list[str]:
    """What a saved chart lacks. It has no table beside it, and a run whose calls failed can look the best."""
    lacking = rows[(rows.unscored > 0) & (scope.scores.unscored == "skip")]
    amounts = [
        f"{name} {amount:,}"
        for name, amount in zip(runs.labels(lacking, board), lacking.unscored, strict=True)
    ]
    said = [f"unscored responses left out: {listed(amounts, 6)}"] * bool(amounts)
    said += [f"{count(unranked, 'partial run')} not shown"] * bool(unranked)
    hidden = 0 if urls.on_site else len(scope.selecting(methods=()).rows()) - len(scope.rows())
    return said + [f"{count(hidden, 'run')} with other methods not shown"] * (hidden > 0)


def _chance(ranked: pd.DataFrame) -> Note:
    if ranked.chance.isna().all():
        return Note("The chance level is not known, as the choices were not recorded.")
    levels = " to ".join(dict.fromkeys(map(number, (ranked.chance.min(), ranked.chance.max()))))
    marked = " A marked run's interval reaches down to that." * bool(ranked.at_chance.any())
    return Note(f"Guessing at random would score {levels}%.{marked}")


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
