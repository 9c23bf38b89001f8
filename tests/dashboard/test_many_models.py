"""The pages with more models, longer names and longer replies than fit on a screen."""

import pandas as pd
import plotly.graph_objects as go
from made import run, store

from leaderboard.present.charts import PALETTE
from leaderboard.present.runs import palette_for
from leaderboard.records import ModelDetails, Verdict

CHECKPOINT = "team/llama-3.1-8b-instruct-sft-cosine-warmup-packed-bf16/checkpoint-{}"


def test_forty_checkpoints_are_ranked_on_one_page_and_saved_as_one_chart(db, page):
    store(db, *(run(CHECKPOINT.format(step), [1, step % 2]) for step in range(40)))
    screen = page("leaderboard")
    names = {row[1].strip() for row in screen.tables["board"][1:]}
    assert len(names) == 40
    assert max(map(len, names)) <= 48
    [chart] = screen.charts
    assert set(go.Figure(*chart.draw()).layout.yaxis.ticktext) == names


def test_a_colour_belongs_to_one_organisation(db, page):
    organisations = pd.Series({"a": None, "b": "Acme", "c": "Zeta", "d": "Acme"})
    assert palette_for(organisations) == {"a": PALETTE[0], "b": PALETTE[1], "c": PALETTE[2], "d": PALETTE[1]}
    store(db, *(run(model, [1]) for model in "abcd"), [ModelDetails("b", "Acme"), ModelDetails("c", "Zeta")])
    assert "AcmeZeta" in page("leaderboard").text


def test_a_mistyped_model_gets_a_suggestion(db, page, cli):
    store(db, run("gpt4_1106", [1, 0]), run("mistral-v2", [1, 1]))
    assert len(page("leaderboard", models="gpt-4").tables["board"]) == 2
    assert "mistral-v2" in page("leaderboard", models="mistrel").follow("mistral-v2").text
    assert "Did you mean mistral-v2?" in page("leaderboard", models="mistrel").text
    assert "gpt4_1106 scores 50.0" in page("model", model="gpt-4").follow("gpt4_1106").text
    for command in (
        ["rank", "--model", "gpt-4"],
        ["compare", "gpt-4", "mistral-v2"],
        ["rename", "gpt-4", "x"],
    ):
        assert "did you mean 'gpt4_1106'?" in cli(*command).err


def test_lists_show_the_answer_that_was_read(db, page):
    def replying(model, right, **verdict):
        return run(
            model,
            [right],
            response="Let me think. It is Lyon.",
            verdicts=[Verdict("source", right, **verdict)],
        )

    store(db, replying("a", True, extracted="Paris"), replying("b", False, span=(20, 24)))
    [row] = page("compare").tables["only_a"][1:]
    assert row[1:] == ["✓ Correct Paris", "✗ Wrong Lyon"]
    assert "Let me think" not in page("questions", of="a:open:zero-shot").text


def test_a_long_reply_opens_at_its_deciding_words(db, page):
    reply = "".join(f"Step {number}.\n" for number in range(4000)) + "So it is right."
    verdict = Verdict("source", True, span=(len(reply) - 6, len(reply) - 1))
    store(db, run("a", [1], response=reply, verdicts=[verdict]))
    screen = page("questions", question="q0")
    assert '</details><div class="literal">Step 3995.' in screen.html
    assert "So it is <mark>right</mark>." in screen.html
    assert reply in screen.follow("Show all").text
