"""The forms that correct a question, dismiss a finding, overrule verdicts in bulk, and undo an entry of the log."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from leaderboard.actions import changes as logged
from leaderboard.actions.audit import acting
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.correct import Corrected, correct_question, undo_correction
from leaderboard.actions.correct.effect import changes_of, first_response
from leaderboard.actions.correct.golds import options_of
from leaderboard.actions.rename import Renaming
from leaderboard.actions.signing import explained, signed
from leaderboard.auditing.dismissing import key_of
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.material import Asked
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.changes import Correction, Log, OnQuestion
from leaderboard.dashboard import controls, forms
from leaderboard.dashboard.page import LivePage
from leaderboard.present import changes, corrections
from leaderboard.present.markup import Markup, caption, link, notice, strong, tag
from leaderboard.records import Response
from leaderboard.text import count, preview
from leaderboard.text.options import option_label

_PLACE = "correcting"  # where these forms' outcomes are said
_SCOPE = "This applies to every run and to later imports. The original is kept, and it can be undone."


def question_form(page: LivePage, response: Response) -> None:
    forms.say_outcome(page, _PLACE)
    if not page.may_write:
        return
    is_corrected = bool(changes_of(page.db, response)[1])
    with st.expander("Correct this question's gold answer, or leave it out", expanded=is_corrected):
        page.show(caption(_SCOPE))
        with st.form(f"correct-{response.id}", border=False, enter_to_submit=False):
            _question_controls(page, response, f"correct-{response.id}", lambda: None)


def say_outcome(page: LivePage) -> None:
    forms.say_outcome(page, _PLACE)


def finding_form(page: LivePage, report: Report) -> None:
    """For the finding that the address names."""
    if not page.may_write:
        return
    wanted = page.get("finding") or ""
    check = wanted.partition("-")[0]
    found = report.results[check].findings if check in report.results else []
    if (finding := next((each for each in found if key_of(check, each) == wanted), None)) is None:
        page.show(notice("The link names a finding that is no longer here.", tone="warn"))
        return

    seen = logged.changes(page.db, report.benchmark).log

    def dismiss(signature: forms.Signer) -> str:
        is_new = acting.dismiss(page.db, report.benchmark, check, finding, *signature(), seen)
        page.go(finding=None)
        return f"Dismissed, so it flags nothing: {finding.detail}" if is_new else corrections.ALREADY

    with st.container(border=True):
        copies = [asked for asked in (finding.question, finding.other) if asked]
        page.show(tag("h3", "", CHECKS[check].title))
        page.show(tag("p", "", finding.detail, " ", link("Close.", page.urls.here(finding=None), "stay")))
        page.show(tag("div", "halves", [_card(asked) for asked in copies]), caption(_SCOPE))
        chosen = finding.question
        if finding.other:  # either may be the wrong one, so neither is chosen for the user
            titles = [f"{preview(each.question_id, 60)} in {preview(each.dataset, 60)}" for each in copies]
            label = "Which copy to correct or leave out"
            at = st.selectbox(label, range(2), None, titles.__getitem__, f"{wanted}-copy", width=320)
            chosen = None if at is None else copies[at]
        with st.form(f"finding-{wanted}", border=False, enter_to_submit=False):
            if chosen and (response := _response_of(page, finding, chosen)):
                _question_controls(
                    page, response, f"{wanted}-{response.id}", lambda: page.go(finding=None), dismiss
                )
            else:
                with controls.bar():
                    forms.button("Dismiss the finding", partial(dismiss, forms.signature(wanted)), _PLACE)


def _card(asked: Asked) -> Markup:
    title = strong(f"Question {preview(asked.question_id, 60)} in {preview(asked.dataset, 60)}")
    gold = caption("Gold answer: ", preview(asked.gold_text, 200))
    return tag(
        "div", "card", tag("p", "", title), tag("div", "prose question", preview(asked.text, 600)), gold
    )


def bulk_form(page: LivePage, report: Report, findings: pd.DataFrame) -> None:
    """Offer to reverse the plainly wrong verdicts among these findings, after a preview."""
    if not (page.may_write and (wrong := acting.wrong_verdicts(report, findings))):
        return
    if not page.get("overrule"):
        offer = link("Preview their correction.", page.urls.here(overrule=1), "stay")
        page.show(
            notice(f"Verdicts that are wrong on their face: {len(wrong):,}. They remove no question. ", offer)
        )
        return
    if not (previewed := acting.reversals(page.db, wrong, page.view.grader)):
        page.show(notice("Each of these verdicts has been reviewed already."))
        return
    what = count(len(previewed), "verdict")

    def overrule() -> str:
        acting.overrule(page.db, previewed, *signature())
        page.go(overrule=None)
        return f"Overruled {what}. The log of changes can undo them together."

    with st.container(border=True):
        close = link("Close.", page.urls.here(overrule=None), "stay")
        page.show(tag("h3", "", f"Overrule {what}"), caption("Nothing has been changed yet. ", close))
        page.show(corrections.reversals_table(page.urls, previewed))
        with st.form("overrule", border=False, enter_to_submit=False), controls.bar():
            signature: forms.Signer = forms.signature("overrule")
            forms.button(f"Overrule {what}", overrule, _PLACE, primary=True)


def undo_form(page: LivePage, log: Log) -> None:
    """For the entry that the address names."""
    if not page.may_write:
        return
    entry = log.by_id.get(page.get("undo") or "")
    if entry is None or log.state(entry) in ("undone", "undo"):
        page.show(notice("The link names a change that no longer stands.", tone="warn"))
        return

    def undo() -> str:
        done = logged.undo(page.db, log, entry, signed(*signature()))
        page.go(undo=None)
        if isinstance(done, Corrected | Renaming):
            return corrections.outcome(done) if isinstance(done, Corrected) else corrections.renaming(done)
        return f"Undid {count(int(done), 'change')}." if done else corrections.ALREADY

    others = len(logged.made_with(log, entry)) - 1 if isinstance(entry, logged.Review) else 0
    together = f"It was made together with {count(others, 'other')}, and all are undone. " * bool(others)
    with st.container(border=True):
        page.show(tag("h3", "", "Undo this change"), tag("p", "", changes.described(log, entry)))
        page.show(
            caption(together, "The log keeps both. ", link("Close.", page.urls.here(undo=None), "stay"))
        )
        with st.form(f"undo-{entry.id}", border=False, enter_to_submit=False), controls.bar():
            signature: forms.Signer = forms.signature("undo")
            forms.button("Undo", undo, _PLACE, primary=True)


def _response_of(page: LivePage, finding: Finding, asked: Asked) -> Response | None:
    at = finding.response_id if asked is finding.question else None
    return (None if at is None else responses(page.db, [at]).get(at)) or first_response(page.db, asked.number)


def _question_controls(
    page: LivePage,
    response: Response,
    form: str,
    close: Callable[[], None],
    dismiss: Callable[[forms.Signer], str] | None = None,
) -> None:
    (number, standing, seen), key = changes_of(page.db, response), f"{form}-gold"

    def finish(done: Corrected) -> str:
        st.session_state[f"{form}-reason"] = ""
        close()
        return corrections.outcome(done)

    def change(*, exclude: bool = False) -> str:
        given = st.session_state[key]
        gold = [line for line in given.splitlines() if line.strip()] if isinstance(given, str) else given
        return finish(
            correct_question(
                page.db, number, None if exclude else gold, explained(*signature()), response.id, seen
            )
        )

    def undo(entry: OnQuestion) -> str:
        return finish(undo_correction(page.db, entry, signed(*signature())))

    with controls.bar():
        if options := options_of(response):
            titles = {
                option_label(n): f"{option_label(n)}. {preview(text, 80)}" for n, text in enumerate(options)
            }
            st.multiselect(
                "Right answers",
                list(titles),
                None,
                titles.__getitem__,
                key,
                width=300,
                placeholder="One or more",
            )
        else:
            st.text_area(
                "Right answers, one a line", key=key, max_chars=forms.LONGEST_NOTE, width=300, height=68
            )
        signature: forms.Signer = forms.signature(form)
    with controls.bar():
        forms.button("Correct the gold answer", change, _PLACE, primary=True)
        forms.button("Leave the question out", partial(change, exclude=True), _PLACE)
        for entry in standing:
            label = "Undo the correction" if isinstance(entry, Correction) else "Undo leaving it out"
            forms.button(label, partial(undo, entry), _PLACE, key=f"{form}-undo-{entry.id}")
        if dismiss:
            forms.button("Dismiss the finding", partial(dismiss, signature), _PLACE)
