"""`leaderboard claims`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    import pandas as pd

_LEADS_TOLD = 3


class _Filters(options.Filters):
    benchmark: Annotated[str | None, Option(help="Only this benchmark, with all its figures listed.")] = None
    average: Annotated[
        Literal["macro", "micro"] | None,
        Option(help="How runs are averaged. Default: as the figure's source did."),
    ] = None  # type: ignore[assignment]


def claims(
    a: Annotated[
        str | None, Argument(help="With B: show this model's lead, reported and reproduced.")
    ] = None,
    b: Annotated[str | None, Argument(help="The model to compare A with.")] = None,
    *,
    filters: _Filters,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Set reported figures beside their reproductions."""
    from leaderboard.actions import Database
    from leaderboard.actions.claims import claims, leads
    from leaderboard.analysis.claims.noise import MATCHES
    from leaderboard.present.claims import sentences
    from leaderboard.text import normalise
    from leaderboard.view import view_of

    rows = claims(a, b, db=db, **filters)
    if as_json:
        return output.report(rows, as_json)
    if a is not None:
        return _leads(rows, f"{a} and {b}")
    checked, listed = rows.dropna(subset="reproduced"), bool(filters.benchmark or filters.model)
    view = view_of({**filters, "average": "macro"})
    doubtful = leads.doubtful_leads(Database(db), view, filters.average)
    for name, found in checked.groupby(checked.benchmark.map(normalise), sort=False):
        output.say(f"{found.benchmark.iloc[0]}. {sentences.headline(found)}\n")
        if listed or (found.noise != MATCHES).any() or not found.like_for_like.all():
            _comparisons(found)
        for lead in [lead for lead in doubtful if normalise(lead.benchmark[0]) == name][:_LEADS_TOLD]:
            output.say(f"{sentences.lead_warning(lead)}\n")
    return _unreproduced(rows[rows.reproduced.isna()], listed=listed, alone=checked.empty)


def _comparisons(rows: pd.DataFrame) -> None:
    from leaderboard.present.claims import sentences

    shown = rows.assign(
        method=rows.reported_method,
        by=rows.reproduced_method,
        questions=rows.reproduced_questions,
        version=rows.reproduced_version,
        origin=rows.reproduced_origin,
        like=rows.like_for_like.map({True: "yes", False: "NO"}),
    )
    columns = ["model", "dataset", "format", "reported", "method", "reproduced", "by", "label", "questions"]
    if rows.metric.nunique() > 1:
        columns.insert(3, "metric")
    shown = shown[[*columns, "difference", "noise", "like", "version", "origin"]]
    _table(shown.rename(columns={"like": "like for like"}))
    for side in ("reported", "reproduced"):
        sources = "; ".join(dict.fromkeys(filter(None, rows[f"{side}_source"])))
        output.say(f"{side.capitalize()}: {sources or 'no source is named'}")
    output.say()
    for row in rows.fillna({"explanation": ""}).itertuples():
        if row.warning or row.explanation:
            output.say(
                " ".join(map(str, filter(None, (sentences.comparison(row), row.warning, row.explanation))))
            )
    output.say()


def _unreproduced(rows: pd.DataFrame, *, listed: bool, alone: bool) -> None:
    from leaderboard.present.claims import sentences
    from leaderboard.text import count

    if rows.empty:
        return output.say(sentences.headline(rows)) if alone else None
    if not listed:
        where = ", ".join(dict.fromkeys(rows.benchmark))
        return output.say(
            f"No reproduction of {count(len(rows), 'figure')} ({where}); --benchmark lists them."
        )
    output.say(f"No reproduction of {count(len(rows), 'figure')}:\n")
    about = [f"reported_{name}" for name in ("method", "questions", "origin", "source")]
    shown = rows[["benchmark", "model", "dataset", "format", "metric", "reported", *about]]
    return _table(shown.rename(columns=lambda name: name.removeprefix("reported_")))


def _leads(rows: pd.DataFrame, both: str) -> None:
    from leaderboard.present.claims import sentences

    if rows.empty:
        output.say(f"{both} have no reported figures on the same benchmark and format.")
    for board, found in rows.groupby(["benchmark", "dataset", "format"], sort=False):
        output.say(f"{', '.join(map(str, filter(None, board)))}. {sentences.lead_story(found)}\n")
        _table(
            found[["basis", "method_a", "method_b", "score_a", "score_b", "lead", "low", "high", "source"]]
        )


def _table(frame: pd.DataFrame) -> None:
    output.brief_table(frame, digits=2)
    output.say()
