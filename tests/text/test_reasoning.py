"""Reasoning blocks are known by their shape."""

import pytest

from leaderboard.text.reasoning import without_reasoning


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("<think>a</think>B", "B"),
        ("opened by the prompt</think>B", "B"),
        ("B<acme:thinking>never closed", "B"),
        ("[THINK]a[/THINK]B", "B"),
        ("<|START_THINKING|>a<|END_THINKING|>B", "B"),
        ("<musing>it could well be A</musing>\n<plan>or rather it is C</plan> B", "B"),
        ("<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>B", "B"),
        ("analysisWe think A.assistantfinalB", "B"),
        ("analysisWe think A, and then", ""),
        ("Thinking...\na\n...done thinking.\nB", "B"),
    ],
)
def test_reasoning_is_blanked(reply, shown):
    text = without_reasoning(reply)
    assert (text.strip(), len(text)) == (shown, len(reply))


@pytest.mark.parametrize(
    "reply",
    [
        "analysis of variance",
        "<city>Oslo</city> is the capital.",
        "<p>The capital of Norway is Oslo.</p><p>It is a port.</p>",
        "<verse>All of the reply is in here</verse>",
        "<answer>It is the city of Oslo</answer> Thanks.",
        "If a < b and b > c, use List<int>.",
    ],
)
def test_other_text_stays(reply):
    assert without_reasoning(reply) == reply
