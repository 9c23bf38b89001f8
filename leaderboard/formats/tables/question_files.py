"""Question files: any table that `import` reads, or a folder or an archive of them."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds
from leaderboard.formats.files.archives import Unpacker, is_archive
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile, Noter, children, ignore
from leaderboard.formats.files.reach import Reach
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.pictures import UnreadError, cell_pictures, inlined
from leaderboard.formats.tables.columns import (
    CHOICES,
    GOLD,
    IMAGE,
    QUESTION_ID,
    Layout,
    Vocabulary,
    laid_out,
    listing,
)
from leaderboard.formats.tables.nested import with_columns, with_paths
from leaderboard.formats.tables.question_cells import (
    Golds,
    row_examples,
    row_options,
    row_tags,
    without_labels,
)
from leaderboard.formats.tables.table_files import read_rows, table_kind
from leaderboard.records import Part, Question
from leaderboard.scratch import scratch_folder
from leaderboard.text import preview
from leaderboard.text.options import option_label

QUESTIONS = Vocabulary(
    {
        "question": "question_text question_stem problem query stem | input prompt | text sentence goal",
        "context": "passage article",
        "question_id": QUESTION_ID,
        "dataset": "task task_name subset dataset_name | subject | category",
        "image": IMAGE,
        "choices": CHOICES,
        # No model has answered yet, so `answer` is the gold one; annotators add `correct_answer` beside it.
        "gold": f"answer | {GOLD} | correct label | solution",
        "gold_index": "",
        "gold_number": "",
        "accepted": "accepted_answers aliases alternatives",
        "variant": "",
        "tags": "",
        "ranked": "",
        "examples": "few_shot_examples",
    }
)


def read_questions(
    path: str | os.PathLike[str],
    columns: Mapping[str, str] | None = None,
    dataset: str | None = None,
    *,
    note: Noter = ignore,
    unique: bool = True,
    part: str | None = None,
    needs_pictures: bool = False,
) -> list[Question]:
    """Every question, repeated texts and faulty gold answers included: finding those is the audit's job.

    `dataset` stands in where a row names none, and the file's name after that. With `unique`, an id that is
    used twice is refused; without, its repeats get `#2`, `#3`. Where a folder has a file or a folder named `part`,
    only that is read, and an empty question in it is skipped, as the file is a publisher's. With `needs_pictures`,
    a picture that cannot be read is refused; without, it keeps its path.
    """
    name, path = os.fspath(path), Path(path).expanduser()
    if not path.exists():
        raise LeaderboardError(f"{name}: no such file or folder; check the path")
    reader = _QuestionReader(QUESTIONS.with_map(columns or {}), dataset, note, unique, part, needs_pictures)
    given = reader.input_file(path, name)
    if path.is_file() and is_archive(given):
        with scratch_folder() as scratch:
            Unpacker(path.stat().st_size).unpack(given, scratch)
            questions = list(reader.folder(scratch, name, scratch))
    else:
        questions = list(
            reader.folder(path, name, path) if path.is_dir() else reader.file(given, Reach.of_questions(path))
        )
    if not questions:
        raise LeaderboardError(f"{name}: it holds no questions; give a table with a 'question' column")
    return questions


class _NoQuestionsError(LeaderboardError):
    pass


class _QuestionReader:
    def __init__(
        self,
        vocabulary: Vocabulary,
        dataset: str | None,
        note: Noter,
        unique: bool,
        part: str | None,
        needs_pictures: bool,
    ) -> None:
        self._vocabulary, self._dataset, self._note, self._unique = vocabulary, dataset, note, unique
        self._part, self._needs_pictures, self._ids = part, needs_pictures, QuestionIds()
        self._places: dict[tuple[str, str, str], list[str]] = {}

    def input_file(self, path: Path, name: str) -> InputFile:
        return InputFile(path, name, lambda text: self._note(f"{name}: {text}"))

    def folder(self, path: Path, name: str, top: Path) -> Iterator[Question]:
        entries = children(path)
        for child in [entry for entry in entries if stem(entry) == self._part] or entries:
            file = self.input_file(child, f"{name}/{child.name}")
            if child.is_dir() and not child.is_symlink():
                yield from self.folder(child, file.name, top)
            elif child.suffix and table_kind(file):
                try:
                    yield from self.file(file, Reach.of(child, top))
                except _NoQuestionsError:
                    file.note("skipped, as it has no column of questions")

    def file(self, file: InputFile, reach: Reach) -> Iterator[Question]:
        golds = Golds(lambda: self._rows(InputFile(file.path, file.name)), file.note)
        # MMLU names its files `anatomy_test.csv`, `anatomy_dev.csv`, ...
        default = self._dataset or re.sub(r"(?<=.)_test$", "", stem(file.path))
        for row, layout in self._rows(file):
            if self._part and not (row.text(layout.columns["question"]) or "").strip():
                self._note(f"{row.place}: skipped, as the question is empty")
            else:
                yield self._question(row, layout, golds, default, reach)

    def _rows(self, file: InputFile) -> Iterator[tuple[TableRow, Layout]]:
        rows = map(_flattened, read_rows(file, self._vocabulary.knows, headless=_mmlu_columns))
        for number, (row, layout, new) in enumerate(
            laid_out(with_paths(rows, self._vocabulary.mapped.values()), self._vocabulary)
        ):
            if "question" not in layout.columns:
                cure = f"pass {option('columns')} question=COLUMN"
                cause = with_columns(f"no column holds the question ({cure})", row)
                raise (LeaderboardError if number else _NoQuestionsError)(f"{row.place}: {cause}")
            if new and layout.ignored:
                file.note(f"ignored {listing(layout.ignored)}")
            yield row, layout

    def _question(self, row: TableRow, layout: Layout, golds: Golds, default: str, reach: Reach) -> Question:
        column = layout.columns.get
        text = row.text(column("question")) or ""
        if not text.strip():
            raise row.refuse(column("question"), "the question is empty; write it or delete the row")
        context = "\n".join(row.read(column("context"), coerce.answers))
        if context.lower() not in coerce.GAPS:
            text = f"{context}\n\n{text}"
        offered = row_options(row, layout)
        dataset = row.name(column("dataset")) or default
        variant = row.name(column("variant"))
        given = row.name(column("question_id"))
        return Question(
            dataset,
            self._checked(given, dataset, variant, row)
            if given
            else self._ids.next(text, (dataset, variant)),
            text,
            offered[0] and without_labels(offered[0]),
            golds.read(row, layout, offered)[0],
            row.read(column("accepted"), _accepted),
            variant,
            row_tags(row, layout),
            row.read(column("ranked"), coerce.truth) is not False,
            row_examples(row, layout),
            layout.optional(row, "image", lambda cell: list(self._pictures(cell, reach))) or None,
        )

    def _pictures(self, cell: Any, reach: Reach) -> Iterator[Part]:
        for part in cell_pictures(cell):
            try:
                yield inlined(part, reach)
            except UnreadError as cause:
                if self._needs_pictures:
                    raise coerce.CellError(
                        f"{preview(part['text'], 100)} cannot be sent, as {cause}; "
                        "give a folder that holds both the questions and their pictures"
                    ) from None
                yield part

    def _checked(self, given: str, dataset: str, variant: str, row: TableRow) -> str:
        places = self._places.setdefault((dataset, given, variant), [])
        places.append(row.place)
        if len(places) > 1 and self._unique:
            raise row.refuse(
                None,
                f"the id {given!r} was used at {places[0]}; make ids unique, or pass {option('columns')} question_id=-",
            )
        return given if len(places) == 1 else f"{given}#{len(places)}"


def _accepted(value: Any) -> list[str]:
    return [] if value == "[]" else coerce.answers(value)


def _mmlu_columns(first: list[str]) -> list[str]:
    """The columns of a table with no header, if it is MMLU's: a question, its options, a letter."""
    labels = [option_label(index) for index in range(len(first) - 2)]
    return ["question", *labels, "gold"] if len(labels) > 1 and first[-1].strip() in labels else []


def _flattened(row: TableRow) -> TableRow:
    """ARC, OpenBookQA and CommonsenseQA publish `"question": {"stem": ..., "choices": [...]}`."""
    if isinstance(inner := row.cells.get("question"), dict) and "stem" in inner:
        row.cells.update(question=inner["stem"], choices=inner.get("choices"))
    return row
