"""Does a score survive changes that should not matter?"""

from collections.abc import Generator

import pandas as pd

from leaderboard.actions.robustness.study import Study, benchmarks_with_score
from leaderboard.analysis.board import rank
from leaderboard.analysis.claims import boards
from leaderboard.analysis.robustness.aspects import METHOD
from leaderboard.grading.elementary.suite import TASKS
from leaderboard.present import advice, choices, filters, published
from leaderboard.present.layout import Bar, Beside, Block, Blocks, Choice, Note
from leaderboard.present.markup import caption, heading, join, link, notice, offer
from leaderboard.present.page import Page, Stop, contained
from leaderboard.present.robustness import overview, tables, task
from leaderboard.present.runs import labels
from leaderboard.present.tables import Row, rows_of
from leaderboard.present.units import scale_note
from leaderboard.view import FILTERS, FORMATS, run_name

MOST_MODELS = 12  # each is a column of the heatmap, and is read response by response


def blocks(page: Page) -> Blocks:
    yield from contained(_measured(page))
    benchmark = page.view.benchmark
    is_elementary = benchmark is None or not set(TASKS).isdisjoint(page.contents.datasets(benchmark))
    if is_elementary and not page.get("task"):
        yield from published.lmentry_scores(boards.published(page.figures, "lmentry_score"))


def without_text(page: Page) -> Blocks:
    """No case is named, as its template or its tag's value may be any text of a question.

    Nor is there selection bias: from how often each label is right, a small set's gold answers could be worked out.
    """
    study = yield from _study(page)
    if not study.available:
        yield from overview.unmeasured(page.urls, _scored_benchmarks(page))
    elif (scores := study.scores()).score.notna().any():
        yield from overview.scores(page.urls, scores, study.task_gaps())
    else:
        yield from overview.largest_gap(study.task_gaps([aspect := study.opening_aspect()]), aspect)
    yield from overview.every_aspect(page.urls, study)
    yield advice.starter_note(page.urls, page.contents.runs)


def _measured(page: Page) -> Blocks:
    study = yield from _study(page)
    yield from _task(page, study) if study.available and page.get("task") else _overview(page, study)


def _study(page: Page) -> Generator[Block, None, Study]:
    """The controls, and the notes on what they chose."""
    bar, study = _open(page)
    if unseen := advice.ungraded(page.urls, study.scope, study.scope.runs):
        raise Stop(bar, unseen)
    elsewhere = [] if study.available else study.measurable()
    for format, method in elsewhere:
        if page.arrived.get("format", [format]) == [format] and page.arrived.get("method", [method]) == [
            method
        ]:
            page.set(format=format, method=method)
            (bar, study), elsewhere = _open(page), []
            break
    yield bar
    offers = [
        offer(f"{FORMATS[format].lower()} runs, {method}", page.urls.here(format=format, method=method))
        for format, method in elsewhere
    ]
    yield notice("These have cases to compare: ", join(offers, "; "), ".") if any(offers) else None
    if (
        not (page.view.models or page.urls.on_site)
        and len(ranked := rank(study.scope).model.unique()) > MOST_MODELS
    ):
        said = (
            f"These are the {MOST_MODELS} most accurate of {len(ranked)} models. Choose others under Filters."
        )
        page.narrowed.append(f"the {MOST_MODELS} most accurate of {len(ranked)} models")
        yield Note(said, matters=True)
        named = study.scope.runs.model[
            study.scope.runs.name == page.get("run")
        ]  # a link's model is always shown
        study = study.selecting(models=[*ranked[:MOST_MODELS], *named])
    if note := scale_note(study.scope, in_points=True):
        yield Note(f"{note} An answer flips when it crosses half marks.")
    return study


def _open(page: Page) -> tuple[Bar, Study]:
    bar = filters.bar(page, filters.benchmark(page, prefer=_scored_benchmarks(page)), FILTERS)
    return bar, Study(page.db, filters.scope(page), lifts_method=not page.limits.methods)


def _scored_benchmarks(page: Page) -> list[str]:
    return [name for name in benchmarks_with_score(page.db) if name in page.contents.benchmarks]


