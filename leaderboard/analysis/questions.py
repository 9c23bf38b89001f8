"""The questions behind a number, and the evidence on one of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from leaderboard.actions.selection import filter_runs, resolve, select_runs
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.scores import Mask, Places, Scores, scores_for
from leaderboard.analysis.statistics import ratio
from leaderboard.errors import LeaderboardError
from leaderboard.records import Response, Verdict, verdict_in_effect
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored
from leaderboard.text import preview
from leaderboard.text.options import option_index, option_label
from leaderboard.view import View

Outcome = Literal["right", "wrong", "mixed", "both", "only_mcq", "only_open", "neither"]
StatusFilter = Literal["no_answer", "truncated", "error", "unjudged", "unscored"]
Disagreement = Literal["graders", "models"]


@dataclass(frozen=True)
class QuestionFilter:
    """A question is kept if any selected run meets each condition."""

    outcome: Outcome | None = None
    status: StatusFilter | None = None
    disagree: Disagreement | None = None
    search: str = ""


def matching(db: Database, selection: View, wanted: QuestionFilter) -> pd.DataFrame:
    """question_no, dataset, question_id, and the selected runs' `right` and `scored` responses. No text is read."""
    selection = resolve(db, selection)
    scores = scores_for(db, selection)
    rows = filter_runs(scores.runs, selection).index.to_numpy()

    def total(name: str) -> Places:
        return np.asarray(scores.counts[name][rows].sum(0, dtype=np.int32))

    asked, right, scored = total("responses"), total("correct"), total("scored")
    keep = (asked > 0) & np.isin(scores.dataset_of, scores.shown(selection))
    if wanted.outcome:
        keep &= _has_outcome(scores, rows, selection, wanted.outcome)
    if wanted.status in ("unscored", "unjudged"):
        keep &= asked - scored > (total("error") if wanted.status == "unjudged" else 0)
    elif wanted.status:
        keep &= total(wanted.status) > 0
    if wanted.disagree:
        keep &= total("disputed") > 0 if wanted.disagree == "graders" else _models_disagree(scores, selection)
    if wanted.search.strip():
        # Replies are searched only for chosen models: reading every run's would take seconds.
        run_ids = tuple(scores.runs.run_id[rows]) if selection.models else ()
        found = stored.search(db, str(selection.benchmark), wanted.search.strip(), run_ids)
        keep &= np.isin(scores.questions.question_no, found)
    return scores.questions.assign(right=right, scored=scored, share=100 * ratio(right, scored))[keep]


def won_by(db: Database, selection: View, winner: int, loser: int) -> pd.DataFrame:
    """The questions on which one run did better than another, the clearest first."""
    scores = scores_for(db, resolve(db, selection))
    ours, theirs = scores.aligned(*pd.Index(scores.runs.run_id).get_indexer(pd.Index([winner, loser])))
    keep = (ours > theirs) & np.isin(scores.dataset_of, scores.counted(selection))
    frame = scores.questions.assign(lead=100 * (ours - theirs))[keep]
    return frame.sort_values("lead", ascending=False, kind="stable")


def with_texts(db: Database, questions: pd.DataFrame) -> pd.DataFrame:
    """Add one-line previews, `question` and `gold`, to a page of questions."""
    texts = stored.previews(db, questions.question_no.tolist()).fillna("")
    for column in ("question", "gold"):
        texts[column] = [preview(text, stored.PREVIEW_LENGTH) for text in texts[column]]
    return questions.merge(texts, on="question_no", how="left")


def responses_to(db: Database, numbers: Sequence[int], run_ids: Sequence[int]) -> list[Response]:
    keys = stored.response_keys(db, tuple(map(int, numbers)), tuple(map(int, run_ids)))
    return reads.responses_by_id(db, keys.response_id.tolist())


def answer_text(answer: str, response: Response) -> str:
    """An option as "B. Copper"; any other answer as it is."""
    index = option_index(answer, response.choices) if response.run.format == "mcq" else None
    return (
        answer
        if index is None or not response.choices
        else f"{option_label(index)}. {response.choices[index]}"
    )


def gold_text(response: Response) -> str | None:
    return " | ".join(answer_text(gold, response) for gold in response.gold) or None


def explain(db: Database, selection: View, question_id: str) -> list[tuple[Response, Verdict]]:
    """Each selected response to a question, with the verdict that counts."""
    found = stored.find(db, selection.benchmark, question_id)
    if selection.benchmark is None and found.benchmark.nunique() == 1:
        selection = replace(selection, benchmark=found.benchmark.iloc[0])
    if found.empty and selection.benchmark is None and reads.benchmarks(db):
        raise _unknown(question_id)
    runs = select_runs(db, selection)
    if selection.datasets:
        found = found[found.dataset.isin(selection.datasets)]
    if found.empty:
        raise _unknown(question_id)
    primaries = {reads.run_key(run): str(run.primary_grader) for run in runs.itertuples()}
    return [
        (response, verdict_in_effect(response, primaries[response.run], selection.grader))
        for number in found.question_no
        for response in responses_to(db, [number], runs.run_id.tolist())
    ]


def _unknown(question_id: str) -> LeaderboardError:
    return LeaderboardError(
        f"no question has the id {question_id!r} here; the Questions page lists ids, and so does "
        '`leaderboard sql "SELECT DISTINCT dataset, question_id FROM results"`'
    )


def _has_outcome(scores: Scores, rows: Places, selection: View, outcome: Outcome) -> Mask:
    """With several trials, a format's outcome is that of most of them."""
    right, scored = scores.counts["correct"][rows], scores.counts["scored"][rows]
    if outcome in ("right", "wrong", "mixed"):
        cells = {"right": right > 0, "wrong": right < scored, "mixed": (right > 0) & (right < scored)}
        return np.asarray(cells[outcome].any(0))
    found = np.zeros(len(scores.questions), bool)
    for pair in paired_runs(filter_runs(scores.runs, replace(selection, format=None))):
        mcq, open = scores.aligned(*pair)
        with_choices = mcq > 0.5 if outcome in ("both", "only_mcq") else mcq <= 0.5
        found |= with_choices & (open > 0.5 if outcome in ("both", "only_open") else open <= 0.5)
    return found


def _models_disagree(scores: Scores, selection: View) -> Mask:
    """Under one format and method, one model is mostly right and another is not."""
    if len(selection.models or ()) == 1:
        selection = replace(selection, models=None)
    found = np.zeros(len(scores.questions), bool)
    for _, runs in filter_runs(scores.runs, selection).groupby(["format", "method"]):
        values = scores.values[runs.index]
        found |= (values > 0.5).any(0) & (values <= 0.5).any(0)
    return found
