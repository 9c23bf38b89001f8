"""Agents' trials, counted: by how they ended, and by whether their transcripts hold a text."""

from typing import Any

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.trials import OUTCOMES, by_ending
from leaderboard.present import runs
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Part, caption, heading, join, say
from leaderboard.present.phrases import number
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import Urls
from leaderboard.text import count, preview

WITHIN = {"transcripts": "In a transcript", "calls": "In a tool call"}
_EFFORT = (
    Column("turns", "Steps", "The mean number of the model's turns, where a transcript was recorded."),
    Column("tool_calls", "Tool calls", "The mean for one trial, where a transcript was recorded."),
)


def ending_title(ending: str) -> str:
    """The words for an outcome, or for an `ending`."""
    outcome, has_cause, cause = ending.partition(":")
    if outcome == "passed" and has_cause:
        return f"Passed, despite {cause}" if cause else "Passed, with no recorded failure"
    return outcome.capitalize() + (f": {cause or 'no recorded cause'}" if has_cause else "")


def endings(urls: Urls, scope: Scope, trials: pd.DataFrame) -> Blocks:
    """The `trials_of` one run or two, by outcome and recorded cause."""
    if trials.empty:
        return
    names = _names(scope, trials)
    found = by_ending(trials)
    found = found.assign(run=found.row.map(names), title=found.ending.map(ending_title))
    columns = [
        Column("title", "Ending"),
        *([Column("run")] if len(names) > 1 else []),
        Column("trials", href=lambda row: _list(urls, scope, row, ending=row.ending)),
        Column("share", "Of its trials", unit="%"),
        *(_EFFORT if trials.turns.count() else ()),
    ]
    yield heading(
        "How trials ended", join((_effort(names[row], trials[trials.row == row]) for row in names), " ")
    )
    yield Table("endings", found, columns, download=lambda rows: rows.drop(columns=["row", "title"]))


def matching(urls: Urls, scope: Scope, trials: pd.DataFrame, matches: pd.DataFrame, text: str) -> Blocks:
    """For each run, how many of its trials match a search, and how those ended."""
    if trials.empty:
        return
    recorded = trials.turns.count()
    lacking = f" Trials with no transcript: {len(trials) - recorded:,}." * bool(recorded < len(trials))
    if matches.empty:
        yield caption(f"None of {count(recorded, 'transcript')} has “{preview(text, 60)}”.", lacking)
        return
    names = _names(scope, trials)
    subsets: dict[str, tuple[str, pd.DataFrame, dict[str, str]]] = {
        "matching": ("Matching", matches, {}),
        **{
            outcome: (outcome.capitalize(), matches[matches.outcome == outcome], {"ending": outcome})
            for outcome in OUTCOMES
            if outcome != "unscored" or (matches.outcome == outcome).any()
        },
        "in_call": (WITHIN["calls"], matches[matches.in_call], {"within": "calls"}),
    }
    found = pd.DataFrame({"run": names, "trials": trials.groupby("row").size()})
    for key, (_, subset, _) in subsets.items():
        found[key] = subset.groupby("row").size().reindex(found.index, fill_value=0)

    def column(key: str) -> Column:
        title, _, narrower = subsets[key]
        wanted = {"search": text, "within": "transcripts"} | narrower
        return Column(key, title, href=lambda row: _list(urls, scope, row, **wanted) if row[key] else None)

    about = say("**{}** of {} have it, ", f"{len(matches):,}", count(recorded, "transcript"))
    about += f"{matches.in_call.sum():,} of them in a tool call. Passed and failed are of those that match."
    yield heading(f"Transcripts with “{preview(text, 60)}”", about, lacking)
    yield Table(
        "matching",
        found.reset_index(names="row").sort_values("matching", ascending=False, kind="stable"),
        [Column("run"), Column("trials"), *map(column, subsets)],
        download=lambda rows: rows.drop(columns="row"),
        about={"search": text},
    )


def _names(scope: Scope, trials: pd.DataFrame) -> dict[Any, str]:
    chosen = scope.scores.runs.loc[trials.row.unique()]
    return dict(zip(chosen.index, runs.labels(chosen, chosen), strict=True))


def _list(urls: Urls, scope: Scope, row: Row, **wanted: str) -> str:
    return urls.questions(rows_of(scope.scores.runs.loc[[row.row]])[0], **wanted)


def _effort(name: str, trials: pd.DataFrame) -> Part:
    if not (known := trials.turns.count()):
        return f"{name} has no transcripts."
    means = number(trials.turns.mean()), number(trials.tool_calls.mean())
    of_some = f", in the {known:,} of its {len(trials):,} that have a transcript" * bool(known < len(trials))
    return say("A trial of {} takes **{}** steps and **{}** tool calls on average{}.", name, *means, of_some)
