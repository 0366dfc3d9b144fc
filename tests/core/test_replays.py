import numpy as np
import pytest
from PIL import Image
from ruamel.yaml import YAML

import stormenv
from driving import SHORT_GAMES, every_game, random_actions
from stormagents.cli import main
from stormenv.core.replay import MAX_BYTES
from stormenv.io import InputError
from stormenv.replays import Replay, read_replay

BY_HAND = """\
game: Royale
options: {num_players: 2, trade_offers: 0}
moves:  # `move` comes last
  - first:1
  - "drop:0"

  DROP:4   # on a campfire
  - roll:3
  - face:bandages
  - move
"""


def played(name):
    game, rng, actions = stormenv.load(name, **SHORT_GAMES[name]), np.random.default_rng(0), []
    batch = stormenv.Batch(game, 1, seed=4, autoreset=False, purpose="test", first_game=7)
    while batch.to_move[0] >= 0:
        actions += random_actions(batch.masks, rng).tolist()
        batch.step(actions[-1:])
    return Replay.from_actions(game, actions, seed=4, purpose="test", game_id=7), batch.state(0)


@every_game
def test_a_batch_s_game_is_rebuilt_from_its_actions_and_survives_a_file(name, tmp_path):
    replay, end = played(name)
    replay.save(tmp_path / "new folder" / "game.yaml")
    loaded = read_replay(tmp_path / "new folder" / "game.yaml")
    assert loaded.moves == replay.moves and len(loaded.states()) == len(replay.moves) + 1
    assert loaded.states()[-1] == end
    assert YAML(typ="safe").load(replay.dumps())["moves"] == list(replay.moves)


@every_game
def test_forced_moves_may_be_left_out(name):
    replay, _ = played(name)
    choices = [len(state.legal_actions() or state.chance_outcomes()) > 1 for state in replay.states()]
    short = Replay(replay.game, [move for move, choice in zip(replay.moves, choices, strict=False) if choice])
    loaded = Replay.loads(short.dumps())
    assert len(short.moves) < len(loaded.moves) and loaded.moves == replay.moves[: len(loaded.moves)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_unfinished_game_typed_on_windows_is_read(tmp_path, encoding):
    (tmp_path / "partie é.txt").write_bytes(BY_HAND.replace("\n", "\r\n").encode(encoding))
    replay = read_replay(tmp_path / "partie é.txt")
    assert replay.states()[-1].to_dict()["position"] == [4, 3]


def test_notes_come_back_whatever_they_hold():
    notes = {"seats": ["a\nmoves:\n- end", "é\u00a0\x85😀\ud800 # x"], "true": None, "<<": {"a": 1}, "rate": 1e-05}
    assert Replay.loads(Replay(stormenv.load("royale"), (), notes).dumps()).notes == notes


@pytest.mark.parametrize("note", [float("nan"), object(), "x" * 100_000], ids=["nan", "object", "long"])
def test_notes_that_could_not_be_read_back_are_not_written(note, tmp_path):
    with pytest.raises(InputError, match="notes"):
        Replay(stormenv.load("royale"), (), {"note": note}).save(tmp_path / "game.yaml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("roll:3", "roll:7", r"game.yaml, line 8: 'roll:7' is illegal for chance; legal: .*roll:6"),
        ("Royale", "royal", r"line 1: game: unknown game .* did you mean 'royale'"),
        ("num_players: 2", "num_players: 1", r"line 2: num_players: must be from 2"),
        ("num_players: 2", "rules: other.yaml", r"line 2: rules: unknown key"),
        ("game:", "format: 2\ngame:", r"line 1: format: .* upgrade"),
        ("options:", "option:", r"line 2: option: unknown key; did you mean 'options'"),
        ("moves:", "", "is not a replay"),
        ("game: Royale", "", "game: this key is required"),
        ("- move", " " * MAX_BYTES, "limit"),
    ],
    ids=range(9),
)
def test_a_fault_is_reported_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        Replay.loads(BY_HAND.replace(old, new), "game.yaml")


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["replay", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def test_the_command_tells_a_game_and_draws_it(tmp_path, capsys):
    (tmp_path / "game.yaml").write_text('notes: {by: "[bold]\\e[2J"}\n' + BY_HAND)
    code, out, _ = run(capsys, tmp_path / "game.yaml", "--gif", tmp_path / "game.gif")
    assert code == 0 and "4. Player 1 rolls 3." in out and "unfinished" in out and r"by: [bold]\x1b[2J" in out
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames > 1


def test_the_command_gives_the_result_and_exits_with_2_on_a_move_after_the_end(tmp_path, capsys):
    replay, end = played("chasers")
    replay.save(path := tmp_path / "game.yaml")
    assert f"Returns: player 0 {end.returns()[0]:+.3g}" in run(capsys, path, "--quiet")[1]
    assert run(capsys, path, "--gif", path)[0] == 2 and path.read_text() == replay.dumps()
    path.write_text(replay.dumps() + "- pass\n")
    code, out, err = run(capsys, path)
    assert (code, out) == (2, "") and f"line {replay.dumps().count(chr(10)) + 1}: 'pass' cannot be played" in err


def test_a_fenced_replay_with_an_emoji_for_a_card_is_read():
    name = "\U0001f469\u200d\U0001f3a8"
    deck = [{"name": name, "copies": 1, "proximity": [1, 4]}]
    replay = Replay.from_actions(stormenv.load("chasers", preset="mini", deck=deck), ["pass", "pass"], seed=0)
    assert Replay.loads(f"```yaml\n{replay.dumps()}```\n").moves == ("pass", "pass", f"card:{name}")
