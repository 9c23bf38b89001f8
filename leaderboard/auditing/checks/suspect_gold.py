"""Gold answers that are probably wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain, combinations
from typing import NamedTuple

from leaderboard.analysis.statistics import ratio
from leaderboard.auditing.differences import same_answer
from leaderboard.auditing.excerpts import excerpt, marked, quoted
from leaderboard.auditing.findings import Check, Finding, Result, Severity
from leaderboard.auditing.material import Asked, AuditedRun, Evidence
from leaderboard.auditing.votes import AGREEMENT, FEWEST, Agreement, poll
from leaderboard.text import normalise
from leaderboard.text.options import label_set, option_index
from leaderboard.text.similarity import is_near

PERSUASIVE, MOST = 5, 10  # strong models: for a medium finding, and on a panel
STRONG = 0.5  # the accuracy below which a model's agreement says more about it than about the gold
CLOSE = 0.75  # a strong model has at least this share of the best model's accuracy
# A panel must be as unlikely to miss one question by chance as the weakest that is persuasive.
_CHANCE = (1 - STRONG) ** PERSUASIVE
_SHUFFLED = 0.2  # the share of a dataset's gold letters that must vary between runs
_NO_GOLD = "It needs each question's gold answer."
_ONLY_LETTERS = "It cannot compare bare letters where the runs seem to order the options differently."
_UNCLEAR = "The strong models missed some questions with replies that the rules cannot compare."
_NO_PANEL = f"It needs the answers of {PERSUASIVE} models that score {STRONG:.0%} or more, or of {FEWEST} better ones."


def check(evidence: Evidence) -> Result:
    names = [run.key for run in evidence.runs]
    texts = evidence.from_texts("gold answers", partial(_in_texts, evidence), names)
    polls = [poll(evidence, format, panel) for format, panel in _panels(evidence).items()]
    result, seen = Result(), set()
    has_gold = evidence.which_questions(texts.with_gold)
    comparable = has_gold & ~evidence.which_questions(texts.shuffled)
    voted_on = evidence.which_questions(chain.from_iterable(each.heard for each in polls))
    result.extent.add(has_gold[~has_gold], _NO_GOLD)
    result.extent.add(comparable[has_gold & ~comparable], _ONLY_LETTERS)
    unclear = evidence.which_questions(chain.from_iterable(each.unclear for each in polls)) & ~voted_on
    result.extent.add(voted_on[comparable & unclear], _UNCLEAR)
    result.extent.add(with_panel := voted_on[comparable & ~unclear], _NO_PANEL)
    if not with_panel.all():
        result.scope = "A gold answer that is none of its choices, or differs between runs, is still found."
    agreed = (each for one in polls for each in one.agreements if each.question.number not in texts.shuffled)
    for finding in chain(texts.faults, map(_outvoted, agreed)):
        if finding.number not in seen:
            seen.add(finding.number)
            result.add(finding)
    return result


class _InTexts(NamedTuple):
    with_gold: set[int]  # question numbers
    shuffled: set[int]  # those in which a letter stands for another option from run to run
    faults: list[Finding]


def _in_texts(evidence: Evidence) -> _InTexts:
    wordings = [asked for asked in evidence.wordings if asked.answers]
    datasets = _shuffled(wordings)
    shuffled = {
        n for n, asked in evidence.questions.items() if asked.has_only_labels and asked.dataset in datasets
    }
    comparable = [asked for asked in wordings if not (asked.has_only_labels and asked.dataset in datasets)]
    faults = [*_not_offered(wordings), *_differing(comparable)]
    return _InTexts({asked.number for asked in wordings}, shuffled, faults)


def _shuffled(wordings: list[Asked]) -> set[str]:
    """A wrong key changes a few letters. Shuffling changes half of them, or more."""
    letters = defaultdict(set)
    for asked in wordings:
        if asked.has_only_labels:
            letters[asked.dataset, asked.number].add(tuple(asked.gold))
    sizes = Counter(dataset for dataset, _ in letters)
    varying = Counter(dataset for (dataset, _), golds in letters.items() if len(golds) > 1)
    return {dataset for dataset, number in varying.items() if number >= max(3, _SHUFFLED * sizes[dataset])}


def _not_offered(wordings: list[Asked]) -> Iterator[Finding]:
    for asked in wordings:
        if not asked.choices or asked.is_open or any(gold in asked.choices for gold in asked.gold):
            continue
        gold = asked.gold[0]
        if label_set(gold, asked.choices):
            continue
        if all(option_index(each, asked.choices) is None for each in asked.gold):
            yield _unlisted(asked, "high", "is none of the choices")
        elif len(gold) > 2 and normalise(gold) in map(normalise, asked.choices):  # a shorter one is a label
            yield _unlisted(asked, "low", "differs from its choice in case or spacing")


def _unlisted(asked: Asked, severity: Severity, fault: str) -> Finding:
    gold = asked.gold[0]
    shown = [excerpt("Question", asked.in_full, around=len(asked.in_full)), marked("Gold answer", gold)]
    return Finding.about(asked, severity, f"The gold answer {quoted(gold)} {fault}.", *shown)


def _differing(wordings: list[Asked]) -> Iterator[Finding]:
    forms = defaultdict(list)
    for asked in wordings:
        forms[asked.number].append(asked)
    for first, second in chain.from_iterable(combinations(group, 2) for group in forms.values()):
        if first.run and second.run and (severity := _conflict(first, second)):
            sides = {first.run.key: first, second.run.key: second}
            golds = ", but ".join(f"{quoted(asked.gold_text)} for {run}" for run, asked in sides.items())
            shown = [excerpt(f"Question for {run}", asked.in_full) for run, asked in sides.items()]
            shown += [marked("Its gold answer", asked.gold_text) for asked in sides.values()]
            detail = f"The gold answer is {golds}."
            yield Finding(severity, detail, first, shown, response_id=second.response_id)


def _conflict(first: Asked, second: Asked) -> Severity | None:
    if first.answers == second.answers or first.run == second.run:
        return None
    if first.variant != second.variant and first.stem != second.stem:
        return None  # a variant may change the question, and its answer with it
    if first.has_only_labels != second.has_only_labels or same_answer(first.answers, second.answers):
        return None
    if any(same_answer(a.answers, b.options) for a, b in ((first, second), (second, first))):
        return "high"  # one run's right answer is a wrong option in the other
    if same_answer(first.answers, second.answers, loosely=True):
        return None
    if first.options and is_near(normalise(first.answers[0]), normalise(second.answers[0])):
        return None  # the option was edited
    return "high" if first.is_open and second.is_open else "medium"


def _panels(evidence: Evidence) -> dict[str, list[AuditedRun]]:
    """For each format, the best run of each strong model, if together they are unlikely to miss a question."""
    if not evidence.board:
        return {}
    scores, runs = evidence.board.scores, {run.id: run for run in evidence.runs}
    answered = scores.sums.n.sum(1)
    table = scores.runs.assign(answered=answered, accuracy=ratio(scores.sums.total.sum(1), answered))
    panels = {}
    for format, rows in table[table.run_id.isin(runs)].groupby("format"):
        rows = rows[rows.answered >= rows.answered.median() / 2]
        rows = rows[rows.accuracy >= max(STRONG, CLOSE * rows.accuracy.max())]
        rows = rows.sort_values("accuracy", ascending=False, kind="stable")
        best = rows.drop_duplicates("model").head(MOST)
        # The question in doubt does not count against them.
        misses = ((1 - best.accuracy) * best.answered - 1).clip(lower=0) / (best.answered - 1).clip(lower=1)
        if len(best) >= FEWEST and misses.prod() <= _CHANCE:
            panels[str(format)] = [runs[run_id] for run_id in best.run_id]
    return panels


def _outvoted(agreement: Agreement) -> Finding:
    asked, answer, cast, voters = agreement
    gold = asked.gold_text
    detail = f"{len(cast)} of {voters} strong models answer {quoted(answer)}"
    shown = [
        excerpt("Question", asked.in_full, around=len(asked.in_full)),
        excerpt("Models that agree", "\n".join(vote.model for vote in cast)),
        excerpt("Gold answer", gold),
        marked("Their answer", answer),
    ]
    detail += f"; the gold is {quoted(gold)}." if gold else ", which is marked wrong."
    severity: Severity = "medium" if len(cast) >= max(PERSUASIVE, AGREEMENT * voters) else "low"
    return Finding(severity, detail, asked, shown, response_id=cast[0].response_id)


CHECK = Check(check, "Suspect gold", "Gold answers that are probably wrong.", "question")
