"""One response in full: the question, the prompt, the reply, and every verdict."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, Literal

from leaderboard.actions.reviews import Review
from leaderboard.changes import Log
from leaderboard.present.markup import (
    Markup,
    Part,
    badge,
    caption,
    foldout,
    join,
    literal,
    muted,
    offer,
    strong,
    tag,
)
from leaderboard.present.phrases import moment
from leaderboard.present.questions import transcript
from leaderboard.present.questions.pictures import other_pictures, picture
from leaderboard.present.runs import verdict_badge
from leaderboard.present.urls import Urls
from leaderboard.prices import dollars
from leaderboard.records import NO_REASON, REVIEW, SOURCE, Message, Response, Step, Verdict
from leaderboard.text import count
from leaderboard.text.answers import answer_text, gold_text
from leaderboard.text.differences import Spans, differences
from leaderboard.text.options import label_set, option_index, option_label, required_options
from leaderboard.text.outline import is_trial
from leaderboard.text.transcripts import picture_keys

_EXAMPLE: tuple[Literal["question", "answer"], ...] = ("question", "answer")
LONG_TEXT = 20_000  # characters; the rest is sent on request
_LINE, _LINES_IN_VIEW, _LINES_BEFORE = 70, 16, 6  # a reply's box holds about 70 characters by 19 lines


def question_card(
    urls: Urls,
    response: Response,
    picked: str | None = None,
    *,
    with_tags: bool = True,
    with_prompt: bool = False,
) -> Markup:
    """The question as this response was shown it. `with_prompt` lets the prompt stand in for a missing text."""
    text = response.question
    parts: list[Part] = [
        _cut(urls, text, "prose question") if text else muted("The question's text was not recorded.")
    ]
    if not text and (task := asked(response)):
        parts = [_section("Task, as the agent was given it", _cut(urls, task, "prose question task"))]
    elif with_prompt and not text and response.prompt:
        parts = [_section("Prompt", _turns(urls, response.prompt))]
    parts += [picture(urls, part) for part in response.pictures or ()]
    gold = {option_index(answer, response.choices) for answer in required_options(response) or response.gold}
    if response.choices and response.run.format == "mcq":
        chosen = {
            option_index(label, response.choices)
            for label in label_set(picked or "", response.choices) or [picked or ""]
        }
        options = [
            tag(
                "li",
                "good" * (index in gold),
                [strong(f"{option_label(index)}. "), tag("span", "prose", choice[:LONG_TEXT]), " "],
                badge("✓ Gold", "good") if index in gold else None,
                [" ", badge("Picked")] if index in chosen else None,
            )
            for index, choice in enumerate(response.choices)
        ]
        parts.append(tag("ul", "options", options))
    if (response.run.format == "open" or gold <= {None}) and (response.gold or not is_trial(response)):
        parts.append(tag("ul", "options", tag("li", "good", strong("Gold: "), _gold(response))))
    tags = [f"{name}: {value}" for name, value in response.tags.items() if with_tags]
    return tag("div", "card", parts, tag("div", "role", join(tags, " · ")) if tags else None)


def wording(response: Response) -> tuple[Any, ...]:
    """What `question_card` shows of a response, apart from its tags."""
    return asked(response), picture_keys(response.pictures), response.choices, response.gold


def asked(response: Response) -> str | None:
    """The question's text. A trial that has none has the task as its agent was given it."""
    return response.question or (transcript.task(response) if is_trial(response) else None)


def in_halves(urls: Urls, response: Response, shared: Callable[[Part], Part] = lambda part: part) -> Markup:
    """The exchange beside its verdicts. What other responses may have too passes through `shared`."""
    verdicts = tag("div", "card", _verdicts(urls, response))
    return tag("div", "halves" + " trial" * is_trial(response), _exchange(urls, response, shared), verdicts)


def _exchange(urls: Urls, response: Response, shared: Callable[[Part], Part]) -> Markup:
    """What the model was sent, and what it replied. A transcript holds both."""
    prompt: Part = None
    if not is_trial(response):
        sent = muted("Not recorded.") if response.prompt is None else shared(_turns(urls, response.prompt))
        others = other_pictures(urls, response)
        prompt = _section(
            "Prompt", sent, foldout(count(len(others), "other picture"), others) if others else None
        )
    examples = shared(
        [_titled(urls, part, each[part]) for each in response.examples or [] for part in _EXAMPLE]
    )
    parts = [
        _reply(urls, response),
        prompt,
        foldout(count(len(response.examples), "few-shot example"), examples) if response.examples else None,
        _section("Steps", _steps(urls, response.steps)) if response.steps else None,
        tag("div", "role", _usage(response)) if response.usage else None,
    ]
    return tag("div", "card", parts)


