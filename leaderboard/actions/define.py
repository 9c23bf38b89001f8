"""`leaderboard.define`: show or change a benchmark's definition."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.actions import report_keys
from leaderboard.actions.correct.regrading import apply_corrections
from leaderboard.actions.selection import groups_of, resolve, whole_scope
from leaderboard.actions.signing import signed, undo_of
from leaderboard.changes import DEFINITION, Part, Redefinition
from leaderboard.errors import LeaderboardError, check_names, listed, option
from leaderboard.formats.logs.metrics import is_named
from leaderboard.paths import Location
from leaderboard.protocols import Protocol
from leaderboard.records import SOURCE, Definition, RunKey, Signature
from leaderboard.scales import SHARE, Scale
from leaderboard.store import changes, facts, reads, rescoring
from leaderboard.store.database import Database
from leaderboard.store.queries import questions
from leaderboard.store.verdicts import settle
from leaderboard.view import Average, Names, Unscored, View


class _Scored(NamedTuple):
    """A stored run on one dataset, with the verdicts of its source."""

    run_id: int
    key: RunKey
    dataset: str
    metric: str | None


def define(
    *,
    db: Location | None = None,
    benchmark: str | None = None,
    dataset: Names = None,
    average: Average | None = None,
    unscored: Unscored | None = None,
    metric: str | None = None,
    scale: str | None = None,
    cluster: str | None = None,
    reason: str = "",
    author: str | None = None,
) -> pd.DataFrame:
    """Store the parts that are given, and return the definition: a row for each dataset and format.

    `metric`, `scale` and `cluster` are of the named datasets, or of all. An empty `cluster` means no clusters.
    """
    database, asked = Database(db), View(benchmark, dataset, average=average, unscored=unscored)
    view = resolve(database, asked)
    name, datasets = str(view.benchmark), list(view.datasets or ())
    parts = [
        *counting_parts(database, name, asked),
        *scoring_parts(database, name, datasets, metric, scale, cluster),
    ]
    if parts:
        redefine(database, name, parts, signed(author, reason, needs=()))
    return definition(database, name, datasets)[report_keys.DEFINE]


def redefine(
    db: Database, benchmark: str, parts: list[Definition], signature: Signature, seen: str | None = None
) -> bool:
    """Log the parts, and score the runs by them. Returns whether the definition changed."""
    entry, scored = _entry(db, benchmark, parts, signature), _scored(db, benchmark)
    with db.writing() as connection:
        is_new = entry is not None and changes.record(connection, entry, seen)
        _rescore(connection, parts, scored, keep_stated=False)
    apply_corrections(db)
    return is_new


def undo_definition(db: Database, entry: Redefinition, signature: Signature) -> bool:
    """Take back one change of a definition. Returns whether it still stood."""
    scored, log = _scored(db, entry.benchmark), facts.log(db, entry.benchmark)
    if log.state(entry) == "undone":
        return False
    for later in takewhile(lambda each: each.id != entry.id, reversed(log.standing(Redefinition))):
        if later.places & entry.places:
            raise LeaderboardError(
                "this part of the definition has been changed again since; undo that first"
            )
    with db.writing() as connection:
        if is_new := changes.record(connection, undo_of(entry, signature), log.last(DEFINITION)):
            _rescore(
                connection,
                [Definition(entry.benchmark, *part) for part in entry.was],
                scored,
                keep_stated=False,
            )
    apply_corrections(db)
    return is_new


def last_change(db: Database, benchmark: str) -> str:
    return facts.log(db, benchmark).last(DEFINITION)


def _entry(
    db: Database, benchmark: str, parts: list[Definition], signature: Signature
) -> Redefinition | None:
    """The entry for the parts, unless they hold already."""
    if set(parts) <= set(facts.definitions(db, benchmark).parts):
        return None
    values = {(part.name, part.dataset, part.format): part.value for part in parts}
    was: list[Part] = []
    for row in definition(db, benchmark).to_dict("records"):
        place = row["dataset"], row["format"]
        if isinstance(row["metric"], str) and values.get(("metric", *place), row["metric"]) != row["metric"]:
            was.append(("metric", row["metric"], *place))  # its verdicts bring their scale
        elif values.get(("scale", *place)):
            was.append(("scale", row["scale"], *place))
    logged = tuple((name, value, dataset, format) for (name, dataset, format), value in values.items())
    return Redefinition(benchmark=benchmark, parts=logged, was=tuple(was), **signature)


def definition(db: Database, benchmark: str, datasets: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each dataset and format. `metrics` are those that `define` could choose."""
    scope, defined = whole_scope(db, View(benchmark, datasets)), facts.definitions(db, benchmark)
    scores, offered, rows = scope.scores, reads.source_metrics(db, benchmark), []
    for place in scope.shown:
        name, group = scores.datasets[place], scores.groups.get(scores.datasets[place])
        for format, runs in scores.runs[scope.asked[:, place]].groupby("format"):
            metric = defined.get("metric", name, str(format))
            scale = defined.get("scale", name, str(format)) or scores.scale(runs.index, [place]) or str(SHARE)
            rows.append(
                {
                    "dataset": name,
                    "format": format,
                    "metric": metric,
                    "scale": scale,
                    "lower_is_better": Scale.parse(scale).span < 0,
                    "group": group and group.name,
                    "group_average": group and group.average,
                    "cluster": defined.cluster(name),
                    "clustered_by": ", ".join(scores.clustered_by([place])) or None,
                    "metrics": sorted({*offered.get((name, str(format)), ()), *filter(None, [metric])}),
                }
            )
    found = pd.DataFrame(rows, columns=[*report_keys.DEFINE, "metrics"])
    return found.assign(benchmark=benchmark, average=scores.average, unscored=scores.unscored)


