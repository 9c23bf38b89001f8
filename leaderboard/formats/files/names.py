"""The parts of a file's name."""

import re
from pathlib import Path

_COMPRESSED = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
_FORBIDDEN = re.compile(
    r'[\x00-\x1f<>:"|?*]|[ .]\Z|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|\Z)).', re.IGNORECASE
)
_RESTORED = {0xF000 + code: code for code in range(128)}


def portable(name: str) -> str:
    """A file name that Windows accepts. As in Cygwin, a character that it forbids moves to U+F000 and above."""
    return _FORBIDDEN.sub(lambda found: chr(0xF000 + ord(found[0])), name)


def real_name(path: Path) -> str:
    """The name that a file had before it was made `portable`."""
    return path.name.translate(_RESTORED)


def suffix(path: Path) -> str:
    """The suffix without that of a compression, in lower case: `.jsonl` for `a.JSONL.gz`."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def stem(path: Path) -> str:
    """The name without its suffixes: `llama-3.1` for `llama-3.1.jsonl.gz`, and for a folder of that name."""
    if path.is_dir():
        return real_name(path.resolve())
    name = real_name(Path(path.stem) if path.suffix.lower() in _COMPRESSED else path)
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{1,6}$", "", name)
