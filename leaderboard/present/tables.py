"""Tables whose numbers are links: sorted and paged on the server, and downloadable whole as CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from typing import Any

import pandas as pd

from leaderboard.present.charts import Chart
from leaderboard.present.markup import Markup, Part, join, link, pager, tag, term
from leaderboard.present.phrases import number
from leaderboard.present.spreadsheets import self_contained, with_own_scale
from leaderboard.present.units import PLAIN, Units
from leaderboard.present.urls import Urls


class Row(dict[str, Any]):
    """A table's row: `row.model`, or `row["any name"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


@dataclass(frozen=True)
class Column:
    key: str  # the frame's column, which it shows and sorts by
    title: str = ""  # default: the key, capitalised
    help: str = ""
    text: Callable[[Row], Part] | None = None  # default: the value
    under: Callable[[Row], Part] | None = None  # a quieter second line
    href: Callable[[Row], str | None] | None = None
    shade: Callable[[Row], float] | None = None  # from -1 (orange) through 0 (none) to 1 (blue)
    hover: Callable[[Row], str] | None = None
    # `number` or `name`, by default as the value is. Add `wide` for sentences, and `lead` for bold.
    css: str = ""
    digits: int = 1  # these three shape a float
    sign: bool = False
    unit: str = ""
    missing: Part = "–"
    interval: str | None = None  # the prefix of the `low` and `high` to show under the value
    units: Callable[[Row], Units] | None = None  # for a score from 0 to 100 that may have a scale of its own
    optional: bool = False  # a terminal leaves it out where the table would not fit

    @property
    def heading(self) -> str:
        return self.title or self.key.capitalize()

    def style(self, rows: pd.DataFrame) -> str:
        if self.css:
            return self.css
        return "number" if self.key in rows and pd.api.types.is_numeric_dtype(rows[self.key]) else "name"

    def is_missing(self, row: Row) -> bool:
        value = row.get(self.key)
        return self.key in row and not isinstance(value, list | tuple) and bool(pd.isna(value))

    def lines(self, row: Row) -> tuple[Part, Part]:
        """What a row's cell says: its value, and the line under that."""
        value, units = row.get(self.key), self.units(row) if self.units else PLAIN
        under = self.under and self.under(row)
        if self.interval is not None:
            under = units.interval(row, self.interval, self.sign) or under
        if self.text:
            return self.text(row), under
        if self.is_missing(row):
            return self.missing, under
        if self.units:
            return units.number(value, self.sign), under
        if isinstance(value, float):
            return number(value, self.sign, self.digits) + self.unit, under
        return f"{value:,}" if isinstance(value, int) else value, under


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # unique in its page: it names the CSV file, and the address's NAME_page and NAME_sort
    frame: pd.DataFrame
    columns: Sequence[Column]
    _: KW_ONLY
    size: int = 25
    # Adds the columns that are read only for the rows shown.
    complete: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    # The CSV's rows, from all of the table's in the order shown. Default: `complete`.
    download: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    about: Mapping[str, str] = field(default_factory=dict)  # for the CSV: what the page says of every row
    highlight: Callable[[Row], bool] | None = None
    picture: Chart | None = None  # what it is saved as, where its rows draw their own chart

    def ordered(self, urls: Urls) -> pd.DataFrame:
        frame, order = self.frame, urls.get(f"{self.name}_sort")
        if order[1:] in frame and order[:1] in ("-", "_") and len(frame):
            frame = frame.sort_values(order[1:], ascending=order[0] == "_", kind="stable", key=_sortable)
        return frame

    def shown(self, urls: Urls) -> pd.DataFrame:
        """The page of rows that the address asks for."""
        rows, first = self.ordered(urls), self._first(urls)
        return rows.iloc[first : first + self.size] if len(rows) > self.size else rows

    def part(self, urls: Urls) -> str:
        """Which rows are shown, if not all: "rows 26–50 of 120"."""
        first, total = self._first(urls), len(self.frame)
        return f"rows {first + 1:,}–{min(first + self.size, total):,} of {total:,}" * (total > self.size)

    def grid(self, urls: Urls) -> Markup:
        """The page of rows that the address asks for, as an HTML table."""
        shown = self.complete(self.shown(urls))
        styled = [(column, column.style(shown)) for column in self.columns]
        head = [tag("th", css, self._title(urls, column), scope="col") for column, css in styled]
        body = []
        for row in rows_of(shown):
            cells = [_cell(row, column, css, urls.on_site) for column, css in styled]
            body.append(tag("tr", "chosen" if self.highlight and self.highlight(row) else "", cells))
        grid = tag("table", "", tag("thead", "", tag("tr", "", head)), tag("tbody", "", body))
        return tag("div", "scroller", grid, data_table=self.name)

    def pager(self, urls: Urls) -> Markup:
        if (total := len(self.frame)) <= self.size:
            return join([])
        first, last = self._first(urls), (total - 1) // self.size + 1
        rows = self.part(urls).capitalize()
        return pager(
            rows, first // self.size + 1, last, lambda to: urls.here(**{f"{self.name}_page": to}), "stay"
        )

    def csv(self, urls: Urls) -> bytes:
        """Every page of rows, in the order shown, with the view that they were taken under."""
        frame = (self.download or self.complete)(self.ordered(urls))
        rows = rows_of(frame)
        for column in self.columns:
            if column.units and column.key in frame:
                is_interval = column.key.endswith("low")
                interval = column.key.removesuffix("low") if is_interval else column.interval
                frame = with_own_scale(frame, column.key, list(map(column.units, rows)), interval)
        return self_contained(frame, urls, self.about)

    def _first(self, urls: Urls) -> int:
        last = max(0, (len(self.frame) - 1) // self.size)
        return min(max(urls.whole_number(f"{self.name}_page", 1) - 1, 0), last) * self.size

    def _title(self, urls: Urls, column: Column) -> Markup:
        first, *rest = column.heading.split("_")
        title = term([first, *(["_", tag("wbr"), word] for word in rest)], column.help)
        if column.key not in self.frame or len(self.frame) < 2:
            return title
        down, up, order = f"-{column.key}", f"_{column.key}", urls.get(f"{self.name}_sort")
        arrow, following = {down: (" ↓", up), up: (" ↑", None)}.get(order, ("", down))
        return link(
            [title, arrow], urls.here(**{f"{self.name}_sort": following, f"{self.name}_page": None}), "stay"
        )


def rows_of(frame: pd.DataFrame) -> list[Row]:
    names = frame.columns.tolist()
    return [Row(zip(names, values, strict=True)) for values in frame.to_numpy(object).tolist()]


def interval_column(units: Units, prefix: str = "", title: str = "95% interval", help: str = "") -> Column:
    """A row's `low` and `high`, in a column of their own."""
    return Column(
        f"{prefix}low",
        title,
        help,
        text=lambda row: units.interval(row, prefix, units.is_difference) or "–",
        units=lambda row: units,
    )


def _sortable(values: pd.Series) -> pd.Series:
    return values if pd.api.types.is_numeric_dtype(values) else values.astype(str).str.casefold()


def _cell(row: Row, column: Column, css: str, sorts_itself: bool) -> Markup:
    value, missing = row.get(column.key), column.is_missing(row)
    text, under = column.lines(row)
    style = hover = href = None
    if not missing:
        href, hover = column.href and column.href(row), column.hover and column.hover(row)
        if column.shade and not pd.isna(depth := column.shade(row)):
            style = (
                f"background:rgb(var(--{'blue' if depth >= 0 else 'orange'})/{min(abs(depth), 1) * 0.55:.2f})"
            )
    content = [link(text, href), tag("div", "under", under) if under else None]
    key = f"{value:.10g}" if sorts_itself and isinstance(value, Real) and not missing else None
    return tag("td", css + " shaded" * bool(column.shade), content, style=style, title=hover, data_sort=key)
