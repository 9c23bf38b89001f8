"""Upload files, see what they hold, then import them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leaderboard.actions.import_results.report import ImportReport, import_and_report
from leaderboard.dashboard import access, controls
from leaderboard.dashboard.page import LivePage
from leaderboard.formats.files.names import portable, stem
from leaderboard.formats.options import OPTIONS, TEMPLATES, ImportOption, ReadOptions, column_map
from leaderboard.present import imports
from leaderboard.present.markup import bullets, caption, join, link, notice, strong
from leaderboard.present.tables import Column, Table
from leaderboard.present.urls import HOME
from leaderboard.records import Progress
from leaderboard.scratch import scratch_folder
from leaderboard.view import View

_MOST_LINES = 30
_NAMING = ("benchmark", *TEMPLATES)
_UNSET = "As in the file"


def show_upload(page: LivePage) -> None:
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
    options = _options([file.name for file in files])
    key = ([file.file_id for file in files], options, page.db.revision())
    if st.session_state.get("previewed") != key:
        st.session_state["preview"] = _import(page, files, options, dry_run=True)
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
        st.session_state["last import"] = _import(page, files, options, yes=agreed)
        st.session_state["uploads done"] += 1
        st.rerun()


def show_last_import(page: LivePage) -> None:
    if (report := st.session_state.get("last import")) is not None:
        with st.container(border=True):
            show_report(page, report, "imported")
            st.button("Dismiss", type="tertiary", on_click=st.session_state.pop, args=("last import",))


def show_report(page: LivePage, report: ImportReport, name: str) -> None:
    summary = report.summary
    for message in imports.failures(summary, imports.control_name)[:_MOST_LINES]:
        page.show(notice(message, tone="bad"))
    if summary.read:
        benchmarks = [] if summary.dry_run else dict.fromkeys(key.benchmark for key in summary.runs)
        boards = (link(f"See {each}.", page.urls.under(View(each)).to(HOME)) for each in benchmarks)
        page.show(notice(strong(imports.headline(summary)), " ", join(boards, " ")))
    if summary.runs:
        frame = imports.runs_table(summary)
        page.show(Table(name, frame, [Column(str(key), str(key).capitalize()) for key in frame]))
    for title, lines in imports.sections(report, imports.control_name, most=_MOST_LINES).items():
        page.show(join([strong(title), bullets(lines)]))


def progress_bar() -> Progress:
    bar = st.progress(0.0)

    def update(doing: str, done: int, total: int | None) -> None:
        # Only the first word is surely ours, and the label is Markdown.
        bar.progress(min(done / total, 1.0) if total else 0.0, f"{doing.split()[0]}… {done:,}")

    return update


def _options(files: list[str]) -> ReadOptions:
    """The form: the options that name the run stand in a row, and the others are under More."""
    with controls.bar():
        values = {each.keyword: _control(each, files) for each in OPTIONS if each.keyword in _NAMING}
        with st.popover("More", icon=":material/tune:"):
            values |= {each.keyword: _control(each, files) for each in OPTIONS if each.keyword not in _NAMING}
    return cast(ReadOptions, values | {"loose": True})


def _control(declared: ImportOption, files: list[str]) -> object:
    title, about = declared.keyword.capitalize(), declared.help.text
    if declared.keyword in TEMPLATES:
        about += " `{file}` stands for each file's name."
    match declared.kind:
        case "switch":
            return st.checkbox(title, help=about)
        case "number":
            return st.number_input(title, value=None, help=about)
        case "choice":
            return st.selectbox(title, declared.choices, None, placeholder=_UNSET, help=about)
        case "file":
            return st.selectbox(title, files if len(files) > 1 else [], None, placeholder="None", help=about)
        case "pairs":
            typed = st.text_input(title, placeholder=f"{declared.help.shape}, ...", help=about)
            return column_map([pair.strip() for pair in typed.split(",") if pair.strip()])
        case "text":
            return st.text_input(
                title,
                placeholder=declared.help.shape or _UNSET,
                width=150 if declared.keyword in _NAMING else "stretch",
                key=f"upload-{title}",
                help=about,
            )


def _import(
    page: LivePage,
    files: Sequence[UploadedFile],
    options: ReadOptions,
    *,
    yes: bool = False,
    dry_run: bool = False,
) -> ImportReport:
    access.require_writes()
    slot = st.empty()
    with scratch_folder() as scratch, slot:
        contents = [(file.name, file.getbuffer()) for file in files]
        given = save_uploads(
            [each for each in contents if each[0] != options["questions"]], scratch / "results"
        )
        if options["questions"]:
            joined = next(each for each in contents if each[0] == options["questions"])
            options = options | {"questions": save_uploads([joined], scratch / "questions")}
        report = import_and_report(
            page.db, [given], options, yes=yes, dry_run=dry_run, progress=progress_bar()
        )
    slot.empty()
    summary, folders = report.summary, (given, scratch / "results", scratch / "questions")
    temporary = re.compile("|".join(rf"{re.escape(str(folder))}[/\\]" for folder in folders))
    for lines in (summary.failed, summary.warnings, summary.notes, summary.skipped):
        lines[:] = [temporary.sub("", line) for line in lines]
    return report


def save_uploads(files: Sequence[tuple[str, bytes | memoryview]], scratch: Path) -> Path:
    """Save the uploaded files, and return the lone file's path, or a folder in which a log finds its companions.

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
