"""One game in play, with the seeding and spaces that the PettingZoo and Gymnasium faces share."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from stormenv.core.batch import ONLY_ROW, Batch
from stormenv.core.game import Game, State
from stormenv.core.loading import load
from stormenv.core.stepping import StepResult
from stormenv.io import InputError, short_repr
from stormenv.jit.threads import ALONE, CALLER

MOST_DEALS = 1000
"""How many games in a row may end before the learner's first decision."""


def game_from(game: str | Game, options: Mapping[str, Any]) -> Game:
    if not isinstance(game, Game):
        return load(game, **options)
    if options:
        raise InputError(f"{', '.join(options)} cannot be set on a game that is already loaded")
    return game


def observation_box(game: Game) -> spaces.Box:
    """Its `stormenv` attribute travels with it into other libraries' checkpoints, which then name their game."""
    box = spaces.Box(0.0, 1.0, game.encoding.shape, np.float32)
    vars(box)["stormenv"] = {"game": game.id, "options": game.options_dict(), "encoding": game.encoding.name}
    return box


def replaces_illegal(on_illegal: str) -> bool:
    if on_illegal not in ("raise", "random"):
        raise InputError(f"on_illegal must be 'raise' or 'random', not {short_repr(on_illegal)}")
    return on_illegal == "random"


def start_from(game: Game, options: Mapping[str, Any] | None) -> State | None:
    """The checked position in a reset's options, if they have one."""
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"a reset's options must be a dict, not {short_repr(options)}")
    start = (options or {}).get("state")
    if start is not None and not isinstance(start, State | Mapping):
        raise InputError(f"the reset option 'state' must be a State or its dict, not {short_repr(start)}")
    return None if start is None else game.from_dict(start.to_dict() if isinstance(start, State) else start)


class Table:
    """A batch of one. A seed starts at that seed's game 0, and each unseeded deal goes on to the next game."""

    def __init__(self, game: Game, max_cycles: int | None) -> None:
        self.game = game
        self.batch = Batch(game, 1, autoreset=False, max_cycles=max_cycles)
        self.next_game = 0
        self._action = np.zeros(1, np.int64)
        self._result = self.batch.new_result()

    @property
    def state(self) -> State:
        return self.batch.state(0)

    def deal(self, seed: int | None, options: Mapping[str, Any] | None) -> StepResult:
        start = start_from(self.game, options)
        if seed is None and self.next_game == 0:
            seed = secrets.randbits(64)  # only now, so that workers forked from one new environment differ
        if seed is not None:
            self.batch.reseed(seed)
            self.next_game = 0
        self.next_game += 1
        return self.batch.deal(ONLY_ROW, [self.next_game - 1], start)

    def is_legal(self, action: Any) -> bool:
        return (number := self.game.actions.id_of(action)) >= 0 and self.batch.masks[0, number]

    def play(self, action: Any) -> StepResult | None:
        """Play an action. Return the result if a seat finished. This is `Batch.step` less its cost per call."""
        batch = self.batch
        number = action if type(action) is int else self.game.actions.id_of(action)
        with batch.lock:
            if not (0 <= number < self.game.num_actions and batch.masks[0, number]):
                raise self.state.refusal(action)
            self._action[0] = number
            if not batch.step_rows(batch.games, self._result, ONLY_ROW, self._action, ALONE, CALLER):
                return None
            result, self._result = self._result, batch.new_result()
        return result
