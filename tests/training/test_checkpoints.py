import json
import pickle

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sb3_contrib import MaskablePPO

import stormagents
import stormenv
from stormagents.api import specs
from stormagents.api.exploit import exploit
from stormagents.cli import main
from tiny_runs import TINY

GAME = stormenv.load("royale", **TINY["rules"])


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    settings = ["ppo.learning_rate=0.02", "total_steps=1024", "policy.hidden=[64, 64]", "successors=false"]
    return stormagents.train(TINY, tmp_path_factory.mktemp("run"), settings=settings, quiet=True) / "final.safetensors"


def positions(game=GAME, size=150):
    batch, agent = stormenv.Batch(game, size), stormagents.load("random", game)
    for _ in range(25):
        batch.step(agent.act_batch(batch, np.arange(size)))
    return batch


def rewritten(checkpoint, path, **changes):
    with safe_open(checkpoint, "np") as file:
        metadata = json.loads(file.metadata()["stormenv"]) | changes
    save_file(load_file(checkpoint), path, {"stormenv": json.dumps(metadata)})
    return path


def test_a_checkpoint_knows_its_game_and_sits_at_any_table(checkpoint):
    assert specs.game_of(checkpoint).options == GAME.options
    batch = positions(stormenv.load("royale", num_players=7))
    actions = stormagents.load(checkpoint, batch.game).act_batch(batch, np.arange(150))
    assert batch.masks[np.arange(150), actions].all()


def test_a_positions_probabilities_do_not_depend_on_its_company(checkpoint):
    agent, batch = stormagents.load(checkpoint, GAME), positions()
    together = agent.distributions(batch.states)
    assert np.array_equal(together, [agent.probabilities(batch.state(row)) for row in range(150)])
    assert np.array_equal(together > 0, batch.masks) and np.allclose(together.sum(axis=1), 1)


def test_an_agent_acts_with_the_probabilities_that_it_gives(checkpoint):
    agent, batch = stormagents.load(checkpoint, GAME), positions()
    state = batch.state(row := int(batch.masks.sum(axis=1).tolist().index(3)))
    actions = agent.decide(batch.states[np.full(4000, row)], np.random.default_rng(0).integers(2**63, size=4000))
    assert np.bincount(actions, minlength=GAME.num_actions) / 4000 == pytest.approx(
        agent.probabilities(state), abs=0.03
    )
    assert stormagents.load(checkpoint, GAME, deterministic=True).act(state) == agent.probabilities(state).argmax()


def test_a_checkpoint_of_another_game_is_refused_naming_both(checkpoint):
    with pytest.raises(ValueError, match="trained on royale-v0, and cannot play chasers-v0"):
        stormagents.load(checkpoint, stormenv.load("chasers"))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"format": 5}, "newer"),
        ({"layout": "0"}, "other actions or observations"),
        ({"architecture": {"hidden": [8]}}, "do not fit"),
        ({"architecture": {"hidden": [10**9]}}, "2,048"),
        ({"architecture": {"kind": "os:system"}}, "--trust"),
        ({"step": "soon"}, "step"),
    ],
)
def test_odd_metadata_is_refused(changes, words, checkpoint, tmp_path):
    with pytest.raises(ValueError, match=words):
        stormagents.load(rewritten(checkpoint, tmp_path / "odd.safetensors", **changes), GAME)


@pytest.mark.parametrize(("length", "words"), [(0, "empty"), (5, "truncated"), (-100, "truncated")])
def test_a_cut_file_gets_a_message_that_says_so(length, words, checkpoint, tmp_path):
    (tmp_path / "cut.safetensors").write_bytes(checkpoint.read_bytes()[:length])
    with pytest.raises(ValueError, match=words):
        stormagents.load(tmp_path / "cut.safetensors", GAME)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("name", ["a.safetensors", "a.pt", "a.zip"])
def test_loading_never_unpickles(name, tmp_path):
    (tmp_path / name).write_bytes(pickle.dumps(Touch(tmp_path / "ran")))
    with pytest.raises(ValueError, match=r"--trust|not a safetensors"):
        stormagents.load(tmp_path / name, GAME)
    assert not (tmp_path / "ran").exists()


def test_a_users_own_network_trains_and_loads_with_trust(tmp_path, monkeypatch):
    (tmp_path / "own_network.py").write_text(
        "import torch, stormagents\n"
        "class Linear(stormagents.Network):\n"
        "    def __init__(self, game, architecture):\n"
        "        super().__init__()\n"
        "        self.layer = torch.nn.Linear(game.encoding.size, game.num_actions + 1)\n"
        "    def forward(self, observations, choices):\n"
        "        outputs = self.layer(observations)\n"
        "        return outputs[choices], outputs[:, -1]\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    folder = stormagents.train(TINY, tmp_path / "run", settings=["policy.kind=own_network:Linear"], quiet=True)
    state = positions().state(0)
    assert stormagents.load(folder, GAME, trust=True).act(state) in state.legal_actions()


def exported(checkpoint, flag, path):
    with pytest.raises(SystemExit) as stop:
        main(["export", str(checkpoint), flag, str(path)])
    assert stop.value.code == 0
    batch = positions()
    return batch, stormagents.load(checkpoint, GAME).distributions(batch.states)


def test_stock_maskable_ppo_opens_the_export_and_acts_as_the_original(checkpoint, tmp_path):
    batch, expected = exported(checkpoint, "--sb3", tmp_path / "agent.zip")
    model = MaskablePPO.load(tmp_path / "agent.zip")
    with torch.no_grad():
        chances = model.policy.get_distribution(torch.from_numpy(batch.observations), batch.masks).distribution.probs
    assert np.allclose(chances, expected, atol=1e-5)
    actions, _ = model.predict(batch.observations, action_masks=batch.masks, deterministic=True)
    assert np.allclose(expected[np.arange(150), actions], expected.max(axis=1), atol=1e-5)


@pytest.mark.slow
def test_the_onnx_export_acts_as_the_original(checkpoint, tmp_path):
    pytest.importorskip("onnxscript", reason="needs the export extra")
    runtime = pytest.importorskip("onnxruntime", reason="needs the export extra")
    batch, expected = exported(checkpoint, "--onnx", tmp_path / "agent.onnx")
    session = runtime.InferenceSession(tmp_path / "agent.onnx")
    for count in (1, 150):
        inputs = {"observation": batch.observations[:count], "action_mask": batch.masks[:count].astype(np.int8)}
        assert np.allclose(session.run(None, inputs)[0], expected[:count], atol=1e-5)
    assert [file.name for file in tmp_path.iterdir()] == ["agent.onnx"]
    opsets = pytest.importorskip("onnx").load(tmp_path / "agent.onnx").opset_import
    assert [each.version for each in opsets if not each.domain] == [18]


@pytest.mark.slow
def test_a_best_response_gains_against_random(tmp_path):
    result = exploit("random", GAME, 60_000, 600, out=tmp_path, threads=1, quiet=True)
    assert result["results"][0]["difference"]["ci95"][0] > 0.05
