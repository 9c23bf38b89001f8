"""Read a page: from its blocks, through Streamlit's AppTest, or from a real server."""

import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

from leaderboard.paths import APP_DIR
from leaderboard.present import pages
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Bar, Beside, Form
from leaderboard.present.markup import Markup, html, page_title
from leaderboard.present.page import Page
from leaderboard.present.tables import Table
from leaderboard.present.urls import PAGES
from leaderboard.store.database import Database


class Html(HTMLParser):
    """A page as `text`, `links` (text, address), `tables` (name: rows of cells) and `tags`.

    `opening` is its text down to the first table, and `bold` the strong parts of that. `headings` has, for each
    link, the heading of its column if it is in a table. `html` is all of it.
    """

    def __init__(self, parts):
        super().__init__()
        self.text, self.links, self.tables, self.tags = "", [], {}, set()
        self.opening, self.bold, self._strong = "", [], False
        self._link = self._rows = self._cell = None
        self.headings, self.html = [], "".join(parts)
        self.feed(self.html)

    def follow(self, text):
        """The page behind the first link whose text has these words."""
        return visit(next(href for words, href in self.links if text in words), type(self))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self._strong |= tag == "strong"
        if self._link and attributes.get("class") == "tile-value":
            self._link[0] += " = "
        elif self._link and " = " in self._link[0]:
            self._link[0] += "; "
            self.text += " "
        if "data-table" in attributes:
            self._rows = self.tables[attributes["data-table"]] = []
        elif tag == "a":
            self._link = ["", attributes["href"]]
            self.links.append(self._link)
            self.headings.append(self._rows[0][len(self._cell) - 1] if self._cell else None)
        elif tag == "tr" and self._rows is not None:
            self._rows.append([])
        elif tag in ("td", "th") and self._rows:
            self._cell = self._rows[-1]
            self._cell.append("")
        if tag in ("div", "p", "li", "h2", "h3", "dd") and self._cell:
            self._cell[-1] += " "
        if tag in ("div", "p", "li", "h2", "h3", "dd", "td", "th"):
            self.text += "\n"

    def handle_endtag(self, tag):
        self._strong &= tag != "strong"
        if tag == "a":
            self._link = None
        elif tag in ("td", "th"):
            self._cell = None
        elif tag == "table":
            self._rows = None

    def handle_data(self, data):
        self.text += data
        if not self.tables:
            self.opening = self.text
            self.bold += [data] * self._strong
        if self._link:
            self._link[0] += data
        if self._cell:
            self._cell[-1] += data


class _Visit(Page):
    def flags(self):
        """As on the dashboard, a board does not wait for the audit unless it needs it."""
        return super().flags() if self.view.unflagged else None


class Screen(Html):
    """A page as its description gives it, with its `blocks`, `controls` by name, and `query` once settled."""

    def __init__(self, name, parameters):
        query = {
            key: [*map(str, value)] if isinstance(value, list | tuple) else [str(value)]
            for key, value in parameters.items()
        }
        self.page = page = _Visit(name, Database(), query)
        self.blocks, self.controls, parts = [], {}, []
        for block in _flat(pages.described(page)):
            self.blocks.append(block)
            if isinstance(block, Bar):
                self.controls |= {choice.name: choice for choice in (*block.row, *block.menu)}
            elif isinstance(block, Table):
                parts += [block.grid(page.urls), block.pager(page.urls)]
            elif isinstance(block, Markup):
                parts.append(block)
        self.query = page.query | page.ignored
        top = [pages.navigation(page), page_title(PAGES[name].title, PAGES[name].question)]
        super().__init__(f"<div>{html(part)}</div>" for part in (*top, *parts))

    @property
    def charts(self):
        pictures = (block.picture if isinstance(block, Table) else block for block in self.blocks)
        return [block for block in pictures if isinstance(block, Chart)]

    @property
    def forms(self):
        return [block.name for block in self.blocks if isinstance(block, Form)]

    def choose(self, name, value):
        """Set the control of an address's parameter."""
        choice, page = self.controls[name], Page(self.page.name, self.page.db, self.page.query)
        assert not choice.options or set(value if isinstance(value, list) else [value]) <= set(choice.options)
        page.go(**choice.changes(value))
        return Screen(page.name, page.query)


def _flat(blocks):
    for block in filter(None, blocks):
        if isinstance(block, Beside):
            for column in block.columns:
                yield from _flat(column)
        else:
            yield block


class Dashboard(Html):
    """A page as Streamlit draws it, with its forms; `app` has its widgets. It fails on any traceback."""

    def __init__(self, name, parameters, app=None):
        self.name, self.app = name, (app := app or _run_script(name, parameters))
        assert not app.exception, app.exception[0].message + "\n".join(app.exception[0].stack_trace)
        bodies = (element.proto.body for element in app.get("html"))
        super().__init__(body for body in bodies if body.startswith('<div class="ms">'))

    def after(self, widget):
        """The page once this widget, which has been set or clicked, has had its effect."""
        return Dashboard(self.name, {}, widget.run())

    def choose(self, name, value):
        return self.after(self.app.get_by_key(f"url-{name}").set_value(value))

    def press(self, label):
        return self.after(next(button for button in self.app.button if label in button.label).click())

    def upload(self, name, content):
        return self.after(self.app.file_uploader[0].upload(name, content))

    def markdown(self):
        """All that Streamlit would read as Markdown."""
        texts = []
        for node in self.app.main:
            proto = getattr(node, "proto", None)
            fields = ("label", "help") if node.type in ("html", "code", "text") else ("label", "help", "body")
            texts += [str(getattr(proto, field, "")) for field in fields]
            if node.type in ("radio", "button_group"):
                texts += map(str, proto.options)
        return texts


def _run_script(name, parameters):
    from streamlit.components.v2.component_manager import BidiComponentManager
    from streamlit.testing.v1 import AppTest

    # AppTest searches every installed package for components on each run, which takes longer than a page.
    BidiComponentManager.discover_and_register_components = lambda *arguments, **keywords: None
    app = AppTest.from_file(str(APP_DIR / "pages" / f"{name}.py"), default_timeout=300)
    app.query_params.update(parameters)
    return app.run()


def visit(href, kind=Screen):
    address = urlsplit(href)
    return kind(address.path[2:] or "leaderboard", parse_qs(address.query, keep_blank_values=True))


def ready(tab, address=None):
    """Wait until a browser tab has drawn its page, which must hold no traceback."""
    if address:
        tab.goto(address)
    tab.wait_for_selector("h1, [data-testid=stException]")
    tab.wait_for_selector("[data-test-script-state=notRunning]")
    tab.wait_for_function(
        "[...document.querySelectorAll('.stPlotlyChart')].every(c => c.querySelector('svg'))"
    )
    tab.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")
    assert tab.locator("[data-testid=stException]").all_inner_texts() == []


@contextmanager
def serving(database, *flags, program=(sys.executable, "-m", "leaderboard"), folder=APP_DIR):
    """A freshly started `leaderboard serve`; yields its address."""
    port = free_port()
    with running([*program, "serve", "--db", str(database), "--port", str(port), *flags], port, folder):
        yield f"http://127.0.0.1:{port}"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, port, folder=APP_DIR, base=""):
    """From when Streamlit answers on the port, under the path `base`."""
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=folder)
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        while True:
            assert server.poll() is None, "the server stopped"
            try:
                direct.open(f"http://127.0.0.1:{port}{base}/_stcore/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.2)
        yield
    finally:
        server.kill()
        server.wait()
