"""Why was this answer marked as it was?"""

from dataclasses import replace
from typing import Any

from leaderboard.actions.browsing.evidence import Wanted, evidence
from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import whole_scope
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.dashboard import controls, correcting, filters
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.review import override_form
from leaderboard.dashboard.shell import run_page
from leaderboard.present import advice
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.markup import Part, caption, link, notice, strong
from leaderboard.present.questions import listing, response
from leaderboard.present.runs import titles_of
from leaderboard.present.urls import PAGES
from leaderboard.text import preview
from leaderboard.view import View

PLAIN_OUTCOMES = {"right": "Right", "wrong": "Wrong", "mixed": "Mixed over trials"}
DISAGREEMENTS = {"graders": "Graders disagree", "models": "Models disagree"}
SUBSET = (
    "aspect",
    "task",
    "case",
    "picked",
)  # a part of one run's responses, as the Robustness page names it


def show(page: Page) -> None:
    page.own.clear()
    if page.get("question") is not None:
        show_response(page)
        return
    with controls.bar():
        homes = page.contents.benchmarks_with(page.view.models or ())
        runs = page.contents.runs_of(filters.benchmark(page, prefer=homes))
        rows = whole_scope(page.db, View(page.view.benchmark), joined=True).scores.runs
        focus = choose_runs(page, titles_of(rows))
        if runs.label.any() and not focus:
            controls.select(
                page, "Label", "label", {name: name or "Any" for name in sorted({ALL, *runs.label})}
            )
    with controls.bar():
        wanted = question_filter(page, bool(paired_runs(rows[rows.name.isin(focus)] if focus[1:] else runs)))
    scope = filters.scope(page)
    found = Listing(page.db, scope, wanted, scope.rows_named(*focus))
    page.show(listing.questions(page.urls, *subset(page, found)))


def choose_runs(page: Page, titles: dict[str, str]) -> list[str]:
    """A link from a score names its run, or its pair. That stands in for the filters that would choose runs."""
    if not controls.known(page, "Run", "of", titles):
        filters.choose(page, (*filters.BOARD, "model"), open_on_all=True)
        return []
    filters.choose(page, ("dataset", "tag", "grader", "average"))
    run = controls.select(page, "Run", "of", {ALL: "Any run", **titles}, resets=SUBSET, width=330)
    if not page.get("against"):
        return [run]
    other = controls.select(page, "Against", "against", {ALL: "No other run", **titles}, width=330)
    return [run, other] if other else [run]


def question_filter(page: Page, has_pairs: bool) -> QuestionFilter:
    def pick(label: str, name: str, titles: dict[str, str], help: str | None = None) -> Any:
        return controls.select(page, label, name, {ALL: "Any"} | titles, width=170, help=help) or None

    paired = {key: title for key, (title, _) in OUTCOMES.items() if has_pairs}
    about = "With a model or a run chosen, its replies too."
    return QuestionFilter(
        pick(
            "Outcome",
            "outcome",
            PLAIN_OUTCOMES | paired,
            "For any selected run. Across formats, most trials decide.",
        ),
        pick("Status", "status", listing.STATUS_FILTERS),
        pick("Disagreement", "disagree", DISAGREEMENTS),
        controls.search(
            page, "Search", "search", width=300, placeholder="Question, gold answer or id", help=about
        ),
    )


def subset(page: Page, whole: Listing) -> tuple[Listing, Part]:
    """The responses that a link from the Robustness page counts, and the sentence that describes them."""
    urls, study = page.urls, Study(page.db, whole.scope.apart)
    aspect, task, case, label = map(urls.get, SUBSET)
    if len(whole.focus) != 1 or not (case or label):
        return whole, None
    page.show(caption(link("Show all of this run's questions.", urls.here(**dict.fromkeys(SUBSET)), "stay")))
    if not (found := whole.of_pick(label) if label else whole.of_case(study.named(aspect), task, case)):
        page.stop(
            notice(
                f"Under these filters, this run has no response for “{preview(label or case)}”.", tone="warn"
            )
        )
    bias = study.bias(whole.scope.scores.runs.run_id[whole.focus[0]]) if label else None
    return found, listing.pick_sentence(found, label, bias) if bias else listing.case_sentence(
        found, task, case
    )


def show_response(page: Page) -> None:
    if not (known := page.contents.benchmarks):
        page.stop(advice.no_results(page.urls))
    page.set(benchmark=(benchmark := page.get("benchmark") or page.contents.latest(known)))
    if benchmark not in known:
        others = link("See what is.", page.urls.to("data", benchmark=None))
        page.stop(notice("The link names the benchmark ", strong(benchmark), ", which is not here. ", others))
    filters.choose(page, ())
    urls = page.urls
    origin, back = urls.back()
    page.show(
        caption(link(f"‹ Back to {'the questions' if origin == page.name else PAGES[origin].title}", back))
    )
    which = urls.get("variant"), urls.whole_number("trial"), urls.whole_number("attempt")
    wanted = Wanted(
        urls.get("question"),
        page.get("in"),
        urls.whole_number("no", -1),
        urls.get("run"),
        which if any(which) else None,
    )
    # A response is the same whichever questions count, so this need not wait for the audit.
    scope = scope_of(page.db, replace(page.view, shared=False, unflagged=False, kept=False, tags=()))
    if (found := evidence(page.db, scope, wanted)) is None:
        gone = f", which is not in {benchmark}. It may have been removed."
        page.stop(
            notice("The link names the question ", strong(preview(wanted.question_id)), gone, tone="warn")
        )
    if page.secrets:
        found = found.showing(page.secrets.response(found.response))
    if not found.as_wanted:
        gone = " that is not here. Another is shown."
        page.show(notice("The link names a response of ", strong(preview(wanted.run)), gone, tone="warn"))
    correcting.say_corrected(page, found.response)
    page.show(response.in_full(urls, found))
    override_form(page, found.response, found.counted)
    correcting.question_form(page, found.response)
    page.show(response.side_by_side(urls, found))


run_page("questions", show)
