import json

import pytest
from log_files import copy, fixture, lm_eval_row, load, read, save

from leaderboard.errors import LeaderboardError

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def samples(task, run="two-shot"):
    return fixture(f"lm-eval/{run}/*/samples_science_{task}_*")


def choice_row(options, scores, target, number=0, **fields):
    return (
        lm_eval_row(number)
        | {
            "target": target,
            "arguments": [[f"Is {number} a number?", f" {option}"] for option in options],
            "resps": [[[score, False]] for score in scores],
            "filtered_resps": [[score, False] for score in scores],
        }
        | fields
    )


@pytest.mark.parametrize(
    ("task", "metrics"), [("cloze", ("acc", "acc_norm")), ("letters", ("acc", "acc_mutual_info"))]
)
def test_options_keep_their_scores_and_each_metric_its_own_answer(task, metrics):
    rows, found = load(samples(task)), read(samples(task))
    for row, response in zip(rows, found.responses, strict=True):
        assert response.run[1:4] == (MODEL, "mcq", "2-shot")
        assert (response.question, response.choices, response.gold) == tuple(
            row["doc"][name] if name != "gold" else [row["doc"][name]]
            for name in ("question", "choices", "gold")
        )
        assert [step["score"] for step in response.steps] == [
            float(each[0]) for each in row["filtered_resps"][:4]
        ]
        assert (response.prompt, response.response) == (row["arguments"]["gen_args_0"]["arg_0"], None)
        assert len(response.examples) == 2
    for metric in metrics:
        verdicts = found.verdicts(f"source:{metric}")
        assert [verdict.correct for verdict in verdicts] == [row[metric] == 1 for row in rows]
        assert [v.extracted == row["doc"]["gold"] for v, row in zip(verdicts, rows, strict=True)] == [
            v.correct for v in verdicts
        ]
    assert found.settings[f"science_{task}"]["task"]["output_type"] == "multiple_choice"


def test_explain_shows_each_options_score(cli):
    cli("import", samples("cloze"))
    said = cli("explain", "0").out
    assert all(f"{float(score):.2f}" in said for score, _ in load(samples("cloze"))[0]["filtered_resps"])


def test_an_open_twin_is_open_though_its_data_has_choices():
    found = read(samples("open"))
    assert {(response.run.format, response.choices) for response in found.responses} == {("open", None)}
    assert {"question": "Which insects make honey?", "answer": "bees"} in found.responses[0].examples
    assert len(found.responses) == 6
    assert {verdict.status for verdict in found.verdicts()} == {"no_answer"}  # the first filter wants digits
    assert read(samples("open"), metric="whole").correct() == [
        row["exact_match"] == 1 for row in load(samples("open"))[6:]
    ]


@pytest.mark.parametrize(
    ("named", "with_results", "second"),
    [(True, False, "loose"), (False, True, "loose"), (False, False, "filter 2")],
)
def test_one_row_for_each_filter_is_one_response(tmp_path, named, with_results, second):
    rows = [
        lm_eval_row(n, em=value, **({"filter": name} if named else {}))
        for name, value in (("tight", 0), ("loose", 1))
        for n in range(2)
    ]
    if with_results:
        config = {"filter_list": [{"name": "tight"}, {"name": "loose"}]}
        save(tmp_path / "results.json", {"results": {"quiz": {}}, "configs": {"quiz": config}})
    found = read(save(tmp_path / "samples_quiz.jsonl", rows))
    assert (found.correct(), found.correct(f"source:em,{second}")) == ([False, False], [True, True])


def test_predict_only_is_graded_by_rules(cli):
    done = cli("import", fixture("lm-eval/predict-only"))
    assert "graded by rules" in done.out and "999" not in done.out and "reported figure" not in done.out
    board = {row["format"]: row for row in cli("rank", "--json").json}
    assert {(row["grader"], row["questions"], row["unscored"]) for row in board.values()} == {("rules", 4, 0)}
    rows = load(samples("cloze", "predict-only"))
    right = [
        max(range(4), key=lambda n: float(row["filtered_resps"][n][0])) == int(row["target"]) for row in rows
    ]
    assert board["mcq"]["accuracy"] == 25 * sum(right)


def test_a_results_file_brings_its_samples_once():
    results = fixture("lm-eval/two-shot/*/results_*")
    assert len(read(results).responses) == len(read(*sorted(results.parent.iterdir())).responses) == 18


def test_samples_do_not_take_the_results_of_another_time(tmp_path):
    path = copy("lm-eval/two-shot/*/samples_science_cloze_*", tmp_path / "mine")
    copy("lm-eval/predict-only/*/results_*", tmp_path / "mine")
    assert read(path).responses[0].run[1:4] == ("mine", "mcq", "unspecified")


