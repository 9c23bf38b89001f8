"""What an import adds to the definitions of its benchmarks."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace

from leaderboard.changes import MODELS, Log, Redefinition
from leaderboard.definitions import Definitions
from leaderboard.formats.logs.survey import Stored
from leaderboard.records import Change, Definition
from leaderboard.store import facts, reads
from leaderboard.store.database import Database


def stored_benchmark(db: Database, benchmark: str) -> Stored:
    """What the log readers must know of a benchmark. A renamed model's runs are under its old names too."""
    runs, renames = reads.runs(db, benchmark).sort_values("run_id"), facts.renames(db)
    settings = {reads.run_key(run): json.loads(str(run.settings)) for run in runs.itertuples()}
    for old, new in renames.items():
        settings |= {key._replace(model=old): own for key, own in settings.items() if key.model == new}
    return Stored(facts.definitions(db, benchmark), settings)


def sort_redefinitions(db: Database, entries: list[Change]) -> tuple[list[Change], list[Definition]]:
    """The entries that an export adds to its benchmarks' logs, and the parts that it only declares.

    An import does not redefine a stored benchmark, so there the export's changes of the definition only declare.
    """
    taken, declared = list[Change](), list[Definition]()
    for benchmark in dict.fromkeys(each.benchmark for each in entries if each.benchmark != MODELS):
        log, is_stored = (
            Log(each for each in entries if each.benchmark == benchmark),
            benchmark in reads.benchmarks(db),
        )
        taken += [
            each for each in log.entries if not (is_stored and isinstance(log.subject(each), Redefinition))
        ]
        for each in reversed(log.standing(Redefinition)) if is_stored else ():
            if each.id not in facts.log(db, benchmark).by_id:
                declared += [Definition(benchmark, *part) for part in each.parts]
    return taken, declared


def new_definitions(
    db: Database, declared: Iterable[Definition], redefined: Collection[str]
) -> list[Definition]:
    """The first declaration of each part that is not yet defined, unless it could change a stored score.

    The `redefined` parts are taken in any case. A new metric brings its own scale.
    """
    first: dict[Definition, Definition] = {}
    for part in declared:
        first.setdefault(replace(part, value=""), part)
    forced = {*redefined, *(("tool", "scale") if "metric" in redefined else ())}
    return [part for part in first.values() if part.name in forced or _is_open(db, part)]


def unscored_rule(db: Database, added: Iterable[Definition], benchmark: str) -> str:
    """What an unscored response will count as, once an import has added its definitions."""
    own = (part for part in added if part.benchmark == benchmark)
    return Definitions([*facts.definitions(db, benchmark).parts, *own]).unscored


def _is_open(db: Database, part: Definition) -> bool:
    if facts.definitions(db, part.benchmark).get(part.name, part.dataset, part.format) is not None:
        return False
    # A cluster changes only intervals. A group's average is open only while both ways give the same figures.
    if part.name in ("cluster", "group_average"):
        return True
    stored = reads.datasets(db, part.benchmark)
    return part.dataset not in stored if part.dataset else not stored
