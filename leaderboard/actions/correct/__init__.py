"""`leaderboard.correct`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from leaderboard.actions.correct import golds
from leaderboard.actions.correct.entries import question_key
from leaderboard.actions.correct.new_gold import model_for, with_gold
from leaderboard.actions.selection import resolve
from leaderboard.actions.signing import explained, signed, undo_of
from leaderboard.changes import Correction, LeftOut, OnQuestion
from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.paths import Location
from leaderboard.records import Change, Response, Signature
from leaderboard.store import corrections, facts, reads
from leaderboard.store.database import Database
from leaderboard.text import storable
from leaderboard.text.options import LETTERS
from leaderboard.view import View


@dataclass(frozen=True, eq=False)
class Corrected:
    entry: OnQuestion  # that was made, or undone
    responses: pd.DataFrame  # as `correct` returns them
    is_new: bool  # False: the log said that already, and nothing was changed
    undone: bool


def correct(
    question_id: str,
    *,
    gold: str | Sequence[str] | None = None,
    exclude: bool = False,
    undo: bool = False,
    reason: str = "",
    author: str | None = None,
    benchmark: str | None = None,
    dataset: str | None = None,
    db: Location | None = None,
) -> pd.DataFrame:
    """Correct a question's gold answer, or leave it out, in every run and in later imports.

    `gold` may list several accepted answers. `undo` takes back the question's latest change.
    `author` defaults to your login name. Returns a row for each response to the question, with its score
    `before` and `after`. `old_gold` marks a verdict that still rests on the published gold answer.
    """
    database = Database(db)
    number = find_question(database, question_id, benchmark, dataset)
    return change_question(database, number, gold, exclude, undo, author, reason).responses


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


def change_question(
    db: Database,
    number: int,
    gold: str | Sequence[str] | None,
    exclude: bool,
    undo: bool,
    author: str | None,
    reason: str,
) -> Corrected:
    """Do what the options of `correct` ask for, on the question with this number."""
    if (gold is not None) + exclude + undo != 1:
        raise LeaderboardError(f"give one of {option('gold')}, {option('exclude')} and {option('undo')}")
    if not undo:
        return correct_question(db, number, gold, explained(author, reason))
    first = _responses(db, number)[0]
    for entry in reversed(facts.log(db, first.run.benchmark).standing(OnQuestion)):
        if entry.number == number:
            return undo_correction(db, entry, signed(author, reason))
    raise LeaderboardError(f"question {first.question_id} has no correction to undo")


def correct_question(
    db: Database,
    number: int,
    gold: str | Sequence[str] | None,
    signature: Signature,
    shown: int | None = None,
    seen: str | None = None,
) -> Corrected:
    """Correct the gold answer of the question with this number, or with no `gold` leave it out.

    `shown` is the id of the response whose options a letter in `gold` refers to. `seen` is as for `Log.admit`.
    """
    given = gold if isinstance(gold, list | tuple) else [] if gold is None else [gold]
    answers, responses = [storable(str(each).strip()) for each in given], _responses(db, number)
    model = model_for(responses, shown, next(iter(answers), ""))
    entry: OnQuestion = LeftOut(
        benchmark=model.run.benchmark,
        dataset=model.dataset,
        number=number,
        **question_key(model),
        **signature,
    )
    if gold is not None:
        options = LETTERS if golds.letter_of(model) else golds.options_of(model)
        was = " / ".join(golds.as_published(model))
        draft = Correction(**vars(entry), gold=(), was=was, options=tuple(options))
        entry = with_gold(draft, answers, model, responses, model.id == shown)
    return _apply(db, entry, entry, responses, seen)


def undo_correction(db: Database, entry: OnQuestion, signature: Signature) -> Corrected:
    return _apply(db, entry, undo_of(entry, signature), _responses(db, entry.number))


def _responses(db: Database, number: int | None) -> list[Response]:
    ids = [] if number is None else list(corrections.responses_to(db, [number]))
    if not (found := reads.responses_by_id(db, ids)):
        raise LeaderboardError("this question has been removed")
    return found


def _apply(
    db: Database, subject: OnQuestion, entry: Change, before: list[Response], seen: str | None = None
) -> Corrected:
    """Add the entry, which is the subject or its undo, and grade the question's responses again."""
    # The graders are slow to import, and every board imports this package.
    from leaderboard.actions.correct.regrading import apply_entry

    assert subject.number is not None
    is_new = apply_entry(db, subject.number, entry, seen)
    after = {each.id: each for each in reads.responses_by_id(db, [each.id or 0 for each in before])}
    standing = corrections.in_effect(facts.log(db, entry.benchmark)).get(subject.number)
    rows = [
        _outcome(old, after[old.id], bool(standing and not answers))
        for old, answers in zip(before, golds.corrected(before, standing), strict=True)
        if old.id in after
    ]
    return Corrected(subject, pd.DataFrame(rows), is_new, entry.is_undo)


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
