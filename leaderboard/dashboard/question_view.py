"""One question: a response's evidence, and every model's answers side by side."""

from collections import defaultdict
from typing import Any

import pandas as pd
import streamlit as st

from leaderboard.actions.selection import filter_runs
from leaderboard.analysis import answers
from leaderboard.analysis.answers import Answer
from leaderboard.analysis.phrases import FORMATS, outcome
from leaderboard.dashboard import controls, evidence, links
from leaderboard.dashboard.colours import model_name, verdict_badge, verdict_sign
from leaderboard.dashboard.markup import (
    Part,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    show,
    strong,
    tag,
)
from leaderboard.dashboard.review import override_form
from leaderboard.dashboard.run_columns import model_column
from leaderboard.dashboard.tables import Column, Row, page_of, table
from leaderboard.records import Response, verdict_in_effect, which_response
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import preview
from leaderboard.text.options import option_label
from leaderboard.view import View

PLACE = (
    "question",
    "in",
    "no",
    "run",
    "variant",
    "trial",
    "attempt",
    "whole",
    "answers_page",
    "answers_sort",
)
_ROWS = 10
_MOST_SIBLINGS = 40


def show_question(db: Database, selection: View) -> None:
    asked = st.query_params
    caption(link("‹ Back to the questions", links.here(**dict.fromkeys(PLACE))))
    number = controls.whole_number("no", -1)
    keys = answers.responses_of(
        db, selection, asked.get("in"), asked["question"], asked.get("run", ""), number
    )
    found = reads.responses_by_id(db, [_chosen(keys, selection)]) if len(keys) else []
    if not found:
        name = strong(preview(asked["question"]))
        notice(
            "The link names the question ",
            name,
            f", which is not in {selection.benchmark}. It may have been removed.",
            tone="warn",
        )
        return
    response = found[0]
    own = keys[keys.response_id == response.id].iloc[0]
    counted = verdict_in_effect(response, own.primary_grader, selection.grader)
    siblings = keys[keys.run_id == own.run_id]
    which = which_response(response.variant, response.trial, response.attempt, trials=siblings.trial.any())
    key = response.run
    headline(
        verdict_badge(counted),
        " ",
        model_name(db, key.model),
        " on ",
        response.dataset,
        " / ",
        response.question_id,
    )
    facts = [
        FORMATS[key.format],
        key.method,
        key.label,
        which,
        None if response.ranked else "not part of the score",
    ]
    caption(join(facts, " · "), " · ", link("Link to this response", links.response(response), "stay"))
    show(evidence.question_card(response, counted.extracted))
    if key.format == "open" and (choices := answers.choices_of(db, keys)):
        listed = (f"{option_label(index)}. {choice}" for index, choice in enumerate(choices))
        caption("Its choices, which this model was not shown: ", join(listed, " · "))
    if len(siblings) > 1:
        pills = [
            link(
                [verdict_sign(answer.verdict), " ", _which(answer) or "first"],
                links.response(answer),
                "pill stay" + " active" * (answer.response_id == response.id),
            )
            for answer in answers.brief(db, siblings.head(_MOST_SIBLINGS), selection.grader)
        ]
        show(tag("div", "pills", pills))
    show(
        tag(
            "div",
            "halves",
            evidence.exchange_card(response, counted),
            evidence.verdicts_card(response, counted),
        )
    )
    override_form(db, response, counted)
    _side_by_side(db, selection, keys, response)


def _chosen(keys: pd.DataFrame, selection: View) -> int:
    """The response that the link names; else the first of a selected run, open before multiple choice."""
    if run := st.query_params.get("run"):
        own = keys[keys.run == run]
        trial, attempt = controls.whole_number("trial"), controls.whole_number("attempt")
        exact = own[
            (own.variant == st.query_params.get("variant", ""))
            & (own.trial == trial)
            & (own.attempt == attempt)
        ]
        if own.empty or (
            exact.empty and any(name in st.query_params for name in ("variant", "trial", "attempt"))
        ):
            notice(
                "The link names a response of ",
                strong(preview(run)),
                " that is not here. Another is shown.",
                tone="warn",
            )
        if len(own):
            return int((exact if len(exact) else own).response_id.iloc[0])
    selected = filter_runs(keys, selection)
    return int(
        (selected if len(selected) else keys)
        .sort_values("format", ascending=False, kind="stable")
        .response_id.iloc[0]
    )


def _side_by_side(db: Database, selection: View, keys: pd.DataFrame, response: Response) -> None:
    heading(
        "Every model's answer",
        "Click one for its evidence. A row of signs stands for trials or other forms of the question.",
    )
    grid = answers.side_by_side(keys, response.run.method)
    formats = [format for format in ("open", "mcq") if format in grid]
    page = page_of(grid, "answers", _ROWS)[0]
    wanted = keys[keys.run_id.isin(page[formats].to_numpy().ravel())].groupby("run_id").head(_MOST_SIBLINGS)
    by_run: defaultdict[Any, list[Answer]] = defaultdict(list)
    for answer in answers.brief(db, wanted, selection.grader):
        by_run[answer.run[1:]].append(answer)

    def column(format: str) -> Column:
        def of(row: Row) -> list[Answer]:
            return by_run[row.model, format, row.method, row.label]

        return Column(
            f"answer-{format}",
            FORMATS[format],
            text=lambda row: _first(of(row)),
            under=lambda row: _signs(of(row)),
            css="wide half",
        )

    def download() -> pd.DataFrame:
        return pd.DataFrame(
            {**a.run._asdict(), "response": _which(a), "answer": a.text, "outcome": outcome(a.verdict)}
            for a in answers.brief(db, keys, selection.grader)
        )

    current = (response.run.model, response.run.method, response.run.label)
    columns = [model_column(db, grid), *map(column, formats)]
    table(
        grid,
        columns,
        "answers",
        size=_ROWS,
        download=download,
        highlight=lambda row: (row.model, row.method, row.label) == current,
    )


def _first(found: list[Answer]) -> Part:
    return (
        link([verdict_badge(found[0].verdict), " ", found[0].text], links.response(found[0]), "quiet")
        if found
        else "–"
    )


def _signs(found: list[Answer]) -> Part:
    if len(found) < 2:
        return None
    return join(
        (link(verdict_sign(a.verdict), links.response(a), title=f"{_which(a)}: {a.text}") for a in found), " "
    )


def _which(answer: Answer) -> str:
    return which_response(
        answer.variant, answer.trial, answer.attempt, trials=not (answer.variant or answer.attempt)
    )
