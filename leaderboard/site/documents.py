"""Blocks into HTML files. A document that is too long for one file flows on to the next."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from plotly.offline import get_plotlyjs

from leaderboard.present import look, saving
from leaderboard.present.charts import Chart, Figure
from leaderboard.present.layout import Bar, Beside, Block, Choice, Section
from leaderboard.present.markup import Markup, Part, caption, foldout, html, join, link, muted, pager, tag
from leaderboard.present.tables import Table
from leaderboard.present.urls import HOME, Urls
from leaderboard.site.files import Files
from leaderboard.site.limits import ROWS
from leaderboard.site.routes import run_anchor
from leaderboard.text import printable
from leaderboard.view import FILTERS

_HERE = Path(__file__).parent
_SCRIPTS = "site.js", "search.js", "finder.js"  # each uses those before it
# The choices that each page offers as links. Every one multiplies the number of its files.
_CHOICES = {
    HOME: ("format", "method", "dataset"),
    "gap": ("method",),
    "robustness": ("format",),
    "judges": ("format", "judge", "reference", "view", "side"),
    "questions": ("dataset",),
    "compare": ("format", "method", "dataset"),
}
_OVERVIEW = {
    "aspect": None,
    "task": None,
}  # where a choice leads on Robustness: the other format may lack these
_MOST_PILLS = 14
_CHARACTERS = 1_000_000  # a file that has this many takes no further piece
# Even if some text were read as markup, the browser would run none of it and ask no other host.
_POLICY = (
    "default-src 'none'; script-src 'self' file:; style-src 'self' file: 'unsafe-inline'; "
    "img-src 'self' file: data: blob:"
)
_FRAME = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title><link rel="icon" href="{up}assets/icon.svg"><link rel="stylesheet" href="{up}assets/site.css">
<script defer src="{up}assets/site.js"></script>{plotly}</head>
<body class="ms">{bar}<main>{main}</main><footer class="caption">{footer}</footer></body></html>
"""


@dataclass(frozen=True)
class Piece:
    """A part of a document that stays whole, in one file."""

    content: Markup
    anchors: Sequence[str] = ()
    rows: int = 0
    leads_on: bool = False  # it stays with the next piece

    @cached_property
    def html(self) -> str:
        return html(self.content)


class Document(NamedTuple):
    path: str  # without its suffix
    title: str
    urls: Urls
    bar: Part
    footer: Part
    opening: Sequence[Part]  # at the top of each of its files


Content = Iterable[Block | Piece]


@dataclass(frozen=True)
class Press:
    files: Files

    def write_assets(self) -> None:
        styles = look.STYLE, _HERE / "site.css", _HERE / "finder.css", saving.PRINT_STYLE
        scripts = saving.SCRIPT, saving.PRINT_SCRIPT, *(_HERE / name for name in _SCRIPTS)
        self.files.copy("assets/site.css", b"\n".join(map(Path.read_bytes, styles)))
        self.files.copy("assets/site.js", b"\n".join(map(Path.read_bytes, scripts)))
        self.files.copy("assets/plotly.min.js", get_plotlyjs().encode())
        self.files.copy("assets/icon.svg", look.ICON.encode())
        self.files.copy("404.html", (_HERE / "404.html").read_bytes())
        self.files.copy(".nojekyll", b"")  # or GitHub Pages would read the pages as templates

    def write(self, document: Document, content: Content) -> dict[str, str]:
        """Returns the address of each anchor, from the document's folder."""
        parts = list(_flowed(self.pieces(document, content))) or [[]]
        paths = [f"{document.path}{f'-p{n + 1}' * bool(n)}.html" for n in range(len(parts))]
        for page, (path, pieces) in enumerate(zip(paths, parts, strict=True), 1):
            steps = html(_pager(paths, page))
            main = "".join([html(list(document.opening)), steps, *(piece.html for piece in pieces), steps])
            self.files.write(path, _framed(document, main))
        return {
            anchor: f"{_file(path)}#{anchor}"
            for path, pieces in zip(paths, parts, strict=True)
            for piece in pieces
            for anchor in piece.anchors
        }

    def pieces(self, document: Document, content: Content) -> Iterator[Piece]:
        """Render the blocks. A site has no forms."""
        urls = document.urls
        for block in content:
            match block:
                case Piece():
                    yield block
                case Markup():
                    yield Piece(block, leads_on=True)
                case Chart():
                    yield Piece(self._chart(document, block))
                case Table():
                    yield from slabs(urls, block)
                    picture = (
                        tag("div", "picture", self._chart(document, block.picture)) if block.picture else None
                    )
                    yield Piece(tag("div", "under-table", picture, self.download(document, block)))
                case Bar():
                    offered = [choice for choice in block.row if choice.name in _CHOICES.get(urls.page, ())]
                    yield Piece(join(_pills(urls, choice) for choice in offered), leads_on=True)
                case Beside():
                    columns = [
                        [piece.content for piece in self.pieces(document, each)] for each in block.columns
                    ]
                    yield Piece(tag("div", "halves", [tag("div", "stack", column) for column in columns]))
                case Section():
                    shown = [
                        _first_rows(urls, each) if isinstance(each, Table) else each for each in block.blocks
                    ]
                    title = tag("h2", "run-title", block.title)
                    yield Piece(tag("section", "stack", title, shown, id=run_anchor(block.run)))

    def download(self, document: Document, table: Table) -> Markup:
        path = self.files.write_csv(f"{document.path}-{table.name}.csv", table.csv(document.urls))
        return tag("p", "download", tag("a", "", "↓ CSV", href=_file(path), download=_file(path)))

    def _chart(self, document: Document, chart: Chart) -> Markup:
        plot = self._plot(chart.draw(), chart.description)
        if chart.narrow:
            plot = tag("div", "wide-form", plot) + tag(
                "div", "narrow-form", self._plot(chart.narrow(), chart.description)
            )
        drawing = tag("div", "chart", plot, saving.buttons(chart, document.urls.view))
        return drawing + tag(
            "noscript", "caption", "The chart needs JavaScript. Its numbers are in the tables."
        )

    def _plot(self, made: Figure, description: str) -> Markup:
        drawn = json.loads(made.to_json(), parse_float=_rounded) | {"config": saving.CONFIG}
        figure = self.files.privacy.text(json.dumps(drawn, ensure_ascii=False, separators=(",", ":")))
        height = f"height:{made.layout['height']}px"
        return tag("div", "", data_figure=figure, style=height, role="img", aria_label=description)


