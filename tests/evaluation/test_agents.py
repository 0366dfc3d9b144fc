"""What a job keeps of an agent: the options that it learnt, and what it says of itself."""

import json
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.vec_env import VecNormalize

import stormagents
import stormenv
from stormagents.api import specs
from stormagents.api.evaluate import default_opponents
from stormagents.api.review import default_judge
from stormenv.io import InputError
from stormenv.replays import read_replay

OWN = """
import numpy as np

class Mine:
    name, position = "Hazel", 0

    def __init__(self, game=None, seed=0): ...
    def act(self, state): return state.legal_actions()[self.position]
    def about(self): return {"revision": 7}
    def values(self, states): return np.zeros((len(states), states.game.num_players))
"""


@pytest.mark.filterwarnings("error")
def test_naming_the_game_keeps_the_options_that_a_run_learnt(runs):
    loaded = stormagents.load(runs[0], "royale")
    results = [
        stormagents.evaluate(runs[0], "royale", ["random"], 2),
        stormagents.evaluate("random", "royale", runs[:1], 2),
        stormagents.evaluate(loaded, "royale", ["random"], 2),
        stormagents.tournament(["random", runs[0]], "royale", 2),
    ]
    assert [each["changed_options"] for each in results] == [{"num_players": 2, "max_hp": 3}] * 4
    with pytest.raises(InputError, match="no ladder with max_hp 3"):
        stormagents.rate(runs[0], "royale")


@pytest.mark.filterwarnings("ignore:.*other options")
def test_a_tournament_does_not_choose_between_its_agents_options(runs, config, duel, run):
    other = stormagents.train(config | {"rules": {"num_players": 2, "max_hp": 4}}, "other", quiet=True)
    with pytest.raises(InputError, match=r"different options: max_hp 4 \(was 3\)"):
        stormagents.tournament([runs[0], other], "royale", 2)
    assert "different options" in run(f"tournament '{runs[0]}' other", 2)
    assert stormagents.tournament([runs[0], other], duel, 2)["options"]["max_hp"] == 4


def test_a_zip_brings_its_options_and_the_statistics_of_its_checkpoint_callback(mini):
    env = VecNormalize(stormagents.SeatVecEnv(mini, 8))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1)
    model.learn(64, CheckpointCallback(8, "kept", save_vecnormalize=True))
    result = stormagents.evaluate("kept/rl_model_64_steps.zip", "chasers", ["self"], 2, trust=True)
    assert result["options"] == mini.options_dict()
    assert result["agents"][result["agent"]]["vecnormalize_sha256"]


def test_a_zip_that_cannot_play_as_it_learnt_is_refused(mini):
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.make("stormenv/chasers-v0", preset="mini"))
    MaskablePPO("MlpPolicy", env).save("normalised.zip")
    RecurrentPPO("MlpLstmPolicy", stormagents.SeatVecEnv(mini, 2), policy_kwargs={"lstm_hidden_size": 2}).save("rnn")
    zipfile.ZipFile("empty.zip", "w").close()
    for name, words in {"normalised": "normalised obs", "rnn": "Recurrent", "empty": "holds no model"}.items():
        with pytest.raises(InputError, match=words):
            stormagents.evaluate(f"{name}.zip", mini, trust=True)


def test_a_users_agent_keeps_its_name_its_description_and_its_values(mini):
    Path("hazel.py").write_text(OWN)
    result = stormagents.evaluate("hazel:Mine", mini, ["self"], 4, luck="critic")
    assert result["agents"] == {"hazel:Mine": {"name": "Hazel", "revision": 7}}
    assert result["results"][0]["corrected"]["values"] == "hazel:Mine"

    changed = stormagents.load("hazel:Mine", mini)
    changed.position = -1
    assert stormagents.evaluate(changed, mini, ["self"], 4)["results"][0]["habits"] != result["results"][0]["habits"]


