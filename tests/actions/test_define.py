"""A benchmark's definition: what the first import declares, what `define` changes, and what follows it."""

import gzip
import json
import random
from pathlib import Path

import duckdb
import pytest
from boards import BOARDS, case, inspect_log, scores
from made import run, store, store_once

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions import changes
from leaderboard.actions.judges.queue import draw_sample, queue
from leaderboard.actions.signing import signed
from leaderboard.records import Claim, Definition, Verdict
from leaderboard.store.database import Database
from leaderboard.store.verdicts import add_verdicts
from leaderboard.view import View

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"
AGENTS = {"columns": {"question_id": "task_id", "correct": "is_resolved"}}


def test_a_dataset_has_one_metric_whatever_each_run_scored(db, cli):
    case(db, "metric-by-values")
    assert scores() == {"wren": 65, "lark": 30}
    assert leaderboard.compare("acme/lark", "acme/wren", fail_on="regression").difference[0] == pytest.approx(
        -35
    )
    assert "model_graded_qa" in cli("define").out


def test_define_switches_the_metric_of_all_runs_and_of_their_logs_figures(db, tmp_path):
    case(db, "metric-by-values")
    other = scores(grader="source:cites_source")
    assert leaderboard.define(metric="cites_source").metric.tolist() == ["cites_source"]
    assert scores() == other != {"wren": 65, "lark": 30}
    assert set(leaderboard.claims(benchmark="metric-by-values").noise.dropna()) == {"matches"}
    leaderboard.export(tmp_path / "out.jsonl")
    leaderboard.import_results(tmp_path / "out.jsonl", db=(copy := tmp_path / "copy.duckdb"))
    assert leaderboard.define(db=copy).equals(leaderboard.define()) and scores(db=copy) == other
    leaderboard.define(metric="model_graded_qa")
    assert scores() == {"wren": 65, "lark": 30}
    log = changes.changes(db, "metric-by-values").log
    for entry, before in zip(log.entries[::-1], (other, scores()), strict=True):
        changes.undo(db, log, entry, signed("Ann"))
        assert scores() == before
    leaderboard.import_results(tmp_path / "out.jsonl", replace=True)
    assert scores() == {"wren": 65, "lark": 30}


def test_an_export_made_under_another_metric_leaves_the_logs_figures_right(db, tmp_path):
    case(db, "metric-by-values")
    query = "SELECT model, metric, value FROM claims WHERE with_run ORDER BY ALL"
    figures = db.rows(query)
    leaderboard.define(metric="cites_source")
    leaderboard.export(tmp_path / "out.jsonl")
    leaderboard.define(metric="model_graded_qa")
    for replace in (False, True):
        leaderboard.import_results(tmp_path / "out.jsonl", replace=replace)
        assert scores() == {"wren": 65, "lark": 30} and db.rows(query) == figures


def test_a_correction_outlasts_a_change_of_metric(db, tmp_path):
    leaderboard.import_results(inspect_log(tmp_path / "a.json", "a", {"x": [0, 0], "y": [0, 1]}))
    leaderboard.correct("0", gold="Reply 0 in a.json", author="Ann", reason="The key was wrong.")
    leaderboard.define(metric="y")
    assert (scores(), scores(as_published=True)) == ({"a": 100}, {"a": 50})


def test_a_run_that_lacks_the_metric_is_listed_apart_and_the_gate_refuses_it(db, cli, tmp_path):
    inspect_log(tmp_path / "logs" / "a.json", "narrow", {"cites": [1, 1, 1, 1]})
    inspect_log(tmp_path / "logs" / "b.json", "wide", {"judged": [1, 0, 0, 0], "cites": [1, 1, 0, 0]})
    notes = leaderboard.import_results(tmp_path / "logs").attrs["notes"]
    assert any("lacks judged" in note for note in notes)
    assert scores() == scores(unscored="wrong") == {"wide": 25, "narrow": None}
    assert "Listed apart, for having no scores by judged, the metric of sums: narrow" in cli("rank").out
    gated = cli("compare", "narrow", "wide", "--fail-on", "regression")
    assert gated.status == 2 and "narrow is scored by cites and wide by judged" in gated.err
    leaderboard.define(metric="cites")
    assert scores() == {"narrow": 100, "wide": 50}


