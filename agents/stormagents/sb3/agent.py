"""A Stable-Baselines3 `.zip` as an agent. Loading one unpickles it, which can run any code."""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from stormagents.agent import Agent
from stormagents.nets.actor import CHUNK, padded
from stormagents.nets.sampling import sample
from stormagents.sb3.archive import statistics_files
from stormenv import Game, StateArray
from stormenv.io import InputError, require
from stormenv.jit import Array


def load_zip(path: Path, game: Game, seed: int = 0) -> "ZipAgent":
    """The policy that MaskablePPO, PPO or A2C saved. It is masked here, however it was trained.

    A model that was trained on normalised observations needs the statistics of its `VecNormalize` beside it.
    """
    statistics = next((each for each in statistics_files(path) if each.is_file()), None)
    try:
        # The policy alone is built: an algorithm's `load` would reseed every global generator.
        data, weights, _ = load_from_zip_file(path, device="cpu")
        if not data:
            raise ValueError("it holds no model")
        with torch.random.fork_rng(devices=[]):
            policy = data["policy_class"](
                data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
            )
        policy.load_state_dict(weights["policy"])
        normaliser: Any = pickle.loads(statistics.read_bytes()) if statistics else None
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"{path} cannot be loaded as a Stable-Baselines3 model: {error}") from error
    if hasattr(policy, "lstm_actor") or not hasattr(policy, "get_distribution"):
        raise InputError(f"{path} holds a {type(policy).__name__}; only MaskablePPO, PPO and A2C can be loaded")
    agent = ZipAgent(policy.eval(), path, game, seed)
    if statistics:
        require(isinstance(normaliser, VecNormalize), f"{statistics} is not what `VecNormalize.save` writes")
        fits = normaliser.observation_space.shape == policy.observation_space.shape
        require(fits, f"{statistics} is for observations of another shape than those of {path}")
        agent.normalise, agent.origin["vecnormalize_sha256"] = normaliser.normalize_obs, _sha256(statistics)
    elif _was_normalised(data):
        raise InputError(
            f"{path} was trained on normalised observations, and the file does not hold their statistics. Train under "
            f"VecNormalize and save it beside the model: env.save({str(statistics_files(path)[0])!r})"
        )
    return agent


def _was_normalised(data: dict[str, Any]) -> bool:
    """Every observation of ours lies between 0 and 1, and so do the bounds of its space."""
    space, seen = data["observation_space"], data.get("_last_obs")
    return any(each is not None and (each.min() < 0 or each.max() > 1) for each in (space.low, space.high, seen))


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class ZipAgent(Agent):
    def __init__(self, policy: Any, path: Path, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        self.policy = policy
        self.name = str(path)
        self.deterministic = False
        self.normalise: Callable[[Array], Any] = np.asarray
        # Our environments label their observation space. If a wrapper replaced it, only shapes can be checked.
        label = getattr(policy.observation_space, "stormenv", {})
        if label.get("game", game.id) != game.id:
            raise InputError(f"{path} was trained on {label['game']}, and cannot play {game.id}")
        shapes = {game.encoding_named(name).shape: name for name in game.encoding_names}
        self.encoding = label.get("encoding") or shapes.get(policy.observation_space.shape, game.encoding.name)
        self.origin: dict[str, Any] = {"sha256": _sha256(path), "trained_options": label.get("options", {})}
        self.check_game(game)

    def about(self) -> dict[str, Any]:
        sampling = "argmax" if self.deterministic else "sampled"
        return {"name": self.name, **self.origin, "encoding": self.encoding, "sampling": sampling}

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        theirs = (self.policy.observation_space.shape, self.policy.action_space)
        ours = (game.encoding_named(self.encoding).shape, spaces.Discrete(game.num_actions))
        if theirs != ours:
            raise InputError(f"{self.name} has the observations and actions {theirs}, and {game.id} here has {ours}")

    def decide(self, states: StateArray, keys: Array) -> Array:
        probs = self.distributions(states)
        owners, actions = (np.ascontiguousarray(each) for each in np.nonzero(probs))
        return actions[sample(np.log(probs[owners, actions]).astype(np.float32), owners, keys)[0]]

    def distributions(self, states: StateArray) -> Array:
        masks = states.masks()
        logits = np.where(masks, self._logits(states), -np.inf)
        if not np.isfinite(logits[masks]).all():
            raise InputError(f"{self.name} gives logits that are not finite")
        if self.deterministic:
            return (np.arange(masks.shape[1]) == logits.argmax(axis=1)[:, None]).astype(np.float64)
        return torch.from_numpy(logits).softmax(dim=1).numpy()

    def _logits(self, states: StateArray) -> Array:
        logits = np.empty((len(states), states.game.num_actions))
        observations = states.observe(states.to_move, self.encoding)
        for start in range(0, len(states), CHUNK):
            with torch.inference_mode():
                seen = torch.from_numpy(self.normalise(padded(observations[start:], CHUNK)))
                padded_logits = self.policy.get_distribution(seen).distribution.logits
                logits[start : start + CHUNK] = padded_logits[: len(states) - start]
        return logits
