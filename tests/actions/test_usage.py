"""Tokens, seconds and cost, from a file to the board and to SQL."""

import gzip
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from made import run, store

import leaderboard
from leaderboard.records import Alias, ModelDetails, Run
from leaderboard.store.database import Database

COSTS = Path(__file__).parents[1] / "fixtures/cases/costs"
MEASURES = ["input_tokens", "output_tokens", "seconds", "cost"]
USED = {"input_tokens": 1000, "cached_tokens": 600, "output_tokens": 100, "reasoning_tokens": 80}


def costs():
    """Of each model. The board and SQL must agree."""
    board = leaderboard.rank().set_index("model").sort_index()
    found = Database().frame("SELECT model, avg(cost) AS cost FROM results GROUP BY 1 ORDER BY 1")
    assert list(board.cost) == pytest.approx(list(found.cost), nan_ok=True)
    return {
        model: None if pd.isna(row.cost) else (row.cost, row.cost_estimated)
        for model, row in board.iterrows()
    }


def test_cost_is_the_logs_own_else_the_users_prices_else_an_estimate(db):
    counted = (run(model, [1, 0], usage=USED) for model in ("gpt-4o", "ours"))
    store(db, *counted, run("gpt-4o-mini", [1, 0], usage=USED | {"cost": 0.5}), run("o3-mini", [1, 0]))
    assert costs() == {"gpt-4o": (0.00275, True), "gpt-4o-mini": (0.5, False), "o3-mini": None, "ours": None}
    store(
        db,
        [
            ModelDetails(model, input_price=1, output_price=2)
            for model in ("gpt-4o", "gpt-4o-mini", "o3-mini")
        ],
    )
    store(db, [Alias("mine", "ours"), ModelDetails("mine", input_price=1, output_price=2, cached_price=0)])
    assert costs() == {
        "gpt-4o": (0.0012, False),
        "gpt-4o-mini": (0.5, False),
        "o3-mini": None,
        "ours": (0.0006, False),
    }


def test_a_list_price_is_that_of_the_model_that_answered(db):
    local = run("deepseek-chat", [1], usage=USED)
    store(
        db,
        local,
        [Run(local[0].run, settings={"backend": "local"})],
        run("DeepSeek-R1-Distill-Qwen-7B", [1], usage=USED),
        run("prod", [1], usage=USED | {"model_version": "gpt-4o-2024-08-06"}),
        run("gpt-4o", [1], usage=USED),
    )
    leaderboard.rename("gpt-4o", "renamed")
    assert costs() == {
        "DeepSeek-R1-Distill-Qwen-7B": None,
        "deepseek-chat": None,
        "prod": (0.00275, True),
        "renamed": (0.00275, True),
    }


def dated(responses, **settings):
    return [*responses, Run(responses[0].run, settings=settings)]


def test_an_estimate_has_every_charge_of_the_runs_own_day(db):
    short, long = ({"input_tokens": size, "output_tokens": 1000} for size in (1000, 300_000))
    written = {"input_tokens": 1000, "cached_tokens": 100, "cache_write_tokens": 600, "output_tokens": 0}
    in_2025 = {"model": "gemini-2.5-pro", "date": "2025-07-01"}
    routed = {"model": "openai/gpt-4o", "base_url": "https://openrouter.ai/api/v1", "backend": "server"}
    store(
        db,
        dated(run("short", [1], usage=short), **in_2025),
        dated(run("long", [1], usage=long), **in_2025),
        dated(run("two short", [1], usage=long | {"calls": 2}), **in_2025),
        dated(run("three fees", [1], usage=short | {"calls": 3}), model="perplexity/sonar"),
        dated(run("written", [1], usage=written), model="claude-sonnet-4-5"),
        dated(run("own key", [1], usage=short | {"cost": 0}), **routed),
        run("gpt-4o", [1], usage=short | {"cost": 0}),
    )
    assert {model: cost for model, (cost, _) in costs().items()} == pytest.approx(
        {
            "short": 0.01125,
            "long": 0.3 * 2.5 + 0.015,
            "two short": 0.3 * 1.25 + 0.01,
            "three fees": 3 * 0.012 + 0.002,
            "written": (300 * 3 + 100 * 0.3 + 600 * 3.75) / 1e6,
            "own key": 0.0125,
            "gpt-4o": 0,
        }
    )


def test_each_dataset_of_a_run_has_its_own_date(db):
    both = [*run("o3", [1], usage=USED, dataset="x"), *run("o3", [1], usage=USED, dataset="y")]
    store(db, dated(both, x={"date": "2025-05-01"}, y={"date": "2025-07-01"}))
    assert db.rows("SELECT round(cost, 9) FROM results ORDER BY dataset") == [(0.0083,), (0.0019,)]


