"""Robustness: the overview along each aspect, and a page for each task with every run's flipped answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import pandas as pd

from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.publication import Publication
from leaderboard.actions.robustness.study import Study
from leaderboard.analysis.robustness.aspects import Aspect
from leaderboard.analysis.robustness.breakdown import task_gaps
from leaderboard.analysis.robustness.score import Entry
from leaderboard.present.layout import Block, Blocks
from leaderboard.present.markup import caption, heading, link, tag
from leaderboard.present.phrases import FORMATS
from leaderboard.present.robustness import overview, tables, task
from leaderboard.present.runs import labels
from leaderboard.present.tables import Table, rows_of
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import Urls
from leaderboard.records import Response
from leaderboard.site.addresses import Addresses, run_anchor
from leaderboard.site.documents import Piece
from leaderboard.site.frame import pills
from leaderboard.view import run_name


def formats(publication: Publication) -> list[Any]:
    """Those that have something to show. The one to open on comes first."""
    present = [name for name in ("open", "mcq") if name in set(publication.runs.format)]
    measured = [name for name in present if _study(publication, name).available]
    return [*measured, *(name for name in present if name == "mcq" and name not in measured)]


def page(site: Addresses, urls: Urls) -> Iterator[Block | Piece]:
    study = _study(site.publication, urls.view.format)
    if note := scale_note(study.scope, in_points=True):
        yield caption(note)
    if urls.get("task"):
        yield from _task(site.publication, urls, study)
        return
    choices = {FORMATS[name]: urls.here(format=name, aspect=None) for name in formats(site.publication)}
    yield pills("Format", choices, urls.here(aspect=None))
    if not study.available:
        yield from overview.unmeasured(urls, [])
    else:
        yield from _overview(urls, study, site.with_text)
    # With how often each label is right, a small set's gold answers could be worked out.
    if site.with_text and len(biases := study.biases()):
        yield heading("Selection bias", "Does a model favour a label, whatever stands beside it?")
        yield replace(tables.bias_table(urls, biases, rows_of(biases)[0]), highlight=None)


def _study(publication: Publication, format: Any) -> Study:
    return Study(publication.db, publication.scope(joined=False, format=format), lifts_method=False)


def _overview(urls: Urls, study: Study, with_text: bool) -> Blocks:
    offered = {aspect.name: aspect for aspect in study.available}
    aspect = offered.get(urls.get("aspect")) or study.opening_aspect()
    if (scores := study.scores()).score.notna().any():
        yield from overview.scores(urls, scores, study.task_gaps())
    else:
        yield from overview.largest_gap(study.task_gaps([aspect]), aspect)
    if with_text:
        yield heading("The gap on each task")
        yield from overview.along(urls, study, aspect)
        yield from overview.best_templates(urls, study)
        return
    # A case is named by its template or its tag's value, which may be any text of a question.
    for place, each in enumerate(study.available):
        if len(study.task_gaps([each])):
            yield heading(each.title, each.about)
            yield replace(tables.aspect_table(urls, study.scores([each]), each), name=f"along-{place + 1}")


@lru_cache(maxsize=16)
def _measured(publication: Publication, format: Any, aspect: Aspect) -> tuple[list[Entry], pd.DataFrame]:
    """Once for all of an aspect's tasks."""
    entries = _study(publication, format).entries([aspect])
    return entries, task_gaps(entries)


def _task(publication: Publication, urls: Urls, study: Study) -> Iterator[Block | Piece]:
    aspect, name = study.named(urls.get("aspect")), urls.get("task")
    entries, gaps = _measured(publication, urls.view.format, aspect)
    gaps, units = gaps[gaps.task == name], Units.within(study.scope.selecting(datasets=[name]))
    yield caption(link("‹ All tasks", urls.here(task=None)), f" · {aspect.title}. {aspect.about}")
    yield from task.by_case(urls, entries, gaps, aspect, units)
    stored: dict[int | None, Response] = {}  # read for all the runs at once, which is several times quicker
    sections = [
        [
            *task.summary(entries, aspect, run, units),
            *task.flipped(urls, study, aspect, run, lambda ids: stored),
        ]
        for run in rows_of(gaps)
    ]
    flips = [block.shown(urls) for blocks in sections for block in blocks if isinstance(block, Table)]
    stored |= responses(
        study.db, [at for rows in flips for at in (*rows.response_id_right, *rows.response_id_wrong)]
    )
    for run, title, blocks in zip(rows_of(gaps), labels(gaps, gaps), sections, strict=True):
        shown = [_first_rows(urls, block) if isinstance(block, Table) else block for block in blocks]
        heading = tag("h2", "run-title", title)
        yield Piece(tag("section", "stack", heading, shown, id=run_anchor(run_name(run))))


def _first_rows(urls: Urls, table: Table) -> list[Any]:
    more = f"These are the first {table.size}. The page of each question has all of its answers."
    return [table.html(urls), caption(more) if len(table.frame) > table.size else None]
