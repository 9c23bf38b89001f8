"""Grade a reply to an elementary task."""

import json

from leaderboard.grading.elementary.reply import prepare
from leaderboard.grading.elementary.suite import TASKS
from leaderboard.grading.reading import Reading, was_cut_off
from leaderboard.records import RULES, Response, Verdict


def check(response: Response) -> Verdict:
    """The verdict of the checker that the tag `checker` names, on the tag `arguments` and the gold answer."""
    name, text, cut_off = response.tags.get("checker"), response.response or "", was_cut_off(response)
    if response.response is None and not cut_off:
        cause = (response.usage or {}).get("error", "none is stored")
        return Verdict(RULES, None, "error", reason=f"There is no reply: {cause}.")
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
    if cut_off and reading.needs_ending and reading.span and not text[reading.span[1] :].strip():
        reading = Reading("Its sentence has no last word.")
    if reading.extracted is None and not cut_off and len(reply.words()) > 1:
        reading = reading._replace(doubt="It may answer in a way that the checker does not know.")
    return reading.verdict(cut_off)
