import copy

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.logger import Logger

import stormagents
import stormenv
from driving import EXAMPLES
from stormagents.evaluation.exact import grade
from stormagents.nets.action_features import ActionFeatures
from stormagents.nets.networks import Choices
from stormagents.sb3.policy import give_spaces, policy_arguments
from tiny_runs import MODEL_FREE, TINY, rollouts_of, trainer


@pytest.mark.parametrize("kind", ["mlp", "blocks"])
@pytest.mark.parametrize("clip_range_vf", [None, 0.01])
def test_our_update_equals_stock_maskable_ppos(kind, clip_range_vf):
    shared = {"n_epochs": 3, "batch_size": 256, "clip_range": 0.02, "ent_coef": 0.05, "learning_rate": 0.01}
    shared["clip_range_vf"] = clip_range_vf
    run = trainer(f"policy.kind={kind}", config=MODEL_FREE | {"ppo": TINY["ppo"] | shared})
    ours, columns, before = run.learner, run.learner.columns, copy.deepcopy(run.learner.network.state_dict())
    data = {}

    def with_one_value(rollout):
        data.update(columns(rollout))
        data["seat_weights"][:, 1:] = 0  # the stock critic learns no other seat's value
        return data

    ours.columns = with_one_value
    figures = run.advance()

    arguments = policy_arguments(run.setup.game, run.config.policy, "vector", {}, seed=0)
    stock = MaskablePPO(env=None, _init_setup_model=False, **arguments, **shared)
    give_spaces(stock, run.setup.game)
    stock._setup_model()
    stock.set_logger(Logger(None, []))
    stock.policy.network.load_state_dict(before)
    buffer = stock.rollout_buffer = MaskableRolloutBuffer(256, stock.observation_space, stock.action_space)
    buffer.observations[:, 0], buffer.actions[:, 0, 0] = data["observations"], data["actions"]
    buffer.log_probs[:, 0], buffer.action_masks[:, 0] = data["old_log_probs"], data["masks"]
    buffer.values[:, 0], buffer.advantages[:, 0] = data["old_values"][:, 0], data["advantages"]
    buffer.returns[:, 0], buffer.full = data["seat_targets"][:, 0], True
    stock.train()

    assert figures["train/clip_fraction"] > 0
    for name in ("policy_gradient_loss", "value_loss", "clip_fraction"):
        assert figures[f"train/{name}"] == pytest.approx(stock.logger.name_to_value[f"train/{name}"], abs=1e-5)
    for name, weight in ours.network.state_dict().items():
        assert not torch.equal(weight, before[name])
        torch.testing.assert_close(weight, stock.policy.network.state_dict()[name], atol=2e-4, rtol=0)


def test_the_value_head_learns_each_seats_whole_return_counted_from_the_mover():
    run = trainer("ppo.n_steps=32")
    (rollout,) = rollouts_of(run)
    targets, states = run.learner.columns(rollout)["seat_targets"], rollout.states
    assert states.finished().any() and not targets[:, 3:].any()
    for target, state, ahead in zip(targets, states, rollout.returns.reshape(-1, 3) + states.returns(), strict=True):
        assert target[:3] == pytest.approx(np.roll(ahead, -state.to_move), abs=1e-6)


@pytest.mark.parametrize("successors", [True, False])
def test_it_learns(successors):
    """Random play scores 3.1 and best play 11.2. Successors start at 8, since they show the points that are won."""
    settings = "ppo.n_envs=128", "ppo.learning_rate=0.01", "critic.learning_rate=0.01", f"successors={successors}"
    run = trainer(*settings, "evaluation={games: 200}", config=TINY | {"game": "chasers", "rules": {"preset": "mini"}})
    before = run.evaluate()[1]
    for _ in range(12):
        run.advance()
    assert run.evaluate()[1] > max(before + 1, 9 if successors else 7.5)


@pytest.mark.slow
def test_the_defaults_come_within_half_a_percent_of_the_optimum(tmp_path):
    config = {"game": "chasers", "rules": {"preset": "mini"}, "total_steps": 1_000_000}
    run, game = stormagents.train(config, tmp_path, quiet=True), stormenv.load("chasers", preset="mini")
    assert grade(stormagents.load(run, game), game)["share_of_optimum"] > 0.995


