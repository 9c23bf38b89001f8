"""Bring the stored responses into line with the corrections: after a correction, an undo or an import."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from leaderboard.actions.correct.golds import as_published, corrected, is_published
from leaderboard.changes import Correction, Log
from leaderboard.errors import LeaderboardError
from leaderboard.grading.exact import EXACT, grade_exactly
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import REGRADED, REVIEW, RULES, Change, Response, Verdict, latest_verdicts
from leaderboard.store import corrections, facts, reads
from leaderboard.store.corrections import Regrading
from leaderboard.store.database import Database
from leaderboard.text.options import option_index

_TRIES = 5
_BUSY = "another command keeps changing the database; try again when it has finished"


def apply_corrections(db: Database) -> int:
    """Regrade what the corrections need, and return how many responses changed."""
    if not corrections.any_made(db):
        return 0
    for _ in range(_TRIES):
        revision, logs = db.revision(), [facts.log(db, benchmark) for benchmark in reads.benchmarks(db)]
        standing = {number: each for log in logs for number, each in corrections.in_effect(log).items()}
        needed = _needed(db, standing, everywhere=True)
        if not (needed.golds or needed.verdicts) or corrections.save(db, revision, needed):
            return len({*needed.golds, *dict(needed.verdicts)})
    raise LeaderboardError(_BUSY)


def apply_entry(db: Database, number: int, entry: Change, seen: str | None) -> bool:
    """Add an entry on the question with this number, and regrade that in the same transaction.

    Returns whether the log admitted it.
    """
    for _ in range(_TRIES):
        revision, log = db.revision(), facts.log(db, entry.benchmark)
        if not (admitted := log.admit(entry, seen)):
            return False
        standing = corrections.in_effect(Log([*log.entries, admitted])).get(number)
        if corrections.save(db, revision, _needed(db, {number: standing}, everywhere=False), admitted):
            return True
    raise LeaderboardError(_BUSY)


def _needed(db: Database, standing: Mapping[int, Correction | None], *, everywhere: bool) -> Regrading:
    needed, found = Regrading(), corrections.responses_to(db, list(standing), corrected=everywhere)
    questions: defaultdict[int, list[Response]] = defaultdict(list)
    for response in reads.responses_by_id(db, list(found)) if found else ():
        questions[found[response.id or 0][0]].append(response)
    for number, responses in questions.items():
        for response, answers in zip(responses, corrected(responses, standing.get(number)), strict=True):
            assert response.id is not None
            gold = answers if answers and not is_published(response, answers) else None
            new = replace(response, gold=gold or [], published_gold=as_published(response) if gold else None)
            graded = [verdict for verdict in response.verdicts if verdict.grader != REVIEW]
            kept = [
                replace(each, set_aside=None)
                for each in graded
                if each.corrected_gold in (None, new.corrected_gold)
            ]
            if new.corrected_gold != response.corrected_gold or kept != [
                v for v in graded if not v.set_aside
            ]:
                needed.golds[response.id] = gold
            if gold:
                again = _graded_again(replace(new, verdicts=kept), found[response.id][1])
                needed.verdicts += [(response.id, verdict) for verdict in again]
    return needed


def _graded_again(response: Response, primary: str) -> Iterator[Verdict]:
    """The built-in graders renew their own verdicts. For any other, the rules stand in where they can tell."""
    latest = latest_verdicts(response)
    for own in (latest[grader] for grader in (RULES, EXACT) if grader in latest):
        # A status that the imported file gave, such as `truncated`, is not the grader's to change.
        is_own = own.status == "scored" or own.rules_version is not None or own.grader == EXACT
        if own.corrected_gold is None and is_own and own.status != "error":
            verdict = _by_rules(response, own) if own.grader == RULES else grade_exactly(response)
            if verdict.score is not None:
                yield verdict
    other = None if primary in (RULES, EXACT) else _awaiting_stand_in(response, primary)
    if other and response.has_outdated(other) and _is_right_or_wrong(other):
        verdict = _by_rules(response, other)
        if verdict.status == "scored" and (
            verdict.sure or (not verdict.correct and _gives_old_gold(response))
        ):
            yield replace(verdict, grader=REGRADED)


def _awaiting_stand_in(response: Response, grader: str) -> Verdict | None:
    """The grader's latest verdict, unless the rules have stood in for it since."""
    since = takewhile(lambda verdict: verdict.grader != REGRADED, reversed(response.verdicts))
    return next((verdict for verdict in since if verdict.grader == grader), None)


def _is_right_or_wrong(verdict: Verdict) -> bool:
    """Whether it is no rating. A rating may weigh more than the answer, even where it is the best or the worst."""
    return verdict.correct is not None and not verdict.scale


def _gives_old_gold(response: Response) -> bool:
    """Whether the reply surely gives the published answer.

    Then it does not give the new one in other words, which is what the rules otherwise cannot exclude.
    """
    verdict = grade_by_rules(replace(response, gold=as_published(response), published_gold=None))
    return bool(verdict.correct and verdict.sure)


def _by_rules(response: Response, earlier: Verdict) -> Verdict:
    """Grade the response again by the rules.

    Only the gold answer has changed, so an option that another grader read from the reply stays as read.
    """
    picked = response.run.format == "mcq" and option_index(earlier.extracted, response.choices) is not None
    if not picked or (earlier.grader == RULES and response.response):
        return grade_by_rules(response)
    verdict = grade_by_rules(replace(response, response=earlier.extracted))
    gold = " or ".join(response.gold)
    reason = f"{earlier.grader} read the answer as {earlier.extracted}. The gold answer is {gold}."
    return replace(verdict, span=None, reason=reason)
