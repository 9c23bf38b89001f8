"""Every row read is stored or accounted for, and nothing that a person wrote goes without a word."""

import gzip
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from judged import review_log, undo_review
from made import built_once, run, store, store_once
from reading import json_lines, write

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.actions import reviews
from leaderboard.formats.files import limits
from leaderboard.records import Alias, Claim, Conversion, ModelDetails, Verdict
from leaderboard.scratch import scratch_folder
from leaderboard.store import damage, facts, reads
from leaderboard.store.database import Database
from leaderboard.store.reviews import LOOK_AGAIN
from leaderboard.store.verdicts import add_verdicts

TABLES = Path(__file__).parents[1] / "fixtures" / "cases" / "tables"
BASE = (TABLES / "review-base.csv").read_text()


def rows(query):
    return list(map(list, Database().rows(query)))


def test_a_file_for_each_subject_is_a_dataset_for_each(cli):
    done = cli("import", TABLES / "subjects")
    assert "each file became a dataset" in done.out
    assert rows("SELECT dataset, count(*) FROM results GROUP BY 1 ORDER BY 1") == [["anatomy", 2], ["law", 3]]


@pytest.mark.parametrize(
    "layout", ["{model}_{subject}", "{model}/{subject}", "{subject}/{model}", "{subject}/{model}/out"]
)
def test_subjects_are_named_alike_for_every_model(tmp_path, layout):
    for model, subject in (("m1", "art"), ("m1", "law"), ("m2", "law")):
        name = layout.format(model=model, subject=subject)
        write(tmp_path / "exam" / f"{name}.csv", f"model,id,correct\n{model},0,1\n")
    leaderboard.import_results(tmp_path / "exam")
    assert rows("SELECT model, dataset FROM results ORDER BY ALL") == [
        ["m1", "art"],
        ["m1", "law"],
        ["m2", "law"],
    ]


def test_parts_of_one_table_stay_one_dataset_and_copies_are_counted(tmp_path, cli):
    for name, number in (("part-0", 0), ("part-1", 1), ("copy", 1)):
        write(tmp_path / "exam" / f"{name}.csv", f"model,id,question,correct\nm,{number},Why {number}?,1\n")
    assert leaderboard.import_results(tmp_path / "exam")[["added", "repeated"]].to_numpy().tolist() == [
        [2, 1]
    ]
    assert rows("SELECT DISTINCT dataset FROM results") == [["exam"]]
    assert "read twice" in cli("import", tmp_path / "exam").out


@built_once
def store_reviewed(db):
    leaderboard.import_results(TABLES / "review-base.csv", benchmark="quiz", db=db.path)
    reviews.override(db, 2, True, "Ada", "MI is the usual abbreviation.")


@pytest.fixture
def reviewed(db, tmp_path):
    """Writes a changed copy of a stored table whose third response has been overruled."""
    store_reviewed(db)
    return lambda text: write(tmp_path / "quiz.csv", text)


def third(db):
    return reads.responses_by_id(db, [2])[0].verdicts


def test_a_review_and_a_judges_verdict_stay_while_the_reply_is_the_same(db, cli, reviewed):
    add_verdicts(db, [(2, Verdict("judge:j", True))])
    assert cli("import", reviewed((TABLES / "review-tagged.csv").read_text()), "--replace").status == 0
    assert rows("SELECT correct, grader, tags['subject'] FROM results WHERE question_id = '3'") == [
        [True, "review", "geo"]
    ]
    assert sorted(verdict.grader for verdict in third(db)) == ["judge:j", "review", "rules"]


def test_a_changed_gold_answer_flags_the_review_once(db, cli, reviewed):
    add_verdicts(db, [(2, Verdict("judge:j", True))])
    for gold in ("angina", "stroke"):
        done = cli("import", reviewed(BASE.replace("myocardial infarction", gold)), "--replace")
        assert "1 review kept, but the question or the gold answer has changed" in done.out
    [review] = review_log(db, 2).entries
    assert (review.author, review.reason) == ("Ada", f"{LOOK_AGAIN}MI is the usual abbreviation.")
    assert "judge:j" not in [verdict.grader for verdict in third(db)]
    undo_review(db, 2, "Ada")
    assert rows("SELECT grader FROM results WHERE question_id = '3'") == [["rules"]]


