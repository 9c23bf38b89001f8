"""The forms that correct a question, dismiss a finding and overrule verdicts in bulk."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from leaderboard.actions.audit import acting
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.correct import correct_question
from leaderboard.actions.correct.changes import Changes, correction_of, first_response
from leaderboard.actions.correct.golds import options_of
from leaderboard.auditing.dismissing import key_of
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.report import CHECKS, Report
from leaderboard.dashboard import controls, forms
from leaderboard.dashboard.page import LivePage
from leaderboard.errors import LeaderboardError
from leaderboard.present import corrections
from leaderboard.present.markup import caption, heading, link, notice, tag
from leaderboard.present.phrases import moment
from leaderboard.records import Response
from leaderboard.text import count, preview
from leaderboard.text.options import option_label

_PLACE = "correcting"  # where these forms' outcomes are said
_SCOPE = "This applies to every run and to later imports. The original is kept, and it can be undone."


def question_form(page: LivePage, response: Response) -> None:
    forms.say_outcome(page, _PLACE)
    if not page.may_write:
        return
    is_corrected = correction_of(page.db, response.id or 0)[1] is not None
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

    def dismiss(signature: forms.Signer) -> str:
        acting.dismiss(page.db, report.benchmark, check, finding, *signature())
        page.go(finding=None)
        return f"Dismissed, so it flags nothing: {finding.detail}"

    with st.container(border=True):
        asked = finding.question
        about = (
            f": question {preview(asked.question_id, 60)} in {preview(asked.dataset, 60)}" if asked else ""
        )
        page.show(tag("h3", "", CHECKS[check].title, about))
        page.show(tag("div", "prose question", preview(asked.text, 600)) if asked else None)
        page.show(tag("p", "", finding.detail, " ", link("Close.", page.urls.here(finding=None), "stay")))
        page.show(caption(_SCOPE))
        with st.form(f"finding-{wanted}", border=False, enter_to_submit=False):
            if response := _response_of(page, finding):
                _question_controls(page, response, wanted, lambda: page.go(finding=None), dismiss)
            else:
                with controls.bar():
                    forms.button("Dismiss the finding", partial(dismiss, forms.signature(wanted)), _PLACE)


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
        return f"Overruled {what}. The list of changes can undo them together."

    with st.container(border=True):
        close = link("Close.", page.urls.here(overrule=None), "stay")
        page.show(tag("h3", "", f"Overrule {what}"), caption("Nothing has been changed yet. ", close))
        page.show(corrections.reversals_table(page.urls, previewed))
        with st.form("overrule", border=False, enter_to_submit=False), controls.bar():
            signature: forms.Signer = forms.signature("overrule")
            forms.button(f"Overrule {what}", overrule, _PLACE, primary=True)


def undo_form(page: LivePage, found: Changes) -> None:
    benchmark = str(page.view.benchmark)
    undoable: dict[str, Callable[[str], str]] = {}
    blind = found.overrides["sample"].notna()
    for each_time, together in found.overrides[~blind].groupby("time"):
        time, author, size = str(each_time), together.author.iloc[0], len(together)
        if "." in time:  # only overrides in bulk are timed to the microsecond
            title = f"{count(size, 'override')} by {author} on {moment(time)}"
            undoable[f"{len(undoable) + 1}. {title}"] = partial(_undo_overruling, page, benchmark, time)
    for each in found.dismissals:
        title = f"The dismissal of {each.question_id or 'a run'}: {preview(each.detail, 80)}"
        undoable[f"{len(undoable) + 1}. {title}"] = partial(_restore, page, benchmark, each.finding)
    if not (undoable and page.may_write):
        return

    def undo() -> str:
        if (chosen := st.session_state["undo-what"]) not in undoable:
            raise LeaderboardError("choose the change to undo")
        return undoable[chosen](signature()[0])

    page.show(heading("Undo a dismissal, or overrides made in bulk"))
    with st.form("undo", border=False, enter_to_submit=False), controls.bar():
        st.selectbox("Change", list(undoable), None, key="undo-what")
        signature: forms.Signer = forms.signature("undo", why=False)
        forms.button("Undo", undo, _PLACE)


def _undo_overruling(page: LivePage, benchmark: str, time: str, author: str) -> str:
    return f"Undid {count(acting.undo_overruling(page.db, benchmark, time, author), 'override')}."


def _restore(page: LivePage, benchmark: str, key: str, author: str) -> str:
    acting.restore(page.db, benchmark, key, author)
    return "The finding is no longer dismissed."


def _response_of(page: LivePage, finding: Finding) -> Response | None:
    if finding.question is None:
        return None
    shown = responses(page.db, [finding.response_id]) if finding.response_id is not None else {}
    return shown.get(finding.response_id) or first_response(page.db, finding.number)


def _question_controls(
    page: LivePage,
    response: Response,
    form: str,
    close: Callable[[], None],
    dismiss: Callable[[forms.Signer], str] | None = None,
) -> None:
    number, standing = correction_of(page.db, response.id or 0)
    key = f"{form}-gold"

    def change(*, exclude: bool = False, undo: bool = False) -> str:
        gold = None if exclude or undo else st.session_state[key] or ""
        author, reason = signature()
        done = correct_question(page.db, number, gold, exclude, undo, author, reason, response.id)
        st.session_state[f"{form}-reason"] = ""
        close()
        return corrections.outcome(done)

    with controls.bar():
        if options := options_of(response):
            titles = {
                option_label(n): f"{option_label(n)}. {preview(text, 80)}" for n, text in enumerate(options)
            }
            st.selectbox("Right answer", list(titles), None, titles.__getitem__, key, width=260)
        else:
            st.text_input("Right answer", key=key, max_chars=forms.LONGEST_NOTE, width=260)
        signature: forms.Signer = forms.signature(form)
    with controls.bar():
        forms.button("Correct the gold answer", change, _PLACE, primary=True)
        forms.button("Leave the question out", partial(change, exclude=True), _PLACE)
        if standing:
            forms.button("Undo the correction", partial(change, undo=True), _PLACE)
        if dismiss:
            forms.button("Dismiss the finding", partial(dismiss, signature), _PLACE)
