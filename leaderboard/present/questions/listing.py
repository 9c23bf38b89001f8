"""A list of questions. It opens with the number that was clicked to reach it."""

from typing import Any

import pandas as pd

from leaderboard.actions.browsing.answers import Answer
from leaderboard.actions.browsing.listing import Listing
from leaderboard.analysis import paired
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.robustness.selection_bias import Bias
from leaderboard.present import advice, caveats, runs
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import Markup, Part, caption, headline, link, notice, say
from leaderboard.present.phrases import STATUSES, number, outcome, setting
from leaderboard.present.spreadsheets import with_own_scale
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import PLAIN, Units
from leaderboard.present.urls import Urls
from leaderboard.text import count, preview
from leaderboard.view import View, run_name

STATUS_FILTERS = STATUSES | {"unscored": "Failed or unjudged", "unsure": "Unsure"}
_ANSWERS = ("answer", "other")
_FILTERS = ("outcome", "status", "disagree", "search", "questions_page")


def questions(urls: Urls, listing: Listing, described: Part = None) -> Blocks:
    """`described` says what the responses are, where they are not the ranked ones."""
    scope, described = listing.scope, described or figure(listing)
    yield advice.ungraded(urls, scope, _runs(listing))
    yield headline(described) if described else None
    yield unshared(listing)
    if listing.questions.empty:
        cleared = urls.here(**dict.fromkeys(_FILTERS))
        cleared = cleared if cleared != urls.here() else urls.under(View(scope.benchmark)).to(urls.page)
        yield notice("No question matches all of these filters. ", link("Clear them.", cleared))
        return
    yield (caption if described else headline)(matches(listing))
    yield table(urls, listing, listing.questions)


def figure(listing: Listing) -> Part:
    """The score of the one run, or the difference of the pair, that is listed."""
    if len(listing.rows) != 1:
        return None
    names = [_name(run) for run in rows_of(_runs(listing))]
    return _pair(listing, *names) if listing.focus[1:] else _score(listing, *names)


def unshared(listing: Listing) -> Markup | None:
    """What a pair's difference leaves out, because one of the two has not scored it."""
    if len(listing.focus) != 2:
        return None
    pair, chosen = (
        paired.overall(listing.scope, [(listing.focus[0], listing.focus[1])]).iloc[0],
        _runs(listing),
    )
    a, b = runs.labels(chosen, chosen)
    note = caveats.left_out(pair, a, b, listing.scope.view.unscored)
    return notice(note, tone="warn") if note else None


def table(urls: Urls, listing: Listing, rows: pd.DataFrame) -> Table:
    scope, chosen, is_pair = listing.scope, _runs(listing), len(listing.focus) == 2
    gold = Column("gold", text=lambda row: preview(row.gold, 80), css="wide")
    titles = runs.labels(chosen, chosen) if is_pair else ["Answer"]
    answer, right = _answer_columns(urls, "answer", titles[0], "", Units.within(scope, listing.rows))
    columns = [question_column(urls), gold, *([answer, right] if len(listing.rows) == 1 else [right])]
    if is_pair:
        columns += _answer_columns(urls, "other", titles[1], "other_", Units.within(scope, listing.focus[1:]))
    return question_table("questions", listing, rows, columns)


def case_sentence(listing: Listing, task: str, case: str) -> Part:
    return say(
        "On **{}** under “{}”, {}", task, case, _score(listing, _name(listing.scope.scores.runs.iloc[0]))
    )


def pick_sentence(listing: Listing, label: str, bias: Bias) -> Part:
    name, (picked, right) = _name(listing.scope.scores.runs.iloc[0]), bias.shares(label)
    picks = say("{} picks **{}** in {}% of {}", name, label, number(picked), count(bias.picks, "response"))
    excess = say(
        "is right in {}%: an excess of **{}** points", number(right), number(picked - right, sign=True)
    )
    return say("{}, over every order of the options. {} {}.", picks, label, excess)


def question_table(
    name: str, listing: Listing, rows: pd.DataFrame, columns: list[Column], size: int = 25
) -> Table:
    """In the CSV, `right` and `answer` are the `run`'s, and `other_right` and `other` are the `other_run`'s."""
    scope, shown = listing.scope, [column.key for column in columns if column.key in _ANSWERS]
    chosen = list(listing.focus) or list(listing.rows)
    names = [run_name(run) for run in rows_of(scope.scores.runs.loc[chosen])]
    about = dict(zip(("run", "other_run"), names, strict=False)) if shown else {"runs": "; ".join(names)}

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        rows = listing.with_answers(rows) if shown else listing.with_texts(rows)
        for key in shown:
            rows[f"{key}_outcome"] = [answer and outcome(answer.verdict) for answer in rows[key]]
            rows[key] = [answer and answer.text for answer in rows[key]]
        rows = with_own_scale(rows, "share", [Units.within(scope, listing.rows)] * len(rows))
        if "other_scored" in rows:
            rows["other_share"] = 100 * rows.other_right / rows.other_scored
            rows = with_own_scale(rows, "other_share", [Units.within(scope, listing.focus[1:])] * len(rows))
        return rows.drop(columns=list(set(_ANSWERS) - set(shown)), errors="ignore")

    return Table(
        name, rows, columns, size=size, complete=listing.with_answers, download=download, about=about
    )


def question_column(urls: Urls, with_gold: bool = False) -> Column:
    def under(row: Row) -> str:
        gold = preview(row.gold, 60) if with_gold else ""
        return f"{row.dataset} " + (f"· gold: {gold}" if gold else f"/ {row.question_id}")

    return Column(
        "question",
        text=lambda row: preview(row.question, 160) or row.question_id,
        under=under,
        href=lambda row: row.answer and urls.response(row.answer),
        css="wide" if with_gold else "wide half",
    )


