"""Few-shot examples that give a question's answer away.

The measure, the longest common substring over the shorter length, follows Chowdhuri, Deshmukh and Koplow,
"No, GPT4 can't ace MIT" (2023). One edit in mid-question halves it, so near duplicates count too.
"""

import re
from collections import Counter
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.auditing.differences import Habits, change, content, same_options, skeleton, words
from leaderboard.auditing.excerpts import excerpt, side_by_side
from leaderboard.auditing.findings import (
    SEVERITIES,
    Check,
    Field,
    Finding,
    Result,
    Severity,
    Sightings,
    Table,
)
from leaderboard.auditing.material import Asked, AuditedRun, Evidence, Sent
from leaderboard.text import normalise
from leaderboard.text.options import option_text, split_options
from leaderboard.text.phrases import find_phrase
from leaderboard.text.prompts import is_dialogue, locate, prompt_text
from leaderboard.text.similarity import clipped, is_near, longest_common, overlap

LEAK = 0.9
_SETTING = 40  # characters in a row from which two questions count as parts of one problem
_WORKED = 40  # characters from which a gold answer is too long to recur by chance
_PART = re.compile(r"^(?:(?:problem|question|exercise) ?\d+\W{0,3})?(?:part \(?[a-h1-9]\b|\(?[a-h]\))")
_FINAL_LABEL = re.compile(r"(?:^|answer is:? )(\([A-Z]\)|[A-Z])\.?$")

_OVERLAP = Table(
    "overlap",
    "Overlap with the few-shot examples",
    "The longest stretch that a question shares with an example, as a share of the shorter text.",
    [Field("overlap", "Overlap"), Field("questions", "Questions")],
    threshold=LEAK,
)
_ACCURACY = Table(
    "accuracy",
    "Leaked against clean questions",
    "Accuracy, pooled over questions. A few leaked ones may simply be harder or easier.",
    [
        Field("run", "Run"),
        *(Field(key, key.title(), questions=f"{key}_questions") for key in ("leaked", "clean")),
    ],
)


class _Shot(NamedTuple):
    question: str
    solution: str
    stem: str
    options: list[str]
    answer: str  # the solution, or the text of the option that it names


class _Scan(NamedTuple):
    overlap: float
    finding: Finding | None


_NO_EXAMPLES = _Scan(np.nan, None)  # a prompt that plainly has none, which leaves nothing to examine
_LACKING = "It needs recorded examples, or a prompt in which they can be recognised."


def check(evidence: Evidence) -> Result:
    result, leaks = evidence.from_texts("leaks", partial(_leaks, evidence), evidence.no_other_examples)
    result.tables["accuracy"] = pd.DataFrame(
        [evidence.from_run(run, _accuracies, *ids) for run, *ids in leaks]
    )
    return result


def _leaks(evidence: Evidence) -> tuple[Result, list[tuple[AuditedRun, list[int], list[int]]]]:
    """The findings; and each run with a leak, with the ids of its leaked and of its clean responses."""
    result, sightings, greatest, leaks = Result(), Sightings(), pd.Series(dtype=float), []
    for run, every in evidence.scan(partial(_inspect, evidence)):
        is_inspected = every.is_inspected
        has_examples = is_inspected.copy()
        has_examples[is_inspected] = [scan is not _NO_EXAMPLES for scan in every.found[is_inspected]]
        counted = has_examples | (~is_inspected & (not run or run.id not in evidence.no_other_examples))
        result.extent.add(pd.Series(has_examples[counted], every.numbers[counted]), _LACKING, run)
        if not counted.all():
            result.scope = "Prompts that have no examples are not counted."
        if not has_examples.any():
            continue
        numbers, ids, scans = every.where(has_examples)
        sightings.add(run, (scan.finding for scan in scans if scan.finding))
        overlaps = pd.Series([scan.overlap for scan in scans], numbers.astype(int))
        greatest = pd.concat([greatest, overlaps]).groupby(level=0).max()
        leaked = np.array([bool(scan.finding and scan.finding.severity != "low") for scan in scans])
        if run and leaked.any():
            leaks.append((run, ids[leaked].tolist(), ids[~leaked].tolist()))
    result.tables["overlap"] = pd.DataFrame({"question_no": greatest.index, "overlap": greatest.to_numpy()})
    for finding in sightings.values():
        result.add(finding)
    return result, leaks


def _accuracies(run: AuditedRun, leaked: list[int], clean: list[int]) -> dict[str, Any]:
    frame = run.stored.frame("question_no", "ranked", "score")
    frame = frame.assign(leaked=frame.response_id.isin(leaked))[frame.response_id.isin(leaked + clean)]
    scored = frame[frame.ranked & frame.score.notna()]
    questions = scored.groupby("question_no").agg(correct=("score", "mean"), leaked=("leaked", "any"))
    row: dict[str, Any] = {"run_id": run.id, "run": str(run.key)}
    for name, part in (("leaked", questions[questions.leaked]), ("clean", questions[~questions.leaked])):
        row |= {name: 100 * part.correct.mean(), f"{name}_questions": len(part)}
    return row


