"""GitHub Markdown in which users' text stays text.

Such text is only ever written as a code span. A backslash would not stop GitHub from making a mention of `@name`,
a link of `#12` or an emoji of `:x:`.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from leaderboard.text import preview, printable

COMMENT_BYTES = 60_000  # GitHub takes 65,536 characters; this leaves room for a line of the user's own


def code(text: str, width: int = 80) -> str:
    """One short line, as it is."""
    if not (line := printable(preview(text, width))):
        return ""
    taken = {len(ticks) for ticks in re.findall("`+", line)}
    fence = "`" * next(length for length in count(1) if length not in taken)
    return f"{fence} {line} {fence}" if taken else f"`{line}`"


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The cells are Markdown. A pipe would end a cell even inside a code span."""
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)
