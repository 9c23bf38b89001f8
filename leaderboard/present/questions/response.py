"""One question: a response's evidence, or two responses' side by side."""

from collections.abc import Callable, Sequence
from functools import partial

from leaderboard.actions.browsing.answers import WIDTH, Answer
from leaderboard.actions.browsing.evidence import Evidence
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Markup, Part, caption, headline, join, link, muted, say, tag
from leaderboard.present.questions import cards
from leaderboard.present.questions.answers import MOST_SIBLINGS, which
from leaderboard.present.runs import model_name, verdict_badge, verdict_sign
from leaderboard.present.urls import Urls
from leaderboard.records import UNSPECIFIED, Response, which_response
from leaderboard.text import preview
from leaderboard.text.options import option_label
from leaderboard.text.outline import is_trial
from leaderboard.view import FORMATS, OTHER_FORMAT, run_name


def opening(urls: Urls, found: Evidence, way_back: Part, filtered: Sequence[str]) -> Blocks:
    """Who was marked how, and on which question. `filtered` has the words for the filters that decide a verdict."""
    response, *others = found.shown
    marked = [
        say("{} {}", verdict_badge(each.counted), name)
        for each, name in zip(found.shown, _names(urls, found), strict=True)
    ]
    yield headline(
        say("{} on {}", join(marked, " and "), cards.place_of(response)), [", " + each for each in filtered]
    )
    permalink = urls.response(response, back=False, beside=others[0] if others else None)
    links = [link("Link to this page", permalink, "stay"), *([] if others else _rivals(urls, found))]
    yield caption(join([way_back, None if others else _setting(found, response), *links], " · "))


def in_full(urls: Urls, found: Evidence) -> Blocks:
    yield from (_pair if found.shown[1:] else _alone)(urls, found)


def _alone(urls: Urls, found: Evidence) -> Blocks:
    response, counted = found.response, found.response.counted
    yield cards.question_card(urls, response, counted.extracted)
    if response.run.format == "open" and len(twin := found.keys[found.keys.format == "mcq"].head(1)):
        choices = [preview(choice, WIDTH) for answer in found.answers(twin) for choice in answer.choices]
        listed = join((f"{option_label(index)}. {choice}" for index, choice in enumerate(choices)), " · ")
        yield caption("Its choices, which this model was not shown: ", listed) if choices else None
    yield _siblings(found, response, urls.response)
    yield cards.in_halves(urls, response)


def _pair(urls: Urls, found: Evidence) -> Blocks:
    first, second = found.shown
    if cards.wording(first) == cards.wording(second):
        yield cards.question_card(urls, first)
    else:
        asked = [cards.question_card(urls, each, each.counted.extracted) for each in found.shown]
        yield tag("div", "halves level", asked)
    addresses: list[Callable[[Answer], str]] = [
        partial(urls.response, beside=second),
        lambda answer: urls.response(first, beside=answer),
    ]
    sides = []
    for each, address in zip(found.shown, addresses, strict=True):
        about = muted(_setting(found, each), " · ", link("Open it alone", urls.response(each)))
        title = [tag("p", "", model_name(urls, each.run.model), " ", about), _siblings(found, each, address)]
        sides.append(cards.side_card(urls, each, title))
    yield tag("div", "halves level", sides)
    yield cards.prompt_cards(
        urls, found.shown, [join([each.run.model, _setting(found, each)], " · ") for each in found.shown]
    )


def _names(urls: Urls, found: Evidence) -> list[Part]:
    """Each response's model, with what tells two runs of one model apart."""
    is_one_run = len({each.run for each in found.shown}) == 1
    settings = [
        (
            FORMATS[each.run.format].lower(),
            each.run.method,
            each.run.label,
            f"trial {each.trial}" * is_one_run,
        )
        for each in found.shown
    ]
    names: list[Part] = []
    for each, own in zip(found.shown, settings, strict=True):
        apart = ", ".join(
            word for word, *every in zip(own, *settings, strict=True) if word and len(set(every)) > 1
        )
        names.append([model_name(urls, each.run.model), f" ({apart})" if apart else None])
    return names


def _setting(found: Evidence, response: Response) -> Markup:
    run, has_trials = response.run, bool(found.siblings(response).trial.any())
    method = None if run.method == UNSPECIFIED else run.method
    one = which_response(response.variant, response.trial, response.attempt, trials=has_trials)
    unranked = None if response.ranked else "not part of the score"
    return join([FORMATS[run.format], method, run.label, one, unranked], " · ")


def _rivals(urls: Urls, found: Evidence) -> list[Part]:
    return [_other_format(urls, found), _other_outcome(urls, found) if is_trial(found.response) else None]


def _other_outcome(urls: Urls, found: Evidence) -> Markup | None:
    """A link that sets a passing trial beside a failed one, or the reverse. The same run's comes first."""
    response, keys = found.response, found.keys[found.keys.ranked]
    others = found.answers(keys.groupby("run_id").head(MOST_SIBLINGS))
    for answer in sorted(others, key=lambda each: (each.run != response.run, each.response_id)):
        if answer.verdict.score is not None and answer.verdict.passes != response.counted.passes:
            kind = "passing" if answer.verdict.passes else "failed"
            return link(f"Show beside a {kind} trial", urls.response(response, beside=answer), "stay")
    return None


def _other_format(urls: Urls, found: Evidence) -> Markup | None:
    """A link that sets the same model's response in the other format beside this one."""
    run = found.response.run
    twin = run._replace(format=OTHER_FORMAT[run.format])
    for answer in found.answers(found.keys[found.keys.name == run_name(twin)].head(1)):
        return link("Show both formats side by side", urls.response(found.response, beside=answer), "stay")
    return None


def _siblings(found: Evidence, response: Response, address: Callable[[Answer], str]) -> Markup | None:
    """A link for each trial and form of the question that the response's run has."""

    def pill(answer: Answer) -> Part:
        css = "pill stay" + " active" * (answer.response_id == response.id)
        return link([verdict_sign(answer.verdict), " ", which(answer) or "first"], address(answer), css)

    keys = found.siblings(response).head(MOST_SIBLINGS)
    return tag("div", "pills", *map(pill, found.answers(keys))) if len(keys) > 1 else None
