"""Whether this server may change the database."""

import os

import streamlit as st

from leaderboard.errors import LeaderboardError
from leaderboard.paths import is_loopback

READ_ONLY = (
    "This dashboard is read-only, as it is served beyond this machine. "
    "Start it with --allow-writes to change that."
)


def may_write() -> bool:
    return os.environ.get("LEADERBOARD_ALLOW_WRITES") == "1" or is_loopback(st.get_option("server.address"))


def require_writes() -> None:
    """Call before every write: a browser can press a button that is disabled."""
    if not may_write():
        raise LeaderboardError(READ_ONLY)
