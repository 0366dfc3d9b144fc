"""Runs that take a moment."""

import csv
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.numpy import load_file

import stormagents
from stormagents.api.configuring import prepare, read_config
from stormagents.cluster import Cluster
from stormagents.training.trainer import Trainer

ROOT = Path(__file__).parents[1]

TINY = {
    "game": "royale",
    "rules": {"num_players": 3, "max_hp": 4},
    "total_steps": 2048,
    "checkpoint_every": 512,
    "threads": 1,
    "policy": {"hidden": [16], "action_width": 8},
    # No schedule depends on `total_steps`, so that a run which is resumed with more steps equals a whole one.
    "ppo": {"n_envs": 32, "n_steps": 8, "batch_size": 128, "learning_rate": 1e-3, "ent_coef": 0.01},
    "critic": {"hidden": [16], "batch_size": 128, "learning_rate": 1e-3, "td_lambda": 0.7},
    "offers_from": 0,
    "evaluation": {"games": 6, "opponents": ["random"]},
}

LEAGUE = TINY | {
    "players": [2, 3],
    "opponents": {"self": 1, "past": 2, "random": 1},
    "league": {"snapshot_every": 256, "size": 2},
    "shaping": {"start": 1, "end": 0},
    "luck_weight": 0.5,
    "ppo": TINY["ppo"] | {"learning_rate": {"start": 1e-3, "end": 1e-4}},
}

MODEL_FREE = TINY | {"successors": False}

ALONE = Cluster()


def trainer(*settings, config=TINY, cluster=ALONE):
    return Trainer(prepare(read_config(config, settings)), cluster)


def rollouts_of(run):
    """Advance a run of PPO by one round, and give each seating's `Rollout`."""
    rollouts, columns = [], run.learner.columns
    run.learner.columns = lambda rollout: rollouts.append(rollout) or columns(rollout)
    run.advance()
    del run.learner.columns
    return rollouts


def opinionated(*settings, config=TINY):
    """A run of PPO that learns nothing, and whose random critic tells positions well apart."""
    run = trainer("ppo.learning_rate=0", "critic.learning_rate=0", *settings, config=config)
    critic, head = run.learner.critic, run.learner.critic.network.head
    head.weight.copy_(torch.randn(head.weight.shape, generator=torch.Generator().manual_seed(0)))
    critic.fit.network.load_state_dict(critic.network.state_dict())
    return run


def weights(path):
    return {name: array.tobytes() for name, array in load_file(path).items()}


def progress(folder):
    with (folder / "progress.csv").open() as file:
        return list(csv.DictReader(file))


def start(*arguments, **keywords):
    """`stormenv ...` in a process of its own."""
    command = [sys.executable, "-c", "from stormagents.cli import main; main()", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **keywords)


def resumes_exactly(config, folder, **keywords):
    """Train whole and in two parts, check that the weights agree, and give the whole run."""
    whole = stormagents.train(config | {"total_steps": 1024}, folder / "whole", quiet=True, **keywords)
    parts = stormagents.train(config | {"total_steps": 512}, folder / "parts", quiet=True, **keywords)
    halfway = weights(parts / "final.safetensors")
    stormagents.resume(parts, settings=["total_steps=1024"], quiet=True, **keywords)
    assert weights(parts / "final.safetensors") == weights(whole / "final.safetensors")
    assert weights(whole / "final.safetensors") != halfway
    return whole
