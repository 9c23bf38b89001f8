"""What the audit tells the leaderboard: which rows to mark, and which questions to offer to leave out."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal, overload
from weakref import WeakKeyDictionary

from leaderboard.actions.audit.background import current_report, job_for
from leaderboard.auditing.report import Report
from leaderboard.store.database import Database
from leaderboard.text import count


@dataclass(frozen=True)
class Flags:
    """From the high and medium findings."""

    questions: frozenset[int]  # for `Selection.without`
    runs: dict[int, list[str]]  # short phrases, by run id


_known: WeakKeyDictionary[Report, Flags] = WeakKeyDictionary()


@overload
def flags(db: Database, benchmark: str, *, wait: Literal[True] = True) -> Flags: ...
@overload
def flags(db: Database, benchmark: str, *, wait: bool) -> Flags | None: ...
def flags(db: Database, benchmark: str, *, wait: bool = True) -> Flags | None:
    """Without `wait`, None until the audit of the current data has finished in the background."""
    if wait:
        return flags_of(current_report(db, benchmark))
    job = job_for(db, benchmark)
    return flags_of(job.report()) if job.done and not job.failed else None


def flags_of(report: Report) -> Flags:
    if report not in _known:
        runs: defaultdict[int, list[str]] = defaultdict(list)
        for result in report.results.values():
            for run_id, phrases in result.flags.items():
                runs[run_id] += [
                    count(number, phrase) if number else phrase for phrase, number in phrases.items()
                ]
        spoiled = frozenset[int]().union(*(result.spoiled for result in report.results.values()))
        _known[report] = Flags(spoiled, dict(runs))
    return _known[report]
