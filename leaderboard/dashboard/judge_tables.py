"""The tables of the Judges page."""

from typing import Any

import pandas as pd

from leaderboard.analysis.judges import agreement, wording
from leaderboard.analysis.judges.agreement import Breakdown, Graders
from leaderboard.dashboard import links, run_columns
from leaderboard.dashboard.colours import model_name, verdict_badge
from leaderboard.dashboard.markup import Part
from leaderboard.dashboard.tables import Column, Row, interval, number, table
from leaderboard.records import Verdict
from leaderboard.store.database import Database
from leaderboard.text import preview
from leaderboard.view import View

KAPPA_HELP = (
    "Cohen's kappa: agreement beyond chance, from 1 (perfect) through 0 (chance). "
    "It is undefined where both graders gave one and the same verdict throughout."
)


def disputes_link(side: str | None = None, **changes: Any) -> str:
    """`side` is the one that marked them right: "grader" or "reference"."""
    return links.here(view="disagreements", side=side, disagreements_page=None, **changes)


def confusion(total: Any, pair: Graders) -> None:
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
            return disputes_link("reference" if correct else "grader") if differ else None

        return Column(
            key,
            title,
            under=lambda row: "agree" if row.marked == correct else "disagree",
            href=href,
            shade=lambda row: (1 if row.marked == correct else -1) * (row[key] / total.responses) ** 0.5,
            css="number lead",
        )

    columns = [
        Column("title", "", text=lambda row: row.grader),
        column("reference_correct", f"✓ {reference}: correct", True),
        column("reference_wrong", f"✗ {reference}: wrong", False),
    ]
    table(frame, columns, "confusion", download=lambda: frame.drop(columns="marked"))


def breakdown(db: Database, frame: pd.DataFrame, by: Breakdown, pair: Graders) -> None:
    def disputed(side: str, name: str) -> Column:
        key = f"only_{side}"
        return Column(
            key,
            f"Right only to {preview(name, 24)}",
            "Click a count for the responses.",
            href=lambda row: disputes_link(side, **{by: row[by]}) if row[key] else None,
        )

    columns = [
        Column(
            by, by.capitalize(), text=lambda row: model_name(db, row.model) if by == "model" else row.dataset
        ),
        Column(
            "agreement",
            "Agreement",
            text=lambda row: f"{wording.agreement_text(row)}%",
            href=lambda row: disputes_link(**{by: row[by]}) if row.agreement < 100 else None,
            css="number lead",
        ),
        Column("kappa", "Kappa", KAPPA_HELP, text=lambda row: wording.kappa_text(row.kappa)),
        Column("both_right", "Right to both"),
        disputed("grader", pair[0]),
        disputed("reference", pair[1]),
        Column("both_wrong", "Wrong to both"),
        Column("responses", "Responses", "Those that both graders have scored."),
    ]
    table(frame, columns, f"by_{by}")


def ranking(db: Database, frame: pd.DataFrame, pair: Graders) -> None:
    def side(name: str, grader: str) -> Column:
        def under(row: Row) -> str:
            return "partial" if pd.isna(row[f"{name}_place"]) else f"place {row[f'{name}_place']}"

        return Column(
            f"{name}_accuracy",
            preview(grader, 24),
            under=under,
            href=lambda row: links.questions_of(row, grader=grader),
        )

    columns = [
        run_columns.model_column(db, frame),
        side("reference", pair[1]),
        side("grader", pair[0]),
        _change(),
    ]
    table(frame, columns, "ranking")


def gaps(db: Database, frame: pd.DataFrame, pair: Graders) -> None:
    def side(name: str, grader: str) -> Column:
        return Column(
            f"{name}_gap",
            preview(grader, 24),
            "Multiple choice minus open, over its 95% interval.",
            under=lambda row: interval(Row(low=row[f"{name}_low"], high=row[f"{name}_high"])),
            href=lambda row: links.questions_of(Row(row, format="open"), grader=grader),
        )

    columns = [
        run_columns.model_column(db, frame),
        side("reference", pair[1]),
        side("grader", pair[0]),
        _change(),
    ]
    table(frame, columns, "gaps")


def disagreements(db: Database, selection: View, pair: Graders, accepted: bool | None, size: int) -> None:
    """Only the page that is shown is read."""

    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        return agreement.disagreements(
            db, selection, pair, accepted=accepted, start=rows.index[0], limit=len(rows)
        )

    def evidence(row: Row) -> str:
        place = {name: row[name] for name in ("variant", "trial", "attempt")}
        return links.question(row.dataset, row.question_id, row, no=row.question_no, **place)

    def short(key: str, row: Row, width: int) -> str:
        return preview(row[key], width) if isinstance(row[key], str) else ""

    def verdict(name: str, grader: str) -> Column:
        def mark(row: Row) -> Part:
            return verdict_badge(Verdict(grader, bool(row[f"{name}_correct"])))

        return Column(
            f"{name}_correct",
            preview(grader, 24),
            text=mark,
            under=lambda row: short(f"{name}_reason", row, 110),
            css="wide",
        )

    columns = [
        Column(
            "question_id",
            "Question",
            text=lambda row: short("question", row, 110) or row.question_id,
            under=lambda row: f"Gold: {short('gold', row, 80) or 'not recorded'}",
            href=evidence,
            css="wide",
        ),
        Column(
            "response_id",
            "Reply",
            text=lambda row: short("response", row, 160) or "No text",
            under=lambda row: model_name(db, row.model),
            href=evidence,
            css="wide",
        ),
        verdict("grader", pair[0]),
        verdict("reference", pair[1]),
    ]
    table(pd.DataFrame(index=pd.RangeIndex(size)), columns, "disagreements", size=15, complete=complete)


def _change() -> Column:
    return Column(
        "change", "Change", "In points.", text=lambda row: number(row.change, sign=True), css="number lead"
    )
