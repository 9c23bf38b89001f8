"""MMLU-Pro's output files (Wang et al. 2024): chain-of-thought replies, with the letter read from each.

The publisher's scoring script guesses at random where it reads no answer. Here that is `no_answer`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats import coerce
from leaderboard.formats.base import Reader, Source
from leaderboard.formats.files.json_io import first_record, json_items
from leaderboard.formats.files.names import suffix
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.files.rows import TableRow, json_row
from leaderboard.formats.published.exact_verdicts import exact_verdict, no_answer
from leaderboard.formats.tables import question_cells
from leaderboard.records import UNSPECIFIED, Definition, Item, Response, RunKey
from leaderboard.text import count

BENCHMARK = "MMLU-Pro"

_NAME = re.compile(r"model_outputs_([^/\\]+?)_(\d+)-?shots?")
_FIELDS = {"question_id", "question", "options", "answer", "category", "pred"}
_REPLIES = ("generated_text", "model_outputs")


def matches(file: InputFile) -> bool:
    if suffix(file.path) != ".json" or not file.head.lstrip().startswith("["):
        return False
    fields = first_record(file).keys()
    if not fields:  # the first entry can be a stray one
        return bool(_NAME.match(file.path.name))
    return fields >= _FIELDS and not fields.isdisjoint(_REPLIES) and "model" not in fields


def read(source: Source) -> Iterator[Item]:
    run, strays = _run(source), []
    yield Definition(run.benchmark, "average", "micro")  # its leaderboard pools the questions
    trials: Counter[tuple[str, str]] = Counter()
    for number, (place, entry) in enumerate(json_items(source.file), 1):
        if not isinstance(entry, dict):
            strays.append(number)
            continue
        response = _response(json_row(entry, number, f"{place}, record"), run)
        response.trial = trials[response.dataset, response.question_id]
        trials[response.dataset, response.question_id] += 1
        yield response
    if not trials:
        raise LeaderboardError(f"{source.name}: it holds no answers; get it again")
    if strays:
        amount = count(len(strays), "stray entry", "stray entries")
        source.note(f"skipped {amount} that are not objects, the first at record {strays[0]}")
    if repeats := trials.total() - len(trials):
        source.note(f"{count(repeats, 'repeated question')} became further trials")


def _run(source: Source) -> RunKey:
    """The name is on the file, or on the zip that it came in."""
    named = list(_NAME.finditer(source.name))
    if not (named or source.options["model"]):
        raise LeaderboardError(
            f"{source.name}: it is not named model_outputs_MODEL_Kshots; pass {option('model')}"
        )
    model, method = (named[-1][1], f"{named[-1][2]}-shot-cot") if named else ("", UNSPECIFIED)
    return source.run_key(model, "mcq", method, benchmark=BENCHMARK)


def _response(row: TableRow, run: RunKey) -> Response:
    question_id, dataset, gold = (
        row.required(column, coerce.name) for column in ("question_id", "category", "answer")
    )
    letter, origin = (row.name(column) for column in ("pred", "src"))
    verdict = exact_verdict(letter, gold, letter) if letter else no_answer("The source read no answer.")
    question, choices = row.required("question"), row.read("options", question_cells.options)[0]
    reply = row.text(next((name for name in _REPLIES if name in row.cells), None))
    response = Response(run, dataset, question_id, question, choices, [gold], response=reply)
    response.tags = {"src": origin} if origin else {}
    response.verdicts = [verdict]
    return response


READER = Reader(BENCHMARK, matches, read)
