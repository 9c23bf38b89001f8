"""What holds for the logs of every tool: folders, metrics, names, reruns, pairing and bad input."""

import random
import re
import tracemalloc
import zipfile

import pytest
from log_files import LOGS, copy, fixture, lm_eval_row, load, read, save

import leaderboard
from leaderboard.actions.import_results.files import GRADING
from leaderboard.errors import LeaderboardError
from leaderboard.formats.logs import assemble
from leaderboard.formats.logs.metadata import as_settings
from leaderboard.formats.logs.model_names import readable_names
from leaderboard.formats.options import ReadOptions
from leaderboard.formats.walk import find_sources
from leaderboard.records import Claim, Response
from leaderboard.store.loading.staging import Stage

ROUNDS = 25


def scored(folder, name, values, metric="acc", start=0, **fields):
    rows = [lm_eval_row(n, **{metric: value}, **fields) for n, value in enumerate(values, start)]
    return save(folder / f"samples_{name}.jsonl", rows)


def test_a_mixed_folder_becomes_one_board_with_the_tools_own_figures(cli):
    done = cli("import", LOGS)
    assert (done.status, "Skipped" in done.out) == (0, False)
    assert re.findall(r"(\w+): the log reports", done.out) == []
    compared = cli("sql", "--json", """
        SELECT value, 100 * avg(score) AS measured
        FROM claims JOIN results USING (benchmark, model, dataset, format, method, label)
        WHERE metric = 'accuracy' AND benchmark = 'logs' AND ranked
        GROUP BY model, dataset, format, method, label, value
    """).json  # fmt: skip
    assert len(compared) == 14
    assert all(row["value"] == pytest.approx(row["measured"]) for row in compared)


def test_unknown_files_are_listed_and_a_broken_log_loses_nothing_else(cli, tmp_path):
    folder = tmp_path / "logs"
    good = copy("promptfoo/output.json", folder)
    broken = copy("inspect/epochs.eval", folder)
    broken.write_bytes(broken.read_bytes()[:5000])
    (folder / "notes.md").write_text("Mine.")
    done = cli("import", folder)
    assert done.status == 2 and "notes.md" in done.out
    assert "epochs.eval: it is damaged or cut short" in done.err
    assert len(cli("rank", "--json").json) == 4
    assert "already stored" in cli("import", good, "--benchmark", "logs").out


def test_an_archive_reads_as_its_folder(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "nightly.zip", "w") as archive:
        for path in [*(LOGS / "lighteval").rglob("*.*"), fixture("inspect/epochs.eval")]:
            archive.write(path, path.relative_to(LOGS))
    done = cli("import", tmp_path / "nightly.zip", "--dry-run")
    assert done.status == 0
    assert "16 responses in 3 runs, 8 reported figures" in done.out and "nightly" in done.out


def test_tools_and_twins_pair_by_the_questions_text(db, cli):
    paths = [fixture(f"lm-eval/two-shot/*/samples_science_{task}_*") for task in ("letters", "open")]
    paths += [
        LOGS / "inspect/epochs.eval",
        LOGS / "helm",
        LOGS / "lighteval",
        LOGS / "every-eval-ever",
        LOGS / "promptfoo",
    ]
    assert cli("import", *paths, "--benchmark", "all", "--dataset", "science").status == 0
    assert db.rows("SELECT count(DISTINCT question_no) FROM responses") == [(6,)]
    assert [(row["method"], row["pairs"]) for row in cli("gap", "--json").json] == [("2-shot", 6)]
    assert cli("compare", "made-up/helm-model", "made-up/every-model", "--json").json[0]["pairs"] == 4


def test_twins_under_two_names_get_a_hint():
    assert (
        "ask the same questions; to pair them, import both with one --dataset"
        in read(LOGS / "lighteval").notes
    )


def test_a_renamed_model_keeps_its_name_when_its_log_comes_again(db, cli):
    leaderboard.import_results(LOGS / "helm")
    assert cli("rename", "made-up/helm-model", "Mine").status == 0
    assert "already stored" in cli("import", LOGS / "helm").out
    assert db.rows("SELECT model FROM results UNION SELECT model FROM claims") == [("Mine",)]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("openai/gpt-4o", "openai/gpt-4o"),
        ("gemma3:12b", "gemma3:12b"),
        ("/data/models/llama-3-8b/", "llama-3-8b"),
        (r"C:\Users\me\models\phi-3.5", "phi-3.5"),
        ("./out/my-run/checkpoint-500", "my-run/checkpoint-500"),
        ("/models/qwen2.5-7b.Q4_K_M.gguf", "qwen2.5-7b.Q4_K_M"),
        ("vllm//srv/weights/tuned", "tuned"),
        ("/cache/hub/models--org--name/snapshots/" + "a" * 40, "org/name"),
        ("pretrained=org/name,dtype=float16", "org/name"),
        ("pretrained=org/name,revision=step1000", "org/name@step1000"),
        ("pretrained=org/name,peft=/runs/lora-a", "lora-a"),
    ],
)
def test_paths_and_arguments_get_a_readable_name(written, name):
    assert next(readable_names(written)) == name


