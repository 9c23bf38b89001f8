"""The outcome of comparing an answer with a gold value."""

from typing import NamedTuple


class Comparison(NamedTuple):
    same: bool
    doubt: str = ""  # why a careful reader might decide otherwise, as a sentence


SAME, DIFFERENT = Comparison(True), Comparison(False)
