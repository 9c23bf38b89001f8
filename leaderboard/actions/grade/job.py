"""One grader's pass over some stored runs."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from leaderboard.actions.grade.graders import AskedJudge, Grader, Stored, judge_settings
from leaderboard.records import Progress, Response, RunKey, Verdict, latest_verdicts
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.editing import add_settings
from leaderboard.store.verdicts import add_verdicts, set_primary
from leaderboard.text import count

_COUNTS = ["responses", "added", "correct", "wrong", "unscored", "differ", "unsure", "partial"]
_BATCH_CHARACTERS = 32 << 20


@dataclass
class Job:
    """One grader on some runs."""

    db: Database
    grader: Grader
    runs: pd.DataFrame
    datasets: Sequence[str]
    dry_run: bool
    notes: list[str] = field(default_factory=list)
    failures: Counter[str] = field(default_factory=Counter)  # the reasons for `unjudged`

    def __post_init__(self) -> None:
        self.primaries = {reads.run_key(run): str(run.primary_grader) for run in self.runs.itertuples()}
        self.counts: dict[RunKey, Counter[str]] = {key: Counter() for key in self.primaries}

    def run(self, progress: Progress) -> None:
        sizes = reads.response_counts(self.db)
        total, done = sum(sizes.get(run_id, 0) for run_id in self.runs.run_id), 0
        for batch, read in self._batches():

            def report(part: int, whole: int, start: int = done, end: int = read) -> None:
                status = self.grader.asker.status if isinstance(self.grader, AskedJudge) else ""
                reached = start + (end - start) * part // max(whole, 1)
                progress(f"Grading by {self.grader.name}{status}", reached, total)

            graded = zip(batch, self.grader.grade(batch, report), strict=True)
            new = [(r.id, v) for r, v in graded if self._count(r, v) and v and r.id is not None]
            if not self.dry_run:
                if not done:
                    self._record_settings()
                add_verdicts(self.db, new)
            report(1, 1)
            done = read

    def finish(self, primary: bool) -> list[dict[str, Any]]:
        name, rows = self.grader.name, []
        for run_id, (key, before) in zip(self.runs.run_id.tolist(), self.primaries.items(), strict=True):
            counts, now = self.counts[key], before
            if primary and before != name and not self.dry_run:
                if counts["correct"] + counts["wrong"] + counts["partial"]:
                    set_primary(self.db, run_id, now := name)
                else:
                    self.notes.append(f"{key}: {name} scored nothing, so {before} stays the primary grader.")
            if before == name and counts["differ"] and not self.dry_run:
                self.notes.append(
                    f"{key}: the board changed, as {name} reversed {count(counts['differ'], 'verdict')}."
                )
            rows.append(
                {**key._asdict(), "grader": name, **{c: counts[c] for c in _COUNTS}, "primary": now == name}
            )
        self.notes += [
            f"{name} left {number:,} unjudged: {why}" for why, number in self.failures.most_common(3)
        ]
        return rows

    def _record_settings(self) -> None:
        if isinstance(self.grader, AskedJudge):
            name, settings = self.grader.name, judge_settings(self.grader.asker.backend)
            for run_id, stored in zip(self.runs.run_id, map(json.loads, self.runs.settings), strict=True):
                if stored.get(name, {}) != settings:
                    add_settings(self.db, run_id, {name: settings})

    def _batches(self) -> Iterator[tuple[list[Response], int]]:
        """Each with the number of responses read so far. A batch spans runs, which keeps a back end busy."""
        batch: list[Response] = []
        read = size = 0
        for run_id in self.runs.run_id:
            for response in reads.iter_responses(self.db, run_id):
                read += 1
                if self.datasets and response.dataset not in self.datasets:
                    continue
                batch.append(kept := self._needed(response))
                size += sum(len(str(text or "")) for text in (kept.response, kept.question, kept.transcript))
                if len(batch) == self.grader.batch_size or size > _BATCH_CHARACTERS:
                    yield batch, read
                    batch, size = [], 0
        yield batch, read

    def _needed(self, response: Response) -> Response:
        """The response without the long texts that this grader does not read."""
        if isinstance(self.grader, AskedJudge) and self.grader.judge.template.reads_transcript:
            return replace(response, examples=None, verifier=None)
        prompt = response.prompt if len(response.gold) > 1 else None  # it may ask for several options
        return replace(response, prompt=prompt, examples=None, transcript=None, verifier=None)

    def _count(self, response: Response, verdict: Verdict | None) -> bool:
        """Count the verdict in its run's row, and say whether it is new."""
        counts = self.counts[response.run]
        counts["responses"] += 1
        if verdict is None:
            counts["unscored"] += isinstance(self.grader, Stored)  # any other None is a dry run's
            return False
        outcomes = {True: "correct", False: "wrong", None: "partial" if verdict.is_partial else "unscored"}
        counts[outcomes[verdict.correct]] += 1
        counts["unsure"] += verdict.sure is False
        if verdict.status == "unjudged":
            self.failures[verdict.reason or ""] += 1
        latest = latest_verdicts(response)
        counted = latest.get(self.primaries[response.run])
        if counted and None not in (counted.score, verdict.score):
            counts["differ"] += counted.passes != verdict.passes
        before = latest.get(verdict.grader)
        is_new = before is None or replace(before, time=verdict.time) != verdict
        counts["added"] += is_new
        return is_new
