"""The log of changes, as a table."""

from collections import Counter

import pandas as pd

from leaderboard.actions.changes import Changes, Review
from leaderboard.changes import Dismissal, Log, OnQuestion, Redefinition, Rename
from leaderboard.present import corrections
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Part, headline, notice, offer
from leaderboard.present.phrases import moment
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.urls import Urls
from leaderboard.records import Change
from leaderboard.text import count, preview

_NOUNS: dict[type[Change], str] = {
    OnQuestion: "correction",
    Review: "review",
    Dismissal: "dismissal",
    Rename: "rename",
    Redefinition: "definition",
}


def in_effect(log: Log) -> str:
    amounts = Counter(
        noun
        for kind, noun in _NOUNS.items()
        for entry in log.standing(kind)
        if log.state(entry) == "in effect"
    )
    kinds = ", ".join(count(amount, noun) for noun, amount in amounts.items())
    return f"In effect: {kinds}." if kinds else "No change is in effect."


def described(log: Log, entry: Change) -> str:
    if entry.is_undo:
        subject = log.subject(entry)
        return "Undid the earlier changes" if subject.is_undo else f"Undid: {described(log, subject)}"
    match entry:
        case Review(verdict=verdict):
            return "Could not tell" if verdict.score is None else f"Reviewed as {_mark(verdict.score)}"
        case Dismissal():
            return f"Dismissed the finding “{preview(entry.detail, 160)}”"
        case Rename():
            return f"Renamed {entry.old} to {entry.new}"
        case Redefinition():
            said = {
                f"{name.replace('_', ' ')}: {value or 'none'}"
                for name, value, *_ in entry.parts
                if value or name == "cluster"
            }
            return f"Defined {', '.join(sorted(said))}"
    assert isinstance(entry, OnQuestion)
    return corrections.described(entry)


def listed(urls: Urls, found: Changes) -> Blocks:
    log = found.log
    yield headline(in_effect(log))
    if not log.entries:
        if urls.may_write:
            yield notice("A finding of the audit, and the page of any question, has the forms for changes.")
        return

    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.join(pd.DataFrame([_cells(urls, found, log.by_id[name]) for name in rows.id], rows.index))

    def undo(row: Row) -> Part:
        can_undo = log.state(log.by_id[row.id]) in ("in effect", "superseded")
        return offer("Undo…", urls.to_form(undo=row.id), "stay") if can_undo else ""

    when = Column("time", "When", text=lambda row: moment(row.time))
    columns = [
        Column("about", href=lambda row: row.href, under=lambda row: row.within),
        Column("change", under=lambda row: row.state, css="wide"),
        Column("reason", "Why", css="wide"),
        when
        if urls.on_site
        else Column("time", "Who and when", text=lambda row: row.author, under=when.text),
        *[Column("undo", "Take back", text=undo)] * urls.may_write,
    ]
    names = ("id", "author", "reason", "time")
    rows = pd.DataFrame({name: getattr(each, name) for name in names} for each in reversed(log.entries))
    latest_first = rows.sort_values("time", ascending=False, kind="stable")
    yield Table(
        "changes",
        latest_first,
        columns,
        complete=complete,
        download=lambda rows: complete(rows).drop(columns=["id", "href"]),
    )


def _cells(urls: Urls, found: Changes, entry: Change) -> dict[str, str]:
    """What an entry is `about` and `within`, with its address, and the `change` and its `state`."""
    state: str = "reaches no response" if entry.id in found.unreached else found.log.state(entry)
    about, within, href = "The whole benchmark", "", ""
    match subject := found.log.subject(entry):
        case Review():
            row = next(iter(rows_of(found.reviewed.loc[[subject.response_id]])))
            about, href = row.question_id, urls.question(row, row)
            within = f"{row.dataset} · {row.model} ({row.format}, {row.method})"
            state += f"; {row.primary_grader} says {_mark(row.graded)}"
        case OnQuestion():
            about, within = subject.question_id, subject.dataset
            href = "" if subject.number is None else urls.question(subject, no=subject.number)
        case Dismissal():
            about, within = subject.question_id or "A run", subject.dataset
            href = subject.question_id and urls.question(subject)
        case Rename():
            about, within = subject.old, "every benchmark"
        case Redefinition():
            about = preview(", ".join(sorted({part[2] for part in subject.parts} - {""})), 60) or about
    change = described(found.log, entry)
    return {
        "about": about,
        "within": within,
        "href": href,
        "change": change,
        "state": "" if entry.is_undo else state,
    }


def _mark(score: float) -> str:
    return "unscored" if pd.isna(score) else {0.0: "✗ Wrong", 1.0: "✓ Correct"}.get(score, f"{score:.2f}")
