import csv
import io
import re
from dataclasses import replace

import plotly.graph_objects as go
import pytest
from made import run, store, store_once
from streamlit import config

import leaderboard
from leaderboard import LeaderboardError
from leaderboard.dashboard import access
from leaderboard.dashboard.uploading import save_uploads
from leaderboard.present import charts, spreadsheets
from leaderboard.present.questions import cards
from leaderboard.present.urls import PAGES
from leaderboard.records import Exclusion, ModelDetails, Verdict
from leaderboard.store import editing, reads
from leaderboard.store.database import Database

MARKUP = "<img src=x>**b** $x$ ![i](/i.png) '; --&#"


def filled(tmp_path_factory, *runs):
    db = Database(tmp_path_factory.mktemp("pages") / "results.duckdb")
    store(db, *runs)
    return db


@pytest.fixture(scope="module")
def _board(tmp_path_factory):
    marks = {"strong": [1] * 18 + [0] * 2, "weak": [1] * 4 + [0] * 16}
    return filled(
        tmp_path_factory,
        *(run(model, marks[model], dataset=dataset) for model in marks for dataset in ("art", "law")),
        *(run(model, [1] * 20, "mcq", dataset=dataset) for model in marks for dataset in ("art", "law")),
        run("weak", [1] * 20, method="cot", dataset="art"),
        run("skipper", [1] * 20, dataset="art"),
        [ModelDetails("weak", "Acme", parameters=1e8, open_weights=True)],
    )