def tally(row: Row, prefix: str = "", units: Units = PLAIN) -> str:
    """How many responses are right or, where there is partial credit, their mean score."""
    right, scored = row[f"{prefix}right"], row[f"{prefix}scored"]
    if units.graded or units.written:
        return units.number(100 * right / scored) + "%" * (not units.written) if scored else "–"
    return f"{round(right, 2):g} of {scored}"


def _name(run: Any) -> Part:
    return say("**{}** ({})", run.model, setting(run))


def _runs(listing: Listing) -> pd.DataFrame:
    return listing.scope.scores.runs.loc[list(listing.focus) or listing.rows]


def how_many(found: pd.DataFrame, wanted: QuestionFilter) -> Markup:
    said = say("**{}** {}", count(len(found), "question"), "matches" if len(found) == 1 else "match")
    if wanted.status:
        responses = count(int(found.with_status.sum()), "response")
        said += say(", with **{}** marked “{}”", responses, STATUS_FILTERS[wanted.status])
    return said


def matches(listing: Listing) -> Part:
    found, said = listing.questions, how_many(listing.questions, listing.wanted)
    who = _name(_runs(listing).iloc[0]) if len(listing.rows) == 1 else count(len(listing.rows), "run")
    counted = "response" if listing.scope.view.unscored == "wrong" else "scored response"
    right, scored = f"{found.right.sum():,.0f}", count(int(found.scored.sum()), counted)
    if (units := Units.within(listing.scope, listing.rows)).graded or units.written:
        mean = tally(Row(found[["right", "scored"]].sum()), units=units)
        said += say(". On these, the mean over {} of {} is **{}**{}.", scored, who, mean, units.out_of)
        if len(listing.rows) == 1 and found.scored[found.scored > 0].nunique() > 1:
            said += " A question with more scored responses weighs more in this mean than on the board."
        return said + " Partial credit is listed under both right and wrong." * bool(listing.wanted.outcome)
    return said + say(". On these, {} got **{}** of {} right.", who, right, scored)


def _answer_columns(urls: Urls, key: str, title: str, prefix: str, units: Units) -> list[Column]:
    graded = units.graded or units.written
    right = Column(
        f"{prefix}right" if prefix else "share",
        "Score" if graded else "Right",
        f"{units.axis}." if graded else "Responses marked correct, of those scored.",
        text=lambda row: tally(row, prefix, units),
        href=lambda row: row[key] and urls.response(row[key]),
        shade=lambda row: row[f"{prefix}right"] / max(row[f"{prefix}scored"], 1),
    )
    return [answer_column(urls, key, title), right]


def answer_column(urls: Urls, key: str, title: str, css: str = "wide") -> Column:
    return Column(key, title, text=lambda row: row[key] and answer_link(urls, row[key]), css=css)


def answer_link(urls: Urls, answer: Answer, width: int = 100) -> Part:
    return link(
        [runs.verdict_badge(answer.verdict), " ", preview(answer.text, width)], urls.response(answer), "quiet"
    )


def _score(listing: Listing, name: Part) -> Part:
    return None if (run := listing.standing) is None else scoring(name, run, _averaged(listing))


def scoring(name: Part, run: Any, averaged: str = "") -> Part:
    """`run` has a score with its interval, overall or on one dataset."""
    if not run.questions:
        return None
    asked, units = count(int(run.questions), "question") + averaged, Units.of(run)
    score, ends = units.number(run.accuracy), units.interval(run)
    said = say("{} scores **{}**{} ({}) on {}.", name, score, units.out_of, ends, asked)
    return said + say(" From 0 to 100, that is **{}**.", number(run.accuracy)) if units.written else said


def _pair(listing: Listing, a: Part, b: Part) -> Part:
    scores, (first, second) = listing.scope.scores, listing.focus
    if not (found := paired.overall(listing.scope, [(first, second)]).iloc[0]).pairs:
        return say("{} and {} have no scored question in common.", a, b)
    said = say("On the {} that both have scored{}, ", count(int(found.pairs), "question"), _averaged(listing))
    units = Units.of(found)
    said += say(
        "{} scores **{}** and {} **{}**", a, units.number(found.accuracy_a), b, units.number(found.accuracy_b)
    )
    said += say(": a difference of **{}** points", units.apart.number(found.difference, sign=True))
    if units.written:
        plain = number(found.accuracy_a), number(found.accuracy_b), number(found.difference, sign=True)
        said += say(" (from 0 to 100: **{}**, **{}** and **{}**)", *plain)
    if (wanted := listing.wanted.outcome) in OUTCOMES:
        side = "only_a" if wanted == f"only_{scores.runs.format[first]}" else "only_b"
        said += say(
            ". “{}” has a share of **{}%**", OUTCOMES[wanted][0], number(found.get(wanted, found[side]))
        )
        if (scores.counts["counted"][[first, second]] > 1).any():
            said += " for one trial of each; listed are the questions where most trials came out so"
        if Units.within(listing.scope, listing.focus).graded:
            said += "; partial credit adds its share to that, and is listed as right above half marks"
    return said + "."


def _averaged(listing: Listing) -> str:
    """A mean of datasets differs from the share of responses that the next sentence counts."""
    several = len(listing.scope.counted) > 1 and listing.scope.view.average == "macro"
    return ", with each dataset weighing the same" * several
