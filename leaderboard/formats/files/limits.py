"""Limits on input, far above real logs. They turn a hostile or corrupt file into a quick refusal."""

from leaderboard.errors import LeaderboardError

MB = 1_000_000
GB = 1_000 * MB

FILE_BYTES = 50 * GB
UNPACKED_BYTES = 50 * GB  # of one compressed file, or of an archive with all the archives inside it
PACKING_RATIO = 500  # unpacked size over packed size...
RATIO_FREE_BYTES = 1 * GB  # ...once it is larger than this
ARCHIVE_MEMBERS = 500_000
ARCHIVE_DEPTH = 4
RECORD_CHARACTERS = 64 * MB  # one line, one CSV row, or one JSON value that must be read whole
JSON_DEPTH = 200
JSON_MARKS = 4_000_000  # brackets and commas in one such value: each can cost a hundred bytes of memory
# Blank lines and rows, and repeated headers, beyond ten for each row that is read. A sheet has 1,048,576 rows.
SKIPPED_ROWS = 1_100_000
COLUMNS = 20_000
PICTURE_BYTES = 20 * MB  # static hosts take files of 25 MB


def size_text(size: float) -> str:
    for unit, name in ((GB, "GB"), (MB, "MB"), (1_000, "kB")):
        if size >= unit:
            return f"{size / unit:,.1f}".removesuffix(".0") + f" {name}"
    return f"{size:.0f} bytes"


def check_skipped(name: str, skipped: int, seen: int) -> None:
    """Refuse a file that is little but blank or repeated lines, since skipping takes time too."""
    if skipped > SKIPPED_ROWS + 10 * (seen - skipped):
        raise LeaderboardError(
            f"{name}: it has more than the limit of {SKIPPED_ROWS:,} blank or repeated lines; delete them"
        )


def unpacking_fault(unpacked: int, packed: int) -> str | None:
    """Why `packed` bytes may not grow to `unpacked`, if they may not."""
    if unpacked > UNPACKED_BYTES:
        return f"it unpacks to more than the limit of {size_text(UNPACKED_BYTES)}; split it"
    if unpacked > max(RATIO_FREE_BYTES, packed * PACKING_RATIO):
        return (
            f"it unpacks to more than the limit of {PACKING_RATIO} times its size; "
            "if you trust it, unpack it yourself and import what it holds"
        )
    return None
