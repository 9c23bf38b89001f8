"""The gate's decision, in sentences. `quote` is how a name from the user's data is written."""

from collections.abc import Callable

from leaderboard.actions.compare import Comparison
from leaderboard.analysis.gate import Failure, Gate
from leaderboard.present import caveats
from leaderboard.present.markup import Markup, bullets, caption, headline, join
from leaderboard.present.phrases import p_text
from leaderboard.present.units import Units
from leaderboard.text import count

Quote = Callable[[str], str]
_MOST_REASONS = 10


def decision(found: Comparison, gate: Gate) -> Markup:
    """The verdict, its reasons and the scores."""
    return join(
        [headline(verdict(found, gate)), bullets(reasons(found, gate)), *map(caption, details(found, gate))]
    )


def verdict(found: Comparison, gate: Gate, quote: Quote = str) -> str:
    new, old = map(quote, found.names)
    margin = f"{abs(Units.of(found.result).apart.value(gate.margin)):g}"
    beyond = f" by more than the margin of {margin} point{'s' * (margin != '1')}" * bool(gate.margin)
    if kinds := {failure.kind for failure in gate.failures}:
        datasets = [failure.dataset for failure in gate.failures if failure.kind == "score"]
        where = "" if None in datasets else f" on {count(len(datasets), 'dataset')}"
        faults = [f"is worse than {old}{where}{beyond}"] * ("score" in kinds)
        faults += ["has lost coverage" + f" against {old}" * (not faults)] * (kinds != {"score"})
        return f"Regression: {new} {', and '.join(faults)}."
    if gate.cleared:
        return f"No regression: overall, {new} is {'not worse' if beyond else 'better'} than {old}{beyond}."
    return f"Inconclusive: {new} is not shown to be worse than {old}{beyond}, but that is not ruled out."


def reasons(found: Comparison, gate: Gate, quote: Quote = str) -> list[str]:
    said = [_reason(found, failure, quote) for failure in gate.failures[:_MOST_REASONS]]
    more = len(gate.failures) - len(said)
    return said + [f"{count(more, 'more check')} of single datasets failed."] * bool(more)


def _reason(found: Comparison, failure: Failure, quote: Quote) -> str:
    (new, old), questions = map(quote, found.names), count(failure.questions, "question")
    where = "Overall" if failure.dataset is None else f"On {quote(failure.dataset)}"
    if failure.kind == "missing":
        lacking = round(failure.lost * failure.questions / 100)
        return f"{where}, {new} lacks {lacking:,} of the {questions} that {old} has scored."
    evidence = f"({p_text(failure.p_value)} on {questions})"
    if failure.kind == "coverage":
        return (
            f"{where}, the share of responses that are scored fell by {failure.lost:.1f} points {evidence}."
        )
    scope = found.scope if failure.dataset is None else found.scope.selecting(datasets=[failure.dataset])
    return f"{where}, the score is worse by {Units.within(scope, found.pair).points(failure.lost)} points {evidence}."


def details(found: Comparison, gate: Gate, quote: Quote = str) -> list[str]:
    """The scores, what they leave out, and what was too small to see."""
    (new, old), result, units = map(quote, found.names), found.result, Units.of(found.result)
    scores = f"{new} and {old} have no scored question in common."
    if result.pairs:
        own = f", on a scale {units.scale.words}" * bool(units.written)
        scores = (
            f"On {count(int(result.pairs), 'shared question')}, {new} scores {units.number(result.accuracy_a)} and "
            f"{old} {units.number(result.accuracy_b)}{own}: a difference of "
            f"{units.apart.number(result.difference, sign=True)} points "
            f"(95% interval {units.apart.interval(result, sign=True)})."
        )
    said = [scores, caveats.left_out(result, new, old, found.scope.view.unscored)]
    if found.reach and (result.low > -gate.margin or result.high < -gate.margin):
        said.append("The gate's test is more cautious than that interval.")
    if found.reach:
        said.append(caveats.too_few(result, found.reach, gate.margin))
    return list(filter(None, said))
