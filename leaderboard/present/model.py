"""The Model page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from leaderboard.analysis import gap
from leaderboard.analysis.robustness.aspects import METHOD
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.standings import weakest_datasets
from leaderboard.auditing.report import Flags
from leaderboard.present import charts, runs, usage
from leaderboard.present.audit_findings import findings_of
from leaderboard.present.layout import Blocks, rows_beside
from leaderboard.present.markup import (
    Part,
    bullets,
    caption,
    heading,
    headline,
    join,
    link,
    strong,
    tile,
    tiles,
)
from leaderboard.present.phrases import ROW_FORMATS, near_chance, number, rank_range, setting
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import HOME, Urls
from leaderboard.text import count
from leaderboard.view import run_name


def standing(urls: Urls, run: pd.Series) -> Markup:
    said: Part = "has no scored response"
    units = Units.of(run)
    if pd.notna(run.accuracy):
        ranked = " in a partial run" if pd.isna(run.place) else f" and ranks {_place(run)}"
        said = [
            "scores ",
            link(strong(units.number(run.accuracy)), urls.questions(run)),
            units.out_of,
            "," * (units.scale.span < 0),
            ranked,
        ]
    chance = f" That is {near_chance(run)}, which is {number(run.chance)}." * bool(run.at_chance)
    return headline(strong(run.model), " ", said, f" on {run.benchmark} ({setting(run)}).", chance)


def facts(urls: Urls, model: str, details: pd.Series, benchmarks: list[str]) -> Markup | None:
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


def both_formats(urls: Urls, boards: Sequence[Scope], standings: pd.DataFrame, main: pd.Series) -> Markup:
    twins = rows_of(standings[(standings.method == main.method) & (standings.label == main.label)])
    made = []
    for run in twins:
        units, href = Units.of(run), urls.on(boards[run.board]).questions(run)
        detail = f"{units.interval(run)} · rank {_place(run)}"
        made.append(tile(ROW_FORMATS[run.format], units.number(run.accuracy), detail, href))
    own = boards[main.board].apart.selecting(models=[main.model], methods=[main.method], label=main.label)
    for row in rows_of(gap.gap(own)) if len(twins) > 1 else ():
        units = Units.of(row).apart
        detail = f"{units.interval(row)} · {count(row.pairs, 'pair')}"
        return tiles(
            *made, tile("Format gap", units.number(row.gap), detail, urls.questions(*reversed(twins)))
        )
    return tiles(*made, tile("Format gap", "–", "needs scored runs in both formats"))


def datasets(urls: Urls, board: Scope, run: pd.Series) -> Blocks:
    def missed(row: Row) -> str:
        return urls.questions(run, dataset=row.dataset, outcome="wrong")

    if len(found := weakest_datasets(board, run)) < 2:
        return
    units = Units.of(found)
    columns = [
        Column("dataset"),
        Column(
            "accuracy",
            "Score",
            "Click one for the questions that it missed.",
            href=missed,
            units=lambda row: units,
        ),
        Column("others", help="The mean of the other runs on its board.", units=lambda row: units),
        Column("lead", sign=True, units=lambda row: units.apart, shade=lambda row: row.lead / 40),
        Column("questions"),
    ]
    rows = (table := Table("datasets", found, columns, about=runs.named(run))).shown(urls)
    made = charts.intervals(
        list(rows.dataset), rows, "accuracy", runs.colour(urls, run.model), units.axis, units
    )
    yield heading("Weakest datasets first", f"For the run above ({setting(run)}).")
    yield rows_beside(made, "Accuracy by dataset", table, urls)


def all_runs(urls: Urls, boards: Sequence[Scope], standings: pd.DataFrame) -> Blocks:
    def own(row: Row) -> Urls:
        return urls.on(boards[row.board])

    columns = [
        Column("method", "Run", text=setting, under=runs.chance_mark),
        Column("place", "Rank", runs.RANK_HELP, text=_place, href=lambda row: own(row).to(HOME), css="name"),
        runs.score_column(own, Units.of(standings)),
        runs.coverage_column(own),
        *usage.columns(standings),
        Column("questions"),
        Column("grader"),
    ]
    yield heading("Runs", "A click on a rank opens the board that it is from.")
    yield Table("runs", standings, columns)


def robustness(urls: Urls, model: str, found: pd.DataFrame) -> Blocks:
    if found.empty:
        yield heading("Robustness", "Not measured: no scored run varies its wording, option order or trials.")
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


def flags_heading(urls: Urls) -> Markup:
    return heading("Audit flags", link("See the whole audit.", urls.to("audit", format=None, method=None)))


def audit_flags(urls: Urls, flags: Flags, stored_runs: pd.DataFrame) -> Markup:
    lines = [
        [setting(run).capitalize(), ": ", link("; ".join(phrases), findings_of(urls, run))]
        for run in rows_of(stored_runs)
        if (phrases := flags.runs.get(run.run_id))
    ]
    return bullets(lines) if lines else caption("No high or medium finding touches these runs.")


def _place(run: Any) -> str:
    return "partial" if pd.isna(run.place) else f"{rank_range(run)} of {run.rivals}"
