"""The CPU time to grade a 50 KB reasoning reply, beside the time to split the same reply into words.

python -m benchmarks.long_replies
"""

import random
import re
import time
from collections.abc import Callable
from functools import partial

from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import Response, RunKey

_THOUGHTS = (
    "So we have {} + {} = {}.",
    "Wait, maybe the answer is {}, or it could be {} when x = {}.",
    "Let me check the case of {} rows, {} columns and {} tiles again.\n\n",
    "That gives $\\frac{{{}}}{{{}}}$, which is not {}.",
)
_ENDINGS = (
    ("a number", "42", None, "Therefore the answer is \\boxed{42}."),
    ("a number, unannounced", "42", None, "So there are 42 tiles."),
    ("words", "Oslo", None, "The answer is Oslo."),
    ("an option", "B", ["41", "42", "43", "44"], "The answer is (B)."),
)


def milliseconds(work: Callable[[], object], repeats: int = 30) -> float:
    work()
    start = time.process_time()
    for _ in range(repeats):
        work()
    return 1000 * (time.process_time() - start) / repeats


def main() -> None:
    chance = random.Random(0)
    thoughts = (chance.choice(_THOUGHTS).format(*chance.sample(range(100), 3)) for _ in range(2000))
    reasoning = " ".join(thoughts)[:50_000].rpartition("\n\n")[0]
    baseline = milliseconds(partial(re.findall, r"\w+", reasoning))
    print(f"splitting it into words: {baseline:.1f} ms")
    for kind, gold, choices, ending in _ENDINGS:
        for shape, reply in ("in a block", f"<think>{reasoning}</think>"), ("untagged", f"{reasoning}\n\n"):
            text = reply if "unannounced" not in kind else reply.replace("the answer is", "it is")
            run = RunKey("b", "m", "mcq" if choices else "open")
            response = Response(
                run, "d", "1", "How many tiles are there?", choices, [gold], response=text + ending
            )
            if not grade_by_rules(response).correct:
                raise SystemExit(f"{kind}, {shape}: the reply was misread")
            taken = milliseconds(partial(grade_by_rules, response))
            print(f"{kind}, {shape}: {taken:.1f} ms ({taken / baseline:.1f} times)")


if __name__ == "__main__":
    main()
