"""A site's numbers are `rank`'s, and each is the same where its link lands."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from sites import Site
from uneven import store_uneven

import leaderboard
from leaderboard.present.phrases import number
from leaderboard.store.database import Database

pytestmark = pytest.mark.slow  # each builds a site of hundreds of pages, and follows every link

FILTERS = [
    {"benchmark": "harness"},
    {"benchmark": "bench"},
    {"benchmark": "bench", "method": "zero-shot", "model": ["a", "c"], "dataset": ["art", "odd"]}
    | {"tag": "level=easy", "grader": "second", "average": "micro", "unscored": "wrong"},
]
FIGURE = re.compile(r"(?:▲ )?([+−]?\d[\d,]*(?:\.\d+)?)%?(?: +/ .*| unscored| no answer| cut off)?")


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    store_uneven(db := Database(tmp_path_factory.mktemp("uneven") / "results.duckdb"))
    return db


@pytest.fixture(scope="module", params=FILTERS, ids=["harness", "whole", "filtered"])
def built(request, uneven, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setattr("leaderboard.site.limits.ROWS", 20)  # so that lists take several files
        leaderboard.publish(folder, db=uneven.path, **request.param)
    return Site(folder), request.param


def test_no_link_is_dead_and_no_file_is_out_of_reach(built):
    site, _ = built
    assert site.dead_links() == []
    addresses = (
        node.attributes.get("href", node.attributes.get("src", ""))
        for page in site.pages()
        for node in page.root.all()
    )
    linked = {urlsplit(each).path.rpartition("/")[2] for each in addresses}
    for form in (form for page in site.pages() for form in page.root.all("form")):
        setup = json.loads(form.attributes["data-setup"])
        runs = (each.attributes["value"] for each in form.all("option") if "data-format" in each.attributes)
        read = {
            *setup["questions"],
            *filter(None, [setup.get("pairs")]),
            *(f"answers-{run}.js" for run in runs),
        }
        assert read <= {path.rpartition("/")[2] for path in site.paths}
        linked |= read
    assert [path for path in site.paths if path.rpartition("/")[2] not in linked] == [
        ".nojekyll",
        "404.html",
        "marksheet-site.json",
    ]


def test_every_board_has_the_scores_and_ranks_of_rank(built, uneven):
    (site, filters), checked = built, 0
    for page in site.pages("leaderboard"):
        if not (rows := page.rows("board")):
            continue
        table = pd.read_csv(site.folder / page.path.replace(".html", "-board.csv"), keep_default_na=False)
        asked = parse_qs(urlsplit(table.view[0]).query)
        view = {
            key: values if key in ("dataset", "model", "method", "tag") else values[0]
            for key, values in asked.items()
        }
        view |= {"unscored": "wrong"} if "unscored" in view else {}
        assert filters.keys() <= view.keys()
        ranked = leaderboard.rank(db=uneven.path, **view).dropna(subset="rank_best")
        assert [(cells[1].first("a").text, cells[2].first("a").text) for cells in rows] == [
            (run.model, number(run.accuracy)) for run in ranked.itertuples()
        ]
        assert list(table.accuracy) == pytest.approx(list(ranked.accuracy))
        assert list(zip(table.rank_best, table.rank_worst, strict=True)) == list(
            zip(ranked.rank_best, ranked.rank_worst, strict=True)
        )
        checked += 1
    assert checked >= (24 if filters == {"benchmark": "bench"} else 6)  # formats x methods x datasets


def test_a_number_is_the_same_where_its_link_lands(built):
    site, checked = built[0], 0
    for page in (
        page for kind in ("index", "leaderboard", "gap", "model", "robustness") for page in site.pages(kind)
    ):
        for link in page.root.first("main").all("a"):
            figure, href = FIGURE.fullmatch(link.text), link.attributes["href"]
            if (
                figure
                and re.search(r"(^|/)(questions|robustness)", href)
                and not re.search("show=(?!wrong)", href)
            ):
                target, section = site.follow(page, link)
                said = section.text if section else target.root.first("p", "headline").parent.text[:2000]
                is_task_link = href.startswith("robustness") and "/" not in link.text
                if not is_task_link:  # an aspect's figure leads to its most brittle task
                    assert re.search(rf"(?<![\d.]){re.escape(figure[1].lstrip('+'))}(?!\d|\.\d)", said), (
                        page.path,
                        href,
                    )
                    checked += 1
    assert checked > 100


def test_without_a_script_a_score_leads_to_that_runs_reply(built):
    site, _ = built
    for page in site.pages("leaderboard"):
        for cells in page.rows("board"):
            listing, focus = site.follow(page, cells[2].first("a"))
            if dataset := focus.first("a", "pill"):
                listing, focus = site.follow(listing, dataset)
            rule = rf"#{focus.attributes['id']}:target[^,]*nth-child\((\d+)"
            column = int(re.search(rule, listing.root.first("style").text)[1]) - 1
            rows = listing.root.first("div", "sheet").first("tbody").all("tr")
            mark = next(filter(None, (list(row.all("td"))[column].first("a") for row in rows)))
            reply = site.follow(listing, mark)[1].first(css="literal").text
            assert reply.startswith(f"{cells[1].first('a').text} (")


def test_every_response_is_on_its_questions_page(built, uneven):
    site, filters = built
    shown = {node.text for page in site.pages("question-") for node in page.root.all("div", "literal")}
    stored = leaderboard.sql("FROM results", db=uneven.path)
    stored = stored[stored.benchmark == filters["benchmark"]]
    if "tag" in filters:
        stored = stored.query("method == 'zero-shot' and model != 'b' and dataset != 'law'")
        stored = stored[stored.question_id.isin([f"q{n}" for n in range(40) if n % 3 == 0 and n % 7])]
    assert shown == set(stored.response)
