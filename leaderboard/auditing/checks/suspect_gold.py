"""Gold answers that are probably wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, combinations

import numpy as np

from leaderboard.analysis.statistics import ratio
from leaderboard.auditing.excerpts import excerpt, marked
from leaderboard.auditing.findings import Finding, Result, Severity, Unchecked, quoted
from leaderboard.auditing.material import Asked, AuditedRun, Evidence
from leaderboard.auditing.question_parts import same_answer, skeleton
from leaderboard.text import count, normalise
from leaderboard.text.options import option_index
from leaderboard.text.similarity import is_near

AGREEMENT = 0.9  # of the strong models
FEWEST, PERSUASIVE, MOST = 3, 5, 10  # strong models
STRONG = 0.5  # the accuracy below which a model's agreement says more about it than about the gold
CLOSE = 0.75  # of the best model's accuracy


def check(evidence: Evidence) -> Result:
    wordings = [asked for asked in evidence.wordings if asked.answers]
    panels = _panels(evidence)
    offered, compared = any(asked.choices for asked in wordings), bool(wordings) and len(evidence.runs) > 1
    if not (offered or compared or panels):
        raise Unchecked("It needs gold answers with choices, or several runs to compare.")
    done = [
        *(["against their choices"] if offered else []),
        *(["between runs"] if compared else []),
        *(f"against {count(len(panel), 'strong model')} ({format})" for format, panel in panels.items()),
    ]
    lacking = (
        ""
        if panels
        else f" Agreement is not checked: it needs {FEWEST} models that score {STRONG:.0%} or more."
    )
    result, seen = Result(f"The gold answers {', '.join(done)}.{lacking}"), set()
    outvoted = (_outvoted(evidence, panel) for panel in panels.values())
    for finding in chain(_not_offered(wordings), _differing(wordings), *outvoted):
        assert finding.question is not None
        if finding.question.number not in seen:
            seen.add(finding.question.number)
            result.add(finding)
    return result


def _not_offered(wordings: list[Asked]) -> Iterator[Finding]:
    for asked in wordings:
        if not asked.choices or asked.is_open or any(gold in asked.choices for gold in asked.gold):
            continue
        gold = asked.gold[0]
        if any(
            len(each.strip("(). ")) < 3 and option_index(each, asked.choices) is not None
            for each in asked.gold
        ):
            continue  # it is a label
        shown = [excerpt("Question", asked.in_full, around=len(asked.in_full)), marked("Gold answer", gold)]
        if any(answer in asked.choices for answer in asked.answers):
            detail = f"The gold answer {quoted(gold)} differs from its choice in case or spacing."
            yield Finding("low", detail, asked, shown, response_id=asked.response_id)
        else:
            detail = f"The gold answer {quoted(gold)} is none of the choices."
            yield Finding("high", detail, asked, shown, response_id=asked.response_id)


def _differing(wordings: list[Asked]) -> Iterator[Finding]:
    forms = defaultdict(list)
    for asked in wordings:
        forms[asked.number].append(asked)
    for group in forms.values():
        for first, second in combinations(group, 2):
            if first.run and second.run and (severity := _conflict(first, second)):
                golds = {str(each.run.key): " / ".join(each.answers) for each in (first, second) if each.run}
                detail = ", but ".join(f"{quoted(gold)} for {run}" for run, gold in golds.items())
                shown = [
                    *(
                        excerpt(f"Question for {run}", each.in_full)
                        for run, each in zip(golds, (first, second), strict=True)
                    ),
                    *(marked("Its gold answer", gold) for gold in golds.values()),
                ]
                yield Finding(
                    severity, f"The gold answer is {detail}.", first, shown, response_id=second.response_id
                )


def _conflict(first: Asked, second: Asked) -> Severity | None:
    # A variant may change the question, and its answer with it.
    if first.answers == second.answers or first.run == second.run:
        return None
    if (
        first.variant != second.variant and first.stem != second.stem
    ) or first.has_only_labels != second.has_only_labels:
        return None
    if same_answer(first.answers, second.answers):
        return None
    if any(same_answer(a.answers, b.options) for a, b in ((first, second), (second, first))):
        return "high"  # one run's right answer is a wrong option in the other
    if same_answer(first.answers, second.answers, loosely=True):
        return None
    if first.options and is_near(normalise(first.answers[0]), normalise(second.answers[0])):
        return None  # the option was edited
    return "high" if first.is_open and second.is_open else "medium"


def _panels(evidence: Evidence) -> dict[str, list[AuditedRun]]:
    """For each format, the best run of each strong model."""
    if not evidence.runs:
        return {}
    scores, runs = evidence.scores, {run.id: run for run in evidence.runs}
    answered = scores.sums.n.sum(1)
    table = scores.runs.assign(answered=answered, accuracy=ratio(scores.sums.total.sum(1), answered))
    panels = {}
    for format, rows in table[table.run_id.isin(runs)].groupby("format"):
        rows = rows[rows.answered >= rows.answered.median() / 2]
        rows = rows[rows.accuracy >= max(STRONG, CLOSE * rows.accuracy.max())]
        best = (
            rows.sort_values("accuracy", ascending=False, kind="stable").drop_duplicates("model").head(MOST)
        )
        if len(best) >= FEWEST:
            panels[str(format)] = [runs[run_id] for run_id in best.run_id]
    return panels


def _outvoted(evidence: Evidence, panel: list[AuditedRun]) -> Iterator[Finding]:
    voters: Counter[int] = Counter()
    votes: defaultdict[tuple[int, str], list[tuple[str, str, int]]] = defaultdict(list)
    for run in evidence.ticking(panel, every=1):
        frame = run.stored.answers()
        voters.update(np.unique(frame.question_no).tolist())
        wrong = frame.assign(trials=frame.groupby("question_no").answer.transform("size")).dropna(
            subset="answer"
        )
        wrong = wrong.assign(
            form=wrong.answer.map({answer: skeleton(answer) for answer in wrong.answer.unique()})
        )
        # A model's vote is the answer that it gave in most of its trials.
        usual = wrong[2 * wrong.groupby(["question_no", "form"]).answer.transform("size") > wrong.trials]
        columns = usual.drop_duplicates("question_no")[["question_no", "form", "answer", "response_id"]]
        for number, form, answer, response_id in columns.to_numpy().tolist():
            votes[number, form].append((run.key.model, answer, response_id))
    for (number, form), cast in sorted(votes.items()):
        asked = evidence.questions.get(number)
        if (
            not (asked and form)
            or asked.generated
            or len(cast) < max(FEWEST, math.ceil(AGREEMENT * voters[number] - 1e-9))
        ):
            continue
        _, answer, response_id = cast[0]
        if same_answer([answer], asked.answers):
            continue  # the grader's fault, not the gold's
        gold = " / ".join(asked.answers)
        detail = f"{len(cast)} of {voters[number]} strong models answer {quoted(answer)}"
        shown = [
            excerpt("Question", asked.in_full, around=len(asked.in_full)),
            excerpt("Models that agree", "\n".join(model for model, _, _ in cast)),
            excerpt("Gold answer", gold),
            marked("Their answer", answer),
        ]
        detail += f"; the gold is {quoted(gold)}." if gold else ", which is marked wrong."
        yield Finding(
            "medium" if len(cast) >= PERSUASIVE else "low", detail, asked, shown, response_id=response_id
        )
