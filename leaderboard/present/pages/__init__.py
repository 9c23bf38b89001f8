"""Each page, described once: its module's `blocks` takes a `Page`, and gives what a front end renders."""

from collections import defaultdict
from importlib import import_module

from leaderboard.present import filters
from leaderboard.present.layout import Bar, Blocks
from leaderboard.present.markup import Markup, brand, link, tag
from leaderboard.present.page import Page, contained
from leaderboard.present.urls import HOME, PAGES, Urls, address


def described(page: Page) -> Blocks:
    """The page's blocks. Its chips, and what it says of its address, stand under its controls."""
    for block in contained(import_module(f"{__name__}.{page.name}").blocks(page)):
        if not isinstance(block, Bar):
            yield from _notices(page)
        elif chips := filters.chips(page.urls, block.menu):
            page.notices.insert(0, chips)
        yield block
    yield from _notices(page)


def navigation(page: Page) -> Markup:
    """Links to every page, which carry the view. Streamlit's own would drop it."""
    urls, tabs = Urls(page.name, page.address_view, {}, {}), defaultdict(list)
    for name, entry in PAGES.items():
        tabs[entry.group].append(
            link(entry.title, urls.to(name), "active" * (name == page.name), entry.question)
        )
    groups = [tag("div", "group", tag("span", "group-name", group), links) for group, links in tabs.items()]
    return tag("nav", "", brand(address(HOME, {})), groups, aria_label="Pages")


def _notices(page: Page) -> Blocks:
    while page.notices:
        yield page.notices.pop(0)
