"""`streamlit run app.py` behind nginx, set up as docs/deployment.md says, in Chromium."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlsplit

import pytest
from browsing import free_port, ready, running
from made import run, store

from leaderboard.paths import APP_DIR

NAME = "board.localhost"  # Chromium takes every name under localhost for this machine; Marksheet does not
[RECIPE] = re.findall(r"```nginx\n(.*?)```", (APP_DIR / "docs/deployment.md").read_text(), re.DOTALL)
BARE = re.sub(r".*X-Forwarded.*\n", "", RECIPE)
REWRITING = re.sub(r".* Host .*\n", "", BARE)
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@pytest.fixture
def nginx(tmp_path, monkeypatch):
    """`with nginx(location, port) as public_port`: a proxy for the server on `port`."""
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no nginx on the PATH")
    monkeypatch.setenv("STREAMLIT_SERVER_ALLOWED_HOSTS", f"{NAME} localhost 127.0.0.1")

    @contextmanager
    def proxying(location, port):
        public, settings = free_port(), tmp_path / "nginx.conf"
        folders = "".join(f"{name}_temp_path {tmp_path};" for name in TEMPORARY)
        server = f"server {{ listen 127.0.0.1:{public}; {location.replace('8501', str(port))} }}"
        settings.write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
            f"http {{ access_log off; {folders} {server} }}"
        )
        with running([program, "-e", "stderr", "-c", settings], public, base="/board"):
            yield public

    return proxying


@contextmanager
def hosting(*flags, base=""):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]
    with running(
        [*command, f"--server.port={port}", f"--server.baseUrlPath={base}", *flags], port, base=base
    ):
        yield port


def is_read_only(tab, address):
    ready(tab, f"{address}/data")
    assert "2 responses" in tab.locator(".headline").inner_text()
    refused = tab.get_by_text("This dashboard is read-only").count() > 0
    assert refused != bool(tab.locator("input[type=file]").count())
    return refused


def test_a_bare_server_shows_nothing_under_another_name(db, tab):
    store(db, run("private", [1, 0]))
    with hosting() as port:
        for path in ("questions", ""):
            tab.goto(f"http://{NAME}:{port}/{path}")
            tab.get_by_text("answers only at localhost").wait_for()
            tab.wait_for_selector("[data-test-script-state=notRunning]")
            assert "private" not in tab.locator("body").inner_text()
        ready(tab, f"http://localhost:{port}")
        assert "private" in tab.locator(".headline").inner_text()


def test_git_ignores_every_database_but_the_one_to_host(tmp_path):
    [hosted] = set(re.findall(r'"--db", "(.*?)"', (APP_DIR / "docs/deployment.md").read_text()))
    shutil.copy(APP_DIR / ".gitignore", tmp_path)
    git = partial(subprocess.run, cwd=tmp_path, capture_output=True, text=True, check=True)
    git(["git", "init"])
    assert git(["git", "check-ignore", hosted, "results.duckdb"]).stdout.split() == ["results.duckdb"]


def test_behind_a_proxy_visitors_read_and_only_this_machine_writes(db, tab, nginx):
    store(db, run("m", [1, 0]))
    with hosting(base="/board") as port:
        assert not is_read_only(tab, f"http://127.0.0.1:{port}/board")
        for location, name in ((BARE, NAME), (BARE, "127.0.0.1"), (REWRITING, "localhost")):
            with nginx(location, port) as public:
                assert is_read_only(tab, f"http://{name}:{public}/board"), (location, name)
        with nginx(RECIPE, port) as public:
            address = f"http://{NAME}:{public}/board"
            tab.requests.clear()
            assert is_read_only(tab, address)
            ready(tab, address)
            with tab.expect_download() as download:
                tab.get_by_role("button", name="CSV").click()
            assert "m:open:zero-shot" in download.value.path().read_text()
            tab.locator("td.lead a").click()
            tab.locator("[data-table=questions] td a").first.click()
            tab.locator(".halves").wait_for()
            ready(tab)
            assert not tab.locator("[data-testid=stForm]").count()
            assert urlsplit(tab.url).path == "/board/questions"
            tab.reload()
            tab.locator(".halves").wait_for()
            assert all(url.startswith((address, "data:", "blob:")) for url in tab.requests)


def test_visitors_write_once_that_is_allowed(db, tab, nginx, monkeypatch):
    """This proxy takes the sub-path off, so the server knows nothing of it."""
    store(db, run("m", [1, 0]))
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    with hosting() as port, nginx(RECIPE.replace(":8501;", ":8501/;"), port) as public:
        assert not is_read_only(tab, f"http://{NAME}:{public}/board")
        content = b"model,question,correct\nnew,Why?,1\n"
        tab.set_input_files("input[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": content})
        tab.get_by_role("button", name="Import").click()
        tab.locator(".headline", has_text="3 responses").wait_for()
        tab.locator("nav").get_by_role("link", name="Leaderboard").click()
        tab.wait_for_url("**/*benchmark=*")
        tab.locator("td.lead a").first.click()
        tab.locator("[data-table=questions]").wait_for()
        assert urlsplit(tab.url).path == "/board/questions"
