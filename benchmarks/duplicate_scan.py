"""The duplicate scan, against RapidFuzz on all pairs. An argument is a number of questions, or a file."""

import sys

import numpy as np
from rapidfuzz import fuzz, process

from benchmarks.generated_texts import Writer, timed
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.text import normalise
from leaderboard.text.similarity import NEAR, near_pairs

QUESTIONS = 12_000
_BLOCK = 200


def all_pairs(texts: list[str]) -> set[tuple[int, int]]:
    """Each pair once, with the cut-off that lets RapidFuzz stop early."""
    found: set[tuple[int, int]] = set()
    for start in range(0, len(texts), _BLOCK):
        block = process.cdist(
            texts[start : start + _BLOCK], texts[start:], scorer=fuzz.ratio, score_cutoff=NEAR
        )
        found.update((a, b) for a, b in (np.argwhere(block) + start).tolist() if a < b)
    return found


def generated(size: int) -> list[str]:
    """One question in twenty is an edit of an earlier one."""
    writer, texts = Writer(), list[str]()
    for number in range(size):
        texts.append(
            writer.edited(texts[writer.rng.integers(number)]) if number % 20 == 19 else writer.question()
        )
    return texts


def main() -> None:
    given = sys.argv[1] if sys.argv[1:] else str(QUESTIONS)
    if given.isdigit():
        texts, name = generated(int(given)), "generated questions"
    else:
        stems = (normalise(question.text) for question in read_questions(given, unique=False))
        texts, name = list(dict.fromkeys(stems)), f"distinct questions of {given}"
    ours, quick = timed(lambda: set(near_pairs(texts)))
    theirs, slow = timed(lambda: all_pairs(texts))
    print(
        f"duplicate scan, {len(texts):,} {name}: {quick:.2f} s against {slow:.2f} s for all pairs "
        f"({slow / quick:.0f}x); {len(ours & theirs):,} of its {len(theirs):,} pairs, "
        f"and {len(ours - theirs)} others"
    )
    if ours != theirs:
        raise SystemExit("the two scans disagree")


if __name__ == "__main__":
    main()
