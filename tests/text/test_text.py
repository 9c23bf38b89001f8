"""Reading model text: similarity, options, and examples recovered from prompts."""

from difflib import SequenceMatcher
from random import Random

import pytest

from benchmarks import duplicate_scan
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.text.few_shot import dissect, examples_in
from leaderboard.text.options import option_index, split_options
from leaderboard.text.phrases import find_phrase
from leaderboard.text.similarity import longest_common, near_pairs


def test_the_longest_common_substring_is_difflibs():
    random = Random(0)
    for _ in range(500):
        a, b = (
            "".join(random.choices("ab c"[: random.randint(2, 4)], k=random.randint(0, 60))) for _ in "ab"
        )
        common = longest_common(a, b)
        assert common in a and common in b
        assert len(common) == SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size


def test_near_pairs_are_those_of_all_pairs():
    texts = duplicate_scan.generated(600)
    expected = duplicate_scan.all_pairs(texts)
    assert len(expected) > 20
    assert set(near_pairs(texts)) == expected


def test_near_pairs_in_a_script_without_spaces_and_with_nothing_shared():
    assert list(near_pairs(["中国最长的河流叫什么名字呢", "水的沸点是多少", "中国最长的河流叫什么名字"])) == [
        (0, 2)
    ]
    assert list(near_pairs(["one", "two"])) == []


def turns(*contents):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(contents)]


@pytest.mark.parametrize(
    "prompt",
    [
        "Be brief.\n\nQ: Who won?\nA: Ann\n\nQ: Who lost?\nA: Bo\n\nQ: Who drew?\nA:",
        "Question 1: Who won?\nSolution: Ann\nQuestion 2: Who lost?\nSolution: Bo\nQuestion 3: Who drew?",
        "Who won?\nAnswer: Ann\n\nWho lost?\nAnswer: Bo\n\nWho drew?\nAnswer:",
        "Frage: Who won?\nAntwort: Ann\n\nFrage: Who lost?\nAntwort: Bo\n\nFrage: Who drew?\nAntwort:",
        turns(
            "Task: Who won?\nBe brief.",
            "Ann",
            "Task: Who lost?\nBe brief.",
            "Bo",
            "Task: Who drew?\nBe brief.",
        ),
        [{"role": "system", "content": "Q: Who won?\nA: Ann\n\nQ: Who lost?\nA: Bo"}, *turns("Who drew?")],
    ],
)
def test_examples_are_recovered(prompt):
    examples = dissect(prompt, "Who drew?").examples
    assert [tuple(example.values()) for example in examples] == [("Who won?", "Ann"), ("Who lost?", "Bo")]


def test_an_earlier_turn_with_the_question_is_an_example_unless_it_is_a_retry():
    prompt = turns("Who drew?", "Ann", "Who drew?")
    assert dissect(prompt, "Who drew?").examples == [{"question": "Who drew?", "answer": "Ann"}]
    assert dissect(prompt, "Who drew?", restated=True).examples == []


@pytest.mark.parametrize(
    ("text", "phrase", "span"),
    [("so 4.", "4", (3, 4)), ("3.4 -4 42 4,000", "4", None), ("İn NEW\n york", "new York", (3, 12))],
)
def test_a_phrase_is_found_as_whole_words(text, phrase, span):
    assert find_phrase(text, phrase) == span


@pytest.mark.parametrize("answer", ["B", "b", " B ", "(B)", "(b)", "B)", "B.", "oslo", "B. Oslo", "(B) oslo"])
def test_an_option_is_named_in_many_ways(answer):
    assert option_index(answer, ["Rome", "Oslo"]) == 1


@pytest.mark.parametrize("answer", ["C", "(C)", "B. Rome", "B Oslo is", "", "A. Lincoln"])
def test_an_answer_that_names_no_option(answer):
    assert option_index(answer, ["Rome", "Oslo"]) is None


def test_a_bare_label_beats_a_text_which_beats_a_marked_label():
    assert option_index("A", ["B", "A"]) == 0
    assert option_index("(A)", ["(B)", "(A)"]) == 1
    assert option_index("co", ["CO", "co"]) == 1


@pytest.mark.parametrize(
    ("listing", "options"),
    [
        ("A. Rome\nB. Oslo", ["Rome", "Oslo"]),
        ("Options:\n(A). Rome\n(B). Oslo\nReply with a letter.", ["Rome", "Oslo"]),
        ("Choices:\n- Rome\n- Oslo", ["Rome", "Oslo"]),
        ("A) x = 1\nY = 2\nB) x = 2\nY = 1\n\nBe brief.", ["x = 1\nY = 2", "x = 2\nY = 1"]),
        ("A: Rome\nB: Oslo,\nin Norway\nAnswer:", ["Rome", "Oslo,\nin Norway"]),
        ("Options:\n(A) Rome", ["Rome"]),
    ],
)
def test_listed_options_are_split_from_the_stem(listing, options):
    assert split_options(f"Where?\n{listing}") == ("Where?", options)


@pytest.mark.parametrize("text", ["Where?\nA: Rome", "Where?\nA. Rome\nC. Oslo", "A. Lincoln or B. Obama?"])
def test_other_lines_are_no_options(text):
    assert split_options(text) == (text, [])


@pytest.mark.parametrize(
    ("template", "gap"),
    [
        ("Be brief.\nTranslate - {}\n=>{}", "\n\n"),
        ("{}\nAnswer:{}", "\n###\n"),
        ("Q: {}\nA: Let's think.{}", "\n\n"),
        ("Question:\n{}\n### Response{}", "\n\n\n"),
    ],
)
def test_a_log_gets_examples_only_if_their_number_is_right(template, gap):
    solved = [("Who won?", " Ann"), ("Who lost?", " Bo"), ("Who drew?", "")]
    prompt = gap.join(template.format(*each) for each in solved)
    examples = examples_in(prompt, "Who drew?", 2, gap)
    assert [tuple(example.values()) for example in examples] == [("Who won?", "Ann"), ("Who lost?", "Bo")]
    assert examples_in(prompt, "Who drew?", 3, gap) is None


def test_the_next_passage_is_no_part_of_an_answer():
    prompt = "Passage: Ann won.\nQuestion: Who won?\nAnswer: Ann\n\nPassage: Cy drew.\nQuestion: Who drew?\nAnswer:"
    assert dissect(prompt, "Who drew?").examples == [
        {"question": "Ann won.\nQuestion: Who won?", "answer": "Ann"}
    ]


@pytest.mark.parametrize(("gold", "stored"), [("(B)", "B"), ("B. Oslo", "B"), ("b", "b"), ("Oslo", "Oslo")])
def test_a_table_keeps_its_gold_answer_without_marks(tmp_path, gold, stored):
    (path := tmp_path / "set.csv").write_text(
        f"question,A,B,gold\nWhere?,Rome,Oslo,{gold}\n", encoding="utf-8"
    )
    assert read_questions(path)[0].gold == [stored]
