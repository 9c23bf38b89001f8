"""`compare NEW OLD --fail-on regression`, and what every comparison says of coverage."""

import errno
import json
import os
import re
import subprocess
import sys
from itertools import chain
from unittest.mock import Mock

import pytest
from made import rated, run, store
from markdown_it import MarkdownIt

import leaderboard
from leaderboard.paths import APP_DIR
from leaderboard.records import Claim, Definition, Exclusion, Verdict

GATE = ("compare", "new", "old", "--fail-on", "regression")
OLD = [1] * 160 + [0] * 40


def worse(losses, wins=0):
    return [0] * losses + OLD[losses:160] + [1] * wins + OLD[160 + wins :]


def failed(calls):
    return [None] * calls + OLD[calls:]


def gated(**keywords):
    return leaderboard.compare("new", "old", fail_on="regression", **keywords).iloc[0]


def test_a_seven_point_regression_fails(shared, cli):
    shared(store, run("old", OLD), run("new", worse(16, 2)))
    outcome = cli(*GATE)
    assert outcome.status == 1
    assert outcome.out.startswith(
        "Failed: new is worse than old.\n- Overall, the score is worse by 7.0 points"
    )
    assert cli("compare", "new", "old").status == cli("compare", "new", "old", "--markdown").status == 0
    assert cli("compare", "old", "new", *GATE[3:]).out.startswith("Passed: old is better than new overall.")
    as_json = cli(*GATE, "--json")
    [row] = json.loads(as_json.out)
    assert (as_json.status, row["regression"], row["lost_coverage"], row["detectable"]) == (
        1,
        True,
        False,
        None,
    )


@pytest.mark.parametrize(
    ("new", "opening"),
    [
        (OLD, "Passed: new scores the same as old on every shared question."),
        (worse(2, 3), "Passed: new scores no worse than old."),
        (worse(4, 1), "Passed: new scores 1.5 points worse than old, but is not shown to be truly worse."),
        (failed(6), "Passed: new has 6 failed calls. It scores the same as old"),
    ],
)
def test_a_pass_says_so_first(shared, cli, new, opening):
    shared(store, run("old", OLD), run("new", new))
    assert cli(*GATE).out.startswith(opening)
    found = gated(markdown=True)
    assert found.markdown.startswith("### Passed: ")
    assert found[["passed", "regression", "verdict", "reasons"]].tolist() == [True, False, "inconclusive", ""]


def test_a_large_drop_on_few_questions_is_unproven(db, cli):
    store(db, run("old", [1] * 20), run("new", [0] * 5 + [1] * 15))
    lenient, strict = cli(*GATE), cli(*GATE[:4], "unproven", "--margin", 5)
    assert lenient.status == 0 and "use `--fail-on unproven`" in lenient.out
    assert strict.status == 1
    assert strict.out.startswith("Failed: new may be worse than old by more than the margin of 5 points.")
    found = leaderboard.compare("new", "old", fail_on="unproven").iloc[0]
    assert found[["passed", "regression", "verdict"]].tolist() == [False, False, "inconclusive"]
    assert "With no `--margin`" in found.reasons


@pytest.mark.parametrize(("new", "margin", "status"), [(OLD, 2, 0), (OLD, 1, 1), (failed(80), 50, 1)])
def test_proof_needs_enough_questions_and_full_coverage(shared, cli, new, margin, status):
    shared(store, run("old", OLD), run("new", new))
    assert cli(*GATE[:4], "unproven", "--margin", margin).status == status


def test_failed_calls_come_first_and_are_listed(db, cli):
    new = run("new", [None] * 30 + OLD[30:])
    new[0].usage = {"error": "HTTP 429 for sk-proj-" + "a1B2" * 10}
    store(db, run("old", OLD), new)
    said = cli(*GATE, "--unscored", "wrong").out
    assert said.startswith("Failed: new has 30 failed calls. It has lost coverage against old, and is worse")
    assert "Calls failed on 30 questions. Here are the first 10." in said
    assert re.search(r"main +q0 +What is item 0 of main\? +HTTP 429 for \[key withheld\]", said)
    summary = gated(markdown=True).markdown
    assert "| `main` / `q24` | `What is item 24 of main?` |" in summary and "429" not in summary


