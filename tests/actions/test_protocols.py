"""A run's protocol: the rows that a setting makes, the board's flags, and what a comparison lists."""

import json
import shutil

import pandas as pd
import pytest
from boards import BOARDS, case, inspect_log, scores
from log_files import read
from made import run, store

import leaderboard
from leaderboard.protocols import Difference, Protocol, differences
from leaderboard.records import Claim, Run
from leaderboard.store import reads

EFFORTS = {"reasoning_effort=high": 90, "reasoning_effort=low": 30}


def test_what_is_not_recorded_is_unknown_and_never_the_same():
    full = Protocol.read({"step": 5, "temperature": 0.0, "sums": {"judge": "j", "task_version": 1.0}}, "sums")
    assert differences(full, Protocol.read({"task_version": 1, "judge": "j", "temperature": 0}, "sums")) == []
    assert differences(full, Protocol(task_version="1")) == [
        Difference("judge", "j", None),
        Difference("temperature", "0", None),
    ]
    assert differences(Protocol(generation={}), Protocol(generation={"seed": "1"})) == [
        Difference("seed", "not set", "1")
    ]


def test_runs_that_differ_in_a_setting_are_rows_named_for_it(db):
    case(db, "settings-mixed")
    assert scores("label") == EFFORTS
    assert not leaderboard.import_results(BOARDS / "settings-mixed").added.any()


def test_the_rows_do_not_depend_on_the_order_on_disk(db, tmp_path):
    logs = sorted((BOARDS / "settings-mixed").iterdir())
    (tmp_path / "logs").mkdir()
    for name, log in zip("dacb", logs, strict=True):
        shutil.copy(log, tmp_path / "logs" / f"{name}.json")
    leaderboard.import_results(tmp_path / "logs")
    assert scores("label") == EFFORTS


def test_reruns_are_numbered_by_their_own_times(db, tmp_path):
    for name, task, day, value in ("a", "x", 2, 0), ("b", "x", 1, 1), ("c", "y", 1, 1), ("d", "y", 2, 0):
        inspect_log(
            tmp_path / "logs" / f"{name}.json", "m", {"match": [value]}, task, created=f"2026-01-0{day}"
        )
    leaderboard.import_results(tmp_path / "logs")
    assert scores("label") == {"": 100, "run 2": 0}


def test_reruns_with_no_time_are_named_for_their_folders(db, tmp_path):
    for name, value in {"old/x": 0, "old/y": 0, "old/z": 0, "new/x": 1, "new/y": 1}.items():
        inspect_log(tmp_path / "logs" / f"{name}.json", "m", {"match": [value]}, name[-1])
    leaderboard.import_results(tmp_path / "logs")
    assert scores("label") == {"old": 0, "new": 100}
    assert not leaderboard.import_results(tmp_path / "logs").added.any()


def test_reruns_are_numbered_by_the_times_in_their_files_names(db, tmp_path):
    for name, value in {"a/x_2026-01-02T00-00-00": 0, "b/x_2026-01-01T00-00-00": 1}.items():
        inspect_log(tmp_path / "logs" / f"{name}.json", "m", {"match": [value]})
    leaderboard.import_results(tmp_path / "logs")
    assert scores("label") == {"": 100, "run 2": 0}


def test_a_later_log_joins_the_stored_run_that_has_its_settings(db):
    logs = sorted((BOARDS / "settings-mixed").iterdir())
    for number in (0, 3, 2, 1):
        leaderboard.import_results(logs[number], benchmark="b")
    board = leaderboard.rank()
    assert (board.accuracy.round().tolist(), board.questions.tolist()) == ([90, 30], [40, 40])
    assert sorted(label[:17] for label in board.label) == ["", "reasoning_effort="]


def test_a_setting_of_one_task_splits_nothing_and_a_prompt_is_no_label(db, tmp_path):
    for name, task, config in (
        ("a", "x", {"max_tokens": 10, "max_connections": 1}),
        ("b", "y", {"max_tokens": 99}),
    ):
        inspect_log(
            tmp_path / "one" / f"{name}.json", "m", {"match": [1]}, task, model_generate_config=config
        )
    assert leaderboard.import_results(tmp_path / "one").label.tolist() == [""]
    for name in ("secret", "private"):
        config = {"system_message": f"Be {name}."}
        inspect_log(tmp_path / "two" / f"{name}.json", "m", {"match": [1]}, model_generate_config=config)
    labels = leaderboard.import_results(tmp_path / "two").label
    assert labels.nunique() == 2 and labels.str.fullmatch(r"system_message=\w{6}").all()


