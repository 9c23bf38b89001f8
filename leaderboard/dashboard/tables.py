"""Tables whose numbers are links: sorted and paged on the server, and downloadable whole as CSV."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup, escape

from leaderboard.dashboard import controls, links
from leaderboard.dashboard.markup import Part, join, link, muted, show, tag, term
from leaderboard.formats.files.spreadsheet_text import guard

PAGE_SIZE = 25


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
    title: str
    help: str = ""
    text: Callable[[Row], Part] | None = None  # default: the value, with one decimal if it is a float
    under: Callable[[Row], Part] | None = None  # a quieter second line
    href: Callable[[Row], str | None] | None = None
    shade: Callable[[Row], float] | None = None  # from -1 (orange) through 0 (none) to 1 (blue)
    hover: Callable[[Row], str] | None = None
    css: str = (
        ""  # `number` or `name`; default: `number` for numbers. Add `wide` for sentences, `lead` for bold.
    )


def table(
    frame: pd.DataFrame,
    columns: Sequence[Column],
    name: str,
    *,
    size: int = PAGE_SIZE,
    complete: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows,
    download: Callable[[], pd.DataFrame] | None = None,
    highlight: Callable[[Row], bool] = lambda row: False,
) -> None:
    """`name` is unique in its page, and names the CSV file and the URL's `NAME_page` and `NAME_sort`.

    `complete` adds the columns that are worth reading only for the rows shown.
    """
    rows, first = page_of(frame, name, size)
    shown = complete(rows)
    styles = [column.css or ("number" if _is_number(shown, column.key) else "name") for column in columns]
    head = [
        tag("th", css, _title(column, name, column.key in frame and len(frame) > 1), scope="col")
        for column, css in zip(columns, styles, strict=True)
    ]
    body = [
        tag(
            "tr",
            "chosen" * highlight(row),
            [_cell(row, *styled) for styled in zip(columns, styles, strict=True)],
        )
        for row in rows_of(shown)
    ]
    grid = tag("table", "", tag("thead", "", tag("tr", "", head)), tag("tbody", "", body))
    with st.container(gap="xxsmall"):
        show(tag("div", "scroller", grid, data_table=name))
        with st.container(horizontal=True, vertical_alignment="center"):
            show(_pager(name, first, len(frame), size))
            download_button(name, download or (lambda: _visible(complete(frame))))


def page_of(frame: pd.DataFrame, name: str, size: int = PAGE_SIZE) -> tuple[pd.DataFrame, int]:
    """The rows that the table of this name shows, and the place of the first."""
    order = st.query_params.get(f"{name}_sort", "")
    if order[1:] in frame and order[:1] in ("-", "_") and len(frame):
        frame = frame.sort_values(order[1:], ascending=order[0] == "_", kind="stable", key=_sortable)
    last = max(0, (len(frame) - 1) // size)
    first = min(max(controls.whole_number(f"{name}_page", 1) - 1, 0), last) * size
    return frame.iloc[first : first + size], first


def rows_of(frame: pd.DataFrame) -> list[Row]:
    return [Row(zip(frame.columns, values, strict=True)) for values in frame.to_numpy(object)]


def number(value: Any, sign: bool = False, digits: int = 1) -> str:
    if pd.isna(value):
        return "–"
    return f"{round(value, digits) + 0:{'+' if sign else ''},.{digits}f}".replace("-", "−")


def interval(row: Any, sign: bool = False) -> str:
    """A row's `low` and `high`."""
    return "" if pd.isna(row.low) else f"{number(row.low, sign)} to {number(row.high, sign)}"


def download_button(name: str, frame: Callable[[], pd.DataFrame]) -> None:
    st.download_button(
        "CSV",
        lambda: as_csv(frame()),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def as_csv(frame: pd.DataFrame) -> bytes:
    def safe(value: object) -> object:
        return guard(value) if isinstance(value, str) and value else value

    return frame.map(safe).rename(columns=safe).to_csv(index=False).encode("utf-8-sig", "replace")


def _visible(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns=["run_id", "question_no", "response_id", "stem_key"], errors="ignore")


def _is_number(frame: pd.DataFrame, key: str) -> bool:
    return key in frame and pd.api.types.is_numeric_dtype(frame[key])


def _sortable(values: pd.Series) -> pd.Series:
    return values if pd.api.types.is_numeric_dtype(values) else values.astype(str).str.casefold()


def _title(column: Column, name: str, sortable: bool) -> Markup:
    title = term(
        Markup(escape(column.title).replace("_", Markup("_<wbr>"))), column.help
    )  # lets long names wrap
    if not sortable:
        return title
    down, up = f"-{column.key}", f"_{column.key}"
    order = st.query_params.get(f"{name}_sort")
    arrow, following = {down: (" ↓", up), up: (" ↑", None)}.get(order or "", ("", down))
    return link([title, arrow], links.here(**{f"{name}_sort": following, f"{name}_page": None}), "stay")


def _cell(row: Row, column: Column, css: str) -> Markup:
    value = row.get(column.key)
    missing = column.key in row and not isinstance(value, list | tuple) and bool(pd.isna(value))
    if column.text:
        text = column.text(row)
    elif missing or isinstance(value, float):
        text = number(value)
    else:
        text = f"{value:,}" if isinstance(value, int) else value
    style = hover = href = None
    if not missing:
        href, hover = column.href and column.href(row), column.hover and column.hover(row)
        if column.shade and not pd.isna(depth := column.shade(row)):
            style = (
                f"background:rgb(var(--{'blue' if depth >= 0 else 'orange'})/{min(abs(depth), 1) * 0.55:.2f})"
            )
    under = column.under and column.under(row)
    content = [link(text, href), tag("div", "under", under) if under else None]
    return tag("td", f"{css} shaded" if column.shade else css, content, style=style, title=hover)


def _pager(name: str, first: int, total: int, size: int) -> Markup:
    if total <= size:
        return Markup()
    page, last = first // size + 1, (total - 1) // size + 1
    steps = (("First", 1), ("‹ Previous", page - 1), ("Next ›", page + 1), ("Last", last))
    buttons = [
        link(text, links.here(**{f"{name}_page": to}), "stay")
        if 1 <= to <= last and to != page
        else muted(text)
        for text, to in steps
    ]
    place = muted(f"{first + 1:,}–{min(first + size, total):,} of {total:,}")
    return tag("div", "pager", join([place, *buttons]))
