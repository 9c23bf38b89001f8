"""Questions on which a panel of models gives one answer that is marked wrong."""

import re
from collections import Counter, defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from leaderboard.auditing.differences import same_answer, skeleton
from leaderboard.auditing.material import Asked, AuditedRun, Evidence
from leaderboard.grading.rules.grader import answer_given
from leaderboard.grading.rules.matching import match_answer
from leaderboard.records import Response
from leaderboard.text.options import option_text

AGREEMENT = 0.9  # the share of the voters that must give the same answer
FEWEST = 3  # voters
_OUTNUMBERING = 4  # voters whose agreement stands against one who differs, whatever their share
_CLAUSE_END = re.compile(r"[,;.] | \(")
_WORD = re.compile(r"\w{3,}|[^\W\x00-\x7f]{2}")  # in some scripts, two characters make a word
# A `skeleton` that says that there is no answer to give. The rules find only refusals that are whole sentences.
_NO_ANSWER = re.compile(
    r"(?:(?:sorry|i|i'm|am|it|it's|this|that|there|answer|is|have|still|currently) )*"
    r"(?:(?:unknown|unclear|uncertain|unsure|unanswerable|undetermined|unspecified|idk|n/a|no (?:answer|idea|clue))$"
    r"|(?:(?:passage|text|context|question) )?(?:not|(?:do|does|can) ?n[o']?t|unable to|impossible to) (?:be )?"
    r"(?:known?|sure|certain|say|tell|(?:answer|determine|mention|state|provide|specif[yi])(?:e?d)?)\b"
    r"|(?:no|not enough|insufficient) (?:information|context|data)\b)"
)
_READ = ("question", "choices", "response", "tags", "usage")  # what `answer_given` reads


class Vote(NamedTuple):
    model: str
    answer: str
    form: str  # its `skeleton`
    response_id: int


class Agreement(NamedTuple):
    question: Asked
    answer: str
    votes: list[Vote]
    voters: int


class Poll(NamedTuple):
    heard: list[int]  # the numbers of the questions on which the panel is known to agree, or not to
    unclear: list[int]  # those that it missed, with replies that may or may not agree
    agreements: list[Agreement]


def poll(evidence: Evidence, name: str, panel: list[AuditedRun]) -> Poll:
    """Find the answers on which a panel of runs agrees against the gold answer. It is cached under `name`."""
    return evidence.from_runs(f"agreements in {name}", panel, partial(_poll, evidence, name, panel))


def _poll(evidence: Evidence, name: str, panel: list[AuditedRun]) -> Poll:
    answered = [evidence.from_run(run, _answered) for run in evidence.ticking(panel, every=1)]
    everyone = pd.concat([questions for questions, _ in answered]).groupby(level=0).missed
    voters, missed = everyone.size(), everyone.sum()
    share = np.ceil(AGREEMENT * voters - 1e-9)
    needed = (voters - 1).clip(lower=_OUTNUMBERING).clip(upper=share).clip(lower=FEWEST).astype(int)
    # Only the replies to questions that enough models missed are read.
    doubted = voters.index[missed >= needed]
    cast: defaultdict[int, list[Vote]] = defaultdict(list)
    for run, (questions, wrong) in zip(panel, answered, strict=True):
        trials = questions.trials[questions.index.isin(doubted)].to_dict()
        for number, vote in evidence.from_run(run, _votes, wrong.index[wrong.isin(doubted)].tolist(), trials):
            cast[number].append(vote)
    enough, found, settled = needed.to_dict(), [], []
    for number, asked in evidence.ticking(evidence.some_questions(f"doubted in {name}", cast).items(), 20):
        given = [vote for vote in cast[number] if not _abstains(evidence, asked, vote)]
        votes, unread = _commonest(asked, given, enough[number]), missed[number] - len(given)
        if len(votes) >= enough[number]:
            settled.append(number)
            if not _is_accepted(asked, votes[0].answer):
                found.append(Agreement(asked, votes[0].answer, votes, int(voters[number])))
        elif max(len(votes), _sharing_a_word(asked, given)) + unread < enough[number]:
            settled.append(number)
    cleared = voters.index[(voters >= FEWEST) & (missed < needed)]
    return Poll([*cleared, *settled], doubted.difference(settled).tolist(), found)


