"""Every run's answer to one question: a row for each model or, where they are many, for each answer."""

from collections import defaultdict
from typing import Any

import pandas as pd

from leaderboard.actions.browsing.answers import WIDTH, Answer
from leaderboard.actions.browsing.evidence import Evidence
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Part, foldout, heading, join, link, say, tag
from leaderboard.present.phrases import outcome
from leaderboard.present.runs import dot, labels, model_column, verdict_badge, verdict_sign
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import Urls
from leaderboard.records import which_response
from leaderboard.text import count, normalise, preview
from leaderboard.view import FORMATS

MOST_SIBLINGS = 40  # responses of one run
_MOST_MODELS = 10  # rows; with more, equal answers are grouped
_MOST_NAMED = 4  # runs in a group; the rest are folded


def every_answer(urls: Urls, found: Evidence) -> Blocks:
    keys, own = found.keys, found.response.run
    if keys.run_id.nunique() <= len(found.shown):
        return
    grid = keys.groupby(["model", "method", "label", "format"]).run_id.first().unstack()
    grid = grid.reset_index().sort_values("method", key=lambda methods: methods != own.method, kind="stable")
    if len(grid) > _MOST_MODELS:
        yield heading("Every model's answer", "Equal answers are grouped. Click a run for its evidence.")
        yield _grouped(urls, found)
    else:
        signs = " A row of signs stands for trials or other forms of the question."
        yield heading(
            "Every model's answer",
            "Click one for its evidence.",
            signs * keys.run_id.duplicated().any().item(),
        )
        yield _by_model(urls, found, grid)


def answer_link(urls: Urls, answer: Answer, width: int = 100, beside: Answer | None = None) -> Part:
    said = [verdict_badge(answer.verdict), " ", preview(answer.text, width)]
    return link(said, urls.response(answer, beside=beside), "quiet")


def which(answer: Answer) -> str:
    """What tells a response from its run's others."""
    only_trial = not (answer.variant or answer.attempt)
    return which_response(answer.variant, answer.trial, answer.attempt, trials=only_trial)


def _by_model(urls: Urls, found: Evidence, grid: pd.DataFrame) -> Table:
    """`grid` has the id of a model's run under each format."""
    formats = [format for format in ("open", "mcq") if format in grid]
    shown = {(each.run.model, each.run.method, each.run.label) for each in found.shown}
    by_run: defaultdict[Any, list[Answer]] = defaultdict(list)
    for answer in found.answers(found.keys.groupby("run_id").head(MOST_SIBLINGS)):
        by_run[answer.run_id].append(answer)

    def column(format: str) -> Column:
        def first(row: Row) -> Part:
            return [answer_link(urls, answer, WIDTH) for answer in by_run[row[format]][:1]] or "–"

        return Column(
            f"answers-{format}",
            FORMATS[format],
            text=first,
            under=lambda row: _signs(urls, by_run[row[format]]),
            css="wide half",
        )

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        places = {run_id: place for place, row in enumerate(rows[formats].to_numpy()) for run_id in row}
        return _listed(sorted(found.answers(found.keys), key=lambda answer: places[answer.run_id]))

    columns = [model_column(urls, grid), *map(column, formats)]
    return Table(
        "answers",
        grid,
        columns,
        download=download,
        highlight=lambda row: (row.model, row.method, row.label) in shown,
    )


def _grouped(urls: Urls, found: Evidence) -> Table:
    """A run whose trials differ is in the group of each answer that it gave."""
    keys = found.keys[found.keys.ranked] if found.keys.ranked.any() else found.keys
    runs = keys.drop_duplicates("run_id")
    names = dict(zip(runs.run_id, labels(runs, runs, ("method", "label")), strict=True))
    groups: defaultdict[Any, dict[int, Answer]] = defaultdict(dict)
    for answer in found.answers(keys.groupby("run_id").head(MOST_SIBLINGS)):
        # Texts that were cut short may differ in what was cut.
        said = answer.response_id if answer.gist.endswith("…") else normalise(answer.gist).removesuffix(".")
        groups[answer.run.format, said, outcome(answer.verdict)].setdefault(answer.run_id, answer)
    rows = pd.DataFrame(
        {"format": format, "runs": len(group), "given": list(group.values())}
        for (format, *_), group in groups.items()
    ).sort_values(["format", "runs"], ascending=[found.response.run.format == "mcq", False], kind="stable")

    def answer_of(row: Row) -> Part:
        first = row.given[0]
        return say(
            "{} {}: **{}**", verdict_badge(first.verdict), first.gist or "No text", count(row.runs, "run")
        )

    def runs_of(row: Row) -> Part:
        links = [
            link([dot(urls, each.run.model), names[each.run_id]], urls.response(each), "quiet")
            for each in row.given
        ]
        rest = links[_MOST_NAMED:]
        more = foldout(f"{len(rest):,} more", tag("div", "key", rest))
        return [tag("div", "key", links[:_MOST_NAMED]), more if rest else None]

    formats = [Column("format", text=lambda row: FORMATS[row.format])] * (rows.format.nunique() > 1)
    columns = [
        *formats,
        Column("answer", text=answer_of, css="wide half"),
        Column("given_by", "Given by", text=runs_of, css="wide"),
    ]
    shown = {each.id for each in found.shown}
    return Table(
        "answers",
        rows,
        columns,
        download=lambda rows: _listed(found.answers(found.keys)),
        highlight=lambda row: any(each.response_id in shown for each in row.given),
    )


def _listed(found: list[Answer]) -> pd.DataFrame:
    return pd.DataFrame(
        {**each.run._asdict(), "response": which(each), "answer": each.text, "outcome": outcome(each.verdict)}
        for each in found
    )


def _signs(urls: Urls, found: list[Answer]) -> Part:
    signs = (link(verdict_sign(a.verdict), urls.response(a), title=f"{which(a)}: {a.text}") for a in found)
    return join(signs, " ") if len(found) > 1 else None
