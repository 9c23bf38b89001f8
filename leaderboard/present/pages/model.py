"""What is known about one model?"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.actions.browsing.trials import trials_of
from leaderboard.actions.contents import details_of
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import boards_with
from leaderboard.actions.trials import trial_rates
from leaderboard.actions.weaknesses import weaknesses
from leaderboard.analysis.board import rank
from leaderboard.analysis.robustness.aspects import METHOD
from leaderboard.analysis.scope import Scope, filter_runs, stored
from leaderboard.analysis.standings import gap_of, main_run, standings, weakest_datasets
from leaderboard.analysis.weak_slices import peers
from leaderboard.auditing.report import Flags
from leaderboard.names import shortened
from leaderboard.present import advice, agents, charts, choices, composition, filters, slices, trials, usage
from leaderboard.present.audit_findings import findings_of
from leaderboard.present.layout import Bar, Block, Blocks, Form, Note, rows_beside
from leaderboard.present.markup import (
    Markup,
    Part,
    bullets,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    offer,
    strong,
    tile,
    tiles,
)
from leaderboard.present.page import Page, Stop
from leaderboard.present.phrases import ROW_FORMATS, near_chance, number, rank_range, setting
from leaderboard.present.runs import RANK_HELP, chance_mark, colour, named, score_column, shortfall_columns
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import HOME, Urls
from leaderboard.text import count, natural_order
from leaderboard.view import View, run_name


class _Shown(NamedTuple):
    scope: Scope
    boards: Sequence[Scope]
    found: pd.DataFrame  # the model's rows on them
    main: pd.Series  # the row that the page is about


def blocks(page: Page) -> Blocks:
    _, boards, _, main = shown = yield from _opening(page)
    board = boards[main.board]
    urls, row = page.urls.on(board), board.row_of(main.run_id)
    yield from agents.endings(urls, board, trials_of(page.db, board, np.array([row])))
    tested = weaknesses(page.db, board, row, page.tags(board.benchmark))
    yield from slices.weaknesses(urls, main, tested, bool(len(peers(board, row))))
    yield from _datasets(urls, board, main)
    yield from slices.breakdowns(page, board, [row], partial(slices.of_run, urls, board, main))
    yield from trials.pass_rates(board, trial_rates(page.db, board, [row]))
    yield from _closing(page, *shown)


def without_text(page: Page) -> Blocks:
    _, boards, _, main = shown = yield from _opening(page)
    board = boards[main.board]
    urls, row = page.urls.on(board), board.row_of(main.run_id)
    if len(ended := trials_of(page.db, board, np.array([row]))):  # by their outcomes, as a cause is a text
        yield from agents.endings(urls, board, ended.assign(ending=ended.outcome))
    yield from _datasets(urls, board, main)
    yield from trials.pass_rates(board, trial_rates(page.db, board, [row]))
    yield from _closing(page, *shown)


def _opening(page: Page) -> Generator[Block, None, _Shown]:
    """The controls, and the standing of the model's main run. A site without text shows all of this."""
    homes = page.contents.benchmarks_with([page.get("model")])
    benchmark = filters.benchmark(page, prefer=homes)
    # A site has no controls here, and may have hundreds of these pages.
    bar = Bar([]) if page.urls.on_site else filters.bar(page, benchmark)
    scope, runs = filters.scope(page), filters.board_rows(page)
    titles = _titles(tuple(runs.model.tolist()))
    leader = None if page.get("model") in titles else next(iter(rank(scope).model), None)
    chosen = choices.select(page, "Model", "model", titles, leader)
    yield bar.adding(replace(chosen, labelled=False))
    name, urls = chosen.value, page.urls
    own = filter_runs(runs, View(models=[name]))
    boards = boards_with(page.db, scope, stored(own))
    if (found := standings(boards, name)).empty:
        cure = offer("Show all datasets.", urls.here(dataset=None)) if scope.view.datasets else None
        raise Stop(notice(strong(name), " has no ranked response here. ", cure))
    main = main_run(found, scope.view)
    if not urls.on_site and main.run_id not in set(scope.runs.run_id):
        yield Note(
            f"{name} has no run under these filters, so this is its {setting(main)} run.", matters=True
        )
    if scope.view.grader:
        yield advice.ungraded(urls, scope, own[own.run_id == main.run_id], "this run")
    board = boards[main.board]
    others = [other for other in page.contents.benchmarks_with([name]) if other != board.benchmark]
    yield _standing(urls.on(board), main)
    yield from composition.common_datasets(urls, board)
    yield _facts(urls, name, details_of(page.db, titles).loc[name], others)
    yield _both_formats(urls.on(board), boards, found, main)
    yield Note(note) if (note := scale_note(board, [board.row_of(main.run_id)])) else None
    return _Shown(scope, boards, found, main)


