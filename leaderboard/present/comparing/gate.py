"""The gate's decision, in sentences. `quote` is how a name from the user's data is written."""

from collections.abc import Callable

from leaderboard.actions import Database
from leaderboard.actions.compare import Comparison
from leaderboard.analysis.gate import Failure, Gate
from leaderboard.analysis.statistics import TIE
from leaderboard.analysis.unsure import Stake, between
from leaderboard.present import caveats, grading, protocols
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import bullets, caption, heading, headline, join
from leaderboard.present.phrases import p_text
from leaderboard.present.tables import Column, Table
from leaderboard.present.units import Units
from leaderboard.present.withholding import Secrets
from leaderboard.text import count, preview

Quote = Callable[[str], str]
_MOST_REASONS = 10
_MOST_CALLS = 10


def decision(db: Database, found: Comparison, gate: Gate) -> Blocks:
    """The verdict and its reasons, the new run's failed calls, and the scores."""
    yield join([headline(verdict(found, gate)), bullets(reasons(found, gate))])
    yield protocols.between(found.differences, found.names, with_text=found.with_text)
    failed, calls = found.failed_calls(db, _MOST_CALLS)
    if failed:
        secrets = Secrets(db.path)  # a job's log is often public
        columns = [
            Column("dataset"),
            Column("question_id", "Id"),
            Column("question", text=lambda row: preview(row.question, 60)),
            Column("error", text=lambda row: preview(secrets.text(row.error), 100)),
        ]
        yield heading(calls_listed(failed, len(calls)))
        yield Table("failed_calls", calls, columns) if len(calls) else None
    yield join(map(caption, details(found, gate)))


def calls_listed(failed: int, shown: int) -> str:
    """The sentence before a list of the questions on which a call failed."""
    return f"Calls failed on {count(failed, 'question')}." + f" Here are the first {shown}." * (
        failed > shown > 0
    )


def verdict(found: Comparison, gate: Gate, quote: Quote = str) -> str:
    """Its first word is Passed or Failed. Failed calls come next, as they can cause all the rest."""
    new, old = map(quote, found.names)
    word, finding = "Passed" if gate.passed else "Failed", _finding(found, gate, old)
    finding += ", but the two were not asked and scored alike" * found.differences.are_known
    doubt = f" {grading.PROVISIONAL}" * _stake(found, gate, quote)[2].is_within_reach
    if calls := int(found.result.failed_a):
        return f"{word}: {new} has {count(calls, 'failed call')}. It {finding}.{doubt}"
    return f"{word}: {new} {finding}.{doubt}"


def _stake(found: Comparison, gate: Gate, quote: Quote) -> tuple[str, str, Stake]:
    """The run that is ahead once the margin is allowed for, the other, and what the distance rests on."""
    (new, old), (a, b) = map(quote, found.names), found.pair
    lead = found.result.difference + gate.margin
    if lead < 0:
        return old, new, between(found.scope, (b, a), -lead)
    return new, old, between(found.scope, (a, b), lead)


def _finding(found: Comparison, gate: Gate, old: str) -> str:
    """What is known of the new run, as the rest of a sentence about it."""
    result, beyond = found.result, f" by more than {_margin(found, gate)}" * bool(gate.margin)
    if kinds := {failure.kind for failure in gate.failures}:
        datasets = [failure.dataset for failure in gate.failures if failure.kind == "score"]
        where = "" if None in datasets else f" on {count(len(datasets), 'dataset')}"
        faults = [f"has lost coverage against {old}"] * (kinds != {"score"})
        faults += [f"is worse than {old}{where}{beyond}"] * ("score" in kinds)
        return ", and ".join(faults)
    if gate.cleared:
        return f"is {'not worse' if beyond else 'better'} than {old} overall{beyond}"
    if gate.needs_proof:
        return f"may be worse than {old}{beyond}"
    if not result.wins and not result.losses:
        return f"scores the same as {old} on every shared question"
    if result.difference > -100 * TIE:
        return f"scores no worse than {old}"
    drop = Units.of(result).points(result.difference)
    return f"scores {drop} points worse than {old}, but is not shown to be truly worse{beyond}"


def _margin(found: Comparison, gate: Gate) -> str:
    margin = f"{abs(Units.of(found.result).apart.value(gate.margin)):g}"
    return f"the margin of {margin} point{'s' * (margin != '1')}"


def reasons(found: Comparison, gate: Gate, quote: Quote = str) -> list[str]:
    """Why the gate failed. There are none if it passed."""
    if not gate.passed and not gate.failures:
        questions = count(int(found.result.pairs), "shared question")
        if gate.margin:
            return [f"On {questions}, a drop beyond {_margin(found, gate)} is not ruled out."]
        return [f"On {questions}, a drop is not ruled out. With no `--margin`, only a better run can pass."]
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
    said = [scores, caveats.left_out(result, new, old, found.scope.scores.unscored)]
    ahead, behind, stake = _stake(found, gate, quote)
    if result.pairs and stake.accepted + stake.rejected > TIE:
        said.append(
            f"The rules are unsure of some verdicts. {grading.what_it_takes('result', ahead, behind, stake)}"
        )
    if found.reach and (result.low > -gate.margin or result.high < -gate.margin):
        said.append("The gate's test is more cautious than that interval.")
    if found.reach:
        said.append(caveats.too_few(result, found.reach, gate.margin))
    if gate.passed and not gate.cleared and result.difference < -gate.margin - 100 * TIE:
        said.append("To fail a run unless such a drop is ruled out, use `--fail-on unproven`.")
    return list(filter(None, said))
