"""Is anything wrong with the test itself?"""

from functools import partial

import pandas as pd

from leaderboard.actions.browsing.evidence import bare_responses
from leaderboard.actions.selection import resolve, whole_scope
from leaderboard.actions.tags import untagged
from leaderboard.auditing.findings import SEVERITIES
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.present import advice, audit_findings, changes, choices, filters
from leaderboard.present.audit import CONTAMINATION, in_words, varied
from leaderboard.present.choices import ALL
from leaderboard.present.layout import Bar, Blocks, Form, Note
from leaderboard.present.markup import caption, heading, headline, link, notice, offer
from leaderboard.present.page import Page
from leaderboard.present.units import scale_note
from leaderboard.present.urls import HOME
from leaderboard.text import count
from leaderboard.view import ResponseFilters

_ON_VERDICTS = "judge_error"
_ON_OVERVIEW = 8  # findings, where a table has no pages to turn
_WHOLE = "The checks looked at the whole benchmark. What they found only in its unpublished part is not counted here."


def blocks(page: Page) -> Blocks:
    acting = (
        () if page.get("changes") else ResponseFilters.__annotations__
    )  # the log is the whole benchmark's
    yield filters.bar(page, filters.benchmark(page), acting, opens=False)
    yield Form("outcome of correcting")
    if page.is_reviewing:  # the findings are read once, so that no key press waits for the audit
        yield Form("review list", lambda: _doubted(*page.findings(), page.get("severity")), None)
        return
    if page.get("changes"):
        found = page.changes()
        yield caption(link("‹ Back to the findings", page.urls.here(changes=None, undo=None)))
        yield Form("undo change", found.log) if page.get("undo") else None
        yield from changes.listed(page.urls, found)
        return
    report, findings = page.findings()
    checks = report.checks(findings, resolve(page.db, page.view), untagged(page.db, page.view))
    yield Form("finding", report) if page.get("finding") else None
    yield headline(in_words(checks))
    yield _hidden(page, len(report.listed) - len(findings))
    yield _flagged(page, report)
    log = page.urls.here(changes=1, check=None, finding=None)
    yield Note(changes.in_effect(page.changes().log), offer("See the log of changes.", log))
    yield Note(CONTAMINATION)
    if note := scale_note(whole_scope(page.db, page.view), in_points=True):
        yield Note(note)
    yield Form("overrule in bulk", report, findings)
    yield audit_findings.check_tiles(page.urls, checks)
    yield from _findings(page, report, findings, checks)
    yield advice.starter_note(page.urls, page.contents.runs)


def without_text(page: Page) -> Blocks:
    """Only counts."""
    yield filters.bar(page, filters.benchmark(page), ResponseFilters.__annotations__, opens=False)
    report, findings = page.findings()
    checks = report.checks(findings, resolve(page.db, page.view), untagged(page.db, page.view))
    yield headline(in_words(checks))
    yield _hidden(page, len(report.listed) - len(findings))
    yield from (Note(changes.in_effect(page.changes().log)), Note(CONTAMINATION))
    yield audit_findings.check_tiles(page.urls, checks)
    yield advice.starter_note(page.urls, page.contents.runs)


def _hidden(page: Page, findings: int) -> Note | None:
    """What the filters hide. A site must not say how much that is."""
    if not page.contents.is_whole(page.view.benchmark):
        return Note(_WHOLE, matters=True)
    if not findings:
        return None
    everything = page.urls.here(
        **dict.fromkeys(ResponseFilters.__annotations__.keys() - {"benchmark", "grader"})
    )
    return Note(
        f"These filters hide {count(findings, 'more finding')}.",
        link("Show all.", everything, "stay"),
        matters=True,
    )


def _flagged(page: Page, report: Report) -> Note | None:
    questions = report.questions(resolve(page.db, page.view), untagged(page.db, page.view))
    flagged = len(report.flags.removed_by(page.address_view.flagged_by) & questions)
    if not (
        flagged and (cure := offer("See the scores and ranks without them.", page.urls.to(HOME, unflagged=1)))
    ):
        return None
    return Note(
        f"High and medium findings flag {flagged:,} of {count(len(questions), 'question')}.",
        cure,
        matters=True,
    )


def _findings(page: Page, report: Report, findings: pd.DataFrame, checks: pd.DataFrame) -> Blocks:
    titles = {ALL: "All checks"} | {name: CHECKS[name].title for name in report.results}
    severities = {ALL: "All"} | {name: name.capitalize() for name in SEVERITIES}
    severity = choices.buttons(page, "Severity", "severity", severities, "Low findings flag nothing.")
    yield Bar([chosen := choices.select(page, "Check", "check", titles), severity])
    # A run's figures are for the whole benchmark, so a site of some questions has none.
    has_measures, check = not (page.limits.datasets or page.limits.tags), chosen.value
    measures = audit_findings.measures(page.urls, report, check or None, untagged(page.db, page.view))
    if check:
        findings, row = findings[findings.check == check], checks.set_index("check").loc[check]
        if row.status == "not checked":
            yield heading(CHECKS[check].title, CHECKS[check].finds)
            yield notice(f"This check could not run, which is not a pass. {row.scope}", tone="warn")
            return
        yield heading(CHECKS[check].title, CHECKS[check].finds, f" {row.scope}")
        yield from measures if has_measures else ()
    findings = varied(findings[findings.severity == severity.value] if severity.value else findings)
    if page.urls.on_site and not check and len(findings) > _ON_OVERVIEW:
        yield heading("The worst findings", "Open a check above for all of its findings.")
        findings = findings.head(_ON_OVERVIEW)
    if findings.empty:
        yield notice("No findings under these filters.")
    else:
        if check == _ON_VERDICTS and (doubted := _doubted(report, findings)):
            yield Form("review list", lambda: doubted, len(doubted))
        yield audit_findings.findings_table(page.urls, report, findings, partial(bare_responses, page.db))
    yield from measures if has_measures and not check else ()


def _doubted(report: Report, findings: pd.DataFrame, severity: str | None = None) -> list[int]:
    """The ids of the responses whose verdicts these findings doubt."""
    found = findings[
        (findings.check == _ON_VERDICTS) & findings.severity.isin([severity] if severity else SEVERITIES)
    ]
    ids = dict.fromkeys(report.listed[place][1].response_id for place in found.index)
    return [number for number in ids if number is not None]
