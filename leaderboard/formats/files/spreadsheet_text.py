"""Text that a spreadsheet cannot take for a formula, and that CSV can tell from null.

An export puts an apostrophe before such text, and before empty text; null is the empty cell.
"""

_STARTS = frozenset("=+-@'\t\r\n＝＋－＠")


def guard(text: str) -> str:
    return f"'{text}" if not text or text[0] in _STARTS or text.lstrip()[:1] in _STARTS else text


def unguard(cell: str) -> str | None:
    if not cell:
        return None
    # A spreadsheet may have dropped the guard already, and then this apostrophe is the text's own.
    return cell[1:] if cell[0] == "'" and guard(cell[1:]) == cell else cell
