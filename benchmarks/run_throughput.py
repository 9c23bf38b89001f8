"""The CPU time that `run` spends on a call, against the `openai` client alone making the same calls.

`run` also reads the questions, and journals, grades and stores the replies. The server answers at once.
"""

import json
import multiprocessing
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openai

import leaderboard

AT_ONCE = 8
CALLS = 3000

_CHOICE = {"message": {"content": "The answer is B."}, "finish_reason": "stop"}
_BODY = json.dumps({"choices": [_CHOICE], "usage": {"prompt_tokens": 40, "completion_tokens": 5}}).encode()


class _Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response_only(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(_BODY)))
        self.end_headers()
        self.wfile.write(_BODY)


def _client_alone(url: str) -> float:
    """CPU seconds."""
    completions = openai.OpenAI(base_url=url, api_key="none").chat.completions

    def call(number: int) -> None:
        completions.create(model="m", messages=[{"role": "user", "content": f"What is {number} + 1?"}])

    start = time.process_time()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(call, range(CALLS)))
    return time.process_time() - start


def _whole_run(url: str, folder: Path) -> float:
    """CPU seconds."""
    rows = (
        {"question": f"What is {n} + 1?", "choices": [str(n + step) for step in range(4)], "gold": "B"}
        for n in range(CALLS)
    )
    questions = folder / "sums.jsonl"
    questions.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    run = leaderboard.run  # imported before the clock starts
    start = time.process_time()
    done = run(questions, model="m", format="mcq", base_url=url, concurrency=AT_ONCE, db=folder / "db")
    if done.correct.sum() != CALLS:
        raise RuntimeError(f"Only {done.correct.sum()} of {CALLS} calls were answered and graded right.")
    return time.process_time() - start


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server, tempfile.TemporaryDirectory() as folder:
        # In a process of its own, so that its CPU time is not counted.
        serving = multiprocessing.get_context("fork").Process(target=server.serve_forever, daemon=True)
        serving.start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        alone, whole = _client_alone(url), _whole_run(url, Path(folder))
        serving.kill()
    print(
        f"{CALLS:,} calls, {AT_ONCE} at once: `run` takes {1000 * whole / CALLS:.1f} ms of CPU a call, and the "
        f"client alone {1000 * alone / CALLS:.1f} ms ({whole / alone:.2f} times)"
    )


if __name__ == "__main__":
    main()
