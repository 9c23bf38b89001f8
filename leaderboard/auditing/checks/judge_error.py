"""Verdicts that are wrong on their face."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaderboard.analysis.phrases import NO_REASON, which_response
from leaderboard.auditing.excerpts import Excerpt, excerpt, marked
from leaderboard.auditing.findings import NO_RUNS, Finding, Result, Unchecked, quoted
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.text import count, normalise
from leaderboard.text.options import option_index, option_label, option_text

_FLAG = "doubtful verdict"
Reply = dict[str, Any]


class _Marks(NamedTuple):
    """One run's responses that were marked one way."""

    keys: NDArray[np.uint64]
    ids: NDArray[np.int64]


def check(evidence: Evidence) -> Result:
    if not evidence.runs:
        raise Unchecked(NO_RUNS)
    result, explained = Result(), set()
    right: dict[AuditedRun, _Marks] = {}
    wrong: dict[AuditedRun, _Marks] = {}
    for run in evidence.each_run():
        frame = run.stored.verdict_keys()
        for marks, part in ((right, frame[frame.correct]), (wrong, frame[~frame.correct])):
            marks[run] = _Marks(part.key.to_numpy(np.uint64), part.response_id.to_numpy(np.int64))
        suspects = frame[frame.suspect]
        key_of = dict(zip(suspects.response_id.tolist(), suspects.key.tolist(), strict=True))
        for reply in run.stored.replies(list(key_of)):
            if finding := _plain_error(evidence, run, reply):
                result.add(finding)
                explained.add(key_of[reply["response_id"]])
    scored = sum(len(marks.keys) for marks in (*right.values(), *wrong.values()))
    if not scored:
        raise Unchecked("No graded response has its text recorded.")
    for finding in _both_ways(evidence, right, wrong, explained):
        result.add(finding)
    result.scope = f"{count(scored, 'graded response')} with a recorded text."
    return result


def _plain_error(evidence: Evidence, run: AuditedRun, reply: Reply) -> Finding | None:
    text, choices = reply["response"], reply["choices"] or []
    golds = [option_text(gold, choices) for gold in reply["gold"] if gold.strip()]
    if reply["correct"]:
        if not golds and reply["gold"]:
            return None  # nothing was the right answer
        fault = "An empty response was marked right"
    elif _equals(text, golds, choices if run.key.format == "mcq" else []):
        fault = f"The response {quoted(text)} equals the gold answer, but was marked wrong"
    else:
        return None
    which = which_response(reply["variant"], reply["trial"], reply["attempt"])
    shown = [
        marked("Response", text),
        (excerpt if reply["correct"] else marked)("Gold answer", " / ".join(golds)),
    ]
    detail = f"{fault} by {reply['grader']}{f' ({which})' if which else ''}."
    asked = evidence.questions.get(reply["question_no"])
    return Finding(
        "high", detail, asked, [*shown, _reason("Reason", reply)], [run], reply["response_id"], _FLAG
    )


def _equals(response: str, golds: list[str], choices: list[str]) -> bool:
    """Whether the response is a gold answer or its label, whatever its case, spacing and full stop."""
    said = response.strip().removesuffix(".")
    labels = [option_label(index) for index in range(len(choices))]
    if said.strip("()") in labels:
        return choices[labels.index(said.strip("()"))] in golds
    if said in choices:  # options may differ by case alone
        return said in golds
    indexes = [index for gold in golds if (index := option_index(gold, choices)) is not None]
    forms = [
        *golds,
        *(form.format(labels[i], choices[i]) for i in indexes for form in ("{}. {}", "{}) {}", "({}) {}")),
    ]
    return bool(said) and normalise(said) in {normalise(form).removesuffix(".") for form in forms}


def _both_ways(
    evidence: Evidence, right: dict[AuditedRun, _Marks], wrong: dict[AuditedRun, _Marks], explained: set[int]
) -> Iterator[Finding]:
    accepted = np.concatenate([marks.keys for marks in right.values()])
    accepted.sort()
    torn = np.unique(np.concatenate([marks.keys[_among(marks.keys, accepted)] for marks in wrong.values()]))
    torn = np.setdiff1d(torn, np.array(list(explained), np.uint64))
    sides = [_sides(evidence, marks, torn) for marks in (right, wrong)]
    for key, (yes, accepting) in sides[0].items():
        if key not in sides[1]:
            continue  # removed meanwhile
        no, rejecting = sides[1][key]
        detail = (
            f"The response {quoted(no['response'])} was marked right {_times(len(accepting))} "
            f"and wrong {_times(len(rejecting))} by {no['grader']}."
        )
        shown = [
            marked("Response", no["response"]),
            excerpt("Gold answer", " / ".join(option_text(gold, no["choices"] or []) for gold in no["gold"])),
            _reason(f"Right, for {accepting[0].key}", yes),
            _reason(f"Wrong, for {rejecting[0].key}", no),
        ]
        runs = list(dict.fromkeys([*rejecting, *accepting]))
        yield Finding(
            "medium", detail, evidence.questions.get(no["question_no"]), shown, runs, no["response_id"], _FLAG
        )


def _sides(
    evidence: Evidence, marks: dict[AuditedRun, _Marks], torn: NDArray[np.uint64]
) -> dict[int, tuple[Reply, list[AuditedRun]]]:
    """For each of these keys, its first response, and the run of every response."""
    runs: defaultdict[int, list[AuditedRun]] = defaultdict(list)
    found = {}
    for run in evidence.each_run():
        keys, ids = (values[_among(marks[run].keys, torn)].tolist() for values in marks[run])
        first = {}
        for key, response_id in zip(keys, ids, strict=True):
            if key not in runs:
                first[response_id] = key
            runs[key].append(run)
        for reply in run.stored.replies(list(first)):
            key = first[reply["response_id"]]
            found[key] = (reply, runs[key])
    return found


def _among(keys: NDArray[np.uint64], ordered: NDArray[np.uint64]) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return np.asarray(ordered[np.minimum(np.searchsorted(ordered, keys), len(ordered) - 1)] == keys)


def _reason(title: str, reply: Reply) -> Excerpt:
    return excerpt(title, reply["reason"] or NO_REASON)


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")
