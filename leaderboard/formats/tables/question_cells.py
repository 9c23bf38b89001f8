"""What a row says was asked: its options, its gold answer, its tags and its examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from leaderboard.errors import option
from leaderboard.formats import coerce, messages
from leaderboard.formats.base import Source
from leaderboard.formats.coerce import CellError
from leaderboard.formats.files.opening import Noter
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables.columns import Layout
from leaderboard.records import Example, Response
from leaderboard.text import normalise, text_id
from leaderboard.text.options import are_labels, as_label, option_label
from leaderboard.text.phrases import find_phrase

# Columns that give the gold answer as an option's position, and the position of the first option.
POSITIONS = {"gold_index": 0, "gold_number": 1}
_UNRECORDED = [""] * 26  # options that the table does not give
_SURVEY_ROWS = 20_000
_LONGEST_NAME = 40  # of a passage; its whole text is kept as a digest, which is enough to cluster by
_WORKED = re.compile(r"\n#### (\S+)\s*\Z")  # GSM8K: the working, then the answer
_LABELLED = re.compile(r"\s*\(?([A-Za-z])[.):]\s+(.*)", re.DOTALL)
_OWN_LABEL = re.compile(r"[A-Za-z]|\d\d?|(?i:[ivx]{2,4})")

Options = tuple[list[str] | None, list[str] | None]  # the texts, and the file's own labels
_MOST_ROWS = 200


def options(value: Any) -> Options:
    found = coerce.structure(value)
    if coerce.is_blank(found):
        return None, None
    if isinstance(found, str):
        return _split(found), None
    if isinstance(found, dict) and isinstance(found.get("text"), list):
        return _texts(found["text"]), _texts(found["label"]) if isinstance(found.get("label"), list) else None
    if isinstance(found, dict):
        labels = [label for label, text in found.items() if not coerce.is_missing(text)]
        if sorted(labels) == sorted(map(option_label, range(len(labels)))):
            labels.sort(key=lambda label: (len(label), label))
        return _texts([found[label] for label in labels]), labels
    if not isinstance(found, list):
        raise CellError(f'{coerce.shown(value)} is not a list of options; write it as ["first", "second"]')
    if found and all(isinstance(item, dict) and "text" in item for item in found):
        return _texts([item["text"] for item in found]), [coerce.name(item.get("label")) for item in found]
    return _texts(found), None


def _texts(items: list[Any]) -> list[str] | None:
    return [item if type(item) is str else coerce.text(item) or "" for item in items] or None


def _split(written: str) -> list[str] | None:
    if written.strip().lower() in coerce.GAPS:
        return None
    separators = [mark for mark in "\n|;" if mark in written.strip()]
    if not separators or written.lstrip()[0] in "[{":
        raise CellError(f'{coerce.shown(written)} is not a list of options; write it as ["first", "second"]')
    return without_labels([part.strip() for part in written.strip().split(separators[0])])


def without_labels(texts: list[str]) -> list[str]:
    """`["A. yes", "B. no"]` as `["yes", "no"]`."""
    if texts and not _LABELLED.fullmatch(texts[0]):
        return texts
    found = [match for match in map(_LABELLED.fullmatch, texts) if match]
    in_order = [match[1].upper() for match in found] == [option_label(at) for at in range(len(texts))]
    return [match[2] for match in found] if in_order else texts


def row_options(row: TableRow, layout: Layout) -> Options:
    if not layout.options:
        return row.read(layout.columns.get("choices"), options)
    texts = [row.text(column) or "" for column in layout.options]
    while texts and not texts[-1].strip():
        texts.pop()
    return texts or None, None


def own_labels(offered: Options) -> str:
    """The options' labels with spaces between, where the file has others than A, B, C."""
    labels = offered[1] or []
    are_usable = len(set(labels)) == len(labels) and all(_OWN_LABEL.fullmatch(label) for label in labels)
    return " ".join(labels) if are_usable and not are_labels(labels) else ""


