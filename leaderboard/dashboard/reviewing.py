"""Reviewing, at one key press a verdict: a blind sample, any list of responses, or a single one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from leaderboard.actions import reviews
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.judges import queue
from leaderboard.dashboard import controls
from leaderboard.dashboard.forms import LONGEST_NAME, LONGEST_NOTE, reviewer, say_outcome, write
from leaderboard.dashboard.page import LivePage
from leaderboard.errors import LeaderboardError
from leaderboard.present.markup import Markup, Part, headline, link, muted, notice, strong, tag
from leaderboard.present.questions import reviewing
from leaderboard.records import Response
from leaderboard.scales import Scale
from leaderboard.text import count

Decide = Callable[[float | None, str], object]  # takes a score, or None to pass on, and a note


@dataclass
class Batch:
    """Responses to review in order. `given` has the review of each so far, or None where nothing changed."""

    ids: list[int]
    given: list[reviews.Review | None] = field(default_factory=list)
    sample: str | None = None  # the name of a random sample, which is reviewed blind


def review_sample(page: LivePage, progress: queue.Queue) -> None:
    batch = Batch(list(progress.order), list(progress.reviewed.values()), progress.sample.name)
    _review(page, batch, link("All samples", page.urls.here(sample=None), "stay"))


def review_list(page: LivePage, listed: Callable[[], Iterable[int]], size: int | None) -> None:
    """The button that starts the review of a page's list, or the review itself.

    The ids are fixed at the start, because a response leaves a list such as that of the unsure once it is reviewed.
    """
    if not page.is_reviewing:
        st.session_state.pop("batch", None)
        say_outcome(page)
        if page.may_write:
            which = "their responses" if size is None else "it" if size == 1 else f"these {size:,}"
            st.button(f"Review {which}", icon=":material/keyboard:", on_click=partial(page.go, review=1))
        return
    back = page.urls.here(review=None)
    if st.session_state.get("batch", [None])[0] != back:
        st.session_state["batch"] = back, Batch(list(listed()))
    _review(page, st.session_state["batch"][1], link("Back to the list", back, "stay"))


def review_response(page: LivePage, response: Response, is_paired: bool) -> None:
    """For the page of one response, which stays on it."""
    response_id, (last, seen) = response.id or 0, reviews.last_of(response)

    def decide(score: float | None, note: str) -> str:
        reviews.override(page.db, response_id, score or 0, reviewer(), note, seen)
        return reviewing.saved(reviews.why_uncounted(page.db, response, page.view.counting))

    say_outcome(page)
    if not page.may_write:
        return
    asked = muted("Review the first reply:" if is_paired else "Review this reply:")
    if _is_signed_in(page, asked):
        with controls.bar():
            _keys(page, response, asked, decide, None)
            if last:
                _undo_button(last.id, partial(reviews.undo, page.db, last, reviewer()))


def draw_form(page: LivePage) -> None:
    def draw() -> None:
        state = st.session_state
        _sign_in()
        sample = queue.draw_sample(page.db, page.view, seed=state["draw-seed"], size=state["draw-size"])
        page.go(view="review", sample=sample.name)

    say_outcome(page)
    if not page.may_write:
        return
    with st.form("draw", border=False), controls.bar():
        _name_input()
        st.number_input("Responses", 1, queue.LARGEST, 100, 50, key="draw-size", width=150)
        same = "The same seed and filters give the same sample; a larger size then lengthens it."
        st.number_input("Seed", 0, 10**9, 0, key="draw-seed", width=150, help=same)
        st.form_submit_button("Draw the sample", type="primary", on_click=write, args=(draw,))


def _review(page: LivePage, batch: Batch, way_out: Part) -> None:
    """The keys, what the last of them did, and the batch's next response."""
    say_outcome(page)
    if not page.may_write or (batch.sample and not batch.ids):
        return
    done, size = len(batch.given), len(batch.ids)
    waiting = [f"Review {count(size - done, 'response')}, at one key press each. ", way_out]
    if done < size and not _is_signed_in(page, waiting):
        return
    # Both are read first, so that the keys never come before the reply.
    found = responses(page.db, batch.ids[max(done - 1, 0) : done + 1])
    response = found.get(batch.ids[done]) if done < size else None
    with st.container():
        if response:
            _ask(page, batch, response, way_out)
        elif done < size:
            page.show(notice("The next response has been removed or replaced. ", way_out, tone="warn"))
        else:
            page.show(notice(reviewing.finished(batch.given), " ", way_out))
    with st.container():
        if done and (previous := found.get(batch.ids[done - 1])):
            _last_review(page, batch, previous)
    if response:
        page.show(reviewing.reply_to_decide(page.urls, response, blind=bool(batch.sample)))


