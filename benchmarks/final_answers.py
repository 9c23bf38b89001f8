"""The `rules` grader on ZeroEval's maths and code answers, beside math-verify alone on the whole reply.

python -m benchmarks.final_answers result_dirs/ zeroeval-settled.csv

The CSV file has `dataset`, `generator`, `id` and `settled`, which is right, wrong or unfinished.
"""

import argparse
import csv
import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import Response, RunKey

Marker = Callable[[Response], bool | None]
MATHS = ("math-l5", "gsm")


def settled_responses(results: Path, settled: Path) -> Iterator[Response]:
    """Every response, with the tag `settled` where its verdict is known."""
    with settled.open(encoding="utf-8", newline="") as file:
        known = {
            (row["dataset"], row["generator"], row["id"]): row["settled"] for row in csv.DictReader(file)
        }
    for path in sorted(results.rglob("*.json")):
        for row in json.loads(path.read_text(encoding="utf-8")):
            key = row["dataset"], row["generator"], str(row["id"])
            yield Response(
                RunKey("ZeroEval", row["generator"], "open"),
                row["dataset"],
                str(row["id"]),
                row.get("question") or row["problem"],
                gold=[row["answer"]],
                tags={"settled": known.get(key, "")},
                response=row["output"][0],
            )


def rules(response: Response) -> bool | None:
    return grade_by_rules(response).correct


def math_verify(response: Response) -> bool:
    from math_verify import parse, verify

    return bool(verify(parse(f"${response.gold[0].removeprefix('# ')}$"), parse(response.response or "")))


def mistakes(responses: list[Response], marker: Marker = rules) -> dict[str, tuple[int, int]]:
    """For right, wrong and unfinished responses: how many the marker gets wrong, and how many there are."""
    settled = [(response.tags["settled"], response) for response in responses if response.tags["settled"]]
    missed = Counter(kind for kind, response in settled if bool(marker(response)) != (kind == "right"))
    return {kind: (missed[kind], total) for kind, total in Counter(kind for kind, _ in settled).items()}


def sure_share(responses: list[Response]) -> float:
    return 100 * sum(bool(grade_by_rules(response).sure) for response in responses) / len(responses)


def report(title: str, responses: list[Response], marker: Marker) -> None:
    start = time.process_time()
    found = mistakes(responses, marker)
    milliseconds = 1000 * (time.process_time() - start) / sum(total for _, total in found.values())
    parts = (
        f"{kind} {'lost' if kind == 'right' else 'credited'} {missed:,} of {total:,} ({missed / total:.2%})"
        for kind, (missed, total) in sorted(found.items())
    )
    print(f"{title}, {marker.__name__}: {'; '.join(parts)}; {milliseconds:.2f} CPU ms a response")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="ZeroEval's result_dirs")
    parser.add_argument("settled", type=Path)
    given = parser.parse_args()
    responses = list(settled_responses(given.results, given.settled))
    maths = [response for response in responses if response.dataset in MATHS and response.tags["settled"]]
    report("maths and code", responses, rules)
    print(f"{sure_share(maths):.1f}% of the {len(maths):,} settled maths verdicts are sure")
    for marker in (rules, math_verify):
        report("maths", maths, marker)


if __name__ == "__main__":
    main()
