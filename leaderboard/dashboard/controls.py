"""Widgets whose value lives in the URL, under the name given.

Streamlit's own binding stores labels, and drops an unknown value silently. These store the values themselves, and
say when a link names something that is gone. Labels and help are Markdown, so never put users' text in them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from leaderboard.dashboard import links
from leaderboard.dashboard.markup import notice
from leaderboard.text import preview


def select(
    label: str,
    name: str,
    options: Iterable[str],
    default: str | None = None,
    *,
    titles: Mapping[str, str] | None = None,
    resets: Sequence[str] = (),
    width: Any = 190,
    help: str | None = None,
) -> str:
    """One of the options, which must not be empty. `resets` names the parameters that a change makes stale."""
    options = list(options)
    value = _one(label, name, options, default)
    st.selectbox(
        label,
        options,
        format_func=lambda option: (titles or {}).get(option, option),
        width=width,
        help=help,
        **_bound(name, value, resets),
    )
    return value


def choice(
    label: str,
    name: str,
    titles: Mapping[str, str],
    default: str | None = None,
    *,
    resets: Sequence[str] = (),
    help: str | None = None,
    hide_label: bool = False,
) -> str:
    """A few options side by side. Their titles are Markdown: for the app's own words only."""
    value = _one(label, name, list(titles), default)
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        size="large",
        help=help,
        label_visibility="collapsed" if hide_label else "visible",
        **_bound(name, value, resets),
    )
    return value


def multiselect(
    label: str, name: str, options: Iterable[str], *, width: Any = 185, help: str | None = None
) -> list[str]:
    """Empty means all."""
    options, asked = list(options), list(dict.fromkeys(st.query_params.get_all(name)))
    for value in asked:
        if value not in options:
            gone(label, value)
    chosen = [value for value in asked if value in options]
    st.multiselect(label, options, placeholder="All", width=width, help=help, **_bound(name, chosen))
    return chosen


def toggle(label: str, name: str, *, help: str | None = None, disabled: bool = False) -> bool:
    value = st.query_params.get(name) == "1" and not disabled
    st.toggle(label, help=help, disabled=disabled, **_bound(name, value, (), lambda on: "1" if on else None))
    return value


def search(label: str, name: str, *, placeholder: str = "", width: Any = 200, help: str | None = None) -> str:
    value = st.query_params.get(name, "")
    bound = _bound(name, value, (), lambda text: text or None)
    st.text_input(label, placeholder=placeholder, width=width, help=help, icon=":material/search:", **bound)
    return value


def whole_number(name: str, default: int = 0) -> int:
    """A parameter that has no widget."""
    text = st.query_params.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else default


def go(**changes: Any) -> None:
    """Change the URL from a callback. Tables return to their first page."""
    kept = {name: values for name, values in links.current().items() if not name.endswith("_page")}
    st.query_params.from_dict(links.changed(kept, changes))


def gone(label: str, value: str) -> None:
    message = f"The link asks for “{preview(value, 80)}” under {label}, which is not here, so it is ignored."
    with st.container(width=10_000):  # a line of its own, even within a row of filters
        notice(message, tone="warn")


def _one(label: str, name: str, options: list[str], default: str | None) -> str:
    asked = st.query_params.get(name)
    if asked is not None and asked in options:
        return asked
    if asked:
        gone(label, asked)
    return default if default is not None and default in options else options[0]


def _bound(
    name: str,
    value: object,
    resets: Sequence[str] = (),
    written: Callable[[Any], object] = lambda value: value,
) -> dict[str, Any]:
    key = f"url-{name}"
    st.session_state[key] = value
    return {
        "key": key,
        "on_change": lambda: go(**dict.fromkeys(resets) | {name: written(st.session_state[key])}),
    }