def _rounded(written: str) -> float:
    """A chart's number, to more digits than a picture can show."""
    return float(f"{float(written):.7g}")


def slabs(urls: Urls, table: Table) -> Iterator[Piece]:
    """All of a table's rows. Only a very long one is cut."""
    for start in range(0, max(len(table.frame), 1), ROWS):
        rows = table.frame.iloc[start : start + ROWS]
        yield Piece(replace(table, frame=rows, size=ROWS).grid(urls), rows=len(rows))


def _first_rows(urls: Urls, table: Table) -> Part:
    more = f"These are the first {table.size}. The page of each question has all of its answers."
    return [table.grid(urls), caption(more) if len(table.frame) > table.size else None]


def _pills(urls: Urls, choice: Choice) -> Markup | None:
    """Links that stand in for a control."""
    titles = {"": choice.placeholder} if choice.kind == "several" else {}
    titles |= choice.options
    hrefs = {value: _nearest(urls, choice.name, value) for value in titles}
    if list(hrefs.values()).count(hrefs.get("", "")) > 1:  # "all" comes to one of the others here
        hrefs.pop("", None)
    if len(set(filter(None, hrefs.values()))) < 2:
        return None
    here = urls.here(**_OVERVIEW)
    made = [
        link(titles[value], href, "pill" + " active" * (href == here))
        for value, href in hrefs.items()
        if href
    ]
    if len(made) <= _MOST_PILLS:
        return tag("div", "pills choices", muted(choice.label), made, data_choice=choice.name)
    chosen = next((titles[value] for value, href in hrefs.items() if href == here), "several")
    return foldout(f"{choice.label}: {chosen}", tag("div", "pills", made, data_choice=choice.name))


def _nearest(urls: Urls, name: str, value: str) -> str:
    """The address with this choice, and with as many of the page's other choices as leave something to show.

    A filter may clear any other choice. A choice of the page's own clears only those that follow it.
    """
    names = _CHOICES[urls.page]
    others = [each for each in (names if name in FILTERS else names[names.index(name) :]) if each != name]
    cleared = (some for size in range(len(others) + 1) for some in combinations(others, size))
    hrefs = (urls.here(**dict.fromkeys(some) | {name: value} | _OVERVIEW) for some in cleared)
    return next(filter(None, hrefs), "")


def _flowed(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """A file ends only before rows or anchors, so that a caption or a download stays with its table."""
    part: list[Piece] = []
    rows = characters = 0
    for piece in pieces:
        is_full = rows + piece.rows > ROWS or characters > _CHARACTERS
        if is_full and (piece.rows or piece.anchors):
            heading: list[Piece] = []
            while part[-1].leads_on and len(part) > 1:
                heading.insert(0, part.pop())
            yield part
            part, rows, characters = heading, 0, 0
        part.append(piece)
        rows, characters = rows + piece.rows, characters + len(piece.html)
    if part:
        yield part


def _pager(paths: list[str], page: int) -> Markup | None:
    where = f"Page {page:,} of {len(paths):,}"
    return pager(where, page, len(paths), lambda to: _file(paths[to - 1])) if paths[1:] else None


def _framed(document: Document, main: str) -> str:
    up = "../" * document.path.count("/")
    plotly = tag("script", "", defer="defer", src=f"{up}assets/plotly.min.js")
    return _FRAME.format(
        policy=_POLICY,
        title=html(printable(f"{document.title} · Marksheet")),
        up=up,
        plotly=html(plotly) if '<div class="chart">' in main else "",
        bar=html(document.bar),
        main=main,
        footer=html(document.footer),
    )


def _file(path: str) -> str:
    return path.rpartition("/")[2]
