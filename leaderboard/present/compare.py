"""The Compare page: two runs, paired; and what each prompting method is worth."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from leaderboard.actions.browsing.listing import Listing
from leaderboard.actions.differences import Differences, differences_between
from leaderboard.actions.trials import trial_rates
from leaderboard.analysis import paired
from leaderboard.analysis.methods import method_grid
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.power import reach
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import LEFT_OUT
from leaderboard.analysis.statistics import ALPHA
from leaderboard.present import advice, agents, caveats, charts, protocols, runs, trials, usage
from leaderboard.present.charts import BLUE, GREY, ORANGE
from leaderboard.present.layout import Beside, Block, Blocks, Note, rows_beside
from leaderboard.present.markup import (
    Part,
    caption,
    heading,
    headline,
    join,
    link,
    offer,
    on_screen,
    tag,
    tile,
    tiles,
)
from leaderboard.present.phrases import comparison
from leaderboard.present.questions.listing import answer_column, question_column, question_table, tally
from leaderboard.present.spreadsheets import with_own_scale
from leaderboard.present.tables import Column, Row, Table, interval_column, rows_of
from leaderboard.present.units import Units, scale_note
from leaderboard.present.urls import Urls
from leaderboard.text import count
from leaderboard.view import FORMATS, run_name

UNCORRECTED = join(
    [
        "A minus B. ",
        on_screen("Grey: the interval includes zero. "),
        "Among many rows, one can stand out by chance; the intervals do not allow for that.",
    ]
)
_LEAST_SCALE = 15  # points: the smallest difference that gets the deepest shade


def pair(urls: Urls, listing: Listing) -> Blocks:
    """Two runs compared, and the questions on which each did better."""
    scope, (first, second) = listing.scope, listing.focus
    if not (
        yield from answer(
            urls, scope, (first, second), differences_between(listing.db, scope, (first, second))
        )
    ):
        return
    yield from agents.endings(urls, scope, listing.trials)
    yield from trials.pass_rates(scope, trial_rates(listing.db, scope, listing.focus))
    both = scope.scores.runs.loc[[first, second]]
    names = dict(zip("AB", runs.labels(both, both), strict=True))
    by_a = replace(listing, wanted=QuestionFilter("right"))
    yield from _won(urls, by_a, names, "A", "B")
    yield from _won(urls, replace(by_a, focus=(second, first)), names, "B", "A")


def answer(
    urls: Urls, scope: Scope, pair: Pair, differing: Differences, *, with_text: bool = True
) -> Generator[Block, None, bool]:
    """How they were asked, whether their difference is noise, and its figures. Returns whether they compare."""
    both = scope.scores.runs.loc[list(pair)]
    names = runs.labels(both, both)
    for row, name in zip(pair, names, strict=True):
        if unseen := advice.ungraded(urls, scope, both.loc[[row]], name):
            yield unseen
            return False
    yield protocols.between(differing, names, with_text=with_text)
    result = paired.overall(scope, [pair]).iloc[0]
    price = usage.price_of_lead(paired.usage(scope, pair), result.difference)
    yield headline(comparison(result, names[0], names[1], price))
    yield _left_out(urls, result, both, names, scope.scores.unscored)
    if result.pairs and result.p_value > ALPHA and (within_reach := reach(scope, pair)):
        yield Note(caveats.too_few(result, within_reach), matters=True)
    yield from figures(urls, scope, pair, result)
    return bool(result.pairs)


def figures(urls: Urls, scope: Scope, pair: Pair, result: pd.Series) -> Blocks:
    """The two scores, what a response of each takes, and their difference by dataset."""
    if not result.pairs:
        return
    both = scope.scores.runs.loc[list(pair)]
    (a, b), names = rows_of(both), runs.labels(both, both)
    href, units = urls.questions(a, b), Units.of(result)
    difference = units.apart.number(result.difference, sign=True)
    wins, losses = (
        f"better on {count(int(n), 'question') if n else 'none'}" for n in (result.wins, result.losses)
    )
    yield tiles(
        tile(f"A: {names[0]}", units.score(result.accuracy_a), wins, href),
        tile(f"B: {names[1]}", units.score(result.accuracy_b), losses, href),
        tile(
            "A minus B, in points",
            difference,
            f"95% interval {units.apart.interval(result, sign=True)}",
            href,
        ),
    )
    yield usage.pair_note(paired.usage(scope, pair))
    yield from map(Note, filter(None, [caveats.clusters(scope), scale_note(scope, pair)]))
    if len(found := paired.by_dataset(scope, [pair])) > 1:
        yield from _by_dataset(urls, found.sort_values("difference", ascending=False), a, b)


def _left_out(
    urls: Urls, result: pd.Series, both: pd.DataFrame, names: list[str], unscored: str
) -> Note | None:
    if not (said := caveats.left_out(result, names[0], names[1], unscored)):
        return None
    links = [
        offer(f" See {side.upper()}'s unscored responses.", urls.questions(run, status="unscored"))
        for side, run in zip("ab", rows_of(both), strict=True)
        if result[f"unscored_{side}"]
    ]
    return Note([said, links], matters=True)


def _by_dataset(urls: Urls, found: pd.DataFrame, a: Row, b: Row) -> Blocks:
    yield heading("By dataset", UNCORRECTED)
    yield differences(urls, "dataset", found, (a, b), lambda row: urls.questions(a, b, dataset=row.dataset))


def differences(
    urls: Urls, key: str, found: pd.DataFrame, both: Sequence[Row], href: Callable[[Row], str]
) -> Beside:
    """A chart and a table of paired rows, which the column `key` names."""
    units = Units.of(found)
    linked = partial(Column, units=lambda row: units, href=href)
    columns = [
        Column(key),
        linked("accuracy_a", units.heading("A")),
        linked("accuracy_b", units.heading("B")),
        linked("difference", units.apart.heading("A − B"), sign=True, units=lambda row: units.apart),
        interval_column(units.apart),
        Column(
            "pairs",
            "Questions",
            help="Questions that both have scored.",
            under=partial(caveats.left_out_in_brief, a="A", b="B"),
        ),
    ]
    kept = [
        *(name for name in (key, "value") if name in found),
        *found.loc[:, "accuracy_a":"pairs"],
        *LEFT_OUT,
    ]
    table = Table(f"{key}s", found[kept], columns, about=runs.named(*both))
    rows = table.shown(urls)
    colours = [BLUE if row.low > 0 else ORANGE if row.high < 0 else GREY for row in rows_of(rows)]
    draw = partial(
        charts.intervals, list(rows[key]), rows, "difference", colours, "A minus B (points)", units.apart
    )
    return rows_beside(draw, f"The difference by {key}", table, urls)


def _won(urls: Urls, listing: Listing, names: Mapping[str, str], side: str, other: str) -> Blocks:
    """With trials, a run can do better on a question that the other also got right at times."""
    won = listing.questions.query("lead > 0").sort_values("lead", ascending=False, kind="stable")
    if won.empty:
        return
    title = "{} was right more often on these" if won.other_right.any() else "Only {} got these right"
    ours, theirs = (Units.within(listing.scope, [row]) for row in listing.focus)
    title = "{} scored better on these" if ours.graded or theirs.graded else title
    yield heading(
        title.format(side),
        f"{count(len(won), 'question')} where {names[side]} did better, the clearest first.",
    )
    answers = {side: "answer", other: "other"}
    columns = [question_column(urls)]
    columns += [
        answer_column(urls, answers[each], f"{each}'s answer", f"{each}: {names[each]}")
        for each in sorted(answers)
    ]
    if (won.lead < 100).any():
        tallies = {
            side: Column("right", side, text=partial(tally, units=ours)),
            other: Column("other_right", other, text=partial(tally, prefix="other_", units=theirs)),
        }
        columns += [tallies[each] for each in sorted(tallies)]
    yield question_table(f"only_{side.lower()}", listing, won, columns, size=6)


def methods(urls: Urls, scope: Scope, baseline: str) -> Blocks:
    """The grid of one format's runs."""
    if (grid := method_grid(scope, baseline)).empty:
        return
    units = Units.of(grid)
    measure = "scores" if units.written or units.graded else "accuracy"
    yield caption(
        f"{FORMATS[str(scope.view.format)]} {measure}, and under it the difference from the same model's "
        f"{baseline} run. Shaded differences are more than noise, each as a single test that is not corrected "
        "for their number. Click one to compare the two runs.",
    )
    scale = max(_LEAST_SCALE, grid.difference.abs().max())
    cells = {(run.model, run.label, run.method): run for run in rows_of(grid)}
    order = list(dict.fromkeys([baseline, *sorted(set(grid.method))]))
    wide = grid.pivot(index=["model", "label"], columns="method", values="accuracy").reindex(columns=order)
    wide = wide.sort_values(baseline, ascending=False).add_prefix("method:").reset_index()

    def column(method: str) -> Column:
        def run(row: Row) -> Row:
            return cells[row.model, row.label, method]

        def under(row: Row) -> Part:
            found = cells.get((row.model, row.label, method))
            if found is None or pd.isna(found.difference):
                return None
            href = _compare_here(urls, found, Row(found, method=baseline))
            difference = link(units.apart.number(found.difference, sign=True), href)
            note = caveats.left_out_in_brief(found, method, baseline)
            return [difference, tag("div", "", note) if note else None]

        return Column(
            f"method:{method}",
            method,
            under=under,
            units=lambda row: units,
            href=lambda row: urls.questions(run(row)),
            shade=lambda row: run(row).difference / scale if run(row).significant else 0,
        )

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        for method in order[1:]:
            tested = grid[grid.method == method].set_index(["model", "label"])[["difference", "p_value"]]
            rows = rows.join(tested.add_suffix(f":{method}"), on=["model", "label"])
            rows = with_own_scale(rows, f"difference:{method}", [units.apart] * len(rows))
        return rows

    columns = [runs.model_column(urls, wide), *map(column, order)]
    about = {"format": str(scope.view.format), "baseline": baseline}
    yield Table("methods", wide, columns, download=download, about=about)


def _compare_here(urls: Urls, a: Row, b: Row) -> str:
    """On the dashboard, the link keeps the grid's format and baseline."""
    return urls.compare(a, b) if urls.on_site else urls.here(a=run_name(a), b=run_name(b))
