"""Imports and audits in Chromium: they go on behind the page, and never get in a click's way."""

import sys

import pytest
from browsing import ready, serving
from made import run, store

# The product, but an import's storing and an audit each wait until a file of their name appears.
HELD = """
import pathlib, sys, time
from leaderboard.actions.audit import background
from leaderboard.actions.import_results import job
from leaderboard.cli import main

gates = pathlib.Path(sys.argv.pop(1))

def held(name, work):
    def wait(*arguments, **keywords):
        while not (gates / name).exists():
            time.sleep(0.02)
        return work(*arguments, **keywords)
    return wait

job.commit, background.run_checks = held("import", job.commit), held("audit", background.run_checks)
main()
"""


@pytest.fixture
def address(db, tmp_path):
    store(db, *(run(model, [1, 0], question="Which of the following is it?") for model in "ab"))
    with serving(db.path, program=(sys.executable, "-c", HELD, str(tmp_path))) as served:
        yield served


def test_an_import_is_seen_on_every_page_and_outlives_clicks_and_a_reload(tab, address, tmp_path):
    (path := tmp_path / "mine.csv").write_text("model,id,correct\nnew,1,1\n")
    panel = tab.locator(".st-key-imports")
    ready(tab, f"{address}/data")
    tab.locator("input[type=file]").set_input_files(path)
    tab.get_by_role("button", name="Import", exact=True).click()
    panel.get_by_text("Storing runs: 0 of 1").wait_for()
    tab.locator("nav a", has_text="Questions").click()
    tab.locator("[data-table=questions]").wait_for()
    tab.reload()
    tab.locator("[data-table=questions]").wait_for()
    box = panel.locator("progress").bounding_box()
    assert 0 < box["y"] < tab.viewport_size["height"] - box["height"]

    (tmp_path / "import").touch()
    panel.get_by_text("Imported mine.csv.").wait_for()
    panel.get_by_text("See the board “mine”.").click()
    tab.locator("[data-table=board]", has_text="new").wait_for()
    panel.wait_for(state="hidden")


def test_a_finished_audit_leaves_the_page_as_it_is_until_its_flags_are_asked_for(tab, address, tmp_path):
    """A page that reran by itself could overtake a click, and take the user back."""
    ready(tab, address)
    tab.get_by_text("The audit is running").wait_for()
    (tmp_path / "audit").touch()
    tab.get_by_text("Show its flags").wait_for()
    assert not tab.get_by_text("flagged question").count()
    tab.get_by_text("Show its flags").click()
    tab.get_by_text("flagged question").first.wait_for()
