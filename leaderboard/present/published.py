"""Published figures on the Leaderboard, Format gap and Robustness pages, always marked as reported."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.actions.claims.finder import Reproduction
from leaderboard.analysis.statistics import places
from leaderboard.errors import listed
from leaderboard.present import charts, markup
from leaderboard.present.charts import GREY, Chart
from leaderboard.present.gap_figures import dumbbell
from leaderboard.present.layout import Beside, Blocks, Note
from leaderboard.present.markup import Part, badge, caption, heading, headline, join, link, say
from leaderboard.present.phrases import number
from leaderboard.present.row_axis import Axis
from leaderboard.present.runs import dataset_columns, labels, varying
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import HOME, Urls, address
from leaderboard.records import Format
from leaderboard.text import count
from leaderboard.view import FORMATS, OTHER_FORMAT, View

REPORTED = badge("Reported", "warn")
_ANSWERS = {"open": " with open answers", "mcq": " with multiple choice"}
_KNOWN_AS = {"OSQ-bench": "Open-LLM-Leaderboard"}
StoredRun = Callable[[Row, str], Reproduction | None]  # that of a row's figure for a dataset, or ("") overall


def board(urls: Urls, name: str, rows: pd.DataFrame, measured: bool, stored: StoredRun) -> Blocks:
    """A published board. It is `measured` if its records are stored here too."""
    if pd.notna((best := rows.iloc[0]).overall):
        yield headline(
            say("{} **{}** has the highest published score on {}, ", REPORTED, best.model, board_title(name))
            + say("**{}**{}.", f"{best.overall:g}%", _ANSWERS.get(str(_format(rows)), ""))
        )
    said = say("The reported figures are as published by {}, and were not measured here. ", sources_of(rows))
    said += "They have no intervals, and are not comparable with other boards. "
    if measured:
        cure = link("See the measured board.", urls.to(HOME, benchmark=name))
        said += say("A linked score leads to that run's records. {}", cure)
    elif urls.may_write:
        said += say("To see the questions behind them, {}.", link("import their records", urls.to("data")))
    yield Note(said, matters=True)

    def questions(row: Row, dataset: str = "") -> str | None:
        found = stored(row, dataset)
        return urls.under(found.view).questions(found.run) if found and found.view else None

    for place, (size, group) in enumerate(rows.groupby("size", sort=False), 1):
        yield heading(f"{str(size).capitalize()} models") if size else None
        placed = group.assign(place=pd.array(list(places(group.overall)), "Int64"))
        yield _group(urls, placed, f"reported{place}", questions)


def about_board(name: str, shown: pd.DataFrame, whole: pd.DataFrame, has_gap: bool) -> Blocks:
    """The way to a published board's format gap, and the models that its filters hide."""
    parts: list[Part] = []
    if has_gap:
        parts.append([link("See its published format gap.", address("gap", {"gap_of": [name]})), " "])
    if hidden := sorted(set(whole.model) - set(shown.model)):
        parts.append(f"These filters hide {count(len(hidden), 'model')}: {listed(hidden, 5)}.")
    yield Note(parts, matters=bool(hidden)) if parts else None


def board_title(benchmark: str) -> str:
    return f"{benchmark} ({_KNOWN_AS[benchmark]})" if benchmark in _KNOWN_AS else benchmark


def drops(figures: pd.DataFrame) -> Blocks:
    yield heading(
        [REPORTED, " Published gaps"],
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
    yield caption(f"{count(len(pairs), 'model')} as published by ", sources_of(pairs), mean)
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
        [REPORTED, " Published LMentry scores"],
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


def _group(urls: Urls, rows: pd.DataFrame, name: str, questions: Callable[..., str | None]) -> Table:
    marks, axis = varying(rows, ("method", "label", "origin", "source")), Axis(0, 100)

    def bar(row: Row) -> Part:
        return None if pd.isna(row.overall) else axis.drawn(row.overall, GREY, (0, row.overall))

    columns = [
        Column("place", "Place", "By the published overall figure. Nothing says how sure it is.", css="name"),
        Column("model", under=lambda row: " · ".join(filter(None, (row[mark] for mark in marks)))),
        Column(
            "overall",
            f"{FORMATS.get(str(_format(rows)), 'Overall')} (%)",
            digits=2,
            href=questions,
            css="number lead",
        ),
        Column("bar", " ", text=bar, css="interval"),
        *_other_format(rows),
        *dataset_columns(rows.dropna(axis="columns", how="all"), questions, {}),
    ]
    table = Table(name, rows, columns)
    if (shown := table.shown(urls).dropna(subset="overall")).empty:
        return table

    def draw() -> charts.Figure:
        names = labels(shown, rows, ("method", "label"))
        made = charts.intervals(names, shown, "overall", GREY, "Reported accuracy (%)")
        return charts.with_values(made, (f"{value:g}%" for value in shown.overall))

    title = ": ".join(filter(None, ("Reported scores", _size(shown))))
    return replace(table, picture=_chart(draw, title, shown, urls.get("reported"), table.part(urls)))


def _other_format(rows: pd.DataFrame) -> list[Column]:
    if "gap" not in rows or rows.gap.isna().all():
        return []
    other = OTHER_FORMAT[_format(rows)]
    return [
        Column(other, f"{FORMATS[other]} (%)", "The same model and method, asked in this format.", digits=2),
        Column("gap", "Gap (points)", "Multiple choice minus open.", digits=2),
    ]


def _format(rows: pd.DataFrame) -> Format | None:
    """The format of all these rows, if they have the same one."""
    return formats.pop() if len(formats := set(rows.get("format", ()))) == 1 else None


def _size(rows: pd.DataFrame) -> str:
    return f"{size} models" if (size := rows["size"].iloc[0]) else ""


def _chart(
    draw: Callable[[], charts.Figure], title: str, rows: pd.DataFrame, benchmark: str, part: str
) -> Chart:
    """The page's view has no bearing on published figures."""
    methods = [method for method in rows.method.unique() if method]
    view = View(benchmark, methods=methods, format=_format(rows))
    return Chart(
        draw,
        title,
        "; ".join(filter(None, (f"As published by {'; '.join(rows.source.unique())}", part))),
        view,
    )


def sources_of(rows: pd.DataFrame) -> Part:
    sources = rows[["source", "url"]].drop_duplicates().to_numpy()
    return join((markup.source_link(source, url) for source, url in sources), "; ")
