"""The few-shot leak scan, against difflib's longest match. An argument sets the number of questions."""

import sys
from difflib import SequenceMatcher

from benchmarks.generated_texts import Writer, timed
from leaderboard.auditing.checks.few_shot_leak import LEAK
from leaderboard.text.similarity import overlap

QUESTIONS, SHOTS = 1000, 5


def by_difflib(question: str, examples: list[str]) -> float:
    matcher, shares = SequenceMatcher(None, b=question, autojunk=False), []  # it indexes `b` once
    for example in examples:
        matcher.set_seq1(example)
        shares.append(matcher.find_longest_match().size / min(len(question), len(example)))
    return max(shares)


def main() -> None:
    writer, cases = Writer(), []
    for number in range(int(sys.argv[1]) if sys.argv[1:] else QUESTIONS):
        question, examples = writer.question(), [writer.question() for _ in range(SHOTS)]
        if number % 10 == 0:
            examples[writer.rng.integers(SHOTS)] = writer.edited(question)
        cases.append((question, examples))
    ours, quick = timed(lambda: [overlap(*case) for case in cases])
    theirs, slow = timed(lambda: [by_difflib(*case) for case in cases])
    if ours != theirs:
        raise SystemExit("the two scans disagree")
    print(
        f"leak scan, {len(cases):,} generated questions x {SHOTS} examples: {quick:.2f} s against difflib's "
        f"{slow:.2f} s ({slow / quick:.0f}x); every overlap equal, {sum(x >= LEAK for x in ours)} findings"
    )


if __name__ == "__main__":
    main()
