"""`leaderboard.publish`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple, Unpack

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.contents import Contents, details_of
from leaderboard.actions.publication import FEWEST, Publication, PublishedContents, publications
from leaderboard.actions.without_text import relabelled
from leaderboard.analysis.gap import gap
from leaderboard.analysis.methods import default_method
from leaderboard.errors import LeaderboardError, listed, option, spelled
from leaderboard.paths import Location
from leaderboard.present import pages
from leaderboard.present.layout import Form
from leaderboard.present.runs import palette_for
from leaderboard.present.urls import HOME, PAGES, Urls
from leaderboard.records import Progress
from leaderboard.site import evidence, finder, frame, front, limits, lists
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.documents import Press
from leaderboard.site.files import Files
from leaderboard.site.folder import has_questions_in_git, replacing
from leaderboard.site.index import Index
from leaderboard.site.page import SitePage
from leaderboard.site.privacy import Privacy
from leaderboard.view import Filters, View, view_of


class Published(NamedTuple):
    benchmarks: pd.DataFrame
    sizes: dict[str, int]  # in bytes, by path


def publish(
    folder: Location,
    *,
    db: Location | None = None,
    all: bool = False,
    no_text: bool = False,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Write a static site, which opens at `index.html`. Returns a row for each benchmark in it.

    With several benchmarks, name one or pass `all`. With `no_text` it has only scores.
    It warns of what it leaves out, and where the site is too large for the usual hosts.
    """

    def warn(note: str) -> None:
        warnings.warn(spelled(note), stacklevel=4)

    return write_site(Database(db), view_of(filters), Path(folder), all, not no_text, warn).benchmarks


def write_site(
    db: Database,
    view: View,
    folder: Path,
    every_benchmark: bool,
    with_text: bool,
    warn: Callable[[str], None],
    progress: Progress = lambda doing, done, total: None,
) -> Published:
    revision, chosen = db.revision(), _chosen(db, view, every_benchmark)
    privacy, had_questions = Privacy(db), has_questions_in_git(folder.expanduser())
    if not with_text:
        for note in filter(None, map(_left_out, chosen)):
            warn(note)
        db = relabelled(db)
        if not (chosen := [found for each in chosen if (found := each.without_text(db))]):
            raise LeaderboardError(f"every dataset is too small to publish with {option('no_text')}")
    with replacing(folder.expanduser()) as draft:
        forecast = limits.forecast(chosen, with_text)
        if forecast.warning:
            warn(forecast.warning)
        files, sites = Files(draft, privacy), dict[str, Addresses]()
        colours = palette_for(details_of(db, Contents(db).runs.sort_values("run_id").model).organisation)
        contents = PublishedContents(db, {each.view.benchmark: each for each in chosen})
        for each in chosen:
            shown = {model: colours[model] for model in each.runs.model}
            sites[str(each.view.benchmark)] = Addresses(each, contents, files, shown, with_text, sites)
        _write(list(sites.values()), view, forecast.questions_per_page, progress)
        if db.revision() != revision:
            raise LeaderboardError("another command changed the results meanwhile; publish them again")
    for note in limits.exceeded(files.sizes):
        warn(note)
    if had_questions and not with_text:
        warn(
            f"{folder} had the questions, and is in a git repository. If they were committed, its history still "
            "has them: publish to a new repository, or rewrite the history."
        )
    return Published(pd.DataFrame(map(_summary, sites.values())), files.sizes)


def _chosen(db: Database, view: View, every_benchmark: bool) -> list[Publication]:
    if every_benchmark and view.benchmark:
        raise LeaderboardError(
            f"{option('all')} and {option('benchmark')} contradict each other: give only one"
        )
    if len(found := publications(db, view)) > 1 and not every_benchmark:
        raise LeaderboardError(
            f"there are several benchmarks; publish them all with {option('all')}, or choose one with "
            f"{option('benchmark')}: {listed([str(each.view.benchmark) for each in found])}"
        )
    return found


