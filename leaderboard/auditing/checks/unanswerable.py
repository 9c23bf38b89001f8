"""Questions that cannot be answered from what the model was given."""

import re
from itertools import groupby

from leaderboard.auditing.excerpts import Span, excerpt, quoted
from leaderboard.auditing.findings import Check, Finding, Result, Severity
from leaderboard.auditing.material import Ask, Asked, Evidence, Sent, sent_with
from leaderboard.auditing.references import missing_reference
from leaderboard.models.backend import ChatRequest, user
from leaderboard.models.conversion import needs_choices
from leaderboard.text import preview
from leaderboard.text.phrases import find_phrase, without
from leaderboard.text.reasoning import without_reasoning
from leaderboard.text.similarity import clipped

_ORDERS = "|".join(
    """add analyse analyze answer apply argue arrange assess build calculate check choose cite classify
    compare complete compute conjugate construct continue contrast convert correct count create decide deduce
    define demonstrate derive describe design determine develop differentiate discuss divide draft draw
    estimate evaluate expand explain express extract factor factorise factorize fill find finish fix generate
    give graph guess help identify implement indicate integrate interpret justify label list make match
    mention modify multiply name obtain order outline output paraphrase pick plot predict print produce
    propose prove provide put rank rate recommend repeat rephrase reply report respond return reverse rewrite
    round say select show simplify sketch solve sort specify spell state subtract suggest summarise summarize
    tell translate use verify work write""".split()  # noqa: SIM905
)
_ASKS = re.compile(
    r"[?？؟]|__|\.\.\.|…|\[(?:mask|blank)\]|\b(?:what|how|why|whether|true or false|your task|you must)\b"
    rf"|(?:^|[.,:;!)$\]}}\"] ?|\b(?:and|then|please|now|briefly|hence|also|should) )(?:{_ORDERS})\b"
    r"|(?:^|[.,:;] )(?:(?:in|on|at|to|by|for) )?(?:who|whom|whose|which|when|where|is|are|does|do|did|can)\b"
)
_ENDS_IN_EXCEPT = re.compile(r"\bexcept\W*$")
# "None of these" and "each of these" speak of things that the question has named, and ask for no choice.
_BACKWARD = re.compile(r"choices: “(?:all|each|any|none)\b.*\bthese”")
_PROMPT = """\
Someone will be given the exam question below and nothing else. Do not answer it. Decide whether it can be \
answered at all.

It cannot if it depends on a figure, table, passage, file, list of options or earlier question that is not \
included, or if it asks for nothing. A question that is merely hard can be answered.

<question>
{question}
</question>

Give your reason in one sentence. Then, on a line of its own, write ANSWERABLE or UNANSWERABLE."""
_VERDICT = re.compile(r"\b(un|not )?answerable\W*$|^\W*(un|not )?answerable\b", re.IGNORECASE)


def check(evidence: Evidence) -> Result:
    wordings = [asked for asked in evidence.wordings if asked.stem and not asked.for_agent]
    # Where most of a dataset asks nothing, as in sentiment analysis, the task is stated elsewhere.
    asking = {
        dataset: 2 * sum(not _asks_nothing(asked) for asked in members[:500]) >= len(members[:500])
        or len(members) < 4
        for dataset, members in evidence.datasets.items()
    }
    faults = (_fault(a, asking.get(a.dataset, True)) for a in evidence.ticking(wordings) if not a.generated)
    faulty = [(fault.question, fault) for fault in faults if fault and fault.question]
    cured = set()
    for run, group in groupby((asked for asked, _ in faulty), lambda asked: asked.run):
        if run:
            sent = sent_with(run, [asked.response_id for asked in group if asked.response_id is not None])
            cured |= {each.question.response_id for each in sent if each.prompt and _prompt_supplies(each)}
    found: dict[int, Finding] = {}
    for asked, fault in faulty:
        if asked.response_id not in cured:
            found.setdefault(asked.number, fault)
    result = Result()
    for finding in found.values():
        result.add(finding)
    if evidence.ask:
        # The model is shown no picture, so it would find one missing.
        shown = {asked.number for asked in wordings if not asked.pictures}
        legible = (asked for asked in evidence.questions.values() if asked.number in shown)
        rest = [asked for asked in legible if asked.number not in found]
        read = [*found, *_consult(evidence.ask, rest, result)]
        lacking = "It needs their texts, with no picture, and a verdict of the model that can be read."
    else:
        read = [asked.number for asked in wordings if _is_latin(asked.stem)]
        lacking = "It needs their texts, in English, and cannot judge an agent's task."
    result.extent.add(evidence.which_questions(read), lacking)
    return result


