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
from stormenv.io import InputError, as_id, short_repr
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
        threads: int | None = None,
        **options: Any,
    ) -> None:
        modes = [mode.value for mode in AutoresetMode]
        if getattr(autoreset_mode, "value", autoreset_mode) not in modes:
            raise InputError(f"autoreset_mode must be one of {', '.join(modes)}, not {short_repr(autoreset_mode)}")
        self.game = game_from(game, options)
        self._games = ManyGames(self.game, num_envs, opponents, seat, on_illegal, max_cycles, threads)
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

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """With a list of seeds, each row plays the games that a single environment plays with its seed."""
        self._games.reset(seed, [options], options.get("reset_mask") if isinstance(options, dict) else None)
        super().reset(seed=as_id(seed))
        return self._games.views(), self._infos()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        at_once, later = (self.autoreset_mode == mode for mode in (AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP))
        result = self._games.step(actions, deal_at_once=at_once, deal_idle=later)
        infos = self._infos(illegal_action=result.replaced)
        if at_once and result.last_views:
            ended, views = result.terminated | result.truncated, np.full(self.num_envs, None)
            for row, view in result.last_views.items():
                views[row] = view
            last = {"seat": result.seats * ended, "illegal_action": result.replaced & ended}
            last["action_mask"] = np.zeros_like(infos["action_mask"])
            infos |= _present_in(ended, {"final_obs": views, "final_info": _present_in(ended, last)})
        return self._games.views(), result.rewards, result.terminated, result.truncated, infos

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each game's value of an attribute of the single environment, or of `action_masks()` or `render()`."""
        if name in ("action_masks", "render"):
            return tuple(getattr(self, name)(*args, **kwargs))
        if each := self._games.each(name):
            return tuple(each)
        if callable(shared := getattr(self, f"single_{name}" if name.endswith("_space") else name)):
            raise AttributeError(f"the games have the methods action_masks and render, not {name!r}")
        return (shared,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        raise InputError(f"{name} cannot be set on the games of a batch; make a new environment")

    def render(self) -> tuple[Any, ...]:
        return tuple(map(self._renderer.render, self._games.batch.states, self._games.seats.tolist()))

    def close_extras(self, **kwargs: Any) -> None:
        self._renderer.close()

    def _infos(self, **more: Array) -> dict[str, Any]:
        infos = {"action_mask": self.action_masks().astype(np.int8), "seat": self._games.seats.copy(), **more}
        return _present_in(np.ones(self.num_envs, bool), infos)


def _present_in(rows: Array, infos: dict[str, Any]) -> dict[str, Any]:
    """With Gymnasium's flags, which say for each key which rows have it."""
    return infos | {f"_{key}": rows.copy() for key in infos}
