"""What `leaderboard judges` prints: one part of the page, for each pair of graders."""

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.judges import Judgement, JudgesOptions
from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.analysis.scope import Scope
from leaderboard.present.judges import review, sections, sentences, tables
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import caption, heading, headline, notice
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls

_EMPTY = {
    "agreement": "No selected response has been scored by two graders; add one with `leaderboard grade`.",
    "disagreements": "The graders agree on every selected response.",
    "ranking": "No selected run has been scored by both graders.",
    "gap": "No model that both graders have scored has answered in both formats.",
    "corrected": "The sample holds nothing of the selected runs.",
}
_LISTED = 50


def report(urls: Urls, db: Database, scope: Scope, request: JudgesOptions, found: Judgement) -> Blocks:
    if (rows := found.rows).empty:
        yield notice(_EMPTY[request.show])
    elif request.show == "corrected" and request.size is None:
        if found.mistakes:
            said = sentences.error_rate(found.mistakes, scope.view.grader)
            yield headline(f"Sample {rows['sample'].iloc[0]}: {said}")
        yield Table("corrected", rows, review.columns(urls, rows))
    else:
        for (grader, reference), own in rows.groupby(["grader", "reference"], sort=False):
            yield from _pair(urls, GraderComparison(db, scope, (str(grader), str(reference))), request, own)


def _pair(urls: Urls, both: GraderComparison, request: JudgesOptions, rows: pd.DataFrame) -> Blocks:
    if request.show == "agreement":
        total = next(both.agreement().itertuples())
        yield from sections.answer(both, total)
        yield from sections.hand_picked(urls, both)
        yield from (
            sections.breakdown(urls, both, request.by)
            if request.by
            else [tables.confusion(urls, total, both.pair)]
        )
        return
    yield heading("Grader: {}. Reference: {}.".format(*both.pair))
    if request.show == "corrected":
        yield Table("corrected", rows, review.columns(urls, rows))
    elif request.show == "disagreements":
        yield tables.disagreements(urls, both, None, min(len(rows), _LISTED))
        yield (
            caption(f"The first {_LISTED} of {len(rows):,}; --json lists them all.")
            if len(rows) > _LISTED
            else None
        )
    else:
        yield from (sections.ranking if request.show == "ranking" else sections.gaps)(urls, rows, both.pair)
