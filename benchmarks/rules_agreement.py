"""The `rules` grader against other people's verdicts, beside simpler rules on the same data.

python -m benchmarks.rules_agreement --evouna PATH --craft-md PATH --mmlu-pro PATH
"""

import argparse
import csv
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from leaderboard.actions.import_results.job import GRADING
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.published.craft_md import CASES
from leaderboard.formats.walk import find_sources
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.records import Response, RunKey, Verdict
from leaderboard.text.options import option_index

Marker = Callable[[Response], bool | None]


def labelled(path: Path) -> Iterator[Response]:
    """The responses that their source scored."""
    with tempfile.TemporaryDirectory() as scratch:
        for reader, source in find_sources([path], ReadOptions(), Path(scratch), GRADING).sources:
            for item in reader.read(source):
                if isinstance(item, Response) and item.verdicts and item.verdicts[0].correct is not None:
                    yield item


def wrong_options(repository: Path) -> Iterator[Response]:
    """Each wrong option of CRAFT-MD, given as an open answer."""
    run, wrong = RunKey("CRAFT-MD", "wrong options", "open"), Verdict("source", False)
    with (repository / CASES).open(encoding="utf-8", newline="") as file:
        for case in csv.DictReader(file):
            options = [case[f"choice_{number}"] for number in range(1, 5)]
            asked = run, "", case["case_id"], case["case_vignette"], None, [case["answer"]]
            if case["answer"] in options:
                for option in set(options) - {case["answer"]}:
                    yield Response(*asked, response=option, verdicts=[wrong])


def rules(response: Response) -> bool | None:
    return grade_by_rules(response).correct


def containment(response: Response) -> bool:
    return any(gold.lower() in (response.response or "").lower() for gold in response.gold)


def last_answer_is(response: Response) -> bool:
    said = re.findall(r"answer is \(?([A-J])\b", response.response or "")[-1:]
    return [option_index(label, response.choices) for label in said] == [
        option_index(gold, response.choices) for gold in response.gold
    ]


def disagreement(responses: Iterable[Response], marker: Marker = rules) -> float:
    """In percent. A response that is left unscored disagrees."""
    counts = Counter(marker(response) != response.verdicts[0].correct for response in responses)
    return 100 * counts[True] / counts.total()


def right_by_model(responses: Iterable[Response]) -> dict[str, list[Response]]:
    right = defaultdict(list)
    for response in responses:
        if response.verdicts[0].correct:
            right[response.run.model].append(response)
    return right


def report(title: str, responses: list[Response], baseline: Marker) -> None:
    ours, theirs = disagreement(responses), disagreement(responses, baseline)
    ratio = f" ({ours / theirs:.2f} times)" if theirs else ""
    print(f"{title} of {len(responses):,}: rules {ours:.2f}%, {baseline.__name__} {theirs:.2f}%{ratio}")


def sure_verdicts(responses: list[Response]) -> tuple[float, float]:
    """In percent: the verdicts that are sure, and those of them that agree with the source."""
    graded = ((grade_by_rules(response), response.verdicts[0]) for response in responses)
    agreed = [ours.correct == theirs.correct for ours, theirs in graded if ours.sure]
    return 100 * len(agreed) / len(responses), 100 * sum(agreed) / len(agreed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evouna", type=Path, help="NQ.json, or an archive of its repository")
    parser.add_argument("--craft-md", type=Path, help="the folder of its repository")
    parser.add_argument("--mmlu-pro", type=Path, help="a folder of its output files")
    given = parser.parse_args()
    if not (given.evouna or given.craft_md or given.mmlu_pro):
        parser.error("name at least one set of data")
    if given.evouna:
        responses = list(labelled(given.evouna))
        report("EVOUNA, disagreements with people", responses, containment)
        print(
            "  {:.1f}% of the verdicts are sure, and {:.1f}% of those agree".format(*sure_verdicts(responses))
        )
    if given.craft_md:
        report("CRAFT-MD, wrong options accepted", list(wrong_options(given.craft_md)), containment)
    if given.mmlu_pro:
        for model, right in right_by_model(labelled(given.mmlu_pro)).items():
            report(f"MMLU-Pro, {model}, right answers lost", right, last_answer_is)


if __name__ == "__main__":
    main()
