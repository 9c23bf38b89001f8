"""JSON that streams. The standard decoder does the parsing: it alone accepts `NaN` and lone surrogates."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.formats.files.opening import BLANKS, InputFile, lines, looked_once, too_long

_decode = json.JSONDecoder(strict=False).raw_decode
_next_token = re.compile(r"[^ \t\r\n]").search
_LISTS_OF_ROWS = ("samples", "request_states", "results", "outputs")
_BEFORE_TEXT = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # blanks and byte order marks, in any Unicode encoding
_LONGEST_TOKEN = 32  # a number or an escape this near to the buffer's end may be incomplete


def _value(text: str, start: int) -> tuple[Any, int]:
    value, end = _decode(text, start)
    limit = limits.JSON_DEPTH
    if end - start > 2 * limit and text.count("[", start, end) + text.count("{", start, end) > limit:
        level = [value]
        for _ in range(limit + 1):
            level = [each for each in level if type(each) in (dict, list)]
            if not level:
                return value, end
            level = [item for each in level for item in (each.values() if type(each) is dict else each)]
        raise RecursionError
    return value, end


class _CrowdedError(ValueError):
    pass


def _check_marks(text: str) -> None:
    if len(text) > limits.JSON_MARKS and sum(map(text.count, "[{,")) > limits.JSON_MARKS:
        raise _CrowdedError


def _refusal(place: str, error: Exception) -> LeaderboardError:
    if isinstance(error, _CrowdedError):
        limit = f"{limits.JSON_MARKS:,} parts"
        return LeaderboardError(f"{place}: one value has more than the limit of {limit}; split it")
    if isinstance(error, RecursionError):
        return LeaderboardError(f"{place}: nested deeper than the limit of {limits.JSON_DEPTH}; flatten it")
    cause = error.msg if isinstance(error, json.JSONDecodeError) else str(error).partition(":")[0]
    cause = re.sub(r"( starting)? at$", "", cause)
    return LeaderboardError(
        f"{place}: not valid JSON ({cause[:1].lower()}{cause[1:]}); mend it, or get it again"
    )


def parse_json(text: str, place: str) -> Any:
    """One JSON text, such as a line or a cell. `place` names it in a refusal."""
    try:
        _check_marks(text := text.strip())
        value, end = _value(text, 0)
        if end < len(text):
            raise ValueError("more text follows the value")
        return value
    except (ValueError, RecursionError) as error:
        raise _refusal(place, error) from None


class JsonStream:
    """A cursor in JSON of any size. After each turn of `array` or `members`, take or skip one value."""

    def __init__(self, file: IO[str], name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._ended = "", 0, False
        self._line, self._counted = 1, 0
        self._chunk = 1 << 14

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def peek(self) -> str:
        """The first character of what comes next; nothing at the end."""
        blank = 0
        while not (token := _next_token(self._text, self._at)):
            if (blank := blank + len(self._text) - self._at) > limits.RECORD_CHARACTERS:
                raise too_long(self._name, self.line, "blank space")
            self._at = len(self._text)
            if self._ended:
                return ""
            self._fill()
        self._at = token.start()
        return token[0]

    def value(self) -> Any:
        """The next value, whole."""
        self.peek()
        while True:
            safe = len(self._text) - _LONGEST_TOKEN
            try:
                value, end = _value(self._text, self._at)
                if self._ended or end < safe:
                    self._at = end
                    return value
            except json.JSONDecodeError as error:
                if self._ended or (error.pos < safe and not error.msg.startswith("Unterminated")):
                    self._at = error.pos
                    raise self._refusal(error) from None
            except (ValueError, RecursionError) as error:
                raise self._refusal(error) from None
            if len(self._text) - self._at > limits.RECORD_CHARACTERS:
                raise too_long(self._name, self.line, "value")
            self._fill()

    def skip(self, depth: int = 0) -> None:
        """Pass the next value, holding at most one item of a list at a time."""
        if self.peek() == "[":
            for _ in self.array():
                self.value()
        elif self.peek() == "{" and depth < 3:
            for _key in self.members():
                self.skip(depth + 1)
        else:
            self.value()

    def array(self) -> Iterator[int]:
        """Stop before each item of a list, and give its line."""
        return self._entries("[", "]")

    def members(self) -> Iterator[str]:
        """Stop before each value of an object, and give its key."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self._refusal(ValueError("expecting a name in double quotes"))
            key = self.value()
            self._take(":")
            yield key

    def finish(self) -> None:
        if self.peek():
            raise self._refusal(ValueError("more text follows the value"))

    def _entries(self, opening: str, closing: str) -> Iterator[int]:
        self._take(opening)
        if self.peek() != closing:
            yield self.line
            while self.peek() == ",":
                self._at += 1
                self.peek()
                yield self.line
        self._take(closing)

    def _take(self, token: str) -> None:
        if (found := self.peek()) != token:
            raise self._refusal(ValueError(f"expecting '{token}'" if found else "it ends early"))
        self._at += 1

    def _fill(self) -> None:
        self._line = self.line
        kept = self._text[self._at :]
        self._chunk = min(self._chunk * 4, 1 << 20)
        more = self._file.read(max(self._chunk, min(len(kept), limits.RECORD_CHARACTERS - len(kept) + 1)))
        self._text, self._at, self._counted, self._ended = kept + more, 0, 0, not more
        try:
            _check_marks(self._text)
        except _CrowdedError as error:
            raise self._refusal(error) from None

    def _refusal(self, error: Exception) -> LeaderboardError:
        return _refusal(f"{self._name}, line {self.line}", error)


