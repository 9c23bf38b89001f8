"""How a reply that works towards its answer ends: with a conclusion, or not at all."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from leaderboard.grading.rules.reply import sentences
from leaderboard.grading.rules.statements import second_thought
from leaderboard.grading.rules.vocabulary import FUNCTION_WORDS
from leaderboard.text.reasoning import Span

T = TypeVar("T")

_CONCLUDES = re.compile(
    r"[\W\d]*(?:(?:so|therefore|thus|hence|finally|consequently|in (?:total|all|conclusion|summary)|altogether"
    r"|that (?:leaves|makes|gives)|this (?:means|gives)"
    r"|(?:the )?(?:final )?(?:result|output)\b.{0,60}?(?:is|be|:)|daher|somit|donc|por lo tanto|portanto|quindi|итак)"
    r"(?:\b|(?<=:))|所以|因此|综上|したがって|よって|따라서)",
    re.IGNORECASE,
)
_AFTERWORD = re.compile(
    r"\W*(?:(?:(?:to|let(?:'s| us| me)|we can) )?(?:double.)?(?:check|verif|confirm)|note\b|indeed"
    r"|(?:this is|that is|that's) because|let me know|I hope|feel free|if you)",
    re.IGNORECASE,
)
_CALCULATES = re.compile(
    r"[\w)}] ?= ?[-\w$\\(]|\bstep[ -](?:\d|by)|\blet(?:'s| me| us)\b(?! know)|\bwait[,.!]", re.IGNORECASE
)
_ENDED = re.compile(r"""(?:[.!。！]["'”*)]*|\*\*|\S\$|\\[\])]|`)\s*$""")
_LOOKED_AT = 4  # sentences from the end
_LONG = 600  # characters; a shorter reply may simply lack its full stop


class Conclusion(NamedTuple):
    span: Span
    marked: bool  # by a word such as "therefore", or by being the only sentence


def conclusion(
    text: str, values_in: Callable[[Span], Sequence[T]], is_given: Callable[[T], bool]
) -> Conclusion | None:
    """The last sentence that has a value and is no afterword. One that only repeats the question's is a last resort."""
    parts = list(sentences(text))
    closing = {
        part: values
        for part in parts[-_LOOKED_AT:]
        if not _AFTERWORD.match(text, *part) and (values := values_in(part))
    }
    if not closing:
        return None
    telling = [
        part for part, values in closing.items() if concludes(text, part) or not all(map(is_given, values))
    ]
    start, end = (telling or list(closing))[-1]
    lead_in = [part for part in parts if part[1] <= start and text[slice(*part)].rstrip().endswith(":")][-1:]
    introduced = any(concludes(text, part) and len(text[part[1] : start].strip()) < 12 for part in lead_in)
    is_only = len(parts) == 1 and "=" in text
    return Conclusion((start, end), concludes(text, (start, end)) or introduced or is_only)


def concludes(text: str, sentence: Span) -> bool:
    return bool(_CONCLUDES.match(text, *sentence))


def change_of_course(text: str, start: int) -> int | None:
    """Where a reply may leave what it said before `start`: at a word such as "wait", or in a later conclusion."""
    if (turn := second_thought(text, start)) is not None:
        return turn
    last = list(sentences(text[start:]))[-1:]
    return next(
        (start + first for first, end in last if first and concludes(text, (start + first, start + end))),
        None,
    )


def shows_working(text: str, question: str) -> bool:
    """Whether the reply works its answer out.

    Working mentions many values on its way, and the right one among them by chance.
    """
    if _CALCULATES.search(re.sub(r"https?://\S+", "", text)):
        return True
    is_a_sum = len(re.findall(r"(?<![\w.,])(?!(?:1[5-9]|20)\d\d\b)\d+", question)) > 1
    return is_a_sum and len(list(islice(sentences(text), 2))) > 1


def is_unfinished(text: str, cut_off: bool, is_working: bool) -> bool:
    """Whether the reply stops on its way. Many files do not record that a reply was cut off."""
    body = text.strip()
    if is_looping(body) or (cut_off and is_working):
        return True
    opens_an_object = re.match(r'(?:```\w*\s*)?\{\s*"', body) and not body.rstrip("`\n ").endswith("}")
    if opens_an_object:
        return True
    if not is_working or _ENDED.search(body[-20:]):
        return False
    # A conclusion may set its result on a line of its own, with no full stop.
    *earlier, last_line = body.rsplit("\n", 3)
    lead_in = "".join(earlier[1:]) if len(last_line.split()) == 1 else ""
    ends_on_result = body[-1].isdigit() and len(last_line) < 200 and _CONCLUDES.match(lead_in or last_line)
    return len(body) > _LONG and not ends_on_result


def goes_further(text: str, last: Conclusion) -> bool:
    """Whether the reply may only have been on its way at this sentence: "6 * 7 = 42. Now we add the"."""
    later = [part for part in sentences(text) if part[0] >= last.span[1]]
    if later:
        return not _AFTERWORD.match(text, *later[0]) and not (
            last.marked and _ENDED.search(text.rstrip()[-20:])
        )
    return text.split()[-1] in FUNCTION_WORDS or text.rstrip().endswith((",", ":", "+", "-", "="))


def is_looping(text: str) -> bool:
    return len(text) > _LONG and text.count(text[-80:]) > 2
