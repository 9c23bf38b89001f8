import json

import pytest
from asking import CAPITALS, asked, capital_questions, country_in, geographer, keep_out_of_store, write_lines
from scripted_server import ScriptedServer, completion, failure

import leaderboard
from leaderboard.errors import LeaderboardError
from leaderboard.models.examples import ExamplePool
from leaderboard.models.methods import winner
from leaderboard.records import Question, Response
from leaderboard.store import reads

PASSAGE = "The lighthouse keeper rowed to the mainland every second Friday to buy lamp oil and tinned fruit."


@pytest.fixture
def ask_and_store(tmp_path, db):
    """`ask_and_store(script, rows, **options)`: the calls that a run made, and its stored responses."""

    def run(*arguments, **options):
        calls = calls_of_run(tmp_path, *arguments, **options)
        return calls, list(reads.iter_responses(db, reads.runs(db).run_id.max()))

    return run


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """As `ask_and_store`, with the responses that would be stored, and no database."""

    def run(*arguments, **options):
        items = keep_out_of_store(monkeypatch)
        calls = calls_of_run(tmp_path, *arguments, **options)
        return calls, [item for item in items if isinstance(item, Response)]

    return run


def calls_of_run(folder, script, rows=None, **options):
    path = write_lines(folder / "capitals.jsonl", rows or capital_questions())
    with ScriptedServer(script) as server:
        leaderboard.run(path, model="m", base_url=server.url, **{"format": "mcq"} | options)
    return server.calls


@pytest.mark.parametrize(
    "method", ["zero-shot", "2-shot", "cot", "cot-3-turn", "expert", "self-critique", "cot@3"]
)
def test_the_gold_answer_steers_no_prompt_and_no_retry(ask, method):
    rows = capital_questions(CAPITALS if method == "2-shot" else ["Norway"])

    def about_norway(rows):
        calls, _ = ask(["A"], rows, method=method, format=None)
        return sorted(json.dumps(call.body) for call in calls if country_in(call) == "Norway")

    when_right = about_norway(rows)
    assert when_right
    assert about_norway([rows[0] | {"gold": "C"}, *rows[1:]]) == when_right


def test_three_turns_build_on_each_other_and_only_the_last_is_graded(ask):
    replies = {1: "The answer is B.", 3: "C is the most justifiable.", 5: "A"}
    calls, [response] = ask(
        lambda call: replies[len(call.messages)], capital_questions(["Norway"]), method="cot-3-turn"
    )
    assert "world geography" in calls[0].prompt
    assert [m["content"] for m in calls[2].messages if m["role"] == "assistant"] == [replies[1], replies[3]]
    assert [step["text"] for step in response.steps] == list(replies.values())
    assert (response.prompt, response.response) == (calls[2].messages, "A")
    assert response.verdicts[0].correct
    assert (response.usage["input_tokens"], response.usage["calls"]) == (30, 3)


def test_self_critique_can_spoil_a_right_answer(ask):
    calls, responses = ask(
        lambda call: geographer(call) if len(call.messages) == 1 else "D", method="self-critique"
    )
    assert len(calls) == 24
    assert sum(response.verdicts[0].correct for response in responses) == 2


def test_a_failed_turn_is_an_error_and_earlier_turns_are_not_paid_for_twice(tmp_path):
    path = write_lines(tmp_path / "two.jsonl", capital_questions(["Norway", "Peru"]))
    script = ["thoughts", "thoughts", failure(400), "more thoughts", "C", "more thoughts", "A"]
    with ScriptedServer(script) as server:
        options = {"format": "mcq", "method": "cot-3-turn", "concurrency": 1}
        runs = [leaderboard.run(path, model="m", base_url=server.url, **options) for _ in "12"]
    assert [(frame.failed[0], frame.correct[0]) for frame in runs] == [(1, 0), (0, 1)]
    assert [len(call.messages) for call in server.calls if country_in(call) == "Norway"] == [1, 3, 3, 5]


def test_separate_reasoning_is_kept_as_a_step(ask):
    _, [response] = ask([completion("A", reasoning_content="B? No.")], capital_questions(["Norway"]))
    assert (response.response, response.steps[0]["text"]) == ("A", "B? No.")


def test_examples_are_in_the_format_asked_and_never_the_question(ask):
    for format, answers in (("mcq", set("ABCD")), ("open", set(CAPITALS.values()))):
        _, responses = ask(geographer, method="5-shot", format=format)
        assert len(responses) == len(CAPITALS)
        for response in responses:
            prompt = response.prompt[0]["content"]
            assert len(response.examples) == 5
            assert prompt.count(response.question_id) == 1
            assert {example["answer"] for example in response.examples} <= answers
            assert all(f"{e['question']}\nAnswer: {e['answer']}" in prompt for e in response.examples)


