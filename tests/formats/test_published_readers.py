from collections import defaultdict
from statistics import mean

import pandas as pd
import pytest
from published_layouts import (
    BIG_BENCH_HARD,
    CRAFT_CASE,
    CRAFT_MD,
    DIALOGUE,
    EVOUNA,
    MEDAGENTS,
    MMLU_PRO,
    MMLU_PRO_OUTPUTS,
    OPEN_LLM,
    lay_out,
)
from reading import read, write

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.formats.tables.facts import shipped_facts
from leaderboard.records import Claim, Exclusion, Run, RunKey


def accuracies(responses, by=lambda response: response.run.model):
    """Micro accuracy over the scored responses, and their number."""
    marks = defaultdict(list)
    for response in responses:
        if (correct := response.verdicts[0].correct) is not None:
            marks[by(response)].append(correct)
    return {key: (100 * mean(map(float, each)), len(each)) for key, each in marks.items()}


def test_craft_md(tmp_path):
    found = read(lay_out(tmp_path / "craft", CRAFT_MD))
    assert found.marks[:8] == [True, True, False, "no_answer", "error", "error", False, "unjudged"]
    chosen, written = found.responses[:2]
    assert chosen.run == RunKey("CRAFT-MD", "small", "mcq", "vignette")
    assert (chosen.dataset, chosen.question, chosen.prompt) == ("Noses", "A runny nose. What is it?", None)
    assert chosen.response[slice(*chosen.verdicts[0].span)] == "COLD"
    assert [each.verdicts[0].extracted for each in found.responses[:8:2]] == ["B", "A", None, None]
    assert (written.choices, written.gold, written.verdicts[0].judge_model) == (None, ["Cold"], "GPT-4")
    assert found.responses[-1].prompt == DIALOGUE
    assert len(found.responses) == 16 and "gpt4v: skipped" in found.notes


def test_craft_md_reads_one_model_or_one_format(tmp_path):
    folder = lay_out(tmp_path, CRAFT_MD | {"results/large/case_0.json": CRAFT_CASE})
    runs = {response.run[1:3] for response in read(folder / "results/large", format="open").responses}
    assert runs == {("large", "open")}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"results/small/case_7.json": CRAFT_CASE}, r"case_7.json: .* has no such case"),
        ({"results/small/case_0.json": '{"trial_0": {'}, r"case_0.json, line 1: not valid JSON"),
        (
            {"results/small/case_0.json": {"trial_0": {"vignette_frq": "x", "evaluation_vignette_frq": 7}}},
            r"trial 0, column 'evaluation_vignette_frq'",
        ),
    ],
)
def test_craft_md_faults_are_named(tmp_path, files, message):
    with pytest.raises(LeaderboardError, match=message):
        read(lay_out(tmp_path, CRAFT_MD | files))


def test_mmlu_pro(tmp_path):
    found = read(lay_out(tmp_path / "repository", MMLU_PRO))
    assert found.marks == [True, False, "no_answer"]
    assert found.responses[0].run == RunKey("MMLU-Pro", "Tiny-3_1-8B", "mcq", "5-shot-cot")
    assert "2 stray entries" in read(write(tmp_path / "model_outputs_m_0shots.json", MMLU_PRO_OUTPUTS)).notes
    renamed = write(tmp_path / "mine.json", MMLU_PRO_OUTPUTS[1:])
    with pytest.raises(LeaderboardError, match="pass --model"):
        read(renamed)
    assert read(renamed, model="m").responses[0].run.method == "unspecified"


def test_evouna(tmp_path):
    found = read(lay_out(tmp_path, EVOUNA))
    assert found.marks == [True, False, "error", "unjudged"]
    assert found.responses[0].gold == ["0.05 km/h", "very slow", "slow"]
    assert (found.responses[0].run.model, found.responses[0].dataset) == ("fid", "NQ")


def test_medagents(tmp_path):
    found = read(lay_out(tmp_path, MEDAGENTS))
    assert found.marks == [True, False, "no_answer", "error", True, True]
    assert found.responses[0].run == RunKey("MedAgentsBench", "big-4o", "mcq", "cot_sc-5")
    sprains = [found.responses[at] for at in (0, 1, 4, 5)]
    assert len({each.question_id for each in sprains}) == 1
    assert [each.trial for each in sprains] == [0, 1, 0, 0]
    assert sprains[0].usage == {"input_tokens": 5, "seconds": 0.5}
    assert "skipped 2 files" in found.notes


def test_big_bench_hard(tmp_path):
    found = read(lay_out(tmp_path, BIG_BENCH_HARD))
    assert found.marks == [True, False, "no_answer"] and not found.skipped
    assert [(each.choices, each.gold, each.verdicts[0].extracted) for each in found.responses] == [
        (["lime", "cherry"], ["B"], "B"),
        (["Yes", "No"], ["B"], "A"),
        (None, ["12"], None),
    ]
    assert found.responses[2].question == "How many is a dozen figs?"
    assert found.responses[2].prompt.startswith("Pick a fruit.")
    assert found.of(Run)[0].settings == {"canary": "made-up canary"}
    [claim] = found.of(Claim)
    assert (claim.model, claim.method, claim.dataset, claim.value) == ("coder-1", "cot", "fruit", 100 / 3)


