"""Reading and altering the small logs in `fixtures/logs`."""

import json
import shutil
from pathlib import Path

import reading

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"


def read(*paths, **options):
    found = reading.read(*paths, **options)
    assert not found.skipped, found.skipped
    return found


def fixture(pattern):
    [path] = LOGS.glob(pattern)
    return path


def copy(pattern, folder):
    path = fixture(pattern)
    folder.mkdir(parents=True, exist_ok=True)
    return Path((shutil.copytree if path.is_dir() else shutil.copy)(path, folder / path.name))


def load(path):
    text = path.read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines())) if path.suffix == ".jsonl" else json.loads(text)


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = value if path.suffix == ".jsonl" else [value]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def lm_eval_row(number, reply="yes", **fields):
    question = f"Is {number} a number?"
    return {
        "doc_id": number,
        "doc": {"question": question},
        "target": "yes",
        "arguments": {"gen_args_0": {"arg_0": f"Q: {question}\nA:", "arg_1": {"until": ["\n"]}}},
        "resps": [[reply]],
        "filtered_resps": [reply],
    } | fields
