import csv
import json
from dataclasses import replace

import duckdb
import pyarrow.dataset
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import leaderboard
from leaderboard.actions.import_results.job import ingest
from leaderboard.formats.base import Source
from leaderboard.formats.tables.plain import READER
from leaderboard.formats.writing.export_rows import export_record
from leaderboard.formats.writing.writers import writer_for
from leaderboard.records import Exclusion, Response, Run, RunKey, Verdict
from leaderboard.store import facts, reads
from leaderboard.store.database import Database
from leaderboard.store.samples import sample_places

ENDINGS = ["csv", "tsv", "jsonl", "json", "parquet", "csv.gz"]
MCQ = RunKey("Quiz", "org/model: <b>é</b> 100%", "mcq", "5-shot")
OPEN = RunKey("Quiz", "=SUM(A1)", "open", "cot@3", "-second")
OTHER = RunKey("Other board", "007", "open")
CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "1+1?\r\n"}]
REPLIES = ["=1+1", "", None, "'quoted", '-5, "or" so\nsecond line', "@cmd", "None", " +x"]


def generated():
    yield Run(OPEN, "judge:j", "a server", {"temperature": 0.7, "stop": ["\n"]})
    yield Exclusion("Quiz", "hard", "Several answers fit.")
    for number, reply in enumerate(REPLIES):
        place = {"dataset": "hard" if number > 5 else "easy", "question_id": f"00{number}"}
        place["question"] = f"Question {number}?"
        yield Response(
            MCQ,
            **place,
            choices=["1", "None", "=2"],
            gold=["2" if number == 3 else "B"],
            tags={"subject": "a, b=c"},
            prompt=json.dumps(CHAT) if number else CHAT,
            examples=[{"question": "q", "answer": "a"}],
            response=reply,
            verdicts=[Verdict("source", number % 2 == 0, extracted="B")],
        )
        verdicts = [Verdict("rules", False, "no_answer", reason="Nothing read.", span=(0, 1))]
        if number:
            verdicts.append(Verdict("judge:j", number < 5, judge_model="j", prompt=CHAT, reply="Right."))
        if number == 2:
            verdicts.append(
                Verdict("review", False, author="Ada", time="2026-01-01T00:00:00+00:00", sample="s1")
            )
        yield Response(
            OPEN,
            **place,
            gold=[["two", "2"], ['["x"]'], ["1e5"], []][number % 4],
            response=reply,
            steps=[{"kind": "chain", "text": "so 2", "vote": None}],
            usage={"input_tokens": 3, "seconds": 0.25},
            verdicts=verdicts,
        )
        yield Response(
            OTHER, **place, trial=1, attempt=number % 2, verdicts=[Verdict("source", None, "error")]
        )


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    db = Database(tmp_path_factory.mktemp("export") / "stored.duckdb")
    ingest(db, generated(), "a test")
    with db.writing() as connection:
        connection.execute("""
            INSERT INTO samples (sample, benchmark, filter, seed, response_ids, created)
            SELECT 's1', 'Quiz', '{"format": null}', 7,
                list(response_id ORDER BY question_id DESC, format), 'then'
            FROM responses JOIN runs USING (run_id) WHERE benchmark = 'Quiz' AND question_id IN ('001', '002')
        """)
    return db


def contents(db):
    runs = reads.runs(db)
    responses = [
        replace(each, id=None) for run_id in runs.run_id for each in reads.iter_responses(db, run_id)
    ]
    places = {place for places in sample_places(db).values() for place in places}
    described = runs[[*RunKey._fields, "primary_grader", "origin", "settings"]].to_dict("records")
    return responses, described, facts.exclusions(db, "Quiz"), places


def board(db):
    return leaderboard.rank(db=db.path, benchmark="Quiz").to_json()


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "partitioned"])
def test_export_then_import_restores_everything(stored, db, tmp_path, ending):
    path = tmp_path / f"out.{ending}"
    runs = leaderboard.export(path, db=stored.path, partitioned=ending == "partitioned")
    assert runs.responses.tolist() == [8, 8, 8]
    leaderboard.import_results(path, db=db.path)
    assert (found := contents(db)) == contents(stored)
    assert len(found[3]) == 4
    assert board(db) == board(stored)


def test_importing_an_export_into_its_own_database_changes_nothing(stored, tmp_path):
    leaderboard.export(tmp_path / "out.csv", db=stored.path)
    runs = leaderboard.import_results(tmp_path / "out.csv", db=stored.path, dry_run=True)
    assert (runs.unchanged.sum(), runs.added.sum(), runs.verdicts.sum()) == (24, 0, 0)


def test_part_of_a_review_sample_is_no_sample(stored, db, tmp_path):
    leaderboard.export(tmp_path / "out.jsonl", db=stored.path, model=OPEN.model)
    notes = leaderboard.import_results(tmp_path / "out.jsonl", db=db.path).attrs["notes"]
    assert any("only 2 of its 4 responses" in note for note in notes)
    assert sample_places(db) == {}
    assert db.rows("SELECT author FROM verdicts WHERE in_effect AND grader = 'review'") == [("Ada",)]


