"""Why was this answer marked as it was?"""

from dataclasses import replace
from typing import Any

import numpy as np

from leaderboard.actions import reviews
from leaderboard.actions.browsing.evidence import Named, Wanted, evidence
from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.browsing.trials import trials_of
from leaderboard.actions.correct.effect import changes_of
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import whole_scope
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.question_list import QuestionFilter, with_status
from leaderboard.analysis.trials import OUTCOMES as TRIAL_OUTCOMES
from leaderboard.present import advice, agents, choices, corrections, filters
from leaderboard.present.choices import ALL
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.layout import Bar, Blocks, Choice, Form, Note
from leaderboard.present.markup import Part, caption, link, notice, strong
from leaderboard.present.page import Page, Stop
from leaderboard.present.questions import answers, cards, listing, response
from leaderboard.present.runs import titles_of
from leaderboard.present.urls import PAGES, Urls
from leaderboard.text import preview
from leaderboard.view import FILTERS, View

_SUBSET = ("aspect", "task", "case", "picked")  # part of a run's responses, as Robustness names it


def blocks(page: Page) -> Blocks:
    return _questions(page) if page.get("question") is None else _response(page)


def _questions(page: Page) -> Blocks:
    benchmark = filters.benchmark(page, prefer=page.contents.benchmarks_with(page.query.get("model", ())))
    bar = filters.bar(page, benchmark, FILTERS, opens=False)
    rows, runs = filters.board_rows(page), page.contents.runs_of(benchmark.value)
    # A link from a score names its run, or its pair. That stands in for the filters that would choose runs.
    if chosen := _runs(page, titles_of(rows)):
        bar = bar.without("format", "method", "model", "label").adding(
            *(replace(each, labelled=False) for each in chosen)
        )
    focus = [choice.value for choice in chosen if choice.value]
    narrowing = _question_filters(page, bool(paired_runs(rows[rows.name.isin(focus)] if focus[1:] else runs)))
    replies = "Agents' transcripts too; and with a model or a run chosen, its replies."
    search = choices.search(page, "Search", "search", "Question, gold or id", replies)
    models = [choice for choice in bar.row if choice.name == "model"]
    bar = bar.without("model").adding(menu=[*narrowing, *models])
    yield bar.adding(menu=[search]) if chosen[1:] else bar.adding(search)  # two runs' names fill the row
    scope = filters.scope(page)
    wanted: dict[str, Any] = {choice.name: choice.value for choice in (*narrowing, search) if choice.value}
    found, said = Listing(page.db, scope, QuestionFilter(**wanted), scope.rows_named(*focus)), None
    found = replace(found, public=page.secrets.text) if page.secrets else found
    if len(focus) == 1 and (page.get("case") or page.get("picked")):
        yield caption(
            link("Show all of this run's questions.", page.urls.here(**dict.fromkeys(_SUBSET)), "stay")
        )
        found, said = _subset(page, found)
    size = len(found.responses) if found.is_of_responses else None
    review = Form("review list", lambda: found.responses.response_id, size)
    if page.is_reviewing:
        yield review
    else:
        public = page.secrets.verdict if page.secrets else lambda verdict: verdict
        yield from listing.questions(page.urls, found, said, review, public)


def _runs(page: Page, titles: dict[str, str]) -> list[Choice]:
    if not choices.known(page, "Run", "of", titles):
        return []
    run = choices.select(page, "Run", "of", {ALL: "Any run", **titles}, resets=_SUBSET)
    if not page.get("against"):
        return [run]
    return [run, choices.select(page, "Against", "against", {ALL: "No other run", **titles})]


