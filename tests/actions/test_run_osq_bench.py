"""`run osq-bench`, question files on the Hub, and `--judge`, against stand-ins on loopback."""

import json
import socket
from collections import Counter

import httpx2
import made
import osq
import pytest
from asking import write_lines
from published_layouts import OPEN_LLM, tarred
from publishers import COMMIT, DATA_SET, point_at, publish_data_set, publishing
from scripted_server import ScriptedServer, failure

import leaderboard
from leaderboard.actions.run.judging import judges_place
from leaderboard.actions.run.question_sets import find_questions
from leaderboard.errors import LeaderboardError
from leaderboard.formats.tables.question_files import read_questions
from leaderboard.present.tables import Table
from leaderboard.store import reads

FILES = {
    "questions/arc.json": osq.questions("ARC", 4, "Which of the following keeps pond {} warm?"),
    "questions/race.json": osq.questions("race", 2, passage="The ponds froze in November."),
    "questions/winogrande.json": osq.questions("Winogrande", 2, "Pond {} stays warm because _ ."),
    "questions/hellaswag.json": osq.questions("hellaswag", 1),
    "gpt4/arc.json": OPEN_LLM,
}


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    with publishing() as server:
        point_at(monkeypatch, server.server_port)
        publish_data_set(server, FILES)
        yield server


@pytest.fixture
def server():
    with ScriptedServer(osq.answer) as scripted:
        yield scripted


@pytest.fixture
def run(cli, server):
    return lambda *flags, questions="osq-bench": cli(
        "run", questions, "--model", "m", "--base-url", server.url, *flags
    )


def found(questions, copy=None):
    return find_questions(questions, copy, read_questions, lambda *_: None)


def models_asked(server):
    return Counter(call.body["model"] for call in server.calls)


def test_one_command_downloads_asks_judges_and_answers(run, hub, server, db, page):
    done = run("--judge", "j")
    assert (done.status, done.err) == (0, "")
    assert not [path for path in hub.asked if "gpt4" in path]
    assert models_asked(server) == {"m": 18, "j": 1 + 9}
    prompts = [call.prompt for call in server.calls if call.body["model"] == "m"]
    assert sum("Question: The ponds froze in November.\n\nWhat keeps" in text for text in prompts) == 4
    assert sum("because _ .\nWhat belongs in the blank?" in text for text in prompts) == 4
    assert not [text for text in prompts if "Question: -" in text]

    runs = reads.runs(db).set_index("format")
    assert runs.primary_grader.to_dict() == {"mcq": "rules", "open": "judge:j+unsure"}
    assert json.loads(runs.settings["open"])["questions"] == f"hf://{DATA_SET}@{COMMIT}"
    # HellaSwag's one answer is right, so counting it would give 62.5. The published means are of the three others.
    for said in (
        "m scores 100.0% (",
        "with the choices and 50.0% (",
        "The gap is 50.0 points (",
        "Of the 17 published models, 7 would stand higher",
        "GPT-4 graded every published answer; here it was the rules and, where they were unsure, j.",
        "8 questions were scored here",
        "its mean on the other 3.",
    ):
        assert said in done.out
    assert "provisional" not in done.out

    for screen in (page("leaderboard", reported="OSQ-bench"), page("leaderboard", benchmark="OSQ-bench")):
        [rows] = [
            block.frame for block in screen.blocks if isinstance(block, Table) and block.name == "standing"
        ]
        assert rows.kind.tolist() == ["published"] * 7 + ["measured"] + ["published"] * 10
        assert rows.place.fillna(0).tolist() == [*range(1, 8), 0, *range(8, 18)]
        assert rows.accuracy[0] == pytest.approx((86.31 + 72.22 + 67.87) / 3)  # GPT-4o's
        assert "Measured here" in screen.text


