"""The one exception that users see, and how a message names the option that cures it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence

from leaderboard.names import closest

# Unicode reserves these two for a program's own use, so a user's text is never taken for an option.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_OPTION = re.compile(f"{_OPEN}(\\w+){_CLOSE}")
_FLAGS = {"columns": "map", "source": "from"}

Spelling = Callable[[str], str]


def option(keyword: str) -> str:
    """Stands for an option in an error or a note, until a front end names it in its own words."""
    return f"{_OPEN}{keyword}{_CLOSE}"


def flag(keyword: str) -> str:
    return "--" + _FLAGS.get(keyword, keyword).replace("_", "-")


def spelled(message: str, spelling: Spelling = flag) -> str:
    """The message with each `option` named: `--model` in a terminal, "Model" on a page."""
    return _OPTION.sub(lambda found: spelling(found[1]), message)


class LeaderboardError(Exception):
    """A fault that the user can cure. The message is one line: the file, the place, the cause, the cure."""

    @property
    def message(self) -> str:
        """With its options not yet `spelled`. Use this, not `str`, to pass it on inside another message."""
        return str(self.args[0])

    def __str__(self) -> str:
        return spelled(self.message)


def check_names(kind: str, wanted: Iterable[str] | None, known: Iterable[str]) -> None:
    """Refuse a name that the data lacks, so that a typo never looks like an empty result."""
    for name in wanted or ():
        if name not in (names := set(known)):
            cure = f"choose from: {listed(sorted(filter(None, names)))}" if any(names) else "leave it out"
            raise LeaderboardError(f"no {kind} is named {name!r}; {suggestion(name, names)}{cure}")


def suggestion(typed: str, names: Iterable[str]) -> str:
    """What goes before "choose from", where some name is near."""
    return f"did you mean {meant!r}? If not, " if (meant := closest(str(typed), names)) else ""


def check_positive(**numbers: int | None) -> None:
    for keyword, number in numbers.items():
        if number is not None and number < 1:
            raise LeaderboardError(f"{option(keyword)} {number}: give 1 or more")


def check_keywords(given: Iterable[str], accepted: type) -> None:
    """Refuse a keyword that the TypedDict behind a `**` parameter lacks, as Python would for a named one."""
    if unknown := set(given) - set(accepted.__annotations__):
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")


def cannot_write(target: object, error: OSError) -> LeaderboardError:
    cause = os.strerror(error.errno) if error.errno else str(error)
    return LeaderboardError(f"{target}: cannot write ({cause}); check the free space and permissions")


def listed(names: Sequence[str], most: int = 40) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
