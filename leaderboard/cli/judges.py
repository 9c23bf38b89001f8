"""`leaderboard judges`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    import pandas as pd

_RUN = ["model", "format", "method", "label"]
_RESPONSE = ["dataset", "question_id", "gold", "response"]
_COLUMNS = {
    "disagreements": [*_RUN, *_RESPONSE, "grader_correct", "reference_correct"],
    "ranking": [*_RUN, "reference_accuracy", "grader_accuracy", "change", "reference_place", "grader_place"],
    "gap": ["model", "method", "label", "reference_gap", "grader_gap", "change"],
    "corrected": [*_RUN, "grader", "accuracy", "corrected", "low", "high", "error_rate", "sampled", "note"],
}
_EMPTY = {
    "agreement": "No selected response has been scored by two graders; add one with `leaderboard grade`.",
    "disagreements": "The graders agree on every selected response.",
    "ranking": "No selected run has been scored by both graders.",
    "gap": "No model that both graders have scored has answered in both formats.",
    "corrected": "The sample holds nothing of the selected runs.",
}
_LISTED = 50


class _Flags(options.Selection):
    grader: Annotated[str | None, Option(help="The grader to check. Default: each one.")] = None
    reference: Annotated[
        str | None, Option(help="The grader to hold it against. Default: each other one.")
    ] = None
    show: Annotated[
        Literal["agreement", "disagreements", "ranking", "gap", "corrected"], Option(help="Which report.")
    ] = "agreement"
    by: Annotated[
        list[str] | None, Option(metavar="model|dataset", help="Break down the agreement. Repeatable.")
    ] = None
    sample: Annotated[str | None, Option(help="The review sample that corrects. Default: the newest.")] = None
    size: Annotated[
        int | None, Option(help="Correct with this many random verdicts of the reference a run.")
    ] = None
    seed: Annotated[int, Option(help="Seeds the draw of --size.")] = 0
    average: options.Average = "macro"
    unscored: options.Unscored = "skip"


def judges(
    flags: _Flags,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Hold graders against each other: agreement, kappa, and what the choice of grader changes."""
    from leaderboard.actions import Database
    from leaderboard.actions.judges import JudgesOptions, judge_graders
    from leaderboard.present.judges.sentences import error_rate
    from leaderboard.view import view_of

    filters = dict(flags)
    request = JudgesOptions(**{name: filters.pop(name) for name in JudgesOptions.__annotations__})
    found = judge_graders(Database(db), view_of(filters), request)
    frame, show = found.rows, flags.show
    if as_json:
        output.report(found.report(show), as_json)
    elif frame.empty:
        output.say(_EMPTY[show])
    elif show == "agreement":
        _agreement(frame)
    elif show == "corrected" and flags.size is None:
        if found.mistakes:
            output.say(f"Sample {frame['sample'].iloc[0]}: {error_rate(found.mistakes, flags.grader)}\n")
        _corrected(frame)
    else:
        for number, (pair, rows) in enumerate(frame.groupby(["grader", "reference"], sort=False)):
            output.say("\n" * bool(number) + "Grader: {}. Reference: {}.\n".format(*pair))
            _pair(rows, show)


def _agreement(frame: pd.DataFrame) -> None:
    from leaderboard.present.judges import sentences
    from leaderboard.records import REVIEW

    output.table(frame.assign(kappa=frame.kappa.map(sentences.kappa_text)))
    output.say("\nonly_grader and only_reference count the responses that just one of them marked right.")
    output.say(sentences.HALF_MARKS)
    if (frame[["grader", "reference"]] == REVIEW).any(axis=None):
        output.say(f"{sentences.HAND_PICKED} --show corrected uses the random sample alone.")


def _corrected(rows: pd.DataFrame) -> None:
    from leaderboard.present.units import Units

    units = Units.of(rows)
    output.brief_table(
        units.restated(rows, "accuracy", "corrected")[_COLUMNS["corrected"]], units.scale.digits
    )


def _pair(rows: pd.DataFrame, show: str) -> None:
    from leaderboard.present.judges import sentences
    from leaderboard.text import preview

    if show == "corrected":
        return _corrected(rows)
    shown = rows[_COLUMNS[show]]
    if show == "disagreements":
        shown = shown.head(_LISTED).fillna("")
        shown = shown.assign(
            **{name: [preview(text, 50) for text in shown[name]] for name in ("gold", "response")}
        )
    output.brief_table(shown)
    if len(shown) < len(rows):
        output.say(
            f"\nThe first {_LISTED} of {len(rows):,}; --json lists them all, with both graders' reasons."
        )
    if sentence := {"ranking": sentences.moves, "gap": sentences.gap_moves}.get(show):
        output.say(f"\n{sentence(rows)}")
    return None
