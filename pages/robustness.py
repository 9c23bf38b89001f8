"""Does a score survive changes that should not matter?"""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import streamlit as st

from leaderboard.analysis import board
from leaderboard.analysis.phrases import FORMATS
from leaderboard.analysis.robustness import aspects, breakdown
from leaderboard.analysis.robustness.aspects import METHOD, SCORED, TEMPLATE, Aspect
from leaderboard.analysis.robustness.score import score_board
from leaderboard.analysis.robustness.sizes import by_size
from leaderboard.dashboard import charts, controls, filters, links, run_columns, welcome
from leaderboard.dashboard import robustness_figures as figures
from leaderboard.dashboard import robustness_sections as sections
from leaderboard.dashboard import robustness_tables as tables
from leaderboard.dashboard.colours import colour_of
from leaderboard.dashboard.markup import caption, heading, headline, join, link, notice, strong, tag
from leaderboard.dashboard.markup import show as show_markup
from leaderboard.dashboard.robustness_task import show_task
from leaderboard.dashboard.shell import NothingToShow, run_page
from leaderboard.dashboard.tables import number, rows_of
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.view import View

MOST_MODELS = 12  # each is a column of the heatmap, and is read response by response


def show(db: Database) -> None:
    with suppress(NothingToShow):
        selection = choose(db)
        offered = aspects.available(db, selection)
        if offered and st.query_params.get("task"):
            show_task(db, selection, offered)
            return
        overview(db, selection, offered)
    sections.show_reported(db)


def choose(db: Database) -> View:
    with filters.bar():
        scored = aspects.benchmarks_with_score(db)
        selection = filters.shared_filters(
            db, prefer=filters.default_benchmark(db, scored) if scored else None
        )
        models = controls.multiselect(
            "Models", "model", sorted(set(reads.runs(db, selection.benchmark).model))
        )
    selection = replace(selection, models=models)
    if other := aspects.better_format(db, selection):
        if "format" not in st.query_params:
            controls.go(format=other)
            st.rerun()
        notice(link(f"The {FORMATS[other].lower()} runs have cases to compare.", links.here(format=other)))
    if not models and len(ranked := board.rank(db, selection).model.unique()) > MOST_MODELS:
        caption(f"These are the {MOST_MODELS} most accurate of {len(ranked)} models. Choose others above.")
        return replace(selection, models=list(ranked[:MOST_MODELS]))
    return selection


def overview(db: Database, selection: View, offered: list[Aspect]) -> None:
    scores, along = score_board(db, selection), ""
    if scores.score.notna().any():
        show_scores(db, selection, scores)
        heading("The gap on each task")
        show_aspect(db, selection, offered, chosen_aspect(offered))
    elif offered:
        aspect = chosen_aspect(offered)
        say_largest(breakdown.task_gaps(db, selection, [aspect]), aspect)
        show_aspect(db, selection, offered, aspect)
        if aspect is not METHOD:  # whose rows pool several runs
            scores, along = score_board(db, selection, [aspect]), aspect.phrase
    else:
        say_unmeasured(db)
    if TEMPLATE in offered and len(best := breakdown.best_cases(db, selection)):
        heading("Each model's best template", "By mean accuracy over the tasks.")
        tables.best_template_table(db, best)
    sections.show_bias(db, selection)
    sections.show_sizes(db, by_size(db, selection, scores), along)
    filters.say_hidden(db, selection)
    welcome.say_if_starter(db, selection.benchmark)


def show_scores(db: Database, selection: View, scores: pd.DataFrame) -> None:
    measured = scores.dropna(subset="score")
    best = rows_of(measured)[0]
    headline(
        [
            strong(best.model),
            " scores highest, " if len(measured) > 1 else " scores ",
            strong(number(best.score)),
        ],
        f": an accuracy of {number(best.accuracy)}% times a robustness of {number(best.robustness)}%. ",
        f"Sampling noise alone would leave its robustness at {number(best.robustness_chance)}.",
        f" Only {best.aspects} of the four aspects could be measured." * (best.aspects < len(SCORED)),
    )
    caption(
        "Robustness is 100 minus the largest accuracy gap between cases that should not matter. A model "
        "that is always wrong is perfectly robust, which is why the score multiplies the two. Dotted "
        "curves join equal scores."
    )
    colours = [colour_of(db, model) for model in measured.model]
    made = figures.scatter(run_columns.labels(measured, scores), measured, colours)
    charts.show_chart(made, "Accuracy against robustness")
    tables.score_table(db, scores, breakdown.task_gaps(db, selection))


def chosen_aspect(offered: list[Aspect]) -> Aspect:
    asked = st.query_params.get("aspect")
    chosen = next((aspect for aspect in offered if aspect.name == asked), offered[0])
    if asked and asked != chosen.name:
        controls.gone("Aspect", asked)
    return chosen


def show_aspect(db: Database, selection: View, offered: list[Aspect], chosen: Aspect) -> None:
    def pill(aspect: Aspect) -> object:
        address = links.here(aspect=aspect.name, gaps_page=None)
        return link(aspect.title, address, "pill stay" + " active" * (aspect is chosen), aspect.about)

    show_markup(tag("div", "pills", *map(pill, offered)))
    if missing := [aspect.phrase for aspect in SCORED if aspect not in offered]:
        caption(f"Not measured, as these results lack them: {', '.join(missing)}.")
    gaps = breakdown.task_gaps(db, selection, [chosen])
    if gaps.empty:
        notice(strong("Not measured."), " Under these filters, no task has two cases of this aspect.")
        return
    runs = score_board(db, selection, [chosen])
    if chosen not in SCORED:
        tables.aspect_table(db, runs, chosen)
    caption(
        f"{chosen.about} Each cell has the largest gap between cases, in points / the gap that chance alone ",
        f"would give. {tables.BEYOND} marks a gap above chance's 95th percentile. Click one for its cases ",
        "and the answers that flipped.",
    )
    tables.heatmap(gaps, runs.dropna(subset="robustness"), chosen)


def say_largest(gaps: pd.DataFrame, aspect: Aspect) -> None:
    for worst in rows_of(gaps.sort_values("gap").tail(1)):
        marked = strong(f"{gaps.beyond_chance.sum():,} of {len(gaps):,}")
        headline(
            ["Along ", strong(aspect.phrase), ", ", marked, " gaps are larger than chance explains. "],
            ["The largest gap is ", strong(f"{number(worst.gap)} points")],
            f", for {worst.model} on {worst.task}.",
        )


def say_unmeasured(db: Database) -> None:
    scored = aspects.benchmarks_with_score(db)
    others = [link(name, links.fresh("robustness", benchmark=name)) for name in scored]
    command = tag("code", "", "leaderboard run elementary --model MODEL")
    headline("Robustness is ", strong("not measured"), " here: these runs ask each question in only one way.")
    notice(
        "It takes templates, perturbations, option orders, tags, several methods or several trials. ",
        [command, " measures all four of the score's aspects. "],
        ["These benchmarks have a score: ", join(others, ", "), "."] if others else None,
    )


run_page("robustness", show)
