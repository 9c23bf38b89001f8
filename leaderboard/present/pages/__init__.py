"""Each page, described once: its module's `blocks` takes a `Page`, and gives what a front end renders.

A site of scores shows a module's `without_text` instead, which lists the sections that hold only figures and
names. What is added to a page stays off such a site until it is listed there too.
"""

import re
from collections import defaultdict
from importlib import import_module

from leaderboard.actions.rename import former_names
from leaderboard.present import filters
from leaderboard.present.layout import Bar, Blocks, is_headline, with_notes
from leaderboard.present.markup import Markup, brand, caption, headline, join, link, say, tag
from leaderboard.present.page import Page, contained
from leaderboard.present.urls import HOME, PAGES, Urls, address
from leaderboard.view import FILTERS, MIXED

_NAMING_MODELS = {"model", "a", "b", "of", "against", "run", "beside"}


def described(page: Page) -> Blocks:
    """The page's blocks, with what every page has around them: chips, the headline's subject and the notes."""
    _follow_renames(page)
    module = import_module(f"{__name__}.{page.name}")
    blocks = module.blocks(page) if page.with_text else module.without_text(page)
    return with_notes(_completed(page, contained(blocks)))


def navigation(page: Page) -> Markup:
    """Links to the pages, which carry the view. Streamlit's own would drop it."""
    urls, tabs = Urls(page.name, page.address_view, {}, {}), defaultdict(list)
    for name, entry in PAGES.items():
        tab = link(entry.title, urls.to(name), "active" * (name == page.name), entry.question)
        tabs[entry.menu or name].append(tab)
    here = PAGES[page.name]
    shown = [
        links if name in PAGES else _menu(here.title if name == here.menu else name, links, name == here.menu)
        for name, links in tabs.items()
    ]
    return tag("nav", "", brand(address(HOME, {})), shown, aria_label="Pages")


def _follow_renames(page: Page) -> None:
    """Give the models and runs in the address the names that they have now."""
    if page.urls.on_site or not (named := page.query.keys() & _NAMING_MODELS):
        return
    for old, new in former_names(page.db).items():
        former = re.compile(rf"^{re.escape(old)}(?=$|:(?:open|mcq|{MIXED})(?::|$))")
        if stale := {name for name in named if any(map(former.match, page.query[name]))}:
            page.set(
                **{
                    name: [former.sub(new.replace("\\", r"\\"), each) for each in page.query[name]]
                    for name in stale
                }
            )
            page.notices.append(caption(say("The link names **{}**, which is now **{}**.", old, new)))


def _menu(title: str, links: list[Markup], is_active: bool) -> Markup:
    return tag("details", "menu", tag("summary", "active" * is_active, title), tag("div", "", links))


def _completed(page: Page, blocks: Blocks) -> Blocks:
    """Give each control in effect a chip, and words in the headline, so that no filter acts unseen."""
    subject: list[str] | None = None if page.urls.on_site else []  # a site's title has these words
    for block in blocks:
        if isinstance(block, Bar):
            if subject is not None:
                subject += filters.words(block.without("model") if page.name == "model" else block)
                page.narrowed += filters.words(block.without(*FILTERS))
            if chips := filters.chips(page.urls, block):
                page.notices.insert(0, chips)
            offered = Bar(*([choice for choice in part if not choice.is_idle] for part in block))
            yield offered if any(offered) else None
            continue
        yield from _notices(page)
        if subject is not None and is_headline(block):
            block = (
                headline(tag("span", "subject", join(subject, " · ")), " ", *block.parts)
                if subject
                else block
            )
            subject = None
        yield block
    yield from _notices(page)


def _notices(page: Page) -> Blocks:
    while page.notices:
        yield page.notices.pop(0)