def _left_out(publication: Publication) -> str:
    return (
        f"{publication.view.benchmark}: a score on fewer than {FEWEST} questions would tell who got which right, "
        f"so the site and its overall scores leave out {listed(publication.small_datasets)}."
    ) * bool(publication.small_datasets)


def _write(sites: list[Addresses], view: View, questions_per_page: int, progress: Progress) -> None:
    press, day = Press(sites[0].files), datetime.now(UTC).date()
    press.write_assets()
    for site in sites:
        _add_tabs(site)
    indexes = {site: _write_evidence(site, questions_per_page, progress) for site in sites if site.with_text}
    press.write(front.document("index", "Leaderboards", PAGES[HOME].question, sites, day), front.index(sites))
    about = front.document("method", "Method", "How were these figures made?", sites, day)
    press.write(about, front.method(sites, view, day))
    done = 0
    while site_left := next((site for site in sites if site.waiting), None):
        progress("Writing boards", done, done + sum(len(site.waiting) for site in sites))
        _write_page(site_left, indexes.get(site_left), site_left.waiting.popleft(), day)
        done += 1


def _add_tabs(site: Addresses) -> None:
    publication = site.publication
    urls = site.urls(site.home)
    found = {HOME: urls.under(site.routes.opening()).here()}
    paired = publication.runs[publication.runs.run_id.isin(gap(publication.scope(joined=False)).open_run)]
    found["gap"] = urls.to("gap", method=default_method(paired))
    found["robustness"] = _in_either_format(urls, "robustness")
    found["cost"] = _cost_address(site, urls)
    found["compare"] = urls.under(site.routes.opening()).to("compare")
    found["questions"] = urls.to("questions")
    found["audit"] = urls.to("audit")
    found["judges"] = _in_either_format(urls, "judges")
    found["claims"] = urls.to("claims")
    site.tabs = {
        page: (PAGES[page].title if page in PAGES else "Cost", href) for page, href in found.items() if href
    }


def _in_either_format(urls: Urls, page: str) -> str:
    return urls.to(page, format="open") or urls.to(page, format="mcq")


def _cost_address(site: Addresses, urls: Urls) -> str:
    """That of the first board on which there are costs to compare, if any."""
    publication = site.publication
    formats = [name for name in ("open", "mcq") if name in set(publication.runs.format)]
    for opening in (site.routes.opening(), *(site.routes.opening(format=name) for name in formats)):
        for view in (opening, replace(opening, methods=publication.view.methods)):
            if found := urls.under(view).here(versus="cost"):
                return found
    return ""


def _write_evidence(site: Addresses, questions_per_page: int, progress: Progress) -> Index:
    index, doing = Index(site), f"Writing the questions of {site.publication.view.benchmark}"
    for done, (question, responses) in enumerate(evidence.write(site, questions_per_page), 1):
        index.add(question, responses)
        progress(doing, done, len(site.publication.questions))
    return index


def _write_page(site: Addresses, index: Index | None, target: Target, day: date) -> None:
    if index and target.page == "questions":
        lists.write(index, target)
        return
    heading = target.state.get("model") or target.state.get("task", "")
    document = frame.document(site, target, heading, day=day)
    blocks = (
        finder.of_pair(site, index, *block.about)
        if isinstance(block, Form) and block.name == "pair"
        else block
        for block in pages.described(SitePage(site, target))
    )
    Press(site.files).write(document, blocks)


def _summary(site: Addresses) -> dict[str, object]:
    publication = site.publication
    sizes = [size for path, size in site.files.sizes.items() if path.startswith(f"{site.folder}/")]
    return {
        "benchmark": publication.view.benchmark,
        "runs": publication.listed,
        "questions": len(publication.questions),
        "responses": int(publication.questions.responses.sum()),
        "files": len(sizes),
        "bytes": sum(sizes),
    }
