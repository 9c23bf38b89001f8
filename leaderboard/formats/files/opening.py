"""Opening a file, whatever its compression and encoding, within the limits."""

import bz2
import codecs
import gzip
import io
import lzma
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any, TypeVar

import pyarrow as pa
import zstandard

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits

T = TypeVar("T")
Noter = Callable[[str], None]  # is told of each assumption about a file

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError)
BLANKS = " \t\r\n\ufeff\x1a"
_CHUNK = 1 << 20
_CLUTTER = ("__MACOSX", "__pycache__", "_SUCCESS", "Thumbs.db", "desktop.ini")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def ignore(text: str) -> None:
    """The `Noter` of a caller that reports nothing."""


def damaged(name: str, error: Exception) -> LeaderboardError:
    return LeaderboardError(f"{name}: it is damaged or cut short ({str(error).strip()}); get it again")


def per_version(look: Callable[[Path], T]) -> Callable[[Path], T]:
    """Remember a look at a file until the file changes: several readers ask in turn."""
    cached = lru_cache(maxsize=8)(lambda path, *version: look(path))
    return lambda path: cached(
        path, *((path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else ())
    )


def children(folder: Path) -> list[Path]:
    """A folder's entries in order, without hidden files and the clutter that other programs leave."""
    entries = (entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$")))
    return sorted(entry for entry in entries if entry.name not in _CLUTTER)


class _Decompressed(io.RawIOBase):
    """The contents of a compressed file, refused once they pass the limit."""

    def __init__(self, stream: Any, packed: int, name: str) -> None:
        self._stream, self._packed, self._name, self._size = stream, packed, name, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(buffer)
        self._size += size
        if fault := limits.unpacking_fault(self._size, self._packed):
            raise LeaderboardError(f"{self._name}: {fault}")
        return size


_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": partial(
        pa.CompressedInputStream, compression="zstd"
    ),  # zstandard's reader misses a cut
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}


@contextmanager
def open_bytes(path: Path, name: str) -> Iterator[io.BufferedReader]:
    """The file's contents, decompressed. Damage that is met while reading becomes a `LeaderboardError`."""
    try:
        size = path.stat().st_size
        if size > limits.FILE_BYTES:
            limit = limits.size_text(limits.FILE_BYTES)
            raise LeaderboardError(f"{name}: it is larger than the limit of {limit}; split it")
        with path.open("rb") as file:
            start = file.peek(10)
            opener = next((how for magic, how in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            yield io.BufferedReader(_Decompressed(opener(file), size, name), 1 << 16) if opener else file
    except DAMAGE as error:
        if isinstance(error, OSError) and error.strerror:
            raise LeaderboardError(f"{name}: cannot be read: {error.strerror}") from None
        raise damaged(name, error) from None


@contextmanager
def open_seekable(path: Path, name: str) -> Iterator[IO[bytes]]:
    with open_bytes(path, name) as file:
        if file.seekable():
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def head_bytes(path: Path, size: int = 4096) -> bytes:
    """The start of the contents. Never raises: an unreadable file gives nothing."""
    try:
        with open_bytes(path, path.name) as file:
            return file.read(size)
    except LeaderboardError:
        return b""


def head(path: Path, size: int = 65_536) -> str:
    """The start of the text, for telling formats apart. Never raises."""
    data = head_bytes(path, size)
    return data.decode(_marked_encoding(data) or "utf-8", "replace")


def _marked_encoding(start: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    even, odd = start[:64:2].count(0), start[1:64:2].count(0)
    if max(even, odd) > len(start[:64]) // 4 and min(even, odd) < 3:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _encoding(path: Path, name: str) -> str:
    """Without a mark, the first stretch that is not ASCII decides between UTF-8 and Windows-1252."""
    with open_bytes(path, name) as file:
        if marked := _marked_encoding(file.peek(64)):
            return marked
        blank = 0
        while chunk := file.read(_CHUNK):
            blank = blank + len(chunk) if chunk.isspace() else 0
            if b"\0\0" in chunk[:64] or blank > limits.RECORD_CHARACTERS:  # its reader will refuse it
                break
            if not chunk.isascii():
                text = codecs.getincrementaldecoder("utf-8")("replace").decode(chunk + file.read(_CHUNK))
                wrong = text.count("\ufffd") - chunk.count("\ufffd".encode())
                right = len(text) - len(text.encode("ascii", "ignore")) - wrong
                return "cp1252" if wrong > right or text.isascii() else "utf-8"
    return "utf-8"


@contextmanager
def open_text(path: Path, name: str, note: Noter = ignore, *, sniffing: bool = False) -> Iterator[IO[str]]:
    """The file as text, with its line ends untouched. `sniffing` is quicker, and may garble accents."""
    encoding = (_marked_encoding(head_bytes(path, 64)) or "utf-8") if sniffing else _encoding(path, name)
    if encoding == "cp1252":
        note("it is not UTF-8, so it was read as Windows-1252")
    try:
        with open_bytes(path, name) as file:
            yield io.TextIOWrapper(file, encoding, "replace" if sniffing else "strict", newline="")
    except UnicodeError:
        line = _undecodable_line(path, name, encoding)
        raise LeaderboardError(
            f"{name}, line {line}: this is not {encoding.removesuffix('-sig')} text; save the file as UTF-8"
        ) from None


def _undecodable_line(path: Path, name: str, encoding: str) -> int:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with open_bytes(path, name) as file:
        for piece in iter(partial(file.readline, _CHUNK), b""):
            try:
                line += decoder.decode(piece).count("\n")
            except UnicodeError:
                break
    return line


def too_long(name: str, line: int, what: str = "line") -> LeaderboardError:
    limit = limits.size_text(limits.RECORD_CHARACTERS)
    return LeaderboardError(
        f"{name}, line {line}: the {what} is longer than the limit of {limit}; write one response a record"
    )


def lines(file: IO[str], name: str) -> Iterator[str]:
    limit, blank = limits.RECORD_CHARACTERS, 0
    for number, line in enumerate(iter(partial(file.readline, limit + 1), ""), 1):
        if len(line) > limit:
            raise too_long(name, number)
        if not line.strip(BLANKS):
            limits.check_skipped(name, blank := blank + 1, number)
        yield line
