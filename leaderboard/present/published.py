"""Published figures on the Leaderboard, Format gap and Robustness pages, always marked as reported."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from leaderboard.actions.claims.finder import Reproduction
from leaderboard.analysis.statistics import places
from leaderboard.errors import listed
from leaderboard.present import charts, markup
from leaderboard.present.charts import GREY, Chart
from leaderboard.present.gap_figures import dumbbell
from leaderboard.present.layout import Beside, Blocks, Note
from leaderboard.present.markup import Part, badge, caption, heading, headline, join, link, say
from leaderboard.present.phrases import number
from leaderboard.present.runs import dataset_columns, labels, varying
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import HOME, Urls, address
from leaderboard.text import count
from leaderboard.view import View

_MARK = badge("Reported", "warn")
_KNOWN_AS = {"OSQ-bench": "Open-LLM-Leaderboard"}
StoredRun = Callable[[Row, str], Reproduction | None]  # that of a row's figure for a dataset, or ("") overall


def board(urls: Urls, rows: pd.DataFrame, measured: str | None, stored: StoredRun) -> Blocks:
    """`measured` is the benchmark here that has its records, if there is one."""
    if pd.notna((best := rows.iloc[0]).overall):
        yield headline(
            say("{} **{}** has the highest published score, **{}**.", _MARK, best.model, f"{best.overall:g}%")
        )
    said = say("These figures are as published by {}, and were not measured here. ", _sources(rows))
    said += "They have no intervals, and are not comparable with other boards. "
    if measured:
        cure = link("See the measured board.", urls.to(HOME, benchmark=measured))
        said += say("A linked score leads to that run's imported records. {}", cure)
    elif urls.may_write:
        said += say("To see the questions behind them, {}.", link("import their records", urls.to("data")))
    yield Note(said, matters=True)

    def questions(row: Row, dataset: str = "") -> str | None:
        found = stored(row, dataset)
        return urls.under(found.view).questions(found.run) if found and found.view else None

    for place, (size, group) in enumerate(rows.groupby("size", sort=False), 1):
        yield heading(f"{str(size).capitalize()} models") if size else None
        placed = group.assign(place=pd.array(list(places(group.overall)), "Int64"))
        yield from _group(urls, placed, f"reported{place}", questions)


def about_board(urls: Urls, name: str, shown: pd.DataFrame, whole: pd.DataFrame, has_gap: bool) -> Blocks:
    """Which format a published board's scores are for, and the models that its filters hide."""
    parts: list[Part] = [f"{board_title(name)}. "] if name in _KNOWN_AS else []
    if len(formats := set(shown.format)) == 1 and (format := formats.pop()):
        answers = "open answers, written with no choices shown" if format == "open" else "multiple choice"
        parts.append(say("These scores are for **{}**. ", answers))
    if has_gap:
        parts.append([link("See its published format gap.", address("gap", {"gap_of": [name]})), " "])
    if hidden := sorted(set(whole.model) - set(shown.model)):
        parts.append(f"These filters hide {count(len(hidden), 'model')}: {listed(hidden, 5)}.")
    yield Note(parts, matters=bool(hidden)) if parts else None


def board_title(benchmark: str) -> str:
    return f"{benchmark} ({_KNOWN_AS[benchmark]})" if benchmark in _KNOWN_AS else benchmark


def drops(figures: pd.DataFrame) -> Blocks:
    yield heading(
        [_MARK, " Published gaps"],
        "As their sources published them. A measured gap on the same benchmark can differ by its grader and average.",
    )
    for drop in rows_of(figures):
        board = link(board_title(drop.benchmark), address(HOME, {"reported": [drop.benchmark]}))
        said = say("{} report that accuracy on {} ", markup.source_link(drop.source, drop.url), board)
        said += say(
            "falls by **about {}%** without the choices, averaged over {}. ", f"{drop.value:g}", drop.model
        )
        yield markup.notice(
            said, "The source does not say whether that is in points or relative.", tone="plain"
        )


def gaps(urls: Urls, pairs: pd.DataFrame) -> Blocks:
    mean = f"; their mean gap is {number(pairs.gap.mean())} points."
    yield caption(f"{count(len(pairs), 'model')} as published by ", _sources(pairs), mean)
    titles = {"model": "Model", "mcq": "Multiple choice (%)", "open": "Open (%)", "gap": "Gap (points)"}
    shown = (table := Table("published", pairs, [Column(*named) for named in titles.items()])).shown(urls)
    draw = partial(dumbbell, list(shown.model), shown, [GREY] * len(shown))
    yield Beside(
        [
            [
                _chart(
                    draw, "Published scores in both formats", shown, pairs.benchmark.iloc[0], table.part(urls)
                )
            ],
            [table],
        ],
        (3, 2),
    )


def lmentry_scores(rows: pd.DataFrame) -> Blocks:
    if rows.empty:
        return
    yield heading(
        [_MARK, " Published LMentry scores"],
        "As published, and not measured here. They come from other prompts, another scorer and far larger ",
        "samples, so they are not comparable with the starter set or with any score above.",
    )
    columns = [
        Column("model"),
        Column("value", "Reported score", text=lambda row: f"{row.value:g}"),
        Column("source", text=lambda row: markup.source_link(row.source, row.url)),
    ]
    ordered = rows.sort_values("value", ascending=False)
    yield Table("reported", ordered[["model", "value", "source", "url"]], columns)


def _group(urls: Urls, rows: pd.DataFrame, name: str, questions: Callable[..., str | None]) -> Blocks:
    marks = varying(rows, ("method", "label", "origin", "source"))
    columns = [
        Column("place", "Place", "By the published overall figure. Nothing says how sure it is.", css="name"),
        Column("model", under=lambda row: " · ".join(filter(None, (row[mark] for mark in marks)))),
        Column("overall", "Overall (%)", digits=2, href=questions, css="number lead"),
        *dataset_columns(rows.dropna(axis="columns", how="all"), questions, {}),
    ]
    if len(shown := (table := Table(name, rows, columns)).shown(urls).dropna(subset="overall")):
        names = labels(shown, rows, ("method", "label"))

        def draw() -> go.Figure:
            made = charts.intervals(names, shown, "overall", GREY, "Reported accuracy (%)")
            return charts.with_values(made, (f"{value:g}%" for value in shown.overall))

        yield _chart(
            draw,
            ": ".join(filter(None, ("Reported scores", _size(shown)))),
            shown,
            urls.get("reported"),
            table.part(urls),
        )
    yield table


def _size(rows: pd.DataFrame) -> str:
    return f"{size} models" if (size := rows["size"].iloc[0]) else ""


def _chart(draw: Callable[[], go.Figure], title: str, rows: pd.DataFrame, benchmark: str, part: str) -> Chart:
    """The page's view has no bearing on published figures."""
    formats = set(rows.get("format", ()))
    methods = [method for method in rows.method.unique() if method]
    view = View(benchmark, methods=methods, format=formats.pop() if len(formats) == 1 else None)
    return Chart(
        draw,
        title,
        "; ".join(filter(None, (f"As published by {'; '.join(rows.source.unique())}", part))),
        view,
    )


def _sources(rows: pd.DataFrame) -> Part:
    sources = rows[["source", "url"]].drop_duplicates().to_numpy()
    return join((markup.source_link(source, url) for source, url in sources), "; ")
