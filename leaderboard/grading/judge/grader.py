"""A language model as a grader."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from leaderboard.errors import option, spelled
from leaderboard.grading.assessment import was_cut_off
from leaderboard.grading.judge.prompts import BUILT_IN, Template
from leaderboard.grading.judge.ratings import read_rating
from leaderboard.grading.judge.replies import is_echo, read_verdict
from leaderboard.grading.rules.classes import ClassLabels
from leaderboard.grading.rules.grader import (
    accepted_answers,
    answer_given,
    grade_by_rules,
    ungradable,
    without_gold,
    without_reply,
)
from leaderboard.models.backend import Reply
from leaderboard.records import Response, Verdict
from leaderboard.text import preview, storable
from leaderboard.text.options import required_options
from leaderboard.text.reasoning import without_reasoning

PREFIX, ONLY_UNSURE = "judge:", "+unsure"  # of a grader's name


@dataclass(frozen=True)
class Judge:
    """Turns a response into a prompt, and the reply into a verdict. It calls no model itself."""

    grader: str
    model: str
    template: Template = BUILT_IN["full"]
    only_unsure: bool = False  # it takes the rules' verdict wherever they are sure

    @property
    def _scale(self) -> str | None:
        return self.template.scale and str(self.template.scale)

    def without_asking(self, response: Response, classes: ClassLabels | None = None) -> Verdict | None:
        """The verdict where there is nothing to judge."""
        verdict = self._evident(response, classes)
        return verdict and replace(verdict, scale=self._scale)

    def _evident(self, response: Response, classes: ClassLabels | None) -> Verdict | None:
        if self.only_unsure:
            by_rules = grade_by_rules(response, classes)
            if by_rules.sure is not False:
                return replace(by_rules, grader=self.grader, reason=f"By the rules: {by_rules.reason}")
        if self.template.reads_transcript and response.transcript:  # even one that ended in an error
            return without_gold(response, self.grader) if self.template.needs_gold else None
        if verdict := (ungradable if self.template.needs_gold else without_reply)(response, self.grader):
            return verdict
        if without_reasoning(response.response or "").strip():
            return None
        if was_cut_off(response):
            return Verdict(
                self.grader, False, "truncated", reason="The reply was cut off before it gave an answer."
            )
        return Verdict(self.grader, False, "no_answer", reason="The reply gives no answer to judge.")

    def prompt(self, response: Response) -> str:
        return storable(self.template.render(response))

    def verdict(self, response: Response, prompt: str, reply: Reply) -> Verdict:
        score, reason = self._read(response, reply)
        chosen = None
        if response.run.format == "mcq" and response.choices and not required_options(response):
            # Which option it was is not the judge's business, but reports on options need it.
            chosen = answer_given(response)
        return Verdict.scoring(
            self.grader,
            score,
            scale=self._scale,
            extracted=chosen,
            reason=reason,
            judge_model=self.model,
            prompt=prompt,
            reply=reply.text,
            time=datetime.now(UTC).isoformat(timespec="seconds"),
        )

    def _score(self, reply: str, graded: str) -> tuple[float | None, str]:
        if self.template.scale:
            return read_rating(reply, self.template.scale, graded)
        return read_verdict(reply, graded, yes_or_no=self.template.yes_or_no)

    def _read(self, response: Response, reply: Reply) -> tuple[float | None, str]:
        if reply.text is None:
            return None, f"The call to the judge failed: {preview(str(reply.usage.get('error')), 200)}"
        graded = self.template.graded(response)
        score, reason = self._score(reply.text, graded)
        if score is None and reply.usage.get("finish_reason") == "length":
            return None, spelled(f"The judge was cut off before its verdict: raise {option('max_tokens')}.")
        if (
            score
            and is_echo(reply.text, graded)
            and not any(is_echo(graded, a) for a in accepted_answers(response))
        ):
            return None, "The judge's reply only repeats the graded text."
        return score, reason
