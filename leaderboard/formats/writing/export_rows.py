"""A stored response as the flat record of an export, written so that `plain` reads it back unchanged."""

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from leaderboard.formats import coerce, messages
from leaderboard.formats.tables.export_cells import addition_fields
from leaderboard.pictures import Picture
from leaderboard.records import Fact, Message, Part, Response, Run, SamplePlace, Verdict

Record = dict[str, Any]

_VERDICT_FIELDS = [field.name for field in dataclasses.fields(Verdict)]


def export_record(
    response: Response, run: Run, excluded: str | None, places: Sequence[SamplePlace]
) -> Record:
    """The stored columns of the view `results`, then all that an import needs to restore the run."""
    key, in_effect = response.run, response.counted
    return {
        "model": key.model,
        "benchmark": key.benchmark,
        "dataset": response.dataset,
        "question_id": response.question_id,
        "question": response.question,
        "choices": response.choices,
        "gold": _gold(response.gold if response.published_gold is None else response.published_gold),
        "format": key.format,
        "method": key.method,
        "label": key.label,
        "variant": response.variant,
        "tags": response.tags,
        "trial": response.trial,
        "attempt": response.attempt,
        "ranked": response.ranked,
        "prompt": _prompt(response.prompt),
        "examples": response.examples,
        "response": response.response,
        "steps": response.steps,
        "extracted": in_effect.extracted,
        "correct": in_effect.correct,
        "status": in_effect.status,
        "grader": in_effect.grader,
        "reason": in_effect.reason,
        "score": in_effect.score,
        "sure": in_effect.sure,
        "scale": in_effect.scale,
        "settings": run.settings,
        "usage": response.usage,
        "primary_grader": run.primary_grader,
        "verdicts": [_verdict(verdict) for verdict in response.verdicts],
        "origin": run.origin,
        "excluded": excluded,
        "review_samples": [{**dataclasses.asdict(at.sample), "position": at.position} for at in places]
        or None,
        "additions": None,
        "transcript": response.transcript,
        "failure": response.failure,
        "verifier": response.verifier,
        "pictures": response.pictures,
    }


def carry_pictures(parts: Iterable[Part], carried: set[str], find: Callable[[str], Picture | None]) -> None:
    """Put each picture itself into the first part that names it. `carried` has the digests of those put so far."""
    for part in parts:
        if "digest" in part and part["digest"] not in carried and (picture := find(part["digest"])):
            carried.add(picture.digest)
            part["source"] = picture.data_url


def with_additions(records: Iterable[Record], facts: Sequence[Fact]) -> Iterator[Record]:
    """Each record carries one of the facts, so that no cell is long. The last takes those that are left."""
    waiting, held = map(addition_fields, facts), None
    for record in records:
        if held:
            yield held
        held = record | {"additions": list(islice(waiting, 1)) or None}
    if held:
        yield held | {"additions": [*(held["additions"] or ()), *waiting] or None}


def _gold(gold: list[str]) -> str | list[str] | None:
    """One answer stands bare, unless it would then pass for a list or for nothing."""
    return gold[0] if len(gold) == 1 and coerce.answers(gold[0]) == gold else gold or None


def _prompt(prompt: str | list[Message] | None) -> str | list[Message] | None:
    if isinstance(prompt, str):
        return prompt if messages.prompt(prompt) == prompt else json.dumps(prompt, ensure_ascii=False)
    return prompt or None


def _verdict(verdict: Verdict) -> Record:
    fields = {name: getattr(verdict, name) for name in _VERDICT_FIELDS} | {"prompt": _prompt(verdict.prompt)}
    return {name: value for name, value in fields.items() if value is not None or name in ("correct", "sure")}