def _inspect(evidence: Evidence, sent: Sent) -> _Scan | None:
    asked = sent.question
    examples = sent.examples or ([] if is_dialogue(sent.prompt) else sent.parts().examples)
    shots = [_shot(str(each.get("question") or ""), str(each.get("answer") or "")) for each in examples]
    shots = [shot for shot in shots if shot.stem]
    if not asked.stem:
        return None
    if not shots:
        return None if examples or _has_room(sent) else _NO_EXAMPLES
    habits = evidence.habits(asked.dataset)
    # Where many questions share a stem, such as "Which is true?", their options tell them apart.
    whole = bool(asked.options) and habits.is_stock(asked.stem) and all(shot.options for shot in shots)
    ours, *theirs = (
        clipped(normalise(" ".join([stem, *options])) if whole else stem)
        for stem, options in [(asked.stem, asked.options), *((shot.stem, shot.options) for shot in shots)]
    )
    judged = [
        (*verdict, number, shot)
        for number, (shot, text) in enumerate(zip(shots, theirs, strict=True), 1)
        if (verdict := _judge(asked, shot, ours, text, habits))
    ]
    if not judged:
        return _Scan(overlap(ours, theirs), None)
    severity, fault, number, shot = min(judged, key=lambda each: SEVERITIES.index(each[0]))
    solution = shot.solution if shot.answer == shot.solution else f"{shot.solution} ({shot.answer})"
    question = asked.in_full if shot.options else asked.text
    excerpts = (
        *side_by_side("Question", question, f"Example {number}", shot.question),
        excerpt("The example's solution", solution, [find_phrase(solution, a) for a in asked.answers[:1]]),
        excerpt("Gold answer", asked.gold_text),
    )
    finding = Finding.about(asked, severity, fault, *excerpts, flag="leaked question")
    return _Scan(overlap(ours, theirs), finding)


def _has_room(sent: Sent) -> bool:
    """Whether enough precedes the question to hold a copy of it, in a layout that was not recognised."""
    return not 0 <= locate(prompt_text(sent.prompt), sent.question.text) < len(sent.question.stem)


@lru_cache(maxsize=256)
def _shot(question: str, solution: str) -> _Shot:
    stem, options = split_options(question)
    label = _FINAL_LABEL.search(solution.strip()[-30:]) if options else None
    answer = option_text(label[1], options) if label else solution
    return _Shot(question, solution, normalise(stem), options, answer)


def _judge(asked: Asked, shot: _Shot, ours: str, theirs: str, habits: Habits) -> tuple[Severity, str] | None:
    shorter = min(len(ours), len(theirs))
    common = len(longest_common(ours, theirs, beat=int(LEAK * shorter) - 1)) / shorter
    given = next((answer for answer in asked.answers if _holds(shot.answer, answer)), None)
    telling = given is not None and not asked.has_only_labels and habits.is_telling(given)
    if common < LEAK and not is_near(ours, theirs):
        if telling and _are_siblings(habits.own(ours), habits.own(theirs)):
            fault = "An example is another part of the same problem, and its solution holds the gold answer."
            return "medium" if shot.options else "high", fault
        if given and telling and (len(given) >= _WORKED or (_PART.match(ours) and _PART.match(theirs))):
            return "medium", "An example's solution holds the gold answer."
        return None

    holds = ", and its solution holds the gold answer" if given else ""
    if skeleton(asked.stem) == skeleton(shot.stem):
        if not asked.options or same_options(asked.options, shot.options):
            return "high", f"An example is the question itself{holds}."
        if habits.is_stock(asked.stem) and not telling:
            return "low", "An example has the same stock wording as the question."
        if given or not shot.options:
            return "high", f"An example has the question's stem{holds}."
        return "medium", "An example has the question's stem, with other choices and another answer."

    likeness = f"shares {common:.0%} of its text with" if common >= LEAK else "is a near duplicate of"
    own, other = habits.own(ours), habits.own(theirs)
    if not _are_alike(own, other):
        if common < LEAK:
            return None
        return "low", f"An example {likeness} the question, but only in wording that many questions have."
    templated = len(words(own)) < len(words(ours)) / 2
    slight = common == 1 or not asked.answers or change(ours, theirs) != "meaning"
    # Any one of these may be chance. Two together are a leak.
    if sum([telling, slight, not templated]) >= 2:
        return "high", f"An example {likeness} the question{holds}."
    # Questions made from one template, or with the same few options, are alike by design.
    stock_options = asked.options and not any(map(habits.is_telling, asked.options))
    if not telling and (templated or stock_options):
        return "low", f"An example {likeness} the question, but both follow a pattern that many have."
    return "medium", f"An example {likeness} the question{holds or ', with another answer'}."


def _holds(solution: str, answer: str) -> bool:
    if find_phrase(solution, answer.strip().rstrip(".")):
        return True
    if len(answer) < _WORKED:
        return False
    ours, theirs = clipped(normalise(answer)), clipped(normalise(solution))
    return bool(longest_common(ours, theirs, beat=int(LEAK * len(ours))))


def _are_alike(own: str, other: str) -> bool:
    """Whether two texts, without their dataset's template, still say the same."""
    if own and own == other:
        return True
    if min(len(content(own)), len(content(other))) < 3:
        return False
    return is_near(own, other) or overlap(own, [other]) >= LEAK or _shared_words(own, other) >= 0.8


def _are_siblings(own: str, other: str) -> bool:
    """Whether they are parts of one problem. Only words count, as any two sums share most digits and signs."""
    if longest_common(own, other, beat=_SETTING - 1):
        return True
    ours, theirs = (" ".join(filter(str.isalpha, content(text))) for text in (own, other))
    return min(len(ours.split()), len(theirs.split())) >= 5 and _shared_words(ours, theirs) >= 0.5


def _shared_words(first: str, second: str) -> float:
    ours, theirs = Counter(content(first)), Counter(content(second))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


CHECK = Check(
    check,
    "Few-shot leaks",
    "Examples that repeat the question or hold its answer.",
    "prompt",
    [_OVERLAP, _ACCURACY],
)
