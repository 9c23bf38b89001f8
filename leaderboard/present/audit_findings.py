"""The parts of the Audit page."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.auditing.dismissing import key_of
from leaderboard.auditing.findings import SEVERITIES, Field, Finding
from leaderboard.auditing.material import Asked
from leaderboard.auditing.report import CHECKS, Flags, Report
from leaderboard.present import charts
from leaderboard.present.audit import whose
from leaderboard.present.charts import BLUE, ORANGE, Chart
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import (
    Markup,
    Part,
    Tone,
    badge,
    heading,
    join,
    link,
    literal,
    muted,
    offer,
    strong,
    tag,
)
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import Urls
from leaderboard.records import Response
from leaderboard.text import count, preview

_SIGNS: dict[str, tuple[str, Tone]] = {"high": ("▲", "bad"), "medium": ("◆", "warn"), "low": ("●", "plain")}
_FINDINGS_A_PAGE = 8


def flag_badge(urls: Urls, flags: Flags | None, run: Row) -> Part:
    if not (phrases := flags and flags.runs.get(run.run_id)):
        return None
    return link(
        badge(f"⚑ {count(len(phrases), 'flag')}", "warn"), findings_of(urls, run), title="; ".join(phrases)
    )


def flag_badges(urls: Urls, scope: Scope, flags: Flags | None) -> Callable[[Row], Part]:
    """For a board's rows. A joined row has those of its parts."""

    stored = {run.run_id: run for run in rows_of(scope.scores.runs)} if flags and flags.runs else {}

    def badges(row: Row) -> Part:
        parts = stored[row.run_id].stored_ids if stored else ()
        return [flag_badge(urls, flags, stored[run_id]) for run_id in parts]

    return badges


def findings_of(urls: Urls, run: Row) -> str:
    return urls.to("audit", model=run.model, method=run.method, format=run.format, dataset=None)


def check_tiles(urls: Urls, checks: pd.DataFrame) -> Markup:
    def tile(row: Row) -> Part:
        check, active = CHECKS[row.check], row.check == urls.get("check")
        found = [_severity(name, f"{row[name]:,} {name}") for name in SEVERITIES if row[name]]
        status = found or (
            badge("✓ Passed", "good") if row.status == "passed" else muted(row.status.capitalize())
        )
        top = tag("span", "check-top", strong(check.title), tag("span", "check-status", status))
        text = muted(f"{check.finds} {row.scope}" if found else row.scope)
        css = f"tile stay{' unchecked' * (row.status == 'not checked')}{' active' * active}"
        href = urls.here(check=None if active else row.check, findings_page=None)
        return link([top, text], href, css, check.finds) if href else tag("div", css, top, text)

    return tag("div", "checks", [tile(row) for row in rows_of(checks)])


def findings_table(
    urls: Urls,
    report: Report,
    findings: pd.DataFrame,
    read: Callable[[list[int]], dict[int, Response]],
) -> Table:
    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        shown = [report.listed[place][1] for place in rows.index]
        ids = [finding.response_id for finding in shown if finding.response_id is not None]
        addresses: dict[int | None, str] = {
            number: urls.response(response) for number, response in read(ids).items()
        }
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
        Column("detail", "Finding and evidence", text=lambda row: _finding(urls, row), css="wide finding"),
    ]
    return Table(
        "findings", findings, columns, size=_FINDINGS_A_PAGE, complete=complete, download=pd.DataFrame.copy
    )


def measures(urls: Urls, report: Report, check: str | None, left_out: Collection[int]) -> Blocks:
    """The figures that one check, or every check, gives beside its findings."""
    for declared, rows in report.tables(urls.view, check, left_out):
        if rows.empty:
            continue
        yield heading(declared.title, declared.about)
        if declared.threshold is None:
            yield Table(declared.name, rows, list(map(_column, declared.fields)))
        else:
            yield Chart(partial(_histogram, rows, declared.threshold, *declared.fields), declared.title)


def _column(field: Field) -> Column:
    under = (lambda row: count(row[field.questions], "question")) if field.questions else None
    return Column(field.key, field.title, field.help, under=under)


def _histogram(bins: pd.DataFrame, threshold: float, x: Field, y: Field) -> charts.Figure:
    width, starts, heights = 1 / len(bins), bins[x.key], bins[y.key]
    bars = charts.bars(
        x=list(starts + width / 2),
        y=list(heights),
        width=0.9 * width,
        marker={"color": [ORANGE if start >= threshold else BLUE for start in starts]},
        text=[f"{height:,}" if height else "" for height in heights],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{start:.2f} to {start + width:.2f}" for start in starts],
        hoverinfo="text+y",
    )
    xaxis = charts.axis(x.title, grid=False, range=[0, 1], dtick=0.1)
    made = charts.figure([bars], xaxis=xaxis, yaxis=charts.axis(y.title))
    return charts.mark_level(made, threshold, "finding")


def _severity(name: str, text: str) -> Part:
    sign, tone = _SIGNS[name]
    return badge(f"{sign} {text}", tone)


def _finding(urls: Urls, row: Row) -> Part:
    finding: Finding = row.finding
    href = row.href if isinstance(row.href, str) else None
    places: list[Part] = [
        _question(urls, finding.question, href) if finding.question else offer("See a response", href),
        finding.other and _question(urls, finding.other, None),
    ]
    if len(finding.runs) == 1:
        places.append(link(row.run, urls.questions(finding.runs[0].key)))
    elif finding.runs:
        places.append(tag("abbr", "", row.run, title=", ".join(str(run.key) for run in finding.runs[:40])))
    act = urls.to_form(finding=key_of(row.check, finding), overrule=None)
    places.append(offer("Correct or dismiss…" if finding.question else "Dismiss…", act))
    evidence = [
        tag("div", "", tag("div", "role", each.title), literal(each.text, each.spans))
        for each in finding.excerpts
    ]
    return [
        tag("div", "", finding.detail),
        tag("div", "under", join(places, " · ")),
        tag("div", "halves", evidence),
    ]


def _question(urls: Urls, asked: Asked, href: str | None) -> Part:
    address = href or urls.question(asked, no=asked.number)
    return link(f"Question {preview(asked.question_id, 60)} in {preview(asked.dataset, 60)}", address)
