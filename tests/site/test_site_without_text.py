"""`--no-text`: nothing that a reader took from a question, a prompt or a reply is in any file."""

import re
import shutil
from pathlib import Path

import published_layouts as layouts
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from log_files import LOGS, load, save
from made import run, store
from sites import Site

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions.without_text import may_show, relabelled
from leaderboard.formats.registry import READERS
from leaderboard.formats.tables import facts
from leaderboard.present.layout import Note
from leaderboard.records import Alias, Claim, Exclusion, Run, Verdict
from leaderboard.store import reads

CASES = Path(__file__).parents[1] / "fixtures" / "cases" / "site"
PRIVATE = ("zorbatol", "daily dose", "formulary", "antivenom", "night transfer")
MARK = "CANARY"
# Any string with a space is prose, and so are these, which may be one word. The others are names and keywords.
TEXTS = re.compile("question|answer|target|gold|response|prediction|output|content|message|text|reason|input")
NAMES = ("description", "canary")  # promptfoo's description is its dataset's name
TALK = [{"role": "user", "content": "Refund order 17."}, {"role": "assistant", "content": "All done."}]
TRIAL = {
    "task_name": "sweep",
    "trial_name": "sweep__1",
    "source": "chores",
    "config": {"agent": {"model_name": "wren", "kwargs": {"system_prompt": "Be tidy."}}},
    "agent_info": {"name": "shell", "version": "2.0"},
    "verifier_result": {"rewards": {"reward": 0}},
    "exception_info": {"exception_type": f"{MARK}Error", "exception_message": "no disk"},
}
EXAMPLE = {"answer": 9, "distractor": 2, "answer_index": 0, "template_id": 0}
LAYOUTS = {
    "craft-md": layouts.CRAFT_MD,
    "evouna": layouts.EVOUNA,
    "medagents": layouts.MEDAGENTS,
    "big-bench-hard": layouts.BIG_BENCH_HARD,
    "mmlu-pro": {"eval_results/model_outputs_Tiny_5shots.json": layouts.MMLU_PRO_OUTPUTS[1:4]},
    "open-llm": {"gpt4.json": layouts.OPEN_LLM},
    "lmentry": {
        "data/bigger_number.json": {"examples": {"1": {"input": "Bigger of 9 or 2?", "metadata": EXAMPLE}}},
        "predictions/bigger_number/m.json": {"1": {"prediction": "9"}},
    },
    "harbor": {
        "sweep__1/result.json": TRIAL,
        "sweep__1/agent/trajectory.json": {"steps": [{"source": "user", "message": "Tidy up."}]},
        "sweep__1/verifier/test-stdout.txt": MARK,
    },
    "tau-bench": {
        "wren-retail.json": [
            {
                "task_id": 7,
                "trial": 0,
                "reward": 0,
                "info": {"task": {"instruction": "Be kind."}},
                "traj": TALK,
            }
        ]
    },
    "plain": {
        "plain.json": [
            {
                "model": "m",
                "id": f"q {n}",
                "question": f"Why {n}?",
                "gold": "so",
                "response": "no",
                "correct": n % 2,
            }
            | {"prompt": "Say why.", "reason": "so", "category": f"kind {n % 2}", "failure": "ran out"}
            for n in range(6)
        ]
    },
}


