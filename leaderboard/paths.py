"""Where the application's files and the user's files are, and who may change them."""

import os
from ipaddress import ip_address
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

Location = str | os.PathLike[str]

_ROOT = Path(__file__).resolve().parent.parent
APP_DIR = (
    _ROOT if (_ROOT / ".streamlit").is_dir() and (_ROOT / "app.py").is_file() else _ROOT / "leaderboard_app"
)
DATA_DIR = APP_DIR / "data"


def database_path(given: Location | None = None) -> Path:
    chosen = given or os.environ.get("LEADERBOARD_DB") or user_data_path("marksheet") / "results.duckdb"
    return Path(chosen).expanduser().resolve()


def cache_dir() -> Path:
    return user_cache_path("marksheet")


def is_read_only() -> bool:
    """Whether the dashboard refuses every write. A value that is not understood means that it does."""
    return os.environ.get("LEADERBOARD_READ_ONLY", "").strip().lower() not in ("", "0", "false", "no")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
