"""Find the clusters of a benchmark's questions: by its definition's tag, a shared passage, or repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import pandas as pd

from leaderboard.store import facts
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries import clusters as stored
from leaderboard.store.queries.clusters import SHORTEST_PASSAGE
from leaderboard.store.queries.questions import tags

_MOST_ON_A_PASSAGE = 50  # a text that more questions share is an instruction
_Tie = tuple[str, list[int]]  # why some questions are one cluster, and their numbers


def with_clusters(db: Database, benchmark: str, questions: pd.DataFrame) -> pd.DataFrame:
    """Add each question's `cluster`, and what it is `clustered_by`. A benchmark with no clusters gets neither."""
    if (found := _clustered(db, benchmark)).empty:
        return questions
    found = found.reindex(questions.question_no).set_axis(questions.index)
    return questions.assign(
        cluster=found.cluster.fillna(questions.question_no).astype(int),
        clustered_by=found.clustered_by.astype("category"),
    )


@per_revision()
def _clustered(db: Database, benchmark: str) -> pd.DataFrame:
    """The questions that share a cluster, by number. A cluster takes the number of its first question."""
    defined, datasets = facts.definitions(db, benchmark), stored.datasets(db, benchmark)
    chosen = {dataset: defined.get("cluster", dataset) for dataset in set(datasets.values())}
    sizes, found = Counter(datasets.values()), dict[int, tuple[int, str]]()
    declared = list(_by_tag(db, benchmark, datasets, chosen))
    # What half a dataset shares says nothing of single questions, as when all ask "What does the picture show?"
    seen = [
        (why, numbers)
        for why, numbers in [*_by_passage(db, benchmark, datasets), *_by_repeat(db, benchmark)]
        if 2 * len(numbers) < sizes[datasets[numbers[0]]] and chosen[datasets[numbers[0]]] != ""
    ]
    for why, numbers in [*declared, *seen]:
        if free := [number for number in numbers if number not in found]:
            found |= dict.fromkeys(free, (min(free), why))
    rows = pd.DataFrame(list(found.values()), list(found), ["cluster", "clustered_by"])
    return rows[rows.cluster.duplicated(keep=False)]


def _by_tag(
    db: Database, benchmark: str, datasets: Mapping[int, str], chosen: Mapping[str, str | None]
) -> Iterator[_Tie]:
    for tag in {tag for tag in chosen.values() if tag and tag in tags(db, benchmark)}:
        values, members = tags(db, benchmark)[tag].value, defaultdict(list)
        for number, value in zip(values.index.tolist(), values.tolist(), strict=True):
            if chosen[datasets[number]] == tag:
                members[datasets[number], value].append(number)
        yield from ((f"the tag {tag}", numbers) for numbers in members.values())


def _by_passage(db: Database, benchmark: str, datasets: Mapping[int, str]) -> Iterator[_Tie]:
    """The passages that a tag names come first. Of those in the text, a question joins the most widely shared."""
    members, texts = defaultdict[tuple[str, int], list[int]](list), {}
    for number, passage in stored.tagged_passages(db, benchmark):
        members[datasets[number], passage].append(number)
    yield from (("passage", numbers) for numbers in members.values() if len(numbers) > 1)
    members.clear()
    for number, text in stored.long_questions(db, benchmark):
        texts[number] = hash(text)
        for passage in _passages(text):
            members[datasets[number], hash(passage)].append(number)
    shared = [sorted(numbers) for numbers in members.values() if len(numbers) > 1]
    for numbers in sorted(shared, key=lambda numbers: (-len(numbers), numbers)):
        if 1 < len({texts[number] for number in numbers}) <= _MOST_ON_A_PASSAGE:
            yield "passage", numbers


def _passages(question: str) -> set[str]:
    """What could be the passage in a question's text: a long line, or all before the last line or sentence."""
    text = question.strip()
    parts = [*text.split("\n"), text.rpartition("\n")[0], text.rpartition(". ")[0]]
    return {part.strip() for part in parts if len(part) >= SHORTEST_PASSAGE}


def _by_repeat(db: Database, benchmark: str) -> Iterator[_Tie]:
    return (("repeated question", numbers) for numbers in stored.repeats(db, benchmark))
