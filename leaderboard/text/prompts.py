"""What a prompt shows: its turns, its question, and the options under it."""

import re
from collections.abc import Sequence

from leaderboard.records import Message
from leaderboard.text.options import split_options
from leaderboard.text.phrases import find_phrase

Prompt = str | list[Message] | None

_QUESTION_LABEL = re.compile(r"(?:\A|\n\n)(?:Question|Q|Problem): ?")
_ANSWER_CUE = re.compile(r"\s*\n(?:Answer|A|Solution):\s*\Z")


def as_messages(prompt: Prompt) -> list[Message]:
    if isinstance(prompt, str):
        return [Message(role="user", content=prompt)]
    return [
        Message(role=str(turn.get("role")), content=str(turn.get("content") or "")) for turn in prompt or []
    ]


def prompt_text(prompt: Prompt) -> str:
    return "\n".join(turn["content"] for turn in as_messages(prompt))


def split_system(prompt: Prompt) -> tuple[list[Message], list[Message]]:
    """The system messages, and the other turns."""
    messages, roles = as_messages(prompt), ("system", "developer")
    return [m for m in messages if m["role"] in roles], [m for m in messages if m["role"] not in roles]


def is_dialogue(prompt: Prompt) -> bool:
    """Whether the model asks questions too, as when it interviews a patient."""
    return any(m["role"] == "assistant" and m["content"].rstrip().endswith("?") for m in as_messages(prompt))


def locate(text: str, question: str) -> int:
    """Where the question last starts in the text, or -1."""
    question = question.strip()
    at = text.rfind(question) if question else -1
    if at < 0 and len(opening := question.split(maxsplit=12)[:12]) > 2:
        while span := find_phrase(text[at + 1 :], " ".join(opening)):
            at += 1 + span[0]
    return at


def bare_question(text: str) -> tuple[str, list[str]]:
    """A prompt's last question, without labels such as `Q:` and `Answer:`, and the options under it."""
    text = _ANSWER_CUE.sub("", text).strip()
    labels = list(_QUESTION_LABEL.finditer(text))
    if len(labels) > 1 or (labels and not labels[0].start()):
        text = text[labels[-1].end() :]
    stem, options = split_options(text)
    return stem.strip() or text, options


def solved_before(text: str) -> int:
    """How many labelled questions come before a prompt's last."""
    return max(len(_QUESTION_LABEL.findall(text)) - 1, 0)


def shows_options(prompt: Prompt, question: str | None, options: Sequence[str]) -> bool:
    """Whether the model was shown the question's options.

    An open twin often keeps the options in its data. They count only if the model saw them.
    """
    text, asked = prompt_text(prompt), (question or "").strip()
    if asked and (at := text.rfind(asked)) >= 0:
        if all(f"{option.strip()}\n" in f"{asked}\n" for option in options) and "\n" in asked:
            return True  # the question's own text lists them
        text = text[max(text.rfind("\n\n", 0, at), 0) : at] + text[at + len(asked) :]
    return len(options) > 1 and all(option.strip() in text for option in options)
