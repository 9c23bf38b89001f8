"""Corrections, overrides and dismissals, in sentences and tables."""

import json
from collections.abc import Sequence

import pandas as pd

from leaderboard.actions.correct import Corrected
from leaderboard.actions.correct.changes import Changes, Effect
from leaderboard.actions.correct.golds import spelled_out
from leaderboard.actions.rename import Renaming
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import Markup, heading, headline, join, notice, offer, say
from leaderboard.present.phrases import moment
from leaderboard.present.runs import labels
from leaderboard.present.tables import Column, Row, Table
from leaderboard.present.urls import Urls
from leaderboard.records import REVIEW, Correction, Response
from leaderboard.text import count, preview
from leaderboard.text.answers import gold_text

_MOST_MOVES = 4


def described(correction: Correction) -> str:
    if correction.action != "gold":
        return "Left out of every score" if correction.action == "exclude" else "Undid the correction"
    options = json.loads(correction.options)
    new, old = (preview(spelled_out(each, options), 120) for each in (correction.gold, correction.was))
    return f"Gold answer corrected from “{old}” to “{new}”"


def standing(correction: Correction) -> Markup:
    """A notice of the correction that stands on a question. A site's has no author."""
    by = f" by {correction.author}" if correction.author else None
    return notice(
        say("**{}**{} on {}: {}", described(correction), by, moment(correction.time), correction.reason)
    )


def outcome(done: Corrected) -> str:
    """What a correction or an undo did."""
    rows, correction = done.responses, done.correction
    said = [f"Question {preview(correction.question_id, 60)}: {_lowered(described(correction))}."]
    changed = int((rows.before.fillna(-1) != rows.after.fillna(-1)).sum())
    if changed or correction.action == "gold":
        said.append(f"That changed the verdict on {changed:,} of its {count(len(rows), 'response')}.")
    if old := int(rows.old_gold.sum()):
        said.append(
            f"It could not be applied to {count(old, 'response')}, "
            "so the verdict there still rests on the old gold answer."
        )
    if reviewed := int((rows.grader == REVIEW).sum()) if correction.action != "exclude" else 0:
        said.append(f"A review still decides {count(reviewed, 'response')}; look at each again.")
    if done.verdicts_deleted:
        said.append(
            f"It removed {count(done.verdicts_deleted, 'verdict')} given against the earlier correction."
        )
    if bare := int((rows.before.notna() & rows.after.isna()).sum()):
        said.append(f"That leaves {count(bare, 'response')} unscored until `leaderboard grade` is run again.")
    return " ".join(said)


def lost_with_runs(changes: int) -> str:
    """What a removal deletes besides the responses."""
    own = count(changes, "correction or dismissal", "corrections and dismissals")
    return "all their verdicts and reviews" + f", and the benchmark's {own}" * bool(changes)


def renaming(done: Renaming, undone: bool = False) -> str:
    runs = count(done.runs, "run")
    if undone:
        return f"{done.old} has its name back, with {runs}."
    return f"{done.old} is now {done.new}." + f" The two were merged: it brought {runs}." * done.merged


def included(effect: Effect, as_published: bool) -> str:
    """How many changes a board includes, or is without, and which ranks they move."""
    amounts = {
        ("corrected gold answer", "corrected gold answers"): effect.golds,
        ("question left out", "questions left out"): effect.left_out,
        ("overruled verdict", "overruled verdicts"): effect.overruled,
    }
    kinds = ", ".join(count(amount, *nouns) for nouns, amount in amounts.items() if amount)
    total, shown = count(sum(amounts.values()), "correction"), effect.moves.head(_MOST_MOVES)
    opening = "This board is as published, without" if as_published else "This board includes"
    names = labels(shown, effect.moves, ("format", "method", "label"))
    moves = [
        f"{name} from {int(before)} to {int(after)}"
        for name, before, after in zip(names, shown.published, shown.place, strict=True)
    ]
    if more := len(effect.moves) - len(shown):
        moves.append(f"and {more:,} more")
    return f"{opening} {total} ({kinds}). Places moved by correcting: {'; '.join(moves) or 'none'}."


def board_note(urls: Urls, effect: Effect | None) -> Note | None:
    if effect is None:
        return None
    published = urls.view.as_published
    other = "Show the corrected figures." if published else "Show the figures as published."
    switch = offer(other, urls.here(as_published=None if published else 1), "stay")
    listing = offer("List the changes.", urls.to("audit", changes=1))
    return Note(
        included(effect, published),
        join([switch, listing], " "),
        matters=published or bool(len(effect.moves)),
    )