def planted(value, key=""):
    if isinstance(value, dict):
        return {name: planted(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [planted(each, key) for each in value]
    is_text = isinstance(value, str) and (" " in value.strip() or (TEXTS.fullmatch(key) and len(value) > 1))
    return f"{MARK} {value}" if is_text and key not in NAMES else value


def plant_in(folder):
    for path in folder.rglob("*"):
        if path.suffix in (".json", ".jsonl"):
            save(path, planted(load(path)))
        elif path.suffix == ".parquet":
            table = pq.read_table(path)
            pq.write_table(pa.Table.from_pylist(planted(table.to_pylist()), table.schema), path)
    return folder


@pytest.fixture
def any_size(monkeypatch):
    monkeypatch.setattr("leaderboard.actions.publication.FEWEST", 1)


@pytest.mark.slow
def test_no_marker_in_any_readers_texts_reaches_the_site(db, tmp_path, any_size):
    given = tmp_path / "given"
    shutil.copytree(LOGS, given, ignore=shutil.ignore_patterns("*.eval", "predict-only"))
    for name, files in LAYOUTS.items():
        layouts.lay_out(given / name, files)
    for folder in sorted(given.iterdir()):
        leaderboard.import_results(plant_in(folder), benchmark=folder.name)
    used = {origin.partition(":")[0] for origin in reads.runs(db).origin}
    assert len(used) == len(READERS) - len(facts.READERS), used
    marked = leaderboard.sql(
        f"SELECT DISTINCT benchmark FROM results WHERE contains(concat(question, prompt), '{MARK}')"
    )
    assert set(marked.benchmark) == {folder.name for folder in given.iterdir()}
    assert len(leaderboard.publish(tmp_path / "site", all=True, no_text=True)) == len(marked)
    site = Site(tmp_path / "site")
    assert site.holding(MARK) == site.dead_links() == []
    assert site.pages("judges") and site.pages("claims")


@pytest.mark.slow
def test_no_marker_in_a_claim_a_verdict_or_a_tag_reaches_the_site(db, tmp_path):
    responses = run("a", [1, 0, 1, 1, 0, 1])
    for place, each in enumerate(responses):
        each.tags, each.usage = {"kind": f"{MARK}{place % 2}"}, {"model_version": f"{MARK}-1"}
        each.verdicts.append(Verdict("second", True, reason=MARK, extracted=MARK))
    texts = {name: f"{MARK} {name}" for name in ("method", "label", "size", "origin")}
    texts |= {"source": f"{MARK} (a-{MARK})", "url": f"https://example.org/{MARK}"}
    claims = [
        Claim("bench", "a", 70, **texts),
        Claim("bench", MARK, 60),
        Claim("bench", "a", 50, metric=MARK),
    ]
    store(db, responses, [Alias(MARK, "a"), *claims])
    leaderboard.publish(tmp_path / "site", no_text=True)
    site = Site(tmp_path / "site")
    assert site.holding(MARK) == site.dead_links() == []
    (judges,), (page,) = site.pages("judges"), site.pages("claims")
    assert "agrees with source on 66.7%" in judges.root.text and len(page.rows("unreproduced")) == 1
    # What is withheld still tells the two apart.
    assert "Methods differ: [method 1] against zero-shot. Versions differ" in page.rows("claims")[0][4].text


@pytest.mark.slow
def test_promptfoos_prompts_are_no_runs_names(db, tmp_path, any_size):
    for name in ("doses", "handbook"):
        leaderboard.import_results(CASES / f"{name}.json", db=tmp_path / "first.duckdb")
    leaderboard.export(tmp_path / "all.jsonl", db=tmp_path / "first.duckdb")
    leaderboard.import_results(tmp_path / "all.jsonl")
    leaderboard.publish(tmp_path / "site", all=True, no_text=True)
    site = Site(tmp_path / "site")
    assert [word for word in PRIVATE if site.holding(word)] == site.dead_links() == []
    assert all(f"[prompt {number}]" in site["index.html"].root.text for number in (1, 2, 3))
    label = "What is the top daily dose of {{drug}}?"
    assert leaderboard.publish(tmp_path / "site", label=label, no_text=True).runs.tolist() == [2]
    site = Site(tmp_path / "site")
    assert not site.holding("daily dose") and "Limited to [prompt 1]" in site["index.html"].root.text


def test_nor_are_they_in_a_comparison(db, cli, tmp_path):
    leaderboard.import_results(CASES / "doses.json")
    new, old = (f"acme:tiny:open:unspecified:{label}" for label in leaderboard.rank(model="acme:tiny").label)
    for flags in ([], ["--markdown"], ["--json"]):
        said = cli("compare", new, old, "--no-text", *flags).out
        assert "[prompt 1]" in said and "[prompt 2]" in said
        assert [word for word in PRIVATE if word in said] == []
    with pytest.warns(match="leave out doses"), pytest.raises(LeaderboardError, match="too small"):
        leaderboard.publish(tmp_path / "site", no_text=True)


def test_only_a_name_or_a_number_is_shown_of_a_setting(db):
    assert all(may_show(*each) for each in [("top_k", "-1"), ("x", "1e-05"), ("reasoning_effort", "high")])
    assert not may_show("system_message", "剂量是多少") and not may_show("stop", "feed")
    settings = {"system_message": "剂量是多少", "reasoning_effort": "high"}
    runs = [run("m", [1], label=label) for label in (*map("=".join, settings.items()), "it's mine")]
    store(db, *([Run(each[0].run, settings={"main": {"generation": settings}}), *each] for each in runs))
    assert set(reads.runs(relabelled(db)).label) == {"[setting 1]", "reasoning_effort=high", "it's mine"}
    assert "system_message=剂量是多少" in set(reads.runs(db).label)


@pytest.mark.slow
def test_a_small_dataset_a_reason_and_a_new_section_are_left_out(db, cli, tmp_path, monkeypatch):
    marks = {"main": [1, 0, 1, 1, 0], "aside": [1] * 5, f"{MARK}few": [1, 1, 1, 0]}
    responses = [each for name in marks for each in run("a", marks[name], dataset=name)]
    for each in responses:
        each.verdicts.append(Verdict("second", True))
    store(db, responses, [Exclusion("bench", "aside", MARK), Claim("bench", "a", 61, "main")])
    for name in ("leaderboard", "gap", "robustness", "model", "audit", "judges", "claims"):
        monkeypatch.setattr(f"leaderboard.present.pages.{name}.blocks", lambda page: iter([Note(MARK)]))
    assert f"leave out {MARK}few" in cli("publish", tmp_path / "site", "--no-text").err
    site = Site(tmp_path / "site")
    assert site.holding(MARK) == [] and site.pages("judges") and site.pages("claims")
    assert [cells[2].children[0] for cells in site["index.html"].rows("board")] == ["60.0"]
