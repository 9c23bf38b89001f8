import json
import zipfile

import pytest
from log_files import fixture, load, read, save

from leaderboard.errors import LeaderboardError
from leaderboard.formats.logs import eval_files


@pytest.fixture
def log():
    return load(fixture("inspect/choice.json"))


def deflated(path, log, header="header.json", again=()):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in [*log["samples"][::-1], *again]:
            archive.writestr(f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample))
        kept = ("version", "eval", "plan") + ("status", "results") * (header == "header.json")
        archive.writestr(header, json.dumps({key: log[key] for key in kept}))
    return path


def test_epochs_are_trials_and_each_scorer_is_a_grader():
    path = fixture("inspect/epochs.eval")
    assert {member.compress_type for member in zipfile.ZipFile(path).infolist()} == {93}
    found = read(path)
    assert [(r.question_id[-1], r.trial) for r in found.responses] == [
        (n, trial) for n in "1234" for trial in (0, 1)
    ]
    assert found.correct() == [any(gold in r.response.lower() for gold in r.gold) for r in found.responses]
    assert 100 * sum(found.correct()) / 8 == found.claims["accuracy"]
    assert 100 * sum(found.correct("source:match")) / 8 == found.claims["source:match"]
    assert 100 * sum(v.score for v in found.verdicts("source:f1")) / 8 == pytest.approx(
        found.claims["source:f1"]
    )
    assert found.responses[0].usage["input_tokens"] > 0
    assert found.settings["school_science"]["plan"]["config"]["max_tokens"] == 32


def test_every_container_gives_the_same_responses(tmp_path, log, monkeypatch):
    whole = read(fixture("inspect/epochs.eval")).responses
    assert read(fixture("inspect/epochs-chunked.eval")).responses == whole
    expected = read(fixture("inspect/choice.json")).responses
    assert read(deflated(tmp_path / "a.eval", log)).responses == expected
    (tmp_path / "sorted.json").write_text(json.dumps(log, sort_keys=True))
    assert read(tmp_path / "sorted.json").responses == expected
    monkeypatch.setattr(eval_files, "_READ_WHOLE", 0)  # as for huge samples
    assert read(fixture("inspect/epochs.eval")).responses == whole


def test_c_means_correct_and_not_option_c(tmp_path, log):
    grades = [("C", "A"), ("I", "C"), ("N", ""), ("I", "")]
    for sample, (value, answer) in zip(log["samples"], grades, strict=True):
        sample |= {"target": "A", "scores": {"choice": {"value": value, "answer": answer}}}
    log["samples"][3]["output"]["choices"][0]["stop_reason"] = "max_tokens"
    assert [(v.correct, v.extracted, v.status) for v in read(save(tmp_path / "a.json", log)).verdicts()] == [
        (True, "A", "scored"),
        (False, "C", "scored"),
        (False, None, "no_answer"),
        (False, None, "truncated"),
    ]


def test_values_of_every_kind(tmp_path, log):
    for sample, value in zip(log["samples"], (True, "no", "1", float("nan")), strict=True):
        sample["scores"] = {"choice": {"value": value}, "parts": {"value": {"style": "I", "facts": 1}}}
    found = read(save(tmp_path / "a.json", log))
    assert found.correct() == [True, False, True, None]
    assert (found.correct("source:parts/style"), found.correct("source:parts/facts")) == (
        [False] * 4,
        [True] * 4,
    )


def test_the_model_graders_prompt_and_reply_are_kept():
    found = read(fixture("inspect/judged.eval"))
    assert found.correct() == [True, True, None, False]
    response, verdict = found.responses[0], found.verdicts()[0]
    assert (verdict.judge_model, verdict.reply) == ("mockllm/judge", "Compared with the criterion.\nGRADE: C")
    assert response.response in verdict.prompt[0]["content"]
    assert read(fixture("inspect/judged.eval"), threshold=0.5).correct() == [True, True, True, False]


def test_a_custom_judge_is_found_in_the_events(tmp_path, log):
    with eval_files.open_eval(fixture("inspect/judged.eval"), "judged") as file:
        log["samples"] = [file.sample(file.sample_names()[0])]
    log["samples"][0]["scores"]["model_graded_qa"] = {"value": "C"}
    [verdict], stated = (
        read(save(tmp_path / "a.json", log)).verdicts(),
        read(fixture("inspect/judged.eval")).verdicts()[0],
    )
    assert (verdict.judge_model, verdict.prompt, verdict.reply) == (
        stated.judge_model,
        stated.prompt,
        stated.reply,
    )


