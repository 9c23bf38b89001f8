"""A number is the same where its link lands, on every page and under any view."""

import os
import random
import re
import shutil
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from browsing import visit
from uneven import store_uneven

import leaderboard
from leaderboard.present.urls import PAGES
from leaderboard.store.database import Database
from leaderboard.view import PARAMETERS, View

SEEDS = range(int(os.environ.get("LINK_SEEDS", 3)))
NUMBER = r"[+−]?\d[\d,]*(?:\.\d+)?"
# A figure alone, after a mark or a label; one with its chance level; a count of a status; or a tile's value.
FIGURE = re.compile(
    rf"(?:▲ |[A-D] )?({NUMBER})%?(?: +/ .*| unscored| no answer| cut off)?|.* = ({NUMBER}); .*"
)


@pytest.fixture(scope="module")
def _uneven(tmp_path_factory):
    store_uneven(db := Database(tmp_path_factory.mktemp("links") / "results.duckdb"))
    leaderboard.convert(db=db.path, benchmark="bench")
    return db


@pytest.fixture
def uneven(_uneven, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_DB", str(_uneven.path))


def random_view(rng):
    return View(
        "bench",
        datasets=rng.choice([(), (), ("art", "odd"), ("law",), ("odd",)]),
        methods=rng.choice([("zero-shot",), ("zero-shot",), ()]),
        format=rng.choice(["open", "mcq"]),
        grader=rng.choice([None, None, "second"]),
        average=rng.choice(["macro", "micro"]),
        unscored=rng.choice(["skip", "wrong"]),
        **{name: rng.random() < 0.5 for name in ("shared", "unflagged", "kept")},
        tags=rng.choice(
            [(), ("level=easy", "level=a=b & c"), ("level=hard", "level=", "question_length=9+")]
        ),
    )


def linked_figures(screen, rng):
    """One of each kind, a kind being the page and the parameters that it leads to."""
    kinds = {}
    for text, href in rng.sample(screen.links, len(screen.links)):
        parameters = parse_qs(urlsplit(href).query).keys()
        if (found := FIGURE.fullmatch(text.strip())) and not any(
            name.endswith("_sort") for name in parameters
        ):
            kinds[urlsplit(href).path, *sorted(parameters)] = (found[1] or found[2], href)
    return kinds.values()


def value(text):
    return float(text.replace("−", "-").replace(",", ""))


def assert_lands(figure, href):
    landed = visit(href)
    said = " ".join(landed.bold) if href.startswith("./questions") else landed.opening
    rounding = 0.051 if re.search(r"\.\d\d", figure) else 0  # Claims prints two decimals
    assert any(abs(value(found) - value(figure)) <= rounding for found in re.findall(NUMBER, said)), (
        figure,
        href,
        said,
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", [*PAGES, "task", "frontier"])
def test_a_linked_number_is_the_same_where_it_lands(uneven, page, name, seed):
    rng = random.Random(f"{name} {seed}")
    view = random_view(rng)
    query = view.query()
    if name == "task":
        aspect = ("template", "trial", "method")[seed % 3]
        name, query = (
            "robustness",
            query | {"aspect": aspect, "task": (view.datasets or ["law"])[0], "grader": ""},
        )
    if name == "frontier":
        name, query = "leaderboard", query | {"versus": "cost"}
    screen = page(name, **query)
    figures = linked_figures(screen, rng)
    assert bool(figures) == (name not in ("questions", "audit", "data")), screen.text
    for figure, href in figures:
        assert_lands(figure, href)
    for title in (entry.title for entry in PAGES.values()):
        carried = View.from_query(
            parse_qs(urlsplit(dict(screen.links[:11])[title]).query, keep_blank_values=True)
        )
        assert replace(carried, grader=view.grader if "task" in query else carried.grader) == view, title


@pytest.mark.parametrize("query", [{}, {"format": "mcq", "shared": 1}, {"tag": "level=easy", "shared": 1}])
@pytest.mark.parametrize("name", ["leaderboard", "model", "compare"])
def test_so_is_a_number_of_a_joined_row(uneven, page, name, query):
    figures = linked_figures(page(name, benchmark="harness", **query), random.Random(f"{name} {query}"))
    assert figures
    for figure, href in figures:
        assert_lands(figure, href)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("wanted", "mark"),
    [
        ({"outcome": "wrong"}, "✗"),
        ({"outcome": "right"}, "✓ Correct"),
        ({"status": "error"}, "? Failed call"),
    ],
)
def test_a_listed_question_opens_the_response_that_put_it_there(uneven, page, wanted, mark, seed):
    rng = random.Random(seed)
    run = rng.choice([{}, {"model": "b"}, {"of": "c:mcq:cot"}]) if seed else {}
    listed = page("questions", **wanted, **run)
    _, href = rng.choice([link for link in listed.links if link[0].startswith("What is")])
    opened = visit(href)
    assert mark in opened.text.partition(" on ")[0]
    assert opened.follow("Back to the questions").tables == listed.tables


@pytest.mark.parametrize("query", [{}, {"as_published": 1}])
def test_so_is_a_corrected_number_and_one_as_published(_uneven, db, page, query):
    shutil.copy(_uneven.path, db.path)
    where = {"benchmark": "bench", "dataset": "law", "reason": "It is odd.", "author": "Ada"}
    leaderboard.correct("q0", gold="wrong", **where)
    leaderboard.correct("q2", exclude=True, **where)
    screen = page("leaderboard", benchmark="bench", format="mcq", **query)
    assert "2 corrections" in screen.text
    for figure, href in linked_figures(screen, random.Random(0)):
        assert_lands(figure, href)


def test_every_field_of_a_view_survives_its_address():
    view = View(
        "b", ("x", "y"), ("m",), (), "mcq", "l", "g", "micro", "wrong", True, True, True, ("a=b", "c=")
    )
    view = replace(view, as_published=True, flagged_by=("duplicate", "suspect_gold"))
    assert set(view.query()) == set(PARAMETERS.values())
    assert View.from_query(view.query()) == view
    assert View().query() == {}


def test_a_dataset_of_one_format_has_its_board_under_both(uneven):
    screen = visit("./?benchmark=harness&dataset=art&method=")
    ranked = leaderboard.rank(benchmark="harness", dataset="art")
    assert [row[1].split()[0] for row in screen.tables["board"][1:]] == list(ranked.model)
