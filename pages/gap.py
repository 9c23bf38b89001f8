"""How much of a score is owed to the choices?"""

from contextlib import suppress

from leaderboard.actions.claims.reported import figures
from leaderboard.actions.gap import format_gaps
from leaderboard.analysis.claims import boards
from leaderboard.analysis.gap import paired_runs
from leaderboard.dashboard import controls, filters, welcome
from leaderboard.dashboard.page import NothingToShow, Page
from leaderboard.dashboard.shell import run_page
from leaderboard.present import gap, published
from leaderboard.present.advice import SWITCH_TITLES
from leaderboard.present.markup import caption, link


def show(page: Page) -> None:
    drops, pairs = boards.published(figures(page.db), "mcq_to_open_drop"), boards.gaps(figures(page.db))
    if (name := page.get("gap_of")) in boards.with_gaps(figures(page.db)):
        drops, pairs = drops[drops.benchmark == name], pairs[pairs.benchmark == name]
        page.show(caption(link("‹ The measured gaps", page.urls.here(gap_of=None, published=None))))
    else:
        with suppress(NothingToShow):
            show_measured(page)
    if len(drops) or len(pairs):
        page.show(published.drops(drops))
    if len(pairs):
        groups = pairs.benchmark + ", " + pairs.method
        chosen = controls.select(page, "Published figures", "published", groups.unique(), width=260)
        page.show(published.gaps(page.urls, pairs[groups == chosen]))


def show_measured(page: Page) -> None:
    with controls.bar():
        usable = [name for name in page.contents.benchmarks if paired_runs(page.contents.runs_of(name))]
        needs = "a model that has answered in both formats, under one method and label"
        converted = page.contents.is_converted(filters.benchmark(page, usable, needs))
        filters.choose(page, ("dataset", "tag", "method", "grader", "average"))
        about = "Only the questions that `leaderboard convert` found to work without their choices."
        about += " Run it first." * (not converted)
        controls.toggle(page, SWITCH_TITLES["kept"], "kept", disabled=not converted, help=about)
    scope = filters.scope(page)
    page.show(gap.measured(page.urls, scope, format_gaps(page.db, scope)))
    welcome.say_if_starter(page)


run_page("gap", show)
