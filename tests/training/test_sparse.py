"""The kernels that stand in for torch on small networks give what torch does."""

import copy

import numpy as np
import pytest
import torch

import stormagents
import stormenv
from stormagents.nets.running import Inference, SparseInference, inference_of
from stormagents.ppo import compiled_loss
from stormagents.ppo.objective import Coefficients
from tiny_runs import LEAGUE, trainer

EVERY_TERM = ("ppo.clip_range=0.01", "ppo.clip_range_vf=0.01", "imitation.weight=0.5", "ppo.learning_rate=0.01")
WIDE = ("policy.hidden=[70, 128, 9]", "policy.action_width=65", "ppo.n_steps=20", "ppo.batch_size=2000", "threads=2")


@pytest.fixture(scope="module")
def states():
    batch = stormenv.Batch(stormenv.load("royale"), 300)
    for _ in range(30):
        batch.step(batch.masks.argmax(1))
    return batch.states[:]


@pytest.mark.parametrize("settings", [(), EVERY_TERM, (*EVERY_TERM, *WIDE), ("policy.kind=mlp", *EVERY_TERM)])
def test_the_compiled_loss_and_its_gradient_equal_torchs(settings, monkeypatch):
    learner, compiled, clipped = trainer(*settings, "ppo.n_epochs=2", config=LEAGUE).learner, compiled_loss.backward, []

    def compared(network, columns, minibatch, weights, threads):
        assert weights == Coefficients.at(learner.config, 0)
        expected, measures = (
            learner._loss(columns, minibatch, weights),
            compiled(network, columns, minibatch, weights, threads),
        )
        gradients = torch.autograd.grad(expected["loss"], list(network.parameters()))
        assert list(measures) == list(expected)
        torch.testing.assert_close(measures, expected)
        torch.testing.assert_close([each.grad for each in network.parameters()], gradients, atol=1e-6, rtol=1e-4)
        clipped.append(measures["clip_fraction"])
        return measures

    monkeypatch.setattr(compiled_loss, "backward", compared)
    monkeypatch.setattr(compiled_loss, "_ROWS_A_PASS", 200)  # so that each thread's part of WIDE takes two
    learner.advance(0)
    assert clipped and (max(clipped) > 0 or not settings)


@pytest.mark.parametrize("spec", ["ppo-v0", "ppo-v1"])
def test_a_released_agent_keeps_torchs_probabilities_and_values(spec, states, monkeypatch):
    agent, by_torch = (stormagents.load(spec, states.game) for _ in range(2))
    chances, values = agent.distributions(states), agent.values(states)
    assert isinstance(agent.inference, SparseInference)
    monkeypatch.setattr("stormagents.nets.agent.inference_of", Inference)
    np.testing.assert_allclose(chances, by_torch.distributions(states), atol=1e-5, rtol=0)
    np.testing.assert_allclose(values, by_torch.values(states), atol=1e-5, rtol=0)


def test_a_positions_probabilities_do_not_depend_on_its_company(states):
    agent = stormagents.load("ppo", states.game)
    assert np.array_equal(agent.distributions(states), [agent.probabilities(state) for state in states])


def test_an_agent_follows_changes_to_its_network(states):
    agent = stormagents.load("ppo", states.game)
    original, before = copy.deepcopy(agent.network), agent.values(states)
    agent.network.critic.bias += 1
    assert (agent.values(states) > before).all()
    agent.network = original
    assert np.array_equal(agent.values(states), before)


@pytest.mark.parametrize("setting", ["policy.hidden=[300]", "policy.memory=4", "precision=bfloat16"])
def test_other_networks_run_on_torch(setting):
    assert type(inference_of(trainer(setting).learner.network)) is Inference
