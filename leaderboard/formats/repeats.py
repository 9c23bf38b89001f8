"""Questions that come again in an import: as further trials, or under the same ids in a file for each subject."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import Source
from leaderboard.formats.files.names import stem
from leaderboard.records import Item, Response
from leaderboard.text import normalise
from leaderboard.text.transcripts import picture_keys

_RECORD_IDS = ("id", "uuid", "trial_id", "trial_name")


class Trials:
    """Numbers the trials of each question.

    A question comes again if its id does, or under another id its text, pictures, options, gold answer and prompt.
    """

    def __init__(self) -> None:
        # By hashes, as millions are held.
        self._ids: dict[int, str] = {}
        self._first_ids: dict[int, str] = {}  # of each question, whatever its prompt
        self._questions: dict[int, int] = {}
        self._trials: Counter[int] = Counter()

    def numbered(self, items: Iterable[Item], source: Source) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Response):
                self._number(item, source)
            yield item

    def _number(self, r: Response, source: Source) -> None:
        scope = (r.run, r.dataset, r.variant)
        if r.question:
            text = hash((normalise(r.question), picture_keys(r.pictures)))
            asked = hash((scope, text, *(r.choices or ()), None, *r.gold))
            r.question_id = self._ids.setdefault(hash((asked, repr(r.prompt))), r.question_id)
            if self._first_ids.setdefault(asked, r.question_id) != r.question_id:
                source.warn(
                    "questions with the same text but different prompts were kept apart; if they are repeats, "
                    f"give them one id, or pass {option('columns')} prompt=-"
                )
            if self._questions.setdefault(hash((scope, r.question_id)), text) != text:
                raise LeaderboardError(
                    f"{source.name}: the id {r.question_id!r} of {r.run} comes again with another question, "
                    "which is no repeat; tell the two apart by dataset or variant"
                )
        key = hash((scope, r.question_id, r.attempt))
        r.trial = self._trials[key]
        self._trials[key] += 1


def is_copy(source: Source, cells: Mapping[str, Any], response: Response) -> bool:
    """Whether a record is no further trial, but one that the import has read in a folder above or below.

    Some harnesses write each trial to a folder of its own, and all of them again to a summary. The two are the same
    in every cell, and have an id that is neither the question's nor a row's number.
    """
    own = [cell for name, cell in cells.items() if name in _RECORD_IDS and isinstance(cell, str)]
    if not any(cell and not cell.isdigit() and cell != response.question_id for cell in own):
        return False
    folders: dict[int, list[Path]] = source.shared.setdefault("record folders", {})
    here = source.path.absolute().parent
    others = folders.setdefault(hash((response.run, response.dataset, repr(sorted(cells.items())))), [])
    if any(other in here.parents or here in other.parents for other in others):
        return True
    others.append(here)
    return False


def datasets_by_file(
    paths: Mapping[int, Path], models: Collection[str], clashes: Iterable[tuple[int, int]]
) -> dict[int, str]:
    """A name for each file such that clashing files differ; nothing if their paths do not tell them apart.

    A model's name is no part of a dataset's: `gpt4_law.csv`, `gpt4/law.csv` and `law/gpt4.csv` all give `law`.
    """
    spellings = {name for model in models for name in (model, model.rpartition("/")[2])}
    named = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    model, pairs = re.compile(rf"(?<![^\W_])(?:{named})(?![^\W_])", re.IGNORECASE), list(clashes)
    for depth in ((0,), (1,), (1, 0), (2,), (2, 1, 0)):
        names = {}
        for number, path in paths.items():
            parts = [stem(path), *(folder.name for folder in path.absolute().parents), ""]
            names[number] = "/".join(
                filter(None, (model.sub("", parts[at], 1).strip(" _-.") for at in depth))
            )
        if all(names.values()) and all(names[one] != names[other] for one, other in pairs):
            return names
    return {}
