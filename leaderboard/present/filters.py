"""The controls of the view, from the filters' declarations, and the board that a page opens on."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace

import pandas as pd

from leaderboard.actions import tags
from leaderboard.actions.scope import scope_of
from leaderboard.actions.selection import whole_scope
from leaderboard.analysis.methods import opening_method
from leaderboard.analysis.scope import Scope, graders_of
from leaderboard.auditing.report import CHECKS, REMOVING
from leaderboard.present import advice, choices
from leaderboard.present.choices import ALL
from leaderboard.present.layout import Bar, Choice
from leaderboard.present.markup import Markup, caption, code, join, link, notice, strong, tag
from leaderboard.present.page import CHOOSING_MODELS, Page, Stop
from leaderboard.present.urls import Urls
from leaderboard.text import natural_order, preview
from leaderboard.view import FILTERS, FORMATS, MIXED, Filter, View

BOARD = FILTERS.keys() - CHOOSING_MODELS  # the filters of a page that shows every model
_DEFINED = "As defined"
COUNTED = "As on the board"  # the grader that stands for each response's verdict in effect
_JOINING = ("leaderboard", "model", "compare", "questions")  # the pages that show joined rows


def benchmark(
    page: Page, usable: Sequence[str] | None = None, needs: str = "", *, prefer: Sequence[str] = ()
) -> Choice:
    """Choose the benchmark. The `usable` ones have what the page `needs`. It opens on one that it would `prefer`."""
    if not (known := page.contents.benchmarks):
        raise Stop(advice.no_results(page.urls))
    usable = known if usable is None else usable
    chosen = choices.select(
        page, "Benchmark", "benchmark", known, page.contents.latest(prefer or usable or known)
    )

    def outdated(new: str) -> list[str]:
        """The page of a model stays on it, where the new benchmark has it too."""
        keeps_model = page.name == "model" and new in prefer
        return [name for name in names_of_benchmark(page) if not (keeps_model and name == "model")]

    chosen = replace(chosen, outdates=outdated)
    if chosen.value not in usable:
        others = [link(name, page.urls.to(page.name, benchmark=name)) for name in usable]
        cure = ["These have it: ", join(others, ", "), "."] if others else ["No benchmark here has it yet."]
        raise Stop(
            Bar([chosen]), notice(f"This page needs {needs}, which ", strong(chosen.value), " lacks. ", cure)
        )
    return chosen


def names_of_benchmark(page: Page) -> list[str]:
    """The parameters of the address that mean nothing in another benchmark."""
    return [name for name in page.query if name not in FILTERS or not FILTERS[name].lasting]


def use(page: Page, names: Collection[str]) -> None:
    """Let only these filters act on the page, and say which others the address has in vain."""
    page.filters, page.own = {"benchmark", *names}, set(CHOOSING_MODELS).difference(names)
    idle = [FILTERS[name] for name in page.address_view.query() if name not in page.filters]
    if titles := [each.title for each in idle if not (each.main or each.name in CHOOSING_MODELS)]:
        page.notices.append(caption("Not applied here: ", join(titles, " · ")))


def bar(page: Page, chosen: Choice, names: Collection[str] = BOARD, *, opens: bool = True) -> Bar:
    """The `chosen` benchmark, and a control for each of the filters that act on the page.

    Names that the benchmark lacks are taken out of the address. If the page `opens` on a board, the address
    gets that board's format and method; otherwise it shows them all until the user chooses.
    """
    use(page, names)
    options = _options(page, chosen.value)
    for name in [name for name in options if name not in page.own]:
        choices.known(page, name.capitalize(), name, options[name])
    if page.view.kept and not page.contents.is_converted(chosen.value):
        page.set(kept=None)
        said = " has not been run, so all questions count."
        page.notices.append(notice(code("leaderboard convert"), said, tone="warn"))
    made = _format_and_method(page, options["format"], opens) | {"benchmark": chosen}
    for name, declared in FILTERS.items():
        if name in names and name not in made and _is_offered(page, declared, options):
            made[name] = control(page, declared, options.get(name, ()))
    ordered = [made[name] for name in FILTERS if name in made]
    row = [replace(each, labelled=False) for each in ordered if FILTERS[each.name].main]
    return Bar(row, [each for each in ordered if not FILTERS[each.name].main])


def control(page: Page, declared: Filter, options: Collection[str] = ()) -> Choice:
    """A filter's control. `options` are the values that the data has for it."""
    name, title, help = declared.name, declared.title, declared.help
    if declared.off:
        return choices.buttons(page, title, name, {ALL: _DEFINED, "0": "Left out", "1": "Wrong"}, help)
    if declared.kind == "switch":
        return choices.switch(page, title, name, help)
    if declared.kind == "several":
        return choices.several(page, title, name, declared.choices or options, help)
    if declared.choices:
        return choices.buttons(page, title, name, {ALL: _DEFINED, **declared.choices}, help)
    unset = COUNTED if name == "grader" else "Any"
    return choices.select(
        page, title, name, {ALL: unset} | {each: each for each in options if each}, help=help
    )


def chips(urls: Urls, bar: Bar) -> Markup | None:
    """A link that removes it, for each value in effect that the row of controls does not show in full."""
    if urls.on_site:
        return None
    made = [
        link(
            [said, " ✕"],
            urls.here(**{choice.name: [each for each in choice.values if each != value]}),
            "chip stay",
        )
        for choice in (*(each for each in bar.row if each.kind in ("several", "search")), *bar.menu)
        for value, said in _in_effect(choice).items()
    ]
    return tag("div", "pills", made) if made else None


