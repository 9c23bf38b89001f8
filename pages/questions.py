"""Why was this answer marked as it was?"""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from leaderboard.actions.selection import select_runs
from leaderboard.analysis import answers, questions
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.phrases import FORMATS, STATUSES
from leaderboard.dashboard import controls, filters, links
from leaderboard.dashboard.colours import verdict_badge
from leaderboard.dashboard.gap_figures import OUTCOMES
from leaderboard.dashboard.markup import Part, headline, join, link, notice, strong
from leaderboard.dashboard.question_view import show_question
from leaderboard.dashboard.shell import run_page
from leaderboard.dashboard.tables import Column, Row, page_of, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count, preview
from leaderboard.view import View

ANY = {"": "Any"}
PLAIN_OUTCOMES = {"right": "Right", "wrong": "Wrong", "mixed": "Mixed over trials"}
DISAGREEMENTS = {"graders": "Graders disagree", "models": "Models disagree"}


def show(db: Database) -> None:
    if "question" in st.query_params:
        show_question(db, filters.from_link(db))
        return
    with filters.bar():
        selection = filters.shared_filters(db, ("dataset", "method", "format", "grader"), open_on_all=True)
        runs = reads.runs(db, selection.benchmark)
        selection = replace(
            selection, models=controls.multiselect("Model", "model", runs.model.unique(), width=260)
        )
        if runs.label.any():
            labels = {"": "Any", **{label: label for label in sorted(set(runs.label)) if label}}
            selection = replace(
                selection, label=controls.select("Label", "label", labels, titles=labels) or None
            )
    with filters.bar():
        wanted = question_filter(bool(paired_runs(runs)))
    found, chosen = questions.matching(db, selection, wanted), select_runs(db, selection)
    if found.empty:
        notice(
            "No question matches all of these filters. ",
            link("Clear them.", links.fresh("questions", benchmark=selection.benchmark)),
        )
        return
    headline(
        [
            strong(count(len(found), "question")),
            " match" + "es" * (len(found) == 1),
            ". On these, ",
            who(chosen),
            " got ",
        ],
        [strong(f"{found.right.sum():,}"), f" of {count(int(found.scored.sum()), 'scored response')} right."],
    )
    show_list(db, selection, found, chosen, {"right": True, "wrong": False}.get(wanted.outcome or ""))


def question_filter(has_pairs: bool) -> questions.QuestionFilter:
    def pick(label: str, name: str, titles: dict[str, str], help: str | None = None) -> Any:
        return controls.select(label, name, ANY | titles, titles=ANY | titles, width=170, help=help) or None

    paired = {key: title for key, (title, _) in OUTCOMES.items() if has_pairs}
    return questions.QuestionFilter(
        pick(
            "Outcome",
            "outcome",
            PLAIN_OUTCOMES | paired,
            "For any selected run. Across formats, most trials decide.",
        ),
        pick("Status", "status", STATUSES | {"unscored": "Failed or unjudged"}),
        pick("Disagreement", "disagree", DISAGREEMENTS),
        controls.search(
            "Search",
            "search",
            width=300,
            placeholder="Question, gold answer or id",
            help="With a model chosen, its replies too.",
        ),
    )


def who(runs: pd.DataFrame) -> Part:
    if len(runs) > 1:
        return count(len(runs), "run")
    run = runs.iloc[0]
    return [strong(run.model), " (", join([FORMATS[run.format].lower(), run.method, run.label], ", "), ")"]


def show_list(
    db: Database, selection: View, found: pd.DataFrame, runs: pd.DataFrame, right: bool | None
) -> None:
    numbers = page_of(found, "questions")[0].question_no
    given = answers.leading_answers(db, selection, runs, list(numbers), right) if len(runs) == 1 else {}

    def href(row: Row) -> str:
        answer = given.get(row.question_no)
        return (
            links.response(answer)
            if answer
            else links.question(row.dataset, row.question_id, no=row.question_no)
        )

    def answer(row: Row) -> Part:
        first = given.get(row.question_no)
        return first and link(
            [verdict_badge(first.verdict), " ", preview(first.text, 100)], href(row), "quiet"
        )

    columns = [
        Column(
            "question",
            "Question",
            text=lambda row: preview(row.question, 160) or row.question_id,
            under=lambda row: f"{row.dataset} / {row.question_id}",
            href=href,
            css="wide half",
        ),
        Column("gold", "Gold", text=lambda row: preview(row.gold, 80), css="wide"),
        *([Column("answer", "Answer", text=answer, css="wide")] if given else []),
        Column(
            "share",
            "Right",
            "Responses marked correct, of those scored.",
            text=lambda row: f"{row.right} of {row.scored}",
            href=href,
            shade=lambda row: row.share / 100,
        ),
    ]
    table(found, columns, "questions", complete=lambda rows: questions.with_texts(db, rows))


run_page("questions", show)
