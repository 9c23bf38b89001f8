"""Files and records into the database: read and stage everything, check it, then store it run by run."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from dataclasses import replace as changed
from pathlib import Path

from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import ReadOptions
from leaderboard.records import (
    REVIEW,
    SOURCE,
    Claim,
    Exclusion,
    Item,
    Note,
    Response,
    Run,
    RunKey,
    SamplePlace,
)
from leaderboard.store import facts as catalogue
from leaderboard.store.database import Database
from leaderboard.store.loading.commit import Preview, Staged, batches, commit, previewing
from leaderboard.store.loading.merging import Conflict
from leaderboard.store.loading.staging import Stage
from leaderboard.store.sample_places import restore_samples
from leaderboard.text import count

# Called with what is being done, how much of it is done, and the total if known.
Progress = Callable[[str, int, int | None], None]


@dataclass
class ImportSummary:
    dry_run: bool = False
    read: list[tuple[str, str, int]] = field(default_factory=list)  # source, its format, its responses
    runs: dict[RunKey, Preview] = field(default_factory=dict)
    facts: list[catalogue.Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


@dataclass
class _Read:
    """All that one source gave, apart from its staged responses."""

    name: str
    format: str
    origin: str
    responses: int = 0
    unjudged: int = 0  # by the rules, where the file gave no verdict
    first_unjudged: str = ""
    runs: list[Run] = field(default_factory=list)
    places: list[SamplePlace] = field(default_factory=list)
    first_graders: dict[RunKey, str] = field(default_factory=dict)
    facts: list[catalogue.Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def import_paths(
    db: Database,
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    *,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
    before_storing: Callable[[ImportSummary], None] | None = None,
) -> ImportSummary:
    """A source that fails stores nothing, and is listed in `failed`; the others are still stored."""
    from leaderboard.formats.logs.assemble import check_metric
    from leaderboard.formats.walk import find_sources

    with _scratch() as scratch:
        job = _Import(db, scratch, replace, progress)
        job.progress("Unpacking", 0, None)
        found = find_sources(paths, options or ReadOptions(), scratch)
        job.summary.skipped += found.skipped
        job.summary.failed += found.failed
        for reader, source in found.sources:
            given = next(
                (path.name for path in paths if source.name.startswith(str(path))), source.collection
            )
            job.read(
                reader.read(source), source.name, reader.name, f"{reader.name}: {given or source.collection}"
            )
        for _, source in found.sources[-1:]:
            check_metric(source)
        summary = job.check()
        summary.dry_run = dry_run
        if not dry_run:
            if before_storing:
                before_storing(summary)
            job.store()
        return summary


def ingest(db: Database, items: Iterable[Item], origin: str, *, replace: bool = False) -> ImportSummary:
    """Store records that come from no file. Raises where `import_paths` would list a failure."""
    with _scratch() as scratch:
        job = _Import(db, scratch, replace, None)
        job.read(items, origin, "records", origin)
        summary = job.check()
        if summary.failed:
            raise LeaderboardError(summary.failed[0])
        job.store()
        return summary


@contextmanager
def _scratch() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="marksheet-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise LeaderboardError(
            f"{error.filename or tempfile.gettempdir()}: {error.strerror or error}; an import needs room in the "
            "temporary folder, which TMPDIR sets"
        ) from None


class _Import:
    def __init__(self, db: Database, scratch: Path, replace: bool, progress: Progress | None) -> None:
        self.db, self.scratch, self.replace = db, scratch, replace
        self.progress: Progress = progress or (lambda doing, done, total: None)
        self.summary = ImportSummary()
        self.stage = Stage(scratch)
        self.renames = catalogue.renames(db)
        self.sources: dict[int, _Read] = {}
        self.started = self.responses = 0

    def read(self, items: Iterable[Item], name: str, format: str, origin: str) -> None:
        number, source = self.started, _Read(name, format, origin)
        self.started += 1
        try:
            for item in items:
                if isinstance(item, Response):
                    self._stage(item, number, source)
                elif isinstance(item, Run):
                    source.runs.append(changed(item, key=self._renamed(item.key)))
                elif isinstance(item, SamplePlace):
                    source.places.append(changed(item, run=self._renamed(item.run)))
                elif isinstance(item, Note):
                    source.notes.append(item.text)
                elif isinstance(item, Exclusion) or item.model not in self.renames:
                    source.facts.append(item)
                else:
                    source.facts.append(changed(item, model=self.renames[item.model]))
            self.sources[number] = source
        except LeaderboardError as error:
            self._fail(number, str(error))

    def check(self) -> ImportSummary:
        self.stage.flush()
        summary = self.summary
        with previewing(self.db, self.scratch / "spill", replace=self.replace) as preview:
            summary.runs = self._previews(preview)
        for source in self.sources.values():
            summary.read.append((source.name, source.format, source.responses))
            summary.facts += [
                changed(fact, with_run=True) if source.responses and isinstance(fact, Claim) else fact
                for fact in source.facts
            ]
            summary.notes += source.notes
            if source.unjudged:
                summary.notes.append(
                    f"{source.name}: the rules left {count(source.unjudged, 'response')} unscored. "
                    f"First, question {source.first_unjudged}"
                )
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
        catalogue.save_facts(self.db, self.summary.facts)
        waiting = [self._staged(key) for key, found in self.summary.runs.items() if not found.changes_nothing]
        done = 0
        for batch in batches(waiting):
            self.progress("Storing runs", done, len(waiting))
            commit(self.db, batch, replace=self.replace)
            done += len(batch)
        places = [place for source in self.sources.values() for place in source.places]
        self.summary.notes += restore_samples(self.db, places)

    def _stage(self, response: Response, number: int, source: _Read) -> None:
        if self.renames:
            response = changed(response, run=self._renamed(response.run))
        implied = not response.verdicts
        if implied:
            from leaderboard.grading.rules.grader import grade_by_rules

            response = changed(response, verdicts=[verdict := grade_by_rules(response)])
            if verdict.status == "unjudged":
                source.unjudged += 1
                source.first_unjudged = source.first_unjudged or f"{response.question_id}: {verdict.reason}"
        if response.run not in source.first_graders:
            graders = (verdict.grader for verdict in response.verdicts if verdict.grader != REVIEW)
            source.first_graders[response.run] = next(graders, SOURCE)
        self.stage.add(response, number, implied=implied)
        source.responses += 1
        self.responses += 1
        if not self.responses % 2000:
            self.progress("Reading responses", self.responses, None)

    def _previews(self, preview: Callable[[Staged], Preview]) -> dict[RunKey, Preview]:
        """Drop each source that conflicts with the database or with an earlier source."""
        previews: dict[RunKey, Preview] = {}
        while waiting := [key for key in self.stage.parts if key not in previews]:
            self.progress("Checking runs", len(previews), len(self.stage.parts))
            key = waiting[0]
            previews[key] = preview(self._staged(key))
            for conflict in previews[key].conflicts[:1]:
                for touched in self.sources[conflict.source].first_graders:
                    previews.pop(touched, None)
                self._fail(conflict.source, self._explain(conflict, key))
        return previews

    def _explain(self, conflict: Conflict, key: RunKey) -> str:
        name = self.sources[conflict.source].name
        what = (
            f"{count(conflict.responses, 'response')} of {key}, "
            f"first question {conflict.question_id} in {conflict.dataset},"
        )
        if conflict.other_source is None:
            return (
                f"{name}: {what} would differ from what is stored; "
                "use --replace to overwrite, or --label NAME to keep both"
            )
        if conflict.other_source == conflict.source:
            return f"{name}: {what} came twice and differ; tell them apart by trial, variant or label"
        return (
            f"{name}: {what} would differ from {self.sources[conflict.other_source].name}; "
            "import it alone, with --label NAME to keep both or --replace to overwrite"
        )

    def _staged(self, key: RunKey) -> Staged:
        return Staged(self._run(key), self.stage.parts[key])

    def _run(self, key: RunKey) -> Run:
        """The first source to state a primary grader, an origin or a setting decides it."""
        sources = [source for source in self.sources.values() if key in source.first_graders]
        stated = [run for source in self.sources.values() for run in source.runs if run.key == key]
        return Run(
            key,
            next((run.primary_grader for run in stated if run.primary_grader), sources[0].first_graders[key]),
            next((run.origin for run in stated if run.origin), sources[0].origin),
            {name: value for run in reversed(stated) for name, value in run.settings.items()},
        )

    def _renamed(self, key: RunKey) -> RunKey:
        return key._replace(model=self.renames.get(key.model, key.model))

    def _fail(self, number: int, message: str) -> None:
        self.stage.discard(number)
        self.sources.pop(number, None)
        self.summary.failed.append(message)