def test_a_description_that_cannot_be_saved_is_refused_before_the_games(mini):
    class Mine:
        def act(self, state):
            raise AssertionError

        def about(self):
            return {"weights": np.zeros(2)}

    with pytest.raises(InputError, match=r"about\(\) must give JSON"):
        stormagents.evaluate(Mine(), mini)


def test_a_wrapper_that_forwards_to_our_agent_is_still_the_one_that_plays(mini):
    class Wrapper:
        act_batch, inner, calls = None, stormagents.load("mcts:2", mini), 0

        def __getattr__(self, name):
            return getattr(self.inner, name)

        def act(self, state):
            self.calls += 1
            return self.inner.act(state)

    agent = stormagents.as_agent(Wrapper())
    assert not (agent.has_memory or agent.has_values or agent.has_probabilities)
    result = stormagents.evaluate(agent, mini, ["self"], 2)["results"][0]
    assert agent.calls == 2 * result["lengths"]["mean"] > 0


def test_a_result_records_the_weights_of_a_script_that_were_changed(mini):
    script = stormagents.load("heuristic", mini)
    assert script.about() == {"name": "heuristic-v0"}
    script.weights["caution"] = 0.25
    (about,) = stormagents.evaluate(script, mini, ["self"], 2)["agents"].values()
    assert about["changed_weights"] == {"caution": 0.25}


def test_the_default_opponents_include_the_strongest_script():
    assert default_opponents(stormenv.load("riders")) == ["random", "greedy", "heuristic", "heuristic-v1"]


def test_an_expert_judges_by_default_only_under_the_rules_that_it_learnt(mini):
    assert default_judge(mini) == default_judge(stormenv.load("chasers", num_players=2)) == "expert"
    assert default_judge(stormenv.load("chasers", knockouts_to_die=1)) == "heuristic-v0"


def test_a_mixed_table_seats_its_agents_in_order_after_the_agent_and_its_command_repeats_it(brief, run):
    result = stormagents.evaluate("heuristic", brief, [["greedy", "random", "self"]], 4, replays="kept")
    seats = {each.notes["agent_seat"]: each.notes["seats"] for each in map(read_replay, Path("kept").iterdir())}
    assert seats[0] == ["heuristic", "greedy", "random", "heuristic"]
    assert seats[2] == ["random", "heuristic", "heuristic", "greedy"]
    for command in (result["command"], result["command"].replace("'greedy + random + self'", "greedy + random + self")):
        run(f"{command.removeprefix('stormenv')} --json again.json --replays kept --workers 1")
        assert json.loads(Path("again.json").read_text()) == result
    with pytest.raises(InputError, match="one for each of the 3 other seats"):
        stormagents.evaluate("random", brief, ["greedy + random"])


def test_turn_order_counts_from_the_seat_that_the_dice_chose(brief):
    (match,) = stormagents.evaluate("greedy", brief, ["random"], 60, replays="kept")["results"]
    returns = [[] for _ in range(4)]
    for replay in map(read_replay, Path("kept").iterdir()):
        first, seat = int(replay.moves[0].removeprefix("first:")), replay.notes["agent_seat"]
        returns[(seat - first) % 4].append(replay.states()[-1].returns()[seat])
    assert [each["mean_return"] for each in match["by_turn_order"]] == pytest.approx(np.mean(returns, axis=1))
    assert match["by_turn_order"] != match["by_seat"]


def test_a_name_cannot_send_control_characters_to_the_terminal(runs, run):
    Path("a\x1b[2Jb").symlink_to(runs[0])
    told = run("evaluate 'a\x1b[2Jb' --set max_hp=4 --opponents random --games 2 --workers 1")
    assert "a\\x1b[2Jb plays under other options" in told and "\x1b[2J" not in told


@pytest.mark.parametrize(
    ("text", "kind"),
    [(" Greedy-v0", "script"), ("ppo", "bundled"), ("./ppo", "run"), ("MCTS:5", "mcts"), ("a.b:c", "code")],
)
def test_a_built_in_name_wins_over_a_folder(text, kind):
    Path("ppo").mkdir()
    assert specs.parse(text).kind == kind
