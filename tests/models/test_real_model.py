"""A real model, on both back ends. These need the `local` extra, and download about 600 MB once."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from asking import capital_questions, write_lines

from leaderboard.models.asking import ask, open_backend
from leaderboard.models.backend import ChatRequest, user
from leaderboard.store import reads

pytestmark = pytest.mark.real_model

CAUSAL, ENCODER_DECODER = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/flan-t5-small"
# So small a model cannot follow the built-in prompt.
JUDGE_PROMPT = """Question: {question}
Gold answer: {gold}
Response: {response}

Is the response correct or incorrect?"""
STARTING = 600  # seconds, the download included


@pytest.fixture(scope="module", autouse=True)
def model_cache():
    """Found before each test moves the user's cache folder, so that a model is downloaded only once."""
    from huggingface_hub import constants

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_CACHE", constants.HF_HUB_CACHE)
        yield


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log.txt"
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", CAUSAL, "--host", "127.0.0.1", "--port", str(port)]
    quiet = os.environ | {"OMP_NUM_THREADS": "1"}  # threads that wait for each other crawl on a busy machine
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out, env=quiet) as server:
        try:
            deadline = time.monotonic() + STARTING
            while not _listening(port):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_from_questions_to_run_judge_and_board(served, cli, db, tmp_path):
    questions = write_lines(tmp_path / "capitals.jsonl", capital_questions()[:4])
    where = ("--base-url", served, "--concurrency", 2)
    asked = cli("run", questions, "--model", CAUSAL, "--max-tokens", 16, *where, "--json").json
    assert [(row["format"], row["asked"], row["failed"]) for row in asked] == [("mcq", 4, 0), ("open", 4, 0)]
    assert asked[1]["correct"] >= 2

    prompt = tmp_path / "plain.txt"
    prompt.write_text(JUDGE_PROMPT)
    judging = ("--judge", CAUSAL, "--prompt", prompt, "--max-tokens", 12, "--grader", "judge:small")
    assert cli("grade", *judging, *where, "--format", "open", "--primary").status == 0
    [open_run] = reads.runs(db).query("format == 'open'").run_id
    responses = list(reads.iter_responses(db, open_run))
    for response in responses:
        assert response.usage["input_tokens"] > 20
        assert 0 < response.usage["output_tokens"] <= 16
        assert "SmolLM2-135M" in response.usage["model_version"]
        assert response.response.strip() in response.verdicts[-1].prompt
        assert response.verdicts[-1].reply

    # So small a judge is often wrong: the board must say what it said, whatever that was.
    verdicts = [r.verdicts[-1].correct for r in responses if r.verdicts[-1].correct is not None]
    board = {row["format"]: row for row in cli("rank", "--json").json}
    assert board["open"]["grader"] == "judge:small"
    assert board["open"]["accuracy"] == pytest.approx(100 * sum(verdicts) / len(verdicts))
    assert board["mcq"]["accuracy"] == 25 * asked[0]["correct"]


@pytest.mark.parametrize("model", [CAUSAL, ENCODER_DECODER])
def test_batched_decoding_says_what_generate_says_one_prompt_at_a_time(model):
    import transformers

    texts = ["Say yes.", "Name three colours of the rainbow.", "Is ice cold? Answer yes or no, and no more."]
    backend = open_backend(model, local=True, dtype="float32")
    replies = ask(backend, [ChatRequest([user(text)], 12) for text in texts])

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    kind = transformers.AutoModelForCausalLM if model == CAUSAL else transformers.AutoModelForSeq2SeqLM
    reference = kind.from_pretrained(model, dtype="float32")
    for text, reply in zip(texts, replies, strict=True):
        if model == CAUSAL:
            text = tokenizer.apply_chat_template([user(text)], add_generation_prompt=True, tokenize=False)
        inputs = tokenizer(text, return_tensors="pt")
        [output] = reference.generate(**inputs, max_new_tokens=12, do_sample=False)
        new = output[inputs.input_ids.shape[1] :] if model == CAUSAL else output
        assert reply.text == tokenizer.decode(new, skip_special_tokens=True)


def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_batch():
    backend = open_backend(ENCODER_DECODER, local=True, dtype="float32")
    requests = [ChatRequest([user("Write a sentence about the sea.")], 12, 1.0, seed) for seed in range(3)]
    together = [reply.text for reply in ask(backend, requests)]
    assert len(set(together)) == 3
    assert ask(backend, requests[2:])[0].text == together[2]
