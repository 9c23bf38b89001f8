"""`leaderboard.publish`."""

import warnings
from collections.abc import Callable
from datetime import UTC, date, datetime
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Unpack

import pandas as pd

from leaderboard.actions import Database
from leaderboard.actions.contents import Contents, details_of
from leaderboard.actions.publication import Publication, publications
from leaderboard.errors import LeaderboardError, spelled
from leaderboard.paths import Location
from leaderboard.present.runs import palette_for
from leaderboard.present.urls import HOME, PAGES, Urls
from leaderboard.records import Progress
from leaderboard.site import audit, boards, evidence, frame, front, limits, lists, models, robustness
from leaderboard.site.addresses import Addresses, Place
from leaderboard.site.documents import Content, Press
from leaderboard.site.files import Files
from leaderboard.site.folder import replacing
from leaderboard.site.privacy import Privacy
from leaderboard.view import Filters, View, view_of

_CONTENT: dict[str, Callable[[Addresses, Urls], Content]] = {
    HOME: boards.ranking,
    "gap": boards.format_gap,
    "robustness": robustness.page,
    "model": models.profile,
    "audit": audit.page,
}


class Published(NamedTuple):
    benchmarks: pd.DataFrame
    sizes: dict[str, int]  # in bytes, by path


def publish(
    folder: Location, *, db: Location | None = None, no_text: bool = False, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """Write a static site, which opens at `index.html`. Returns a row for each benchmark in it.

    With `no_text` it has only scores. It warns where the site is too large for the usual hosts.
    """

    def warn(note: str) -> None:
        warnings.warn(spelled(note), stacklevel=4)

    return write_site(Database(db), view_of(filters), Path(folder), not no_text, warn).benchmarks


def write_site(
    db: Database,
    view: View,
    folder: Path,
    with_text: bool,
    warn: Callable[[str], None],
    progress: Progress = lambda doing, done, total: None,
) -> Published:
    revision, chosen = db.revision(), publications(db, view)
    with replacing(folder.expanduser()) as draft:
        forecast = limits.forecast(chosen, with_text)
        if forecast.warning:
            warn(forecast.warning)
        files, sites = Files(draft, Privacy(db)), dict[str, Addresses]()
        colours = palette_for(details_of(db, Contents(db).runs.sort_values("run_id").model).organisation)
        for each in chosen:
            shown = {model: colours[model] for model in each.runs.model}
            pages = _pages(each, with_text)
            sites[str(each.view.benchmark)] = Addresses(
                each, files, shown, pages, with_text, sites, lists.write
            )
        _write(list(sites.values()), view, forecast.questions_per_page, progress)
        if db.revision() != revision:
            raise LeaderboardError("another command changed the results meanwhile; publish them again")
    for note in limits.exceeded(files.sizes):
        warn(note)
    return Published(pd.DataFrame(map(_summary, sites.values())), files.sizes)


def _pages(publication: Publication, with_text: bool) -> set[str]:
    has = {
        "gap": len(boards.paired_methods(publication)),
        "robustness": robustness.formats(publication),
        "questions": with_text,
        "compare": with_text,
    }
    return {HOME, "model", "audit", *(page for page in has if has[page])}


def _write(sites: list[Addresses], view: View, questions_per_page: int, progress: Progress) -> None:
    press, day = Press(sites[0].files), datetime.now(UTC).date()
    press.write_assets()
    for site in sites:
        _add_tabs(site)
        if site.with_text:
            _write_evidence(site, questions_per_page, progress)
    press.write(front.document("index", "Leaderboards", PAGES[HOME].question, sites, day), front.index(sites))
    about = front.document("method", "Method", "How were these figures made?", sites, day)
    press.write(about, front.method(sites, view, day))
    done = 0
    while site_left := next((site for site in sites if site.waiting), None):
        progress("Writing boards", done, done + sum(len(site.waiting) for site in sites))
        _write_page(site_left, site_left.waiting.popleft(), day)
        done += 1


def _add_tabs(site: Addresses) -> None:
    publication = site.publication
    urls = site.urls(Place(HOME, publication.view))
    found = {HOME: urls.under(boards.first_view(publication)).here()}
    if "gap" in site.pages:
        found["gap"] = urls.under(boards.gap_view(publication)).to("gap")
    if "robustness" in site.pages:
        found["robustness"] = urls.to("robustness", format=robustness.formats(publication)[0])
    if costed := boards.costed_view(publication):
        found["cost"] = urls.under(costed).here(versus="cost")
    if site.with_text:
        found["questions"] = urls.to("questions")
    found["audit"] = urls.to("audit")
    site.tabs = {page: (PAGES[page].title if page in PAGES else "Cost", href) for page, href in found.items()}


def _write_evidence(site: Addresses, questions_per_page: int, progress: Progress) -> None:
    doing, total = (
        f"Writing the questions of {site.publication.view.benchmark}",
        len(site.publication.questions),
    )
    for done in accumulate(evidence.write(site, questions_per_page)):
        progress(doing, done, total)


def _write_page(site: Addresses, place: Place, day: date) -> None:
    if place.page == "questions":
        site.sections(place)
        return
    heading = place.state.get("model") or place.state.get("task", "")
    document = frame.document(site, place, heading, day=day)
    Press(site.files).write(document, [*_CONTENT[place.page](site, document.urls), frame.starter_note(site)])


def _summary(site: Addresses) -> dict[str, object]:
    publication = site.publication
    sizes = [size for path, size in site.files.sizes.items() if path.startswith(f"{site.folder}/")]
    return {
        "benchmark": publication.view.benchmark,
        "runs": len(publication.runs),
        "questions": len(publication.questions),
        "responses": int(publication.questions.responses.sum()),
        "files": len(sizes),
        "bytes": sum(sizes),
    }