@pytest.fixture
def board(_board, monkeypatch):
    monkeypatch.setenv("LEADERBOARD_DB", str(_board.path))
    return _board


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Databases that a page must survive."""
    named = {"dataset": MARKUP, "benchmark": MARKUP, "label": MARKUP, "question": MARKUP, "response": MARKUP}
    marked = [
        replace(response, question_id=MARKUP + response.question_id, tags={MARKUP: MARKUP}, prompt=MARKUP)
        for model in (MARKUP, "plain")
        for format in ("mcq", "open")
        for method in (MARKUP, "zero-shot")
        for response in run(model, [1, 0], format, method, **named)
    ]
    for response in marked:
        response.verdicts.append(Verdict(MARKUP, True, extracted=MARKUP, reason=MARKUP, reply=MARKUP))
    empty = filled(tmp_path_factory, run("m", [1]))
    editing.remove_runs(empty, [0])
    return {
        "empty": empty,
        "one question": filled(tmp_path_factory, run("m", [1], "mcq")),
        "nothing scored": filled(
            tmp_path_factory, *(run(m, [None], f) for m in "ab" for f in ("mcq", "open"))
        ),
        "nothing ranked": filled(tmp_path_factory, run("a", [1], ranked=False), run("b", [1], ranked=False)),
        "markup": filled(tmp_path_factory, marked),
    }


def test_the_saved_ranking_has_its_scores(board, page):
    [chart] = page("leaderboard").charts
    assert [each.text for each in go.Figure(*chart.draw()).layout.annotations] == ["90.0%", "20.0%"]


EMPTY = "There are no results yet"
UNMEASURED, ONE_GRADER = "Robustness is not measured", "Only one grader has marked these runs"
# What each page must say, in the order of PAGES.
ANSWERS = {
    "empty": [*[EMPTY] * 8, "The reproduction differs by more than noise", EMPTY],
    "one question": [
        *(
            "m scores 100.0% (95% interval 20.7 to 100.0) on 1 question",
            "needs a model that has answered in both formats",
        ),
        *(
            "no task has two cases",
            "needs two runs",
            "The list has 1 question",
            "m scores 100.0% and ranks 1 of 1",
        ),
        *("No findings from", ONE_GRADER, "The reproduction differs", "1 response in 1 run"),
    ],
    "nothing scored": [
        *("No response of these runs is scored", "no model has a question scored in both formats"),
        *(
            "no task has two cases",
            "a and b have no scored question in common",
            "got 0 of 0 scored responses",
        ),
        *(
            "a has no scored response",
            "4 findings (4 high)",
            ONE_GRADER,
            "The reproduction differs",
            "4 responses",
        ),
    ],
    "nothing ranked": [
        *("None of these runs has a ranked response", "needs a model that has answered in both formats"),
        *(UNMEASURED, "a and b have no scored question in common", "No question matches"),
        *(
            "a has no ranked response",
            "No findings from",
            ONE_GRADER,
            "The reproduction differs",
            "2 responses",
        ),
    ],
    "markup": [
        *(f"{MARKUP} and plain tie for first with 50.0", "the mean of 2 models falls by 0.0 points"),
        *(f"for plain on {MARKUP}", f"{MARKUP} and plain score the same", "8 runs got 8 of 16"),
        *(
            f"{MARKUP} scores 50.0% and ranks 1–2 of 2",
            "1 finding (1 ",
            f"{MARKUP} agrees with source on 50.0%",
        ),
        *("The reproduction differs", "16 responses in 8 runs, from 2 models"),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("data", ANSWERS)
def test_every_page_survives_awkward_data(awkward, monkeypatch, page, dashboard, data, name):
    monkeypatch.setenv("LEADERBOARD_DB", str(awkward[data].path))
    view = dashboard(name) if data == "markup" else page(name)
    assert len(view.text.partition(PAGES[name].question)[2].strip()) > 20
    assert ANSWERS[data][list(PAGES).index(name)] in view.text
    assert not re.search(r"\b(nan|NaN|None|inf)\b(?! of these)|<NA>", view.text)
    assert "img" not in view.tags
    if data == "markup":
        assert not [text for text in view.markdown() if "<img" in text]
    else:
        assert all(go.Figure(*chart.draw()).data for chart in view.charts)


@pytest.mark.parametrize("name", PAGES)
def test_a_bad_link_says_what_is_gone(board, page, name):
    names = "benchmark dataset method format grader average model outcome a b board_page board_sort questions_page"
    assert "“gone”" in page(name, **dict.fromkeys(names.split(), "gone")).text


def test_the_board_opens_on_the_open_format_and_the_commonest_method(board, page):
    view = page("leaderboard")
    assert [row[:2] for row in view.tables["board"]][1:] == [["1", "strong"], ["2", "weak"]]
    assert "strong leads with 90.0" in view.text
    assert "1 run with other methods and 2 runs in the multiple choice format" in view.text
    assert view.tables["partial"][1][:2] == ["partial", "skipper"]


def test_filters_go_into_the_address_and_follow_to_other_pages(board, dashboard):
    view = dashboard("leaderboard").choose("dataset", ["law"]).choose("format", "mcq")
    assert view.app.query_params == {
        "benchmark": "bench",
        "dataset": "law",
        "format": "mcq",
        "method": "zero-shot",
    }
    assert "The list has 20 questions" in view.follow("Questions").text


@pytest.mark.parametrize("narrowed", [{"models": "WEA"}, {"organisation": "Acme"}, {"parameters": "1e9"}])
def test_finding_a_model_keeps_its_rank(board, page, narrowed):
    assert [row[:2] for row in page("leaderboard", **narrowed).tables["board"]][1:] == [["2", "weak"]]


def test_rows_that_differ_in_method_are_marked(board, page):
    names = [row[1].split() for row in page("leaderboard", method="", dataset="art").tables["board"][1:]]
    assert ["weak", "cot"] in names


def test_a_table_sorts_and_pages(board, page):
    assert page("leaderboard", board_sort="_accuracy").tables["board"][1][1] == "weak"
    first = page("questions")
    assert (len(first.tables["questions"]), len(first.follow("Next").tables["questions"])) == (26, 16)


def test_a_score_leads_to_its_evidence(board, page):
    view = page("leaderboard").follow("20.0").follow("What is item 0 of art?")
    assert "✓ Correct weak on art / q0" in view.text
    assert "The source recorded no reason." in view.text
    assert view.tables["answers"][0] == ["Model", "Open", "Multiple choice"]


def test_a_link_to_what_was_removed_says_so(board, page):
    assert "may have been removed" in page("questions", question="nope").text
    assert "that is not here" in page("questions", question="q0", run="gone:open:cot").text


def test_the_gap_page_gives_the_mean_in_points_and_relative(board, page):
    view = page("gap")
    assert "falls by 45.0 points, a relative drop of 45.0%" in view.text
    assert view.tables["gap_by_dataset"][2] == ["weak", "80.0", "80.0"]
    assert "about 25%" not in view.text  # that is another benchmark's published gap
    assert "about 25%" in page("gap", gap_of="OSQ-bench").text


def test_a_page_offers_the_benchmarks_that_it_can_use(db, page):
    store(db, run("m", [1], benchmark="lone"), run("m", [1]), run("m", [1], "mcq"))
    assert "gap" in page("gap", benchmark="lone").follow("bench").tables


def test_compare_says_whether_a_lead_is_noise(board, page):
    view = page("compare")
    assert "strong leads weak by 70.0 points, which is more than noise" in view.text
    assert "cannot be told from noise" in page("compare", b="strong:mcq:zero-shot", average="micro").text


def test_the_model_page_gathers_its_runs(board, page):
    view = page("model", model="weak")
    assert "weak scores 20.0% and ranks 2 of 2" in view.text
    assert "Acme · 100M parameters · open weights" in view.text
    assert len(view.tables["runs"]) == 4


def test_the_published_board_is_marked_and_has_no_drill_down(board, page):
    view = page("leaderboard", reported="OSQ-bench")
    assert (len(view.tables["reported1"]) - 1, len(view.tables["reported2"]) - 1) == (7, 10)
    assert "Reported" in view.text
    assert not [href for _, href in view.links if href.startswith("./questions?")]


def test_an_excluded_dataset_is_shown_with_its_reason(db, page):
    store(db, run("m", [1], dataset="a"), run("m", [0], dataset="b"), [Exclusion("bench", "b", "it is odd")])
    view = page("leaderboard")
    assert view.tables["board"][0][-1] == "b †"
    assert "it is odd" in view.text


def test_new_data_shows_at_the_next_rerun(db, page):
    store(db, run("a", [1]))
    view = page("leaderboard")
    store(db, run("b", [1]))
    assert len(view.choose("average", "micro").tables["board"]) == 3


def test_a_huge_prompt_is_sent_only_on_request(db, page):
    store(db, run("m", [1], prompt="p" * 2_000_000))
    listed = page("questions")
    shown = listed.follow("What is item 0")
    assert len(listed.text) < 2000 < len(shown.text) < 2 * cards.LONG_TEXT
    assert "p" * 2_000_000 in shown.follow("Show all 2,000,000 characters").text


def test_removal_asks_first(db, dashboard):
    store_once(db, run("m", [1]))
    asked = dashboard("data").press("Remove…")
    assert len(reads.runs(db)) == 1
    assert "There are no results yet" in asked.press("Remove for good").text


@pytest.mark.slow
def test_an_upload_is_previewed_before_it_is_stored(db, dashboard):
    store_once(db, run("m", [1]))
    previewed = dashboard("data").upload("mine.csv", b"model,question,gold,response\nnew,Why?,so,so\n")
    assert "Nothing has been stored" in previewed.text
    assert reads.benchmarks(db) == ["bench"]
    assert "new scores 100.0" in previewed.press("Import").follow("See the board “mine”").text


def test_a_bad_upload_is_named_as_the_user_knows_it(db, dashboard):
    store_once(db, run("m", [1]))
    assert (
        "\nmine.csv, row 2"
        in dashboard("data").upload("mine.csv", b"model,question,correct\nm,Why?,perhaps\n").text
    )


def test_an_uploads_name_is_never_a_path(tmp_path):
    folder = save_uploads([("../a.csv", b"1"), ("..\\a.csv", b"2"), ("..", b"3")], tmp_path)
    assert sorted(path.read_bytes() for path in folder.rglob("*") if path.is_file()) == [b"1", b"2", b"3"]


def test_off_loopback_a_write_is_refused_by_the_server(db, dashboard, monkeypatch):
    store_once(db, run("m", [1]))
    asked = dashboard("data").press("Remove…")
    real = config.get_option
    monkeypatch.setattr(
        "streamlit.get_option", lambda name: "0.0.0.0" if name == "server.address" else real(name)
    )
    assert "read-only" in asked.press("Remove for good").text
    assert len(leaderboard.rank()) == 1
    with pytest.raises(LeaderboardError, match="--allow-writes"):
        access.require_writes()
    monkeypatch.setenv("LEADERBOARD_ALLOW_WRITES", "1")
    assert access.may_write()


def test_a_download_holds_no_formula():
    text = spreadsheets.as_csv({"=name": ["=1+1", "plain"], "gap": [-1.5, 2.0]}.items()).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [["'=name", "gap"], ["'=1+1", "-1.5"], ["plain", "2.0"]]


def test_a_chart_label_holds_no_markup():
    assert charts.plain("<b>$x$</b> %{y}") == "&lt;b&gt;&#36;x&#36;&lt;/b&gt; %&#123;y}"


def test_one_id_for_two_questions_leads_to_the_right_one(db, page):
    store(db, run("a", [1], question="Who wrote Emma?"), run("b", [1], question="How hot is lava?"))
    assert "How hot is lava?" in page("questions", question="q0", run="b:open:zero-shot").text
    assert "Who wrote Emma?" not in page("questions").follow("How hot is lava?").text


def test_a_board_of_partial_runs_says_how_to_get_ranks(db, page):
    store(db, run("a", [1], dataset="x"), run("b", [1], dataset="y"))
    view = page("leaderboard")
    assert "none is ranked" in view.text
    assert "a scores 100.0" in view.choose("dataset", ["x"]).text
