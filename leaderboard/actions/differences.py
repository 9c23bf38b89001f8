"""All that differs in how two runs were asked and scored: their protocols, and their prompts."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from leaderboard.analysis.paired import Pair
from leaderboard.analysis.protocols import protocols_of
from leaderboard.analysis.scope import Scope
from leaderboard.protocols import Difference, Protocol, differences
from leaderboard.records import UNSPECIFIED
from leaderboard.store import reads
from leaderboard.store.database import Database
from leaderboard.store.queries.prompts import compared_prompts
from leaderboard.text.prompts import prompt_text


class ChangedPrompts(NamedTuple):
    changed: int
    compared: int  # the questions for which both runs have a prompt
    question_id: str  # of the example
    texts: tuple[str, str]


class Differences(NamedTuple):
    settings: dict[Difference, list[str]]  # each with the datasets that have it; none if all do
    prompts: ChangedPrompts | None
    without_prompts: int | None  # 0 or 1, where only that one of the two runs has no prompts recorded

    @property
    def metrics(self) -> list[Difference]:
        return [each for each in self.settings if each.setting == "metric" and each.is_known]

    @property
    def are_known(self) -> bool:
        """Whether something surely differs, and is not only unrecorded."""
        return bool(self.prompts) or any(each.is_known for each in self.settings)


def differences_between(db: Database, scope: Scope, pair: Pair) -> Differences:
    """On the selected datasets that both rows were asked."""
    settings = differing_settings(*(protocols_of(scope, row) for row in pair))
    a, b = (scope.scores.runs.method.iat[row] for row in pair)
    if a != b and not any(each.setting == "shots" and each.is_known for each in settings):
        settings = {
            Difference("method", *(None if name == UNSPECIFIED else name for name in (a, b))): []
        } | settings
    return Differences(settings, *_prompts(db, scope, pair))


def differing_settings(
    ours: Mapping[str, Protocol], theirs: Mapping[str, Protocol]
) -> dict[Difference, list[str]]:
    """The `settings` of `Differences`, from two runs' protocols by dataset."""
    shared, found = [name for name in ours if name in theirs], defaultdict(list)
    for name in shared:
        for each in differences(ours[name], theirs[name]):
            found[each].append(name)
    return {each: [] if len(names) == len(shared) else names for each, names in found.items()}


def _prompts(db: Database, scope: Scope, pair: Pair) -> tuple[ChangedPrompts | None, int | None]:
    scores = scope.scores
    rows = compared_prompts(db, *(tuple(scores.run_ids(row)) for row in pair))
    counted = np.isin(scores.dataset_of, scope.shown) & scores.counts["responses"][list(pair)].all(0)
    rows = rows[rows.question_no.isin(scores.questions.question_no[counted])]
    has = [rows[side].notna() for side in ("a", "b")]
    if has[0].any() != has[1].any():
        return None, int(has[0].any())
    both = rows[has[0] & has[1]]
    changed = both[both.differs.astype(bool)]
    example = reads.responses_by_id(db, [int(changed[side].iloc[0]) for side in "ab"]) if len(changed) else []
    if len(example) < 2:
        return None, None
    texts = prompt_text(example[0].prompt), prompt_text(example[1].prompt)
    return ChangedPrompts(len(changed), len(both), example[0].question_id, texts), None
