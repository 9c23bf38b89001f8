"""`leaderboard.correct`."""

import getpass
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from leaderboard.actions.correct import golds
from leaderboard.actions.correct.entries import question_key, signed
from leaderboard.actions.correct.new_gold import model_for, with_gold
from leaderboard.actions.selection import resolve
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.paths import Location
from leaderboard.records import Correction, Response
from leaderboard.store import corrections, reads
from leaderboard.store.database import Database
from leaderboard.store.rows import to_json
from leaderboard.text import storable
from leaderboard.view import View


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
    """Store a correction of the question with this number, or its undo, and grade its responses again.

    `shown` is the id of the response whose options a letter in `gold` refers to.
    """
    # The graders are slow to import, and every board imports this package for its `changes`.
    from leaderboard.actions.correct.regrading import apply_corrections
    from leaderboard.grading.exact import EXACT

    if (gold is not None) + exclude + undo != 1:
        raise LeaderboardError(f"give one of {option('gold')}, {option('exclude')} and {option('undo')}")
    signature = signed(_login() if author is None else author, reason, undo=undo)
    ids = list(corrections.responses_to(db, [number]))
    if not (before := reads.responses_by_id(db, ids)):
        raise LeaderboardError("this question has been removed")
    model = model_for(before, shown, gold or "")
    correction = Correction(
        model.run.benchmark,
        model.dataset,
        **question_key(model),
        action="undo" if undo else "exclude" if exclude else "gold",
        gold="",
        was=" / ".join(golds.as_published(model)),
        options=to_json(golds.LETTERS if golds.letter_of(model) else golds.options_of(model)),
        **signature,
    )
    if undo and number not in corrections.standing(db):
        raise LeaderboardError(f"question {model.question_id} has no correction to undo")
    if gold is not None:
        correction = with_gold(correction, storable(str(gold).strip()), model, before, model.id == shown)
    apply_corrections(db, (number, correction))
    after = {response.id: response for response in reads.responses_by_id(db, ids)}
    pairs = [(old, after[old.id]) for old in before if old.id in after]
    followed = zip(before, golds.corrected(before, correction), strict=True)
    missed = {response.id for response, answer in followed if gold is not None and answer is None}
    rows = [_outcome(old, new, old.id in missed) for old, new in pairs]
    deleted = sum(
        verdict not in new.verdicts and verdict.rules_version is None and verdict.grader != EXACT
        for old, new in pairs
        for verdict in old.verdicts
    )
    return Corrected(correction, pd.DataFrame(rows), deleted)


def _outcome(old: Response, new: Response, is_missed: bool) -> dict[str, object]:
    verdict = new.counted
    return {
        **new.run._asdict(),
        **{name: getattr(new, name) for name in ("dataset", "question_id", "variant", "trial", "attempt")},
        "before": old.counted.score,
        "after": verdict.score,
        "grader": verdict.grader,
        "old_gold": is_missed or new.has_outdated(verdict),
    }


def _login() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""
