"""Which files of a data set on Hugging Face belong to which configuration, by its card."""

import re
from collections.abc import Iterator
from posixpath import normpath
from typing import Any

_TABLE = re.compile(r"\.(jsonl?|parquet|[ct]sv)(\.gz)?$")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[!?[\w ./-]+\])")


def tables_among(files: list[str]) -> list[str]:
    return [file for file in files if _TABLE.search(file)]


def configurations(files: list[str], listed: Any) -> dict[str, list[str]]:
    """Each configuration's tables, from the card's list; none where its entry cannot be read.

    With no list, each top folder is a configuration.
    """
    tables = tables_among(files)
    found: dict[str, list[str]] = {}
    if not listed:
        for table in tables:
            found.setdefault(_TABLE.sub("", table.partition("/")[0]), []).append(table)
    for number, entry in enumerate(listed or (), 1):
        try:
            name, patterns = f"number {number}", []
            name = str(entry["config_name"])
            patterns = list(map(_compiled, _patterns(entry)))
        except (KeyError, TypeError, AttributeError, re.error):
            pass
        found[name] = [table for table in tables if any(pattern.fullmatch(table) for pattern in patterns)]
    return found


def _patterns(entry: dict[str, Any]) -> Iterator[str]:
    """An entry's patterns. It may give a path, a list of paths, or a list of splits with either."""
    folder = entry.get("data_dir", "" if entry.get("data_files") else entry["config_name"])
    given = entry.get("data_files") or "**"
    for split in [given] if isinstance(given, str) else given:
        paths = split["path"] if isinstance(split, dict) else split
        yield from (normpath(f"./{folder}/{path}") for path in ([paths] if isinstance(paths, str) else paths))


def _compiled(pattern: str) -> re.Pattern[str]:
    """A glob as a regular expression. `*` stays within a folder, and `**` crosses any number of them, or none."""
    parts = _WILDCARD.split(pattern)
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (_WILDCARDS.get(part, part.replace("[!", "[^")) for part in parts[1::2])
    return re.compile("".join(parts))
