"""What the claims say, in sentences that the command line and the page share."""

from typing import Any

import pandas as pd

from leaderboard.actions.claims import leads
from leaderboard.actions.claims.finder import stated
from leaderboard.actions.differences import Differences
from leaderboard.analysis.claims import noise
from leaderboard.present import caveats, protocols
from leaderboard.text import count
from leaderboard.view import FORMATS


def headline(rows: pd.DataFrame) -> str:
    """Of the rows of `claims`."""
    checked = rows.dropna(subset="reproduced")
    if rows.empty:
        return "No reported figure matches these filters."
    if checked.empty:
        return f"Nothing here reproduces the {count(len(rows), 'reported figure')}."
    beyond, unlike = int((checked.noise == noise.BEYOND).sum()), int((~checked.like_for_like).sum())
    compared, unknown = count(len(checked), "comparison"), checked[checked.noise == noise.UNKNOWN]
    if (checked.noise == noise.MATCHES).all():
        text = f"The reported figure is matched in {'all ' * (len(checked) > 1)}{compared}"
    elif len(unknown) == len(checked):
        text = f"The reproduction is {_off(unknown)} in {compared}, with noise unknown"
    else:
        text = f"The reproduction differs by more than noise in {beyond or 'none'} of {compared}"
        text += f"; in {len(unknown):,} it is {_off(unknown)}, with noise unknown" if len(unknown) else ""
    if not unlike:
        return f"{text}."
    if unlike == len(checked):
        return f"{text}, and {'none is' if unlike > 1 else 'it is not'} like for like."
    return f"{text}; {unlike:,} {'is' if unlike == 1 else 'are'} not like for like."


def _off(rows: pd.DataFrame) -> str:
    return f"{'up to ' * (len(rows) > 1)}{rows.difference.abs().max():.1f} points off"


def comparison(row: Any) -> str:
    """One row of `claims` that has a reproduction."""
    sample = (
        "" if pd.isna(row.reproduced_questions) else f" on {count(int(row.reproduced_questions), 'question')}"
    )
    verdict = {
        noise.MATCHES: "they match",
        noise.WITHIN: f"{row.difference:+.2f} points is within noise",
        noise.BEYOND: f"{row.difference:+.2f} points is beyond noise",
        noise.UNKNOWN: f"{row.difference:+.2f} points, with noise unknown",
    }[row.noise]
    where = f" on {row.dataset}" if row.dataset else ""
    scores = f"reported {row.reported:.2f}, reproduced {row.reproduced:.2f}{sample}"
    return f"{row.model}{where}: {scores}; {verdict}."


def lead_story(rows: pd.DataFrame, quoting: bool = True) -> str:
    """The rows of `leads` for one board. Unless `quoting`, prompts and settings are only said to differ."""
    claims: list[Any] = list(rows.itertuples())
    best, *others = claims
    methods = " against ".join(dict.fromkeys(map(_stated, (best.method_a, best.method_b))))
    sentences = [f"By their best reported figures, {_stands(best)} ({methods})."]
    for row in others:
        if row.basis == leads.SHARED:
            sentences.append(f"At {row.method_a}, {_stands(row)}.")
        else:
            if isinstance(row.differences, Differences) and row.differences.are_known:
                sentences += [
                    protocols.title(row.differences),
                    *protocols.sentences(row.differences, (row.a, row.b), with_text=quoting),
                ]
            sentences.append(f"Reproduced at {_stated(row.method_a)}, {_stands(row)}{_sureness(row)}.")
        if pd.notna(row.unscored_a):
            sentences.append(caveats.left_out(row, row.a, row.b, unscored=None))
    return " ".join(filter(None, sentences))


def lead_warning(rows: pd.DataFrame, quoting: bool = True) -> str:
    """The story of a lead, for where it stands among those of other formats."""
    return f"{FORMATS.get(rows.format.iloc[0], 'Format not stated')}: {lead_story(rows, quoting)}"


def _stands(row: Any) -> str:
    if abs(row.lead) < 0.005:
        return f"{row.a} is level with {row.b}"
    return f"{row.a} {'leads' if row.lead > 0 else 'trails'} {row.b} by {abs(row.lead):.2f} points"


def _sureness(row: Any) -> str:
    if pd.isna(row.low):
        return ""
    return ", which is within noise" if row.low <= 0 <= row.high else ", which is beyond noise"


def _stated(method: str) -> str:
    return method if stated(method) else "an unstated method"
