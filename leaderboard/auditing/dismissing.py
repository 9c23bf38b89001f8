"""What a dismissal covers, and a report without the findings that someone has dismissed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from leaderboard.auditing.findings import SEVERITIES, Finding, Result
from leaderboard.auditing.report import REMOVING, Report
from leaderboard.changes import Dismissal, mark, run_mark
from leaderboard.records import RunKey, Signature
from leaderboard.text import count, text_id

FirstKeys = Mapping[int, RunKey]  # each run's key with its model's first name, by run id


def key_of(check: str, finding: Finding) -> str:
    """Names one finding in an address."""
    said = finding.severity, finding.detail, [run.id for run in finding.runs]
    return f"{check}-{mark(_questions(finding), *said)}"


def dismissal_of(
    benchmark: str, check: str, finding: Finding, first: FirstKeys, signature: Signature
) -> Dismissal:
    runs = [first[run.id] for run in finding.runs]
    (dataset, question_id), other, *_ = *_questions(finding), ("", ""), ("", "")
    return Dismissal(
        benchmark=benchmark,
        finding=_subject(check, finding, runs),
        dataset=dataset,
        question_id=question_id,
        other=other,
        detail=finding.detail,
        severity=finding.severity,
        runs=tuple(map(run_mark, runs)),
        evidence=_evidence(finding),
        **signature,
    )


def covers(dismissal: Dismissal, finding: Finding, runs: Sequence[RunKey]) -> bool:
    """Whether a finding on the dismissal's subject is the one that was seen: no worse, and in no further run."""
    if not dismissal.severity:  # format 2 recorded only its words
        return finding.detail == dismissal.detail or finding.severity != "high"
    return (
        SEVERITIES.index(finding.severity) >= SEVERITIES.index(dismissal.severity)
        and set(map(run_mark, runs)) <= set(dismissal.runs)
        and _evidence(finding) == dismissal.evidence
    )


def _subject(check: str, finding: Finding, runs: Sequence[RunKey]) -> str:
    """What a check speaks of: some questions, or for a fault of runs, those runs too."""
    about = _questions(finding)
    named = [] if about and check in REMOVING else sorted(map(str, runs))
    return f"{check}-{text_id(repr((about, named, '' if about else finding.flag or finding.detail)))}"


def _evidence(finding: Finding) -> str:
    """A digest of what was seen. The words of a question's own fault are left out, as they count its runs."""
    asked = [(each.stem, each.answers) for each in (finding.question, finding.other) if each]
    return mark(sorted(asked), finding.flag, finding.detail if asked and finding.runs else "")


def _questions(finding: Finding) -> list[tuple[str, str]]:
    return [(asked.dataset, asked.question_id) for asked in (finding.question, finding.other) if asked]


@lru_cache(maxsize=4)
def without(
    report: Report,
    dismissals: tuple[Dismissal, ...],
    first_keys: tuple[RunKey, ...],
    left_out: frozenset[int],
) -> Report:
    """The report without dismissed findings, and those on questions left out. `first_keys` follow its runs."""
    first, on = dict(zip((run.id for run in report.runs), first_keys, strict=True)), defaultdict(list)
    for dismissal in dismissals:
        on[dismissal.finding].append(dismissal)

    def is_settled(check: str, finding: Finding) -> bool:
        if any(asked and asked.number in left_out for asked in (finding.question, finding.other)):
            return True
        runs = [first[run.id] for run in finding.runs]
        # Format 2 named runs as they were called on the day. Which of two questions comes first can change.
        named = runs, [run.key for run in finding.runs]
        turned = replace(finding, question=finding.other, other=finding.question)
        subjects = {_subject(check, each, keys) for each in (finding, turned) for keys in named} if on else ()
        return any(covers(each, finding, runs) for subject in subjects for each in on.get(subject, ()))

    checks = set(report.results) if left_out else {key.partition("-")[0] for key in on}
    changed = {
        name: _without(name, result, is_settled) for name, result in report.results.items() if name in checks
    }
    return replace(report, results=report.results | changed) if changed else report


def _without(check: str, result: Result, is_settled: Callable[[str, Finding], bool]) -> Result:
    kept, gone = Result(), Result()
    for finding in result.findings:
        (gone if is_settled(check, finding) else kept).add(finding)
    if not gone.findings:
        return result
    # A flag of a whole run is counted as zero, which subtracting counters would drop.
    flags = {
        flag: amount - gone.flags[flag]
        for flag, amount in result.flags.items()
        if flag in kept.flags or flag not in gone.flags
    }
    settled = f"{count(len(gone.findings), 'finding')} dismissed, or on questions left out."
    return replace(
        result,
        scope=f"{result.scope} {settled}".strip(),
        findings=kept.findings,
        counts=result.counts - gone.counts,
        spoiled=result.spoiled - (gone.spoiled - kept.spoiled),
        flags=Counter(flags),
    )
