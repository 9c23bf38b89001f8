"""Join questions, gold answers and tags from another file to rows of results, by id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.rows import TableRow
from leaderboard.formats.tables.columns import (
    CHOICES,
    GOLD,
    IMAGE,
    QUESTION_ID,
    SYSTEM_PROMPT,
    Layout,
    Vocabulary,
    listing,
)
from leaderboard.formats.tables.nested import with_columns, with_paths
from leaderboard.formats.tables.table_files import read_rows

_KEY = {"question_id": QUESTION_ID, "dataset": "dataset_name | task task_name subset"}
_ASKED = _KEY | {
    "question": "question_text question_stem problem query stem turns | input",
    "prompt": "messages full_prompt",
    "system_prompt": SYSTEM_PROMPT,
    "image": IMAGE,
    "choices": CHOICES,
    "gold": f"answer | {GOLD} | label | solution | record_value",
    **dict.fromkeys(("gold_index", "gold_number", "tags", "examples"), ""),
}

# By id, then by dataset: the cells to add to a row of results.
Questions = Mapping[str, Mapping[str, dict[str, Any]]]


def joined(rows: Iterable[TableRow], vocabulary: Vocabulary, source: Source) -> Iterator[TableRow]:
    """Yield each row with its question's cells added.

    Where both files have a part of the question, that of the questions' file counts, unless it is blank.
    """
    if "joined questions" not in source.shared:
        source.shared["joined questions"] = _read(source)
    questions: Questions = source.shared["joined questions"]
    name, layouts = source.options["questions"], _Layouts(_KEY, source.options["columns"])
    for row in rows:
        question_id, dataset = _key(row, layout := layouts.of(row))
        found = questions.get(question_id, {})
        asked = found.get(dataset or source.options["dataset"] or "", found.get(""))
        if asked is None and (len(found) != 1 or dataset):
            cause = (
                "is in several datasets there; say which" if found and not dataset else "is not there; add it"
            )
            raise row.refuse(
                layout.columns["question_id"], f"{name} is to give question {question_id!r}, which {cause}"
            )
        yield _merged(row, next(iter(found.values())) if asked is None else asked, vocabulary)


def _merged(row: TableRow, asked: dict[str, Any], vocabulary: Vocabulary) -> TableRow:
    both = replace(row, cells=row.cells | asked)
    if blank := [name for name, cell in asked.items() if coerce.is_blank(cell) or cell in ([], "[]")]:
        own, together = _columns(vocabulary, tuple(row.cells)), _columns(vocabulary, tuple(both.cells))
        # The results may have it under another name. But their `answer` may have turned out to be the reply.
        spare = {together.get(ours): name for ours, name in own.items() if name not in together.values()}
        both.cells |= {name: row.cells.get(spare.get(name, name), asked[name]) for name in blank}
    return both


@lru_cache(64)
def _columns(vocabulary: Vocabulary, names: tuple[str, ...]) -> dict[str, str]:
    try:
        return vocabulary.layout(TableRow(dict.fromkeys(names), 0, ""), complete=False).columns
    except LeaderboardError:  # two columns could each be the one
        return {}


class _Layouts:
    """Lays out the columns of one of the two files.

    A mapped name may belong to either file, so it counts only in the one that has it.
    """

    def __init__(self, synonyms: Mapping[str, str], mapped: Mapping[str, str]) -> None:
        self._synonyms, self._mapped = synonyms, mapped
        self._known: dict[tuple[str, ...], Layout] = {}

    def of(self, row: TableRow) -> Layout:
        if (names := tuple(row.cells)) not in self._known:
            here = {ours: theirs for ours, theirs in self._mapped.items() if theirs in (*names, "-")}
            self._known[names] = Vocabulary(self._synonyms, here).layout(row)
        return self._known[names]


def _key(row: TableRow, layout: Layout) -> tuple[str, str]:
    if "question_id" not in layout.columns:
        cure = f"pass {option('columns')} question_id=COLUMN"
        raise row.refuse(None, with_columns(f"no column holds an id to join by ({cure})", row))
    question_id = row.required(layout.columns["question_id"], coerce.name)
    return coerce.plain_id(question_id), row.name(layout.columns.get("dataset"))


def _read(source: Source) -> Questions:
    name, mapped = str(source.options["questions"]), source.options["columns"]
    if not (path := Path(name).expanduser()).is_file():
        raise LeaderboardError(f"{name}: no such file; give {option('questions')} a table of questions")
    questions: defaultdict[str, dict[str, dict[str, Any]]] = defaultdict(dict)
    layouts, ignored = _Layouts(_ASKED, mapped), dict[str, None]()
    rows = read_rows(source.file_at(path, name), Vocabulary(_ASKED).knows)
    for row in with_paths(rows, mapped.values()):
        if isinstance(body := row.cells.get("body"), dict) and "custom_id" in row.cells:  # a batch's requests
            row.cells = {
                "id": row.cells["custom_id"],
                "prompt": body.get("messages") or body.get("input") or body.get("prompt"),
                "system_prompt": body.get("instructions"),
            }
        question_id, dataset = _key(row, layout := layouts.of(row))
        if dataset in questions[question_id]:
            raise row.refuse(
                layout.columns["question_id"], f"the id {question_id!r} is used twice; make ids unique"
            )
        names = {
            theirs: theirs if mapped.get(ours) == theirs else ours for ours, theirs in layout.columns.items()
        }
        del names[layout.columns["question_id"]]
        kept = (
            *layout.options,
            *layout.tags.values(),
            *(column for pair in layout.examples for column in pair),
        )
        names |= dict(zip(kept, kept, strict=True))
        questions[question_id][dataset] = {ours: row.cells[theirs] for theirs, ours in names.items()}
        ignored |= dict.fromkeys(layout.ignored)
    if ignored:
        source.note(f"ignored {listing(ignored)}", name)
    return dict(questions)