def test_two_paths_that_end_alike_stay_two_models(tmp_path):
    for run in "ab":
        scored(tmp_path / run, "quiz", [1])
        save(
            tmp_path / run / "results.json",
            {"results": {"quiz": {}}, "configs": {}, "model_name": f"/{run}/tuned"},
        )
    assert [response.run.model for response in read(tmp_path).responses] == ["tuned", "b/tuned"]


def test_a_log_without_a_model_takes_its_folders_name(tmp_path):
    found = read(scored(tmp_path / "my-model", "quiz", [1]))
    assert found.responses[0].run[:2] == ("quiz", "my-model")
    assert "took its folder's name, my-model" in found.notes


def test_metric_chooses_the_primary_and_a_slip_is_refused(cli, tmp_path):
    folder = tmp_path / "logs"
    scored(folder, "both", [1, 1], acc_norm=0)
    scored(folder, "plain", [1, 1], start=2)
    found = read(folder, metric="acc_norm")
    assert (found.correct(), found.correct("source:acc")) == ([False, False, True, True], [True, True])
    assert "both: the verdicts are from lm-eval's metric acc_norm" in found.notes
    assert "plain: it has no metric named acc_norm" in found.notes
    done = cli("import", folder, "--metric", "acc_nrom")
    assert done.status == 2 and "give --metric one of: acc, acc_norm" in done.err


@pytest.mark.parametrize(
    ("metric", "values", "without", "at_half"),
    [
        ("acc", [1, 0, 0.5], [1, 0, 0.5], [True, False, True]),
        ("bleu", [0, 1, 0], [0, 1, 0], [False, True, False]),
        ("quality", [0, 0.4, 0.6], [0, 0.4, 0.6], [False, False, True]),
        ("stars", [0, 1, 5], [None] * 3, [False, True, True]),
        ("wer", [0, 0.2, 0.9], [1, 0.8, 0.1], [True, True, False]),
        ("word_perplexity", [[-9, 3]] * 3, [None] * 3, [None] * 3),
    ],
)
def test_scores_are_rounded_only_at_a_threshold(tmp_path, metric, values, without, at_half):
    path = scored(tmp_path, "quiz", values, metric)
    found = read(path)
    assert [verdict.score for verdict in found.verdicts("source")] == pytest.approx(without)
    said = {"stars": "--threshold", "word_perplexity": "leaderboard grade"}.get(
        metric, "the verdicts are from"
    )
    assert any(metric in note and said in note for note in found.notes.splitlines())
    assert read(path, threshold=0.5).correct() == at_half


def test_a_missing_score_is_not_zero(tmp_path):
    assert read(scored(tmp_path, "quiz", [1, float("nan"), None, 0])).correct() == [True, None, None, False]


def test_a_rerun_is_a_run_of_its_own_and_a_copy_is_not(tmp_path):
    for day, values in enumerate(([1, 0], [1, 0], [0, 0], [1, 1]), 1):
        scored(tmp_path, f"quiz_2026-01-0{day}T00-00-00", values)
    assert [response.run.label for response in read(tmp_path).responses[::2]] == ["", "", "run 2", "run 3"]


def test_tasks_joined_in_one_dataset_keep_their_questions_and_pool_their_figures(db, cli, tmp_path):
    folder = tmp_path / "logs"
    scored(folder, "first", [1, 1, 1])
    save(folder / "samples_second.jsonl", [lm_eval_row(9, acc=0) | {"doc_id": 0}])
    save(
        folder / "results.json",
        {"results": {"first": {"acc,none": 1}, "second": {"acc,none": 0}}, "configs": {}},
    )
    done = cli("import", folder, "--dataset", "quiz")
    assert done.status == 0 and "the log reports" not in done.out
    assert [(row["accuracy"], row["questions"]) for row in cli("rank", "--json").json] == [(75, 4)]
    assert db.rows("SELECT value, questions FROM claims") == [(75, 4)]


def test_a_trimmed_log_is_announced(cli, tmp_path):
    scored(tmp_path / "logs", "quiz", [1, 0])
    results = {
        "results": {"quiz": {"acc,none": 0.9}},
        "configs": {},
        "n-samples": {"quiz": {"effective": 10}},
    }
    save(tmp_path / "logs" / "results.json", results)
    said = cli("import", tmp_path / "logs").out
    assert "2 of the 10 questions" in said and re.search(r"90\.00.*50\.00", said)


