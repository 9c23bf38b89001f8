"""Runs at several steps or dates: how plain records give them, `rank --over`, and the Leaderboard's view."""

import json
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
import pytest
from made import run, store

import leaderboard
from leaderboard.records import Run, RunKey
from leaderboard.store import reads

CHECKPOINTS = Path(__file__).parents[1] / "fixtures/cases/boards/checkpoints.tar.xz"
STEPS = list(range(500, 6001, 500))


def checkpoints(db):
    leaderboard.import_results(CHECKPOINTS, db=db.path)


def test_the_checkpoints_fall_on_code_alone(shared, cli):
    shared(checkpoints)
    rows = pd.DataFrame(cli("rank", "--over", "step", "--json").json)
    assert rows.step.tolist() == [step for step in STEPS for _ in range(3)]
    assert rows.label.tolist() == [f"step={step}" for step in rows.step]
    assert set(rows[rows.fallen].dataset) == {"code"} and not rows.overall_fallen.any()
    assert rows[rows.first_fall][["dataset", "step", "fallen_from"]].values.tolist() == [["code", 4500, 2000]]
    changes = rows[rows.protocol_change != ""]
    assert set(zip(changes.step, changes.protocol_change, strict=True)) == {(4000, "600 new prompts")}
    assert rows.overall.iloc[-1] == pytest.approx(leaderboard.rank().accuracy[0])


def test_the_terminal_names_the_fall(shared, cli):
    shared(checkpoints)
    said = cli("rank", "--over", "step").out
    assert "nightly has fallen on code by 22.0 points, from 75.5 at step 2000 to 53.5 at step 6000." in said
    assert "It has been lower since step 2500, and significantly so since step 4500." in said
    assert "The protocol changed at step 4000 (600 new prompts)." in said
    assert said.count("[first fall]") == 1
    assert "Nothing has fallen" in cli("rank", "--over", "step", "--dataset", "geo").out


def test_the_ranking_leads_to_the_view_over_steps(shared, page):
    shared(checkpoints)
    ranking, shown = page("leaderboard").text, page("leaderboard", versus="step")
    fall = "The latest run of nightly has fallen significantly on code, by 22.0 points from an earlier run."
    assert "Over steps" in ranking and f"{fall} nightly" in ranking
    assert ranking.index(fall) < ranking.index("leads with")
    assert "nightly has fallen on code by 22.0 points" in shown.text
    [chart] = shown.charts
    assert [shape.x0 for shape in go.Figure(*chart.draw()).layout.shapes] == [4000]


def timed(model, marks, label, dataset="main", **settings):
    key = RunKey("bench", model, "open", "zero-shot", label)
    return [Run(key, settings=settings), *run(model, marks, label=label, dataset=dataset)]


def right(amount):
    return [1] * amount + [0] * (40 - amount)


def test_a_fall_that_passes_alone_must_survive_the_other_looks(db):
    store(db, *(timed("m", right(30 - 7 * (n == 7)), f"v{n}", step=n) for n in range(8)))
    assert leaderboard.compare("m:v7", "m:v6", fail_on="regression").regression[0]
    assert not leaderboard.rank(over="step").fallen.any()


def test_a_sudden_fall_is_not_dated_from_a_lucky_run(db, cli):
    store(
        db, *(timed("m", right(n), f"v{step}", step=step) for step, n in enumerate([30, 33, 29, 31, 30, 10]))
    )
    assert "The change has been significant since step 5." in cli("rank", "--over", "step").out


def test_dates_are_ordered_as_times_and_a_recovery_is_told(db, cli):
    dates = {"a": "2026-03-02T01:00:00+02:00", "b": "2026-03-01T23:30:00", "c": "2026-03-03", "d": "soon"}
    marks = {"a": 35, "b": 15, "c": 35, "d": 0}
    store(
        db,
        *(timed("m", right(marks[name]), name, date=date, judge=name < "c") for name, date in dates.items()),
    )
    rows = leaderboard.rank(over="date")
    assert rows[["label", "first_fall"]].values.tolist() == [["a", False], ["b", True], ["c", False]]
    assert rows.protocol_change.tolist() == ["", "", "new judge"]
    assert "but its latest run is not significantly worse" in cli("rank", "--over", "date").out


def test_two_trainings_of_one_model_are_two_series(db):
    marks = {"lr=0.1": 35, "lr=1": 5}
    store(db, *(timed("m", right(marks[lr]), f"{lr} step={n}", step=n) for lr in marks for n in (1, 2)))
    rows = leaderboard.rank(over="step")
    assert rows.accuracy.tolist() == [87.5, 87.5, 12.5, 12.5] and not rows.fallen.any()


