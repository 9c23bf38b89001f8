"""What must stay out of a site stays out of every file, and of every file's name."""

from dataclasses import replace

import exam
import pytest
from made import run, store
from sites import Site

import leaderboard
from leaderboard.actions import reviews
from leaderboard.actions.audit import acting
from leaderboard.actions.audit.background import current_report
from leaderboard.names import without_folders
from leaderboard.present.page import Page
from leaderboard.present.withholding import Secrets, pathless, public_settings
from leaderboard.records import Verdict
from leaderboard.site.privacy import Privacy

KEY = "sk-" + "a1B2" * 10


def publish(tmp_path, **arguments):
    leaderboard.publish(tmp_path / "site", **arguments)
    return Site(tmp_path / "site")


def marked(model, format, marks, **fields):
    """Each text has a word that is found nowhere else. The first two questions are the same, and leak."""
    made = []
    for number, response in enumerate(run(model, marks, format, **fields)):
        question = (
            f"Which of the following CANARYquestion is number {max(number, 1) * 7919} of {response.dataset}?"
        )
        for template in ("CANARYtemplate-1", "CANARYtemplate-2"):
            right = response.verdicts[0].correct != (number == 3 and template.endswith("2"))
            verdict = Verdict(
                "judge:j", right, extracted="CANARYread", reason="CANARYreason", reply="CANARYjudge"
            )
            texts = {
                "question_id": f"CANARYid-{number}",
                "question": question,
                "choices": ["CANARYgold", "CANARYchoice"] if format == "mcq" else None,
                "gold": ["CANARYgold"],
                "prompt": f"CANARYprompt {template} {question}",
                "examples": [
                    {"question": question if number < 2 else "CANARYexample", "answer": "CANARYgold"}
                ],
                "response": "CANARYgold" if number == 4 else f"CANARYreply {number}",
                "variant": template,
                "tags": {"template": template, "kind": f"CANARYtag{number % 2}"},
            }
            if number == 5:
                call = {
                    "type": "tool_call",
                    "id": "",
                    "name": "CANARYtool",
                    "arguments": {"a": "CANARYargument"},
                }
                texts["transcript"] = [{"role": "assistant", "parts": [call]}]
                texts |= {
                    "verifier": [{"type": "text", "text": "CANARYverifier"}],
                    "failure": "CANARYfailure",
                }
            made.append(replace(response, verdicts=[verdict], **texts))
    return made


@pytest.fixture
def reviewed(db):
    marks = [1, 0, 1, 1, 0, 1, 0, 1] * 3
    store(db, *(marked(model, format, marks) for model in ("one", "two") for format in ("mcq", "open")))
    leaderboard.correct(
        "CANARYid-6", gold="CANARYchoice", author="Zelda Quux", reason="CANARYwhy, said Yorick"
    )
    reviews.override(
        db,
        db.rows("SELECT min(response_id) FROM responses")[0][0],
        0,
        "Yorick",
        "CANARYnote of zelda and xavier",
    )
    check, finding = current_report(db, "bench", None).listed[0]
    acting.dismiss(db, "bench", check, finding, "xavier@example.org", "CANARYdismissal")


@pytest.mark.slow
def test_no_text_withholds_every_text_and_keeps_the_scores(reviewed, tmp_path):
    site = publish(tmp_path, no_text=True)
    assert site.holding("canary") == []
    assert site.dead_links() == []
    scores = [cells[2].children[0] for cells in site["index.html"].rows("board")]
    assert scores == [f"{score:.1f}" for score in leaderboard.rank(format="open").accuracy]
    assert all(site.pages(kind) for kind in ("gap", "robustness", "model", "audit"))
    assert "1 correction" in site.pages("audit")[0].root.text


@pytest.mark.slow
def test_a_full_site_has_each_text_and_no_reviewers_name(reviewed, tmp_path):
    site = publish(tmp_path)
    everything = "".join(site.contents().values())
    for text in (
        "question",
        "choice",
        "prompt",
        "example",
        "reply",
        "reason",
        "judge",
        "why",
        "note",
        "dismissal",
    ):
        assert f"CANARY{text}" in everything
    assert "1 corrected gold answer" in site["index.html"].root.text
    assert [name for name in ("zelda", "quux", "yorick", "xavier") if name in everything.casefold()] == []
    assert site.dead_links() == []


