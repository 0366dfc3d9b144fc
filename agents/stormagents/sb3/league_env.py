"""A run's games as a `VecEnv`, in which the learner holds one seat of each game and the league holds the others."""

from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from stormagents.nets.observer import Observer
from stormagents.training.league import LEARNER, League
from stormagents.training.seating import Games, Seating
from stormenv.jit import Array

COPY = LEARNER + 1
"""The player that is a frozen copy of the learner."""


class OneSeatLeague(League):
    """A `VecEnv` has one trajectory a game, so each further seat that the learner draws goes to its frozen copy."""

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Array:
        players = super().draw(rng, shape)
        return np.where(players == LEARNER, COPY, players)


class LeagueEnv(VecEnv):
    """One step runs from a decision of the learner to its next. The games go on across resets and resumes."""

    render_mode = None

    def __init__(self, games: Games, observer: Observer) -> None:
        self.seatings, self.observer = games.seatings, observer
        self.starts = np.cumsum([0, *(seating.batch.size for seating in self.seatings)])
        observations = spaces.Box(-np.inf, np.inf, observer.shape, np.float32)
        super().__init__(int(self.starts[-1]), observations, spaces.Discrete(self.seatings[0].batch.game.num_actions))

    def reset(self) -> Array:
        for seating in self.seatings:
            self._play(seating, seating.opponents_actions())
        return self._observations()

    def step_async(self, actions: Array) -> None:
        self.actions = np.split(actions, self.starts[1:-1])

    def step_wait(self) -> VecEnvStepReturn:
        rewards, dones, infos = zip(*map(self._play, self.seatings, self.actions), strict=True)
        flat = [info for each in infos for info in each]
        return self._observations(), np.concatenate(rewards), np.concatenate(dones), flat

    def _play(self, seating: Seating, actions: Array) -> tuple[Array, Array, list[dict[str, Any]]]:
        """Play these actions, and then the opponents' until the learner is to move in every game."""
        rewards, dones = np.zeros(len(actions), np.float32), np.zeros(len(actions), bool)
        infos: list[dict[str, Any]] = [{} for _ in actions]
        while len(rows := np.flatnonzero(actions >= 0)):
            result = seating.step(actions[rows], rows)
            rewards[rows] += seating.paid[seating.players[rows] == LEARNER] * ~dones[rows]
            ended, seats = seating.settle(result)
            if (cut := result.truncated[ended, seats] & ~dones[ended]).any():
                views = self.observer(seating.batch.states_at(ended[cut]), seats[cut])
                for row, view in zip(ended[cut], views, strict=True):
                    infos[row] = {"terminal_observation": view, "TimeLimit.truncated": True}
            if len(ended):
                dones[seating.deal_again()] = True
            actions = seating.opponents_actions()
        return rewards, dones, infos

    def _observations(self) -> Array:
        return np.concatenate([self.observer(each.batch.states, each.batch.to_move) for each in self.seatings])

    def action_masks(self) -> Array:
        return np.concatenate([seating.batch.masks for seating in self.seatings])

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        return list(getattr(self, method_name)(*args, **kwargs))

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        """The games belong to the run."""
