"""Find the multiple-choice questions that can be asked without their choices."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leaderboard.actions.selection import benchmark_of
from leaderboard.errors import LeaderboardError, check_keywords, check_names
from leaderboard.formats.files.opening import stem
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.models.backend import Backend, Reply, Request, Where, ask, open_backend, user
from leaderboard.models.conversion.rules import needs_choices
from leaderboard.models.conversion.stages import Stages
from leaderboard.models.journal import Journal
from leaderboard.paths import Location
from leaderboard.records import Question
from leaderboard.store import conversions
from leaderboard.store.conversions import Decision, Key, key_of
from leaderboard.store.database import Database
from leaderboard.text import count, storable
from leaderboard.view import Names

Progress = Callable[[str, int, int | None], None]

_BATCH = 1000
_NO_OBJECTION = Decision(True, "rules", "No rule objects, and no model was asked.")


def convert(
    questions: Location | None = None,
    *,
    db: Location | None = None,
    benchmark: str | None = None,
    dataset: Names = None,
    model: str | None = None,
    threshold: int | None = None,
    max_tokens: int = 1024,
    decisions: bool = False,
    output: Location | None = None,
    columns: Mapping[str, str] | None = None,
    journal: Location | None = None,
    progress: Progress | None = None,
    **where: Unpack[Where],
) -> pd.DataFrame:
    """Kept against total for each dataset; with `decisions`, one row for each question.

    The questions are a file's, else a stored benchmark's. Without `model` the rules work alone, and a model's
    earlier decisions stand. `where` says where the model is, as for `run`.
    """
    check_keywords(where, Where)
    if not model and (threshold is not None or where.get("local") or where.get("base_url")):
        raise LeaderboardError("these options are for the model's two stages: name it with --model")
    threshold = 5 if threshold is None else threshold
    if not 1 <= threshold <= 10 or max_tokens < 1:
        raise LeaderboardError("--threshold must be from 1 to 10, and --max-tokens 1 or more")
    if output and (Path(output).suffix != ".jsonl" or Path(output).exists()):
        raise LeaderboardError(f"--output {output}: name a new file that ends in .jsonl")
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
        backend = open_backend(model, **where)
        log = (
            Journal(Path(journal)) if journal else Journal.beside(database.path, "convert", benchmark, model)
        )
        asker = _Asker(backend, log, max_tokens, stored, progress or (lambda *_: None))
        for decided in asker.decide(rest, threshold):
            keep(decided)
        if not journal:
            log.discard()
    else:
        keep({key: _NO_OBJECTION for key in rest if key not in stored or not stored[key].model})

    if output:
        kept = [question for question, key in zip(asked, keys, strict=True) if stored[key].kept]
        _write(Path(output), kept)
        notes.append(f"Wrote {count(len(kept), 'question')} to {output}.")
    frame = pd.DataFrame(_row(benchmark, first[key], stored[key]) for key in dict.fromkeys(keys))
    if len(undecided := frame[frame.stage == "undecided"]):
        notes.append(
            f"{len(undecided):,} undecided, and not kept; run it again. The first: {undecided.reason.iloc[0]}"
        )
    frame = frame if decisions else _by_dataset(frame)
    frame.attrs["notes"] = list(dict.fromkeys(notes))
    return frame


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
        found = conversions.choice_questions(db, benchmark)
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


class _Asker:
    """Replies stored with earlier decisions are used again, so another threshold costs no calls."""

    def __init__(
        self,
        backend: Backend,
        journal: Journal,
        max_tokens: int,
        stored: dict[Key, Decision],
        progress: Progress,
    ) -> None:
        self.backend, self.journal, self.max_tokens, self.progress = backend, journal, max_tokens, progress
        steps = (step for each in stored.values() if each.model == backend.model for step in each.steps)
        self.earlier = {str(step["prompt"]): Reply(step["text"], {}) for step in steps}
        self.done = self.expected = 0

    def decide(self, questions: dict[Key, Question], threshold: int) -> Iterator[dict[Key, Decision]]:
        stages, keys = Stages(self.backend.model, threshold, self._ask), list(questions)
        for start in range(0, len(keys), _BATCH):
            batch = keys[start : start + _BATCH]
            self.expected = len(keys) - start - len(batch)
            yield dict(zip(batch, stages.decide([questions[key] for key in batch]), strict=True))

    def _ask(self, prompts: list[str]) -> list[Reply]:
        def report(done: int, total: int) -> None:
            self.progress(f"Asking {self.backend.model}", self.done + done, self.done + total + self.expected)

        new = [prompt for prompt in prompts if prompt not in self.earlier]
        requests = [Request([user(prompt)], self.max_tokens) for prompt in new]
        replies = dict(zip(new, ask(self.backend, requests, self.journal, report), strict=True))
        self.done += len(replies)
        return [replies.get(prompt) or self.earlier[prompt] for prompt in prompts]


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
    names = ("dataset", "question_id", "choices", "gold", "accepted", "variant", "tags", "examples")
    try:
        with path.open("x", encoding="utf-8") as file:
            for q in questions:
                row = {"question": q.text, **{name: getattr(q, name) for name in names if getattr(q, name)}}
                row |= {} if q.ranked else {"ranked": False}
                file.write(storable(json.dumps(row, ensure_ascii=False)) + "\n")
    except OSError as error:
        raise LeaderboardError(
            f"{path}: cannot write ({error.strerror}); the decisions are stored, so name another --output"
        ) from error