def test_another_tools_name_for_accuracy_stands_in_and_is_flagged(db, tmp_path):
    case(db, "task-version", benchmark="b")
    leaderboard.import_results(
        inspect_log(tmp_path / "a.json", "inspected", {"match": [1, 0]}), benchmark="b"
    )
    row = leaderboard.rank().set_index("model").loc["inspected"]
    assert (row.accuracy, row.differences) == (50, "metric: match (sums)")
    leaderboard.define(metric="exact_match")
    assert scores()["inspected"] is None


def test_a_later_import_follows_the_metric_unless_it_names_another_and_replaces(db, tmp_path):
    leaderboard.import_results(inspect_log(tmp_path / "a.json", "a", {"x": [1, 0], "y": [0, 0]}))
    later = inspect_log(tmp_path / "b.json", "b", {"y": [1, 1], "x": [0, 0]})
    assert any("stays x" in note for note in leaderboard.import_results(later, metric="y").attrs["notes"])
    assert scores() == {"a": 50, "b": 0}
    leaderboard.import_results(later, metric="y", replace=True)
    assert scores() == {"a": 0, "b": 100}


def test_the_direction_comes_from_the_name_and_not_from_the_values(db):
    assert "is a higher" not in case(db, "lower-is-better")
    assert scores() == {"close": 98, "far": 70}
    assert leaderboard.define().lower_is_better.tolist() == [True]


def test_an_unknown_direction_is_asked_and_then_holds_for_later_runs(db, tmp_path):
    def log(model, values):
        return inspect_log(tmp_path / f"{model}.json", model, {"drift": values}, reported={"drift": "mean"})

    notes = leaderboard.import_results(log("a", [0, 0.5])).attrs["notes"]
    assert any("is a higher drift better?" in note and "define --scale 1:0" in note for note in notes)
    leaderboard.define(scale="1:0")
    assert not any("higher" in note for note in leaderboard.import_results(log("b", [1, 0])).attrs["notes"])
    (table := tmp_path / "c.csv").write_text(
        "model,dataset,question_id,correct\nc,sums,0,0.1\nc,sums,1,0.1\n"
    )
    leaderboard.import_results(table, benchmark="sums")
    assert scores() == {"a": 75, "b": 50, "c": 90}
    assert set(leaderboard.claims(benchmark="sums").noise.dropna()) == {"matches"}


def test_a_scale_scores_the_values_that_had_none_and_must_hold_them_all(db, tmp_path):
    log = inspect_log(tmp_path / "a.json", "a", {"rating": [10, 4, -1]}, reported={"rating": "mean"})
    leaderboard.import_results(log)
    with pytest.raises(LeaderboardError, match="has the value 10, outside the scale from 1 to 5"):
        leaderboard.define(scale="1:5")
    assert scores() == {"a": None}
    leaderboard.define(scale="1:10")
    assert leaderboard.rank()[["mean", "unscored"]].to_numpy().tolist() == [[pytest.approx(7), 1]]


