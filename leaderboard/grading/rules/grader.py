"""The `rules` grader: a verdict with a reason, and no model."""

import re

from leaderboard.grading import elementary
from leaderboard.grading.assessment import Assessment, was_cut_off
from leaderboard.grading.rules.choices import Extraction, extract_choice
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.plain_statement import stated_answer
from leaderboard.grading.rules.several import match_options
from leaderboard.records import OWN_LABELS, RULES, RULES_VERSION, Response, Verdict
from leaderboard.text import normalise, preview
from leaderboard.text.options import option_index, option_label, option_text, required_options

_LETTERS = [chr(0) * (index + 1) for index in range(26)]  # stand-ins for options that were not recorded
_LIKELY_OPTIONS = 10  # without recorded options, the gold answer "AC" is a set of labels, and "DNA" is not


def grade_by_rules(response: Response, classes: ClassLabels | None = None) -> Verdict:
    """Grade a response. With the `classes` of the responses around it, another class label is surely wrong."""
    verdict = _grade(response, classes.of(response.dataset) if classes else [])
    verdict.rules_version = RULES_VERSION  # also where there was nothing to read
    verdict.sure = None if verdict.score is None else verdict.sure
    return verdict


def _grade(response: Response, classes: list[str]) -> Verdict:
    if "checker" in response.tags:
        return without_reply(response, RULES) or elementary.check(response)
    if verdict := ungradable(response, RULES):
        return verdict
    reply = response.response or ""
    if response.run.format != "mcq":
        return _open(response, reply, classes)
    choices = response.choices or _LETTERS[:_LIKELY_OPTIONS]
    if required := required_options(response, choices):
        assessment = match_options(reply, choices, required, response.question)
        if OWN_LABELS in response.tags:
            assessment = assessment._replace(doubt="It may use the options' own labels.")
        # Where just one option is right, only a reply that clearly picks several is read as a set.
        if len(required) > 1 or ("," in (assessment.extracted or "") and not assessment.doubt):
            return assessment.verdict(was_cut_off(response))
    return _choice(response, reply)


def chosen_option(response: Response) -> Extraction:
    """The option that a reply chose, as A, B, C, whichever labels the reply itself uses."""
    reply, choices = response.response or "", response.choices or _LETTERS
    own = response.tags.get(OWN_LABELS, "").upper().split()
    if len(own) == len(choices) and (found := extract_choice(reply, choices, response.question, own)).label:
        label = option_label(own.index(found.label))
        return found._replace(
            label=label, reason=f"{found.reason} Option {found.label} is shown here as {label}."
        )
    return extract_choice(reply, choices, response.question)


def answer_given(response: Response) -> str | None:
    """What a reply answered, whatever the gold answer is: an option's label, or its final answer's own words."""
    if response.run.format == "mcq":
        return chosen_option(response).label
    reply, question = response.response or "", response.question or ""
    found = match_answer(reply, [], question, cut_off=was_cut_off(response)).extracted
    return found and stated_answer(found, question)


def ungradable(response: Response, grader: str) -> Verdict | None:
    """The verdict on a response that cannot be scored: a failed call, no reply or no usable gold answer."""
    verdict = without_reply(response, grader) or without_gold(response, grader)
    if verdict is None and (label := _unrecorded_option(response)):
        reason = f"The reply picks {label}, but the options were not recorded and the gold answer is text."
        return Verdict(grader, None, "unjudged", label, reason)
    return verdict


def without_gold(response: Response, grader: str) -> Verdict | None:
    if any(answer.strip() for answer in response.gold):
        return None
    return Verdict(grader, None, "unjudged", reason="The question has no gold answer.")


def accepted_answers(response: Response) -> list[str]:
    """The gold answers as text. An open question's gold may still be the label of one of its options."""
    choices = response.choices or []
    if len(required := required_options(response)) > 1:
        return [" and ".join(option_text(label, choices) for label in required)]
    return [gold if gold in choices else option_text(gold, choices) for gold in response.gold if gold.strip()]


def without_reply(response: Response, grader: str) -> Verdict | None:
    if error := (response.usage or {}).get("error"):
        return Verdict(grader, None, "error", reason=f"The call failed: {preview(str(error), 200)}")
    if not response.response and any(verdict.status == "error" for verdict in response.verdicts):
        return Verdict(grader, None, "error", reason="The source recorded a failed call.")
    if response.response is None and not was_cut_off(response):
        return Verdict(grader, None, "unjudged", reason="No reply was recorded.")
    return None


def _unrecorded_option(response: Response) -> str | None:
    """The label that a reply ends on, where nothing says which label the gold answer has."""
    if response.run.format != "mcq" or response.choices:
        return None
    reply = response.response or ""
    if required_options(response, _LETTERS[:_LIKELY_OPTIONS]) or any(
        option_index(gold.strip("(). "), _LETTERS) is not None
        or normalise(reply).rstrip(".") == normalise(gold)
        for gold in response.gold
    ):
        return None
    label = extract_choice(reply, _LETTERS, response.question).label
    return label if re.findall(r"\w+", reply[-40:])[-1:] == [label] else None


def _choice(response: Response, reply: str) -> Verdict:
    choices = response.choices or _LETTERS
    indexes = (option_index(gold, choices) for gold in response.gold)
    right = [index for index in indexes if index is not None]
    right = right or [i for g in response.gold if (i := option_index(g.strip("(). "), choices)) is not None]
    if not right and not response.choices:
        return _open(response, reply, [])
    label, reason, span, doubt = chosen_option(response)
    if not right:
        reason = f"The gold answer “{preview(response.gold[0], 60)}” is none of the options."
        return Verdict(RULES, None, "unjudged", label, reason, span)
    chosen = option_index(label, choices)
    gold = " or ".join(map(option_label, right))
    correct = chosen is not None and any(choices[chosen] == choices[index] for index in right)
    if chosen in right:
        reason += " That is the gold answer."
    elif correct:
        reason += f" It has the same text as the gold answer, {gold}."
    elif chosen is not None:
        reason += f" The gold answer is {gold}."
    cut_off = was_cut_off(response)
    doubt = "" if cut_off and label is None else doubt
    return Assessment(reason, correct, label, span, doubt).verdict(cut_off)


def _open(response: Response, reply: str, classes: list[str]) -> Verdict:
    accepted, cut_off = accepted_answers(response), was_cut_off(response)
    return match_answer(reply, accepted, response.question, cut_off=cut_off, classes=classes).verdict(cut_off)
