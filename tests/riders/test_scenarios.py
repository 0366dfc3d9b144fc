import subprocess
import sys

import numpy as np
import pytest

import stormagents
import stormenv
from stormagents.evaluation.matches import score
from stormenv.games.riders.options import SCENARIOS

CITADEL = (SCENARIOS / "citadel.yaml").read_text()


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("3 |. . .D. . .D. . .|", "3 |. . .D. . .D. .|", "ragged"),
        ("2 |. .|.|. . .|. . .|", "2 |. .|.|. x .|. . .|", "expected a space"),
        ("portals: [[a5, i1]]", "portals: [[a5]]", "unpaired portal"),
        ("{kind: wolf, space: g5}", "{kind: wolf, space: a3}", "a3 is overfull"),
        ("{kind: ogre, space: e3}", "{kind: oger, space: e3}", "did you mean 'ogre'"),
        ("spawns: [e1, e5]", "spawns: [e1, e9]", "unknown space 'e9'"),
        ("cards: [hex, leech]", "cards: [hex, leach]", "did you mean 'leech'"),
        ("attack: melee 4}", "attack: melee 40}", "1 to 12 dice"),
        ("quests_to_win: 3", "quests_to_win: 4", "more than the 3"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_line_and_cause(good, bad, cause, tmp_path):
    (tmp_path / "bad.yaml").write_text(CITADEL.replace(good, bad, 1))
    line = CITADEL[: CITADEL.index(good)].count("\n") + 1
    with pytest.raises(ValueError, match=rf"bad.yaml(:|, line ){line}\b.*{cause}"):
        stormenv.load("riders", rules=tmp_path / "bad.yaml")


def test_a_users_file_gives_the_same_game_as_the_preset(tmp_path):
    (tmp_path / "own.yaml").write_text(CITADEL)
    game = stormenv.load("riders", rules=tmp_path / "own.yaml")
    assert game.has_rules_of(stormenv.load("riders", preset="citadel")) and "attack:lance" in game.action_names


def field_of(side):
    wall, row, gap = "+-" * side + "+", "|" + " ".join("." * side) + "|", "+ " * side + "+"
    return "\n".join([wall, f"\n{gap}\n".join([row] * side), wall])


def test_a_scenario_at_the_limits_plays_to_its_end():
    monsters = [{"kind": "orc", "space": f"{column}{row}"} for column in "cdefghij" for row in (2, 5, 8, 11)]
    starts = [["a1", "b1"], ["p16", "o16"], ["p1", "p2"], ["a16", "a15"]]
    game = stormenv.load("riders", num_players=4, map=field_of(16), starts=starts, monsters=monsters, max_rounds=5)
    batch, agent = stormenv.Batch(game, 8, autoreset=False), stormagents.load("heuristic", game)
    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        batch.step(agent.act_batch(batch, rows), rows)
    assert sum(batch.state(0).to_dict()["coins"]) > 0


def test_a_map_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="limit of 16 by 16"):
        stormenv.load("riders", map=field_of(17), starts=[["a1", "b1"], ["c3", "c4"]])


@pytest.mark.parametrize("preset", ["crossroads", "arena"])
@pytest.mark.parametrize(
    ("strong", "weak", "least"),
    [("heuristic", "random", 0.97), ("heuristic", "greedy", 0.65), ("greedy", "random", 0.8)],
)
@pytest.mark.slow
def test_the_baselines_form_a_ladder(preset, strong, weak, least):
    game = stormenv.load("riders", preset=preset)
    assert score(stormagents.load(strong, game), stormagents.load(weak, game), game, 100).win_rate >= least


@pytest.mark.parametrize("name", ["royale", "chasers", "riders"])
@pytest.mark.slow
def test_using_one_game_imports_no_other(name):
    code = f"import sys, stormenv; stormenv.Batch(stormenv.load('{name}'), 2); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {module.split(".")[2] for module in modules if module.startswith("stormenv.games.")} == {name}
