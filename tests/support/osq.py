"""Made-up questions in the shape of the Open-LLM-Leaderboard's, and a model and a judge for them."""

import re


def questions(dataset, number, text="What keeps pond {} warm?", passage="-"):
    options = [
        {"label": "A", "text": "a blanket of ice lies on it"},
        {"label": "B", "text": "the wind stirs it"},
    ]
    row = {"options": options, "answerKey": "A", "dataset": dataset, "passage": passage}
    return [row | {"question": text.format(n)} for n in range(number)]


def answer(call):
    """The model picks rightly, and words its open answers so that the rules are unsure. The judge `j` accepts half."""
    if call.body["model"] == "m":
        return "A" if "Options:" in call.prompt else "Its frozen top"
    if not (pond := re.search(r"[Pp]ond (\d+)", call.prompt)):
        return "OK"
    return "GRADE: Incorrect" if int(pond[1]) % 2 else "GRADE: Correct"
