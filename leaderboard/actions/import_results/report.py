"""What an import did, in sentences: what was read, what was assumed, and which ranks moved."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from leaderboard.actions.import_results.job import ImportSummary, Progress, import_paths
from leaderboard.actions.selection import graders_of
from leaderboard.analysis.board import dataset_scores, rank
from leaderboard.formats.base import ReadOptions
from leaderboard.records import Alias, Claim, ModelDetails, RunKey
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.text import count
from leaderboard.view import View

Places = dict[RunKey, int]
_FACTS = {Claim: "reported figure", Alias: "model alias", ModelDetails: "model description"}
_ROUNDING = 0.051


@dataclass(frozen=True)
class ImportReport:
    summary: ImportSummary
    moves: list[str]
    differences: list[str]

    def sections(self) -> dict[str, list[str]]:
        titled = {
            "Notes": self.summary.notes,
            "Reported figures that differ from the rows": self.differences,
            "Ranks that moved": self.moves,
            "Skipped, as no reader knows them": self.summary.skipped,
        }
        return {title: lines for title, lines in titled.items() if lines}


def import_and_report(
    db: Database,
    paths: Sequence[Path],
    options: ReadOptions,
    *,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> ImportReport:
    before: Places = {}

    def current(summary: ImportSummary) -> Places:
        return places(db, {key.benchmark for key in summary.runs})

    summary = import_paths(
        db,
        paths,
        options,
        replace=replace,
        dry_run=dry_run,
        progress=progress,
        before_storing=lambda summary: before.update(current(summary)),
    )
    if dry_run:
        return ImportReport(summary, [], [])
    return ImportReport(
        summary, rank_moves(before, current(summary)) if before else [], reported_differences(db, summary)
    )


def places(db: Database, benchmarks: Iterable[str]) -> Places:
    """Each complete run's place on the board of its format and method."""
    found: Places = {}
    for benchmark in set(benchmarks) & set(reads.benchmarks(db)):
        board = rank(db, View(benchmark)).dropna(subset="place")
        board["place"] = board.groupby(["format", "method"]).accuracy.rank(ascending=False, method="min")
        found |= {
            reads.run_key(run): int(place) for run, place in zip(board.itertuples(), board.place, strict=True)
        }
    return found


def rank_moves(before: Places, after: Places) -> list[str]:
    boards = {(key.benchmark, key.format, key.method) for key in before}
    moves = []
    for key, place in sorted(after.items(), key=lambda entry: (entry[0].format, entry[0].method, entry[1])):
        if key in before and before[key] != place:
            moves.append(f"{key} moves from place {before[key]} to {place}.")
        elif key not in before and (key.benchmark, key.format, key.method) in boards:
            moves.append(f"{key} enters at place {place}.")
    return moves + [
        f"{key} leaves place {place}: it is now a partial run."
        for key, place in before.items()
        if key not in after
    ]


def headline(summary: ImportSummary) -> str:
    formats = ", ".join(dict.fromkeys(format for _, format, _ in summary.read))
    kinds = Counter(type(fact) for fact in summary.facts)
    things = [
        count(kinds[kind], noun, noun + ("es" if noun.endswith("s") else "s"))
        for kind, noun in _FACTS.items()
        if kinds[kind]
    ]
    if summary.runs or not things:
        responses = sum(responses for _, _, responses in summary.read)
        things.insert(0, f"{count(responses, 'response')} in {count(len(summary.runs), 'run')}")
    text = f"Read {', '.join(things)} from {count(len(summary.read), 'source')} ({formats})."
    if summary.dry_run:
        return f"{text} Nothing has been stored."
    if summary.runs and all(run.changes_nothing for run in summary.runs.values()):
        return f"{text} All of it was already stored."
    return text


def runs_table(summary: ImportSummary) -> pd.DataFrame:
    """Columns with nothing to say are left out."""
    frame = pd.DataFrame(
        {
            **key._asdict(),
            "grader": run.grader,
            "accuracy (micro)": run.accuracy,
            "new": run.changes.added,
            "unchanged": run.changes.unchanged,
            "replaced": run.changes.replaced,
            "removed": run.changes.dropped,
            "verdicts added": run.changes.verdicts,
        }
        for key, run in sorted(summary.runs.items())
    )
    return frame[
        [name for name in frame if name in ("new", "accuracy (micro)") or frame[name].astype(bool).any()]
    ]


def reported_differences(db: Database, summary: ImportSummary) -> list[str]:
    """Where a tool's own figure is not what its rows give, as with a trimmed file."""
    stated = (fact for fact in summary.facts if isinstance(fact, Claim) and fact.with_run)
    claims = list(
        {replace(claim, value=0, questions=None): claim for claim in stated}.values()
    )  # the last counts
    messages = []
    for benchmark, metric in dict.fromkeys((claim.benchmark, claim.metric) for claim in claims):
        runs, grader = reads.runs(db, benchmark), None if metric == "accuracy" else metric
        if runs.empty or grader not in (None, *graders_of(runs)):
            continue
        selection = View(benchmark, grader=grader, average="micro")
        rows = pd.concat([dataset_scores(db, selection), rank(db, selection).assign(dataset="")])
        measured = {(row.run_id, row.dataset): row for row in rows.itertuples()}
        run_ids = {tuple(reads.run_key(run)): run.run_id for run in runs.itertuples()}
        for claim in (claim for claim in claims if (claim.benchmark, claim.metric) == (benchmark, metric)):
            run_id = run_ids.get((benchmark, claim.model, claim.format, claim.method, claim.label))
            row = measured.get((run_id, claim.dataset))
            if row is not None and abs((accuracy := float(str(row.accuracy))) - claim.value) > _ROUNDING:
                sample = f" on {count(claim.questions, 'question')}" if claim.questions else ""
                messages.append(
                    f"{claim.model}, {claim.dataset or 'overall'}: the log reports {metric} {claim.value:.2f}{sample}, "
                    f"but its rows give {accuracy:.2f} on {count(int(str(row.questions)), 'question')}."
                )
    return messages
