"""What of a plan the database already holds. A run is extended only under the settings that it has."""

import json
from dataclasses import replace
from typing import Any, NoReturn

import pandas as pd

from leaderboard.actions.run.plan import LARGER_CAP, Plan
from leaderboard.errors import LeaderboardError, option
from leaderboard.grading.assessment import was_cut_off
from leaderboard.records import RunKey
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text.transcripts import picture_keys

_DECIDING = ("model", "revision", "dtype", "temperature", "examples", "threshold")
_OPTIONAL = ("reasoning_effort", "extra_body")  # to leave one out is also a setting
_FIRST_CAP = "max_tokens_at_first"


def remaining(db: Database, plan: Plan) -> Plan:
    """The plan without the responses that are stored.

    Failed calls are asked again, and so are replies that were cut off by a lower cap than the plan's.
    """
    run_id, settings = _stored(db, plan)
    if run_id is None:
        return plan
    check_settings(db, plan)
    if plan.validation and settings.get("validation") == plan.settings["validation"]:
        plan = plan.with_threshold(settings["threshold"])
    cap = plan.sampling.max_tokens
    first_cap = _cap(settings.get(_FIRST_CAP)) or _cap(settings.get("max_tokens")) or cap
    if first_cap < cap:
        plan = replace(plan, settings=plan.settings | {_FIRST_CAP: first_cap})
    waiting = {item.key: item for item in plan.items}
    for stored in reads.iter_responses(db, run_id):
        key, usage = (stored.dataset, stored.question_id, stored.variant, stored.trial), stored.usage or {}
        if key not in waiting or stored.attempt or usage.get("error"):
            continue
        asked = waiting[key].question
        if (asked.text, asked.choices, asked.gold) != (stored.question, stored.choices, stored.gold):
            _refuse(plan, f"another text or answer for question {stored.question_id} in {stored.dataset}")
        if picture_keys(asked.pictures) != picture_keys(stored.pictures):
            _refuse(plan, f"other pictures for question {stored.question_id} in {stored.dataset}")
        cut_off_at = _cap(usage.get("max_tokens")) or (first_cap if was_cut_off(stored) else None)
        if cut_off_at and cut_off_at < plan.last_cap:
            waiting[key] = replace(waiting[key], cut_off_at=cut_off_at)
        else:
            del waiting[key]
    return replace(plan, items=list(waiting.values()), stored=len(plan.items) - len(waiting))


def check_settings(db: Database, plan: Plan) -> None:
    """Raise if the run is stored with settings that would give other replies."""
    run_id, stored = _stored(db, plan)
    if run_id is None:
        return
    wanted = plan.settings
    random = wanted["temperature"] or plan.method.shots
    names = [
        name for name in (*_DECIDING, *(["seed"] if random else [])) if name in stored and name in wanted
    ]
    cap, larger_cap = _cap(stored.get("max_tokens")), _cap(stored.get(LARGER_CAP))
    cure = (
        f"no {option('max_tokens')} to go on, " if larger_cap else f"{option('max_tokens')} {cap} to go on, "
    )
    for before, now in [(cap, plan.sampling.max_tokens), (larger_cap, plan.last_cap)]:
        if before > now:
            _refuse(plan, f"max_tokens {before}, not {now}", cure)
    for name in (*names, *_OPTIONAL):
        if stored.get(name) != wanted.get(name):
            difference = f"{name} {_shown(stored.get(name))}, not {_shown(wanted.get(name))}"
            _refuse(plan, difference, "the stored value to go on, ")


def _cap(value: object) -> int:
    """A recorded cap, else 0: an imported run's settings may hold anything."""
    return value if isinstance(value, int) else 0


def stored_run(db: Database, key: RunKey) -> pd.DataFrame:
    """The row of `reads.runs` that has this key, or no row."""
    runs = reads.runs(db, key.benchmark)
    return runs.loc[[each == key for each in reads.run_keys(runs)]]


def _stored(db: Database, plan: Plan) -> tuple[int | None, dict[str, Any]]:
    run = stored_run(db, plan.key)
    return (None, {}) if run.empty else (int(run.run_id.iloc[0]), json.loads(run.settings.iloc[0]))


def _shown(setting: object) -> str:
    return "unset" if setting is None else json.dumps(setting) if isinstance(setting, dict) else str(setting)


def _refuse(plan: Plan, difference: str, cure: str = "") -> NoReturn:
    raise LeaderboardError(
        f"{plan.key} is stored in {plan.key.benchmark} with {difference}; "
        f"use {cure}{option('label')} NAME to keep both, or {option('replace')} to overwrite"
    )
