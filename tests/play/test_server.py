import socket

import pytest

import stormenv
from stormagents.cli import main
from stormagents.play.hosting import MOST_GAMES
from stormagents.play.lobby import Lobby
from stormagents.play.roster import Roster
from stormenv.replays import Replay

pytest.importorskip("fastapi", reason="needs the play extra")
pytest.importorskip("httpx", reason="needs the test-all extra")
from fastapi.testclient import TestClient

from stormagents.play.routes import make_app

pytestmark = pytest.mark.extra

DUEL = {"game": "royale", "options": {"num_players": "2"}, "seats": ["person", "random"], "seed": "1"}


@pytest.fixture
def client():
    return TestClient(make_app(Lobby(Roster(), stormenv.load("royale"))), base_url="http://127.0.0.1:8765")


def start(client, **changes):
    return client.post("/api/tables", json=DUEL | changes)


def move(client, view, *moves):
    return client.post(f"/api/tables/{view['id']}/moves", json={"revision": view["revision"], "moves": moves})


def first_move(view):
    return view["groups"][0]["choices"][0]["name"]


@pytest.mark.parametrize("headers", [{"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}])
def test_another_host_or_origin_is_refused(client, headers):
    assert client.post("/api/tables", json=DUEL, headers=headers).status_code == 403
    assert client.post("/api/tables", json=DUEL, headers={"Origin": "http://127.0.0.1:8765"}).status_code == 200


def test_a_request_must_be_small_json(client):
    in_pieces = {"content": iter([b" " * 2**19] * 3), "headers": {"Content-Type": "application/json"}}
    for large in ({"json": {"text": "x" * 2**20}}, in_pieces):
        answer = client.post("/api/replays", **large)
        assert answer.status_code == 413 and "1,024 KiB" in answer.json()["error"]
        assert answer.headers["x-content-type-options"] == "nosniff"
    assert client.post("/api/tables", data={"game": "royale"}).status_code == 415


@pytest.mark.parametrize("agent", ["os:getcwd", "pyproject.toml", "mcts:100000000"])
def test_a_request_can_name_no_module_file_or_endless_search(client, agent):
    answer = start(client, seats=["person", agent])
    assert answer.status_code == 400 and "is not an agent here" in answer.json()["error"]


def test_a_request_can_name_no_rules_file(client, tmp_path):
    (tmp_path / "rules.yaml").write_text("max_hp: 5")
    assert start(client, options={"num_players": "2", "rules": str(tmp_path / "rules.yaml")}).status_code == 400


def test_an_illegal_stale_or_repeated_move_changes_nothing(client):
    view = start(client).json()
    refused = move(client, view, first_move(view), "accept")
    assert refused.status_code == 400 and client.get(f"/api/tables/{view['id']}").json() == view
    after = move(client, view, first_move(view)).json()
    repeated = move(client, view, first_move(view))
    assert repeated.status_code == 409 and "nothing was changed" in repeated.json()["error"]
    assert client.get(f"/api/tables/{view['id']}").json() == after


def test_an_undo_does_not_change_the_dice(client):
    view = start(client).json()
    after = move(client, view, first_move(view)).json()
    undone = client.post(f"/api/tables/{view['id']}/undo", json={"revision": after["revision"]}).json()
    assert undone["text"] == view["text"] != after["text"]
    assert move(client, undone, first_move(view)).json()["text"] == after["text"]


def test_a_saved_game_goes_on_as_the_original_does(client):
    view = start(client).json()
    view = move(client, view, first_move(view)).json()
    copy = client.post("/api/replays", json=client.get(f"/api/tables/{view['id']}/replay").json()).json()
    assert move(client, copy, first_move(view)).json()["log"] == move(client, view, first_move(view)).json()["log"]


def test_only_so_many_games_are_held(client):
    first, *_, last = (start(client).json() for _ in range(MOST_GAMES + 1))
    assert [client.get(f"/api/tables/{view['id']}").status_code for view in (first, last)] == [404, 200]


def test_solved_chasers_gives_the_true_cost_of_each_move(client):
    view = start(client, game="chasers", options={"preset": "mini"}, seats=["person", "person"]).json()
    opinions = client.get(f"/api/tables/{view['id']}/opinions", params={"agent": "optimal", "at": 0}).json()["opinions"]
    assert opinions[0]["cost"] == 0 < opinions[-1]["cost"]
    prospects = client.get(f"/api/tables/{view['id']}/prospects", params={"agent": "optimal", "at": 0}).json()
    assert prospects["now"] == ["11.19"]


def test_the_log_is_whole_and_no_line_is_sent_twice(client):
    view = start(client).json()
    address = f"/api/tables/{view['id']}"
    move(client, view, first_move(view))
    whole, rest = (client.get(address, params={"known": known}).json() for known in ("", view["log_id"]))
    assert view["log"] + rest["log"] == whole["log"] != rest["log"]
    client.post(f"{address}/undo", json={"revision": whole["revision"]})
    assert client.get(address, params={"known": whole["log_id"]}).json()["log"] == view["log"]


def test_the_lobby_titles_the_options_and_says_which_agents_fit(client):
    form = client.post("/api/lobby", json={"game": "royale", "options": {"secret_loot": "true"}}).json()
    assert {"Face-down loot", "Preset"} < {option["title"] for option in form["options"]}
    assert "no ppo for" in form["who_fits"] and "can play it: expert, heuristic" in form["who_fits"]
    assert client.post("/api/lobby", json={"game": "royale"}).json()["who_fits"] == ""


def with_a_hidden(card, client):
    """The view of a person in seat 0, whose rival has drawn that card face down and is to move."""
    game = stormenv.load("royale", num_players=2, secret_loot=True)
    moves = ["first:1", "drop:3", "drop:20", "roll:1", "face:bandages", "move", f"loot:{card}", "end"]
    replay = Replay(game, (*moves, "roll:1", "face:wall"), {"seed": 5, "seats": ["person", "greedy"]})
    return client.post("/api/replays", json={"text": replay.dumps()}).json()


def test_nothing_that_the_page_is_sent_depends_on_a_rivals_secret(client):
    def everything(card):
        view = with_a_hidden(card, client)
        asked = [(what, at) for what in ("", "/opinions", "/prospects") for at in range(view["last"] + 1)]
        address = f"/api/tables/{view['id']}"
        sent = [client.get(address + what, params={"at": at, "agent": "greedy"}).json() for what, at in asked]
        return [each | {"id": "", "graph": "", "is_whole": ""} for each in [view, *sent]]

    # With a med kit at full HP the rival has fewer legal moves than with a clinger.
    sent = everything("med_kit")
    assert sent == everything("clinger")
    assert sent[0]["seed"] == "hidden" and "draws a card face down" in str(sent[0]["log"])
    assert any(each.get("opinions") for each in sent) and any("its secret" in each.get("remark", "") for each in sent)


def test_what_would_show_a_secret_needs_a_warning(client):
    view = with_a_hidden("clinger", client)
    address, change = f"/api/tables/{view['id']}", {"revision": view["revision"]}
    take_over = change | {"at": 0, "seats": ["greedy", "person"]}
    refusals = [client.get(f"{address}/replay"), client.post(f"{address}/undo", json=change)]
    for refusal in (*refusals, client.post(f"{address}/take-over", json=take_over)):
        assert refusal.status_code == 400 and "has secrets" in refusal.json()["error"]
    assert "once it is over" in client.post(f"{address}/review", json=change | {"seats": [0]}).json()["error"]
    assert "loot:clinger" in client.get(f"{address}/replay", params={"warned": True}).json()["text"]


def test_a_port_in_use_gets_a_plain_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit) as stop:
        main(["play", "--no-browser", "--port", str(taken.getsockname()[1])])
    assert stop.value.code == 2 and "is in use" in capsys.readouterr().err
