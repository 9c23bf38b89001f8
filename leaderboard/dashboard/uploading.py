"""Upload files, see what they hold, then import them."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leaderboard.actions import Database
from leaderboard.actions.import_results.background import Step
from leaderboard.actions.import_results.report import ImportReport, import_and_report
from leaderboard.dashboard import controls, forms, importing
from leaderboard.dashboard.page import LivePage
from leaderboard.errors import listed
from leaderboard.formats.files.names import portable
from leaderboard.formats.options import OPTIONS, TEMPLATES, ImportOption, ReadOptions, column_map
from leaderboard.present import imports
from leaderboard.present.markup import notice
from leaderboard.records import Claim, Progress
from leaderboard.scratch import scratch_folder

_NAMING = ("benchmark", *TEMPLATES)
_UNSET = "As in the file"
_TOGETHER = "uploaded files"  # the folder of several files, and so the board of those that name none
_ACCEPTED = (
    "Tables of results (CSV, TSV, JSON, JSON Lines, Parquet, xlsx), logs of other evaluation tools, reported "
    "figures or model details. Upload a folder as a zip or tar."
)


def show_upload(page: LivePage) -> None:
    turn = st.session_state.setdefault("uploads done", 0)
    files = st.file_uploader(
        "Add your own results. You see what they hold before anything is stored.",
        accept_multiple_files=True,
        key=f"upload-{turn}",
        help=_ACCEPTED,
    )
    if not files:
        return
    names = [file.name for file in files]
    _show_options(names)
    options, place = _options(), st.container()
    key = ([file.file_id for file in files], options, page.db.revision())
    with place.empty():
        if st.session_state.get("previewed") != key:

            def show_progress(doing: str, done: int, total: int | None) -> None:
                page.show(imports.progress("Looking at the files.", Step(doing, done, total)))

            st.session_state["preview"] = _import(page.db, files, options, show_progress, dry_run=True)
            st.session_state["previewed"] = key
            st.empty()
    preview: ImportReport = st.session_state["preview"]
    if options["benchmark"] != _TOGETHER and _TOGETHER in _boards(preview):
        asked = notice("Type a name for these files' board under “Benchmark”, and press Enter.", tone="warn")
        page.show(asked, imports.refusals(preview.summary))
        return
    page.show(imports.report_blocks(preview, "preview"))
    if not preview.summary.read:
        return
    loses = bool(preview.summary.loss)
    agreed = loses and place.checkbox("Delete these reviews", key=f"agreed-{hash(repr(key))}")

    def begin() -> None:
        latest = _options()  # the press may be what ends the typing of an option
        work = partial(_import, page.db, files, latest, yes=agreed and latest == options)
        st.session_state["uploads done"] += 1
        importing.start(page.db, listed(names, 2), work)

    place.button(
        "Import",
        f"import-{turn}",
        type="primary",
        icon=":material/upload:",
        disabled=loses and not agreed,
        on_click=forms.write,
        args=(begin, importing.PLACE),
    )


def _boards(report: ImportReport) -> set[str]:
    figures = (fact for fact in report.summary.facts if isinstance(fact, Claim))
    return {key.benchmark for key in report.summary.runs} | {figure.benchmark for figure in figures}


def _show_options(files: list[str]) -> None:
    """The options that name the run stand in a row, and the others are under More."""
    with controls.bar():
        for declared in (each for each in OPTIONS if each.keyword in _NAMING):
            _show_option(declared, files)
        with st.popover("More", icon=":material/tune:"):
            for declared in (each for each in OPTIONS if each.keyword not in _NAMING):
                _show_option(declared, files)


def _show_option(declared: ImportOption, files: list[str]) -> None:
    title, about, shape = declared.keyword.capitalize(), declared.help.text, declared.help.shape
    if declared.keyword in TEMPLATES:
        about += " `{file}` stands for each file's name."
    named: dict[str, Any] = {"key": f"option-{declared.keyword}", "help": about}
    match declared.kind:
        case "switch":
            st.checkbox(title, **named)
        case "number":
            st.number_input(title, value=None, **named)
        case "choice":
            st.selectbox(title, declared.choices, None, placeholder=_UNSET, **named)
        case "file" if len(files) > 1:
            st.selectbox(title, files, None, placeholder="None", **named)
        case "pairs":
            st.text_input(title, placeholder=f"{shape}, ...", **named)
        case "text" if declared.keyword in _NAMING:
            st.text_input(title, placeholder=_UNSET, width=150, **named)
        case "text":
            st.text_input(title, placeholder=shape or _UNSET, **named)


def _options() -> ReadOptions:
    """What the form's controls hold."""
    values = {each.keyword: st.session_state.get(f"option-{each.keyword}") for each in OPTIONS}
    pairs = [pair.strip() for pair in (values["columns"] or "").split(",") if pair.strip()]
    return cast(ReadOptions, values | {"columns": column_map(pairs), "loose": True})


def _import(
    db: Database,
    files: Sequence[UploadedFile],
    options: ReadOptions,
    progress: Progress,
    *,
    yes: bool = False,
    dry_run: bool = False,
) -> ImportReport:
    """Import the files from a temporary folder, which the report does not name."""
    with scratch_folder() as scratch:
        contents = [(file.name, file.getbuffer()) for file in files]
        given = save_uploads(
            [each for each in contents if each[0] != options["questions"]], scratch / "results"
        )
        joined = [each for each in contents if each[0] == options["questions"]][:1]
        options = options | {"questions": save_uploads(joined, scratch / "questions") if joined else None}
        report = import_and_report(db, [given], options, yes=yes, dry_run=dry_run, progress=progress)
    summary, folders = report.summary, (given, scratch / "results", scratch / "questions")
    temporary = re.compile("|".join(rf"{re.escape(str(folder))}[/\\]" for folder in folders))
    for lines in (summary.failed, summary.warnings, summary.notes, summary.skipped):
        lines[:] = [temporary.sub("", line) for line in lines]
    return report


def save_uploads(files: Sequence[tuple[str, bytes | memoryview]], scratch: Path) -> Path:
    """Save the uploaded files. Returns the lone file's path, or a folder in which a log finds its companions."""
    names = [portable(re.split(r"[/\\]", name)[-1].lstrip(".")[-200:] or "file") for name, _ in files]
    folder = scratch if len(files) == 1 else scratch / _TOGETHER
    folder.mkdir(parents=True, exist_ok=True)
    for place, (name, (_, content)) in enumerate(zip(names, files, strict=True)):
        path = folder / name if not (folder / name).exists() else folder / str(place) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return path if len(files) == 1 else folder