@pytest.mark.slow
def test_the_defaults_learn_an_outside_game(tmp_path):
    config = {"game": "pig", "imports": str(EXAMPLES / "pig.py"), "total_steps": 300_000}
    run = stormagents.train(config, tmp_path, quiet=True)
    result = stormagents.evaluate(str(run), opponents=["heuristic"], games=4000, workers=1)
    assert result["results"][0]["win_rate"] > 0.5


@pytest.mark.slow
def test_a_model_free_policy_learns_to_beat_random(tmp_path):
    config = MODEL_FREE | {"rules": {"num_players": 2, "max_hp": 6}, "opponents": {"random": 1}}
    shared = ["ppo.n_envs=256", "ppo.n_steps=16", "ppo.batch_size=512", "ppo.n_epochs=2", "checkpoint_every=1e6"]

    def wins(name, *settings):
        folder = stormagents.train(config, tmp_path / name, settings=[*shared, *settings], quiet=True)
        return stormagents.evaluate(folder, opponents=["random"], games=1000, workers=1)["results"][0]["win_rate"]

    assert wins("idle", "total_steps=1", "ppo.learning_rate=0") < 0.56
    assert wins("trained", "total_steps=100000", "ppo.learning_rate=5e-3") > 0.72


@pytest.mark.slow
def test_imitation_moves_the_policy_towards_the_teacher():
    def agreement(weight):
        run = trainer(f"imitation={{teacher: greedy, weight: {weight}}}", "ppo.learning_rate=0.01", "ppo.n_steps=32")
        return [run.advance()["train/teacher_agreement"] for _ in range(8)][-1]

    assert agreement(5) > agreement(1e-9) + 0.15


@pytest.mark.parametrize("settings", [("ppo.batch_size=255",), ("ppo.batch_size=2", "ppo.n_envs=1", "ppo.n_steps=3")])
def test_any_batch_size_trains_without_nan(settings):
    run = trainer(*settings)
    for _ in range(6):
        run.advance()
    assert all(weight.isfinite().all() for weight in run.learner.network.parameters())


def test_target_kl_stops_the_epochs_early():
    def steps_taken(*settings):
        run = trainer("ppo.n_epochs=10", "ppo.learning_rate=0.05", *settings)
        run.advance()
        return next(iter(run.learner.optimizer.state.values()))["step"].item()

    assert steps_taken("ppo.target_kl=0.001") < steps_taken() == 20


@pytest.mark.parametrize("game", ["royale", "riders"])
def test_the_conv_policy_trains_on_the_grid(game):
    run = trainer(f"game={game}", "rules={}", "observation=grid", "policy.kind=conv", "policy.channels=4")
    before = run.learner.network.trunk.mix.weight.clone()
    run.advance()
    assert not torch.equal(before, run.learner.network.trunk.mix.weight)


def test_an_action_is_scored_from_the_features_of_the_thing_that_it_names():
    game = stormenv.load("royale")
    layout, names = ActionFeatures(game), (*game.encoding.layout.names, None)
    first, second = ([names[cell] for cell in layout.cells[game.actions.ids[f"shoot:+{k}"]]] for k in (1, 2))
    assert first.index("hp:+1") == second.index("hp:+2") and "hp:+2" not in first
    assert "stormed:5" in [names[cell] for cell in layout.cells[game.actions.ids["give:5"]]]
    first, second = ([names[cell] for cell in layout.cells[game.actions.ids[f"use:bouncer:+{k}:{k}"]]] for k in (1, 2))
    assert ("bounce:+1:1", "bounce:+2:2") in zip(first, second, strict=True)


def test_the_compiled_scores_and_their_gradients_equal_torchs():
    run = trainer()
    batch, network = run.learner.games.seatings[0].batch, run.learner.network
    for _ in range(20):
        batch.step(batch.masks.argmax(1))
    views, choices = torch.from_numpy(batch.observations), Choices.of(np.ones_like(batch.masks))

    learnt = [each for each in network.parameters() if each.requires_grad]

    def with_gradients(observations):
        logits = network(observations, choices)[0] * 100
        return logits, torch.autograd.grad(logits.sin().mean(), learnt, materialize_grads=True)

    torch.testing.assert_close(with_gradients(views), with_gradients(views.clone().requires_grad_()))


def test_a_block_that_is_too_wide_to_score_actions_from_is_named(monkeypatch):
    monkeypatch.setattr("stormagents.nets.action_features.MOST_FEATURES_A_BLOCK", 0)
    with pytest.warns(match=r"has \d+ features for each \w+, over the limit of 0"):
        ActionFeatures(stormenv.load("royale"))
