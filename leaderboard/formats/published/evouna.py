"""EVOUNA (Wang et al. 2023): five systems' open answers, each judged by that project's annotators."""

import re
from collections.abc import Iterator

from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables.table_files import read_rows, table_columns
from leaderboard.records import SOURCE, Item, Response, Verdict
from leaderboard.text import count

BENCHMARK = "EVOUNA"

# A slash parts alternatives, except in a unit such as km/h.
_SLASH = re.compile(r"/(?![a-z](?:/|$))")


def matches(file: InputFile) -> bool:
    columns = table_columns(file) or frozenset()
    return {"question", "golden_answer"} <= columns and any(
        name.startswith("answer_") and name.replace("answer_", "judge_", 1) in columns for name in columns
    )


def read(source: Source) -> Iterator[Item]:
    dataset = source.options["dataset"] or stem(source.path)
    ids, improper = QuestionIds(), 0
    for row in read_rows(source.file, _is_column):
        row.cells = {fold(name): value for name, value in row.cells.items()}
        if row.read("improper", coerce.truth):
            improper += 1
            continue
        question = row.required("question")
        question_id = ids.next(question)
        alternatives = _SLASH.split(row.name("golden_answer"))
        gold = list(dict.fromkeys(filter(None, map(str.strip, alternatives))))
        for model in [name.removeprefix("answer_") for name in row.cells if name.startswith("answer_")]:
            run = source.run_key(model, "open", benchmark=BENCHMARK)
            reply = row.text(f"answer_{model}")
            verdict = _verdict(row, model, reply)
            yield Response(run, dataset, question_id, question, gold=gold, response=reply, verdicts=[verdict])
    if improper:
        source.note(f"skipped {count(improper, 'question')} that its annotators marked improper")


def _is_column(name: str) -> bool:
    return fold(name).startswith(("question", "golden_answer", "answer_", "judge_", "improper"))


def _verdict(row: TableRow, model: str, reply: str | None) -> Verdict:
    correct = row.read(f"judge_{model}", coerce.truth)
    if reply is None:
        return Verdict(SOURCE, None, "error", reason="The file holds no reply.")
    if correct is not None:
        return Verdict(SOURCE, correct, author="EVOUNA's annotators")
    return Verdict(SOURCE, None, "unjudged", reason="EVOUNA's annotators gave no verdict.")


READER = Reader(BENCHMARK, matches, read)
