"""Can the grader be trusted?"""

from typing import Any

from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.analysis.judges.agreement import Graders, grader_pairs
from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.present import advice, choices, filters
from leaderboard.present.choices import ALL
from leaderboard.present.judges import sections, tables
from leaderboard.present.layout import Bar, Blocks, Choice, Form
from leaderboard.present.markup import Markup, bullets, caption, code, link, notice
from leaderboard.present.page import Page, Stop
from leaderboard.records import REVIEW
from leaderboard.text import count
from leaderboard.view import FILTERS, FORMATS, Selection

_VIEWS = {"agreement": "Agreement", "disagreements": "Disagreements", "review": "Blind review"}


def blocks(page: Page) -> Blocks:
    benchmark, shown = filters.benchmark(page), choices.buttons(page, "View", "view", _VIEWS)
    if shown.value == "review":
        yield from _review(page, benchmark, shown)
        return
    # The view's grader only says which one to check first.
    yield filters.bar(page, benchmark, FILTERS).without("grader")
    scope = filters.scope(page)
    if not (pairs := grader_pairs(scope.selecting(grader=None))):
        raise Stop(Bar([shown]), _one_grader(page, scope))
    grader, reference = _pair(page, pairs)
    yield Bar([shown, grader, reference])
    both = GraderComparison(page.db, scope, (grader.value, reference.value))
    if (totals := both.agreement()).empty:
        raise Stop(
            notice("Under these filters, {} and {} have scored no response in common.".format(*both.pair))
        )
    total = next(totals.itertuples())
    yield from sections.answer(both, total)
    if shown.value == "disagreements":
        yield from _disagreements(page, both, total)
        return
    yield from sections.agreement(page.urls, both, total)
    yield advice.hidden_runs(page.urls, scope)
    yield advice.starter_note(page.urls, page.contents.runs)


def _review(page: Page, benchmark: Choice, shown: Choice) -> Blocks:
    """A sample is drawn from whole datasets of runs. Once drawn, it has its own."""
    acting = () if page.get("sample") else Selection.__annotations__
    yield filters.bar(page, benchmark, (*acting, "average", "grader"), opens=bool(acting)).without("grader")
    graders = {name: name for name in graders_of(page.contents.runs_of(benchmark.value)) if name != REVIEW}
    titles = {ALL: "Each run's primary grader", **graders}
    yield Bar([shown, grader := choices.select(page, "Grader to check", "judge", titles, page.view.grader)])
    yield Form("blind review", grader.value or None)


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
    ways = [
        [
            link("Review a random sample", page.urls.here(view="review"), "stay"),
            " yourself, one key press a verdict.",
        ],
        ["Grade again by rules or with a judge: ", code("leaderboard grade --grader rules")],
        *(["See ", each] for each in elsewhere[:6]),
    ]
    said = "No run matches these filters." if scope.runs.empty else "Only one grader has marked these runs."
    return notice(said, bullets(ways))


def _disagreements(page: Page, both: GraderComparison, total: Any) -> Blocks:
    sizes = {
        ALL: total.only_grader + total.only_reference,
        "grader": total.only_grader,
        "reference": total.only_reference,
    }
    if not sizes[ALL]:
        return
    titles = {
        side: f"{name} ({sizes[side]:,})" for side, name in zip(sizes, ("Either", *both.pair), strict=True)
    }
    yield Bar([side := choices.select(page, "Marked right by", "side", titles)])
    if size := sizes[side.value]:
        yield caption(
            f"{count(size, 'disagreement')}. Click a reply for its evidence, and to overrule its verdict."
        )
        yield tables.disagreements(page.urls, both, side.value == "grader" if side.value else None, size)
