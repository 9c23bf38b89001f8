"""A pandas or Arrow table in place of a path."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import leaderboard
from leaderboard import LeaderboardError

FRAME = pd.DataFrame(
    {
        "model": pd.Categorical(["m", "m", "m"]),
        "id": [1, 2, 3],
        "question": ["One?", "Two?", None],
        "choices": [["x", "y"], np.array(["x", "y"]), ["y", "x"]],
        "gold": ["A", "B", "A"],
        "response": ["A", "None", np.nan],
        "correct": [True, False, np.nan],
    }
)


def test_a_table_gives_what_its_parquet_file_gives(tmp_path):
    FRAME.to_parquet(tmp_path / "table.parquet")
    assert leaderboard.import_results(tmp_path / "table.parquet").added.tolist() == [3]
    tables = (
        FRAME,
        FRAME.set_index("id"),
        FRAME.iloc[::-1],
        FRAME.set_index("id", drop=False),
        pa.table(FRAME),
    )
    for table in tables:
        found = leaderboard.import_results(table, dry_run=True)
        assert found[["benchmark", "added", "unchanged"]].to_numpy().tolist() == [["table", 0, 3]]
    assert leaderboard.rank()[["accuracy", "unscored"]].to_numpy().tolist() == [[50, 1]]


def test_the_frame_of_a_query_imports_again():
    leaderboard.import_results(FRAME)
    assert leaderboard.import_results(leaderboard.sql("FROM results"), benchmark="copy").added.tolist() == [3]
    assert leaderboard.rank(benchmark="copy").accuracy.tolist() == [50]


def test_several_tables_with_options():
    frames = [pd.DataFrame({"llm": [model], "id": 1, "ok": 1}) for model in "mn"]
    found = leaderboard.import_results(*frames, benchmark="b", columns={"correct": "ok"}, dry_run=True)
    assert found[["benchmark", "model"]].to_numpy().tolist() == [["b", "m"], ["b", "n"]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            FRAME.assign(correct=["yes", "maybe", "no"]),
            r"^table, row 2, column 'correct': 'maybe' is neither",
        ),
        (FRAME.assign(gold=["A", 2, "A"]), r"^table: Arrow cannot hold it .*column gold"),
        (pa.table([["m"], ["n"]], ["model", "model"]), r"^table: .*two columns have one name"),
        (FRAME[["model", "id"]], r"^table, row 1: no column holds a response or a verdict"),
        (FRAME[:0], r"^table: it has no rows of results"),
        (pd.DataFrame(), r"^table: it has no rows of results"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_names_the_table(db, table, message):
    with pytest.raises(LeaderboardError, match=message):
        leaderboard.import_results(table)
    assert not db.exists()


def test_a_mistyped_keyword_is_refused():
    with pytest.raises(TypeError, match="modle"):
        leaderboard.import_results(FRAME, modle="m")


def test_a_list_of_files_and_tables_is_taken_and_a_list_of_records_is_explained(tmp_path):
    records = [{"model": "a", "question_id": "q", "correct": True}]
    pd.DataFrame(records).assign(model="b").to_csv(tmp_path / "b.csv", index=False)
    found = leaderboard.import_results([pd.DataFrame(records)], tmp_path.glob("*.csv"), dry_run=True)
    assert sorted(found.model) == ["a", "b"]
    with pytest.raises(leaderboard.LeaderboardError, match=r"got dict; for records, pass pandas\.DataFrame"):
        leaderboard.import_results(records)
