"""From a click until Chromium has drawn an agent's trial: a long one, beside a short one.

python -m benchmarks.transcript_page
"""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import leaderboard
from benchmarks.page_speed import ADDRESS, click, serving

_TRIALS = [(10, 1000), (500, 10_000)]  # steps, and the characters of each step's output
_REPEATS = 7


def record(trial: int, steps: int, size: int) -> dict[str, object]:
    """A generated trial."""
    chance, messages = random.Random(0), list[object]([{"role": "user", "content": "Do the task."}])
    for step in map(str, range(steps)):
        call = {"id": step, "name": "bash", "arguments": {"command": chance.randbytes(30).hex(" ", 3)}}
        output = chance.randbytes(size // 2).hex("\n", 30)
        messages.append(
            {"role": "assistant", "content": chance.randbytes(100).hex(" ", 3), "tool_calls": [call]}
        )
        messages.append({"role": "tool", "tool_call_id": step, "content": output})
    return {"model": "generated", "task_id": "t", "trial": trial, "reward": 0, "messages": messages}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file, db = Path(scratch) / "trials.jsonl", Path(scratch) / "results.duckdb"
        file.write_text("\n".join(json.dumps(record(n, *each)) for n, each in enumerate(_TRIALS)), "utf-8")
        leaderboard.import_results(file, db=db)
        with sync_playwright() as playwright:
            program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
            tab = playwright.chromium.launch(executable_path=program).new_page()
            tab.set_default_timeout(300_000)
            with serving(tab, db):
                tab.goto(f"{ADDRESS}/questions?question=t&run=generated:open:unspecified&trial=1")
                taken = [click(tab, "a.pill", ".transcript > p", turn % 2) for turn in range(2 * _REPEATS)]
    short, long = median(taken[::2]), median(taken[1::2])
    print(f"10 steps, 10 kB: {short:.0f} ms; 500 steps, 5 MB: {long:.0f} ms ({long / short:.1f} times)")


if __name__ == "__main__":
    main()
