"""A list of questions, or of responses. It opens with the number that was clicked to reach it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from leaderboard.actions.browsing.listing import Listing
from leaderboard.analysis import paired
from leaderboard.analysis.board import estimate
from leaderboard.analysis.question_list import QuestionFilter
from leaderboard.analysis.robustness.selection_bias import Bias
from leaderboard.analysis.scope import Scope
from leaderboard.present import advice, agents, caveats, runs
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.layout import Block, Blocks, Note
from leaderboard.present.markup import Markup, Part, caption, headline, join, link, muted, notice, say, tag
from leaderboard.present.phrases import ROW_FORMATS, STATUSES, number, outcome, setting
from leaderboard.present.questions.answers import answer_link
from leaderboard.present.questions.cards import no_reason, place_of
from leaderboard.present.spreadsheets import with_own_scale
from leaderboard.present.tables import Column, Row, Table, rows_of
from leaderboard.present.units import PLAIN, Units
from leaderboard.present.urls import Urls
from leaderboard.records import Verdict, which_response
from leaderboard.text import count, preview
from leaderboard.text.searching import pattern
from leaderboard.view import View, run_name

STATUS_FILTERS = STATUSES | {"unscored": "Failed or unjudged", "unsure": "Unsure"}
PLAIN_OUTCOMES = {"right": "Right", "wrong": "Wrong", "mixed": "Right in some trials only"}
DISAGREEMENTS = {"graders": "Graders disagree", "models": "Models disagree"}
_ANSWERS = ("answer", "other")
_OPPOSITE = {"answer": "other", "other": "answer"}
_PARTIAL = " Partial credit is listed under both right and wrong."
_AROUND = 60  # characters on each side of what a search found
_PLACE = ("dataset", "question_id", "variant", "trial", "attempt")
_FILTERS = ("outcome", "status", "disagree", "search", "ending", "within", "questions_page")


def questions(
    urls: Urls, listing: Listing, described: Part, review: Block, public: Callable[[Verdict], Verdict]
) -> Blocks:
    """The list, under the number that was clicked and the place where its `review` is offered.

    `described` says what the responses are, where they are not the ranked ones. `public` gives a verdict as
    this visitor may see it.
    """
    scope, score = listing.scope, described or figure(listing)
    yield advice.ungraded(urls, scope, _runs(listing))
    if (listing.responses if listing.is_of_responses else listing.questions).empty:
        cleared = urls.here(**dict.fromkeys(_FILTERS))
        cleared = cleared if cleared != urls.here() else urls.under(View(scope.benchmark)).to(urls.page)
        yield headline(score) if score else None
        yield unshared(listing)
        yield notice("No question matches all of these filters. ", link("Clear them.", cleared))
        yield from _searched(urls, listing)
        return
    sentences = [_responses(listing), score] if listing.is_of_responses else [score, matches(listing)]
    first, *rest = filter(None, sentences)
    yield headline(first)
    yield unshared(listing)
    yield caption(rest) if rest else None
    yield from _searched(urls, listing)
    yield review
    yield (
        _response_table(urls, listing, public)
        if listing.is_of_responses
        else table(urls, listing, listing.questions)
    )


def _searched(urls: Urls, listing: Listing) -> Blocks:
    if (text := listing.wanted.search.strip()) and not listing.wanted.picks_trials:
        yield from agents.matching(urls, listing.scope, listing.trials, listing.matches, text)


def figure(listing: Listing) -> Part:
    """The score of the one run, or the difference of the pair, that is listed."""
    if len(listing.rows) != 1:
        return None
    names = [_name(run) for run in rows_of(_runs(listing))]
    return _pair(listing, *names) if listing.focus[1:] else _score(listing)


def unshared(listing: Listing) -> Note | None:
    """What a pair's difference leaves out, because one of the two has not scored it."""
    if len(listing.focus) != 2:
        return None
    pair, chosen = (
        paired.overall(listing.scope, [(listing.focus[0], listing.focus[1])]).iloc[0],
        _runs(listing),
    )
    a, b = runs.labels(chosen, chosen)
    note = caveats.left_out(pair, a, b, listing.scope.scores.unscored)
    return Note(note, matters=True) if note else None


def table(urls: Urls, listing: Listing, rows: pd.DataFrame) -> Table:
    """A row for each question: with the answer of one run or of a pair, or with how many runs were right."""
    scope, chosen, is_pair = listing.scope, _runs(listing), len(listing.focus) == 2
    chosen = chosen.assign(format=chosen.format.map(ROW_FORMATS).str.lower())
    titles = runs.labels(chosen, chosen) if is_pair else ["Answer"]
    columns = [question_column(urls)]
    for key, prefix, title, row in zip(
        _ANSWERS, ("", "other_"), titles, listing.focus or [None], strict=False
    ):
        units = Units.within(scope, listing.rows if row is None else [row])
        if len(listing.rows) == 1:
            columns.append(answer_column(urls, key, title, title * is_pair))
        # The answer's own verdict says it all, where a question has just one response.
        if len(listing.rows) > 1 or (rows[f"{prefix}scored"] > 1).any():
            columns.append(_tally_column(urls, key, prefix, units))
    return question_table("questions", listing, rows, columns)


