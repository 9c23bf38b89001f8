"""Writing a site's files, and naming them."""

import gzip
import hashlib
import json
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from leaderboard.site.limits import LARGEST_FILE
from leaderboard.site.privacy import Privacy

_WORDS = 48


@dataclass
class Files:
    root: Path
    privacy: Privacy
    sizes: dict[str, int] = field(default_factory=dict)

    def write(self, path: str, text: str) -> None:
        self.copy(path, self.privacy.html(text).encode("utf-8", "replace"))

    def write_csv(self, path: str, content: bytes) -> str:
        """Returns the path written: a table that no host would take is compressed."""
        content = self.privacy.text(content.decode()).encode()
        if len(content) > LARGEST_FILE:
            path, content = f"{path}.gz", gzip.compress(content, mtime=0)
        self.copy(path, content)
        return path

    def write_data(self, path: str, data: object) -> str:
        """Write a script that hands `finder.js` some data, whose texts are already public. Returns its name."""
        written = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        self.copy(f"{path}.js", f"document.currentScript.data={written}".encode("utf-8", "replace"))
        return f"{path.rpartition('/')[2]}.js"

    def copy(self, path: str, content: bytes) -> None:
        """Only for what holds no user's text."""
        (file := self.root / path).parent.mkdir(exist_ok=True)
        with file.open("xb") as opened:
            self.sizes[path] = opened.write(content)

    def name(self, words: str, *identity: object) -> str:
        """Readable words, and a digest that keeps apart names which differ only in case or punctuation.

        It is plain ASCII, so that it means the same to every file system and in every address.
        """
        plain = unicodedata.normalize("NFKD", self.privacy.text(words)).encode("ascii", "ignore").decode()
        readable = "-".join(re.findall("[a-z0-9]+", plain.lower()))[:_WORDS].strip("-")
        return f"{readable}-{digest(words, *identity)}".lstrip("-")


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode("utf-8", "backslashreplace"), digest_size=5).hexdigest()
