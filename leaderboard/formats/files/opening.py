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
from dataclasses import dataclass, field
from functools import cached_property, partial, wraps
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any, TypeVar, cast

import pyarrow as pa
import zstandard

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.files import limits
from leaderboard.text import preview

T = TypeVar("T")
Noter = Callable[[str], None]  # is told of each assumption about a file

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError)
BLANKS = " \t\r\n\ufeff\x1a"
_CHUNK = 1 << 20
_START = 1 << 16
_UTF_8 = "utf-8-sig"  # with or without a byte order mark
_CLUTTER = ("__MACOSX", "__pycache__", "_SUCCESS", "Thumbs.db", "desktop.ini")


def ignore(text: str) -> None:
    """The `Noter` of a caller that reports nothing."""


def damaged(name: str, error: Exception) -> LeaderboardError:
    return LeaderboardError(f"{name}: it is damaged or cut short ({str(error).strip()}); get it again")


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


@dataclass
class InputFile:
    """A file or folder to read. It keeps what has been seen of it, so that readers can ask about it in turn."""

    path: Path
    name: str  # how messages name it
    note: Noter = ignore
    encoding: str | None = None  # as the user gave it
    fault: LeaderboardError | None = field(default=None, init=False)  # why `start` could not be read
    looks: dict[object, object] = field(default_factory=dict, init=False)  # see `looked_once`

    @cached_property
    def start(self) -> bytes:
        """The first bytes of the contents. Never raises: a folder or an unreadable file gives none."""
        if not self.path.is_file():
            return b""
        try:
            with open_bytes(self.path, self.name) as contents:
                return contents.read(_START)
        except LeaderboardError as error:
            self.fault = error
            return b""

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart. Never raises."""
        return self.start.decode(self._codec_of_start, "replace")

    @cached_property
    def _codec_of_start(self) -> str:
        return self.encoding or _detected_encoding(self.start)

    @cached_property
    def _sample(self) -> bytes:
        """The first stretch that is not ASCII."""
        if len(self.start) < _START or not _is_ascii(self.start):
            return self.start
        with open_bytes(self.path, self.name) as contents:
            chunks = iter(partial(contents.read, _CHUNK), b"")
            return next(filterfalse(_is_ascii, chunks), b"") + contents.readline(_CHUNK)

    @cached_property
    def _codec(self) -> str:
        return self.encoding or _detected_encoding(self._sample)

    def _noted_codec(self) -> str:
        """Each reading notes a guess anew, as the notes of an abandoned reading are dropped."""
        codec = self._codec
        if not (self.encoding or codec.lower().startswith("utf")):
            line = next(filterfalse(_is_ascii, self._sample.splitlines())).decode(codec, "replace")
            accent = next((at for at, character in enumerate(line) if not character.isascii()), 0)
            self.note(
                f"it is not UTF-8, and was read as {codec}, which gives {preview(line[max(accent - 15, 0) :], 50)!r}; "
                f"if that is garbled, save it as UTF-8, or import it with {option('encoding')} NAME"
            )
        return codec

    @contextmanager
    def open_text(self, *, sniffing: bool = False) -> Iterator[IO[str]]:
        """Open it as text, with its line ends untouched. `sniffing` is quicker, and may garble later accents."""
        if sniffing and 0 < len(self.start) < _START:
            yield io.StringIO(self.head, newline="")
            return
        codec = self._codec_of_start if sniffing else self._noted_codec()
        try:
            with open_bytes(self.path, self.name) as contents:
                yield io.TextIOWrapper(contents, codec, "replace" if sniffing else "strict", newline="")
        except UnicodeError:
            raise LeaderboardError(
                f"{self.name}, line {self._undecodable_line(codec)}: this is not {codec.removesuffix('-sig')} text; "
                f"save the file as UTF-8, or import it with {option('encoding')} NAME"
            ) from None

    def _undecodable_line(self, codec: str) -> int:
        decoder, line = codecs.getincrementaldecoder(codec)(), 1
        with open_bytes(self.path, self.name) as contents:
            for piece in iter(partial(contents.readline, _CHUNK), b""):
                try:
                    line += decoder.decode(piece).count("\n")
                except UnicodeError:
                    break
        return line


def looked_once(look: Callable[[InputFile], T]) -> Callable[[InputFile], T]:
    """Make a function of a file keep its result with that file."""

    @wraps(look)
    def kept(file: InputFile) -> T:
        if look not in file.looks:
            file.looks[look] = look(file)
        return cast(T, file.looks[look])

    return kept


def _detected_encoding(sample: bytes) -> str:
    """UTF-8, unless most of the lines that are not ASCII are something else; chardet then says what.

    So a UTF-8 file with one damaged line is refused at that line, and is not garbled as a whole.
    """
    telling = list(filterfalse(_is_ascii, sample.splitlines(keepends=True)))
    if 2 * sum(map(_is_utf_8, telling)) >= len(telling):
        return _UTF_8
    import chardet

    text = b"".join(telling)
    found = chardet.detect(
        text, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(text), prefer_superset=True
    )
    return found["encoding"] or _UTF_8


def _is_ascii(text: bytes) -> bool:
    return text.isascii() and b"\0" not in text  # UTF-16 puts a zero beside each ASCII letter


def _is_utf_8(line: bytes) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(line)  # its end may be cut off
    except UnicodeError:
        return False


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
