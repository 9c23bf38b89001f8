"""Reported figures against their reproductions."""

import made
import pytest
from judged import twice
from robustness_runs import variants
from statsmodels.stats.proportion import confint_proportions_2indep

import leaderboard
from leaderboard.analysis.claims import figures, noise
from leaderboard.analysis.claims.noise import Figure
from leaderboard.paths import DATA_DIR
from leaderboard.records import Alias, Claim, Response, Verdict


def claim(model, value, **fields):
    return Claim(
        "bench", model, value, **{"format": "open", "method": "zero-shot", "source": "Paper"} | fields
    )


def store(db, *groups):
    """The responses first: figures that arrive with them are taken for that log's own."""
    items = [item for items in groups for item in items]
    for are_responses in (True, False):
        if part := [item for item in items if isinstance(item, Response) == are_responses]:
            made.store(db, part)


def rows(*columns, **filters):
    return leaderboard.claims(benchmark="bench", **filters)[list(columns)].to_numpy().tolist()


def test_an_empty_database_tells_the_gemini_story(db, cli):
    found = {(r["model"], r["reported_method"]): r for r in cli("claims", "--json").json if r["reproduced"]}
    for key, difference, verdict, version in [
        (("Gemini Pro", "cot@8"), -15.15, "beyond noise", "gemini-pro"),
        (("GPT-3.5", "5-shot"), -6.25, "beyond noise", "gpt-3.5-turbo-1106"),
        (("GPT-4", "cot@32"), -1.38, "within noise", "gpt-4-1106-preview"),
    ]:
        row = found[key]
        assert (row["difference"], row["noise"]) == (pytest.approx(difference), verdict)
        assert (row["reproduced_questions"], row["reproduced_version"]) == (1760, version)
        assert row["warning"] == f"Methods differ: {key[1]} against cot-3-turn."
    assert not any(row["like_for_like"] for row in found.values())
    text = cli("claims").out
    for words in (
        "none is like for like",
        "Gemini Pro leads GPT-3.5 by 9.13 points (cot@8 against 5-shot)",
        "Gemini Pro leads GPT-3.5 by 0.23 points, which is within noise",
        "At 5-shot, Gemini Ultra trails GPT-4 by 2.70 points",
    ):
        assert words in text
    assert not db.exists()


def test_the_lead_of_one_model_over_another(cli):
    found = cli("claims", "Gemini Pro", "gpt-3.5", "--json").json
    assert [(row["basis"], round(row["lead"], 2), row["like_for_like"]) for row in found] == [
        ("best reported", 9.13, False),
        ("reported", 1.8, True),
        ("reproduced", 0.23, True),
    ]
    assert "GPT-4 leads Gemini Ultra by 2.70" in cli("claims", "GPT-4", "Gemini Ultra").out
    assert "no reported figures on the same" in cli("claims", "GPT-4", "text-davinci-002").out


def test_storing_the_shipped_figures_and_renaming_a_model_repeat_nothing(db):
    before = leaderboard.claims()
    leaderboard.import_results(DATA_DIR / "published-figures.csv", DATA_DIR / "aliases.csv")
    assert leaderboard.claims().equals(before)
    store(db, made.run("gpt4_1106", [1, 0], benchmark="CRAFT-MD", method="vignette"))
    leaderboard.rename("gpt4_1106", "mine")
    after = leaderboard.claims(benchmark="craft-md", model="mine", method="vignette", format="open")
    assert after[["reported", "reproduced", "run_model"]].to_numpy().tolist() == [[48.6, 50, "mine"]]
    assert len(leaderboard.claims()) == len(before)


def test_aliases_join_in_both_directions_and_through_each_other(db):
    aliases = [Alias("m-v1", "M"), Alias("Model One", "M"), Alias("M", "m-v1")]
    store(db, made.run("m-v1", [1, 0]), made.run("other", [1, 1]), [claim("model one", 50), *aliases])
    assert rows("model", "run_model", "noise", "like_for_like") == [["model one", "m-v1", "matches", True]]


