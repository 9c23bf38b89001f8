import pyarrow as pa
import pytest

from leaderboard.formats.files.arrow_tables import UnusualError
from leaderboard.formats.tables import distinct
from leaderboard.formats.tables.distinct import Distinct

LISTS = [None, [], [""], ["", ""], [None], ["a", "b"], ["ab"], ["a", "b"]]


def spelled(values):
    return pa.array(map(repr, values), pa.string())


@pytest.mark.parametrize(("most", "conversions"), [(1000, 21), (5, 33)])
def test_each_row_gets_its_own_value_which_is_made_once(monkeypatch, most, conversions):
    monkeypatch.setattr(distinct, "_MOST_VALUES", most)
    known, made = Distinct(), []
    rows = [(items, text) for items in LISTS for text in (None, "", "a")]
    for batch in rows[:12], rows[::-1]:
        columns = [pa.array([None, *cells])[1:] for cells in zip(*batch, strict=True)]
        found = known.coded(columns, lambda *cells: made.append(cells) or cells)
        assert found.spread(spelled).to_pylist() == list(map(repr, batch))
    assert len(made) == conversions


def test_nested_cells_that_differ_are_never_taken_for_each_other():
    spans = [None, [], [[]], [[], []], [None], [[1, 2]], [[1], [2]], [[None]]]
    cells = [None, [], [None], *([{"name": name, "spans": each}] for name in (None, "") for each in spans)]
    tags = pa.array([None, [], [("a", "b")], [("a", None)], [("ab", "")]], pa.map_(pa.string(), pa.string()))
    for column in pa.array(cells)[1:], tags:
        assert Distinct().coded([column], repr).codes.tolist() == list(range(len(column)))


def test_cells_that_could_pass_for_others_are_left_to_the_reader_of_rows():
    with pytest.raises(UnusualError):
        Distinct().coded([pa.array(["a\x1f", "a"]), pa.array(["", "\x1f"])], max)
