"""The Open-LLM-Leaderboard's records (Myrzakhan, Bsharat and Shen 2024, arXiv 2406.07545).

A record is a pair of responses: an open answer with its judge's text, and a multiple-choice one.
The files that its evaluation script writes, `evaluations/MODEL/DATASET.json`, have only the open half.
"""

import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.coerce import CellError
from leaderboard.formats.files.names import stem
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow, fold
from leaderboard.formats.tables import question_cells
from leaderboard.formats.tables.columns import Vocabulary
from leaderboard.formats.tables.table_files import named_rows, table_columns
from leaderboard.records import SOURCE, Definition, Exclusion, Fact, Format, Item, Response, Status, Verdict
from leaderboard.text import count

BENCHMARK = "OSQ-bench"
JUDGE = "GPT-4"
UNCOUNTED = "HellaSwag"
QUESTIONS = "questions"  # the configuration that holds them; each of the others is a model's

_ANSWERS = ("gold_answer", "os_answer", "os_eval", "mcq_answer", "mcq_eval")
_COLUMNS = Vocabulary(dict.fromkeys(("question", *_ANSWERS, "dataset", "model", "options"), ""))
# Its files spell these in several ways; its published table spells them so.
_NAMES = ("MMLU", "ARC", "WinoGrande", "PIQA", "CommonsenseQA", "RACE", "MedMCQA", "OpenBookQA", "HellaSwag")
_SHORT_NAMES = {"wg": "WinoGrande", "csqa": "CommonsenseQA", "obqa": "OpenBookQA"}
_DATASETS = {name.lower(): name for name in _NAMES} | _SHORT_NAMES
_SHARD = re.compile(r"(data|train|test|validation|\d+)([-_]\d+(-of-\d+.*)?)?")
_FORMATS: list[Format] = ["open", "mcq"]
_FAILED_CALL = "cannot be answered"


def matches(file: InputFile) -> bool:
    return not (table_columns(file) or frozenset()).isdisjoint(("os_answer", "os_eval"))


def read(source: Source) -> Iterator[Item]:
    datasets: set[str] = set()
    ids, records, unjudged = _question_ids(source), 0, 0
    named_model, named_dataset = _named_by_path(source.path)
    for row in named_rows(source, _COLUMNS):
        records += 1
        if "question" not in row.cells:
            raise row.refuse(
                None, f"no column holds the question; name it with {option('columns')} question=..."
            )
        model = row.name("model") or source.options["model"]
        if not model:
            model = named_model
            source.note(f"the model is {model!r}, after the path; {option('model')} sets it")
        dataset = dataset_name(row.name("dataset")) or source.options["dataset"] or named_dataset
        # A stem can be blank or repeated where only the options differed. Every row is kept.
        question = row.text("question") or None
        question_id = ids.next(question or "", (model, dataset))
        for form in [source.options["format"]] if source.options["format"] else _FORMATS:
            run = source.run_key(model, form, "zero-shot", benchmark=BENCHMARK)._replace(model=model)
            gold = row.read("gold_answer", coerce.answers)
            response = Response(run, dataset or run.benchmark, question_id, question, gold=gold)
            if _open_half(row, response, source) if form == "open" else _mcq_half(row, response):
                unjudged += any(verdict.correct is None for verdict in response.verdicts)
                yield response
        datasets.add(dataset)
    if not records:
        raise LeaderboardError(f"{source.name}: it holds no records; get it again")
    if unjudged:
        source.note(f"{count(unjudged, 'response')} with a failed or unreadable verdict left unscored")
    yield from scoring(source.options["benchmark"] or BENCHMARK, datasets)


def scoring(benchmark: str, datasets: Collection[str]) -> Iterator[Fact]:
    """How the publisher scores a benchmark of these datasets."""
    if UNCOUNTED in datasets:
        yield Exclusion(benchmark, UNCOUNTED, "Several continuations are plausible.")
    yield Definition(benchmark, "unscored", "wrong")  # it divides by all the questions that were asked


def _question_ids(source: Source) -> QuestionIds:
    """The shards of one table count their repeats together."""
    if not _SHARD.fullmatch(stem(source.path)):
        return QuestionIds()
    table = f"ids of {source.path.parent}/*{source.path.suffix}"
    ids: QuestionIds = source.shared.setdefault(table, QuestionIds())
    return ids


def dataset_name(name: str) -> str:
    """A dataset's name as the published table spells it."""
    return _DATASETS.get(fold(name).replace("_", ""), name)


def _named_by_path(path: Path) -> tuple[str, str]:
    """(model, dataset) from `evaluations/MODEL/DATASET.json`, `MODEL/train-0.parquet` or `MODEL.json`."""
    folders = [folder.name for folder in path.absolute().parents]
    name = stem(path)
    if dataset_name(name) in _NAMES or folders[1:2] == ["evaluations"]:
        return folders[0] or name, dataset_name(name)
    return next((each for each in (name, *folders) if not _SHARD.fullmatch(each)), "") or name, ""


def _open_half(row: TableRow, response: Response, source: Source) -> bool:
    """Fill in the response, and say whether the record has one."""
    response.response = row.text("os_answer")
    if "os_eval" in row.cells:
        response.verdicts = [row.read("os_eval", partial(_judged, source))]
    return "os_answer" in row.cells or "os_eval" in row.cells


def _judged(source: Source, value: Any) -> Verdict:
    reply = coerce.text(value) or None
    verdict = partial(Verdict, SOURCE, judge_model=JUDGE, reply=reply)
    if reply is None or reply.strip(" .\n").lower() == _FAILED_CALL:
        return verdict(None, "unjudged", reason="The judge's call failed.")
    try:
        correct = coerce.truth(value)
    except CellError:
        correct = source.grading.judge_said(reply)
    if correct is None:
        return verdict(None, "unjudged", reason="The judge's reply holds no verdict.")
    return verdict(correct, "scored")


def _mcq_half(row: TableRow, response: Response) -> bool:
    reply, correct = row.text("mcq_answer"), row.read("mcq_eval", coerce.truth)
    letter = re.fullmatch(r"\W*([A-Z])\W*", reply or "")
    response.response, response.choices = reply, row.read("options", question_cells.options)[0]
    status: Status = "unjudged" if correct is None else "scored"
    response.verdicts = [Verdict(SOURCE, correct, status, letter[1] if letter else None)]
    return bool(reply) or correct is not None


READER = Reader("Open-LLM-Leaderboard", matches, read)