def follow_definitions(db: Database, imported: Iterable[RunKey], redefined: Sequence[Definition]) -> None:
    """After an import, score its runs by the defined metric, and put values with no scale on the defined one.

    The parts that the import has `redefined` also hold for the runs that were there.
    """
    keys = set(imported)
    for benchmark in {key.benchmark for key in keys}:
        if changed := [part for part in redefined if part.benchmark == benchmark]:
            # The log holds over what is declared, so it must not say otherwise.
            entry = _entry(db, benchmark, changed, signed(None, "An import replaced the runs.", needs=()))
            others = [each for each in _scored(db, benchmark) if each.key not in keys]
            with db.writing() as connection:
                changes.add(connection, [entry] if entry else [])
                _rescore(connection, changed, others, keep_stated=True)
        defined, log = facts.definitions(db, benchmark).parts, facts.log(db, benchmark)
        if any(isinstance(entry, Redefinition) for entry in log.entries):  # an export may predate it
            own = [each for each in _scored(db, benchmark) if each.key in keys]
            with db.writing() as connection:
                _rescore(
                    connection, [part for part in defined if part.name == "metric"], own, keep_stated=True
                )
        scales = [part for part in defined if part.name == "scale" and part.value not in ("", str(SHARE))]
        if scales and (
            tables := [each for each in _scored(db, benchmark) if each.key in keys and each.metric is None]
        ):
            with db.writing() as connection:
                _rescore(connection, scales, tables, keep_stated=True)


def counting_parts(db: Database, benchmark: str, asked: View) -> Iterator[Definition]:
    """The average and the unscored responses. Given a group's name, the average is that group's."""
    groups = {group.name for group in groups_of(db, benchmark).values()}
    if asked.datasets and (asked.unscored or (asked.average and not groups.issuperset(asked.datasets))):
        name = "unscored" if asked.unscored else "average"
        raise LeaderboardError(f"{option(name)} holds for the whole benchmark; leave out {option('dataset')}")
    if asked.unscored:
        yield Definition(benchmark, "unscored", asked.unscored)
    for group in asked.datasets or [""] if asked.average else ():
        yield Definition(benchmark, "group_average" if group else "average", str(asked.average), group)


