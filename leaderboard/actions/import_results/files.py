"""Read an import's files, and read again those whose meaning a later file has changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import cache, lru_cache, partial
from pathlib import Path

from leaderboard.actions.import_results.definitions import (
    stored_benchmark,
)
from leaderboard.actions.import_results.sources import SourceResult, Sources
from leaderboard.errors import option
from leaderboard.formats.base import Grading, Reader, Source
from leaderboard.formats.files.arrow_tables import UnusualError
from leaderboard.formats.logs.assemble import check_metric, forget_logs, name_reruns, turn
from leaderboard.formats.logs.survey import Survey
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.pictures import PictureReader
from leaderboard.formats.registry import LOG_READERS
from leaderboard.formats.repeats import Trials, datasets_by_file
from leaderboard.formats.tables import plain, plain_batches, plain_columns
from leaderboard.formats.tables.plain_rows import PlainTable, surveyed
from leaderboard.formats.tables.run_settings import Dividers
from leaderboard.formats.tables.timeline import Timeline
from leaderboard.formats.walk import find_sources
from leaderboard.grading.elementary import checking, generating, suite
from leaderboard.grading.judge.replies import read_verdict
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import (
    Item,
)
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.loading.commit import batches, sources_that_reuse_ids

GRADING = Grading(
    grade_by_rules,
    lambda reply: read_verdict(reply).correct,
    {name: tuple(task.subsets) for name, task in suite.TASKS.items()},
    generating.question,
    checking.check,
)


@dataclass
class Files:
    db: Database
    sources: Sources
    replace: bool
    trials: Trials = field(default_factory=Trials)

    def read(self, paths: Sequence[Path], options: ReadOptions) -> None:
        self.sources.progress("Unpacking", 0, None)
        found = find_sources(paths, options, self.sources.stage.folder, GRADING)
        self.sources.skipped += found.skipped
        self.sources.failed += found.failed
        survey = Survey(cache(partial(stored_benchmark, self.db)), self.replace)
        tables = [source for reader, source in found.sources if reader is plain.READER]
        known = (
            lambda benchmark: survey.stored(benchmark).settings,
            lru_cache(1)(lambda run: reads.asked(self.db, self.sources.renames.run(run))),
            self.replace,
            bool(options.get("repeats")),
        )
        distinct, by_row = plain_batches.distinct_settings, PlainTable.settings_by_row
        dividers = {
            "dividing settings": Dividers(
                surveyed(tables, distinct, {}), surveyed(tables, by_row, {}), *known
            )
        }
        timeline = Timeline(surveyed(tables, PlainTable.times, dividers), *known)
        for _, source in found.sources[:1]:
            source.shared.update({"log survey": survey, "timeline": timeline, **dividers})
        read = {self._read_source(*each): each for each in found.sources}
        self.sources.renames.meet(self.sources.entries())
        if self.sources.renames.refused:  # an export's entries come after its responses
            for number in [
                at
                for at, (reader, _) in read.items()
                if reader is plain.READER and at in self.sources.results
            ]:
                self.sources.drop(number)
                read[self._read_source(plain.READER, changed(read[number][1], notes={}))] = read[number]
        logs = [
            (at, each) for at, each in read.items() if each[0] in LOG_READERS and at in self.sources.results
        ]
        in_turn = sorted(logs, key=lambda log: turn(log[1][1]))
        if not survey.complete() or in_turn != logs:
            logs = self._read_logs_again(dict(in_turn))
        if logs and name_reruns(logs[0][1][1]):
            self._read_logs_again(dict(logs))
        self._split_by_file({number: each for number, each in read.items() if each[1].without_dataset})
        for _, source in found.sources[-1:]:
            check_metric(source)

    def _read_logs_again(
        self, logs: dict[int, tuple[Reader, Source]]
    ) -> list[tuple[int, tuple[Reader, Source]]]:
        """Later logs have changed the metric or the label that an earlier one was read with. Returns those read."""
        for number, (_, source) in logs.items():
            self.sources.drop(number)
            forget_logs(source)
        read = {
            self._read_source(reader, changed(log, notes={})): (reader, log) for reader, log in logs.values()
        }
        return [(at, each) for at, each in read.items() if at in self.sources.results]

    def _read_source(self, reader: Reader, source: Source) -> int:
        source = changed(source)  # so that what its `file` keeps in memory is let go after the reading
        origin = f"{reader.name}: {source.given or source.collection}"
        pictures = PictureReader(self.sources.stage.folder, source.reach)
        result = partial(SourceResult, source.name, reader.name, origin, pictures, source.notes)
        if reader is plain.READER:
            try:
                return self.sources.read(plain_columns.read(source), result())
            except UnusualError:
                self.sources.drop(self.sources.started - 1)
                source.notes.clear()
        return self.sources.read(self._items(reader, source), result())

    def _items(self, reader: Reader, source: Source) -> Iterator[Item]:
        options, is_table = source.options, reader is plain.READER
        if (options["wide"] or options["questions"]) and not is_table:
            source.note(f"{option('wide')} and {option('questions')} apply only to plain records")
        # A log's copy or retry is no repeat, so only tables share one count.
        trials = self.trials if is_table else Trials()
        items = reader.read(source)
        yield from trials.numbered(items, source) if options["repeats"] else items

    def _split_by_file(self, unnamed: dict[int, tuple[Reader, Source]]) -> None:
        """Read again, each as a dataset of its own, the files that name no dataset and reuse each other's ids."""
        unnamed = {number: each for number, each in unnamed.items() if number in self.sources.results}
        files = Counter(key for number in unnamed for key in self.sources.results[number].first_graders)
        self.sources.stage.flush()
        clashes = [
            pair
            for batch in batches(
                self.sources.stage, (run for run in self.sources.runs() if files[run.key] > 1)
            )
            for pair in sources_that_reuse_ids(self.db, self.sources.stage, batch)
            if unnamed.keys() >= set(pair)
        ]
        boards = {key.benchmark for number, _ in clashes for key in unnamed[number][1].without_dataset}
        paths = {
            at: each.path
            for at, (_, each) in unnamed.items()
            if boards & {key.benchmark for key in each.without_dataset}
        }
        for number, dataset in datasets_by_file(paths, {key.model for key in files}, clashes).items():
            reader, source = unnamed[number]
            self.sources.drop(number)
            source = changed(source, options=source.options | {"dataset": dataset}, notes={})
            source.warn(
                "each file became a dataset, as they reuse ids; if they are repeats of the same questions, "
                f"pass {option('repeats')} trials"
            )
            self._read_source(reader, source)
