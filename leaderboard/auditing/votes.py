"""Questions on which a panel of models gives one answer that is marked wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from leaderboard.auditing.differences import content, same_answer, skeleton
from leaderboard.auditing.material import Asked, AuditedRun, Evidence
from leaderboard.grading.rules.grader import answer_given
from leaderboard.records import Response
from leaderboard.text import normalise
from leaderboard.text.options import option_text

_SHORT = 160  # characters up to which an answer can be a claim
_SENTENCE = re.compile(r"[^\W\d]{2,} [^\W\d]{2,}")
_NO_CLAIM = re.compile(r"n['’]t\b|\b(?:not?|never|cannot|unable|unknown|sorry|or)\b")
_FRAMING = frozenset(("it's", "that's", "answer", "final", "correct", "i", "think", "believe"))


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


def agreements(
    evidence: Evidence, name: str, panel: list[AuditedRun], fewest: int, share: float
) -> list[Agreement]:
    """The answers on which at least `fewest` of the models that answered, and this share of them, agree."""
    found = _agreements(evidence, name, panel, fewest, share)
    return evidence.from_runs(f"agreements in {name}", panel, lambda: list(found))


def _agreements(
    evidence: Evidence, name: str, panel: list[AuditedRun], fewest: int, share: float
) -> Iterator[Agreement]:
    answered = [evidence.from_run(run, _answered) for run in evidence.ticking(panel, every=1)]
    everyone = pd.concat([questions for questions, _ in answered]).groupby(level=0).missed
    voters = everyone.size()
    needed = (share * voters - 1e-9).apply(np.ceil).clip(lower=fewest).astype(int)
    # Only the replies to questions that enough models missed are read.
    doubted = voters.index[everyone.sum() >= needed]
    cast: defaultdict[int, list[Vote]] = defaultdict(list)
    for run, (questions, wrong) in zip(panel, answered, strict=True):
        trials = questions.trials[questions.index.isin(doubted)].to_dict()
        for number, vote in evidence.from_run(run, _votes, wrong.index[wrong.isin(doubted)].tolist(), trials):
            cast[number].append(vote)
    enough = needed[doubted].to_dict()
    likely = (number for number, votes in cast.items() if _share_a_word(votes, enough[number]))
    for number, asked in evidence.some_questions(f"doubted in {name}", likely).items():
        answer, votes = _commonest(asked, cast[number])
        if len(votes) >= enough[number]:
            yield Agreement(asked, answer, votes, int(voters[number]))


def _answered(run: AuditedRun) -> tuple[pd.DataFrame, pd.Series]:
    """Each question's trials and whether most were wrong; and the question of each wrong response."""
    frame = run.stored.frame("question_no", "ranked", "score", "status")
    frame = frame[frame.ranked & frame.score.notna()]
    wrong = (frame.score == 0) & (frame.status == "scored")
    grouped = wrong.groupby(frame.question_no)
    questions = pd.DataFrame({"trials": grouped.size(), "missed": grouped.mean() > 0.5})
    return questions, frame[wrong].set_index("response_id").question_no


def _votes(run: AuditedRun, wrong: list[int], trials: dict[int, int]) -> list[tuple[int, Vote]]:
    """A model's vote is the answer that it gave in most of its trials."""
    given = defaultdict(list)
    rows = list(run.stored.rows(wrong, "question_no", "extracted", "choices"))
    bare = [row["response_id"] for row in rows if not row["extracted"]]
    replies = run.stored.rows(bare, "question", "choices", "response")
    read = {
        row["response_id"]: answer_given(
            Response(run.key, "", "", row["question"], row["choices"], response=row["response"])
        )
        for row in replies
    }
    for row in rows:
        if said := row["extracted"] or read.get(row["response_id"]):
            answer = option_text(said, row["choices"])
            vote = Vote(run.key.model, answer, skeleton(answer), row["response_id"])
            given[row["question_no"], vote.form].append(vote)
    return [(n, votes[0]) for (n, form), votes in given.items() if form and 2 * len(votes) > trials[n]]


def _share_a_word(votes: list[Vote], enough: int) -> bool:
    """Votes that agree have a word in common. This quick test spares most questions the closer look."""
    words = (word for vote in votes[enough - 1 :] for word in vote.form.split())
    return any(sum(word in vote.form for vote in votes) >= enough for word in words)


def _commonest(asked: Asked, votes: list[Vote]) -> tuple[str, list[Vote]]:
    """The answer with the most votes. An open one also has the votes of the sentences that state it."""
    [(form, _)] = Counter(vote.form for vote in votes).most_common(1)
    groups = [[vote for vote in votes if vote.form == form]]
    if asked.is_open and len(groups[0]) < len(votes):
        known = _FRAMING.union(content(asked.stem))
        claims = {vote: claim for vote in votes if (claim := _claim(asked, vote.answer, known))}
        for first in sorted(claims, key=lambda vote: len(vote.answer)):
            others = (vote for vote in claims if vote != first)
            groups.append([first, *(v for v in others if _states(v.answer, claims[v], claims[first]))])
    best = max(groups, key=len)
    return best[0].answer, best


def _claim(asked: Asked, answer: str, known: frozenset[str]) -> list[str]:
    """The words that an answer adds to its question. None, if it denies, hedges or holds the gold answer."""
    folded = normalise(answer)
    if len(answer) > _SHORT or _NO_CLAIM.search(folded) or same_answer([answer], asked.answers, loosely=True):
        return []
    return [word for word in content(folded) if word not in known]


def _states(answer: str, words: list[str], claim: list[str]) -> bool:
    """Whether the answer makes this claim.

    A sentence may go on after its claim, as "Canberra, in the ACT" does. A formula may not.
    """
    is_prose = bool(_SENTENCE.search(answer)) and all(word.isalnum() for word in words)
    return (is_prose and words[: len(claim)] == claim) or skeleton(answer).split() == claim
