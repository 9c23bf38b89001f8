"""Is anything wrong with the test itself?"""

from dataclasses import replace

import pandas as pd
import streamlit as st

from leaderboard.actions.audit.background import job_for
from leaderboard.actions.audit.flags import flags_of
from leaderboard.auditing.findings import SEVERITIES
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.dashboard import audit_views, controls, filters, links, welcome
from leaderboard.dashboard.filters import ALL
from leaderboard.dashboard.markup import caption, heading, headline, link, notice
from leaderboard.dashboard.shell import run_page
from leaderboard.present.audit import CONTAMINATION, in_words, varied
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View


def show(db: Database) -> None:
    with filters.bar():
        selection = filters.shared_filters(db, ("dataset", "method", "format", "grader"), open_on_all=True)
        models = controls.multiselect(
            "Model", "model", sorted(set(reads.runs(db, selection.benchmark).model))
        )
    selection = replace(selection, models=models)
    report = finished(db, selection)
    findings = report.findings(selection)
    checks = report.checks(findings)
    headline(in_words(checks))
    flagged = len(flags_of(report).questions)
    switch = link("See the scores and ranks without them.", links.to(links.HOME, unflagged=1))
    sentence = [
        f"High and medium findings flag {flagged:,} of {count(report.questions, 'question')}. ",
        switch,
        " ",
    ]
    caption(sentence if flagged else None, CONTAMINATION)
    audit_views.check_tiles(checks, st.query_params.get("check"))
    details(db, report, selection, findings, checks)
    welcome.say_if_starter(db, selection.benchmark)


def finished(db: Database, selection: View) -> Report:
    job = job_for(db, str(selection.benchmark), selection.grader, retry=True)
    job.join(0.3)
    bar = st.empty()
    while job.is_alive():
        doing = f"Checking: {CHECKS[job.check].title}. The audit goes on if you leave this page."
        bar.progress(list(CHECKS).index(job.check) / len(CHECKS), doing)
        job.join(0.3)
    bar.empty()
    if job.revision != db.revision():
        notice("The data changed while this audit ran. ", link("Audit it again.", links.here()), tone="warn")
    return job.report()


def details(
    db: Database, report: Report, selection: View, findings: pd.DataFrame, checks: pd.DataFrame
) -> None:
    with filters.bar():
        titles = {ALL: "All checks"} | {name: check.title for name, check in CHECKS.items()}
        check = controls.select("Check", "check", titles, titles=titles)
        severities = {ALL: "All"} | {name: name.capitalize() for name in SEVERITIES}
        severity = controls.choice("Severity", "severity", severities, help="Low findings flag nothing.")
    if check:
        findings, about = findings[findings.check == check], checks.set_index("check").loc[check]
        ran = report.results[check].ran
        heading(
            CHECKS[check].title,
            CHECKS[check].finds,
            f" It looked at {about.scope[0].lower()}{about.scope[1:]}" if ran else None,
        )
        if not ran:
            notice(f"This check could not run, which is not a pass. {about.scope}", tone="warn")
            return
    if severity:
        findings = findings[findings.severity == severity]
    if check:
        audit_views.measures(report, selection, check)
    if findings.empty:
        notice("No findings under these filters.")
    else:
        audit_views.findings_table(db, report, varied(findings))
    if not check:
        audit_views.measures(report, selection, None)


run_page("audit", show)
