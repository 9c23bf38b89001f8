"""Peak memory while importing a large generated log. The target is under 1 GB for a file of 2 GB.

python -m benchmarks.import_memory [--megabytes 2000] [--shape long|short] [--kind lm-eval|jsonl|json|csv]
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from leaderboard.formats.files.limits import GB, MB
from leaderboard.store.database import Database

_PROMPT_WORDS = {"long": 3000, "short": 0}  # about 20 kB a response, as in a few-shot log, or 0.5 kB
_QUESTIONS = 50_000
_FILES = {
    "lm-eval": "samples_generated.jsonl",
    **{kind: f"generated.{kind}" for kind in ("jsonl", "json", "csv")},
}


def generated_records(prompt_words: int) -> Iterator[dict[str, Any]]:
    """Runs of 50,000 questions, with text that repeats too little for compression to hide its size."""
    chance = random.Random(0)
    text = chance.randbytes(8 * MB).hex(" ", 3)

    def words(amount: int) -> str:
        start = chance.randrange(len(text) - 7 * amount)
        return text[start : start + 7 * amount]

    for number in count():
        run, question = divmod(number, _QUESTIONS)
        yield {
            "model": f"generated-{run}",
            "dataset": f"set-{question % 10}",
            "question_id": question,
            "question": f"Generated question {question}?",
            "gold": "yes",
            "prompt": words(prompt_words),
            "response": words(43),
            "correct": chance.random() < 0.6,
        }


def as_lm_eval(number: int, record: dict[str, Any]) -> dict[str, Any]:
    """A whole log of lm-evaluation-harness is one run."""
    return {
        "doc_id": number,
        "doc": {"question": f"Generated question {number}?"},
        "target": record["gold"],
        "arguments": {"gen_args_0": {"arg_0": record["prompt"], "arg_1": {}}},
        "resps": [[record["response"]]],
        "filtered_resps": [record["response"]],
        "filter": "none",
        "metrics": ["exact_match"],
        "exact_match": int(record["correct"]),
    }


def write_log(path: Path, size: int, prompt_words: int) -> int:
    """Returns the number of records."""
    written = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        for number, record in enumerate(generated_records(prompt_words), 1):
            if path.suffix == ".csv":
                written += table.writerow(record) if number == 1 else 0
                written += table.writerow(record.values())
            elif path.name == _FILES["lm-eval"]:
                written += file.write(f"{json.dumps(as_lm_eval(number, record))}\n")
            else:
                lead = "" if path.suffix == ".jsonl" else "[" if number == 1 else ","
                written += file.write(f"{lead}{json.dumps(record)}\n")
            if written >= size:
                break
        file.write("]" if path.suffix == ".json" else "")
    return number


def measure(log: Path, db: Path) -> tuple[int, float]:
    """The peak resident memory and the CPU seconds of `leaderboard import`."""
    command = [sys.executable, "-m", "leaderboard", "import", str(log), "--db", str(db)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit("The import failed.")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2000)
    parser.add_argument("--shape", choices=_PROMPT_WORDS, default="long")
    parser.add_argument("--kind", choices=_FILES, default="lm-eval")
    arguments = parser.parse_args()
    costs = []
    for size in (arguments.megabytes * MB // 10, arguments.megabytes * MB):
        with tempfile.TemporaryDirectory() as folder:
            log, db = Path(folder, _FILES[arguments.kind]), Path(folder, "generated.duckdb")
            records = write_log(log, size, _PROMPT_WORDS[arguments.shape])
            peak, seconds = measure(log, db)
            if Database(db).rows("SELECT count(*) FROM results") != [(records,)]:
                raise SystemExit("The import lost responses.")
        costs.append((peak, seconds))
        print(f"{size / MB:,.0f} MB, {records:,} responses: peak {peak / MB:,.0f} MB, {seconds:.1f} CPU s")
    (small_peak, small_seconds), (peak, seconds) = costs
    print(
        f"Ten times the data: {peak / small_peak:.1f}x the memory, {seconds / small_seconds:.1f}x the time."
    )
    print(f"The peak is {peak / GB:.2f} of the 1 GB allowed.")


if __name__ == "__main__":
    main()
