"""One task along one aspect: the accuracy of each case, and the answers that flipped."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from leaderboard.analysis.compare import run_name
from leaderboard.analysis.robustness import breakdown, flips
from leaderboard.analysis.robustness.aspects import Aspect
from leaderboard.analysis.robustness.cases import in_order
from leaderboard.dashboard import charts, controls, filters, links, robustness_figures, run_columns
from leaderboard.dashboard.markup import (
    Part,
    badge,
    caption,
    heading,
    headline,
    link,
    literal,
    muted,
    notice,
    strong,
    tag,
)
from leaderboard.dashboard.robustness_tables import (
    NOT_MEASURED,
    exported,
    gap_text,
    questions_link,
    task_link,
)
from leaderboard.dashboard.tables import Column, Row, interval, number, rows_of, table
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View

_SHOWN = 600  # characters of a prompt or reply; the rest is one click away


def show_task(db: Database, selection: View, offered: Sequence[Aspect]) -> None:
    caption(link("‹ All tasks", links.here(task=None, run=None, flips_page=None)))
    with filters.bar():
        by_name = {aspect.name: aspect for aspect in offered}
        titles = {aspect.name: aspect.title for aspect in offered}
        aspect = by_name[controls.select("Aspect", "aspect", by_name, titles=titles)]
        gaps = breakdown.task_gaps(db, selection, [aspect])
        if gaps.empty:
            notice("Not measured: under these filters, no task has two cases of this aspect.")
            return
        task = controls.select("Task", "task", sorted(set(gaps.task)), width=330)
        gaps = gaps[gaps.task == task]
        run = choose_run(gaps, "Model", "run")
    ends = [": ", strong(f"{number(run.best)}%"), " under “", run.best_case, "” and "]
    ends += [strong(f"{number(run.worst)}%"), " under “", run.worst_case, "”. "]
    headline(
        ["On ", strong(task), ", ", strong(run.model), f" has a gap of {number(run.gap)} points"],
        ends if run.gap else ". ",
        "That is more than chance explains."
        if run.beyond_chance
        else "Chance could explain that."
        if run.gap
        else None,
    )
    caption(f"{aspect.title}. {aspect.about}")
    _cases(db, selection, gaps, aspect, run)
    if run.paired:
        _flips(db, flips.flips(db, selection, run.run_ids, aspect, task), aspect, run)
    else:
        caption("These cases are different questions, so there are no pairs whose answer could flip.")


def choose_run(runs: pd.DataFrame, label: str, name: str) -> Row:
    rows = {run_name(row): row for row in rows_of(runs)}
    titles = dict(zip(rows, run_columns.labels(runs, runs), strict=False))
    return rows[controls.select(label, name, rows, titles=titles, width=300)]


def _cases(db: Database, selection: View, gaps: pd.DataFrame, aspect: Aspect, chosen: Row) -> None:
    cases = breakdown.case_scores(db, selection, aspect, chosen.task)
    names = in_order(cases.case.unique())
    cells = {(row.run_ids, row.case): row for row in rows_of(cases)}
    groups = [group for _, group in cases.groupby("run_ids", sort=False)]
    made = robustness_figures.cases(run_columns.labels(gaps, gaps), groups, names)
    charts.show_chart(made, "The accuracy of each case")
    datasets = reads.datasets(db, str(selection.benchmark))

    def column(name: str) -> Column:
        def cell(row: Row) -> Row | None:
            return cells.get((row.run_ids, name))

        def questions(row: Row) -> str:
            dataset = next((found for found in (row.task, name) if found in datasets), None)
            return questions_link(row, aspect, dataset=dataset)

        return Column(
            f"case:{name}",
            name,
            text=lambda row: number(found.accuracy) if (found := cell(row)) else NOT_MEASURED,
            under=lambda row: (found := cell(row)) and f"{interval(found)}, n = {found.questions:,}",
            href=questions,
            css="number",
        )

    columns = [
        run_columns.model_column(db, gaps),
        *map(column, names),
        Column(
            "gap",
            "Gap / by chance",
            "The largest gap between cases, and the mean gap with the cases shuffled. ▲ is beyond chance.",
            text=gap_text,
            href=lambda row: task_link(aspect, row.task, row),
        ),
        Column("best_case", "Best case"),
    ]
    table(
        gaps,
        columns,
        "cases",
        download=lambda: exported(cases),
        highlight=lambda row: row.run_ids == chosen.run_ids,
    )


def _flips(db: Database, found: pd.DataFrame, aspect: Aspect, run: Row) -> None:
    heading(
        "Answers that flipped",
        f"On {len(found):,} of {count(run.questions, 'question')}, ",
        [run.model, " was right under one case and wrong under another. Nothing else changed."],
    )

    def side(row: Row, end: str) -> Part:
        prompt, reply = row[f"prompt_{end}"], row[f"reply_{end}"]
        mark = badge("✓ Correct", "good") if end == "right" else badge("✗ Wrong", "bad")
        return [
            tag(
                "p",
                "",
                mark,
                " ",
                strong(row[f"case_{end}"]),
                " · ",
                _evidence(row, end),
            ),
            literal(_ending(prompt)) if prompt else tag("p", "", muted("The prompt was not recorded.")),
            tag("div", "role", "Reply"),
            literal(reply[:_SHOWN] + "…" * (len(reply) > _SHOWN)) if reply else muted("None was recorded."),
        ]

    if len(found):
        columns = [
            Column(end, end.capitalize(), text=partial(side, end=end), css="wide flip") for end in flips.ENDS
        ]
        with_texts = partial(flips.with_texts, db)
        table(
            found,
            columns,
            "flips",
            size=5,
            complete=with_texts,
            download=lambda: with_texts(found)[flips.TEXTS],
        )


def _evidence(row: Row, end: str) -> Part:
    return link("evidence", links.response(row[f"response_{end}"]))


def _ending(prompt: str) -> str:
    """In a few-shot prompt, the question comes last."""
    return "…" * (len(prompt) > _SHOWN) + prompt[-_SHOWN:]
