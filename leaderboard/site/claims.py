"""The reported figures that a site shows, and the runs that it checks them against."""

from collections.abc import Callable, Iterable

from leaderboard.actions.claims import reported
from leaderboard.actions.claims.finder import method_key
from leaderboard.actions.claims.published import published_figures
from leaderboard.actions.claims.reported import Known
from leaderboard.actions.publication import Publication
from leaderboard.analysis.scope import graders_of
from leaderboard.present.withholding import pathless
from leaderboard.records import UNSPECIFIED
from leaderboard.site.privacy import Privacy
from leaderboard.text import normalise


def published_claims(publication: Publication, privacy: Privacy, with_text: bool) -> Known:
    """The published figures and runs, with what may be shown of their texts. A run's origin never is."""
    known = reported.known(publication.db)
    runs = known.runs[known.runs.run_id.isin(publication.runs.run_id)].assign(origin="")
    figures = published_figures(publication)
    if with_text:
        public: dict[str, Callable[[str], str]] = dict.fromkeys(["method", "metric", "version"], pathless)
        public |= dict.fromkeys(["origin", "source"], privacy.remark) | {"url": _without_secrets}
    else:
        public = _without_text(publication)
    figures = figures.assign(**{name: figures[name].map(shown).astype(str) for name, shown in public.items()})
    figures["source"] = figures.source.mask(figures.with_run, "its own log")
    return Known(figures, runs, lambda run_id: map(public["version"], known.versions(run_id)))


def _without_secrets(url: str) -> str:
    """A web address, unless it has a login or a query, either of which can grant access."""
    return url if url.startswith(("https://", "http://")) and not {"@", "?"} & set(url) else ""


def _without_text(publication: Publication) -> dict[str, Callable[[str], str]]:
    """What stands for each of a figure's texts. Only the site's own names stay, and what ships with Marksheet."""
    shipped, runs = reported.shipped_figures(), publication.runs
    urls = set(shipped.url)
    return {
        "method": _numbering("method", [*shipped.method, *runs.method, UNSPECIFIED], method_key),
        "metric": _numbering("metric", [*shipped.metric, *graders_of(runs)]),
        "version": _numbering("version", [*shipped.version, *runs.model]),
        "origin": _numbering("origin", shipped.origin),
        "source": _numbering("source", shipped.source),
        "url": lambda url: url if url in urls else "",
    }


def _numbering(
    kind: str, public: Iterable[str], key: Callable[[str], str] = normalise
) -> Callable[[str], str]:
    """Gives any other text a number. Texts that were alike stay so, and so no comparison changes."""
    names, numbers = {key(name): name for name in ("", *public)}, dict[str, int]()

    def shown(text: str) -> str:
        if (found := key(text)) in names:
            return text if text in names.values() else names[found]
        return f"[{kind} {numbers.setdefault(found, len(numbers) + 1)}]"

    return shown
