"""Do reported figures reproduce?"""

from dataclasses import replace

import pandas as pd

from leaderboard.actions.claims import causes, leads, reported, reproductions
from leaderboard.actions.claims.finder import Finder
from leaderboard.analysis.scope import graders_of
from leaderboard.present import choices, filters
from leaderboard.present.choices import ALL
from leaderboard.present.claims import sections
from leaderboard.present.layout import Bar, Blocks
from leaderboard.present.markup import caption, heading, strong
from leaderboard.present.page import Page
from leaderboard.view import FILTERS, FORMATS, View

_SWITCHES = ("unscored", "as_published")


def blocks(page: Page) -> Blocks:
    bar, finder = _controls(page)
    yield bar
    rows, doubtful = reproductions.claims(finder), leads.doubtful_leads(finder)
    yield from sections.answer(str(finder.view.benchmark), rows, doubtful, quoting=not page.secrets)
    if len(checked := rows.dropna(subset="reproduced")):
        table = sections.reproductions(page.urls, checked)
        yield from (sections.chart(page.urls, table), table)
        if not page.limits.grader:  # the causes are other graders' scores
            with page.waiting("Reading the replies again…"):
                explained = causes.with_causes(page.db, table.shown(page.urls))
            yield from sections.causes(page.urls, explained)
    yield from _leads(page, finder, doubtful)
    yield from sections.unreproduced(page.urls, rows[rows.reproduced.isna()])


def without_text(page: Page) -> Blocks:
    """Each figure beside its reproductions."""
    bar, finder = _controls(page)
    yield bar
    yield from sections.answer(str(finder.view.benchmark), rows := reproductions.claims(finder), [])
    if len(checked := rows.dropna(subset="reproduced")):
        table = sections.reproductions(page.urls, checked)
        yield from (sections.chart(page.urls, table), table)
    yield from sections.unreproduced(page.urls, rows[rows.reproduced.isna()])


def _controls(page: Page) -> tuple[Bar, Finder]:
    """Figures exist for benchmarks with no results here, so this page's choice does not follow the user."""
    filters.use(page, (*_SWITCHES, "format", "grader", *page.limits.query()))
    names, following = reported.benchmarks(known := page.claims), page.view.benchmark
    if following and following not in names and not page.arrived.get("claimed"):
        said = caption(
            "No figure has been reported for ", strong(following), ". These are another benchmark's."
        )
        page.notices.append(said)
    benchmark = choices.select(
        page, "Benchmark", "claimed", names, following, resets=["model", "a", "b", "judge"]
    )
    found = reproductions.selected(page.db, View(benchmark.value), known)
    models = choices.several(page, "Model", "model", found.model.unique())
    bar = Bar(
        [replace(benchmark, labelled=False), models],
        [filters.control(page, FILTERS[name]) for name in _SWITCHES],
    )
    view = replace(
        page.view, benchmark=benchmark.value, models=models.values, format=None, grader=page.limits.grader
    )
    if len(formats := {name: title for name, title in FORMATS.items() if name in set(found.format)}) > 1:
        bar = bar.adding(choices.buttons(page, "Format", "format", {ALL: "Both", **formats}))
        view = replace(view, format=page.view.format)
    if len(graders := graders_of(page.contents.runs_of(benchmark.value))) > 1:
        titles = {ALL: filters.COUNTED} | {name: name for name in graders}
        bar = bar.adding(menu=[grader := choices.select(page, "Grader", "judge", titles, page.view.grader)])
        view = replace(view, grader=grader.value or None)
    return bar, Finder(page.db, view, known)


def _leads(page: Page, finder: Finder, doubtful: list[pd.DataFrame]) -> Blocks:
    if len(models := leads.reported_models(finder)) < 2:
        return
    first, second = (str(doubtful[0][side].iloc[0]) for side in "ab") if doubtful else models[:2]
    a = choices.select(page, "Model", "a", models, first)
    if page.get("b") == a.value:
        page.set(b=None)
    b = choices.select(page, "Against", "b", [name for name in models if name != a.value], second)
    about = "The reported lead, the order under each shared method, and the reproduced lead."
    yield heading("One model against another", about)
    yield Bar([a, b])
    yield from sections.leads(leads.leads(finder, a.value, b.value), "These two", quoting=not page.secrets)
