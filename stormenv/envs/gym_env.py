"""The Gymnasium face: one seat, against opponents."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces

from stormenv.core.batch import ONLY_ROW
from stormenv.core.game import Game, State
from stormenv.core.stepping import StepResult
from stormenv.envs.shared.arguments import (
    ILLEGAL_ADVICE,
    empty_episode_mask,
    game_from,
    observation_box,
    replaces_illegal,
    start_from,
)
from stormenv.envs.shared.one_game import OneGame
from stormenv.envs.shared.opponents import Opponents
from stormenv.envs.shared.rendering import RENDER_FPS, RENDER_MODES, Renderer
from stormenv.io import IllegalAction, short_repr
from stormenv.jit import Array


class SeatEnv(gymnasium.Env[Array, Any]):
    """One seat of one game, with agents in the other seats.

    If the learner's game ends before its first decision, the episode has one step, which ignores the action and pays
    the return. So the mean return is that of all games.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # type: ignore[misc]

    def __init__(
        self,
        game: str | Game,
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
        self._replaces_illegal = replaces_illegal(on_illegal)
        self.render_mode = render_mode
        self.observation_space = observation_box(self.game)
        self.action_space = spaces.Discrete(self.game.num_actions)
        self.seat = 0
        """The learner's seat in this game."""

        self._fixed_seat = None if seat is None else self.game.checked_seat(seat)
        self._renderer = Renderer(render_mode)
        self._current = OneGame(self.game, max_cycles, threads)
        self._opponents = Opponents(self.game, opponents)
        self._playing = False
        self._early_end: StepResult | None = None
        """The result that the next step reports, if the game ended before the learner's first decision."""

    @property
    def game_state(self) -> State:
        """A copy of the position."""
        return self._current.state

    def action_masks(self) -> Array:
        """Which actions are legal, as sb3-contrib asks for them."""
        return empty_episode_mask(self.game) if self._early_end else self._current.batch.masks[0] & self._playing

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        start = start_from(self.game, options)
        super().reset(seed=seed)
        self._playing, self._early_end = False, None
        drawn = int(self.np_random.integers(self.game.num_players))
        self.seat = drawn if self._fixed_seat is None else self._fixed_seat
        self._opponents.players.end(self._current.batch, ONLY_ROW)
        self._early_end = self._play_opponents(self._current.deal(seed, start))
        self._playing = self._early_end is None
        return self._view(), self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if end := self._early_end:
            self._early_end = None
            return self._transition(end, replaced=False)
        if not self._playing:
            raise IllegalAction(f"{short_repr(action)} cannot be played: no game is under way; call reset()")
        if replaced := not self._current.is_legal(action):
            if not self._replaces_illegal:
                raise IllegalAction(f"{self.game_state.refusal(action)}. {ILLEGAL_ADVICE}")
            action = self.np_random.choice(np.flatnonzero(self.action_masks()))
        result = self._current.step(action)
        self._playing = False  # if an opponent raises, the learner must not be left to move for it
        end = self._play_opponents(result)
        self._playing = end is None
        return self._transition(end, replaced)

    def render(self) -> Any:
        return self._renderer.render(self._current.state, self.seat)

    def close(self) -> None:
        self._renderer.close()

    def _play_opponents(self, result: StepResult | None) -> StepResult | None:
        """Play until the learner is to move, and return None, or until it finishes, and return that result."""
        batch = self._current.batch
        while True:
            if self.render_mode == "human":
                self.render()
            if result is not None and (result.terminated[0, self.seat] or result.truncated[0, self.seat]):
                self._opponents.players.end(batch, ONLY_ROW)
                return result
            if batch.to_move[0] == self.seat:
                return None
            result = self._current.step(self._opponents.actions(batch, ONLY_ROW, np.array([self.seat]))[0])

    def _transition(self, end: StepResult | None, replaced: bool) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        reward, terminated, truncated = (each[0, self.seat].item() for each in end[:3]) if end else (0.0, False, False)
        return self._view(), reward, terminated, truncated, self._info() | {"illegal_action": replaced}

    def _view(self) -> Array:
        return self._current.observe(self.seat)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8), "seat": self.seat}