def hides_options(row: TableRow, layout: Layout, options: list[str]) -> bool:
    """Whether the row's recorded prompt asks its question without its options."""
    prompt = layout.optional(row, "prompt", messages.prompt)
    shown = " ".join(turn["content"] for turn in prompt) if isinstance(prompt, list) else prompt or ""
    question = row.read(layout.columns.get("question"), messages.as_prompt)
    if not isinstance(question, str) or not find_phrase(shown, question):
        return False
    return 2 * sum(bool(find_phrase(shown, text)) for text in without_labels(options)) < len(options)


def row_tags(row: TableRow, layout: Layout) -> dict[str, str]:
    tags = row.read(layout.columns["tags"], coerce.tags) if "tags" in layout.columns else {}
    for tag, column in layout.tags.items():
        if not isinstance(row.cells[column], list | dict) and (value := coerce.name(row.cells[column])):
            tags.setdefault(
                tag, text_id(value) if len(value) > _LONGEST_NAME and fold(column) == "passage" else value
            )
    return tags


def row_examples(row: TableRow, layout: Layout) -> list[Example] | None:
    if not layout.examples:
        return row.read(layout.columns.get("examples"), coerce.examples)
    pairs = ([row.text(column) or "" for column in pair] for pair in layout.examples)
    return [
        Example(question=question, answer=answer) for question, answer in pairs if question.strip()
    ] or None


def position(answer: str) -> int | None:
    digits = answer.strip().removesuffix(".0")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 4 else None


class Golds:
    """Reads gold answers. Beside options, `2` may be an option's text, the second option or the third.

    One row cannot settle that, so on the first such row the table is read again (`rows`), to see which
    reading fits the whole dataset.
    """

    def __init__(self, rows: Callable[[], Iterator[tuple[TableRow, Layout]]], note: Noter) -> None:
        self._rows, self._note = rows, note
        self._first: dict[str, int | None] = {}

    def read(self, row: TableRow, layout: Layout, offered: Options) -> tuple[list[str], int | None]:
        """The gold answers, and the position of the first option where they were given as positions."""
        texts, labels = offered
        kind = next((ours for ours in POSITIONS if ours in layout.columns), "gold")
        column = layout.columns.get(kind)
        golds, cell = row.read(column, coerce.answers), row.cells.get(column or "")
        if row.typed and type(cell) is str and golds not in ([], [cell]):  # this format has real lists
            self._note(
                f"text in {column!r} that looks like a list is one gold answer; give a real list for several"
            )
            golds = [cell]
        if not texts and any(_WORKED.search(gold) for gold in golds):
            self._note(f"in {column!r}, only what follows '####' is taken as the gold answer")
            golds = [found[1] if (found := _WORKED.search(gold)) else gold for gold in golds]
        if kind != "gold" and not texts:
            texts = _UNRECORDED
        if not (texts and golds and column):
            return golds, None
        if kind == "gold" and labels and all(gold in labels for gold in golds):
            return [option_label(labels.index(gold)) for gold in golds], None
        if kind == "gold" and position(golds[0]) is None:
            return [_plain_gold(gold, texts) for gold in golds], None
        first = POSITIONS[kind] if kind != "gold" else self._first_position(row, layout, column)
        if first is None:
            return golds, None
        places = [position(gold) for gold in golds]
        if not all(place is not None and 0 <= place - first < len(texts) for place in places):
            raise row.refuse(
                column,
                f"{coerce.shown(golds[0])} is not among {len(texts)} options counted from {first}; mend it, "
                f"or say how they count with {option('columns')} gold_index=COLUMN (from 0) "
                "or gold_number=COLUMN (from 1)",
            )
        return [option_label((place or 0) - first) for place in places], first

    def _first_position(self, row: TableRow, layout: Layout, column: str) -> int | None:
        dataset = _dataset(row, layout)
        if dataset not in self._first:
            self._survey(dataset)
        if (first := self._first[dataset]) == -1:
            raise row.refuse(
                column,
                f"{coerce.shown(row.cells[column])} could count the options from 0 or from 1; say which with "
                f"{option('columns')} gold_index={column} (from 0) "
                f"or {option('columns')} gold_number={column} (from 1)",
            )
        if first is not None:
            self._note(f"the numbers in {column!r} were read as options, counted from {first}")
        return first

    def _survey(self, dataset: str) -> None:
        """Settle `dataset` and those met on the way: 0, 1, None for text, or -1 where it is unclear."""
        seen: defaultdict[str, set[str]] = defaultdict(set)
        met = 0
        for row, layout in self._rows():
            name = _dataset(row, layout)
            if name not in self._first:
                seen[name].update(_signs(row, layout))
            if (met := met + (name == dataset)) == _SURVEY_ROWS:
                seen = defaultdict(set, {dataset: seen[dataset]})
                break
        for name, signs in seen.items():
            if "text" in signs or "no option" not in signs:
                self._first[name] = None
            elif ("zero" in signs) != ("last" in signs):
                self._first[name] = 0 if "zero" in signs else 1
            else:
                self._first[name] = 0 if "index" in signs and "last" not in signs else -1