def test_a_group_has_one_weighting_which_a_log_that_fits_both_does_not_set(db):
    case(db, "group-weights")
    assert scores() == {"lark": 60, "wren": 40, "zebra": 0}
    leaderboard.define(dataset="quiz", average="micro")
    assert scores() == {"lark": 40, "wren": 50, "zebra": 0}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_neither_the_order_of_imports_nor_an_added_run_changes_another_runs_score(tmp_path, seed):
    chance, sources = (
        random.Random(seed),
        {name: BOARDS / "group-weights" / name for name in ("wren", "zebra")},
    )
    for model in ("a", "b"):
        # One run has only whole values and the other fractions, which once chose the metric and its direction.
        steps = [0, 1] if model == "a" else [0.25, 0.5]
        for task, first in ("essays", "judged"), ("copies", "edit_distance"):
            values = {first: chance.choices(steps, k=6), "f1": chance.choices([0, 1], k=6)}
            values = values if task == "essays" else {first: values[first]}
            means = {"edit_distance": "mean", "f1": "mean"}
            inspect_log(tmp_path / model / f"{task}.json", model, values, task, means)
        sources[model] = tmp_path / model

    def by_dataset(db, names):
        leaderboard.import_results(*map(sources.get, names), db=db, benchmark="b")
        found = leaderboard.sql("SELECT model, dataset, avg(score) FROM results GROUP BY ALL", db=db)
        own = {(model, dataset): round(score, 9) for model, dataset, score in found.to_numpy()}
        has_group = "quiz_small" in set(found.dataset)
        return own | (scores(db=db, dataset="quiz") if has_group else {})

    together = by_dataset(tmp_path / "together.duckdb", chance.sample(sorted(sources), 4))
    assert together["wren"] == 40 and len(together) >= 10
    for name in chance.sample(sorted(sources), 4):
        assert by_dataset(tmp_path / "in-turn.duckdb", [name]).items() <= together.items()


def test_unscored_as_wrong_becomes_the_default_of_every_report_and_a_flag_still_wins(db, cli, page):
    case(db, "null-is-failure.jsonl", **AGENTS)
    skipping = scores()
    assert "would tie for first." in cli("rank").out
    assert "count as wrong" in cli("define", "--unscored", "wrong").out
    a, b = skipping
    assert scores() == {a: 60, b: 60} != skipping == scores(unscored="skip")
    assert leaderboard.compare(a, b)[["accuracy_a", "accuracy_b"]].to_numpy().tolist() == [[60, 60]]
    assert "tie for first with 60.0" in page("leaderboard").text
    assert "tie for first with" not in page("leaderboard", unscored=0).text


@pytest.mark.slow
def test_a_site_counts_the_unscored_as_defined(db, tmp_path):
    case(db, "null-is-failure.jsonl", **AGENTS)
    leaderboard.define(unscored="wrong")
    leaderboard.publish(tmp_path / "site", no_text=True)
    text = "".join(path.read_text() for path in (tmp_path / "site").glob("*.html"))
    assert "60.0" in text and "unjudged response counts as wrong" in text


UNEVEN = [
    run("a", [1, 1], dataset="small") + run("a", [1, 0, 0, 0] * 2, dataset="large"),
    run("b", [0, 0], dataset="small") + run("b", [1, 1, 1, 0] * 2, dataset="large"),
]


def test_the_defined_average_is_the_default_and_a_note_says_who_the_other_puts_first(db, cli, page):
    store_once(db, *UNEVEN)
    board = page("leaderboard")
    assert "With the micro average, b would be first." in board.text
    assert "b leads" in board.follow("Count it that way").text
    leaderboard.define(average="micro")
    assert scores() == {"b": 60, "a": 40} and scores(average="macro") == {"a": 62.5, "b": 37.5}
    assert "With the macro average, a would be first. Count it that way (--average macro)" in cli("rank").out


def test_a_note_says_who_would_be_first_with_the_unscored_as_wrong(db, cli):
    store(db, run("lucky", [1] * 18 + [None] * 2), run("steady", [1] * 19 + [0]))
    assert "If unscored responses counted as wrong, steady would be first." in cli("rank").out