def _overview(page: Page, study: Study) -> Blocks:
    scores, along, offered = study.scores(), "", {aspect.name: aspect for aspect in study.available}
    if not offered:
        yield from overview.unmeasured(page.urls, _scored_benchmarks(page))
    else:
        named = choices.known(page, "Aspect", "aspect", offered)
        aspect = offered[named[0]] if named else study.opening_aspect()
        page.set(aspect=aspect.name)
        if scores.score.notna().any():
            yield from overview.scores(page.urls, scores, study.task_gaps())
        else:
            yield from overview.largest_gap(study.task_gaps([aspect]), aspect)
            if aspect is not METHOD:  # whose rows pool several runs
                scores, along = study.scores([aspect]), aspect.phrase
        yield heading("The gap on each task")
        yield from overview.along(page.urls, study, aspect)
        yield from overview.best_templates(page.urls, study)
    yield from _selection_bias(page, study)
    # The charts against size may borrow from another benchmark, which a site may not have.
    yield from () if page.urls.on_site else _sizes(page, study.by_size(scores), along)
    yield advice.hidden_runs(page.urls, study.scope)
    yield advice.starter_note(page.urls, page.contents.runs)


def _selection_bias(page: Page, study: Study) -> Blocks:
    if len(biases := study.biases()):
        yield overview.BIAS_HEADING
        if page.urls.on_site:
            yield tables.bias_table(page.urls, biases)
            return
        choice, run = _run(page, biases, "Model to chart", "labels_of")
        yield Bar([choice])
        yield from overview.selection_bias(page.urls, biases, run)
        return
    shown = page.view.benchmark if page.view.format == "mcq" else None
    others = [
        name for name in page.contents.runs.query("format == 'mcq'").benchmark.unique() if name != shown
    ]
    if any(
        offers := [offer(name, page.urls.to("robustness", benchmark=name, format="mcq")) for name in others]
    ):
        yield Note(["Selection bias needs multiple-choice runs. These have some: ", join(offers, ", "), "."])


def _sizes(page: Page, sizes: pd.DataFrame, along: str) -> Blocks:
    if sizes.empty:
        cure = offer("Import their details.", page.urls.to_upload())
        yield Note("No size is known for these models, so there are no charts against it.", cure)
        return
    yield heading("Against model size", "One line a family, with 95% intervals. Each model keeps its colour.")
    yield Beside([overview.by_size(page.urls, sizes, measure, along) for measure in overview.SIZE_TITLES])


def _task(page: Page, study: Study) -> Blocks:
    yield caption(link("‹ All tasks", page.urls.here(task=None, run=None, flips_page=None)))
    offered = {aspect.name: aspect for aspect in study.available}
    opening = None if page.get("aspect") in offered else study.opening_aspect(page.get("task")).name
    chosen = choices.select(
        page, "Aspect", "aspect", {name: each.title for name, each in offered.items()}, opening
    )
    aspect = offered[chosen.value]
    if (gaps := study.task_gaps([aspect])).empty:
        raise Stop(
            Bar([chosen]), notice("Not measured: under these filters, no task has two cases of this aspect.")
        )
    name = choices.select(page, "Task", "task", sorted(set(gaps.task)))
    gaps = gaps[gaps.task == name.value]
    if page.urls.on_site:  # a page for each run would make too many files
        yield from task.of_every_run(page.urls, study, aspect, gaps)
        return
    choice, run = _run(page, gaps, "Model", "run")
    yield Bar([chosen, name, choice])
    yield from task.of_run(page.urls, study, aspect, gaps, run)


def _run(page: Page, runs: pd.DataFrame, label: str, name: str) -> tuple[Choice, Row]:
    """The choice of one run. After a change of format or method, it is still the same model's."""
    rows, chosen = {run_name(row): row for row in rows_of(runs)}, page.get(name) or ""
    if chosen not in rows and (
        same := [key for key, row in rows.items() if chosen.startswith(f"{row.model}:")]
    ):
        page.set(**{name: same[0]})
    choice = choices.select(page, label, name, dict(zip(rows, labels(runs, runs), strict=False)))
    return choice, rows[choice.value]
