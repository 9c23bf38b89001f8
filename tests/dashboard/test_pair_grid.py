"""The grid of all pairs, and what the Compare page and the cost chart show on a phone."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from boards import inspect_log
from browsing import Html, ready, serving, visit
from made import rated, run, store

import leaderboard
from leaderboard.actions.scope import open_scope
from leaderboard.present import pair_grid
from leaderboard.present.markup import Markup, html
from leaderboard.present.tables import Table


def scoring(model, right, **fields):
    return run(model, [number < right for number in range(60)], **fields)


def ladder(db):
    """Each of 14 models is right on two questions fewer than the last, at half its cost."""
    store(db, *(scoring(f"m{at:02}", 50 - 2 * at, usage={"cost": 0.5**at}) for at in range(14)))


def table_of(blocks):
    [table] = [block for block in blocks if isinstance(block, Table) and block.name == "pairs"]
    return table


def file_of(screen):
    return pd.read_csv(io.BytesIO(table_of(screen.blocks).csv(screen.page.urls)))


def shades(screen):
    """For each row, the colour of each of its cells."""
    rows = html(table_of(screen.blocks).grid(screen.page.urls)).split("<tr>")[2:]
    return [re.findall(r'<td class="pair shaded"(?: style="[^"]*--(\w+))?', row) for row in rows]


def test_a_cell_is_the_comparison_that_it_links_to(db, page):
    store(db, scoring("a", 50), scoring("b", 38))
    screen = page("compare")
    assert screen.tables["pairs"] == [
        ["Rank", "Model", "a", "b"],
        ["1", "a", "", "+20.0"],
        ["2", "b", "−20.0", ""],
    ]
    assert shades(screen) == [["", "blue"], ["orange", ""]]
    landed = visit([href for text, href in screen.links if text == "−20.0"][-1])
    assert "A: b" in landed.text
    [interval] = re.findall(r"95% interval −[\d.]+ to −[\d.]+", landed.opening)
    assert f'title="{interval}, p &lt; 0.001: more than noise"' in screen.html.replace("p < ", "p &lt; ")
    assert f'aria-label="−20.0 against a. {interval}' in screen.html


def test_the_shading_is_what_the_rank_ranges_count_and_the_file_has_every_pair(shared, page):
    shared(ladder)
    screen, board = page("compare"), leaderboard.rank()
    assert "the first 12 of the 14 runs" in screen.text and "all 91 pairs" in screen.text
    assert [1 + row.count("orange") for row in shades(screen)] == list(board.rank_best[:12])
    # Six wins and no loss give p = 0.03, which is not enough among 13 rivals.
    assert screen.tables["pairs"][1][3:8] == ["+3.3", "+6.7", "+10.0*", "+13.3*", "+16.7"]
    assert shades(screen)[0][:6] == [""] * 5 + ["blue"]
    assert "A star marks" in screen.text and "A dagger" not in screen.text

    file = file_of(screen).set_index(["run_a", "run_b"])
    beaten = file.ranked_apart.groupby("run_a").sum()
    assert len(file) == 91 and list(14 - beaten) == list(board.rank_worst[:13])
    pair, figures = (
        ("m02:open:zero-shot", "m13:open:zero-shot"),
        ["difference", "low", "high", "p_value", "pairs"],
    )
    alone = leaderboard.compare(*pair).iloc[0]
    assert list(file.loc[pair, figures]) == pytest.approx(list(alone[figures]), rel=1e-3)


def test_a_site_bounds_its_file_and_says_so(shared, page, monkeypatch):
    db = shared(ladder)
    monkeypatch.setattr(pair_grid, "MOST_PUBLISHED", 13)
    urls = replace(page("compare").page.urls, medium="site")
    blocks = list(pair_grid.grid(urls, open_scope(db.path, {})))
    assert (
        "the 78 pairs of the first 13" in Html(html(each) for each in blocks if isinstance(each, Markup)).text
    )
    assert len(pd.read_csv(io.BytesIO(table_of(blocks).csv(urls)))) == 78


def test_partial_runs_are_never_shaded_and_a_pair_with_nothing_in_common_has_no_figure(db, page):
    halves = run("early", [0] * 30), run("late", [0] * 60)[30:]
    store(db, scoring("a", 60), *halves, run("failed", [None] * 60))
    screen = page("compare")
    assert [row[1:] for row in screen.tables["pairs"][1:]] == [
        ["a", "", "+100.0*", "+100.0*"],
        ["early", "−100.0*", "", "–"],
        ["late", "−100.0*", "–", ""],
    ]
    assert not np.any(np.array(shades(screen)) != "") and "A partial run has no rank" in screen.text
    assert list(file_of(screen).pairs) == [30, 30, 0]


def test_runs_that_only_a_third_tells_apart_are_marked_and_not_shaded(db, page):
    """Each of a and c has failed calls on just the questions where the other differs from b."""
    marks = {"a": [1] * 8 + [None] * 8, "b": [0] * 8 + [1] * 8, "c": [None] * 8 + [0] * 8}
    store(db, *(run(model, own + [1, 0] * 50) for model, own in marks.items()))
    screen = page("compare")
    assert [row[0] for row in screen.tables["pairs"][1:]] == ["1", "2", "3"]
    assert screen.tables["pairs"][1][-1] == "+0.0†" and shades(screen)[0] == ["", "blue", ""]
    assert "A dagger marks" in screen.text


def test_the_note_on_differing_protocols_stands_by_the_grid_and_not_by_the_chosen_pair(db, page, tmp_path):
    for model, version in {"a": 1, "b": 1, "c": 2}.items():
        inspect_log(
            tmp_path / "logs" / f"{model}.json", model, {"match": [1, 0, model < "c"]}, task_version=version
        )
    leaderboard.import_results(tmp_path / "logs", db=db.path)
    above, _, below = page("compare").text.partition("Every pair")
    assert "differ in their task version" in below and "task version" not in above.lower()


def test_where_lower_is_better_the_better_run_is_blue_on_its_own_scale(db, page):
    store(db, rated("a", [1, 2] * 10, scale="5:1"), rated("b", [4, 4] * 10, scale="5:1"))
    screen = page("compare")
    assert screen.tables["pairs"][1][2:] == ["", "−2.50"] and shades(screen)[0] == ["", "blue"]
    assert "lower is better" in screen.text.partition("Every pair")[2]
    assert list(file_of(screen).difference_on_scale) == [-2.5]


def test_the_grid_is_on_the_datasets_of_the_board_and_keeps_the_boards_notes(db, page):
    extra = [scoring(model, right, dataset="rare") for model, right in (("a", 0), ("b", 60))]
    store(db, *extra, *(scoring(model, 50 - 10 * at) for at, model in enumerate("abcd")))
    screen = page("compare")
    assert screen.tables["pairs"][1][1:4] == ["a", "", "+16.7"]
    assert "rare" in screen.text.partition("Every pair")[2]
    href = next(href for text, href in screen.links if text == "+16.7" and href.startswith("./compare"))
    assert "a leads b by 16.7 points" in visit(href).opening


def test_on_a_phone_answers_say_whose_they_are_and_the_cost_chart_fits(db, tab, tmp_path):
    ladder(db)
    leaderboard.publish(site := tmp_path / "site", db=db.path, no_text=True)
    tab.set_viewport_size({"width": 390, "height": 800})

    def assert_chart_fits():
        labels = tab.locator(".annotation-text:visible")
        labels.first.wait_for()
        boxes = [each.bounding_box() for each in labels.all()]
        assert sorted(labels.all_text_contents()) == [f"m{at:02}" for at in range(14)]
        assert all(0 <= box["x"] <= 390 - box["width"] for box in boxes)

    tab.goto(next(site.glob("*/leaderboard-cost*.html")).as_uri())
    assert_chart_fits()
    whose = "cells => cells.slice(0, 2).map(cell => getComputedStyle(cell, '::before').content)"
    with serving(db.path) as address:
        ready(tab, f"{address}/?versus=cost")
        assert_chart_fits()
        ready(tab, f"{address}/compare")
        assert tab.locator("[data-whose]").evaluate_all(whose) == ['"A: m00"', '"B: m01"']
        assert tab.locator("[data-table=pairs]").bounding_box()["width"] <= 390
        ready(tab, f"{address}/questions?of=m00:open:zero-shot&against=m01:open:zero-shot")
        assert tab.locator("[data-whose]").evaluate_all(whose) == ['"m00"', '"m01"']
