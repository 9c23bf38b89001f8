"""Faults in prompts, gathered so that one which many runs share is one finding."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from leaderboard.auditing.findings import Finding
from leaderboard.auditing.material import AuditedRun


def identity(finding: Finding) -> tuple[int, str]:
    assert finding.question is not None
    return finding.question.number, finding.detail


@dataclass
class Sightings:
    _first: dict[tuple[int, str], Finding] = field(default_factory=dict)
    _runs: dict[tuple[int, str], int] = field(default_factory=dict)  # a bit for each run in `_seen`
    _seen: list[AuditedRun | None] = field(default_factory=list)

    def add(self, run: AuditedRun | None, findings: Iterable[Finding]) -> None:
        bit = 1 << len(self._seen)
        self._seen.append(run)
        for finding in findings:
            key = identity(finding)
            self._first.setdefault(key, finding)
            self._runs[key] = self._runs.get(key, 0) | bit

    def __iter__(self) -> Iterator[Finding]:
        groups: dict[int, Sequence[AuditedRun]] = {}
        for key, finding in self._first.items():
            if (bits := self._runs[key]) not in groups:
                groups[bits] = [run for place, run in enumerate(self._seen) if run and bits >> place & 1]
            yield replace(finding, runs=groups[bits])
