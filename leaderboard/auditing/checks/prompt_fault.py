"""Prompts that were put together wrongly."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from leaderboard.auditing.differences import Habits
from leaderboard.auditing.excerpts import Excerpt, Span, excerpt, quoted
from leaderboard.auditing.findings import Check, Finding, Result, Severity, Sightings
from leaderboard.auditing.material import Asked, AuditedRun, Evidence, Sent
from leaderboard.text import normalise
from leaderboard.text.options import option_index, option_label
from leaderboard.text.phrases import find_phrase, without
from leaderboard.text.prompts import is_dialogue, locate, prompt_text, split_system
from leaderboard.text.similarity import clipped

_PRESENT = 0.6  # a prompt with this share of a question's words only rewords it
_RUN_WIDE = 0.9  # a fault in this share of a run's prompts is the run's, not its questions'
_MANY = 20  # the fewest questions from which a run is taken to rewrite them on purpose
_MOST_LINES = 200_000
_LACKING = "It needs each question and its recorded prompt, and cannot read a dialogue."

_INPUTS = (
    r"(?:\w+[_.])?(?:question|query|input|problem|prompt|choices|options|context|passage|examples?|text"
    r"|subject|topic)(?:_\w+|\d)?"
)
_PLACEHOLDER = re.compile(
    r"(?<![\w\\}^_\])])(?:\{\{ ?[a-z_][\w.]+ ?\}\}|\$?\{[a-z_][\w.]{2,}\})(?!\{)|%\(\w+\)s|\[object Object\]"
    rf"|\$(?:{_INPUTS})\b|[<\[](?:insert|your) [\w ]{{3,30}} here[>\]]|\[insert [\w ]{{3,30}}\]",
    re.IGNORECASE,
)
_IS_INPUT = re.compile(rf"\b(?:{_INPUTS}|object)\b", re.IGNORECASE)
# "Reply as Answer: {letter}" is for the model to fill in.
_IS_OUTPUT = re.compile(
    "answer|letter|choice\\b|option\\b|label|reason|explan|result|number|response|solution|final|your",
    re.IGNORECASE,
)
_CODE_OR_MATHS = re.compile(
    r"[\\$=`;∪∩∈]|\bf[\"']|\b(?:sets?|format|template|string|python|placeholder)\b", re.IGNORECASE
)
_CUE = re.compile(
    r"(?<!your )(?<!previous )(?<!my )\b(?:answer|solution|gold|ground truth|hint|correct (?:option|choice))"
    r"(?: key| label)?[\"'*]*(?: is:?| was| should be| ?[:=])[ \t\"'*]*\n?",
    re.IGNORECASE,
)
_ILLUSTRATION = re.compile(r"e\.g\.|example|instance|such as|\bif\b|\blike\b|format|whether", re.IGNORECASE)


class _Fault(NamedTuple):
    finding: Finding
    line: int | None = None  # the hash of the line that gives the answer away
    instead: int | None = None  # the hash of a prompt that lacks its question


def check(evidence: Evidence) -> Result:
    inspector, sightings, result = _Inspector(evidence), Sightings(), Result()
    sizes: dict[int, int] = {}
    lines: dict[tuple[int, str], int | None] = {}
    for run, every in evidence.scan(inspector.inspect):
        if run is None:
            continue
        result.extent.add(pd.Series(is_inspected := every.is_inspected, every.numbers), _LACKING, run)
        inspected = every.where(is_inspected)
        sizes[run.id] = len(set(inspected.numbers.tolist()))
        faults: list[_Fault] = [fault for found in inspected.found.tolist() for fault in found]
        if rewriting := _rewriting(run, faults, sizes[run.id]):
            result.add(rewriting)
            faults = [fault for fault in faults if fault.instead is None]
        sightings.add(run, (fault.finding for fault in faults))
        lines |= {(fault.finding.number, fault.finding.detail): fault.line for fault in faults}
    findings = [each for key, each in sightings.items() if not inspector.is_boilerplate(lines[key])]
    touched = Counter(run.id for finding in findings for run in finding.runs)
    wide = {run_id for run_id, size in sizes.items() if size > 1 and touched[run_id] >= _RUN_WIDE * size}
    for finding in findings:
        result.add(replace(finding, spoils=()) if all(run.id in wide for run in finding.runs) else finding)
    for asked in evidence.ticking(evidence.questions.values()):
        if flaw := _in_question(asked):
            result.add(flaw)
    return result


def _rewriting(run: AuditedRun, faults: list[_Fault], questions: int) -> Finding | None:
    """One finding for a run that rewrites its questions. Its prompts differ; with a lost variable they would not."""
    lacking = [fault for fault in faults if fault.instead is not None]
    numbers = {fault.finding.number for fault in lacking}
    if min(len(numbers), len({fault.instead for fault in lacking})) < max(_MANY, questions / 2):
        return None
    detail = (
        f"The prompts of {len(numbers):,} of {questions:,} questions have another text in the question's "
        "place. Either the method rewrites them, as a summary does, or they are mismatched."
    )
    return replace(lacking[0].finding, severity="low", detail=detail, question=None, runs=[run])


class _Inspector:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        # A line's hash: its gold answer's hash, or None once the line has come with two different gold answers.
        self._golds: dict[int, int | None] = {}

    def is_boilerplate(self, line: int | None) -> bool:
        """Whether a line comes with different gold answers, as a sample reply does, and so gives none away."""
        return line is not None and self._golds.get(line, 0) is None

    def inspect(self, sent: Sent) -> tuple[_Fault, ...] | None:
        if sent.prompt is None or not sent.question.in_full.strip():
            return None
        converses = sent.question.for_agent or is_dialogue(sent.prompt)
        if converses and sent.question.text.strip() not in prompt_text(sent.prompt):
            return None  # the model is meant to draw the question out
        asked, habits = sent.question, self._evidence.habits(sent.question.dataset)
        if misplaced := _misplaced(sent, habits):
            return (misplaced,)
        parts = sent.parts()
        text = f"{parts.instructions}\n{parts.own}".strip()
        long_options = (option for option in asked.options if len(option) > 12)
        beside = without(text, [asked.text.strip(), *long_options])
        unfilled = _unfilled(asked, text, beside)
        faults = [_Fault(unfilled)] if unfilled else []
        # The later turns of a method quote the model's own answers.
        if asked.answers and not sent.has_steps:
            faults += list(self._given_away(asked, text, beside, habits))[:1]
        return tuple(faults)

    def _given_away(self, asked: Asked, text: str, beside: str, habits: Habits) -> Iterator[_Fault]:
        gold = hash(tuple(asked.gold))
        for line in re.finditer(r"\S.*(?:(?<=:)\n\S.*)?", beside):
            key = hash(line[0])
            if len(self._golds) < _MOST_LINES:
                self._golds.setdefault(key, gold)
            if self._golds.get(key, gold) != gold:
                self._golds[key] = None
            if self.is_boilerplate(key):
                continue
            severity: Severity = "high"
            span, answer = _stated(asked, text, *line.span()), asked.answers[0]
            if not span and not asked.options and len(answer) > 2 and habits.is_telling(answer):
                # In a long line it is likely part of a passage that the model is meant to read.
                found = None if find_phrase(asked.text, answer) else find_phrase(line[0], answer)
                severity = "medium" if len(line[0]) < len(answer) + 60 else "low"
                span = found and (line.start() + found[0], line.start() + found[1])
            if span:
                verb = "gives away" if severity == "high" else "holds"
                detail = f"The prompt {verb} the gold answer: {quoted(text[slice(*span)])}."
                yield _Fault(_finding(severity, detail, asked, excerpt("Prompt", text, [span])), key)


def _finding(severity: Severity, detail: str, asked: Asked, *shown: Excerpt) -> Finding:
    return Finding.about(asked, severity, detail, *shown, flag="faulty prompt")


def _misplaced(sent: Sent, habits: Habits) -> _Fault | None:
    asked = sent.question
    system, rest = map(prompt_text, split_system(sent.prompt))
    if not asked.stem or asked.text.strip() in rest:
        return None
    at = system.find(asked.text.strip())
    if at < 0 and _rewords(asked, rest, habits):
        return None
    if at >= 0 or _rewords(asked, system, habits):
        at = max(at, locate(system, asked.text))
        marks = [(at, min(len(system), at + len(asked.text)))] if at >= 0 else []
        detail = "The question is in the system message, and not in the user's: the two may be swapped."
        shown = (excerpt("System message", system, marks), excerpt("User message", rest))
        return _Fault(_finding("high", detail, asked, *shown))
    if sent.retry or sent.has_steps:
        return None  # an earlier turn may have asked it
    slot = _PLACEHOLDER.search(rest)
    cause = f", which has the unfilled placeholder {quoted(slot[0])}" if slot else ""
    prompt = excerpt("Prompt", rest, [slot.span()]) if slot else excerpt("Prompt", rest, around=len(rest))
    detail = f"The question is missing from its prompt{cause}."
    finding = _finding("high", detail, asked, excerpt("Question", asked.text), prompt)
    return _Fault(finding, instead=None if slot else hash(rest))


def _rewords(asked: Asked, prompt: str, habits: Habits) -> bool:
    wanted, text = habits.keywords(clipped(asked.stem)), normalise(prompt)
    return len(wanted.intersection(re.findall(r"\w+", text))) >= _PRESENT * len(wanted)


def _unfilled(asked: Asked, text: str, beside: str) -> Finding | None:
    for slot in _PLACEHOLDER.finditer(beside) if re.search(r"[{$%<\[]", beside) else ():
        is_input = bool(_IS_INPUT.search(slot[0]))
        if any(slot[0] in part for part in (asked.text, *asked.options)):
            continue
        if is_input or not (_IS_OUTPUT.search(slot[0]) or _CODE_OR_MATHS.search(_line(beside, slot.start()))):
            detail = f"The prompt has the unfilled placeholder {quoted(slot[0])}."
            shown = excerpt("Prompt", text, [slot.span()])
            return _finding("high" if is_input else "medium", detail, asked, shown)
    return None


def _line(text: str, at: int) -> str:
    return text[max(0, at - 200) : at].rpartition("\n")[2] + text[at : at + 200].partition("\n")[0]


def _stated(asked: Asked, text: str, start: int, end: int) -> Span | None:
    """Where this stretch says that the answer is the gold one."""
    for cue in _CUE.finditer(text, start, end):
        if _ILLUSTRATION.search(text, max(start, cue.start() - 60), cue.start()):
            continue
        indexes = (option_index(answer, asked.options) for answer in asked.answers)
        labels = [rf"\(?{option_label(index)}\)?(?![ ]\w)" for index in indexes if index is not None]
        answers = [f"(?i:{re.escape(answer.strip().rstrip('.'))})" for answer in asked.answers]
        # "Answer: yes or no" offers the answers; it does not choose.
        pattern = rf"(?:{'|'.join([*labels, *answers])})(?!\w|[.,]\d|[\"')]*(?:,? or |/|\||, \w\b))"
        if said := re.compile(pattern).match(text, cue.end()):
            return cue.start(), said.end()
    return None


def _in_question(asked: Asked) -> Finding | None:
    text = asked.text
    span = _stated(asked, text, max(0, len(text) - 2000), len(text)) if asked.answers else None
    # A question that holds worked examples states their answers too.
    if span and not asked.generated and "?" not in text[span[1] :] and len(_CUE.findall(text)) == 1:
        detail = f"The question gives away its gold answer: {quoted(text[slice(*span)])}."
        return _finding("high", detail, asked, excerpt("Question", text, [span]))
    slot = _PLACEHOLDER.search(text) if "{" in text else None
    if slot and not _CODE_OR_MATHS.search(text) and not _IS_OUTPUT.search(slot[0]):
        detail = f"The question has the unfilled placeholder {quoted(slot[0])}."
        return _finding("medium", detail, asked, excerpt("Question", text, [slot.span()]))
    return None


CHECK = Check(
    check,
    "Prompt faults",
    "Prompts that lose the question or give the answer away.",
    "prompt",
    reads_verdicts=False,
)
