"""`leaderboard rank`, `gap`, `compare` and `sql`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    import pandas as pd

_RUN = "A model, with :format, :method or :label where it has several runs."


def rank(
    filters: options.Filters,
    shared: Annotated[
        bool, Option("--shared", help="Count only the questions that every run has scored.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Rank the runs, with 95% intervals and rank ranges."""
    from leaderboard.actions import reports
    from leaderboard.analysis.phrases import rank_range, shortfalls

    board = reports.rank(db=db, shared=shared, **filters)
    if as_json:
        return output.report(board, as_json)
    rows = list(board.itertuples())
    shown = board.assign(rank=[rank_range(row) for row in rows], note=[shortfalls(row) for row in rows])
    columns = [
        "rank",
        "model",
        "format",
        "method",
        "label",
        "grader",
        "accuracy",
        "low",
        "high",
        "questions",
        "note",
    ]
    _table(shown[columns], "No run matches all of these filters.")
    if shared and not board.questions.all():
        output.say("\nNo question was scored by every run of a format; choose some with --model or --method.")
    elif board.rank_best.isna().any():
        output.say(
            "\nA partial run has scored under 90% of some dataset; --shared ranks on the common questions."
        )
    return None


class _GapFilters(options.Filters):
    format: Annotated[str | None, Option(help="Has no effect: the gap uses both formats.")] = None  # type: ignore[assignment]


def gap(
    filters: _GapFilters,
    kept: Annotated[bool, Option("--kept", help="Count only the questions that `convert` kept.")] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Multiple choice against open, on the same questions."""
    from leaderboard.actions import reports
    from leaderboard.analysis.gap import summarise

    gaps = reports.gap(db=db, kept=kept, **filters)
    if as_json:
        return output.report(gaps, as_json)
    columns = ["model", "method", "label", "mcq", "open", "gap", "low", "high", "guessing", "pairs"]
    _table(
        gaps[columns], "No model has answered the same questions in both formats, under one method and label."
    )
    if len(gaps):
        mean = summarise(gaps)
        relative = f", a relative drop of {mean.relative:.1f}%" if gaps.mcq.any() else ""
        output.say(f"\nMean gap: {mean.points:.1f} points{relative}.")
    return None


def compare(
    a: Annotated[str, Argument(help=_RUN)],
    b: Annotated[str, Argument(help=_RUN)],
    filters: options.Filters,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Compare two runs on the questions that both have scored."""
    from leaderboard.actions import reports
    from leaderboard.analysis.compare import in_words

    result = reports.compare(a, b, db=db, **filters)
    if not as_json:
        output.say(in_words(result.iloc[0], a, b) + "\n")
    output.report(
        result, as_json, ["accuracy_a", "accuracy_b", "difference", "low", "high", "wins", "losses", "pairs"]
    )


def sql(
    query: Annotated[str, Argument(help="One SELECT over the views `results` and `verdicts`.")],
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Run a read-only SQL query."""
    from leaderboard.actions import reports

    result = reports.sql(query, db=db)
    if as_json:
        output.report(result, as_json)
    else:
        output.table(result, digits=None)


def _table(frame: pd.DataFrame, when_empty: str) -> None:
    if frame.empty:
        output.say(when_empty)
    else:
        output.table(frame.loc[:, (frame != "").any()])
