"""The Format gap page."""

from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.actions.gap import Gaps
from leaderboard.analysis import gap
from leaderboard.analysis.scope import Scope
from leaderboard.present import advice, caveats, gap_figures, grading, runs
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Beside, Blocks, Note
from leaderboard.present.markup import (
    Markup,
    Part,
    badge,
    heading,
    headline,
    join,
    notice,
    offer,
    on_screen,
    say,
)
from leaderboard.present.phrases import number
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import Urls
from leaderboard.text import count
from leaderboard.view import FORMATS


def measured(urls: Urls, scope: Scope, gaps: Gaps) -> Blocks:
    if (found := gaps.rows).empty:
        yield _why_none(urls, scope)
        return
    unsettled = grading.gap_range_sentence(scope.selecting(format=None), gaps.telling)
    yield headline(_summary(gaps) + unsettled + _standing_alone(gaps))
    yield grading.gap_note(urls) if unsettled else None
    yield Note(habits(gaps), matters=True) if gaps.habits else None
    yield Note(note, matters=True) if (note := _unscored(gaps, scope.scores.unscored)) else None
    yield Note(
        "A gap is expected: choices let a model guess, and rule answers out. Part of it can be the grader's, as an "
        "open answer is harder to mark than a letter.",
        offer("See how it moves with the grader.", urls.to("judges", format="open")),
    )
    table = Table("gap", found, _columns(urls, gaps))
    rows = table.shown(urls)
    labels, colours = runs.labels(rows, found), runs.colours(urls, rows.model)
    yield Note(note) if (note := scale_note(scope.selecting(format=None))) else None
    chart = partial(Chart, subject=table.part(urls), view=replace(urls.view, format=None))
    yield chart(
        partial(gap_figures.dumbbell, labels, rows, colours, Units.of(found)),
        "Each model's score in both formats",
    )
    yield table
    moved = int((found.mcq_place != found.open_place).sum())
    outcomes = chart(partial(gap_figures.outcomes, labels, rows), "The four outcomes")
    places = chart(
        partial(gap_figures.rank_changes, labels, rows, colours), "Places with choices and without"
    )
    about = "For one trial in each format, on the same question."
    if Units.within(scope.selecting(format=None)).graded:
        about += (
            " Partial credit counts as that chance of being right: half marks are half right and half wrong."
        )
    yield Beside(
        [
            [heading("The four outcomes", about), outcomes],
            [
                heading("How the ranks change", f"{moved} of {len(found)} change place, by score alone."),
                places,
            ],
        ],
        (3, 2),
    )
    yield from _heatmap(urls, scope, found)
    yield advice.hidden_runs(urls, scope.selecting(format=None))


def _summary(gaps: Gaps) -> Markup:
    rows, kind = gaps.telling, "model" if gaps.rows.model.is_unique else "run"
    who = f"the mean of {count(len(rows), kind)}" if len(rows) > 1 else rows.model.iloc[0]
    points, guessing, better = rows.gap.mean(), rows.guessing.mean(), int((rows.gap < 0).sum())
    verb, noun = ("falls", "drop") if points >= 0 else ("rises", "rise")
    units = Units.of(rows)
    if units.scale.span < 0:
        verb = "worsens" if points >= 0 else "improves"
    said = say("Without the choices, {} {} by **{} points**", who, verb, units.points(points))
    if pd.notna(gaps.relative):
        said += say(", a relative {} of **{}%**", noun, number(abs(gaps.relative)))
    if pd.notna(guessing):
        said += f". Blind guessing would explain a drop of {units.points(guessing)} points"
    if points >= 0 and better:
        said += f". {better} of the {len(rows)} scored higher without them"
    return said + "."


def _standing_alone(gaps: Gaps) -> Part:
    """The gap without the questions that cannot be answered in the open format, where some were asked in it."""
    if not gaps.needing_choices or pd.isna(gaps.without_those):
        return None
    return say(
        " Leaving out the {} that {} choices, such as “Which of the following…?”, the gap is **{} points**.",
        count(gaps.needing_choices, "question"),
        "seems to need its" if gaps.needing_choices == 1 else "seem to need their",
        Units.of(gaps.telling).apart.number(gaps.without_those),
    )


