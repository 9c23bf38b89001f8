"""One colour a model, and one sign an outcome. All read on light and on dark."""

import zlib

from markupsafe import Markup

from leaderboard.analysis.phrases import outcome
from leaderboard.dashboard import links
from leaderboard.dashboard.markup import Tone, badge, link, tag
from leaderboard.records import Verdict
from leaderboard.store import reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database

# Okabe and Ito's colours for colour-blind readers, then some of Paul Tol's; none is near white or black.
PALETTE = (
    "#2a7fc1",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#999933",
    "#8a74d6",
    "#8d8d8d",
    "#aa4499",
)
BLUE, ORANGE, GREY = "#2a7fc1", "#d9730d", "#8b929c"
_SIGNS: dict[bool | None, tuple[str, Tone]] = {True: ("✓", "good"), False: ("✗", "bad"), None: ("?", "plain")}


def colour_of(db: Database, model: str) -> str:
    return _colours(db).get(model) or PALETTE[zlib.crc32(model.encode("utf-8", "replace")) % len(PALETTE)]


@per_revision()
def _colours(db: Database) -> dict[str, str]:
    """In the order stored, so that a new model changes no other's colour."""
    models = dict.fromkeys(reads.runs(db).sort_values("run_id").model)
    return {model: PALETTE[place % len(PALETTE)] for place, model in enumerate(models)}


def model_name(db: Database, model: str, benchmark: str | None = None) -> Markup:
    """The name with its colour, as a link to the model's page."""
    return link(
        [tag("span", "dot", style=f"background:{colour_of(db, model)}"), model],
        links.model(model, benchmark=benchmark) if benchmark else links.model(model),
        "model",
    )


def verdict_badge(verdict: Verdict) -> Markup:
    sign, tone = _SIGNS[verdict.correct]
    return badge(f"{sign} {outcome(verdict)}", tone)


def verdict_sign(verdict: Verdict) -> Markup:
    return badge(*_SIGNS[verdict.correct])
