"""Grade a reply to an elementary task."""

import json

from leaderboard.grading.elementary.reply import Reading, prepare
from leaderboard.grading.elementary.suite import TASKS
from leaderboard.records import RULES, Response, Status, Verdict


def check(response: Response) -> Verdict:
    """The verdict of the checker that the tag `checker` names, on the tag `arguments` and the gold answer."""
    name, usage, text = response.tags.get("checker"), response.usage or {}, response.response
    cut_off = usage.get("finish_reason") == "length"
    if text is None and cut_off:
        text = ""
    if text is None:
        return Verdict(
            RULES, None, "error", reason=f"There is no reply: {usage.get('error', 'none is stored')}."
        )
    if name not in TASKS:
        return Verdict(RULES, None, "unjudged", reason=f'The tag "checker" names no elementary task: {name}.')
    reply = prepare(text, response.question or "", cut_off)
    try:
        arguments = {key: str(value) for key, value in json.loads(response.tags["arguments"]).items()}
        if response.gold:
            arguments["answer"] = response.gold[0]
        if reply.words():
            reading = TASKS[name].checker(reply, arguments)
        else:
            reading = Reading("It has no answer of its own." if text.strip() else "The reply is empty.")
    except (KeyError, AttributeError, json.JSONDecodeError):
        reason = f'The gold answer and the tag "arguments" do not describe a question of {name}.'
        return Verdict(RULES, None, "unjudged", reason=reason)
    status: Status = "scored"
    if cut_off and reading.needs_ending and reading.span and not text[reading.span[1] :].strip():
        reading = Reading("Its sentence has no last word.")
    if cut_off and reading.answer is None:
        status, reading = "truncated", Reading(f"{reading.reason} It was cut off.")
    elif reading.answer is None:
        status = "no_answer"
    return Verdict(RULES, reading.correct, status, reading.answer, reading.reason, reading.span)
