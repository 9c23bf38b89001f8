"""How much of a score is owed to the choices?"""

from leaderboard.actions.gap import format_gaps
from leaderboard.analysis.claims import boards
from leaderboard.analysis.gap import paired_runs
from leaderboard.present import advice, choices, filters, gap, published
from leaderboard.present.layout import Bar, Blocks
from leaderboard.present.markup import caption, link
from leaderboard.present.page import Page, contained


def blocks(page: Page) -> Blocks:
    figures = page.figures
    drops, pairs = boards.published(figures, "mcq_to_open_drop"), boards.gaps(figures)
    if (name := page.get("gap_of")) in boards.with_gaps(figures):
        drops, pairs = drops[drops.benchmark == name], pairs[pairs.benchmark == name]
        yield caption(link("‹ The measured gaps", page.urls.here(gap_of=None, published=None)))
    else:
        yield from contained(_measured(page))
        if _is_users_own(page):
            benchmark = page.view.benchmark
            drops, pairs = drops[drops.benchmark == benchmark], pairs[pairs.benchmark == benchmark]
    if len(drops) or len(pairs):
        yield from published.drops(drops)
    if len(pairs):
        groups = pairs.benchmark + ", " + pairs.method
        yield Bar([chosen := choices.select(page, "Published figures", "published", groups.unique())])
        yield from published.gaps(page.urls, pairs[groups == chosen.value])


def without_text(page: Page) -> Blocks:
    return _measured(page)


def _is_users_own(page: Page) -> bool:
    """Under the user's own benchmark, only the published ones of the same benchmark belong."""
    runs = page.contents.runs_of(page.view.benchmark)
    return bool(len(runs)) and not runs.shipped.any()


def _measured(page: Page) -> Blocks:
    usable = [name for name in page.contents.benchmarks if paired_runs(page.contents.runs_of(name))]
    needs = "a model that has answered in both formats, under one method and label"
    yield filters.bar(page, filters.benchmark(page, usable, needs), filters.BOARD - {"format"})
    scope = filters.scope(page)
    yield from gap.measured(page.urls, scope, format_gaps(page.db, scope))
    yield advice.starter_note(page.urls, page.contents.runs)
