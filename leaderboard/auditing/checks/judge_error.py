"""Verdicts that are wrong on their face."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.auditing.excerpts import Excerpt, excerpt, marked, quoted
from leaderboard.auditing.findings import Check, Finding, Result
from leaderboard.auditing.material import AuditedRun, Evidence
from leaderboard.records import NO_REASON, which_response
from leaderboard.text import normalise
from leaderboard.text.options import option_index, option_text

_FLAG = "doubtful verdict"
_UNTESTED = (
    "The rules accept what equals the gold answer and never vary, so only a review can test their verdicts."
)
_LACKING = "It needs the reply, a gold answer, and a verdict of right or wrong."
_WHICH = ("question_no", "variant", "trial", "attempt")
_SHOWN = (*_WHICH, "question", "response", "choices", "gold", "grader", "correct", "reason")
_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:what|which|who) (?:are|were)\b|\b(?:name|list) (?:all|both|two|three)\b"
)
Reply = dict[str, Any]


class _Texts(NamedTuple):
    """What no verdict changes, for each response whose text is recorded."""

    ids: np.ndarray
    keys: np.ndarray  # equal for the same reply to the same question
    blank: np.ndarray
    short: np.ndarray
    has_gold: np.ndarray


class _Marks(NamedTuple):
    """A run's graded responses."""

    ids: np.ndarray
    keys: np.ndarray  # equal for the same reply to the same question, under one grader
    correct: np.ndarray
    by_rules: pd.Series  # False for each of their verdicts, by question number
    tested: pd.Series  # whether each other verdict could be tested, by question number
    errors: list[tuple[int, int, Finding]]  # each with its question's number and its key


def check(evidence: Evidence) -> Result:
    result, screen = Result(), _Screen(evidence)
    graded: list[_Marks] = [evidence.from_run(run, screen.marks) for run in evidence.each_run()]
    for run, marks in zip(evidence.runs, graded, strict=True):
        result.extent.add(marks.by_rules, _UNTESTED, run)
        result.extent.add(marks.tested, _LACKING, run)
    errors = [error for each in graded for error in each.errors]
    found = [(number, finding) for number, _, finding in errors]
    found += _both_ways(evidence, graded, {key for _, key, _ in errors}) if graded else ()
    questions = evidence.some_questions("doubtful verdicts", (number for number, _ in found))
    for number, finding in found:
        result.add(replace(finding, question=questions.get(number)))
    return result


class _Screen:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        # By format, the replies found to be rightly marked wrong, which need no second reading.
        self._sound: defaultdict[str, set[int]] = defaultdict(set)

    def marks(self, run: AuditedRun) -> _Marks:
        texts = self._evidence.from_texts(f"replies of run {run.id}", partial(_texts, run))
        *columns, is_judged = run.stored.arrays(
            "question_no", "correct", "by_rules", "grader_key", "is_judged"
        )
        ids, numbers, marks, by_rules, graders = (column[is_judged] for column in columns)
        places = pd.Index(texts.ids).get_indexer(pd.Index(ids))
        usable = ~np.isnan(marks) & (places >= 0)
        tested = usable & np.isin(ids, texts.ids[texts.has_gold]) & ~by_rules
        ids, correct, places = ids[usable], marks[usable] == 1, places[usable]
        keys, sound = texts.keys[places] ^ graders[usable], self._sound[run.key.format]
        # Only a blank response can be plainly wrong, and only a short one can equal the gold answer.
        suspects = np.flatnonzero(np.where(correct, texts.blank[places], texts.short[places]))
        fresh = {int(ids[at]): int(keys[at]) for at in suspects if correct[at] or int(keys[at]) not in sound}
        errors = []
        for reply in self._evidence.ticking(run.stored.rows(list(fresh), *_SHOWN)):
            if finding := _plain_error(run, reply):
                errors.append((reply["question_no"], fresh[reply["response_id"]], finding))
            elif not reply["correct"]:
                sound.add(fresh[reply["response_id"]])
        ruled, others = (pd.Series(tested[own], numbers[own]) for own in (by_rules, ~by_rules))
        return _Marks(ids, keys, correct, ruled, others, errors)


