"""A Stable-Baselines3 `VecEnv` over the batch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from stormenv import Game
from stormenv.envs.shared.arguments import game_from, observation_box
from stormenv.envs.shared.many_games import ManyGames
from stormenv.envs.shared.rendering import RENDER_FPS, RENDER_MODES, Renderer
from stormenv.io import InputError
from stormenv.jit import Array


class SeatVecEnv(VecEnv):
    """A `VecEnv` in which the learner plays one seat of `num_envs` games. It gives `MaskablePPO` its masks.

    It takes the keywords of the Gymnasium environment. The games are one object, so they share their attributes.
    """

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 256,
        *,
        opponents: Any = "random",
        seat: int | None = None,
        on_illegal: str = "raise",
        render_mode: str | None = None,
        max_cycles: int | None = None,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        self.game = game_from(game, options)
        self.render_mode = render_mode
        self._games = ManyGames(self.game, num_envs, opponents, seat, on_illegal, max_cycles, threads)
        self._renderer = Renderer(render_mode)
        super().__init__(self._games.batch.size, observation_box(self.game), spaces.Discrete(self.game.num_actions))
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # type: ignore[dict-item]
        self._actions: Any = None
        self._lengths = np.zeros(self.num_envs, np.int64)

    def reset(self) -> Array:
        self._games.reset(self._seeds[0], self._options)
        self._reset_seeds()
        self._reset_options()
        self._lengths[:] = 0
        return self._games.views()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        result = self._games.step(self._actions, deal_at_once=True)
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(result.replaced).tolist():
            infos[row]["illegal_action"] = True
        for row, view in result.last_views.items():
            infos[row] |= {
                "seat": int(result.seats[row]),
                "illegal_action": bool(result.replaced[row]),
                "terminal_observation": view,
                "TimeLimit.truncated": bool(result.truncated[row]),
                "episode": {"r": float(result.rewards[row]), "l": int(self._lengths[row])},
            }
            self._lengths[row] = 0
        return self._games.views(), result.rewards, result.terminated | result.truncated, infos

    def action_masks(self) -> Array:
        return self._games.masks()

    def get_images(self) -> Sequence[Any]:
        return list(map(self._renderer.render, self._games.batch.states, self._games.seats.tolist()))

    def close(self) -> None:
        self._renderer.close()

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"the games have the methods action_masks and render, not {method_name!r}")
        results = self.action_masks() if method_name == "action_masks" else self.get_images()
        return [results[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        each = self._games.each(attr_name)
        return [each[row] if each else getattr(self, attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"{attr_name} cannot be set on the games of a batch; make a new SeatVecEnv")

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
