import hashlib
import json
from collections import Counter, defaultdict

import pytest

from leaderboard.errors import LeaderboardError
from leaderboard.grading.elementary import generate, words
from leaderboard.grading.elementary.suite import ADJACENT, TASKS

QUESTIONS = generate(40, seed=0)
ORDERED = {
    "more_letters", "less_letters", "first_alphabetically", "rhyming_word", "homophones",
    "bigger_number", "smaller_number",
}  # fmt: skip


def arguments(asked):
    return json.loads(asked.tags["arguments"])


def test_the_suite_has_the_shape_of_the_paper():
    assert len({asked.dataset for asked in QUESTIONS}) == 25
    assert len({(q.dataset, q.tags["argument_content"]) for q in QUESTIONS if not q.ranked}) == 16
    assert not any("argument_content" in asked.tags for asked in QUESTIONS if asked.ranked)
    assert {asked.dataset for asked in QUESTIONS if "argument_order" in asked.tags} == ORDERED
    assert len({frozenset(pair) for pair in ADJACENT}) == 17
    assert {task for pair in ADJACENT for task in pair} <= set(TASKS)


def test_the_same_arguments_go_through_three_different_templates():
    forms = defaultdict(list)
    for asked in QUESTIONS:
        forms[asked.dataset, asked.question_id].append(asked)
    for three in forms.values():
        assert [asked.tags["template"] for asked in three] == ["1", "2", "3"]
        assert len({asked.tags["arguments"] for asked in three}) == 1
    assert len({asked.text for asked in QUESTIONS}) == len(QUESTIONS)


def test_only_tasks_about_one_letter_run_out_of_arguments():
    sizes = Counter(
        (q.dataset, q.tags.get("argument_content")) for q in QUESTIONS if q.tags["template"] == "1"
    )
    assert {task: size for (task, _), size in sizes.items() if size != 40} == {
        "word_containing": 26,
        "word_not_containing": 26,
        "starts_with_letter": len(words.FIRST_LETTERS),
        "ends_with_letter": len(words.LAST_LETTERS),
    }


def test_a_seed_decides_the_questions_and_a_larger_size_only_adds():
    def texts(size, seed):
        return {(asked.question_id, asked.text) for asked in generate(size, seed)}

    assert texts(3, 1) == texts(3, 1) != texts(3, 2)
    assert texts(3, 1) < texts(5, 1)


def test_the_default_prompts_are_those_that_the_starter_models_answered():
    digest = hashlib.sha256("\n".join(asked.text for asked in QUESTIONS).encode()).hexdigest()
    assert digest[:16] == "cc22160878c0e58b"


def test_answers_are_balanced():
    for task in ORDERED:
        sides = Counter(q.tags["argument_order"] for q in QUESTIONS if q.dataset == task and q.ranked)
        assert sides == {"first": 60, "second": 60}
    for task in ("all_words_from_category", "any_words_from_category"):
        assert Counter(q.gold[0] for q in QUESTIONS if q.dataset == task and q.ranked) == {
            "yes": 60,
            "no": 60,
        }


def members(given):
    category = next(category for category in words.CATEGORIES if category.name == given["category"])
    return {word: word in category.members for word in given["words"].split(", ")}


def sound(word):
    return next(rhyme for rhyme in words.RHYMES if any(word in spelling for spelling in rhyme))


def follows(sentence, one, two):
    return f" {one} {two} " in f" {sentence} "


IS_RIGHT = {
    "more_letters": lambda gold, a: len(gold) > len(a["others"]),
    "less_letters": lambda gold, a: len(gold) < len(a["others"]),
    "bigger_number": lambda gold, a: int(gold) > int(a["others"]),
    "smaller_number": lambda gold, a: int(gold) < int(a["others"]),
    "first_alphabetically": lambda gold, a: gold < a["others"],
    "rhyming_word": lambda gold, a: sound(gold) == sound(a["word"]) != sound(a["others"]),
    "homophones": lambda gold, a: any({gold, a["word"]} == set(triple[:2]) for triple in words.HOMOPHONES),
    "most_associated_word": lambda gold, a: [w for w, inside in members(a).items() if inside] == [gold],
    "least_associated_word": lambda gold, a: [w for w, inside in members(a).items() if not inside] == [gold],
    "all_words_from_category": lambda gold, a: (gold == "yes") == all(members(a).values()),
    "any_words_from_category": lambda gold, a: (gold == "yes") == any(members(a).values()),
    "word_after": lambda gold, a: follows(a["sentence"], a["word"], gold),
    "word_before": lambda gold, a: follows(a["sentence"], gold, a["word"]),
    "first_word": lambda gold, a: a["sentence"].startswith(f"{gold} "),
    "last_word": lambda gold, a: a["sentence"].endswith(f" {gold}"),
    "first_letter": lambda gold, a: a["word"][0] == gold,
    "last_letter": lambda gold, a: a["word"][-1] == gold,
}


def test_every_gold_answer_is_right():
    assert {asked.dataset for asked in QUESTIONS if asked.gold} == set(IS_RIGHT)
    assert [q.text for q in QUESTIONS if q.gold and not IS_RIGHT[q.dataset](q.gold[0], arguments(q))] == []


def test_each_subset_holds_what_its_name_says():
    def letters_apart(a):
        return abs(ord(a["first"][0]) - ord(a["second"][0]))

    def spelled_alike(a):
        answer = a["second"] if a["others"] == a["first"] else a["first"]
        return any({a["word"], answer} <= set(spelling) for spelling in sound(answer))

    holds = {
        "far_first_letter": lambda a: letters_apart(a) >= 13,
        "different_first_letter": lambda a: letters_apart(a) > 0,
        "consecutive_first_letter": lambda a: letters_apart(a) == 1,
        "same_first_letter": lambda a: letters_apart(a) == 0,
        "length_diff_1": lambda a: abs(len(a["first"]) - len(a["second"])) == 1,
        "length_diff_3plus": lambda a: abs(len(a["first"]) - len(a["second"])) >= 3,
        "orthographically_similar": spelled_alike,
        "orthographically_different": lambda a: not spelled_alike(a),
    } | {f"{n}_distractors": lambda a, n=n: list(members(a).values()).count(False) == n for n in range(6)}
    assert [
        q.text for q in QUESTIONS if not q.ranked and not holds[q.tags["argument_content"]](arguments(q))
    ] == []


def test_a_size_below_one_is_refused():
    with pytest.raises(LeaderboardError, match="at least 1"):
        generate(0)
