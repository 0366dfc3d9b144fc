"""The kernels that stand in for torch on small networks give what torch does."""

import copy

import numpy as np
import pytest
import torch

import stormagents
import stormenv
from stormagents.nets.actor import Actor
from stormagents.nets.sparse import SparseLinear
from tiny_runs import opinionated, trainer


@pytest.fixture(scope="module")
def states():
    batch = stormenv.Batch(stormenv.load("royale"), 300)
    for _ in range(30):
        batch.step(batch.masks.argmax(1))
    return batch.states[:]


@pytest.mark.parametrize("settings", [(), ("policy.kind=mlp",), ("policy={hidden: [70, 128, 9], action_width: 65}",)])
def test_sparse_inference_equals_torchs(settings, states, monkeypatch):
    learner = trainer("rules={}", *settings).learner
    for weight in learner.network.parameters():
        weight.data += torch.randn(weight.shape, generator=torch.Generator().manual_seed(0)) * 0.05
    sparse, dense = (Actor(learner.network, learner.observer) for _ in range(2))
    dense.sparse = None
    monkeypatch.delattr(SparseLinear, "forward")
    found, wanted = (actor(states, states.masks()) for actor in (sparse, dense))
    assert sparse.sparse and wanted.logits.std() > 0.01
    np.testing.assert_allclose(found.logits, wanted.logits, atol=1e-4, rtol=1e-5)
    np.testing.assert_allclose(found.values, wanted.values, atol=1e-5)
    with torch.no_grad():
        by_torch = learner.network.successors(torch.from_numpy(found.successors.features))
    np.testing.assert_allclose(found.successors.logits, by_torch, atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize(("shape", "width"), [((130, 200), 128), ((33, 4, 70), 9), ((0, 5), 64)])
def test_a_sparse_layer_has_torchs_outputs_and_gradients(shape, width):
    torch.manual_seed(0)
    layer, inputs = SparseLinear(shape[-1], width), torch.randn(shape) * (torch.rand(shape) < 0.2)
    results = []
    for forward in (SparseLinear.forward, torch.nn.Linear.forward):
        outputs = forward(layer, inputs).relu_()
        results.append([outputs, *torch.autograd.grad(outputs.square().sum(), list(layer.parameters()))])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("spec", ["ppo-v0", "ppo-v1"])
def test_a_released_agent_keeps_torchs_probabilities_and_values(spec, states, monkeypatch):
    agent, by_torch = (stormagents.load(spec, states.game) for _ in range(2))
    probabilities, values = agent.distributions(states), agent.values(states)
    assert agent.actor.sparse
    monkeypatch.setattr("stormagents.nets.actor.runs_sparse", lambda network: False)
    monkeypatch.delattr(SparseLinear, "forward")
    np.testing.assert_allclose(probabilities, by_torch.distributions(states), atol=1e-5, rtol=0)
    np.testing.assert_allclose(values, by_torch.values(states), atol=1e-5, rtol=0)


@pytest.mark.parametrize("setting", ["successors=false", "successors=true", "policy.hidden=[300]"])
def test_a_positions_probabilities_do_not_depend_on_its_company(setting, states):
    agent, states = opinionated("rules={}", setting).learner.agent(), states[:100]
    assert np.array_equal(agent.distributions(states), [agent.probabilities(state) for state in states])


def test_an_agent_follows_changes_to_its_network(states):
    agent = stormagents.load("ppo-v2", states.game)
    original, before = copy.deepcopy(agent.network), agent.values(states)
    agent.network.critic.bias += 1
    assert (agent.values(states) > before).all()
    agent.network = original
    assert np.array_equal(agent.values(states), before)


@pytest.mark.parametrize("setting", ["policy.hidden=[300]", "policy.memory=4"])
def test_other_networks_run_on_torch(setting):
    assert trainer(setting).learner.agent().actor.sparse is None