def side_card(urls: Urls, response: Response, title: Part) -> Markup:
    """One of two responses that stand side by side: its reply and its verdicts."""
    steps = foldout("Its steps", _steps(urls, response.steps)) if response.steps else None
    usage = tag("div", "role", _usage(response)) if response.usage else None
    return tag(
        "div", "card", title, _reply(urls, response), steps, _verdicts(urls, response, folded=True), usage
    )


def prompt_cards(urls: Urls, pair: Sequence[Response], titles: Sequence[Part]) -> Markup | None:
    """Two responses' prompts, with the words that only one of them has marked. Equal prompts are shown once."""
    first, second = prompts = [response.prompt for response in pair]
    if first == second:
        return tag("div", "card", _section("Both had this prompt", _turns(urls, first))) if first else None
    marks = differences(_texts(first), _texts(second)) if first and second else ([], [])
    halves = []
    for title, prompt, marked in zip(titles, prompts, marks, strict=True):
        shown = _turns(urls, prompt, marked) if prompt else muted("Not recorded.")
        halves.append(tag("div", "card differing", _section("Prompt", tag("p", "muted", title), shown)))
    is_marked = any(map(any, marks))
    said = caption("The prompts differ. What only one of them has is marked.") if is_marked else None
    return join([said, tag("div", "halves level", halves)])


def reply_card(urls: Urls, response: Response) -> Markup:
    """The reply alone, with no sign of how it was graded."""
    return tag("div", "card", _reply(urls, response, blind=True))


def _verdicts(urls: Urls, response: Response, *, folded: bool = False) -> Part:
    """The verdict that counts, then the other graders', the latest first. Reviews have their own history."""
    counted = response.counted
    others = [v for v in reversed(response.verdicts) if v is not counted and v.grader != REVIEW]
    first, *rest = (_verdict(urls, response, verdict, folded) for verdict in (counted, *others))
    checked = transcript.verifier(urls, response)
    return [_section("Verdict", first), checked, _section("Other verdicts", rest) if rest else None]


def place_of(question: Any) -> str:
    """A question's dataset and id. The id alone, where it begins with the dataset's name."""
    is_named = question.question_id.startswith(question.dataset)
    return str(question.question_id) if is_named else f"{question.dataset} / {question.question_id}"


def no_reason(verdict: Verdict) -> Markup:
    return muted(NO_REASON if verdict.grader.startswith(SOURCE) else "No reason was given.")


def review_badge(review: Verdict) -> Markup:
    return badge("? Can't tell") if review.score is None else verdict_badge(review)


def review_history(history: Log) -> Markup:
    entries = []
    for entry in reversed(history.entries):
        state = history.state(entry)
        what = review_badge(entry.verdict) if isinstance(entry, Review) else badge("Undo")
        when = moment(entry.time)
        facts = muted(join([when, None if state == "undo" else state], " · "))
        by = tag("p", "", what, " by ", strong(entry.author or "an unnamed author"), " ", facts)
        entries.append(tag("div", "verdict", by, entry.reason and tag("div", "prose", entry.reason)))
    return tag("div", "card", _section("Reviews, the latest first", entries))


def _verdict(urls: Urls, response: Response, verdict: Verdict, folded: bool) -> Markup:
    """With `folded`, a judge's prompt and raw reply open on a click."""
    withdrawn = verdict.grader == REVIEW and verdict.score is None
    judge = verdict.judge_model if verdict.judge_model and verdict.judge_model not in verdict.grader else None
    who = join([judge and f"judged by {judge}", verdict.author, moment(verdict.time)], " · ")
    mark = badge("Withdrawn") if withdrawn else verdict_badge(verdict)
    is_old = response.has_outdated(verdict)
    against = "a correction that does not stand" if verdict.corrected_gold else "the old gold answer"
    outdated = [" ", badge(f"Given against {against}", "warn")] if is_old else None
    parts: list[Part] = [
        tag("p", "", mark, " by ", strong(verdict.grader), " ", muted(who), outdated),
        _cut(urls, verdict.reason, "prose")
        if verdict.reason
        else None
        if response.verifier
        else no_reason(verdict),
    ]
    is_reward = is_trial(response) and not response.gold
    if verdict.grader != REVIEW and (verdict.extracted is not None or not (verdict.reason or is_reward)):
        read = (
            muted("not recorded")
            if verdict.extracted is None
            else _cut(urls, answer_text(verdict.extracted, response.run.format, response.choices), "prose")
        )
        then = verdict.corrected_gold.split("\n") if verdict.corrected_gold else response.published_gold
        given = replace(response, gold=then or []) if is_old else response
        terms = {"Read as": read, "Gold": _gold(given)}
        parts.append(
            tag("dl", "", [[tag("dt", "", term), tag("dd", "", text)] for term, text in terms.items()])
        )
    judged: list[Part] = []
    if verdict.reply is not None:
        judged.append(_titled(urls, "The judge's raw reply", verdict.reply))
    if verdict.prompt is not None:
        judged += [tag("div", "role", "The judge's prompt"), _turns(urls, verdict.prompt)]
    return tag(
        "div",
        "verdict",
        parts,
        foldout("What the judge was asked, and said", judged) if folded and judged else judged,
    )


