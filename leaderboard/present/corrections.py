"""What a change did, in sentences."""

from collections.abc import Sequence

import pandas as pd

from leaderboard.actions.correct import Corrected
from leaderboard.actions.correct.effect import Effect
from leaderboard.actions.correct.golds import in_words, spelled_out
from leaderboard.actions.rename import Renaming
from leaderboard.changes import Correction, OnQuestion
from leaderboard.present.layout import Note
from leaderboard.present.markup import Markup, join, notice, offer, say
from leaderboard.present.phrases import moment
from leaderboard.present.runs import labels
from leaderboard.present.tables import Column, Table
from leaderboard.present.urls import Urls
from leaderboard.records import REVIEW, Response
from leaderboard.text import count, preview
from leaderboard.text.answers import gold_text

_MOST_MOVES = 4
ALREADY = "That had been done already, so nothing was changed."


def described(entry: OnQuestion) -> str:
    if not isinstance(entry, Correction):
        return "Left out of every score"
    old = preview(spelled_out(entry.was, list(entry.options)), 120)
    return f"Gold answer corrected from “{old}” to “{preview(in_words(entry), 120)}”"


def standing(entry: OnQuestion) -> Markup:
    """A notice of an entry that stands on a question. A site's has no author."""
    by = f" by {entry.author}" if entry.author else None
    return notice(say("**{}**{} on {}: {}", described(entry), by, moment(entry.time), entry.reason))


def outcome(done: Corrected) -> str:
    """What a correction or an undo did."""
    rows, entry, is_gold = done.responses, done.entry, isinstance(done.entry, Correction)
    if not done.is_new:
        return ALREADY
    what = described(entry)[0].lower() + described(entry)[1:]
    if done.undone:
        what = "undid the correction of its gold answer" if is_gold else "no longer left out"
    said = [f"Question {preview(entry.question_id, 60)}: {what}."]
    if not is_gold:
        return said[0]
    changed = int((rows.before.fillna(-1) != rows.after.fillna(-1)).sum())
    said.append(f"That changed the verdict on {changed:,} of its {count(len(rows), 'response')}.")
    if old := int(rows.old_gold.sum()):
        missed = (
            "It reaches no response"
            if old == len(rows)
            else f"It could not be applied to {count(old, 'response')}"
        )
        said.append(f"{missed}, so the verdict there still rests on the old gold answer.")
    if reviewed := int((rows.grader == REVIEW).sum()):
        said.append(f"A review still decides {count(reviewed, 'response')}; look at each again.")
    if bare := int((rows.before.notna() & rows.after.isna()).sum()):
        said.append(f"That leaves {count(bare, 'response')} unscored until `leaderboard grade` is run again.")
    return " ".join(said)


def lost_with_runs(changes: int) -> str:
    """What a removal deletes besides the responses."""
    own = count(changes, "correction or dismissal", "corrections and dismissals")
    return "all their verdicts and reviews" + f", and the benchmark's {own}" * bool(changes)


def renaming(done: Renaming) -> str:
    if done.runs is None:
        return ALREADY
    entry, runs = done.entry, count(done.runs, "run")
    if done.undone:
        return f"{entry.old} has its name back, with {runs}."
    return f"{entry.old} is now {entry.new}." + f" The two were merged: it brought {runs}." * entry.merged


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
