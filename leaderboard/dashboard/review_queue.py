"""The blind review of a random sample: one key press a verdict."""

import pandas as pd
import streamlit as st

from leaderboard.analysis.judges import correction, queue, wording
from leaderboard.analysis.judges.queue import Queue
from leaderboard.analysis.phrases import FORMATS
from leaderboard.dashboard import access, charts, controls, evidence, filters, links, run_columns
from leaderboard.dashboard.colours import verdict_badge
from leaderboard.dashboard.markup import (
    badge,
    caption,
    heading,
    headline,
    join,
    link,
    notice,
    show,
    strong,
    tag,
)
from leaderboard.dashboard.paired_dots import Dots, paired_dots
from leaderboard.dashboard.review import LONGEST_NAME, reviewer, say_refusal, write
from leaderboard.dashboard.tables import Column, Row, interval, number, page_of, table
from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW, latest_verdicts
from leaderboard.store import reads, reviews, samples
from leaderboard.store.database import Database
from leaderboard.store.samples import Sample
from leaderboard.text import count, preview
from leaderboard.view import View

_KEYS = (("✓ Correct", "Y", True), ("✗ Wrong", "N", False), ("Can't tell", "S", None))


def show_review(db: Database, selection: View, name: str | None) -> None:
    """The stored sample of this name, with its own filter; or a form that draws one from `selection`."""
    benchmark = str(selection.benchmark)
    stored = samples.samples(db, benchmark)
    say_refusal()
    if not access.may_write():
        notice(access.READ_ONLY, tone="warn")
    if name is None or name not in stored:
        if name:
            controls.gone("Sample", name)
        _draw_form(db, selection)
        _list_samples(db, list(stored.values()))
        return
    progress = queue.queue(db, benchmark, name)
    with st.container():
        _next_response(db, progress)
    with st.container():
        _last_review(db, progress)
    with st.container(horizontal=True, vertical_alignment="center"):
        about = f"Sample {name}: seed {progress.sample.seed}, drawn from {queue.describe(progress.sample)}. "
        caption(about, link("All samples", links.here(sample=None), "stay"))
        if reviewer():
            st.button(
                "Change reviewer", type="tertiary", on_click=lambda: st.session_state.update(reviewer="")
            )
    _estimates(db, View(benchmark, grader=selection.grader, average=selection.average), progress)


def _list_samples(db: Database, stored: list[Sample]) -> None:
    if not stored:
        return
    heading("Samples so far", "Open one to go on reviewing, or to see what it says.")
    columns = [
        Column("sample", "Sample", href=lambda row: links.here(sample=row.sample)),
        Column("drawn_from", "Drawn from", css="wide"),
        Column("seed", "Seed", text=lambda row: row.seed),
        Column("reviewed", "Reviewed"),
        Column("size", "Size"),
        Column("created", "Drawn on", text=lambda row: row.created[:10]),
    ]
    table(queue.overview(db, stored), columns, "samples")


def _draw_form(db: Database, selection: View) -> None:
    def draw() -> None:
        state = st.session_state
        _sign_in()
        sample = queue.draw_sample(db, selection, seed=state["draw-seed"], size=state["draw-size"])
        controls.go(view="review", sample=sample.name)

    headline("Review a random sample, and learn how often the grader is wrong.")
    caption(
        "The sample is drawn from the runs and datasets that the filters above select. You see each reply "
        "without its model or its verdict, and decide with one key. Stop at any point: the reviews so far "
        f"are a random sample too. A run's accuracy is corrected from {correction.FEWEST} reviews on."
    )
    with st.form("draw", border=False), filters.bar():
        _name_input()
        st.number_input("Responses", 1, queue.LARGEST, 100, 50, key="draw-size", width=150)
        about = "The same seed and filters give the same sample; a larger size then lengthens it."
        st.number_input("Seed", 0, 10**9, 0, key="draw-seed", width=150, help=about)
        st.form_submit_button(
            "Draw the sample", type="primary", on_click=write, args=(draw,), disabled=not access.may_write()
        )


def _name_input() -> None:
    st.text_input("Your name", reviewer(), key="reviewer-name", max_chars=LONGEST_NAME, width=220)


def _sign_in() -> None:
    st.session_state["reviewer"] = st.session_state["reviewer-name"].strip()
    if not reviewer():
        raise LeaderboardError("give your name, which is kept with each review")


