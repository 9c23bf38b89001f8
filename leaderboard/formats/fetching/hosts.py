"""A catalogue entry's files, from the cache or from its publisher. Only whole downloads are cached."""

import os
import re
import tempfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.catalogue import Entry
from leaderboard.formats.fetching.transfer import UnreachableError, download
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.published import open_llm
from leaderboard.paths import cache_dir
from leaderboard.records import Progress

_MB = 1_000_000
_TABLE = re.compile(r"\.(jsonl?|parquet|csv)(\.gz)?$")


def cached(entry: Entry) -> Path | None:
    copies = (cache_dir() / "downloads").glob(f"{entry.name}-{entry.commit[:12]}*")
    return max(copies, key=lambda path: path.stat().st_mtime, default=None)


def local_copy(entry: Entry, progress: Progress) -> Path:
    try:
        (cache_dir() / "downloads").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=cache_dir()) as scratch:
            get = _from_github if entry.host == "github" else _from_hugging_face
            return get(entry, Path(scratch), progress)
    except OSError as error:
        raise LeaderboardError(
            f"{cache_dir()}: cannot keep the download ({error.strerror or error}); check the free space"
        ) from None


def _from_github(entry: Entry, scratch: Path, progress: Progress) -> Path:
    target = cache_dir() / "downloads" / f"{entry.name}-{entry.commit[:12]}.tar.gz"
    if not target.exists():
        host = os.environ.get("LEADERBOARD_GITHUB_URL", "https://github.com").rstrip("/")
        url = f"{host}/{entry.repository}/archive/{entry.commit}.tar.gz"
        archive = scratch / "archive"
        download(url, archive, _in_megabytes(progress, entry.name))
        # GitHub states no length, so only the archive's own checksum shows that all of it came.
        Unpacker(archive.stat().st_size).unpack(archive, url, scratch, lambda _: False)
        archive.replace(target)
    return target


def _from_hugging_face(entry: Entry, scratch: Path, progress: Progress) -> Path:
    """Each configuration but `questions` is a model, and is laid out as the reader expects one."""
    host = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    url = f"{host}/api/datasets/{entry.repository}/revision/{entry.commit or 'main'}"
    try:
        download(url, scratch / "listing.json", lambda done, total: None)
    except UnreachableError:
        if earlier := cached(entry):
            return earlier
        raise
    commit, files = _listing(read_json(scratch / "listing.json", url), url)
    target = cache_dir() / "downloads" / f"{entry.name}-{commit[:12]}"
    if not target.exists():
        for model, file in files:
            url = f"{host}/datasets/{entry.repository}/resolve/{commit}/{quote(file)}"
            path = scratch / "files" / "evaluations" / _safe(model) / _safe(PurePosixPath(file).name)
            download(url, path, _in_megabytes(progress, file))
            if not open_llm.matches(path):
                raise LeaderboardError(
                    f"{url}: it is not a table of records, so nothing was stored; try again"
                )
        (scratch / "files").replace(target)
    return target


def _listing(described: Any, url: str) -> tuple[str, list[tuple[str, str]]]:
    """The commit, and each model's files."""
    try:
        commit = described["sha"]
        tables = [file["rfilename"] for file in described["siblings"] if _TABLE.search(file["rfilename"])]
        if configurations := (described.get("cardData") or {}).get("configs"):
            files = [
                (each["config_name"], table)
                for each in configurations
                for table in tables
                if any(fnmatchcase(table, pattern) for pattern in _patterns(each))
            ]
        else:
            files = [(_TABLE.sub("", table.partition("/")[0]), table) for table in tables]
        files = [(model, file) for model, file in files if model.lower() != "questions"]
        if files and re.fullmatch(r"[0-9a-f]{40}", commit):
            return commit, files
    except (KeyError, TypeError, AttributeError):
        pass
    raise LeaderboardError(
        f"{url}: it lists no model's records; download them yourself and pass {option('source')} PATH"
    )


def _patterns(config: dict[str, Any]) -> Iterator[str]:
    """A data set's card may give a path, a list of paths, or a list of splits with either."""
    given = config.get("data_files") or f"{config.get('data_dir', config['config_name'])}/*"
    for split in [given] if isinstance(given, str) else given:
        paths = split["path"] if isinstance(split, dict) else split
        yield from [paths] if isinstance(paths, str) else paths


def _safe(name: str) -> str:
    """The server chooses these names, so they must not lead out of the cache."""
    return re.sub(r"[^\w.() +-]|^\.|^$", "_", name)


def _in_megabytes(progress: Progress, what: str) -> Callable[[int, int | None], None]:
    return lambda done, total: progress(f"Downloading {what} (MB)", done // _MB, total and -(-total // _MB))
