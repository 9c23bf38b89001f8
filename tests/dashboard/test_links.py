"""A number is the same where its link lands, on every page and under any view."""

import os
import random
import re
import shutil
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from browsing import visit
from made import CHOICES, store

import leaderboard
from leaderboard.present.urls import PAGES
from leaderboard.records import GROUP, Claim, Exclusion, Response, Run, RunKey, Verdict
from leaderboard.store.database import Database
from leaderboard.view import PARAMETERS, View

SEEDS = range(int(os.environ.get("LINK_SEEDS", 3)))
SIZES = {"art": 23, "law": 37, "odd": 11}
NUMBER = r"[+−]?\d[\d,]*(?:\.\d+)?"
# A figure alone, after a mark or a label; one with its chance level; a count of a status; or a tile's value.
FIGURE = re.compile(
    rf"(?:▲ |[A-D] )?({NUMBER})%?(?: +/ .*| unscored| no answer| cut off)?|.* = ({NUMBER}); .*"
)


def responses(rng, key, skill):
    """Uneven in every way that could set two numbers apart: gaps, failures, trials, templates and graders."""
    for dataset, size in SIZES.items():
        for number in range(size - rng.randrange(2)):
            gold, text = "ABCD"[number % 4], f"What is {dataset} item number {number * 7919}?"
            if number == 1:
                text = f"Which of the following is {dataset}?"  # not kept, and flagged in the open format
            level = {"level": ("easy", "hard", "a=b & c")[number % 3]} if number % 7 else {}
            for template, trial in (("1", 0), ("1", 1), ("2", 0)):
                right, fate = rng.random() < skill - 0.2 * (template == "2"), rng.random()
                pick = gold if right else "B" if gold != "B" else "C"
                verdicts = [Verdict("source", right, extracted=pick if key.format == "mcq" else None)]
                if fate < 0.06 or (number == 5 and key.model == "c"):
                    verdicts = [
                        Verdict("source", None, "error")
                        if fate < 0.06 or number == 5
                        else Verdict("source", False, "no_answer")
                    ]
                if key.method == "zero-shot":
                    verdicts.append(Verdict("second", right != (rng.random() < 0.15)))
                asked = (CHOICES, [gold]) if key.format == "mcq" else (None, [CHOICES[number % 4]])
                variant = {"variant": template, "tags": {"template": template} | level, "trial": trial}
                yield Response(
                    key,
                    dataset,
                    f"q{number}",
                    text,
                    *asked,
                    response=f"{key} {fate}",
                    verdicts=verdicts,
                    usage={"cost": skill * number},
                    **variant,
                )


def harness(rng):
    """Each dataset is asked in its own way, two are a group, and one model has an extra dataset."""
    ways = [("mcq", "25-shot", "art"), ("mcq", "5-shot", "law"), ("open", "5-shot", "odd")]
    for model in "abc":
        for format, method, dataset in ways:
            key = RunKey("harness", model, format, method)
            yield Run(key, settings={name: {GROUP: "school"} for name in ("art", "law")})
            yield from (each for each in responses(rng, key, 0.7) if each.dataset == dataset)
    extra = responses(rng, RunKey("harness", "a", "open", "cot"), 0.3)
    yield from (replace(each, dataset="extra") for each in extra if each.dataset == "odd")


@pytest.fixture(scope="module")
def _uneven(tmp_path_factory):
    db, rng = Database(tmp_path_factory.mktemp("links") / "results.duckdb"), random.Random(0)
    keys = [
        RunKey("bench", m, f, method)
        for m in "abc"
        for f in ("mcq", "open")
        for method in ("zero-shot", "cot")
    ]
    runs = [
        list(responses(rng, key, rng.uniform(0.45, 0.9))) for key in [*keys, keys[2]._replace(label="again")]
    ]
    store(db, harness(random.Random(1)))
    store(db, *runs, [Exclusion("bench", "odd", "it is odd")])
    store(db, [Claim("bench", model, 61.5, format="open", method="cot", source="Paper") for model in "ab"])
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
