"""A page for each question, with every model's prompt, reply and verdicts."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import cached_property, lru_cache
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from leaderboard.actions.correct.effect import in_effect_on
from leaderboard.changes import OnQuestion
from leaderboard.names import shortened
from leaderboard.present import corrections
from leaderboard.present.markup import Markup, caption, foldout, headline, html, strong, tag
from leaderboard.present.phrases import STATUSES
from leaderboard.present.questions import cards
from leaderboard.present.questions.sharing import once, sharing
from leaderboard.present.questions.texts import as_sent, texts_of
from leaderboard.present.questions.verdicts import verdicts
from leaderboard.present.runs import colour, verdict_sign
from leaderboard.present.urls import Urls
from leaderboard.records import Response, Verdict, which_response
from leaderboard.site import frame
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.documents import Piece, Press
from leaderboard.site.files import digest
from leaderboard.site.limits import PART
from leaderboard.text import count, natural_order, preview
from leaderboard.text.answers import answer_text
from leaderboard.text.outline import is_trial
from leaderboard.view import FORMATS, run_name

_MOST_SIGNS = 12
_SIGNS = {"badge good": "u", "badge bad": "s"}

Alike = list[Response]  # trials that differ in nothing else
_natural = lru_cache(maxsize=4096)(natural_order)
_texts = attrgetter("question", "response", "steps", "examples", "transcript", "verifier")
_all_but_trial = attrgetter(*(each.name for each in fields(Response) if each.name not in ("trial", "id")))


def write(site: Addresses, per_page: int) -> Iterator[tuple[Any, list[Response]]]:
    """Write the questions' pages, and yield each question that is written, with its responses as published.

    This comes before the other pages, as it tells the site where each response is.
    """
    publication, privacy = site.publication, site.files.privacy
    log = site.checks.changes.log
    target, questions, namesakes = (
        Target("questions", publication.view),
        publication.responses(),
        Counter[Any](),
    )
    urls = site.urls(target)
    while batch := list(islice(questions, per_page)):
        anchors, pieces, ids = dict[Any, str](), list[Piece](), itertools.count()
        batch = [(question, sorted(map(privacy.response, stored), key=_order)) for question, stored in batch]
        for question, responses in batch:
            pieces += _question(
                urls, ids, question, responses, in_effect_on(log, question.question_no), anchors
            )
        dataset, question_id = first = batch[0][0].dataset, batch[0][0].question_id
        namesakes[first] += 1  # unrelated questions can share an id
        name = site.files.name(f"question {question_id} {dataset}", first, namesakes[first])
        document = frame.document(
            site, target, "Question" + "s" * (per_page > 1), path=f"{site.folder}/{name}"
        )
        addresses = Press(site.files).write(
            document._replace(title=f"{dataset} / {preview(question_id)}"), pieces
        )
        for key, anchor in anchors.items():
            site.evidence.setdefault(key, addresses[anchor])
        yield from batch


def _order(response: Response) -> tuple[Any, ...]:
    run = response.run
    by_run = run.format != "open", _natural(run.model.casefold()), run
    return *by_run, not response.ranked, _natural(response.variant), response.trial, response.attempt


def _question(
    urls: Urls,
    ids: Iterator[int],
    question: Any,
    responses: list[Response],
    changes: list[OnQuestion],
    anchors: dict[Any, str],
) -> Iterator[Piece]:
    """One piece; or several, where the replies are too long for one file. Fills in `anchors`."""
    opening = [
        headline(
            strong(tag("bdi", "", question.dataset)),
            " / ",
            tag("bdi", "", preview(question.question_id, 200)),
        ),
        caption(_tally(len({response.run for response in responses}), (each.counted for each in responses))),
        *map(corrections.standing, changes),
    ]
    for number, (part, size) in enumerate(_parts(responses)):
        sheet = _Sheet(replace(urls, state={"whole": ["1"]}) if size <= PART else urls, ids)
        formats = [sheet.format(list(same)) for _, same in groupby(part, attrgetter("run.format"))]
        anchor = f"q{digest(_key(part[0]))}"
        if not number:
            anchors[question.question_no] = anchors[question.dataset, question.question_id] = anchor
        anchors |= sheet.anchors
        section = tag("section", "asked stack", tag("div", "opening", opening), formats, id=anchor)
        yield _Brief(section, [anchor, *sheet.anchors.values()])


def _parts(responses: list[Response]) -> Iterator[tuple[list[Response], int]]:
    """As many as fit in a file, with their size. One that does not fit is alone."""
    part: list[Response] = []
    held = 0
    for response in responses:
        size = _size(response)
        if part and held + size > PART:
            yield part, held
            part, held = [], 0
        part.append(response)
        held += size
    yield part, held


def _size(response: Response) -> int:
    """About how many characters it takes."""
    texts: list[object] = [*texts_of(as_sent(response.prompt)), *_texts(response)]
    for verdict in response.verdicts:
        texts += verdict.reason, verdict.prompt, verdict.reply
    return 500 + sum(map(len, map(str, filter(None, texts))))


class _Brief(Piece):
    @cached_property
    def html(self) -> str:
        return html(self.content, brief=True)


class _Sheet:
    """Responses to one question. They are most of a site, so site.css knows their elements by place, not by class."""

    def __init__(self, urls: Urls, ids: Iterator[int]) -> None:
        self.anchors, self._variants = dict[Any, str](), dict[str, Response]()
        self._in_full, self._urls, self._names = urls, sharing(urls, ids), shortened(urls.colours)

    def format(self, responses: list[Response]) -> Markup:
        first, wording = responses[0], _wording(responses[0])
        opening = [tag("h2", "", FORMATS[first.run.format]), cards.question_card(self._in_full, first)]
        runs = [self._run(list(same), wording) for _, same in groupby(responses, attrgetter("run"))]
        return tag("div", "format", tag("div", "opening", opening), runs)

    def _run(self, responses: list[Response], wording: object) -> Markup:
        first, run = responses[0], responses[0].run
        signs = [_sign(each.counted) for each in responses[:_MOST_SIGNS]]
        more = len(responses) - len(signs)
        answer = answer_text(first.counted.extracted or "", run.format, first.choices) or first.response
        name = self._names.get(run.model, run.model)
        summary = [
            tag("b", "", name, style=f"--dot:{colour(self._urls, run.model)}"),
            [tag("i", "", each) for each in (run.method, run.label) if each],
            signs,
            f"+{more:,}" if more else None,
            tag("i", "", preview(answer or "", 80)),
        ]
        has_trials = any(each.trial for each in responses)
        return foldout(summary, [self._response(alike, wording, has_trials) for alike in _alike(responses)])

    def _response(self, alike: Alike, wording: object, has_trials: bool) -> Markup:
        """`wording` is that of the question's card above the runs."""
        response, keys = alike[0], list(map(_key, alike))
        self.anchors |= dict.fromkeys(keys, anchor := f"r{digest(keys[0])}")
        which = which_response(response.variant, response.trial, response.attempt, trials=has_trials)
        if others := [str(each.trial) for each in alike[1:]]:
            which += f", and the same in {'trials' if others[1:] else 'trial'} {', '.join(others)}"
        about = " · ".join(filter(None, [which, None if response.ranked else "not part of the score"]))
        graded = verdicts(self._urls, response)
        return tag(
            "article",
            ("passed" if response.counted.passes else "failed") * is_trial(response),
            tag("p", "", about) if about else None,
            self._card(response) if _wording(response) != wording else None,
            tag("div", "", *cards.exchange(self._urls, response)),
            tag("div", "", *graded) if graded[1:] else graded,
            id=anchor,
        )

    def _card(self, response: Response) -> Markup:
        """A variant of the question, which other runs may have been asked too."""
        self._variants[key := repr((response.run.format, _wording(response)))] = response
        return once(self._urls, self._question_card, key, words="Its question")

    def _question_card(self, urls: Urls, key: str) -> Markup:
        return cards.question_card(urls, self._variants[key])