def _is_latin(stem: str) -> bool:
    """Whether most of its letters are those of English, the only language that the rules read."""
    return stem.isascii() or sum(1 if each.isascii() else -1 for each in stem[:200] if each.isalpha()) >= 0


def _fault(asked: Asked, asking: bool) -> Finding | None:
    def finding(severity: Severity, detail: str, span: Span | None) -> Finding:
        return Finding.about(asked, severity, detail, excerpt("Question", asked.text, [span]))

    if not asked.pictures and (reference := missing_reference(asked.text)):
        words = quoted(asked.text[slice(*reference.span)])
        detail = f"It refers to {reference.kind} that it does not include: {words}."
        return finding("high" if reference.certain else "medium", detail, reference.span)
    if asked.is_open and (reason := _needs_choices(asked)):
        cited = re.search("“(.*)”", reason)
        span = find_phrase(asked.text, cited[1]) if cited else None
        # "Which of these: a, b or c?" carries its own choices.
        if asked.answers and all(len(a) > 1 and find_phrase(asked.text, a) for a in asked.answers[:1]):
            return None
        severity: Severity = "medium" if "exception" in reason else "high"
        return finding(severity, f"It is asked without its choices, but needs them. {reason}", span)
    if asking and _asks_nothing(asked):
        return finding("medium", "It asks no question and gives no instruction.", None)
    return None


def _needs_choices(asked: Asked) -> str | None:
    """Why the question cannot be answered without its choices, or None.

    `convert` may drop a question on a doubt. Where no choices are known to exist, a finding needs more.
    """
    reason = needs_choices(asked.text, asked.choices, asked.gold)
    if not reason or asked.choices:
        return reason
    if "exception" in reason:  # "Which values can m NOT have?" has an answer of its own
        return reason if _ENDS_IN_EXCEPT.search(asked.stem) else None
    return None if _BACKWARD.search(reason) else reason


def _asks_nothing(asked: Asked) -> bool:
    """A finished statement. An unfinished one asks to be completed, and options ask to be chosen from."""
    stem = clipped(asked.stem)
    english = sum(not letter.isascii() for letter in stem[:200]) < 3
    return asked.is_open and stem.endswith(".") and english and not _ASKS.search(stem)


def _prompt_supplies(sent: Sent) -> bool:
    """Whether the prompt has what its question lacks."""
    asked, own = sent.question, sent.parts().own
    if reference := missing_reference(asked.text):
        beside = without(own, [asked.text, *asked.options])
        has_room = reference.kind != "a figure" and len(beside.split()) > 80
        return has_room or (asked.text.strip() in own and not missing_reference(own))
    if asked.options and all(option in own for option in asked.options):
        return True
    return _asks_nothing(asked) and "?" in own


def _consult(ask: Ask, questions: list[Asked], result: Result) -> list[int]:
    """Add the model's findings to the result. Returns the numbers of the questions that it gave a verdict on."""
    prompts = (_PROMPT.format(question=clipped(asked.in_full)) for asked in questions)
    replies = ask([ChatRequest([user(prompt)], max_tokens=400) for prompt in prompts])
    read = []
    for asked, reply in zip(questions, replies, strict=True):
        said = without_reasoning(reply.text or "").strip()
        verdicts = list(_VERDICT.finditer(said))
        if not verdicts or re.search(r"answerable or unanswerable\W*$", said, re.IGNORECASE):
            continue
        read.append(asked.number)
        if verdicts[-1][1] or verdicts[-1][2]:
            detail = f"The model finds it unanswerable: {preview(said, 200)}"
            opinion = excerpt("The model's reply", said, [verdicts[-1].span()])
            result.add(Finding("medium", detail, asked, [excerpt("Question", asked.text), opinion]))
    return read


CHECK = Check(
    check,
    "Unanswerable",
    "Questions that lack a figure, a part or their choices.",
    "question",
    reads_verdicts=False,
)
