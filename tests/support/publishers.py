"""Stand-ins on loopback for GitHub and Hugging Face."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from leaderboard.formats.fetching.catalogue import CATALOGUE

COMMIT = "ab" * 20
DATA_SET = "datasets/Open-Style/Open-LLM-Benchmark"


class Publisher(BaseHTTPRequestHandler):
    """Serves `files`. Before that, a path gets each (status, headers) that `first` lists for it."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.tokens.append(self.headers.get("Authorization"))
        body = self.server.files.get(self.path)
        length = {"Content-Length": self.server.length} if self.server.length else {}
        status, headers = (self.server.first.get(self.path) or [(404 if body is None else 200, length)]).pop(
            0
        )
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if status == 200 else b"")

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


def archive_path(name):
    return f"/{CATALOGUE[name].repository}/archive/{CATALOGUE[name].commit}.tar.gz"


def publish_data_set(publisher, files, configurations=None):
    listing = {"sha": COMMIT, "siblings": [{"rfilename": name} for name in ["README.md", *files]]}
    listing["cardData"] = {"configs": configurations}
    publisher.files[f"/api/{DATA_SET}/revision/main"] = json.dumps(listing).encode()
    for name, content in files.items():
        publisher.files[f"/{DATA_SET}/resolve/{COMMIT}/{name}"] = json.dumps(content).encode()