def test_figures_without_samples_are_claims_and_not_runs(tmp_path):
    found = read(copy("lm-eval/two-shot/*/results_*", tmp_path))
    assert not found.responses and "--log_samples" in found.notes
    assert {claim.dataset for claim in found.of(Claim)} == {
        "science_cloze",
        "science_letters",
        "science_open",
    }


def test_settings_lose_their_secrets():
    given = {
        "model_args": "model=m,api_key=sk-1,token=hf_2,base_url=https://me:pw@host/v1",
        "config": {
            "apiKey": "sk-3",
            "hf_token": "x",
            "headers": {"X-Key": "y"},
            "max_tokens": 5,
            "eos_token": "</s>",
        },
    }
    assert as_settings(given) == {
        "model_args": "model=m,api_key=…,token=…,base_url=https://host/v1",
        "config": {"max_tokens": 5, "eos_token": "</s>"},
    }


def resaved(value):
    """With its keys in reverse, and its whole numbers as a data frame writes them."""
    if isinstance(value, dict):
        return {key: resaved(value[key]) for key in reversed(value)}
    if isinstance(value, list):
        return [resaved(item) for item in value]
    return float(value) if type(value) is int else value


@pytest.mark.parametrize(
    "pattern",
    [
        "helm/run/scenario_state.json",
        "inspect/errored.json",
        "lm-eval/two-shot/*/samples*cloze*",
        "every-eval-ever/*.jsonl",
    ],
)
def test_a_log_that_another_program_saved_again_reads_the_same(tmp_path, pattern):
    path = copy(pattern, tmp_path)
    expected = read(path).responses
    assert read(save(path, resaved(load(path)))).responses == expected


def long_logs(text):
    """For each tool: a file's name, and its content with this text in each row."""
    inspect, helm = load(fixture("inspect/errored.json")), load(fixture("helm/run/scenario_state.json"))
    state, every = helm["request_states"][0], load(fixture("every-eval-ever/*.jsonl"))[0]
    tested = load(fixture("promptfoo/output.json"))["results"]["results"][0]
    rows = range(300)
    states = [state | {"train_trial_index": n, "request": {"prompt": text}} for n in rows]
    samples = [inspect["samples"][0] | {"id": n, "input": text} for n in rows]
    return {
        "lm-eval.jsonl": [lm_eval_row(n, text, acc=1) for n in rows],
        "inspect.json": inspect | {"samples": samples},
        "helm.json": helm | {"request_states": states},
        "promptfoo.json": {"results": {"results": [tested | {"response": {"output": text}} for _ in rows]}},
        "every.jsonl": [every | {"sample_id": n, "output": {"raw": [text]}} for n in rows],
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", long_logs(""))
def test_a_log_is_never_held_whole(tmp_path, monkeypatch, name):
    path = save(tmp_path / name, long_logs("word " * 20_000)[name])
    monkeypatch.setattr(assemble, "_IN_MEMORY", 1)
    tracemalloc.start()
    try:
        [(reader, source)] = find_sources([path], ReadOptions(), tmp_path / "scratch", GRADING).sources
        assert sum(isinstance(item, Response) for item in reader.read(source)) == 300
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 3
    finally:
        tracemalloc.stop()


def places(value):
    """Every container in a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        if key != "events":
            yield value, key
            yield from places(value[key])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "pattern"),
    [
        ("helm/run", "scenario_state.json"),
        ("helm/run", "*s.json"),
        ("inspect/choice.json", "*"),
        ("lm-eval/two-shot/*", "samples*letters*"),
        ("lm-eval/two-shot/*", "samples*open*"),
        ("lm-eval/two-shot/*", "results*"),
        ("promptfoo", "*"),
        ("every-eval-ever", "*"),
    ],
)
def test_an_altered_log_is_read_or_refused_and_never_crashes(tmp_path, folder, pattern):
    copy(folder, tmp_path / "logs")
    paths, draw, refusals = (
        sorted(p for p in (tmp_path / "logs").rglob(pattern) if p.is_file()),
        random.Random(0),
        0,
    )
    for _ in range(ROUNDS):
        path = draw.choice(paths)
        original, value = path.read_bytes(), load(path)
        for container, key in draw.sample(list(places(value)), 3):
            container[key] = draw.choice(
                [None, -1, 0.5, 10**30, "", "\ud800", True, [], [[1]], {}, {"a": None}]
            )
        save(path, value)
        stage = Stage(tmp_path)
        for reader, source in find_sources(
            [tmp_path / "logs"], ReadOptions(), tmp_path / "scratch", GRADING
        ).sources:
            try:
                for item in reader.read(source):
                    if isinstance(item, Response):
                        stage.add(item, 0)
            except LeaderboardError as error:
                refusals += 1
                assert str(tmp_path / "logs") in str(error) and "\n" not in str(error)
        stage.flush()
        path.write_bytes(original)
    assert refusals < ROUNDS * len(paths)