def test_a_list_price_outlasts_renames_and_later_imports(db):
    store(db, run("mine", [1], usage=USED), dated(run("o3", [1], usage=USED), date="2025-05-01"))
    before = costs()
    leaderboard.rename("mine", "gpt-4o")
    leaderboard.rename("o3", "gpt-4o-mini")
    store(
        db,
        run("gpt-4o", [1, 1], usage=USED),
        dated(run("gpt-4o-mini", [1, 1], usage=USED), date="2025-07-01"),
    )
    assert costs() == {"gpt-4o": None, "gpt-4o-mini": before["o3"]}


def test_a_model_on_the_users_machine_has_no_price_and_a_table_needs_its_date(tmp_path):
    logs = [COSTS / name for name in ("inspect-ollama", "inspect-own-server", "lighteval")]
    leaderboard.import_results(*logs, COSTS / "prices.csv", benchmark="b")
    query = "SELECT DISTINCT input_tokens, round(cost, 9) AS cost FROM results ORDER BY ALL"
    assert leaderboard.sql(query).fillna(-1).to_numpy().tolist() == [
        [100, 0.0122],
        [600, -1],
        [1000, -1],
        [2000, -1],
    ]
    table = pd.read_csv(COSTS / "prices.csv").assign(date="2025-07-01")
    table.to_csv(tmp_path / "prices.csv", index=False)
    leaderboard.import_results(tmp_path / "prices.csv", benchmark="b", replace=True)
    assert list(leaderboard.sql(query).cost.dropna()) == [0.0122, 0.01125]


def test_unknown_is_never_zero(db, cli):
    usages = {
        "zeros": {"input_tokens": 0, "output_tokens": 0, "seconds": 0},
        "nonsense": {"input_tokens": "many", "output_tokens": -3, "seconds": [1], "cost": -1},
        "no counts": {"finish_reason": "stop"},
    }
    store(db, *(run("gpt-4o", [1], label=label, usage=usage) for label, usage in usages.items()))
    for rows in (cli("rank", "--json").json, cli("sql", "FROM results", "--json").json):
        found = {row["label"]: [row[name] for name in MEASURES] for row in rows}
        assert found == {label: [None] * 4 for label in usages}


def test_a_mean_leaves_out_failed_calls_and_responses_of_unknown_usage(db, cli):
    responses = run("a", [1, 1, None, 0])
    responses[0].usage, responses[2].usage = {"seconds": 8}, {"seconds": 0.1, "error": "refused"}
    store(db, responses)
    assert leaderboard.rank().seconds[0] == 8
    assert "8.00 s  known for 33%" in cli("rank").out


def test_usage_follows_the_view(db):
    runs = [
        run(model, marks, dataset=name)
        for name in "xy"
        for model, marks in (("a", [(1, 0), 1, 0]), ("b", [1, 0]))
    ]
    for number, response in enumerate(response for responses in runs for response in responses):
        response.usage = {
            "input_tokens": 70_000 + number,
            "output_tokens": number**2,
            "seconds": 0.1 + number,
            "cost": 1 / (1 + number),
        }
        response.tags = {"level": "easy" if response.question_id == "q0" else "hard"}
    store(db, *runs)

    def expected(where):
        means = ", ".join(f"avg({name})" for name in MEASURES)
        return pytest.approx(list(db.rows(f"SELECT {means} FROM results WHERE model = 'a' AND {where}")[0]))

    def found(**view):
        return list(leaderboard.rank(**view).query("model == 'a'")[MEASURES].iloc[-1])

    assert found() == expected("true")
    assert found(dataset="y") == expected("dataset = 'y'")
    assert found(shared=True) == expected("question_id <> 'q2'")
    assert found(tag="level=easy") == expected("question_id = 'q0'")
    assert found(by="level", dataset="x") == expected("question_id <> 'q0' AND dataset = 'x'")
    compared = leaderboard.compare("a", "b")
    assert [compared[f"{name}_a"][0] for name in MEASURES] == expected("question_id <> 'q2'")


def test_a_joined_row_has_the_usage_of_all_its_runs(db):
    first = run("a", [1] * 1200, method="5-shot", dataset="x", usage={"cost": 1})
    store(db, first, run("a", [0] * 400, method="25-shot", dataset="y", usage={"cost": 5}))
    assert list(leaderboard.rank().cost) == [2]


