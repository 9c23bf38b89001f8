"""A page's controls. Each reads its value from the address, and says when that names something that is gone."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from leaderboard.present import advice
from leaderboard.present.layout import Choice
from leaderboard.present.page import Page

ALL = ""
Options = Iterable[str] | Mapping[str, str]  # values, which may map to their titles


def known(page: Page, label: str, name: str, options: Collection[str]) -> list[str]:
    """The parameter's values that are among the options. The page says which others it ignores."""
    asked = list(dict.fromkeys(page.query.get(name, ())))
    if unknown := [value for value in asked if value and value not in options]:
        page.ignored[name] = asked
        page.set(**{name: [value for value in asked if value not in unknown]})
    found = [value for value in asked if value in options]
    for value in unknown:
        page.notices.append(
            advice.gone(label, value, advice.did_you_mean(page.urls, name, value, options, found))
        )
    return found


def select(
    page: Page,
    label: str,
    name: str,
    options: Options,
    default: str | None = None,
    *,
    resets: Sequence[str] = (),
    help: str | None = None,
) -> Choice:
    """One option from a list. A change clears the parameters in `resets`."""
    titles = _titles(options)
    if value := _one(page, label, name, titles, default):
        page.set(**{name: value})  # a default depends on the data, so the address keeps it
    return Choice("list", label, name, [value], titles, help, outdates=lambda new: resets)


def buttons(page: Page, label: str, name: str, titles: Mapping[str, str], help: str | None = None) -> Choice:
    """One of a few options, side by side."""
    return Choice("buttons", label, name, [_one(page, label, name, titles, None)], titles, help)


def several(page: Page, label: str, name: str, options: Options, help: str | None = None) -> Choice:
    """Any number of options. None means all."""
    titles = _titles(options)
    return Choice(
        "several", label, name, known(page, label, name, titles), titles, help, f"All {label.lower()}s"
    )


def switch(page: Page, label: str, name: str, help: str | None = None) -> Choice:
    return Choice("switch", label, name, ["1"] * (page.get(name) == "1"), help=help)


def search(page: Page, label: str, name: str, placeholder: str = "", help: str | None = None) -> Choice:
    return Choice(
        "search",
        label,
        name,
        [page.get(name) or ""],
        help=help,
        placeholder=placeholder or label,
        labelled=False,
    )


def _titles(options: Options) -> Mapping[str, str]:
    return options if isinstance(options, Mapping) else {option: option for option in options}


def _one(page: Page, label: str, name: str, options: Collection[str], default: str | None) -> str:
    fallback = default if default is not None and default in options else next(iter(options))
    return [fallback, *known(page, label, name, options)][-1]