@pytest.mark.parametrize(
    "arguments", [None, "pretrained=org/model-1.5,dtype=float16", "pretrained=org/other"]
)
def test_an_old_file_is_one_array_named_after_its_model(tmp_path, arguments):
    path = tmp_path / "pretrained__org__model-1.5,dtype__float16_arc_easy.jsonl"
    path.write_text(json.dumps([choice_row(["no", "yes"], [-10.5, -9.5], 1, acc=1.0)], indent=2))
    if arguments:
        results = {"results": {"arc_easy": {"acc,none": 1.0}}, "configs": {}, "n-shot": {"arc_easy": 0}}
        save(tmp_path / "results.json", results | {"config": {"model": "hf", "model_args": arguments}})
    [response] = read(path).responses
    method = "zero-shot" if "model-1.5" in str(arguments) else "unspecified"
    assert (response.run.model, response.run.method, response.dataset) == (
        "org/model-1.5",
        method,
        "arc_easy",
    )
    assert (response.gold, response.verdicts[0].extracted) == (["B"], "B")


def test_results_saved_from_python_hold_their_samples(tmp_path):
    results = {
        "results": {"a": {"acc,none": 1.0}, "b": {"acc,none": 0.0}, "group": {"acc,none": 0.5}},
        "configs": {"a": {}, "b": {}},
        "samples": {"a": [lm_eval_row(0, acc=1)], "b": [lm_eval_row(1, acc=0)]},
        "config": {"model": "my-model"},
    }
    found = read(save(tmp_path / "out.json", results))
    assert [(r.run.model, r.dataset, r.verdicts[0].correct) for r in found.responses] == [
        ("my-model", "a", True),
        ("my-model", "b", False),
    ]
    assert "without samples" not in found.notes


@pytest.mark.parametrize(("other", "gold"), [("0", "B"), ("7", "C")])
def test_a_number_is_an_index_unless_the_task_names_options_by_text(tmp_path, other, gold):
    rows = [
        choice_row(["7", "2", "1"], [-1, -2, -3], target, n, acc=0) for n, target in enumerate(("1", other))
    ]
    assert read(save(tmp_path / "samples_sums.jsonl", rows)).responses[0].gold == [gold]


def test_options_may_differ_in_the_context(tmp_path):
    row = choice_row("ab", [-2, -1], " was full.", acc=0) | {
        "doc": {"sentence": "Tea ran from the cup to the can as the _ was full."},
        "arguments": [
            [f"Tea ran from the cup to the can as the {word}", " was full."] for word in ("cup", "can")
        ],
    }
    [response] = read(save(tmp_path / "samples_blanks.jsonl", [row])).responses
    assert (response.choices, response.gold, response.verdicts[0].extracted) == (["cup", "can"], ["A"], "B")
    assert response.steps[1]["prompt"].endswith("the can was full.")


def test_a_generated_letter_with_shuffled_options_is_multiple_choice(tmp_path):
    row = lm_eval_row(0, "(b)", exact_match=1, target="(B)") | {
        "doc": {"question": "Which is wet?", "choices": ["water", "sand"]},
        "arguments": [["Which is wet?\n(A) sand\n(B) water\nAnswer:", {}]],
    }
    [response] = read(save(tmp_path / "samples_quiz.jsonl", [row])).responses
    assert (response.choices, response.gold, response.verdicts[0].extracted) == (
        ["sand", "water"],
        ["B"],
        "B",
    )


def test_chats_repeats_and_lists_of_answers(tmp_path):
    chat = [
        {"role": role, "content": text}
        for role, text in (("user", "1?"), ("assistant", "one"), ("user", "2?"))
    ]
    row = lm_eval_row(0, em=1, target="['two', \"it's 2\"]", doc={"n": 2}, resps=[["two", "too"]])
    row["arguments"]["gen_args_0"]["arg_0"] = [json.dumps(chat)]
    save(tmp_path / "results.json", {"results": {"quiz": {}}, "configs": {}, "n-shot": {"quiz": 1}})
    [response] = read(save(tmp_path / "samples_quiz.jsonl", [row])).responses
    assert (response.question, response.prompt, response.gold) == ("2?", chat, ["two", "it's 2"])
    assert response.examples == [{"question": "1?", "answer": "one"}]
    assert [step["text"] for step in response.steps] == ["two", "too"]


def test_perplexity_is_passed_over_for_accuracy(tmp_path):
    found = read(
        save(
            tmp_path / "samples_last_word.jsonl",
            [choice_row(["yes"], [-0.2], " yes", perplexity=-0.2, acc=1)],
        )
    )
    assert (found.correct(), found.responses[0].run.format) == ([True], "open")
    assert "perplexity is not from 0 to 1" in found.notes


def test_a_bad_row_is_named_by_its_line(tmp_path):
    path = save(tmp_path / "samples_quiz.jsonl", [lm_eval_row(0, acc=1), {"doc": {}}])
    with pytest.raises(LeaderboardError, match=r"samples_quiz\.jsonl, line 2: it has no 'doc_id'"):
        read(path)