@pytest.mark.slow
def test_keys_and_local_paths_never_go_in(db, tmp_path, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "0f" * 12)
    weights = "/home/wendy/experiments/a-very-long-folder-name/with-another-one-inside/{}/final"
    failure = {"error": "401 from http://gpu7.corp:8000 for token hunter2", "model_version": "/srv/wendy/m/x"}
    responses = [
        *run(weights.format("red"), [1, 0, 1, 1], response=f"My key is {KEY}. Run cat /etc/ssh/config."),
        *run(
            weights.format("blue"),
            [1, 1, 0, 0],
            prompt=f"[image: /mnt/wendy/cat.png] {'0f' * 12} in {tmp_path}",
        ),
        *run("C:\\Users\\wendy\\m", [1, 0, None, None], usage=failure, tags={"file": "/data/wendy/q.json"}),
    ]
    responses[0].verdicts = [Verdict("python:/opt/wendy/graders/g.py", True, span=(8, 20))]
    responses[1].verdicts[0].reason = "Assertion failed in file:///opt/wendy/checks/a.js"
    responses[10].verdicts[0].reason = responses[11].verdicts[0].reason = failure["error"]
    responses[5].response = "word " * 16 + "0f" * 12 + " and more"
    store(db, responses)
    site = publish(tmp_path)
    for private in ("wendy", "a1B2" * 3, "0f" * 6, "hunter2", "gpu7", str(tmp_path)):
        assert site.holding(private) == [], private
    assert all(
        site.holding(text) for text in ("red/final", "blue/final", "Run cat /etc/ssh/config.", "cat.png")
    )
    assert site.dead_links() == []


def test_a_trial_loses_its_keys_its_local_paths_and_its_failures_message(tmp_path):
    said = f"{KEY} \\n{KEY} \x1b[1m{KEY} in {tmp_path}/notes, and /app/src/main.py"
    parts = [
        {"type": "reasoning", "text": said},
        {"type": "tool_call", "id": "c", "name": "write", "arguments": {KEY: [{"lines": said}], "size": 3}},
        {"type": "tool_result", "id": "c", "name": "", "text": said},
        {"type": "other", "name": "audio", "text": "[audio]", "source": '{"path": "/mnt/wendy/a/b.wav"}'},
    ]
    verifier = [{"type": "text", "text": f'File "/opt/wendy/checks/a.py": {KEY}'}, parts[1]]
    [trial] = run("m", [0], transcript=[{"role": "assistant", "parts": parts}], verifier=verifier)
    secrets = Secrets(tmp_path / "results.duckdb")
    public = secrets.response(trial)
    assert [each for each in ("a1B2", "wendy", str(tmp_path)) if each in repr(public)] == []
    assert repr(public).count("/app/src/main.py") == 4 and KEY in repr(trial)
    causes = {
        "step limit": "step limit",
        "openai.APIError: 401 for hunter2": "openai.APIError",
        "401 from http://gpu7.corp:8000": "other",
        "see http://gpu7.corp": "other",
    }
    assert {each: secrets.response(replace(trial, failure=each)).failure for each in causes} == causes


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("/models/final", "@/final"),
        ("~/wendy/final", "@/final"),
        ("/Users/Wendy Lee/OneDrive - Acme/lr=1e-5,bs=8/final", "@/final"),
        ("/home/文迪/o'hara/final", "@/final"),
        ("C:\\Users\\Wendy Lee\\final", "@\\final"),
        ("\\\\nas\\wendy\\final", "@\\final"),
        ("python:/opt/wendy/g.py", "python:@/g.py"),
        ("file:///opt/wendy/a.js", "@/a.js"),
        ("weights=/a/wendy/m,tokens=/b/wendy/t", "weights=@/m,tokens=@/t"),
        ("See /srv/wendy/q.txt and/or ask.", "See @/q.txt and/or ask."),
        *(
            (each, each)
            for each in ("acme/wren/v2", "http://a.org:80/b/c", "1/2/3 in km/h", "a / b / c", "</b>a/c")
        ),
    ],
)
def test_a_local_path_is_the_same_in_a_name_a_setting_and_a_reason(private, public):
    assert without_folders([private]) == {private: public.replace("@", "…")}
    assert pathless(private) == public_settings(private) == public.replace("@", "[local folder]")


@pytest.mark.parametrize(
    ("signer", "said", "public"),
    [
        ("The eval team", "The question is ambiguous", "The question is ambiguous"),
        ("The eval team", "Says the Eval team", "Says @"),
        ("Zelda (quality desk)", "zelda doubts its quality", "@ doubts its quality"),
        ("zelda.quux@example.org", "An example of Quux", "An example of @"),
        ("root", "The root is 3", "The root is 3"),
    ],
)
def test_a_signers_name_is_hidden_and_ordinary_words_stay(db, monkeypatch, signer, said, public):
    monkeypatch.setattr("leaderboard.site.privacy.signers", lambda db: [signer])
    assert Privacy(db).remark(said) == public.replace("@", "[a reviewer]")


