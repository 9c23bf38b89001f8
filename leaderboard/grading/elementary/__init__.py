"""The elementary tasks: a generator, and checkers that read free-form replies."""

from leaderboard.grading.elementary.checking import check
from leaderboard.grading.elementary.generating import MAX_NEW_TOKENS, generate

__all__ = ["MAX_NEW_TOKENS", "check", "generate"]
