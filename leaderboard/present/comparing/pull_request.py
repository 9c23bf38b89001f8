"""The gate's decision as a comment on a pull request."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.browsing.answers import Answer
from leaderboard.actions.compare import Comparison
from leaderboard.analysis import paired
from leaderboard.analysis.gate import Gate
from leaderboard.names import shortened
from leaderboard.present import caveats, markdown, protocols, usage
from leaderboard.present.comparing.gate import calls_listed, details, reasons, verdict
from leaderboard.present.markdown import COMMENT_BYTES, table
from leaderboard.present.questions.listing import tally
from leaderboard.present.tables import Row, rows_of
from leaderboard.present.units import Units
from leaderboard.present.withholding import Unnamed
from leaderboard.text import count

Code = Callable[..., str]  # writes a user's text, in at most so many characters
_MOST_ROWS, _WIDTH = 25, 80
_RIGHT_OR_WRONG = {"1 of 1": "✓", "0 of 1": "✗"}


def summary(db: Database, found: Comparison, gate: Gate) -> str:
    secrets = Unnamed(db)
    short = shortened(names := list(map(secrets.text, found.names)), _WIDTH)
    found = replace(found, names=(short[names[0]], short[names[1]]))

    def code(text: str, width: int = _WIDTH) -> str:
        """Withheld first, as a path or a key that has been cut short is no longer recognised."""
        return markdown.code(secrets.text(text), len(text) if text in found.names else width)

    opening = [
        f"### {verdict(found, gate, code)}",
        "\n".join(f"- {reason}" for reason in reasons(found, gate, code)),
    ]
    if differing := protocols.sentences(found.differences, found.names, code, with_text=found.with_text):
        opening += [protocols.title(found.differences), "\n".join(f"- {each}" for each in differing)]
    scores = [" ".join(details(found, gate, code)), caveats.clusters(found.scope, code), _price(found, code)]
    failed, calls = found.failed_calls(db, _MOST_ROWS)
    datasets, (lost, questions) = _dataset_rows(found, gate, code), found.broken(db, _MOST_ROWS)
    for most in range(_MOST_ROWS, -1, -1):
        blocks = [*opening, *_failed_calls(failed, calls.head(most), code), *scores]
        blocks += [*_datasets(datasets, most), *_broken(found, lost, questions.head(most), code)]
        if len((text := "\n\n".join(filter(None, blocks))).encode()) <= COMMENT_BYTES:
            break
    return text


def _failed_calls(failed: int, calls: pd.DataFrame, code: Code) -> Iterator[str]:
    """A server's messages are left out, as they can name an account."""
    if failed:
        yield calls_listed(failed, len(calls))
    if len(calls):
        yield table(["Id", "Question"], [[_id(row, code), code(row.question, 160)] for row in rows_of(calls)])


def _id(question: Row, code: Code) -> str:
    return f"{code(question.dataset)} / {code(question.question_id, 40)}"


def _price(found: Comparison, code: Code) -> str:
    price = usage.price_of_lead(found.used, difference=0)
    return f"{code(found.names[0])} answers {price}." * bool(price)


def _dataset_rows(found: Comparison, gate: Gate, code: Code) -> list[list[str]]:
    """Those that failed come first, and then the worst."""
    rows = paired.by_dataset(found.scope.overall, [found.pair])
    rows = rows.assign(passed=~rows.dataset.isin([failure.dataset for failure in gate.failures]))

    def cells(row: Row) -> list[str]:
        units, note = Units.of(row), caveats.left_out_in_brief(row, "new", "old")
        return [
            "❌ " * (not row.passed) + code(row.dataset),
            units.number(row.accuracy_a),
            units.number(row.accuracy_b),
            units.apart.number(row.difference, sign=True),
            units.apart.interval(row, sign=True),
            f"{row.pairs:,}" + f" ({note})" * bool(note),
        ]

    return list(map(cells, rows_of(rows.sort_values(["passed", "difference"], kind="stable"))))


def _datasets(rows: list[list[str]], most: int) -> Iterator[str]:
    if len(rows) > 1:
        yield "#### By dataset"
        yield table(["Dataset", "New", "Old", "Difference", "95% interval", "Questions"], rows[:most])
        shown = f"These are the worst {most} of {len(rows):,} datasets. " * (len(rows) > most)
        yield f"{shown}The gate allows for the number of datasets; the intervals do not."


def _broken(found: Comparison, lost: int, questions: pd.DataFrame, code: Code) -> Iterator[str]:
    if not found.result.pairs:
        return
    yield "#### Questions that broke"
    shown = f" Here are {len(questions)} of those that got worse." * (lost > len(questions) > 0)
    yield f"{count(lost, 'question')} got worse, and {int(found.result.wins):,} got better.{shown}"
    if len(questions):
        new, old = (Units.within(found.scope, [row]) for row in found.pair)
        rows = [
            [
                _id(row, code),
                code(row.question, 160),
                code(row.gold),
                _answer(row.other, tally(row, "other_", new), code),
                _answer(row.answer, tally(row, units=old), code),
            ]
            for row in rows_of(questions)
        ]
        yield table(["Id", "Question", "Gold", "New answer", "Old answer"], rows)


def _answer(answer: Answer | None, score: str, code: Code) -> str:
    return f"{_RIGHT_OR_WRONG.get(score) or f'({score})'} {code(answer.text) if answer else ''}".strip()
