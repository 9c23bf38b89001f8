"""Do reported figures reproduce?"""

import pandas as pd
import streamlit as st

from leaderboard.actions.claims import causes, leads, reported, reproductions
from leaderboard.analysis.scope import graders_of
from leaderboard.dashboard import controls
from leaderboard.dashboard.controls import ALL
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.shell import run_page
from leaderboard.present import advice
from leaderboard.present.charts import Chart, Dots, paired_dots
from leaderboard.present.claims import sentences, tables
from leaderboard.present.markup import bullets, caption, heading, headline, join, link, notice, strong, tag
from leaderboard.present.phrases import FORMATS
from leaderboard.present.runs import colours, labels
from leaderboard.present.tables import Table, rows_of
from leaderboard.text import count
from leaderboard.view import View

LEADS_TOLD = 3


def show(page: Page) -> None:
    view = choose(page)
    page.show(advice.switches(page.urls, applied=["unscored", "as_published"]), advice.idle_tags(page.urls))
    rows = reproductions.claims(page.db, view)
    checked, unchecked = rows.dropna(subset="reproduced"), rows[rows.reproduced.isna()]
    page.show(headline(strong(view.benchmark), ". ", sentences.headline(rows)))
    doubtful = leads.doubtful_leads(page.db, view)[:LEADS_TOLD]
    if doubtful and len(checked):
        stories = bullets(sentences.lead_warning(lead) for lead in doubtful)
        page.show(
            notice(
                strong("Reported leads that turn on the method, or do not reproduce"), stories, tone="warn"
            )
        )
    if len(checked):
        show_reproductions(page, checked)
    show_leads(page, view, doubtful)
    if len(unchecked):
        page.show(
            heading(
                f"{count(len(unchecked), 'figure')} with no reproduction",
                [
                    "To check one, ",
                    link("import or fetch", page.urls.to("data")),
                    " a run of that model under this ",
                ],
                "benchmark's name. An alias joins a model that goes by another name.",
            )
        )
        known = unchecked.dropna(axis="columns", how="all").columns
        page.show(
            Table(
                "unreproduced",
                unchecked,
                tables.reported_columns(unchecked),
                size=10,
                download=lambda rows: rows[known],
            )
        )


def choose(page: Page) -> View:
    """Figures exist for benchmarks with no results here, so this page's choice does not follow the user."""
    names, following = reported.benchmarks(page.db), page.view.benchmark
    with controls.bar():
        stale = ["model", "a", "b", "judge"]
        benchmark = controls.select(page, "Benchmark", "claimed", names, following, resets=stale, width=200)
        found = reproductions.selected(page.db, View(benchmark))
        models = controls.multiselect(page, "Model", "model", found.model.unique(), width=300)
        formats = {name: title for name, title in FORMATS.items() if name in set(found.format)}
        if len(formats) > 1:
            controls.choice(page, "Format", "format", {ALL: "Both", **formats})
        grader = None
        if len(graders := graders_of(page.contents.runs_of(benchmark))) > 1:
            titles = {ALL: "Verdict in effect"} | {name: name for name in graders}
            grader = controls.select(page, "Grader", "judge", titles, page.view.grader)
    if following and following not in names and not page.arrived.get("claimed"):
        page.show(
            caption("No figure has been reported for ", strong(following), ". These are another benchmark's.")
        )
    format = page.view.format if len(formats) > 1 else None
    return View(
        benchmark,
        models=models,
        format=format,
        grader=grader or None,
        unscored=page.view.unscored,
        as_published=page.view.as_published,
    )


def show_reproductions(page: Page, checked: pd.DataFrame) -> None:
    columns = tables.comparison_columns(page.urls, checked)
    table = Table("claims", checked, columns, download=lambda rows: rows.drop(columns="view"))
    shown = table.shown(page.urls)
    made = paired_dots(
        labels(with_formats(shown), with_formats(checked), ("dataset", "format", "reported_method")),
        colours(page.urls, shown.run_model.where(shown.run_id.notna(), shown.model)),
        Dots("Reported", shown.reported),
        Dots(
            "Reproduced, with its 95% interval", shown.reproduced, shown.reproduced_low, shown.reproduced_high
        ),
        "Score" if shown.scale.notna().any() else "Score (%)",
    )
    about = ", ".join(shown.benchmark.unique())
    page.show(Chart(made, "Reported figures and their reproductions", about, View()), table)
    with st.spinner("Reading the replies again…"):
        explained = causes.with_causes(page.db, shown)
    if len(explained := explained[explained.explanation.fillna("") != ""]):
        page.show(
            heading(
                "How much the grader explains",
                "The same stored replies, marked in other ways. Nothing is saved.",
            )
        )
        for row in rows_of(explained):
            unread = link(
                " See the unreadable replies.", tables.questions(page.urls, row, status="no_answer")
            )
            said = [
                tag("p", "", strong(sentences.comparison(row))),
                tag("p", "", row.explanation, unread if row.unreadable else None),
            ]
            page.show(tag("div", "card", said))


def with_formats(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(format=rows.assumed_format.astype(object).fillna(rows.format))


def show_leads(page: Page, view: View, doubtful: list[pd.DataFrame]) -> None:
    models = leads.reported_models(page.db, str(view.benchmark))
    if len(models) < 2:
        return
    page.show(
        heading(
            "One model against another",
            "The reported lead, the order under each shared method, and the reproduced lead.",
        )
    )
    first, second = (str(doubtful[0][side].iloc[0]) for side in "ab") if doubtful else models[:2]
    with controls.bar():
        a = controls.select(page, "Model", "a", models, first, width=260)
        others = [name for name in models if name != a]
        if page.get("b") == a:
            page.set(b=None)
        b = controls.select(page, "Against", "b", others, second, width=260)
    rows = leads.leads(page.db, view, a, b)
    if rows.empty:
        page.show(notice("These two have no reported figures in the same format."))
        return
    stories = [
        [
            f"{FORMATS.get(str(format), 'Format not stated')}: " if rows.format.nunique() > 1 else None,
            sentences.lead_story(board),
        ]
        for (format, _), board in rows.groupby(["format", "metric"], sort=False)
    ]
    page.show(join(tag("p", "", story) for story in stories), Table("leads", rows, tables.lead_columns(rows)))


run_page("claims", show)
