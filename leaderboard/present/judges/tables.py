"""The tables of the Judges page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.analysis.judges.agreement import Breakdown, Graders
from leaderboard.present import runs
from leaderboard.present.choices import ALL
from leaderboard.present.judges import sentences
from leaderboard.present.markup import Part, join, offer
from leaderboard.present.phrases import interval
from leaderboard.present.runs import model_name, verdict_badge
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.present.withholding import Secrets
from leaderboard.records import Verdict
from leaderboard.text import preview

KAPPA_HELP = (
    "Cohen's kappa: agreement beyond chance, from 1 (perfect) through 0 (chance). "
    "It is undefined where both graders gave one and the same verdict throughout."
)


def disputes_link(urls: Urls, side: str = ALL, **changes: Any) -> str:
    """`side` is the one that marked them right: "grader", "reference", or by default either."""
    return urls.here(view="disagreements", side=side, disagreements_page=None, **changes)


def confusion(urls: Urls, total: Any, pair: Graders) -> Table:
    """`total` is a row of `agreement`."""
    grader, reference = pair
    frame = pd.DataFrame(
        {
            "grader": [f"✓ {grader}: correct", f"✗ {grader}: wrong"],
            "reference_correct": [total.both_right, total.only_reference],
            "reference_wrong": [total.only_grader, total.both_wrong],
            "marked": [True, False],
        }
    )

    def column(key: str, title: str, correct: bool) -> Column:
        def href(row: Row) -> str | None:
            differ = row.marked != correct and row[key]
            return disputes_link(urls, "reference" if correct else "grader") if differ else None

        return Column(
            key,
            title,
            under=lambda row: "agree" if row.marked == correct else "disagree",
            href=href,
            shade=lambda row: (1 if row.marked == correct else -1) * (row[key] / total.responses) ** 0.5,
            css="number lead",
        )

    columns = [
        Column("title", " ", text=lambda row: row.grader),
        column("reference_correct", f"✓ {reference}: correct", True),
        column("reference_wrong", f"✗ {reference}: wrong", False),
    ]
    return Table(
        "confusion",
        frame,
        columns,
        download=lambda rows: rows.drop(columns="marked"),
        about={"reference": reference},
    )


def breakdown(urls: Urls, frame: pd.DataFrame, by: Sequence[Breakdown], pair: Graders) -> Table:
    def within(row: Row) -> dict[str, Any]:
        return {name: row[name] for name in by}

    def disputed(side: str, name: str) -> Column:
        def href(row: Row) -> str | None:
            return disputes_link(urls, side, **within(row)) if row[f"only_{side}"] else None

        about = "Click a count for the responses." * any(map(href, rows_of(frame)))
        return Column(f"only_{side}", f"Right only to {preview(name, 24)}", about, href=href)

    columns = [
        *(runs.model_column(urls, frame[["model"]]) if name == "model" else Column(name) for name in by),
        Column(
            "agreement",
            text=lambda row: f"{sentences.agreement_text(row)}%",
            href=lambda row: disputes_link(urls, **within(row)) if row.agreement < 100 else None,
            css="number lead",
        ),
        Column("kappa", "Kappa", KAPPA_HELP, text=lambda row: sentences.kappa_text(row.kappa)),
        Column("both_right", "Right to both"),
        disputed("grader", pair[0]),
        disputed("reference", pair[1]),
        Column("both_wrong", "Wrong to both"),
        Column("responses", "Responses", "Those that both graders have scored."),
    ]
    return Table("_".join(["by", *by]), frame, columns)


def ranking(urls: Urls, frame: pd.DataFrame, pair: Graders) -> Table:
    def side(name: str, grader: str) -> Column:
        def under(row: Row) -> str:
            return "partial" if pd.isna(row[f"{name}_place"]) else f"place {row[f'{name}_place']}"

        href = partial(urls.questions, grader=grader)
        return Column(
            f"{name}_accuracy",
            preview(grader, 24),
            under=under,
            href=href,
            units=lambda row: Units(row[f"{name}_scale"]),
        )

    about = "On the graders' scale if they share one, and otherwise in points of 100."
    change = Column("change", help=about, sign=True, css="number lead", units=sentences.change_units)
    sides = side("reference", pair[1]), side("grader", pair[0])
    return Table("ranking", frame, [runs.model_column(urls, frame), *sides, change])


def gaps(urls: Urls, frame: pd.DataFrame, pair: Graders) -> Table:
    def side(name: str, grader: str) -> Column:
        # The two formats can have different graders here, so no list of questions gives this gap.
        def under(row: Row) -> Part:
            answers = offer("open answers", urls.questions(Row(row, format="open"), grader=grader))
            return join([interval(row, f"{name}_"), answers], " · ")

        about = "Multiple choice minus open, over its 95% interval."
        return Column(f"{name}_gap", preview(grader, 24), about, under=under)

    change = Column("change", help="In points of 100.", sign=True, css="number lead")
    sides = side("reference", pair[1]), side("grader", pair[0])
    return Table("gaps", frame, [runs.model_column(urls, frame), *sides, change])


def disagreements(
    urls: Urls, graders: GraderComparison, accepted: bool | None, size: int, secrets: Secrets | None = None
) -> Table:
    """Only the page that is shown is read."""
    public = secrets.response if secrets else None

    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        return graders.disagreements(accepted=accepted, start=rows.index[0], limit=len(rows), public=public)

    def short(key: str, width: int, empty: str = "") -> Callable[[Row], str]:
        return lambda row: preview(row[key], width) if isinstance(row[key], str) and row[key] else empty

    def verdict(name: str, grader: str) -> Column:
        def mark(row: Row) -> Part:
            return verdict_badge(Verdict(grader, bool(row[f"{name}_correct"])))

        return Column(name, preview(grader, 24), text=mark, under=short(f"{name}_reason", 110), css="wide")

    has_others = len(graders.scope.view.models or ()) != 1
    linked = partial(Column, href=lambda row: urls.question(row, row), css="wide")
    question, gold, reply = (
        short("question", 110),
        short("gold", 80, "not recorded"),
        short("response", 160, "No text"),
    )
    columns = [
        linked(
            "asked",
            "Question",
            text=lambda r: question(r) or r.question_id,
            under=lambda r: f"Gold: {gold(r)}",
        ),
        linked("reply", text=reply, under=lambda row: model_name(urls, row.model) if has_others else None),
        *map(verdict, ("grader", "reference"), graders.pair),
    ]
    return Table("disagreements", pd.DataFrame(index=range(size)), columns, size=15, complete=complete)
