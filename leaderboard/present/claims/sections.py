"""The parts of the Claims page, which `leaderboard claims` prints too."""

from functools import partial

import pandas as pd

from leaderboard.analysis.claims.noise import MATCHES
from leaderboard.present.charts import Chart, Dots, paired_dots
from leaderboard.present.claims import sentences, tables
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import (
    bullets,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    offer,
    strong,
    tag,
)
from leaderboard.present.runs import colours, labels
from leaderboard.present.tables import Table, rows_of
from leaderboard.present.urls import Urls
from leaderboard.text import count, normalise
from leaderboard.view import View

_LEADS_TOLD = 3
_ON_SITE = 100  # figures that are charted and explained, where the table has no pages to turn


def answer(benchmark: str, rows: pd.DataFrame, doubtful: list[pd.DataFrame], quoting: bool = True) -> Blocks:
    """Whether a benchmark's figures reproduce, and which of its reported leads are in doubt."""
    yield headline(strong(benchmark), ". ", sentences.headline(rows))
    if doubtful and rows.reproduced.notna().any():
        stories = bullets(sentences.lead_warning(each, quoting) for each in doubtful[:_LEADS_TOLD])
        yield Note(
            [strong("Reported leads that turn on the method, or do not reproduce"), stories], matters=True
        )


def reproductions(urls: Urls, checked: pd.DataFrame) -> Table:
    columns = tables.comparison_columns(urls, checked)
    size = _ON_SITE if urls.on_site else Table.size
    return Table(
        "claims", checked, columns, size=size, download=lambda rows: rows.drop(columns=["view", "run_format"])
    )


def chart(urls: Urls, table: Table) -> Chart:
    """The rows of `reproductions` that are shown."""
    shown = table.shown(urls)
    draw = partial(
        paired_dots,
        labels(_with_formats(shown), _with_formats(table.frame), ("dataset", "format", "reported_method")),
        colours(urls, shown.run_model.where(shown.run_id.notna(), shown.model)),
        Dots("Reported", shown.reported),
        Dots(
            "Reproduced, with its 95% interval", shown.reproduced, shown.reproduced_low, shown.reproduced_high
        ),
        "Score" if shown.scale.notna().any() else "Score (%)",
    )
    return Chart(
        draw,
        "Reported figures and their reproductions",
        "; ".join(filter(None, (", ".join(shown.benchmark.unique()), table.part(urls)))),
        View(),
    )


def causes(urls: Urls, rows: pd.DataFrame) -> Blocks:
    """How much of each difference another grader would explain."""
    if len(explained := rows[rows.explanation.fillna("") != ""]):
        yield heading(
            "How much the grader explains", "The same stored replies, marked in other ways. Nothing is saved."
        )
    for row in rows_of(explained):
        unread = offer(" See the unreadable replies.", tables.questions(urls, row, status="no_answer"))
        why = tag("p", "", row.explanation, unread if row.unreadable else None)
        yield tag("div", "card", tag("p", "", strong(sentences.comparison(row))), why)


def leads(rows: pd.DataFrame, who: str, quoting: bool = True) -> Blocks:
    """One model's lead over another on each board, as reported and as reproduced."""
    if rows.empty:
        yield notice(f"{who} have no reported figures on the same benchmark and format.")
    places = rows.groupby(["benchmark", "dataset"], sort=False)
    for place, found in places:
        yield heading(join(place, ", ")) if len(places) > 1 else None
        for _, board in (boards := found.groupby(["format", "metric"], sort=False)):
            story = sentences.lead_warning if len(boards) > 1 else sentences.lead_story
            yield tag("p", "", story(board, quoting))
        yield Table(
            "leads", found, tables.lead_columns(found), download=lambda rows: rows.drop(columns="differences")
        )


def every_benchmark(urls: Urls, rows: pd.DataFrame, doubtful: list[pd.DataFrame], listed: bool) -> Blocks:
    """The page of each benchmark in turn. Unless `listed`, the figures that match or stand alone are only counted."""
    checked, alone = rows.dropna(subset="reproduced"), rows[rows.reproduced.isna()]
    yield headline(sentences.headline(rows)) if rows.empty else None
    for name, found in checked.groupby(checked.benchmark.map(normalise), sort=False):
        yield from answer(
            found.benchmark.iloc[0],
            found,
            [each for each in doubtful if normalise(each.benchmark[0]) == name],
        )
        if listed or (found.noise != MATCHES).any() or not found.like_for_like.all():
            yield reproductions(urls, found)
            yield from causes(urls, found)
    if listed:
        yield from unreproduced(urls, alone)
    elif len(alone):
        where = ", ".join(dict.fromkeys(alone.benchmark))
        yield caption(f"No reproduction of {count(len(alone), 'figure')} ({where}); --benchmark lists them.")


def unreproduced(urls: Urls, rows: pd.DataFrame) -> Blocks:
    if rows.empty:
        return
    yield heading(
        f"{count(len(rows), 'figure')} with no reproduction",
        urls.to_do(
            ["To check one, ", link("import or fetch", urls.to_upload()), " a run of that model under this "],
            "benchmark's name. An alias joins a model that goes by another name. ",
        ),
        "A log's own figure is here if the board counts or scales it in another way.",
    )
    known = rows.dropna(axis="columns", how="all").columns
    yield Table(
        "unreproduced", rows, tables.reported_columns(rows), size=10, download=lambda rows: rows[known]
    )


def _with_formats(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(format=rows.assumed_format.astype(object).fillna(rows.format))
