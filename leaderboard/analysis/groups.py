"""Groups of datasets, such as MMLU's subjects. A group is one column, and weighs as much as one dataset."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from leaderboard.analysis.statistics import Strata
from leaderboard.definitions import Definitions
from leaderboard.view import Average


class Group(NamedTuple):
    name: str
    average: Average  # as the tool that defines the group takes it


Groups = Mapping[str, Group]  # by dataset


def groups_in(definitions: Definitions, datasets: Collection[str]) -> Groups:
    """The defined groups that have two or more of these datasets. One whose average is not known is pooled."""
    found = {dataset: name for dataset in datasets if (name := definitions.get("group", dataset))}
    sizes = Counter(found.values())
    return {
        dataset: Group(name, "macro" if definitions.get("group_average", name) == "macro" else "micro")
        for dataset, name in found.items()
        if sizes[name] > 1 and name not in datasets
    }


def members(groups: Groups, names: Iterable[str]) -> list[str]:
    """The datasets, with each group's name replaced by its own."""
    found = (sorted(each for each, group in groups.items() if group.name == name) or [name] for name in names)
    return list(dict.fromkeys(dataset for datasets in found for dataset in datasets))


def strata(groups: Groups, datasets: Sequence[str]) -> Strata:
    """A pooled group is one stratum. The datasets of any other group share one dataset's weight."""
    columns = [groups.get(name, Group(name, "micro")) for name in datasets]
    sizes = Counter(columns)
    keys = [
        group.name if group.average == "micro" else name
        for name, group in zip(datasets, columns, strict=True)
    ]
    weights = {key: 1 if g.average == "micro" else 1 / sizes[g] for key, g in zip(keys, columns, strict=True)}
    return Strata(np.equal.outer(keys, list(weights)).astype(float), np.array(list(weights.values()), float))