@pytest.mark.parametrize(
    ("question_id", "text", "kin_id", "kin_text"),
    [
        ("1", "Who wrote Hamlet?", "2", "who wrote  HAMLET"),
        ("1", "Which planet is closest to the Sun?", "2", "Which planet lies closest to the Sun?"),
        ("1", "Who wrote Hamlet?", "2", "In the history of English drama, who wrote Hamlet, and when?"),
        ("1", f"{PASSAGE} How often did he cross that cold grey water alone in winter?",
         "2", f"{PASSAGE} Name two goods from her weekly shopping list, then explain why."),
        ("7a", "Find the speed of the cart.", "7b", "Hence work out its energy."),
        ("7", "Find the speed of the cart.", "7-part2", "Hence work out its energy."),
        ("1", "太阳系中最大的行星是哪一颗?", "2", "请问太阳系中最大的行星是什么?"),
    ],
)  # fmt: skip
def test_no_example_is_a_near_duplicate_or_another_part(question_id, text, kin_id, kin_text):
    question = Question("d", question_id, text, gold=["x"])
    pool = [
        question,
        Question("d", kin_id, kin_text, gold=["x"]),
        Question("d", "9", "Name a metal.", gold=["tin"]),
    ]
    assert ExamplePool(pool, pool, 1, 0).choose(question) == [{"question": "Name a metal.", "answer": "tin"}]
    with pytest.raises(LeaderboardError, match="only 1 example"):
        ExamplePool(pool, pool, 2, 0).choose(question)


def test_examples_come_from_the_dev_split_of_the_same_subject():
    subjects = ["anatomy", "law", "logic", "virology"]
    pool = [Question(f"{subject}_dev", "1", f"Define {subject}.", gold=[subject]) for subject in subjects]
    tested = [Question(subject, "1", "Why?") for subject in subjects]
    examples = ExamplePool(pool, tested, 1, 0)
    assert [examples.choose(question)[0]["answer"] for question in tested] == subjects


def test_a_shared_instruction_does_not_make_questions_kin():
    pool = [Question("d", str(n), f"{PASSAGE} What is {n} squared?", gold=[str(n * n)]) for n in range(12)]
    assert len(ExamplePool(pool, pool, 11, 0).choose(pool[0])) == 11


@pytest.mark.parametrize(
    ("chains", "threshold", "answer"),
    [
        ("BBBAC", 0.6, "B"),
        ("BBBAC", 0.61, "G"),
        ("BBBBB", 1, "B"),
        ("BBAAC", 0, "G"),
        ("B....", 0.5, "G"),
        (".....", 0, "G"),
    ],
)
def test_the_majority_needs_its_share_of_all_the_chains(chains, threshold, answer):
    votes = [None if vote == "." else vote for vote in chains + "G"]
    assert votes[winner(votes, threshold)] == answer


def chains_saying(sampled, greedy):
    return lambda call: (
        f"So the answer is {sampled[call.body['seed'] - 1] if call.body['temperature'] else greedy}."
    )


def test_every_vote_is_kept_and_grading_again_agrees(ask_and_store):
    _, [response] = ask_and_store(
        chains_saying("BAA", "C"), capital_questions(["Norway"]), method="cot@3", threshold=0.6
    )
    assert [step["vote"] for step in response.steps] == ["B", "A", "A", "C"]
    assert "2 of 3 votes" in response.steps[1]["title"]
    assert response.verdicts[0].correct
    assert leaderboard.grade(grader="rules").correct[0] == 1


def test_open_answers_vote_by_meaning(ask):
    script = chains_saying(["Bergen", "OSLO", "oslo"], "Bergen")
    _, [response] = ask(script, capital_questions(["Norway"]), method="cot@3", format="open")
    assert response.steps[1]["vote"] == response.steps[2]["vote"] != response.steps[0]["vote"]
    assert response.verdicts[0].correct


def test_the_threshold_is_chosen_on_validation_and_never_on_the_test_questions(ask_and_store, tmp_path, db):
    # Two of three votes are for A. That is right on validation, and wrong on every test question.
    tested = [row | {"gold": "C"} for row in capital_questions()[:3]]
    sums = [{"question": "Add two and two.", "choices": ["4", "5", "6"], "gold": "A"}]
    options = {"method": "cot@3", "validation": write_lines(tmp_path / "dev.jsonl", sums + tested)}
    calls, responses = ask_and_store(chains_saying("BAA", "C"), tested, sample=2, **options)
    assert json.loads(reads.runs(db).settings[0])["threshold"] == 2 / 3
    assert (len(calls), len(responses)) == (4 * (1 + 2), 2)
    assert not any(response.verdicts[0].correct for response in responses)
    calls, _ = ask_and_store(chains_saying("BAA", "C"), tested, **options)
    assert len(calls) == 4
    assert "capital" in asked(calls[0])


def test_the_test_questions_are_refused_as_validation(ask, tmp_path):
    with pytest.raises(LeaderboardError, match="separate split"):
        ask(geographer, method="cot@3", validation=tmp_path / "capitals.jsonl")
