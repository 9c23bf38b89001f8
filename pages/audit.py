"""Is anything wrong with the test itself?"""

from functools import partial

import pandas as pd
import streamlit as st

from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.background import job_for
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.selection import resolve, whole_scope
from leaderboard.actions.tags import untagged
from leaderboard.auditing.findings import SEVERITIES
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.dashboard import controls, correcting, filters, forms, welcome
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.shell import run_page
from leaderboard.present import advice, audit_findings
from leaderboard.present.audit import CONTAMINATION, in_words, varied
from leaderboard.present.markup import caption, heading, headline, link, notice
from leaderboard.present.units import scale_note
from leaderboard.present.urls import HOME
from leaderboard.text import count


def show(page: Page) -> None:
    with controls.bar():
        filters.benchmark(page)
        filters.choose(page, ("dataset", "tag", "method", "format", "grader", "model"), open_on_all=True)
    page.show(advice.switches(page.urls, applied=()))
    forms.say_outcome(page, correcting.PLACE)
    if page.get("changes"):
        correcting.show_changes(page)
        return
    report = undismissed(page.db, finished(page))
    if page.get("finding"):
        correcting.finding_form(page, report)
    view, left_out = resolve(page.db, page.view), untagged(page.db, page.view)
    findings, questions = report.findings(view, left_out), report.questions(view, left_out)
    checks = report.checks(findings)
    page.show(headline(in_words(checks)))
    if hidden := len(report.listed) - len(findings):
        everything = page.urls.here(dataset=None, method=None, format=None, model=None, label=None)
        page.show(
            notice(
                f"These filters hide {count(hidden, 'more finding')}. ",
                link("Show all.", everything, "stay"),
                tone="warn",
            )
        )
    flagged = len(report.flags.removed_by(page.view.flagged_by) & questions)
    switch = link("See the scores and ranks without them.", page.urls.to(HOME, unflagged=1))
    sentence = [
        f"High and medium findings flag {flagged:,} of {count(len(questions), 'question')}. ",
        switch,
        " ",
    ]
    log = link("List every correction, override and dismissal.", page.urls.here(changes=1, finding=None))
    page.show(caption(sentence if flagged else None, CONTAMINATION, " ", log))
    if note := scale_note(whole_scope(page.db, view), in_points=True):
        page.show(caption(note))
    correcting.bulk_form(page, report, findings)
    page.show(audit_findings.check_tiles(page.urls, checks))
    details(page, report, findings, checks)
    welcome.say_if_starter(page)


def finished(page: Page) -> Report:
    job = job_for(page.db, str(page.view.benchmark), page.view.grader, retry=True)
    job.join(0.3)
    bar = st.empty()
    while job.is_alive():
        doing = f"Checking: {CHECKS[job.check].title}. The audit goes on if you leave this page."
        bar.progress(list(CHECKS).index(job.check) / len(CHECKS), doing)
        job.join(0.3)
    bar.empty()
    if job.revision != page.db.revision():
        page.show(
            notice(
                "The data changed while this audit ran. ",
                link("Audit it again.", page.urls.here()),
                tone="warn",
            )
        )
    return job.report()


def details(page: Page, report: Report, findings: pd.DataFrame, checks: pd.DataFrame) -> None:
    with controls.bar():
        titles = {ALL: "All checks"} | {name: check.title for name, check in CHECKS.items()}
        check = controls.select(page, "Check", "check", titles)
        severities = {ALL: "All"} | {name: name.capitalize() for name in SEVERITIES}
        severity = controls.choice(
            page, "Severity", "severity", severities, help="Low findings flag nothing."
        )
    left_out = untagged(page.db, page.view)
    if check:
        findings, about = findings[findings.check == check], checks.set_index("check").loc[check]
        ran = report.results[check].ran
        page.show(
            heading(
                CHECKS[check].title,
                CHECKS[check].finds,
                f" It looked at {about.scope[0].lower()}{about.scope[1:]}" if ran else None,
            )
        )
        if not ran:
            page.show(notice(f"This check could not run, which is not a pass. {about.scope}", tone="warn"))
            return
    if severity:
        findings = findings[findings.severity == severity]
    if check:
        page.show(audit_findings.measures(page.urls, report, check, left_out))
    if findings.empty:
        page.show(notice("No findings under these filters."))
    else:
        page.show(
            audit_findings.findings_table(page.urls, report, varied(findings), partial(responses, page.db))
        )
    if not check:
        page.show(audit_findings.measures(page.urls, report, None, left_out))


run_page("audit", show)
