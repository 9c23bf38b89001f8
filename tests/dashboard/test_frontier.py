"""The Leaderboard's views of score against cost, time, tokens and size."""

import plotly.graph_objects as go
import pytest
from made import rated, run, store

from leaderboard.present.usage import significant, times
from leaderboard.records import ModelDetails


def scoring(model, right, **usage):
    return run(model, [number < right for number in range(100)], usage=usage or None)


@pytest.fixture
def priced(shared):
    costs = {"best": (80, 0.11), "close": (78, 0.00556), "wasteful": (60, 0.05), "cheap": (40, 0.001)}
    shared(
        store,
        *(scoring(model, right, cost=cost) for model, (right, cost) in costs.items()),
        scoring("unknown", 50),
    )


def test_the_cheapest_run_that_cannot_be_told_from_the_best(priced, page):
    ranking = page("leaderboard")
    assert [row[-1].strip() for row in ranking.tables["board"]] == [
        "Cost",
        "$0.110",
        "$0.00556",
        "$0.0500",
        "–",
        "$0.00100",
    ]
    assert "Against time" not in ranking.text
    screen = ranking.follow("Against cost")
    assert "close is the cheapest run that cannot be told from the best" in screen.text
    assert (
        "It scores 78.0% at $0.00556 a response, against 80.0% at $0.110 a response for best" in screen.text
    )
    assert "Left out: 1 run" in screen.text
    assert [row[1].split()[0] for row in screen.tables["frontier"] if "frontier" in row[1]] == [
        "cheap",
        "close",
        "best",
    ]
    assert "at 20 times the cost" in screen.follow("difference is 2.0 points").text


def test_the_frontier_is_among_the_models_that_were_searched_for(priced, page):
    def said(models):
        return page("leaderboard", versus="cost", models=models).text

    assert "Every cheaper run is behind by more than noise" in said("best, cheap")
    assert "close is both the best and the cheapest" in said("close, wasteful")
    assert "unknown is the best, with 50.0%, but its cost is not known" in said("unknown, cheap")
    assert "No ranked run here has its cost recorded" in said("unknown")


def test_a_free_run_has_a_place_and_a_name_stays_text(db, page):
    store(db, scoring("<b>$x$</b>", 50, cost=0), scoring("b", 60, cost=0), scoring("c", 90, cost=1))
    [chart] = page("leaderboard", versus="cost").charts
    layout = go.Figure(*chart.draw()).layout
    assert layout["xaxis"]["type"] == "linear"
    assert "&lt;b&gt;&#36;x&#36;&lt;/b&gt;" in "".join(label["text"] for label in layout["annotations"])


def test_size_needs_no_usage(db, page):
    store(
        db,
        scoring("a", 50),
        scoring("b", 51),
        [ModelDetails("a", parameters=1e9), ModelDetails("b", parameters=7e10)],
    )
    said = page("leaderboard", versus="parameters").text
    assert (
        "a is the smallest run that cannot be told from the best. It scores 50.0% with 1B parameters" in said
    )
    assert "“cost” is not among the choices" in page("leaderboard", versus="cost").text


def test_amounts_are_written_to_three_digits():
    assert list(map(significant, (0, 7.6e-7, 0.09999, 1204.6))) == ["0", "0.000000760", "0.100", "1,205"]
    assert [times(ratio, "cost") for ratio in (1.02, 0.25, 145)] == [
        "about the same cost",
        "25% of the cost",
        "145 times the cost",
    ]


def test_no_run_is_called_the_cheapest_of_all_beside_an_unknown_cost(priced, page):
    def said(models):
        return page("leaderboard", versus="cost", models=models).text

    assert "Among the runs shown that have a known cost, close is both the best and the cheapest" in said(
        "close, unknown"
    )
    assert "Among runs" not in said("close, wasteful")


def test_an_error_rate_with_no_gold_answer_reads_well(db, page):
    store(
        db,
        rated("a", [0.1, 0.1, 0.3], scale="1:0", gold=[], usage={"seconds": 4}),
        rated("b", [0.5, 0.6, 0.2], scale="1:0", gold=[], usage={"seconds": 2}),
    )
    screen = page("compare")
    assert "on a scale from 0 to 1 (lower is better), which" in screen.text
    assert "taking 2 times the time" in screen.text
    assert "gold:" not in screen.text
    assert [row[-2:] for row in screen.tables["only_b"]] == [["A", "B"], ["0.300", "0.200"]]
    assert "where lower is better, and ranks" in page("model", model="a").text
