"""Take a prompt apart: its instructions, its few-shot examples, and the part that asks the question."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix

from leaderboard.records import Example, Message
from leaderboard.text.prompts import Prompt, as_messages, locate, split_system

_QUESTION_LABEL = r"(?:Q|Question|Problem|Input|Exercise) ?\d*[:.]"
_ANSWER_LABEL = r"A:(?!.*\nB:)|(?:(?:Correct |Final )?[Aa]nswer|Solution|Output|Response|Target|Label) ?\d*:"
# "Q: ... A: ..." on one line. An "A:" with a "B:" after it is an option.
_INLINE_QUESTION = re.compile(rf"(?<!\S){_QUESTION_LABEL}(?<=:)")
_INLINE_ANSWER = re.compile(rf"(?<=[ \t])(?!A:.*\sB:)(?:{_ANSWER_LABEL})")
_ANY_LABEL = re.compile(r"[^\n:：]{1,29}[:：]")


class Parts(NamedTuple):
    instructions: str  # system messages, and whatever precedes the examples
    examples: list[Example]
    own: str  # from the end of the last example


def dissect(prompt: Prompt, question: str, *, restated: bool = False, gap: str = "\n\n") -> Parts:
    """Split a prompt into its few-shot examples and its question.

    Examples are recovered from earlier turns and from the text, where `gap` stands between them.

    `restated` says that later turns may repeat the question, as a retry does. Its first turn then asks it,
    and is no example.
    """
    system, turns = split_system(prompt)
    users = {n: turn["content"] for n, turn in enumerate(turns) if turn["role"] == "user"}
    asking = [(n, at) for n, text in users.items() if (at := locate(text, question)) >= 0]
    if not asking:
        return Parts("\n".join(turn["content"] for turn in system), [], "\n".join(users.values()))
    index, at = asking[0 if restated else -1]
    preamble, examples, own = _split_text(users[index][:at], users[index][at:], gap)
    examples = _from_turns(turns[:index], own, lead=own.removesuffix(users[index][at:])) + examples
    instructions = []
    for message in system:
        before, inside, _ = _split_text(message["content"] + gap, "", gap)
        instructions.append(before if inside else message["content"])
        examples += inside
    later = [text for n, text in users.items() if n > index]
    return Parts("\n".join([*instructions, preamble]), examples, "\n".join([own, *later]))


def examples_in(
    prompt: Prompt, question: str | None, shots: object, gap: str = "\n\n"
) -> list[Example] | None:
    """The solved examples, if exactly as many are found as a log says there are."""
    if not shots:
        return None
    found = dissect(prompt, question or "", gap=gap or "\n\n").examples
    found = found or _from_turns(as_messages(prompt)[:-1], "", "")
    return found if len(found) == shots and all(example["question"] for example in found) else None


def _from_turns(turns: Sequence[Message], own: str, lead: str) -> list[Example]:
    """Earlier exchanges, without the wording that wraps them and the real question (`own`) alike."""
    examples = []
    for asked, answered in pairwise(turns):
        if (asked["role"], answered["role"]) == ("user", "assistant"):
            text = asked["content"]
            if lead.strip() and lead in text:
                text = text.partition(lead)[2]
            ending = text[len(text) - Postfix.similarity(text, own) :]
            if "\n" in ending and ending != text:
                text = text.removesuffix(ending[ending.index("\n") :])
            examples.append(Example(question=text.strip(), answer=answered["content"].strip()))
    return examples


def _split_text(head: str, rest: str, gap: str) -> Parts:
    """`head` is the text before the real question, and `rest` runs from there."""
    answer = _answer_label(head, rest) if "\n" in head else None
    layouts = [(opener, answer) for opener in _openers(head, gap)] if answer else []
    for opener, answer in layouts or [(_INLINE_QUESTION, _INLINE_ANSWER)]:
        opened, examples, first = opener.search(head), list[Example](), 0
        while opened and (answered := answer.search(head, opened.end())):
            if not examples:  # the instructions may hold an opener too
                *_, opened = opener.finditer(head, 0, answered.start())
                first = opened.start()
            question, opened = head[opened.end() : answered.start()], opener.search(head, answered.end())
            solution = head[answered.end() : opened.start() if opened else None].removesuffix(gap)
            examples.append(Example(question=question.strip(), answer=solution.strip()))
        if examples:
            return Parts(head[:first], examples, head[opened.start() :] + rest if opened else rest)
    return Parts("", [], head + rest)


def _answer_label(head: str, rest: str) -> re.Pattern[str] | None:
    """What introduces the examples' answers: a usual label, or the line that ends the whole prompt."""
    cue = rest.rstrip().partition("\n")[2].rpartition("\n")[2].strip()
    own = [rf"{re.escape(cue)}(?!.*\nB:)"] if cue and cue in head else []
    # A last line that is no label may be just an option which the examples also have.
    labels = [*own, _ANSWER_LABEL] if _ANY_LABEL.match(cue) else [_ANSWER_LABEL, *own]
    patterns = (re.compile(rf"^[ \t#*]*(?:{label})", re.MULTILINE) for label in labels)
    return next((pattern for pattern in patterns if pattern.search(head)), None)


def _openers(head: str, gap: str) -> list[re.Pattern[str]]:
    """How an example may start, likeliest first: as the real question does, with a usual label, after a gap."""
    lead = head.rpartition(gap)[2].strip()
    # If the examples do not share the whole lead, they may share its first label or its last line.
    first, last = _ANY_LABEL.match(lead), _ANY_LABEL.fullmatch(head.rstrip().rpartition("\n")[2].strip())
    labels = [lead if head.count(lead) > 1 else "", *(label[0] for label in (first, last) if label)]
    own = ["^" + re.sub(r"\d+", r"\\d+", re.escape(label)) for label in labels if label]
    after_gap = r"\n[ \t]*\n" if gap == "\n\n" else re.escape(gap)
    patterns = [*own, rf"^[ \t#*]*{_QUESTION_LABEL}", rf"\A|{after_gap}"]
    return [re.compile(pattern, re.MULTILINE) for pattern in patterns]
