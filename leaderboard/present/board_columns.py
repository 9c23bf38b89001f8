"""The columns of the Leaderboard. Each row draws its own interval, so the ranking is its own chart."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from leaderboard.analysis.joining import asked_differently
from leaderboard.analysis.scope import Scope
from leaderboard.present import composition, protocols, runs, usage
from leaderboard.present.markup import Markup, Part, caption, join, tag
from leaderboard.present.phrases import rank_range
from leaderboard.present.row_axis import Axis
from leaderboard.present.tables import Column, Row, interval_column, rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.view import FORMATS, OTHER_FORMAT


def columns(urls: Urls, scope: Scope, board: pd.DataFrame, flags: Callable[[Row], Part]) -> list[Column]:
    units, differences, odd = Units.of(board), asked_differently(scope), protocols.flagged(scope)
    datasets = runs.dataset_columns(
        board,
        lambda row, name: urls.questions(row, dataset=name),
        composition.outside(scope),
        units=lambda name: Units.within(scope.selecting(datasets=[name]), scope.runs.index),
    )

    def marks(row: Row) -> Part:
        return join(
            [
                composition.mark(differences, row),
                protocols.mark(odd, row.run_id),
                runs.chance_mark(row),
                flags(row),
            ],
            " ",
        )

    score = runs.score_column(lambda row: urls, units, FORMATS.get(str(scope.view.format), "Overall"))
    return [
        runs.RANK_COLUMN,
        runs.model_column(urls, board, marks),
        replace(score, interval=None),
        _interval(urls, board, units),
        *(_other_format(urls, scope) if "gap" in board else []),
        *(datasets if len(datasets) > 1 else []),
        # Time and tokens have views of their own, except in a terminal.
        *(each for each in usage.columns(board) if each.key == "cost" or urls.medium == "terminal"),
        *runs.shortfall_columns(lambda row: urls, board),
    ]


def key(board: pd.DataFrame) -> Markup | None:
    """What the board's signs mean."""
    ranges = board[board.rank_best < board.rank_worst]
    said = [
        f"A rank such as {rank_range(row)} is a range: allowing for noise, the run could be in any of those places."
        for row in rows_of(ranges.head(1))
    ]
    if "guesses" in board and board.guesses.any():
        said.append("* With the choices it is no better than chance, so its gap says little.")
    return caption(join(said, " ")) if said else None


def _interval(urls: Urls, board: pd.DataFrame, units: Units) -> Column:
    """On a multiple-choice board a line marks the chance level."""
    axis = Axis.spanning(board.low, board.high, board.chance.median())

    def drawn(row: Row) -> Part:
        if pd.isna(row.low):
            return "–"
        marks = axis.drawn(row.accuracy, runs.colour(urls, row.model), (row.low, row.high))
        return [marks, tag("span", "ends", units.interval(row))]

    about = "Where the score could lie on other questions like these."
    return replace(interval_column(units, help=about), text=drawn, css="interval")


def _other_format(urls: Urls, scope: Scope) -> list[Column]:
    """The same model's score in the other format, and the gap between the two."""
    other = OTHER_FORMAT[scope.view.format]
    units = Units.within(scope.selecting(format=other))
    gaps = Units.within(scope.selecting(format=None)).apart
    about = (
        "Multiple choice minus open, on the questions that are scored in both: what the choices are worth."
    )
    return [
        Column(
            "other_accuracy",
            units.heading(FORMATS[other]),
            "The same model and method, asked in this format. The ranks are not by this.",
            href=lambda row: urls.questions(Row(row, format=other)),
            units=lambda row: units,
        ),
        Column(
            "gap",
            gaps.heading("Gap"),
            about,
            under=lambda row: "*" if row.guesses is True else None,
            href=lambda row: urls.questions(Row(row, format="mcq"), Row(row, format="open")),
            units=lambda row: gaps,
            css="number marked",
        ),
    ]
