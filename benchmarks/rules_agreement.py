"""The `rules` grader against other people's verdicts, beside simpler rules on the same data.

python -m benchmarks.rules_agreement --evouna PATH --answer-matching PATH --craft-md PATH --mmlu-pro PATH
"""

import argparse
import csv
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from leaderboard.actions.import_results.files import GRADING
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.published.craft_md import CASES
from leaderboard.formats.walk import find_sources
from leaderboard.grading.judge.grader import Judge
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.models.backend import Reply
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


def rated_alike(path: Path) -> Iterator[Response]:
    """The answer-matching project's responses on which its two annotators agree. A rating of 4 or 5 is right."""
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if (right := row["rating_1"] >= 4) == (row["rating_2"] >= 4):
            asked = RunKey("MMLU-Pro", row["model"], "open"), "", row["question_id"], row["question"], None
            yield Response(
                *asked, [row["gold"]], response=row["response"], verdicts=[Verdict("source", right)]
            )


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


def only_unsure_errors(responses: list[Response]) -> dict[str, float]:
    """For each model, the points by which `--only-unsure` misses the people's score with a judge that copies them."""
    judge, errors = Judge("judge:people", "people", only_unsure=True), defaultdict(list)
    for response in responses:
        right = bool(response.verdicts[0].correct)
        scripted = Reply("GRADE: Correct" if right else "GRADE: Incorrect", {})
        verdict = judge.without_asking(response) or judge.verdict(response, "", scripted)
        errors[response.run.model].append(bool(verdict.correct) - right)
    return {model: 100 * sum(each) / len(each) for model, each in errors.items()}


def report_on_people(title: str, responses: list[Response]) -> None:
    report(f"{title}, disagreements with people", responses, containment)
    print("  {:.1f}% of the verdicts are sure, and {:.1f}% of those agree".format(*sure_verdicts(responses)))
    graded = [(grade_by_rules(response), response.verdicts[0].correct) for response in responses]
    for kind, said in ("rejections", False), ("acceptances", True):
        overturned = [theirs != said for ours, theirs in graded if not ours.sure and ours.correct == said]
        print(f"  people overturned {sum(overturned):,} of {len(overturned):,} unsure {kind}")
    errors = ", ".join(f"{model} {points:+.2f}" for model, points in only_unsure_errors(responses).items())
    print(f"  --only-unsure with a judge that copies them is off by: {errors}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evouna", type=Path, help="NQ.json, or an archive of its repository")
    parser.add_argument("--answer-matching", type=Path, help="its rated MMLU-Pro answers, as JSON lines")
    parser.add_argument("--craft-md", type=Path, help="the folder of its repository")
    parser.add_argument("--mmlu-pro", type=Path, help="a folder of its output files")
    given = parser.parse_args()
    if not any(vars(given).values()):
        parser.error("name at least one set of data")
    if given.evouna:
        report_on_people("EVOUNA", list(labelled(given.evouna)))
    if given.answer_matching:
        report_on_people("Answer matching", list(rated_alike(given.answer_matching)))
    if given.craft_md:
        report("CRAFT-MD, wrong options accepted", list(wrong_options(given.craft_md)), containment)
    if given.mmlu_pro:
        for model, right in right_by_model(labelled(given.mmlu_pro)).items():
            report(f"MMLU-Pro, {model}, right answers lost", right, last_answer_is)


if __name__ == "__main__":
    main()
