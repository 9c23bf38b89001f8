"""What the columns of a table of plain records amount to, and whether they are enough."""

from collections.abc import Iterator

from leaderboard.errors import option
from leaderboard.formats import coerce
from leaderboard.formats.base import Source
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables import exchange_cells
from leaderboard.formats.tables.columns import RECORD_VALUE, Layout, listing
from leaderboard.formats.tables.nested import with_columns
from leaderboard.formats.tables.question_cells import (
    POSITIONS,
)
from leaderboard.formats.tables.run_settings import SETTINGS
from leaderboard.records import (
    Response,
)
from leaderboard.text import storable

IDENTITY = ("question_id", "question", "prompt")
_OUTCOME = ("correct", "response", "extracted", "status", "verdicts", "error", "transcript")


def grader_column(layout: Layout) -> str | None:
    return None if "verdicts" in layout.columns else layout.columns.get("grader")


def is_export(layout: Layout) -> bool:
    return "verdicts" in layout.columns and "primary_grader" in layout.columns


def has_settings(layout: Layout) -> bool:
    """An export's runs are already told apart."""
    return not (layout.columns.keys().isdisjoint(SETTINGS) or is_export(layout))


def has_gold(layout: Layout) -> bool:
    return "gold" in layout.columns or counts_options(layout)


def counts_resolved(layout: Layout) -> bool:
    """Whether the verdicts have the name that Terminal-Bench and SWE-bench give them. There, none is a failure."""
    return fold(layout.assumed.get("correct", "")) in ("resolved", "is_resolved")


def counts_options(layout: Layout) -> bool:
    return not layout.columns.keys().isdisjoint(POSITIONS)


def name_in(row: TableRow, layout: Layout, ours: str) -> str:
    """The name in one of our columns. An export's names are taken exactly as they are."""
    if (column := layout.columns.get(ours)) is None:
        return ""
    return storable(row.text(column) or "" if is_export(layout) else row.name(column))


def describe(source: Source, layout: Layout) -> None:
    """Drop the columns that this table has no use for, and tell the user how the rest were read."""
    columns = layout.columns
    if not is_export(layout):
        layout.ignored += [
            columns.pop(ours) for ours in ("origin", "excluded", "additions") if ours in columns
        ]
    else:  # they repeat what `verdicts` holds
        layout.ignored = [theirs for theirs in layout.ignored if theirs not in ("score", "sure", "scale")]
        layout.assumed.pop("image", None)
    if layout.assumed:
        source.note("read " + ", ".join(f"{theirs!r} as {ours}" for ours, theirs in layout.assumed.items()))
    if layout.tags:
        source.note(
            f"kept {listing(layout.tags.values())} as tags; {option('columns')} dataset=... ranks by one"
        )
    if layout.ignored:
        source.note(f"ignored {listing(layout.ignored)}")
    if "label" in columns and not has_gold(layout):
        source.note(
            f"{columns['label']!r} tells runs apart; for gold answers pass {option('columns')} gold=label"
        )


def check_columns(source: Source, row: TableRow, layout: Layout) -> None:
    """Refuse a table whose first row lacks a meaning that records need, or has one that is ambiguous."""
    columns = layout.columns
    if layout.assumed.get("response") == RECORD_VALUE:
        _check_bare_answer(source, row)
    if lacks := list(_lacks(source, row, layout)):
        raise row.refuse(None, with_columns("; ".join(lacks), row))
    gradable = has_gold(layout) or "correct" in columns or "verdicts" in columns
    if "label" in columns and not gradable and "label" not in source.options["columns"]:
        cure = f"pass {option('columns')} gold=label or {option('columns')} label=label"
        raise row.refuse(columns["label"], f"it could hold gold answers or tell runs apart; {cure}")
    if not gradable:
        source.warn("it has neither verdicts nor gold answers, so its responses are unscored")


def _lacks(source: Source, row: TableRow, layout: Layout) -> Iterator[str]:
    """Each meaning that a record needs and no column has, with the way to name it."""
    columns, name = layout.columns, f"{option('columns')} {{}}=COLUMN".format
    has_outcome = any(ours in columns for ours in _OUTCOME) or exchange_cells.holds_reply(row, layout)
    if not has_outcome:
        yield f"no column holds a response or a verdict (pass {name('response')} or {name('correct')})"
    if not any(ours in columns for ours in IDENTITY):
        yield f"no column tells the questions apart (pass {name('question_id')} or {name('question')})"
    if "model" not in columns and not source.options["model"]:
        wide = "" if has_outcome else f", or {option('wide')} if each model has a column"
        yield f"no model is named (pass {option('model')} NAME or {name('model')}{wide})"


def _check_bare_answer(source: Source, row: TableRow) -> None:
    """Refuse a file such as `{"q1": "Paris"}` where nothing says what its values are."""
    cell, mapping = (
        coerce.only(row.cells[RECORD_VALUE]),
        f"{option('columns')} {{}}={RECORD_VALUE}".format,
    )
    if isinstance(cell, int | float) or coerce.is_verdict_word(cell):
        cure = f"pass {mapping('response')} or {mapping('correct')}"
        raise row.refuse(None, f"{coerce.shown(cell)} could be a reply or a verdict; {cure}")
    if not source.options["questions"]:
        cure = f"give the questions and gold answers with {option('questions')} FILE"
        raise row.refuse(None, f"it seems to hold only replies under their ids; {cure}")


def check_label(source: Source, row: TableRow, layout: Layout, response: Response) -> None:
    """Refuse a `label` that holds gold answers, which would split each model into a run for each answer."""
    if "label" in source.options["columns"] or source.options["label"]:
        return
    for verdict in response.verdicts:
        if verdict.correct and response.run.label in (verdict.extracted, response.response):
            cure = f"pass {option('columns')} gold=label, or {option('columns')} label=label if it tells runs apart"
            raise row.refuse(layout.columns["label"], f"it seems to hold gold answers; {cure}")
