"""Logs with features that the tools' commonest output lacks."""

import re
import zipfile
from pathlib import Path

import pytest
from log_files import read

import leaderboard
from leaderboard.formats.files.archives import Unpacker
from leaderboard.formats.files.opening import InputFile

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "logs"


@pytest.mark.parametrize(
    ("case", "accuracy", "scored"),
    [
        ("promptfoo-grader-error", 66.7, 6),
        ("inspect-retry", 80, 10),
        ("inspect-shards", 50, 4),
        ("inspect-headline", 100, 3),
        ("inspect-role", 100, 1),
        ("inspect-misc", 50, 2),
        ("helm-valid-split", 100, 3),
        ("helm-gsm", 100, 3),
    ],
)
def test_each_is_one_ranked_run_at_the_right_figure(db, case, accuracy, scored):
    leaderboard.import_results(CASES / case)
    assert leaderboard.rank().accuracy.round(1).tolist() == [accuracy]
    assert len(db.rows("SELECT 1 FROM results WHERE ranked AND correct IS NOT NULL")) == scored


def test_a_retry_imported_later_takes_the_place_of_the_sample_that_failed():
    for log in sorted((CASES / "inspect-retry").iterdir()):
        leaderboard.import_results(log)
    assert leaderboard.rank()[["accuracy", "unscored"]].to_numpy().tolist() == [[80, 0]]


def test_inspects_reasons_invalidations_and_cached_tokens():
    found = read(CASES / "inspect-misc")
    assert [verdict.status for verdict in found.verdicts()] == ["no_answer", "unjudged", "unjudged", "scored"]
    assert "sandbox broke" in found.verdicts()[2].reason
    assert found.responses[0].usage["input_tokens"] == 2012


def test_lighteval_with_an_instruction_that_is_the_whole_query():
    responses = read(CASES / "lighteval-instruction").responses
    assert len({response.dataset for response in responses}) == 2
    for response in responses:
        assert (response.run.format, len(response.choices)) == ("mcq", 4)
        assert response.question.endswith("?")
    assert (responses[0].choices[1], responses[0].gold) == ("Lima", ["B"])


def test_archive_members_get_names_that_windows_accepts_and_read_as_before(tmp_path):
    details = next((CASES / "lighteval-instruction").rglob("details_mmlu*")).read_bytes()
    with zipfile.ZipFile(tmp_path / "logs.zip", "w") as archive:
        archive.writestr(
            "details/aux/2026-01-02T03:04:05.6/details_mmlu_pro|5_2026-01-02T03:04:05.6.parquet", details
        )
        archive.writestr(
            "a:subject=law,model=m./scenario_state.json",
            (CASES / "helm-gsm/scenario_state.json").read_bytes(),
        )
    Unpacker(1).unpack(InputFile(tmp_path / "logs.zip", "logs.zip"), tmp_path / "out")
    names = [path.name for path in (tmp_path / "out").rglob("*")]
    assert len(names) == 6 and not any(re.search(r"[:|]|\.$|^aux$", name) for name in names)
    leaderboard.import_results(tmp_path / "logs.zip")
    found = (
        leaderboard.sql("SELECT DISTINCT model, dataset, method FROM results ORDER BY 1").to_numpy().tolist()
    )
    assert found == [["aux", "mmlu_pro", "5-shot"], ["m", "a:subject=law", "5-shot"]]