def _steps(urls: Urls, steps: list[Step]) -> Part:
    shown: list[Part] = []
    for place, step in enumerate(steps, 1):
        vote = f"votes {step['vote']}" if step.get("vote") else "no vote" if "vote" in step else None
        value = step.get("score")
        score = None if value is None else f"score {round(value, 4) if isinstance(value, float) else value}"
        title = join([step.get("title") or f"{step.get('kind', 'step')} {place}", vote, score], " · ")
        prompt = foldout("Its prompt", _turns(urls, step["prompt"])) if step.get("prompt") else None
        text = _cut(urls, str(step["text"])) if step.get("text") else None
        shown += [tag("div", "role", title), prompt, text]
    return shown


def _turns(urls: Urls, prompt: str | list[Message], marks: Sequence[Spans] = ()) -> Part:
    """`marks` has the ranges to highlight in each turn."""
    if isinstance(prompt, str):
        return _marked(urls, prompt, marks[0] if marks else ())
    return [
        _titled(urls, turn.get("role"), turn.get("content"), spans)
        for turn, spans in zip(prompt, marks or repeat(()), strict=False)
    ]


def _titled(urls: Urls, title: Part, content: object, spans: Spans = ()) -> Part:
    return [tag("div", "role", title), _marked(urls, _text(content), spans)]


def _texts(prompt: str | list[Message]) -> list[str]:
    return [prompt] if isinstance(prompt, str) else [_text(turn.get("content")) for turn in prompt]


def _text(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)


def _reply(urls: Urls, response: Response, *, blind: bool = False) -> Part:
    """The reply or an agent's transcript; and unless it is `blind`, what decided it and how its call failed."""
    span, error = (None, None) if blind else (response.counted.span, (response.usage or {}).get("error"))
    failure = _cut(urls, str(error), "prose wrong") if error else None
    if is_trial(response):
        return _section("Transcript", transcript.steps(urls, response, blind=blind), failure)
    if text := response.response:
        return _section("Reply", _marked(urls, text, [span] if span else ()), failure)
    return _section(
        "Reply", muted("The reply was empty." if text == "" else "No reply was recorded."), failure
    )


def _marked(urls: Urls, text: str, spans: Spans) -> Markup:
    """A text with some ranges highlighted. A long one opens at the first, with what came before it folded."""
    if not spans or urls.get("whole") == "1" or not (start := _opening(text, spans[0][0])):
        return _cut(urls, text, spans=spans)
    earlier = foldout(f"The first {start:,} characters", _cut(urls, text[:start]))
    return earlier + _cut(urls, text[start:], spans=[(low - start, high - start) for low, high in spans])


def _opening(text: str, deciding: int) -> int:
    """Where to start, so that this place is in view without scrolling: at a line, or else at a word."""
    lines = text[:deciding].split("\n")
    if deciding >= len(text) or sum(1 + len(line) // _LINE for line in lines) <= _LINES_IN_VIEW:
        return 0
    start = deciding - min(len("\n".join(lines[-_LINES_BEFORE:])), _LINES_BEFORE * _LINE)
    return start if text[start - 1] == "\n" else text.find(" ", start, deciding) + 1 or start


def _usage(response: Response) -> Markup:
    known = {name: value for name, value in (response.usage or {}).items() if value is not None}
    shown = {name: round(value, 2) if isinstance(value, float) else value for name, value in known.items()}
    if isinstance(cost := known.get("cost"), int | float):
        shown["cost"] = dollars(cost)
    return join((f"{name.replace('_', ' ')}: {shown[name]}" for name in shown if name != "error"), " · ")


def _gold(response: Response) -> Markup:
    gold = gold_text(response)
    return muted("not recorded") if gold is None else tag("span", "prose", gold[:LONG_TEXT])


def _cut(urls: Urls, text: str, css: str = "", spans: Spans = ()) -> Markup:
    whole = len(text) <= LONG_TEXT or urls.get("whole") == "1"
    shown = text if whole else text[:LONG_TEXT]
    block = (
        tag("div", css, shown) if css else literal(shown, [span for span in spans if span[0] < len(shown)])
    )
    if whole:
        return block
    rest = offer(f"Show all {len(text):,} characters", urls.here(whole=1), "stay")
    return block + (rest or muted(f"This is its start. The whole text has {len(text):,} characters."))


def _section(title: str, *parts: Part) -> Part:
    return [tag("h3", "", title), *parts]
