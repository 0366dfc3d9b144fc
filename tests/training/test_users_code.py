"""Users' networks and hooks are ordinary code: they train, save and resume, or are refused before the first step."""

import hashlib
import importlib
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

import stormagents
import stormenv
from stormagents.training.resume import read_resume, write_resume
from stormagents.training.run_folder import RunFolder
from stormagents.training.source_code import code_digest
from stormenv.io import InputError
from tiny_runs import TINY, resumes_exactly, weights

MINI = {
    "game": "chasers",
    "rules": {"preset": "mini"},
    "total_steps": 256,
    "checkpoint_every": 256,
    "threads": 1,
    "policy": {"kind": "mlp", "hidden": [8]},
    "ppo": TINY["ppo"],
    "critic": TINY["critic"],
    "evaluation": {"games": 2},
}
GAME = stormenv.load("chasers", preset="mini")


class Ordinary(stormagents.Network):
    """It has tied weights, batch norm, dropout, and a tensor that `forward` keeps for `extra_losses`."""

    def __init__(self, game, architecture, width=8, penalty=1.0, fault=None):
        super().__init__()
        twice = nn.Linear(width, width)
        self.body = nn.Sequential(nn.Linear(game.encoding.size, width), twice, nn.BatchNorm1d(width), twice)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, game.num_actions + 1))
        self.penalty, self.offsets = penalty, torch.randn(width) * (fault == "unsaved")
        if fault == "infinite":
            self.register_buffer("floor", torch.tensor(-torch.inf))

    def forward(self, observations, choices):
        assert self.head[1].weight.requires_grad or not self.training
        self.units = self.body(observations) + self.offsets
        outputs = self.head(self.units)
        return outputs[choices], outputs[:, -1]

    def extra_losses(self, minibatch):
        return {"units": self.penalty * self.units.abs().mean()}


def with_network(**settings):
    return MINI | {"policy": {"kind": f"{__name__}:Ordinary", "settings": settings}, "seed": 1}


def train(config, folder, **keys):
    return stormagents.train(config | keys, folder, quiet=True)


def test_an_ordinary_torch_module_is_evaluated_kept_in_the_league_and_loaded(tmp_path):
    run = train(with_network(), tmp_path, total_steps=512, opponents={"past": 1}, league={"snapshot_every": 256})
    agent, state = stormagents.load(run, GAME, trust=True), stormenv.Batch(GAME, 1).state(0)
    assert np.array_equal(agent.probabilities(state), agent.probabilities(state))
    assert agent.network.body[1] is agent.network.body[3] and min(run.curves()["train/units"].values()) > 0


@pytest.mark.parametrize(("fault", "told"), [("unsaved", "plays otherwise"), ("infinite", "not finite")])
def test_a_network_that_its_checkpoint_would_not_give_back_is_refused_at_once(fault, told, tmp_path):
    with pytest.raises(InputError, match=f"before the first step.*Ordinary.*{told}"):
        train(with_network(fault=fault), tmp_path)
    assert not RunFolder(tmp_path).holds_a_run()


def test_init_from_takes_other_settings_where_the_weights_fit(tmp_path):
    first = train(with_network(), tmp_path / "first")
    keys = {"init_from": str(first), "ppo": MINI["ppo"] | {"learning_rate": 0}}
    second = train(with_network(penalty=2.0), tmp_path / "second", **keys)
    assert (
        weights(second / "final.safetensors")["head.1.weight"] == weights(first / "best.safetensors")["head.1.weight"]
    )
    with pytest.raises(InputError, match=r"init_from: its weights do not fit .*size mismatch"):
        train(with_network(width=9), tmp_path / "third", **keys)


def noisy(before, after, rewards):
    return rewards + np.random.random(rewards.shape) * random.random() + torch.rand(()).item()


def test_a_hook_that_draws_on_the_global_generators_resumes_exactly(tmp_path):
    resumes_exactly(MINI | {"reward": f"{__name__}:noisy"}, tmp_path)


SCRIPT = """
import stormagents
def see(states, seats):
    return states.observe(seats, "vector")
{guard}
    stormagents.train({config}, "run", quiet=True)
"""


