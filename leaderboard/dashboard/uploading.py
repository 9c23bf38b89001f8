"""Upload files, see what they hold, then import them."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leaderboard.actions.import_results.report import ImportReport, import_and_report
from leaderboard.dashboard import access, controls
from leaderboard.dashboard.page import Page
from leaderboard.formats.base import ReadOptions, column_map
from leaderboard.present import imports
from leaderboard.present.markup import bullets, caption, join, link, notice, strong
from leaderboard.present.phrases import control_name, on_page
from leaderboard.present.tables import Column, Table
from leaderboard.present.urls import HOME
from leaderboard.records import Progress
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
    options, replace = _options()
    key = ([file.file_id for file in files], options, replace, page.db.revision())
    if st.session_state.get("previewed") != key:
        st.session_state["preview"] = _import(page, files, options, replace, dry_run=True)
        st.session_state["previewed"] = key
    preview: ImportReport = st.session_state["preview"]
    button = st.container()
    show_report(page, preview, "preview")
    if preview.summary.read and button.button("Import", type="primary", icon=":material/upload:"):
        st.session_state["last import"] = _import(page, files, options, replace, dry_run=False)
        st.session_state["uploads done"] += 1
        st.rerun()


def show_last_import(page: Page) -> None:
    if (report := st.session_state.get("last import")) is not None:
        with st.container(border=True):
            show_report(page, report, "imported")
            st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=("last import",))


def show_report(page: Page, report: ImportReport, name: str) -> None:
    summary = report.summary
    for message in summary.failed[:_MOST_LINES]:
        page.show(notice(on_page(message), tone="bad"))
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


def _options() -> tuple[ReadOptions, bool]:
    with controls.bar():
        names = ("Benchmark", "Model", "Dataset", "Method", "Label")
        benchmark, model, dataset, method, label = (
            st.text_input(name, placeholder="As in the file", width=150, key=f"upload-{name}").strip() or None
            for name in names
        )
        with st.popover("More", icon=":material/tune:"):
            pairs = st.text_input(
                "Columns", placeholder="gold=solution, response=output", help="Ours=theirs."
            )
            format = st.selectbox("Format", ["mcq", "open"], None, placeholder="As in the file")
            metric = st.text_input("Metric", placeholder="The log's first").strip() or None
            threshold = st.number_input(
                "Threshold", value=None, help="A partial score of at least this is correct."
            )
            replace = st.checkbox("Replace", help="Overwrite these datasets of a stored run.")
    columns = column_map([pair.strip() for pair in pairs.split(",") if pair.strip()])
    return ReadOptions(benchmark, model, dataset, format, method, label, columns, metric, threshold), replace  # type: ignore[arg-type]


def _import(
    page: Page, files: Sequence[UploadedFile], options: ReadOptions, replace: bool, *, dry_run: bool
) -> ImportReport:
    access.require_writes()
    slot = st.empty()
    with tempfile.TemporaryDirectory(prefix="marksheet-") as scratch, slot:
        given = save_uploads([(file.name, file.getbuffer()) for file in files], Path(scratch))
        report = import_and_report(
            page.db, [given], options, replace=replace, dry_run=dry_run, progress=progress_bar()
        )
    slot.empty()
    summary = report.summary
    for lines in (summary.failed, summary.notes, summary.skipped):
        lines[:] = [line.replace(str(Path(scratch, "_"))[:-1], "") for line in lines]
    return report


def save_uploads(files: Sequence[tuple[str, bytes | memoryview]], scratch: Path) -> Path:
    """A lone file, or a folder in which a log finds its companions. A name from a browser is never a path."""
    folder = scratch if len(files) == 1 else scratch / "upload"
    for place, (name, content) in enumerate(files):
        base = (
            Path(name.replace("\\", "/").replace(":", "_").replace("\0", "")).name.lstrip(".")[-200:]
            or "file"
        )
        path = folder / base if not (folder / base).exists() else folder / str(place) / base
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return path if len(files) == 1 else folder
