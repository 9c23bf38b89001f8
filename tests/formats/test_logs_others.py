"""HELM, lighteval, promptfoo and Every Eval Ever."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from log_files import LOGS, copy, fixture, load, read, save

from leaderboard.errors import LeaderboardError


@pytest.mark.parametrize(
    "files",
    [
        "*",
        "scenario_state.json",
        "display_predictions.json instances.json",
        "display_predictions.json display_requests.json instances.json run_spec.json",
    ],
)
def test_helm_in_each_layout(tmp_path, files):
    for path in (path for pattern in files.split() for path in (LOGS / "helm/run").glob(pattern)):
        copy(f"helm/run/{path.name}", tmp_path / "run")
    found = read(tmp_path / "run")
    assert [(r.ranked, r.variant, r.tags["split"]) for r in found.responses] == (
        [(True, "", "test")] * 4 + [(False, "", "valid")] + [(False, "lowercase", "test")] * 4
    )
    assert found.correct() == [True, True, True, False, False, True, False, False, False]
    assert [verdict.extracted for verdict in found.verdicts()[2:5]] == ["C", None, "C"]
    first = found.responses[0]
    assert (first.run.format, first.choices[2], first.gold, first.response) == ("mcq", "fossils", ["C"], " C")
    if files != "display_predictions.json instances.json":
        assert (first.run.model, first.run.method) == ("made-up/helm-model", "1-shot")
        assert first.examples[0]["answer"] == "C" and first.prompt.startswith("Choose one option.")


def test_helm_perturbations_feed_robustness_and_not_the_headline(cli):
    cli("import", LOGS / "helm")
    assert [(row["accuracy"], row["questions"]) for row in cli("rank", "--json").json] == [(75, 4)]
    said = cli("robustness", "--by", "perturbation", "--tasks").out
    assert "lowercase" in said and "50.0" in said


def test_helm_requests_for_each_option_are_one_response(tmp_path):
    state = load(fixture("helm/run/scenario_state.json"))
    instance = state["request_states"][3]["instance"]
    state["adapter_spec"]["method"] = "multiple_choice_separate_original"
    state["request_states"] = [
        {
            "instance": instance,
            "reference_index": n,
            "request": {"prompt": f"It becomes {option}"},
            "result": {
                "completions": [
                    {
                        "tokens": [
                            {"text": f" {word}", "logprob": -n} for word in f"It becomes {option}".split()
                        ]
                    }
                ]
            },
        }
        for n, option in enumerate(reference["output"]["text"] for reference in instance["references"])
    ]
    stats = [{"name": {"name": name}, "mean": 0} for name in ("exact_match", "predicted_index")]
    save(
        tmp_path / "per_instance_stats.json", [{"instance_id": "id3", "train_trial_index": 0, "stats": stats}]
    )
    [response] = read(save(tmp_path / "scenario_state.json", state)).responses
    assert [step["score"] for step in response.steps] == [0, -2, -4, -6]
    assert (response.prompt, response.verdicts[0].extracted, response.verdicts[0].correct) == (
        "It becomes ",
        "A",
        False,
    )


def test_helm_failed_requests_patterns_and_trials(tmp_path):
    state = load(fixture("helm/run/scenario_state.json"))
    state["adapter_spec"]["output_mapping_pattern"] = r"is \(([A-D])\)"
    first = state["request_states"][0]
    state["request_states"] = [
        first | {"result": {"success": False, "error": "HTTP 503", "completions": []}},
        first | {"train_trial_index": 1, "result": {"completions": [{"text": "It is (C)."}]}},
    ]
    found = read(save(tmp_path / "science.json", state))
    assert [(r.dataset, r.trial, r.verdicts[0].status) for r in found.responses] == [
        ("science", 0, "error"),
        ("science", 1, "scored"),
    ]
    assert found.correct() == [None, True]


def test_helm_predictions_need_their_instances(tmp_path):
    with pytest.raises(LeaderboardError, match=r"instances\.json; put that file beside it"):
        read(copy("helm/run/display_predictions.json", tmp_path))


@pytest.mark.parametrize("given", ["lighteval", "lighteval/details", "lighteval/results/*/*/*.json"])
def test_lighteval_joins_details_and_results(given):
    found = read(fixture(given))
    assert {response.run[1:4] for response in found.responses} == {
        ("made-up/light-model", "mcq", "1-shot"),
        ("made-up/light-model", "open", "zero-shot"),
    }
    assert found.correct() == [True, True, False, False, True, False, False, False]
    choice, written = found.responses[0], found.responses[4]
    assert (choice.choices[2], choice.steps[2]["score"], choice.verdicts[0].extracted) == (
        "fossils",
        -0.5,
        "C",
    )
    assert choice.examples == [{"question": "Which insects make honey?", "answer": "C"}]
    assert (written.question, written.response, written.usage["output_tokens"]) == (
        choice.question,
        "fossils",
        3,
    )
    assert found.claims["f1"] == 0.45 and "without samples" not in found.notes


@pytest.mark.parametrize("as_text", [True, False])
def test_lighteval_before_its_columns_were_nested(tmp_path, as_text):
    common = {"example": "Question: Is ice cold?\nAnswer:", "full_prompt": "Is ice cold?"}
    tasks = {
        "choice": {
            "choices": [" no", " yes"],
            "gold": [],
            "gold_index": [1],
            "predictions": [(-3.0, 0), (-1.0, 1)],
            "metrics": {"acc": 1},
        },
        "open": {
            "choices": [],
            "gold": ["yes"],
            "gold_index": [],
            "predictions": [["no"]],
            "metrics": {"qem": 0},
        },
    }
    (folder := tmp_path / "my-model" / "2025-01-01T00-00-00.0").mkdir(parents=True)
    for task, cells in tasks.items():
        row = common | {name: str(cell) if as_text else cell for name, cell in cells.items()}
        pq.write_table(pa.Table.from_pylist([row]), folder / f"details_{task}_{folder.name}.parquet")
    choice, written = read(tmp_path).responses
    assert (choice.run.model, choice.question, choice.gold, choice.verdicts[0].extracted) == (
        "my-model",
        "Is ice cold?",
        ["B"],
        "B",
    )
    assert (written.response, written.gold, written.verdicts[0].correct) == ("no", ["yes"], False)


def test_lighteval_details_that_were_cut_short(tmp_path):
    path = copy("lighteval/details/*/*/*/*open*", tmp_path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(LeaderboardError, match="damaged or cut short"):
        read(path)


def promptfoo_layouts():
    whole = load(fixture("promptfoo/output.json"))
    rows = whole["results"]["results"]
    dropped = ("failureReason", "testCase", "promptIdx", "testIdx")
    old = [{name: value for name, value in row.items() if name not in dropped} for row in rows]
    return [("a.json", whole), ("a.jsonl", rows), ("b.json", {"version": 2, "results": old, "stats": {}})]


@pytest.mark.parametrize(("name", "content"), promptfoo_layouts(), ids=["version 3", "lines", "version 2"])
def test_promptfoo_has_a_run_for_each_provider_and_prompt(tmp_path, name, content):
    found = read(save(tmp_path / name, content))
    assert [(r.run.model[8:], r.run.label) for r in found.responses[::3]] == [
        (model, prompt)
        for model in ("first", "second")
        for prompt in ("{{question}}", "Be brief. {{question}}")
    ]
    assert [(v.correct, v.status) for v in found.verdicts()[6:9]] == [
        (True, "scored"),
        (False, "scored"),
        (None, "error"),
    ]
    assert len({(r.question_id, r.question) for r in found.responses}) == 3
    assert found.responses[0].gold == ["fossils"] and "not-a-real-key" not in str(found.settings)


def test_promptfoo_repeats_rubrics_and_named_scores(tmp_path):
    row = load(fixture("promptfoo/output.json"))["results"]["results"][0]
    rubric = {"type": "llm-rubric", "value": "Names fossils", "provider": "made-up:judge"}
    row["gradingResult"]["componentResults"] = [
        {"componentResults": [{"assertion": rubric, "reason": "It does."}]}
    ]
    found = read(save(tmp_path / "a.jsonl", [row | {"namedScores": {"tone": 0}}] * 2))
    assert [response.trial for response in found.responses] == [0, 1]
    verdict = found.verdicts()[0]
    assert (verdict.judge_model, verdict.prompt, verdict.reply) == (
        "made-up:judge",
        "Names fossils",
        "It does.",
    )
    assert (found.correct(), found.correct("source:tone")) == ([True, True], [False, False])


def test_one_name_cannot_stand_for_many_models():
    with pytest.raises(LeaderboardError, match="it holds 2 models; leave out --model"):
        read(LOGS / "promptfoo", model="mine")


def test_every_eval_ever_has_a_row_for_each_metric():
    found = read(LOGS / "every-eval-ever")
    assert (found.correct(), found.correct("source:acc_norm")) == (
        [True, True, True, False],
        [True, False, False, False],
    )
    assert found.claims == {"accuracy": 75, "source:acc_norm": 25}
    first = found.responses[0]
    assert first.question == "What do we call the preserved remains of ancient creatures found in rock?"
    assert (first.gold, len(first.examples), first.usage["input_tokens"]) == (["C"], 1, 90)


def test_every_eval_ever_0_2(tmp_path):
    row = {
        "schema_version": "0.2.0",
        "model_id": "made-up/model",
        "evaluation_name": "quiz",
        "sample_id": 1,
        "input": {"raw": "Is ice cold?", "reference": "yes"},
        "output": {"raw": "yes"},
        "evaluation": {"score": 0.8, "is_correct": True},
    }
    chat = [{"role": "user", "content": "Is ice cold?"}, {"role": "assistant", "content": "no"}]
    rows = [
        row,
        row | {"output": None, "interactions": chat, "evaluation": {"score": 0.1, "is_correct": False}},
        row | {"output": {"raw": ""}, "error": "timeout", "evaluation": {"score": 0, "is_correct": False}},
    ]
    found = read(path := save(tmp_path / "a.jsonl", rows))
    assert [(r.trial, r.response, r.gold) for r in found.responses[:2]] == [
        (0, "yes", ["yes"]),
        (1, "no", ["yes"]),
    ]
    assert found.correct() == [True, False, None] and "metric is_correct" in found.notes
    assert read(path, threshold=0.9).correct() == [False, False, None]
