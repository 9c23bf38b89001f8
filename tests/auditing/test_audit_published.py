"""The audit on other people's results, against what people found in them."""

import ast
import csv
import shutil

import pytest

import leaderboard
from leaderboard.actions import starter
from leaderboard.actions.audit.evidence import stored_evidence
from leaderboard.actions.selection import resolve
from leaderboard.auditing.checks import judge_error, self_grading, suspect_gold
from leaderboard.text import normalise
from leaderboard.view import View


def evidence_of(db, *paths, **options):
    leaderboard.import_results(*paths, db=db.path, **options)
    return stored_evidence(db, resolve(db, View()))


def test_suspect_golds_are_those_that_mmlu_redux_found_faulty(db, unpacked):
    [root] = unpacked("mmlu-redux.tar.xz").iterdir()
    evidence = evidence_of(db, root / "outputs" / "original_helm", benchmark="MMLU-Redux")
    labels = {}
    for path in (root / "mmlu_redux").glob("*.csv"):
        with path.open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                labels[normalise(row["question"]), normalise(ast.literal_eval(row["choices"])[0])] = row[
                    "error_type"
                ]
    annotated = {
        number: labels[key].lower()
        for number, asked in evidence.questions.items()
        if (key := (asked.stem, normalise(asked.options[0]))) in labels
    }
    found = {finding.question.number for finding in suspect_gold.check(evidence).findings} & set(annotated)
    faulty = {number for number, label in annotated.items() if label != "ok"}
    wrong = {number for number, label in annotated.items() if "groundtruth" in label.replace(" ", "")}
    assert len(wrong) >= 60
    assert len(found & faulty) / len(found) >= 36 / 47
    assert len(found & wrong) >= 29


def test_zeroeval_has_no_high_finding(db, published):
    leaderboard.import_results(published("zeroeval-sample.tar.xz"), columns={"model": "generator"})
    found = leaderboard.audit()
    assert "high" not in set(found.severity)
    [gold] = [row for row in found.attrs["checks"] if row["check"] == "suspect_gold"]
    assert gold["examined"] > 0.99 * gold["total"]


@pytest.mark.slow
def test_no_question_of_the_starter_results_has_a_finding(db):
    starter.load(db)
    for benchmark in ("starter", "elementary"):
        assert leaderboard.audit(benchmark=benchmark).question_id.isna().all()


def test_big_bench_hard_does_not_drown_in_high_findings(db, published):
    leaderboard.import_results(published("big-bench-hard.tar.xz"))
    found = leaderboard.audit()
    assert sum(row["questions"] for row in found.attrs["overlap"]) == 6511
    high = found[found.severity == "high"]
    assert set(high.check) == {"duplicate", "suspect_gold"}
    assert len(high) < 10


def test_craft_md_marks_gold_answers_wrong_and_gpt_4_judges_itself(db, unpacked, tmp_path):
    """On one model and a ninth of the cases, to stay quick."""
    [root] = unpacked("craft-md.tar.xz").iterdir()
    shutil.copytree(root / "data", tmp_path / "craft" / "data")
    (sample := tmp_path / "craft" / "results" / "gpt4_1106").mkdir(parents=True)
    for case in sorted((root / "results" / "gpt4_1106").iterdir())[::9]:
        shutil.copy(case, sample)
    evidence = evidence_of(db, tmp_path / "craft")
    equal = leaderboard.sql("""
        SELECT question_id FROM results
        WHERE format = 'open' AND method = 'vignette' AND NOT correct
            AND lower(trim(response)) = lower(trim(gold))
    """)
    found = [
        finding.question.question_id
        for finding in judge_error.check(evidence).findings
        if finding.severity == "high" and finding.runs[0].key[2:4] == ("open", "vignette")
    ]
    assert len(found) >= len(equal) > 0
    assert set(found) >= set(equal.question_id)
    assert "GPT-4 judged its own answers" in self_grading.check(evidence).findings[0].detail
