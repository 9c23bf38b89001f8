"""Three everyday actions in Chromium, on generated results against the starter results."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Error, Page, sync_playwright

from benchmarks import generated

_PORT = 8599
ADDRESS = f"http://127.0.0.1:{_PORT}"
_TURNS = 7
_FORMATS = ("Multiple choice", "Open")
# Clicks in the page, and waits until the text under a selector has changed and the page has been drawn.
_TIMED_CLICK = """async (target, watched) => {
    const text = () => document.querySelector(watched)?.innerText;
    const busy = () => !document.querySelector("[data-test-script-state=notRunning]");
    const before = text(), start = performance.now();
    target.click();
    while (!text() || text() === before || busy()) {
        if (performance.now() - start > 60000) throw new Error(`${watched} did not change`);
        await new Promise(requestAnimationFrame);
    }
    return performance.now() - start;
}"""


def click(tab: Page, selector: str, watched: str, nth: int = 0) -> float:
    """The milliseconds from a click until the page has been redrawn."""
    tab.wait_for_selector("[data-test-script-state=notRunning]")
    tab.wait_for_timeout(300)
    return float(tab.locator(selector).nth(nth).evaluate(_TIMED_CLICK, watched))


def actions(tab: Page, address: str) -> dict[str, float]:
    """Median milliseconds, once the audit that a first visit starts has finished."""

    def typical(action: Callable[[int], float]) -> float:
        return median([action(turn) for turn in range(_TURNS + 1)][1:])

    def evidence(turn: int) -> float:
        taken = click(tab, "[data-table=questions] td:first-child a", ".halves", turn)
        click(tab, "a:text('Back to the questions')", "[data-table=questions]")
        return taken

    tab.goto(address)
    tab.wait_for_selector("[data-table=board]")
    tab.wait_for_timeout(1000)
    tab.get_by_text("The audit is running").wait_for(state="detached")
    found = {
        "filter change": typical(
            lambda turn: click(tab, f"button:has-text('{_FORMATS[turn % 2]}')", ".headline")
        )
    }
    click(tab, "td.lead a", "[data-table=questions]")
    found["page of questions"] = typical(lambda _: click(tab, "a:text('Next')", ".pager"))
    return found | {"evidence": typical(evidence)}


@contextmanager
def serving(tab: Page, database: Path) -> Iterator[int]:
    """A dashboard that answers at `ADDRESS`. Yields its process id."""
    command = [sys.executable, "-m", "leaderboard", "serve", "--db", str(database), "--port", str(_PORT)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        while server.poll() is None:
            try:
                tab.request.get(f"{ADDRESS}/_stcore/health")
                break
            except Error:
                time.sleep(0.5)
        yield server.pid
    finally:
        server.kill()


def visit(tab: Page, database: Path) -> tuple[dict[str, float], float]:
    """The actions' times, and the server's peak memory in MB."""
    with serving(tab, database) as server:
        found = actions(tab, ADDRESS)
        print(" ", *(f"{action} {ms:.0f} ms;" for action, ms in found.items()), flush=True)
        for name in ("gap", "compare", "model", "robustness", "judges", "audit", "data"):
            start = time.perf_counter()
            tab.goto(f"{ADDRESS}/{name}")
            tab.wait_for_selector("h1")
            tab.wait_for_selector("[data-test-script-state=notRunning]")
            print(f"  first visit to /{name}: {time.perf_counter() - start:.1f} s", flush=True)
    return found, os.wait4(server, 0)[2].ru_maxrss / generated.RSS_PER_MB


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [generated.FULL, generated.TENTH]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(
            executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium"))
        )
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.set_default_timeout(3_600_000)
        databases = {
            f"{2 * generated.MODELS * size:,} generated results": generated.database(size).path
            for size in sizes
        }
        visits = {}
        for name, path in (databases | {"starter results": Path(folder) / "starter.duckdb"}).items():
            print(f"Visiting the {name}.", flush=True)
            visits[name] = visit(tab, path)
    baseline = visits["starter results"][0]
    for name, (found, memory) in visits.items():
        times = (f"{action} {ms:.0f} ms ({ms / baseline[action]:.2f}x)" for action, ms in found.items())
        print(f"{name}: server peak {memory:.0f} MB", *times, sep="; ")


if __name__ == "__main__":
    main()
