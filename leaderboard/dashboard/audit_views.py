"""The parts of the Audit page."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from leaderboard.auditing.checks.few_shot_leak import BINS, LEAK
from leaderboard.auditing.findings import SEVERITIES, Finding
from leaderboard.auditing.material import Asked
from leaderboard.auditing.report import CHECKS, Report, whose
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
from leaderboard.dashboard.tables import Column, Row, number, rows_of, table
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


def measures(report: Report, selection: View, check: str) -> None:
    """The figures that a check gives beside its findings."""
    if len(histogram := report.table(check, "overlap", selection)):
        left, right = st.columns(2, gap="medium")
        with left:
            heading(
                "Overlap with the few-shot examples",
                "The longest stretch that a question shares with an example, as a share of the shorter text.",
            )
            charts.show_chart(_histogram(histogram), "Questions by their overlap with an example")
        with right:
            _leaked_against_clean(report.table(check, "accuracy", selection))
    if len(attempts := report.table(check, "attempts", selection)):
        heading("First attempt against any attempt", "Guessing gains from retries too.")
        columns = [
            Column("run", "Run"),
            Column("attempts", "Attempts", "The most that any question was given."),
            Column("first_attempt", "First attempt", css="number lead"),
            Column("any_attempt", "Any attempt", css="number lead"),
            Column("guessing", "Guessing", "A random choice at each attempt. Open questions have none."),
            Column("elimination", "Guessing without repeats", "A random choice among those not yet tried."),
        ]
        table(attempts, columns, "attempts")


def _leaked_against_clean(accuracy: pd.DataFrame) -> None:
    about = "Accuracy, pooled over questions. A few leaked ones may simply be harder or easier."
    heading(
        "Leaked against clean questions", about if len(accuracy) else "No question of these runs is leaked."
    )

    def column(key: str) -> Column:
        return Column(
            key,
            key.capitalize(),
            text=lambda row: number(row[key]),
            under=lambda row: count(row[f"{key}_questions"], "question"),
        )

    if len(accuracy):
        table(
            accuracy, [Column("run", "Run", css="wide"), column("leaked"), column("clean")], "leaks", size=5
        )


def _histogram(bins: pd.DataFrame) -> go.Figure:
    width = 1 / BINS
    bars = go.Bar(
        x=bins.overlap + width / 2,
        y=bins.questions,
        width=0.9 * width,
        marker_color=[ORANGE if start >= LEAK else BLUE for start in bins.overlap],
        text=[f"{questions:,}" if questions else "" for questions in bins.questions],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{start:.2f} to {start + width:.2f}" for start in bins.overlap],
        hoverinfo="text+y",
    )
    return charts.figure(
        [bars],
        margin={"l": 8, "r": 16, "t": 24, "b": 8},
        xaxis={"title": {"text": "Overlap"}, "range": [0, 1], "dtick": 0.1, "automargin": True},
        yaxis={"title": {"text": "Questions"}, "gridcolor": charts.GRID, "automargin": True},
        shapes=[
            {
                "type": "line",
                "x0": LEAK,
                "x1": LEAK,
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "line": {"color": GREY, "dash": "dot"},
            }
        ],
        annotations=[
            {"x": LEAK, "y": 1, "yref": "paper", "text": "finding", "xanchor": "left", "showarrow": False}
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
