"""The audit's findings and the corrections, as far as they concern what is published."""

from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.background import current_report
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.correct.changes import Changes, changes
from leaderboard.actions.publication import Publication
from leaderboard.actions.tags import untagged
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.present import audit_findings, corrections
from leaderboard.present.audit import CONTAMINATION, in_words, varied
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import caption, heading, headline, notice, offer
from leaderboard.present.urls import Urls
from leaderboard.site.addresses import Addresses
from leaderboard.site.privacy import Privacy
from leaderboard.view import View

_ON_OVERVIEW = 8
_OF_WHOLE = "Its figures are for the whole benchmark, and so are not published here."
_OTHER_WITHHELD = "This finding pairs it with a question that is not published here."
_WHOLE = "The checks looked at the whole benchmark. What they found only in its unpublished part is not counted here."


def page(site: Addresses, urls: Urls) -> Blocks:
    db, view = site.publication.db, site.publication.view
    changed = published_changes(site.publication, site.files.privacy)
    if urls.get("changes"):
        yield from corrections.listed(urls, changed)
        return
    report, findings = _published_findings(site.publication, site.files.privacy)
    checks, check = report.checks(findings), urls.get("check")
    yield headline(in_words(checks))
    listing = offer("List every correction, override and dismissal.", urls.here(changes=1, check=None))
    yield caption(CONTAMINATION, " ", corrections.in_effect(changed), " ", listing)
    yield None if site.publication.is_whole else caption(_WHOLE)
    yield audit_findings.check_tiles(urls, checks)
    if not site.with_text:
        return
    if check:
        findings, about = findings[findings.check == check], checks.set_index("check").scope[check]
        yield heading(CHECKS[check].title, CHECKS[check].finds, " ", about)
        if not report.results[check].ran:
            yield notice("This check could not run, which is not a pass.", tone="warn")
        if not (view.datasets or view.tags):  # a run's figures are for the whole benchmark
            yield from audit_findings.measures(urls, report, check, ())
    elif len(findings) > _ON_OVERVIEW:
        yield heading("The worst findings", "Open a check above for all of its findings.")
    if len(shown := varied(findings).head(len(findings) if check else _ON_OVERVIEW)):
        yield audit_findings.findings_table(urls, report, shown, partial(responses, db))


def published_changes(publication: Publication, privacy: Privacy) -> Changes:
    """Unsigned, and only those of the published questions and runs."""
    every, questions = changes(publication.db, str(publication.view.benchmark)), publication.questions
    numbers = set(questions.question_no)
    places = set(zip(questions.dataset, questions.question_id, strict=True))
    reviews = every.overrides
    reviews = reviews[reviews.question_no.isin(numbers) & reviews.run_id.isin(publication.runs.run_id)]
    reviews = reviews.assign(author="", reason=reviews.reason.fillna("").map(privacy.remark))
    corrected = [
        (number, replace(each, author="", reason=privacy.remark(each.reason)), stands)
        for number, each, stands in every.corrections
        if number in numbers
    ]
    dismissed = [replace(each, author="", reason=privacy.remark(each.reason)) for each in every.dismissals]
    if not publication.is_whole:  # a dismissal does not say which other question or run its finding names
        own = (each for each in dismissed if (each.dataset, each.question_id) in places)
        dismissed = [replace(each, detail="Its text is not published here.") for each in own]
    return Changes(corrected, dismissed, reviews.drop(columns="sample"))


def _published_findings(publication: Publication, privacy: Privacy) -> tuple[Report, pd.DataFrame]:
    """The audit looked at the whole benchmark, so a finding may quote a question or name a run that is left out."""
    db, view = publication.db, publication.view
    report = undismissed(db, current_report(db, str(view.benchmark), view.grader))
    numbers, ids = set(publication.questions.question_no), set(publication.runs.run_id)
    hidden = [run.key for run in report.runs if run.id not in ids]
    hidden_models = {key.model for key in hidden} - set(publication.runs.model)

    def published_part(check: str, finding: Finding) -> Finding:
        pair = [asked for asked in (finding.question, finding.other) if asked]
        if len(shown := [asked for asked in pair if asked.number in numbers]) < len(pair):
            # The fault is still the published question's, so its check must not seem to have passed.
            return Finding(finding.severity, _OTHER_WITHHELD, shown[0] if shown else None)
        if not (pair or publication.is_whole):  # its scores and places would tell of what is left out
            finding = replace(finding, detail=f"{CHECKS[check].finds} {_OF_WHOLE}", excerpts=())
        excerpts = [
            each
            for each in finding.excerpts
            if hidden_models.isdisjoint(each.text.splitlines())
            and not any(each.title.endswith(f" {key}") for key in hidden)
        ]
        if check == "judge_error":  # it quotes graders' reasons, and reviewers' too
            excerpts = [
                each if each.spans else each._replace(text=privacy.remark(each.text)) for each in excerpts
            ]
        return replace(finding, excerpts=excerpts, runs=[run for run in finding.runs if run.id in ids])

    results = {
        name: replace(result, findings=[published_part(name, each) for each in result.findings])
        for name, result in report.results.items()
    }
    concerned = report.findings(view, untagged(db, view)).index
    published = replace(report, results=results)
    findings = published.findings(View()).loc[concerned]
    return published, findings[(findings.detail != _OTHER_WITHHELD) | findings.question_id.notna()]
