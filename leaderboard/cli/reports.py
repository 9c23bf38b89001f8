"""`leaderboard rank`, `gap` and `sql`."""

from typing import Annotated

from typer import Argument, Option

import leaderboard
from leaderboard.cli import options, output
from leaderboard.text import count

_RUN_COLUMNS = ["model", "format", "method", "label"]


def rank(
    filters: options.Filters,
    shared: Annotated[
        bool, Option("--shared", help="Count only the questions that every run has scored.")
    ] = False,
    by: Annotated[
        str | None,
        Option(
            metavar="TAG", help="A row for each value of this tag, or of question_length or reply_length."
        ),
    ] = None,
    as_published: Annotated[bool, Option("--as-published", help="Without corrections and reviews.")] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Rank the runs, with 95% intervals and rank ranges."""
    if as_json:
        return output.report(
            leaderboard.rank(db=db, shared=shared, as_published=as_published, by=by, **filters), as_json
        )
    from leaderboard.actions import Database
    from leaderboard.actions.correct.changes import effect_on
    from leaderboard.actions.rank import ranked
    from leaderboard.actions.scope import open_scope
    from leaderboard.analysis.common_datasets import boards
    from leaderboard.analysis.scope import graded_by
    from leaderboard.analysis.slices import REPLY_LENGTH
    from leaderboard.present import composition, usage
    from leaderboard.present.corrections import included
    from leaderboard.present.grading import in_terminal
    from leaderboard.present.phrases import near_chance, rank_range, shortfalls
    from leaderboard.present.units import Units, scale_note

    scope = open_scope(db, filters, shared=shared, as_published=as_published, joined=True)
    if (board := ranked(Database(db), scope, by)).empty:
        return output.say("No run matches all of these filters.")
    rows = list(board.itertuples())
    notes = [[*shortfalls(row).values(), *filter(None, [near_chance(row)])] for row in rows]
    for own, differences in zip(notes, board.get("asked_differently", ()), strict=False):
        own += [f"asked differently ({differences})"] * bool(differences)
    units = Units.of(board)
    shown = units.restated(board, "accuracy").assign(
        rank=list(map(rank_range, rows)), note=list(map(", ".join, notes))
    )
    shown = shown.assign(**(used := usage.as_text(board)))
    if by == REPLY_LENGTH:
        shown = shown.assign(rank="")
    if by is not None:
        shown = shown.assign(slice=[f"{by}={value}" for value in board.value])
    output.brief_table(
        shown[
            [
                *["slice"] * (by is not None),
                "rank",
                *_RUN_COLUMNS,
                "grader",
                "accuracy",
                "low",
                "high",
                "questions",
                *used,
                "note",
            ]
        ].rename(columns={"accuracy": "mean"} if units.written else {}),
        units.scale.digits,
    )
    if by is None and (effect := effect_on(Database(db), scope)):
        output.say(f"\n{included(effect, as_published)}")
    for note in filter(None, (scale_note(scope), usage.estimates(board))):
        output.say(f"\n{note}")
    if (grader := scope.view.grader) and (unseen := len(scope.runs) - len(graded_by(scope.runs, grader))):
        output.say(
            f"\n{grader} has not graded {count(unseen, 'run')} of these; leave out --grader to rank them."
        )
    elif shared and not board.questions.all():
        output.say("\nNo question was scored by every run of a format; choose some with --model or --method.")
    elif by != REPLY_LENGTH and board.rank_best.isna().any():
        output.say(
            "\nA partial run has scored under 90% of some dataset; --shared ranks on the common questions."
        )
    said = [note for each in boards(scope) for note in composition.in_terminal(each)]
    for note in dict.fromkeys([*said, *(in_terminal(scope, board) if by is None else ())]):
        output.say(f"\n{note}")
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
    if as_json:
        return output.report(leaderboard.gap(db=db, kept=kept, **filters), as_json)
    from leaderboard.actions import Database
    from leaderboard.actions.gap import format_gaps
    from leaderboard.actions.scope import open_scope
    from leaderboard.present.gap import habits, unscored
    from leaderboard.present.units import Units

    gaps = format_gaps(Database(db), open_scope(db, {**filters, "format": None}, kept=kept))
    if gaps.rows.empty:
        return output.say(
            "No model has answered the same questions in both formats, under one method and label."
        )
    units = Units.of(gaps.rows)
    rows = units.apart.restated(gaps.rows, "gap", "guessing")
    rows = rows.assign(mcq=units.value(rows.mcq), open=units.value(rows.open))
    shown = ["model", "method", "label", "mcq", "open", "gap", "low", "high", "guessing", "pairs"]
    output.brief_table(rows[shown], units.scale.digits)
    relative = f", a relative drop of {gaps.relative:.1f}%" if gaps.telling.mcq.any() else ""
    output.say(
        f"\nMean gap: {units.apart.value(gaps.telling.gap.mean()):.{units.scale.digits}f} points{relative}."
    )
    if note := unscored(gaps, filters.unscored):
        output.say(note)
    return output.say(habits(gaps).striptags()) if gaps.habits else None


def sql(
    query: Annotated[str, Argument(help="One SELECT over the views `results` and `verdicts`.")],
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Run a read-only SQL query."""
    result = leaderboard.sql(query, db=db)
    if as_json:
        output.report(result, as_json)
    else:
        output.table(result, digits=None)
