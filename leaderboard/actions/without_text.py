"""Which settings and labels a report without texts may show. Any other could be a prompt, or a part of one."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from leaderboard.protocols import COMPARED, NOT_SET
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.relabelled import Relabelled
from leaderboard.text import preview
from leaderboard.view import View

_NAMES = (*COMPARED, "reasoning_effort", "date")  # the settings whose values are names
_NO_TEXT = re.compile(rf"[-+.\de]*\d|true|false|{NOT_SET}")


def may_show(setting: str, value: str) -> bool:
    return setting in _NAMES or bool(_NO_TEXT.fullmatch(value))


def relabelled(db: Database) -> Relabelled:
    """The database with a number for each label that an import made from a prompt, or from another such setting."""
    labels, numbers = dict[tuple[str, str], str](), Counter[tuple[str, str]]()
    runs = reads.runs(db).sort_values("run_id")
    for benchmark, label, settings in runs[["benchmark", "label", "settings"]].to_numpy():
        if label and (benchmark, label) not in labels and (kind := _text_in(label, json.loads(settings))):
            numbers[benchmark, kind] += 1
            labels[benchmark, label] = f"[{kind} {numbers[benchmark, kind]}]"
    return Relabelled(db.path, tuple((*key, public) for key, public in labels.items()))


def relabelled_view(db: Relabelled, view: View) -> View:
    return replace(view, label=view.label and db.label(view.benchmark, view.label))


def _text_in(label: str, settings: Mapping[str, Any]) -> str | None:
    """The kind of text that the label quotes, if any. promptfoo's labels are the start of a prompt."""
    for name, value in _texts(settings):
        if name == "prompt" and preview(value, 30).partition("…")[0] in label:
            return "prompt"
        if f"{name}={value}" in label and not may_show(name, value):
            return "setting"
    return None


def _texts(settings: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _texts(value)
        elif isinstance(value, str):
            yield name, value
