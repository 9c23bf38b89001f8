"""Can the grader be trusted?"""

from collections.abc import Generator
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
from leaderboard.present.layout import Bar, Block, Blocks, Choice, Form, Section
from leaderboard.present.markup import Markup, bullets, caption, code, join, link, notice
from leaderboard.present.page import Page, Stop
from leaderboard.records import REVIEW
from leaderboard.text import count
from leaderboard.view import FILTERS, FORMATS, Selection, View

_VIEWS = {"agreement": "Agreement", "disagreements": "Disagreements", "review": "Blind review"}
_ACCEPTED = {"grader": True, "reference": False}  # by `side`: whether the grader to check marked them right
_ON_SITE = 2_000  # disagreements in one file, which its models share


def blocks(page: Page) -> Blocks:
    benchmark = filters.benchmark(page)
    has_review = page.may_write or page.get("view") == "review" or page.samples
    views = {name: title for name, title in _VIEWS.items() if has_review or name != "review"}
    shown = replace(choices.buttons(page, "View", "view", views), outdates=lambda new: ["review"])
    if shown.value == "review":
        yield from _review(page, benchmark, shown)
        return
    both, compared = yield from _graders(page, benchmark, shown)
    if shown.value != "disagreements":
        yield from _agreement(page, both, compared)
    elif page.is_reviewing:
        yield _review_of(page, both)
    else:
        yield from sections.answer(both, total := _total(both, compared))
        yield from _disagreements(page, both, total, compared)


def without_text(page: Page) -> Blocks:
    yield from _agreement(page, *(yield from _graders(page, filters.benchmark(page))))


def _graders(
    page: Page, benchmark: Choice, *views: Choice
) -> Generator[Block, None, tuple[GraderComparison, Bar]]:
    """The filters' controls. Returns the two graders, and the controls that choose them and one of the views."""
    # The view's grader only says which one to check first.
    yield filters.bar(page, benchmark, FILTERS).without("grader")
    scope = filters.scope(page)
    if not (pairs := grader_pairs(scope.selecting(grader=None))):
        raise Stop(_one_grader(page, scope), *(Bar([each]) for each in views if "review" in each.options))
    grader, reference = _pair(page, pairs)
    return GraderComparison(page.db, scope, (grader.value, reference.value)), Bar([*views, grader, reference])


def _total(both: GraderComparison, compared: Bar) -> Any:
    if (totals := both.agreement()).empty:
        apart = "Under these filters, {} and {} have scored no response in common.".format(*both.pair)
        raise Stop(notice(apart), compared)
    return next(totals.itertuples())


def _agreement(page: Page, both: GraderComparison, compared: Bar) -> Blocks:
    """A site without text shows all of this."""
    yield from sections.answer(both, total := _total(both, compared))
    yield compared
    yield from sections.agreement(page.urls, both, total, both_formats=not page.limits.format)
    yield advice.hidden_runs(page.urls, both.scope)
    yield advice.starter_note(page.urls, page.contents.runs)


def _review(page: Page, benchmark: Choice, shown: Choice) -> Blocks:
    """A sample is drawn from whole datasets of runs. Once drawn, it has its own."""
    acting = () if page.get("sample") else Selection.__annotations__
    bar = filters.bar(page, benchmark, (*acting, "average", "grader"), opens=bool(acting)).without("grader")
    graders = {name: name for name in graders_of(page.contents.runs_of(benchmark.value)) if name != REVIEW}
    titles = {ALL: "Each run's primary grader", **graders}
    grader = choices.select(page, "Grader to check", "judge", titles, page.view.grader)
    stored = page.samples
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
        if page.urls.on_site:  # a list for each model would repeat every row
            yield from _by_model(page, both, side.value)
        else:
            yield tables.disagreements(page.urls, both, _ACCEPTED.get(side.value), size, page.secrets)


def _by_model(page: Page, both: GraderComparison, side: str) -> Blocks:
    """The responses that only one side marked right, in a section for each model."""
    sizes = both.counts.groupby("model")[f"only_{side}"].sum().loc[lambda found: found > 0]
    for model, size in sizes.items():
        own = replace(both, scope=both.scope.selecting(models=[model]))
        table = tables.disagreements(page.urls, own, _ACCEPTED[side], size, page.secrets)
        shown = replace(table, size=max(table.size, _ON_SITE // len(sizes)))
        yield Section(str(model), join([model, count(size, "disagreement")], " · "), [shown])


def _review_of(page: Page, both: GraderComparison, size: int | None = None) -> Form:
    return Form("review list", lambda: both.disputed(_ACCEPTED.get(page.urls.get("side"))), size)