@lru_cache(maxsize=8)
def _titles(models: tuple[str, ...]) -> Mapping[str, str]:
    """For the list to choose from, which is the same on every model's page."""
    short = shortened(models, 40)
    return {name: short[name] for name in sorted(short, key=natural_order)}


def _closing(
    page: Page, scope: Scope, boards: Sequence[Scope], found: pd.DataFrame, main: pd.Series
) -> Blocks:
    """All the model's runs, their robustness and their flags. A site without text shows all of this."""
    name, urls = main.model, page.urls
    yield from _all_runs(urls, boards, found)
    own = scope.apart.selecting(models=[name], methods=page.limits.methods, format=page.limits.format)
    yield from _robustness(urls, name, Study(page.db, own, lifts_method=False).profile())
    yield heading("Audit flags", link("See the whole audit.", urls.to("audit", format=None, method=None)))
    ids = [run_id for row in found.run_id for run_id in scope.scores.run_ids(scope.row_of(row))]
    flags = page.flags()
    yield Form("audit running", set(ids)) if flags is None else _audit_flags(urls, scope, flags, ids)
    yield advice.starter_note(urls, page.contents.runs)


def _standing(urls: Urls, run: pd.Series) -> Markup:
    said: Part = "has no scored response" + " in the datasets of the overall score" * bool(urls.pinned)
    units = Units.of(run)
    if pd.notna(run.accuracy):
        ranked = " in a partial run" if pd.isna(run.place) else f" and ranks {_place(run)}"
        said = [
            "scores ",
            link(strong(units.score(run.accuracy)), urls.questions(run)),
            units.out_of,
            "," * (units.scale.span < 0),
            ranked,
        ]
    chance = f" That is {near_chance(run)}, which is {number(run.chance)}%." * bool(run.at_chance)
    return headline(strong(run.model), " ", said, f" ({setting(run)}).", chance)


def _facts(urls: Urls, model: str, details: Any, benchmarks: list[str]) -> Markup | None:
    phrases: dict[str, Any] = {
        "organisation": str,
        "family": "{} family".format,
        "parameters": lambda n: f"{usage.size(n)} parameters",
        "tuning": str,
        "open_weights": lambda is_open: "open weights" if is_open else "closed weights",
    }
    known = [phrase(details[name]) for name, phrase in phrases.items() if pd.notna(details[name])]
    others = [link(name, urls.to("model", benchmark=name, model=model)) for name in benchmarks]
    said = join([*known, ["also on ", join(others, ", ")] if others else None], " · ")
    return caption(said) if said else None


def _both_formats(urls: Urls, boards: Sequence[Scope], found: pd.DataFrame, main: pd.Series) -> Markup:
    twins = [run for run in rows_of(found) if (run.method, run.label) == (main.method, main.label)]
    made = []
    for run in twins:
        units, href = Units.of(run), urls.on(boards[run.board]).questions(run)
        detail = f"95% interval {units.interval(run)} · rank {_place(run)}"
        more = (detail, href) if pd.notna(run.accuracy) else ("no overall score", None)
        made.append(tile(ROW_FORMATS[run.format], units.score(run.accuracy), *more))
    for row in rows_of(gap_of(boards[main.board], main)) if len(twins) > 1 else ():
        units = Units.of(row).apart
        detail = f"95% interval {units.interval(row)}, on {count(row.pairs, 'question')}"
        return tiles(
            *made,
            tile("Format gap, in points", units.number(row.gap), detail, urls.questions(*reversed(twins))),
        )
    return tiles(*made)


