"""The blind review of a random sample: one key press a verdict."""

from functools import partial

import streamlit as st

from leaderboard.actions import reviews
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.judges import correction, queue
from leaderboard.actions.judges.queue import Queue
from leaderboard.actions.scope import scope_of
from leaderboard.dashboard import access, controls
from leaderboard.dashboard.forms import LONGEST_NAME, reviewer, say_outcome, write
from leaderboard.dashboard.page import LivePage
from leaderboard.dashboard.rating import given_score, rating_input
from leaderboard.errors import LeaderboardError
from leaderboard.present import choices
from leaderboard.present.judges import review
from leaderboard.present.markup import caption, headline, join, link, notice, say, tag
from leaderboard.present.questions import cards
from leaderboard.present.runs import verdict_badge
from leaderboard.records import REVIEW, latest_verdicts
from leaderboard.scales import SHARE, Scale
from leaderboard.text import preview
from leaderboard.view import View

_KEYS = (("✓ Correct", "Y", True), ("✗ Wrong", "N", False), ("Can't tell", "S", None))


def show_review(page: LivePage, grader: str | None) -> None:
    """The stored sample that the address names, with its own filter; or a form that draws one from the view."""
    stored = queue.queues(page.db, str(page.view.benchmark))
    say_outcome(page)
    if not access.may_write():
        page.show(notice(access.READ_ONLY, tone="warn"))
    if not (names := choices.known(page, "Sample", "sample", stored)):
        _draw_form(page)
        page.show(review.samples(page.urls, stored) if stored else None)
        return
    progress = stored[name := names[-1]]
    with st.container():
        _next_response(page, progress)
    with st.container():
        _last_review(page, progress)
    with st.container(horizontal=True, vertical_alignment="center"):
        about = f"Sample {name}: seed {progress.sample.seed}, drawn from {progress.drawn_from}. "
        page.show(caption(about, link("All samples", page.urls.here(sample=None), "stay")))
        if reviewer():
            st.button(
                "Change reviewer", type="tertiary", on_click=lambda: st.session_state.update(reviewer="")
            )
    _estimates(page, progress, grader)


def _draw_form(page: LivePage) -> None:
    def draw() -> None:
        state = st.session_state
        _sign_in()
        sample = queue.draw_sample(page.db, page.view, seed=state["draw-seed"], size=state["draw-size"])
        page.go(view="review", sample=sample.name)

    about = caption(
        "The sample is drawn from the runs and datasets that the filters above select. You see each reply "
        "without its model or its verdict, and decide with one key. Stop at any point: the reviews so far "
        f"are a random sample too. A run's accuracy is corrected from {correction.FEWEST} reviews on."
    )
    page.show(headline("Review a random sample, and learn how often the grader is wrong."), about)
    with st.form("draw", border=False), controls.bar():
        _name_input()
        st.number_input("Responses", 1, queue.LARGEST, 100, 50, key="draw-size", width=150)
        same = "The same seed and filters give the same sample; a larger size then lengthens it."
        st.number_input("Seed", 0, 10**9, 0, key="draw-seed", width=150, help=same)
        st.form_submit_button(
            "Draw the sample", type="primary", on_click=write, args=(draw,), disabled=not access.may_write()
        )


def _name_input() -> None:
    st.text_input("Your name", reviewer(), key="reviewer-name", max_chars=LONGEST_NAME, width=220)


def _sign_in() -> None:
    st.session_state["reviewer"] = st.session_state["reviewer-name"].strip()
    if not reviewer():
        raise LeaderboardError("give your name, which is kept with each review")


def _next_response(page: LivePage, progress: Queue) -> None:
    done, size, response_id = len(progress.reviewed), len(progress.order), progress.next
    if response_id is None:
        more = link("Draw another, or lengthen this one.", page.urls.here(sample=None), "stay")
        ended = f"All {size:,} are reviewed. " if size else "This sample's runs have been removed. "
        page.show(notice(ended, more))
        return
    if not (access.may_write() and reviewer()):
        if access.may_write():
            # Asked for once and then put away: a text box that kept the focus would swallow the keys.
            with st.form("sign-in", border=False), controls.bar():
                _name_input()
                st.form_submit_button("Start reviewing", type="primary", on_click=write, args=(_sign_in,))
        page.show(caption(f"{done:,} of {size:,} are reviewed."))
        return

    def decide(correct: bool | None) -> None:
        write(lambda: reviews.decide(page.db, response_id, correct, reviewer(), progress.sample.name))

    found = responses(page.db, [response_id]).values()  # first, so that the keys never come before the reply
    scale = next((reviews.rating_scale(page.db, response) for response in found), None)
    with st.container(horizontal=True, vertical_alignment="center"):
        asked, place = (
            "How good is this reply?" if scale else "Is this reply right?",
            f"{done + 1:,} of {size:,}",
        )
        page.show(headline(say("**{}** {}, reviewed by {}", asked, place, reviewer())))
        if scale:
            _rating_form(page, scale, response_id, progress.sample.name)
        for label, key, correct in _KEYS if scale in (None, SHARE) else _KEYS[-1:]:
            # Keyed by response, so that a hasty second press cannot decide one that has not been shown.
            st.button(label, f"decide-{response_id}-{key}", on_click=decide, args=(correct,), shortcut=key)
    for response in found:
        question = cards.question_card(page.urls, response, with_tags=False, with_prompt=True)
        page.show(tag("div", "halves", question, cards.reply_card(page.urls, response)))


def _rating_form(page: LivePage, scale: Scale, response_id: int, sample: str) -> None:
    def rate() -> None:
        reviews.decide(page.db, response_id, given_score(scale, key), reviewer(), sample)

    key = f"blind-rating-{response_id}"
    with st.form(f"rate-{response_id}", border=False, width="content"), controls.bar():
        rating_input(scale, key)
        st.form_submit_button("Give this rating", on_click=write, args=(rate,))


def _last_review(page: LivePage, progress: Queue) -> None:
    """The graders' verdicts, now that they can no longer sway the reviewer."""
    if (response_id := progress.last) is None:
        return
    given = progress.reviewed[response_id]
    for response in responses(page.db, [response_id]).values():
        graded = {name: verdict_badge(v) for name, v in latest_verdicts(response).items() if name != REVIEW}
        said = [
            say("**{}**: {}", *each) for each in [(given.author, cards.review_badge(given)), *graded.items()]
        ]
        question = link(preview(response.question or response.question_id, 60), page.urls.response(response))
        with st.container(horizontal=True, vertical_alignment="center"):
            page.show(caption("Last: ", join([question, *said], " · ")))
            if reviewer() and access.may_write():
                undo = partial(reviews.undo, page.db, response_id, reviewer(), expected=given)
                st.button("Undo", f"undo-{response_id}", on_click=write, args=(undo,), shortcut="U")


def _estimates(page: LivePage, progress: Queue, grader: str | None) -> None:
    """A sample has its own runs and questions, so of the view only the average applies."""
    if found := queue.mistakes(page.db, progress, grader):
        view = View(page.view.benchmark, progress.sample.datasets, grader=grader, average=page.view.average)
        rows = correction.by_review(page.db, scope_of(page.db, view), progress)
        page.show(review.estimates(page.urls, view, progress, found, rows))
    elif progress.decided:
        page.show(caption(grader or "The primary grader", " has scored none of those reviewed so far."))
