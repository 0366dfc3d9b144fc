"""`chat:<model>`, against a mock server on this machine."""

import contextlib
import email.utils
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

import stormagents
from stormenv import Batch

pytest.importorskip("openai", reason="needs the chat extra")
pytestmark = pytest.mark.extra

KEY = "made-up-key-0123456789"
LINE = "--game chasers --set preset=mini --opponents self --games 2 --json r.json"


def completion(content, finish_reason="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


class Mock(BaseHTTPRequestHandler):
    """Answers with the next of the server's `troubles`, a status or a body, and repeats the key as some servers do."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.paths.append(self.path)
        trouble, text = next(self.server.troubles, 200), f"{self.headers['Authorization']} {self.path}\nAnswer: pass"
        if trouble == "late":
            return time.sleep(1)
        usual = completion(text) if trouble == 200 else {"error": text}
        status, body = (trouble, usual) if isinstance(trouble, int) else (200, trouble)
        with contextlib.suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After", self.server.retry_after)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        server.requests, server.paths, server.troubles, server.retry_after = [], [], iter(()), "0"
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


def move_of(spec, game):
    return game.action_names[stormagents.load(spec, game).act(Batch(game, 1).state(0))]


def pauses_of(spec, game):
    """The pauses that one request makes, which are not waited out."""
    pauses = []
    stormagents.load(spec, game).model("Hello", SimpleNamespace(wait=pauses.append))
    return pauses


def test_rate_limits_errors_and_timeouts_are_waited_out_so_many_times(server, mini):
    busy = {"error": {"code": 502, "message": "No provider is free."}}
    server.troubles = iter([429, 503, "late", busy, completion("Answer: data", "error")])
    assert len(pauses_of("chat:m,timeout=0.3", mini)) == 5
    server.troubles = iter([429, 429])
    with pytest.raises(OSError, match="RateLimitError"):
        pauses_of("chat:m,resends=1", mini)


def test_it_pauses_as_long_as_the_server_asks_or_stops_and_says_so(server, mini):
    server.troubles, server.retry_after = iter([429]), "200"
    assert pauses_of("chat:m", mini) == [200]
    server.troubles, server.retry_after = iter([503]), email.utils.formatdate(time.time() + 7200, usegmt=True)
    with pytest.raises(OSError, match=r"a pause of 1\d\d minutes"):
        pauses_of("chat:m", mini)


@pytest.mark.parametrize(
    ("body", "message"),
    [({"error": {"code": 402, "message": "No credit."}}, "No credit"), ({"choices": []}, "not a chat completion")],
)
def test_a_lasting_error_under_status_200_stops_it_at_once(server, mini, body, message):
    server.troubles = iter([body])
    with pytest.raises(OSError, match=message):
        move_of("chat:m", mini)
    assert len(server.requests) == 1


def test_a_reply_that_was_cut_off_is_neither_played_nor_kept(server, mini):
    server.troubles = iter([completion("Answer: data", "length"), completion("Answer: data", "content_filter")])
    assert move_of("chat:m", mini) == move_of("chat:m,reuse=all", mini) == "pass" and len(server.requests) == 3
    server.troubles = iter([completion("Answer: data", "length")])
    with pytest.raises(OSError, match="raise max_tokens"):
        move_of("chat:m,retries=0", mini)


def test_a_reasoning_model_gets_its_settings_and_only_its_text_is_read(server, mini):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Answer: data"}]}
    parts = [{"type": "text", "text": "Answer: "}, {"type": "text", "text": "track"}, thought]
    server.troubles = iter([completion(parts)])
    assert move_of("chat:m,max_completion_tokens=2e3,reasoning_effort=High", mini) == "track"
    assert server.requests[0].items() >= {"max_completion_tokens": 2000, "reasoning_effort": "high"}.items()


def test_the_query_of_an_address_is_sent_and_a_key_in_it_is_not_stored(server, mini, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", os.environ["OPENAI_BASE_URL"] + "/?api-version=2&key=another-key")
    assert move_of("chat:m", mini) == "pass" and server.paths == ["/v1/chat/completions?api-version=2&key=another-key"]
    assert "another-key" not in Path("transcripts/m.jsonl").read_text() + str(stormagents.load("chat:m", mini).about())


def test_it_needs_an_address_and_sound_settings(server, run, monkeypatch):
    assert "temperature" in run(f"evaluate chat:m,temprature=0 {LINE}", 2)
    assert "model's name" in run(f"evaluate chat: {LINE}", 2)
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "no default address" in run(f"evaluate chat:m {LINE}", 2) and not server.requests
