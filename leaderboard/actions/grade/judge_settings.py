"""A judge's reasoning effort and extra fields, which each run that it grades keeps under the judge's name."""

import json
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.models.backend import Backend
from leaderboard.store import reads
from leaderboard.store.database import Database


def judge_settings(backend: Backend) -> dict[str, Any]:
    return {
        name: value for name, value in backend.settings.items() if name in ("reasoning_effort", "extra_body")
    }


def check_unchanged(db: Database, grader: str, settings: dict[str, Any]) -> None:
    """A judge's stored replies are reused, so its name must stand for one set of settings."""
    for run in reads.runs(db).to_dict("records"):
        stored = json.loads(run["settings"]).get(grader, {})
        if grader in run["graders"] and stored != settings:
            before = json.dumps(stored) if stored else "no reasoning effort or extra fields"
            raise LeaderboardError(
                f"{grader} has already judged with {before}; give the same, or name this judge apart, "
                f"as in {option('grader')} {grader}-2"
            )