def _unscored(gaps: Gaps, counted_as: str) -> str:
    mcq, open = gaps.rows.unscored_mcq.sum(), gaps.rows.unscored_open.sum()
    fate = caveats.FATES[counted_as]
    said = f"Failed calls and unjudged responses {fate}: {mcq:,} with the choices, and {open:,} without."
    return said if mcq or open else ""


def habits(gaps: Gaps) -> Markup:
    """The warning about the runs that keep to one letter."""
    every, names = gaps.rows, dict(zip(gaps.rows.mcq_run, runs.labels(gaps.rows, gaps.rows), strict=True))
    habit = "**{}** answers {} to {}% of the questions"
    said = join((say(habit, names[run], h.option, round(h.picked)) for run, h in gaps.habits.items()), "; ")
    said += ". A model that keeps to one letter scores near chance whatever it knows, so its gap can be "
    said += "negative and does not measure what the choices are worth."
    if len(gaps.telling) < len(every):
        said += " The mean above leaves such models out; "
        said += f"that of all {len(every)} is {Units.of(every).apart.number(every.gap.mean())} points."
    return said


def _why_none(urls: Urls, scope: Scope) -> Markup:
    """Each cure that is offered is one that gives a gap."""
    pairs = gap.paired_runs(scope.selecting(format=None).runs)
    for side, title in enumerate(FORMATS.values()):
        twins = scope.scores.runs.loc[[pair[side] for pair in pairs]]
        what = f"the {title.lower()} runs, and a gap needs both formats"
        if unseen := advice.ungraded(urls, scope, twins, what):
            return unseen
    offers = []
    for method in gap.gap(scope.selecting(datasets=(), methods=())).method.unique():
        cure = "all datasets" if method in (scope.view.methods or ()) else method
        offers.append(offer(f"Try {cure}.", urls.here(method=method, dataset=None)))
    return notice("Under these filters, no model has a question scored in both formats. ", join(offers, " "))


def _questions(urls: Urls, row: Row, dataset: str | None = None, outcome: str | None = "only_mcq") -> str:
    datasets = [dataset] if dataset else urls.view.datasets
    return urls.questions(Row(row, format="mcq"), Row(row, format="open"), dataset=datasets, outcome=outcome)


def _columns(urls: Urls, gaps: Gaps) -> list[Column]:
    def habit(row: Row) -> Part:
        found = gaps.habits.get(row.mcq_run)
        return None if found is None else badge(f"mostly answers {found.option}", "warn")

    def outcome(key: str, title: str) -> Column:
        return Column(key, title, unit="%", href=partial(_questions, urls, outcome=key), optional=True)

    units = Units.of(gaps.rows)
    paired = "Multiple choice minus open, on the questions scored in both, over its 95% interval."
    guessing = "The gap that a blind pick would give, on each question missed in the open format."
    return [
        runs.model_column(urls, gaps.rows, habit),
        *(
            Column(
                name,
                units.heading(title),
                href=partial(_questions, urls, outcome=None),
                units=lambda row: units,
            )
            for name, title in FORMATS.items()
        ),
        Column(
            "gap",
            units.apart.heading("Gap"),
            paired,
            interval="",
            href=partial(_questions, urls),
            css="number lead",
            units=lambda row: units.apart,
        ),
        Column(
            "relative_drop",
            "Relative drop",
            "The gap as a share of the multiple-choice score.",
            unit="%",
            optional=True,
        ),
        Column(
            "guessing",
            units.apart.heading("Owed to guessing"),
            guessing,
            units=lambda row: units.apart,
            optional=True,
        ),
        *(outcome(key, title) for key, (title, _) in gap_figures.OUTCOMES.items()),
        Column("pairs", "Questions", "Those that are scored in both formats: the pairs."),
    ]


def _heatmap(urls: Urls, scope: Scope, found: pd.DataFrame) -> Blocks:
    wide = gap.with_datasets(scope, found)
    columns = runs.dataset_columns(
        wide,
        partial(_questions, urls),
        scope.scores.excluded,
        gaps=True,
        units=lambda name: Units.of(found).apart,
    )
    if len(columns) > 1:
        yield heading(
            "The gap by dataset",
            "In points.",
            on_screen(" Orange: better with choices. Blue: better without."),
        )
        yield Table("gap_by_dataset", wide, [runs.model_column(urls, found), *columns])
