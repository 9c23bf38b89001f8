"""Verdicts that are wrong on their face."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.auditing.excerpts import Excerpt, excerpt, marked, quoted
from leaderboard.auditing.findings import Check, Finding, Result, Unchecked
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.records import NO_REASON, REVIEW, which_response
from leaderboard.text import count, normalise
from leaderboard.text.options import option_index, option_text

_FLAG = "doubtful verdict"
_WHICH = ("question_no", "variant", "trial", "attempt")
_SHOWN = (*_WHICH, "response", "choices", "gold", "grader", "correct", "reason")
_SCREENED = ("reply_key", "correct", "status", "grader", "length", "gold_length", "blank", "has_steps")
Reply = dict[str, Any]


def check(evidence: Evidence) -> Result:
    result, explained, graded = Result(), set(), []
    # By format, the replies found to be rightly marked wrong.
    sound: defaultdict[str, set[int]] = defaultdict(set)
    for place, run in enumerate(evidence.each_run()):
        frame = run.stored.frame(*_SCREENED).dropna(subset=["correct", "length"])
        frame = frame[(frame.grader != REVIEW) & (frame.status != "truncated")].astype({"correct": bool})
        graded.append(frame[["response_id", "reply_key", "correct"]].assign(run=np.int32(place)))
        # Only a blank response can be plainly wrong, and only a short one can equal the gold answer.
        short = frame.length <= 40 + 2 * frame.gold_length
        suspects = frame[np.where(frame.correct, frame.blank & ~frame.has_steps, short)]
        known = np.array([key in sound[run.key.format] for key in suspects.reply_key.tolist()], bool)
        fresh = suspects.response_id[suspects.correct | ~known].tolist()
        for reply in evidence.ticking(run.stored.rows(fresh, "reply_key", *_SHOWN)):
            if finding := _plain_error(evidence, run, reply):
                result.add(finding)
                explained.add(reply["reply_key"])
            elif not reply["correct"]:
                sound[run.key.format].add(reply["reply_key"])
    marks = pd.concat(graded, ignore_index=True)
    if marks.empty:
        raise Unchecked("No graded response has its text recorded.")
    for finding in _both_ways(evidence, marks[~marks.reply_key.isin(np.array(list(explained), np.uint64))]):
        result.add(finding)
    result.scope = f"{count(len(marks), 'graded response')} with a recorded text."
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
    gold = (excerpt if reply["correct"] else marked)("Gold answer", " / ".join(golds))
    shown = [marked("Response", text), gold, _reason("Reason", reply)]
    detail = f"{fault} by {reply['grader']}{f' ({which})' if which else ''}."
    asked = evidence.questions.get(reply["question_no"])
    return Finding("high", detail, asked, shown, [run], reply["response_id"], _FLAG)


def _equals(response: str, golds: list[str], choices: list[str]) -> bool:
    """Whether the response is a gold answer or its label, whatever its case, spacing and full stop."""
    for said in (response, response.strip().removesuffix(".")):
        if (index := option_index(said, choices)) is not None:
            return choices[index] in golds
    return bool(said) and normalise(said) in {normalise(gold).removesuffix(".") for gold in golds}


def _both_ways(evidence: Evidence, marks: pd.DataFrame) -> Iterator[Finding]:
    """Responses that one grader marked both right and wrong. `marks.run` is a place in `evidence.runs`."""
    torn = np.intersect1d(marks.reply_key[marks.correct], marks.reply_key[~marks.correct])
    marks = marks[marks.reply_key.isin(torn)]
    ids: defaultdict[AuditedRun, list[int]] = defaultdict(list)
    first: dict[tuple[int, bool], int] = {}
    runs: defaultdict[tuple[int, bool], list[AuditedRun]] = defaultdict(list)
    for response_id, key, correct, place in marks.itertuples(index=False):
        runs[key, correct].append(run := evidence.runs[place])
        if first.setdefault((key, correct), response_id) == response_id:
            ids[run].append(response_id)
    replies = {row["response_id"]: row for run in ids for row in run.stored.rows(ids[run], *_SHOWN)}
    for key in marks.reply_key[marks.correct].unique().tolist():
        yes, no = replies.get(first[key, True]), replies.get(first[key, False])
        if not (yes and no):
            continue  # removed meanwhile
        accepting, rejecting = runs[key, True], runs[key, False]
        detail = (
            f"The response {quoted(no['response'])} was marked right {_times(len(accepting))} "
            f"and wrong {_times(len(rejecting))} by {no['grader']}."
        )
        shown = [
            marked("Response", no["response"]),
            excerpt("Gold answer", " / ".join(option_text(gold, no["choices"]) for gold in no["gold"])),
            _reason(f"Right, for {accepting[0].key}", yes),
            _reason(f"Wrong, for {rejecting[0].key}", no),
        ]
        asked, both = evidence.questions.get(no["question_no"]), list(dict.fromkeys([*rejecting, *accepting]))
        yield Finding("medium", detail, asked, shown, both, no["response_id"], _FLAG)


def _reason(title: str, reply: Reply) -> Excerpt:
    return excerpt(title, reply["reason"] or NO_REASON)


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


CHECK = Check(check, "Judge errors", "Verdicts that are wrong on their face.", needs_runs=True)