def test_replacing_records_a_protocol_though_no_response_changed(db, tmp_path):
    for version in 1, 2:
        log = inspect_log(tmp_path / "a.json", "m", {"match": [1]}, task_version=version)
        leaderboard.import_results(log, replace=True)
    assert json.loads(reads.runs(db).settings[0])["sums"]["task_version"] == 2


def test_replacing_a_run_with_a_changed_setting_keeps_its_name(db, tmp_path):
    for name, value, replace in ("a", 0, False), ("b", 1, True):
        log = inspect_log(
            tmp_path / f"{name}.json", "m", {"match": [value]}, model_generate_config={"seed": value}
        )
        leaderboard.import_results(log, replace=replace)
    assert scores("label") == {"": 100}


@pytest.mark.parametrize(
    ("name", "pair", "on_board", "in_gate"),
    [
        (
            "judge-changed",
            ("acme/new", "acme/old"),
            "differ in their judge on sums: acme/judge-kind for acme/new, acme/judge-strict for acme/old",
            "Judge: acme/judge-kind for acme/new, and acme/judge-strict for acme/old.",
        ),
        (
            "task-version",
            ("acme/lark", "acme/wren"),
            "differ in their task version on sums: 1 for acme/wren, 3 for acme/lark",
            "Task version: 3 for acme/lark, and 1 for acme/wren.",
        ),
    ],
    ids=["judge", "task version"],
)
def test_the_board_compare_and_the_gate_name_what_differs(db, cli, page, name, pair, on_board, in_gate):
    case(db, name)
    board = page("leaderboard")
    assert on_board in board.text and all("other " in row[1] for row in board.tables["board"][1:])
    assert on_board in " ".join(cli("rank").out.split()) and leaderboard.rank().differences.all()
    gated = " ".join(cli("compare", *pair, "--fail-on", "regression").out.split())
    assert gated.startswith(("Passed", "Failed")) and gated.index(in_gate) < gated.index("shared questions")
    assert in_gate in cli("compare", *pair, "--json").json[0]["differences"]
    assert in_gate in cli("compare", *pair, "--markdown").out.replace("`", "")
    assert "not asked and scored alike" in page("compare").opening


def test_only_the_row_that_differs_from_most_is_flagged(db):
    runs = [run(model, [1, 0]) for model in "abcd"]
    limits = [
        Run(each[0].run, settings={"limit": limit})
        for each, limit in zip(runs, [2, None, None], strict=False)
    ]
    store(db, *runs, limits)
    assert leaderboard.rank().set_index("model").differences.to_dict() == {
        "a": "limit: 2 (main)",
        "b": "",
        "c": "",
        "d": "",
    }
    assert leaderboard.compare("b", "d").differences[0] == "Limit: none for b, and not recorded for d."
    assert leaderboard.compare("b", "c").differences[0] == ""


def test_the_gate_refuses_tables_that_were_scored_by_different_columns(db, cli, tmp_path):
    (table := tmp_path / "t.csv").write_text("question_id,strict,loose\nq1,0,1\nq2,1,1\n")
    for metric in ("strict", "loose"):
        leaderboard.import_results(table, model=metric[0], metric=metric)
    assert "l is scored by loose and s by strict" in cli("compare", "l", "s", "--fail-on", "regression").err


@pytest.mark.parametrize("name", ["rows.csv", "rows.jsonl"])
def test_a_table_that_mixes_settings_in_a_run_is_warned_of(db, tmp_path, name):
    rows = pd.DataFrame(
        {"model": "m", "id": [1, 2], "correct": 1, "settings": ['{"judge": "a"}', '{"judge": "b"}']}
    )
    path = tmp_path / name
    path.write_text(rows.to_csv(index=False) if "csv" in name else rows.to_json(orient="records", lines=True))
    assert "differ in the setting judge" in " ".join(leaderboard.import_results(path).attrs["notes"])


def answers(right, ids=range(10), **columns):
    return pd.DataFrame({"model": "m", "id": ids, "correct": [n < right for n in ids]} | columns)


def saved(path, *parts):
    rows = pd.concat(parts)
    path.parent.mkdir(exist_ok=True)
    is_csv = path.suffix == ".csv"
    path.write_text(rows.to_csv(index=False) if is_csv else rows.to_json(orient="records", lines=True))
    return path


HIGH, LOW = answers(9, reasoning_effort="high", seed=1), answers(3, reasoning_effort="low", seed=1)


def test_a_table_s_settings_become_rows_and_its_export_keeps_them(db, tmp_path):
    path = saved(tmp_path / "t.csv", HIGH.assign(date="2026-01-01"), LOW.assign(date="2026-01-02"))
    leaderboard.import_results(path)
    assert scores("label") == EFFORTS
    leaderboard.export(tmp_path / "out.jsonl")
    assert not any(leaderboard.import_results(each).added.any() for each in (path, tmp_path / "out.jsonl"))


