import io
import re

import pytest

import stormenv
from driving import slow
from play.shared_game import shared_game
from stormagents.cli import main
from stormenv.replays import Replay, read_replay

DUEL = ["--game", "royale", "--seat", "person", "--seat", "greedy", "--seed", "3"]


@pytest.fixture
def typing(monkeypatch, capsys):
    def run(arguments, *lines):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        with pytest.raises(SystemExit) as stop:
            main(["play", "--terminal", *map(str, arguments)])
        assert stop.value.code == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        (DUEL, "wins"),
        (["--game", "chasers", "--seed", 1], "The team scores"),
        slow(["--game", "riders", "--set", "max_rounds=3", "--seed", 1], "Look back over"),
    ],
)
def test_a_whole_game_is_played_by_number(typing, arguments, ending):
    assert ending in typing(arguments, *["1"] * 2000)


def test_what_is_not_a_move_is_told_and_play_goes_on(typing):
    told = typing(DUEL, "99", "hint", "graph")
    assert "'99' is not a move: type a number from 1 to 32" in told and "suggests" in told and "Chance of win" in told


def test_an_undone_move_is_not_saved_and_a_saved_game_goes_on(typing, tmp_path):
    typing(DUEL, "drop:4", "undo", "drop:5", f"save {tmp_path / 'a.yaml'}", "1", f"save {tmp_path / 'b.yaml'}")
    typing(["--replay", tmp_path / "a.yaml"], "1", f"save {tmp_path / 'c.yaml'}")
    moves = read_replay(tmp_path / "b.yaml").moves
    assert "drop:5" in moves[:3] and read_replay(tmp_path / "c.yaml").moves == moves


def test_a_new_game_does_not_replace_the_saved_one_of_its_seed(typing):
    first, second = (typing(DUEL, move).split("--replay ")[-1].strip() for move in ("drop:4", "drop:5"))
    assert "drop:4" in read_replay(first).moves[:3] and "drop:5" in read_replay(second).moves[:3]
    assert typing(["--replay", first], "1").endswith(f"{first}\n")


def test_a_game_can_be_taken_over_from_an_earlier_position(typing, tmp_path):
    typing(DUEL, "drop:4", "1", "go 0", "take 0 1", "drop:9", f"save {tmp_path / 'a.yaml'}")
    replay = read_replay(tmp_path / "a.yaml")
    assert replay.moves[1:] == ("drop:9",) and replay.notes["seats"] == ["person", "person"]


def test_a_finished_game_says_why_and_is_reviewed(typing):
    seats = ["--seat", "person"] * 2
    told = typing(["--game", "chasers", "--set", "preset=mini", *seats, "--seed", 1], *["pass"] * 30)
    assert "Chance 5 in 6" in told and "score" in told.partition("The team scores")[2].partition("Look back")[0]
    told = typing(["--replay", told.split("--replay ")[-1].strip()], "review")
    assert "passes.\n  Better: Try to" in told and "optimal confirms" in told
    assert "each cost is exact" in told and "luck" not in told


def test_taking_over_at_an_agents_mistake_gives_a_person_that_seat(typing):
    seats = ["--seat", "person", "--seat", "random"]
    kept = typing(["--game", "chasers", "--set", "preset=mini", *seats, "--seed", 1], *["pass"] * 30).split()[-1]
    position = re.search(r"go \d+", typing(["--replay", kept], "review 1"))[0]
    told = typing(["--replay", kept], "review 1", position, "take")
    assert "Player 1: person.\n" in told and "Player 1, your move" in told
    assert f"review this game with: stormenv play --terminal --replay {kept}" in told


def test_a_shared_game_shows_nothing_until_the_next_person_types_their_number(typing, tmp_path):
    shared_game("med_kit").save(tmp_path / "a.yaml")
    assert "drops on" not in typing(["--replay", tmp_path / "a.yaml"], "", "", "0")
    told = typing(["--replay", tmp_path / "a.yaml"], "1", "take", "y", "", "")
    assert "draws a card face down" in told and "draws a med kit" not in told
    assert told.count("Player 1, your move") == 1


def test_secrets_are_kept_and_saving_them_is_asked_about(typing, tmp_path):
    game = stormenv.load("royale", num_players=2, secret_loot=True)
    moves = ("first:1", "drop:3", "drop:20", "roll:1", "face:bandages", "move", "loot:med_kit")
    Replay(game, moves, {"seed": 987654, "seats": ["person", "greedy"]}).save(tmp_path / "a.yaml")
    told = typing(["--replay", tmp_path / "a.yaml"], f"save {tmp_path / 'b.yaml'}", "n", "undo", "n")
    assert "draws a card face down" in told and "face down: 1 unknown" in told and "987654" not in told
    assert told.count("Nothing was done.") == 2 and not (tmp_path / "b.yaml").exists()
