"""One run of a page's script. Only this file reads and writes the browser's address."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NoReturn

import streamlit as st
from markupsafe import Markup

from leaderboard.actions import Database
from leaderboard.actions.contents import Contents, details_of
from leaderboard.dashboard import access
from leaderboard.errors import LeaderboardError
from leaderboard.present import saving
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Beside, Block
from leaderboard.present.markup import tag, verbatim
from leaderboard.present.runs import palette_for
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls, changed
from leaderboard.present.withholding import Secrets, files_of
from leaderboard.view import PARAMETERS, Query, View

_OWN_LINE = 10_000  # a width that takes a line of its own, even within a row of controls


class NothingToShow(Exception):
    """Ends a page that has already said why it is empty."""


class Page:
    def __init__(self, name: str) -> None:
        self.name, self.db = name, Database()
        self.arrived = {key: st.query_params.get_all(key) for key in st.query_params}
        self.query: Query = dict(
            self.arrived
        )  # the controls fill in its defaults, and take out unknown names
        self.ignored: Query = {}  # what the address asks for in vain
        self.own = {"model", "label"}  # these are part of the view only on a page that filters by them

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.db)

    @cached_property
    def secrets(self) -> Secrets | None:
        """What is kept from a read-only visitor."""
        if access.may_write():
            return None
        try:
            files = files_of(self.contents.runs.origin.dropna())
        except LeaderboardError:  # the page has only that error to show
            files = []
        return Secrets(Database().path, files)

    def public(self, text: str) -> str:
        return self.secrets.text(text) if self.secrets else text

    @property
    def view(self) -> View:
        return View.from_query({key: values for key, values in self.query.items() if key not in self.own})

    @property
    def urls(self) -> Urls:
        in_view = set(PARAMETERS.values()) - self.own
        state = {key: values for key, values in self.query.items() if key not in in_view}
        return Urls(self.name, self.view, state, self._colours)

    @cached_property
    def _colours(self) -> dict[str, str]:
        return palette_for(details_of(self.db, self.contents.runs.sort_values("run_id").model).organisation)

    def get(self, name: str) -> str | None:
        return self.query[name][-1] if name in self.query else None

    def set(self, **changes: Any) -> None:
        self.query = changed(self.query, changes)

    def go(self, **changes: Any) -> None:
        """Change the address from a callback. Tables return to their first page."""
        self.set(**{name: None for name in self.query if name.endswith("_page")} | changes)
        st.query_params.from_dict(self.query)

    def reclaim(self) -> None:
        """Write the address as it arrived: the page before may have pinned its own just after a link was clicked."""
        st.query_params.from_dict(self.arrived)

    def pin(self) -> None:
        """Put the page's own choices in the address, so that a copied link shows the same after an import."""
        if (address := self.query | self.ignored) != self.arrived:
            st.query_params.from_dict(address)

    def show(self, *blocks: Block | Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, Markup):
                self._html(block)
            elif isinstance(block, Chart):
                self._chart(block)
            elif isinstance(block, Table):
                self._table(block)
            elif isinstance(block, Beside):
                left, right = st.columns(block.widths, gap="medium")
                with left:
                    self.show(block.left)
                with right:
                    self.show(block.right)
            else:
                for each in block or ():
                    self.show(each)

    def say(self, message: Markup) -> None:
        with st.container(width=_OWN_LINE):
            self._html(message)

    def stop(self, message: Markup) -> NoReturn:
        self.say(message)
        raise NothingToShow

    def _html(self, markup: Markup) -> None:
        html(Markup(self.public(str(markup))))

    def _chart(self, chart: Chart) -> None:
        key = f"chart-{chart.description}"
        with st.container(gap=None):
            st.plotly_chart(chart.figure, config=saving.CONFIG, key=key, alt=chart.description)
            self._html(saving.buttons(chart, self.view))

    def _table(self, table: Table) -> None:
        look: dict[str, Any] = {"on_click": "ignore", "type": "tertiary", "icon": ":material/download:"}
        urls = self.urls

        def csv() -> bytes:
            return self.public(table.csv(urls).decode()).encode()

        with st.container(gap="xxsmall"):
            self._html(table.html(self.urls))
            with st.container(horizontal=True, vertical_alignment="center"):
                html(table.pager(self.urls))
                st.download_button(
                    "CSV", csv, f"{table.name}.csv", "text/csv", f"download-{table.name}", **look
                )


def html(markup: Markup) -> None:
    """`st.html` dedents its input, so no line break is left as one."""
    st.html(verbatim(tag("div", "ms", markup)).replace("\n", "&#10;"))
