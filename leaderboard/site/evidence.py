"""A page for each question, with every model's prompt, reply and verdicts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice
from typing import Any

from leaderboard.actions.correct.effect import in_effect_on
from leaderboard.changes import OnQuestion
from leaderboard.names import shortened
from leaderboard.present import corrections
from leaderboard.present.markup import (
    Markup,
    Part,
    caption,
    foldout,
    headline,
    html,
    join,
    muted,
    strong,
    tag,
)
from leaderboard.present.phrases import STATUSES
from leaderboard.present.questions import cards
from leaderboard.present.runs import dot, verdict_badge, verdict_sign
from leaderboard.present.urls import Urls
from leaderboard.records import Response, Verdict, which_response
from leaderboard.site import frame
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.documents import Piece, Press
from leaderboard.site.files import digest
from leaderboard.site.limits import PART
from leaderboard.text import count, natural_order, preview
from leaderboard.text.answers import answer_text
from leaderboard.view import FORMATS, run_name

_MOST_SIGNS = 12
_WORTH_SHARING = 250  # characters; the link to a shorter text would save nothing

Alike = list[Response]  # trials that differ in nothing else


def write(site: Addresses, per_page: int) -> Iterator[int]:
    """This comes before the other pages, as it tells the site where each response is. Yields each page's questions."""
    publication, privacy = site.publication, site.files.privacy
    log = site.checks.changes.log
    target, questions, namesakes = (
        Target("questions", publication.view),
        publication.responses(),
        Counter[Any](),
    )
    urls = site.urls(target)
    while batch := list(islice(questions, per_page)):
        anchors, pieces = dict[Any, str](), list[Piece]()
        for question, stored in batch:
            responses = sorted(map(privacy.response, stored), key=_order)
            pieces += _question(
                site, urls, question, responses, in_effect_on(log, question.question_no), anchors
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
        yield len(batch)


def _order(response: Response) -> tuple[Any, ...]:
    run = response.run
    by_run = run.format != "open", natural_order(run.model.casefold()), run
    return *by_run, not response.ranked, natural_order(response.variant), response.trial, response.attempt


def _question(
    site: Addresses,
    urls: Urls,
    question: Any,
    responses: list[Response],
    changes: list[OnQuestion],
    anchors: dict[Any, str],
) -> Iterator[Piece]:
    """One piece; or several, where the replies are too long for one file. Fills in `anchors`."""
    opening = [
        headline(strong(question.dataset), " / ", preview(question.question_id, 200)),
        caption(_tally(len({response.run for response in responses}), (each.counted for each in responses))),
        *map(corrections.standing, changes),
    ]
    for number, part in enumerate(_parts(responses)):
        sheet = _Sheet(urls, f"q{digest(_key(part[0]))}")
        formats = [sheet.format(list(same)) for _, same in groupby(part, key=lambda each: each.run.format)]
        if not number:
            anchors[question.question_no] = anchors[question.dataset, question.question_id] = sheet.anchor
        anchors |= sheet.anchors
        section = tag("section", "asked stack", tag("div", "opening", opening), formats, id=sheet.anchor)
        yield Piece(section, [sheet.anchor, *sheet.anchors.values()])


def _parts(responses: list[Response]) -> Iterator[list[Response]]:
    part: list[Response] = []
    held = 0
    for response in responses:
        size = _size(response)
        if part and held + size > PART:
            yield part
            part, held = [], 0
        part.append(response)
        held += size
    yield part


def _size(response: Response) -> int:
    texts: list[object] = [
        response.question,
        response.prompt,
        response.response,
        response.steps,
        response.examples,
    ]
    texts += [response.transcript, response.verifier]
    texts += [text for each in response.verdicts for text in (each.reason, each.prompt, each.reply)]
    return 500 + sum(len(str(text)) for text in texts if text)


class _Sheet:
    """Responses to one question. A long text that several of them share is written once."""

    def __init__(self, urls: Urls, anchor: str) -> None:
        self.anchor, self.anchors = anchor, dict[Any, str]()
        self._cut, self._whole = urls, replace(urls, state={"whole": ["1"]})
        self._written = dict[str, str]()

    def format(self, responses: list[Response]) -> Markup:
        first = responses[0]
        runs = [self._run(list(same), first) for _, same in groupby(responses, key=lambda each: each.run)]
        opening = [tag("h2", "", FORMATS[first.run.format]), cards.question_card(self._urls(first), first)]
        return tag("div", "format stack", tag("div", "opening", opening), runs)

    def _run(self, responses: list[Response], shown: Response) -> Markup:
        run, first = responses[0].run, responses[0].counted
        signs = [verdict_sign(each.counted) for each in responses[:_MOST_SIGNS]]
        more = len(responses) - len(signs)
        answer = (
            answer_text(first.extracted or "", run.format, responses[0].choices or [])
            or responses[0].response
        )
        summary = [
            strong([dot(self._cut, run.model), shortened(self._cut.colours).get(run.model, run.model)]),
            muted(join([run.method, run.label], " · ")),
            tag("span", "", join([*signs, f"+{more:,}" if more else None], " ")),
            muted(preview(answer or "", 80)),
        ]
        has_trials = any(each.trial for each in responses)
        articles = [self._response(alike, shown, has_trials) for alike in _alike(responses)]
        return foldout(summary, tag("div", "stack", articles), "run")

    def _response(self, alike: Alike, shown: Response, has_trials: bool) -> Markup:
        response, urls = alike[0], self._urls(alike[0])
        counted, anchor = response.counted, f"r{digest(_key(response))}"
        self.anchors |= dict.fromkeys(map(_key, alike), anchor)
        which = which_response(response.variant, response.trial, response.attempt, trials=has_trials)
        if others := [str(each.trial) for each in alike[1:]]:
            which += f", and the same in {'trials' if others[1:] else 'trial'} {', '.join(others)}"
        unranked = None if response.ranked else "not part of the score"
        about = join(
            [verdict_badge(counted), which, unranked, tag("a", "", "link", href=f"#{anchor}")], " · "
        )
        own = _wording(response) != _wording(shown) and self._once(cards.question_card(urls, response))
        return tag(
            "article", "", caption(about), own or None, cards.in_halves(urls, response, self._once), id=anchor
        )

    def _once(self, part: Part) -> Markup:
        """A repeat is a link to the first, which site.js replaces with a copy."""
        if len(text := html(part)) < _WORTH_SHARING:
            return join([part])
        if text in self._written:
            return tag("a", "same", "The same as for another response", href=f"#{self._written[text]}")
        self._written[text] = f"{self.anchor}-{len(self._written)}"
        return tag("div", "", part, id=self._written[text])

    def _urls(self, response: Response) -> Urls:
        return self._whole if _size(response) <= PART else self._cut


def _alike(responses: Iterable[Response]) -> list[Alike]:
    found: list[Alike] = []
    by_reply: dict[tuple[Any, ...], list[Alike]] = {}
    for response in responses:
        rivals = by_reply.setdefault((response.variant, response.attempt, response.response), [])
        same = (each for each in rivals if replace(response, trial=each[0].trial, id=each[0].id) == each[0])
        if not (alike := next(same, [])):
            rivals.append(alike)
            found.append(alike)
        alike.append(response)
    return found


def _wording(response: Response) -> tuple[Any, ...]:
    return *cards.wording(response), response.tags


def _key(response: Response) -> tuple[str, ...]:
    """As an address names it."""
    numbers = (str(number or "") for number in (response.trial, response.attempt))
    return run_name(response.run), response.dataset, response.question_id, response.variant, *numbers


def _tally(runs: int, verdicts: Iterable[Verdict]) -> str:
    def kind(verdict: Verdict) -> str:
        if verdict.status in STATUSES:
            return STATUSES[verdict.status].lower()
        return "with partial credit" if verdict.is_partial else "correct" if verdict.correct else "wrong"

    kinds = Counter(map(kind, verdicts))
    listed = ", ".join(f"{amount:,} {name}" for name, amount in sorted(kinds.items()))
    return f"{count(runs, 'run')} gave {count(kinds.total(), 'response')}: {listed}. Open a run for its evidence."