def _alike(responses: Iterable[Response]) -> list[Alike]:
    found: list[Alike] = []
    by_reply: dict[tuple[Any, ...], list[tuple[object, Alike]]] = {}
    for response in responses:
        rivals = by_reply.setdefault((response.variant, response.attempt, response.response), [])
        own = _all_but_trial(response)
        for theirs, alike in rivals:
            if theirs == own:
                alike.append(response)
                break
        else:
            found.append([response])
            rivals.append((own, found[-1]))
    return found


def _sign(verdict: Verdict) -> Markup:
    """The badge in a run's line."""
    sign = verdict_sign(verdict)
    return tag(_SIGNS[sign.css], "", *sign.parts) if sign.css in _SIGNS else sign


def _wording(response: Response) -> tuple[Any, ...]:
    return *cards.wording(response), response.tags


def _key(response: Response) -> tuple[str, ...]:
    """As an address names it."""
    trial, attempt = str(response.trial or ""), str(response.attempt or "")
    return run_name(response.run), response.dataset, response.question_id, response.variant, trial, attempt


def _tally(runs: int, verdicts: Iterable[Verdict]) -> str:
    def kind(verdict: Verdict) -> str:
        if verdict.status in STATUSES:
            return STATUSES[verdict.status].lower()
        return "with partial credit" if verdict.is_partial else "correct" if verdict.correct else "wrong"

    kinds = Counter(map(kind, verdicts))
    listed = ", ".join(f"{amount:,} {name}" for name, amount in sorted(kinds.items()))
    return f"{count(runs, 'run')} gave {count(kinds.total(), 'response')}: {listed}. Open a run for its evidence."
