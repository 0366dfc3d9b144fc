"""Stock MaskablePPO's speed on our VecEnv, beside a null VecEnv and a DummyVecEnv of the Gymnasium face."""

import argparse
import statistics
import time
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from stormagents import SeatVecEnv

SETTINGS: dict[str, dict[str, Any]] = {
    "SB3's defaults (10 epochs, minibatches of 64)": {},
    "lean (2 epochs, minibatches of 2,048)": {"n_epochs": 2, "batch_size": 2048},
}


class NullVecEnv(SeatVecEnv):
    """The same spaces, and no game: every step gives the first observations and masks again."""

    def reset(self) -> np.ndarray:
        self.views, self.masks = super().reset(), super().action_masks()
        return self.views

    def step_wait(self) -> Any:
        count = self.num_envs
        return self.views, np.zeros(count, np.float32), np.zeros(count, bool), [{} for _ in range(count)]

    def action_masks(self) -> np.ndarray:
        return self.masks


def speed(env: VecEnv, n_steps: int, settings: dict[str, Any]) -> float:
    """Learner steps a second of CPU time, over one rollout and its update."""
    model = MaskablePPO("MlpPolicy", env, n_steps=n_steps, seed=0, device="cpu", **settings)
    model.learn(1)  # compiles, and plays the games apart
    before, started = model.num_timesteps, time.process_time()
    model.learn(1, reset_num_timesteps=False)
    return (model.num_timesteps - before) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--n-steps", type=int, default=32)
    parser.add_argument("--opponents", default="random")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    torch.set_num_threads(1)
    envs = {
        "null VecEnv": NullVecEnv("royale", given.games),
        "SeatVecEnv": SeatVecEnv("royale", given.games, opponents=given.opponents),
        "DummyVecEnv": DummyVecEnv(
            [lambda: gymnasium.make("stormenv/royale-v0", opponents=given.opponents)] * given.games
        ),
    }
    for title, settings in SETTINGS.items():
        runs = [[speed(env, given.n_steps, settings) for env in envs.values()] for _ in range(given.repeats)]
        medians = [statistics.median(column) for column in zip(*runs, strict=True)]
        print(title)
        for name, median in zip(envs, medians, strict=True):
            print(f"  {name:12} {median:9,.0f} steps/s {median / medians[0]:5.0%}")


if __name__ == "__main__":
    main()