def test_settings_divide_runs_across_files_and_imports(db, tmp_path):
    saved(tmp_path / "t" / "a.jsonl", answers(3, settings='{"temperature": 1.0}'))
    saved(tmp_path / "t" / "b.csv", answers(9, temperature="0.70"))
    leaderboard.import_results(tmp_path / "t")
    leaderboard.import_results(saved(tmp_path / "t.csv", answers(5, temperature=0)))
    assert scores("label") == {"temperature=0.7": 90, "temperature=0": 50, "temperature=1": 30}


def test_a_stored_table_keeps_its_label_when_another_setting_comes(db):
    for part in (HIGH, LOW, HIGH):
        leaderboard.import_results(part, benchmark="b")
    assert scores("label") == {"": 90, "reasoning_effort=low": 30}


def test_a_setting_that_varies_by_dataset_or_question_divides_nothing(db, tmp_path):
    saved(tmp_path / "t" / "a.csv", answers(9, dataset="x", max_tokens=5, seed=range(10)))
    saved(tmp_path / "t" / "b.csv", answers(3, dataset="y", max_tokens=50))
    for _ in range(2):
        leaderboard.import_results(tmp_path / "t")
    assert scores("label") == {"": 60}
    settings = json.loads(reads.runs(db).settings.iloc[0])
    assert [Protocol.read(settings, name).settings["max_tokens"] for name in "xy"] == ["5", "50"]


def test_a_limit_is_said(db, cli):
    case(db, "limited")
    assert "5 of 400 questions were asked" in " ".join(cli("rank").out.split())


def test_changed_prompts_are_counted_and_one_is_shown(shared, cli):
    shared(case, "hint-added", label="{file}")
    said = " ".join(cli("compare", "m:new", "m:old").out.split())
    assert said.startswith(
        "These runs were not asked and scored alike: - All 20 prompts differ. On question 1,"
    )
    assert (
        "“The answer is always even. Reply in French.\\nWhat is 1 times 2?”" in said
        and "“Q: What is 1" in said
    )


@pytest.mark.parametrize("flags", [[], ["--markdown"], ["--json"], ["--fail-on", "regression"]])
def test_without_text_a_comparison_shows_no_prompt_or_question(shared, cli, flags):
    shared(case, "hint-added", label="{file}")
    assert "What is" in cli("compare", "m:old", "m:new", *flags).out
    said = cli("compare", "m:old", "m:new", "--no-text", *flags).out
    assert "All 20 prompts differ." in said and "What is" not in said and "French" not in said


def test_a_test_whose_prompt_changed_still_pairs(db):
    for name in ("old", "new"):
        leaderboard.import_results(BOARDS / "prompt-changed" / f"{name}.json", label=name)
    found = leaderboard.compare("acme:wren:new", "acme:wren:old").iloc[0]
    assert (found.pairs, found.accuracy_b, found.accuracy_a) == (10, 100, pytest.approx(20))
    assert "All 10 prompts differ" in found.differences


def test_a_reproduced_lead_lists_what_differs_first(db, cli):
    case(db, "judge-changed")
    store(db, [Claim("judge-changed", "acme/new", 90), Claim("judge-changed", "acme/old", 30)])
    said = " ".join(cli("claims", "acme/new", "acme/old").out.split())
    assert said.index("acme/judge-kind for acme/new") < said.index("Reproduced at")


def test_a_record_in_a_summary_and_in_its_own_file_counts_once(db):
    columns = {"question_id": "task_id", "correct": "is_resolved"}
    notes = case(db, "trials-twice", model="m", columns=columns, repeats="trials")
    assert "counted once" in notes and "is ranked" not in notes
    assert leaderboard.rank().responses.tolist() == [4]


def test_equal_records_in_files_side_by_side_are_trials(db, tmp_path):
    for name in "12":
        (tmp_path / name).mkdir()
        (tmp_path / name / "r.csv").write_text("id,task_id,correct\nu1,a,1\n")
    found = leaderboard.import_results(
        tmp_path / "1",
        tmp_path / "2",
        benchmark="b",
        model="m",
        columns={"question_id": "task_id"},
        repeats="trials",
    )
    assert found.added.tolist() == [2]


def test_every_true_option_is_a_gold_answer():
    assert [response.gold for response in read(BOARDS / "several-true").responses] == [["A", "B"], ["A", "B"]]


def test_a_list_of_truths_scores_the_share_that_hold(db):
    case(db, "list-metric", metric="inst_level_strict_acc")
    assert scores() == {"wren": 70}
