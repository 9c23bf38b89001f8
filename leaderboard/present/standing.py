"""Measured runs among the Open-LLM-Leaderboard's published models, and the answer that `run osq-bench` ends with."""

import pandas as pd

from leaderboard.actions.gap import Gaps
from leaderboard.analysis import board
from leaderboard.analysis.claims.standing import Standing
from leaderboard.analysis.scope import Scope
from leaderboard.errors import listed
from leaderboard.formats.published.open_llm import JUDGE
from leaderboard.grading.judge.grader import ONLY_UNSURE, PREFIX
from leaderboard.present import caveats, gap
from leaderboard.present.charts import GREY
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import Markup, Part, badge, bullets, caption, heading, headline, join, say
from leaderboard.present.published import REPORTED, sources_of
from leaderboard.present.row_axis import Axis
from leaderboard.present.runs import colour, dataset_columns, model_name
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import PLAIN
from leaderboard.present.urls import Urls
from leaderboard.records import RULES
from leaderboard.text import count
from leaderboard.view import FORMATS

_ANSWERS = {"mcq": "with the choices", "open": "without them"}
_COLUMNS = ["place", "kind", "source", *board.RUN_COLUMNS, "unsure", "unscored", "accuracy", "low", "high"]


def among_published(urls: Urls, found: Standing) -> Blocks:
    """One table of both kinds of row, in the order of their scores. Only the published ones have a place."""
    yield heading(
        f"Measured here, among the {len(found.published)} published models",
        say("Reported rows are from {}. ", sources_of(found.published)),
        "They share no rank with the others, because they were not measured alike:",
    )
    yield caption(join(_differences(found), " "))
    rows = pd.concat([found.measured.assign(kind="measured"), found.published.assign(kind="published")])
    rows = rows.sort_values("accuracy", ascending=False, kind="stable", ignore_index=True)
    datasets = [board.DATASET + name for name in found.datasets]
    own, axis = urls.under(found.scope.view), Axis(0, 100)

    def is_measured(row: Row) -> bool:
        return bool(row.kind == "measured")

    def questions(row: Row, *dataset: str) -> str | None:
        return own.questions(row, dataset=dataset or found.datasets) if is_measured(row) else None

    def name(row: Row) -> Part:
        return model_name(own, row.model) if is_measured(row) else str(row.model)

    def marks(row: Row) -> Part:
        if not is_measured(row):
            return REPORTED
        provisional = badge("provisional", "warn") if row.unsure or row.unscored else None
        return join([badge("Measured here", "good"), provisional, row.method, row.label], " ")

    def bar(row: Row) -> Part:
        ink, ends = (
            (colour(urls, row.model), (row.low, row.high))
            if is_measured(row)
            else (GREY, (row.accuracy,) * 2)
        )
        return None if pd.isna(row.accuracy) else axis.drawn(row.accuracy, ink, ends)

    mean = f"The mean of {count(len(datasets), 'dataset')}. A run that lacks one of them has none."
    title = f"Open, mean of {len(datasets)} (%)" if found.lacking else "Open (%)"
    columns = [
        Column("place", "Place", "Among the reported rows alone, by this score.", css="name", missing=""),
        Column("model", text=name, under=marks),
        Column("accuracy", title, mean, interval="", href=questions, css="number lead"),
        Column("bar", " ", text=bar, css="interval"),
        *dataset_columns(rows[datasets], questions, {}),
    ]
    yield Table("standing", rows[[*_COLUMNS, *datasets]], columns, size=50, highlight=is_measured)


def answer(scope: Scope, gaps: Gaps, found: Standing | None) -> Blocks:
    """What one model scores in each format, its gap, and where it would stand."""
    runs = {row.format: row for row in rows_of(board.rank(scope)) if pd.notna(row.accuracy)}
    if not runs:
        return
    scores = [
        say(
            "**{}** ({}) {}",
            PLAIN.score(row.accuracy),
            PLAIN.interval(row),
            _ANSWERS[name] if "mcq" in runs else "with open answers",
        )
        for name, row in runs.items()
    ]
    said = say("{} scores {}.", scope.runs.model.iloc[0], join(scores, " and "))
    for row in rows_of(gaps.rows):
        said += say(" The gap is **{} points** ({}).", PLAIN.apart.number(row.gap), PLAIN.apart.interval(row))
    yield headline(said + " The intervals are 95%.")
    if (opened := runs.get("open")) and opened.unsure:
        unsure = f"the rules are unsure of {opened.unsure:,} of its {count(opened.responses, 'verdict')}"
        yield Note(
            f"The open score is provisional: {unsure}. The same command with --judge MODEL settles them."
        )
    for name, row in runs.items():
        if row.unscored:
            yield Note(
                f"The {FORMATS[name].lower()} score is provisional: failed calls and unjudged responses "
                f"{caveats.FATES[scope.scores.unscored]}, and it has {row.unscored:,}."
            )
    yield Note(gap.habits(gaps)) if gaps.habits else None
    if found and pd.notna((run := rows_of(found.measured)[0]).accuracy):
        yield join([_stands(run, found.published), bullets(_differences(found))])


def _stands(run: Row, published: pd.DataFrame) -> Markup:
    higher = published.accuracy > run.accuracy
    neighbours = {"below": published[higher].tail(1), "above": published[~higher].head(1)}
    beside = [
        f"{side} {row.model} ({PLAIN.score(row.accuracy)})"
        for side, rows in neighbours.items()
        for row in rows_of(rows)
    ]
    near = int(published.accuracy.between(run.low, run.high).sum())
    return say(
        "Of the {} published models, **{}** would stand higher on open answers: it would come {}. "
        "Its interval holds {} of them. This is no rank, because these differ:",
        len(published),
        str(higher.sum()) if higher.any() else "none",
        " and ".join(beside),
        near or "none",
    )


def _grader(name: str) -> str:
    if name.endswith(ONLY_UNSURE):
        return f"the rules and, where they were unsure, {name.removeprefix(PREFIX).removesuffix(ONLY_UNSURE)}"
    return "the rules alone" if name == RULES else name


def _differences(found: Standing) -> list[Part]:
    runs = found.measured
    graders = ", or ".join(map(_grader, runs.grader.unique()))
    sizes = " to ".join(f"{size:,}" for size in sorted({runs.questions.min(), runs.questions.max()}))
    sample = f"{sizes} questions were scored here; the published scores are on all of them."
    if found.lacking:
        sample += (
            f" Some datasets are missing ({listed(found.lacking)}), so a published score here is its mean on the "
            f"other {len(found.datasets)}."
        )
    return [
        say("**The judge.** {} graded every published answer; here it was {}.", JUDGE, graders),
        say("**The sample.** {}", sample),
        say(
            "**The prompts** are Marksheet's own ({}), and so is the cap on a reply.",
            listed(list(runs.method.unique())),
        ),
    ]