def scoring_parts(
    db: Database,
    benchmark: str,
    datasets: list[str],
    metric: str | None,
    scale: str | None,
    cluster: str | None,
) -> list[Definition]:
    """The metric, scale and cluster of these datasets, or of all."""
    parts = [] if cluster is None else _clusters(db, benchmark, datasets, cluster)
    scored = [each for each in _scored(db, benchmark) if not datasets or each.dataset in datasets]
    if metric is not None:
        parts += (metrics := _metrics(db, benchmark, scored, metric))
        places = {(each.dataset, each.format) for each in metrics}
        scored = [each for each in scored if (each.dataset, each.key.format) in places]
    return parts if scale is None else parts + _scales(benchmark, scored, Scale.parse(scale))


def _clusters(db: Database, benchmark: str, datasets: list[str], tag: str) -> list[Definition]:
    check_names("tag", [tag] if tag else [], questions.tags(db, benchmark))
    own = [part.dataset for part in facts.definitions(db, benchmark).parts if part.name == "cluster"]
    return [Definition(benchmark, "cluster", tag, dataset) for dataset in datasets or ["", *own]]


def _metrics(db: Database, benchmark: str, scored: list[_Scored], wanted: str) -> list[Definition]:
    """The metric of each dataset that has the wanted one. Another metric has another scale, so that is cleared."""
    offered, defined, parts = reads.source_metrics(db, benchmark), facts.definitions(db, benchmark), []
    known: dict[tuple[str, str], set[str]] = {}
    for each in scored:
        place = each.dataset, str(each.key.format)
        known.setdefault(place, set(offered.get(place, ()))).update(filter(None, [each.metric]))
    for place, names in known.items():
        if fitting := sorted((name != wanted, name) for name in names if is_named(name, wanted)):
            parts.append(Definition(benchmark, "metric", fitting[0][1], *place))
            parts.append(Definition(benchmark, "tool", "", *place))
            if fitting[0][1] != defined.get("metric", *place):
                parts.append(Definition(benchmark, "scale", "", *place))
    if not parts:
        every = sorted(set().union(*known.values()))
        raise LeaderboardError(
            f"no run has scores by a metric named {wanted}; {f'choose from {listed(every)}, or ' * bool(every)}"
            f"import the results again with {option('metric')} and {option('replace')}"
        )
    return parts


def _scales(benchmark: str, scored: list[_Scored], scale: Scale) -> list[Definition]:
    if not scored:
        raise LeaderboardError(
            f"{option('scale')} is for scores that came with the results, and these came with none; "
            "`leaderboard grade --scale` has a judge rate them"
        )
    places = dict.fromkeys((each.dataset, each.key.format) for each in scored)
    return [Definition(benchmark, "scale", str(scale), *place) for place in places]


def _scored(db: Database, benchmark: str) -> list[_Scored]:
    scope, found = whole_scope(db, View(benchmark)), []
    for run, asked in zip(scope.scores.runs.to_dict("records"), scope.asked, strict=True):
        settings, key = json.loads(run["settings"]), RunKey(*(run[name] for name in RunKey._fields))
        for place in np.flatnonzero(asked) if SOURCE in run["graders"] else ():
            name = scope.scores.datasets[place]
            found.append(_Scored(int(run["run_id"]), key, name, Protocol.read(settings, name).metric))
    return found


def _rescore(
    connection: DuckDBPyConnection, parts: Sequence[Definition], scored: list[_Scored], *, keep_stated: bool
) -> None:
    """Score these runs by the metrics and scales among the parts."""
    values = {(part.name, part.dataset, part.format): part.value for part in parts}
    changed = set()
    for run_id, key, dataset, own in scored:
        metric, scale = (values.get((name, dataset, key.format)) for name in ("metric", "scale"))
        if metric and own and metric != own:
            if not rescoring.switch_metric(connection, run_id, dataset, own, metric):
                continue
            changed.add(run_id)
        for grader in (SOURCE, f"{SOURCE}:{metric or own}") if scale else ():
            if rescoring.rescale(
                connection, run_id, dataset, grader, Scale.parse(str(scale)), keep_stated=keep_stated
            ):
                changed.add(run_id)
    if changed:
        settle(connection, changed)
