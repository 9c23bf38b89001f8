"""`leaderboard.correct`."""

import getpass
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from leaderboard.actions.correct import golds
from leaderboard.actions.correct.regrading import apply_corrections
from leaderboard.actions.correct.signing import signed
from leaderboard.actions.selection import resolve
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.paths import Location
from leaderboard.records import Correction, Response, verdict_in_effect
from leaderboard.store import corrections, reads
from leaderboard.store.database import Database
from leaderboard.store.loading.pairing import answer_keys, stem_key
from leaderboard.store.rows import to_json
from leaderboard.text import preview, storable
from leaderboard.text.options import option_index, option_label
from leaderboard.view import View

_LETTERS = [option_label(place) for place in range(26)]


@dataclass(frozen=True, eq=False)
class Corrected:
    correction: Correction
    responses: pd.DataFrame  # as `correct` returns them
    verdicts_deleted: int  # graders' verdicts against a correction that no longer stands


def correct(
    question_id: str,
    *,
    gold: str | None = None,
    exclude: bool = False,
    undo: bool = False,
    reason: str = "",
    author: str | None = None,
    benchmark: str | None = None,
    dataset: str | None = None,
    db: Location | None = None,
) -> pd.DataFrame:
    """Correct a question's gold answer, or leave it out, in every run and in later imports; or undo that.

    `author` defaults to your login name. Returns a row for each response to the question, with its score
    `before` and `after`. `old_gold` marks a verdict that still rests on the published gold answer.
    """
    database = Database(db)
    number = find_question(database, question_id, benchmark, dataset)
    return correct_question(database, number, gold, exclude, undo, author, reason).responses


def find_question(db: Database, question_id: str, benchmark: str | None, dataset: str | None) -> int:
    benchmark = str(resolve(db, View(benchmark, dataset)).benchmark)
    named = corrections.questions_named(db, benchmark, str(question_id))
    found = {number: name for number, name in named if dataset in (None, name)}
    if not found:
        raise LeaderboardError(f"{dataset or benchmark} has no question with the id {question_id!r}")
    if len(datasets := sorted(set(found.values()))) > 1:
        raise LeaderboardError(
            f"several datasets have a question {question_id}; choose one with {option('dataset')}: {listed(datasets)}"
        )
    if len(found) > 1:
        raise LeaderboardError(
            f"the id {question_id} stands for {len(found)} different questions; "
            "open the one that you mean on the dashboard's Questions page, and correct it there"
        )
    return next(iter(found))


def correct_question(
    db: Database,
    number: int,
    gold: str | None,
    exclude: bool,
    undo: bool,
    author: str | None,
    reason: str,
    shown: int | None = None,
) -> Corrected:
    """`shown` is the id of the response whose options a letter in `gold` refers to."""
    if (gold is not None) + exclude + undo != 1:
        raise LeaderboardError(f"give one of {option('gold')}, {option('exclude')} and {option('undo')}")
    signature = signed(_login() if author is None else author, reason, undo=undo)
    primaries = {at: primary for at, (_, primary) in corrections.responses_to(db, [number]).items()}
    if not (before := reads.responses_by_id(db, list(primaries))):
        raise LeaderboardError("this question has been removed")
    model = max(before, key=lambda r: (bool(golds.options_of(r)), r.id == shown, r.run.format == "open"))
    correction = Correction(
        *(model.run.benchmark, model.dataset, model.question_id),
        *(stem_key(model.question), answer_keys(model.choices, ())[0]),
        action="undo" if undo else "exclude" if exclude else "gold",
        gold="",
        was=" / ".join(golds.as_published(model)),
        options=to_json(golds.options_of(model)),
        **signature,
    )
    if undo and number not in corrections.standing(db):
        raise LeaderboardError(f"question {model.question_id} has no correction to undo")
    if gold is not None:
        correction = _with_gold(correction, storable(str(gold).strip()), model, before, model.id == shown)
    apply_corrections(db, (number, correction))
    after = {response.id: response for response in reads.responses_by_id(db, list(primaries))}
    pairs = [(old, after[old.id]) for old in before if old.id in after]
    rows = [_outcome(old, new, primaries[old.id or 0], correction) for old, new in pairs]
    deleted = sum(
        verdict not in new.verdicts and verdict.rules_version is None
        for old, new in pairs
        for verdict in old.verdicts
    )
    return Corrected(correction, pd.DataFrame(rows), deleted)


def _with_gold(
    correction: Correction, gold: str, model: Response, responses: list[Response], is_shown: bool
) -> Correction:
    if not gold:
        raise LeaderboardError(f"the gold answer is empty; give one, or use {option('exclude')}")
    options = golds.options_of(model)
    meant = golds.places(gold, options)
    is_letter = bool(golds.places(gold, _LETTERS)) and gold not in options
    orders = {tuple(each) for response in responses if (each := golds.options_of(response))}
    if meant and is_letter and len(orders) > 1 and not is_shown:
        raise LeaderboardError(
            f"the runs list this question's options in different orders, so {gold} is ambiguous; give the option's text"
        )
    if gold in options and not is_shown:  # an option whose text is a letter
        meant = [options.index(gold)]
    if not options and model.run.format == "mcq" and option_index(correction.was, _LETTERS) is not None:
        if not is_letter:
            raise LeaderboardError("this question's options were not recorded; give the gold answer's letter")
        if len({tuple(golds.as_published(r)) for r in responses}) > 1 and not is_shown:
            raise LeaderboardError(
                "the runs have different gold letters and no options' texts, so a letter is ambiguous; "
                f"use {option('exclude')}"
            )
    correction = replace(correction, gold=",".join(map(option_label, meant)) or gold)
    found = [(response, new) for response in responses if (new := golds.gold_for(response, correction))]
    if not found:
        offered = listed([preview(each, 40) for each in options])
        why = (
            f"is none of the options: {offered}"
            if options
            else "cannot be used, as a program checks this task"
        )
        raise LeaderboardError(f"{preview(gold, 60)!r} {why}")
    if all(golds.is_published(*each) for each in found):
        raise LeaderboardError(
            f"{preview(gold, 60)!r} is the published gold answer; {option('undo')} takes a correction back"
        )
    return correction


def _outcome(old: Response, new: Response, primary: str, correction: Correction) -> dict[str, object]:
    verdict = verdict_in_effect(new, primary)
    is_missed = correction.action == "gold" and golds.gold_for(new, correction) is None
    return {
        **new.run._asdict(),
        **{name: getattr(new, name) for name in ("dataset", "question_id", "variant", "trial", "attempt")},
        "before": verdict_in_effect(old, primary).score,
        "after": verdict.score,
        "grader": verdict.grader,
        "old_gold": is_missed or new.has_outdated(verdict),
    }


def _login() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""