def reversals_table(urls: Urls, previewed: Sequence[tuple[Response, bool]]) -> Table:
    rows = pd.DataFrame(
        {
            "run": str(response.run),
            "question": f"{response.dataset} / {response.question_id}",
            "reply": response.response,
            "gold": gold_text(response),
            "becomes": "✓ Correct" if correct else "✗ Wrong",
            "href": urls.response(response),
        }
        for response, correct in previewed
    )
    columns = [
        Column("run"),
        Column("question", href=lambda row: row.href),
        Column("reply", text=lambda row: preview(row.reply or "", 120), css="wide"),
        Column("gold", text=lambda row: preview(row.gold or "", 120), css="wide"),
        Column("becomes"),
    ]
    return Table("reversals", rows, columns, size=10, download=lambda rows: rows.drop(columns="href"))


def in_effect(found: Changes) -> str:
    standing = sum(stands for *_, stands in found.corrections)
    return (
        f"{count(standing, 'correction')}, {count(len(found.overrides), 'reviewed verdict')} "
        f"and {count(len(found.dismissals), 'dismissed finding')} are in effect."
    )


def listed(urls: Urls, found: Changes) -> Blocks:
    has_forms = urls.may_write and not urls.on_site

    def titled(title: str, how_to_undo: str) -> Markup:
        return heading(title, how_to_undo) if has_forms else heading(title)

    yield headline(in_effect(found))
    if has_forms and not (found.corrections or found.dismissals or len(found.overrides)):
        yield notice("A finding of the audit, and the page of any question, has the forms for these.")
    if found.corrections:
        yield titled("Corrections of questions", "Open a question to undo its correction.")
        yield _corrections(urls, found)
    if len(found.overrides):
        yield titled("Overrides and reviews", "Open a response for its history, or to undo its review.")
        yield _overrides(urls, found.overrides)
    if found.dismissals:
        yield heading("Dismissed findings")
        names = ("dataset", "question_id", "detail", "author", "reason", "time")
        rows = pd.DataFrame({name: getattr(each, name) for name in names} for each in found.dismissals)
        question = Column("question_id", "Question", href=lambda row: row.question_id and urls.question(row))
        yield Table(
            "dismissals", rows, [question, Column("detail", "Finding", css="wide"), *_signed(urls)], size=10
        )


def _signed(urls: Urls) -> list[Column]:
    """A site names nobody."""
    when = Column("time", "When", text=lambda row: moment(row.time))
    who = Column("time", "Who and when", text=lambda row: row.author, under=when.text)
    return [Column("reason", "Why", css="wide"), when if urls.on_site else who]


def _corrections(urls: Urls, found: Changes) -> Table:
    rows = pd.DataFrame(
        {name: getattr(each, name) for name in ("dataset", "question_id", "author", "reason", "time")}
        | {
            "no": -1 if number is None else number,
            "change": described(each),
            "state": _state(number, each, stands),
        }
        for number, each, stands in found.corrections
    )

    def address(row: Row) -> str | None:
        return None if row.no < 0 else urls.question(row, no=row.no)

    columns = [
        Column("question_id", "Question", under=lambda row: row.dataset, href=address),
        Column("change", under=lambda row: row.state, css="wide"),
    ]
    return Table("corrections", rows, [*columns, *_signed(urls)], size=10)


def _state(number: int | None, correction: Correction, stands: bool) -> str:
    if correction.action == "undo":
        return ""
    return "in effect" if stands else "its question is not stored" if number is None else "undone or replaced"


def _overrides(urls: Urls, rows: pd.DataFrame) -> Table:
    def mark(score: float) -> str:
        return "unscored" if pd.isna(score) else {0.0: "✗ Wrong", 1.0: "✓ Correct"}.get(score, f"{score:.2f}")

    columns = [
        Column(
            "question_id", "Question", under=lambda row: row.dataset, href=lambda row: urls.question(row, row)
        ),
        Column("model", under=lambda row: f"{row.format}, {row.method}"),
        Column(
            "score",
            "Verdict",
            text=lambda row: mark(row.score),
            under=lambda row: f"{row.primary_grader}: {mark(row.graded)}",
            css="name",
        ),
    ]
    return Table("overrides", rows, [*columns, *_signed(urls)], size=10)


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]
