"""The changes that should not matter, and which of them a run has."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from leaderboard.analysis.robustness import cases
from leaderboard.analysis.robustness.comparison import Comparison
from leaderboard.analysis.slices import MOST_VALUES
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.grading.elementary.suite import ADJACENT

MOST_CASES = MOST_VALUES


@dataclass(frozen=True)
class Aspect:
    name: str
    title: str
    about: str
    tag: str | None = None  # the tag whose values are its cases

    @property
    def phrase(self) -> str:
        """Its name, for use within a sentence."""
        return self.title.lower() if self in _BUILT_IN else f"the tag {self.tag}"


ORDER = Aspect(
    "argument_order", "Argument order", "The right answer comes first or second.", "argument_order"
)
CONTENT = Aspect(
    "argument_content",
    "Argument content",
    "The same task on different kinds of argument, such as words whose lengths differ by 1 or by 3.",
    "argument_content",
)
TEMPLATE = Aspect("template", "Template", "The same question in different words.", "template")
TASKS = Aspect(
    "adjacent_tasks", "Adjacent tasks", "Two tasks that need one skill, such as bigger and smaller."
)
PERTURBATION = Aspect(
    "perturbation", "Perturbation", "The original question against altered copies of it.", "perturbation"
)
POSITION = Aspect("answer_position", "Answer position", "Where the right answer stands among the options.")
METHOD = Aspect("method", "Prompting method", "The same model and questions under different methods.")
TRIAL = Aspect("trial", "Trial", "Independent repeats of the same question.")

SCORED = (ORDER, CONTENT, TEMPLATE, TASKS)  # robustness is their mean
_BUILT_IN = (*SCORED, PERTURBATION, POSITION, METHOD, TRIAL)
_BUILT_IN_TAGS = {aspect.tag for aspect in _BUILT_IN} | {POSITION.name, "rotation"}


def of_tag(tag: str) -> Aspect:
    return Aspect(f"tag:{tag}", f"Tag: {tag}", "Responses grouped by the value of this tag.", tag)


def named(name: str, tags: pd.DataFrame) -> Aspect:
    """A built-in aspect, else one of a benchmark's tags. `tag:NAME` is always the tag."""
    if built_in := [aspect for aspect in _BUILT_IN if aspect.name == name]:
        return built_in[0]
    if (tag := name.removeprefix("tag:")) not in set(tags.tag):
        check_names("aspect or tag", [name], [*(aspect.name for aspect in _BUILT_IN), *tags.tag])
    if (values := tags.cases[tags.tag == tag].max()) > MOST_CASES:
        raise LeaderboardError(f"the tag {tag!r} has {values:,} values; choose one with at most {MOST_CASES}")
    return of_tag(tag)


class Run(NamedTuple):
    """What decides which aspects a run may have."""

    run_id: int
    model: str
    format: str
    label: str


def runs_in(rows: pd.DataFrame) -> list[Run]:
    return list(map(Run, *(rows[name].tolist() for name in Run._fields)))


@dataclass(frozen=True)
class Variety:
    """How a benchmark's runs vary their questions: enough to say which are worth reading for an aspect."""

    datasets: Collection[str]
    tags: Mapping[str | None, set[int]]  # the ids of the runs whose responses each tag splits into groups
    with_trials: Collection[int]
    descriptive: Collection[str]  # tags such as the subject: a score may well differ along them

    def candidates(self, runs: Sequence[Run]) -> list[Aspect]:
        ids = {run.run_id for run in runs}
        own = {str(tag) for tag, split in self.tags.items() if split & ids}
        return [*_BUILT_IN, *map(of_tag, sorted(own - _BUILT_IN_TAGS - set(self.descriptive)))]

    def may_have(self, runs: Sequence[Run], aspect: Aspect) -> set[int]:
        """The ids of those of these runs that may have the aspect."""
        ids = {run.run_id for run in runs}
        if aspect is TASKS:
            return ids if any(set(pair) <= set(self.datasets) for pair in ADJACENT) else set()
        if aspect is POSITION:
            return {run.run_id for run in runs if run.format == "mcq"}
        if aspect is METHOD:
            methods = Counter((run.model, run.format, run.label) for run in runs)
            return {run.run_id for run in runs if methods[run.model, run.format, run.label] > 1}
        if aspect is TRIAL:
            return ids.intersection(self.with_trials)
        tagged = ids.intersection(self.tags.get(aspect.tag, ()))
        if aspect is ORDER:
            # With no options to stand among, the answer's position is its place among the arguments.
            is_open = {run.run_id for run in runs if run.format == "open"}
            tagged |= is_open.intersection(self.tags.get(POSITION.name, ()))
        return tagged


def case_rows(rows: pd.DataFrame, aspect: Aspect) -> pd.DataFrame:
    """Those of some responses that an aspect compares, each with its `case`."""
    if aspect is POSITION:
        return cases.by_position(rows)
    if aspect is METHOD:
        return rows.assign(case=rows.method)[rows.ranked]
    if aspect.tag is None:
        names = "trial " + rows.trial.astype("str") if aspect is TRIAL else rows.dataset.astype("str")
        return rows.assign(case=names)[rows.ranked]
    found = cases.by_tag(rows, aspect.tag)
    return cases.by_tag(rows, POSITION.name) if aspect is ORDER and found.empty else found


def comparisons(rows: pd.DataFrame, aspect: Aspect) -> list[Comparison]:
    if aspect is TASKS:
        return cases.adjacent_tasks(rows)
    paired = True if aspect in (METHOD, TRIAL) else None
    return cases.within_tasks(rows, paired, pool=aspect not in _BUILT_IN)