def test_a_figure_meets_its_own_method_or_else_every_other_with_a_warning(db):
    runs = [made.run("m", [1, 0], method="zero_shot"), made.run("m", [1, 1], method="cot")]
    store(db, *runs, made.run("m", [0, 0], "mcq"), [claim("m", 50), claim("m", 70, method="5-shot")])
    assert rows("reported", "reproduced", "warning") == [
        [50, 50, ""],
        [70, 100, "Methods differ: 5-shot against cot."],
        [70, 50, "Methods differ: 5-shot against zero_shot."],
    ]


def test_unstated_methods_are_never_like_for_like(db):
    store(db, made.run("m", [1, 0], method="unspecified"), [claim("m", 50, method="unspecified")])
    [[like_for_like, warning]] = rows("like_for_like", "warning")
    assert not like_for_like
    assert warning == "Methods may differ: neither is stated."


def test_another_version_or_a_smaller_sample_is_not_like_for_like(db):
    run = made.run("m", [1, 0], usage={"model_version": "m-0613"})
    store(db, run, [claim("m", 50, source="Paper (m-0314, n-1)", questions=100)])
    assert rows("like_for_like", "warning") == [
        [False, "Versions differ: m-0314 against m-0613. The run has 2 of 100 questions."]
    ]
    assert figures.version_in("Paper (gpt-4o, gpt-4.1)", "GPT-4") == ""


def test_a_run_is_averaged_as_its_benchmark_defines(db):
    marks = {"x": [1], "y": [1, 0, 0, 0]}
    runs = [made.run(model, marks[name], dataset=name) for model in ("mean", "pooled") for name in marks]
    parts = [claim("mean", 100, dataset="X"), claim("mean", 25, dataset="y")]
    store(db, *runs, [*parts, claim("mean", 62.5), claim("pooled", 40), claim("pooled", 9, dataset="z")])
    found = rows("model", "dataset", "reproduced", "average")
    assert found[:4] == [
        ["mean", "", 62.5, "macro"],
        ["pooled", "", 62.5, "macro"],
        ["mean", "X", 100, "macro"],
        ["mean", "y", 25, "macro"],
    ]
    assert leaderboard.claims(benchmark="bench", dataset="z").reproduced.isna().all()
    assert rows("reproduced", model="pooled", average="micro")[0] == [40]
    leaderboard.define(average="micro")
    assert rows("reproduced", "noise", model="pooled")[0] == [40, "matches"]


def test_a_logs_own_figure_meets_only_its_run_under_its_metric(db):
    runs = [twice("m", [1, 1], [1, 0], "source:f1", label=label) for label in ("a", "b")]
    own = {"label": "a", "with_run": True}
    store(db, *runs, [claim("m", 75, **own), claim("m", 50, metric="source:f1", **own)])
    [accuracy, f1] = rows("label", "reproduced", "noise", "warning")
    assert f1 == ["a", 50, "matches", ""]
    assert "should give it exactly" in accuracy[3]


@pytest.mark.parametrize(("right", "asked"), [(40, 100), (0, 20), (1126, 1760)])
def test_the_interval_of_a_difference_is_newcombes(right, asked):
    found = noise.minus(Figure.reported(100 * right / asked, asked), Figure.reported(55, 400))
    expected = confint_proportions_2indep(right, asked, 220, 400, method="newcomb")
    assert (found.low / 100, found.high / 100) == pytest.approx(expected)


def test_a_replication_without_a_sample_size_is_not_called_beyond_noise(db):
    store(db, [claim("m", 80), claim("m", 60, origin="replication", source="Blog")])
    assert rows("noise", "warning") == [["noise unknown", "The replication states no sample size."]]


def test_runs_here_give_a_paired_lead(db):
    store(db, made.run("a", [1, 1, 0, 1]), made.run("b", [1, 0, 1, None]), [claim("a", 90), claim("b", 60)])
    found = leaderboard.claims("a", "b").set_index("basis")
    assert found.lead.to_dict() == {"best reported": 30, "reproduced": 0}
    assert found.high["reproduced"] == leaderboard.compare("a", "b", average="micro").high[0]


def test_an_lmentry_score_meets_the_robustness_report(db):
    worded = variants("m", "template", {"1": [1, 1, 1, 0], "2": [1, 0, 0, 0]}, dataset="bigger_number")
    store(db, worded, [Claim("bench", "m", 30, metric="lmentry_score")])
    assert leaderboard.claims(benchmark="bench").reproduced[0] == leaderboard.robustness().score[0] == 25


