"""One game in play, for the PettingZoo and Gymnasium faces."""

import secrets
from typing import Any

import numpy as np

from stormenv.core.batch import ONLY_ROW, Batch
from stormenv.core.game import Game, State
from stormenv.core.rowwise import write_observations
from stormenv.core.stepping import StepResult, begin_rows
from stormenv.jit import Array


class OneGame:
    """A batch of one. A seed starts at that seed's game 0, and each unseeded deal goes on to the next game."""

    def __init__(self, game: Game, max_cycles: int | None, threads: int | None) -> None:
        self.game = game
        self.batch = Batch(game, 1, autoreset=False, max_cycles=max_cycles, threads=threads)
        self.next_game = 0
        self._action = np.zeros(1, np.int64)
        self._result = self.batch.new_result()

    @property
    def state(self) -> State:
        return self.batch.state(0)

    def deal(self, seed: int | None, start: State | None) -> StepResult:
        if seed is None and self.next_game == 0:
            seed = secrets.randbits(64)  # only now, so that workers forked from one new environment differ
        if seed is not None:
            self.batch.reseed(seed)
            self.next_game = 0
        self.next_game += 1
        batch = self.batch
        self._result = batch.new_result()  # the old one may still say who was out of the last game
        if start is not None:
            return batch.deal(ONLY_ROW, [self.next_game - 1], start)
        with batch.lock:  # this is `Batch.deal` less its cost per call
            self._action[0], result = self.next_game - 1, batch.new_result()
            begin_rows(batch.games, ONLY_ROW, self._action)
            batch.step_alone(result, ONLY_ROW, self._action)
        return result

    def observe(self, seat: int) -> Array:
        """What a seat sees. This is `State.observation` less its cost per call."""
        games, encoding = self.batch.games, self.game.encoding
        cells = np.empty((1, encoding.size), np.float32)
        with self.batch.lock:
            write_observations(games.states, games.rules, games.places, np.array([seat]), cells)
        return cells.reshape(encoding.shape)

    def is_legal(self, action: Any) -> bool:
        return (number := self.game.actions.id_of(action)) >= 0 and self.batch.masks.item(number)

    def step(self, action: Any) -> StepResult | None:
        """Play an action. Return the result if a seat finished. This is `Batch.step` less its cost per call."""
        batch = self.batch
        number = action if type(action) is int else self.game.actions.id_of(action)
        with batch.lock:
            if not (0 <= number < self.game.num_actions and batch.masks.item(number)):
                raise self.state.refusal(action)
            self._action[0] = number
            if not batch.step_alone(self._result, ONLY_ROW, self._action):
                return None
            result, self._result = self._result, batch.new_result()
        return result
