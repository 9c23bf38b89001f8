"""One question: a response's evidence, and every model's answers side by side."""

from collections import defaultdict
from typing import Any

import pandas as pd

from leaderboard.actions.browsing.answers import WIDTH, Answer
from leaderboard.actions.browsing.evidence import Evidence
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Part, caption, heading, headline, join, link, say, tag
from leaderboard.present.phrases import outcome
from leaderboard.present.questions import cards
from leaderboard.present.questions.listing import answer_link
from leaderboard.present.runs import model_column, model_name, verdict_badge, verdict_sign
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import Urls
from leaderboard.records import which_response
from leaderboard.text import preview
from leaderboard.text.options import option_label
from leaderboard.view import FORMATS

_MOST_SIBLINGS = 40


def in_full(urls: Urls, found: Evidence) -> Blocks:
    response, counted, siblings, key = found.response, found.counted, found.siblings, found.response.run
    has_trials, name = bool(siblings.trial.any()), model_name(urls, key.model)
    which = which_response(response.variant, response.trial, response.attempt, trials=has_trials)
    yield headline(
        say("{} {} on {} / {}", verdict_badge(counted), name, response.dataset, response.question_id)
    )
    unranked = None if response.ranked else "not part of the score"
    permalink = link("Link to this response", urls.response(response, back=False), "stay")
    yield caption(join([FORMATS[key.format], key.method, key.label, which, unranked, permalink], " · "))
    yield cards.question_card(urls, response, counted.extracted)
    if key.format == "open" and len(twin := found.keys[found.keys.format == "mcq"].head(1)):
        choices = [preview(choice, WIDTH) for answer in found.answers(twin) for choice in answer.choices]
        listed = join((f"{option_label(index)}. {choice}" for index, choice in enumerate(choices)), " · ")
        yield caption("Its choices, which this model was not shown: ", listed) if choices else None

    def pill(answer: Answer) -> Part:
        css = "pill stay" + " active" * (answer.response_id == response.id)
        return link(
            [verdict_sign(answer.verdict), " ", _which(answer) or "first"], urls.response(answer), css
        )

    if len(siblings) > 1:
        yield tag("div", "pills", *map(pill, found.answers(siblings.head(_MOST_SIBLINGS))))
    halves = [card(urls, response, counted) for card in (cards.exchange_card, cards.verdicts_card)]
    yield tag("div", "halves", halves)


def side_by_side(urls: Urls, found: Evidence) -> Blocks:
    keys, own = found.keys, found.response.run
    grid = keys.groupby(["model", "method", "label", "format"]).run_id.first().unstack()
    grid = grid.reset_index().sort_values("method", key=lambda methods: methods != own.method, kind="stable")
    formats = [format for format in ("open", "mcq") if format in grid]

    def with_answers(rows: pd.DataFrame) -> pd.DataFrame:
        by_run: defaultdict[Any, list[Answer]] = defaultdict(list)
        wanted = keys[keys.run_id.isin(rows[formats].to_numpy().ravel())]
        for answer in found.answers(wanted.groupby("run_id").head(_MOST_SIBLINGS)):
            by_run[answer.run_id].append(answer)
        return rows.assign(**{f"answers-{format}": rows[format].map(by_run) for format in formats})

    def column(format: str) -> Column:
        def first(row: Row) -> Part:
            return [answer_link(urls, answer, WIDTH) for answer in row[key][:1]] or "–"

        key = f"answers-{format}"
        return Column(
            key, FORMATS[format], text=first, under=lambda row: _signs(urls, row[key]), css="wide half"
        )

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        places = {run_id: place for place, row in enumerate(rows[formats].to_numpy()) for run_id in row}
        return pd.DataFrame(
            {**a.run._asdict(), "response": _which(a), "answer": a.text, "outcome": outcome(a.verdict)}
            for a in sorted(found.answers(keys), key=lambda a: places[a.run_id])
        )

    def is_shown(row: Row) -> bool:
        return (row.model, row.method, row.label) == (own.model, own.method, own.label)

    about = "Click one for its evidence. A row of signs stands for trials or other forms of the question."
    columns = [model_column(urls, grid), *map(column, formats)]
    yield heading("Every model's answer", about)
    yield Table(
        "answers", grid, columns, size=10, complete=with_answers, download=download, highlight=is_shown
    )


def _signs(urls: Urls, found: list[Answer]) -> Part:
    signs = (link(verdict_sign(a.verdict), urls.response(a), title=f"{_which(a)}: {a.text}") for a in found)
    return join(signs, " ") if len(found) > 1 else None


def _which(answer: Answer) -> str:
    only_trial = not (answer.variant or answer.attempt)
    return which_response(answer.variant, answer.trial, answer.attempt, trials=only_trial)
