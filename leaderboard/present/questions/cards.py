"""One response in full: the question, the prompt, the reply, and every verdict."""

import re
from collections.abc import Container, Sequence
from typing import Any, Literal

from leaderboard.actions.reviews import Review
from leaderboard.changes import Log
from leaderboard.present.markup import Markup, Part, badge, caption, foldout, join, muted, strong, tag
from leaderboard.present.phrases import moment
from leaderboard.present.questions import texts, transcript
from leaderboard.present.questions.pictures import other_pictures, picture
from leaderboard.present.questions.sharing import once
from leaderboard.present.questions.texts import LONG_TEXT, Sent, Turns, as_sent, block, prompt_box, texts_of
from leaderboard.present.questions.verdicts import lacking_reason, verdicts
from leaderboard.present.runs import verdict_badge
from leaderboard.present.urls import Urls
from leaderboard.prices import dollars
from leaderboard.records import Response, Step, Verdict
from leaderboard.text import count
from leaderboard.text.answers import gold_text
from leaderboard.text.differences import differences
from leaderboard.text.options import label_set, option_index, option_label, required_options
from leaderboard.text.outline import is_trial
from leaderboard.text.transcripts import picture_keys

_EXAMPLE: tuple[Literal["question", "answer"], ...] = ("question", "answer")
_TOKENS = {"input_tokens": "in", "output_tokens": "out"}
_COMMIT, _SHORT_COMMIT = re.compile("[0-9a-f]{40}"), 7  # as git shortens one


def question_card(
    urls: Urls,
    response: Response,
    picked: str | None = None,
    *,
    with_tags: bool = True,
    with_prompt: bool = False,
) -> Markup:
    """The question as this response was shown it. `with_prompt` lets the prompt stand in for a missing text."""
    if response.question:
        parts: list[Part] = [once(urls, block, response.question, "prose question", words="The question")]
    elif task := asked(response):
        parts = _section("Task, as the agent was given it", once(urls, block, task, "prose question task"))
    elif with_prompt and response.prompt:
        parts = [_prompt(urls, as_sent(response.prompt))]
    else:
        parts = [muted("The question's text was not recorded.")]
    parts += [picture(urls, part) for part in response.pictures or ()]
    gold = {option_index(answer, response.choices) for answer in required_options(response) or response.gold}
    if response.choices and response.run.format == "mcq":
        chosen = {
            option_index(label, response.choices)
            for label in label_set(picked or "", response.choices) or [picked or ""]
        }
        parts.append(_options(response.choices, gold, chosen))
    if (response.run.format == "open" or gold <= {None}) and (response.gold or not is_trial(response)):
        parts.append(tag("ul", "options", tag("li", "good", strong("Gold: "), _gold(response))))
    tags = [f"{name}: {value}" for name, value in response.tags.items() if with_tags]
    return tag("div", "card", parts, tag("div", "role", join(tags, " · ")) if tags else None)


def _options(choices: Sequence[str], gold: Container[int | None], picked: Container[int | None]) -> Markup:
    options = [
        tag(
            "li",
            "good" * (index in gold),
            [strong(f"{option_label(index)}. "), choice[:LONG_TEXT]],
            [" ", badge("✓ Gold", "good")] if index in gold else None,
            [" ", badge("Picked")] if index in picked else None,
        )
        for index, choice in enumerate(choices)
    ]
    return tag("ul", "options prose", options)


def wording(response: Response) -> tuple[Any, ...]:
    """What `question_card` shows of a response, apart from its tags."""
    return asked(response), picture_keys(response.pictures), response.choices, response.gold


def asked(response: Response) -> str | None:
    """The question's text. A trial that has none has the task as its agent was given it."""
    return response.question or (transcript.task(response) if is_trial(response) else None)


def in_halves(urls: Urls, response: Response) -> Markup:
    """The exchange beside its verdicts."""
    halves = [
        tag("div", "card", _section(_reply_title(response), exchange(urls, response))),
        tag("div", "card", _section("Verdict", verdicts(urls, response))),
    ]
    return tag("div", "halves" + " trial" * is_trial(response), halves)


def exchange(urls: Urls, response: Response) -> list[Part]:
    """What the model was sent, and what it replied. A transcript holds both."""
    parts = _reply(urls, response)
    prompt = None
    if not is_trial(response):
        parts.append(once(urls, _prompt, prompt := as_sent(response.prompt), words="Its prompt"))
        if response.transcript and (others := other_pictures(urls, response)):
            parts.append(foldout(count(len(others), "other picture"), others))
    if response.examples:
        examples = tuple((part, texts.as_text(each[part])) for each in response.examples for part in _EXAMPLE)
        title, sent = count(len(response.examples), "few-shot example"), "".join(texts_of(prompt))
        if not urls.on_site or any(text not in sent for _, text in examples):  # a site has each text once
            parts.append(once(urls, _examples, title, examples, words=title))
    if response.steps:
        parts += _section("Steps", _steps(urls, response.steps))
    return [*parts, _usage(urls, response)]


