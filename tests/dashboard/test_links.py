"""A number is the same where its link lands, on every page and under any view."""

import os
import random
import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from browsing import visit
from uneven import store_uneven

import leaderboard
from leaderboard.analysis.robustness.aspects import SCORED
from leaderboard.present.gap_figures import OUTCOMES
from leaderboard.present.urls import PAGES
from leaderboard.view import FILTERS, View

# A seed is one crawl of every page. The further ones only search wider.
SEEDS = [
    0,
    *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, int(os.environ.get("LINK_SEEDS", 3)))),
]
NUMBER = r"[+−]?\d[\d,]*(?:\.\d+)?"
# A figure alone, after a mark or a label; one with its chance level; a count of a status; or a tile's value.
FIGURE = re.compile(
    rf"(?:▲ |[A-D] )?({NUMBER})%?(?: +/ .*| unscored| no answer| cut off)?|.* = ({NUMBER}); .*"
)
# Several figures can lead to one page. What they are called says which of its numbers each is.
ROLES = {
    "a": ("A", "Multiple choice"),
    "b": ("B", "Open"),
    "outcome": [title for title, _ in OUTCOMES.values()],
    "aspect": [aspect.title for aspect in SCORED],
    "agreement": ("Agreement",),
}


def fill_uneven(db):
    store_uneven(db)
    leaderboard.convert(db=db.path, benchmark="bench")


@pytest.fixture
def uneven(shared):
    return shared(fill_uneven)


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
    """One of each kind, as its figure, its address and what the page calls it: its column's heading, or its tile's."""
    kinds = {}
    for (text, href), heading in rng.sample(
        list(zip(screen.links, screen.headings, strict=True)), len(screen.links)
    ):
        parameters = parse_qs(urlsplit(href).query).keys()
        if (found := FIGURE.fullmatch(text.strip())) and not any(
            name.endswith("_sort") for name in parameters
        ):
            called = re.sub(r" \(.*\)", "", heading or text.partition(" = ")[0].partition(":")[0]).strip()
            role = next((role for role, names in ROLES.items() if called in names), None)
            kinds[urlsplit(href).path, role, *sorted(parameters)] = (found[1] or found[2], href, role)
    return kinds.values()


def value(text):
    return float(text.replace("−", "-").replace(",", ""))


def sentence_of(figure, href, role, text):
    """The words around the one number that this link promises, with `#` in its place."""
    page, asked = urlsplit(href).path, parse_qs(urlsplit(href).query)
    # A rating has two decimals on its own scale, and one from 0 to 100.
    is_restated = "rom 0 to 100" in text and not re.search(r"\.\d\d", figure)
    if page == "./compare":
        return "leads .* by # points" if value(figure) else "score the same()"
    if page == "./judges":
        return "agrees with .* on #%" if role == "agreement" else "# disagreements?\\. Click"
    if page == "./robustness":
        return "robustness to this is #" if role == "aspect" else "has a gap of # points"
    assert page == "./questions", href
    if "status" in asked:
        return "# responses? match"
    if "picked" in asked:
        return "an excess of # points"
    if "against" not in asked:
        return "From 0 to 100, that is #" if is_restated else "scores #"
    pair = {"a": "scores #%? and", "b": r"\) #%?: a difference", "outcome": "has a share of #%"}
    return pair.get(role, "a difference of # points")


def assert_lands(figure, href, role):
    text = visit(href).opening
    found = re.search(sentence_of(figure, href, role, text).replace("#", f"({NUMBER})"), text)
    assert found, (figure, href, role, text)
    landed, clicked = value(found[1] or "0"), value(figure)
    if href.startswith("./compare"):  # its sentence names the run that leads
        clicked = abs(clicked)
    rounding = (
        0.051 if re.search(r"\.\d\d", figure) and not re.search(r"\.\d\d", found[1]) else 0
    )  # on Claims
    assert abs(landed - clicked) <= rounding, (figure, href, role, text)


def test_a_link_does_not_land_on_another_number_of_its_page(uneven, page):
    figures = {role: (figure, href) for figure, href, role in linked_figures(page("gap"), random.Random(0))}
    assert_lands(*figures["a"], "a")
    with pytest.raises(AssertionError):
        assert_lands(*figures["a"], "b")


@pytest.mark.slow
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
    for linked in figures:
        assert_lands(*linked)
    for title in (entry.title for entry in PAGES.values()):
        carried = View.from_query(
            parse_qs(urlsplit(dict(screen.links[:11])[title]).query, keep_blank_values=True)
        )
        assert replace(carried, grader=view.grader if "task" in query else carried.grader) == view, title


@pytest.mark.slow
@pytest.mark.parametrize("query", [{}, {"format": "mcq", "shared": 1}, {"tag": "level=easy", "shared": 1}])
@pytest.mark.parametrize("name", ["leaderboard", "model", "compare"])
def test_so_is_a_number_of_a_joined_row(uneven, page, name, query):
    figures = linked_figures(page(name, benchmark="harness", **query), random.Random(f"{name} {query}"))
    assert figures
    for linked in figures:
        assert_lands(*linked)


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


def test_so_is_a_corrected_number_and_one_as_published(uneven, db, page, monkeypatch):
    uneven.copy_to(db.path)
    monkeypatch.setenv("LEADERBOARD_DB", str(db.path))
    where = {"benchmark": "bench", "dataset": "law", "reason": "It is odd.", "author": "Ada"}
    leaderboard.correct("q0", gold="wrong", **where)
    leaderboard.correct("q2", exclude=True, **where)
    for query in ({}, {"as_published": 1}):
        screen = page("leaderboard", benchmark="bench", format="mcq", **query)
        assert "2 corrections" in screen.text
        for linked in linked_figures(screen, random.Random(0)):
            assert_lands(*linked)


def test_every_field_of_a_view_survives_its_address():
    view = View(
        "b", ("x", "y"), ("m",), (), "mcq", "l", "g", "micro", "wrong", True, True, True, ("a=b", "c=")
    )
    view = replace(view, as_published=True, flagged_by=("duplicate", "suspect_gold"))
    assert set(view.query()) == set(FILTERS)
    assert View.from_query(view.query()) == view
    assert View().query() == {}


def test_a_dataset_of_one_format_has_its_board_under_both(uneven):
    screen = visit("./?benchmark=harness&dataset=art&method=")
    ranked = leaderboard.rank(benchmark="harness", dataset="art")
    assert [row[1].split()[0] for row in screen.tables["board"][1:]] == list(ranked.model)