def _datasets(urls: Urls, board: Scope, run: pd.Series) -> Blocks:
    def missed(row: Row) -> str:
        return urls.questions(run, dataset=row.dataset, outcome="wrong")

    if len(found := weakest_datasets(board, run)) < 2:
        return
    units = Units.of(found)
    columns = [
        Column("dataset"),
        Column(
            "accuracy",
            units.heading("Score"),
            "Click one for the questions that it missed.",
            href=missed,
            units=lambda row: units,
        ),
        Column("others", help="The mean of the other runs on its board.", units=lambda row: units),
        Column("lead", sign=True, units=lambda row: units.apart, shade=lambda row: row.lead / 40),
        Column("questions"),
    ]
    rows = (table := Table("datasets", found, columns, about=named(run))).shown(urls)
    draw = partial(
        charts.intervals, list(rows.dataset), rows, "accuracy", colour(urls, run.model), units.axis, units
    )
    yield heading("Weakest datasets first", f"For the run above ({setting(run)}).")
    yield rows_beside(draw, "Accuracy by dataset", table, urls)


def _all_runs(urls: Urls, boards: Sequence[Scope], found: pd.DataFrame) -> Blocks:
    def own(row: Row) -> Urls:
        return urls.on(boards[row.board])

    columns = [
        Column("method", "Run", text=setting, under=chance_mark),
        Column("place", "Rank", RANK_HELP, text=_place, href=lambda row: own(row).to(HOME), css="name"),
        score_column(own, Units.of(found)),
        *shortfall_columns(own, found),
        *usage.columns(found),
        Column("questions"),
        Column("grader"),
    ]
    yield heading("Runs", "A click on a rank opens the board that it is from.")
    yield Table("runs", found, columns)


def _robustness(urls: Urls, model: str, found: pd.DataFrame) -> Blocks:
    if found.empty:
        yield Note("Robustness is not measured: no scored run varies its wording, option order or trials.")
        return

    def breakdown(row: Row, **task: str) -> str:
        method = "" if row.name == METHOD.name or urls.view.methods == () else row.method
        return urls.to("robustness", model=model, format=row.format, method=method, aspect=row.name, **task)

    def brittle(row: Row) -> str:
        return breakdown(row, task=row.task, run=run_name(row))

    columns = [
        Column("title", "Aspect", href=breakdown),
        Column("method", "Run", text=setting),
        Column("robustness", css="number lead"),
        Column("robustness_chance", "By chance", "What noise alone would give, with samples of this size."),
        Column(
            "task", "Most brittle on", href=brittle, under=lambda row: f"a gap of {number(row.gap)} points"
        ),
    ]
    about = "100 minus the largest accuracy gap between cases that should not matter. "
    yield heading("Robustness", about, "Click an aspect for its breakdown.")
    yield Table("robustness", found, columns)


def _audit_flags(urls: Urls, scope: Scope, flags: Flags, run_ids: list[int]) -> Markup:
    if not (flagged := [run_id for run_id in run_ids if flags.runs.get(run_id)]):
        return caption("No high or medium finding touches these runs.")
    return bullets(
        [
            setting(run)[0].upper() + setting(run)[1:],
            ": ",
            link("; ".join(flags.runs[run.run_id]), findings_of(urls, run)),
        ]
        for run in rows_of(scope.stored_runs(*flagged))
    )


def _place(run: Any) -> str:
    return "partial" if pd.isna(run.place) else f"{rank_range(run)} of {run.rivals}"