@pytest.mark.parametrize("text", [BASE.replace(",MI", ",a stroke"), BASE.rpartition("a,3")[0]])
def test_deleting_a_review_needs_a_yes(db, cli, reviewed, text):
    revision, path = db.revision(), reviewed(text)
    assert "deletes 1 review" in cli("import", path, "--replace", "--dry-run").out
    done = cli("import", path, "--replace")
    assert (done.status, db.revision()) == (2, revision)
    assert "deletes 1 review" in done.err and "--yes" in done.err
    with pytest.raises(LeaderboardError, match="deletes 1 review"):
        leaderboard.import_results(path, replace=True)
    assert cli("import", path, "--replace", "--yes").status == 0
    assert rows("FROM verdicts WHERE grader = 'review'") == []


def test_a_terminal_is_asked(db, cli, reviewed, monkeypatch):
    asked = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("leaderboard.cli.importing.confirm", lambda text, abort: asked.append(text) or True)
    assert cli("import", reviewed(BASE.replace(",MI", ",a stroke")), "--replace").status == 0
    assert len(asked) == 1 and "deletes 1 review" in asked[0]


def test_a_new_run_does_not_replace_reviewed_replies(db):
    store_once(db, run("m", [1]))
    reviews.override(db, 0, False, "Ada", "No.")
    with pytest.raises(LeaderboardError, match="deletes 1 review"):
        store(db, run("m", [0]), replace=True)


def test_an_older_export_does_not_double_or_undo_reviews(db, tmp_path, reviewed):
    leaderboard.export(tmp_path / "old.jsonl")
    leaderboard.import_results(reviewed((TABLES / "review-tagged.csv").read_text()), replace=True)
    reviews.override(db, 2, False, "Bo", "On second thought.")
    leaderboard.import_results(tmp_path / "old.jsonl", replace=True)
    assert [review.author for review in review_log(db, 2).entries] == ["Ada", "Bo"]


def test_a_verdict_that_comes_later_says_which_counts(cli):
    leaderboard.import_results(TABLES / "verdict-none.csv", benchmark="b")
    said = cli("import", TABLES / "verdict-later.csv", "--benchmark", "b").out
    assert "the verdicts of rules still count" in said and "unjudged" not in said
    leaderboard.import_results(TABLES / "verdict-later.csv", benchmark="b", replace=True)
    assert rows("SELECT grader, correct FROM results") == [["source", True]]


def paired(a="a", b="b"):
    return leaderboard.compare(a, b).iloc[0][["wins", "losses", "pairs"]].tolist()


def test_questions_about_different_images_are_not_paired():
    leaderboard.import_results(TABLES / "images.jsonl")
    assert paired() == [0, 0, 2]
    assert rows("SELECT count(*) FROM results WHERE prompt LIKE '%cat.png%'") == [[2]]


@pytest.mark.parametrize("image", [True, False])
def test_twins_pair_by_their_answers_and_not_by_their_order(tmp_path, image):
    shown = {"a": ["cat", "dog", "hen"], "b": ["dog", "cat", "eel"]}
    records = [
        {"model": model, "question": "What is this?", "gold": gold, "correct": gold == "cat"}
        | ({"image": f"{gold}.png"} if image else {})
        for model, golds in shown.items()
        for gold in golds
    ]
    leaderboard.import_results(write(tmp_path / "zoo.jsonl", json_lines(*records)))
    assert paired() == [0, 0, 2]


@pytest.mark.parametrize(
    ("name", "said"), [("collide", "3 questions left unpaired"), ("ids-case", "differ in case (Q1, q1)")]
)
def test_doubtful_questions_stay_unpaired_and_the_summary_says_so(cli, name, said):
    assert said in cli("import", TABLES / f"{name}.csv").out
    assert paired() == [0, 0, 0]


@built_once
def store_large(db):
    draw = random.Random(0)
    store(db, [replace(r, response=draw.randbytes(5000).hex()) for r in run("m", [1] * 200)])


