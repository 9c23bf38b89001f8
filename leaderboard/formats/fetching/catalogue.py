"""The published results that `fetch` offers, read from `catalogue.toml`. None of them ships with the product."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from leaderboard.errors import LeaderboardError

STARTER = "starter"


@dataclass(frozen=True)
class Entry:
    name: str
    benchmark: str  # the board that it fills
    about: str
    size: str
    licence: str
    citation: str
    caveats: str
    repository: str = ""
    commit: str = ""  # empty: the newest, which the run's origin then records
    files: str = ""  # a pattern for the repository's files that hold the results
    host: Literal["github", "huggingface"] = "github"

    @property
    def url(self) -> str:
        if not self.repository:
            return ""
        if self.host == "huggingface":
            return f"https://huggingface.co/datasets/{self.repository}"
        return f"https://github.com/{self.repository}/tree/{self.commit}"


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CATALOGUE = {name: Entry(name, **fields) for name, fields in _LISTED.items()}


def find_entry(name: str) -> Entry:
    """By its name or its benchmark's, however that is spaced and capitalised."""
    for entry in CATALOGUE.values():
        if _letters(name) in (_letters(entry.name), _letters(entry.benchmark)):
            return entry
    raise LeaderboardError(f"nothing to fetch is named {name!r}; choose from: {', '.join(CATALOGUE)}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
