"""What of a plan the database already holds. A run is extended only under the settings that it has."""

import json
from dataclasses import replace
from typing import Any, NoReturn

from leaderboard.actions.run.plan import Plan
from leaderboard.errors import LeaderboardError, option
from leaderboard.store import reads
from leaderboard.store.database import Database

_DECIDING = ("model", "revision", "dtype", "max_tokens", "temperature", "examples", "threshold")


def remaining(db: Database, plan: Plan) -> Plan:
    """The plan without the responses that are stored. Failed calls are asked again."""
    run_id, settings = _stored(db, plan)
    if run_id is None:
        return plan
    check_settings(db, plan)
    if plan.validation and settings.get("validation") == plan.settings["validation"]:
        plan = plan.with_threshold(settings["threshold"])
    waiting = {item.key: item for item in plan.items}
    for stored in reads.iter_responses(db, run_id):
        key = (stored.dataset, stored.question_id, stored.variant, stored.trial)
        if key not in waiting or stored.attempt or (stored.usage or {}).get("error"):
            continue
        asked = waiting.pop(key).question
        if (asked.text, asked.choices, asked.gold) != (stored.question, stored.choices, stored.gold):
            _refuse(plan, f"another text or answer for question {stored.question_id} in {stored.dataset}")
    return replace(plan, items=list(waiting.values()), stored=len(plan.items) - len(waiting))


def check_settings(db: Database, plan: Plan) -> None:
    _, stored = _stored(db, plan)
    random = plan.settings["temperature"] or plan.method.shots
    for name in (*_DECIDING, *(["seed"] if random else [])):
        if name in stored and name in plan.settings and stored[name] != plan.settings[name]:
            _refuse(plan, f"{name} {stored[name]}, not {plan.settings[name]}")


def _stored(db: Database, plan: Plan) -> tuple[int | None, dict[str, Any]]:
    for run in reads.runs(db, plan.key.benchmark).to_dict("records"):
        if tuple(run[name] for name in reads.KEY_COLUMNS) == plan.key:
            return run["run_id"], json.loads(run["settings"])
    return None, {}


def _refuse(plan: Plan, difference: str) -> NoReturn:
    raise LeaderboardError(
        f"{plan.key} is stored in {plan.key.benchmark} with {difference}; "
        f"use {option('label')} NAME to keep both, or {option('replace')} to overwrite"
    )
