"""The revision is remembered for as long as the file's mark can be trusted."""

import subprocess
import sys

import pytest

from leaderboard.store import database
from leaderboard.store.database import Database

_WRITE = (
    "import sys; from leaderboard.store.database import Database\nwith Database(sys.argv[1]).writing(): pass"
)


@pytest.fixture
def opened(db, monkeypatch):
    """A database that was just written, and a list that grows whenever it is read."""
    with db.writing():
        pass
    reads, shared = [], Database._shared
    monkeypatch.setattr(Database, "_shared", lambda self: reads.append(1) or shared(self))
    return reads


def test_a_file_that_was_just_written_is_asked_each_time(db, opened, monkeypatch):
    monkeypatch.setattr(database, "_COARSEST_TICK", 10**15)
    assert db.revision() == db.revision()
    assert len(opened) == 2


def test_an_older_file_is_asked_once_until_another_process_writes(db, opened, monkeypatch):
    monkeypatch.setattr(database, "_COARSEST_TICK", -1)
    before = db.revision()
    assert (db.revision(), len(opened)) == (before, 1)
    subprocess.run([sys.executable, "-c", _WRITE, db.path], check=True)
    assert db.revision() != before
