from pathlib import Path

import pytest
from made import run, store
from robustness_runs import rotations, tagged, variants

import leaderboard
from leaderboard.actions.browsing.evidence import responses
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import scope_of
from leaderboard.analysis.robustness import aspects, breakdown
from leaderboard.records import Exclusion, ModelDetails
from leaderboard.view import View

TEMPLATES = {"1": [1, 1, 1, 0], "2": [1, 1, 0, 0], "3": [1, 0, 0, 0]}
FOUR = ["argument_order", "argument_content", "template", "adjacent_tasks"]


def study(db, *benchmark, **filters):
    return Study(db, scope_of(db, View(*benchmark, **filters)))


def test_the_score_is_accuracy_times_the_mean_of_four_aspects(db, cli):
    order = ["first", "first", "second", "second"] * 3
    bigger = tagged(variants("m", "template", TEMPLATES, dataset="bigger_number"), "argument_order", order)
    smaller = variants("m", "template", {"1": [1, 1], "2": [1, 1], "3": [1, 1]}, dataset="smaller_number")
    subsets = run("m", [0] * 4 + [1] + [0] * 8, dataset="bigger_number", ranked=False)[4:12]
    store(db, bigger, smaller, tagged(subsets, "argument_content", ["near"] * 4 + ["far"] * 4))
    [row] = cli("robustness", "--json").json
    expected = {"argument_order": 100 / 3, "argument_content": 75, "template": 75, "adjacent_tasks": 50}
    assert {name: row[name] for name in FOUR} == pytest.approx(expected)
    assert row["accuracy"] == 75  # the subsets do not count
    assert row["robustness"] == pytest.approx(sum(expected.values()) / 4)
    assert row["score"] == pytest.approx(0.75 * row["robustness"])
    assert row["score_low"] < row["score"] < row["score_high"]


def test_an_aspect_that_the_data_lacks_is_not_measured(db, cli):
    once = variants("once", "template", {"1": [1, 1, 1, 1]})
    store(db, variants("worded", "template", TEMPLATES), run("plain", [1, 1, 1, 1]), once)
    worded, *others = cli("robustness", "--json").json
    assert [worded[name] for name in [*FOUR, "robustness", "score"]] == pytest.approx(
        [None, None, 50, None, 50, 25]
    )
    for row in others:
        assert [row[name] for name in [*FOUR, "robustness", "score", "accuracy"]] == [None] * 6 + [100]
    assert "not measured" in cli("robustness").out


def test_leaving_out_the_brittle_task_wins_nothing(db):
    steady = {"1": [1, 1, 1, 1], "2": [1, 1, 1, 1]}
    whole = variants("whole", "template", steady, dataset="a") + variants("whole", "template", TEMPLATES)
    store(db, whole, variants("skips", "template", steady, dataset="a"), run("skips", [1, 1, 1, 1]))
    assert leaderboard.robustness()[["model", "partial"]].values.tolist() == [
        ["whole", False],
        ["skips", True],
    ]


def test_a_failed_call_makes_no_gap_unless_it_counts_as_wrong(db):
    store(db, variants("m", "template", {"1": [1, 1, 0, 1], "2": [1, 1, 0, None]}))
    assert leaderboard.robustness().template[0] == 100
    assert leaderboard.robustness(unscored="wrong").template[0] == 75


def test_filters_and_exclusions_choose_the_tasks(db):
    steady = variants("m", "template", {"1": [1, 0], "2": [1, 0]}, dataset="steady")
    store(db, steady, variants("m", "template", TEMPLATES))
    assert leaderboard.robustness().template[0] == 75
    assert leaderboard.robustness(dataset="main").template[0] == 50
    store(db, [Exclusion("bench", "main", "broken")])
    assert leaderboard.robustness().template[0] == 100


def test_a_retry_is_not_a_case(db):
    retries = run("m", [1] * 4, variant="template 3", tags={"template": "3"}, attempt=1, ranked=False)
    store(db, variants("m", "template", TEMPLATES), retries)
    assert leaderboard.robustness().template[0] == 50


def test_any_tag_gives_a_breakdown(db, cli):
    store(db, tagged(run("m", [1] * 19 + [0] * 21), "level", ["easy"] * 20 + ["hard"] * 20))
    [row] = cli("robustness", "--by", "level", "--tasks", "--json").json
    assert (row["gap"], row["best_case"], row["beyond_chance"], row["paired"]) == (95, "easy", True, False)
    assert row["chance"] < row["chance_high"] < 45
    assert "tag:level" not in cli("robustness").out
    assert "no sign of brittleness" in cli("robustness", "--by", "level").out
    store(db, variants("other", "tone", {"polite": [1, 1], "curt": [1, 0]}, dataset="more"))
    assert "--by: tag:tone" in cli("robustness").out


def test_a_tag_that_only_tells_datasets_apart_is_compared_across_them(db):
    store(
        db,
        run("m", [1, 1], dataset="a", tags={"field": "x"}),
        run("m", [1, 0], dataset="b", tags={"field": "y"}),
    )
    assert leaderboard.robustness(by="field", tasks=True)[["task", "gap"]].values.tolist() == [
        ["all datasets", 50]
    ]


def test_methods_are_compared_on_the_questions_that_they_share(db):
    store(db, run("m", [1, 1, 1, 0, 0, 0], method="cot"), run("m", [1, 0, 0, 0]), run("lone", [1, 1]))
    for narrowed in ({}, {"method": "cot"}):
        [row] = leaderboard.robustness(by="method", tasks=True, **narrowed).itertuples()
        assert (row.method, row.gap, row.best_case, row.questions) == ("cot, zero-shot", 50, "cot", 4)


