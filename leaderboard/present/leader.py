"""The Leaderboard's headline: who leads, and whether that is more than noise."""

import pandas as pd

from leaderboard.analysis import board as boards
from leaderboard.analysis.board import Lead
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import ALPHA, TIE
from leaderboard.analysis.unsure import doubts
from leaderboard.present import caveats, grading, runs
from leaderboard.present.markup import Markup, Part, join, link, say, strong, term
from leaderboard.present.phrases import p_text, rank_range
from leaderboard.present.units import Units
from leaderboard.present.urls import Urls
from leaderboard.text import count

_MOST_NAMED = 3
_PAIRED = "A paired test, on the questions that both runs have scored."


def of_board(urls: Urls, scope: Scope, ranked: pd.DataFrame) -> Part:
    labels = dict(zip(ranked.run_id, runs.labels(ranked, ranked), strict=True))
    names, first, units = (
        {key: strong(label) for key, label in labels.items()},
        ranked.iloc[0],
        Units.of(ranked),
    )
    leader, score = names[first.run_id], _score(urls, first, units)
    if len(ranked) == 1:
        alone = "{} scores {} (95% interval {}) on {}. No other run is ranked here."
        return say(alone, leader, score, units.interval(first), count(int(first.questions), "question"))
    lead = boards.lead(scope, ranked)
    pair, tied = lead.pair, [names[run_id] for run_id in lead.tied.run_id]
    left_out = caveats.left_out(pair, labels[first.run_id], labels[lead.rival.run_id], scope.scores.unscored)
    is_same_questions = pair.pairs == first.questions == lead.rival.questions
    if len(tied) > 1:
        who = (
            say("{} and {}", join(tied[:-1], ", "), tied[-1])
            if len(tied) <= _MOST_NAMED
            else f"{len(tied)} runs"
        )
        said = [say("{} tie for first with {}.", who, score)]
    elif is_same_questions:
        ahead = say("{} points ahead of {}", units.points(pair.difference), names[lead.rival.run_id])
        said = [say("{} leads with {}, {}. That {}.", leader, score, ahead, _noise(urls, lead, len(ranked)))]
    else:
        verb = (
            "leads with"
            if pair.difference > TIE
            else "scores best,"
            if units.scale.span < 0
            else "scores highest,"
        )
        said = [say("{} {} {}.", leader, verb, score)]
    rest = left_out if is_same_questions else _on_common_questions(urls, lead, names, units, left_out)
    contenders = int((ranked.rank_best == 1).sum())
    doubt = f"Allowing for noise, any of {contenders} runs could be first." * (contenders > max(2, len(tied)))
    return join([said, rest, doubt, grading.provisional(doubts(scope, ranked))], " ")


def of_some(urls: Urls, shown: pd.DataFrame, ranked: pd.DataFrame) -> Part:
    """The first of the rows that a search leaves, and its rank on the whole board."""
    if shown.empty:
        return "None of the runs shown has a rank."
    first, [name] = shown.iloc[0], runs.labels(shown.head(1), ranked)
    opening = (
        say("**{}** scores", name)
        if len(shown) == 1
        else say("Of the {} shown, **{}** is first, with", count(len(shown), "run"), name)
    )
    return say(
        "{} {}. It ranks {} of all {}.",
        opening,
        _score(urls, first, Units.of(ranked)),
        rank_range(first),
        count(len(ranked), "run"),
    )


def _score(urls: Urls, run: pd.Series, units: Units) -> Part:
    return [link(strong(units.score(run.accuracy)), urls.questions(run)), units.out_of]


def _in_order(lead: Lead) -> tuple[pd.Series, pd.Series]:
    """The run that is ahead on the questions that both have scored, and the other."""
    return (lead.rival, lead.first) if lead.pair.difference < -TIE else (lead.first, lead.rival)


def _noise(urls: Urls, lead: Lead, ranked: int) -> Markup:
    """The verdict follows the rank ranges, which allow for the number of runs where a lone test does not."""
    verdict, evidence = (
        "is more than noise" if lead.decided else "cannot be told from noise",
        p_text(lead.pair.p_value),
    )
    if lead.pair.p_value <= ALPHA and not lead.decided:
        evidence += f" alone, but not enough among {ranked} runs"
    return say("{} ({})", link(verdict, urls.compare(*_in_order(lead))), term(evidence, _PAIRED))


def _on_common_questions(
    urls: Urls, lead: Lead, names: dict[int, Markup], units: Units, left_out: str
) -> Part:
    pair, (ahead, behind) = lead.pair, _in_order(lead)
    winner, loser, points = names[ahead.run_id], names[behind.run_id], units.points(pair.difference)
    if not pair.pairs:
        return say("{} shares no question with {}.", winner, loser)
    common = f"On the {count(int(pair.pairs), 'question')} that both have scored"
    if abs(pair.difference) < TIE:
        return join([say("{}, {} and {} are level.", common, winner, loser), left_out], " ")
    said = say(
        "{}, {} is {} points ahead of {}, which {}.",
        common,
        winner,
        points,
        loser,
        _noise(urls, lead, len(names)),
    )
    if behind.accuracy > ahead.accuracy + TIE:
        higher = say("{} has the higher score, {},", loser, units.score(behind.accuracy))
        higher = say("{} scores higher", loser) if behind is lead.first else higher
        return said + say(" {} only because {}.", higher, _cause(ahead, behind, int(pair.pairs)))
    return join([said, left_out], " ")


def _cause(ahead: pd.Series, behind: pd.Series, shared: int) -> str:
    """What each run's score leaves out of the other's questions."""
    causes = []
    for run, other, whose in ((behind, ahead, "its"), (ahead, behind, "the other's")):
        if lacking := other.questions - shared:
            kinds = {"failed call": run.failed, "unjudged response": run.unscored - run.failed}
            kinds["unasked question"] = max(0, lacking - run.unscored)
            missing = " and ".join(count(int(amount), kind) for kind, amount in kinds.items() if amount)
            causes.append(f"{whose} score leaves out {missing}")
    return ", and ".join(causes)
