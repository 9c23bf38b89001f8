"""Names of models: finding one however it was typed, and shortening many so that they stay apart."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from leaderboard.keys import has_key

_PIECE = re.compile(r"[^\W_]{1,12}(?:\.\d{1,3})?[\W_]?|.", re.DOTALL)
_WORD = r"""[^\s\\/"<>|{}]+"""
_FOLDER = rf"{_WORD}(?<![=:,;('])"
# A folder's name may have spaces. A word with a point ends it, as that is a file or the end of a sentence.
_SPACED = rf"(?:(?![^\s\\/]*\.){_WORD} ){{0,5}}{_FOLDER}"
# The folders of an absolute path, on POSIX or on Windows: all of it but its last part.
# It may follow a provider, as in Inspect's `hf//models/ann/judge`.
LOCAL_FOLDERS = re.compile(
    r"(?:file://|(?<=\w/)|(?<![\w/.<)\]…]))(?:"
    rf"~?/(?!/){_FOLDER}(?:/{_SPACED})*(?=/[\w.])"
    rf"|(?:[A-Za-z]:|(?<![^=])\\(?=\\))(?:[\\/]{{1,2}}{_SPACED})+(?=[\\/]{{1,2}}[\w.]))"
)
_ALIKE = 75  # out of 100


def fits(search: str, name: str) -> bool:
    """Whatever the case and punctuation: `gpt-4` fits `gpt4_1106`."""
    return _bare(search) in _bare(name) if _bare(search) else search in name


def closest(typed: str, names: Iterable[str]) -> str | None:
    """The name that was probably meant, if any is near."""
    from rapidfuzz import fuzz

    def likeness(name: str) -> tuple[float, float]:
        ours, theirs = _bare(typed), _bare(name)
        whole = fuzz.ratio(ours, theirs)
        is_part = 2 < len(ours) < len(theirs)
        return max(whole, fuzz.partial_ratio(ours, theirs) if is_part else 0), whole

    best = max(sorted(filter(_bare, names)), key=likeness, default=None)
    return best if best and likeness(best)[0] >= _ALIKE else None


def without_folders(names: Iterable[str]) -> dict[str, str]:
    """A name that holds a local path keeps only as many of its last folders as tell it from the others."""

    def tail(name: str, folders: int) -> str:
        def kept(path: re.Match[str]) -> str:
            parts = re.findall(r"[\\/]+[^\\/]+", path[0])
            return "…" + "".join(parts[max(len(parts) - folders, 0) :])

        return LOCAL_FOLDERS.sub(kept, name)

    public = {name: name for name in names}
    paths = [name for name in public if LOCAL_FOLDERS.search(name)]
    unsettled, folders = set(paths), 0
    while unsettled:
        tails = {name: tail(name, folders) for name in paths}
        taken = Counter(tails.values())
        settled = {name for name in unsettled if taken[tails[name]] == 1 or folders >= len(name)}
        public |= {name: tails[name] for name in settled}
        unsettled, folders = unsettled - settled, folders + 1
    return public


def shortened(names: Iterable[str], width: int = 48) -> Mapping[str, str]:
    """Each long name loses the pieces that most of the others have too. Two that would then clash lose only folders."""
    return _shortened(frozenset(names), width)


@lru_cache(maxsize=32)
def _shortened(names: frozenset[str], width: int) -> dict[str, str]:
    tails = without_folders(names)
    pieces = {name: _PIECE.findall(tails[name]) for name in names}
    users = Counter(piece for found in pieces.values() for piece in set(found))
    cut = {  # a key stays whole, or it could no longer be recognised and withheld
        name: tail if len(tail) <= width or has_key(tail) else _cut(pieces[name], users, width)
        for name, tail in tails.items()
    }
    short = {name: name if len(name) <= width else cut[name] for name in names}
    taken = Counter(short.values())
    return {name: text if taken[text] == 1 else tails[name] for name, text in short.items()}


def _cut(pieces: list[str], users: Mapping[str, int], width: int) -> str:
    """The commonest pieces go first, and among equals those nearest the middle. The first and last are kept."""
    left = pieces.copy()
    middle = len(pieces) / 2
    for at in sorted(range(1, len(pieces) - 1), key=lambda at: (-users[pieces[at]], abs(at - middle))):
        left[at] = "…"
        if len(text := re.sub("…+", "…", "".join(left))) <= width:
            return text
    return "".join(pieces)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
