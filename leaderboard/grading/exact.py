"""The `exact` grader: the reply is the gold answer, character for character."""

from leaderboard.grading.assessment import quoted, was_cut_off
from leaderboard.grading.rules.grader import accepted_answers, without_gold, without_reply
from leaderboard.records import Response, Status, Verdict
from leaderboard.text.options import as_label, required_options
from leaderboard.text.reasoning import without_reasoning

EXACT = "exact"


def grade_exactly(response: Response) -> Verdict:
    """Accept only a reply that is an accepted answer, character for character.

    Only reasoning blocks and the white space around the reply are left out.
    """
    if verdict := without_reply(response, EXACT) or without_gold(response, EXACT):
        return verdict
    text = without_reasoning(response.response or "")
    said = text.strip()
    if not said:
        status: Status = "truncated" if was_cut_off(response) else "no_answer"
        return Verdict(EXACT, False, status, reason="The reply gives no answer.")
    answers = _answers(response)
    span = text.index(said), text.index(said) + len(said)
    reason = (
        f"The reply is exactly {quoted(said)}."
        if said in answers
        else f"The reply is not {quoted(answers[0])}."
    )
    extracted = as_label(said[:200], response.choices if response.run.format == "mcq" else None)
    return Verdict(EXACT, said in answers, "scored", extracted, reason, span)


def _answers(response: Response) -> list[str]:
    """An option may be given by its label or by its text."""
    if response.run.format != "mcq":
        return [answer.strip() for answer in accepted_answers(response)]
    required = required_options(response)
    if len(required) > 1:
        return [separator.join(required) for separator in (", ", ",", "")]
    labels = [as_label(gold, response.choices) for gold in response.gold]
    return [answer.strip() for answer in labels + accepted_answers(response)]
