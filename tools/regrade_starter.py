"""Grade the starter results by today's rules and the stored labels: `python tools/regrade_starter.py`.

It asks no model. The labels in `data/starter/labels.csv` settle the open answers that the rules are unsure of.
A language model wrote them, and no person has checked them.
"""

import csv
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import leaderboard
from leaderboard.actions.import_results.files import GRADING
from leaderboard.actions.import_results.job import ingest
from leaderboard.actions.starter import BENCHMARK, LABELLED
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.walk import find_sources
from leaderboard.grading.rules.grader import grade_by_rules
from leaderboard.paths import DATA_DIR
from leaderboard.records import RULES, Item, Response, Run, RunKey, Verdict
from leaderboard.store.database import Database
from leaderboard.text import normalise

FOLDER = DATA_DIR / "starter"
Labels = dict[tuple[str, str], Verdict]


def read_labels() -> Labels:
    with (FOLDER / "labels.csv").open(encoding="utf-8", newline="") as file:
        return {
            _key(row["question_id"], row["response"]): Verdict(
                LABELLED,
                row["verdict"] == "right",
                reason=f"Labelled by a model, not a person. {row['reason']}",
            )
            for row in csv.DictReader(file)
        }


def _key(question_id: str, reply: str | None) -> tuple[str, str]:
    """Replies that differ only in case, spacing or a last full stop share a label."""
    return question_id, normalise(reply or "").rstrip(".")


def _is_labelled(run: RunKey) -> bool:
    return run.benchmark == BENCHMARK and run.format == "open"


def regraded(items: Iterable[Item], labels: Labels) -> Iterator[Item]:
    """The new verdicts take the old ones' place, as the starter ships no history."""
    for item in items:
        if isinstance(item, Run) and _is_labelled(item.key):
            yield replace(item, primary_grader=LABELLED)
        elif isinstance(item, Response):
            others = [verdict for verdict in item.verdicts if verdict.grader not in (RULES, LABELLED)]
            by_rules = grade_by_rules(item)
            settled = [_settled(item, by_rules, labels)] if _is_labelled(item.run) else []
            yield replace(item, verdicts=[by_rules, *others, *settled])
        else:
            yield item


def _settled(response: Response, by_rules: Verdict, labels: Labels) -> Verdict:
    """The rules' verdict where they are sure, and the label elsewhere. An answer with no label stays unsure."""
    label = labels.get(_key(response.question_id, response.response))
    if label and not by_rules.sure:
        return replace(label, extracted=by_rules.extracted, rules_version=by_rules.rules_version)
    if not by_rules.sure:
        print(f"No label for {response.question_id}: {response.response!r}")
    return replace(by_rules, grader=LABELLED, reason=f"By the rules: {by_rules.reason}")


def regrade(folder: Path = FOLDER) -> None:
    labels = read_labels()
    for path in sorted(folder.glob("*.parquet")):
        with tempfile.TemporaryDirectory() as scratch:
            db = Database(Path(scratch) / "starter.duckdb")
            [(reader, source)] = find_sources([path], ReadOptions(), Path(scratch), GRADING).sources
            ingest(db, regraded(reader.read(source), labels), path.name)
            leaderboard.export(path, db=db.path)
        print(path.name)


if __name__ == "__main__":
    regrade()