@contextmanager
def open_json(file: InputFile, *, sniffing: bool = False) -> Iterator[JsonStream]:
    with file.open_text(sniffing=sniffing) as text:
        yield JsonStream(text, file.name)


def read_json(file: InputFile) -> Any:
    """A small file, whole."""
    with open_json(file) as stream:
        value = stream.value()
        stream.finish()
        return value


def json_lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    """(line number, value) for each line that is not blank."""
    with file.open_text() as contents:
        for number, line in enumerate(lines(contents, file.name), 1):
            if text := line.strip(BLANKS):
                yield number, parse_json(text, f"{file.name}, line {number}")


def json_items(file: InputFile, *keys: str, lines: bool = False) -> Iterator[tuple[str, Any]]:
    """Each item, with its place, of the list under `keys` or at the top. An absent or null list has none.

    With `lines`, the file may be JSON Lines instead: some tools give both the same suffix.
    """

    def descend(stream: JsonStream, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
        if stream.peek() == "n":
            stream.value()
        elif not keys:
            for line in stream.array():
                yield f"{file.name}, line {line}", stream.value()
        else:
            for key in stream.members():
                if key == keys[0]:
                    yield from descend(stream, keys[1:])
                else:
                    stream.skip()

    with open_json(file) as stream:
        if not lines or stream.peek() == "[":
            yield from descend(stream, keys)
            stream.finish()
        while stream.peek():
            yield f"{file.name}, line {stream.line}", stream.value()


def json_members(file: InputFile, skip: Collection[str] = ()) -> dict[str, Any]:
    """The top object without its large members. Name a nested one with dots: `results.results`."""

    def gather(stream: JsonStream, prefix: str) -> dict[str, Any]:
        found = {}
        for key in stream.members():
            inner = f"{prefix}{key}."
            if prefix + key in skip:
                stream.skip()
            elif stream.peek() == "{" and any(each.startswith(inner) for each in skip):
                found[key] = gather(stream, inner)
            else:
                found[key] = stream.value()
        return found

    with open_json(file) as stream:
        members = gather(stream, "")
        stream.finish()
        return members


@looked_once
def first_record(file: InputFile) -> dict[str, Any]:
    """The first object of a JSON list or of JSON Lines, for telling formats apart. Never raises.

    It ends at the first list of rows, or very long list, of which it keeps the start. So a huge object is quick.
    """

    def gather(record: dict[str, Any], depth: int) -> bool:
        """False once it has stopped short."""
        for key in stream.members():
            if len(record) > 1000:
                return False
            record[key] = None  # stays, if the value is too long to read
            if key == "results" and stream.peek() == "{" and not depth:
                record[key] = {}
                if not gather(record[key], 1):
                    return False
            elif stream.peek() != "[":
                record[key] = stream.value()
            else:
                record[key] = []
                for _ in stream.array():
                    record[key].append(item := stream.value())
                    if len(record[key]) > 1000 or (key in _LISTS_OF_ROWS and isinstance(item, dict)):
                        return False
        return True

    found: dict[str, Any] = {}
    if not file.start.lstrip(_BEFORE_TEXT).startswith((b"{", b"[")):
        return found
    with suppress(LeaderboardError), open_json(file, sniffing=True) as stream:
        if stream.peek() == "[":
            next(stream.array(), None)
        gather(found, 0)
    return found