@pytest.mark.parametrize("harm", ["overwritten", "cut"])
def test_a_damaged_database_gets_one_line_and_is_left_alone(db, cli, tmp_path, harm):
    store_large(db)
    assert damage.sound_bytes(db.path) > 1_000_000
    [(block,)] = db.rows(
        "SELECT max(block_id) FROM pragma_storage_info('responses') WHERE column_name = 'response'"
    )
    with db.path.open("r+b") as file:
        file.seek(3 * 4096 + (block << 18) + 5000)
        file.write(b"damage") if harm == "overwritten" else file.truncate()
    before = db.path.read_bytes()
    commands = [("export", tmp_path / "out.csv"), ("sql", "SELECT max(response) FROM results")]
    for command in (*commands, ("import", TABLES / "collide.csv"), ("rename", "m", "n")):
        done = cli(*command)
        assert (done.status, done.err.count("\n")) == (2, 1) and "it is damaged" in done.err, command
    assert db.path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("a.csv.gz", "", "\n"),
        ("a.csv.gz", "model,id,correct\nm,1,1\n", ",,\n"),
        ("a.csv.gz", "model,id,correct\nm,1,1\n", "model,id,correct\n"),
        ("a.jsonl.gz", '{"model": "m", "id": 1, "correct": 1}\n', "\n"),
        ("a.json.gz", "[", " " * 2000),
    ],
)
def test_what_is_skipped_counts_against_a_limit(tmp_path, monkeypatch, name, start, filler):
    monkeypatch.setattr(limits, "SKIPPED_ROWS", 100)
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 100_000)
    with pytest.raises(LeaderboardError, match="the limit of"):
        leaderboard.import_results(write(tmp_path / name, gzip.compress((start + filler * 1000).encode())))


def test_each_folder_is_the_origin_of_its_own_runs(db, tmp_path):
    for folder in ("logs", "logs2"):
        write(tmp_path / folder / "r.csv", f"model,id,correct\n{folder},1,1\n")
    leaderboard.import_results(tmp_path / "logs", tmp_path / "logs2")
    assert reads.runs(db).origin.tolist() == ["plain records: logs", "plain records: logs2"]


def test_a_killed_commands_folder_is_cleared_and_a_living_ones_is_not(tmp_path):
    hold = (
        "import sys, pathlib; from leaderboard.scratch import scratch_folder\n"
        "with scratch_folder(pathlib.Path(sys.argv[1])) as folder: print(folder, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", hold, tmp_path], **pipes) as child:
        held = Path(child.stdout.readline().strip())
        with scratch_folder(tmp_path):
            assert held.is_dir()
        child.kill()
    with scratch_folder(tmp_path):
        assert not held.parent.exists()


@built_once
def store_with_additions(db):
    added = [
        Claim("bench", "m", 50.0, source="=paper"),
        Claim("elsewhere", "x", 70.5, questions=12),
        Alias("M-1", "m"),
        ModelDetails("m", "Acme", parameters=7e9, open_weights=True),
        Conversion("bench", "main", "q0", -(2**62) - 1, True, "rules", None, "It stands alone.", None, "[]"),
    ]
    store(db, run("old", [1, 0]), run("other", [1]), added)
    leaderboard.rename("old", "m", db=db.path)
    return added


@pytest.mark.parametrize("name", ["all.csv", "all.parquet", "all.jsonl", "lake"])
def test_an_export_keeps_what_users_added(db, tmp_path, name):
    added = store_with_additions(db)
    leaderboard.export(tmp_path / name, partitioned=name == "lake")
    copy = Database(tmp_path / "copy.duckdb")
    leaderboard.import_results(tmp_path / name, db=copy.path)
    assert set(facts.stored_facts(copy)) == set(facts.stored_facts(db)) > set(added)


def test_a_filtered_export_keeps_only_what_concerns_it(db, tmp_path):
    ours = [Claim("bench", "M-1", 50.0), Alias("M-1", "m"), ModelDetails("m", "Acme")]
    store(
        db,
        run("m", [1]),
        run("secret", [1]),
        ours,
        [Claim("bench", "secret", 1.0), ModelDetails("secret", "X")],
    )
    leaderboard.export(tmp_path / "m.csv", model="m")
    leaderboard.import_results(tmp_path / "m.csv", db=tmp_path / "copy.duckdb")
    assert set(facts.stored_facts(Database(tmp_path / "copy.duckdb"))) == set(ours)
