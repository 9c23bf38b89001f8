"""The parts of the Audit page."""

import pandas as pd
import plotly.graph_objects as go

from leaderboard.auditing.findings import SEVERITIES, Field, Finding
from leaderboard.auditing.material import Asked
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.dashboard import charts, links
from leaderboard.dashboard.colours import BLUE, GREY, ORANGE
from leaderboard.dashboard.markup import (
    Part,
    Tone,
    badge,
    heading,
    join,
    link,
    literal,
    muted,
    show,
    strong,
    tag,
)
from leaderboard.dashboard.tables import Column, Row, rows_of, table
from leaderboard.present.audit import whose
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count, preview
from leaderboard.view import View

_SIGNS: dict[str, tuple[str, Tone]] = {"high": ("▲", "bad"), "medium": ("◆", "warn"), "low": ("●", "plain")}
_FINDINGS_A_PAGE = 8


def check_tiles(checks: pd.DataFrame, chosen: str | None) -> None:
    def tile(row: Row) -> Part:
        check, active = CHECKS[row.check], row.check == chosen
        found = [_severity(name, f"{row[name]:,} {name}") for name in SEVERITIES if row[name]]
        status = found or (badge("✓ Passed", "good") if row.status == "passed" else muted("Not checked"))
        top = tag("span", "check-top", strong(check.title), tag("span", "check-status", status))
        text = muted(check.finds if found else row.scope)
        css = f"tile stay{' unchecked' * (row.status == 'not checked')}{' active' * active}"
        return link(
            [top, text], links.here(check=None if active else row.check, findings_page=None), css, check.finds
        )

    show(tag("div", "checks", [tile(row) for row in rows_of(checks)]))


def findings_table(db: Database, report: Report, findings: pd.DataFrame) -> None:
    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        shown = [report.listed[place][1] for place in rows.index]
        ids = [finding.response_id for finding in shown if finding.response_id is not None]
        addresses = {response.id: links.response(response) for response in reads.responses_by_id(db, ids)}
        hrefs = pd.array([addresses.get(f.response_id) for f in shown], object)
        return rows.assign(finding=shown, run=pd.array(whose(rows), object), href=hrefs)

    columns = [
        Column(
            "check",
            "Check",
            text=lambda row: _severity(row.severity, row.severity.capitalize()),
            under=lambda row: CHECKS[row.check].title,
            css="name top",
        ),
        Column("detail", "Finding and evidence", text=_finding, css="wide finding"),
    ]
    table(findings, columns, "findings", size=_FINDINGS_A_PAGE, complete=complete, download=lambda: findings)


def measures(report: Report, selection: View, check: str | None) -> None:
    """The figures that one check, or every check, gives beside its findings."""
    for declared, rows in report.tables(selection, check):
        if rows.empty:
            continue
        heading(declared.title, declared.about)
        if declared.threshold is None:
            table(rows, list(map(_column, declared.fields)), declared.name)
        else:
            charts.show_chart(_histogram(rows, declared.threshold, *declared.fields), declared.title)


def _column(field: Field) -> Column:
    under = (lambda row: count(row[field.questions], "question")) if field.questions else None
    return Column(field.key, field.title, field.help, under=under)


def _histogram(bins: pd.DataFrame, threshold: float, x: Field, y: Field) -> go.Figure:
    width, starts, heights = 1 / len(bins), bins[x.key], bins[y.key]
    bars = go.Bar(
        x=starts + width / 2,
        y=heights,
        width=0.9 * width,
        marker_color=[ORANGE if start >= threshold else BLUE for start in starts],
        text=[f"{height:,}" if height else "" for height in heights],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{start:.2f} to {start + width:.2f}" for start in starts],
        hoverinfo="text+y",
    )
    return charts.figure(
        [bars],
        margin={"l": 8, "r": 16, "t": 24, "b": 8},
        xaxis={"title": {"text": x.title}, "range": [0, 1], "dtick": 0.1, "automargin": True},
        yaxis={"title": {"text": y.title}, "gridcolor": charts.GRID, "automargin": True},
        shapes=[
            {
                "type": "line",
                "x0": threshold,
                "x1": threshold,
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "line": {"color": GREY, "dash": "dot"},
            }
        ],
        annotations=[
            {
                "x": threshold,
                "y": 1,
                "yref": "paper",
                "text": "finding",
                "xanchor": "left",
                "showarrow": False,
            }
        ],
    )


def _severity(name: str, text: str) -> Part:
    sign, tone = _SIGNS[name]
    return badge(f"{sign} {text}", tone)


def _finding(row: Row) -> Part:
    finding: Finding = row.finding
    href = row.href if isinstance(row.href, str) else None
    places: list[Part] = [
        _question(finding.question, href) if finding.question else link("See a response", href),
        finding.other and _question(finding.other, None),
    ]
    if len(finding.runs) == 1:
        places.append(link(row.run, links.questions_of(finding.runs[0].key)))
    elif finding.runs:
        places.append(tag("abbr", "", row.run, title=", ".join(str(run.key) for run in finding.runs[:40])))
    evidence = [
        tag("div", "", tag("div", "role", each.title), literal(each.text, each.spans))
        for each in finding.excerpts
    ]
    return [
        tag("div", "", finding.detail),
        tag("div", "under", join(places, " · ")),
        tag("div", "halves", evidence),
    ]


def _question(asked: Asked, href: str | None) -> Part:
    address = href or links.question(asked.dataset, asked.question_id, no=asked.number)
    return link(f"Question {preview(asked.question_id, 60)} in {preview(asked.dataset, 60)}", address)
