"""The questions behind the scores of one view. One list serves every run: its address ends in the run's anchor.

With JavaScript, the finder draws the list. Without it, a style shows that run's column of a plain one.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from leaderboard.actions.scope import scope_of
from leaderboard.analysis.scope import Scope
from leaderboard.present.layout import Bar, Blocks, Choice
from leaderboard.present.markup import Markup, Part, caption, foldout, headline, join, link, muted, pager, tag
from leaderboard.present.questions.listing import scores_in_words
from leaderboard.present.runs import titles_of
from leaderboard.present.tables import Table
from leaderboard.site import finder, frame, limits
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.documents import Press
from leaderboard.site.index import Index, Question
from leaderboard.site.routes import run_anchor
from leaderboard.text import count, natural_order, preview


def write(index: Index, target: Target) -> None:
    site, press = index.site, Press(index.site.files)
    scope = scope_of(site.publication.db, target.view, joined=True)
    sheet, document = _Sheet(index, scope), frame.document(site, target)
    about = muted("Every run's score on each question")
    download = tag("div", "under-table", about, press.download(document, sheet.marks()))
    controls, paths = finder.of_list(index, scope), [document.path]
    paths += [f"{document.path}-p{page + 1}" for page in range(1, len(sheet.pages))]
    files = [f"{path.rpartition('/')[2]}.html" for path in paths]
    for page, path in enumerate(paths):
        blocks = [_datasets(site, target), controls, *sheet.plain(page, files), finder.found(), download]
        press.write(document._replace(path=path), blocks)


def _datasets(site: Addresses, target: Target) -> Bar | None:
    """A slice has no choice of dataset, as each would take a file."""
    names = sorted(site.contents.datasets(str(target.view.benchmark)), key=natural_order)
    options = dict(zip(names, names, strict=True))
    choice = Choice("several", "Dataset", "dataset", (), options, placeholder="All datasets")
    return None if site.is_slice(target.view) or len(names) < 2 else Bar([choice])


class _Sheet:
    """What a list shows without JavaScript."""

    def __init__(self, index: Index, scope: Scope) -> None:
        self.index, self.scope, site = index, scope, index.site
        self.runs = site.rows_asked(scope)
        self.rows = self.runs.index.to_numpy(int)
        self.scores = scores_in_words(scope, self.runs)
        self.is_slice, names = site.is_slice(scope.view), scope.datasets_asked(self.rows)
        inside = scope.scores.questions.question_no[scope.scores.questions.dataset.isin(names)]
        self.questions = [index.questions[number] for number in inside if number in index.questions]
        # Each answer is linked from its dataset's list, and from no other.
        self.has_answers = len(names) == 1 and not self.is_slice
        self.datasets = {} if self.has_answers or self.is_slice else self._lists(names)
        size = limits.listed_rows(len(self.runs) * self.has_answers)
        listed = [] if self.datasets else self.questions
        self.pages = [listed[start : start + size] for start in range(0, len(listed), size)] or [[]]

    def _lists(self, datasets: list[str]) -> dict[str, str]:
        urls = self.index.site.urls(self.index.site.home)
        return {name: urls.questions(dataset=name) for name in datasets}

    def plain(self, page: int, files: list[str]) -> Blocks:
        anchors, titles = list(map(run_anchor, self.runs.name)), list(titles_of(self.runs).values())
        for row, anchor, title in zip(self.runs.index, anchors, titles, strict=True):
            asked = self.scope.datasets_asked(np.array([row]))
            onward = tag("noscript", "", self._onward(page, files, asked, f"#{anchor}"))
            yield tag(
                "section",
                "focus",
                headline(self.scores.get(row) or f"{title} has no scored response here."),
                onward,
                id=anchor,
            )
        runs = [link(title, f"#{anchor}", "pill") for title, anchor in zip(titles, anchors, strict=True)]
        yield tag(
            "noscript",
            "stack",
            caption(
                f"The list has {count(len(self.questions), 'question')}. Search and filters need JavaScript."
            ),
            foldout("Choose a run", tag("div", "pills", runs)),
            tag("div", "unfocused", self._onward(page, files, list(self.datasets), "")),
            list(self._table(self.pages[page], titles, anchors)) if self.pages[page] else None,
        )

    def _onward(self, page: int, files: list[str], datasets: list[str], fragment: str) -> Part:
        """Links to the lists of the datasets, or to the other pages of this one. They keep the run."""
        if self.datasets:
            links = [link(name, self.datasets[name] + fragment, "pill") for name in datasets]
            return tag("div", "pills", "Its questions are in", links)
        where = f"Page {page + 1:,} of {len(files):,}"
        return pager(where, page + 1, len(files), lambda to: files[to - 1] + fragment) if files[1:] else None

    def _table(self, questions: list[Question], titles: list[str], anchors: list[str]) -> Iterator[Markup]:
        answers = [self.index.cells[name] for name in self.runs.name] if self.has_answers else []

        def row(question: Question) -> Markup:
            text = tag("a", "", preview(question.text or question.id, 160), href=question.href)
            cells = (each.get(question.number) for each in answers)
            marks = [tag("td", "", cell and tag("a", "", cell.verdict, href=cell.href)) for cell in cells]
            return tag("tr", "", tag("td", "wide", text), marks)

        head = tag(
            "tr", "", [tag("th", "", title, scope="col") for title in ["Question", *titles[: len(answers)]]]
        )
        shown = (
            f"main:has(#{anchor}:target) .sheet tr :nth-child({at})" for at, anchor in enumerate(anchors, 2)
        )
        if answers:
            yield tag("style", "", join(shown, ","), "{display:table-cell}")
        body = tag("tbody", "", list(map(row, questions)))
        yield tag("div", "scroller sheet", tag("table", "", tag("thead", "", head), body))

    def marks(self) -> Table:
        """For the CSV: each run's score on each question, from 0 to 100."""
        scores = self.scope.scores
        columns = pd.Index(scores.questions.question_no).get_indexer([each.number for each in self.questions])
        marks = pd.DataFrame(100 * scores.values[np.ix_(self.rows, columns)].T, columns=self.runs.name)
        places = scores.questions.iloc[columns][["dataset", "question_id"]].reset_index(drop=True)
        return Table("marks", pd.concat([places, marks], axis=1), [])