def test_a_reader_sets_the_average_of_a_new_benchmark_only(db):
    store_once(db, *UNEVEN)
    declared = [Definition(name, "average", "micro") for name in ("bench", "new")]
    store(db, declared, run("a", [1], benchmark="new"))
    assert [leaderboard.define(benchmark=name).average[0] for name in ("bench", "new")] == ["macro", "micro"]
    leaderboard.remove(benchmark="new")
    assert db.rows("FROM definitions") == []


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"average": "median"}, "median"),
        ({"average": "micro", "dataset": "small"}, "--average holds for the whole benchmark"),
        ({"unscored": "wrong", "dataset": "small"}, "--unscored holds for the whole benchmark"),
        ({"metric": "f1", "average": "micro"}, "no run has scores by a metric named f1"),
        ({"scale": "ten"}, "write the worst value and then the best"),
        ({"scale": "1:10", "average": "micro"}, "has the value 0, outside the scale"),
        ({"cluster": "passage"}, "passage"),
        ({"dataset": "smal"}, "small"),
    ],
)
def test_a_refused_definition_stores_nothing(shared, parts, message):
    db = shared(store, *UNEVEN)
    with pytest.raises(LeaderboardError, match=message):
        leaderboard.define(**parts)
    assert db.rows("FROM definitions") == []


def test_a_cluster_is_set_for_all_datasets_or_some_and_can_be_cleared(db):
    store(db, *(run("a", [1, 0], dataset=name, tags={"story": "one"}) for name in "xy"))
    assert leaderboard.define(cluster="story").cluster.tolist() == ["story", "story"]
    leaderboard.define(cluster="", dataset="x")
    assert leaderboard.define().cluster.isna().tolist() == [True, False]


def test_the_data_page_shows_and_changes_the_definition(db, dashboard):
    case(db, "metric-by-values")
    app = dashboard("data").app
    for label, value in ("Average", "micro"), ("Metric", "cites_source"):
        next(box for box in app.selectbox if box.label == label).set_value(value)
    next(button for button in app.button if button.label == "Save the definition").click().run()
    assert leaderboard.define()[["average", "metric"]].to_numpy().tolist() == [["micro", "cites_source"]]
    assert "The definition is saved" in "".join(each.proto.body for each in app.get("html"))


@pytest.mark.parametrize("kind", ["database", "export"])
def test_the_groups_of_format_2_stood_in_the_runs_settings_and_are_kept(db, tmp_path, kind):
    settings = {
        name: {"task_group": "g", "task_group_average": "macro", "metric": "acc"} for name in ("x", "main")
    }
    if kind == "database":
        db.path.write_bytes(gzip.decompress((RELEASED / "format-2.duckdb.gz").read_bytes()))
        with duckdb.connect(db.path) as connection:
            connection.execute("UPDATE runs SET settings = ?", [json.dumps(settings | {"seed": 1})])
    else:
        rows = (RELEASED / "format-2-export.jsonl").read_text(encoding="utf-8").splitlines()
        text = "\n".join(json.dumps(json.loads(row) | {"settings": settings}) for row in rows)
        (tmp_path / "old.jsonl").write_text(text)
        leaderboard.import_results(tmp_path / "old.jsonl")
    found = set(Database(db.path).rows("SELECT name, dataset, value FROM definitions"))
    assert found >= {("group", "x", "g"), ("group", "main", "g"), ("group_average", "g", "macro")}
    assert (("metric", "main", "acc") in found) == (kind == "database")


def test_a_claim_is_set_against_the_boards_own_score(db, cli):
    case(db, "duo.csv", "claims.csv")
    found = leaderboard.claims(benchmark="duo").set_index("model")
    assert (found.noise.orion, found.reproduced.orion) == ("matches", pytest.approx(scores()["orion"]))
    pooled = leaderboard.claims(benchmark="duo", average="micro").set_index("model")
    assert pooled.warning.orion == "With the macro average, the run scores 70.00, which matches."
    assert (
        "is 49.0 points off in 1 comparison, with noise unknown"
        in cli("claims", "--benchmark", "paperonly").out
    )


def test_a_claim_that_counts_the_unscored_as_wrong_gets_a_note(db):
    store(db, run("a", [1, 1, 0, None]), [Claim("bench", "a", 50, method="zero-shot")])
    found = leaderboard.claims(benchmark="bench").iloc[0]
    assert (
        found.like_for_like
        and found.warning == "With unscored responses as wrong, the run scores 50.00, which matches."
    )


