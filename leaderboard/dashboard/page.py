"""One run of a page's script. Only this file reads and writes the browser's address."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from leaderboard.actions import Database
from leaderboard.actions.audit.background import flags, job_for
from leaderboard.actions.browsing.evidence import stored_picture
from leaderboard.auditing.report import CHECKS, Flags, Report
from leaderboard.dashboard import access, controls
from leaderboard.errors import LeaderboardError
from leaderboard.present import saving
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Bar, Beside, Block
from leaderboard.present.markup import Markup, html, link, notice
from leaderboard.present.page import Page
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls
from leaderboard.present.withholding import Secrets, files_of


class LivePage(Page):
    """A page in a browser, which renders blocks with Streamlit."""

    def __init__(self, name: str) -> None:
        super().__init__(name, Database(), {key: st.query_params.get_all(key) for key in st.query_params})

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

    @property
    def urls(self) -> Urls:
        return replace(super().urls, picture=self._serve)

    def _serve(self, digest: str) -> str:
        """Have Streamlit serve a picture while this page is shown. The address is relative, to pass any proxy."""
        if not (picture := stored_picture(self.db, digest)):
            return ""
        return "." + st.runtime.get_instance().media_file_mgr.add(picture.content, picture.media_type, digest)

    def public(self, text: str) -> str:
        return self.secrets.text(text) if self.secrets else text

    def go(self, **changes: Any) -> None:
        super().go(**changes)
        st.query_params.from_dict(self.query)

    def reclaim(self) -> None:
        """Write the address as it arrived: the page before may have pinned its own just after a link was clicked."""
        st.query_params.from_dict(self.arrived)

    def pin(self) -> None:
        """Put the page's own choices in the address, so that a copied link shows the same after an import."""
        if (address := self.query | self.ignored) != self.arrived:
            st.query_params.from_dict(address)

    def waiting(self, doing: str) -> AbstractContextManager[object]:
        return st.spinner(doing)

    def flags(self) -> Flags | None:
        return flags(self.db, str(self.view.benchmark), self.view.grader, wait=False)

    def report(self) -> Report:
        """Show the audit's progress until it is done."""
        job = job_for(self.db, str(self.view.benchmark), self.view.grader, retry=True)
        job.join(0.3)
        bar = st.empty()
        while job.is_alive():
            doing = f"Checking: {CHECKS[job.check].title}. The audit goes on if you leave this page."
            bar.progress(list(CHECKS).index(job.check) / len(CHECKS), doing)
            job.join(0.3)
        bar.empty()
        if job.revision != self.db.revision():
            again = link("Audit it again.", self.urls.here())
            self.notices.append(notice("The data changed while this audit ran. ", again, tone="warn"))
        return job.report()

    def show(self, *blocks: Block | Iterable[Block]) -> None:
        for block in blocks:
            match block:
                case Markup():
                    show_html(self.secrets.html(html(block)) if self.secrets else html(block))
                case Chart():
                    self._chart(block)
                case Table():
                    self._table(block)
                case Bar():
                    controls.show_bar(self, block)
                case Beside():
                    places = st.columns(block.widths or len(block.columns), gap="medium")
                    for place, column in zip(places, block.columns, strict=True):
                        with place:
                            self.show(column)
                case Iterable():
                    for each in block:
                        self.show(each)

    def _chart(self, chart: Chart) -> None:
        with st.container(gap=None):
            if chart.narrow:
                with st.container(key=f"wide-{chart.description}"):
                    _plot(chart)
                with st.container(key=f"narrow-{chart.description}"):
                    _plot(Chart(chart.narrow, f"{chart.description}, in brief"))
            else:
                _plot(chart)
            self.show(saving.buttons(chart, self.view, self.narrowed))

    def _table(self, table: Table) -> None:
        look: dict[str, Any] = {"on_click": "ignore", "type": "tertiary", "icon": ":material/download:"}
        urls = self.urls

        def csv() -> bytes:
            return self.public(table.csv(urls).decode()).encode()

        with st.container(gap="xxsmall"):
            self.show(table.grid(urls))
            if table.picture:
                with st.container(key=f"picture-{table.name}"):
                    _plot(table.picture)
            with st.container(horizontal=True, vertical_alignment="center"):
                self.show(table.pager(urls))
                if table.picture:
                    with st.container(width="content"):
                        self.show(saving.buttons(table.picture, self.view, self.narrowed))
                st.download_button(
                    "CSV", csv, f"{table.name}.csv", "text/csv", f"download-{table.name}", **look
                )


def _plot(chart: Chart) -> None:
    data, layout = chart.draw()
    st.plotly_chart(
        Figure(data, layout | {"template": "none"}),
        config=saving.CONFIG,
        key=f"chart-{chart.description}",
        alt=chart.description,
    )


def show_html(written: str) -> None:
    """`st.html` dedents its input, so no line break is left as one."""
    st.html(f'<div class="ms">{written}</div>'.replace("\n", "&#10;"))
