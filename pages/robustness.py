"""Does a score survive changes that should not matter?"""

from contextlib import suppress

import pandas as pd
import streamlit as st

from leaderboard.actions.claims.reported import figures
from leaderboard.actions.robustness.study import Study, benchmarks_with_score
from leaderboard.analysis.board import rank
from leaderboard.analysis.claims import boards
from leaderboard.analysis.robustness.aspects import METHOD, Aspect
from leaderboard.dashboard import controls, filters, welcome
from leaderboard.dashboard.page import NothingToShow, Page
from leaderboard.dashboard.shell import run_page
from leaderboard.grading.elementary.suite import TASKS
from leaderboard.present import advice, published
from leaderboard.present.markup import caption, heading, join, link, notice
from leaderboard.present.phrases import FORMATS
from leaderboard.present.robustness import overview
from leaderboard.present.robustness.task import task
from leaderboard.present.runs import labels
from leaderboard.present.tables import Row, rows_of
from leaderboard.present.units import scale_note
from leaderboard.view import run_name

MOST_MODELS = 12  # each is a column of the heatmap, and is read response by response


def show(page: Page) -> None:
    with suppress(NothingToShow):
        study = choose(page)
        if note := scale_note(study.scope, in_points=True):
            page.show(caption(note, " An answer flips when it crosses half marks."))
        if study.available and page.get("task"):
            show_task(page, study)
            return
        show_overview(page, study)
    if page.view.benchmark is None or not set(TASKS).isdisjoint(page.contents.datasets(page.view.benchmark)):
        page.show(published.lmentry_scores(boards.published(figures(page.db), "lmentry_score")))


def choose(page: Page) -> Study:
    with controls.bar():
        filters.benchmark(page, prefer=benchmarks_with_score(page.db))
        filters.choose(page, (*filters.BOARD, "model"))
    study = Study(page.db, filters.scope(page))
    if unseen := advice.ungraded(page.urls, study.scope, study.scope.runs):
        page.stop(unseen)
    if not study.available:
        look_elsewhere(page, study)
    if not page.view.models and len(ranked := rank(study.scope).model.unique()) > MOST_MODELS:
        page.show(
            caption(
                f"These are the {MOST_MODELS} most accurate of {len(ranked)} models. Choose others above."
            )
        )
        # The model that a link names is shown even if it is not among them.
        named = study.scope.runs.model[study.scope.runs.name == page.get("run")]
        return study.selecting(models=[*ranked[:MOST_MODELS], *named])
    return study


def look_elsewhere(page: Page, study: Study) -> None:
    """Open on a format and method that have cases to compare, or offer them if the address asks for others."""
    found = study.measurable()
    for format, method in found:
        if page.arrived.get("format", [format]) == [format] and page.arrived.get("method", [method]) == [
            method
        ]:
            page.go(format=format, method=method)
            st.rerun()
    if found:
        offers = [
            link(f"{FORMATS[format].lower()} runs, {method}", page.urls.here(format=format, method=method))
            for format, method in found
        ]
        page.show(notice("These have cases to compare: ", join(offers, "; "), "."))


def show_overview(page: Page, study: Study) -> None:
    scores, along, offered = study.scores(), "", {aspect.name: aspect for aspect in study.available}
    if not offered:
        page.show(overview.unmeasured(page.urls, benchmarks_with_score(page.db)))
    else:
        named = controls.known(page, "Aspect", "aspect", offered)
        aspect = offered[named[0]] if named else study.opening_aspect()
        page.set(aspect=aspect.name)
        if scores.score.notna().any():
            page.show(overview.scores(page.urls, scores, study.task_gaps()), heading("The gap on each task"))
        else:
            page.show(overview.largest_gap(study.task_gaps([aspect]), aspect))
            if aspect is not METHOD:  # whose rows pool several runs
                scores, along = study.scores([aspect]), aspect.phrase
        page.show(overview.along(page.urls, study, aspect), overview.best_templates(page.urls, study))
    show_bias(page, study)
    show_sizes(page, study.by_size(scores), along)
    page.show(advice.hidden_runs(page.urls, study.scope))
    welcome.say_if_starter(page)


def show_bias(page: Page, study: Study) -> None:
    if len(biases := study.biases()):
        about = "Does a model favour a label, whatever stands beside it? Every order of the options counts."
        page.show(heading("Selection bias", about))
        chosen = choose_run(page, biases, "Model to chart", "labels_of")
        page.show(overview.selection_bias(page.urls, biases, chosen))
        return
    shown = page.view.benchmark if page.view.format == "mcq" else None
    others = [
        name for name in page.contents.runs.query("format == 'mcq'").benchmark.unique() if name != shown
    ]
    if offers := [link(name, page.urls.to("robustness", benchmark=name, format="mcq")) for name in others]:
        page.show(
            heading(
                "Selection bias", "It needs multiple-choice runs. These have some: ", join(offers, ", "), "."
            )
        )


def show_sizes(page: Page, sizes: pd.DataFrame, along: str) -> None:
    if sizes.empty:
        cure = link("Import their details.", page.urls.to("data"))
        page.show(heading("Against model size", "No size is known for these models. ", cure))
        return
    page.show(
        heading("Against model size", "One line a family, with 95% intervals. Each model keeps its colour.")
    )
    for column, measure in zip(st.columns(3, gap="medium"), overview.SIZE_TITLES, strict=True):
        with column:
            page.show(overview.by_size(page.urls, sizes, measure, along))


def show_task(page: Page, study: Study) -> None:
    page.show(caption(link("‹ All tasks", page.urls.here(task=None, run=None, flips_page=None))))
    offered: dict[str, Aspect] = {aspect.name: aspect for aspect in study.available}
    with controls.bar():
        titles = {name: aspect.title for name, aspect in offered.items()}
        opening = None if page.get("aspect") in offered else study.opening_aspect(page.get("task")).name
        aspect = offered[controls.select(page, "Aspect", "aspect", titles, opening)]
        if (gaps := study.task_gaps([aspect])).empty:
            page.stop(notice("Not measured: under these filters, no task has two cases of this aspect."))
        gaps = gaps[gaps.task == controls.select(page, "Task", "task", sorted(set(gaps.task)), width=330)]
        run = choose_run(page, gaps, "Model", "run")
    page.show(task(page.urls, study, aspect, gaps, run))


def choose_run(page: Page, runs: pd.DataFrame, label: str, name: str) -> Row:
    """After a change of format or method, it is still the same model's run."""
    rows, chosen = {run_name(row): row for row in rows_of(runs)}, page.get(name) or ""
    if chosen not in rows and (
        same := [key for key, row in rows.items() if chosen.startswith(f"{row.model}:")]
    ):
        page.set(**{name: same[0]})
    return rows[
        controls.select(page, label, name, dict(zip(rows, labels(runs, runs), strict=False)), width=300)
    ]


run_page("robustness", show)
