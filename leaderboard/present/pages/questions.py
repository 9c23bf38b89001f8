"""Why was this answer marked as it was?"""

from dataclasses import replace
from typing import Any

from leaderboard.actions.browsing.evidence import Wanted, evidence
from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.correct.changes import correction_of
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.present import advice, choices, corrections, filters
from leaderboard.present.choices import ALL
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.layout import Bar, Blocks, Choice, Form
from leaderboard.present.markup import caption, link, notice, strong
from leaderboard.present.page import Page, Stop
from leaderboard.present.questions import listing, response
from leaderboard.present.runs import titles_of
from leaderboard.present.urls import PAGES
from leaderboard.text import preview
from leaderboard.view import FILTERS

_PLAIN_OUTCOMES = {"right": "Right", "wrong": "Wrong", "mixed": "Mixed over trials"}
_DISAGREEMENTS = {"graders": "Graders disagree", "models": "Models disagree"}
_SUBSET = ("aspect", "task", "case", "picked")  # part of a run's responses, as Robustness names it


def blocks(page: Page) -> Blocks:
    return _questions(page) if page.get("question") is None else _response(page)


def _questions(page: Page) -> Blocks:
    benchmark = filters.benchmark(page, prefer=page.contents.benchmarks_with(page.query.get("model", ())))
    bar = filters.bar(page, benchmark, FILTERS, opens=False)
    rows, runs = filters.board_rows(page), page.contents.runs_of(benchmark.value)
    # A link from a score names its run, or its pair. That stands in for the filters that would choose runs.
    if chosen := _runs(page, titles_of(rows)):
        bar = bar.without("format", "method", "model", "label").adding(*chosen)
    focus = [choice.value for choice in chosen if choice.value]
    narrowing = _question_filters(page, bool(paired_runs(rows[rows.name.isin(focus)] if focus[1:] else runs)))
    yield bar
    yield Bar(narrowing)
    scope = filters.scope(page)
    wanted: dict[str, Any] = {choice.name: choice.value for choice in narrowing if choice.value}
    found = Listing(page.db, scope, QuestionFilter(**wanted), scope.rows_named(*focus))
    is_subset = len(focus) == 1 and (page.get("case") or page.get("picked"))
    yield from _subset(page, found) if is_subset else listing.questions(page.urls, found)


def _runs(page: Page, titles: dict[str, str]) -> list[Choice]:
    if not choices.known(page, "Run", "of", titles):
        return []
    run = choices.select(page, "Run", "of", {ALL: "Any run", **titles}, resets=_SUBSET)
    if not page.get("against"):
        return [run]
    return [run, choices.select(page, "Against", "against", {ALL: "No other run", **titles})]


def _question_filters(page: Page, has_pairs: bool) -> list[Choice]:
    outcomes = _PLAIN_OUTCOMES | {key: title for key, (title, _) in OUTCOMES.items() if has_pairs}
    deciding = "For any selected run. Across formats, most trials decide."
    replies = "With a model or a run chosen, its replies too."
    return [
        choices.select(page, "Outcome", "outcome", {ALL: "Any"} | outcomes, help=deciding),
        choices.select(page, "Status", "status", {ALL: "Any"} | listing.STATUS_FILTERS),
        choices.select(page, "Disagreement", "disagree", {ALL: "Any"} | _DISAGREEMENTS),
        choices.search(page, "Search", "search", "Question, gold answer or id", replies),
    ]


def _subset(page: Page, whole: Listing) -> Blocks:
    """The responses that a link from the Robustness page counts."""
    urls, study = page.urls, Study(page.db, whole.scope.apart)
    aspect, task, case, label = map(urls.get, _SUBSET)
    yield caption(link("Show all of this run's questions.", urls.here(**dict.fromkeys(_SUBSET)), "stay"))
    if not (found := whole.of_pick(label) if label else whole.of_case(study.named(aspect), task, case)):
        yield notice(
            f"Under these filters, this run has no response for “{preview(label or case)}”.", tone="warn"
        )
        return
    bias = study.bias(whole.scope.scores.runs.run_id[whole.focus[0]]) if label else None
    said = listing.pick_sentence(found, label, bias) if bias else listing.case_sentence(found, task, case)
    yield from listing.questions(urls, found, said)


def _response(page: Page) -> Blocks:
    if not (known := page.contents.benchmarks):
        raise Stop(advice.no_results(page.urls))
    if (benchmark := page.get("benchmark") or page.contents.latest(known)) not in known:
        others = link("See what is.", page.urls.to("data", benchmark=None))
        raise Stop(
            notice("The link names the benchmark ", strong(benchmark), ", which is not here. ", others)
        )
    # A response is the same whichever questions count. Only these two change its verdict.
    menu = filters.bar(page, filters.benchmark(page), FILTERS, opens=False).menu
    urls = page.urls
    origin, back = urls.back()
    yield caption(link(f"‹ Back to {'the questions' if origin == page.name else PAGES[origin].title}", back))
    yield filters.chips(urls, [choice for choice in menu if choice.name in ("grader", "as_published")])
    which = urls.get("variant"), urls.whole_number("trial"), urls.whole_number("attempt")
    wanted = Wanted(
        urls.get("question"),
        page.get("in"),
        urls.whole_number("no", -1),
        urls.get("run"),
        which if any(which) else None,
    )
    scope = scope_of(page.db, replace(page.view, shared=False, unflagged=False, kept=False, tags=()))
    if (found := evidence(page.db, scope, wanted)) is None:
        gone = f", which is not in {benchmark}. It may have been removed."
        raise Stop(
            notice("The link names the question ", strong(preview(wanted.question_id)), gone, tone="warn")
        )
    if page.secrets:
        found = found.showing(page.secrets.response(found.response))
    if not found.as_wanted:
        gone = " that is not here. Another is shown."
        yield notice("The link names a response of ", strong(preview(wanted.run)), gone, tone="warn")
    if correction := correction_of(page.db, found.response.id or 0)[1]:
        yield corrections.standing(correction)
    yield from response.in_full(urls, found)
    yield Form("override", found.response, found.counted)
    yield Form("correct question", found.response)
    yield from response.side_by_side(urls, found)
