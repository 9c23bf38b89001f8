"""One response in full: the question, the prompt, the reply, and every verdict."""

import json

import streamlit as st
from markupsafe import Markup

from leaderboard.analysis.questions import answer_text, gold_text
from leaderboard.dashboard import links
from leaderboard.dashboard.colours import verdict_badge
from leaderboard.dashboard.markup import Part, badge, join, link, literal, muted, strong, tag
from leaderboard.records import NO_REASON, REVIEW, SOURCE, Message, Response, Step, Verdict
from leaderboard.text import count
from leaderboard.text.options import option_index, option_label

LONG_TEXT = 20_000  # characters; the rest is sent on request


def question_card(response: Response, picked: str | None = None, *, with_tags: bool = True) -> Markup:
    """The question as this response was shown it."""
    text = response.question
    parts: list[Part] = [
        _cut(text, "prose question") if text else muted("The question's text was not recorded.")
    ]
    gold = {option_index(answer, response.choices) for answer in response.gold}
    if response.choices and response.run.format == "mcq":
        chosen = option_index(picked, response.choices)
        options = [
            tag(
                "li",
                "good" * (index in gold),
                [strong(f"{option_label(index)}. "), tag("span", "prose", choice[:LONG_TEXT]), " "],
                badge("✓ Gold", "good") if index in gold else None,
                [" ", badge("Picked")] if index == chosen else None,
            )
            for index, choice in enumerate(response.choices)
        ]
        parts.append(tag("ul", "options", options))
    if response.run.format == "open" or gold <= {None}:
        parts.append(tag("ul", "options", tag("li", "good", strong("Gold: "), _gold(response))))
    tags = [f"{name}: {value}" for name, value in response.tags.items() if with_tags]
    return tag("div", "card", parts, tag("div", "role", join(tags, " · ")) if tags else None)


def exchange_card(response: Response, counted: Verdict) -> Markup:
    """What the model was sent, and what it replied."""
    failure = (response.usage or {}).get("error")
    reply = (
        _cut(response.response, span=counted.span)
        if response.response
        else muted("The reply was empty." if response.response == "" else "No reply was recorded.")
    )
    examples = [
        _turns([Message(role="question", content=e["question"]), Message(role="answer", content=e["answer"])])
        for e in response.examples or []
    ]
    return tag(
        "div",
        "card",
        _section("Reply", reply, tag("p", "wrong", failure) if failure else None),
        _section("Prompt", muted("Not recorded.") if response.prompt is None else _turns(response.prompt)),
        _folded(count(len(examples), "few-shot example"), examples) if examples else None,
        _section("Steps", _steps(response.steps)) if response.steps else None,
        tag("div", "role", _usage(response)) if response.usage else None,
    )


def reply_card(response: Response) -> Markup:
    """The reply alone, with no sign of how it was graded."""
    reply = _cut(response.response) if response.response else muted("The reply was empty.")
    return tag("div", "card", _section("Reply", reply))


def verdicts_card(response: Response, counted: Verdict) -> Markup:
    """The verdict that counts, then the other graders', the latest first. Reviews have their own history."""
    others = [v for v in reversed(response.verdicts) if v is not counted and v.grader != REVIEW]
    return tag(
        "div",
        "card",
        _section("Verdict", _verdict(response, counted)),
        _section("Other verdicts", [_verdict(response, verdict) for verdict in others]) if others else None,
    )


def _verdict(response: Response, verdict: Verdict) -> Markup:
    withdrawn = verdict.grader == REVIEW and verdict.correct is None
    judge = verdict.judge_model if verdict.judge_model and verdict.judge_model not in verdict.grader else None
    who = join([judge and f"judged by {judge}", verdict.author, verdict.time], " · ")
    parts: list[Part] = [
        tag(
            "p",
            "",
            badge("Withdrawn") if withdrawn else verdict_badge(verdict),
            " by ",
            strong(verdict.grader),
            " ",
            muted(who),
        ),
        _cut(verdict.reason, "prose")
        if verdict.reason
        else muted(NO_REASON if verdict.grader.startswith(SOURCE) else "No reason was given."),
    ]
    if verdict.grader != REVIEW and (verdict.extracted is not None or not verdict.reason):
        read = (
            muted("not recorded")
            if verdict.extracted is None
            else _cut(answer_text(verdict.extracted, response), "prose")
        )
        parts.append(
            tag(
                "dl",
                "",
                tag("dt", "", "Read as"),
                tag("dd", "", read),
                tag("dt", "", "Gold"),
                tag("dd", "", _gold(response)),
            )
        )
    if verdict.reply is not None:
        parts += [tag("div", "role", "The judge's raw reply"), _cut(verdict.reply)]
    if verdict.prompt is not None:
        parts += [tag("div", "role", "The judge's prompt"), _turns(verdict.prompt)]
    return tag("div", "verdict", parts)


def _steps(steps: list[Step]) -> Part:
    shown: list[Part] = []
    for place, step in enumerate(steps, 1):
        vote = f"votes {step['vote']}" if step.get("vote") else "no vote" if "vote" in step else None
        value = step.get("score")
        score = None if value is None else f"score {round(value, 4) if isinstance(value, float) else value}"
        title = join([step.get("title") or f"{step.get('kind', 'step')} {place}", vote, score], " · ")
        prompt = _folded("Its prompt", _turns(step["prompt"])) if step.get("prompt") else None
        shown += [tag("div", "role", title), prompt, _cut(str(step["text"])) if step.get("text") else None]
    return shown


def _turns(prompt: str | list[Message]) -> Part:
    if isinstance(prompt, str):
        return _cut(prompt)
    return [[tag("div", "role", turn.get("role")), _cut(_text(turn.get("content")))] for turn in prompt]


def _text(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _usage(response: Response) -> Markup:
    return join(
        (
            f"{name.replace('_', ' ')}: {round(value, 2) if isinstance(value, float) else value}"
            for name, value in (response.usage or {}).items()
            if name != "error" and value is not None
        ),
        " · ",
    )


def _gold(response: Response) -> Markup:
    gold = gold_text(response)
    return muted("not recorded") if gold is None else tag("span", "prose", gold[:LONG_TEXT])


def _cut(text: str, css: str = "", span: tuple[int, int] | None = None) -> Markup:
    whole = len(text) <= LONG_TEXT or st.query_params.get("whole") == "1"
    shown = text if whole else text[:LONG_TEXT]
    block = tag("div", css, shown) if css else literal(shown, [span] if span and span[0] < len(shown) else [])
    return block if whole else block + link(f"Show all {len(text):,} characters", links.here(whole=1), "stay")


def _section(title: str, *parts: Part) -> Part:
    return [tag("h3", "", title), *parts]


def _folded(title: str, content: Part) -> Markup:
    return tag("details", "", tag("summary", "", title), content)
