import gc
import json
import os
import pickle
import shutil
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

SHARED_DATA = Path(os.environ.get("LEADERBOARD_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))

# On tiny arrays the threads of BLAS only spin. This must come before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"published", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish(session):
    import small_queries

    if not any(item.get_closest_marker("slow") for item in session.items):  # those run DuckDB as users do
        small_queries.use_one_thread()
        small_queries.parse_each_text_once()
    # Spare the garbage collector from going through all the imported modules again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    """No test sees the user's database, cache or key."""
    monkeypatch.setenv("LEADERBOARD_DB", str(tmp_path / "results.duckdb"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def db(tmp_path):
    from leaderboard.store.database import Database

    return Database(tmp_path / "results.duckdb")


@pytest.fixture(scope="session")
def _shared_databases():
    return {}


@pytest.fixture
def shared(_shared_databases, tmp_path_factory, monkeypatch):
    """`shared(fill, ...)`: switch to the database that `fill(db, ...)` built once, and return it.

    Its tests also share what has been read from it, so one that writes to it fails.
    """
    from leaderboard.store.database import Database

    used = []

    def switch(fill, *arguments, **keywords):
        key = fill, pickle.dumps((arguments, keywords))
        if key not in _shared_databases:
            fill(db := Database(tmp_path_factory.mktemp("shared") / "results.duckdb"), *arguments, **keywords)
            _shared_databases[key] = db, db.revision()
        db, _ = _shared_databases[key]
        monkeypatch.setenv("LEADERBOARD_DB", str(db.path))
        used.append(key)
        return db

    yield switch
    for db, revision in map(_shared_databases.get, used):
        assert db.revision() == revision, "the test wrote to a shared database"


@pytest.fixture(scope="session")
def published():
    """`published(name)`: the path of other people's data, which is not in the repository."""

    def find(name):
        if not (SHARED_DATA / name).exists():
            pytest.skip(f"{name} is absent: set LEADERBOARD_TEST_DATA to the folder that holds it")
        return SHARED_DATA / name

    return find


@pytest.fixture(scope="session")
def unpacked(published, tmp_path_factory):
    """`unpacked(name)`: a folder with that archive's contents."""
    folders = {}

    def unpack(name):
        if name not in folders:
            with tarfile.open(published(name)) as archive:
                folder = tmp_path_factory.mktemp("published")
                archive.extractall(folder, filter="data")
                folders[name] = folder
        return folders[name]

    return unpack


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(scope="session")
def command():
    """The command line, built once: building it takes longer than many commands do."""
    from typer.main import get_command

    from leaderboard.cli import build

    return get_command(build())


@pytest.fixture
def cli(monkeypatch, capsys, command):
    """`cli("rank", "--json")`: run the command in this process, on the test's database."""
    from leaderboard.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["leaderboard", *map(str, arguments)])
        capsys.readouterr()
        with patch("leaderboard.cli.build", return_value=command), pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def page():
    """`page("gap", dataset="x")`: the blocks of one page at that address, on the test's database."""
    from browsing import Screen

    return lambda name, /, **parameters: Screen(name, parameters)


@pytest.fixture
def dashboard(monkeypatch):
    """As `page`, but drawn by Streamlit, with its forms. That takes several times as long."""
    from browsing import Dashboard

    monkeypatch.setattr("leaderboard.dashboard.importing._QUICK", None)  # a press waits for its import
    return lambda name, /, **parameters: Dashboard(name, parameters)


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop while it lives
def browser():
    """Chromium, from CHROMIUM or the PATH. In CI its absence is a failure."""
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "no Chromium on the PATH, and CHROMIUM is not set"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def tab(browser):
    """A browser tab. Its `requests` lists every address that it asked for."""
    with browser.new_context(viewport={"width": 1440, "height": 1000}) as context:
        context.set_default_timeout(120_000)
        opened = context.new_page()
        opened.requests = []
        context.on("request", lambda request: opened.requests.append(request.url))
        yield opened


@pytest.fixture(scope="session")
def craft_md(published, tmp_path_factory):
    """All 400,800 responses of CRAFT-MD, imported once. Tests must not write to it."""
    import leaderboard
    from leaderboard.store.database import Database

    db = Database(tmp_path_factory.mktemp("craft-md") / "results.duckdb")
    leaderboard.import_results(published("craft-md.tar.xz"), db=db.path)
    return db