def _response_table(urls: Urls, listing: Listing, public: Callable[[Verdict], Verdict]) -> Table:
    """A row for each response, with its model, its answer and the reason for its verdict."""
    stored = listing.scope.scores.runs.set_index("run_id")[["model", "format", "method", "label"]]
    frame = listing.responses.join(stored, on="run_id")

    def which(row: Row) -> str:
        return which_response(row.answer.variant, row.answer.trial, row.answer.attempt)

    def reason(row: Row) -> Part:
        verdict = public(row.answer.verdict)
        return preview(verdict.reason, 200) if verdict.reason else no_reason(verdict)

    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        rows = listing.with_replies(rows)
        rows["is_repeat"] = rows.question_no == rows.question_no.shift()
        return rows.assign(**{name: [getattr(each, name) for each in rows.answer] for name in _PLACE})

    def download(rows: pd.DataFrame) -> pd.DataFrame:
        rows = complete(rows).drop(columns="is_repeat")
        verdicts = [public(each.verdict) for each in rows.answer]
        return rows.assign(
            answer=[each.text for each in rows.answer],
            answer_outcome=list(map(outcome, verdicts)),
            reason=[each.reason or "" for each in verdicts],
        )

    columns = [question_column(urls)]
    if len(listing.rows) > 1:
        columns.append(runs.model_column(urls, stored.loc[frame.run_id.unique()]))
    columns.append(replace(answer_column(urls, "answer", "Answer"), under=which))
    made = Table("questions", frame, columns, download=download)
    shown = complete(made.shown(urls))
    if listing.wanted.picks_trials and len(listing.matches):
        columns = [*columns, _match_column(urls, listing)]
    elif any(each.verdict.reason for each in shown.answer):
        columns = [*columns, Column("reason", text=reason, css="wide third")]
    return replace(made, columns=columns, complete=lambda rows: shown)


def _match_column(urls: Urls, listing: Listing) -> Column:
    """The words around what a search found in a trial, which open its transcript at that step."""
    found, sought = listing.matches.set_index("response_id"), pattern(listing.wanted.search)

    def text(row: Row) -> Part:
        excerpt = str(found.excerpt[row.response_id])
        start, end = next(sought.finditer(excerpt)).span()
        before, after = excerpt[:start], excerpt[end:]
        marked = tag("mark", "", excerpt[start:end])
        return [
            "…" * (start > _AROUND),
            before[-_AROUND:],
            marked,
            after[:_AROUND],
            "…" * (len(after) > _AROUND),
        ]

    def href(row: Row) -> str:
        return urls.question(row.answer, row.answer.run, turn=found.turn[row.response_id])

    return Column("match", text=text, href=href, css="wide third")


def case_sentence(listing: Listing, task: str, case: str) -> Part:
    return say("On **{}** under “{}”, {}", task, case, _score(listing))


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