def test_a_small_fall_on_every_dataset_shows_overall(db, cli):
    store(db, *(timed("m", right(30 - 4 * n), str(n), name, step=n) for n in (0, 1) for name in "abcd"))
    rows = leaderboard.rank(over="step")
    assert not rows.fallen.any() and rows.overall_fallen.tolist() == [False] * 4 + [True] * 4
    assert "m has fallen overall by 10.0 points" in cli("rank", "--over", "step").out


def test_a_run_that_lacks_a_dataset_sets_no_overall_level(db, cli):
    later = (timed("m", right(9), str(step), name, step=step) for step in (1, 2, 3) for name in "ab")
    store(db, timed("m", right(38), "0", "a", step=0), *later)
    rows = leaderboard.rank(over="step")
    assert rows.fallen.tolist() == [False] + [True, False] * 3 and not rows.overall_fallen.any()
    assert "m has fallen on a by 72.5 points" in cli("rank", "--over", "step").out


def test_what_has_no_history_is_refused(db, cli):
    store(db, timed("m", right(30), "", step=1), timed("n", right(5), "", step=2))
    assert "no model here has runs at several steps" in cli("rank", "--over", "step").err
    assert "choose one of --by and --over" in cli("rank", "--over", "step", "--by", "topic").err


def table(path, *parts):
    """Each part gives the columns of ten rows, as values or as functions of the row's number."""
    rows = [
        {"model": path.name, "id": n, "question": f"Why {n}?", "correct": n % 2}
        | {name: cell(n) if callable(cell) else cell for name, cell in part.items()}
        for part in parts
        for n in range(10)
    ]
    if path.suffix == ".csv":
        pd.DataFrame(rows).to_csv(path, index=False)
    else:
        path.write_text("\n".join(map(json.dumps, rows)))
    return path


def stored(db, model="a.csv"):
    return {
        each.label: json.loads(each.settings) for each in reads.runs(db).itertuples() if each.model == model
    }


APRIL = [{"date": f"2026-04-0{day}"} for day in (1, 2)]
DAYS = {f"date={each['date']}": each for each in APRIL}


TABLES = {
    "steps.csv": ([{"step": 5}, {"step": 10}], {"step=5": {"step": 5}, "step=10": {"step": 10}}),
    "steps.jsonl": ([{"step": 5}, {"step": "10.0"}], {"step=5": {"step": 5}, "step=10": {"step": 10}}),
    "days.csv": (APRIL, DAYS),
    "calls.csv": ([{"date": "2026-04-01T08:0{}".format}, {"date": "2026-04-02T09:0{}".format}], DAYS),
    "one.csv": ([{"step": 5} | APRIL[0]], {"": {"step": 5} | APRIL[0]}),
    "published.csv": ([{"date": "201{}-05-01".format}], {"": {}}),
    "agent.csv": ([{"step": lambda n: n % 3, "date": "last week"}], {"": {}}),
    "datasets.csv": ([APRIL[0] | {"dataset": "x"}, APRIL[1] | {"dataset": "y"}], {"": APRIL[1]}),
    "trials.csv": ([APRIL[0] | {"trial": 0}, APRIL[1] | {"trial": 1}], {"": APRIL[1]}),
}


def test_a_time_tells_runs_apart_only_where_questions_come_again(db, tmp_path):
    (folder := tmp_path / "tables").mkdir()
    for name, (parts, _) in TABLES.items():
        table(folder / name, *parts)
    leaderboard.import_results(folder)
    assert {name: stored(db, name) for name in TABLES} == {name: runs for name, (_, runs) in TABLES.items()}


def test_repeats_on_several_dates_stay_trials_if_asked(db, tmp_path):
    leaderboard.import_results(table(tmp_path / "a.csv", *APRIL), repeats="trials")
    assert stored(db) == {"": APRIL[1]}


def test_one_night_at_a_time(db, tmp_path):
    nights = [*APRIL, APRIL[0], {"date": "2026-04-03"}]
    for night in nights:
        leaderboard.import_results(table(tmp_path / "a.csv", night))
    assert stored(db) == {"": APRIL[0], "date=2026-04-02": APRIL[1], "date=2026-04-03": nights[-1]}
    assert leaderboard.rank(over="date").questions.tolist() == [10] * 3


def test_failed_calls_that_are_retried_on_a_later_day_are_no_new_run(db):
    rows = [{"model": "m", "id": n, "correct": 1, "error": None} for n in range(10)]
    failed = [row | {"correct": None, "error": "timeout"} for row in rows[:2]]
    for part, day in zip((failed + rows[2:], rows[:2]), APRIL, strict=True):
        leaderboard.import_results(pd.DataFrame(part).assign(**day), benchmark="b", dataset="d")
    assert leaderboard.rank().questions.tolist() == [10]


def test_a_later_part_of_a_run_is_no_new_run(db, tmp_path):
    for part in (APRIL[0] | {"dataset": "x"}, APRIL[1] | {"dataset": "y"}):
        leaderboard.import_results(table(tmp_path / "a.csv", part))
    assert list(stored(db)) == [""]
