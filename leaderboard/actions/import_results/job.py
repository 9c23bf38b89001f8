"""Files and records into the database: read and stage everything, check it, then store it."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.base import Grading, ReadOptions
from leaderboard.formats.logs.assemble import check_metric
from leaderboard.formats.walk import find_sources
from leaderboard.grading.elementary import checking, generating, suite
from leaderboard.grading.judge.replies import read_verdict
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import (
    REVIEW,
    SOURCE,
    Claim,
    Exclusion,
    Item,
    Progress,
    Response,
    Run,
    RunKey,
    SamplePlace,
)
from leaderboard.store.database import Database
from leaderboard.store.facts import Fact, renames, save_facts
from leaderboard.store.loading.commit import batches, commit, preview
from leaderboard.store.loading.planning import Conflict, Preview
from leaderboard.store.loading.staging import Stage
from leaderboard.store.sample_places import restore_samples
from leaderboard.text import count

GRADING = Grading(
    grade_by_rules,
    lambda reply: read_verdict(reply).correct,
    {name: tuple(task.subsets) for name, task in suite.TASKS.items()},
    generating.question,
    checking.check,
)


@dataclass
class ImportSummary:
    """Its sentences name options with `option`, so a front end has them `spelled`."""

    dry_run: bool = False
    read: list[tuple[str, str, int]] = field(default_factory=list)  # source, its format, its responses
    runs: dict[RunKey, Preview] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


@dataclass
class _Read:
    """All that one source gave, apart from its staged responses."""

    name: str
    format: str
    origin: str
    notes: Iterable[object] = ()
    responses: int = 0
    unjudged: Counter[str] = field(default_factory=Counter)  # why the rules gave no verdict, and how often
    first_graders: dict[RunKey, str] = field(default_factory=dict)
    others: list[Run | SamplePlace | Fact] = field(default_factory=list)


def ingest(db: Database, items: Iterable[Item], origin: str, *, replace: bool = False) -> ImportSummary:
    """Store records that come from no file. Raises if they cannot be stored."""
    with importing(db, replace=replace) as job:
        job.read(items, _Read(origin, "records", origin))
        if failed := job.check().failed:
            raise LeaderboardError(failed[0])
        job.store()
        return job.summary


@contextmanager
def importing(db: Database, *, replace: bool = False, progress: Progress | None = None) -> Iterator["Import"]:
    try:
        with tempfile.TemporaryDirectory(prefix="marksheet-", ignore_cleanup_errors=True) as folder:
            yield Import(db, Stage(Path(folder)), replace, progress or (lambda doing, done, total: None))
    except OSError as error:
        raise LeaderboardError(
            f"{error.filename or tempfile.gettempdir()}: {error.strerror or error}; an import needs room in the "
            "temporary folder, which TMPDIR sets"
        ) from None


class Import:
    """A source that fails stores nothing, and is listed in the summary; the others are still stored."""

    def __init__(self, db: Database, stage: Stage, replace: bool, progress: Progress) -> None:
        self.db, self.stage, self.replace, self.progress = db, stage, replace, progress
        self.summary = ImportSummary()
        self.renames = renames(db)
        self.sources: dict[int, _Read] = {}
        self.started = self.responses = 0

    def read_paths(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self.progress("Unpacking", 0, None)
        found = find_sources(paths, options, self.stage.folder, GRADING)
        self.summary.skipped += found.skipped
        self.summary.failed += found.failed
        for reader, source in found.sources:
            given = next((path.name for path in paths if source.name.startswith(str(path))), "")
            origin = f"{reader.name}: {given or source.collection}"
            self.read(reader.read(source), _Read(source.name, reader.name, origin, source.notes))
        for _, source in found.sources[-1:]:
            check_metric(source)

    def read(self, items: Iterable[Item], source: _Read) -> None:
        number, self.started = self.started, self.started + 1
        self.sources[number] = source
        try:
            for item in map(self._renamed, items) if self.renames else items:
                if isinstance(item, Response):
                    self._stage(item, number, source)
                else:
                    source.others.append(item)
        except LeaderboardError as error:
            self._fail(number, error.message)

    def check(self) -> ImportSummary:
        self.stage.flush()
        summary = self.summary
        while conflicts := self._preview():
            for conflict in conflicts:
                if self.sources.keys() >= {conflict.source, conflict.other_source} - {None}:
                    self._fail(conflict.source, self._explain(conflict))
        for source in self.sources.values():
            summary.read.append((source.name, source.format, source.responses))
            summary.facts += [
                changed(fact, with_run=True) if source.responses and isinstance(fact, Claim) else fact
                for fact in source.others
                if isinstance(fact, Fact)
            ]
            summary.notes += map(str, source.notes)
            summary.notes += [
                f"{source.name}: the rules left {count(source.unjudged.total(), 'response')} unscored. "
                f"First, question {first}"
                for first in source.unjudged
            ]
        summary.notes += [
            f"{key}: {count(found.ungraded, 'response')} with no verdict from the run's primary grader, "
            f"{found.grader}, count as unjudged."
            for key, found in summary.runs.items()
            if found.ungraded
        ]
        summary.notes = list(dict.fromkeys(summary.notes))
        return summary

    def store(self) -> None:
        # Facts first, so that no reader ever sees an excluded dataset counted.
        save_facts(self.db, self.summary.facts)
        waiting = [run for run in self._runs() if self.summary.runs[run.key].changes]
        for batch in self._batches("Storing runs", waiting):
            commit(self.db, self.stage, batch, replace=self.replace)
        items = (item for source in self.sources.values() for item in source.others)
        self.summary.notes += restore_samples(
            self.db, (item for item in items if isinstance(item, SamplePlace))
        )

    def _stage(self, response: Response, number: int, source: _Read) -> None:
        if implied := not response.verdicts:
            response = changed(response, verdicts=[verdict := grade_by_rules(response)])
            if verdict.status == "unjudged":
                source.unjudged[next(iter(source.unjudged), f"{response.question_id}: {verdict.reason}")] += 1
        if response.run not in source.first_graders:
            graders = (verdict.grader for verdict in response.verdicts if verdict.grader != REVIEW)
            source.first_graders[response.run] = next(graders, SOURCE)
        self.stage.add(response, number, implied=implied)
        source.responses += 1
        self.responses += 1
        if not self.responses % 2000:
            self.progress("Reading responses", self.responses, None)

    def _preview(self) -> list[Conflict]:
        self.summary.runs, conflicts = {}, []
        for batch in self._batches("Checking runs", self._runs()):
            previews, found = preview(self.db, self.stage, batch, replace=self.replace)
            self.summary.runs |= previews
            conflicts += found
        return sorted(conflicts, key=lambda conflict: conflict.source)

    def _batches(self, doing: str, runs: list[Run]) -> Iterator[list[Run]]:
        done = 0
        for batch in batches(self.stage, runs):
            self.progress(doing, done, len(runs))
            yield batch
            done += len(batch)

    def _explain(self, conflict: Conflict) -> str:
        what = (
            f"{self.sources[conflict.source].name}: {count(conflict.responses, 'response')} of {conflict.run}, "
            f"first question {conflict.question_id} in {conflict.dataset},"
        )
        cure = f"{option('replace')} to overwrite, or {option('label')} NAME to keep both"
        if conflict.other_source is None:
            return f"{what} would differ from what is stored; use {cure}"
        if conflict.other_source == conflict.source:
            return f"{what} came twice and differ; tell them apart by trial, variant or label"
        return f"{what} would differ from {self.sources[conflict.other_source].name}; import it alone, with {cure}"

    def _runs(self) -> list[Run]:
        """The first source to state a run's primary grader, its origin or a setting decides it."""
        runs: dict[RunKey, Run] = {}
        stated: defaultdict[RunKey, list[Run]] = defaultdict(list)
        for source in self.sources.values():
            for key, grader in source.first_graders.items():
                runs.setdefault(key, Run(key, grader, source.origin))
            for item in source.others:
                if isinstance(item, Run):
                    stated[item.key].append(item)
        for run in runs.values():
            for said in reversed(stated[run.key]):
                run.primary_grader, run.origin = (
                    said.primary_grader or run.primary_grader,
                    said.origin or run.origin,
                )
                run.settings |= said.settings
        return list(runs.values())

    def _renamed(self, item: Item) -> Item:
        """The item under its model's new name, if the model has been renamed."""
        if isinstance(item, Run):
            return changed(item, key=self._renamed_run(item.key))
        if isinstance(item, Response | SamplePlace):
            return changed(item, run=self._renamed_run(item.run))
        return (
            item
            if isinstance(item, Exclusion)
            else changed(item, model=self.renames.get(item.model, item.model))
        )

    def _renamed_run(self, key: RunKey) -> RunKey:
        return key._replace(model=self.renames.get(key.model, key.model))

    def _fail(self, number: int, message: str) -> None:
        self.stage.discard(number)
        del self.sources[number]
        self.summary.failed.append(message)
