"""`run` against a server that takes 100 ms a reply, 32 calls at once. The target is 85% of the ideal rate.

The clock covers all of `leaderboard.run`: reading the questions, asking, journalling, grading and storing.
With `--through-openai`, the calls take the route that calls to OpenAI take.
"""

import asyncio
import json
import multiprocessing
import os
import socket
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import leaderboard

LATENCY = 0.1
AT_ONCE = 32
CALLS = 12_800
RUNS = 3
TARGET = 0.85

_CHOICE = {"message": {"content": "The answer is B."}, "finish_reason": "stop"}
_BODY = json.dumps({"choices": [_CHOICE], "usage": {"prompt_tokens": 40, "completion_tokens": 5}})
_REPLY = f"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {len(_BODY)}\r\n\r\n{_BODY}"


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            await asyncio.sleep(LATENCY)
            writer.write(_REPLY.encode())


def _serve(listener: socket.socket) -> None:
    """In a process of its own, so that it takes no turns from the client's interpreter."""

    async def forever() -> None:
        await (await asyncio.start_server(_answer, sock=listener)).serve_forever()

    asyncio.run(forever())


def _timed(url: str) -> tuple[float, float]:
    """The wall and CPU seconds of one run."""
    with tempfile.TemporaryDirectory() as folder:
        questions = Path(folder, "sums.jsonl")
        rows = (
            {"question": f"What is {n} + 1?", "choices": [str(n + step) for step in range(4)], "gold": "B"}
            for n in range(CALLS)
        )
        questions.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        run = leaderboard.run
        start, cpu = time.perf_counter(), time.process_time()
        done = run(
            questions, model="m", format="mcq", base_url=url, concurrency=AT_ONCE, db=Path(folder, "db")
        )
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    if done.correct.sum() != CALLS:
        raise RuntimeError(f"Only {done.correct.sum()} of {CALLS} calls were answered and graded right.")
    return seconds, cpu


def main() -> None:
    ideal, shares = AT_ONCE / LATENCY, []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = multiprocessing.Process(target=_serve, args=(listener,), daemon=True)
        server.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        if "--through-openai" in sys.argv:
            os.environ |= {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none"}
        for _ in range(RUNS):
            with multiprocessing.Pool(1) as fresh:  # so that every run pays for what `run` loads at first use
                seconds, cpu = fresh.apply(_timed, [url])
            shares.append(CALLS / seconds / ideal)
            print(
                f"{CALLS:,} calls in {seconds:.1f} s ({shares[-1]:.1%}), {1000 * cpu / CALLS:.2f} ms of CPU a call"
            )
        server.kill()
    print(f"Median: {median(shares):.1%} of the ideal {ideal:.0f} calls a second (target {TARGET:.0%})")


if __name__ == "__main__":
    main()
