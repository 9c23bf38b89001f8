"""What the Audit, Judges and Claims pages of a site may show. Each part is worked out once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.background import current_report
from leaderboard.actions.changes import Changes, Review, changes
from leaderboard.actions.claims.reported import Known
from leaderboard.actions.contents import Contents
from leaderboard.actions.judges.queue import Queue, queues
from leaderboard.actions.publication import Publication
from leaderboard.actions.tags import untagged
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.changes import Dismissal, Log, OnQuestion
from leaderboard.records import Change
from leaderboard.site.claims import published_claims
from leaderboard.site.privacy import Privacy
from leaderboard.view import View

_OF_WHOLE = "Its figures are for the whole benchmark, and so are not published here."
_OTHER_WITHHELD = "This finding pairs it with a question that is not published here."
_RUN_WITHHELD = "This finding concerns a run that is not published here."


@dataclass(frozen=True, eq=False)
class Checks:
    """Of one benchmark."""

    publication: Publication
    privacy: Privacy
    with_text: bool

    @cached_property
    def report(self) -> Report:
        """The audit of the runs under their stored labels, which its cache and the dismissals know them by."""
        db, view = self.publication.db, self.publication.view
        return current_report(Database(db.path), str(view.benchmark), view.grader)

    @cached_property
    def standing(self) -> Report:
        """The audit without its dismissed findings."""
        return undismissed(self.publication.db, self.report)

    @cached_property
    def findings(self) -> tuple[Report, pd.DataFrame]:
        labels = Contents(self.publication.db).runs.set_index("run_id").label
        runs = [run._replace(key=run.key._replace(label=labels[run.id])) for run in self.standing.runs]
        return _published_findings(self.publication, self.privacy, replace(self.standing, runs=runs))

    @cached_property
    def changes(self) -> Changes:
        return _published_changes(self.publication, self.privacy)

    @cached_property
    def claims(self) -> Known:
        return published_claims(self.publication, self.privacy, self.with_text)

    @cached_property
    def samples(self) -> Mapping[str, Queue]:
        """Those with a review. A sample tells of all that it was drawn from, so a part of a benchmark has none."""
        publication = self.publication
        if not (self.with_text and publication.is_whole):
            return {}
        return {
            name: each
            for name, each in queues(publication.db, str(publication.view.benchmark)).items()
            if each.decided and set(each.sample.filter.get("models", ())) <= set(publication.runs.model)
        }


def _published_changes(publication: Publication, privacy: Privacy) -> Changes:
    """Unsigned, and only those of the published questions and runs."""
    every, questions = changes(publication.db, str(publication.view.benchmark)), publication.questions
    numbers = set(questions.question_no)
    places = set(zip(questions.dataset, questions.question_id, strict=True))
    log, reviewed = every.log, every.reviewed
    reviewed = reviewed[reviewed.question_no.isin(numbers) & reviewed.run_id.isin(publication.runs.run_id)]
    if publication.view.grader:  # a review is listed beside the primary grader's verdict
        reviewed = reviewed[:0]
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
        if view.grader and check == "self_grading" and finding.severity == "low":  # of another grader
            return Finding(finding.severity, _OTHER_WITHHELD, None)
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
