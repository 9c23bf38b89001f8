"""Reading and altering the small logs in `fixtures/logs`."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from reading import notes_of

from leaderboard.actions.import_results.job import GRADING
from leaderboard.formats.base import ReadOptions
from leaderboard.formats.walk import find_sources
from leaderboard.records import Claim, Response, Run

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"


@dataclass
class Read:
    items: list
    notes: str

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    @property
    def responses(self):
        return self.of(Response)

    @property
    def claims(self):
        return {claim.metric: claim.value for claim in self.of(Claim)}

    @property
    def settings(self):
        return {task: settings for run in self.of(Run) for task, settings in run.settings.items()}

    def verdicts(self, grader="source"):
        return [v for response in self.responses for v in response.verdicts if v.grader == grader]

    def marks(self, grader="source"):
        return [verdict.correct for verdict in self.verdicts(grader)]


def read(*paths, **options):
    found = find_sources(paths, ReadOptions(**options), Path("unused"), GRADING)
    assert not found.failed and not found.skipped, found
    return Read([item for reader, source in found.sources for item in reader.read(source)], notes_of(found))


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
