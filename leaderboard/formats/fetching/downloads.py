"""A catalogue entry's files, from the cache or from its publisher. Only whole files are cached.

The HTTP libraries are imported where they are used, so that listing the catalogue does not wait for them.
"""

import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.cards import configurations
from leaderboard.formats.fetching.catalogue import Entry
from leaderboard.formats.files import limits
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.opening import InputFile
from leaderboard.formats.published import open_llm
from leaderboard.models.waiting import retry_after
from leaderboard.paths import cache_dir
from leaderboard.records import Progress
from leaderboard.scratch import scratch_folder

_FAILURES = ".failures"  # in a copy that lacks some models: why
_SILENT_SECONDS = 60
_BUSY = (429, 502, 503, 504)
_TRIES, _LONGEST_WAIT = 5, 300
_CURE = f"or download it elsewhere and pass {option('source')} PATH"

_T = TypeVar("_T")


class _UnreachableError(LeaderboardError):
    """No whole answer came."""


class _RefusedError(LeaderboardError):
    """The server will not give this file, though it may give others."""


def cached(entry: Entry) -> Path | None:
    """The newest copy in the cache."""
    copies = (cache_dir() / "downloads").glob(f"{entry.name}-{entry.commit[:12]}*")
    return max(copies, key=lambda path: path.stat().st_mtime, default=None)


def failures(copy: Path) -> list[str]:
    """Why some of the publisher's files are not in a copy."""
    return (copy / _FAILURES).read_text("utf-8").splitlines() if (copy / _FAILURES).is_file() else []


def local_copy(entry: Entry, progress: Progress) -> Path:
    """The entry's archive or folder in the cache, downloaded if need be."""
    try:
        (cache_dir() / "downloads").mkdir(parents=True, exist_ok=True)
        with scratch_folder(cache_dir()) as scratch:
            get = _from_github if entry.host == "github" else _from_hub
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
        _request(url, partial(_download, url, archive, partial(progress, f"Downloading {entry.name} (MB)")))
        # GitHub states no length, so only the archive's own checksum shows that all of it came.
        Unpacker(archive.stat().st_size).unpack(InputFile(archive, url), scratch, lambda _: False)
        archive.replace(target)
    return target


def _download(url: str, target: Path, progress: Callable[[int, int | None], None]) -> None:
    """Save one file. `progress` is told the megabytes so far, and the total if the server states it."""
    import httpx2

    as_it_is = {"accept-encoding": "identity"}
    with httpx2.stream("GET", url, headers=as_it_is, follow_redirects=True, timeout=_SILENT_SECONDS) as reply:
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
    from huggingface_hub import HfApi

    if not re.fullmatch(r"[!-~]*", os.environ.get("HF_TOKEN", "").strip()):  # an error would repeat it
        raise LeaderboardError("HF_TOKEN holds a space or another character that no token has; set it again")
    hub = HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
    url = f"{hub.endpoint}/datasets/{entry.repository}"
    try:
        commit, models = _list_models(hub, entry, url)
    except _UnreachableError:
        if earlier := cached(entry):
            return earlier
        raise
    target = cache_dir() / "downloads" / f"{entry.name}-{commit[:12]}"
    arrived = target.with_name(f".{target.name}")  # a fetch that is cut short goes on from these files
    failed, whole = [], []
    for done, (model, files) in enumerate(models.items()):
        progress(f"Downloading {entry.name} (models)", done, len(models))
        if not files:
            failed.append(f"{url}: the configuration {model!r} has no table that can be found")
        elif not (target / "evaluations" / _safe(model)).exists():
            try:
                tables = [_hub_table(hub, entry, commit, file, arrived) for file in files]
                whole.append(_gather(dict(zip(files, tables, strict=True)), scratch / _safe(model)))
            except _RefusedError as error:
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


def _list_models(hub: Any, entry: Entry, url: str) -> tuple[str, dict[str, list[str]]]:
    """The data set's commit, and the files of each configuration but `questions`."""
    revision = entry.commit or "main"
    with suppress(KeyError, TypeError, AttributeError, ValueError):  # the reply is not a data set's listing
        info = _request(
            url, partial(hub.dataset_info, entry.repository, revision=revision, timeout=_SILENT_SECONDS)
        )
        listed = configurations(
            [file.rfilename for file in info.siblings], (info.card_data or {}).get("configs")
        )
        models = {name: files for name, files in listed.items() if name.lower() != "questions"}
        if any(models.values()) and re.fullmatch(r"[0-9a-f]{40}", info.sha):
            return info.sha, models
    raise LeaderboardError(
        f"{url}: it lists no model's records; download them yourself and pass {option('source')} PATH"
    )


def _hub_table(hub: Any, entry: Entry, commit: str, file: str, folder: Path) -> Path:
    """One table of records, downloaded into `folder` unless it is there."""
    from huggingface_hub.utils import disable_progress_bars

    url = f"{hub.endpoint}/datasets/{entry.repository}/resolve/{commit}/{file}"
    download = partial(
        hub.hf_hub_download, entry.repository, file, repo_type="dataset", revision=commit, local_dir=folder
    )
    try:
        with disable_progress_bars():
            path = Path(_request(url, download, tries=1))  # the library retries a file by itself
    except (ValueError, RuntimeError) as error:  # a name that leads out of the folder; a fault of Xet storage
        raise _RefusedError(f"{url}: {error}") from None
    if not open_llm.matches(InputFile(path, url)):
        path.unlink()
        raise _RefusedError(f"{url}: it is not a table of records; try again")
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


def _request(url: str, send: Callable[[], _T], tries: int = _TRIES) -> _T:
    """Call `send`, again while the server is busy. A failure becomes an error that names its cure."""
    import httpx2

    for tried in range(1, tries + 1):
        try:
            return send()
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            # huggingface_hub wraps a failed request in an OSError of its own.
            cause = error.__cause__ if isinstance(error, FileNotFoundError) and error.__cause__ else error
            if not hasattr(cause, "response"):
                raise _network_error(url, cause) from None
            reply = cause.response
        wait = retry_after(reply.headers) or 2.0**tried
        if reply.status_code not in _BUSY or tried == tries or wait > _LONGEST_WAIT:
            break
        time.sleep(wait)
    kind = LeaderboardError if reply.status_code in _BUSY else _RefusedError
    raise kind(f"{url}: the server answered {reply.status_code}; try again later, {_CURE}")


def _network_error(url: str, cause: BaseException) -> BaseException:
    """What to raise for a request that got no whole answer. A fault of the disk is left as it is."""
    import httpx2

    if "CERTIFICATE_VERIFY_FAILED" in str(cause):
        cure = "add your network's certificate to the system's, or name it in SSL_CERT_FILE"
        return _UnreachableError(f"{url}: its certificate is not trusted; {cure}, {_CURE}")
    if isinstance(cause, httpx2.RemoteProtocolError | httpx2.ReadError | httpx2.ReadTimeout):
        return _UnreachableError(f"{url}: the download broke off, and nothing was stored; try again, {_CURE}")
    if isinstance(cause, OSError) and cause.errno:
        return cause
    return _UnreachableError(
        f"cannot reach {url} ({cause}): you may be offline; connect and try again, {_CURE}"
    )
