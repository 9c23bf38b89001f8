"""The changes that should not matter, which of them a run has, and the responses behind each."""

from dataclasses import dataclass, replace

import pandas as pd

from leaderboard.actions.selection import resolve, select_runs
from leaderboard.analysis.robustness import cases
from leaderboard.analysis.robustness.comparison import Comparison
from leaderboard.analysis.scores import scores_for
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.grading.elementary.suite import ADJACENT
from leaderboard.records import Format
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries import outcomes
from leaderboard.view import View

MOST_CASES = 200  # a tag with more values names things rather than grouping them


@dataclass(frozen=True)
class Aspect:
    name: str
    title: str
    about: str
    tag: str | None = None  # the tag whose values are its cases

    @property
    def phrase(self) -> str:
        """For use within a sentence."""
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


def available(db: Database, selection: View) -> list[Aspect]:
    """The aspects that some selected run can be broken down along."""
    runs, scope = runs_for(db, selection), scope_of(db, selection)
    tags = sorted(set(_tags(db, scope).query("run_id in @runs.run_id").tag) - _BUILT_IN_TAGS)
    found = [*_BUILT_IN, *map(of_tag, tags)]
    every_method = runs_for(db, selection, METHOD)
    return [a for a in found if may_have(db, scope, every_method if a is METHOD else runs, a).any()]


def better_format(db: Database, selection: View) -> Format | None:
    """The other format, if only that one has anything to break down."""
    other: Format = "mcq" if selection.format == "open" else "open"
    if available(db, selection) or other not in set(reads.runs(db, selection.benchmark).format):
        return None
    return other if available(db, replace(selection, format=other, methods=())) else None


def benchmarks_with_score(db: Database) -> list[str]:
    """Those that seem to have one of the score's four aspects."""
    scopes = (View(name, reads.datasets(db, name)) for name in reads.benchmarks(db))
    return [
        str(scope.benchmark)
        for scope in scopes
        if any(may_have(db, scope, reads.runs(db, scope.benchmark), aspect).any() for aspect in SCORED)
    ]


def named(db: Database, selection: View, name: str) -> Aspect:
    """A built-in aspect, else a tag. `tag:NAME` is always the tag."""
    if built_in := [aspect for aspect in _BUILT_IN if aspect.name == name]:
        return built_in[0]
    tag, tags = name.removeprefix("tag:"), outcomes.tag_counts(db, str(resolve(db, selection).benchmark))
    if tag not in set(tags.tag):
        check_names("aspect or tag", [name], [*(aspect.name for aspect in _BUILT_IN), *tags.tag])
    if (values := tags.cases[tags.tag == tag].max()) > MOST_CASES:
        raise LeaderboardError(f"the tag {tag!r} has {values:,} values; choose one with at most {MOST_CASES}")
    return of_tag(tag)


def scope_of(db: Database, selection: View) -> View:
    """The part of a selection that changes one run's figures, with the datasets that count spelled out."""
    selection = resolve(db, selection)
    scores = scores_for(db, selection)
    counted = [scores.datasets[place] for place in scores.counted(selection)]
    return replace(selection, datasets=counted, models=(), methods=(), format=None, label=None, shared=False)


def runs_for(db: Database, selection: View, aspect: Aspect | None = None) -> pd.DataFrame:
    return select_runs(db, widened(selection, aspect))


def widened(selection: View, aspect: Aspect | None) -> View:
    """A filter to one method leaves nothing to compare across methods, so it is lifted there."""
    one_method = aspect is METHOD and len(selection.methods or ()) == 1
    return replace(selection, methods=() if one_method else selection.methods, shared=False)


def may_have(db: Database, scope: View, runs: pd.DataFrame, aspect: Aspect) -> "pd.Series[bool]":
    """Which runs are worth reading for an aspect. This reads none of them."""
    if aspect is TASKS:
        return pd.Series(any(set(pair) <= set(scope.datasets or ()) for pair in ADJACENT), runs.index)
    if aspect is POSITION:
        return runs.format == "mcq"
    if aspect is METHOD:
        return runs.duplicated(["model", "format", "label"], keep=False)
    if aspect is TRIAL:
        return runs.run_id.isin(outcomes.runs_with_trials(db))
    tags = _tags(db, scope)
    tagged = runs.run_id.isin(tags.run_id[tags.tag == aspect.tag])
    if aspect is ORDER:
        # With no options to stand among, the answer's position is its place among the arguments.
        tagged |= (runs.format == "open") & runs.run_id.isin(tags.run_id[tags.tag == POSITION.name])
    return tagged


def _tags(db: Database, scope: View) -> pd.DataFrame:
    """The tags that split each run's responses into groups."""
    tags = outcomes.tag_counts(db, str(scope.benchmark))
    everywhere = tags.responses == tags.run_id.map(reads.response_counts(db))
    return tags[(tags.cases <= MOST_CASES) & ((tags.cases > 1) | ~everywhere)]


def responses(db: Database, scope: View, run_id: int) -> pd.DataFrame:
    """A run's rows of `store.outcomes.outcomes`, within the scope."""
    rows = outcomes.outcomes(db, run_id, scope.grader)
    rows = rows[rows.dataset.isin(scope.datasets or ()) & ~rows.question_no.isin(scope.without)]
    return rows.fillna({"correct": 0}) if scope.unscored == "wrong" else rows


def case_rows(db: Database, scope: View, run_ids: tuple[int, ...], aspect: Aspect) -> pd.DataFrame:
    """The responses that an aspect compares, each with its `case`. Only METHOD spans several runs."""
    if aspect is METHOD:
        methods = reads.runs(db, scope.benchmark).set_index("run_id").method
        rows = pd.concat([responses(db, scope, run).assign(case=methods[run]) for run in run_ids])
        return rows[rows.ranked]
    (run_id,) = run_ids
    rows = responses(db, scope, run_id)
    if aspect is POSITION:
        return cases.by_position(rows.join(outcomes.picks(db, run_id, scope.grader), on="response_id"))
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
