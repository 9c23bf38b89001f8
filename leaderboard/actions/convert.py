"""Find the multiple-choice questions that can be asked without their choices."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.outcome import Outcome, public
from leaderboard.actions.selection import benchmark_of
from leaderboard.errors import LeaderboardError, check_keywords, check_names, option
from leaderboard.formats.files.names import stem
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.formats.writing.export_rows import carry_pictures
from leaderboard.models.asking import ROOM, Asker, cost_noted_on_stop, open_backend
from leaderboard.models.backend import Where
from leaderboard.models.conversion import Stages, needs_choices
from leaderboard.models.journal import Journal
from leaderboard.paths import Location
from leaderboard.records import Decision, Progress, Question, RunKey
from leaderboard.store import conversions
from leaderboard.store.conversions import Key, key_of
from leaderboard.store.database import Database
from leaderboard.store.pictures import find_picture
from leaderboard.text import count, storable
from leaderboard.view import Names

_BATCH = 1000
_MAX_TOKENS = 1024
_NO_OBJECTION = Decision(True, "rules", "No rule objects, and no model was asked.")


def convert_and_report(
    questions: Location | None = None,
    *,
    db: Location | None = None,
    benchmark: str | None = None,
    dataset: Names = None,
    model: str | None = None,
    threshold: int | None = None,
    max_tokens: int | None = None,
    decisions: bool = False,
    output: Location | None = None,
    columns: Mapping[str, str] | None = None,
    journal: Location | None = None,
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> Outcome:
    """Kept against total for each dataset; with `decisions`, one row for each question.

    The questions are a file's, else a stored benchmark's. Without `model` the rules work alone, and a model's
    earlier decisions stand. `where` says where the model is, as for `run`.
    """
    check_keywords(where, Where)
    if not model and (threshold is not None or where.get("local") or where.get("base_url")):
        raise LeaderboardError(
            f"these options are for the model's two stages: name it with {option('model')}"
        )
    threshold = 5 if threshold is None else threshold
    if not 1 <= threshold <= 10 or (max_tokens is not None and max_tokens < 1):
        raise LeaderboardError(
            f"{option('threshold')} must be from 1 to 10, and {option('max_tokens')} 1 or more"
        )
    if output and (Path(output).suffix != ".jsonl" or Path(output).exists()):
        raise LeaderboardError(f"{option('output')} {output}: name a new file that ends in .jsonl")
    database = Database(db)
    notes: list[str] = []
    benchmark, asked = _questions(database, questions, benchmark, dataset, columns, notes)
    stored = conversions.decisions(database, benchmark)

    def keep(decided: dict[Key, Decision]) -> None:
        conversions.save_decisions(
            database, benchmark, [(k, d) for k, d in decided.items() if stored.get(k) != d]
        )
        stored.update(decided)

    keys = [key_of(question) for question in asked]
    first = dict(zip(reversed(keys), reversed(asked), strict=True))  # variants of a question share a decision
    objections = {key: why for key, q in first.items() if (why := needs_choices(q.text, q.choices, q.gold))}
    keep({key: Decision(False, "rules", why) for key, why in objections.items()})
    rest = {key: first[key] for key in keys if key not in objections}
    if model:
        about = [RunKey(benchmark, "", "mcq", "")]  # the questions, and no one run
        log = Journal.of_job(journal, database.path, about, "convert", benchmark, model)
        asker = Asker(
            open_backend(model, **where), log, larger_cap=None if max_tokens else ROOM * _MAX_TOKENS
        )
        cap = max_tokens or _MAX_TOKENS
        with cost_noted_on_stop([asker]):
            for decided in _by_model(asker, rest, stored, threshold, cap, progress or (lambda *_: None)):
                keep(decided)
        log.discard()
        notes += asker.notes()
    else:
        keep({key: _NO_OBJECTION for key in rest if key not in stored or not stored[key].model})

    if output:
        kept = [question for question, key in zip(asked, keys, strict=True) if stored[key].kept]
        for question in kept:  # a stored benchmark's have only their digests
            carry_pictures(question.pictures or (), set(), partial(find_picture, database))
        _write(Path(output), kept)
        notes.append(f"Wrote {count(len(kept), 'question')} to {output}.")
    frame = pd.DataFrame(_row(benchmark, first[key], stored[key]) for key in dict.fromkeys(keys))
    if len(undecided := frame[frame.stage == "undecided"]):
        notes.append(
            f"{len(undecided):,} undecided, and not kept; run it again. The first: {undecided.reason.iloc[0]}"
        )
    return Outcome(frame if decisions else _by_dataset(frame), notes)


convert = public("convert", convert_and_report)


def _questions(
    db: Database,
    path: Location | None,
    benchmark: str | None,
    datasets: Names,
    columns: Mapping[str, str] | None,
    notes: list[str],
) -> tuple[str, list[Question]]:
    if path is None:
        benchmark = benchmark_of(db, benchmark)
        found = list(conversions.choice_questions(db, benchmark).values())
    else:
        benchmark = (benchmark or "").strip() or stem(Path(path).expanduser().resolve())
        every = read_questions(path, columns, note=notes.append)
        found = [question for question in every if question.choices]
        if len(found) < len(every):
            notes.append(f"Left out {count(len(every) - len(found), 'question')} with no choices.")
    if not found:
        raise LeaderboardError(
            f"{path or benchmark}: it has no multiple-choice questions with their text; give a file of them"
        )
    wanted = [datasets] if isinstance(datasets, str) else datasets
    check_names("dataset", wanted, (question.dataset for question in found))
    return benchmark, [question for question in found if not wanted or question.dataset in wanted]


def _by_model(
    asker: Asker,
    questions: dict[Key, Question],
    stored: dict[Key, Decision],
    threshold: int,
    max_tokens: int,
    progress: Progress,
) -> Iterator[dict[Key, Decision]]:
    """A batch at a time. The replies stored with earlier decisions are reused, so a new threshold is free."""
    model, keys = asker.backend.model, list(questions)
    steps = (step for each in stored.values() if each.model == model for step in each.steps)
    earlier = {str(step["prompt"]): step["text"] for step in steps}

    def report(done: int, asked: int) -> None:
        """The bar counts questions, so it steps back for those that go on to the second stage."""
        progress(f"Asking {model}{asker.status}", start + len(batch) - asked + done, len(keys))

    ask = partial(asker.ask_unless_known, max_tokens=max_tokens, known=earlier.get, progress=report)
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        decisions = Stages(model, threshold, ask).decide([questions[key] for key in batch])
        yield dict(zip(batch, decisions, strict=True))


def _row(benchmark: str, question: Question, decision: Decision) -> dict[str, Any]:
    return {
        "benchmark": benchmark,
        "dataset": question.dataset,
        "question_id": question.question_id,
        "question": question.text,
        **{name: getattr(decision, name) for name in ("kept", "stage", "confidence", "reason", "model")},
    }


def _by_dataset(decisions: pd.DataFrame) -> pd.DataFrame:
    dropped = ~decisions.kept
    counts = decisions[["benchmark", "dataset", "kept"]].assign(
        total=1,
        dropped_by_rules=dropped & (decisions.stage == "rules"),
        dropped_by_model=dropped & (decisions.stage == "confidence"),
        undecided=decisions.stage == "undecided",
    )
    totals = counts.groupby(["benchmark", "dataset"], as_index=False).sum()
    totals.insert(4, "percent", 100 * totals.kept / totals.total)
    return totals


def _write(path: Path, questions: Sequence[Question]) -> None:
    """A question file that `run` reads."""
    names = (
        "dataset",
        "question_id",
        "choices",
        "gold",
        "accepted",
        "variant",
        "tags",
        "examples",
        "pictures",
    )
    try:
        with path.open("x", encoding="utf-8") as file:
            for q in questions:
                row = {"question": q.text, **{name: getattr(q, name) for name in names if getattr(q, name)}}
                row |= {} if q.ranked else {"ranked": False}
                file.write(storable(json.dumps(row, ensure_ascii=False)) + "\n")
    except OSError as error:
        raise LeaderboardError(
            f"{path}: cannot write ({error.strerror}); the decisions are stored, so name another {option('output')}"
        ) from error