def test_without_a_judge_it_warns_first_and_a_judge_can_follow(run, server, page):
    calls_before = []
    leaderboard.run(
        "osq-bench",
        model="m",
        base_url=server.url,
        sample=3,
        warn=lambda _: calls_before.append(len(server.calls)),
    )
    assert calls_before == [0]
    done = run("--sample", 6)
    assert "will be provisional" in done.err
    assert "The open score is provisional: the rules are unsure of 6 of its 6 verdicts" in done.out
    assert "provisional" in page("leaderboard", reported="OSQ-bench").text
    server.calls = []
    [_, estimate] = run("--judge", "gpt-4o", "--sample", 7, "--dry-run", "--json").json
    assert (estimate["calls"], estimate["judge_calls"], server.calls) == (1, 1 + 7, [])
    assert estimate["judge_max_cost"] > 7 * 1024 * 10e-6
    judged = run("--judge", "j", "--sample", 7)
    assert models_asked(server) == {"m": 2, "j": 1 + 7}
    assert "provisional" not in judged.out + judged.err and "unscored" not in judged.out
    grown = run("--sample", 8).out
    assert (
        "The open score is provisional: failed calls and unjudged responses count as wrong, and it has 1."
        in grown
    )
    assert "provisional" in page("leaderboard", reported="OSQ-bench").text


def test_a_judge_elsewhere_works_for_any_file_and_resumes_after_a_fault(run, server, tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "made-up-key-of-the-model")
    questions = write_lines(tmp_path / "ponds.jsonl", osq.questions("ponds", 6))
    with ScriptedServer(lambda call: failure(402) if call.number == 4 else osq.answer(call)) as judge:
        flags = (
            "--judge",
            "j",
            "--judge-base-url",
            judge.url,
            "--api-key-env",
            "MODEL_KEY",
            "--concurrency",
            1,
        )
        stopped = run(*flags, "--format", "open", "--sample", 5, questions=questions)
        assert (
            stopped.status == 2 and "the judge: j at" in stopped.err and "replies are stored" in stopped.err
        )
        [row] = run(*flags, "--format", "open", "--json", questions=questions).json
    assert (len(server.calls), len(judge.calls)) == (6, 1 + 6 + 1)
    assert not [call for call in judge.calls if "authorization" in call.headers]
    assert (row["asked"], row["correct"] + row["wrong"]) == (1, 1)
    assert leaderboard.rank()[["grader", "accuracy"]].values.tolist() == [["judge:j+unsure", 50]]


def test_a_judge_that_answers_nothing_does_not_become_primary(run, server, db):
    server.script = lambda call: failure(400) if "<gold>" in call.prompt else osq.answer(call)
    assert run("--judge", "j", "--format", "open", "--sample", 2).status == 2
    assert reads.runs(db).primary_grader.tolist() == ["rules"]


def test_a_judge_that_is_not_there_stops_the_command_before_the_model_is_asked(run, server):
    server.script = [failure(404, "The model `gpt-4o` does not exist.")]
    done = run("--judge", "gpt-4o")
    assert (done.status, models_asked(server)) == (2, {"gpt-4o": 1})
    assert "The model was not asked. Without --judge-base-url" in done.err


def test_replace_resumes_after_a_stop_while_judging_and_names_a_model_that_judges_itself(run, server):
    flags = ("--judge", "j", "--format", "open", "--sample", 2, "--replace")
    server.script = lambda call: failure(402) if "<gold>" in call.prompt else osq.answer(call)
    assert run(*flags).status == 2
    server.script = osq.answer
    assert "may have judged itself: its replies and the judge's both came from scripted-1" in run(*flags).out
    assert models_asked(server)["m"] == 2


def test_a_judge_is_beside_the_model_unless_it_is_given_a_place():
    served, local = (
        {"base_url": "http://a/v1", "api_key_env": "A"},
        {"local": True, "revision": "r", "dtype": "float16"},
    )
    assert judges_place(served, None, None, False).items() >= served.items()
    assert judges_place(served, None, "B", False).items() >= (served | {"api_key_env": "B"}).items()
    assert judges_place(served, None, None, True).items() >= {"local": True, "base_url": None}.items()
    assert judges_place(local, None, None, False) == local | {"revision": None}
    assert judges_place(local, "http://b/v1", None, False).items() >= {"local": False, "dtype": None}.items()


