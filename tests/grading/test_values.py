"""Numbers, formulas and code values: the final answer is found, then compared whole."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.grading.rules.matching import match_answer
from leaderboard.grading.rules.values import algebra

SUM = "Pencils cost $2 each and Mia buys 9. Find the value."
CODE = "def f(x): ...\nassert f(3) == ??"
# A question, its gold answer, right replies and wrong replies.
CASES = [
    (
        SUM,
        r"\frac{\sqrt{3}}{2}",
        [
            r"\boxed{\dfrac{\sqrt3}{2}}",
            '{"answer": "sqrt(3)/2"}',
            '{"answer": "√3/2"}',
            r'{"answer": "\frac{\sqrt{3}}{2}"}',
            r'{"answer": "\\frac{\\sqrt{3}}{2}"}',
            r"So the height is $\frac{1}{2}\sqrt{3}$ cm.",
            r"The answer is \(\frac{3}{2\sqrt{3}}\).",
        ],
        [
            r"\boxed{\sqrt{3}}",
            r"\boxed{0.87}",
            r"\boxed{-\frac{\sqrt3}{2}}",
            r"We have $\frac{\sqrt{3}}{2}$ for the height, so the area is $\frac{\sqrt3}{4}$.",
        ],
    ),
    (
        SUM,
        r"\left( 3, \frac{\pi}{2} \right)",
        [r"\boxed{(3, \pi/2)}", '{"answer": "(3, π/2)"}', r"Thus the point is $(3,\frac{\pi}{2})$."],
        [r"\boxed{(\frac{\pi}{2}, 3)}", r"\boxed{3}"],
    ),
    (
        SUM,
        r"(-\infty, 2) \cup (3, \infty)",
        [
            r"\boxed{(-\infty,2)\cup(3,+\infty)}",
            '{"answer": "(-∞, 2) U (3, ∞)"}',
            "The answer is (-inf, 2) ∪ (3, inf).",
            r"\boxed{x \in (-\infty, 2) \cup (3, \infty)}",
        ],
        [r"\boxed{(-\infty,2]\cup(3,\infty)}", r"\boxed{(3,\infty)}"],
    ),
    (
        SUM,
        "1, -2",
        [
            r"\boxed{-2, 1}",
            r"\boxed{1} and \boxed{-2}",
            "So x = 1 or x = -2.",
            r"\boxed{\{1,-2\}}",
            "The answers are -2 and 1.",
            r"\boxed{x=1, x=-2}",
        ],
        [r"\boxed{1}", r"\boxed{1,2}", r"\boxed{1,-2,3}"],
    ),
    (SUM, r"1 \pm \sqrt{19}", [r"\boxed{1+\sqrt{19}, 1-\sqrt{19}}", "1 ± √19"], [r"\boxed{1+\sqrt{19}}"]),
    (SUM, "y = 2x + 3", [r"\boxed{y=3+2x}", "The line is y = 2x + 3.", r"\boxed{2x+3}"], [r"\boxed{y=2x-3}"]),
    (
        SUM,
        "x^2+2x+1",
        ["(x+1)^2", "x**2 + 2*x + 1", "The result is x² + 2x + 1.", r"\boxed{f(x) = x^2+2x+1}"],
        ["x^2+2x", "X"],
    ),
    (
        SUM,
        r"\begin{pmatrix} 1 \\ -2 \end{pmatrix}",
        [r"\boxed{\begin{pmatrix}1\\-2\end{pmatrix}}", r"\boxed{\begin{bmatrix} 1 \\ -2 \end{bmatrix}}"],
        [r"\boxed{\begin{pmatrix}-2\\1\end{pmatrix}}"],
    ),
    (SUM, r"90^\circ", [r"\boxed{90}", "It is 90 degrees.", r"\boxed{90^{\circ}}"], [r"\boxed{900}"]),
    (
        SUM,
        r"\text{Evelyn}",
        [r"\boxed{\text{Evelyn}}", "The answer is Evelyn."],
        [r"Evelyn is slow. \boxed{\text{Carla}}"],
    ),
    (SUM, r"\text{(C)}", [r"\boxed{C}", r"\boxed{\text{(C)}}"], [r"\boxed{B}"]),
    (SUM, "6 - 5i", [r"\boxed{-5i+6}"], [r"\boxed{6+5i}", r"\boxed{6}"]),
    (SUM, r"52_8", [r"\boxed{52_{8}}", "52"], ["42", r"\boxed{52_9}"]),
    (SUM, r"\$18.90", ["$18.9", r"\boxed{18.90}"], ["$18"]),
    (SUM, r"10,\!080", ["10080"], ["10"]),
    (SUM, r"864 \mbox{ inches}^2", ["864", r"\boxed{864 \text{ square inches}}"], ["2"]),
    (SUM, r"1\frac{4}{5}", ["9/5", "1.8", "1 4/5"], ["4/5"]),
    (SUM, r"\frac{1}{3}", ["0.333333", "one third", "1/3 ≈ 0.33"], ["0.3", "3", "1"]),
    (
        SUM,
        "x \\le 3",
        ["\\boxed{x ≤ 3}", r"\boxed{(-\infty, 3]}", r"\boxed{3 \ge x}"],
        [r"\boxed{x<3}", r"\boxed{3}"],
    ),
    (
        SUM,
        "(1,2)",
        [r"\boxed{\left(1, 2\right)}", r"\boxed{(x,y)=(1,2)}"],
        [r"\boxed{(2,1)}", r"\boxed{[1,2)}"],
    ),
    ("Simplify $i^5$.", "i", [r"\boxed{i}", "The answer is $i$."], [r"\boxed{-i}"]),
    ("Double $m$.", "2m", [r"\boxed{m + m}"], [r"\boxed{2}"]),
    (SUM, "3", [r"\boxed{\textbf{(C)}\ 3}"], [r"\boxed{\textbf{(C)}\ 4}"]),
    (SUM, "p - q", [r"\boxed{-q+p}"], [r"\boxed{q-p}"]),
    (SUM, r"\frac{1}{2^{30}}", [r"\boxed{2^{-30}}"], [r"\boxed{2^{-31}}", r"\boxed{0.0000001}"]),
    (SUM, "2ab", [r"\boxed{2ba}"], [r"\boxed{2}"]),
    (SUM, r"\cot x", [r"\boxed{\frac{\cos x}{\sin x}}", "cot(x)"], [r"\boxed{\tan x}"]),
    (
        SUM,
        "18",
        [
            "Each costs $2. She buys 9. So she pays $18 for the 9 pencils.",
            "She pays 9 x $2 = $<<9*2=18>>18\n#### 18",
            "9 * 2 = 18\nA: 18",
            "**Answer:** $18.00",
            "She pays **$18** in total, for 9 pencils at $2 each.",
            "18\n\nShe buys 9 at 2 each, and keeps 4.",
            "The answer is 18 (9 × 2).",
            "The answer is eighteen dollars.",
            "The answer is 18!",
            "Final Answer: The final answer is $18$. I hope it is correct.",
            "The answer is:\n\\[\n18\n\\]",
            "<answer>18</answer>",
            "Answer: 9 multiplied by 2 equals 18.",
            "First, 9 * 2 = 18. "
            + "".join(f"Pencil {n} is paid for. " for n in range(40))
            + "\nThus it is\n\n18",
            "{'answer': 18}",
            '{"answer": 18, "reasoning": "the answer is 20 if taxed"}',
            '{"reasoning": "a "quote" here", "answer": "18 dollars"',
            "The answer is 20. Wait, that is wrong. The answer is 18.",
            "Mia pays $18. She gets 9 pencils, since each is $2.",
            "9 * 2 = 18\n\nMia pays 18 dollars. Let me know if you have 1 more question!",
            "Answer: 18 dollars for 9 pencils",
            "### Final Answer\n\n**18**",
            "The total cost is:\n\n$$9 \\times 2 = 18$$",
            r"\boxed{18 \text{ dollars}}",
            "Step 1: 9*2 = 18.\nStep 2: The total is 18",
            "Mia pays $18. This is because 2 dollars each for 5 and 4 pencils add up.",
        ],
        [
            "She has 18 at first. She spends 3. That leaves 15.",
            "The answer is 18 or 20.",
            r"\boxed{18} or \boxed{20}",
            "The answer is not 18.",
            "The answer is 180.",
            "The answer is -18.",
            "The answer is 18/5.",
            "The answer is 18 million.",
            "9*2 = 18, and with tax 18 + 2 = 20.",
            '{"reasoning": "9*2 = 18 and then we',
            r"The answer is \boxed{18x}",
            "The answer is 18 squared.",
            "The answer is 1.8e2",
            r"\boxed{x > 18}",
            "The answer is 18:5",
            "I first get 18. However, the answer is undefined.",
            '{"answer": ""}',
        ],
    ),
    (
        SUM,
        "5 km",
        ["5000 m", "5", "It is 5 kilometres.", "It is 5,000 metres long."],
        ["5 m", "5 kg", "It is 5 miles."],
    ),
    (
        SUM,
        "6.02e23",
        [r"6.02 \times 10^{23}", "6.02×10²³ molecules", "It is 6.02 x 10^23."],
        ["6.02", r"6.02 \times 10^{22}"],
    ),
    (SUM, "025", [r"\boxed{25}", r"\boxed{025}"], [r"\boxed{250}"]),
    (SUM, "1000000", ["10^6", r"\boxed{10^{6}}", "1 million", "10,00,000", "१०,००,०००"], ["1,000"]),
    (SUM, "-1", ["−1", "negative one", "The answer is minus 1."], ["-1/1003", "1"]),
    (SUM, "3:4", ["The ratio is 3:4."], ["4:3"]),
    (
        CODE,
        "[1, 3, 3]",
        [
            "[1,3,3]",
            "The output is `[1, 3, 3]`.",
            "```python\nassert f(3) == [1, 3, 3]\n```",
            '{"answer": [1, 3, 3]}',
            "[ANSWER]\nassert f(3) == [1, 3, 3]\n[/ANSWER]",
            "We start with [1]. Then it grows.\n\nSo it returns [1, 3, 3].",
        ],
        [
            "[1,3,3,3,3]",
            "[3,1,3]",
            "(1,3,3)",
            "It starts as [1, 3, 3]. Then 3 is removed, so it returns [1, 3].",
        ],
    ),
    (
        CODE,
        "'Hello, w'",
        [
            "'Hello, w'",
            '"Hello, w"',
            "Hello, w",
            "The answer is 'Hello, w'.",
            'The function returns "Hello, w".',
        ],
        ["'hello, w'", "'Hello w'", "'Hello, w '", '{"answer": "Hello, w."}', '{"answer": "Hello, w "}'],
    ),
    (CODE, "''", ['{"answer": ""}', '{"answer": "\'\'"}'], ['{"answer": "\' \'"}']),
    (CODE, "{'a': [1]}", ['{"answer": {"a": [1]}}', "{'a':[1]}", '{"answer": "{"a": [1]}"}'], ["{'A': [1]}"]),
    (CODE, "True", ["True", '{"answer": true}'], ['{"reasoning": "True at first", "answer": "False"}']),
    (
        CODE,
        "7",
        ['{"answer": "7"}', "assert f(3) == 7"],
        ['{"answer": "[7]"}', '{"answer": "\'7\'"}', '{"answer": "(7, 1)"}'],
    ),
    (
        "Complexity?",
        "O(n log n)",
        ["It runs in O(n log n) time.", r"$O(n \log n)$"],
        ["O(n)", "O(n^2 log n)"],
    ),
]


@pytest.mark.parametrize(("question", "gold", "right", "wrong"), CASES, ids=[case[1] for case in CASES])
def test_right_and_wrong_replies(question, gold, right, wrong):
    for reply in right + wrong:
        reading = match_answer(reply, [gold], question)
        assert reading.correct == (reply in right), (reply, reading.reason)


@pytest.mark.parametrize(
    ("gold", "reply", "correct"),
    [
        ("18", "The answer is at least 18.", True),
        ("3.14", "3.14159", True),
        (r"\frac{1}{3}", "0.33", False),
        (r"\sqrt{2}", r"\boxed{1.41}", False),
        ("9 seasons", "9 episodes", False),
        ("1.5", "Das Ergebnis ist 1,500.", False),
    ],
)
def test_a_matter_of_judgement_is_unsure(gold, reply, correct):
    reading = match_answer(reply, [gold], SUM)
    assert (reading.correct, bool(reading.doubt)) == (correct, True)


@pytest.mark.parametrize(
    "reply",
    [
        "We need 9 * 2. " + "That gives 18, but let us try once more, as it may be 19. " * 30,
        '{"reasoning": "Nine pencils cost 18 dollars.',
        '{"reasoning": "It is 18.", "answer": "18',
        '{"reasoning": "It is 18.", "answer": ""}',
    ],
)
def test_a_reply_that_loops_or_stops_has_no_answer(reply):
    assert match_answer(reply, ["18"], SUM).extracted is None


def test_a_gold_answer_may_be_a_worked_solution():
    assert match_answer("0.5", [r"Halve 1 to get $\boxed{\frac12}$."], SUM).correct


def test_the_span_of_a_long_reply_points_into_it():
    reply = (
        "Let us see whether 3 + 4 = 7 holds.\n" * 2000 + "The answer is 18.\n" + "Thanks for asking.\n" * 300
    )
    reading = match_answer(reply, ["18"], SUM)
    assert reading.correct
    assert reply[slice(*reading.span)] == "18"


@pytest.mark.slow  # it waits for a process to be killed
def test_an_endless_formula_is_given_up_and_the_next_is_compared_from_any_thread(monkeypatch):
    monkeypatch.setattr(algebra, "_SECONDS", 2)
    monkeypatch.setattr(algebra, "_WORKER", algebra._Worker())
    replies = [r"\boxed{9^{9^{9^{9}}} + x}", r"\boxed{7x - 6x + 11}", r"\boxed{2x + 12}"]
    with ThreadPoolExecutor(3) as threads:
        endless, right, wrong = threads.map(lambda reply: match_answer(reply, ["x + 11"]), replies)
    assert (endless.correct, bool(endless.doubt)) == (False, True)
    assert (right.correct, right.doubt, wrong.correct, wrong.doubt) == (True, "", False, "")


def test_plain_numbers_need_no_algebra():
    program = (
        "import sys; from leaderboard.grading.rules.matching import match_answer;"
        "from leaderboard.grading.rules.values import algebra;"
        "assert match_answer('It is 3/4.', ['0.75']).correct;"
        "assert algebra._WORKER._process is None and not {'sympy', 'pint'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