def _plain_gold(gold: str, texts: list[str]) -> str:
    """`(B)` or `B. Oslo` as `B`, and `Oslo` too where the options carry their own labels."""
    bare = without_labels(texts)
    if bare is texts and gold in texts:
        return gold
    label, is_text = as_label(gold, bare), normalise(gold) in map(normalise, set(texts) & set(bare))
    return gold if is_text or gold.strip().upper() == label else label


def _dataset(row: TableRow, layout: Layout) -> str:
    return row.name(layout.columns.get("dataset"))


def _signs(row: TableRow, layout: Layout) -> Iterator[str]:
    column = layout.columns.get("gold")
    texts, _ = row_options(row, layout)
    for gold in islice(row.read(column, coerce.answers), 1):
        if not texts or column is None:
            return
        place = position(gold)
        among = gold.strip() in map(str.strip, texts)
        if place is None or (among and place > len(texts)):
            yield "text"
            return
        named = fold(column).endswith(("_idx", "_index"))
        # A bare number beside options that are text is a position, even where an option spells that number.
        bare = type(row.cells[column]) is int and not _has_numbers(row, layout)
        found = {"no option": not among or bare or named, "zero": place == 0, "last": place == len(texts)}
        yield from (sign for sign, holds in (found | {"index": named}).items() if holds)


def _has_numbers(row: TableRow, layout: Layout) -> bool:
    listed = [row.cells[column] for column in layout.options] or row.cells[layout.columns["choices"]]
    return isinstance(listed, list) and any(isinstance(item, int | float) for item in listed)


class GoldDoubts:
    def __init__(self, source: Source) -> None:
        self._source, self._rows, self._column = source, 0, ""
        self._right: Counter[str] = Counter()  # under each reading

    def see(self, response: Response, column: str) -> None:
        """Grade one of the responses that have no verdict under each reading of its gold answer."""
        if (
            self._rows == _MOST_ROWS
            or len(response.gold) != 1
            or (place := position(response.gold[0])) is None
        ):
            return
        self._rows, self._column = self._rows + 1, column
        grade, as_choice = self._source.grading.by_rules, response.run._replace(format="mcq")
        self._right["gold"] += grade(response).correct is True
        for reading, first in POSITIONS.items():
            if 0 <= place - first < len(response.choices or range(26)):
                other = replace(response, run=as_choice, gold=[option_label(place - first)])
                self._right[reading] += grade(other).correct is True

    def report(self) -> None:
        column, reading = self._column, max(POSITIONS, key=self._right.__getitem__)
        if self._right[reading] >= max(2 * self._right["gold"], self._rows / 5, 1):
            self._source.warn(
                f"the numbers in {column!r} were read as the answers themselves, and so {self._right['gold']} of "
                f"{self._rows} replies are right; as options counted from {POSITIONS[reading]}, "
                f"{self._right[reading]} would be. If so, pass {option('columns')} {reading}={column}"
            )
