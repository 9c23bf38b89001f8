"""What differs in how runs were asked and scored, in sentences. `quote` is how a user's text is written."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from os.path import commonprefix

import pandas as pd

from leaderboard.actions.differences import ChangedPrompts, Differences
from leaderboard.actions.without_text import may_show
from leaderboard.analysis.protocols import Unusual, in_brief, limited, unusual
from leaderboard.analysis.scope import Scope
from leaderboard.errors import listed
from leaderboard.present import runs
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import Markup, Part, badge, bullets, notice, strong
from leaderboard.present.withholding import public_settings
from leaderboard.text import count, preview

_MOST_NAMED = 4
_MOST_SETTINGS = 20
_CONTEXT, _EXCERPT = 30, 140  # characters of a prompt: before its first change, and in all


def _quoted(text: str) -> str:
    return f"“{text}”"


def sentences(
    found: Differences,
    names: Sequence[str],
    quote: Callable[[str], str] | None = None,
    *,
    with_text: bool = True,
) -> list[str]:
    """One for each difference between two runs. Without text, a prompt is only said to differ."""
    plain = quote or str
    a, b, said = plain(names[0]), plain(names[1]), []
    for (setting, *values), datasets in list(found.settings.items())[:_MOST_SETTINGS]:
        ours, theirs = (_value(setting, value, plain, with_text) for value in values)
        where = f" on {listed(list(map(plain, datasets)), _MOST_NAMED)}" * bool(datasets)
        said.append(f"{plain(_title(setting))}{where}: {ours} for {a}, and {theirs} for {b}.")
    if (more := len(found.settings) - len(said)) > 0:
        said.append(f"{count(more, 'more setting')} of single datasets differ.")
    if changed := found.prompts:
        amount = "All" if 1 < changed.changed == changed.compared else f"{changed.changed:,} of"
        said.append(
            f"{amount} {count(changed.compared, 'prompt')} {'differs' if changed.changed == 1 else 'differ'}."
        )
        if with_text:
            ours, theirs = map(quote or _quoted, _excerpts(changed))
            said[-1] += f" On question {plain(changed.question_id)}, {a} was given {ours}, and {b} {theirs}."
    if found.without_prompts is not None:
        said.append(f"The prompts of {(a, b)[found.without_prompts]} are not recorded.")
    return said


def between(found: Differences, names: Sequence[str], *, with_text: bool = True) -> Markup | None:
    if not (said := sentences(found, names, with_text=with_text)):
        return None
    return notice(strong(title(found)), bullets(said), tone="warn" if found.are_known else "plain")


def title(found: Differences) -> str:
    return f"These runs {'were not' if found.are_known else 'may not have been'} asked and scored alike:"


def flagged(scope: Scope) -> list[Unusual]:
    """What a board's rows are marked for. Where rows are joined, their shots have a mark of their own."""
    return [each for each in unusual(scope) if not (each.setting == "shots" and scope.runs.parts.any())]


def mark(found: Sequence[Unusual], run_id: int) -> Part:
    """The badge of a row whose protocol is not the others'."""
    if not (own := [each for each in found if run_id in each.run_ids]):
        return None
    settings = ", ".join(dict.fromkeys(_title(each.setting).lower() for each in own))
    return badge(f"other {settings}", "warn", public_settings(in_brief(own, run_id)))


def notes(scope: Scope, board: pd.DataFrame) -> Blocks:
    """Where the board's runs were not asked and scored alike, or were asked only part of a dataset."""
    names = dict(zip(board.run_id, runs.labels(board, board), strict=True))
    yield from (
        Note(said, matters=True) for said in (*_lacking(scope, names), *_unlike(flagged(scope), names))
    )
    for (asked, available), by_dataset in limited(scope).items():
        who = listed(
            list(dict.fromkeys(names[run_id] for ids in by_dataset.values() for run_id in ids)), _MOST_NAMED
        )
        where = listed(list(by_dataset), _MOST_NAMED)
        yield Note(
            f"A limit was set for {who}: {asked:,} of {available:,} questions were asked in {where}.",
            matters=True,
        )


def _lacking(scope: Scope, names: Mapping[int, str]) -> Iterator[str]:
    who: defaultdict[str, dict[str, None]] = defaultdict(dict)
    shown = set(scope.datasets_asked(scope.rows()))
    for run_id, lacks in scope.runs.loc[scope.rows(), ["run_id", "lacks"]].to_numpy():
        for dataset in sorted(shown.intersection(lacks)):
            who[f"{lacks[dataset]}, the metric of {dataset}"][names[run_id]] = None
    for metric, own in list(who.items())[:_MOST_NAMED]:
        yield f"Listed apart, for having no scores by {metric}: {listed(list(own), _MOST_NAMED)}."


def _unlike(found: Sequence[Unusual], names: Mapping[int, str]) -> Iterator[str]:
    by_place: defaultdict[tuple[str, str], list[Unusual]] = defaultdict(list)
    for each in found:
        by_place[each.setting, listed(each.datasets, _MOST_NAMED)].append(each)
    for (setting, where), odd in list(by_place.items())[:_MOST_NAMED]:
        values = [
            f"{_value(setting, each.value)} for {listed([names[run_id] for run_id in each.run_ids], _MOST_NAMED)}"
            for each in odd
        ]
        values += [f"{_value(setting, odd[0].usual)} for the others"] if odd[0].usual else []
        yield f"The runs differ in their {_title(setting).lower()} on {where}: {listed(values, _MOST_NAMED)}."


def _title(setting: str) -> str:
    """Our own names are words. A tool's setting keeps its spelling."""
    return (
        "Task version"
        if setting == "task_version"
        else setting.capitalize()
        if setting.isalpha()
        else setting
    )


def _value(setting: str, value: str | None, quote: Callable[[str], str] = str, with_text: bool = True) -> str:
    if value is None:
        return "not recorded"
    if not with_text and not may_show(setting, value):
        return "a text"
    return quote(preview(public_settings({setting: value})[setting], 80))


def _excerpts(changed: ChangedPrompts) -> list[str]:
    """Both prompts from just before their first difference. Line breaks are written out, as they may be it."""
    start = max(0, len(commonprefix(changed.texts)) - _CONTEXT)  # noqa: RUF071
    return [
        "…" * bool(start)
        + text[start : start + _EXCERPT].replace("\n", "\\n")
        + "…" * (len(text) > start + _EXCERPT)
        for text in changed.texts
    ]
