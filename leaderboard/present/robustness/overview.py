"""The sections of the Robustness page."""

from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.actions.robustness.study import Study
from leaderboard.analysis.robustness.aspects import SCORED, TEMPLATE, Aspect
from leaderboard.analysis.robustness.breakdown import best_cases
from leaderboard.present import runs
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Beside, Block, Blocks, Note
from leaderboard.present.markup import (
    Markup,
    caption,
    code,
    heading,
    headline,
    join,
    link,
    notice,
    offer,
    on_screen,
    strong,
    tag,
)
from leaderboard.present.phrases import number
from leaderboard.present.robustness import figures, tables
from leaderboard.present.tables import Row, rows_of
from leaderboard.present.urls import Urls
from leaderboard.view import run_name

SIZE_TITLES = {"accuracy": "Accuracy (%)", "robustness": "Robustness", "format gap": "Format gap (points)"}
BIAS_HEADING = heading(
    "Selection bias",
    "Does a model favour a label, whatever stands beside it? Every order of the options counts.",
)


def scores(urls: Urls, rows: pd.DataFrame, gaps: pd.DataFrame) -> Blocks:
    measured = rows.dropna(subset="score")
    best = rows_of(measured)[0]
    yield headline(
        [
            strong(best.model),
            " scores highest, " if len(measured) > 1 else " scores ",
            strong(number(best.score)),
        ],
        f": an accuracy of {number(best.accuracy)}% times a robustness of {number(best.robustness)}%. ",
        f"Sampling noise alone would leave its robustness at {number(best.robustness_chance)}.",
        f" Only {best.aspects} of the four aspects could be measured." * (best.aspects < len(SCORED)),
    )
    yield Note(
        [
            "Robustness is 100 minus the largest accuracy gap between cases that should not matter. A model that is "
            "always wrong is perfectly robust, which is why the score multiplies the two.",
            on_screen(" Dotted curves join equal scores."),
        ],
    )
    draw = partial(figures.scatter, runs.labels(measured, rows), measured, runs.colours(urls, measured.model))
    yield from (Chart(draw, "Accuracy against robustness"), tables.score_table(urls, rows, gaps))


def largest_gap(gaps: pd.DataFrame, aspect: Aspect) -> Blocks:
    for worst in rows_of(gaps.sort_values("gap").tail(1)):
        marked = strong(f"{gaps.beyond_chance.sum():,} of {len(gaps):,}")
        yield headline(
            ["Along ", strong(aspect.phrase), ", ", marked, " gaps are larger than chance explains. "],
            [
                "The largest gap is ",
                strong(f"{number(worst.gap)} points"),
                f", for {worst.model} on {worst.task}.",
            ],
        )


def unmeasured(urls: Urls, scored: list[str]) -> Blocks:
    others = [
        offer(name, urls.to("robustness", benchmark=name)) for name in scored if name != urls.view.benchmark
    ]
    yield headline(
        "Robustness is ", strong("not measured"), " here: these runs ask each question in only one way."
    )
    yield notice(
        "It takes templates, perturbations, option orders, several methods or several trials. ",
        urls.to_do(
            code("leaderboard run elementary --model MODEL"), " measures all four of the score's aspects. "
        ),
        ["These benchmarks have a score: ", join(others, ", "), "."] if any(others) else None,
    )


def along(urls: Urls, study: Study, chosen: Aspect) -> Blocks:
    def pill(aspect: Aspect) -> Markup | None:
        address = urls.here(aspect=aspect.name, gaps_page=None)
        css = "pill stay" + " active" * (aspect is chosen)
        return link(aspect.title, address, css, aspect.about) if address else None

    yield tag("div", "pills", *map(pill, study.available))
    if missing := [aspect.phrase for aspect in SCORED if aspect not in study.available]:
        yield Note(f"Not measured, as these results lack them: {', '.join(missing)}.")
    if (gaps := study.task_gaps([chosen])).empty:
        yield notice(strong("Not measured."), " Under these filters, no task has two cases of this aspect.")
        return
    rows = study.scores([chosen])
    yield None if chosen in SCORED else tables.aspect_table(urls, rows, chosen)
    yield caption(
        f"{chosen.about} Each cell has the largest gap between cases, in points / the gap that chance alone "
        f"would give. {tables.BEYOND} marks a gap above chance's 95th percentile. Click one for its cases "
        "and the answers that flipped."
    )
    yield tables.heatmap(urls, gaps, rows.dropna(subset="robustness"), chosen)


def every_aspect(urls: Urls, study: Study) -> Blocks:
    """A table of the runs along each aspect, which names no case."""
    for place, aspect in enumerate(study.available, 1):
        if len(study.task_gaps([aspect])):
            yield heading(aspect.title, aspect.about)
            yield replace(tables.aspect_table(urls, study.scores([aspect]), aspect), name=f"along-{place}")


def best_templates(urls: Urls, study: Study) -> Blocks:
    if len(best := best_cases(study.entries([TEMPLATE]))):
        yield heading("Each model's best template", "By mean accuracy over the tasks.")
        yield tables.best_template_table(urls, best)


def selection_bias(urls: Urls, biases: pd.DataFrame, chosen: Row) -> Blocks:
    rows, colour = chosen.bias.labels, runs.colour(urls, chosen.model)
    cure = urls.to_do(code("leaderboard grade --grader rules"), " reads that from the replies.")
    chart = partial(Chart, subject=run_name(chosen), view=replace(urls.view, format=None, methods=None))
    picks: Block = notice("No grader has recorded which option it picked. ", cure)
    if rows.picked.notna().any():
        picks = chart(
            partial(figures.picked_and_right, rows, colour), "How often each label is picked and is right"
        )
    yield Beside(
        [
            [picks],
            [chart(partial(figures.by_position, rows, colour), "Accuracy by the right answer's position")],
        ]
    )
    yield tables.bias_table(urls, biases, chosen)


def by_size(urls: Urls, sizes: pd.DataFrame, measure: str, robustness_along: str) -> Blocks:
    if (rows := sizes[sizes.measure == measure]).empty:
        yield caption(strong(measure.capitalize()), ": not measured for these models.")
        return
    aspect = f" along {robustness_along}" if robustness_along and measure == "robustness" else ""
    about = f"{aspect} on {rows.benchmark.iloc[0]} ({rows.setting.iloc[0]})"
    yield caption(strong(measure.capitalize()), about)
    colours, title = dict(zip(rows.model, runs.colours(urls, rows.model), strict=True)), SIZE_TITLES[measure]
    draw = partial(figures.by_size, rows, colours, sorted(set(sizes.family)), title)
    yield Chart(
        draw, f"{title} against model size", measure.capitalize() + about, urls.view.for_any_benchmark()
    )
