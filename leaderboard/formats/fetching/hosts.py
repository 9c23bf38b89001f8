"""A catalogue entry's files, from the cache or from its publisher. Only whole files are cached."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.cards import configurations
from leaderboard.formats.fetching.catalogue import Entry
from leaderboard.formats.fetching.transfer import RefusedError, UnreachableError, download
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.json_io import read_json
from leaderboard.formats.published import open_llm
from leaderboard.paths import cache_dir
from leaderboard.records import Progress
from leaderboard.scratch import scratch_folder

_MB = 1_000_000
_FAILURES = ".failures"  # in a copy that lacks some models: why


def cached(entry: Entry) -> Path | None:
    copies = (cache_dir() / "downloads").glob(f"{entry.name}-{entry.commit[:12]}*")
    return max(copies, key=lambda path: path.stat().st_mtime, default=None)


def failures(copy: Path) -> list[str]:
    """Why some of the publisher's files are not in a copy."""
    return (copy / _FAILURES).read_text("utf-8").splitlines() if (copy / _FAILURES).is_file() else []


def local_copy(entry: Entry, progress: Progress) -> Path:
    try:
        (cache_dir() / "downloads").mkdir(parents=True, exist_ok=True)
        with scratch_folder(cache_dir()) as scratch:
            get = _from_github if entry.host == "github" else _from_hugging_face
            return get(entry, scratch, progress)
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
    if not re.fullmatch(r"[!-~]*", token := os.environ.get("HF_TOKEN", "").strip()):
        raise LeaderboardError("HF_TOKEN holds a space or another character that no token has; set it again")
    try:
        download(url, scratch / "listing.json", lambda done, total: None, token)
    except UnreachableError:
        if earlier := cached(entry):
            return earlier
        raise
    commit, models = _listing(read_json(scratch / "listing.json", url), url)
    target = cache_dir() / "downloads" / f"{entry.name}-{commit[:12]}"
    # Files wait here until their model has all of its own, so a fetch that is cut short goes on where it was.
    arrived = target.with_name(f".{target.name}")
    failed = [
        f"{url}: the configuration {model!r} has no table that can be found"
        for model, files in models.items()
        if not files
    ]
    whole = []
    for model, files in models.items():
        if not files or (target / "evaluations" / _safe(model)).exists():
            continue
        folder, names = arrived / _safe(model), [PurePosixPath(file).name for file in files]
        try:
            for file, name in zip(files, names, strict=True):
                if not (path := folder / _safe(name if names.count(name) == 1 else file)).exists():
                    address = f"{host}/datasets/{entry.repository}/resolve/{commit}/{quote(file)}"
                    download(address, scratch / path.name, _in_megabytes(progress, file), token)
                    if not open_llm.matches(scratch / path.name):
                        raise RefusedError(f"{address}: it is not a table of records; try again")
                    folder.mkdir(parents=True, exist_ok=True)
                    (scratch / path.name).replace(path)
            whole.append(folder)
        except RefusedError as error:
            failed.append(error.message)
    if not (whole or target.exists()):
        raise LeaderboardError(failed[0])
    (target / "evaluations").mkdir(parents=True, exist_ok=True)
    for folder in whole:
        folder.replace(target / "evaluations" / folder.name)
    (target / _FAILURES).write_text("\n".join(failed), "utf-8")
    return target


def _listing(described: Any, url: str) -> tuple[str, dict[str, list[str]]]:
    """The commit, and each model's files."""
    with suppress(KeyError, TypeError, AttributeError):
        models = {
            name: files for name, files in configurations(described).items() if name.lower() != "questions"
        }
        if any(models.values()) and re.fullmatch(r"[0-9a-f]{40}", described["sha"]):
            return described["sha"], models
    raise LeaderboardError(
        f"{url}: it lists no model's records; download them yourself and pass {option('source')} PATH"
    )


def _safe(name: str) -> str:
    """The server chooses these names, so they must not lead out of the cache."""
    return re.sub(r"[^\w.() +-]|^\.|^$", "_", name)


def _in_megabytes(progress: Progress, what: str) -> Callable[[int, int | None], None]:
    return lambda done, total: progress(f"Downloading {what} (MB)", done // _MB, total and -(-total // _MB))
