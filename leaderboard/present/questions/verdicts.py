"""A response's verdicts: who gave each, and why."""

from dataclasses import replace
from typing import NamedTuple

from leaderboard.present.markup import Markup, Part, badge, foldout, join, muted, strong, tag
from leaderboard.present.phrases import moment
from leaderboard.present.questions import transcript
from leaderboard.present.questions.sharing import once
from leaderboard.present.questions.texts import Sent, as_sent, block, prompt_box, terms
from leaderboard.present.runs import verdict_badge
from leaderboard.present.urls import Urls
from leaderboard.records import NO_REASON, REVIEW, RULES, SOURCE, Response, Verdict
from leaderboard.text.answers import answer_text, gold_text
from leaderboard.text.outline import is_trial


class _Grounds(NamedTuple):
    """Why a verdict is what it is. Many responses to a question have the same."""

    reason: str | None
    lacking: str  # what to say in its place
    answers: tuple[tuple[str, str | None], ...]  # what the reply was read as, and the gold answer
    reply: str | None  # a judge's
    prompt: Sent


def verdicts(urls: Urls, response: Response, *, folded: bool = False) -> list[Part]:
    """The verdict that counts, then the other graders', the latest first. Reviews have their own history.

    With `folded`, a judge's prompt and raw reply open on a click.
    """
    counted = response.counted
    parts: list[Part] = [_verdict(urls, response, counted, folded)]
    if response.verifier or response.failure:
        parts.append(transcript.verifier(urls, response))
    if others := [v for v in reversed(response.verdicts) if v is not counted and v.grader != REVIEW]:
        parts += [tag("h3", "", "Other verdicts"), *(_verdict(urls, response, v, folded) for v in others)]
    return parts


def lacking_reason(verdict: Verdict) -> str:
    return NO_REASON if verdict.grader.startswith(SOURCE) else "No reason was given."


def _verdict(urls: Urls, response: Response, verdict: Verdict, folded: bool) -> Markup:
    withdrawn = verdict.grader == REVIEW and verdict.score is None
    parts = [badge("Withdrawn") if withdrawn else verdict_badge(verdict), " by ", strong(verdict.grader), " "]
    judge = verdict.judge_model if verdict.judge_model and verdict.judge_model not in verdict.grader else None
    who = [judge and f"judged by {judge}", verdict.author, verdict.time and moment(verdict.time)]
    if any(who):
        parts += [muted(join(who, " · ")), " "]
    if response.has_outdated(verdict):
        against = "a correction that does not stand" if verdict.corrected_gold else "the old gold answer"
        parts += [badge(f"Given against {against}", "warn"), " "]
    lacking = "" if response.verifier else lacking_reason(verdict)
    answers = _answers(urls, response, verdict)
    grounds = _Grounds(verdict.reason, lacking, answers, verdict.reply, as_sent(verdict.prompt))
    return tag("div", "verdict", *parts, once(urls, _explained, grounds, folded, words="Why"))


def _answers(urls: Urls, response: Response, verdict: Verdict) -> tuple[tuple[str, str | None], ...]:
    """What the reply was read as, and the gold answer that the verdict was given against."""
    read, is_reward = verdict.extracted, not response.gold and is_trial(response)
    if verdict.grader == REVIEW or (read is None and (verdict.reason or is_reward)):
        return ()
    read = read and answer_text(read, response.run.format, response.choices)
    if response.has_outdated(verdict):
        then = verdict.corrected_gold.split("\n") if verdict.corrected_gold else response.published_gold
        response = replace(response, gold=then or [])
    elif urls.on_site and verdict.grader == RULES:  # a site has each text once, and their reason has the gold
        return () if read == response.response else (("Read as", read),)
    return ("Read as", read), ("Gold", gold_text(response))


def _explained(urls: Urls, grounds: _Grounds, folded: bool) -> Markup:
    parts: list[Part] = []
    if not grounds.reason:
        parts.append(tag("p", "muted", grounds.lacking) if grounds.lacking else None)
    elif not (urls.on_site and (grounds.reply or "").startswith(grounds.reason)):  # a site has each text once
        parts.append(block(urls, grounds.reason, "prose"))
    if grounds.answers:
        parts.append(terms(urls, grounds.answers, "prose"))
    judged: list[Part] = []
    if grounds.reply is not None:
        judged += [tag("div", "role", "The judge's raw reply"), block(urls, grounds.reply)]
    if grounds.prompt is not None:
        judged += [tag("div", "role", "The judge's prompt"), prompt_box(urls, grounds.prompt)]
    if folded and judged:
        judged = [foldout("What the judge was asked, and said", judged)]
    return tag("", "", *parts, *judged)
