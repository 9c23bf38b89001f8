"""What every page has: one row of controls, chips, the filters in its headline, and one strip of notes."""

import plotly.graph_objects as go
import pytest
from browsing import ready, serving
from made import run, store

from leaderboard.present.layout import Bar
from leaderboard.present.phrases import number
from leaderboard.present.units import Units
from leaderboard.records import Claim, ModelDetails, Verdict
from leaderboard.view import FILTERS, Filters, GapFilters, RankFilters


def store_board(db):
    def runs(model, right, format="open", method="zero-shot"):
        marks = [1] * right + [0] * (20 - right)
        found = [
            each for name in "wxyz" for each in run(model, marks, format, method, name, usage={"cost": right})
        ]
        for response in found:
            response.tags = {"level": "easy" if response.question_id < "q5" else "hard"}
            response.verdicts.append(Verdict("second", True))
        return found

    details = [ModelDetails("strong", "Acme"), ModelDetails("weak", "Zeta"), ModelDetails("worse", "Zeta")]
    boards = [runs("strong", 16), runs("weak", 8), runs("worse", 2), runs("strong", 19, "mcq")]
    store(db, *boards, runs("weak", 20, method="cot"), details)


@pytest.fixture
def board(shared):
    shared(store_board)


def chips(screen):
    return [text.removesuffix(" ✕") for text, _ in screen.links if text.endswith("✕")]


def test_the_board_has_both_formats_and_only_columns_that_say_something(board, page):
    screen = page("leaderboard")
    headings, first, second, _ = screen.tables["board"]
    assert headings[:6] == [
        "Rank",
        "Model",
        "Open (%)",
        "95% interval",
        "Multiple choice (%)",
        "Gap (points)",
    ]
    assert (first[2], first[4:6], second[4:6]) == ("80.0", ["95.0", "15.0"], ["–", "–"])
    assert "Coverage" not in headings
    [bar] = [block for block in screen.blocks if isinstance(block, Bar)][:1]
    assert [choice.name for choice in bar.row] == ["dataset", "method", "format", "models"]  # one benchmark


def test_each_filter_in_effect_is_a_chip_and_is_in_the_headline(board, page):
    screen = page("leaderboard", organisation="Zeta", dataset=["w", "x", "y"], shared=1, models="w")
    assert chips(screen) == [
        *(
            "Dataset: w",
            "Dataset: x",
            "Dataset: y",
            "Model name: w",
            "Organisation: Zeta",
            "Shared questions only",
        )
    ]
    subject = "bench · datasets: w, x, y · zero-shot · open · shared questions only · "
    subject += "Model name: w · Organisation: Zeta"
    assert (
        f"{subject} Of the 2 runs shown, weak is first, with 40.0%. It ranks 2 of all 3 runs." in screen.text
    )
    assert chips(screen.follow("Dataset: x"))[:2] == ["Dataset: w", "Dataset: y"]
    assert "strong leads with 80.0%" in screen.follow("Organisation").follow("Model name").text


def test_judges_and_a_questions_page_show_their_filters_too(board, page):
    assert chips(page("judges", tag="level=easy")) == ["Tag: level=easy"]
    assert chips(page("questions", question="q0", as_published=1, **{"in": "w"})) == ["As published"]
    assert "Not applied here: Shared questions only" in page("audit", shared=1).text


def test_a_saved_board_names_the_search_and_the_runs_that_it_lacks(board, dashboard):
    [subtitle] = dashboard("leaderboard", models="weak").html.split('data-subtitle="')[1:]
    assert subtitle.startswith(
        "1 run with other methods not shown · bench · zero-shot · open · Model name: weak"
    )


def test_a_note_is_folded_unless_it_could_change_the_answer(board, page):
    shown, _, folded = page("leaderboard").html.partition('class="notes"')[2].partition("<details")
    assert "1 run with other methods" in shown  # that run is the best of all
    shown, _, folded = (
        page("leaderboard", method="cot").html.partition('class="notes"')[2].partition("<details")
    )
    assert "other methods" not in shown and "3 runs with other methods" in folded


def test_the_cost_view_says_among_which_runs_it_looked(board, page):
    assert "Among zero-shot runs, strong is the best" in page("leaderboard", versus="cost").text
    narrowed = page("leaderboard", versus="cost", organisation="Zeta")
    assert "Among the zero-shot runs shown, weak is the best" in narrowed.text


def test_every_run_on_the_frontier_is_labelled(db, page):
    marks = {f"a-model-with-a-long-name-{n}": n for n in range(1, 29)}
    store(
        db,
        *(
            run(name, [1] * n + [0] * (30 - n), usage={"cost": 1 + n / 1000 + (n > 27)})
            for name, n in marks.items()
        ),
    )
    [chart] = page("leaderboard", versus="cost").charts
    assert len(go.Figure(*chart.draw()).layout.annotations) == len(marks)


def test_a_published_boards_chart_tells_methods_apart(db, page):
    figures = [("m", 50, "cot"), ("m", 60, "direct"), ("n", 40, "cot")]
    store(db, run("m", [1]), [Claim("paper", model, value, method=name) for model, value, name in figures])
    [chart] = page("leaderboard", reported="paper", method="").charts
    assert go.Figure(*chart.draw()).layout.yaxis.ticktext == ("m · direct", "m · cot", "n · cot")
    assert not [href for _, href in page("leaderboard").links if "reported=" in href]


def test_a_score_is_never_rounded_to_perfect_or_to_nothing(db, page):
    assert [number(each) for each in (0, 0.04, 0.05001, 99.94, 99.96, 100)] == [
        "0.0",
        "<0.1",
        "0.1",
        "99.9",
        ">99.9",
        "100.0",
    ]
    assert [Units("1:10").number(each) for each in (0, 0.01, 99.99, 100)] == [
        "1.00",
        "<1.01",
        ">9.99",
        "10.00",
    ]
    store(db, run("m", [0] + [1] * 2099))
    assert ">99.9" in [row[2] for row in page("leaderboard").tables["board"]]


def test_every_keyword_is_a_declared_filter():
    assert {
        *Filters.__annotations__,
        *GapFilters.__annotations__,
        *RankFilters.__annotations__,
    } <= FILTERS.keys()


def test_a_narrow_terminal_keeps_each_row_on_one_line(board, cli, monkeypatch):
    monkeypatch.setattr("leaderboard.cli.output._width", lambda: 66)
    lines = cli("rank", "--format", "open", "--method", "zero-shot").out.splitlines()
    [row] = [line for line in lines if line.startswith("1 ")]
    assert row.split()[:3] == ["1", "strong", "80.0"] and len(row) <= 66
    assert any("more column" in line for line in lines)


def test_the_starter_ranking_is_on_the_first_screen(db, tab):
    with serving(db.path) as address:
        for (width, height), row, limit in [((1280, 800), -1, 700), ((390, 844), 0, 844)]:
            tab.set_viewport_size({"width": width, "height": height})
            ready(tab, address)
            boxes = [each.bounding_box() for each in tab.locator("[data-table=board] tbody tr").all()]
            assert len(boxes) == 6 and boxes[row]["y"] + boxes[row]["height"] < limit
            assert max(box["height"] for box in boxes) - min(box["height"] for box in boxes) < 1.5
