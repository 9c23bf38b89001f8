"""Keeping a site within what static hosts take, and saying so where it cannot be."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from leaderboard.actions.publication import Publication
from leaderboard.errors import option

MOST_FILES, LARGEST_FILE = 20_000, 25_000_000  # on Cloudflare Pages, the strictest of the usual hosts
LARGEST_SITE = 1_000_000_000  # on GitHub Pages
ROWS = 500  # of tables, in one file
PART = 1_500_000  # characters of responses in one file; escaping can make them five times as many

_CELLS = 20_000  # of a list, in one file
_FEWEST_QUESTION_PAGES = 2_000
_MARKUP = 400  # about the bytes of a response's HTML
_LISTED = 200  # and of a run's answer to a question in the lists
_CURE = (
    f"To publish less, choose with {option('benchmark')}, {option('dataset')} or {option('model')}, "
    f"or leave the questions out with {option('no_text')}."
)


class Forecast(NamedTuple):
    questions_per_page: int
    files: int
    bytes: int

    @property
    def warning(self) -> str | None:
        return _excess("may come to about", self.files, self.bytes)


def forecast(publications: Sequence[Publication], with_text: bool) -> Forecast:
    """Questions share pages if a page each would make too many files."""
    others = sum(_other_files(each, with_text) for each in publications)
    if not with_text:
        return Forecast(1, others, 0)
    questions = pd.concat([each.sizes for each in publications])
    others += int((questions.bytes // PART).sum())  # the further files of questions with long replies
    others += int(questions.pictures.sum())
    per_page = math.ceil(len(questions) / max(MOST_FILES - others, _FEWEST_QUESTION_PAGES))
    size = questions.text + _MARKUP * questions.responses + _LISTED * questions.runs
    return Forecast(per_page, others + math.ceil(len(questions) / per_page), int(size.sum()))


def listed_rows(runs: int) -> int:
    """How many questions go in one file of a list that has a column for each of so many runs."""
    return max(1, min(ROWS, _CELLS // (runs + 1)))


def exceeded(sizes: Mapping[str, int]) -> list[str]:
    """What a finished site breaks."""
    found = [_excess("has", len(sizes), sum(sizes.values()))]
    found += [
        f"{path} has {size / 1e6:,.0f} MB, and some hosts take only {LARGEST_FILE / 1e6:.0f} MB in a file. {_CURE}"
        for path, size in sizes.items()
        if size > LARGEST_FILE
    ]
    return [note for note in found if note]


def _other_files(publication: Publication, with_text: bool) -> int:
    """Each page has a CSV file or two beside it."""
    runs, datasets = publication.runs, len(publication.datasets) + 1
    boards = (len(runs.drop_duplicates(["format", "method"])) + runs.format.nunique()) * datasets
    pages = 2 * boards + 2 * datasets + 6 * runs.model.nunique() + 100
    if with_text:
        lists = 2 * datasets + len(publication.questions) // listed_rows(len(runs)) + len(runs)
        pages += lists + 16 * datasets  # each task has pages by aspect
    return int(pages)


def _excess(verb: str, files: int, size: int) -> str | None:
    if files > MOST_FILES:
        return f"The site {verb} {files:,} files, and some hosts take only {MOST_FILES:,}. {_CURE}"
    if size > LARGEST_SITE:
        return f"The site {verb} {size / 1e9:,.1f} GB, and some hosts take only {LARGEST_SITE / 1e9:.0f} GB. {_CURE}"
    return None
