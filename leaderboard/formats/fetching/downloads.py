"""Published results and questions, from the cache or from their publisher. Only whole files are cached.

The HTTP libraries are imported where they are used, so that listing the catalogue does not wait for them.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from leaderboard.errors import LeaderboardError, listed, option
from leaderboard.formats.fetching.catalogue import Entry
from leaderboard.formats.fetching.hub import DataSet
from leaderboard.formats.fetching.requests import SILENT_SECONDS, RefusedError, UnreachableError, request
from leaderboard.formats.files import limits
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.published import open_llm
from leaderboard.paths import cache_dir
from leaderboard.records import Progress
from leaderboard.scratch import scratch_folder

_FAILURES = ".failures"  # in a copy that lacks some models: why


def cached(entry: Entry) -> Path | None:
    """The newest copy in the cache."""
    copies = (cache_dir() / "downloads").glob(f"{entry.name}-{entry.commit[:12]}*")
    return max(copies, key=lambda path: path.stat().st_mtime, default=None)


def failures(copy: Path) -> list[str]:
    """Why some of the publisher's files are not in a copy."""
    return (copy / _FAILURES).read_text("utf-8").splitlines() if (copy / _FAILURES).is_file() else []


def local_copy(entry: Entry, progress: Progress) -> Path:
    """The entry's archive or folder in the cache, downloaded if need be."""
    with _downloads_folder(), scratch_folder(cache_dir()) as scratch:
        get = _from_github if entry.host == "github" else _from_hub
        return get(entry, scratch, progress)


def hub_questions(
    repository: str, revision: str, progress: Progress, *, path: str = "", configuration: str = ""
) -> tuple[Path, str]:
    """A data set's tables in the cache, and their commit: those of a `configuration`, else those at `path`.

    Where the Hub cannot be reached, it is the newest copy in the cache.
    """
    data_set = DataSet(repository)
    with _downloads_folder() as folder:
        copies = folder / "questions" / _safe(f"{repository}@{revision} {configuration or path}")
        try:
            commit, tables, configurations = data_set.listing(revision)
        except UnreachableError:
            if earlier := max(copies.glob("[!.]*"), key=lambda copy: copy.stat().st_mtime, default=None):
                return earlier / path, earlier.name
            raise
        files = (
            configurations.get(configuration)
            if configuration
            else [table for table in tables if PurePosixPath(table).is_relative_to(path)]
        )
        if not files:
            wanted = f"in the configuration {configuration!r}" if configuration else f"at {path!r}"
            raise LeaderboardError(
                f"{data_set.url}: it has no table {wanted}; it has: {listed(tables, 10) or 'none'}"
            )
        if not (copies / commit).exists():
            arrived = copies / f".{commit}"  # a download that is cut short goes on from these files
            for done, file in enumerate(files):
                progress(f"Downloading {repository} (files)", done, len(files))
                data_set.download(commit, file, arrived)
            arrived.replace(copies / commit)
        return copies / commit / path, commit


@contextmanager
def _downloads_folder() -> Iterator[Path]:
    """The cache's folder for downloads. A fault of the disk within the block is explained."""
    try:
        (folder := cache_dir() / "downloads").mkdir(parents=True, exist_ok=True)
        yield folder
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
        request(url, partial(_download, url, archive, partial(progress, f"Downloading {entry.name} (MB)")))
        # GitHub states no length, so only the archive's own checksum shows that all of it came.
        Unpacker(archive.stat().st_size).unpack(InputFile(archive, url), scratch, lambda _: False)
        archive.replace(target)
    return target


def _download(url: str, target: Path, progress: Callable[[int, int | None], None]) -> None:
    """Save one file. `progress` is told the megabytes so far, and the total if the server states it."""
    import httpx2

    as_it_is = {"accept-encoding": "identity"}
    with httpx2.stream("GET", url, headers=as_it_is, follow_redirects=True, timeout=SILENT_SECONDS) as reply:
        length = int(reply.raise_for_status().headers.get("content-length", 0))
        with target.open("wb") as file:
            for chunk in reply.iter_raw(1 << 18):
                file.write(chunk)
                if file.tell() > limits.FILE_BYTES:
                    raise LeaderboardError(
                        f"{url}: it is larger than the limit of {limits.size_text(limits.FILE_BYTES)}"
                    )
                progress(file.tell() // limits.MB, -(-length // limits.MB) or None)


def _from_hub(entry: Entry, scratch: Path, progress: Progress) -> Path:
    """A data set on Hugging Face, with each configuration laid out as the reader expects a model."""
    data_set = DataSet(entry.repository)
    try:
        commit, _, configurations = data_set.listing(entry.commit or "main")
    except UnreachableError:
        if earlier := cached(entry):
            return earlier
        raise
    url, models = (
        data_set.url,
        {name: files for name, files in configurations.items() if name.lower() != open_llm.QUESTIONS},
    )
    if not any(models.values()):
        raise LeaderboardError(
            f"{url}: it lists no model's records; download them yourself and pass {option('source')} PATH"
        )
    target = cache_dir() / "downloads" / f"{entry.name}-{commit[:12]}"
    arrived = target.with_name(f".{target.name}")  # a fetch that is cut short goes on from these files
    failed, whole = [], []
    for done, (model, files) in enumerate(models.items()):
        progress(f"Downloading {entry.name} (models)", done, len(models))
        if not files:
            failed.append(f"{url}: the configuration {model!r} has no table that can be found")
        elif not (target / "evaluations" / _safe(model)).exists():
            try:
                tables = [_records(data_set, commit, file, arrived) for file in files]
                whole.append(_gather(dict(zip(files, tables, strict=True)), scratch / _safe(model)))
            except RefusedError as error:
                failed.append(error.message)
    if not (whole or target.exists()):
        raise LeaderboardError(failed[0])
    (target / "evaluations").mkdir(parents=True, exist_ok=True)
    for folder in whole:
        folder.replace(target / "evaluations" / folder.name)
    (target / _FAILURES).write_text("\n".join(failed), "utf-8")
    if not failed:
        shutil.rmtree(arrived, ignore_errors=True)
    return target


def _records(data_set: DataSet, commit: str, file: str, folder: Path) -> Path:
    """One table of records, downloaded into `folder` unless it is there."""
    path, url = data_set.download(commit, file, folder), data_set.url_of(commit, file)
    if not open_llm.matches(InputFile(path, url)):
        path.unlink()
        raise RefusedError(f"{url}: it is not a table of records; try again")
    return path


def _gather(tables: dict[str, Path], folder: Path) -> Path:
    """Copy a model's tables into one folder. Those that share a name are named by their whole path."""
    folder.mkdir()
    names = [PurePosixPath(file).name for file in tables]
    for (file, path), name in zip(tables.items(), names, strict=True):
        shutil.copyfile(path, folder / _safe(name if names.count(name) == 1 else file))
    return folder


def _safe(name: str) -> str:
    """A name that the server chose, changed so that it cannot lead out of the cache."""
    return re.sub(r"[^\w.() +-]|^\.|^$", "_", name)
