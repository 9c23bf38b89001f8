"""What a rule or an elementary checker makes of a reply, and the verdict that follows from it."""

from typing import NamedTuple

from leaderboard.records import RULES, RULES_VERSION, Response, Status, Verdict
from leaderboard.text import preview
from leaderboard.text.reasoning import Span


class Assessment(NamedTuple):
    reason: str
    correct: bool = False
    extracted: str | None = None  # None: the reply gives no answer
    span: Span | None = None
    doubt: str = ""  # why a careful reader might overturn it, as a sentence; empty if it is sure
    needs_ending: bool = False  # it holds only if the reply was not cut off at the end of the span

    def verdict(self, cut_off: bool) -> Verdict:
        status: Status = "scored" if self.extracted is not None else "truncated" if cut_off else "no_answer"
        reason = f"{self.reason} It was cut off." if status == "truncated" else self.reason
        reason = f"{reason} Unsure: {self.doubt[0].lower()}{self.doubt[1:]}" if self.doubt else reason
        return Verdict(
            RULES,
            self.correct,
            status,
            self.extracted,
            reason,
            self.span,
            sure=not self.doubt,
            rules_version=RULES_VERSION,
        )


def quoted(text: str) -> str:
    return f"“{preview(text, 60)}”"


def was_cut_off(response: Response) -> bool:
    return (response.usage or {}).get("finish_reason") == "length"
