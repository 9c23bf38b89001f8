"""CSV and its relatives, as people really save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from leaderboard.errors import LeaderboardError
from leaderboard.formats.files import limits
from leaderboard.formats.files.names import suffix
from leaderboard.formats.files.opening import InputFile, lines, too_long
from leaderboard.formats.files.rows import HEADER_SEARCH_ROWS, Grid, Known, known_names

_SEPARATORS = ",\t;|"


def delimited_grid(file: InputFile, known: Known, sniffing: bool = False) -> Grid:
    """Yield each row's number and cells.

    Rows are numbered as a spreadsheet shows them, so a cell's line breaks do not count.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD_CHARACTERS))
    start, name = file.head, file.name
    declared = re.match(r'"?sep=(.)"?\r?[\r\n]', start)
    separator = (
        declared[1] if declared else _separator(start, known, "\t" if suffix(file.path) == ".tsv" else ",")
    )
    # `a, b, "c"`: a space after every separator of the header is layout, not text.
    first = start.lstrip().partition("\n")[0]
    padded = separator != "\t" and 0 < first.count(separator) == first.count(separator + " ")
    padded = padded and known_names(first.replace('"', "").split(separator), known) >= 2
    unquoted = separator == "\t" and _has_bare_quotes(start)
    number = size = 0

    def measured(text: Iterator[str]) -> Iterator[str]:
        nonlocal size
        for line in text:
            size += len(line)
            if size > limits.RECORD_CHARACTERS:
                raise too_long(name, reader.line_num + 1, "row")
            if line != "\x1a":
                yield line

    with file.open_text(sniffing=sniffing) as text:
        reader = csv.reader(
            measured(lines(text, name)),
            delimiter=separator,
            strict=True,
            skipinitialspace=padded,
            quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        )
        try:
            for number, cells in enumerate(reader, 1):
                size = 0
                if not (declared and number == 1):
                    yield number, cells
        except csv.Error as error:
            cause = (
                "a quote is never closed"
                if "end of data" in str(error)
                else "a quote stands in the wrong place"
            )
            raise LeaderboardError(
                f"{name}, row {number + 1}: {cause}; quote the whole cell, and double the quotes inside it"
            ) from None


def _separator(start: str, known: Known, usual: str) -> str:
    """The one that shows the most known names, else the one that splits the rows most evenly."""

    def fit(separator: str) -> tuple[int, int, bool]:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
        rows = list(islice(filter(None, reader), HEADER_SEARCH_ROWS))
        names = max((known_names(cells, known) for cells in rows), default=0)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        return names if names > 1 else 0, max(widths.values(), default=0), separator == usual

    return max(_SEPARATORS, key=fit)


def _has_bare_quotes(start: str) -> bool:
    """Whether this is TSV without quoting, in which a cell such as `"Hamlet" is a play` is no fault."""
    try:
        for _ in csv.reader(io.StringIO(start, newline=""), delimiter="\t", strict=True):
            pass
    except csv.Error as error:
        tabs = {line.count("\t") for line in start.split("\n")[:-1] if line.strip()}
        return "end of data" not in str(error) and len(tabs) == 1
    return False
