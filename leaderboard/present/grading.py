"""What a board says about its verdicts: how many are unsure, and which come from older rules."""

import shlex

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.unsure import Doubts, doubts
from leaderboard.errors import listed
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import code, offer
from leaderboard.present.urls import Urls
from leaderboard.records import RULES, RULES_VERSION
from leaderboard.text import count

_MOST_NAMED = 3
_ASK_A_JUDGE = "leaderboard grade --judge MODEL --only-unsure"


def notes(urls: Urls, scope: Scope, board: pd.DataFrame) -> Blocks:
    if older := _older_rules(scope, board):
        cure = None if urls.on_site else [" To grade them again, run ", code(older[1])]
        yield Note([older[0], cure], matters=True)
    if unsure := unsure_sentence(doubts(scope, board)):
        cure = [" To have a judge grade them, run ", code(_ASK_A_JUDGE)]
        listing = offer(" See them.", urls.questions(status="unsure"))
        yield Note([unsure, listing, None if urls.on_site else cure])


def unsure_sentence(found: Doubts) -> str | None:
    if not found.unsure:
        return None
    said = f"The rules are unsure of {found.unsure:,} of the {count(found.verdicts, 'verdict')} that count."
    if not found.places:
        return said + " Overturning them could not change the order." * found.has_rivals
    first = "including" if 1 in found.places else "but not"
    return f"{said} Overturning them could change the order of {len(found.places)} runs, {first} first place."


def _older_rules(scope: Scope, board: pd.DataFrame) -> tuple[str, str] | None:
    """The sentence, and the command that grades them again."""
    runs = _runs(scope, board)
    older = runs[runs.rules_version < RULES_VERSION]
    if older.empty:
        return None
    grader = scope.view.grader or older.grader.iloc[0]
    command = f"leaderboard grade --grader {RULES}" if grader == RULES else _ASK_A_JUDGE
    names = listed(list(dict.fromkeys(older.model)), _MOST_NAMED)
    said = f"Older rules graded {count(len(older), 'run')} ({names}), and today's may mark some answers differently."
    return said, f"{command} --benchmark {shlex.quote(scope.benchmark)}"


def _runs(scope: Scope, board: pd.DataFrame) -> pd.DataFrame:
    rows = scope.runs[scope.runs.run_id.isin(board.run_id)].parts
    return scope.scores.runs.loc[[part for row, parts in rows.items() for part in parts or [row]]]