def test_trials_are_cases(db):
    store(db, run("m", [(1, 1), (1, 0), (1, 0), (0, 0)]))
    [row] = leaderboard.robustness(by="trial", tasks=True).itertuples()
    assert (row.gap, row.best_case, row.worst_case, row.paired) == (50, "trial 0", "trial 1", True)


def test_a_perturbation_is_set_against_its_original(db):
    typos = variants("m", "perturbation", {"typos": [1, 0]}, ranked=False)
    store(db, run("m", [1, 1, 0, 0]), typos)
    cases = breakdown.case_scores(study(db).entries([aspects.PERTURBATION]))
    assert cases[["case", "accuracy", "questions"]].values.tolist() == [
        ["original", 100, 2],
        ["typos", 50, 2],
    ]


def test_the_perturbations_in_a_helm_log_are_offered(db):
    leaderboard.import_results(Path(__file__).parents[1] / "fixtures" / "logs" / "helm")
    assert aspects.PERTURBATION in study(db).available
    assert set(breakdown.case_scores(study(db).entries([aspects.PERTURBATION])).case) == {
        "original",
        "lowercase",
    }


def test_flips_change_the_template_and_nothing_else(db):
    marks = {("1", "first"): [1, 1], ("2", "first"): [0, 1], ("1", "second"): [0, 0], ("2", "second"): [0, 0]}
    runs = []
    for (template, order), found in marks.items():
        tags = {"template": template, "argument_order": order}
        runs += run("m", found, variant=f"{template} {order}", tags=tags, prompt=f"{template} {order}")
    store(db, runs)
    [flip] = breakdown.flips(
        study(db).case_rows((0,), aspects.TEMPLATE), aspects.TEMPLATE, "main"
    ).itertuples()
    pair = responses(db, [flip.response_id_right, flip.response_id_wrong]).values()
    assert [(each.question_id, each.prompt) for each in pair] == [("q0", "1 first"), ("q0", "2 first")]


def test_the_best_template(db):
    other = {"1": [0, 0, 0, 0], "2": [1, 1, 1, 1], "3": [1, 0, 0, 0]}
    store(db, variants("m", "template", TEMPLATES), variants("m", "template", other, dataset="other"))
    [row] = breakdown.best_cases(study(db).entries([aspects.TEMPLATE])).itertuples()
    assert (row.best_case, row.best, row.worst_case, row.best_per_task) == (
        "template 2",
        75,
        "template 3",
        87.5,
    )


def test_selection_bias(db, cli):
    knows, likes_b = (lambda gold: gold), (lambda gold: "B")
    store(db, rotations("m", [knows, likes_b]), rotations("unrotated", [knows, likes_b], orders=1))
    rows = cli("robustness", "--selection-bias", "--model", "m", "--json").json
    assert [[row[name] for name in ("option", "picked", "right", "accuracy")] for row in rows] == [
        ["A", 12.5, 25, 50], ["B", 62.5, 25, 100], ["C", 12.5, 25, 50], ["D", 12.5, 25, 50],
    ]  # fmt: skip
    runs = study(db).biases().set_index("model")
    figures = ["favourite", "excess", "every_order", "mean_order", "some_order", "rotated"]
    assert runs.loc["m", figures].tolist() == ["B", 37.5, 50, 62.5, 100, 2]
    assert runs.every_order.isna()["unrotated"]
    assert "Right in every order" in cli("robustness", "--selection-bias").out


def test_a_perturbation_is_not_another_order_of_the_options(db):
    typos = variants("m", "perturbation", {"typos": [0, 0]}, format="mcq", ranked=False)
    typos[0].choices = ["rihgt", "wrong", "worse", "worst"]
    store(db, run("m", [1, 1], "mcq"), typos)
    [row] = leaderboard.robustness(selection_bias=True).itertuples()
    assert (row.accuracy, row.rotated) == (100, 0)


def test_sizes_borrow_the_format_gap_from_another_benchmark(db):
    items = []
    for model, size in (("large", 7e9), ("small", 1e9), ("unknown", None)):
        both = run(model, [1, 1], "mcq", benchmark="both") + run(model, [1, 0], benchmark="both")
        items += [*variants(model, "template", TEMPLATES), *both, ModelDetails(model, None, "Family", size)]
    store(db, items)
    chosen = study(db, "bench")
    sizes = chosen.by_size(chosen.scores())
    assert list(sizes.model.unique()) == ["small", "large"]
    assert sizes[sizes.model == "small"][["measure", "benchmark", "value"]].round(9).values.tolist() == [
        ["accuracy", "bench", 50], ["robustness", "bench", 50], ["format gap", "both", 50],
    ]  # fmt: skip


def test_a_models_profile_has_only_what_was_measured(db):
    store(db, variants("m", "template", TEMPLATES), run("plain", [1]))
    found = study(db, models="m").profile()
    assert found[["title", "robustness", "task"]].values.tolist() == [["Template", 50, "main"]]
    assert study(db, models="plain").profile().empty


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--by", "levle"], "no aspect or tag is named 'levle'"),
        (["--by", "serial"], "has 300 values"),
        (["--by", "trial", "--selection-bias"], "leave out --by"),
    ],
)
def test_a_mistake_is_one_line(shared, cli, flags, complaint):
    shared(store, tagged(run("m", [1] * 300), "serial", map(str, range(300))))
    outcome = cli("robustness", *flags)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert complaint in outcome.err


@pytest.mark.parametrize(
    "flags", [[], ["--tasks"], ["--by", "trial"], ["--by", "method"], ["--selection-bias"]]
)
def test_every_report_says_when_nothing_is_measured(shared, cli, flags):
    shared(store, run("m", [1, 0]))
    assert "not measured" in cli("robustness", *flags).out.lower()
