"""CRAFT-MD's published figures, from its own responses."""

import pandas as pd
import pytest

from leaderboard.actions.claims.reported import names


def test_all_40_published_figures_are_reproduced(craft_md, cli, published):
    figures = pd.read_csv(published("published-figures.csv")).query("benchmark == 'CRAFT-MD'")
    who = names(craft_md)
    expected = {(who(row.model), row.method, row.format): row.value for row in figures.itertuples()}
    flags = ("--json", "--db", craft_md.path)
    ranked = {
        (who(row["model"]), row["method"], row["format"]): row["accuracy"] for row in cli("rank", *flags).json
    }
    paired = {
        (who(row["model"]), row["method"], format): row[format]
        for row in cli("gap", *flags).json
        for format in ("mcq", "open")
    }
    assert len(ranked) == 40
    assert ranked == pytest.approx({key: expected[key] for key in ranked}, abs=0.1)
    assert paired == pytest.approx({key: expected[key] for key in ranked}, abs=0.1)


def test_gpt4s_paired_gap(craft_md, cli):
    flags = ("--model", "gpt4_1106", "--method", "vignette", "--json", "--db", craft_md.path)
    [row] = cli("gap", *flags).json
    assert (row["gap"], row["se"], row["pairs"]) == pytest.approx((33.59, 1.05, 2002), abs=0.005)
    for average, score in ([], 48.59), (["--average", "macro"], 47.23):
        assert cli("rank", "--format", "open", *average, *flags).json[0]["accuracy"] == pytest.approx(
            score, abs=0.005
        )
