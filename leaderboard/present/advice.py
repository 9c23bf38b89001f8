"""What a page says about its view: what it leaves out, and what to do when nothing is left."""

from collections.abc import Iterable

import pandas as pd

from leaderboard.analysis.board import shared_questions
from leaderboard.analysis.scope import Scope, graded_by, stored
from leaderboard.names import closest
from leaderboard.present.layout import Note
from leaderboard.present.markup import Markup, Part, bullets, caption, code, join, link, notice, offer, strong
from leaderboard.present.urls import HOME, Urls
from leaderboard.text import count, preview
from leaderboard.view import FORMATS, OTHER_FORMAT

_STARTER = (
    "These are small open models, on model-written or generated questions. They say little about large models. "
    "Where the rules were unsure, a model labelled the answers; no person did."
)


def starter_note(urls: Urls, runs: pd.DataFrame) -> Note | None:
    """Say what the starter results are, where the benchmark has some among these rows of `Contents.runs`."""
    if not runs.shipped.to_numpy()[runs.benchmark.to_numpy() == urls.view.benchmark].any():
        return None
    return Note(_STARTER, offer("Add your own.", urls.to_upload()), matters=True)


def shared(scope: Scope) -> Markup:
    """Which runs decide the shared questions. A page may show only some of them."""
    said = []
    for board in scope.selecting(models=(), label=None).boards:
        if len(rows := board.rows()):
            formats = set(board.runs.format)
            kind = [FORMATS[name].lower() for name in FORMATS if formats == {name}]
            runs = " ".join([*kind, *(scope.view.methods or ()), "run"])
            said.append(f"{count(shared_questions(board), 'question')} shared by {count(len(rows), runs)}")
    return caption("; ".join(said), ".")


def gone(label: str, value: str, meant: Part = None) -> Markup:
    said = f"“{preview(value, 80)}” is not among the choices for {label} here, so it is ignored."
    return notice(said, meant, tone="warn")


def did_you_mean(
    urls: Urls, parameter: str, typed: str, names: Iterable[str], kept: Iterable[str] = ()
) -> Part:
    """A link that puts the nearest name in the place of a mistyped one, beside the values that are `kept`."""
    if (meant := closest(typed, names)) is None:
        return None
    return [" Did you mean ", link(meant, urls.here(**{parameter: [*kept, meant]}), "stay"), "?"]


def no_results(urls: Urls) -> Markup:
    said = strong("There are no results yet.")
    published = [link("Browse a published board", urls.to(HOME, reported="")), " meanwhile."]
    if not urls.may_write:
        return notice(said, " ", published)
    ways = [
        [link("Upload a file or fetch published results", urls.to("data")), " on the Data page."],
        ["Import your own results or logs: ", code("leaderboard import PATH")],
        ["Ask a model: ", code("leaderboard run QUESTIONS --model MODEL")],
        ["Load the starter results: ", code("leaderboard fetch starter")],
        published,
    ]
    return notice(said, " To fill the board:", bullets(ways))


def ungraded(urls: Urls, scope: Scope, runs: pd.DataFrame, what: str = "these runs") -> Markup | None:
    """Where the chosen grader has graded none of some runs, no other filter can help."""
    grader = scope.view.grader
    if not grader or runs.empty or len(graded_by(runs, grader)):
        return None
    graded = graded_by(stored(scope.scores.runs), grader)[["format", "method"]].drop_duplicates().head(6)
    boards = [
        link(f"{FORMATS[format].lower()}, {method}", href)
        for format, method in graded.to_numpy()
        if (href := urls.to(HOME, format=format, method=method))
    ]
    cure = offer("Use the board's own verdicts.", urls.here(grader=None), "stay")
    elsewhere = [" It has graded runs on these boards: ", join(boards, "; "), "."] if boards else None
    return notice(strong(grader), f" has not graded {what}. ", cure, elsewhere, tone="warn")


def hidden_runs(
    urls: Urls, scope: Scope, matters: bool = False, opening: str = "These filters hide"
) -> Note | None:
    """How many runs the method and format filters hide."""
    if urls.on_site:  # which must not tell of the runs that it leaves out
        return None
    view, runs = scope.view, stored(scope.scores.runs)
    same_format = runs[runs.format == view.format] if view.format else runs
    parts: list[Part] = []
    if view.methods and (others := int((~same_format.method.isin(view.methods)).sum())):
        parts.append(link(f"{count(others, 'run')} with other methods", urls.here(method=""), "stay"))
    if len(runs) > len(same_format):
        other = OTHER_FORMAT[view.format]
        text = f"{count(len(runs) - len(same_format), 'run')} in the {FORMATS[other].lower()} format"
        parts.append(link(text, urls.here(format=other), "stay"))
    return Note([opening, " ", join(parts, " and "), "."], matters=matters) if parts else None
