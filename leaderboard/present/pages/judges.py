"""Can the grader be trusted?"""

from dataclasses import replace
from typing import Any

from leaderboard.actions.judges import correction, queue
from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.actions.judges.queue import Queue
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.judges.agreement import Graders, grader_pairs
from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.present import advice, choices, filters
from leaderboard.present.choices import ALL
from leaderboard.present.judges import review, sections, tables
from leaderboard.present.layout import Bar, Blocks, Choice, Form
from leaderboard.present.markup import Markup, bullets, caption, code, link, notice
from leaderboard.present.page import Page, Stop
from leaderboard.records import REVIEW
from leaderboard.text import count
from leaderboard.view import FILTERS, FORMATS, Selection, View

_VIEWS = {"agreement": "Agreement", "disagreements": "Disagreements", "review": "Blind review"}
_ACCEPTED = {"grader": True, "reference": False}  # by `side`: whether the grader to check marked them right


def blocks(page: Page) -> Blocks:
    benchmark = filters.benchmark(page)
    has_review = page.may_write or page.get("view") == "review" or queue.queues(page.db, benchmark.value)
    views = {name: title for name, title in _VIEWS.items() if has_review or name != "review"}
    shown = replace(choices.buttons(page, "View", "view", views), outdates=lambda new: ["review"])
    if shown.value == "review":
        yield from _review(page, benchmark, shown)
        return
    # The view's grader only says which one to check first.
    yield filters.bar(page, benchmark, FILTERS).without("grader")
    scope = filters.scope(page)
    if not (pairs := grader_pairs(scope.selecting(grader=None))):
        raise Stop(_one_grader(page, scope), Bar([shown]) if "review" in shown.options else None)
    grader, reference = _pair(page, pairs)
    compared = Bar([shown, grader, reference])
    both = GraderComparison(page.db, scope, (grader.value, reference.value))
    if shown.value == "disagreements" and page.is_reviewing:
        yield _review_of(page, both)
        return
    if (totals := both.agreement()).empty:
        apart = "Under these filters, {} and {} have scored no response in common.".format(*both.pair)
        raise Stop(notice(apart), compared)
    total = next(totals.itertuples())
    yield from sections.answer(both, total)
    if shown.value == "disagreements":
        yield from _disagreements(page, both, total, compared)
        return
    yield compared
    yield from sections.agreement(page.urls, both, total)
    yield advice.hidden_runs(page.urls, scope)
    yield advice.starter_note(page.urls, page.contents.runs)


def _review(page: Page, benchmark: Choice, shown: Choice) -> Blocks:
    """A sample is drawn from whole datasets of runs. Once drawn, it has its own."""
    acting = () if page.get("sample") else Selection.__annotations__
    bar = filters.bar(page, benchmark, (*acting, "average", "grader"), opens=bool(acting)).without("grader")
    graders = {name: name for name in graders_of(page.contents.runs_of(benchmark.value)) if name != REVIEW}
    titles = {ALL: "Each run's primary grader", **graders}
    grader = choices.select(page, "Grader to check", "judge", titles, page.view.grader)
    stored = queue.queues(page.db, benchmark.value)
    if names := choices.known(page, "Sample", "sample", stored):
        yield bar.adding(shown, grader)
        yield from _sample(page, stored[names[-1]], grader.value or None)
        return
    yield bar
    yield review.invitation() if page.may_write else None
    yield Bar([shown])
    yield Form("draw sample")
    if stored:
        yield from review.samples(page.urls, stored)
    elif not page.may_write:
        yield notice("No random sample has been reviewed.")


def _sample(page: Page, progress: Queue, grader: str | None) -> Blocks:
    """A sample has its own runs and questions, so of the view only the average applies."""
    yield Form("review sample", progress)
    yield review.about(page.urls, progress)
    if found := queue.mistakes(page.db, progress, grader):
        datasets = progress.sample.datasets if progress.sample.filter.get("datasets") else ()
        view = View(page.view.benchmark, datasets, grader=grader, average=page.view.average)
        rows = correction.by_review(page.db, scope_of(page.db, view), progress)
        yield from review.estimates(page.urls, view, progress, found, rows)
    elif progress.decided:
        yield caption(grader or "The primary grader", " has scored none of those reviewed so far.")


def _pair(page: Page, pairs: list[Graders]) -> tuple[Choice, Choice]:
    """Only graders that share a run are offered together."""
    both_ways = [*pairs, *((b, a) for a, b in pairs)]
    graders = [grader for grader, _ in both_ways]
    grader = choices.select(page, "Grader to check", "judge", graders, page.view.grader, resets=["reference"])
    others = [reference for name, reference in both_ways if name == grader.value]
    return grader, choices.select(page, "Against", "reference", others)


def _one_grader(page: Page, scope: Scope) -> Markup:
    every = page.contents.runs
    twice = every[every.graders.map(len) > 1][["benchmark", "format", "method"]].drop_duplicates()
    elsewhere = [
        link(
            f"{benchmark}, {FORMATS[format].lower()}, {method}",
            page.urls.to("judges", benchmark=benchmark, format=format, method=method, dataset=None),
        )
        for benchmark, format, method in twice.to_numpy()
    ]
    sample = link("Review a random sample", page.urls.here(view="review"), "stay")
    cures = [
        [sample, " yourself, one key press a verdict."],
        ["Grade again by rules or with a judge: ", code("leaderboard grade --grader rules")],
    ]
    ways = [*page.urls.to_do(*cures), *(["See ", each] for each in elsewhere[:6])]
    said = "No run matches these filters." if scope.runs.empty else "Only one grader has marked these runs."
    return notice(said, bullets(ways) if ways else None)


def _disagreements(page: Page, both: GraderComparison, total: Any, compared: Bar) -> Blocks:
    sizes = {
        ALL: total.only_grader + total.only_reference,
        "grader": total.only_grader,
        "reference": total.only_reference,
    }
    if not sizes[ALL]:
        yield compared
        return
    titles = {
        side: f"{name} ({sizes[side]:,})" for side, name in zip(sizes, ("Either", *both.pair), strict=True)
    }
    yield compared.adding(side := choices.select(page, "Marked right by", "side", titles))
    if size := sizes[side.value]:
        yield caption(f"{count(size, 'disagreement')}. Click a reply for its evidence.")
        yield _review_of(page, both, size)
        yield tables.disagreements(page.urls, both, _ACCEPTED.get(side.value), size, page.secrets)


def _review_of(page: Page, both: GraderComparison, size: int | None = None) -> Form:
    return Form("review list", lambda: both.disputed(_ACCEPTED.get(page.urls.get("side"))), size)
