"""Files and records into the database: read and stage everything, check it, then store it."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import cache, partial
from pathlib import Path

from leaderboard.actions.correct.regrading import apply_corrections
from leaderboard.actions.define import follow_definitions
from leaderboard.actions.erasing import erasing
from leaderboard.actions.import_results.definitions import (
    new_definitions,
    sort_redefinitions,
    unscored_rule,
)
from leaderboard.actions.import_results.files import Files
from leaderboard.actions.import_results.notes import condensed, run_notes, unpaired_note, unscored_note
from leaderboard.actions.import_results.renames import Renames
from leaderboard.actions.import_results.sources import SourceResult, Sources
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.formats.base import Note
from leaderboard.formats.files.reach import Reach
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.pictures import PictureReader
from leaderboard.formats.tables import plain
from leaderboard.records import (
    Change,
    Claim,
    Definition,
    Fact,
    Item,
    Progress,
    Run,
    RunKey,
    SamplePlace,
)
from leaderboard.scratch import scratch_folder
from leaderboard.store import corrections, facts, reads
from leaderboard.store.database import Database
from leaderboard.store.facts import save_facts
from leaderboard.store.loading.commit import batches, commit, preview, stored_scores
from leaderboard.store.loading.numbering import Unpaired
from leaderboard.store.loading.planning import Conflict, Preview
from leaderboard.store.loading.staging import Stage
from leaderboard.store.pictures import save_pictures
from leaderboard.store.samples import restore_samples
from leaderboard.text import count


@dataclass
class ImportSummary:
    """What an import read, changed and refused.

    Its sentences name options with `option`, so a front end has them `spelled`.
    """

    dry_run: bool = False
    read: list[tuple[str, str, int]] = field(default_factory=list)  # source, its format, its responses
    runs: dict[RunKey, Preview] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # notes that bear on a score
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)

    @property
    def loss(self) -> str:
        """What storing would delete that people wrote; empty if nothing."""
        losing = {key: run.reviews_lost for key, run in self.runs.items() if run.reviews_lost}
        if not losing:
            return ""
        runs = listed(list(map(str, losing)), 3)
        return f"deletes {count(sum(losing.values()), 'review')} of replies that are changed or removed, in {runs}"


def ingest(db: Database, items: Iterable[Item], origin: str, *, replace: bool = False) -> ImportSummary:
    """Store records that come from no file. Raises if they cannot be stored."""
    with importing(db, replace=replace) as job:
        job.sources.read(
            items, SourceResult(origin, "records", origin, PictureReader(job.stage.folder, Reach()))
        )
        if failed := job.check().failed:
            raise LeaderboardError(failed[0])
        if loss := job.summary.loss:
            raise LeaderboardError(
                f"nothing was stored, as that {loss}; use {option('label')} NAME, or remove the run first"
            )
        job.store()
        return job.summary


@contextmanager
def importing(db: Database, *, replace: bool = False, progress: Progress | None = None) -> Iterator["Import"]:
    try:
        with scratch_folder() as folder:
            yield Import(db, Stage(folder), replace, progress or (lambda doing, done, total: None))
    except OSError as error:
        raise LeaderboardError(
            f"{error.filename or tempfile.gettempdir()}: {error.strerror or error}; an import needs room in the "
            "temporary folder, which TMPDIR sets"
        ) from None


def _reporting(fact: Fact) -> RunKey | None:
    """The run whose log reported this figure, if it is one."""
    if isinstance(fact, Claim) and fact.with_run:
        return reads.run_key(fact)
    return None


class Import:
    """One import: read the sources, check them against the database, then store them.

    A source that fails stores nothing, and is listed in the summary; the others are still stored.
    """

    def __init__(self, db: Database, stage: Stage, replace: bool, progress: Progress) -> None:
        self.db, self.stage, self.replace, self.progress = db, stage, replace, progress
        self.renames = Renames(db)
        self.sources = Sources(stage, self.renames, progress)
        self.summary = ImportSummary(skipped=self.sources.skipped, failed=self.sources.failed)
        self.definitions: list[Definition] = []  # those that storing adds
        self.redefined: list[str] = []  # the parts that the user names for what is replaced
        self.has_threshold = False

    def read_paths(self, paths: Sequence[Path], options: ReadOptions) -> None:
        Files(self.db, self.sources, self.replace).read(paths, options)
        if self.replace:
            self.redefined = [name for name in ("metric", "scale") if options.get(name)]
        self.has_threshold = options.get("threshold") is not None

    def check(self) -> ImportSummary:
        self.stage.finish()
        summary = self.summary
        while conflicts := self._preview():
            for conflict in conflicts:
                if self.sources.results.keys() >= {conflict.source, conflict.other_source} - {None}:
                    self.sources.fail(conflict.source, self._explain(conflict))
        notes: list[Note] = []
        # An export's figures follow its own metric and scale, so a run that stays as it is keeps those it has.
        unchanged = {key for key, run in summary.runs.items() if run.changes_nothing}
        reported = unchanged.intersection(map(_reporting, facts.claims(self.db)))
        for source in self.sources.results.values():
            summary.read.append((source.name, source.format, source.responses))
            summary.facts += [
                fact
                for fact in source.others
                if isinstance(fact, Fact)
                and not isinstance(fact, Definition | Change)
                and not (source.format == plain.READER.name and _reporting(fact) in reported)
            ]
            notes += [*source.notes, *(Note(text, source.name) for text in source.pictures.notes())]
            for first, amount in source.unjudged.items():
                text = f"the rules left {count(amount, 'response')} unscored. First, question {first}"
                notes.append(Note(text, source.name, warning=True))
        entries, declared = sort_redefinitions(self.db, self.sources.entries())
        summary.facts += [*entries, *self.renames.meet(self.sources.entries())]
        self.definitions = new_definitions(self.db, [*declared, *self.sources.declared()], self.redefined)
        notes += self._count_unscored()
        notes += (Note(text, "", warning=True) for text in self.renames.notes(summary.runs))
        notes[:0] = [note for key, found in summary.runs.items() for note in run_notes(key, found)]
        summary.warnings = condensed(note for note in notes if note.warning)
        summary.notes = condensed(note for note in notes if not note.warning)
        return summary

    def _count_unscored(self) -> Iterator[Note]:
        """Score the runs as their boards will. Says what a source's convention does to its unscored responses."""
        declared = {
            part.benchmark
            for part in self.sources.declared()
            if (part.name, part.value) == ("unscored", "wrong")
        }
        rule = cache(partial(unscored_rule, self.db, self.definitions))
        for key, run in self.summary.runs.items():
            if run.accuracy == run.accuracy_of_all:
                continue
            if is_wrong := rule(key.benchmark) == "wrong":
                self.summary.runs[key] = changed(run, accuracy=run.accuracy_of_all)
            if key.benchmark in declared:
                yield unscored_note(key.benchmark, is_wrong)

    def confirm(self, agreed: bool | Callable[[str], bool]) -> None:
        """Raises if storing would delete reviews, unless the user has agreed, or does when asked."""
        if (loss := self.summary.loss) and not (agreed(loss) if callable(agreed) else agreed):
            raise LeaderboardError(
                f"nothing was stored, as this import {loss}; "
                f"use {option('label')} NAME to keep both, or {option('yes')} to delete them"
            )

    def store(self) -> None:
        # Facts first, so that no reader ever sees an excluded dataset counted.
        summary, unpaired = self.summary, []
        save_facts(self.db, [*summary.facts, *self.definitions])
        waiting = [run for run in self.sources.runs() if not summary.runs[run.key].changes_nothing]
        for batch in self._batches("Storing runs", waiting):
            unpaired += self._commit(batch)
        for source in self.sources.results.values():
            save_pictures(self.db, source.pictures.files)
        summary.warnings += condensed(map(unpaired_note, unpaired))
        if not self.has_threshold:  # its verdicts are right or wrong, on no scale
            follow_definitions(self.db, list(summary.runs), self.definitions if self.redefined else [])
        if corrected := apply_corrections(self.db):
            summary.notes.append(
                f"Corrections of gold answers were then applied to {count(corrected, 'response')}."
            )
        summary.warnings += self._unreached_corrections()
        items = (item for source in self.sources.results.values() for item in source.others)
        summary.notes += restore_samples(self.db, (item for item in items if isinstance(item, SamplePlace)))

    def _commit(self, batch: list[Run]) -> list[Unpaired]:
        """Store some runs, and erase what they replace."""
        previews = {run.key: self.summary.runs[run.key] for run in batch}
        lost = sum(each.reviews_lost for each in previews.values())
        losing = {
            key.benchmark for key, each in previews.items() if each.changes.replaced or each.changes.dropped
        }
        erase = self.replace and bool(losing)
        with erasing(losing) if erase else nullcontext():
            return commit(self.db, self.stage, batch, replace=self.replace, reviews_lost=lost, erase=erase)

    def score_as_stored(self) -> None:
        """After storing, give the summary's runs their scores under the log of changes."""
        runs = self.summary.runs
        for benchmark in dict.fromkeys(key.benchmark for key in runs):
            if not facts.log(self.db, benchmark).standing(Change):
                continue
            own = [key for key in runs if key.benchmark == benchmark]
            left_out, defined = (
                corrections.left_out(self.db, benchmark),
                facts.definitions(self.db, benchmark),
            )
            scores = stored_scores(self.db, self.stage, own, left_out, defined.unscored)
            runs |= {key: changed(runs[key], accuracy=score) for key, score in scores.items()}

    def _unreached_corrections(self) -> Iterator[str]:
        for benchmark in dict.fromkeys(key.benchmark for key in self.summary.runs):
            if ids := [each.question_id for each in corrections.unreached(self.db, benchmark)]:
                yield (
                    f"{benchmark}: the correction of {listed(ids, 5)} reaches no response, as the question or its "
                    "options have changed, or it is not stored."
                )

    def _preview(self) -> list[Conflict]:
        self.summary.runs, conflicts = {}, []
        for batch in self._batches("Checking runs", self.sources.runs()):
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
            f"{self.sources.results[conflict.source].name}: {count(conflict.responses, 'response')} of {conflict.run}, "
            f"first question {conflict.question_id} in {conflict.dataset},"
        )
        cure = f"{option('replace')} to overwrite, or {option('label')} NAME to keep both"
        for name, now in self.renames.followed.items():
            if now == conflict.run.model and conflict.other_source is None:
                why = self.renames.why(name)
                return (
                    f"{what} would differ from what is stored. {why} {option('label')} NAME keeps both runs."
                )
        if conflict.other_source is None:
            return f"{what} would differ from what is stored; use {cure}"
        if conflict.other_source == conflict.source:
            return f"{what} came twice and differ; tell them apart by trial, variant or label"
        other = self.sources.results[conflict.other_source].name
        return f"{what} would differ from {other}; import it alone, with {cure}"
