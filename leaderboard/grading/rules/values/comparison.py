"""The outcome of comparing an answer with a gold value."""

from typing import NamedTuple


class Comparison(NamedTuple):
    same: bool  # the best guess
    doubt: str  # why it is no more than a guess, as a sentence; empty only in SAME and DIFFERENT


SAME, DIFFERENT = Comparison(True, ""), Comparison(False, "")
UNREAD = Comparison(False, "The rules could not read both as the same kind of value.")
REORDERED = "It has the same parts, in another order or other brackets."
NEAR_MISS = "It is close to the gold answer, and the rules cannot tell rounding from a mistake."
