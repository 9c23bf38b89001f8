"""Read the dashboard: without a browser through AppTest, or as a real server."""

import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from leaderboard.paths import APP_DIR

# AppTest searches every installed package for components on each run, which takes longer than a page. We use none.
BidiComponentManager.discover_and_register_components = lambda *arguments, **keywords: None


class Screen(HTMLParser):
    """A page as `text`, `links` (text, address), `tables` (name: rows of cells), `tags`, and `app` for its widgets.

    `opening` is its text down to the first table, and `bold` the strong parts of that.
    """

    def __init__(self, app):
        super().__init__()
        self.app = app
        assert not app.exception, app.exception[0].message + "\n".join(app.exception[0].stack_trace)
        self.text, self.links, self.tables, self.tags = "", [], {}, set()
        self.opening, self.bold, self._strong = "", [], False
        self._link = self._rows = self._cell = None
        for element in app.get("html"):
            if element.proto.body.startswith('<div class="ms">'):
                self.feed(element.proto.body)

    def follow(self, text):
        """The view behind the first link whose text has these words."""
        return visit(next(href for words, href in self.links if text in words))

    def choose(self, name, value):
        """Set the control of a URL parameter."""
        return Screen(self.app.get_by_key(f"url-{name}").set_value(value).run())

    def press(self, label):
        return Screen(next(button for button in self.app.button if label in button.label).click().run())

    def upload(self, name, content):
        return Screen(self.app.file_uploader[0].upload(name, content).run())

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


def open_page(name, /, **parameters):
    app = AppTest.from_file(str(APP_DIR / "pages" / f"{name}.py"), default_timeout=300)
    app.query_params.update(parameters)
    return Screen(app.run())


def visit(href):
    address = urlsplit(href)
    return open_page(address.path[2:] or "leaderboard", **parse_qs(address.query, keep_blank_values=True))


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
