"""MedAgentsBench (Tang et al. 2025): hard medical questions under many prompting methods.

It keeps no replies. Its own ids change between methods, so questions are identified by their text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from string import whitespace

from leaderboard.errors import LeaderboardError
from leaderboard.formats import coerce
from leaderboard.formats.base import QuestionIds, Reader, Source
from leaderboard.formats.files.json_io import json_items
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow, json_row
from leaderboard.formats.logs.metadata import as_usage
from leaderboard.formats.published.exact_verdicts import exact_verdict, no_answer
from leaderboard.formats.tables import question_cells
from leaderboard.models.token_counts import token_counts
from leaderboard.records import SOURCE, Item, Response, Usage, Verdict
from leaderboard.text import count, normalise, preview
from leaderboard.text.options import option_label

BENCHMARK = "MedAgentsBench"
NON_COMMERCIAL = "afrimedqa"

_FILE = re.compile(r"(.+)-test_hard-(.+)\.(?i:json)")
_HYPHENATED = ("mmlu-pro", "medxpertqa-r", "medxpertqa-u")  # datasets


def matches(file: InputFile) -> bool:
    if file.path.is_dir():
        return any(_output(file.path).glob("*/*-test_hard-*.json"))
    return bool(_FILE.fullmatch(file.path.name))


def _output(folder: Path) -> Path:
    return folder if folder.name == "output" else folder / "output"


def read(source: Source) -> Iterator[Item]:
    if source.path.is_file():
        yield from _read_file(source, source.path, source.name)
        return
    files = sorted(_output(source.path).glob("*/*.json"))
    wanted = [path for path in files if _FILE.fullmatch(path.name) and path.parent.name != NON_COMMERCIAL]
    for path in wanted:
        yield from _read_file(source, path, f"{source.name}/{path.relative_to(source.path).as_posix()}")
    if others := len(files) - len(wanted):
        source.note(
            f"skipped {count(others, 'file')} of other splits, or of {NON_COMMERCIAL}, "
            "whose licence is non-commercial"
        )


def _read_file(source: Source, path: Path, name: str) -> Iterator[Item]:
    model, dataset, method = _names(path)
    run = source.run_key(model, "mcq", method, benchmark=BENCHMARK)
    ids, known = QuestionIds(), dict[tuple[str, ...], str]()
    trials: Counter[str] = Counter()
    for number, (place, entry) in enumerate(json_items(source.file_at(path, name)), 1):
        row = json_row(entry, number, f"{place}, record")
        choices, labels = row.read("options", question_cells.options)
        if not choices or labels != [option_label(at) for at in range(len(choices))]:
            raise row.refuse("options", 'they are not lettered from A; write them as {"A": ..., "B": ...}')
        question = _without_options(row.required("question"), choices)
        gold = row.required("answer_idx", coerce.name)
        wording = tuple(map(normalise, (question, *sorted(choices))))
        # Another method adds a question mark where there was none.
        question_id = known[wording] = known.get(wording) or ids.next(question.rstrip(f"?{whitespace}"))
        response = Response(run, source.options["dataset"] or dataset, question_id, question, choices, [gold])
        response.trial, response.usage = trials[question_id], _usage(row)
        response.verdicts = [_verdict(row, gold, labels)]
        trials[question_id] += 1
        yield response
    if trials.total() > len(trials):
        source.note("a question that is repeated in one file was read as another trial", BENCHMARK)


def _names(path: Path) -> tuple[str, str, str]:
    """The model, the dataset and the method. Both the first two can hold hyphens, so the folder helps."""
    start, _, method = path.stem.partition("-test_hard-")
    for dataset in (path.absolute().parent.name, *_HYPHENATED, start.split("-")[-1]):
        if start.endswith(f"-{dataset}"):
            return start.removesuffix(f"-{dataset}"), dataset, method
    raise LeaderboardError(f"{path.name}: name it MODEL-DATASET-test_hard-METHOD.json")


def _without_options(question: str, choices: list[str]) -> str:
    """The question without the options that one method appended to it."""
    stem, marker, rest = question.rpartition(" Options: (")
    return stem if marker and all(choice.strip() in rest for choice in choices) else question


def _verdict(row: TableRow, gold: str, labels: list[str]) -> Verdict:
    recorded = row.cells.get("predicted_answer")
    if coerce.is_missing(recorded):
        return Verdict(SOURCE, None, "error", reason="The file records no answer, not even an empty one.")
    answer = str(recorded)
    if answer.startswith("Error code: "):
        return Verdict(SOURCE, None, "error", reason=f"The call failed: {preview(answer, 300)}")
    if answer in labels:
        return exact_verdict(answer, gold, answer)
    return no_answer(f"The source read {preview(answer, 300)!r}, which is not an option's letter.")


def _usage(row: TableRow) -> Usage | None:
    tokens = token_counts(row.read("token_usage", coerce.mapping))
    return as_usage(**tokens, seconds=row.read("time_elapsed", coerce.number))


READER = Reader(BENCHMARK, matches, read)