@pytest.mark.parametrize(
    "error", [MemoryError(), KeyError("x"), EOFError(), BrokenPipeError(errno.EPIPE, "")]
)
def test_no_error_looks_like_a_regression(shared, cli, monkeypatch, error):
    shared(store, run("old", OLD), run("new", OLD))
    for stream in ("stdout", "stderr"):  # Typer replaces them when a pipe closes
        monkeypatch.setattr(sys, stream, getattr(sys, stream))
    monkeypatch.setattr("leaderboard.actions.compare.gate", Mock(side_effect=error))
    assert cli(*GATE).status == 2


def test_the_drop_must_be_significantly_beyond_the_margin(shared):
    shared(store, run("old", OLD), run("new", worse(16, 2)))
    verdicts = [gated(margin=margin).verdict for margin in (1, 6, 8, 15)]
    assert verdicts == ["regression", "inconclusive", "inconclusive", "no regression"]


@pytest.mark.parametrize(("scale", "new", "old"), [("1:10", 6, 8), ("10:1", 8, 6)])
def test_a_margin_is_on_the_scores_own_scale(db, cli, scale, new, old):
    store(db, rated("old", [old] * 60, scale), rated("new", [new] * 60, scale))
    said = cli(*GATE, "--margin", 1).out
    assert "by more than the margin of 1 point." in said and "worse by 2.00 points" in said
    assert gated(margin=2.5).verdict == "no regression"
    assert "less than 9" in cli(*GATE, "--margin", 10).err


def test_one_dataset_of_57_fails_though_the_overall_score_rose(db, cli):
    names = [f"d{number}" for number in range(57)]
    store(
        db,
        [Definition("bench", "group", "all", name) for name in names],
        *(run("old", [1] * 15 + [0], dataset=name) for name in names),
        *(run("new", [int(name != "d7")] * 16, dataset=name) for name in names),
    )
    found = gated(markdown=True)
    assert found.difference > 0
    assert found.reasons == "On d7, the score is worse by 93.8 points (p < 0.001 on 16 questions)."
    assert "| `d7` / `q0` | `What is item 0 of d7?` | `right` | ✗ `wrong` | ✓ `right` |" in found.markdown
    assert "| ❌ `d7` | 0.0 | 93.8 |" in found.markdown and "the worst 25 of 57 datasets" in found.markdown


def test_datasets_are_corrected_for_their_number(db):
    others = [run(model, [1, 0] * 5, dataset=f"d{n}") for model in ("new", "old") for n in range(9)]
    store(
        db,
        run("old", [1] * 7 + [0] * 3),
        run("new", [0] * 10),
        *others,
        run("old", [0] * 4, dataset="up"),
        run("new", [1] * 4, dataset="up"),
    )
    assert not gated().regression
    assert gated(dataset="main").regression


@pytest.mark.parametrize("flags", [(), ("--margin", 50), ("--unscored", "wrong", "--margin", 50)])
def test_failed_calls_fail_whatever_the_margin(shared, cli, flags):
    shared(store, run("old", OLD), run("new", failed(80)))
    outcome = cli(*GATE, *flags)
    assert outcome.status == 1 and outcome.out.startswith(
        "Failed: new has 80 failed calls. It has lost coverage against old."
    )
    assert "fell by 40.0 points" in outcome.out


COVERAGES = [
    (failed(6), OLD, False),
    (failed(7), OLD, True),
    (failed(80), failed(80)[::-1], False),
    (OLD, failed(80), False),
    (failed(8) + OLD * 4, OLD * 5, False),
    ([(1, 1, 1, None, None)] * 30, [(1,) * 5] * 30, True),
    ([1] * 30, [(1,) * 5] * 30, False),
    ([None] * 200, OLD, True),
    (OLD[:198], OLD, False),
    (OLD[:190], OLD, True),
    ([1] * 8, [1] * 10, True),
    (OLD, OLD[:100], False),
]


def store_coverages(db):
    store(db, *(run(f"new{n}", new) + run(f"old{n}", old) for n, (new, old, _) in enumerate(COVERAGES)))


@pytest.mark.parametrize(("n", "fails"), list(enumerate(fails for *_, fails in COVERAGES)))
def test_what_counts_as_lost_coverage(shared, n, fails):
    shared(store_coverages)
    found = leaderboard.compare(f"new{n}", f"old{n}", fail_on="regression", markdown=True)
    assert found.lost_coverage[0] == fails


