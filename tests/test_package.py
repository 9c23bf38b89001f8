"""The package as a library and as a command: its types, its version and its output."""

import ast
import io
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import leaderboard
from leaderboard.cli import main
from leaderboard.paths import APP_DIR


def test_type_checkers_see_the_functions_that_programs_get():
    tree = ast.parse(Path(leaderboard.__file__).read_text("utf-8"))
    [for_checkers] = [node.body for node in tree.body if isinstance(node, ast.If)]
    seen = {name.name: node.module for node in for_checkers for name in node.names}
    assert {*seen, "LeaderboardError"} == set(leaderboard.__all__)
    for name, module in seen.items():
        assert getattr(leaderboard, name).__wrapped__ is getattr(import_module(module), name)
    assert not hasattr(leaderboard, "rnak")


@pytest.mark.slow
def test_mypy_knows_each_function_and_refuses_a_mistyped_name(tmp_path):
    (program := tmp_path / "program.py").write_text(
        "import leaderboard\nreveal_type(leaderboard.rank())\nleaderboard.rnak()\nleaderboard.rank(colour=1)"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", program]
    said = subprocess.run(command, cwd=APP_DIR, capture_output=True, text=True).stdout
    assert re.search(r'Revealed type is "pandas[\w.]*\.DataFrame"', said)
    assert 'Module has no attribute "rnak"' in said
    assert 'Unexpected keyword argument "colour"' in said


def test_the_version_is_printed(cli):
    done = cli("--version")
    assert (done.status, done.out) == (0, f"Marksheet {leaderboard.__version__}\n")


def test_a_redirected_complaint_is_utf_8_in_a_real_process():
    command = [sys.executable, "-m", "leaderboard", "模型é"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        "模型é".encode() in subprocess.run(command, cwd=APP_DIR, env=environment, capture_output=True).stderr
    )


@pytest.mark.parametrize(
    ("encoding", "terminal", "written"),
    [
        ("cp1252", False, "模é".encode()),
        ("ascii", False, "模é".encode()),
        ("cp1252", True, b"\\u6a21\xe9"),
    ],
)
def test_output_is_utf_8_unless_it_goes_to_a_terminal(db, monkeypatch, encoding, terminal, written):
    class Output(io.BytesIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output := Output(), encoding, write_through=True))
    monkeypatch.setattr(sys, "argv", ["leaderboard", "sql", "SELECT '模é' AS text"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert written in output.getvalue()