def _question_filters(page: Page, has_pairs: bool) -> list[Choice]:
    """Each offers only what some response of the benchmark could match, and what the address asks for."""
    whole = whole_scope(page.db, View(page.view.benchmark, grader=page.view.grader))
    scores = whole.scores
    rows, across = scores.runs.index.to_numpy(), {key: title for key, (title, _) in OUTCOMES.items()}
    possible = {
        **dict.fromkeys(across, has_pairs),
        **{status: with_status(scores.totals, status, rows).any() for status in listing.STATUS_FILTERS},
        "mixed": not scores.is_binary(rows, np.arange(len(scores.datasets))).all(),
        "graders": scores.totals["disputed"].any(),
        "models": scores.runs.model.nunique() > 1,
    }

    def choice(label: str, name: str, titles: dict[str, str], help: str | None = None) -> Choice:
        offered = {key: titles[key] for key in titles if possible.get(key, True) or page.get(name) == key}
        return choices.select(page, label, name, {ALL: "Any"} | offered, help=help)

    deciding = "For any selected run. Across formats, most trials decide."
    made = [
        choice("Outcome", "outcome", listing.PLAIN_OUTCOMES | across, deciding),
        choice("Status", "status", listing.STATUS_FILTERS),
        choice("Disagreement", "disagree", listing.DISAGREEMENTS),
    ]
    if len(trials := trials_of(page.db, whole, rows)):
        # Under other filters a trial can end otherwise, so what the address asks for is offered too.
        asked = [each for each in page.query.get("ending", ()) if each.partition(":")[0] in TRIAL_OUTCOMES]
        endings = sorted({*trials.outcome, *trials.ending, *asked})
        made += [
            choice("How the trial ended", "ending", {each: agents.ending_title(each) for each in endings}),
            choice("Where the search matches", "within", agents.WITHIN),
        ]
    return [each for each in made if len(each.options) > 1]


def _subset(page: Page, whole: Listing) -> tuple[Listing, Part]:
    """The responses that a link from the Robustness page counts, and the sentence that says what they are."""
    study = Study(page.db, whole.scope.apart)
    aspect, task, case, label = map(page.urls.get, _SUBSET)
    if not (found := whole.of_pick(label) if label else whole.of_case(study.named(aspect), task, case)):
        none = f"Under these filters, this run has no response for “{preview(label or case)}”."
        raise Stop(notice(none, tone="warn"))
    bias = study.bias(whole.scope.scores.runs.run_id[whole.focus[0]]) if label else None
    return found, listing.pick_sentence(found, label, bias) if bias else listing.case_sentence(
        found, task, case
    )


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
    way_back = link(f"‹ Back to {'the questions' if origin == page.name else PAGES[origin].title}", back)
    acting = Bar([], [choice for choice in menu if choice.name in ("grader", "as_published")])
    yield filters.chips(urls, acting)
    named = _named(urls, "run", ""), _named(urls, "beside", "beside_")
    wanted = Wanted(urls.get("question"), page.get("in"), urls.whole_number("no", -1), *named)
    scope = scope_of(page.db, replace(page.view, shared=False, unflagged=False, kept=False, tags=()))
    if (found := evidence(page.db, scope, wanted)) is None:
        gone = f", which is not in {benchmark}. It may have been removed."
        raise Stop(
            notice("The link names the question ", strong(preview(wanted.question_id)), gone, tone="warn"),
            caption(way_back),
        )
    if page.secrets:
        found = replace(found, shown=list(map(page.secrets.response, found.shown)))
    for run in found.gone:
        gone = " that is not here." + " Another is shown." * (run == wanted.response.run)
        yield Note(["The link names a response of ", strong(preview(run)), gone], matters=True)
    yield from map(corrections.standing, changes_of(page.db, found.response)[1])
    yield from response.opening(urls, found, way_back, filters.words(acting))
    yield Form("review response", found.response, bool(found.shown[1:]))
    yield from response.in_full(urls, found)
    if (history := reviews.history(found.response)).entries:
        yield cards.review_history(history)
    yield from answers.every_answer(urls, found)
    yield Form("correct question", found.response)


def _named(urls: Urls, run: str, prefix: str) -> Named:
    """The response that the address names with this parameter for its run, and this prefix for the rest."""
    numbers = urls.whole_number(f"{prefix}trial"), urls.whole_number(f"{prefix}attempt")
    return Named(urls.get(run), (urls.get(f"{prefix}variant"), *numbers))
