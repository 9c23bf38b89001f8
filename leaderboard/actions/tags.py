"""A benchmark's tags: which questions a tag filter keeps, and how a tag slices them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from leaderboard.actions.selection import whole_scope
from leaderboard.analysis import slices
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Mask, Scores
from leaderboard.analysis.slices import MOST_VALUES, QUESTION_LENGTH, REPLY_LENGTH, UNTAGGED, Slicing
from leaderboard.errors import LeaderboardError, check_names, option
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries import outcomes
from leaderboard.store.queries import questions as stored
from leaderboard.text import natural_order
from leaderboard.view import View


@per_revision(size=100)
def descriptive(db: Database, benchmark: str) -> dict[str, pd.Series]:
    """The tags that describe questions, with each question's value.

    The others, such as a template or a turn, tell apart the responses to one question.
    """
    found = stored.tags(db, benchmark).items()
    return {tag: rows.value.astype("category") for tag, rows in found if rows.several.mean() <= 0.5}


@per_revision()
def offered(db: Database, benchmark: str) -> dict[str, list[str]]:
    """The tags that are worth slicing by, with their values."""
    questions, found = len(stored.question_lengths(db, benchmark)), {}
    for tag, values in descriptive(db, benchmark).items():
        names = values.unique()
        if len(names) <= min(MOST_VALUES, len(values) / 2) and (len(names) > 1 or len(values) < questions):
            found[tag] = sorted(names, key=natural_order)
    return found


def carried(db: Database, benchmark: str, run_ids: Iterable[int]) -> set[str]:
    """The tags that some response of these runs has."""
    found = outcomes.tag_counts(db, benchmark)
    return set(found.tag[found.run_id.isin(run_ids)])


def tagged(db: Database, benchmark: str, scores: Scores, filters: Sequence[str]) -> Mask:
    """Which of the questions pass. They need one of the values that are named for each tag."""
    known, wanted = descriptive(db, benchmark), defaultdict(list)
    for text in filters:
        tag, value = _split(
            text, [*known, *(_reply_tags(db, benchmark) if text.startswith(REPLY_LENGTH) else ())]
        )
        wanted[tag].append(value)
    numbers, keep = scores.questions.question_no, np.ones(len(scores.questions), bool)
    for tag, values in wanted.items():
        if tag in known:
            check_names(f"value of {tag}", filter(None, values), known[tag].unique())
            found = known[tag].reindex(numbers)
            keep &= (found.isin(values) | (found.isna() & (UNTAGGED in values))).to_numpy()
        else:
            keep &= slices.in_ranges(_lengths(db, benchmark, tag).reindex(numbers), values)
    return keep


def untagged(db: Database, view: View) -> frozenset[int]:
    """The numbers of the questions that the view's tags leave out."""
    if not view.tags:
        return frozenset()
    scope = whole_scope(db, view)
    keep = tagged(db, scope.benchmark, scope.scores, view.tags)
    return frozenset(scope.scores.questions.question_no[~keep].tolist())


def is_valid(db: Database, benchmark: str, text: str) -> bool:
    try:
        tagged(db, benchmark, whole_scope(db, View(benchmark)).scores, [text])
    except LeaderboardError:
        return False
    return True


def free_lengths(view: View) -> list[str]:
    """The lengths that the view does not filter on, as a link cannot narrow one range by another."""
    return [
        name
        for name in (QUESTION_LENGTH, REPLY_LENGTH)
        if not any(text.startswith(name) for text in view.tags or ())
    ]


def slicing_by(db: Database, scope: Scope, tag: str, rows: Sequence[int]) -> Slicing:
    """By a tag, `question_length`, or `reply_length`, which slices each of the rows by its own replies."""
    if (values := descriptive(db, scope.benchmark).get(tag)) is not None:
        if (size := values.nunique()) > MOST_VALUES:
            raise LeaderboardError(
                f"the tag {tag!r} has {size:,} values; choose one with at most {MOST_VALUES}"
            )
        return slices.by_value(tag, values, rows)
    tags = {row: _reply_tag(scope.scores.runs.name[row]) if tag == REPLY_LENGTH else tag for row in rows}
    needed = set(tags.values()) if tag == REPLY_LENGTH else {tag}
    return slices.by_length({name: _lengths(db, scope.benchmark, name) for name in needed}, tags)


def _reply_tag(run: str) -> str:
    return f"{REPLY_LENGTH}:{run}"


@per_revision()
def _reply_tags(db: Database, benchmark: str) -> dict[str, list[int]]:
    """The stored runs whose replies each stands for."""
    scores = whole_scope(db, View(benchmark), joined=True).scores
    return {_reply_tag(name): scores.run_ids(row) for row, name in enumerate(scores.runs.name)}


def _split(text: str, known: Sequence[str]) -> tuple[str, str]:
    """A name may hold `=` itself."""
    if "=" not in text:
        raise LeaderboardError(f"{option('tag')} {text}: write it as NAME=VALUE")
    tag = max(
        (name for name in known if text.startswith(f"{name}=")), key=len, default=text.partition("=")[0]
    )
    return tag, text[len(tag) + 1 :]


def _lengths(db: Database, benchmark: str, tag: str) -> pd.Series:
    if tag in stored.tags(db, benchmark):
        raise LeaderboardError(
            f"the tag {tag!r} differs between the responses to one question, so it selects no questions; "
            f"`leaderboard robustness {option('by')} {tag}` compares its values"
        )
    if tag == QUESTION_LENGTH:
        return stored.question_lengths(db, benchmark)
    if tag.partition(":")[0] != REPLY_LENGTH:
        check_names("tag", [tag], [*descriptive(db, benchmark), QUESTION_LENGTH, REPLY_LENGTH])
    if tag not in (known := _reply_tags(db, benchmark)):
        raise LeaderboardError(f"{tag}: name the run whose replies are meant, as in {next(iter(known))}")
    return pd.concat([stored.reply_lengths(db, run_id) for run_id in known[tag]])
