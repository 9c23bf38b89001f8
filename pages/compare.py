"""Is the difference between two runs more than noise?"""

from leaderboard.actions.browsing.listing import Listing
from leaderboard.analysis.board import rank
from leaderboard.analysis.methods import default_method, opening_method
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.scope import Scope, stored
from leaderboard.dashboard import breakdown, controls, filters
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.shell import run_page
from leaderboard.present import compare, slices
from leaderboard.present.markup import caption, heading, notice
from leaderboard.present.phrases import FORMATS
from leaderboard.present.runs import titles_of
from leaderboard.view import MIXED, run_name


def show(page: Page) -> None:
    """The two runs name their own formats and methods, so no filter for those can contradict the result."""
    with controls.bar():
        usable = [name for name in page.contents.benchmarks if len(page.contents.runs_of(name)) > 1]
        filters.benchmark(page, usable, "two runs")
        filters.choose(page, ("dataset", "tag", "grader", "average"))
    scope = filters.scope(page)
    runs, board = scope.scores.runs, opening_board(scope)
    titles = titles_of(runs)
    titles = {name: titles[name] for name in [*map(run_name, rank(board).itertuples()), *titles]}
    with controls.bar():
        a = controls.select(page, "Run A", "a", titles, width=440)
        b = controls.select(page, "Run B", "b", titles, next(name for name in titles if name != a), width=440)
    if a == b:
        page.show(notice("A and B are the same run. Choose two different ones."))
    else:
        first, second = scope.rows_named(a, b)
        page.show(compare.pair(page.urls, Listing(page.db, scope, QuestionFilter(), (first, second))))
        if sliced := breakdown.choose(page, scope, [first]):
            page.show(slices.of_pair(page.urls, scope, (first, second), *sliced))
    show_methods(page, board)


def opening_board(scope: Scope) -> Scope:
    """The board that the user came from, or else the Leaderboard's own. Its runs come first."""
    runs = scope.scores.runs
    formats = set(runs.format)
    format = scope.view.format or (None if MIXED in formats else "open" if "open" in formats else "mcq")
    if (methods := scope.view.methods) is None:
        methods = [method] if (method := opening_method(runs, format)) else []
    return scope.selecting(format=format, methods=methods)


def show_methods(page: Page, board: Scope) -> None:
    """Runs that a row joins have no question in common, so they are not compared."""
    every = board.scores.runs
    runs = stored(every).drop([part for parts in every.parts for part in parts])
    order = dict.fromkeys([board.view.format or "open", *FORMATS])
    if not (
        formats := {name: FORMATS[name] for name in order if runs.method[runs.format == name].nunique() > 1}
    ):
        page.show(caption("With several prompting methods, a grid here shows what each is worth."))
        return
    page.show(heading("What each method is worth"))
    with controls.bar():
        format = controls.select(page, "Format", "grid", formats, resets=["baseline"])
        runs = runs[runs.format == format]
        default = next(
            (name for name in board.view.methods or () if name in set(runs.method)), default_method(runs)
        )
        baseline = controls.select(page, "Baseline method", "baseline", sorted(set(runs.method)), default)
    page.show(compare.methods(page.urls, board.apart.selecting(format=format), baseline))


run_page("compare", show)
