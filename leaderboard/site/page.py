"""A page of a site: it knows only the published runs and questions, and nobody's name."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.background import current_report
from leaderboard.actions.changes import Changes, Review, changes
from leaderboard.actions.contents import Contents
from leaderboard.actions.publication import Publication
from leaderboard.actions.tags import untagged
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.changes import Dismissal, Log, OnQuestion
from leaderboard.present.page import Page
from leaderboard.present.urls import Urls
from leaderboard.records import Change
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.privacy import Privacy
from leaderboard.view import View

_OF_WHOLE = "Its figures are for the whole benchmark, and so are not published here."
_OTHER_WITHHELD = "This finding pairs it with a question that is not published here."
_RUN_WITHHELD = "This finding concerns a run that is not published here."


class SitePage(Page):
    def __init__(self, site: Addresses, target: Target) -> None:
        # A target with no method has them all. Only a model's page opens on the usual one.
        view = (
            target.view if target.page == "model" else replace(target.view, methods=target.view.methods or ())
        )
        query = replace(view, models=(), label=None).query() | site.urls(target).state
        super().__init__(target.page, site.publication.db, query)
        self.site, self.limits, self.with_text = site, site.publication.view, site.with_text

    @cached_property
    def contents(self) -> Contents:
        return self.site.contents

    @cached_property
    def colours(self) -> Mapping[str, str]:
        return self.site.colours

    @cached_property
    def secrets(self) -> Privacy:
        return self.site.files.privacy

    @property
    def urls(self) -> Urls:
        return replace(super().urls, locate=self.site.locate, medium="site")

    @property
    def figures(self) -> pd.DataFrame:
        return super().figures[:0]

    @property
    def published_boards(self) -> list[str]:
        return []

    def report(self) -> Report:
        """Of the runs under their stored labels, which its cache and the dismissals know them by."""
        return current_report(Database(self.db.path), str(self.view.benchmark), self.view.grader)

    def findings(self) -> tuple[Report, pd.DataFrame]:
        report, labels = undismissed(self.db, self.report()), Contents(self.db).runs.set_index("run_id").label
        report = replace(
            report, runs=[r._replace(key=r.key._replace(label=labels[r.id])) for r in report.runs]
        )
        return _published_findings(self.site.publication, self.site.files.privacy, report)

    def changes(self) -> Changes:
        return published_changes(self.site.publication, self.site.files.privacy)


def published_changes(publication: Publication, privacy: Privacy) -> Changes:
    """Unsigned, and only those of the published questions and runs."""
    every, questions = changes(publication.db, str(publication.view.benchmark)), publication.questions
    numbers = set(questions.question_no)
    places = set(zip(questions.dataset, questions.question_id, strict=True))
    log, reviewed = every.log, every.reviewed
    reviewed = reviewed[reviewed.question_no.isin(numbers) & reviewed.run_id.isin(publication.runs.run_id)]
    shown: list[Change] = [
        *log.keeping(each for each in log.entries if isinstance(each, OnQuestion) and each.number in numbers),
        *(
            each
            for each in log.standing(Review)
            if each.response_id in reviewed.index and log.state(each) == "in effect"
        ),
    ]
    for each in log.standing(Dismissal):
        if publication.is_whole:
            shown.append(each)
        elif (each.dataset, each.question_id) in places:  # its finding may name another question, or a run
            shown.append(replace(each, detail="Its text is not published here."))
    unsigned = (replace(each, author="", reason=privacy.remark(each.reason)) for each in shown)
    return Changes(Log(unsigned), reviewed, every.unreached)


def _published_findings(
    publication: Publication, privacy: Privacy, report: Report
) -> tuple[Report, pd.DataFrame]:
    """The audit looked at the whole benchmark, so a finding may quote a question or name a run that is left out."""
    db, view = publication.db, publication.view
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
        elif any(f" {key}" in finding.detail for key in hidden):
            return Finding(finding.severity, _RUN_WITHHELD, finding.question)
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
        name: replace(
            result,
            findings=[published_part(name, each) for each in result.findings],
            extent=result.extent.within(ids, numbers),
        )
        for name, result in report.results.items()
    }
    concerned = report.findings(view, untagged(db, view)).index
    published = replace(report, results=results)
    findings = published.findings(View()).loc[concerned]
    return published, findings[(findings.detail != _OTHER_WITHHELD) | findings.question_id.notna()]