def _ask(page: LivePage, batch: Batch, response: Response, way_out: Part) -> None:
    place, response_id = len(batch.given), response.id or 0
    before, seen = reviews.last_of(response)

    def decide(score: float | None, note: str) -> None:
        if batch.sample:
            reviews.decide(page.db, response_id, score, reviewer(), batch.sample, note, seen)
        elif score is not None:
            reviews.override(page.db, response_id, score, reviewer(), note, seen)
        is_given = batch.sample or score is not None
        after = (
            reviews.last_of(responses(page.db, [response_id]).get(response_id, response))[0]
            if is_given
            else None
        )
        batch.given[place:] = [None if after == before else after]

    asked = "How good is this reply?" if reviews.rating_scale(page.db, response) else "Is this reply right?"
    progress = f"{place + 1:,} of {len(batch.ids):,}, reviewed by {reviewer()}. "
    page.show(headline(strong(asked), " ", progress, tag("span", "caption", way_out)))
    _keys(page, response, None, decide, "Can't tell" if batch.sample else "Skip")


def _last_review(page: LivePage, batch: Batch, response: Response) -> None:
    place, given = len(batch.given) - 1, batch.given[-1]

    def undo() -> None:
        if given:
            reviews.undo(page.db, given, reviewer())
        del batch.given[place:]

    uncounted = reviews.why_uncounted(page.db, response, page.view.counting)
    with st.container(horizontal=True, vertical_alignment="center"):
        page.show(reviewing.last_review(page.urls, response, given.verdict if given else None, uncounted))
        if reviewer():
            _undo_button(given.id if given else str(response.id), undo)


def _keys(
    page: LivePage, response: Response, asked: Markup | None, decide: Decide, passing: str | None
) -> None:
    """A button with a key for each verdict, and the note. `passing` is the label of the one that gives none."""
    # Keyed by response and its reviews: a hasty second press cannot decide a reply that has not been shown,
    # and a note that has been saved leaves its box.
    form, scale = f"review-{response.id}-{len(response.verdicts)}", reviews.rating_scale(page.db, response)

    def button(label: str, score: Callable[[], float | None], shortcut: str | None = None) -> None:
        def action() -> object:
            return decide(score(), st.session_state[f"{form}-note"])

        st.form_submit_button(label, key=f"{form}-{label}", on_click=write, args=(action,), shortcut=shortcut)

    row = partial(st.container, horizontal=True, vertical_alignment="center", gap="xsmall")
    with st.form(form, border=False, enter_to_submit=False), row():
        if asked:
            with st.container(width="content"):
                page.show(asked)
        for key in reviewing.keys(scale):
            button(key.label, partial(float, key.score), key.shortcut)
        if passing:
            button(passing, lambda: None, "S")
        bare: dict[str, Any] = {"label_visibility": "collapsed"}
        if scale:
            # It has no bounds of its own, as a form would silently send the last value that was within them.
            label = f"Rating, {scale.words}"
            st.number_input(
                label, value=None, format="%g", key=f"{form}-rating", placeholder="Other", width=90, **bare
            )
            button("Give this rating", partial(_typed_score, scale, f"{form}-rating"))
        hint = "Optional note; then Tab, and the key"
        st.text_input("Note", key=f"{form}-note", max_chars=LONGEST_NOTE, placeholder=hint, width=280, **bare)
        st.form_submit_button(
            "Change reviewer", type="tertiary", on_click=lambda: st.session_state.update(reviewer="")
        )


def _typed_score(scale: Scale, key: str) -> float:
    if (rating := st.session_state[key]) is None or not scale.holds(rating):
        raise LeaderboardError(f"give a rating {scale.words}")
    return scale.score(rating)


def _undo_button(entry_id: str, undo: Callable[[], None]) -> None:
    st.button("Undo", f"undo-{entry_id}", on_click=write, args=(undo,), shortcut="U")


def _is_signed_in(page: LivePage, asked: Part) -> bool:
    """Ask for the reviewer's name once, and then put its box away: with the focus, it would swallow the keys."""
    if not reviewer():
        with st.form("sign-in", border=False), st.container(horizontal=True, vertical_alignment="center"):
            with st.container(width="content"):
                page.show(tag("p", "", asked))
            _name_input(placeholder="Your name", label_visibility="collapsed")
            st.form_submit_button("Start reviewing", on_click=write, args=(_sign_in,))
    return bool(reviewer())


def _name_input(**look: Any) -> None:
    st.text_input("Your name", reviewer(), key="reviewer-name", max_chars=LONGEST_NAME, width=200, **look)


def _sign_in() -> None:
    st.session_state["reviewer"] = st.session_state["reviewer-name"].strip()
    if not reviewer():
        raise LeaderboardError("give your name, which is kept with each review")
