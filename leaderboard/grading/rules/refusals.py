"""The clauses in which a reply declines to answer. What they mention is not an answer."""

import re

from leaderboard.text.reasoning import Span

_UNABLE = (
    r"(?: (?:really |simply |also )?(?:can ?not|can['’]t|could ?n[o'’]t|will not|won['’]t)"
    r"|(?: am|['’]m) (?:unable|not able|not allowed|not going) to)(?: \w+ly)?"
)
_REFUSAL = re.compile(
    rf"I(?:{_UNABLE} (?:answer|tell|say|give|provide|confirm|verify|check|determine|help with|assist|comply"
    r"|find|offer|discuss|guess|solve|recall|remember|access|be (?:sure|certain))"
    r"| (?:do not|don['’]t) (?:know|recall|remember|have (?:[\w-]+ ){0,4}?(?:information|data|access|knowledge))"
    r"| have (?:no|zero) (?:[\w-]+ )?(?:information|idea|data|knowledge|access|way)"
    r"| (?:must |have to )?(?:decline|refuse))\b"
)
_CLAUSE_START = re.compile(r"(?s:.*)(?:[.!?]\s|[\n,;:(—]|\b(?:but|though|although|and|so)\b)")
# The refusal runs to the end of its sentence, unless the reply turns round and answers after all.
_CLAUSE_END = re.compile(
    r"[.!?](?=\s|$)|[\n;:—)]| - |$|\b(?:but|however|though|although|yet|except|other than)\b"
    r"|\b(?:my (?:\w+ )?(?:guess|answer)|I(?:['’]d| would|['’]ll| will)? (?:think|guess|believe|say|choose|pick|go))\b"
    r"|, (?:so )?(?:it|the answer)(?: is|['’]s| was)\b"
)


def refusals(text: str) -> list[Span]:
    spans: list[Span] = []
    position = 0
    while found := _REFUSAL.search(text, position):
        earliest = max(position, found.start() - 200)
        before, after = (
            _CLAUSE_START.match(text, earliest, found.start()),
            _CLAUSE_END.search(text, found.end()),
        )
        position = after.start() if after else len(text)
        spans.append((before.end() if before else earliest, position))
    return spans
