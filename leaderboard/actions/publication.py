"""What a site is made from: the part of each benchmark that the filters choose."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from leaderboard.actions.contents import Contents
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import benchmark_of, check_across_benchmarks, groups_of
from leaderboard.actions.tags import is_valid
from leaderboard.actions.without_text import relabelled_view
from leaderboard.analysis.common_datasets import on_common_datasets
from leaderboard.analysis.groups import members
from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.errors import LeaderboardError, check_names
from leaderboard.names import LOCAL_FOLDERS
from leaderboard.records import Response
from leaderboard.store import corrections, reads
from leaderboard.store.database import Database
from leaderboard.store.queries import question_responses
from leaderboard.store.relabelled import Relabelled
from leaderboard.view import View

FEWEST = 5  # questions. The score on fewer all but tells who got which of them right.


@dataclass(frozen=True, eq=False)
class Publication:
    """One benchmark. Its `view` holds the filters, and a page may only narrow them."""

    db: Database
    view: View

    def scope(self, *, joined: bool = True, **narrower: Any) -> Scope:
        return scope_of(self.db, replace(self.view, **narrower), joined=joined)

    def board(self, view: View) -> Scope:
        return on_common_datasets(scope_of(self.db, view, joined=True).board)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The stored runs that go in."""
        scope = self.scope(joined=False)
        return scope.runs.loc[scope.rows()]

    @cached_property
    def listed(self) -> int:
        """How many runs the boards list: a joined row is one."""
        return len(self.scope().rows())

    @cached_property
    def is_whole(self) -> bool:
        """Whether the filters leave out no run and no question."""
        has_every_run = len(self.runs) == len(reads.runs(self.db, self.view.benchmark))
        return has_every_run and not (self.view.datasets or self.left_out)

    @cached_property
    def datasets(self) -> list[str]:
        scope = self.scope(joined=False)
        return scope.datasets_asked(scope.rows())

    @cached_property
    def questions(self) -> pd.DataFrame:
        """Those that go in, as rows of `question_responses.answered`."""
        found = question_responses.answered(self.db, self.runs.run_id.tolist())
        if self.view.datasets:
            found = found[found.dataset.isin(self.view.datasets)]
        return found[~found.question_no.isin(self.left_out)]

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """`questions` with their `question_responses.sizes`, for which every text is read."""
        return self.questions.merge(
            question_responses.sizes(self.db, self.runs.run_id.tolist()), on="question_no"
        )

    @cached_property
    def left_out(self) -> frozenset[int]:
        """The numbers of the questions that the filters leave out. One that a correction excludes stays in."""
        is_corrected = bool(corrections.left_out(self.db, str(self.view.benchmark)))
        return frozenset.intersection(*self.scope(as_published=is_corrected).left_out.values())

    @cached_property
    def small_datasets(self) -> list[str]:
        """Those in which no run has `FEWEST` questions that count."""
        scope = self.scope(joined=False)
        asked, places = scope.scores.counts["responses"][scope.rows()] > 0, scope.scores.datasets.index
        return [
            name for name in self.datasets if asked[:, scope.scores.span(places(name))].sum(1).max() < FEWEST
        ]

    def without_text(self, db: Relabelled) -> "Publication | None":
        """What a site of scores has of it. None if all its datasets are small."""
        large = [name for name in self.datasets if name not in self.small_datasets]
        view = replace(self.view, datasets=large) if self.small_datasets else self.view
        return Publication(db, relabelled_view(db, view)) if large else None

    def responses(self) -> Iterator[tuple[Any, list[Response]]]:
        """Each row of `sizes`, with its responses."""
        for rows in question_responses.batches(self.sizes):
            found: defaultdict[Any, list[Response]] = defaultdict(list)
            for number, response in question_responses.read(
                self.db, self.runs.run_id.tolist(), rows, self.view.counting
            ):
                found[number].append(_with_only(response, self.view.grader))
            yield from ((row, found[row.question_no]) for row in rows.itertuples())


