"""Gymnasium's vector face, which `gymnasium.make_vec` gives."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from stormenv.core.game import Game
from stormenv.envs.shared.arguments import game_from, observation_box
from stormenv.envs.shared.many_games import ManyGames
from stormenv.envs.shared.rendering import RENDER_FPS, RENDER_MODES, Renderer
from stormenv.io import InputError, short_repr
from stormenv.jit import Array


class SeatVectorEnv(VectorEnv):
    """`num_envs` copies of the Gymnasium face, played by one batch. It takes that face's keywords."""

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 1,
        *,
        opponents: Any = "random",
        seat: int | None = None,
        on_illegal: str = "raise",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        **options: Any,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if getattr(autoreset_mode, "value", autoreset_mode) not in modes:
            raise InputError(f"autoreset_mode must be one of {', '.join(modes)}, not {short_repr(autoreset_mode)}")
        self.game = game_from(game, options)
        self._games = ManyGames(self.game, num_envs, opponents, seat, on_illegal, max_cycles)
        self._renderer = Renderer(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": RENDER_MODES, "render_fps": RENDER_FPS}
        self.render_mode = render_mode
        self.num_envs = self._games.batch.size
        self.single_observation_space = observation_box(self.game)
        self.single_action_space = spaces.Discrete(self.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def action_masks(self) -> Array:
        return self._games.masks()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        self._games.reset(seed, options, options.get("reset_mask") if isinstance(options, dict) else None)
        super().reset(seed=None if seed is None else int(seed))
        return self._games.views(), self._infos()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        at_once, later = (self.autoreset_mode == mode for mode in (AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP))
        result = self._games.step(actions, deal_at_once=at_once, deal_idle=later)
        infos = self._infos(illegal_action=result.replaced)
        if at_once:
            for row, view in result.last_views.items():
                self._add_info(infos, {"final_obs": view, "final_info": {}}, row)
        return self._games.views(), result.rewards, result.terminated, result.truncated, infos

    def render(self) -> tuple[Any, ...]:
        return tuple(self._renderer.render(self._games.batch.state(row)) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _infos(self, **more: Array) -> dict[str, Any]:
        infos = {"action_mask": self.action_masks().astype(np.int8), "seat": self._games.seats.copy(), **more}
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
