"""What a paired comparison leaves out, and what it was too small to see."""

from collections.abc import Callable
from typing import Any

from leaderboard.analysis.power import POWER, Reach
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import TIE
from leaderboard.errors import listed
from leaderboard.present.units import Units
from leaderboard.text import count

FATES = {"skip": "are left out", "wrong": "count as wrong"}


def left_out(pair: Any, a: str, b: str, unscored: str | None) -> str:
    """Of a row of `paired.overall`. Empty if both runs have scored all the same questions.

    `unscored` is the view's way to count unscored responses, where that is known.
    """
    names, sentences = {"a": a, "b": b}, []
    counts = {side: _unscored(pair, side) for side in names}
    if owners := [f"{names[side]} has {said}" for side, said in counts.items() if said]:
        fate = f"; unscored responses {FATES[unscored]}" if unscored else ""
        sentences.append(f"{', and '.join(owners)}{fate}.")
    for side, other in ("ab", "ba"):
        if missing := int(getattr(pair, f"missing_{side}")):
            sentences.append(
                f"{names[side]} lacks {count(missing, 'question')} that {names[other]} has scored."
            )
    return " ".join(sentences)


def left_out_in_brief(pair: Any, a: str, b: str) -> str:
    """For a table's cell: "A: 18 unscored, 2 missing"."""
    said = []
    for side, name in zip("ab", (a, b), strict=True):
        amounts = {kind: getattr(pair, f"{kind}_{side}") for kind in ("unscored", "missing")}
        if own := ", ".join(f"{amount:,.0f} {kind}" for kind, amount in amounts.items() if amount > 0):
            said.append(f"{name}: {own}")
    return "; ".join(said)


def _unscored(pair: Any, side: str) -> str:
    failed, unscored = (int(getattr(pair, f"{name}_{side}")) for name in ("failed", "unscored"))
    kinds = {"failed call": failed, "unjudged response": unscored - failed}
    return " and ".join(count(amount, kind) for kind, amount in kinds.items() if amount)


def clusters(scope: Scope, quote: Callable[[str], str] = str) -> str:
    """Which questions are not independent, and why. Empty if all are."""
    scores = scope.scores
    if not (found := {at: scores.clusters[at] for at in scope.counted if at in scores.clusters}):
        return ""
    questions = count(sum(len(each.of) for each in found.values()), "question")
    where = listed([quote(scores.datasets[at]) for at in found], 3)
    return (
        f"The {questions} of {where} form {count(sum(each.count for each in found.values()), 'cluster')}, by "
        f"{listed(list(map(quote, scores.clustered_by(found))))}. Intervals and tests take the cluster as their unit."
    )


def too_few(pair: Any, reach: Reach, margin: float = 0) -> str:
    """For an inconclusive row of `paired.overall`. The margin is in points of 100."""
    units, questions = Units.of(pair), count(int(pair.pairs), "shared question")
    if reach.detectable > 0:
        size = f"{units.points(reach.detectable)} points"
        said = (
            f"With {questions}, a true difference of about {size} would be detected {POWER:.0%} of the time."
        )
    else:
        said = f"With only {questions}, no difference could be detected reliably, however large."
    target = f"{abs(units.apart.value(reach.target)):.2g}" if reach.target < 1 else units.points(reach.target)
    if abs(pair.difference + margin) <= 100 * TIE:
        goal = f"detect {target} points" + " beyond the margin" * bool(margin)
    elif margin:
        goal = "tell the difference seen here from the margin"
    else:
        goal = f"detect the {target} points seen here"
    return f"{said} It would take about {_rounded_up(reach.questions_needed):,} questions to {goal}."


def _rounded_up(amount: int) -> int:
    """To two significant digits."""
    unit: int = 10 ** max(0, len(str(amount)) - 2)
    return -(-amount // unit) * unit
