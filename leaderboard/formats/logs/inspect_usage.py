"""What one of Inspect's samples used: every call of its solver, and none of its scorers'."""

from itertools import takewhile
from typing import Any

from leaderboard.formats.token_counts import token_counts

Json = dict[str, Any]


def solver_usage(sample: Json, turns: int) -> Json:
    """`turns` is how often the model replied. Only the events tell the solver's calls from a scorer's."""
    solving = takewhile(
        lambda event: event.get("type") not in ("scorer", "scorers"), sample.get("events") or ()
    )
    outputs = [event.get("output") or {} for event in solving if event.get("event") == "model"]
    calls = [_call(output) for output in outputs if output.get("usage")]
    last = _call(output := sample.get("output") or {})
    if len(calls) > 1:
        in_all = set.intersection(*map(set, calls)) | {
            name for call in calls for name in call if "_tokens" in name
        }
        return {name: sum(call.get(name, 0) for call in calls) for name in sorted(in_all)}
    if calls or turns < 2:
        return last or next(iter(calls), {})
    # The sample's totals are by model, and the first to be called is the solver's.
    by_model = sample.get("model_usage") or {}
    own = [used for name, used in by_model.items() if name.endswith(str(output.get("model")))] or [
        *by_model.values()
    ]
    return token_counts(own[0]) | {"seconds": sample.get("working_time")} if own else {}


def _call(output: Json) -> Json:
    return token_counts(output.get("usage")) | ({"seconds": output["time"]} if output.get("time") else {})
