"""What a page is made of. A front end draws these blocks from the top down."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import plotly.graph_objects as go
from markupsafe import Markup

from leaderboard.present.charts import Chart
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls


@dataclass(frozen=True)
class Beside:
    """Two columns, which a narrow screen stacks."""

    left: "Iterable[Block]"
    right: "Iterable[Block]"
    widths: tuple[int, int] = (1, 1)


Block = Markup | Table | Chart | Beside | None
Blocks = Iterator[Block]


def rows_beside(made: go.Figure, description: str, table: Table, urls: Urls) -> Beside:
    """A chart with a row for each of the table's, and as tall as they are. The table is `about` some runs."""
    height = 60 + 35 * min(len(table.frame), table.size)
    subject = " against ".join(table.about.values())
    view = replace(urls.view, format=None, methods=None)  # the runs' names say these
    return Beside([Chart(made.update_layout(height=height), description, subject, view)], [table])
