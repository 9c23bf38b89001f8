"""One task along one aspect: the accuracy of each case, and the answers that flipped."""

from functools import lru_cache, partial
from typing import Any

import pandas as pd
from rapidfuzz.distance import Prefix

from leaderboard.actions import Database
from leaderboard.actions.browsing.evidence import bare_responses
from leaderboard.actions.robustness.study import Study
from leaderboard.analysis.robustness import breakdown
from leaderboard.analysis.robustness.aspects import METHOD, TRIAL, Aspect
from leaderboard.analysis.robustness.breakdown import flips
from leaderboard.analysis.robustness.cases import in_order
from leaderboard.analysis.robustness.score import Entry
from leaderboard.present import runs
from leaderboard.present.charts import Chart
from leaderboard.present.layout import Blocks, Section
from leaderboard.present.markup import (
    Part,
    badge,
    caption,
    heading,
    headline,
    link,
    literal,
    muted,
    offer,
    say,
    tag,
)
from leaderboard.present.phrases import number, transcript
from leaderboard.present.robustness import figures
from leaderboard.present.robustness.tables import NOT_MEASURED, gap_text, task_link
from leaderboard.present.spreadsheets import with_own_scale
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.records import Response
from leaderboard.text import count
from leaderboard.text.differences import Spans, abridged, differences
from leaderboard.view import run_name

_SHOWN = 600  # characters of a prompt or reply; the rest is one click away
_AROUND, _ENDING = 150, 250  # of a longer prompt: at its first difference, and at its end
_ENDS = ("right", "wrong")
_MIXED = "See the questions that it got right in some trials only."


def of_run(urls: Urls, study: Study, aspect: Aspect, gaps: pd.DataFrame, run: Row) -> Blocks:
    """`gaps` has each run's gap on the task, and `run` is the chosen one of them."""
    entries, units = study.entries([aspect]), Units.within(study.scope.selecting(datasets=[run.task]))
    yield from _summary(entries, aspect, run, units)
    yield from _by_case(urls, entries, gaps, aspect, units, run)
    yield from _flipped(urls, study, aspect, run)


def of_every_run(urls: Urls, study: Study, aspect: Aspect, gaps: pd.DataFrame) -> Blocks:
    entries, units = (
        study.entries([aspect]),
        Units.within(study.scope.selecting(datasets=[gaps.task.iloc[0]])),
    )
    yield caption(f"{aspect.title}. {aspect.about}")
    yield from _by_case(urls, entries, gaps, aspect, units)
    for run, title in zip(rows_of(gaps), runs.labels(gaps, gaps), strict=True):
        yield Section(
            run_name(run),
            title,
            [*_summary(entries, aspect, run, units), *_flipped(urls, study, aspect, run)],
        )


def _summary(entries: list[Entry], aspect: Aspect, run: Row, units: Units) -> Blocks:
    said = say("On **{}**, **{}** has a gap of {} points", run.task, run.model, number(run.gap))
    said += " in 100" * bool(units.written)
    if run.gap:
        best, worst = (units.number(end) + "%" * (not units.written) for end in (run.best, run.worst))
        ends = (best, units.out_of, run.best_case, worst, run.worst_case)
        said += say(": **{}**{} under “{}” and **{}** under “{}”. ", *ends)
        said += "That is more than chance explains" if run.beyond_chance else "Chance could explain that"
    yield headline(said, ".")
    [whole] = [entry.measured[aspect] for entry in entries if entry.key["run_ids"] == run.run_ids]
    overall = f"Over its {count(len(whole.tasks), 'task')}, the model's robustness to this is "
    yield caption(f"{aspect.title}. {aspect.about} {overall}{number(100 * whole.value)}.")


def _flipped(urls: Urls, study: Study, aspect: Aspect, run: Row) -> Blocks:
    if not run.paired:
        yield caption("These cases are different questions, so there are no pairs whose answer could flip.")
        return
    found = flips(study.case_rows(run.run_ids, aspect), aspect, run.task)
    yield heading(
        "Answers that flipped",
        f"On {len(found):,} of {count(run.questions, 'question')}, ",
        [run.model, " was right under one case and wrong under another. Nothing else changed."],
    )
    if found.empty:
        return
    if urls.on_site and aspect is TRIAL:  # no prompt differs, and the list has every such question
        yield caption(offer(_MIXED, urls.questions(run, dataset=run.task, outcome="mixed")))
    else:
        yield _flips(urls, study.db, found)


