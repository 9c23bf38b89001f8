"""Bring the stored responses into line with the corrections: after a correction, an undo or an import."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import takewhile

from leaderboard.actions.correct.golds import as_published, corrected, is_published
from leaderboard.errors import LeaderboardError
from leaderboard.grading.exact import EXACT, grade_exactly
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import (
    REGRADED,
    REVIEW,
    RULES,
    Correction,
    Response,
    Verdict,
    latest_verdicts,
)
from leaderboard.store import corrections, reads
from leaderboard.store.corrections import Regrading
from leaderboard.store.database import Database
from leaderboard.text.options import option_index

_TRIES = 5


def apply_corrections(db: Database, new: tuple[int, Correction] | None = None) -> int:
    """Regrade what the corrections need, and return how many responses changed.

    A `new` correction of the question with that number is stored in the same transaction.
    """
    if not (new or corrections.any_made(db)):
        return 0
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
    questions: defaultdict[int, list[Response]] = defaultdict(list)
    for response in reads.responses_by_id(db, list(found)) if found else ():
        questions[found[response.id or 0][0]].append(response)
    for number, responses in questions.items():
        for response, gold in zip(responses, _golds(responses, standing.get(number)), strict=True):
            assert response.id is not None
            kept = [verdict for verdict in response.verdicts if verdict.corrected_gold in (None, gold)]
            if gold != response.corrected_gold or len(kept) < len(response.verdicts):
                needed.golds[response.id] = gold
            if gold is not None:
                graders = [verdict for verdict in kept if verdict.grader != REVIEW]
                changed = replace(
                    response, gold=[gold], published_gold=as_published(response), verdicts=graders
                )
                needed.verdicts += [(response.id, v) for v in _graded_again(changed, found[response.id][1])]
    return needed


def _golds(responses: list[Response], correction: Correction | None) -> Iterator[str | None]:
    """Each response's corrected gold answer, or None where it keeps the published one."""
    golds = corrected(responses, correction) if correction else [None] * len(responses)
    for response, gold in zip(responses, golds, strict=True):
        yield None if gold is None or is_published(response, gold) else gold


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
    reason = (
        f"{earlier.grader} read the answer as {earlier.extracted}. The gold answer is {response.gold[0]}."
    )
    return replace(verdict, span=None, reason=reason)