def test_a_failed_call_is_unscored():
    found = read(fixture("inspect/errored.json"))
    assert [(v.correct, v.status) for v in found.verdicts()] == [
        (True, "scored"),
        (True, "scored"),
        (None, "error"),
    ]
    assert "the run ended in an error" in found.notes


def test_a_retry_fills_in_a_run_whose_calls_all_failed(cli, tmp_path, log):
    failed = [sample | {"scores": {}, "output": {}, "error": {"message": "503"}} for sample in log["samples"]]
    first = save(tmp_path / "first.json", log | {"status": "error", "results": None, "samples": failed})
    assert "nothing to score" in cli("import", first).out
    assert cli("import", fixture("inspect/choice.json")).status == 0
    assert [(row["questions"], row["unscored"]) for row in cli("rank", "--json").json] == [(4, 0)]


def test_an_unfinished_log_and_a_sample_that_was_written_twice(tmp_path, log):
    with pytest.warns(UserWarning, match="Duplicate name"):
        path = deflated(
            tmp_path / "a.eval",
            log,
            "_journal/start.json",
            [log["samples"][0] | {"scores": {"choice": {"value": "C"}}}],
        )
    found = read(path)
    assert found.correct() == [True, False, False, False] and "had not finished" in found.notes


def test_version_1(tmp_path, log):
    log |= {"version": 1, "results": {"scorer": {"name": "choice"}, "metrics": {"accuracy": {"value": 1.0}}}}
    del log["eval"]["scorers"]
    for sample in log["samples"]:
        del sample["scores"], sample["output"]["completion"]
        sample["score"] = {"value": "C"}
    found = read(save(tmp_path / "a.json", log))
    assert (found.correct(), found.claims) == ([True] * 4, {"accuracy": 100})
    assert "metric choice" in found.notes and all(response.response for response in found.responses)


def test_another_reducer_is_not_taken_for_the_mean(tmp_path, log):
    log["results"]["scores"][0] |= {"reducer": "max", "metrics": {"accuracy": {"value": 0.75}}}
    found = read(save(tmp_path / "a.json", log))
    assert found.claims == {"choice (max)": 0.75} and "by max over the epochs" in found.notes


def test_examples_reasoning_and_options_that_were_never_shown(tmp_path, log):
    sample = log["samples"][0]
    turns = [("user", "Up or down?"), ("assistant", "up"), ("user", sample["input"])]
    sample["input"] = [{"role": role, "content": [{"type": "text", "text": text}]} for role, text in turns]
    reply = {
        "role": "assistant",
        "content": [{"type": "reasoning", "reasoning": "Old bones."}, {"type": "text", "text": "fossils"}],
    }
    sample |= {"messages": [*sample["input"], reply], "output": {"choices": [{"message": reply}]}}
    [response] = read(save(tmp_path / "a.json", log | {"samples": [sample]})).responses
    assert (response.run.format, response.gold, response.response) == ("open", ["fossils"], "fossils")
    assert (response.examples, response.steps[0]["text"]) == (
        [{"question": "Up or down?", "answer": "up"}],
        "Old bones.",
    )
    assert len(response.prompt) == 3


def test_a_log_without_samples(tmp_path, log):
    del log["samples"]
    assert list(read(save(tmp_path / "a.json", log)).claims) == ["accuracy"]
    with pytest.raises(LeaderboardError, match="it holds no samples, as the run was cancelled"):
        read(save(tmp_path / "b.json", log | {"status": "cancelled", "results": None}))


def test_a_damaged_member_is_refused(tmp_path):
    path = fixture("inspect/epochs.eval")
    data, member = (
        bytearray(path.read_bytes()),
        zipfile.ZipFile(path).getinfo("samples/school_science-02_epoch_1.json"),
    )
    data[member.header_offset + member.compress_size // 2] ^= 0xFF
    (tmp_path / "a.eval").write_bytes(data)
    with pytest.raises(LeaderboardError, match=r"a\.eval: it is damaged"):
        read(tmp_path / "a.eval")
