"""Bring the stored responses into line with the corrections: after a correction, an undo or an import."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from leaderboard.actions.correct.golds import gold_for, is_published
from leaderboard.errors import LeaderboardError
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import REGRADED, REVIEW, RULES, Correction, Response, Verdict, verdict_in_effect
from leaderboard.store import corrections, reads
from leaderboard.store.corrections import Regrading
from leaderboard.store.database import Database
from leaderboard.text.options import option_index

_TRIES = 5


def apply_corrections(db: Database, new: tuple[int, Correction] | None = None) -> int:
    """Stores a `new` correction of the question with that number. Returns how many responses changed."""
    for _ in range(_TRIES):
        revision, standing = db.revision(), corrections.standing(db)
        needed = _needed(db, dict([new]) if new else standing, everywhere=not new)
        if not (new or needed.golds or needed.verdicts):
            return 0
        if corrections.save(db, revision, needed, new and new[1]):
            return len({*needed.golds, *dict(needed.verdicts)})
    raise LeaderboardError("another command keeps changing the database; try again when it has finished")


def _needed(db: Database, standing: Mapping[int, Correction], *, everywhere: bool) -> Regrading:
    needed, found = Regrading(), corrections.responses_to(db, list(standing), corrected=everywhere)
    for response in reads.responses_by_id(db, list(found)) if found else ():
        assert response.id is not None
        number, primary = found[response.id]
        gold = _gold(response, standing.get(number))
        kept = [verdict for verdict in response.verdicts if verdict.corrected_gold in (None, gold)]
        if gold != response.corrected_gold or len(kept) < len(response.verdicts):
            needed.golds[response.id] = gold
        if gold is not None:
            graders = [verdict for verdict in kept if verdict.grader != REVIEW]
            again = _graded_again(replace(response, gold=[gold], verdicts=graders), primary)
            needed.verdicts += [(response.id, verdict) for verdict in again]
    return needed


def _gold(response: Response, correction: Correction | None) -> str | None:
    gold = gold_for(response, correction) if correction and correction.action == "gold" else None
    return None if gold is None or is_published(response, gold) else gold


def _graded_again(response: Response, primary: str) -> Iterator[Verdict]:
    """The rules renew their own verdict. They stand in for another grader only where they are sure."""
    own, counted = verdict_in_effect(response, primary, RULES), verdict_in_effect(response, primary)
    if own in response.verdicts and own.corrected_gold is None and own.status != "error":
        verdict = _by_rules(response, own)
        if verdict.score is not None:
            yield verdict
    if primary != RULES and counted.corrected_gold is None and counted.correct is not None:
        verdict = _by_rules(response, counted)
        if verdict.sure and verdict.status == "scored":
            yield replace(verdict, grader=REGRADED)


def _by_rules(response: Response, earlier: Verdict) -> Verdict:
    """Only the gold answer has changed, so an option that another grader read from the reply stays as read."""
    picked = response.run.format == "mcq" and option_index(earlier.extracted, response.choices) is not None
    if not picked or (earlier.grader == RULES and response.response):
        return grade_by_rules(response)
    verdict = grade_by_rules(replace(response, response=earlier.extracted))
    reason = (
        f"{earlier.grader} read the answer as {earlier.extracted}. The gold answer is {response.gold[0]}."
    )
    return replace(verdict, span=None, reason=reason)
