"""A benchmark's definition: how its scores are counted. The first import declares it, and `define` changes it."""

from collections.abc import Iterable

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

    def cluster(self, dataset: str) -> str | None:
        """The tag whose values are the dataset's units of sampling."""
        return self.get("cluster", dataset) or None
