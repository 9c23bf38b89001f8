"""What a site withholds beyond a hosted dashboard: reviewers' names, and the folders in other names."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from leaderboard.actions import Database
from leaderboard.actions.publication import signers
from leaderboard.present.withholding import Unnamed, pathless
from leaderboard.records import Usage, Verdict

PERSON = "[a reviewer]"
# These name nobody in particular: the logins that sign by default, and the words of a group's name.
_NOBODY = {"root", "admin", "user", "ubuntu", "runner"}
_NOBODY |= {"the", "and", "for", "our", "team", "group", "lab", "eval", "evals", "data", "review", "reviewer"}


class Privacy(Unnamed):
    def __init__(self, db: Database) -> None:
        super().__init__(db)
        self._people = _any_of(signers(db))

    def remark(self, text: str) -> str:
        """What a person wrote: it may name a colleague."""
        return pathless(self._people.sub(PERSON, text) if self._people else text)

    def usage(self, usage: Mapping[str, Any]) -> dict[str, Any] | None:
        """What Marksheet itself records of a call. An import may have stored anything else there."""
        known = {
            name: pathless(value) if isinstance(value, str) else value
            for name, value in usage.items()
            if name in Usage.__annotations__
        }
        return super().usage(known) or None

    def verdict(self, verdict: Verdict, keeps_span: bool = False) -> Verdict:
        public = super().verdict(verdict, keeps_span)
        if not public.author:
            return public
        return replace(public, author=None, reason=public.reason and self.remark(public.reason))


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