def test_the_graders_share_of_a_difference(db):
    """Of ten replies, the source read five as right and one as wrong. Rules can read three of the rest."""
    responses = made.run("m", [1] * 5 + [0] * 5, "mcq")
    for response, reply in zip(responses[6:], ["It is A.", "Answer: (A)", "Answer: B", "Hmm"], strict=True):
        response.response, response.verdicts = reply, [Verdict("source", False, "no_answer")]
    store(db, responses, [claim("m", 90, format="mcq")])
    columns = ["unreadable", "other_grader", "grader_explains", "guessing_explains"]
    [[explanation, *found]] = rows("explanation", *columns)
    assert found == [4, "rules", pytest.approx(20), pytest.approx(10)]
    assert "scores 70.00 (+20.00), which explains 50% of the difference" in explanation
    assert db.rows("SELECT DISTINCT grader FROM verdicts") == [("source",)]
    leaderboard.grade(grader="rules")
    assert "Graded by rules, the run scores 70.00" in rows("explanation")[0][0]
    assert rows("reproduced", grader="rules") == [[70]]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["--benchmark", "MMLUU"], "choose from: CRAFT-MD"),
        (["--model", "Gemini"], "no model is named 'Gemini'"),
        (["GPT-4"], "second model"),
        (["GPT-4", "gpt-4"], "name two"),
        (["--method", "telepathy"], "no method is named"),
    ],
)
def test_a_mistake_names_its_cure(cli, arguments, cure):
    outcome = cli("claims", *arguments)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert cure in outcome.err


def test_figures_with_no_reproduction_are_listed_on_request(cli):
    assert "text-davinci-002" not in cli("claims").out
    assert "text-davinci-002" in cli("claims", "--benchmark", "LMentry").out
    assert "No reported figure matches" in cli("claims", "--benchmark", "LMentry", "--format", "mcq").out


def test_qwens_reported_figure_against_its_stored_answers(published):
    leaderboard.import_results(published("mmlu-pro") / "model_outputs_Qwen1.5-72B-Chat_5shots.zip")
    [row] = leaderboard.claims(model="Qwen1.5-72B-Chat").itertuples()
    assert (row.reported, round(row.reproduced, 2), row.unreadable) == (52.64, 47.15, 2211)
    assert (row.noise, row.like_for_like) == ("beyond noise", True)
    assert row.guessing_explains == pytest.approx(100 * 2211 / 12032 / 10, abs=0.3)
    assert 0 < row.grader_explains < 100 * 2211 / 12032


def test_a_figure_on_the_runs_own_scale_is_compared_on_it(db):
    runs = [made.rated("a", [7, 9] * 20), made.rated("b", [4, 6] * 20), made.rated("c", [4, 7] * 20)]
    store(db, *runs, [claim("a", 8.0, questions=40), claim("b", 6.0, questions=40), claim("c", 50)])
    assert rows("reproduced", "difference", "noise") == [
        [pytest.approx(8), pytest.approx(0), "matches"],
        [pytest.approx(5), pytest.approx(-1), "beyond noise"],
        [pytest.approx(50), pytest.approx(0), "matches"],
    ]
    assert "own scale, from 1 to 10" in rows("warning")[0][0]
    assert leaderboard.claims("a", "b").lead.tolist() == pytest.approx([2, 3])


def test_an_error_rate_is_not_like_for_like_with_a_score(db):
    store(db, made.rated("m", [10, 20], "100:0"), [claim("m", 15)])
    [[alike, warning]] = rows("like_for_like", "warning")
    assert not alike and "Lower is better" in warning


def test_a_corrected_run_is_not_like_for_like_with_its_published_figure(db):
    store(db, made.run("m", [0, 1, 1, 1]), [claim("m", 75)])
    leaderboard.correct("q0", exclude=True, reason="Unclear.")
    [[reproduced, alike, warning]] = rows("reproduced", "like_for_like", "warning")
    assert (reproduced, alike) == (100, False) and "as published it is 75.00" in warning


def test_a_benchmark_spelled_in_two_cases_is_reported_once(db, cli):
    figures = [claim("a", 100), Claim("Bench", "b", 100, method="zero-shot")]
    store(db, made.run("a", [1]), made.run("b", [1]), figures)
    assert "matched in all 2 comparisons" in cli("claims", "--benchmark", "bench").out
