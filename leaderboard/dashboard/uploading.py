"""Upload files, see what they hold, then import them."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace as changed
from pathlib import Path
from typing import get_args

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leaderboard.actions.import_results.report import ImportReport, import_and_report
from leaderboard.dashboard import access, controls
from leaderboard.dashboard.page import Page
from leaderboard.formats.base import ReadOptions, column_map
from leaderboard.formats.files.names import portable, stem
from leaderboard.present import imports
from leaderboard.present.markup import bullets, caption, join, link, notice, strong
from leaderboard.present.phrases import control_name
from leaderboard.present.tables import Column, Table
from leaderboard.present.urls import HOME
from leaderboard.records import Format, Progress
from leaderboard.scratch import scratch_folder
from leaderboard.view import View

_MOST_LINES = 30


def show_upload(page: Page) -> None:
    page.show(
        caption(
            "Tables of results (CSV, TSV, JSON, JSON Lines, Parquet, xlsx), logs of other evaluation tools, reported "
            "figures or model details. Upload a folder as a zip or tar. Nothing is stored until you press Import."
        )
    )
    turn = st.session_state.setdefault("uploads done", 0)
    files = st.file_uploader(
        "Files", accept_multiple_files=True, key=f"upload-{turn}", label_visibility="collapsed"
    )
    if not files:
        return
    options, replace = _options([file.name for file in files])
    key = ([file.file_id for file in files], options, replace, page.db.revision())
    if st.session_state.get("previewed") != key:
        st.session_state["preview"] = _import(page, files, options, replace, dry_run=True)
        st.session_state["previewed"] = key
    preview: ImportReport = st.session_state["preview"]
    button = st.container()
    show_report(page, preview, "preview")
    agreed = bool(preview.summary.loss) and button.checkbox(
        "Delete these reviews", key=f"agreed-{hash(repr(key))}"
    )
    waiting = bool(preview.summary.loss) and not agreed
    if preview.summary.read and button.button(
        "Import", type="primary", icon=":material/upload:", disabled=waiting
    ):
        st.session_state["last import"] = _import(page, files, options, replace, yes=agreed)
        st.session_state["uploads done"] += 1
        st.rerun()


def show_last_import(page: Page) -> None:
    if (report := st.session_state.get("last import")) is not None:
        with st.container(border=True):
            show_report(page, report, "imported")
            st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=("last import",))


def show_report(page: Page, report: ImportReport, name: str) -> None:
    summary = report.summary
    for message in imports.failures(summary, control_name)[:_MOST_LINES]:
        page.show(notice(message, tone="bad"))
    if summary.read:
        benchmarks = [] if summary.dry_run else dict.fromkeys(key.benchmark for key in summary.runs)
        boards = (link(f"See {each}.", page.urls.under(View(each)).to(HOME)) for each in benchmarks)
        page.show(notice(strong(imports.headline(summary)), " ", join(boards, " ")))
    if summary.runs:
        frame = imports.runs_table(summary)
        page.show(Table(name, frame, [Column(str(key), str(key).capitalize()) for key in frame]))
    for title, lines in imports.sections(report, control_name, most=_MOST_LINES).items():
        page.show(join([strong(title), bullets(lines)]))


def progress_bar() -> Progress:
    bar = st.progress(0.0)

    def update(doing: str, done: int, total: int | None) -> None:
        # Only the first word is surely ours, and the label is Markdown.
        bar.progress(min(done / total, 1.0) if total else 0.0, f"{doing.split()[0]}… {done:,}")

    return update


def _options(files: list[str]) -> tuple[ReadOptions, bool]:
    with controls.bar():
        names = ("Benchmark", "Model", "Dataset", "Method", "Label")
        benchmark, model, dataset, method, label = (
            st.text_input(
                name,
                placeholder="As in the file",
                width=150,
                key=f"upload-{name}",
                help=None if name == "Benchmark" else "`{file}` stands for each file's name.",
            ).strip()
            or None
            for name in names
        )
        with st.popover("More", icon=":material/tune:"):
            pairs = st.text_input(
                "Columns",
                placeholder="gold=solution, response=output.0.text",
                help="Ours=theirs. Dots lead into nested records.",
            )
            format = st.selectbox("Format", get_args(Format), None, placeholder="As in the file")
            metric = st.text_input("Metric", placeholder="The log's first").strip() or None
            threshold = st.number_input(
                "Threshold", value=None, help="A partial score of at least this is correct."
            )
            about = "The worst and the best possible score. Scores from 0 to 1 need none."
            scale = st.text_input("Scale", placeholder="1:10", help=about).strip() or None
            questions = st.selectbox(
                "Questions",
                files if len(files) > 1 else [],
                None,
                placeholder="None",
                help="The uploaded file whose questions, gold answers and tags are joined to the others by id.",
            )
            repeats = st.selectbox(
                "Repeats",
                ["trials"],
                None,
                placeholder="Count anew",
                help="What a question that comes again in a run is.",
            )
            wide = st.checkbox("Wide", help="The table has a column for each model.")
            replace = st.checkbox("Replace", help="Overwrite these datasets of a stored run.")
    options = ReadOptions(
        benchmark=benchmark,
        model=model,
        dataset=dataset,
        format=format,
        method=method,
        label=label,
        columns=column_map([pair.strip() for pair in pairs.split(",") if pair.strip()]),
        metric=metric,
        threshold=threshold,
        scale=scale,
        questions=questions,
        repeats=repeats,
        wide=wide,
        loose=True,
    )
    return options, replace


def _import(
    page: Page,
    files: Sequence[UploadedFile],
    options: ReadOptions,
    replace: bool,
    *,
    yes: bool = False,
    dry_run: bool = False,
) -> ImportReport:
    access.require_writes()
    slot = st.empty()
    with scratch_folder() as scratch, slot:
        contents = [(file.name, file.getbuffer()) for file in files]
        given = save_uploads([each for each in contents if each[0] != options.questions], scratch / "results")
        if options.questions:
            joined = next(each for each in contents if each[0] == options.questions)
            options = changed(options, questions=save_uploads([joined], scratch / "questions"))
        report = import_and_report(
            page.db, [given], options, replace=replace, yes=yes, dry_run=dry_run, progress=progress_bar()
        )
    slot.empty()
    summary, folders = report.summary, (given, scratch / "results", scratch / "questions")
    temporary = re.compile("|".join(rf"{re.escape(str(folder))}[/\\]" for folder in folders))
    for lines in (summary.failed, summary.warnings, summary.notes, summary.skipped):
        lines[:] = [temporary.sub("", line) for line in lines]
    return report


def save_uploads(files: Sequence[tuple[str, bytes | memoryview]], scratch: Path) -> Path:
    """A lone file, or a folder in which a log finds its companions. A name from a browser is never a path.

    The folder names the board of files that name none, so it takes the start that their names share, or the first.
    """
    names = [portable(re.split(r"[/\\]", name)[-1].lstrip(".")[-200:] or "file") for name, _ in files]
    stems = [portable(stem(scratch / name)) for name in names]
    shared = re.sub(r"[\W_]*[^\W_]*$", "", os.path.commonprefix([f"{each} " for each in stems]))  # noqa: RUF071
    folder = scratch if len(files) == 1 else scratch / (shared or min(stems, default="file"))
    folder.mkdir(parents=True, exist_ok=True)
    for place, (name, (_, content)) in enumerate(zip(names, files, strict=True)):
        path = folder / name if not (folder / name).exists() else folder / str(place) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return path if len(files) == 1 else folder