def side_card(urls: Urls, response: Response, title: Part) -> Markup:
    """One of two responses that stand side by side: its reply and its verdicts."""
    steps = foldout("Its steps", _steps(urls, response.steps)) if response.steps else None
    reply = _section(_reply_title(response), _reply(urls, response))
    graded = _section("Verdict", verdicts(urls, response, folded=True))
    return tag("div", "card", title, reply, steps, graded, _usage(urls, response))


def prompt_cards(urls: Urls, pair: Sequence[Response], titles: Sequence[Part]) -> Markup | None:
    """Two responses' prompts, with the words that only one of them has marked. Equal prompts are shown once."""
    first, second = prompts = [as_sent(response.prompt) for response in pair]
    if first == second:
        return (
            tag("div", "card", _section("Both had this prompt", prompt_box(urls, first))) if first else None
        )
    marks = differences(texts_of(first), texts_of(second)) if first and second else ([], [])
    halves = []
    for title, prompt, marked in zip(titles, prompts, marks, strict=True):
        shown = texts.marked_prompt(urls, prompt, marked) if prompt else prompt_box(urls, None)
        halves.append(tag("div", "card differing", _section("Prompt", tag("p", "muted", title), shown)))
    is_marked = any(map(any, marks))
    said = caption("The prompts differ. What only one of them has is marked.") if is_marked else None
    return join([said, tag("div", "halves level", halves)])


def reply_card(urls: Urls, response: Response) -> Markup:
    """The reply alone, with no sign of how it was graded."""
    return tag("div", "card", _section(_reply_title(response), _reply(urls, response, blind=True)))


def place_of(question: Any) -> str:
    """A question's dataset and id. The id alone, where it begins with the dataset's name."""
    is_named = question.question_id.startswith(question.dataset)
    return str(question.question_id) if is_named else f"{question.dataset} / {question.question_id}"


def no_reason(verdict: Verdict) -> Markup:
    return muted(lacking_reason(verdict))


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


def _steps(urls: Urls, steps: list[Step]) -> Part:
    shown: list[Part] = []
    for place, step in enumerate(steps, 1):
        vote = f"votes {step['vote']}" if step.get("vote") else "no vote" if "vote" in step else None
        value = step.get("score")
        score = None if value is None else f"score {round(value, 4) if isinstance(value, float) else value}"
        title = join([step.get("title") or f"{step.get('kind', 'step')} {place}", vote, score], " · ")
        prompt = (
            foldout("Its prompt", prompt_box(urls, as_sent(step["prompt"]))) if step.get("prompt") else None
        )
        text = once(urls, block, str(step["text"])) if step.get("text") else None
        shown += [tag("div", "role", title), prompt, text]
    return shown


def _prompt(urls: Urls, prompt: Sent) -> Markup:
    return tag("", "", *_section("Prompt", prompt_box(urls, prompt)))


def _examples(urls: Urls, title: str, examples: Turns) -> Markup:
    return foldout(title, texts.terms(urls, examples))


def _reply_title(response: Response) -> str:
    return "Transcript" if is_trial(response) else "Reply"


def _reply(urls: Urls, response: Response, *, blind: bool = False) -> list[Part]:
    """The reply or an agent's transcript; and unless it is `blind`, what decided it and how its call failed."""
    span, error = (None, None) if blind else (response.counted.span, (response.usage or {}).get("error"))
    if is_trial(response):
        shown = transcript.steps(urls, response, blind=blind)
    elif text := response.response:
        shown = texts.marked(urls, text, [span] if span else ())
    else:
        shown = muted("The reply was empty." if text == "" else "No reply was recorded.")
    return [shown, block(urls, str(error), "prose wrong")] if error else [shown]


def _usage(urls: Urls, response: Response) -> Markup | None:
    """What the call took, in one line. That it ended as usual goes without saying."""
    if not response.usage:
        return None
    left: dict[str, Any] = {
        name: round(value, 2) if isinstance(value, float) and name != "cost" else value
        for name, value in response.usage.items()
        if value is not None and name != "error" and (name, value) != ("finish_reason", "stop")
    }
    tokens = [f"{left.pop(name)} {words}" for name, words in _TOKENS.items() if name in left]
    facts = [", ".join(tokens).replace(" ", " tokens ", 1)] * bool(tokens)
    if "seconds" in left:
        facts.append(f"{left.pop('seconds')} s")
    if isinstance(left.get("cost"), int | float):
        left["cost"] = dollars(left["cost"])
    if version := str(left.pop("model_version", "")):
        facts.append(
            f"version {version[:_SHORT_COMMIT] if urls.on_site and _COMMIT.fullmatch(version) else version}"
        )
    facts += [f"{name.replace('_', ' ')}: {value}" for name, value in left.items()]
    return tag("div", "role", join(facts, " · ")) if facts else None


def _gold(response: Response) -> Markup:
    gold = gold_text(response)
    return muted("not recorded") if gold is None else tag("span", "prose", gold[:LONG_TEXT])


def _section(title: str, *parts: Part) -> list[Part]:
    return [tag("h3", "", title), *parts]
