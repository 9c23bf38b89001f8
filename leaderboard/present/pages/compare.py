"""Is the difference between two runs more than noise?"""

from leaderboard.actions.browsing.listing import Listing
from leaderboard.analysis.board import rank
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.methods import default_method
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.scope import Scope, filter_runs, stored
from leaderboard.present import advice, choices, compare, filters, pair_grid, slices
from leaderboard.present.layout import Bar, Blocks, Form
from leaderboard.present.markup import heading, notice
from leaderboard.present.page import Page
from leaderboard.present.runs import titles_of
from leaderboard.view import FORMATS, run_name


def blocks(page: Page) -> Blocks:
    if page.urls.on_site:
        yield from without_text(page)
        return
    usable = [name for name in page.contents.benchmarks if len(page.contents.runs_of(name)) > 1]
    # The two runs name their own formats and methods. The view's only say which runs are offered first.
    bar = filters.bar(page, filters.benchmark(page, usable, "two runs"), opens=False)
    scope = filters.scope(page)
    board, titles = opening_board(scope), titles_of(scope.scores.runs)
    titles = {name: titles[name] for name in [*map(run_name, rank(board).itertuples()), *titles]}
    a = choices.select(page, "Run A", "a", titles)
    b = choices.select(page, "Run B", "b", titles, next(name for name in titles if name != a.value))
    yield bar.without("format", "method").adding(a, b)
    if a.value == b.value:
        yield notice("A and B are the same run. Choose two different ones.")
    else:
        first, second = scope.rows_named(a.value, b.value)
        yield from compare.pair(page.urls, Listing(page.db, scope, QuestionFilter(), (first, second)))
        if sliced := (yield from slices.chosen(page, scope, [first])):
            yield from slices.of_pair(page.urls, scope, (first, second), *sliced)
    yield from pairs(page, board)
    yield from methods(page, board)
    yield advice.starter_note(page.urls, page.contents.runs)


def without_text(page: Page) -> Blocks:
    """A site's page: the place where its reader chooses any two runs, and then the board's grids.

    A choice of datasets has no grids, or each would take a file for every format and method.
    """
    yield filters.bar(page, filters.benchmark(page))
    scope = filters.scope(page)
    board = opening_board(scope)
    yield Form("pair", scope, board)
    if page.view.has_questions_of(page.limits):
        yield from pairs(page, board)
        yield from methods(page, board)
    yield advice.starter_note(page.urls, page.contents.runs)


def opening_board(scope: Scope) -> Scope:
    """The runs that the Leaderboard shows under this scope's view."""
    opening = filters.opening_view(scope.view, scope.scores.runs)
    return scope.selecting(format=opening.format, methods=opening.methods)


def pairs(page: Page, board: Scope) -> Blocks:
    """The grid of all pairs, on the datasets that the board ranks by."""
    yield from pair_grid.grid(page.urls, on_common_datasets(board.board))


def methods(page: Page, board: Scope) -> Blocks:
    """What each method is worth. Runs that a row joins have no question in common, so they are not compared."""
    every = board.scores.runs
    runs = filter_runs(stored(every).drop([part for parts in every.parts for part in parts]), page.limits)
    order = dict.fromkeys([board.view.format or "open", *FORMATS])
    if not (
        formats := {name: FORMATS[name] for name in order if runs.method[runs.format == name].nunique() > 1}
    ):
        return
    format = choices.select(page, "Format", "grid", formats, resets=["baseline"])
    runs = runs[runs.format == format.value]
    default = next(
        (name for name in board.view.methods or () if name in set(runs.method)), default_method(runs)
    )
    baseline = choices.select(page, "Baseline method", "baseline", sorted(set(runs.method)), default)
    yield heading("What each method is worth")
    yield Bar([format, baseline])
    every_method = board.apart.selecting(format=format.value, methods=page.limits.methods or ())
    yield from compare.methods(page.urls, every_method, baseline.value)
