"""A picture's bytes. Its kind is told by its content, and never by its name."""

import base64
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property

# SVG is left out because it can hold scripts, and links that a browser follows.
_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF.{4}WEBP)", re.DOTALL
)


@dataclass(frozen=True)
class Picture:
    content: bytes

    @property
    def kind(self) -> str | None:
        """`png`, `jpeg`, `gif` or `webp`. None for any other content, which is never stored."""
        return found.lastgroup if (found := _SIGNATURES.match(self.content)) else None

    @property
    def media_type(self) -> str:
        return f"image/{self.kind}"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"