def _texts(run: AuditedRun) -> _Texts:
    ids, keys, length, gold_length, blank, has_steps = run.stored.arrays(
        "reply_key", "length", "gold_length", "blank", "has_steps"
    )
    columns = (ids, keys, blank & ~has_steps, length <= 40 + 2 * gold_length, gold_length > 0)
    return _Texts(*(column[~np.isnan(length)] for column in columns))


def _plain_error(run: AuditedRun, reply: Reply) -> Finding | None:
    text, choices = reply["response"], reply["choices"] or []
    golds = [option_text(gold, choices) for gold in reply["gold"] if gold.strip()]
    if reply["correct"]:
        if not golds and reply["gold"]:
            return None  # nothing was the right answer
        fault = "An empty response was marked right"
    elif len(golds) > 1 and _ASKS_FOR_SEVERAL.search(normalise(reply["question"] or "")):
        return None  # the gold answers may be the items of one list, and then one of them is not enough
    elif _equals(text, golds, choices if run.key.format == "mcq" else []):
        fault = f"The response {quoted(text)} equals the gold answer, but was marked wrong"
    else:
        return None
    which = which_response(reply["variant"], reply["trial"], reply["attempt"])
    gold = (excerpt if reply["correct"] else marked)("Gold answer", " / ".join(golds))
    shown = [marked("Response", text), gold, _reason("Reason", reply)]
    detail = f"{fault} by {reply['grader']}{f' ({which})' if which else ''}."
    return Finding("high", detail, None, shown, [run], reply["response_id"], _FLAG)


def _equals(response: str, golds: list[str], choices: list[str]) -> bool:
    """Whether the response is a gold answer or its label, whatever its case, spacing and full stop."""
    for said in (response, response.strip().removesuffix(".")):
        if (index := option_index(said, choices)) is not None:
            return choices[index] in golds
    return bool(said) and normalise(said) in {normalise(gold).removesuffix(".") for gold in golds}


def _both_ways(
    evidence: Evidence, graded: list[_Marks], explained: set[int]
) -> Iterator[tuple[int, Finding]]:
    """Responses that one grader marked both right and wrong, each with its question's number."""
    right = np.concatenate([each.keys[each.correct] for each in graded])
    wrong = np.concatenate([each.keys[~each.correct] for each in graded])
    torn = set(right[pd.Index(right).isin(wrong)].tolist()) - explained
    if not torn:
        return
    columns = {name: np.concatenate([getattr(each, name) for each in graded]) for name in _Marks._fields[:3]}
    places = np.repeat(np.arange(len(graded)), [len(each.ids) for each in graded])
    marks = pd.DataFrame(columns | {"run": places}).rename(columns={"keys": "reply_key"})
    marks = marks[marks.reply_key.isin(np.array(list(torn), np.uint64))]
    ids: defaultdict[AuditedRun, list[int]] = defaultdict(list)
    first: dict[tuple[int, bool], int] = {}
    runs: defaultdict[tuple[int, bool], list[AuditedRun]] = defaultdict(list)
    for response_id, key, correct, place in marks.itertuples(index=False):
        runs[key, correct].append(run := evidence.runs[place])
        if first.setdefault((key, correct), response_id) == response_id:
            ids[run].append(response_id)
    replies = {row["response_id"]: row for run in ids for row in evidence.from_run(run, _replies, ids[run])}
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
        both = list(dict.fromkeys([*rejecting, *accepting]))
        yield no["question_no"], Finding("medium", detail, None, shown, both, no["response_id"], _FLAG)


def _replies(run: AuditedRun, ids: list[int]) -> list[Reply]:
    return list(run.stored.rows(ids, *_SHOWN))


def _reason(title: str, reply: Reply) -> Excerpt:
    return excerpt(title, reply["reason"] or NO_REASON)


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


CHECK = Check(check, "Judge errors", "Verdicts that are wrong on their face.", "verdict")
