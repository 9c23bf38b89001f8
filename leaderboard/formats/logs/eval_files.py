"""Inspect's `.eval` files: a zip with one JSON member for each sample, or a folder of chunks for each."""

import io
import re
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import zstandard

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.json_io import JsonStream, parse_json
from leaderboard.formats.files.opening import DAMAGE, damaged

Json = dict[str, Any]
_ZSTANDARD = 93
_READ_WHOLE = 16 * limits.MB
_BULKY = ("events", "events_data", "store", "timelines", "error_retries")
_SAMPLE = re.compile(r"samples/(.*)_epoch_(\d{1,9})(?:/sample)?\.json", re.DOTALL)
_CHUNK = re.compile(r"(.*)/(\d{1,12})\.json", re.DOTALL)


class EvalFile:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self._archive = zipfile.ZipFile(file)
        # A sample that was scored again is appended under the same name, and the last counts.
        self._members = {member.filename: member for member in self._archive.infolist()}
        self._decompressor = zstandard.ZstdDecompressor()
        Unpacker(file.seek(0, io.SEEK_END)).count(
            name, sum(each.file_size for each in self._members.values()), members=1
        )
        self._chunks: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for found in filter(None, map(_CHUNK.fullmatch, self._members)):
            self._chunks[found[1]].append((int(found[2]), found[0]))

    def header(self) -> Json:
        """The log's header. A run that has not ended has only the record of its start."""
        for member in ("header.json", "_journal/start.json"):
            if member in self._members:
                return {"status": "started", **self._load(member)}
        raise LeaderboardError(f"{self._name}: it has no header.json, so it is not a log of Inspect")

    def sample_names(self) -> list[str]:
        """The samples' names in the order of their ids, which is not the order in which they were written."""
        found = filter(None, map(_SAMPLE.fullmatch, self._members))
        return [
            match[0] for match in sorted(found, key=lambda match: (len(match[1]), match[1], int(match[2])))
        ]

    def sample(self, member: str) -> Json:
        sample: Json = self._load(member)
        if member.endswith("/sample.json"):
            folder = member.removesuffix("/sample.json")
            spans = sample.get("message_refs") or []
            wanted = [
                number
                for start, end in spans
                for number in range(start, min(end, start + limits.ARCHIVE_MEMBERS))
            ]
            messages = self._items(f"{folder}/messages", set(wanted))
            sample["messages"] = [messages[number] for number in wanted]
            if f"{folder}/metadata.json" in self._members:
                sample["metadata"] = self._load(f"{folder}/metadata.json")
            used = set(map(int, re.findall(r"attachment://(\d+)", str(sample))))
            sample["attachments"] = {
                str(key): text for key, text in self._items(f"{folder}/attachments", used).items()
            }
        return sample

    def _items(self, sequence: str, wanted: set[int]) -> dict[int, Any]:
        """A chunk is named after the index of its first item."""
        return {
            number: item
            for start, member in (self._chunks.get(sequence, ()) if wanted else ())
            for number, item in enumerate(self._load(member), start)
            if number in wanted
        }

    def _load(self, name: str) -> Any:
        member, place = self._members[name], f"{self._name}/{name}"
        with self._open(member) as contents:
            if member.file_size <= _READ_WHOLE:
                data = contents.read(member.file_size + 1)
                if zlib.crc32(data) != member.CRC:
                    raise zipfile.BadZipFile(f"{name} fails its checksum")
                return parse_json(data.decode("utf-8", "replace"), place)
            stream = JsonStream(io.TextIOWrapper(contents, "utf-8", "replace"), place)
            if stream.peek() != "{":
                return stream.value()
            return {key: stream.skip() if key in _BULKY else stream.value() for key in stream.members()}  # type: ignore[func-returns-value]

    def _open(self, member: zipfile.ZipInfo) -> IO[bytes]:
        """`zipfile` reads Zstandard only from Python 3.14."""
        if member.compress_type != _ZSTANDARD:
            return self._archive.open(member)
        self._file.seek(member.header_offset + 26)
        self._file.seek(sum(struct.unpack("<HH", self._file.read(4))), io.SEEK_CUR)
        return self._decompressor.stream_reader(
            self._file.read(member.compress_size), read_across_frames=True
        )


@contextmanager
def open_eval(path: Path, name: str) -> Iterator[EvalFile]:
    try:
        with path.open("rb") as file:
            yield EvalFile(file, name)
    except (zipfile.BadZipFile, struct.error, UnicodeError, RuntimeError, *DAMAGE) as error:
        raise damaged(name, error) from None
