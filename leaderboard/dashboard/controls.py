"""A page's choices as widgets.

Streamlit's own binding to the address stores labels, and drops an unknown value silently, so it is not used.
"""

from contextlib import nullcontext
from typing import Any

import streamlit as st

from leaderboard.present.layout import Bar, Choice
from leaderboard.present.page import Page
from leaderboard.text import count

_NARROWEST, _WIDEST, _LETTER, _PADDING = 120, 380, 7, 65  # in pixels


def bar() -> Any:
    """A row of controls that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def show_bar(page: Page, choices: Bar) -> None:
    with bar():
        for choice in choices.row:
            # In a row, chosen values would be clipped. The chips under it name them.
            with st.popover(_tally(choice)) if choice.kind == "several" else nullcontext():
                _show(page, choice)
        if choices.menu:
            with st.popover("Filters", icon=":material/tune:"):
                for choice in choices.menu:
                    _show(page, choice)


def _show(page: Page, choice: Choice) -> None:
    key, label, options = f"url-{choice.name}", choice.label, list(choice.options)
    values = {"several": list(choice.values), "switch": bool(choice.values)}
    st.session_state[key] = values.get(choice.kind, choice.value)
    bound: dict[str, Any] = {
        "key": key,
        "help": choice.help,
        "label_visibility": "visible" if choice.labelled else "collapsed",
        "on_change": lambda: page.go(**choice.changes(st.session_state[key])),
    }
    titled: dict[str, Any] = bound | {"format_func": choice.options.__getitem__}
    match choice.kind:
        case "list":
            st.selectbox(label, options, width=_width(choice), **titled)
        case "several":
            st.multiselect(label, options, placeholder=choice.placeholder, width=_WIDEST, **titled)
        case "buttons":
            st.segmented_control(label, options, required=True, size="large", **titled)
        case "switch":
            st.toggle(label, **bound)
        case "search":
            st.text_input(
                label, placeholder=choice.placeholder, width=_width(choice), icon=":material/search:", **bound
            )


def _tally(choice: Choice) -> str:
    return count(len(choice.values), choice.label.lower()) if choice.values else choice.placeholder


def _width(choice: Choice) -> int:
    """Room for its longest option."""
    letters = max(map(len, [choice.label * choice.labelled, choice.placeholder, *choice.options.values()]))
    return min(max(_PADDING + _LETTER * letters, _NARROWEST), _WIDEST)
