"""Read a question that comes again in a run as another trial."""

from collections import Counter
from collections.abc import Iterable, Iterator

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import Source
from leaderboard.records import Item, Response
from leaderboard.text import normalise


class Trials:
    """A question comes again if its id does, or if its text, options, gold answer and prompt do under another id."""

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
            asked = hash((scope, normalise(r.question), *(r.choices or ()), None, *r.gold))
            r.question_id = self._ids.setdefault(hash((asked, repr(r.prompt))), r.question_id)
            if self._first_ids.setdefault(asked, r.question_id) != r.question_id:
                source.warn(
                    "questions with the same text but different prompts were kept apart; if they are repeats, "
                    f"give them one id, or pass {option('columns')} prompt=-"
                )
            text = hash(normalise(r.question))
            if self._questions.setdefault(hash((scope, r.question_id)), text) != text:
                raise LeaderboardError(
                    f"{source.name}: the id {r.question_id!r} of {r.run} comes again with another question, "
                    "which is no repeat; tell the two apart by dataset or variant"
                )
        key = hash((scope, r.question_id, r.attempt))
        r.trial = self._trials[key]
        self._trials[key] += 1
