"""The site's folder. It changes whole or not at all, and only if `publish` made it."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leaderboard.errors import LeaderboardError, cannot_write
from leaderboard.scratch import scratch_folder

MANIFEST = "marksheet-site.json"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """An empty folder, which takes the target's place if all goes well.

    What the user has added to an earlier site, such as `.git` or `CNAME`, is carried over.
    """
    try:
        final = target.resolve()
        previous = final.with_name(f"{final.name}.marksheet-previous")
        _recover(final, previous)
        _made_earlier(target)
        final.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(final.parent) as scratch:
            (draft := scratch / "site").mkdir()
            yield draft
            files = sorted(_name(path, draft) for path in draft.rglob("*") if path.is_file())
            (draft / MANIFEST).write_bytes(json.dumps({"files": files}, indent=0).encode())
            if final.exists():
                _carry_over(final, draft, _made_earlier(target))
                shutil.copymode(final, draft)
                final.rename(previous)
            try:
                draft.rename(final)
            finally:
                _recover(final, previous)
    except OSError as error:
        raise cannot_write(target, error) from None


def has_questions_in_git(target: Path) -> bool:
    """Whether a site with questions' pages is there, in a repository."""
    is_in_git = any((each / ".git").exists() for each in (target.resolve(), *target.resolve().parents))
    return is_in_git and any(target.glob("*/question-*.html"))


def _recover(final: Path, previous: Path) -> None:
    """No system swaps two folders in one step. Finish a swap, or undo one that stopped halfway."""
    if not previous.is_dir() or (any(previous.iterdir()) and not (previous / MANIFEST).exists()):
        return
    if not final.exists():
        previous.rename(final)
    elif (final / MANIFEST).exists():
        with scratch_folder(final.parent) as scratch:
            previous.rename(scratch / "site")


def _made_earlier(target: Path) -> set[str]:
    """The files and folders of the site that is there, if any. Raises where something else is."""
    if Path.cwd().is_relative_to(target.resolve()):
        raise LeaderboardError(f"{target}: the site replaces its folder, so run this from outside it")
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return set()
    try:
        files = json.loads((target / MANIFEST).read_bytes())["files"]
        return {MANIFEST, *files, *(name.rpartition("/")[0] for name in files)}
    except (FileNotFoundError, NotADirectoryError, ValueError, LookupError, TypeError, AttributeError):
        raise LeaderboardError(
            f"{target}: it exists and is not a site that Marksheet made; name a new or an empty folder"
        ) from None


def _carry_over(site: Path, draft: Path, ours: set[str], within: Path | None = None) -> None:
    for path in sorted((within or site).iterdir()):
        name, is_folder = _name(path, site), path.is_dir() and not path.is_symlink()
        if name in ours:
            if is_folder:
                _carry_over(site, draft, ours, path)
        elif os.path.lexists(copy := draft / name):
            raise LeaderboardError(f"{path}: the site needs this name, and did not make it; move it away")
        elif is_folder:
            shutil.copytree(path, copy, symlinks=True, copy_function=_link)
        else:
            copy.parent.mkdir(exist_ok=True)
            _link(path, copy)


def _link(source: str | Path, copy: str | Path) -> None:
    """A hard link where the disk has them, as a `.git` can be large."""
    try:
        os.link(source, copy, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(source, copy, follow_symlinks=False)


def _name(path: Path, site: Path) -> str:
    return path.relative_to(site).as_posix()
