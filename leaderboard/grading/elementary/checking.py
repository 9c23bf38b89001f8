"""Grade a reply to an elementary task."""

import json

from leaderboard.grading.assessment import Assessment, was_cut_off
from leaderboard.grading.elementary.reply import prepare
from leaderboard.grading.elementary.suite import TASKS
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
            assessment = TASKS[name].checker(reply, arguments)
        else:
            assessment = Assessment("It has no answer of its own." if text.strip() else "The reply is empty.")
    except (KeyError, AttributeError, json.JSONDecodeError):
        reason = f'The gold answer and the tag "arguments" do not describe a question of {name}.'
        return Verdict(RULES, None, "unjudged", reason=reason)
    if cut_off and assessment.needs_ending and assessment.span and not text[assessment.span[1] :].strip():
        assessment = Assessment("Its sentence has no last word.")
    if assessment.extracted is None and not cut_off and len(reply.words()) > 1:
        assessment = assessment._replace(doubt="It may answer in a way that the checker does not know.")
    return assessment.verdict(cut_off)
