"""How often judges agree with people on a seeded sample of EVOUNA, beside `rules` on the same sample.

python -m benchmarks.judge_agreement EVOUNA/NQ.json google/flan-t5-large --prompt brief
"""

import argparse
import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from leaderboard.actions.grade.graders import AskedJudge, Grader, Rules
from leaderboard.actions.import_results.files import GRADING
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.walk import find_sources
from leaderboard.grading.judge.grader import Judge
from leaderboard.grading.judge.prompts import DEFAULT, load_template
from leaderboard.models.asking import Asker, open_backend
from leaderboard.models.journal import Journal
from leaderboard.records import Response


def labelled_sample(path: Path, size: int, seed: int, scratch: Path) -> list[Response]:
    """A smaller sample with the same seed is the start of a larger one."""
    sources = find_sources([path], ReadOptions(), scratch, GRADING).sources
    items = (item for reader, source in sources for item in reader.read(source))
    labelled = [
        r for r in items if isinstance(r, Response) and r.verdicts and r.verdicts[0].correct is not None
    ]
    if not labelled:
        raise SystemExit(f"{path}: no responses with people's verdicts; give EVOUNA's NQ.json")
    labelled.sort(key=lambda r: random.Random(f"{seed} {r.run.model} {r.question}").random())
    return labelled[:size]


def measure(grader: Grader, sample: Sequence[Response]) -> float:
    """Prints and returns the agreement. A response left unjudged counts as a disagreement."""
    start = time.process_time()
    given = [verdict and verdict.correct for verdict in grader.grade(sample, lambda done, total: None)]
    pairs = [(response.verdicts[0].correct, ours) for response, ours in zip(sample, given, strict=True)]
    agreed = sum(theirs == ours for theirs, ours in pairs)
    print(
        f"{grader.name}: agrees on {agreed} of {len(pairs)} ({agreed / len(pairs):.1%}); "
        f"too lenient {pairs.count((False, True))}, too strict {pairs.count((True, False))}, "
        f"unjudged {given.count(None)}; {(time.process_time() - start) / len(pairs):.3f} CPU s a response"
    )
    return agreed / len(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="EVOUNA's NQ.json, or an archive of its repository")
    parser.add_argument("judges", nargs="*", help="models, run in this process unless --base-url is given")
    parser.add_argument("--prompt", default=DEFAULT)
    parser.add_argument("--base-url")
    parser.add_argument("--sample", type=int, default=300)
    parser.add_argument("--skip", type=int, default=0, help="leave out those that a prompt was developed on")
    parser.add_argument("--max-tokens", type=int)
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--only-unsure", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--journal", type=Path, help="keep the replies here, and reuse them")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sample = labelled_sample(given.data, given.skip + given.sample, given.seed, Path(scratch))[
            given.skip :
        ]
        print(f"People marked {sum(bool(r.verdicts[0].correct) for r in sample)} of {len(sample)} correct.")
        baseline = measure(Rules(), sample)
        journal = Journal(given.journal or Path(scratch) / "journal.jsonl")
        for model in given.judges:
            backend = open_backend(
                model, local=not given.base_url, base_url=given.base_url, batch_size=given.batch_size
            )
            template = load_template(given.prompt)
            template = replace(template, max_tokens=given.max_tokens or template.max_tokens)
            judge = Judge(model, model, template, given.only_unsure)
            agreement = measure(AskedJudge(model, judge, Asker(backend, journal), {}), sample)
            print(f"  {agreement / baseline:.2f} times the agreement of rules")


if __name__ == "__main__":
    main()
