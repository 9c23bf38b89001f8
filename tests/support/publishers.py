"""Stand-ins on loopback for GitHub and Hugging Face."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from huggingface_hub import constants

from leaderboard.formats.fetching.catalogue import CATALOGUE
from leaderboard.paths import cache_dir

COMMIT = "ab" * 20
DATA_SET = "datasets/Open-Style/Open-LLM-Benchmark"


class Publisher(BaseHTTPRequestHandler):
    """Serves `files`, and lists each GET in `asked`. A path first gets each (status, headers) in `first`."""

    def do_HEAD(self):
        self.server.tokens.append(self.headers.get("Authorization"))
        body = self.server.files.get(self.path)
        status, headers = (self.server.first.get(self.path) or [self._usual(body)]).pop(0)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        return body if status == 200 else b""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.wfile.write(self.do_HEAD())

    def _usual(self, body):
        if body is None:
            return 404, {}
        if "/resolve/" in self.path:
            return 200, hub_headers(body) | {"Content-Length": len(body)}
        return 200, {"Content-Length": self.server.length} if self.server.length else {}

    def log_message(self, *arguments):
        pass


@contextmanager
def publishing(tls=None):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.files, server.first, server.asked, server.tokens, server.length = {}, {}, [], [], None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def point_at(monkeypatch, port):
    for name in ("LEADERBOARD_GITHUB_URL", "HF_ENDPOINT"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # huggingface_hub read these when it was imported. Its telemetry would call the real Hub.
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(cache_dir() / "no-saved-token"))
    monkeypatch.delenv("HF_TOKEN", raising=False)


def hub_headers(body):
    """What the Hub says of a file."""
    return {"X-Repo-Commit": COMMIT, "ETag": f'"{hashlib.sha256(body).hexdigest()}"'}


def archive_path(name):
    return f"/{CATALOGUE[name].repository}/archive/{CATALOGUE[name].commit}.tar.gz"


def publish_data_set(publisher, files, configurations=None):
    listing = {
        "id": DATA_SET,
        "sha": COMMIT,
        "siblings": [{"rfilename": name} for name in ["README.md", *files]],
    }
    listing["cardData"] = {"configs": configurations}
    publisher.files[f"/api/{DATA_SET}/revision/main"] = json.dumps(listing).encode()
    for name, content in files.items():
        publisher.files[f"/{DATA_SET}/resolve/{COMMIT}/{name}"] = json.dumps(content).encode()