def test_usage_follows_a_replaced_run_and_survives_an_export(db, tmp_path):
    store(db, run("a", [1], usage={"seconds": 1}), [ModelDetails("a", input_price=1, output_price=2)])
    store(db, run("a", [0], usage=USED), replace=True)
    before = leaderboard.rank()[MEASURES]
    assert before.seconds.isna().all()
    leaderboard.export(tmp_path / "all.parquet")
    leaderboard.remove(model="a")
    assert db.rows("SELECT run_id FROM usage_tallies UNION SELECT run_id FROM prices") == []
    leaderboard.import_results(tmp_path / "all.parquet", db=tmp_path / "other.duckdb")
    assert leaderboard.rank(db=tmp_path / "other.duckdb")[MEASURES].equals(before)
    assert before.cost[0] == 0.0012


def test_a_table_of_prices_and_one_of_details_do_not_erase_each_other(db, tmp_path):
    tables = [
        "model,organisation\na,Acme",
        "model,input_price,output_price\na,$2.50,10",
        "model,organisation\na,Zeta",
    ]
    for table, organisation in zip(tables, ["Acme", "Acme", "Zeta"], strict=True):
        (tmp_path / "models.csv").write_text(table)
        leaderboard.import_results(tmp_path / "models.csv")
        assert db.rows("SELECT organisation FROM models") == [(organisation,)]
    assert db.rows("SELECT input_price, output_price FROM models") == [(2.5, 10)]


@pytest.mark.parametrize(
    ("prices", "cause"),
    [("2.5,", "no output_price"), ("-1,2", "is negative"), ("2.5e-6,1e-5", "price of one token")],
)
def test_a_doubtful_price_is_refused(cli, tmp_path, prices, cause):
    (tmp_path / "models.csv").write_text(f"model,input_price,output_price\na,{prices}\n")
    assert cause in cli("import", tmp_path / "models.csv").err


def test_a_table_gives_its_usage_in_columns(tmp_path):
    columns = "model,question,correct,prompt_tokens,completion_tokens,cached_tokens,latency_ms,cost_usd"
    (tmp_path / "a.csv").write_text(f"{columns}\ngpt-4o,Why?,1,1000,100,600,1500,\nb,Why?,0,,,,,$0.02\n")
    leaderboard.import_results(tmp_path / "a.csv")
    assert costs() == {"b": (0.02, False), "gpt-4o": (0.00275, True)}
    assert leaderboard.rank().seconds[0] == 1.5


@pytest.mark.parametrize("format", [1, 2])
def test_a_released_database_is_priced_as_of_its_own_day(db, format):
    released = Path(__file__).parents[1] / f"fixtures/released/format-{format}.duckdb.gz"
    db.path.write_bytes(gzip.decompress(released.read_bytes()))
    with duckdb.connect(db.path) as connection:
        connection.execute(
            """UPDATE responses SET usage = '{"input_tokens": 1000, "output_tokens": 100, "seconds": 2}'"""
        )
        connection.execute(
            "UPDATE runs SET model = 'o3', label = run_id::VARCHAR, settings = '{}', imported = '2025-05-01T09:00:00Z'"
        )
        [(benchmark,)] = connection.execute("SELECT min(benchmark) FROM runs").fetchall()
    for found in (leaderboard.rank(benchmark=benchmark), leaderboard.sql("FROM results")):
        assert found[MEASURES].astype(float).round(6).drop_duplicates().to_numpy().tolist() == [
            [1000, 100, 2, 0.014]
        ]


def test_compare_says_what_a_lead_costs(db, cli):
    store(
        db,
        run("a", [1, 1], usage={"cost": 0.07}),
        run("b", [1, 0], usage={"cost": 0.01, "seconds": 2}),
        run("c", [0, 0]),
    )
    assert "a leads b by 50.0 points" in (said := cli("compare", "b", "a").out)
    assert "at 7 times the cost." in said
    assert "A response of A takes $0.0100 and 2.00 s." in said
    assert "the cost" not in (said := cli("compare", "a", "c").out)
    assert "B has no recorded usage." in said


def test_medagents_bench_gives_its_published_costs(unpacked):
    [folder] = unpacked("medagents-benchmark.tar.xz").glob("**/output/medqa")
    for path in folder.glob("gpt-4o-medqa-*"):
        leaderboard.import_results(path)
    board = leaderboard.rank().set_index("method")
    assert [f"{board.cost[name]:.3g}" for name in ("cot", "cot_sc-5", "mdagents")] == [
        "0.00556",
        "0.0303",
        "0.11",
    ]
    assert (round(board.seconds["cot"], 2), round(board.output_tokens["cot"])) == (6.16, 478)
