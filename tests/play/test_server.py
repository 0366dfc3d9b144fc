import socket

import pytest

import stormenv
import tiny_runs
from play.shared_game import shared_game
from stormagents.cli import main
from stormagents.play.lobby import Lobby
from stormagents.play.roster import Roster
from stormenv.replays import Replay

pytest.importorskip("fastapi", reason="needs the play extra")
pytest.importorskip("httpx", reason="needs the test-all extra")
import httpx
from fastapi.testclient import TestClient

from stormagents.play.routes import make_app

pytestmark = pytest.mark.extra

DUEL = {"game": "royale", "options": {"num_players": "2"}, "seats": ["person", "random"], "seed": "1"}


def new_server():
    return TestClient(make_app(Lobby(Roster(), stormenv.load("royale"))), base_url="http://127.0.0.1:8765")


@pytest.fixture
def client():
    return new_server()


def start(client, **changes):
    return client.post("/api/tables", json=DUEL | changes)


def move(client, view, *moves):
    return post(client, view, "moves", moves=moves)


def post(client, view, route, **body):
    address, claim = f"/api/tables/{view['id']}/{route}", {"claim": view.get("claim", "")}
    return client.post(address, params=claim, json={"revision": view["revision"], **body})


def get(client, view, route="", **query):
    return client.get(f"/api/tables/{view['id']}{route}", params={"claim": view.get("claim", ""), **query})


def first_move(view):
    return view["groups"][0]["choices"][0]["name"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "elsewhere.example:port"},
        {"Host": "[elsewhere"},
        {"Origin": "http://elsewhere.example"},
    ],
)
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
    assert refused.status_code == 400 and get(client, view).json() | {"fault": ""} == view
    after = move(client, view, first_move(view)).json()
    repeated = move(client, view, first_move(view))
    assert repeated.status_code == 409 and "nothing was changed" in repeated.json()["error"]
    assert get(client, view).json() | {"fault": ""} == after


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


@pytest.mark.parametrize("secret_loot", ["false", "true"])
def test_a_game_goes_on_after_a_restart_as_it_would_have(client, secret_loot):
    view = start(client, options={"num_players": "2", "secret_loot": secret_loot}).json()
    view = post(client, move(client, view, first_move(view)).json(), "undo", warned=True).json()
    after = [move(server, view, "drop:7").json() for server in (new_server(), client)]
    assert after[0]["log"] == after[1]["log"] and after[0]["revision"] == after[1]["revision"]
    assert get(new_server(), {"id": "0" * 20}).status_code == 404


def test_a_game_that_was_dropped_from_memory_is_read_again(monkeypatch):
    monkeypatch.setattr("stormagents.play.hosting.MOST_GAMES", 1)
    client = new_server()
    first, _ = start(client).json(), start(client, seed="2")
    assert get(client, first).json()["text"] == first["text"]


def test_a_folder_that_cannot_be_written_to_stops_no_game(tmp_path):
    (tmp_path / "state").write_text("a file where the folder should be")
    with pytest.warns(UserWarning, match="games cannot be kept in"):
        assert start(new_server()).status_code == 200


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


def test_the_lobby_says_what_a_preset_changes(client):
    form = client.post("/api/lobby", json={"game": "royale", "options": {"preset": "rulebook"}}).json()
    assert "Offers a turn (9)" in form["preset_note"] and "before the dice (yes)" in form["preset_note"]
    assert client.post("/api/lobby", json={"game": "royale"}).json()["preset_note"] == ""


@pytest.mark.parametrize(
    ("game", "options", "error"),
    [
        ("royale", {"max_hp": "1"}, "HP at the start: must be from 3 to 99"),
        ("royale", {"max_hp": "["}, "HP at the start: "),
        ("royale", {"loot_deck": "{med_kit: -1}"}, "Loot deck, med_kit: must be"),
        ("riders", {"relics": "[z9]"}, "Spaces with a relic, entry 1: unknown space"),
        ("chasers", {"sheets": "[[3, 4, 5, 6]]"}, "Each seat's driving"),
    ],
)
def test_the_lobbys_errors_use_its_labels(client, game, options, error):
    message = client.post("/api/lobby", json={"game": game, "options": options}).json()["error"]
    assert message.startswith(error) and "num_players" not in message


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


def test_a_shared_game_is_sent_only_to_the_page_that_claimed_the_screen(client):
    covered = client.post("/api/replays", json={"text": shared_game().dumps()}).json()
    assert covered.keys() == {"id", "game", "seats", "revision", "is_covered", "claimants"}
    assert "not player 0's turn" in post(client, covered, "hand-over", seat=0).json()["error"]
    lapsed, view = (post(client, covered, "hand-over", seat=1).json() for _ in range(2))
    assert view["viewer"] == 1 and "draws a card face down" in str(view["log"])
    for page in (covered, lapsed):
        assert get(client, page).json() == get(client, page, at=0).json() == covered
        refusals = [
            get(client, page, f"/{what}", at=0, agent="greedy", warned=True)
            for what in ("opinions", "prospects", "replay")
        ]
        refusals += [move(client, page, "move"), post(client, page, "replies"), post(client, page, "undo", warned=True)]
        refusals += [
            post(client, page, "review", seats=[1]),
            post(client, page, "take-over", at=0, seats=view["seats"], warned=True),
        ]
        assert all("not been claimed" in each.json()["error"] for each in refusals)
    assert "the others' secrets" in get(client, view, "/replay", warned=True).json()["error"]
    copy = post(client, view, "take-over", at=view["last"], seats=view["seats"], warned=True).json()
    assert copy["is_covered"] and get(new_server(), view).json() == covered


@pytest.mark.slow
def test_beyond_this_machine_the_link_has_a_token_that_every_request_needs():
    with tiny_runs.start("play", "--game", "chasers", "--no-browser", "--host", "0.0.0.0", "--port", 0) as server:
        try:
            link = server.stdout.readline().split()[2]
            address, token = link.split("?token=")
            with httpx.Client(base_url=address, trust_env=False, follow_redirects=True, timeout=120) as browser:
                refused = [browser.get(path).status_code for path in ("/", "/api/lobby", "/?token=", "/?token=é")]
                assert refused == [403] * 4 and len(token) >= 32
                assert browser.get(link).url == address
                assert browser.get("/api/lobby").json()["game"] == "chasers-v0"
        finally:
            server.terminate()


def test_a_port_in_use_gets_a_plain_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit) as stop:
        main(["play", "--no-browser", "--port", str(taken.getsockname()[1])])
    assert stop.value.code == 2 and "is in use" in capsys.readouterr().err
