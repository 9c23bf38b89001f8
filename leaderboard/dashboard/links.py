"""Addresses of views. The URL holds all of a page's state, so every view can be linked to."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from leaderboard.analysis.compare import run_name

SHARED = ("benchmark", "dataset", "method", "format", "grader", "average")
HOME = "leaderboard"
Parameters = dict[str, list[str]]


def current() -> Parameters:
    """This view's parameters, with the benchmark spelt out: the default one changes as data arrives."""
    found = {name: st.query_params.get_all(name) for name in st.query_params}
    if "benchmark" not in found and (benchmark := st.session_state.get("benchmark_shown")) is not None:
        return {"benchmark": [benchmark], **found}
    return found


def changed(parameters: Parameters, changes: Mapping[str, Any]) -> Parameters:
    """None removes a parameter, and a list or tuple repeats it."""
    merged = {**parameters, **changes}
    listed = {name: value if isinstance(value, list | tuple) else [value] for name, value in merged.items()}
    return {
        name: list(map(str, values)) for name, values in listed.items() if values and values[0] is not None
    }


def fresh(page: str, /, **parameters: Any) -> str:
    """A page with only these parameters."""
    query = urlencode(changed({}, parameters), doseq=True, safe=":@")
    return f"./{'' if page == HOME else page}{'?' if query else ''}{query}"


def to(page: str, /, **changes: Any) -> str:
    """A page under the shared filters. They stay behind when the benchmark changes."""
    shared = {name: values for name, values in current().items() if name in SHARED}
    if "benchmark" in changes and [changes["benchmark"]] != shared.get("benchmark"):
        shared = {}
    return fresh(page, **changed(shared, changes))


def here(**changes: Any) -> str:
    return fresh(st.session_state.get("page", HOME), **changed(current(), changes))


def questions_of(run: Any, /, **changes: Any) -> str:
    """The questions behind a run's score. `run` has a model, format, method and label."""
    key = {"model": run.model, "format": run.format, "method": run.method, "label": run.label or None}
    return to("questions", **key | changes)


def question(
    dataset: str,
    question_id: str,
    run: Any = None,
    *,
    variant: str = "",
    trial: int = 0,
    attempt: int = 0,
    **changes: Any,
) -> str:
    """The evidence on one question, opened at one run's response if a run is given."""
    place = {
        "question": question_id,
        "in": dataset,
        "run": None if run is None else run_name(run),
        "variant": variant or None,
        "trial": trial or None,
        "attempt": attempt or None,
    }
    if st.session_state.get("page") == "questions":
        return here(**{"whole": None, "no": None} | place | changes)
    return to("questions", **place | changes)


def response(found: Any, /, **changes: Any) -> str:
    """The evidence on a `Response`."""
    return question(
        found.dataset,
        found.question_id,
        found.run,
        variant=found.variant,
        trial=found.trial,
        attempt=found.attempt,
        benchmark=found.run.benchmark,
        **changes,
    )


def model(name: str, /, **changes: Any) -> str:
    return to("model", model=name, **changes)