def test_a_sample_is_even_nested_and_without_hellaswag():
    bench = found("osq-bench")
    assert Counter(question.dataset for question in bench.sample(6, 0)) == {
        "ARC": 2,
        "RACE": 2,
        "WinoGrande": 2,
    }
    assert all(question in bench.sample(6, 0) for question in bench.sample(4, 0))


def test_a_local_copy_gives_only_the_questions_and_calls_no_hub(hub, tmp_path):
    archive = tmp_path / "copy.tar.gz"
    archive.write_bytes(tarred(FILES | {"questions/piqa.json": osq.questions("piqa", 1, text=" ")}))
    copied = found("osq-bench", archive)
    assert not hub.asked and copied.settings["questions"].startswith("9 questions (")
    assert copied.questions == found("osq-bench").questions
    with pytest.raises(LeaderboardError, match="no question has options"):
        found("osq-bench", write_lines(tmp_path / "other.jsonl", [{"question": "Why?", "gold": "So."}]))


def test_a_file_or_folder_on_the_hub_is_pinned_and_kept_for_use_offline(hub, monkeypatch):
    hub.files[f"/api/{DATA_SET}/revision/v1"] = hub.files[f"/api/{DATA_SET}/revision/main"]
    address = f"hf://{DATA_SET}/questions/arc.json"
    file = found(address)
    assert (file.name, len(file.questions)) == ("Open-LLM-Benchmark", 4)
    assert file.settings == {"questions": f"hf://{DATA_SET}@{COMMIT}/questions/arc.json"}
    assert len(found(f"hf://{DATA_SET}@v1/questions/").questions) == 9
    assert f"/api/{DATA_SET}/revision/v1" in hub.asked
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        point_at(monkeypatch, closed.getsockname()[1])
        assert found(address) == file
        with pytest.raises(LeaderboardError, match=r"offline.*--from"):
            found("osq-bench")


def test_a_download_that_fails_part_way_is_not_taken_for_the_whole(hub):
    hub.first[f"/{DATA_SET}/resolve/{COMMIT}/questions/winogrande.json"] = [(401, {})]
    with pytest.raises(LeaderboardError, match=r"answered 401.*HF_TOKEN"):
        found("osq-bench")
    assert len(found("osq-bench").questions) == 9
    assert sum(path.endswith("/race.json") for path in hub.asked) == 1


@pytest.mark.parametrize(
    ("address", "cure"),
    [
        ("hf://datasets/owner/private/test.csv", "answered 401.*HF_TOKEN"),
        ("hf://datasets/owner/absent/test.csv", "answered 404.*check its name"),
        (f"hf://{DATA_SET}/question", "no table at 'question'; it has: questions/arc.json"),
        ("hf://owner/name", "hf://datasets/OWNER/NAME/PATH"),
    ],
)
def test_a_wrong_address_names_its_cure(hub, address, cure):
    hub.first["/api/datasets/owner/private/revision/main"] = [(401, {})]
    with pytest.raises(LeaderboardError, match=cure):
        found(address)


def test_a_download_names_the_certificates_or_the_proxy_that_stop_it(monkeypatch, tmp_path):
    with socket.socket() as closed, monkeypatch.context() as proxied:
        closed.bind(("127.0.0.1", 0))
        point_at(proxied, closed.getsockname()[1])
        proxied.setenv("no_proxy", "")
        proxied.setenv("http_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(LeaderboardError, match="proxy in http_proxy"):
            found("osq-bench")
    monkeypatch.setattr("leaderboard.models.network._certificates", httpx2.create_ssl_context)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(LeaderboardError, match=r"^SSL_CERT_FILE: cannot load"):
        found("osq-bench")


def test_the_gap_of_imported_results_is_also_given_without_questions_that_need_their_choices(db, page):
    responses = [*made.run("m", [1, 1, 1, 1, 1], "mcq"), *made.run("m", [0, 0, 1, 1, 1], "open")]
    for response in responses:
        if response.question_id == "q0":
            response.question = "Which of the following is a metal?"
    made.store(db, responses)
    said = page("gap").text
    assert "falls by 40.0 points" in said
    assert (
        "Leaving out the 1 question that seems to need its choices" in said
        and "the gap is 25.0 points" in said
    )
