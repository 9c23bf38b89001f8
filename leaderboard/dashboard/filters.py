"""The controls of the view, which follows the user from page to page."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext
from typing import Literal

import pandas as pd
import streamlit as st

from leaderboard.actions import tags
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import whole_scope
from leaderboard.analysis.methods import opening_method
from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.dashboard import controls
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.page import Page
from leaderboard.present import advice
from leaderboard.present.markup import code, join, link, notice, strong
from leaderboard.present.phrases import FORMATS
from leaderboard.view import CHOICES, MIXED, View

Filter = Literal["dataset", "tag", "format", "method", "grader", "average", "model"]
BOARD: tuple[Filter, ...] = ("dataset", "tag", "format", "method", "grader", "average")
_JOINING = ("leaderboard", "model", "compare", "questions")  # the pages that show joined rows


def benchmark(
    page: Page,
    usable: Sequence[str] | None = None,
    needs: str = "",
    *,
    prefer: Sequence[str] = (),
    keep: str = "",
) -> str:
    """`usable` lists the benchmarks that have what the page `needs`. It opens on one that it would `prefer`.

    A change of benchmark clears the page's parameters, apart from the one to `keep` among those it prefers.
    """
    if not (known := page.contents.benchmarks):
        page.stop(advice.no_results(page.urls))
    usable = known if usable is None else usable
    default = page.contents.latest(prefer or usable or known)

    def lasting(new: str) -> list[str]:
        return [*page.view.for_any_benchmark().query(), *[keep] * (new in prefer)]

    chosen = controls.select(page, "Benchmark", "benchmark", known, default, keeps=lasting, width=170)
    if chosen not in usable:
        others = [link(name, page.urls.to(page.name, benchmark=name)) for name in usable]
        offer = ["These have it: ", join(others, ", "), "."] if others else ["No benchmark here has it yet."]
        page.stop(notice(f"This page needs {needs}, which ", strong(chosen), " lacks. ", offer))
    return chosen


def choose(page: Page, use: Collection[Filter] = BOARD, *, open_on_all: bool = False) -> None:
    """Draw the filters in `use`, after the `benchmark`, and drop whatever the view names that is not there.

    The page opens on the open format and the commonest method, unless `open_on_all` or that would split its rows.
    """
    name = str(page.view.benchmark)
    runs, datasets = page.contents.runs_of(name), page.contents.datasets(name)
    if "model" in use:
        page.own.clear()
    options = {"dataset": datasets, "grader": graders_of(runs), "average": list(CHOICES["average"])}
    options |= {column: sorted(set(runs[column])) for column in ("format", "method", "model", "label")}
    options["tag"] = _tags(page, name)
    if page.view.kept and not page.contents.is_converted(name):
        page.set(kept=None)
        page.say(
            notice(code("leaderboard convert"), " has not been run, so all questions count.", tone="warn")
        )
    for parameter in (parameter for parameter in options if parameter not in page.own):
        controls.known(page, parameter.capitalize(), parameter, options[parameter])
    if "dataset" in use and len(datasets) > 1:
        controls.multiselect(page, "Dataset", "dataset", datasets)
    if "tag" in use and options["tag"]:
        controls.multiselect(page, "Tag", "tag", options["tag"])
    if "format" in use or "method" in use:
        rows = whole_scope(
            page.db,
            View(name, grader=page.view.grader, unscored=page.view.unscored),
            joined=page.name in _JOINING,
        ).scores.runs
        format = _format(page, runs, open_on_all or MIXED in set(rows.format)) if "format" in use else None
        if "method" in use:
            _method(
                page,
                runs[runs.format == format] if format else runs,
                ALL if open_on_all else opening_method(rows, format),
            )
    if "grader" in use and (len(options["grader"]) > 1 or page.view.grader):
        about = "The verdict in effect is the latest review, else the run's primary grader. "
        about += "A named grader counts alone, and what it has not graded is unscored."
        titles = {ALL: "Verdict in effect"} | {grader: grader for grader in options["grader"]}
        controls.select(page, "Grader", "grader", titles, width=165, help=about)
    if "average" in use:
        about = "Macro gives every dataset the same weight. Micro gives every question the same weight."
        controls.choice(page, "Average", "average", {"macro": "Macro", "micro": "Micro"}, help=about)
    if "model" in use:
        controls.multiselect(page, "Model", "model", options["model"], width=240)


def scope(page: Page) -> Scope:
    """Resolve the view, once its controls are drawn, and show which of its switches are on."""
    with st.spinner("Auditing…") if page.view.unflagged else nullcontext():
        found = scope_of(page.db, page.view, joined=page.name in _JOINING)
    page.show(advice.switches(page.urls, scope=found))
    return found


def _tags(page: Page, benchmark: str) -> list[str]:
    """A link may name one that is not offered, such as a range of lengths."""
    offered = [
        f"{tag}={value}" for tag, values in tags.offered(page.db, benchmark).items() for value in values
    ]
    others = [text for text in page.view.tags or () if text not in offered]
    return [*offered, *(text for text in others if tags.is_valid(page.db, benchmark, text))]


def _format(page: Page, runs: pd.DataFrame, open_on_all: bool) -> str:
    titles = {name: FORMATS[name] for name in ("open", "mcq") if (runs.format == name).any()}
    about = "Open: the model writes its answer. Multiple choice: it picks one, and so can guess."
    both = {ALL: "Both"} if open_on_all and len(titles) > 1 else {}
    chosen = controls.choice(page, "Format", "format", both | titles, help=about)
    if not open_on_all:
        page.set(format=chosen)
    return chosen


def _method(page: Page, runs: pd.DataFrame, default: str) -> None:
    titles = {method: method for method in sorted(set(runs.method))}
    if page.get("method") not in (ALL, *titles):  # only the other format has it
        page.set(method=None)
    if len(titles) > 1 or ALL in (default, page.get("method")):
        titles[ALL] = "All methods"
    controls.select(page, "Prompting method", "method", titles, default, width=160)