@pytest.mark.slow
def test_code_in_the_training_script_is_stored_under_the_scripts_name_or_refused(tmp_path, monkeypatch):
    def run(guard):
        (tmp_path / "trial.py").write_text(SCRIPT.format(guard=guard, config=MINI | {"observation": "__main__:see"}))
        return subprocess.run([sys.executable, "trial.py"], cwd=tmp_path, capture_output=True, text=True)

    assert "no other process could import __main__:see" in run("if True:").stderr
    assert run("if __name__ == '__main__':").returncode == 0
    monkeypatch.syspath_prepend(tmp_path)
    assert stormagents.resume(tmp_path / "run", settings=["total_steps=512"], quiet=True)
    assert stormagents.load(tmp_path / "run", GAME, trust=True).about()["encoding"] == "trial:see"


PAYING = """
from sizes import bonus
def pay(before, after, rewards):
    return rewards + bonus()
def unrelated():
    return 1
"""


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Write the hook's two modules with one edit, as a new process would find them."""

    def write(old="", new=""):
        for name, text in (("paying", PAYING), ("sizes", "SIZE = 0.5\ndef bonus():\n    return SIZE\n")):
            (tmp_path / f"{name}.py").write_text(text.replace(old, new))
            sys.modules.pop(name, None)
        importlib.invalidate_caches()

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write()
    return write


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("rewards +", "rewards -", True),
        ("0.5", "0.25", True),
        ("return 1", "return 2", False),
        ("def pay", "# A note.\n\nimport os\ndef  pay", False),
        ("\n", "\r\n", False),
    ],
)
def test_the_digest_of_a_hook_follows_only_the_code_that_it_reaches(old, new, counts, edited):
    before = code_digest("paying:pay")
    edited(old, new)
    assert (code_digest("paying:pay") != before) == counts


def test_a_resume_is_refused_until_the_code_of_its_hook_is_put_back(edited, tmp_path):
    run = train(MINI, tmp_path / "run", reward="paying:pay")
    edited("0.5", "0.25")
    with pytest.raises(InputError, match="paying:pay has changed"):
        stormagents.resume(run, settings=["total_steps=512"], quiet=True)
    edited()
    assert RunFolder(stormagents.resume(run, settings=["total_steps=512"], quiet=True)).read_summary()["steps"] == 512


def test_a_lineage_passes_to_descendants_and_survives_a_resume(tmp_path):
    first = train(MINI, tmp_path / "first", imitation={"teacher": "heuristic", "weight": 1})
    stormagents.resume(first, settings=["total_steps=512", "imitation.weight=0"], quiet=True)
    rival = train(
        MINI, tmp_path / "rival", opponents={"greedy": 1, "random": 0}, evaluation={"opponents": "expert", "games": 2}
    )
    parent = first / "final.safetensors"
    child = train(MINI, tmp_path / "child", init_from=str(parent), opponents={str(rival): 1})
    stormagents.resume(child, settings=["total_steps=512"], quiet=True)
    lineage = stormagents.load(child / "final.safetensors", GAME).about()["lineage"]
    assert lineage["parent"]["sha256"] == hashlib.sha256(parent.read_bytes()).hexdigest() and lineage["complete"]
    assert [(each["role"], each["name"]) for each in lineage["agents"]] == [
        ("parent", str(parent)),
        ("teacher", "heuristic-v0"),
        ("opponent", str(rival)),
        ("opponent", "greedy-v0"),
    ]


def test_a_descendant_of_an_older_checkpoint_says_that_its_lineage_is_incomplete(tmp_path):
    assert not stormagents.load(train(MINI, tmp_path, opponents={"ppo-v0": 1}), GAME).about()["lineage"]["complete"]


def test_a_resume_file_gives_back_any_keys(tmp_path):
    tree = {"by id": {0: {"array": "text"}, (1, 2): [np.float32(0.5)]}}
    write_resume(tmp_path / "resume", tree)
    assert read_resume(tmp_path / "resume") == tree
