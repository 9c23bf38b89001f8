"""What the pages of a board share is worked out once, and never shown under another view."""

from dataclasses import replace

import pandas as pd
import pytest
from made import run, store

from leaderboard.actions.scope import scope_of
from leaderboard.analysis import board, paired
from leaderboard.analysis.frames import where
from leaderboard.analysis.standings import standings
from leaderboard.view import View


def test_a_board_is_ranked_once_for_all_its_models_until_a_write(db, monkeypatch):
    store(db, run("a", [1, 1, 0, 0]) + run("b", [1, 0, 0, 0]))
    ranked, beats = [], paired.beats
    monkeypatch.setattr(paired, "beats", lambda scope, rows: ranked.append(len(rows)) or beats(scope, rows))

    def place(model):
        return standings([scope_of(db, View())], model).place.item()

    assert (place("a"), place("b"), ranked) == (1, 2, [2])
    store(db, run("c", [1, 1, 1, 0]))
    assert (place("a"), place("c"), ranked) == (2, 1, [2, 3])


def test_a_cached_board_is_changed_by_no_caller_and_no_other_scope(db):
    store(db, run("a", [1, 1], dataset="x") + run("a", [0, 0], dataset="y"))
    scope = scope_of(db, View())
    changed = board.rank(scope)
    changed["accuracy"] = -1
    scopes = scope, scope.selecting(datasets=["y"]), replace(scope, rare={"y": 1})
    assert [board.rank(each).accuracy.item() for each in scopes] == [50, 0, 100]


@pytest.mark.parametrize("keep", [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 1]])
def test_where_takes_the_rows_that_a_mask_would(keep):
    frame, mask = pd.DataFrame({"x": [1, 2, 3]}, [7, 5, 6]), list(map(bool, keep))
    pd.testing.assert_frame_equal(where(frame, mask), frame[mask])
