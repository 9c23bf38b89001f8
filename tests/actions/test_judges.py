"""Agreement between graders, and what the choice of grader changes."""

import made
import numpy as np
import pytest
from judged import twice
from statsmodels.stats.inter_rater import cohens_kappa

import leaderboard
from leaderboard.actions.judges.comparison import GraderComparison
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.judges import agreement
from leaderboard.records import Verdict
from leaderboard.store import verdicts
from leaderboard.view import View

PAIR = ("rules", "source")


@pytest.fixture
def two_models(shared):
    return shared(
        made.store,
        twice("terse", [1, 1, 1, 0, 0], [1, 1, 1, 1, 0], dataset="x"),
        twice("terse", [1, 0, 0, 0, None], [1, 1, 0, 0, 1], dataset="y"),
        twice("wordy", [1, 1, 1, 1, 0], [1, 0, 0, 0, 0], dataset="x"),
        twice("wordy", [1, 1, 1, 0, 1], [1, 1, 0, 0, None], dataset="y"),
    )


def test_agreement_counts_what_both_have_scored(two_models, cli):
    [row] = cli("judges", "--json").json
    assert row == {
        "grader": "rules",
        "reference": "source",
        "agreement": pytest.approx(100 * 12 / 18),
        "kappa": pytest.approx(cohens_kappa([[7, 2], [4, 5]]).kappa),
        "responses": 18,
        "both_right": 7,
        "only_grader": 2,
        "only_reference": 4,
        "both_wrong": 5,
    }


def test_kappa_matches_statsmodels():
    tables = np.random.default_rng(0).integers(1, 500, (50, 4))
    expected = [cohens_kappa(table.reshape(2, 2)).kappa for table in tables]
    assert agreement.kappa(*tables.T.astype(float)) == pytest.approx(expected)


def test_kappa_is_undefined_only_where_chance_explains_everything(db, cli):
    made.store(db, twice("same", [1, 1], [1, 1]), twice("opposed", [1, 1], [0, 0]))
    rows = cli("judges", "--by", "model", "--json").json
    assert {row["model"]: row["kappa"] for row in rows} == {"same": None, "opposed": 0}
    assert "undefined" in cli("judges", "--model", "same").out


def test_breakdowns_filters_and_sides(two_models):
    cells = leaderboard.judges(by=["model", "dataset"]).set_index(["model", "dataset"]).agreement
    assert cells.to_dict() == {("terse", "x"): 80, ("terse", "y"): 75, ("wordy", "x"): 40, ("wordy", "y"): 75}
    assert leaderboard.judges(model="wordy", dataset="x").agreement.tolist() == [40]
    for turned in (leaderboard.judges(grader="source"), leaderboard.judges(reference="rules")):
        assert turned[["grader", "only_grader", "only_reference"]].to_numpy().tolist() == [["source", 4, 2]]


def test_only_a_graders_latest_verdict_counts(db):
    made.store(db, twice("m", [1, 1], [0, 0]))
    verdicts.add_verdicts(db, [(0, Verdict("rules", True)), (1, Verdict("rules", None, "unjudged"))])
    assert leaderboard.judges()[["agreement", "responses"]].to_numpy().tolist() == [[100, 1]]


def test_a_logs_named_metric_is_not_the_first_pair(db):
    responses = twice("m", [1, 0], [1, 1])
    for response in responses:
        response.verdicts.append(Verdict("source:acc", response.verdicts[0].correct))
    made.store(db, responses)
    assert agreement.grader_pairs(scope_of(db, View()))[-1] == ("source:acc", "source")


def test_disagreements_page_across_runs(two_models):
    db = two_models
    comparison = GraderComparison(db, scope_of(db, View()), PAIR)
    whole = comparison.disagreements()
    assert (whole.model + whole.dataset + whole.question_id).tolist() == [
        *("tersexq3", "terseyq1", "wordyxq1", "wordyxq2", "wordyxq3", "wordyyq2")
    ]
    assert set(whole.grader_reason) == {"rules has its reasons."}
    for start in range(7):
        page = comparison.disagreements(start=start, limit=2)
        assert page.response_id.tolist() == whole.response_id.tolist()[start : start + 2]
    rejected = GraderComparison(db, scope_of(db, View(datasets="y")), PAIR).disagreements(accepted=False)
    assert rejected[["model", "grader_correct"]].to_numpy().tolist() == [["wordy", False]]


def test_the_ranking_moves_with_the_grader(db, cli):
    made.store(
        db,
        twice("terse", [1, 1, 0, 0], [1, 1, 0, 0]),
        twice("wordy", [1, 1, 1, 0], [1, 0, 0, 0]),
        twice("half-graded", [1, 1, 1, 1], [1, 1, None, None]),
    )
    rows = cli("judges", "--show", "ranking", "--json").json
    assert [(r["model"], r["reference_place"], r["grader_place"], r["change"]) for r in rows] == [
        ("half-graded", None, None, 0),
        ("wordy", 1, 2, -50),
        ("terse", 2, 1, 0),
    ]
    assert "2 of 2 runs change place" in cli("judges", "--show", "ranking").out


def test_the_gap_moves_with_a_judge_that_graded_only_open_answers(db, cli):
    made.store(db, made.run("m", [1, 1, 1, 0], "mcq"), twice("m", [1, 0, 0, 0], [1, 1, 0, 0], "judge:j"))
    [row] = cli("judges", "--show", "gap", "--json").json
    assert (row["grader"], row["reference_gap"], row["grader_gap"], row["change"]) == ("judge:j", 50, 25, -25)
    assert row["reference_gap"] == leaderboard.gap().gap[0]


@pytest.mark.parametrize("show", ["agreement", "disagreements", "ranking", "gap"])
def test_every_report_prints(two_models, cli, show):
    outcome = cli("judges", "--show", show)
    assert outcome.status == 0
    assert ("both formats" if show == "gap" else "rules") in outcome.out


def test_one_grader_is_an_empty_report(db, cli):
    made.store_once(db, made.run("m", [1, 0]))
    assert cli("judges", "--json").json == []
    assert "leaderboard grade" in cli("judges").out


@pytest.mark.parametrize(
    ("flags", "cure"),
    [
        ("--reference rulez", "choose from: rules, source"),
        ("--grader rules --reference rules", "another grader"),
        ("--by colour", "choose from: dataset, model"),
        ("--by model --show gap", "leave one of them out"),
        ("--size 5", "--show corrected"),
        ("--show corrected", "Judges page"),
        ("--show corrected --sample gone", "no review sample is named 'gone'"),
        ("--show corrected --reference source", "--size"),
        ("--show corrected --size 0", "from 1 to"),
        ("--show corrected --size 5 --seed -1", "seed"),
    ],
)
def test_a_mistake_names_its_cure(two_models, cli, flags, cure):
    outcome = cli("judges", *flags.split())
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cure in outcome.err


def test_a_change_between_ratings_is_on_their_scale(cli, tmp_path):
    (path := tmp_path / "rated.csv").write_text("model,id,response,score,grader\nm,1,x,8,a\nm,1,x,6,b\n")
    leaderboard.import_results(path, scale="1:10")
    out = cli("judges", "--show", "ranking", "--grader", "a", "--reference", "b").out
    assert "moves most: +2.00 points" in out and out.rstrip().endswith("+2.00")
