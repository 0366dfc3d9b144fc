"""examples/pig.py gets everything that a built-in game does."""

import json
import os

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import stormagents
import stormenv
from driving import EXAMPLES, run_python
from stormenv.conformance import CHECKS
from stormenv.core import registry
from tiny_runs import start

pytestmark = pytest.mark.slow

PIG = EXAMPLES / "pig.py"


@pytest.fixture(scope="module", autouse=True)
def pig():
    registry.import_games([PIG])


@pytest.mark.parametrize("check", CHECKS)
def test_conformance(check):
    check(stormenv.load("pig", num_players=3, goal=20))


@pytest.mark.filterwarnings("ignore")
def test_it_has_both_faces():
    api_test(pettingzoo.make("aec", "stormenv/pig-v0"), num_cycles=100)
    check_env(gymnasium.make("stormenv/pig-v0", on_illegal="random").unwrapped, skip_render_check=True)


def test_search_beats_random_play():
    assert stormagents.evaluate("mcts:200", "pig", ["random"], 200)["results"][0]["win_rate_ci95"][0] > 0.5


def test_a_config_key_and_a_variable_let_the_commands_train_and_evaluate_it(tmp_path):
    config = {"imports": str(PIG), "game": "pig", "total_steps": 2e5, "threads": 1, "policy": {"hidden": [32]}}
    (tmp_path / "pig.yaml").write_text(json.dumps(config))
    for command, variables in [
        (["train", "--config", "pig.yaml", "--out", "run"], {}),
        (["evaluate", "run", "--json", "result.json"], {"STORMENV_GAMES": str(PIG)}),
    ]:
        process = start(*command, cwd=tmp_path, env=os.environ | variables)
        assert "error" not in process.communicate()[1] and process.returncode == 0
    assert json.loads((tmp_path / "result.json").read_text())["results"][0]["win_rate"] > 0.7


def test_an_entry_point_makes_it_known(tmp_path):
    (tmp_path / "pig.py").write_text(PIG.read_text())
    (metadata := tmp_path / "pig-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: pig\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[stormenv.games]\npig = pig\n")
    assert run_python("import stormenv; print(stormenv.load('pig').action_names)", tmp_path) == "('roll', 'hold')"
