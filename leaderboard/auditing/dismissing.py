"""A report without the findings that someone has dismissed."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache

from leaderboard.auditing.findings import Finding, Result
from leaderboard.auditing.report import REMOVING, Report
from leaderboard.text import count, text_id


def key_of(check: str, finding: Finding) -> str:
    """What a check says of one question. It outlasts a change of wording, as when more runs arrive.

    A fault of a run, and not of the question, is a finding of its own in each run.
    """
    about = [(asked.dataset, asked.question_id) for asked in (finding.question, finding.other) if asked]
    runs = [] if about and check in REMOVING else sorted(str(run.key) for run in finding.runs)
    return f"{check}-{text_id(repr((about, runs, '' if about else finding.flag or finding.detail)))}"


@lru_cache(maxsize=4)
def without(report: Report, keys: frozenset[str], left_out: frozenset[int]) -> Report:
    """Leaving a question out settles the findings on it too."""
    checks = set(report.results) if left_out else {key.partition("-")[0] for key in keys}
    changed = {
        name: _without(name, result, keys, left_out)
        for name, result in report.results.items()
        if name in checks
    }
    return replace(report, results=report.results | changed) if changed else report


def _without(check: str, result: Result, keys: frozenset[str], left_out: frozenset[int]) -> Result:
    kept, gone = Result(), Result()
    for finding in result.findings:
        is_out = any(asked and asked.number in left_out for asked in (finding.question, finding.other))
        (gone if is_out or key_of(check, finding) in keys else kept).add(finding)
    if not gone.findings:
        return result
    # A flag of a whole run is counted as zero, which subtracting counters would drop.
    flags = {
        flag: amount - gone.flags[flag]
        for flag, amount in result.flags.items()
        if flag in kept.flags or flag not in gone.flags
    }
    return replace(
        result,
        scope=f"{result.scope} {count(len(gone.findings), 'finding')} dismissed, or on questions left out.",
        findings=kept.findings,
        counts=result.counts - gone.counts,
        spoiled=result.spoiled - (gone.spoiled - kept.spoiled),
        flags=Counter(flags),
    )