def _by_case(
    urls: Urls,
    entries: list[Entry],
    gaps: pd.DataFrame,
    aspect: Aspect,
    units: Units,
    chosen: Row | None = None,
) -> Blocks:
    cases, name = breakdown.case_scores(entries), gaps.task.iloc[0]
    cases = cases[cases.task == name]
    names, cells = in_order(cases.case.unique()), {(row.run_ids, row.case): row for row in rows_of(cases)}
    groups = [group for _, group in cases.groupby("run_ids", sort=False)]
    draw = partial(figures.cases, runs.labels(gaps, gaps), groups, names)
    yield Chart(draw, "The accuracy of each case", f"{aspect.title}, on {name}")

    def column(name: str) -> Column:
        def cell(row: Row) -> Row | None:
            return cells.get((row.run_ids, name))

        def questions(row: Row) -> str | None:
            run = Row(row, method=name) if aspect is METHOD else row
            return urls.questions(run, aspect=aspect.name, task=row.task, case=name) if cell(row) else None

        return Column(
            f"case:{name}",
            name,
            text=lambda row: units.number(found.accuracy) if (found := cell(row)) else NOT_MEASURED,
            under=lambda row: (found := cell(row)) and f"{units.interval(found)}, n = {found.questions:,}",
            href=questions,
            css="number",
        )

    columns = [
        runs.model_column(urls, gaps),
        *map(column, names),
        Column(
            "gap",
            "Gap / by chance",
            "The largest gap between cases, and the mean gap with the cases shuffled. ▲ is beyond chance.",
            text=gap_text,
            href=lambda row: task_link(urls, aspect, row.task, row),
        ),
        Column("best_case", "Best case"),
    ]

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        shown = rows[["run_ids", "aspect", "gap", "chance", "beyond_chance", "best_case"]]
        found = shown.merge(cases, on="run_ids")[[*cases, *shown.columns[1:]]]
        return with_own_scale(found, "accuracy", [units] * len(found), "")

    yield Table(
        "cases",
        gaps,
        columns,
        download=download,
        highlight=lambda row: chosen is not None and row.run_ids == chosen.run_ids,
    )


def _flips(urls: Urls, db: Database, found: pd.DataFrame) -> Table:
    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        stored = bare_responses(db, [*rows.response_id_right, *rows.response_id_wrong])
        ends: dict[str, Any] = {end: list(map(stored.get, rows[f"response_id_{end}"])) for end in _ENDS}
        rows = rows.assign(**ends)
        return rows if len(stored) == 2 * len(rows) else rows.dropna(subset=_ENDS)

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        rows = complete(rows)
        texts = {"question_id": [response.question_id for response in rows.right]}
        for end in _ENDS:
            texts[f"case_{end}"], texts[f"prompt_{end}"] = (
                list(rows[f"case_{end}"]),
                list(map(_prompt, rows[end])),
            )
            texts[f"reply_{end}"] = [response.response for response in rows[end]]
        return pd.DataFrame(texts).assign(run=[run_name(response.run) for response in rows.right])

    def side(row: Row, end: str) -> Part:
        prompt, marks = _abridged_pair(*(_prompt(row[each]) for each in _ENDS))[_ENDS.index(end)]
        reply = row[end].response
        mark = badge("✓ Correct", "good") if end == "right" else badge("✗ Wrong", "bad")
        return [
            tag(
                "p",
                "",
                say("{} **{}** · {}", mark, row[f"case_{end}"], link("evidence", urls.response(row[end]))),
            ),
            tag("div", "differing", literal(prompt, marks))
            if prompt
            else tag("p", "", muted("The prompt was not recorded.")),
            tag("div", "role", "Reply"),
            literal(reply[:_SHOWN] + "…" * (len(reply) > _SHOWN)) if reply else muted("None was recorded."),
        ]

    columns = [Column(end, text=partial(side, end=end), css="wide flip") for end in _ENDS]
    return Table("flips", found, columns, size=5, complete=complete, download=download)


@lru_cache(maxsize=1)  # each of a row's two cells asks for it
def _abridged_pair(first: str, second: str) -> list[tuple[str, Spans]]:
    """Two prompts with their differences marked. Long ones keep the first difference, and the question at the end."""
    start = max(0, Prefix.similarity(first, second) - _AROUND // 3)
    ending = _SHOWN if max(len(first), len(second)) <= _SHOWN else _ENDING
    return [
        abridged(text, marks, [(start, start + _AROUND), (len(text) - ending, len(text))])
        for text, [marks] in zip((first, second), differences([first], [second]), strict=True)
    ]


def _prompt(response: Response) -> str:
    """The question stands in for a prompt that was not recorded."""
    prompt = response.prompt or response.question or ""
    return prompt[0]["content"] if isinstance(prompt, list) and len(prompt) == 1 else transcript(prompt)