@dataclass(frozen=True, eq=False)
class PublishedContents(Contents):
    """What a site holds of a database."""

    published: Mapping[str | None, Publication]  # by benchmark

    @cached_property
    def runs(self) -> pd.DataFrame:
        every = Contents(self.db).runs
        return every[
            every.run_id.isin([run_id for each in self.published.values() for run_id in each.runs.run_id])
        ]

    def datasets(self, benchmark: str) -> list[str]:
        publication = self.published[benchmark]
        groups = [name for columns in publication.scope().columns[1:] for name in columns.names]
        return sorted({*groups, *publication.datasets, *(publication.view.datasets or ())})

    def is_whole(self, benchmark: str | None) -> bool:
        return self.published[benchmark].is_whole


def publications(db: Database, view: View) -> list[Publication]:
    """Unlike a report, a site can span benchmarks. The user's latest comes first, and one with no match is left out."""
    contents = Contents(db)
    if view.benchmark or not contents.benchmarks:
        benchmark_of(db, view.benchmark)
    names = [view.benchmark] if view.benchmark else contents.benchmarks
    _check(contents, view, names)
    found = []
    while names:
        names.remove(name := contents.latest(names))
        if (own := _narrowed(contents, view, name)) and len((each := Publication(db, own)).runs):
            found.append(each)
    if not found:
        raise LeaderboardError("no response matches all of these filters; `leaderboard rank` lists the runs")
    return found


def question_paths(db: Database) -> list[str]:
    """The questions' ids, datasets, variants and tags that are local paths, and not prose that mentions one."""
    names = question_responses.names_with_slashes(db)
    return [
        name for name in names if (path := LOCAL_FOLDERS.search(name)) and " " not in name[: path.start()]
    ]


def signers(db: Database) -> list[str]:
    """Everyone who has signed a review, a correction or a dismissal."""
    return question_responses.authors(db)


def _with_only(response: Response, grader: str | None) -> Response:
    """The response without other graders' verdicts, if one is named."""
    if not grader:
        return response
    own = [place for place, verdict in enumerate(response.verdicts) if verdict.grader == grader]
    counted = None if response.counted_place is None else own.index(response.counted_place)
    return replace(response, verdicts=[response.verdicts[place] for place in own], counted_place=counted)


def _check(contents: Contents, view: View, benchmarks: list[str]) -> None:
    runs = contents.runs[contents.runs.benchmark.isin(benchmarks)]
    check_across_benchmarks(view, runs, (name for each in benchmarks for name in contents.datasets(each)))
    check_names("grader", [view.grader] if view.grader else [], graders_of(runs))
    for tag in view.tags or ():
        if not any(is_valid(contents.db, each, tag) for each in benchmarks):
            scope_of(contents.db, View(benchmarks[0], tags=[tag]))  # raises, with the cause


def _narrowed(contents: Contents, view: View, benchmark: str) -> View | None:
    """With only the names that this benchmark has. None if a filter leaves it nothing."""
    db, runs = contents.db, contents.runs_of(benchmark)
    known = {"datasets": contents.datasets(benchmark), "models": set(runs.model), "methods": set(runs.method)}
    kept = {field: [name for name in getattr(view, field) or () if name in known[field]] for field in known}
    kept["tags"] = [tag for tag in view.tags or () if is_valid(db, benchmark, tag)]
    lacking = (
        any(getattr(view, field) and not kept[field] for field in known),
        {tag.partition("=")[0] for tag in view.tags or ()} - {tag.partition("=")[0] for tag in kept["tags"]},
        view.format and view.format not in set(runs.format),
        view.label and view.label not in set(runs.label),
        view.grader and view.grader not in graders_of(runs),
    )
    kept["datasets"] = sorted(members(groups_of(db, benchmark), kept["datasets"]))
    changes: dict[str, Any] = kept
    return None if any(lacking) else replace(view, benchmark=benchmark, **changes)
