"""Unpacking zip and tar archives: only ordinary files, only into their folder, only within the limits."""

import re
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.formats.files.names import portable, suffix
from leaderboard.formats.files.opening import DAMAGE, InputFile, damaged, open_bytes

_ZIPPED_DOCUMENTS = (
    ".eval",
    ".xlsx",
    ".xlsm",
    ".ods",
    ".docx",
    ".pptx",
    ".npz",
    ".pt",
    ".pth",
    ".whl",
    ".jar",
)
_LONGEST_HEADER = 1 << 20


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any] | None  # None for links and devices


def is_archive(file: InputFile) -> bool:
    path, start = file.path, file.start[:512]
    if suffix(path) in _ZIPPED_DOCUMENTS:
        return False
    if start.startswith(b"PK\x03\x04") and b"[Content_Types].xml" in start:
        return False
    named = suffix(path) in (".zip", ".tar", ".tgz", ".txz", ".tbz2")
    return named or start.startswith(b"PK\x03\x04") or start[257:263] in (b"ustar\0", b"ustar ")


class Unpacker:
    """Unpacks one archive and those inside it, counting them together against the limits."""

    def __init__(self, packed: int) -> None:
        self._packed, self._bytes, self._members = packed, 0, 0

    def unpack(
        self, file: InputFile, folder: Path, wanted: Callable[[str], bool] = lambda member: True
    ) -> list[str]:
        """Write the archive's files under `folder`, and return the names of its links, which are left out."""
        folder.mkdir(parents=True, exist_ok=True)
        path, name = file.path, file.name
        zipped = file.start.startswith(b"PK") or suffix(path) == ".zip"
        links = []
        try:
            for member in self._zip_members(path, name) if zipped else self._tar_members(path, name):
                target = folder.joinpath(*_parts(member.name, name))
                if member.open is None:
                    links.append(member.name)
                elif wanted(member.name):
                    _write(member.open, member.size, target, f"{name}/{member.name}")
        except (tarfile.TarError, zipfile.BadZipFile, ValueError, RecursionError, *DAMAGE) as error:
            raise damaged(name, error) from None
        except (RuntimeError, NotImplementedError):
            raise LeaderboardError(
                f"{name}: it is encrypted or uses a rare compression; unpack it and import the folder"
            ) from None
        return links

    def count(self, name: str, size: int, members: int = 1) -> None:
        self._bytes += size
        self._members += members
        if self._members > limits.ARCHIVE_MEMBERS:
            limit = f"{limits.ARCHIVE_MEMBERS:,}"
            raise LeaderboardError(f"{name}: it holds more than the limit of {limit} files; split it")
        if fault := limits.unpacking_fault(self._bytes, self._packed):
            raise LeaderboardError(f"{name}: {fault}")

    def _zip_members(self, path: Path, name: str) -> Iterator[_Member]:
        with zipfile.ZipFile(path) as archive:
            entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
            # zipfile never yields more than an entry declares.
            self.count(name, sum(entry.file_size for entry in entries), len(entries))
            for entry in entries:
                link = stat.S_ISLNK(entry.external_attr >> 16)
                yield _Member(entry.filename, entry.file_size, None if link else partial(archive.open, entry))

    def _tar_members(self, path: Path, name: str) -> Iterator[_Member]:
        with (
            open_bytes(path, name) as file,
            tarfile.open(fileobj=file, mode="r|", tarinfo=_Header) as archive,
        ):
            for entry in archive:
                self.count(name, entry.size)
                if not entry.isdir():
                    opener = partial(archive.extractfile, entry) if entry.isreg() else None
                    yield _Member(entry.name, entry.size, opener)
            while file.read(1 << 20):  # the checksum comes last
                pass


class _Header(tarfile.TarInfo):
    """A tar header that is checked.

    tarfile reads an extended header whole, and takes a broken one for the end of the archive.
    """

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_Header":
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) == "end of file header":
                raise
            raise tarfile.ReadError(str(error)) from None

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if not self.isreg() and self.size > _LONGEST_HEADER:
            raise tarfile.ReadError("an oversized header")
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def _parts(member: str, name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", member) if part not in ("", ".")]
    if not parts or ".." in parts or member[0] in "/\\" or re.fullmatch("[A-Za-z]:", parts[0]):
        raise LeaderboardError(
            f"{name}: its member {member!r} would land outside its folder; pack it with relative paths"
        )
    return list(map(portable, parts))


def _write(opener: Callable[[], Any], size: int, target: Path, name: str) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if size > 100 * limits.MB and size > shutil.disk_usage(target.parent).free:
            raise OSError(0, f"it needs {limits.size_text(size)}")
        with opener() as contents, target.open("xb") as file:
            shutil.copyfileobj(contents, file, 1 << 20)
    except FileExistsError:
        raise LeaderboardError(f"{name}: the archive holds this name twice; pack it again") from None
    except OSError as error:
        if not error.strerror:
            raise
        raise LeaderboardError(
            f"{name}: cannot be unpacked ({error.strerror}); set TMPDIR to a folder with room"
        ) from None
