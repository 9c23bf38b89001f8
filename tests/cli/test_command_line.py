"""What holds for every command: it prints its table, and a mistake is one line."""

import pytest
from reading import write

import leaderboard
from leaderboard.cli import output

RESULTS = "model,format,question_id,question,gold,response,correct\n" + "".join(
    f"{model},{format},{number},What is {number} squared?,{number**2},{number * 2},{int(number < right)}\n"
    for model, format, right in [("a", "mcq", 4), ("a", "open", 1), ("b", "mcq", 3), ("b", "open", 2)]
    for number in range(4)
)


def test_every_report_prints_without_json(cli, tmp_path):
    cli("import", write(tmp_path / "squares.csv", RESULTS))
    expected = {
        "gap": "falls by 50.0 points, a relative drop of 57.1%.",
        "rank": "100.0",
        "compare a b --format open": "b leads a by 25.0 points",
        "explain 3": "What is 3 squared?",
        "robustness": "Not measured: no selected run has two cases to compare.",
    }
    for command, text in expected.items():
        assert text in cli(*command.split()).out


def test_a_gap_from_nothing_has_no_relative_drop(cli, tmp_path):
    cli("import", write(tmp_path / "r.csv", "model,format,id,correct\na,mcq,1,0\na,open,1,1\n"))
    assert "a rises by 100.0 points.\n" in cli("gap").out


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("rank --average median", "macro"),
        ("rank --bogus", "--bogus"),
        ("compare a", "Missing"),
        ("rnak", "rnak"),
    ],
)
def test_a_mistyped_command_is_one_line(cli, typed, cause):
    outcome = cli(*typed.split())
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err and "--help" in outcome.err


def test_no_command_lists_the_commands(cli):
    assert "robustness" in cli().out


def test_sql_gives_decimals_as_numbers(cli):
    query = "SELECT sum(x) AS total, list(x) AS each FROM (VALUES (0.5), (1.0)) t(x)"
    assert cli("sql", query, "--json").json == [{"total": 1.5, "each": [0.5, 1.0]}]
    assert leaderboard.sql("SELECT 0.5 AS x UNION ALL SELECT NULL").x.dtype == float


def test_python_lists_its_functions():
    assert {"rank", "import_results"} <= set(dir(leaderboard))


def test_a_filter_with_nothing_to_choose_from_says_so(cli):
    assert cli("claims", "--grader", "x").err == "no grader is named 'x'; leave it out\n"


def test_shared_says_when_nothing_is(cli, tmp_path):
    cli("import", write(tmp_path / "r.csv", "model,id,correct\na,1,0\nb,2,1\n"))
    assert "No question was scored by every run" in cli("rank", "--shared").out


def test_serving_on_every_address_names_the_machine_itself(cli, monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda flags, prog_name: started.extend(flags))
    assert cli("serve", "--host", "0.0.0.0").status == 0
    assert any(flag.startswith("--browser.serverAddress=") for flag in started)


@pytest.mark.parametrize(
    ("width", "lines"),
    [
        (29, ["Model      Reproduced  Source", "─" * 29, "wren mini       63.98  a blog"]),
        (25, ["Model  Reproduced  Source", "─" * 25, "wren        63.98  a blog", "mini"]),
        (24, ["Model       wren mini", "Reproduced  63.98", "Source      a blog"]),
    ],
)
def test_a_narrow_terminal_splits_no_word(monkeypatch, width, lines):
    monkeypatch.setattr(output, "_width", lambda: width)
    columns = [
        output.Cells("Model", ["wren mini"]),
        output.Cells("Reproduced", ["63.98"], is_number=True),
        output.Cells("Source", ["a blog"]),
    ]
    assert output.grid(columns).splitlines() == lines
    assert output.fits(columns) == (width == 29)
