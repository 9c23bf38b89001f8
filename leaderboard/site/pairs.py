"""The paired test of every two runs, in words, for `finder.js` to show."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from leaderboard.actions.differences import Differences, differing_settings
from leaderboard.analysis.board import estimate
from leaderboard.analysis.gap import paired_runs
from leaderboard.analysis.paired import every_pair, overall
from leaderboard.analysis.protocols import shown_protocols
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import ALPHA, TIE
from leaderboard.present.phrases import NOISE, number, on_scale, p_text
from leaderboard.present.protocols import sentences
from leaderboard.present.tables import rows_of
from leaderboard.present.units import Units
from leaderboard.protocols import Protocol
from leaderboard.scales import scale_of
from leaderboard.site.addresses import Addresses
from leaderboard.site.files import digest
from leaderboard.site.routes import run_anchor

# Each outcome of a pair, and what it is called when A and B change places.
_OUTCOMES = {"both": "both", "only_a": "only_b", "only_b": "only_a", "neither": "neither"}


def script(site: Addresses, scope: Scope) -> str:
    """Write the file of the scope's questions, unless it is written. Every board of them shares it."""
    name = f"pairs-{digest(replace(scope.view, methods=None, format=None).query())}"
    if f"{site.folder}/{name}.js" not in site.files.sizes:
        # Multiple choice comes first, as on Format gap: the first run's datasets weigh a pair across formats.
        runs = site.rows(scope).sort_values("format", kind="stable")
        said = _said(every_pair(scope, runs.index.to_numpy(int)))
        data: dict[str, Any] = {
            "runs": list(map(run_anchor, runs.name)),
            "tests": {column: _coded(said[column]) for column in said.columns},
            "own": _own_scores(scope, runs),
            "gaps": _gaps(scope, runs, with_outcomes=site.with_text),
            **_unlike(site, scope, runs),
        }
        site.files.write_data(f"{site.folder}/{name}", data)
    return f"{name}.js"


def _own_scores(scope: Scope, runs: pd.DataFrame) -> list[tuple[str, int]]:
    """Each run's score, and the number of questions that it is on."""
    rows = runs.index.to_numpy(int)
    found = estimate(scope, rows)
    units = (Units(scope.scores.scale([row], scope.counted)) for row in rows)
    return [
        (each.score(100 * value), int(n)) for each, value, n in zip(units, found.value, found.n, strict=True)
    ]


def _gaps(scope: Scope, runs: pd.DataFrame, *, with_outcomes: bool) -> dict[str, dict[str, Any]]:
    """The figures of Format gap, whose links lead here: by the anchors of A and B, in both orders."""
    if not (twins := paired_runs(runs)):
        return {}
    found = {}
    for twin, result in zip(twins, rows_of(overall(scope, twins)), strict=True):
        a, b = (run_anchor(runs.name[row]) for row in twin)
        score = Units(result.scale).score
        scores = [score(result.accuracy_a), score(result.accuracy_b)]
        shares = {name: f"{number(result[name])}%" for name in _OUTCOMES if with_outcomes}
        found[f"{a} {b}"] = {"scores": scores, **shares}
        found[f"{b} {a}"] = {"scores": scores[::-1], **{_OUTCOMES[name]: shares[name] for name in shares}}
    return found


def _unlike(site: Addresses, scope: Scope, runs: pd.DataFrame) -> dict[str, Any]:
    """Each run's kind of protocol; and for A's kind and B's, the sentences on how they are known to differ."""
    kinds = dict[tuple[tuple[str, Protocol], ...], int]()
    own = [kinds.setdefault(tuple(shown_protocols(scope, row).items()), len(kinds)) for row in runs.index]

    def said(ours: Any, theirs: Any) -> list[str]:
        settings = differing_settings(dict(ours), dict(theirs))
        known = Differences({each: names for each, names in settings.items() if each.is_known}, None, None)
        return sentences(known, "AB", site.files.privacy.text, with_text=site.with_text)

    return {"kinds": own, "unlike": [[said(ours, theirs) for theirs in kinds] for ours in kinds]}


def _said(found: pd.DataFrame) -> pd.DataFrame:
    """What `phrases.comparison` says of each pair, and the interval of the lead. `side` is 1 where A leads."""
    side = np.sign(found.difference.where(found.difference.abs() >= TIE, 0)).astype(int)
    said = pd.DataFrame(
        {
            "side": side,
            "shared": found.pairs,
            "p": _spelled(found.p_value, p_text),
            "verdict": (found.p_value <= ALPHA).map(NOISE),
            "scale": _spelled(found.scale, on_scale),
        }
    )
    for written, own in found.groupby("scale"):
        scale, behind = scale_of(str(written)), side[own.index] < 0
        figures = {
            "points": own.difference.abs(),
            "low": own.low.where(~behind, -own.high),
            "high": own.high.where(~behind, -own.low),
        }
        for column, values in figures.items():
            points = (values * abs(scale.span) / 100).round(9 if column == "points" else scale.digits)
            spell = partial(number, sign=column != "points", digits=scale.digits)
            said.loc[own.index, column] = _spelled(points, spell)
    return said


def _spelled(values: pd.Series, spell: Callable[[Any], str]) -> pd.Series:
    """Each distinct value is spelled once: 300 runs make 44,850 pairs."""
    places, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Series(np.array([spell(value) for value in distinct], object)[places], values.index, object)


def _coded(values: pd.Series) -> dict[str, list[Any]]:
    """Its distinct values, and each pair's place among them. Where all pairs have one value, they need no place."""
    places, distinct = pd.factorize(values)
    return {"values": distinct.tolist(), "places": places.tolist() if len(distinct) > 1 else []}