def question_column(urls: Urls) -> Column:
    def under(row: Row) -> Part:
        return join([place_of(row), row.gold and f"gold: {preview(row.gold, 80)}"], " · ")

    def text(row: Row) -> Part:
        return (
            muted("The same question")
            if row.get("is_repeat")
            else preview(row.question, 160) or row.question_id
        )

    return Column(
        "question",
        text=text,
        under=lambda row: None if row.get("is_repeat") else under(row),
        href=lambda row: row.answer and urls.response(row.answer, beside=row.get("other")),
        css="wide",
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
    """The number of questions, and what they were chosen by. With a status, the number of responses leads."""
    asked, conditions = count(len(found), "question"), _conditions(wanted)
    if wanted.status:
        return _matching(int(found.with_status.sum()), "response", conditions) + f", on {asked}"
    return _matching(len(found), "question", conditions) if conditions else say("The list has **{}**", asked)


def matches(listing: Listing) -> Part:
    found, said = listing.questions, how_many(listing.questions, listing.wanted)
    if listing.wanted.status or listing.wanted.outcome in OUTCOMES:
        return said + "."
    who = _name(_runs(listing).iloc[0]) if len(listing.rows) == 1 else count(len(listing.rows), "run")
    counted = "response" if listing.scope.scores.unscored == "wrong" else "scored response"
    right, scored = f"{found.right.sum():,.0f}", count(int(found.scored.sum()), counted)
    if (units := Units.within(listing.scope, listing.rows)).graded or units.written:
        mean = tally(Row(found[["right", "scored"]].sum()), units=units)
        said += say(". On these, the mean over {} of {} is **{}**{}.", scored, who, mean, units.out_of)
        if len(listing.rows) == 1 and found.scored[found.scored > 0].nunique() > 1:
            said += " A question with more scored responses weighs more in this mean than on the board."
        return said + _PARTIAL * bool(listing.wanted.outcome)
    return said + say(". On these, {} got **{}** of {} right.", who, right, scored)


def _responses(listing: Listing) -> Part:
    found, units = listing.responses, Units.within(listing.scope, listing.rows)
    said = _matching(len(found), "response", _conditions(listing.wanted))
    said += f", on {count(found.question_no.nunique(), 'question')}"
    said += f" from {count(found.run_id.nunique(), 'run')}." if len(listing.rows) > 1 else "."
    return said + _PARTIAL * bool(units.graded and listing.wanted.outcome)


def _matching(size: int, noun: str, conditions: list[str]) -> Markup:
    verb = "matches" if size == 1 else "match"
    return say("**{}** {} {}", count(size, noun), verb, " and ".join(f"“{each}”" for each in conditions))


def _conditions(wanted: QuestionFilter) -> list[str]:
    """The list's own filters, as their controls name them."""
    titles = (
        PLAIN_OUTCOMES | {key: title for key, (title, _) in OUTCOMES.items()} | STATUS_FILTERS | DISAGREEMENTS
    )
    chosen = [titles[key] for key in (wanted.outcome, wanted.status, wanted.disagree) if key]
    chosen += [agents.ending_title(wanted.ending)] if wanted.ending else []
    within = [agents.WITHIN[wanted.within]] if wanted.within else []
    return [*chosen, preview(wanted.search, 60), *within] if wanted.search.strip() else chosen


def _tally_column(urls: Urls, key: str, prefix: str, units: Units) -> Column:
    graded = units.graded or units.written
    return Column(
        f"{prefix}right" if prefix else "share",
        "Score" if graded else "Right",
        f"{units.axis}." if graded else "Responses marked correct, of those scored.",
        text=lambda row: tally(row, prefix, units),
        href=lambda row: row[key] and urls.response(row[key], beside=row.get(_OPPOSITE[key])),
        shade=lambda row: row[f"{prefix}right"] / max(row[f"{prefix}scored"], 1),
    )


def answer_column(urls: Urls, key: str, title: str, whose: str = "") -> Column:
    """A row's `answer`, or a pair's `other`. Each of a pair opens beside the other, and says `whose` it is."""

    def text(row: Row) -> Part:
        answer = row[key] and answer_link(urls, row[key], beside=row.get(_OPPOSITE[key]))
        return tag("span", "", answer, data_whose=whose) if whose else answer

    return Column(key, title, text=text, css="wide quarter")


def scores_in_words(scope: Scope, chosen: pd.DataFrame) -> dict[int, Part]:
    """For some rows of the scope's scores, the sentence that gives each one's overall score."""
    rows = chosen.index.to_numpy(int)
    found, sentences = estimate(scope, rows), dict[int, Part]()
    for at, (row, run) in enumerate(zip(rows.tolist(), rows_of(chosen), strict=True)):
        if not found.n[at]:
            continue
        units, percent = Units.within(scope, [row]), 100 * found.value[at]
        ends = units.interval(Row(low=100 * found.low[at], high=100 * found.high[at]))
        asked = count(int(found.n[at]), "question") + _averaged(scope)
        figures = units.score(percent), units.out_of, ends, asked
        said = say("{} scores **{}**{} (95% interval {}) on {}.", _name(run), *figures)
        sentences[row] = (
            said + say(" From 0 to 100, that is **{}**.", number(percent)) if units.written else said
        )
    return sentences


def _score(listing: Listing) -> Part:
    return scores_in_words(listing.scope, _runs(listing)).get(int(listing.rows[0]))


def _pair(listing: Listing, a: Part, b: Part) -> Part:
    scores, (first, second) = listing.scope.scores, listing.focus
    if not (found := paired.overall(listing.scope, [(first, second)]).iloc[0]).pairs:
        return say("{} and {} have no scored question in common.", a, b)
    said = say(
        "On the {} that both have scored{}, ", count(int(found.pairs), "question"), _averaged(listing.scope)
    )
    units = Units.of(found)
    said += say(
        "{} scores **{}** and {} **{}**", a, units.score(found.accuracy_a), b, units.score(found.accuracy_b)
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


def _averaged(scope: Scope) -> str:
    """A mean of datasets differs from the share of responses that the next sentence counts."""
    several = len(scope.counted) > 1 and scope.averaging == "macro"
    return ", with each dataset weighing the same" * several
