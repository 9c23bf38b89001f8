"""One trial's folder of a Harbor job, as a response."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import Source
from leaderboard.formats.files import limits
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.files.reach import Reach
from leaderboard.formats.logs.atif import trajectory_turns
from leaderboard.formats.logs.metadata import as_usage
from leaderboard.formats.logs.samples import expecting, new_response
from leaderboard.formats.messages import keep_trial, read_parts
from leaderboard.formats.pictures import is_inline, is_remote
from leaderboard.records import Response, Turn, Usage
from leaderboard.text.transcripts import replies

TOOL, RESULT = "Harbor", "result.json"
Json = dict[str, Any]
_PRINTED = ("verifier/test-stdout.txt", "verifier/test-stderr.txt")
_MOST_PRINTED = limits.MB  # bytes of each; a test run sums up at its end


@dataclass(frozen=True)
class TrialFolder:
    source: Source
    path: Path
    name: str  # how messages name it

    def result(self) -> Json:
        result: Json = read_json(self.source.file_at(self.path / RESULT, f"{self.name}/{RESULT}"))
        return result

    @property
    def has_ended(self) -> bool:
        return (self.path / RESULT).is_file()

    def end(self) -> str:
        with expecting(TOOL, f"{self.name}/{RESULT}"):
            return str(self.result().get("finished_at") or "")

    def response(self, result: Json) -> Response:
        """The trial, with no question: each scaffold wraps the task in its own words, and only its id pairs it."""
        turns = self._turns()
        response = new_response(
            result["task_name"],
            usage=_usage(result, len(replies(turns))),
            failure=(result.get("exception_info") or {}).get("exception_type"),
            verifier=read_parts(list(map(self._printed, _PRINTED))) or None,
        )
        keep_trial(response, turns)
        return response

    def unfinished(self) -> Response:
        """A trial that is still running, or was killed. It is a failed call, so that its result can replace it."""
        task, usage = self.path.name, Usage(error=f"it has no {RESULT}")
        if path := self._own_file("config.json"):
            with suppress(LeaderboardError), expecting(TOOL, self.name):
                task = PurePosixPath(read_json(self.source.file_at(path, self.name))["task"]["path"]).name
        response = new_response(task, ranked=False, failure="unfinished", usage=usage)
        keep_trial(response, self._turns())
        return response

    def _turns(self) -> list[Turn]:
        """A trial counts even if its agent was stopped while it wrote its trajectory."""
        try:
            with expecting(TOOL, "agent/trajectory.json"):
                return self._with_pictures(trajectory_turns(self._steps()))
        except LeaderboardError as error:
            self.source.note(f"it is kept without a transcript. {error.message}.", self.name)
            return []

    def _with_pictures(self, turns: list[Turn]) -> list[Turn]:
        """A picture's path starts at the trajectory's folder."""
        for part in (part for turn in turns for part in turn["parts"] if part["type"] == "picture"):
            if (given := part.get("source")) and not (is_inline(given) or is_remote(given)):
                part["source"] = str(Reach.of(self.path / "agent", self.path).find(given) or "")
        return turns

    def _steps(self) -> Iterator[Json]:
        """An agent that sums up its context goes on in a further file."""
        name, seen = "agent/trajectory.json", set()
        while (path := self._own_file(name)) and path not in seen:
            seen.add(path)
            trajectory = read_json(self.source.file_at(path, name))
            yield from trajectory["steps"]
            name = f"agent/{trajectory.get('continued_trajectory_ref') or ''}"

    def _printed(self, name: str) -> str:
        if not (path := self._own_file(name)):
            return ""
        with path.open("rb") as file:
            left_out = file.seek(max(file.seek(0, os.SEEK_END) - _MOST_PRINTED, 0))
            text = file.read().decode("utf-8-sig", "replace")
        return f"[{limits.size_text(left_out)} left out]\n{text}" if left_out else text

    def _own_file(self, name: str) -> Path | None:
        """The file, if it is there. An agent can write to this folder, so no link or name may lead out of it."""
        path = Path(os.path.realpath(self.path / name))
        if not path.is_relative_to(self.path.resolve()):
            self.source.note(f"{name} leads out of the trial's folder, and was not read.", self.name)
            return None
        return path if os.access(path, os.R_OK) and path.is_file() else None


def _usage(result: Json, calls: int) -> Usage | None:
    """What the agent used. Only a trial with no reward is a failed call: one that timed out may have passed."""
    used, fault = result.get("agent_result") or {}, result.get("exception_info") or {}
    times = [(result.get("agent_execution") or {}).get(name) for name in ("started_at", "finished_at")]
    start, end = (datetime.fromisoformat(time) if time else None for time in times)
    cause = (
        f"{fault['exception_type']}: {fault.get('exception_message') or ''}"
        if fault
        else "no reward was given"
    )
    return as_usage(
        input_tokens=used.get("n_input_tokens"),
        output_tokens=used.get("n_output_tokens"),
        cached_tokens=used.get("n_cache_tokens") or None,
        cost=used.get("cost_usd") or None,  # some agents write 0 where they did not count
        seconds=(end - start).total_seconds() if start and end else None,
        calls=calls if calls > 1 else None,
        error=None if (result.get("verifier_result") or {}).get("rewards") else cause,
    )