def _answered(run: AuditedRun) -> tuple[pd.DataFrame, pd.Series]:
    """Each question's trials and whether most were wrong; and the question of each wrong response."""
    frame = run.stored.frame("question_no", "ranked", "score", "has_answer")
    frame = frame[frame.ranked & frame.score.notna() & frame.has_answer]
    wrong = frame.score == 0
    grouped = wrong.groupby(frame.question_no)
    questions = pd.DataFrame({"trials": grouped.size(), "missed": grouped.mean() > 0.5})
    return questions, frame[wrong].set_index("response_id").question_no


def _votes(run: AuditedRun, wrong: list[int], trials: dict[int, int]) -> list[tuple[int, Vote]]:
    """A model's vote is the answer that it gave in most of its trials."""
    given = defaultdict(list)
    for row in run.stored.rows(wrong, "question_no", "extracted", *_READ):
        if answer := _answer(run, row):
            vote = Vote(run.key.model, answer, skeleton(answer), row["response_id"])
            given[row["question_no"], vote.form].append(vote)
    return [(n, votes[0]) for (n, form), votes in given.items() if form and 2 * len(votes) > trials[n]]


def _answer(run: AuditedRun, row: dict[str, Any]) -> str | None:
    """What a reply answered. Where it is not recorded, what its grader read stands in for it."""
    said = row["extracted"]
    if row["response"] is not None:
        said = answer_given(Response(run.key, "", "", **{name: row[name] for name in _READ if row[name]}))
    return said and option_text(said, row["choices"] if run.key.format == "mcq" else None)


def _abstains(evidence: Evidence, asked: Asked, vote: Vote) -> bool:
    """Whether a model said only that it has no answer. "Unknown" is one where it is an option, or another's gold."""
    if not _NO_ANSWER.match(vote.form):
        return False
    golds = (answer for other in evidence.datasets[asked.dataset] for answer in other.answers)
    return vote.form not in map(skeleton, {*asked.options, *golds})


def _commonest(asked: Asked, votes: list[Vote], enough: int) -> list[Vote]:
    """The largest group that agrees. Open answers agree if the rules take one for another."""
    if not votes:
        return []
    [(form, _)] = Counter(vote.form for vote in votes).most_common(1)
    groups = [[vote for vote in votes if vote.form == form]]
    if asked.is_open and len(votes) >= enough and len(groups[0]) < len(votes):
        # A group that is large enough holds at least one of the first few.
        shortest = sorted(votes, key=lambda vote: len(vote.answer))
        for first in {vote.form: vote for vote in shortest[: len(votes) - enough + 1]}.values():
            same = (v for v in votes if v.form == first.form or _gives(asked, v.answer, [first.answer]))
            groups.append([first, *(vote for vote in same if vote != first)])
    return max(groups, key=len)


def _sharing_a_word(asked: Asked, votes: list[Vote]) -> int:
    """The most open answers that share a word which the question lacks, and so may say the same in other words."""
    answers = [vote.answer.casefold() for vote in votes if asked.is_open]
    words = set(_WORD.findall(" ".join(answers))).difference(_WORD.findall(asked.text.casefold()))
    return max((sum(word in answer for answer in answers) for word in words), default=0)


def _is_accepted(asked: Asked, answer: str) -> bool:
    """Whether the fault is the grader's, and not the gold answer's."""
    is_gold = same_answer([answer], asked.answers) or (asked.is_open and _gives(asked, answer, asked.answers))
    return is_gold or asked.generated


def _gives(asked: Asked, answer: str, accepted: list[str]) -> bool:
    """Whether the rules accept an answer, and are sure of it or of its first clause, as in "Lima, in Peru"."""
    found, clause = match_answer(answer, accepted, asked.text), _CLAUSE_END.split(answer)[0]
    if found.correct and found.doubt and clause != answer:
        found = match_answer(clause, accepted, asked.text)
    return found.correct and not found.doubt
