"""The questions behind a number, with a section for each dataset."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.board import single_dataset_scores
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.markup import Part, caption, headline, notice, tag
from leaderboard.present.questions import listing as lists
from leaderboard.present.tables import Table
from leaderboard.present.urls import Urls
from leaderboard.site import frame
from leaderboard.site.addresses import Addresses, Target, dataset_anchor
from leaderboard.site.documents import Piece, Press, slabs

_TITLES = {"wrong": "Missed"} | {key: title for key, (title, _) in OUTCOMES.items()} | lists.STATUS_FILTERS


def write(site: Addresses, target: Target) -> dict[str, str]:
    """Returns the address of each dataset's section."""
    db, press = site.publication.db, Press(site.files)
    state: dict[str, Any] = target.state
    scope = scope_of(db, target.view, joined=True)
    focus = scope.rows_named(*(state[name] for name in ("of", "against") if name in state))
    counted = Listing(db, scope, QuestionFilter(state.get("outcome"), state.get("status")), focus)
    listing = replace(counted, every_dataset=True)
    rows = listing.with_answers(listing.questions) if len(listing.questions) else listing.questions
    table = lists.table(site.urls(target), listing, rows)
    table = replace(
        table, complete=pd.DataFrame.copy, download=_without_texts, about=table.about if focus else {}
    )

    sentences = [lists.figure(counted), lists.matches(counted)]
    first, *rest = filter(
        None, sentences[::-1] if "status" in state else sentences
    )  # the number clicked leads
    kind = _TITLES.get(state.get("outcome") or state.get("status") or "")
    document = frame.document(
        site,
        target,
        f"Questions: {kind}" if kind else "",
        headline(first),
        notice(unshared.text, tone="warn") if (unshared := lists.unshared(counted)) else None,
        caption(rest),
    )
    download = [Piece(press.download(document, table))] if len(rows) else []
    return press.write(document, [*download, *_sections(document.urls, listing, table)])


def _without_texts(rows: pd.DataFrame) -> pd.DataFrame:
    """They are on the pages. In each run's CSV too, they would add half to the size of the site."""
    return rows.drop(columns=["question", "gold", "answer", "other"], errors="ignore")


def _sections(urls: Urls, listing: Listing, table: Table) -> Iterator[Piece]:
    scope, figures = listing.scope, _figures(listing)
    found = dict(list(table.frame.groupby("dataset", sort=False)))
    counted = {scope.scores.datasets[target] for target in scope.counted}
    for name, figure in figures.items():
        rows = found.get(name, table.frame[:0])
        if len(figures) > 1:
            anchor, outside = dataset_anchor(name), " It is not in the overall score." * (name not in counted)
            is_whole = figure and listing.wanted == QuestionFilter()
            said = caption(
                figure, None if is_whole else [" ", lists.how_many(rows, listing.wanted), "."], outside
            )
            yield Piece(tag("div", "", tag("h2", "", name), said, id=anchor), [anchor], leads_on=True)
        yield from slabs(urls, replace(table, frame=rows)) if len(rows) else ()


def _figures(listing: Listing) -> dict[str, Part]:
    """The run's score, or the pair's difference, on each dataset that was asked."""
    scope = listing.scope
    names = scope.datasets_asked(listing.rows)
    if listing.focus[1:]:
        return {
            name: lists.figure(replace(listing, scope=scope.selecting(datasets=[name]))) for name in names
        }
    if len(listing.rows) != 1:
        return dict.fromkeys(names)
    scores = single_dataset_scores(scope.alone(listing.rows[0])).set_index("dataset")
    return {name: lists.scoring("It", scores.loc[name]) for name in names}
