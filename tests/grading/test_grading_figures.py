"""The rules against other people's verdicts. These skip where that data is absent."""

from benchmarks.final_answers import MATHS, mistakes, settled_responses, sure_share
from benchmarks.rules_agreement import (
    containment,
    disagreement,
    labelled,
    last_answer_is,
    only_unsure_errors,
    rated_alike,
    right_by_model,
    sure_verdicts,
    wrong_options,
)


def test_rules_agree_with_evounas_annotators(published):
    responses = list(labelled(published("evouna.tar.xz")))
    assert len(responses) == 15_098
    assert disagreement(responses) <= 12 < disagreement(responses, containment)
    assert disagreement(responses) <= 10.72
    sure, agreed = sure_verdicts(responses)
    assert sure >= 50 and agreed >= 98.7


def test_sure_verdicts_hold_on_science_answers(published):
    responses = list(rated_alike(published("answer-matching-mmlu-pro.jsonl")))
    sure, agreed = sure_verdicts(responses)
    assert len(responses) == 709 and disagreement(responses) < 26
    assert sure >= 30 and agreed >= 99
    assert max(map(abs, only_unsure_errors(responses).values())) < 1


def test_rules_seldom_accept_a_wrong_option_of_craft_md(unpacked):
    [repository] = unpacked("craft-md.tar.xz").iterdir()
    responses = list(wrong_options(repository))
    assert len(responses) > 5900
    assert disagreement(responses) <= 3


def test_rules_keep_what_mmlu_pro_marked_right(published):
    right = right_by_model(labelled(published("mmlu-pro")))
    assert len(right) == 5
    # Every other answer keeps the test quick; the benchmark takes them all.
    lost = {model: disagreement(responses[::2]) for model, responses in right.items()}
    assert max(lost.values()) < 1.5, lost
    assert disagreement(right["Meta-Llama-3-70B"], last_answer_is) > 40


def test_rules_credit_right_answers_and_no_others_on_zeroeval(published, unpacked):
    responses = list(settled_responses(unpacked("zeroeval-sample.tar.xz"), published("zeroeval-settled.csv")))
    found = mistakes(responses)
    assert {kind: total for kind, (_, total) in found.items()} == {
        "right": 8405,
        "wrong": 2501,
        "unfinished": 187,
    }
    assert found["wrong"][0] <= 5 and found["right"][0] <= 42 and found["unfinished"][0] <= 2
    assert (
        sure_share(
            [response for response in responses if response.dataset in MATHS and response.tags["settled"]]
        )
        >= 99
    )
