"""A table's CSV holds what is on screen, on every page."""

import io
import random
import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from browsing import visit
from made import rated, run, store
from test_links import uneven, value  # noqa: F401

from leaderboard.present.tables import Table
from leaderboard.present.urls import PAGES
from leaderboard.records import Verdict
from leaderboard.store.database import Database

INTERNAL = re.compile(r"run_ids?|(mcq|open|base)_run|(.*_)?no|response_id.*|row|board|href")
TASK = {"aspect": "template", "task": "law"}
VIEWS = [
    *((name, {}) for name in PAGES),
    ("leaderboard", {"by": "level"}),
    ("leaderboard", {"versus": "cost"}),
    ("model", {"by": "level"}),
    ("compare", {"by": "level"}),
    ("questions", {"of": "a:open:cot", "against": "b:mcq:cot"}),
    ("questions", {"question": "q3", "in": "law"}),
    ("robustness", TASK),
    ("judges", {"view": "disagreements"}),
]


def files_of(screen):
    """The CSV of each table, by the table's name."""
    tables = (block for block in screen.blocks if isinstance(block, Table))
    return {table.name: pd.read_csv(io.BytesIO(table.csv(screen.page.urls))) for table in tables}


def assert_holds_the_screen(screen):
    files = files_of(screen)
    assert files.keys() == screen.tables.keys()
    for name, file in files.items():
        assert not [column for column in file if INTERNAL.fullmatch(column)], name
        assert "object at" not in file.to_csv() and "Answer(" not in file.to_csv(), name
        if name in ("findings", "disagreements", "flips", "answers"):  # these show texts
            continue
        held = file.select_dtypes("number").to_numpy(float).ravel()
        if name == "pairs":  # the grid has each pair from both sides, and the file has it once
            held = np.r_[held, -held]
        cells = " ".join(cell for row in screen.tables[name][1:] for cell in row)
        for figure, decimals in re.findall(
            r"(?<![\w.-])([−-]?\d+\.(\d{1,3}))\b", cells.replace("p < 0.001", "")
        ):
            assert (np.abs(held - value(figure)) <= 0.51 * 10.0 ** -len(decimals)).any(), (name, figure)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "query"), VIEWS)
def test_every_figure_on_screen_is_in_the_file(uneven, page, name, query):  # noqa: F811
    screen = page(name, benchmark="bench", **query)
    assert screen.tables
    assert_holds_the_screen(screen)


@pytest.fixture(scope="module")
def ratings(tmp_path_factory):
    rng = random.Random(0)
    runs = [
        rated(
            model,
            [rng.randint(1, 10) for _ in range(9)],
            "10:1",
            dataset=dataset,
            format=format,
            method=method,
        )
        for model in "ab"
        for dataset in ("art", "law")
        for format in ("mcq", "open")
        for method in ("zero-shot", "cot")
    ]
    for response in (response for each in runs for response in each):
        response.tags = {"level": "easy" if response.question_id < "q4" else "hard"}
        response.verdicts.append(Verdict("second", rng.random() < 0.5))
    store(db := Database(tmp_path_factory.mktemp("ratings") / "results.duckdb"), *runs)
    return db


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "query"), [view for view in VIEWS if view[0] not in ("audit", "claims", "data")]
)
def test_and_so_is_every_rating_on_its_own_scale(ratings, monkeypatch, page, name, query):
    monkeypatch.setenv("LEADERBOARD_DB", str(ratings.path))
    assert_holds_the_screen(page(name, **query | ({"aspect": "method"} if query == TASK else {})))


def test_it_has_every_page_of_rows_in_the_order_shown_and_an_address_that_shows_them_again(db, page):
    store(db, *(run(f"={size}", [1] * size + [0] * (60 - size)) for size in range(55)))
    screen = page("leaderboard", board_sort="_accuracy", board_page="2", unscored="1")
    file = files_of(screen)["board"]
    assert list(file.model) == [f"'={size}" for size in range(55)]
    assert list(file.run) == [f"'={size}:open:zero-shot" for size in range(55)]
    assert [row[1].strip() for row in screen.tables["board"][1:]] == [f"={size}" for size in range(50, 55)]
    [view] = set(file.view)
    assert parse_qs(urlsplit(view).query)["unscored"] == ["1"]
    assert files_of(visit(view))["board"].equals(file)


@pytest.mark.parametrize(
    ("name", "query", "table", "key"),
    [
        ("robustness", {}, "gaps", "task"),
        ("robustness", TASK, "cases", "model"),
        ("questions", {"question": "q3", "in": "law"}, "answers", "model"),
        ("compare", {}, "methods", "model"),
    ],
)
def test_a_file_of_another_shape_keeps_the_order_too(uneven, page, name, query, table, key):  # noqa: F811
    for sign in "_-":
        files = files_of(page(name, benchmark="bench", **query, **{f"{table}_sort": sign + key}))
        names = list(files[table][key])
        assert len(set(names)) > 1 and names == sorted(names, reverse=sign == "-")


def test_a_long_list_of_questions_has_each_ones_own_answer(db, page):
    store(db, run("m", [number % 3 == 0 for number in range(1200)]))
    file = files_of(page("questions", of="m:open:zero-shot", outcome="wrong"))["questions"]
    assert sorted(file.question_id) == sorted(f"q{number}" for number in range(1200) if number % 3)
    assert set(file.answer) == {"wrong"} and file.question.str.startswith("What is item").all()


def test_a_comparison_names_its_runs_and_gives_their_answers_and_differences(db, page):
    marks = {"zero-shot": [1, 0, 0, 0], "cot": [1, 1, 1, 0]}
    store(db, *(run("m", marks[method], method=method, dataset=name) for method in marks for name in "xy"))
    files = files_of(page("compare", a="m:open:zero-shot", b="m:open:cot"))
    assert (
        files["datasets"][["run_a", "run_b", "difference"]].to_numpy().tolist()
        == [["m:open:zero-shot", "m:open:cot", -50]] * 2
    )
    won = files["only_b"][["run", "answer", "answer_outcome", "other_run", "other", "other_outcome"]]
    assert (
        won.to_numpy().tolist()
        == [["m:open:cot", "right", "Correct", "m:open:zero-shot", "wrong", "Wrong"]] * 4
    )
    grid = files["methods"][["method:cot", "difference:cot", "baseline", "format"]]
    assert grid.to_numpy().tolist() == [[75, 50, "zero-shot", "open"]]


def test_a_saved_board_says_what_its_scores_leave_out(db, dashboard):
    store(db, run("steady", [1, 0] * 10), run("flaky", [1, None] + [1, 0] * 9), run("half", [1] * 5))
    drawn = dashboard("leaderboard").html
    assert 'data-subtitle="unscored responses left out: flaky 1; 1 partial run not shown' in drawn
