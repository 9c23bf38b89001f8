"""The controls that `finder.js` brings to life: a list's search and filters, and the choice of two runs."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations, compress
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.analysis.board import rank
from leaderboard.analysis.question_list import with_status
from leaderboard.analysis.scope import Scope
from leaderboard.present.markup import Markup, Part, caption, closed, join, notice, tag
from leaderboard.present.pair_grid import MOST_RUNS
from leaderboard.present.questions.listing import PLAIN_OUTCOMES, STATUS_FILTERS
from leaderboard.present.runs import titles_of
from leaderboard.present.units import Units
from leaderboard.site import pairs
from leaderboard.site.addresses import Addresses
from leaderboard.site.index import Index
from leaderboard.site.routes import run_anchor
from leaderboard.view import run_name

_PAIR_OUTCOMES = {
    "differ": "They differ",
    "only_a": "Only A is right",
    "only_b": "Only B is right",
    "both": "Both are right",
    "neither": "Neither is right",
    "all": "All questions",
}
_ORDERS = {"stored": "As stored", "hardest": "Hardest first"}


def of_list(index: Index, scope: Scope) -> Markup:
    """Search the scope's questions, and list one run's answers or every run's."""
    site, runs = index.site, index.site.rows(scope)
    totals, rows = scope.scores.totals, runs.index.to_numpy(int)
    statuses = {
        name: title
        for name, title in STATUS_FILTERS.items()
        if with_status(totals, name, rows)[:, scope.shown].any()
    }
    outcomes = dict(PLAIN_OUTCOMES)
    if scope.scores.is_binary(rows, scope.shown).all():
        del outcomes["mixed"]
    controls = [
        _search(),
        _select("Run", "run", [*_options({"all": "All runs"}), *_runs(runs)]),
        _select("Show", "show", _options({"all": "All questions", **outcomes, **statuses})),
        _select("Order", "order", _options(_ORDERS)),
    ]
    setup = {
        "stored": list(map(run_anchor, site.publication.runs.name)),
        "tally": "Sum of scores" if Units.within(scope, rows).graded else "Right",
    }
    return _finder(site, scope, controls, setup | _questions(index, scope))


def of_pair(site: Addresses, index: Index | None, scope: Scope, board: Scope) -> Markup:
    """Compare any two runs; at first, the board's leaders. A site of scores has no index, and lists no questions."""
    runs = site.rows(scope)
    names = [*map(run_name, rank(board).itertuples()), *site.rows_asked(scope).name, *runs.name]
    a, b = _opening_pair(scope, list(dict.fromkeys(names)))
    controls = [_select("Run A", "a", _runs(runs, a)), _select("Run B", "b", _runs(runs, b))]
    setup: dict[str, Any] = {"pairs": pairs.script(site, scope)}
    if index:
        controls += [_select("Show", "show", _options(_PAIR_OUTCOMES)), _search()]
        setup |= _questions(index, scope)
    without = tag(
        "noscript", "caption", "Choosing two runs needs JavaScript. The grid and its CSV have the pairs."
    )
    return join([_finder(site, scope, controls, setup), without, found()])


def _opening_pair(scope: Scope, names: list[str]) -> tuple[str, str]:
    """The first two of these runs that have a scored question in common, or else the first two."""
    candidates = list(combinations(names[:MOST_RUNS], 2))
    shared = (scope.scores.paired(*scope.rows_named(*pair))["n"][scope.counted].any() for pair in candidates)
    return next(compress(candidates, shared), candidates[0])


def _questions(index: Index, scope: Scope) -> dict[str, Any]:
    """Which of the index's questions the scope has."""
    site, scores = index.site, scope.scores
    setup: dict[str, Any] = {
        key: [site.files.privacy.text(scores.datasets[place]) for place in places]
        for key, places in (("datasets", scope.shown), ("counted", scope.counted))
    }
    if site.is_slice(scope.view):
        setup["only"] = scores.questions.question_no[np.isin(scores.dataset_of, scope.shown)].tolist()
    return setup | {"questions": index.scripts}


def _finder(site: Addresses, scope: Scope, controls: list[Markup], setup: Mapping[str, Any]) -> Markup:
    written = json.dumps(setup, ensure_ascii=False, separators=(",", ":"))
    own = site.publication.view
    narrower = replace(scope.view, format=own.format, methods=own.methods).words()
    # One dataset is plain from its chosen pill.
    is_plain = not site.is_slice(scope.view) and len(scope.shown) == 1
    words = [] if is_plain else [each for each in narrower if each not in own.words()]
    gone = notice("The link names a run that is not on this page.", tone="warn")
    return join(
        [
            caption("Only these questions: ", join(words, " · ")) if words else None,
            tag("form", "finder", controls, data_setup=written),
            tag("div", "finder-gone", gone, hidden="hidden"),
            tag("div", "finder-answer stack", aria_live="polite"),
        ]
    )


def found() -> Markup:
    """The place of the questions that it finds."""
    return tag("div", "finder-found stack")


def _search() -> Markup:
    box = tag("input", "", type="search", name="search", placeholder="Words in a question")
    return tag("label", "search", "Search", box)


def _select(label: str, name: str, options: Part) -> Markup:
    return tag("label", "", label, tag("select", "", options, name=name))


def _options(titles: Mapping[str, str]) -> list[Markup]:
    return [tag("option", "", closed(title), value=value) for value, title in titles.items()]


def _runs(runs: pd.DataFrame, chosen: str = "") -> list[Markup]:
    titled: Iterable[tuple[tuple[str, str], str]] = zip(titles_of(runs).items(), runs.format, strict=True)
    return [
        tag("option", "", closed(title), value=run_anchor(name), data_format=format, selected=name == chosen)
        for (name, title), format in sorted(titled, key=lambda each: each[0][1].casefold())
    ]
