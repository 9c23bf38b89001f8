"""Widgets whose value lives in the address, under the name given.

Streamlit's own binding stores labels, and drops an unknown value silently. These store the values themselves, and
say when a link names something that is gone. Labels and help are Markdown, so never put users' text in them.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from leaderboard.dashboard.page import Page
from leaderboard.present import advice

ALL = ""
Keeps = Sequence[str] | Callable[[str], Sequence[str]]  # parameters, which may depend on the new value


def bar() -> Any:
    """A row of controls that wraps on a narrow screen."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def known(page: Page, label: str, name: str, options: Collection[str]) -> list[str]:
    """The parameter's values that are among the options. The page says which others it ignores."""
    asked = list(dict.fromkeys(page.query.get(name, ())))
    if unknown := [value for value in asked if value and value not in options]:
        page.ignored[name] = asked
        page.set(**{name: [value for value in asked if value not in unknown]})
    found = [value for value in asked if value in options]
    for value in unknown:
        page.say(advice.gone(label, value, advice.did_you_mean(page.urls, name, value, options, found)))
    return found


def select(
    page: Page,
    label: str,
    name: str,
    options: Iterable[str] | Mapping[str, str],
    default: str | None = None,
    *,
    resets: Sequence[str] = (),
    keeps: Keeps | None = None,
    width: Any = 190,
    help: str | None = None,
) -> str:
    """One of the options, which may map to their titles.

    A change clears the parameters in `resets`; or, given `keeps`, all but those.
    """
    titles = options if isinstance(options, Mapping) else {option: option for option in options}
    if value := _one(page, label, name, titles, default):
        page.set(**{name: value})  # a default depends on the data, so the address keeps it
    bound = _bound(page, name, value, resets, keeps)
    st.selectbox(label, list(titles), format_func=titles.__getitem__, width=width, help=help, **bound)
    return value


def choice(page: Page, label: str, name: str, titles: Mapping[str, str], help: str | None = None) -> str:
    """A few options side by side. Their titles are Markdown: for the app's own words only."""
    value = _one(page, label, name, titles, None)
    bound: dict[str, Any] = _bound(page, name, value) | {"format_func": titles.__getitem__}
    st.segmented_control(label, list(titles), required=True, size="large", help=help, **bound)
    return value


def multiselect(page: Page, label: str, name: str, options: Iterable[str], *, width: Any = 185) -> list[str]:
    """Empty means all."""
    chosen = known(page, label, name, options := list(options))
    st.multiselect(label, options, placeholder="All", width=width, **_bound(page, name, chosen))
    return chosen


def toggle(page: Page, label: str, name: str, *, help: str | None = None, disabled: bool = False) -> None:
    st.toggle(label, help=help, disabled=disabled, **_bound(page, name, page.get(name) == "1"))


def search(
    page: Page, label: str, name: str, *, placeholder: str = "", width: Any = 200, help: str | None = None
) -> str:
    value = page.get(name) or ""
    bound = _bound(page, name, value)
    st.text_input(label, placeholder=placeholder, width=width, help=help, icon=":material/search:", **bound)
    return value


def _one(page: Page, label: str, name: str, options: Collection[str], default: str | None) -> str:
    fallback = default if default is not None and default in options else next(iter(options))
    return [fallback, *known(page, label, name, options)][-1]


def _bound(
    page: Page, name: str, value: object, resets: Sequence[str] = (), keeps: Keeps | None = None
) -> dict[str, Any]:
    def changed() -> None:
        new = st.session_state[key]
        kept = keeps(new) if callable(keeps) else keeps
        stale = resets if kept is None else [other for other in page.query if other not in kept]
        page.go(**dict.fromkeys(stale) | {name: ("1" if new else None) if isinstance(new, bool) else new})

    st.session_state[key := f"url-{name}"] = value
    return {"key": key, "on_change": changed}