@pytest.mark.parametrize("name", ["gpt4.json", "gpt4.csv", "gpt4/train-00000-of-00001.parquet"])
def test_an_open_llm_record_is_a_pair(tmp_path, name):
    path = write(tmp_path / name, OPEN_LLM)
    if path.suffix != ".json":
        getattr(pd.DataFrame(OPEN_LLM), f"to_{path.suffix[1:]}")(path)
    found = read(path)
    assert found.marks == [True, True, False, True, "unjudged", False, True, False]
    assert {each.run for each in found.responses} == {
        RunKey("OSQ-bench", "gpt4", form, "zero-shot") for form in ("mcq", "open")
    }
    first, _, repeated, *_ = found.responses
    assert repeated.question_id == f"{first.question_id}#2"
    assert (first.verdicts[0].reply, first.verdicts[0].judge_model) == ("Correct", "GPT-4")
    assert [each.dataset for each in found.of(Exclusion)] == ["HellaSwag"]
    published = {fact.dataset for fact in shipped_facts() if getattr(fact, "benchmark", "") == "OSQ-bench"}
    assert {each.dataset for each in found.responses} - published == {"HellaSwag"}


def test_the_evaluations_layout_ranks_without_hellaswag(tmp_path):
    for record in OPEN_LLM:
        records = [dict(list(each.items())[:4]) for each in OPEN_LLM if each["dataset"] == record["dataset"]]
        write(tmp_path / "evaluations" / "my-model" / f"{record['dataset']}.json", records)
    leaderboard.import_results(tmp_path / "evaluations")
    [row] = leaderboard.rank().itertuples()
    assert (row.model, row.format, row.accuracy) == ("my-model", "open", 25)


def test_shards_count_repeated_questions_together(tmp_path):
    for number in (0, 1):
        write(tmp_path / "gpt4" / f"train-{number}-of-2.json", OPEN_LLM[number : number + 1])
    assert len({each.question_id for each in read(tmp_path / "gpt4").responses}) == 2


def test_mmlu_pro_gives_its_figures(published):
    found = read(published("mmlu-pro"))
    assert {model: (round(score, 2), n) for model, (score, n) in accuracies(found.responses).items()} == {
        "gemini-1.5-pro-002": (70.25, 12_020),
        "DeepSeek-Coder-V2": (63.63, 10_351),
        "Meta-Llama-3_1-70B-Instruct": (62.82, 12_032),
        "Meta-Llama-3-70B": (52.01, 12_032),
        "Qwen1.5-72B-Chat": (47.15, 12_032),
    }
    assert "skipped 43 stray entries" in found.notes


def test_evouna_gives_its_figures(published):
    responses = read(published("evouna.tar.xz")).responses
    scores = accuracies(responses)
    assert {model: round(score, 1) for model, (score, _) in scores.items()} == {
        "fid": 69.0,
        "gpt35": 65.5,
        "chatgpt": 73.0,
        "gpt4": 78.8,
        "newbing": 79.9,
    }
    assert sum(n for _, n in scores.values()) == 15_098
    assert len({each.question_id for each in responses}) == 3020


def test_big_bench_hard_gives_every_reported_figure(published):
    found = read(published("big-bench-hard.tar.xz"))
    overall = accuracies(found.responses, lambda each: each.run.method)
    assert overall == {
        "direct": (pytest.approx(52.34, abs=0.005), 6511),
        "cot": (pytest.approx(73.97, abs=0.005), 6511),
    }
    tasks = accuracies(found.responses, lambda each: (each.run.method, each.dataset))
    assert len(found.of(Claim)) == 54 and tasks["cot", "date_understanding"][0] == pytest.approx(87.2)
    for claim in found.of(Claim):
        assert tasks[claim.method, claim.dataset] == (pytest.approx(claim.value), claim.questions)


def test_medagents_gives_its_figures_on_shared_questions(published, db):
    leaderboard.fetch("medagents", source=published("medagents-benchmark.tar.xz"))
    board = leaderboard.rank(model="gpt-4o", dataset="medqa").set_index("method").accuracy
    assert board[["zero_shot", "few_shot", "cot", "cot_sc-5"]].tolist() == pytest.approx([35, 27, 39, 39])
    assert db.rows("SELECT count(DISTINCT model), count(DISTINCT method) FROM runs") == [(10, 11)]
    # Every run's questions pair with every other's, whatever their ids and however their texts end.
    sizes = {"medbullets": 84, "medmcqa": 100, "medqa": 100, "mmlu": 67, "mmlu-pro": 92, "pubmedqa": 100}
    assert dict(db.rows("SELECT dataset, count(*) FROM questions GROUP BY dataset")) == sizes