def test_no_csv_cell_is_a_formula(stored, tmp_path):
    leaderboard.export(tmp_path / "out.csv", db=stored.path)
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["response"] == "'=1+1"
    assert not [cell for row in rows for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))]


def test_an_export_starts_with_the_view_results(stored, tmp_path):
    leaderboard.export(tmp_path / "out.jsonl", db=stored.path)
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    view = leaderboard.sql("FROM results", db=stored.path)
    stored_columns = list(view.columns[: view.columns.get_loc("input_tokens")])
    assert list(records[0])[: len(stored_columns)] == stored_columns
    assert "usage" in records[0]  # which the view's other columns are derived from
    shown = ("model", "question_id", "status", "grader")
    assert {tuple(record[name] for name in shown) for record in records} == set(
        view[list(shown)].itertuples(index=False, name=None)
    )


def test_other_engines_read_the_partitions(stored, tmp_path):
    leaderboard.export(tmp_path / "lake", db=stored.path, partitioned=True)
    names = {(key.benchmark, key.model) for key in (MCQ, OPEN, OTHER)}
    table = pyarrow.dataset.dataset(tmp_path / "lake", partitioning="hive").to_table()
    assert set(zip(table["benchmark"].to_pylist(), table["model"].to_pylist(), strict=True)) == names
    query = """
        SELECT benchmark, model, sum(len(verdicts)) FROM read_parquet(?, hive_partitioning = true)
        GROUP BY ALL
    """
    found = duckdb.connect().execute(query, [f"{tmp_path}/lake/*/*/*.parquet"]).fetchall()
    assert sorted(found) == sorted([(*MCQ[:2], 8), (*OPEN[:2], 16), (*OTHER[:2], 8)])


def test_the_command_filters(stored, cli, tmp_path):
    done = cli("export", tmp_path / "a.csv", "--db", stored.path, "--dataset", "hard", "--format", "open")
    assert done.out.startswith("Wrote 4 responses of 2 runs")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out.docx"], "end the name in"),
        (["out.csv", "--model", "nobody"], "no model is named 'nobody'"),
        (["out.csv", "--model", "007", "--format", "mcq"], "no response matches"),
        ([".", "--partitioned"], "already exists"),
        (["out.csv/inner.csv"], "cannot write"),
    ],
)
def test_a_refused_export_leaves_the_old_file(stored, cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.csv").write_text("old")
    done = cli("export", *arguments, "--db", stored.path)
    assert done.status == 2 and message in done.err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]


def test_an_edited_verdict_is_not_silently_ignored(stored, db, tmp_path):
    path = tmp_path / "out.jsonl"
    leaderboard.export(path, db=stored.path, format="mcq")
    path.write_text(path.read_text("utf-8").replace('"correct": true', '"correct": false', 1), "utf-8")
    with pytest.raises(leaderboard.LeaderboardError, match=r"line 1, column 'correct'.*--map verdicts=-"):
        leaderboard.import_results(path, db=db.path)
    leaderboard.import_results(path, db=db.path, columns={"verdicts": "-"})
    assert db.rows("SELECT count(*) FILTER (correct) FROM results") == [(3,)]


AWKWARD = [*"=+-@'\"\\,;\t\r\n []{}\0\x1a\ufeff\u2028é0", "null", "NaN", '["a"]', json.dumps(CHAT), "sep=;"]
texts = st.text(max_size=8) | st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join)
names, maybe = texts.filter(bool), st.none() | texts
chats = st.lists(st.fixed_dictionaries({"role": texts, "content": texts}), min_size=1, max_size=2)
outcomes = st.sampled_from([(True, "scored"), (False, "scored"), (False, "truncated"), (None, "error")])
any_verdict = outcomes.flatmap(
    lambda outcome: st.builds(
        Verdict,
        names,
        *map(st.just, outcome),
        extracted=maybe,
        reason=maybe,
        span=st.none() | st.tuples(st.integers(0, 9), st.integers(0, 9)),
        prompt=maybe | chats,
        reply=maybe,
    )
)
any_response = st.builds(
    Response,
    st.builds(RunKey, names, names, st.sampled_from(["mcq", "open"]), names, texts),
    names,
    names,
    question=maybe,
    choices=st.none() | st.lists(texts, min_size=1, max_size=3),
    gold=st.lists(texts, max_size=2),
    variant=texts,
    tags=st.dictionaries(texts, texts, max_size=2),
    trial=st.integers(0, 3),
    attempt=st.integers(0, 3),
    ranked=st.booleans(),
    prompt=maybe | chats,
    examples=st.none() | st.lists(st.fixed_dictionaries({"question": texts, "answer": texts}), max_size=2),
    response=maybe,
    verdicts=st.lists(any_verdict, min_size=1, max_size=2),
)


@pytest.mark.slow
@settings(
    max_examples=100, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(response=any_response)
def test_any_response_survives_every_format(tmp_path, response):
    run = Run(response.run, response.verdicts[0].grader, "here", {"n": 1})
    for ending in ENDINGS:
        path = tmp_path / f"out.{ending}"
        writer_for(path)(path, [export_record(response, run, None, ())])
        assert list(READER.read(Source(path, path.name, "out")))[:2] == [response, run], ending
