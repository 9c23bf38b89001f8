"""The package as users install it: in a clean environment, used from another folder."""

import subprocess
import sys
import venv

import pytest
from browsing import ready, serving

from leaderboard.paths import APP_DIR
from leaderboard.present.urls import PAGES

pytestmark = pytest.mark.installed


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_serve_shows_the_starter_results_with_the_theme(source, db, tab, tmp_path):
    target = f"git+{APP_DIR.as_uri()}"
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, APP_DIR], check=True)
        [target] = tmp_path.glob("*.whl")
    elif not (APP_DIR / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    venv.create(tmp_path / "clean", with_pip=True)
    programs = tmp_path / "clean" / "bin"
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", target], check=True)

    with serving(db.path, program=[programs / "leaderboard"], folder=tmp_path) as address:
        for name in reversed(PAGES):
            ready(tab, f"{address}/{name}")
            assert tab.locator("[data-table] tbody tr").count(), name
        assert tab.locator("[data-table=board] tbody tr").count() >= 6
        assert (
            tab.locator(".stApp").evaluate("app => getComputedStyle(app).backgroundColor")
            == "rgb(253, 253, 251)"
        )