def words(bar: Bar) -> list[str]:
    """A phrase for each of the bar's filters that is in effect."""
    of_view = {choice.name: list(choice.values) for choice in (*bar.row, *bar.menu) if choice.name in FILTERS}
    own = [
        choice
        for choice in (*(each for each in bar.row if each.kind == "search"), *bar.menu)
        if choice.name not in FILTERS
    ]
    return [
        *View.from_query(of_view).words(),
        *(said for choice in own for said in _in_effect(choice).values()),
    ]


def _in_effect(choice: Choice) -> dict[str, str]:
    """Its values that narrow or change something, each in words."""
    unset = next(iter(choice.options)) if choice.kind in ("list", "buttons") else ALL
    return {
        value: choice.label
        if choice.kind == "switch"
        else f"{choice.label}: {preview(choice.options.get(value, value), 60)}"
        for value in choice.values
        if value != unset
    }


def scope(page: Page) -> Scope:
    """Resolve the view, once `bar` has settled it."""
    with page.waiting("Auditing…") if page.view.unflagged else nullcontext():
        found = scope_of(page.db, page.view, joined=page.name in _JOINING)
    if found.view.shared:
        page.notices.append(advice.shared(found))
    return found


def opening_view(view: View, rows: pd.DataFrame) -> View:
    """The view with a format and a method where it names none, or a method that its format lacks.

    A board opens on the open format and the commonest method, unless that would split one of its joined `rows`.
    """
    formats = set(rows.format)
    if view.format is None and MIXED not in formats:
        view = replace(view, format="open" if "open" in formats else "mcq")
    return _with_method(view, rows)


def board_rows(page: Page) -> pd.DataFrame:
    """The rows of the benchmark's scores that the page may show."""
    view = View(page.view.benchmark, grader=page.view.grader, unscored=page.view.unscored)
    return page.contents.among(whole_scope(page.db, view, joined=page.name in _JOINING).scores.runs)


def _with_method(view: View, rows: pd.DataFrame) -> View:
    methods = set(rows.method[rows.format == view.format] if view.format else rows.method)
    if view.methods is None or (view.methods and methods.isdisjoint(view.methods)):
        return replace(view, methods=[method] if (method := opening_method(rows, view.format)) else [])
    return view


def _format_and_method(page: Page, formats: Collection[str], opens: bool) -> dict[str, Choice]:
    """Their defaults and options depend on each other."""
    rows, made = board_rows(page), {}
    if opens:
        view = (opening_view if "format" in page.filters else _with_method)(page.view, rows)
        page.set(**{name: values for name, values in view.query().items() if name in ("format", "method")})
    if "format" in page.filters:
        has_both = len(formats) > 1 and (not opens or MIXED in set(rows.format))
        titles = {ALL: "Both"} if has_both else {}
        titles |= {name: FORMATS[name] for name in ("open", "mcq") if name in formats}
        made["format"] = choices.buttons(page, "Format", "format", titles, FILTERS["format"].help)
    if "method" in page.filters:
        runs, format, chosen = page.contents.runs_of(page.view.benchmark), page.view.format, page.view.methods
        methods = sorted(
            {*(runs.method[runs.format == format] if format else runs.method)}, key=natural_order
        )
        if chosen and set(chosen).isdisjoint(methods):  # only the other format has it
            page.set(method=(chosen := None))
        title, titles = FILTERS["method"].title, {method: method for method in methods}
        if chosen and len(chosen) > 1:
            made["method"] = choices.several(page, title, "method", dict.fromkeys([*titles, *chosen]).keys())
        else:
            if len(methods) > 1:
                titles[ALL] = "All methods"
            elif not chosen:
                titles = {ALL: "All methods"}
            made["method"] = choices.select(page, title, "method", titles, ALL)
    return made


def _options(page: Page, benchmark: str) -> dict[str, Collection[str]]:
    """The values that each filter can have here."""
    runs = page.contents.runs_of(benchmark)
    found: dict[str, Collection[str]] = {name: each.choices for name, each in FILTERS.items() if each.choices}
    found |= {column: sorted(set(runs[column])) for column in ("format", "method", "model", "label")}
    return found | {
        "dataset": sorted(page.contents.datasets(benchmark), key=natural_order),
        "grader": graders_of(runs),
        "tag": _tags(page, benchmark),
        "flagged_by": {name: CHECKS[name].title for name in REMOVING},
    }


def _is_offered(page: Page, declared: Filter, options: Mapping[str, Collection[str]]) -> bool:
    """A filter has a control while it is in effect, or if it could change something."""
    if declared.name in page.view.query():
        return True
    if declared.name == "kept":
        return page.contents.is_converted(str(page.view.benchmark))
    if declared.name == "flagged_by":
        return page.view.unflagged
    fewest = 1 if declared.name == "tag" else 2  # some questions lack a tag, so one value is a choice
    return declared.kind == "switch" or len(options[declared.name]) >= fewest


def _tags(page: Page, benchmark: str) -> list[str]:
    """A link may name one that is not offered, such as a range of lengths."""
    offered = [f"{name}={value}" for name, values in page.tags(benchmark).items() for value in values]
    others = [text for text in page.address_view.tags or () if text not in offered]
    return [*offered, *(text for text in others if tags.is_valid(page.db, benchmark, text))]