def test_unjudged_responses_are_lost_coverage(db, cli):
    new = run("new", OLD)
    for response in new[:30]:
        response.verdicts = [Verdict("source", None, "unjudged")]
    store(db, run("old", OLD), new)
    assert gated()[["lost_coverage", "unscored_a", "failed_a", "unscored_b"]].tolist() == [True, 30, 0, 0]
    assert "new has 30 unjudged responses" in cli("compare", "new", "old").out


@pytest.mark.parametrize(
    ("marks", "reason"), [([], "lacks 4 of the 4 questions"), ([None] * 4, "fell by 100.0")]
)
def test_a_small_dataset_that_is_lost_whole_fails(db, marks, reason):
    store(
        db, run("old", OLD), run("new", OLD), run("old", [1] * 4, dataset="x"), run("new", marks, dataset="x")
    )
    assert re.fullmatch(f"On x, [^;]*{reason}.*", gated().reasons)
    assert not gated(dataset="main").regression
    store(db, [Exclusion("bench", "x", "it is odd")])
    assert not gated().regression


def test_twins_in_the_other_format_are_not_missing(db):
    new, old = run("new", failed(9), "open", dataset="free"), run("old", OLD, "mcq", dataset="choices")
    for ours, theirs in zip(new, old, strict=True):
        ours.question = theirs.question
    store(db, new, old)
    found = gated()
    assert found[["pairs", "missing_a", "missing_b", "unscored_a"]].tolist() == [191, 0, 0, 9]
    assert found.reasons.startswith("Overall, the share of responses that are scored fell by 4.5")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("nwe", "old"), "no run is named"),
        (("old", "old:open"), "the same run"),
        (("apart", "old"), "no scored question in common"),
        (("new", "broken"), "no scored question in common"),
        (("new", "old", "--dataset", "other"), "no scored question in common"),
        (("new", "old", "--margin", "-1"), "--margin -1"),
        (("new", "old", "--margin", "nan"), "--margin nan"),
    ],
)
def test_a_gate_that_cannot_judge_is_an_error(shared, cli, arguments, cause):
    shared(
        store,
        run("old", [1] * 9),
        run("new", [1] * 9),
        run("broken", [None] * 9),
        run("apart", [1], dataset="other"),
    )
    outcome = cli("compare", *arguments, *GATE[3:])
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err


def test_python_refuses_an_unknown_condition():
    with pytest.raises(leaderboard.LeaderboardError, match="choose regression or unproven"):
        leaderboard.compare("new", "old", fail_on="regresion")


def test_an_inconclusive_result_says_what_it_could_detect(db, cli):
    store(db, run("old", OLD), run("new", worse(22, 18)))
    found = gated()
    assert found.detectable == pytest.approx(2.8 * found.se, rel=0.15)
    assert found.questions_needed == pytest.approx(200 * (2.8 * found.se / 2) ** 2, rel=0.05)
    for arguments in (GATE, GATE[:3], (*GATE, "--markdown")):
        outcome = cli(*arguments)
        assert outcome.status == 0 and "questions to detect the 2.0 points seen here" in outcome.out


def test_runs_that_agree_on_everything_claim_no_certainty(shared, cli):
    shared(store, run("old", OLD), run("new", OLD))
    assert (
        100 * 7.9 / 200 < gated().detectable < 6
    )  # six losses are needed, and a mean of 7.9 gives them 4 times in 5
    assert "questions to detect 1.0 points" in cli(*GATE).out


@pytest.mark.parametrize("size", [1, 3, 5])
def test_a_handful_of_questions_can_detect_nothing(shared, cli, size):
    shared(store, *(run(f"old{n}", [1] * n) + run(f"new{n}", [0] * n) for n in (1, 3, 5)))
    pair = f"new{size}", f"old{size}"
    assert "no difference could be detected" in cli("compare", *pair, *GATE[3:]).out
    assert leaderboard.compare(*pair, fail_on="regression").questions_needed[0] == 6


