"""Replies on disk, a JSON line each, written as they arrive: what lets a killed job resume."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from leaderboard.errors import LeaderboardError
from leaderboard.models.backend import Reply

_OPENING = b'{"key": "'
_KEY = re.compile(re.escape(_OPENING) + rb'([0-9a-f]{32})"')


class Journal:
    """Only the lines' positions are held in memory. A line that a crash tore is ignored."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._positions: dict[str, int] = {}
        self._indexed = 0
        self._has_folder = False
        with self._reporting():
            if path.exists():
                with path.open("rb") as file:
                    opening = file.read(len(_OPENING) + 1).split(b"\n")
                if opening[0] or not all(map(_OPENING.startswith, opening)):
                    raise LeaderboardError(f"{path} is not a journal of replies: name another file")

    @classmethod
    def beside(cls, database: Path, *job: object) -> Self:
        """The journal of one job on one database. The same `job` finds it again."""
        name = hashlib.blake2b(json.dumps(job, default=str).encode(), digest_size=8).hexdigest()
        return cls(database.with_name(f"{database.name}.journal") / f"{name}.jsonl")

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
            if not self._has_folder:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._has_folder = True
            with self.path.open("ab") as file:
                # The leading newline ends any torn line before this one.
                file.write(f"\n{json.dumps(entry)}\n".encode())

    def discard(self) -> None:
        """Delete it, once the database holds all that it does."""
        with self._reporting():
            self.path.unlink(missing_ok=True)
        self._positions, self._indexed = {}, 0

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LeaderboardError(
                f"{self.path}: cannot use this journal of replies ({error.strerror}); "
                "mend that, and the same command resumes"
            ) from error
