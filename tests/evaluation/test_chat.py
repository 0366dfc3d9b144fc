"""`chat:<model>`, against a mock server on this machine."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import stormagents
from stormenv import Batch

pytest.importorskip("openai", reason="needs the chat extra")
pytestmark = pytest.mark.extra

KEY = "made-up-key-0123456789"
LINE = "--game chasers --set preset=mini --opponents self --games 2 --json r.json"


class Mock(BaseHTTPRequestHandler):
    """Meets each request with the next of the server's `troubles`, and repeats the key as a careless server does."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status = next(self.server.troubles, 200)
        if status == "late":
            return time.sleep(1)
        message = {"content": f"{self.headers['Authorization']}\nAnswer: pass"}
        body = json.dumps({"choices": [{"message": message}]} if status == 200 else {"error": message}).encode()
        with contextlib.suppress(OSError):
            self.send_response(status)
            for header in (("Content-Type", "application/json"), ("Content-Length", len(body)), ("Retry-After", 0.01)):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        server.requests, server.troubles = [], iter(())
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_a_refusal_stops_it_the_same_command_goes_on_and_no_key_is_stored(server, run):
    server.troubles = iter([200, 429, 200, 401])
    line = f"evaluate chat:Org/Model:7b,temperature=0,concurrency=1 {LINE} --report r.html --workers 2"
    failure, printed = run(line, 1), run(line)
    assert "401" in failure and "transcripts" in failure and "Language models" in printed and "warning" not in printed
    (about,) = json.loads(Path("r.json").read_text())["agents"].values()
    assert about["reused_replies"] == 2 and len(server.requests) == about["replies"] + 2
    assert (server.requests[0]["model"], server.requests[0]["temperature"]) == ("Org/Model:7b", 0)
    assert KEY not in failure + printed + "".join(file.read_text() for file in Path().rglob("*.*"))


@pytest.mark.slow
def test_rate_limits_errors_and_timeouts_are_waited_out_so_many_times(server, mini):
    server.troubles, state = iter([429, 503, "late"]), Batch(mini, 1).state(0)
    assert mini.action_names[stormagents.load("chat:m,timeout=0.5", mini).act(state)] == "pass"
    server.troubles = iter([429, 429])
    with pytest.raises(OSError, match="RateLimitError"):
        stormagents.load("chat:other,resends=1", mini).act(state)


def test_it_needs_an_address_and_sound_settings(server, run, monkeypatch):
    assert "temperature" in run(f"evaluate chat:m,temprature=0 {LINE}", 2)
    assert "model's name" in run(f"evaluate chat: {LINE}", 2)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "no default address" in run(f"evaluate chat:m {LINE}", 2) and not server.requests