def test_a_pull_request_withholds_a_long_path_before_it_shortens_it(db):
    new, old = (f"/home/wendy/{'experiments/' * 8}{each}/{'x' * 90}" for each in ("red", "blue"))
    asked = {"question": "word " * 29 + KEY}
    store(db, run(new, [0, 1], **asked), run(old, [1, 1], **asked))
    said = leaderboard.compare(new, f"{old}:open", markdown=True).markdown[0]
    assert "wendy" not in said and "sk-" not in said
    assert "red/" in said and "blue/" in said


def test_a_visitors_search_matches_no_withheld_text(db, page, monkeypatch):
    responses = run("m", [1, 1, 1])
    responses[0].question, responses[1].gold, responses[2].response = f"Is {KEY} mine?", [KEY], f"Mine: {KEY}"
    store(db, responses)

    def found(text):
        return len(page("questions", model="m", search=text).tables.get("questions", [None])) - 1

    assert found("a1b2") == 3
    monkeypatch.setattr(Page, "secrets", Secrets(db.path))
    assert (found("a1b2"), found("mine")) == (0, 2)


def test_a_path_after_a_providers_name_loses_its_folders():
    settings = {"judge": "hf//srv/wendy/judge", "model": "hf/acme/wren", "paper": "https://a.org/b/c/d"}
    assert public_settings(settings) == settings | {"judge": "hf/[local folder]/judge"}
    assert without_folders(settings.values()) == {
        "hf//srv/wendy/judge": "hf/…/judge",
        "hf/acme/wren": "hf/acme/wren",
        "https://a.org/b/c/d": "https://a.org/b/c/d",
    }


@pytest.mark.slow
def test_what_the_filters_leave_out_is_nowhere(db, tmp_path):
    def voters(dataset):
        wrong_key = [
            replace(each, response="wrong") for each in run("", [0] + [1] * 11, "mcq", dataset=dataset)
        ]
        for model in ("a", "b", "c", "d", "SECRETmodel"):
            for method in ("zero-shot", "SECRETmethod"):
                for number, each in enumerate(run(model, [0] + [1] * 11, "mcq", method, dataset)):
                    each.verdicts[0].extracted = "A" if number else "B"
                    twin = f"A long question that stands in both datasets, {wrong_key[0].response}?"
                    yield replace(each, question=twin) if number == 2 else each

    store(db, voters("main"), voters("SECRETdataset"), run("a", [1], benchmark="SECRETbench"))
    leaderboard.correct("q5", exclude=True, benchmark="bench", dataset="SECRETdataset", reason="SECRETreason")
    assert {"suspect_gold", "duplicate"} <= set(leaderboard.audit(benchmark="bench").check)
    report = current_report(db, "bench", None)
    about_main = replace(report.results["suspect_gold"].findings[0], detail="Like one of SECRETdataset.")
    about_main = replace(about_main, question=replace(about_main.question, dataset="main", question_id="q9"))
    acting.dismiss(db, "bench", "duplicate", about_main, "Zelda", "It is no fault.")
    site = publish(tmp_path, benchmark="bench", model=list("abcd"), method="zero-shot", dataset="main")
    assert site.holding("SECRET") == [] and site.holding("It is no fault.")
    assert site.dead_links() == []
    tiles = {
        tile.first("strong").text: tile.text
        for tile in site.click(site["index.html"], "Audit").root.all("a", "tile")
    }
    assert "Passed" not in tiles["Duplicates"] + tiles["Suspect gold"]


@pytest.mark.slow
def test_a_finding_on_differing_gold_answers_names_no_run_that_is_left_out(db, tmp_path):
    store(db, run("shown", [1], gold=["Paris"]), run("CANARYmodel", [1], gold=["CANARYgold"]))
    site = publish(tmp_path, model="shown")
    assert site.holding("canary") == []
    assert site.holding("concerns a run that is not published")


@pytest.mark.slow
def test_the_audits_findings_lead_to_their_questions(db, tmp_path):
    store(db, exam.faulty())
    site = publish(tmp_path)
    rows = [(page, row) for page in site.pages("audit-") for row in page.rows("findings")]
    assert len(rows) == len(leaderboard.audit()) + 8  # the overview repeats the worst
    page, (_, finding) = next(each for each in rows if "Question tree " in each[1][1].text)
    assert "41 vertices" in site.follow(page, finding.first("a"))[0].root.first("div", "question").text
    assert site.holding("dismiss…") == []


@pytest.mark.slow
def test_a_finding_about_a_run_gives_no_score_on_what_is_left_out(db, tmp_path):
    store(db, run("a", [1] * 10), run("a", [1, 0, 0] + [None] * 7, dataset="private"), run("b", [1] * 10))
    [detail] = leaderboard.audit().query("check == 'coverage' and model == 'a'").detail
    assert "would score" in detail
    site = publish(tmp_path, dataset="main")
    assert "Limited to datasets: main." in site["index.html"].root.text
    assert site.holding("would score") == [] and site.holding("are for the whole benchmark")
