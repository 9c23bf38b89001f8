"""Do reported figures reproduce?"""

from typing import get_args

import pandas as pd
import streamlit as st

from leaderboard.actions.selection import graders_of
from leaderboard.analysis.claims import causes, figures, leads, reproductions, wording
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import charts, claim_tables, controls, filters, links
from leaderboard.dashboard.markup import bullets, caption, heading, headline, link, notice, strong, tag
from leaderboard.dashboard.markup import show as show_html
from leaderboard.dashboard.paired_dots import Dots, paired_dots
from leaderboard.dashboard.shell import run_page
from leaderboard.dashboard.tables import page_of, rows_of, table
from leaderboard.records import Format
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View

LEADS_TOLD = 3


def show(db: Database) -> None:
    selection = choose(db)
    rows = reproductions.claims(db, selection)
    checked, unchecked = rows.dropna(subset="reproduced"), rows[rows.reproduced.isna()]
    headline(strong(selection.benchmark), ". ", wording.headline(rows))
    doubtful = leads.doubtful_leads(db, selection)[:LEADS_TOLD]
    if doubtful and len(checked):
        stories = bullets(wording.lead_story(lead) for lead in doubtful)
        notice(strong("Reported leads that turn on the method, or do not reproduce"), stories, tone="warn")
    if len(checked):
        show_reproductions(db, selection, checked)
    show_leads(db, selection, doubtful)
    if len(unchecked):
        heading(
            f"{count(len(unchecked), 'figure')} with no reproduction",
            [
                "To check one, ",
                link("import or fetch", links.fresh("data")),
                " a run of that model under this ",
            ],
            "benchmark's name. An alias joins a model that goes by another name.",
        )
        table(
            unchecked,
            claim_tables.reported_columns(unchecked),
            "unreproduced",
            size=10,
            download=lambda: unchecked.dropna(axis="columns", how="all"),
        )


def choose(db: Database) -> View:
    """Figures exist for benchmarks with no results here, so this page's choice does not follow the user."""
    names, following = figures.benchmarks(db), st.query_params.get("benchmark")
    with filters.bar():
        stale = ["model", "a", "b", "judge"]
        benchmark = controls.select("Benchmark", "claimed", names, following, resets=stale, width=200)
        found = reproductions.selected(db, View(benchmark))
        models = controls.multiselect("Model", "model", found.model.unique(), width=300)
        formats = {name: title for name, title in FORMATS.items() if name in set(found.format)}
        chosen = (
            controls.choice("Format", "format", {filters.ALL: "Both", **formats})
            if len(formats) > 1
            else None
        )
        grader = None
        if len(graders := graders_of(reads.runs(db, benchmark))) > 1:
            titles = {filters.ALL: "Verdict in effect"}
            default = st.query_params.get("grader")
            grader = controls.select("Grader", "judge", [*titles, *graders], default, titles=titles)
    if following and following not in names and "claimed" not in st.query_params:
        caption("No figure has been reported for ", strong(following), ". These are another benchmark's.")
    format = next((name for name in get_args(Format) if name == chosen), None)
    return View(benchmark, models=models, format=format, grader=grader or None)


def show_reproductions(db: Database, selection: View, checked: pd.DataFrame) -> None:
    shown = page_of(checked, "claims")[0]
    made = paired_dots(
        db,
        list(shown.run_model.where(shown.run_id.notna(), shown.model)),
        claim_tables.labels(shown, checked),
        Dots("Reported", shown.reported),
        Dots(
            "Reproduced, with its 95% interval", shown.reproduced, shown.reproduced_low, shown.reproduced_high
        ),
        "Score (%)",
    )
    charts.show_chart(made, "Reported figures and their reproductions")
    table(
        checked,
        claim_tables.comparison_columns(checked),
        "claims",
        download=lambda: checked.drop(columns=["run_id", "selection"]),
    )
    with st.spinner("Reading the replies again…"):
        explained = causes.with_causes(db, shown)
    if len(explained := explained[explained.explanation.fillna("") != ""]):
        heading(
            "How much the grader explains", "The same stored replies, marked in other ways. Nothing is saved."
        )
        for row in rows_of(explained):
            unread = link(" See the unreadable replies.", claim_tables.questions(row, status="no_answer"))
            sentences = [
                tag("p", "", strong(wording.comparison(row))),
                tag("p", "", row.explanation, unread if row.unreadable else None),
            ]
            show_html(tag("div", "card", sentences))


def show_leads(db: Database, selection: View, doubtful: list[pd.DataFrame]) -> None:
    models = leads.reported_models(db, str(selection.benchmark))
    if len(models) < 2:
        return
    heading(
        "One model against another",
        "The reported lead, the order under each shared method, and the reproduced lead.",
    )
    first, second = (str(doubtful[0][side].iloc[0]) for side in "ab") if doubtful else models[:2]
    with filters.bar():
        a = controls.select("Model", "a", models, first, width=260)
        others = [name for name in models if name != a]
        if st.query_params.get("b") == a:
            del st.query_params["b"]
        b = controls.select("Against", "b", others, second, width=260)
    rows = leads.leads(db, selection, a, b)
    if rows.empty:
        notice("These two have no reported figures in the same format.")
        return
    stories = [
        [
            f"{FORMATS.get(str(format), 'Format not stated')}: " if rows.format.nunique() > 1 else None,
            wording.lead_story(board),
        ]
        for (format, _), board in rows.groupby(["format", "metric"], sort=False)
    ]
    show_html([tag("p", "", story) for story in stories])
    table(rows, claim_tables.lead_columns(rows), "leads")


run_page("claims", show)
