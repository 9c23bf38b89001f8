"""What an import's sources have given: their responses on the stage, and the rest in memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from dataclasses import replace as changed

import numpy as np

from leaderboard.actions.import_results.renames import Renames
from leaderboard.columns import ResponseColumns
from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import Note
from leaderboard.formats.pictures import PictureReader
from leaderboard.formats.tables.export_cells import groups_in_settings
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import (
    REVIEW,
    SOURCE,
    Change,
    Definition,
    Fact,
    Item,
    Progress,
    Response,
    Run,
    RunKey,
    SamplePlace,
    Verdict,
)
from leaderboard.store.loading.staging import Stage

_MOST_ORIGINS = 10  # an export repeats them in every row


@dataclass
class SourceResult:
    """All that one source gave, apart from its staged responses."""

    name: str
    format: str
    origin: str
    pictures: PictureReader = field(compare=False)
    notes: Iterable[Note] = ()
    responses: int = 0
    unjudged: Counter[str] = field(default_factory=Counter)  # why the rules gave no verdict, and how often
    first_graders: dict[RunKey, str] = field(default_factory=dict)
    others: list[Run | SamplePlace | Fact] = field(default_factory=list)


class Sources:
    """The sources of one import, numbered as they are read. One that fails or is dropped leaves nothing."""

    def __init__(self, stage: Stage, renames: Renames, progress: Progress) -> None:
        self.stage, self.renames, self.progress = stage, renames, progress
        self.results: dict[int, SourceResult] = {}
        self.skipped: list[str] = []
        self.failed: list[str] = []
        self.started = self.responses = 0

    def read(self, items: Iterable[Item | ResponseColumns], source: SourceResult) -> int:
        """Stage one source, and return its number."""
        number, self.started = self.started, self.started + 1
        self.results[number] = source
        try:
            classes = ClassLabels()
            for item in classes.reading_ahead(
                map(self.renames.item, items) if self.renames.names or self.renames.refused else items
            ):
                if isinstance(item, Response):
                    self._stage(item, number, source, classes)
                elif isinstance(item, ResponseColumns):
                    self._stage_columns(item, number, source)
                else:
                    source.others.append(item)
        except LeaderboardError as error:
            self.fail(number, error.message)
        return number

    def fail(self, number: int, message: str) -> None:
        self.drop(number)
        self.failed.append(message)

    def drop(self, number: int) -> None:
        self.stage.discard(number)
        del self.results[number]

    def runs(self) -> list[Run]:
        """The first source to state a run's primary grader, its origin or a setting decides it.

        Where none states an origin, that names the run's sources.
        """
        runs: dict[RunKey, Run] = {}
        origins: defaultdict[RunKey, dict[str, None]] = defaultdict(dict)
        stated: defaultdict[RunKey, list[Run]] = defaultdict(list)
        for source in self.results.values():
            for key, grader in source.first_graders.items():
                runs.setdefault(key, Run(key, grader))
                origins[key][source.origin] = None
            for item in source.others:
                if isinstance(item, Run):
                    stated[item.key].append(item)
        for run in runs.values():
            named, more = list(origins[run.key])[:_MOST_ORIGINS], len(origins[run.key]) - _MOST_ORIGINS
            run.origin = "; ".join(named) + f"; and {more:,} more" * (more > 0)
            for said in reversed(stated[run.key]):
                run.primary_grader, run.origin = (
                    said.primary_grader or run.primary_grader,
                    said.origin or run.origin,
                )
                run.settings |= said.settings
        return list(runs.values())

    def entries(self) -> list[Change]:
        """The entries that exports bring, oldest first."""
        found = {
            item for source in self.results.values() for item in source.others if isinstance(item, Change)
        }
        return sorted(found, key=lambda each: (each.time, each.id))

    def declared(self) -> list[Definition]:
        """What the sources declare, in the order in which it takes precedence."""
        items = [item for source in self.results.values() for item in source.others]
        exported = [
            part for run in reversed(items) if isinstance(run, Run) for part in groups_in_settings(run)
        ]
        return [item for item in items if isinstance(item, Definition)] + exported

    def _stage(self, response: Response, number: int, source: SourceResult, classes: ClassLabels) -> None:
        source.pictures.take(response)
        if implied := not response.verdicts:
            response = changed(response, verdicts=[verdict := grade_by_rules(response, classes)])
            if verdict.status == "unjudged":
                source.unjudged[next(iter(source.unjudged), f"{response.question_id}: {verdict.reason}")] += 1
        if response.run not in source.first_graders:
            source.first_graders[response.run] = first_grader(response.verdicts)
        self.stage.add(response, number, implied=implied)
        self._count(source, 1)

    def _stage_columns(self, batch: ResponseColumns, number: int, source: SourceResult) -> None:
        places, firsts = np.unique(batch.places.codes, return_index=True)
        for place, verdicts in zip(places, batch.verdicts.codes[firsts], strict=True):
            key, _ = batch.places.values[place]
            source.first_graders.setdefault(key, first_grader(batch.verdicts.values[verdicts]))
        self.stage.add_columns(batch, number)
        self._count(source, len(batch))

    def _count(self, source: SourceResult, responses: int) -> None:
        source.responses += responses
        self.responses += responses
        if self.responses % 2000 < responses:
            self.progress("Reading responses", self.responses, None)


def first_grader(verdicts: list[Verdict]) -> str:
    return next((verdict.grader for verdict in verdicts if verdict.grader != REVIEW), SOURCE)