def _next_response(db: Database, progress: Queue) -> None:
    done, size, response_id = len(progress.reviewed), len(progress.order), progress.next
    if response_id is None:
        more = link("Draw another, or lengthen this one.", links.here(sample=None), "stay")
        notice(f"All {size:,} are reviewed. " if size else "This sample's runs have been removed. ", more)
        return
    if not access.may_write():
        caption(f"{done:,} of {size:,} are reviewed.")
        return
    if not reviewer():
        # Asked for once and then put away: a text box that kept the focus would swallow the keys.
        with st.form("sign-in", border=False), filters.bar():
            _name_input()
            st.form_submit_button("Start reviewing", type="primary", on_click=write, args=(_sign_in,))
        caption(f"{done:,} of {size:,} are reviewed.")
        return

    def decide(correct: bool | None) -> None:
        write(lambda: reviews.decide(db, response_id, correct, reviewer(), progress.sample.name))

    found = reads.responses_by_id(db, [response_id])  # first, so that the keys never come before the reply
    with st.container(horizontal=True, vertical_alignment="center"):
        headline(strong("Is this reply right?"), f" {done + 1:,} of {size:,}, reviewed by ", reviewer())
        for label, key, correct in _KEYS:
            # Keyed by response, so that a hasty second press cannot decide one that has not been shown.
            st.button(label, f"decide-{response_id}-{key}", on_click=decide, args=(correct,), shortcut=key)
    for response in found:
        show(
            tag(
                "div",
                "halves",
                evidence.question_card(response, with_tags=False),
                evidence.reply_card(response),
            )
        )


def _last_review(db: Database, progress: Queue) -> None:
    """The graders' verdicts, now that they can no longer sway the reviewer."""
    if (response_id := progress.last) is None:
        return
    given = progress.reviewed[response_id]
    for response in reads.responses_by_id(db, [response_id]):
        said = [
            [strong(name), ": ", verdict_badge(verdict)]
            for name, verdict in latest_verdicts(response).items()
            if name != REVIEW
        ]
        own = badge("? Can't tell") if given.correct is None else verdict_badge(given)
        question = link(preview(response.question or response.question_id, 60), links.response(response))
        with st.container(horizontal=True, vertical_alignment="center"):
            caption("Last: ", join([question, [strong(given.author), ": ", own], *said], " · "))
            if reviewer() and access.may_write():
                st.button(
                    "Undo",
                    f"undo-{response_id}",
                    on_click=write,
                    args=(lambda: reviews.undo(db, response_id, reviewer(), expected=given),),
                    shortcut="U",
                )


def _estimates(db: Database, selection: View, progress: Queue) -> None:
    if (found := queue.mistakes(db, progress, selection.grader)) is None:
        if progress.decided:
            caption(
                selection.grader or "The primary grader", " has scored none of the responses reviewed so far."
            )
        return
    heading("What the sample says", "Only blind reviews count here, in the order drawn. Overrides do not.")
    headline(wording.error_rate(found, selection.grader))
    if skipped := len(progress.reviewed) - len(progress.decided):
        caption(f"Left out: {count(skipped, 'response')} that could not be decided.")
    rows = correction.by_review(db, selection, progress)
    if len(shown := page_of(rows, "corrected")[0].dropna(subset="corrected")):
        made = paired_dots(
            db,
            list(shown.model),
            _labels(shown, rows),
            Dots("As graded", shown.accuracy),
            Dots("Corrected", shown.corrected, shown.low, shown.high),
        )
        charts.show_chart(made, "Accuracy as graded and corrected")
    table(rows, _columns(db, rows), "corrected")


def _labels(shown: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    labels = run_columns.labels(shown, rows)
    if rows.format.nunique() == 1:
        return labels
    return [f"{label} · {format}" for label, format in zip(labels, shown.format, strict=True)]


def _columns(db: Database, rows: pd.DataFrame) -> list[Column]:
    def between(prefix: str, row: Row) -> str:
        return interval(Row(low=row[f"{prefix}_low"], high=row[f"{prefix}_high"]))

    both_formats = rows.format.nunique() > 1
    return [
        run_columns.model_column(db, rows, lambda row: badge(FORMATS[row.format]) if both_formats else None),
        Column(
            "accuracy",
            "As graded",
            "By the grader's own verdicts, with no review.",
            href=lambda row: links.questions_of(row, grader=row.grader),
        ),
        Column(
            "corrected",
            "Corrected",
            "Where a review of all this run's responses would land, over its 95% interval: "
            "the grader's figure, moved by its mistakes on the sample (PPI++).",
            under=lambda row: interval(row) or row.note,
            css="number lead",
        ),
        Column(
            "board_low",
            "On other questions",
            "The corrected interval, allowing also for the choice of questions, as the leaderboard's do.",
            text=lambda row: between("board", row) or "–",
        ),
        Column(
            "alone",
            "Reviews alone",
            "The sample, without the grader's help.",
            under=lambda row: between("alone", row),
        ),
        Column(
            "error_rate",
            "Grader's errors",
            "The share of this run's reviews that the grader got wrong.",
            text=lambda row: "–" if pd.isna(row.error_rate) else f"{number(row.error_rate)}%",
            under=lambda row: between("error", row),
        ),
        Column("sampled", "Reviews"),
    ]
