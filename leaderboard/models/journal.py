"""Replies on disk, a JSON line each, written as they arrive: a killed job resumes from them."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from leaderboard.errors import LeaderboardError
from leaderboard.models.backend import ChatRequest, Reply
from leaderboard.paths import Location
from leaderboard.records import RunKey

_OPENING = b'{"key": "'
_KEY = re.compile(re.escape(_OPENING) + rb'([0-9a-f]{32})"')


def request_key(identity: str, request: ChatRequest) -> str:
    """The name under which a journal keeps one model's reply to one request."""
    turns = [(message["role"], message["content"]) for message in request.messages]
    settings = request.max_tokens, float(request.temperature), request.seed
    content = json.dumps([identity, turns, *settings, *request.pictures])
    return hashlib.blake2b(content.encode(), digest_size=16).hexdigest()


def _folder(database: Path) -> Path:
    return database.with_name(f"{database.name}.journal")


class Journal:
    """A file of replies. Only the lines' positions are held in memory. A line that a crash tore is ignored."""

    def __init__(self, path: Path, *, temporary: bool = False, about: Sequence[RunKey] = ()) -> None:
        """A temporary journal opens with the runs that it is `about`, so that removing them can find it."""
        self.path, self._temporary, self._about = path, temporary, about
        self._positions: dict[str, int] = {}
        self._indexed = 0
        with self._reporting():
            if path.exists():
                with path.open("rb") as file:
                    opening = file.read(len(_OPENING) + 1).split(b"\n")
                if opening[0] or not all(map(_OPENING.startswith, opening)):
                    raise LeaderboardError(f"{path} is not a journal of replies: name another file")

    @classmethod
    def of_job(cls, named: Location | None, database: Path, about: Sequence[RunKey], *job: object) -> Self:
        """The user's file, else a temporary one beside the database, which the same `job` finds again."""
        if named:
            return cls(Path(named))
        name = hashlib.blake2b(json.dumps(job, default=str).encode(), digest_size=8).hexdigest()
        return cls(_folder(database) / f"{name}.jsonl", temporary=True, about=about)

    @staticmethod
    def of_jobs(database: Path) -> Iterator[tuple[Path, list[RunKey]]]:
        """The journals of a database's unfinished jobs, each with the runs that it is about, if it says."""
        for path in _folder(database).glob("*.jsonl"):
            try:
                with path.open("rb") as file:
                    about = [RunKey(*key) for key in json.loads(file.readline() + file.readline())["runs"]]
            except (OSError, ValueError, KeyError):
                about = []
            yield path, about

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
                        if entry["key"] == key:  # the file may have been removed and begun again
                            found[key] = Reply(entry["text"], entry["usage"], entry["reasoning"])
                    except (ValueError, KeyError):
                        continue
        return found

    def add(self, key: str, reply: Reply) -> None:
        entry = {"key": key, "text": reply.text, "usage": reply.usage, "reasoning": reply.reasoning}
        with self._reporting():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                heading = [{"key": "about", "runs": self._about}] if self._about and not file.tell() else []
                # The leading newline ends any torn line before this one.
                file.write("".join(f"\n{json.dumps(each)}\n" for each in (*heading, entry)).encode())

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
