"""Blocks into HTML files. A document that is too long for one file flows on to the next."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from leaderboard.present import look, saving
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Beside, Block
from leaderboard.present.markup import Part, join, pager, tag, verbatim
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls
from leaderboard.site.files import Files
from leaderboard.site.limits import ROWS

_HERE = Path(__file__).parent
_CHARACTERS = 1_000_000  # a file that has this many takes no further piece
# Even if some text were read as markup, the browser would run none of it and ask no other host.
_POLICY = (
    "default-src 'none'; script-src 'self' file:; style-src 'self' file: 'unsafe-inline'; "
    "img-src 'self' file: data: blob:"
)
_FRAME = Markup("""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title><link rel="icon" href="{up}assets/icon.svg"><link rel="stylesheet" href="{up}assets/site.css">
<script defer src="{up}assets/site.js"></script>{plotly}</head>
<body class="ms">{bar}<main>{main}</main><footer class="caption">{footer}</footer></body></html>
""")


class Piece(NamedTuple):
    """It stays whole, in one file."""

    html: Markup
    anchors: Sequence[str] = ()
    rows: int = 0
    leads_on: bool = False  # it stays with the next piece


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
        styles = look.STYLE, _HERE / "site.css", saving.PRINT_STYLE
        scripts = saving.SCRIPT, saving.PRINT_SCRIPT, _HERE / "site.js"
        self.files.copy("assets/site.css", b"\n".join(map(Path.read_bytes, styles)))
        self.files.copy("assets/site.js", b"\n".join(map(Path.read_bytes, scripts)))
        self.files.copy("assets/plotly.min.js", get_plotlyjs().encode())
        self.files.copy("assets/icon.svg", look.ICON.encode())
        self.files.copy(".nojekyll", b"")  # or GitHub Pages would read the pages as templates

    def write(self, document: Document, content: Content) -> dict[str, str]:
        """Returns the address of each anchor, from the document's folder."""
        parts = list(_flowed(self.pieces(document, content))) or [[]]
        paths = [f"{document.path}{f'-p{n + 1}' * bool(n)}.html" for n in range(len(parts))]
        for page, (path, pieces) in enumerate(zip(paths, parts, strict=True), 1):
            steps = _pager(paths, page)
            main = join([*document.opening, steps, *(piece.html for piece in pieces), steps])
            self.files.write(path, _framed(document, main))
        return {
            anchor: f"{_file(path)}#{anchor}"
            for path, pieces in zip(paths, parts, strict=True)
            for piece in pieces
            for anchor in piece.anchors
        }

    def pieces(self, document: Document, content: Content) -> Iterator[Piece]:
        for block in filter(None, content):
            if isinstance(block, Piece):
                yield block
            elif isinstance(block, Markup):
                yield Piece(block, leads_on=True)
            elif isinstance(block, Chart):
                yield Piece(self._chart(document, block))
            elif isinstance(block, Beside):
                sides = [self.pieces(document, side) for side in (block.left, block.right)]
                stacks = [tag("div", "stack", [piece.html for piece in side]) for side in sides]
                yield Piece(tag("div", "halves", stacks))
            else:
                yield from slabs(document.urls, block)
                yield Piece(self.download(document, block))

    def download(self, document: Document, table: Table) -> Markup:
        path = self.files.write_csv(f"{document.path}-{table.name}.csv", table.csv(document.urls))
        return tag("p", "download", tag("a", "", "↓ CSV", href=_file(path), download=_file(path)))

    def _chart(self, document: Document, chart: Chart) -> Markup:
        drawn = json.loads(chart.figure.to_json()) | {"config": saving.CONFIG}
        figure = self.files.privacy.text(json.dumps(drawn, ensure_ascii=False, separators=(",", ":")))
        height = f"height:{chart.figure.layout.height}px"
        plot = tag("div", "", data_figure=figure, style=height, role="img", aria_label=chart.description)
        drawing = tag("div", "chart", plot, saving.buttons(chart, document.urls.view))
        return drawing + tag(
            "noscript", "caption", "The chart needs JavaScript. Its numbers are in the tables."
        )


def slabs(urls: Urls, table: Table) -> Iterator[Piece]:
    """All of a table's rows. Only a very long one is cut."""
    for start in range(0, max(len(table.frame), 1), ROWS):
        rows = table.frame.iloc[start : start + ROWS]
        yield Piece(replace(table, frame=rows, size=ROWS).html(urls), rows=len(rows))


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


def _framed(document: Document, main: Markup) -> str:
    up = "../" * document.path.count("/")
    plotly = tag("script", "", defer="defer", src=f"{up}assets/plotly.min.js")
    page = _FRAME.format(
        policy=Markup(_POLICY),
        title=f"{document.title} · Marksheet",
        up=up,
        plotly=plotly if '<div class="chart">' in main else "",
        bar=join([document.bar]),
        main=main,
        footer=join([document.footer]),
    )
    return verbatim(page)


def _file(path: str) -> str:
    return path.rpartition("/")[2]
