"""The recorded cause of a trial's failure."""

import re

_OTHER = "other"
_NAME = re.compile(r"\s*([\w.]+(?:Error|Exception)|[^\W\d][\w -]{0,39}?) *(?::\s|\r?\n|\.?\Z)")


def cause_of(failure: str) -> str:
    """The name that a failure starts with, without its message: `OSError` for `OSError: no /home/ann/x`."""
    return found[1] if (found := _NAME.match(failure)) else _OTHER
