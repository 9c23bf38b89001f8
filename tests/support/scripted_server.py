"""An OpenAI-compatible server on loopback that says what a test tells it to.

    with ScriptedServer(lambda call: "B" if "Norway" in call.prompt else failure(503)) as server:
        cli("run", questions, "--model", "m", "--base-url", server.url)
    assert len(server.calls) == 2

A script is a function from `Call` to a reply's text or a `Raw`, or a list of those to play in order.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: dict  # with lower-case names
    body: dict
    number: int  # from 0, in order of arrival

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def prompt(self):
        return "\n\n".join(message["content"] for message in self.messages)


@dataclass
class Raw:
    body: str | dict | None  # None: hang up without a word
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0  # seconds between bytes
    interim: tuple = ()  # 1xx statuses to send first


def completion(text, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": finish_reason,
    }
    return Raw(
        {"model": "scripted-1", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}
    )


def failure(status, message="It went wrong.", headers=None, **error):
    """By default it asks for an immediate retry, which keeps tests quick."""
    return Raw({"error": {"message": message, **error}}, status, headers or {"retry-after-ms": "1"})


class InstantClock:
    """A clock for `models.waiting` on which a wait takes no real time."""

    def __init__(self):
        self.seconds = 0.0

    def now(self):
        return self.seconds

    def wait(self, seconds, stop):
        if seconds:
            self.seconds += seconds
        return not stop.is_set()


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script, latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.latency = script, latency
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.at_once = self.most_at_once = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def play(self, path, headers, body):
        with self.lock:
            call = Call(path, headers, body, len(self.calls))
            self.calls.append(call)
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            time.sleep(self.latency)
            script = self.script
            reply = script(call) if callable(script) else script[min(call.number, len(script) - 1)]
            return reply if isinstance(reply, Raw) else completion(reply)
        finally:
            with self.lock:
                self.at_once -= 1


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # the client gave up, or was killed
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = self.server.play(
            self.path, {name.lower(): value for name, value in self.headers.items()}, body
        )
        if reply.body is None:
            self.close_connection = True
            return
        content = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        for status in reply.interim:
            self.send_response_only(status)
            self.end_headers()
        self.send_response(reply.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(content),
            **reply.headers,
        }.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        for piece in [content[i : i + 1] for i in range(len(content))] if reply.drip else [content]:
            self.wfile.write(piece)
            time.sleep(reply.drip)

    def log_message(self, *_):
        pass
