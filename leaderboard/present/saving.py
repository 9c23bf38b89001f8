"""Saving and printing charts. A front end runs `SCRIPT` once, and draws each chart with its `buttons`."""

from collections.abc import Sequence
from pathlib import Path

from leaderboard.present.charts import Chart
from leaderboard.present.markup import Markup, tag
from leaderboard.view import View

SCRIPT = Path(__file__).with_name("saving.js")
PRINT_SCRIPT, PRINT_STYLE = SCRIPT.with_name("printing.js"), SCRIPT.with_name("printing.css")
CONFIG = {"displayModeBar": False}  # plotly's own button would save the page's colours, and no title


def buttons(chart: Chart, view: View, narrowed: Sequence[str] = ()) -> Markup:
    """Buttons that save the nearest plotly.js chart, under a title that has the view and how the page narrows it."""
    parts = [chart.subject, *(chart.view or view).words(), *narrowed]
    made = [
        tag("button", "", kind.upper(), type="button", data_save=kind, title=f"Save as {kind.upper()}")
        for kind in ("png", "svg")
    ]
    subtitle = " · ".join(filter(None, parts))
    return tag("div", "saving", made, data_title=chart.description, data_subtitle=subtitle)
