"""Which model is best, and how sure is that?"""

from dataclasses import replace
from functools import partial

from leaderboard.actions import starter
from leaderboard.actions.claims.finder import Finder
from leaderboard.actions.contents import details_of
from leaderboard.actions.correct.effect import effect_on
from leaderboard.actions.scope import scope_of
from leaderboard.actions.standing import among_published
from leaderboard.analysis.claims import boards
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.methods import is_outscored
from leaderboard.analysis.model_filter import ModelFilter
from leaderboard.analysis.scope import Scope
from leaderboard.auditing.report import CHECKS, REMOVING, Flags
from leaderboard.present import (
    advice,
    board,
    choices,
    composition,
    corrections,
    filters,
    frontier,
    published,
    slices,
    standing,
    trend,
)
from leaderboard.present.audit_findings import flag_badges
from leaderboard.present.choices import ALL
from leaderboard.present.layout import Bar, Blocks, Form, Note
from leaderboard.present.markup import Part, caption, link, muted, offer, tag
from leaderboard.present.page import Page
from leaderboard.present.runs import colour_key
from leaderboard.present.urls import HOME, Urls, address
from leaderboard.text import count
from leaderboard.view import FORMATS, View

_SIZES = {ALL: "Any", **{f"{size}e9": f"Up to {size}B" for size in (0.5, 1, 3, 10, 30, 100)}}
_PUBLISHED, _REAL_ANSWERS = "OSQ-bench", "CRAFT-MD"
_FIRST = (starter.BENCHMARK, _REAL_ANSWERS)  # the boards on which a newcomer is offered the others


def blocks(page: Page) -> Blocks:
    if page.get("reported") is not None:
        yield from _published(page)
        return
    bar, models = _with_model_filters(page, filters.bar(page, filters.benchmark(page)))
    yield bar
    scope, flags = on_common_datasets(filters.scope(page).board), page.flags()
    urls = _urls(page, scope)
    yield from _scores(page, scope, models, flags)
    if flags is None:
        yield Form("audit running", set(scope.stored_runs(*scope.runs.run_id).run_id))
    else:
        yield from _clean_board(urls, flags)
    yield from _published_twin(page, urls, scope)
    yield from _first_boards(page, f"benchmark:{scope.benchmark}") if scope.benchmark in _FIRST else ()
    if not page.get("versus"):
        show = partial(slices.on_board, urls, scope, models=models)
        yield from slices.breakdowns(page, scope, list(scope.runs.index), show, opens=False)


def without_text(page: Page) -> Blocks:
    yield filters.bar(page, filters.benchmark(page))
    scope = on_common_datasets(filters.scope(page).board)
    yield from _scores(page, scope, list(scope.runs.model), page.flags())


def _urls(page: Page, board: Scope) -> Urls:
    return replace(page.urls, view=replace(page.view, format=board.view.format), pinned=board.pinned)


def _scores(page: Page, scope: Scope, models: list[str], flags: Flags | None) -> Blocks:
    """The board or its chart. A site without text shows all of this."""
    urls, details = _urls(page, scope), details_of(page.db, scope.runs.model)
    measures, axes = frontier.offered(scope, details), trend.offered(scope)
    versus = choices.known(page, "this chart", "versus", [*measures, *axes])
    if axis := next((axis for axis in axes if [axis] == versus[-1:]), None):
        answer = trend.over(urls, page.db, scope, axis, models)
    elif versus:
        answer = frontier.against(urls, scope, versus[-1], models, details)
    else:
        marks = flag_badges(urls, scope, flags)
        answer = board.ranking(urls, scope, models, marks, both_formats=not page.limits.format)
    yield next(answer)  # the headline
    yield advice.starter_note(urls, page.contents.runs)
    yield frontier.views(urls, measures, axes)
    yield from answer
    yield from composition.common_datasets(urls, scope) if versus else ()
    yield corrections.board_note(urls, effect_on(page.db, scope))
    yield colour_key(urls, details.organisation[details.index.isin(models)])
    yield advice.hidden_runs(urls, scope, is_outscored(scope), "This ranking leaves out")


def _published_twin(page: Page, urls: Urls, scope: Scope) -> Blocks:
    if scope.benchmark in page.published_boards:
        see = link("See them.", address(HOME, {"reported": [scope.benchmark]}))
        yield Note(f"{published.board_title(scope.benchmark)} also has published scores.", see)
        if found := among_published(scope, page.figures):
            yield from standing.among_published(urls, found)


