"""A benchmark's definition: how its scores are counted. The first import declares it, and `define` changes it."""

from collections.abc import Iterable
from typing import Literal

from leaderboard.records import Definition, DefinitionName


class Definitions:
    """The parts of one benchmark's definition."""

    def __init__(self, parts: Iterable[Definition] = ()) -> None:
        self.parts = list(parts)
        self._values = {(part.name, part.dataset, part.format): part.value for part in self.parts}

    def get(self, name: DefinitionName, dataset: str = "", format: str = "") -> str | None:
        """What holds for a dataset in a format: its own value, or else the benchmark's. None if there is none."""
        places = ((dataset, format), (dataset, ""), ("", ""))
        return next((self._values[name, *at] for at in places if (name, *at) in self._values), None)

    @property
    def average(self) -> Literal["macro", "micro"]:
        return "micro" if self.get("average") == "micro" else "macro"

    @property
    def unscored(self) -> Literal["skip", "wrong"]:
        return "wrong" if self.get("unscored") == "wrong" else "skip"

    def lacked_metric(self, dataset: str, format: str, metric: str | None, tool: str | None) -> str | None:
        """The dataset's metric, if a run that this tool scored by this metric does not have it.

        Each tool has its own name for accuracy, so another tool's metric stands in, unless `define` chose the metric.
        """
        defined = self.get("metric", dataset, format)
        is_own_tool = self.get("tool", dataset, format) in (None, "", tool)
        return defined if is_own_tool and metric not in (None, defined) else None

    def cluster(self, dataset: str) -> str | None:
        """The tag whose values are the dataset's units of sampling."""
        return self.get("cluster", dataset) or None
