"""Places where a reply announces its answer: "The answer is", "Answer:", \\boxed{...} and the like."""

import re
from collections.abc import Iterator

from leaderboard.text.reasoning import Span

_CUE = re.compile(
    r"""(?:\banswer(?:s(?=[ ]are\b))?
          |\b(?:correct|right|best|final|closest|my|appropriate|likely|accurate|suitable|plausible|probable)
            [ ](?:option|choice|letter|one))
        (?:[ ](?:to|for|among|from)[ ][\w ]{1,40}?|[ ](?:choice|option|here|therefore|then))?
        [*_"']{0,4}
        (?:[ ]?[:=：]|[ ]-[ ]|[ ](?:is|are|was|(?:would|must|should|will|has[ ]to|seems[ ]to|appears[ ]to)[ ]be)\b
          |(?=[ ]?\n))
      | \bclosest[ ]to(?=[ ]\((?-i:[A-Z])\))
      | \\boxed\b | \\fbox\b | <answer> | ^\#\#\#\#(?=[ ]\S{1,20}$)
      | \bI(?:['’]ll|['’]d|[ ]will|[ ]would)?[ ](?:choose|pick|select|go[ ]with)\b
      | (?:答案|正确选项|答え|正解|정답)(?:是|为|為|は|은|[ ]?[:：])
      | (?:故|我|应|應)[选選]择?
      | \b(?:respuesta|réponse|antwort|resposta|risposta|ответ)(?:[ ](?:correcta|correcte|correta|corretta))?
        (?:[ ]?:|[ ](?:es|est|ist|lautet|é|è)\b)""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
# The answer under the question's own word for it: "the most likely diagnosis is", "Final dose:".
_FINDING = re.compile(
    r"(?i)\b(?:final|correct|most (?:likely|appropriate)(?: \w+){0,3}?) \w+\*{0,2}(?::| is\b)"
)
_NOT_ASSERTED = re.compile(
    r"\b(?:(?:if|whether|suppose|assume|assuming|unless|n[o']t think|might think)(?: that)? (?:the |my )?"
    r"(?:correct )?|(?:wrong|incorrect|tempting|previous|earlier|initial|original|first) )$",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
    r"\b(?:no,? wait|wait,? no|no,? actually|actually,? no|correction:|scratch that|on second thoughts?"
    r"|I meant?|sorry,(?= it)|actually,?(?= it(?:'s| is| was)))",
    re.IGNORECASE,
)
_RECONSIDERS = re.compile(
    r"\b(?:wait|but|however|actually|oh|oops|hmm|no|sorry|mistake|error|wrong|incorrect|correction|corrected"
    r"|instead|rather|again|second|re-?(?:check|consider|think|calculat|evaluat|vis)\w*)\b",
    re.IGNORECASE,
)
# "A, B, A, D": a label comes twice, so these are the answers to several questions.
_ANSWER_SHEET = re.compile(r"\W{0,4}(?:[A-Z]\)?, \(?){0,9}?([A-Z])\)?(?:, \(?[A-Z]\)?){1,9}?, \(?\1\b")
_CONCLUDES = re.compile(
    r"[\W\d]*(?:so|therefore|thus|hence|finally|consequently|overall|in (?:total|all|conclusion|summary)|altogether"
    r"|that (?:leaves|makes|gives)|this (?:means|gives)|(?:the )?(?:final )?(?:result|output)\b.{0,60}?(?:is|be))\b",
    re.IGNORECASE,
)
_SUMS_UP = re.compile(r"\b(?:answers|questions)\b|总结", re.IGNORECASE)


def statements(text: str) -> Iterator[re.Match[str]]:
    """The announcements, last first: a later one corrects an earlier one."""
    for cue in reversed(list(_CUE.finditer(text))):
        before = text[max(0, cue.start() - 40) : cue.start()]
        if not _NOT_ASSERTED.search(before) and not _ANSWER_SHEET.match(text, cue.end()):
            yield cue


def last_statement(text: str) -> int:
    """About where a long text's last announcement is, or 0. It reads no more of the text than it must."""
    end = len(text)
    for _ in range(50):
        place = max(text.rfind(word, 0, end) for word in ("nswer", "ANSWER", "\\boxed", "答案"))
        if place < 0 or any(statements(text[max(0, place - 50) : place + 60])):
            return max(0, place)
        end = place
    return 0


def concludes(text: str, sentence: Span) -> bool:
    """Whether the sentence opens with a word such as "therefore"."""
    return bool(_CONCLUDES.match(text, *sentence))


def second_thought(text: str, start: int) -> int | None:
    """Where the first word such as "but" or "wait" ends, from `start` on."""
    found = _RECONSIDERS.search(text, start)
    return found.end() if found else None


def findings(text: str) -> list[re.Match[str]]:
    """Weaker announcements, last first. They count only where an option follows."""
    return list(_FINDING.finditer(text))[::-1]


def corrected_at(text: str) -> int:
    """Where the last "No wait," ends, or 0."""
    return max((mark.end() for mark in _CORRECTION.finditer(text)), default=0)


def is_recap(text: str, start: int, conclusion: re.Match[str], later: re.Match[str]) -> bool:
    """Whether `later` only rattles off another answer after a reasoned conclusion has closed its paragraph.

    Few-shot models do this: they go on to "sum up" their examples. A real change of mind gives a reason.
    The reasoning for `conclusion` begins at `start`.
    """
    _, gap, between = text[conclusion.end() : later.start()].partition("\n\n")
    is_reasoned = len(text[max(start, conclusion.start() - 400) : conclusion.start()].split()) >= 8
    if not gap or not is_reasoned or _RECONSIDERS.search(between):
        return False
    if _SUMS_UP.search(between):
        return True
    return len(between.split()) <= 6 and conclusion[0].lower() == later[0].lower()
