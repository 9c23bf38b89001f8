"""The two pages at the top of a site: every benchmark's opening board, and the method."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from itertools import chain

from leaderboard.actions.correct.effect import effect_on
from leaderboard.analysis.board import COMPLETE
from leaderboard.present import advice, board, corrections
from leaderboard.present.audit import CONTAMINATION
from leaderboard.present.layout import Blocks, with_notes
from leaderboard.present.markup import (
    Part,
    bullets,
    caption,
    heading,
    join,
    link,
    notice,
    page_title,
    say,
    tag,
)
from leaderboard.present.tables import Table
from leaderboard.present.urls import HOME, Urls
from leaderboard.site import frame
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.documents import Document
from leaderboard.text import count
from leaderboard.view import FORMATS, View

_ON_FRONT = 10
_UNSCORED = {
    "wrong": "A failed call or an unjudged response counts as wrong.",
    "skip": "A failed call or an unjudged response is unscored: it leaves the denominator, and lowers the coverage.",
}
_AVERAGES = {
    "micro": "The overall score pools all questions.",
    "macro": "The overall score is the mean of the datasets' scores.",
}
_METHOD = {
    "What is counted": (
        "The unit is the question: a run's responses to it are averaged first. Questions that share a passage, "
        "or repeat one another, are sampled as one cluster. A reply with no readable answer, "
        "or one that was cut off, is wrong. {unscored} {verdicts}"
    ),
    "Graders": (
        "Each verdict names its grader. “source” is the verdict that came with the imported results, “rules” are "
        "Marksheet's own, which need no model, “judge:” is a language model, and “review” is a person."
    ),
    "Scores": (
        "{average} The range under a score is its 95% interval. It covers the sampling of questions, and not a "
        "grader's errors, the wording of a prompt or a fault in the test."
    ),
    "Ranks": (
        "A rank is a range. Each pair of runs is tested on the questions that both have scored, with Holm's "
        "correction, and a run stands below only those that beat it by more than noise. A run that has scored under "
        f"{COMPLETE:.0%} of some dataset has no rank. A board by dataset is not corrected for the number of datasets."
    ),
    "Format gap": (
        "This is a model's multiple-choice score minus its open one, on the questions that it answered in both ways."
    ),
    "Robustness": (
        "This is 100 minus the largest gap in accuracy between cases that should not matter, such as templates or "
        "orders of the options. Each figure stands beside what chance alone would give."
    ),
    "Cost": (
        "A cost is the mean for one response, in US dollars. It is as the server reported it, or else is "
        "estimated from a list price and marked so."
    ),
    "Audit": (
        "Each benchmark was checked for leaked examples, duplicates, wrong gold answers and faults of grading. "
        f"A finding changes no score until someone corrects it, and a board says which corrections it includes. "
        f"{CONTAMINATION}"
    ),
    "What is left out": (
        "{withheld}Reviewers' names, keys, local paths and the messages of failed calls are never published. "
        "Where one stood in a text, words in square brackets take its place."
    ),
}


def document(path: str, title: str, question: str, sites: Iterable[Addresses], day: date) -> Document:
    tabs = [link(site.publication.view.benchmark, f"{site.folder}/{site.tabs[HOME][1]}") for site in sites]
    urls, opening = Urls(HOME, View(), {}, {}), [page_title(title, question)]
    return Document(path, title, urls, frame.bar("", "Benchmarks", tabs), frame.footer("", day), opening)


def index(sites: list[Addresses]) -> Blocks:
    yield None if sites[0].with_text else notice(frame.WITHHELD)
    for site in sites:
        publication = site.publication
        scope = publication.board(site.routes.opening())
        urls = site.urls(Target(HOME, scope.view), from_top=True).on(scope)
        pages = [link(name, f"{site.folder}/{href}", "pill") for name, href in site.tabs.values()]
        which = (
            FORMATS.get(str(scope.view.format), "both formats").lower(),
            ", ".join(scope.view.methods or ["all methods"]),
        )
        yield heading(scope.benchmark, _size(site), " Shown here: ", join(which, ", "), ".")
        yield tag("div", "pills", pages)
        notes = [
            corrections.board_note(urls, effect_on(publication.db, scope)),
            advice.starter_note(urls, site.contents.runs),
        ]
        ranking = board.ranking(urls, scope, list(scope.runs.model), both_formats=not publication.view.format)
        for block in with_notes(chain(notes, ranking)):
            if isinstance(block, Table):
                yield replace(block, size=_ON_FRONT).grid(urls)
                runs, shown = len(scope.rows()), min(len(block.frame), _ON_FRONT)
                whole = link(f"See all {runs:,} runs, with any that have no rank.", urls.here())
                yield caption(whole) if runs > shown else None
                break
            yield block


def method(sites: list[Addresses], view: View, day: date) -> Blocks:
    scopes = [site.publication.scope() for site in sites]

    def said(sentences: dict[str, str], values: list[str]) -> str:
        """One sentence for all the benchmarks, or one for each where they are defined differently."""
        if len(set(values)) == 1:
            return sentences[values[0]]
        return " ".join(
            f"{scope.benchmark}: {sentences[value]}" for scope, value in zip(scopes, values, strict=True)
        )

    choices = {
        "unscored": said(_UNSCORED, [scope.scores.unscored for scope in scopes]),
        "verdicts": f"Only the verdicts of “{view.grader}” count."
        if view.grader
        else "The verdict that counts is the latest review, or else that of the run's primary grader.",
        "average": said(_AVERAGES, [scope.averaging for scope in scopes]),
        "withheld": "" if sites[0].with_text else f"{frame.WITHHELD} ",
    }
    yield heading("The results", f"As they stood on {frame.written(day)}.")
    yield bullets(_described(site) for site in sites)
    for title, text in _METHOD.items():
        yield join([heading(title), tag("p", "text", text.format(**choices))])


def _size(site: Addresses) -> str:
    publication, questions = site.publication, site.publication.questions
    models, runs = count(publication.runs.model.nunique(), "model"), count(publication.listed, "run")
    responses = count(int(questions.responses.sum()), "response")
    said = f"{models} in {runs}, with {responses} to {count(len(questions), 'question')}."
    filters = site.publication.view.words()[1:]
    return f"{said} Limited to {' · '.join(filters)}." if filters else said


def _described(site: Addresses) -> Part:
    view, graders = site.publication.view, sorted(set(site.publication.runs.grader))
    return say("**{}**: {} Graded by {}.", view.benchmark, _size(site), join(graders, ", "))
