"""Pictures that files name or hold. Nothing here fetches an address."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from leaderboard.formats import coerce, messages
from leaderboard.formats.files import limits
from leaderboard.formats.files.reach import Reach
from leaderboard.pictures import Picture
from leaderboard.records import Part, Response, Turn
from leaderboard.text import count, preview
from leaderboard.text.transcripts import replies

# A data URL, or the base64 of a PNG, JPEG, GIF or WebP with nothing before it.
_INLINE = re.compile(r"\s*(?:data:[^,]*,|(?=iVBORw0KGgo|/9j/|R0lGOD|UklGR))")
_REMOTE = re.compile(r"\s*https?://", re.IGNORECASE)


class UnreadError(Exception):
    """Why a picture is not taken, in words that follow "as"."""


def is_inline(source: str) -> bool:
    return bool(_INLINE.match(source))


def is_remote(source: str) -> bool:
    return bool(_REMOTE.match(source))


def cell_pictures(cell: Any) -> list[Part]:
    """The pictures of a table's cell: a path, an address, bytes, an object with one of these, or a list of them."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        cell = coerce.structure(cell)
    if isinstance(cell, list):
        return [part for each in cell for part in cell_pictures(each)]
    if isinstance(cell, bytes):
        cell = Picture(cell).data_url
    if isinstance(cell, dict):
        if cell.keys() == {"bytes", "path"}:  # as Hugging Face's datasets have it
            return cell_pictures(cell["bytes"] or cell["path"])
        return [messages.picture("image", cell)]
    written = coerce.text(cell) or ""
    return [] if written.strip().lower() in coerce.GAPS else [messages.picture("image", {"source": written})]


def load(source: str, reach: Reach) -> Picture:
    """The picture that a part's `source` holds or names. Raises `UnreadError`."""
    picture = Picture(_content(source, reach))
    if not picture.kind:
        raise UnreadError("only PNG, JPEG, GIF and WebP are taken")
    if len(picture.content) > limits.PICTURE_BYTES:
        raise UnreadError(f"the limit is {limits.size_text(limits.PICTURE_BYTES)} each")
    return picture


def inlined(part: Part, reach: Reach) -> Part:
    """The part with its picture as a data URL, to send to a model. An address stays. Raises `UnreadError`."""
    if is_remote(source := part.get("source", "")):
        return part
    picture = load(source, reach)
    return Part(type="picture", text=part["text"], source=picture.data_url, digest=picture.digest)


def _content(source: str, reach: Reach) -> bytes:
    if is_remote(source):
        raise UnreadError("an address is never fetched")
    if inline := _INLINE.match(source):
        try:
            return base64.b64decode(source[inline.end() :] + "==", b"-_")
        except ValueError:
            return b""
    # One message for a missing file and for one out of reach, so that it tells nobody what a server holds.
    if not (path := reach.find(source)):
        raise UnreadError(
            "no such file is within the folder or archive that was given"
            if reach.tops
            else "a path needs the folder that holds the pictures to be given, and not only a file"
        )
    try:
        with path.open("rb") as file:
            return file.read(limits.PICTURE_BYTES + 1)
    except OSError as error:
        raise UnreadError(f"the file cannot be read ({error.strerror})") from None


class PictureReader:
    """Takes the pictures of one source's responses. Each waits in `folder`, under its digest, to be stored."""

    def __init__(self, folder: Path, reach: Reach) -> None:
        self._folder, self._reach = folder, reach
        self.files: dict[str, Path] = {}  # by digest
        self._unread: defaultdict[str, dict[str, None]] = defaultdict(dict)  # the labels, by cause

    def take(self, response: Response) -> None:
        """Give each of the response's pictures a digest in place of its source, and find the question's own."""
        for turn in response.transcript or ():
            turn["parts"] = self._taken(turn["parts"])
        if response.pictures or response.transcript:
            response.pictures = self._taken(response.pictures or []) or _asked_about(response) or None

    def notes(self) -> Iterator[str]:
        for cause, labels in self._unread.items():
            first = preview(next(iter(labels)), 100)
            yield f"kept only the name of {count(len(labels), 'picture')}, as {cause}. First, {first}"

    def _taken(self, parts: list[Part]) -> list[Part]:
        return [
            self._read(part) if part["type"] == "picture" and "source" in part else part for part in parts
        ]

    def _read(self, part: Part) -> Part:
        try:
            picture = load(part["source"], self._reach)
        except UnreadError as cause:
            self._unread[str(cause)][part["text"]] = None
            return Part(type="picture", text=part["text"])
        if picture.digest not in self.files:
            path = self.files[picture.digest] = self._folder / picture.digest
            path.write_bytes(picture.content)
        return Part(type="picture", text=part["text"], digest=picture.digest)


def _asked_about(response: Response) -> list[Part]:
    """The pictures in a response's prompt, without those of the examples or exchanges before its question."""
    sent = len(response.prompt) if isinstance(response.prompt, list) else 1
    turns: list[Turn] = (response.transcript or [])[:sent]
    answered = [place for place in replies(turns) if place < len(turns) - 1]  # a last one is the reply
    return [
        part
        for turn in turns[max(answered, default=-1) + 1 :]
        for part in turn["parts"]
        if part["type"] == "picture" and turn["role"] != "assistant"
    ]
