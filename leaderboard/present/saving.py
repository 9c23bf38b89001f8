"""Saving and printing charts. A front end runs `SCRIPT` once, and draws each chart with its `buttons`."""

import re
from pathlib import Path

from markupsafe import Markup

from leaderboard.present.charts import Chart
from leaderboard.present.markup import tag
from leaderboard.present.phrases import FORMATS
from leaderboard.view import View

SCRIPT = Path(__file__).with_name("saving.js")
PRINT_SCRIPT, PRINT_STYLE = SCRIPT.with_name("printing.js"), SCRIPT.with_name("printing.css")
CONFIG = {"displayModeBar": False}  # plotly's own button would save the page's colours, and no title
_SWITCHES = {
    "shared": "shared questions only",
    "kept": "kept questions only",
    "unflagged": "without flagged questions",
    "as_published": "without corrections",
}


def buttons(chart: Chart, view: View) -> Markup:
    """They save the plotly.js div that shares their parent, or else the nearest ancestor that holds one."""
    parts = [chart.subject, *in_words(chart.view or view)]
    name = re.sub(r"\W+", "-", chart.description.replace("'", "")).strip("-").lower()
    made = [
        tag("button", "", kind.upper(), type="button", data_save=kind, title=f"Save as {kind.upper()}")
        for kind in ("png", "svg")
    ]
    subtitle = " · ".join(filter(None, parts))
    return tag("div", "saving", made, data_title=chart.description, data_subtitle=subtitle, data_file=name)


def in_words(view: View) -> list[str]:
    """What a reader of a saved chart must know of how its numbers were counted."""
    listed = {"datasets": view.datasets, "tags": view.tags, "models": view.models}
    parts = [
        view.benchmark,
        FORMATS.get(str(view.format), "").lower(),
        ", ".join(view.methods or ()),
        view.label,
        *(f"{name}: {', '.join(values)}" for name, values in listed.items() if values),
        view.grader and f"graded by {view.grader}",
        "micro average" * (view.average == "micro"),
        "unscored as wrong" * (view.unscored == "wrong"),
        *(words for name, words in _SWITCHES.items() if getattr(view, name)),
        view.unflagged and view.flagged_by and f"flagged by {', '.join(view.flagged_by)}",
    ]
    return [part for part in parts if isinstance(part, str) and part]