def test_every_comparison_names_the_failed_calls(db, cli, page):
    claims = [
        Claim("bench", model, 80, format="open", method="zero-shot", source="Paper")
        for model in ("new", "old")
    ]
    others = run("new", OLD, method="cot"), run("new", OLD, "mcq")
    store(db, run("old", OLD), run("new", [None] * 8 + OLD[8:190]), *others, claims)
    new, old = "new:open:zero-shot", "old:open:zero-shot"
    said = [
        cli(*GATE[:3], "--format", "open", "--method", "zero-shot").out,
        cli("claims", "new", "old").out,
        page("compare", a=new, b=old).text,
        page("questions", of=new, against=old).text,
    ]
    for text in said:
        assert "new has 8 failed calls" in text and "new lacks 10 questions that old has scored" in text
    [row] = cli("compare", old, new, "--json").json
    assert [row[key] for key in ("unscored_a", "unscored_b", "missing_a", "missing_b")] == [0, 8, 0, 10]
    assert "new has 8 failed calls" in page("leaderboard", format="open", method="zero-shot").text
    assert "zero-shot: 8 unscored, 10 missing" in str(page("compare").tables["methods"])
    assert "0 with the choices, and 8 without" in cli("gap").out
    assert "0 with the choices, and 8 without" in page("gap").text


TRICKY = [
    "a | b \\| c \\\\| d",
    "`x` and ``y`` and ```",
    "<img src=x onerror=alert(1)> </table> <!--",
    "@octocat #12 :tada: $x$ &amp;",
    "[link](https://example.invalid) ![image](https://example.invalid/a.png)",
    "one\n\n# two\r\n- three",
    "**bold** ends in \\",
]


def test_users_text_stays_text_in_markdown(db):
    name, runs = "@new|`<b>", []
    for model, mark in ((name, 0), ("old", 1)):
        responses = run(model, [mark] * len(TRICKY), dataset="[d](e)|")
        for response, text in zip(responses, TRICKY, strict=True):
            response.question, response.gold, response.response = text, [text], text
        runs += responses, run(model, [1], dataset="<i>")
    store(db, *runs)
    summary = leaderboard.compare(name, "old", markdown=True).markdown[0]
    tokens = MarkdownIt("commonmark").enable("table").parse(summary)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert not re.search(r"[@<\[`#$]", "".join(child.content for child in inline if child.type == "text"))
    spans = [child.content for child in inline if child.type == "code_inline"]
    assert name in spans
    assert [spans.count(" ".join(text.split())) for text in TRICKY] == [4] * len(TRICKY)


def test_the_summary_fits_a_comment(db):
    long = "😀" * 500
    runs = [
        run(model, [mark] * 14, dataset=f"{n}{long}", gold=[long], response=long)
        for model, mark in (("new", 0), ("old", 1))
        for n in range(30)
    ]
    for response in chain(*runs):
        response.question = response.question_id + long
    store(db, *runs)
    summary = gated(markdown=True).markdown
    assert 50_000 < len(summary.encode()) <= 60_000
    assert "420 questions got worse" in summary and "21 more checks" in summary


@pytest.mark.slow
def test_the_recipe_in_the_manual(tmp_path):
    [script] = re.findall(r"```sh\n(.*?)```", (APP_DIR / "docs" / "gate.md").read_text("utf-8"), re.S)
    for name, marks in (("baseline", OLD), ("candidate", worse(16, 2))):
        rows = [f"my-model,q{number},What is item {number}?,{mark}" for number, mark in enumerate(marks)]
        (tmp_path / f"{name}.csv").write_text("\n".join(["model,id,question,correct", *rows]))
    command = f'leaderboard() {{ "{sys.executable}" -m leaderboard "$@"; }}\n'
    variables = os.environ | {"PYTHONPATH": str(APP_DIR), "GITHUB_STEP_SUMMARY": "", "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        ["sh", "-c", command + script], cwd=tmp_path, env=variables, capture_output=True, check=False
    )
    assert done.returncode == 1, done.stderr
    assert "16 questions got worse, and 2 got better." in (tmp_path / "gate.md").read_text("utf-8")


def test_the_first_line_says_when_only_a_dataset_got_worse(db, cli):
    other = run("old", worse(40), dataset="other"), run("new", OLD, dataset="other")
    store(db, run("old", OLD), run("new", worse(40)), *other)
    assert cli(*GATE).out.startswith("Failed: new is worse than old on 1 dataset.")


def test_the_summary_has_no_key_and_no_local_folder(db):
    key, new = "sk-proj-" + "a1B2" * 10, "/home/wendy/runs/tuned"
    store(db, run("old", [1] * 9), run(new, [0] * 9, response=f"Use {key}"))
    summary = leaderboard.compare(new, "old", markdown=True).markdown[0]
    assert "…/tuned" in summary and "Use [key withheld]" in summary and "wendy" not in summary
