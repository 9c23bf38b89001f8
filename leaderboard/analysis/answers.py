"""The runs' answers to a question, in brief."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from leaderboard.analysis.compare import run_name
from leaderboard.analysis.scores import scores_for
from leaderboard.records import RunKey, Verdict
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import questions as stored
from leaderboard.text import preview
from leaderboard.text.options import option_index, option_label
from leaderboard.view import View

_WIDTH = 160
_COPIED = ("response_id", "dataset", "question_id", "variant", "trial", "attempt", "ranked")


@dataclass(frozen=True)
class Answer:
    """One response, short enough for a table's cell."""

    response_id: int
    run: RunKey
    dataset: str
    question_id: str
    variant: str
    trial: int
    attempt: int
    ranked: bool
    text: str
    verdict: Verdict


def responses_of(
    db: Database, selection: View, dataset: str | None, question_id: str, run: str, number: int | None
) -> pd.DataFrame:
    """The keys of every response to the question that a link names, with their runs; empty if it is gone.

    One id can stand for unrelated questions in different runs. The run, else the number, then says which is meant.
    """
    found = stored.find(db, selection.benchmark, question_id)
    numbers = list(found.question_no if dataset is None else found.question_no[found.dataset == dataset])
    runs = reads.runs(db, selection.benchmark)
    runs = runs.assign(run=[run_name(row) for row in runs.itertuples()])
    ours, theirs = (scores := scores_for(db, selection)).twins
    columns = scores.questions.question_no.to_numpy()

    def keys(question_no: int) -> pd.DataFrame:
        both = (int(question_no), *map(int, columns[theirs[columns[ours] == question_no]]))
        return stored.response_keys(db, both, tuple(runs.run_id)).merge(runs, on="run_id")

    candidates = [keys(no) for no in sorted(numbers, key=lambda no: no != number)] or [keys(-1)]
    for frame in candidates if len(candidates) > 1 else ():
        if (stored.briefs(db, frame[frame.run == run], None).question_id == question_id).any():
            return frame
    return candidates[0]


def side_by_side(keys: pd.DataFrame, first_method: str) -> pd.DataFrame:
    """One row for each model, method and label, with the ids of its `mcq` and `open` runs."""
    runs = keys.drop_duplicates("run_id")
    grid = runs.pivot(index=["model", "method", "label"], columns="format", values="run_id").reset_index()
    return grid.sort_values("method", key=lambda methods: methods != first_method, kind="stable")


def brief(db: Database, keys: pd.DataFrame, grader: str | None) -> list[Answer]:
    """`keys` has the columns of `response_keys` and of its runs."""
    rows = keys.merge(stored.briefs(db, keys, grader), on="response_id")
    return [
        Answer(
            run=RunKey(*(row[name] for name in reads.KEY_COLUMNS)),
            text=_text(row["format"], row["extracted"], row["choices"], row["response"]),
            verdict=Verdict(grader or "", row["correct"], row["status"]),
            **{name: row[name] for name in _COPIED},
        )
        for row in rows.astype(object).where(rows.notna(), None).to_dict("records")
    ]


def choices_of(db: Database, keys: pd.DataFrame) -> list[str]:
    """The question's choices in its multiple-choice form, if it has one."""
    first = keys[keys.format == "mcq"].head(1)
    if first.empty:
        return []
    found = stored.briefs(db, first, None).choices.dropna()
    return [preview(choice, _WIDTH) for choices in found for choice in choices]


def leading_answers(
    db: Database, selection: View, run: pd.DataFrame, numbers: Sequence[int], right: bool | None
) -> dict[int, Answer]:
    """One run's first ranked answer to each question; the first right or wrong one, if asked and there is one."""
    keys = stored.response_keys(db, tuple(map(int, numbers)), tuple(run.run_id)).merge(run, on="run_id")
    keys = keys[keys.ranked]
    question_of = dict(zip(keys.response_id, keys.question_no, strict=True))
    answers = sorted(
        brief(db, keys, selection.grader), key=lambda a: right is not None and a.verdict.correct != right
    )
    return {question_of[answer.response_id]: answer for answer in reversed(answers)}


def _text(format: str, extracted: str | None, choices: Sequence[str] | None, response: str | None) -> str:
    options = [] if choices is None else list(choices)
    if format == "mcq" and (index := option_index(extracted, options)) is not None:
        return preview(f"{option_label(index)}. {options[index]}", _WIDTH)
    return preview(response or extracted or "", _WIDTH)
