"""A benchmark's boards, by format, method and dataset; its cost; and its format gap."""

from dataclasses import replace
from typing import Any

import pandas as pd

from leaderboard.actions.audit.background import flags
from leaderboard.actions.contents import details_of
from leaderboard.actions.correct.changes import effect_on
from leaderboard.actions.gap import format_gaps
from leaderboard.actions.publication import Publication
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.methods import default_method, opening_method
from leaderboard.analysis.scope import filter_runs
from leaderboard.present import board, composition, corrections, frontier, gap
from leaderboard.present.audit_findings import flag_badges
from leaderboard.present.layout import Blocks
from leaderboard.present.phrases import FORMATS
from leaderboard.present.runs import colour_key
from leaderboard.present.urls import Urls
from leaderboard.site.addresses import Addresses
from leaderboard.site.frame import pills
from leaderboard.text import natural_order
from leaderboard.view import MIXED, View


def formats(publication: Publication) -> list[Any]:
    """The one to open on comes first. None stands for both, where some row joins them."""
    runs = publication.scope().runs
    both = [None] if MIXED in set(runs.format) else []
    return [*both, *(name for name in ("open", "mcq") if name in set(publication.runs.format))]


def opening_view(publication: Publication, format: Any) -> View:
    """As on the dashboard, a board opens on the commonest method."""
    every = publication.scope().scores.runs
    own = set(publication.runs.index)
    rows = every.loc[[row for row, parts in every.parts.items() if own.issuperset(parts or [row])]]
    method = opening_method(rows, format)
    return replace(publication.view, format=format, methods=[method] if method else publication.view.methods)


def first_view(publication: Publication) -> View:
    return opening_view(publication, formats(publication)[0])


def costed_view(publication: Publication) -> View | None:
    """The first board on which there are costs to compare."""
    for format in formats(publication):
        opening = opening_view(publication, format)
        for view in (opening, replace(opening, methods=publication.view.methods)):
            scope = publication.board(view)
            if "cost" in frontier.offered(scope, details_of(publication.db, scope.runs.model)):
                return view
    return None


def ranking(site: Addresses, urls: Urls) -> Blocks:
    db, scope = site.publication.db, site.publication.board(urls.view)
    details, models = details_of(db, scope.runs.model), list(scope.runs.model)
    yield from _board_choices(site, urls)
    urls = replace(urls, pinned=scope.pinned)
    if urls.view.datasets == site.publication.view.datasets:
        yield frontier.views(urls, frontier.offered(scope, details))
    if versus := urls.get("versus"):
        yield from frontier.against(urls, scope, versus, models, details)
        yield from composition.common_datasets(urls, scope)
    else:
        marks = flag_badges(urls, scope, flags(db, scope.benchmark, scope.view.grader))
        yield from board.ranking(urls, scope, models, marks)
    yield corrections.board_note(urls, effect_on(db, scope))
    yield colour_key(urls, details.organisation)


def paired_methods(publication: Publication) -> pd.DataFrame:
    """The multiple-choice runs that have an open twin."""
    return publication.runs.loc[[row for row, _ in paired_runs(publication.runs)]]


def gap_view(publication: Publication) -> View:
    return replace(publication.view, methods=[default_method(paired_methods(publication))])


def format_gap(site: Addresses, urls: Urls) -> Blocks:
    db, scope = site.publication.db, scope_of(site.publication.db, urls.view)
    yield _method_choices(urls, paired_methods(site.publication))
    yield from gap.measured(urls, scope, format_gaps(db, scope))


def _board_choices(site: Addresses, urls: Urls) -> Blocks:
    publication, view, here = site.publication, urls.view, urls.here()

    def in_format(format: Any) -> str:
        """The method stays if that format has it."""
        other = replace(view, format=format) if format else opening_view(publication, None)
        if filter_runs(publication.runs, other).empty:
            other = replace(other, methods=opening_view(publication, format).methods)
        return urls.under(other).here()

    yield pills("Format", {FORMATS.get(name, "Both"): in_format(name) for name in formats(publication)}, here)
    yield _method_choices(urls, filter_runs(publication.runs, View(format=view.format)))
    if not urls.get("versus") and len(publication.datasets) > 1:
        groups = [name for columns in publication.scope().columns[1:] for name in columns.names]
        names = [*groups, *sorted(publication.datasets, key=natural_order)]
        choices = {name: urls.here(dataset=name) for name in names}
        yield pills("Dataset", _with_all("All datasets", urls.here(dataset=None), choices), here)


def _method_choices(urls: Urls, runs: pd.DataFrame) -> Any:
    if len(methods := sorted(set(runs.method), key=natural_order)) < 2:
        return None
    choices = {method: urls.here(method=method) for method in methods}
    return pills("Prompting method", _with_all("All methods", urls.here(method=""), choices), urls.here())


def _with_all(title: str, href: str, choices: dict[str, str]) -> dict[str, str]:
    """The trailing space keeps it apart from a user's name for something."""
    return {f"{title} ": href} | choices
