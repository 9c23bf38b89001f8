"""Can the grader be trusted?"""

from typing import Any

from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.analysis.judges.agreement import Graders, grader_pairs
from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.dashboard import controls, filters, welcome
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.review_queue import show_review
from leaderboard.dashboard.shell import run_page
from leaderboard.present import advice, runs
from leaderboard.present.charts import Chart, Dots, paired_dots
from leaderboard.present.judges import sentences, tables
from leaderboard.present.layout import Beside
from leaderboard.present.markup import (
    bullets,
    caption,
    code,
    heading,
    headline,
    link,
    notice,
    term,
    tile,
    tiles,
)
from leaderboard.present.phrases import FORMATS
from leaderboard.present.tables import Table
from leaderboard.records import REVIEW
from leaderboard.text import count

FILTERS: tuple[filters.Filter, ...] = ("dataset", "tag", "format", "method", "average", "model")
VIEWS = {"agreement": "Agreement", "disagreements": "Disagreements", "review": "Blind review"}


def show(page: Page) -> None:
    reviewing = page.get("view") == "review"
    with controls.bar():
        benchmark = filters.benchmark(page)
        in_sample = reviewing and page.get("sample")
        filters.choose(
            page, FILTERS[3:4] if in_sample else ("dataset", "format", "method", "average", "model")
        )
    with (bar := controls.bar()):
        shown = controls.choice(page, "View", "view", VIEWS)
    if reviewing:
        page.show(advice.switches(page.urls, applied=()))
        graders = {name: name for name in graders_of(page.contents.runs_of(benchmark)) if name != REVIEW}
        with bar:
            titles = {ALL: "Each run's primary grader", **graders}
            grader = controls.select(page, "Grader to check", "judge", titles, page.view.grader, width=240)
        show_review(page, grader or None)
        return
    scope = filters.scope(page)
    if not (pairs := grader_pairs(scope.selecting(grader=None))):
        say_one_grader(page, scope)
        return
    with bar:
        both = GraderComparison(page.db, scope, choose_pair(page, pairs))
    if (totals := both.agreement()).empty:
        page.stop(
            notice("Under these filters, {} and {} have scored no response in common.".format(*both.pair))
        )
    total = next(totals.itertuples())
    page.show(headline(sentences.headline(total)), caption(sentences.leaning(total)))
    page.show(caption(sentences.HALF_MARKS) if both.has_partial_credit else None)
    (show_agreement if shown == "agreement" else show_disagreements)(page, both, total)


def choose_pair(page: Page, pairs: list[Graders]) -> Graders:
    """Only graders that share a run are offered together."""
    both_ways = [*pairs, *((b, a) for a, b in pairs)]
    graders, default = [grader for grader, _ in both_ways], page.view.grader
    grader = controls.select(
        page, "Grader to check", "judge", graders, default, resets=["reference"], width=240
    )
    others = [reference for name, reference in both_ways if name == grader]
    return grader, controls.select(page, "Against", "reference", others, width=240)


def say_one_grader(page: Page, scope: Scope) -> None:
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
        *(["See ", offer] for offer in elsewhere[:6]),
    ]
    found = not scope.runs.empty
    page.show(
        notice(
            "Only one grader has marked these runs." if found else "No run matches these filters.",
            bullets(ways),
        )
    )


def show_agreement(page: Page, both: GraderComparison, total: Any) -> None:
    urls, pair = page.urls, both.pair
    if REVIEW in pair:
        page.show(
            notice(
                sentences.HAND_PICKED,
                " ",
                link("The blind review gives one.", page.urls.here(view="review"), "stay"),
                tone="warn",
            )
        )
    disputes = total.only_grader + total.only_reference
    figures = tiles(
        tile("Agreement", f"{sentences.agreement_text(total)}%", "of the responses that both scored"),
        tile(term("Kappa", tables.KAPPA_HELP), sentences.kappa_text(total.kappa), "agreement beyond chance"),
        tile("Disagreements", f"{disputes:,}", "read them ›", tables.disputes_link(urls)),
    )
    page.show(Beside([figures], [tables.confusion(urls, total, pair)]))
    if REVIEW not in pair and len(ranking := both.ranking()):
        page.show(heading("How the ranking moves", sentences.moves(ranking)))
        show_shift(page, tables.ranking(urls, ranking, pair), pair, "accuracy", "Accuracy (%)")
    if REVIEW not in pair and len(gaps := both.gaps()):
        page.show(heading("How the format gap moves", sentences.gap_moves(gaps)))
        show_shift(page, tables.gaps(urls, gaps, pair), pair, "gap", "Gap (points)")
    for by in ("model", "dataset"):
        if len(rows := both.agreement([by])) > 1 or by == "model":
            page.show(heading(f"Agreement by {by}"), tables.breakdown(urls, rows, by, pair))
    page.show(advice.hidden_runs(urls, both.scope))
    welcome.say_if_starter(page)


def show_shift(page: Page, table: Table, pair: Graders, measure: str, axis: str) -> None:
    rows = table.shown(page.urls)
    dots = Dots(pair[1], rows[f"reference_{measure}"]), Dots(pair[0], rows[f"grader_{measure}"])
    made = paired_dots(runs.labels(rows, table.frame), runs.colours(page.urls, rows.model), *dots, axis)
    page.show(Beside([Chart(made, f"{axis} under each grader")], [table]))


def show_disagreements(page: Page, both: GraderComparison, total: Any) -> None:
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
    if size := sizes[side := controls.select(page, "Marked right by", "side", titles, width=300)]:
        page.show(
            caption(
                f"{count(size, 'disagreement')}. Click a reply for its evidence, and to overrule its verdict."
            )
        )
        page.show(tables.disagreements(page.urls, both, side == "grader" if side else None, size))


run_page("judges", show)
