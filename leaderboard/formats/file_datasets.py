"""Name datasets after their files, where a folder has a file for each subject."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from leaderboard.formats.files.names import stem


def datasets_by_file(
    paths: Mapping[int, Path], models: Collection[str], clashes: Iterable[tuple[int, int]]
) -> dict[int, str]:
    """A name for each file such that clashing files differ; nothing if their paths do not tell them apart.

    A model's name is no part of a dataset's: `gpt4_law.csv`, `gpt4/law.csv` and `law/gpt4.csv` all give `law`.
    """
    spellings = {name for model in models for name in (model, model.rpartition("/")[2])}
    named = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    model, pairs = re.compile(rf"(?<![^\W_])(?:{named})(?![^\W_])", re.IGNORECASE), list(clashes)
    for depth in ((0,), (1,), (1, 0), (2,), (2, 1, 0)):
        names = {}
        for number, path in paths.items():
            parts = [stem(path), *(folder.name for folder in path.absolute().parents), ""]
            names[number] = "/".join(
                filter(None, (model.sub("", parts[at], 1).strip(" _-.") for at in depth))
            )
        if all(names.values()) and all(names[one] != names[other] for one, other in pairs):
            return names
    return {}
