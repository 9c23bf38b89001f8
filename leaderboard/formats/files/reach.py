"""Which files a path inside a user's file may name. What it names can be published, so it reaches little."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize


@dataclass(frozen=True)
class Reach:
    """The folders that no path may lead out of, and those that a relative path starts from. By default, none."""

    tops: tuple[Path, ...] = ()
    starts: tuple[Path, ...] = ()

    @classmethod
    def of(cls, path: Path, top: Path) -> "Reach":
        """For a file or folder that was found in `top`."""
        return cls((top.resolve(),), ((path if path.is_dir() else path.parent).resolve(),))

    @classmethod
    def of_questions(cls, file: Path) -> "Reach":
        """The folder that a question file came with: its own, or the repository whose `data` that is.

        Nothing comes with the user's home folder.
        """
        top = file.parent.resolve()
        if top.name == "data" and any(top.parent.glob("LICEN[CS]E*")):
            top = top.parent
        return cls() if Path.home().resolve().is_relative_to(top) else cls.of(file, top)

    def __add__(self, other: "Reach") -> "Reach":
        return Reach(self.tops + other.tops, self.starts + other.starts)

    def find(self, written: str) -> Path | None:
        """The nearest file of this name within reach, once every link and `..` is followed."""
        name = written.strip().removeprefix("file://").replace("\\", "/")
        if name.startswith("//"):  # Windows would ask another machine
            return None
        spellings = dict.fromkeys(
            [name, normalize("NFC", name), normalize("NFD", name)]
        )  # macOS splits accents
        for written_path in (folder / each for folder in self._folders() for each in spellings):
            with suppress(OSError, ValueError, RuntimeError):
                if self._holds(path := written_path.resolve()) and path.is_file():
                    return path
        return None

    def _folders(self) -> Iterator[Path]:
        """A dataset's paths often start at its top, and not beside the file that has them."""
        return (folder for start in self.starts for folder in (start, *start.parents) if self._holds(folder))

    def _holds(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self.tops))
