"""`leaderboard robustness`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from leaderboard.cli import options, output

if TYPE_CHECKING:
    import pandas as pd

_BY = "One aspect in place of the four: one of them, method, trial, answer_position, or any tag."
_ASPECTS = ["argument_order", "argument_content", "template", "adjacent_tasks"]
_KEY = ["model", "format", "method", "label"]


def robustness(
    filters: options.Filters,
    by: Annotated[str | None, Option("--by", metavar="ASPECT", help=_BY)] = None,
    tasks: Annotated[bool, Option("--tasks", help="List each task's gap beside the gap by chance.")] = False,
    selection_bias: Annotated[
        bool, Option("--selection-bias", help="List how often each option label is picked and is right.")
    ] = False,
    as_json: options.Json = False,
    db: options.Db = None,
) -> None:
    """Score accuracy by how little it moves under changes that should not matter."""
    from leaderboard.actions import Database
    from leaderboard.actions.robustness import report
    from leaderboard.actions.robustness.study import Study
    from leaderboard.actions.scope import open_scope

    study = Study(Database(db), open_scope(db, filters))
    frame = report(study, by, tasks=tasks, selection_bias=selection_bias)
    if as_json:
        return output.report(frame, as_json)
    if selection_bias:
        _labels(frame)
    elif frame.empty:
        output.say("Not measured: no selected run has two cases to compare.")
    elif tasks:
        columns = ["aspect", "task", "gap", "chance", "beyond_chance", "best_case", "worst_case", "questions"]
        _table(frame.assign(beyond_chance=frame.beyond_chance.map({True: "yes", False: "no"})), columns)
    else:
        _scores(frame)
    if by is not None and study.describes_questions(aspect := study.named(by)):
        output.say(
            f"\nThe tag {aspect.tag} describes questions, so a gap along it is no sign of brittleness. "
            f"`leaderboard rank --by {aspect.tag}` gives the score on each value."
        )
    further = [aspect.name for aspect in study.available if aspect.name not in [*_ASPECTS, by]]
    if further and not selection_bias:
        output.say(f"\nThese results can also be broken down with --by: {', '.join(further)}.")
    return None


def _scores(frame: pd.DataFrame) -> None:
    rows = list(frame.itertuples())
    shown = frame.assign(
        interval=[f"{row.score_low:.1f}–{row.score_high:.1f}" if row.aspects else "" for row in rows],
        by_chance=frame.robustness_chance,
        beyond_chance=[f"{row.beyond_chance} of {row.gaps}" if row.aspects else "" for row in rows],
        note=["partial" if row.partial and row.aspects else "" for row in rows],
    )
    aspects = [name for name in _ASPECTS if name in frame] if set(_ASPECTS) <= set(frame) else []
    _table(
        shown, ["score", "interval", "accuracy", "robustness", "by_chance", *aspects, "beyond_chance", "note"]
    )
    output.say("\nA dash is not measured. by_chance is the robustness that sampling noise alone would leave.")
    if (shown.note != "").any():
        output.say("A partial run lacks tasks or aspects that others have, so its score is not comparable.")


def _labels(frame: pd.DataFrame) -> None:
    if frame.empty:
        output.say("Not measured: no selected run is multiple choice with known right answers.")
        return
    _table(frame, ["option", "picked", "right", "accuracy", "low", "high", "questions"])
    rotated = frame[frame.rotated > 0].drop_duplicates(_KEY)
    output.say("\nWith the options rotated:" if len(rotated) else "\nRight in every order: not measured.")
    if len(rotated):
        _table(rotated, ["every_order", "mean_order", "some_order", "rotated"])


def _table(frame: pd.DataFrame, columns: list[str]) -> None:
    shown = frame[[*_KEY, *columns]]
    telling = [name for name in _KEY[1:] if frame[name].nunique() > 1]
    output.table(shown[["model", *telling, *(name for name in columns if (shown[name] != "").any())]])
