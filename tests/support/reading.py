"""Write small files, and read them as an import would, without a database."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from leaderboard.actions.import_results.files import GRADING
from leaderboard.errors import LeaderboardError, spelled
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.walk import find_sources
from leaderboard.records import Claim, Response, Run


def write(path, content):
    """Bytes and text as they are, anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def json_lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@dataclass
class Read:
    items: list
    skipped: list
    notes: str

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    @property
    def responses(self):
        return self.of(Response)

    @property
    def marks(self):
        """Each response's `correct`, or its status where that says more."""
        verdicts = [
            [v for v in response.verdicts if not v.grader.endswith(":graded")][-1]
            for response in self.responses
        ]
        return [verdict.correct if verdict.status == "scored" else verdict.status for verdict in verdicts]

    @property
    def claims(self):
        return {claim.metric: claim.value for claim in self.of(Claim)}

    @property
    def settings(self):
        return {task: settings for run in self.of(Run) for task, settings in run.settings.items()}

    def verdicts(self, grader="source"):
        return [v for response in self.responses for v in response.verdicts if v.grader == grader]

    def correct(self, grader="source"):
        return [verdict.correct for verdict in self.verdicts(grader)]


def read(*paths, **options):
    with tempfile.TemporaryDirectory() as scratch:
        found = find_sources(paths, ReadOptions(**options), Path(scratch), GRADING)
        if found.failed:
            raise LeaderboardError(found.failed[0])
        items = [item for reader, source in found.sources for item in reader.read(source)]
        return Read(items, found.skipped, notes_of(found))


def notes_of(found):
    return spelled("\n".join(str(note) for _, source in found.sources for note in source.notes))
