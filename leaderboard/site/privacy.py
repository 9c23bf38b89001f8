"""What a site withholds beyond a hosted dashboard: reviewers' names, and the folders in models' names."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from leaderboard.actions import Database
from leaderboard.actions.contents import Contents
from leaderboard.actions.publication import signers
from leaderboard.present.withholding import Secrets, files_of, pathless, public_names
from leaderboard.records import Response, Usage, Verdict

PERSON = "[a reviewer]"
# These name nobody in particular: the logins that sign by default, and the words of a group's name.
_NOBODY = {"root", "admin", "user", "ubuntu", "runner"}
_NOBODY |= {"the", "and", "for", "our", "team", "group", "lab", "eval", "evals", "data", "review", "reviewer"}


class Privacy(Secrets):
    def __init__(self, db: Database) -> None:
        runs = Contents(db).runs
        super().__init__(db.path, files_of(runs.origin.dropna()), public_names(runs))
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
    """In any case: a whole signature, or a name within it."""
    names = {name for each in people for name in (each, *_names_in(each)) if name.casefold() not in _NOBODY}
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"
    return re.compile(pattern, re.IGNORECASE) if names else None


def _names_in(signature: str) -> list[str]:
    """Its words, up to any @. Where some have a capital, those in lower case are ordinary words."""
    words = re.findall(r"[^\W\d_]{3,}", signature.partition("@")[0])
    return [word for word in words if not word.islower()] or words