def _with_model_filters(page: Page, bar: Bar) -> tuple[Bar, list[str]]:
    """Add a search, and a control for each detail in which models differ. Also returns the models that they leave."""
    known = details_of(page.db, page.contents.runs_of(page.view.benchmark).model)
    search = choices.search(page, "Model name", "models", "Find models")
    owners = choices.several(page, "Organisation", "organisation", sorted(set(known.organisation.dropna())))
    weights = choices.buttons(page, "Weights", "weights", {ALL: "Any", "open": "Open", "closed": "Closed"})
    size = choices.select(page, "Parameters", "parameters", _SIZES)
    details = {"organisation": owners, "open_weights": weights, "parameters": size}
    menu = [
        choice
        for detail, choice in details.items()
        if choice.value or known[detail].nunique(dropna=False) > 1
    ]
    wanted = ModelFilter(
        search.value,
        owners.values,
        weights.value == "open" if weights.value else None,
        float(size.value) if size.value else None,
    )
    return bar.adding(search, menu=menu), wanted.among(known)


def _clean_board(urls: Urls, flags: Flags) -> Blocks:
    """The offer to leave out flagged questions and, once that is done, the choice of the checks that count."""
    if not (found := {name: len(numbers) for name, numbers in flags.spoiled.items() if numbers}):
        return
    chosen = [name for name in urls.view.flagged_by or () if name in REMOVING] or list(found)
    flagged = count(len(flags.removed_by(chosen)), "flagged question")
    why = link("See why the audit flags them.", urls.to("audit", format=None, method=None))

    def pill(name: str) -> Part:
        on = name in chosen
        others = [each for each in found if (each in chosen) != (each == name)]
        href = urls.here(flagged_by=others) if others else urls.here(flagged_by=None, unflagged=None)
        text = f"{'✓ ' * on}{CHECKS[name].title} ({found[name]:,})"
        return link(text, href, "pill stay" + " active" * on, "Keep these" if on else "Leave these out")

    if urls.view.unflagged:
        yield Note(f"This board is without the {flagged}.", why, matters=True)
        yield tag("div", "pills", caption("Checks that count:"), *map(pill, found))
    elif leave_out := offer(f"Leave out the {flagged}.", urls.here(unflagged=1), "stay"):
        yield Note(leave_out, why, matters=True)


def _first_boards(page: Page, shown: str) -> Blocks:
    """While the starter results are here: the starter board, the published board, and GPT-4's answers."""
    stored = page.contents.benchmarks
    if starter.BENCHMARK not in stored:
        return
    offers = [("Starter board", "measured here", starter.BENCHMARK, "benchmark")]
    if _PUBLISHED in page.published_boards:
        offers.append((published.board_title(_PUBLISHED), "as published", _PUBLISHED, "reported"))
    if _REAL_ANSWERS in stored:
        offers.append(("GPT-4's real answers", _REAL_ANSWERS, _REAL_ANSWERS, "benchmark"))
    pills = [
        link(
            [title, " ", muted(detail)],
            page.urls.to(HOME, **{kind: name}),
            "pill active" if shown == f"{kind}:{name}" else "pill",
        )
        for title, detail, name, kind in offers
    ]
    yield Form("first boards", tag("div", "pills", pills), None if _REAL_ANSWERS in stored else _REAL_ANSWERS)


def _published(page: Page) -> Blocks:
    """Its format and method are its own: the page's links lead to measured boards, which may have neither."""
    page.own |= {"format", "method"}
    figures, board_choice = (
        page.figures,
        choices.select(
            page,
            "Published board",
            "reported",
            {name: published.board_title(name) for name in page.published_boards},
        ),
    )
    name, bar = board_choice.value, Bar([replace(board_choice, outdates=lambda new: page.query)])
    rows = whole = boards.board(figures, name)
    if len(formats := {key: FORMATS[key] for key in ("open", "mcq") if key in set(rows.format)}) > 1:
        bar = bar.adding(format := choices.buttons(page, "Format", "format", formats))
        rows = rows[rows.format == format.value]
    if len(methods := {method: method for method in rows.method}) > 1:
        bar = bar.adding(
            method := choices.select(page, "Prompting method", "method", methods | {ALL: "All methods"})
        )
        rows = rows[rows.method == method.value] if method.value else rows
    yield bar
    stored = partial(Finder(page.db, View()).stored_run, name)
    headline, *rest = published.board(page.urls, name, rows, name in page.contents.benchmarks, stored)
    yield headline
    yield from published.about_board(name, rows, whole, name in boards.with_gaps(figures))
    if name == _PUBLISHED and name in page.contents.benchmarks:
        found = among_published(scope_of(page.db, View(name)), figures)
        yield from standing.among_published(page.urls, found) if found else ()
    yield from rest
    yield from _first_boards(page, f"reported:{name}") if name == _PUBLISHED else ()
