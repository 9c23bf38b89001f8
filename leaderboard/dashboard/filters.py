"""The filters that follow the user from page to page."""

from collections.abc import Collection, Sequence
from typing import Any, Literal, NoReturn, get_args

import pandas as pd
import streamlit as st

from leaderboard.actions import starter
from leaderboard.actions.selection import graders_of
from leaderboard.analysis.compare import default_method
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import controls, links
from leaderboard.dashboard.markup import bullets, caption, join, link, notice, strong, tag
from leaderboard.dashboard.shell import NothingToShow
from leaderboard.records import Format
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View

Filter = Literal["dataset", "method", "format", "grader", "average"]
EVERY_FILTER: tuple[Filter, ...] = ("dataset", "method", "format", "grader", "average")
ALL = ""


def bar() -> Any:
    """A row of controls that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def shared_filters(
    db: Database,
    use: Collection[Filter] = EVERY_FILTER,
    *,
    usable: Sequence[str] | None = None,
    needs: str = "",
    prefer: str | None = None,
    open_on_all: bool = False,
) -> View:
    """Draw the benchmark and the filters in `use`, within a `bar()`.

    `usable` lists the benchmarks that have what the page `needs`. The page opens on the open format and the
    commonest method, unless `open_on_all`.
    """
    benchmark = choose_benchmark(db, usable, needs, prefer)
    runs = reads.runs(db, benchmark)
    chosen: dict[str, Any] = {}
    if "dataset" in use and len(datasets := reads.datasets(db, benchmark)) > 1:
        chosen["datasets"] = controls.multiselect("Dataset", "dataset", datasets)
    if "format" in use and (format := _format(runs, open_on_all)):
        chosen["format"], runs = format, runs[runs.format == format]
    if "method" in use and (method := _method(runs, reads.runs(db, benchmark), open_on_all)):
        chosen["methods"] = [method]
    if "grader" in use:
        chosen["grader"] = _grader(reads.runs(db, benchmark)) or None
    if "average" in use:
        chosen["average"] = controls.choice(
            "Average",
            "average",
            {"macro": "Macro", "micro": "Micro"},
            help="Macro gives every dataset the same weight. Micro gives every question the same weight.",
        )
    return View(benchmark, **chosen)


def from_link(db: Database) -> View:
    """The filters that the URL carries, for a view that draws none. Unknown names are left out."""
    if not (known := reads.benchmarks(db)):
        explain_empty()
    asked = st.query_params
    if (benchmark := asked.get("benchmark", default_benchmark(db, known))) not in known:
        _stop(
            "The link names the benchmark ",
            strong(benchmark),
            ", which is not here. ",
            link("See what is.", links.fresh("data")),
        )
    st.session_state["benchmark_shown"] = benchmark
    if (grader := asked.get("grader") or None) and grader not in graders_of(reads.runs(db, benchmark)):
        controls.gone("Grader", grader)
        grader = None
    format = next((name for name in get_args(Format) if name == asked.get("format")), None)
    methods = [method for method in asked.get_all("method") if method]
    return View(benchmark, models=asked.get_all("model"), methods=methods, format=format, grader=grader)


def choose_benchmark(
    db: Database, usable: Sequence[str] | None = None, needs: str = "", prefer: str | None = None
) -> str:
    known = reads.benchmarks(db)
    if not known:
        explain_empty()
    usable = known if usable is None else usable
    default = prefer if prefer in usable else default_benchmark(db, usable or known)
    stale = [name for name in st.query_params if name != "average"]
    benchmark = controls.select("Benchmark", "benchmark", known, default, resets=stale, width=170)
    st.session_state["benchmark_shown"] = benchmark
    if benchmark not in usable:
        others = [link(name, links.fresh(st.session_state["page"], benchmark=name)) for name in usable]
        offer = ["These have it: ", join(others, ", "), "."] if others else ["No benchmark here has it yet."]
        _stop(f"This page needs {needs}, which ", strong(benchmark), " lacks. ", offer)
    return benchmark


def default_benchmark(db: Database, among: Sequence[str]) -> str:
    """The user's latest results come before the starter set."""
    own = reads.runs(db).drop(starter.shipped_runs(db).index).groupby("benchmark").run_id.max()
    return max(among, key=lambda name: (own.get(name, -1), name == starter.BENCHMARK))


def explain_empty() -> NoReturn:
    ways = [
        [link("Upload a file or fetch published results", links.fresh("data")), " on the Data page."],
        ["Import your own results or logs: ", tag("code", "", "leaderboard import PATH")],
        ["Ask a model: ", tag("code", "", "leaderboard run QUESTIONS --model MODEL")],
        ["Load the starter results: ", tag("code", "", "leaderboard fetch starter")],
        [link("Browse a published board", links.fresh(links.HOME, reported="")), " meanwhile."],
    ]
    _stop(strong("There are no results yet."), " To fill the board:", bullets(ways))


def say_hidden(db: Database, selection: View) -> None:
    """How many runs the method and format filters hide."""
    runs = reads.runs(db, selection.benchmark)
    same_format = runs[runs.format == selection.format] if selection.format else runs
    other_methods = int((~same_format.method.isin(selection.methods)).sum()) if selection.methods else 0
    parts = []
    if other_methods:
        parts.append(
            link(f"{count(other_methods, 'run')} with other methods", links.here(method=ALL), "stay")
        )
    if len(runs) > len(same_format):
        other = "mcq" if selection.format == "open" else "open"
        text = f"{count(len(runs) - len(same_format), 'run')} in the {FORMATS[other].lower()} format"
        parts.append(link(text, links.here(format=other), "stay"))
    if parts:
        caption("These filters hide ", join(parts, " and "), ".")


def _format(runs: pd.DataFrame, open_on_all: bool) -> str:
    titles = {name: FORMATS[name] for name in ("open", "mcq") if (runs.format == name).any()}
    return controls.choice(
        "Format",
        "format",
        {ALL: "Both", **titles} if open_on_all and len(titles) > 1 else titles,
        help="Open: the model writes its answer. Multiple choice: it picks one, and so can guess.",
    )


def _method(runs: pd.DataFrame, every_run: pd.DataFrame, open_on_all: bool) -> str:
    methods = sorted(set(runs.method))
    # A method that only the other format has is no fault of the link.
    if (
        (asked := st.query_params.get("method"))
        and asked not in methods
        and (every_run.method == asked).any()
    ):
        del st.query_params["method"]
    options = [*methods, ALL] if len(methods) > 1 else methods
    default = ALL if open_on_all else default_method(runs)
    return controls.select(
        "Prompting method", "method", options, default, titles={ALL: "All methods"}, width=160
    )


def _grader(runs: pd.DataFrame) -> str:
    graders = graders_of(runs)
    if len(graders) < 2 and not st.query_params.get("grader"):
        return ALL
    return controls.select(
        "Grader",
        "grader",
        [ALL, *graders],
        titles={ALL: "Verdict in effect"},
        width=165,
        help="The verdict in effect is the latest review, else the run's primary grader. "
        "A named grader counts alone, and what it has not graded is unscored.",
    )


def _stop(*parts: object) -> NoReturn:
    with st.container(width=10_000):
        notice(*parts)
    raise NothingToShow