def test_a_claim_is_set_against_a_joined_row(db, page):
    claims = [Claim("bench", "a", 62.5), Claim("bench", "a", 25, dataset="y"), Claim("bench", "b", 10)]
    parts = [
        run(model, marks, format, method, dataset)
        for model in "ab"
        for marks, format, method, dataset in (
            ([1, 1], "mcq", "25-shot", "x"),
            ([1, 0, 0, 0], "open", "5-shot", "y"),
        )
    ]
    store(db, *parts, claims)
    found = leaderboard.claims(benchmark="bench", model="a")
    assert found[["reproduced_method", "noise"]].to_numpy().tolist() == [
        ["5-shot+25-shot", "matches"],
        ["5-shot", "matches"],
    ]
    assert leaderboard.claims("a", "b", benchmark="bench").basis.tolist() == ["best reported", "reproduced"]
    assert "62.5" in page("claims", claimed="bench").follow("62.50").opening


def test_a_grader_that_overshoots_does_not_explain_a_claim(db):
    responses = run("a", [1] * 3 + [0] * 7)
    for response, other in zip(responses, run("a", [1] * 6 + [0] * 4), strict=True):
        other.verdicts[0].grader = "kind"
        response.verdicts += other.verdicts
    store(db, responses, [Claim("bench", "a", 33)])
    assert (
        "passes the reported figure by 27.00 points, and so does not explain it"
        in leaderboard.claims().explanation.dropna().item()
    )


@pytest.mark.slow
def test_on_the_starter_results_another_grader_does_not_explain_a_smaller_difference(db):
    leaderboard.fetch("starter")
    leaderboard.import_results(BOARDS / "claims.csv")
    found = leaderboard.claims(benchmark="starter", model="flan-t5-base").iloc[0]
    assert "passes the reported figure" in found.explanation and "explains all" not in found.explanation


def test_a_slices_score_is_that_of_its_questions(db, page):
    def tagged(marks, dataset, kinds):
        responses = run("a", marks, dataset=dataset)
        for response, kind in zip(responses, kinds, strict=True):
            response.tags = {"kind": kind}
        return responses

    store(db, tagged([1, 0, 1], "x", "lss"), tagged([0, 0, 0, 1, 1, 0], "y", "llllss"))
    found = leaderboard.rank(by="kind").set_index("value")
    assert found.accuracy.round(1).to_dict() == {"l": 40, "s": 50}
    assert leaderboard.rank(by="kind", average="macro").set_index("value").accuracy.l == 62.5
    board = page("leaderboard", by="kind")
    assert "worst on l and best on s" in board.text
    assert "40.0" in board.follow("40.0").opening


def test_a_slice_that_is_most_of_the_benchmark_is_no_weakness(db, page):
    store(db, run("a", [1, 0, 0] * 90, dataset="most"), run("a", [1] * 30, dataset="rest"))
    assert "dataset: most" not in page("model", model="a").text
    store(db, run("a", [1] * 200, dataset="more"))
    assert "dataset: most" in page("model", model="a").text


def test_a_review_samples_score_as_graded_is_the_boards(db):
    runs = [run(model, [1, 0, 0, 0] * 3 + [None]) for model in "abc"]
    store(db, *runs, run("a", [1] * 4, dataset="rare"))
    sample = draw_sample(db, View(models="a"), seed=1, size=10)
    review = Verdict("review", True, author="Ann", sample=sample.name)
    add_verdicts(db, [(response_id, review) for response_id in queue(db, "bench", sample.name).order])
    for unscored in ("skip", "wrong"):
        leaderboard.define(unscored=unscored)
        as_graded = leaderboard.judges(show="corrected", sample=sample.name).accuracy.item()
        assert round(as_graded, 1) == scores(grader="source")["a"] == {"skip": 25, "wrong": 23.1}[unscored]
