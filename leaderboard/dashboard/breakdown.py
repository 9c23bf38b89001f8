"""The control that breaks a page's scores down."""

from collections.abc import Sequence

from leaderboard.actions import tags
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.slices import Slicing
from leaderboard.dashboard import controls
from leaderboard.dashboard.page import Page
from leaderboard.present.markup import heading
from leaderboard.present.slices import LENGTHS


def choose(
    page: Page, scope: Scope, rows: Sequence[int], *, opens: bool = True
) -> tuple[str, Slicing] | None:
    """The chosen tag, and how it slices these rows. If it `opens`, that is the first tag until the user chooses."""
    titles = {tag: tag for tag in tags.offered(page.db, scope.benchmark)}
    default = next(iter(titles), "") if opens else ""
    titles = {"": "Nothing"} | titles | {name: LENGTHS[name] for name in tags.free_lengths(scope.view)}
    page.show(heading("Slices"))
    tag = controls.select(page, "Break down by", "by", titles, default, resets=["slices_sort"], width=240)
    return (tag, tags.slicing_by(page.db, scope, tag, rows)) if tag else None
