"""Take a prompt apart: its instructions, its few-shot examples, and the part that asks the question."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix

from leaderboard.auditing.material import Sent
from leaderboard.auditing.question_parts import find_phrase
from leaderboard.records import Example, Message

SYSTEM_ROLES = ("system", "developer")
_QUESTION_LABEL = r"(?:Q|Question|Problem|Input|Exercise) ?\d*[:.]"
_ANSWER_LABEL = r"A:(?!.*\nB:)|(?:(?:Correct |Final )?[Aa]nswer|Solution|Output|Response|Target|Label) ?\d*:"
_LONGEST_LABEL = 30


class Parts(NamedTuple):
    instructions: str  # system messages, and whatever precedes the examples
    examples: list[Example]
    own: str  # from the end of the last example


def as_messages(prompt: str | list[Message] | None) -> list[Message]:
    if isinstance(prompt, str):
        return [Message(role="user", content=prompt)]
    return [
        Message(role=str(turn.get("role")), content=str(turn.get("content") or "")) for turn in prompt or []
    ]


def is_dialogue(messages: Sequence[Message]) -> bool:
    """Whether the model asks questions too, as when it interviews a patient."""
    return any(turn["role"] == "assistant" and turn["content"].rstrip().endswith("?") for turn in messages)


def locate(text: str, question: str) -> int:
    """Where the question last starts in the text, or -1."""
    question = question.strip()
    at = text.rfind(question) if question else -1
    if at < 0 and len(opening := question.split(maxsplit=12)[:12]) > 2:
        while span := find_phrase(text[at + 1 :], " ".join(opening)):
            at += 1 + span[0]
    return at


def examples_of(sent: Sent) -> list[Example]:
    if sent.examples or is_dialogue(as_messages(sent.prompt)):
        return sent.examples or []
    return dissect(sent).examples


def dissect(sent: Sent) -> Parts:
    """Recorded examples are trusted; otherwise they are recovered from earlier turns and from the text."""
    messages, question = as_messages(sent.prompt), sent.question.text
    system = [turn["content"] for turn in messages if turn["role"] in SYSTEM_ROLES]
    turns = [turn for turn in messages if turn["role"] not in SYSTEM_ROLES]
    places = [
        (n, locate(turn["content"], question)) for n, turn in enumerate(turns) if turn["role"] == "user"
    ]
    asking = [place for place in places if place[1] >= 0]
    if not asking:
        return Parts(
            "\n".join(system), sent.examples or [], "\n".join(turns[n]["content"] for n, _ in places)
        )
    # A method of several turns may restate the question after the model's first go at it.
    index, at = asking[0] if sent.retry or sent.has_steps else asking[-1]
    text = turns[index]["content"]
    preamble, examples, start = _split_text(text, at)
    examples = _from_turns(turns[:index], text[start:], at - start) + examples
    instructions = []
    for message in system:
        lead, inside, _ = _split_text(message + "\n\n", len(message) + 2)
        instructions.append(lead if inside else message)
        examples += inside
    later = [turn["content"] for turn in turns[index + 1 :] if turn["role"] == "user"]
    return Parts(
        "\n".join([*instructions, preamble]), sent.examples or examples, "\n".join([text[start:], *later])
    )


def _from_turns(turns: Sequence[Message], final: str, at: int) -> list[Example]:
    """Earlier exchanges, without the wording that wraps them and the real question alike."""
    examples = []
    for asked, answered in pairwise(turns):
        if (asked["role"], answered["role"]) == ("user", "assistant"):
            text = asked["content"]
            if final[:at].strip() and (found := text.find(final[:at])) >= 0:
                text = text[found + at :]
            ending = text[len(text) - Postfix.similarity(text, final) :]
            if "\n" in ending and ending != text:
                text = text.removesuffix(ending[ending.index("\n") :])
            examples.append(Example(question=text.strip(), answer=answered["content"].strip()))
    return examples


def _split_text(text: str, at: int) -> tuple[str, list[Example], int]:
    """The preamble, the examples before the question at `at`, and where the question's own part starts."""
    if "\n" not in text[:at]:
        return "", [], 0
    last_line = text.rstrip().rpartition("\n")[2].strip()
    cue = (
        f"|{re.escape(last_line)}"
        if last_line.endswith((":", "：")) and len(last_line) <= _LONGEST_LABEL
        else ""
    )
    answer_label = re.compile(rf"^[ \t#*]*(?:{_ANSWER_LABEL}{cue})", re.MULTILINE)
    if not answer_label.search(text, 0, at):
        return "", [], 0
    for opener in _openers(text[:at]):
        starts = list(re.finditer(opener, text[:at], re.MULTILINE))
        bounds = [(match.start(), match.end()) for match in starts]
        if not bounds or answer_label.search(text, bounds[-1][1], at):
            bounds.append((at, at))  # the real question has no label of its own
        examples: list[Example] = []
        first = end = 0
        for (start, body), (stop, _) in pairwise(bounds):
            if label := answer_label.search(text, body, stop):
                question, answer = text[body : label.start()].strip(), text[label.end() : stop].strip()
                first, end = first if examples else start, stop
                examples.append(Example(question=question, answer=answer))
        if examples:
            return text[:first], examples, end
    return "", [], 0


def _openers(head: str) -> list[str]:
    """Where an example may start, likeliest first: as the real question does, by custom, after a gap."""
    label = head.rstrip().rpartition("\n")[2].strip()
    is_label = label.endswith((":", "：")) and len(label) <= _LONGEST_LABEL
    own = ["^" + re.sub(r"\d+", r"\\d+", re.escape(label))] if is_label else []
    return [*own, rf"^[ \t#*]*{_QUESTION_LABEL}", r"\A|\n[ \t]*\n"]


def without(text: str, passages: Sequence[str]) -> str:
    """The text with these passages blanked out, so that positions keep their meaning."""
    for passage in passages:
        if passage and passage in text:
            text = text.replace(passage, " " * len(passage))
        elif len(passage) > 20 and (span := find_phrase(text, passage)):
            text = text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]
    return text
