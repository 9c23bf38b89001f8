"""What a result says about its verdicts: how far it rests on unsure ones, and which come from older rules."""

import shlex

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import TIE
from leaderboard.analysis.unsure import (
    ACCEPTANCES_OVERTURNED,
    REJECTIONS_OVERTURNED,
    Doubts,
    Stake,
    doubts,
    gap_range,
)
from leaderboard.errors import listed
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import Part, code, offer
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.records import RULES, RULES_VERSION
from leaderboard.text import count

PROVISIONAL = "This result is provisional: unsure verdicts could well change it."
_MOST_NAMED = 3
_SLIGHT = 0.1  # points; a narrower range would not show
_ASK_A_JUDGE = "leaderboard grade --judge MODEL --only-unsure --primary"


def notes(urls: Urls, scope: Scope, board: pd.DataFrame) -> Blocks:
    if older := _older_rules(scope, board):
        cure = urls.to_do(" To grade them again, run ", code(older[1]))
        yield Note([older[0], cure], matters=True)
    found = doubts(scope, board)
    if unsure := unsure_sentence(found):
        yield Note([unsure, *_cures(urls, urls.questions(status="unsure"))], matters=bool(provisional(found)))


def unsure_sentence(found: Doubts) -> str | None:
    if not found.unsure:
        return None
    said = f"The rules are unsure of {found.unsure:,} of the {count(found.verdicts, 'verdict')} that count."
    touched = [(a, b, stake) for a, b, stake in found.leads if stake.accepted + stake.rejected]
    return " ".join(
        [said, *(what_it_takes("lead", a, b, stake) for a, b, stake in touched or found.leads[:1])]
    )


def provisional(found: Doubts) -> str:
    """The headline's warning, where unsure verdicts could well change who leads."""
    return PROVISIONAL * any(stake.is_within_reach for *_, stake in found.leads)


def what_it_takes(result: str, ahead: str, behind: str, stake: Stake) -> str:
    """How many unsure verdicts must be overturned to undo a result, beside how many people overturned."""
    distance, accepted, rejected = stake
    if accepted + rejected < max(distance - TIE, TIE):
        shrinks = f", though they could take {(accepted + rejected) / max(distance, TIE):.0%} off it"
        return f"The {result} holds however they are settled{shrinks * (result == 'lead')}."
    if distance <= TIE:
        return f"Any of them could decide between {ahead} and {behind}."
    if distance <= rejected + TIE:
        needed, kind = f"{distance / rejected:.0%} of {behind}'s unsure rejections are right", "rejections"
    elif distance <= accepted + TIE:
        needed, kind = f"{distance / accepted:.0%} of {ahead}'s unsure acceptances are wrong", "acceptances"
    else:
        share = distance / (accepted + rejected)
        needed, kind = f"{share:.0%} of the unsure verdicts that favour {ahead} are overturned", "rejections"
    return f"The {result} holds unless {needed}. {_by_people(kind)}"


def gap_range_sentence(scope: Scope, gaps: pd.DataFrame) -> str:
    """The range of the mean gap, for as long as unsure verdicts on the open answers make one."""
    low, high = gap_range(scope, gaps)
    if high - low < _SLIGHT:
        return ""
    ends = " and ".join(Units.of(gaps).apart.number(end) for end in (low, high))
    return f" Until the unsure verdicts are settled, the gap may be anywhere between {ends} points."


def gap_note(urls: Urls) -> Note:
    said = f"Unsure rejections of open answers inflate the gap. {_by_people('rejections')} The range allows for that."
    return Note([said, *_cures(urls, urls.to("questions", format="open", status="unsure"))], matters=True)


def _by_people(kind: str) -> str:
    least, most = REJECTIONS_OVERTURNED if kind == "rejections" else ACCEPTANCES_OVERTURNED
    return f"On labelled open answers, people overturned {least:.0%} to {most:.0%} of unsure {kind}."


def _cures(urls: Urls, listing: str | None) -> list[Part]:
    cure = urls.to_do(" To have a judge grade them, run ", code(_on(urls.view.benchmark, _ASK_A_JUDGE)))
    return [offer(" See them.", listing), cure]


def _older_rules(scope: Scope, board: pd.DataFrame) -> tuple[str, str] | None:
    """The sentence, and the command that grades them again."""
    runs = scope.stored_runs(*board.run_id)
    older = runs[runs.rules_version < RULES_VERSION]
    if older.empty:
        return None
    grader = scope.view.grader or older.grader.iloc[0]
    command = f"leaderboard grade --grader {RULES}" if grader == RULES else _ASK_A_JUDGE
    names = listed(list(dict.fromkeys(older.model)), _MOST_NAMED)
    said = f"Older rules graded {count(len(older), 'run')} ({names}), and today's may mark some answers differently."
    return said, _on(scope.benchmark, command)


def _on(benchmark: str | None, command: str) -> str:
    return f"{command} --benchmark {shlex.quote(str(benchmark))}"
