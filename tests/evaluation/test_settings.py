"""Every setting takes effect or is spoken of, and a result's command repeats it."""

import contextlib
import copy
import json
from pathlib import Path

import numpy as np
import pytest

import stormagents
import stormenv
from stormenv.io import InputError

QUICK = "--opponents random --games 2 --workers 1"


@pytest.fixture
def learnt():
    return stormenv.load("royale", num_players=2, max_hp=3)


def repeated(result, run):
    run(f"{result['command'].removeprefix('stormenv')} --json again.json")
    return json.loads(Path("again.json").read_text())


@pytest.mark.filterwarnings("ignore:.*other options")
def test_the_command_undoes_a_checkpoints_options(runs, run):
    game = stormenv.load("royale", num_players=2, trade_offers=0)
    for result in (stormagents.evaluate("greedy", game, runs[:1], 2), stormagents.tournament(runs, game, 2)):
        assert result["agents"][runs[0]]["trained_options"]["max_hp"] == 3
        assert repeated(result, run) == result


def test_the_command_names_the_encoding_that_an_agent_observes(run):
    Path("looker.py").write_text(
        "class Looker:\n"
        "    def __init__(self, game, seed): pass\n"
        "    def act(self, state): return state.legal_actions()[-(state.game.encoding.name != 'vector-v0')]\n"
    )
    game = stormenv.load("royale", max_hp=3, observation="outlook")
    result = stormagents.evaluate("looker:Looker", game, ["random"], 4)
    assert repeated(result, run) == result


def test_the_command_names_the_version_of_a_bundled_agent(mini):
    assert "evaluate ppo-v0 " in stormagents.evaluate("ppo", mini, ["self"], 2)["command"]


def test_a_result_lists_the_objects_that_its_command_cannot_make(mini):
    result = stormagents.evaluate(stormagents.load("random", mini, 5), mini, ["greedy"], 2)
    assert result["python_objects"] == ["random-v0"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--set max_hp=4", "max_hp 4 (was 3)"),
        ("--players 3", "num_players 3 (was 2)"),
        ("--rules rules.yaml", "come from the checkpoint, and --set changes them: max_hp=3"),
        ("--rules rules.yaml --players 3", "take the place of num_players: 2"),
    ],
)
def test_a_setting_that_is_inherited_or_changed_is_spoken_of(flags, words, runs, run):
    Path("rules.yaml").write_text("num_players: 2\n")
    assert words in run(f"evaluate '{runs[0]}' {QUICK} {flags}")


@pytest.mark.parametrize(("flags", "words"), [("--fit-games 10", "`fitted`"), ("--max-replays 3", "without a folder")])
def test_a_setting_that_would_do_nothing_is_refused(flags, words, run):
    assert words in run(f"evaluate random {QUICK} {flags}", 2)


def test_a_checkpoint_under_its_own_options_gets_no_warning(runs, run):
    assert "warning" not in run(f"evaluate '{runs[0]}' {QUICK} --deterministic")


def test_an_object_is_checked_against_the_game_that_it_plays(runs, learnt, duel):
    with pytest.warns(UserWarning, match="max_hp"):
        stormagents.evaluate(stormagents.load(runs[0], learnt), duel, ["random"], 2)


def test_deterministic_reaches_an_object_and_leaves_it_as_it_was(runs, learnt):
    agent = stormagents.load(runs[0], learnt)
    by_object, by_spec = (stormagents.evaluate(a, learnt, ["random"], 20, deterministic=True) for a in (agent, runs[0]))
    assert by_object["results"] == by_spec["results"] != stormagents.evaluate(agent, learnt, ["random"], 20)["results"]


class Names:
    def act(self, state):
        return state.game.action_names[state.legal_actions()[-1]]


class NamesInBatches(Names):
    def act_batch(self, batch, rows):
        return [self.act(batch.state(row)) for row in rows]


class Ids:
    def act(self, state):
        return state.legal_actions()[-1]


@pytest.mark.parametrize("agent", [Ids(), "greedy"])
def test_deterministic_says_when_it_can_do_nothing(agent, mini):
    with pytest.warns(UserWarning, match="deterministic changes only"):
        stormagents.evaluate(agent, mini, ["self"], 2, deterministic=True)


def test_an_actions_name_is_as_good_as_its_id(mini):
    first, *others = (stormagents.evaluate(a, mini, ["self"], 9)["results"] for a in (Ids(), Names(), NamesInBatches()))
    assert others == [first, first]


def test_a_copy_of_the_batch_does_not_roll_the_real_dice(mini):
    foreseen, met = [], []

    class Peeks(Ids):
        def act_batch(self, batch, rows):
            met.append({row: bytes(batch.state(row)) for row in rows})
            actions, ahead = np.array([self.act(batch.state(row)) for row in rows]), copy.deepcopy(batch)
            ahead.step(actions, rows)
            foreseen.append({row: bytes(ahead.state(row)) for row in rows})
            return actions

    stormagents.evaluate(Peeks(), stormenv.load("chasers", num_players=1), ["self"], 30)
    assert any(
        guess[row] != state for guess, real in zip(foreseen, met[1:], strict=False) for row, state in real.items()
    )


def test_load_takes_a_games_name_and_refuses_wrong_types(mini):
    assert stormagents.load("random", "chasers").game.id == mini.id
    for spec, game in ((3, mini), ("random", None)):
        with pytest.raises(InputError, match="expected a"):
            stormagents.load(spec, game)


@pytest.mark.parametrize("norm_obs", [True, False])
def test_a_model_gets_the_normalised_observations_that_it_learnt_from(norm_obs, mini):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import VecNormalize

    env = VecNormalize(stormagents.SeatVecEnv(mini, 8), norm_obs=norm_obs)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(64)
    model.save("model.zip")
    with pytest.raises(InputError, match=r"model\.vecnormalize\.pkl") if norm_obs else contextlib.nullcontext():
        stormagents.load("model.zip", mini, trust=True)

    env.save("model.vecnormalize.pkl")
    batch = stormenv.Batch(mini, 1)
    seen = model.policy.obs_to_tensor(env.normalize_obs(batch.states.observe(batch.to_move)))[0]
    theirs = model.policy.get_distribution(seen, batch.masks.copy()).distribution.probs.detach().numpy()[0]
    assert stormagents.load("model.zip", mini, trust=True).probabilities(batch.state(0)) == pytest.approx(
        theirs, abs=1e-6
    )
