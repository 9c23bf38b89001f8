"""Tables other than results: questions, reported figures, aliases and model details."""

import csv

import pytest
from published_layouts import zipped
from reading import json_lines, read, write

from leaderboard import LeaderboardError
from leaderboard.formats.tables.facts import shipped_facts
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.paths import DATA_DIR
from leaderboard.records import Alias, Claim, ModelDetails

LABELLED = [{"label": "A", "text": "Iron"}, {"label": "B", "text": "None"}]
QUESTION_FILES = {
    "metals_test.csv": "Which rusts?,Iron,None,A\n",
    "metals.csv": "Question;A;B;Answer\nWhich rusts?;Iron;None;A\n",
    "osq.json": [{"question": "Which rusts?", "options": LABELLED, "answerKey": "A", "dataset": "metals"}],
    "metals.jsonl": json_lines({"question": {"stem": "Which rusts?", "choices": LABELLED}, "answerKey": "A"}),
    "hub.jsonl": json_lines(
        {"question": "Which rusts?", "choices": ["Iron", "None"], "answer": 0, "subject": "metals"}
    ),
    "all.zip": zipped({"data/metals_test.csv": "Which rusts?,Iron,None,A\n", "data/about.csv": "a,b\n1,2\n"}),
}


@pytest.mark.parametrize("name", QUESTION_FILES)
def test_question_files_in_their_common_shapes(tmp_path, name):
    [question] = read_questions(write(tmp_path / name, QUESTION_FILES[name]))
    assert (question.dataset, question.text) == ("metals", "Which rusts?")
    assert (question.choices, question.gold) == (["Iron", "None"], ["A"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,question,answer\n1,a,x\n1,b,y\n", r"row 3: the id '1' was used at .* row 2"),
        ("id,question,answer\n1, ,x\n", r"row 2, column 'question': the question is empty"),
        ("frage,antwort\nWer?,Ich\n", r"no column holds the question"),
        ("question,answer\n", r"holds no questions"),
    ],
)
def test_faulty_question_files(tmp_path, content, message):
    with pytest.raises(LeaderboardError, match=message):
        read_questions(write(tmp_path / "q.csv", content))


def test_every_shipped_figure_has_its_source():
    with (DATA_DIR / "published-figures.csv").open(encoding="utf-8") as file:
        values = [float(row["value"]) for row in csv.DictReader(file)]
    claims = [fact for fact in shipped_facts() if isinstance(fact, Claim)]
    assert [claim.value for claim in claims] == values
    assert all(claim.source and claim.url.startswith("https://") for claim in claims)
    assert {fact.alias for fact in shipped_facts() if isinstance(fact, Alias)} <= {c.model for c in claims}


def test_claims_as_people_write_them(tmp_path):
    path = write(tmp_path / "blog.csv", "Benchmark;Model;Accuracy;n\nQuiz;a;70,5 %;1,200\nQuiz;b;0.9;\n")
    assert read(path).of(Claim) == [
        Claim("Quiz", "a", 70.5, questions=1200, source="blog.csv"),
        Claim("Quiz", "b", 0.9, source="blog.csv"),
    ]


def test_model_details_and_aliases(tmp_path):
    write(
        tmp_path / "a.csv",
        "model,organization,parameters,open weights\na,Acme,1.5B,yes\nb,,135 M,\nc,,?,no\n",
    )
    write(tmp_path / "b.csv", "Model,Parameters (B)\nd,7\n")
    write(tmp_path / "c.json", [{"alias": "Model A", "model": "a"}])
    assert read(tmp_path).items == [
        ModelDetails("a", "Acme", None, 1.5e9, True),
        ModelDetails("b", parameters=135e6),
        ModelDetails("c", open_weights=False),
        ModelDetails("d", parameters=7e9),
        Alias("Model A", "a"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("benchmark,model,Score\nq,a,0.7\nq,b,0.8\n", r"row 2, column 'Score': .* may be fractions"),
        ("benchmark,model,value\nq,a,170\n", r"row 2, column 'value': 170 is not an accuracy"),
        ("benchmark,model,value\nq,a,n/a\n", r"row 2, column 'value': 'n/a' is not a figure"),
        ("benchmark,model,value\nq,a,70\nq,a,71\n", r"row 3: it contradicts row 2"),
        ("benchmark,model,value,origin\nq,a,70,rumour\n", r"'rumour' is not an origin"),
        ("model,params\na,7\n", r"row 2, column 'params': '7' could be millions or billions"),
        ("alias,model\nx,\n", r"row 2, column 'model': it is missing"),
    ],
)
def test_doubtful_facts_are_refused(tmp_path, content, message):
    with pytest.raises(LeaderboardError, match=message):
        read(write(tmp_path / "facts.csv", content))


@pytest.mark.parametrize("identity", ["question_id", "id", "item"])
def test_per_question_scores_are_results_not_claims(tmp_path, identity):
    path = write(tmp_path / "a.csv", f"benchmark,model,family,{identity},score\nq,a,f,1,1\nq,a,f,2,0\n")
    assert read(path, columns={"question_id": "item"} if identity == "item" else {}).marks == [True, False]
