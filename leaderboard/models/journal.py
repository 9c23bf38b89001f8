"""Replies on disk, a JSON line each, written as they arrive: a killed job resumes from them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from leaderboard.errors import LeaderboardError
from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.paths import Location

_OPENING = b'{"key": "'
_KEY = re.compile(re.escape(_OPENING) + rb'([0-9a-f]{32})"')


def request_key(identity: str, request: ChatRequest) -> str:
    """The name under which a journal keeps one model's reply to one request."""
    turns = [(message["role"], message["content"]) for message in request.messages]
    content = json.dumps([identity, turns, request.max_tokens, float(request.temperature), request.seed])
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()


class Journal:
    """A file of replies. Only the lines' positions are held in memory. A line that a crash tore is ignored."""

    def __init__(self, path: Path, *, temporary: bool = False) -> None:
        self.path, self._temporary = path, temporary
        self._positions: dict[str, int] = {}
        self._indexed = 0
        with self._reporting():
            if path.exists():
                with path.open("rb") as file:
                    opening = file.read(len(_OPENING) + 1).split(b"\n")
                if opening[0] or not all(map(_OPENING.startswith, opening)):
                    raise LeaderboardError(f"{path} is not a journal of replies: name another file")

    @classmethod
    def of_job(cls, named: Location | None, database: Path, *job: object) -> Self:
        """The user's file, else a temporary one beside the database, which the same `job` finds again."""
        if named:
            return cls(Path(named))
        name = hashlib.blake2b(json.dumps(job, default=str).encode(), digest_size=8).hexdigest()
        return cls(database.with_name(f"{database.name}.journal") / f"{name}.jsonl", temporary=True)

    def find(self, keys: Iterable[str]) -> dict[str, Reply]:
        found: dict[str, Reply] = {}
        if not self.path.exists():
            return found
        with self._reporting(), self.path.open("rb") as file:
            file.seek(self._indexed)
            for line in file:
                if line.endswith(b"}\n") and (match := _KEY.match(line)):
                    self._positions[match[1].decode()] = self._indexed
                self._indexed += len(line)
            for key in keys:
                if key in self._positions:
                    file.seek(self._positions[key])
                    try:
                        entry = json.loads(file.readline())
                        found[key] = Reply(entry["text"], entry["usage"], entry["reasoning"])
                    except (ValueError, KeyError):
                        continue
        return found

    def add(self, key: str, reply: Reply) -> None:
        entry = {"key": key, "text": reply.text, "usage": reply.usage, "reasoning": reply.reasoning}
        with self._reporting():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                # The leading newline ends any torn line before this one.
                file.write(f"\n{json.dumps(entry)}\n".encode())

    def discard(self) -> None:
        """Delete the journal, once the database holds its replies. A file that the user named stays."""
        if self._temporary:
            with self._reporting():
                self.path.unlink(missing_ok=True)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LeaderboardError(
                f"{self.path}: cannot use this journal of replies ({error.strerror}); "
                "mend that, and the same command resumes"
            ) from error
