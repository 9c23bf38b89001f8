"""What a site withholds beyond a hosted dashboard: reviewers' names, and the folders in models' names."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from leaderboard.actions import Database
from leaderboard.actions.contents import Contents
from leaderboard.actions.publication import signers
from leaderboard.analysis.scope import graders_of
from leaderboard.names import without_folders
from leaderboard.present.withholding import Secrets, files_of, pathless
from leaderboard.records import Response, Usage, Verdict

PERSON = "[a reviewer]"


class Privacy(Secrets):
    def __init__(self, db: Database) -> None:
        runs = Contents(db).runs
        names = [*runs.model, *runs.method, *runs.label, *runs.benchmark, *graders_of(runs)]
        paths = {name: tail for name, tail in without_folders(names).items() if tail != name}
        super().__init__(db.path, [*files_of(runs.origin.dropna()), *paths], paths)
        self._people = _any_of(signers(db))

    def remark(self, text: str) -> str:
        """What a person wrote: it may name a colleague."""
        return pathless(self._people.sub(PERSON, text) if self._people else text)

    def response(self, response: Response) -> Response:
        """An import may have stored anything as usage, so only what Marksheet itself records is kept."""
        public = super().response(response)
        usage: Any = {
            name: pathless(value) if isinstance(value, str) else value
            for name, value in (public.usage or {}).items()
            if name in Usage.__annotations__
        }
        public.usage, public.verdicts = usage or None, list(map(self._unsigned, public.verdicts))
        return public

    def _unsigned(self, verdict: Verdict) -> Verdict:
        if not verdict.author:
            return verdict
        return replace(verdict, author=None, reason=verdict.reason and self.remark(verdict.reason))


def _any_of(people: Collection[str]) -> re.Pattern[str] | None:
    """A whole name in any case, or one part of it as it was signed."""
    whole = [f"(?i:{re.escape(name)})" for name in sorted(people, key=len, reverse=True)]
    parts = [re.escape(part) for name in people for part in name.split() if len(part) > 2]
    return re.compile(rf"(?<!\w)(?:{'|'.join([*whole, *parts])})(?!\w)") if whole else None
