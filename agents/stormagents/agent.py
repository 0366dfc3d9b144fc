"""What every agent offers."""

import abc
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stormenv import Batch, Game, State
from stormenv.core.batch import ONLY_ROW
from stormenv.core.errors import InputError
from stormenv.core.luck import mix, seed_key
from stormenv.core.records import Array


class Agent(abc.ABC):
    """A player. Only `act` is needed; an object that has it need not inherit from this class.

    An agent may also have `probabilities(state)`, an array over all action ids, which exact grades and luck correction
    use. They must be the probabilities with which it really acts.
    """

    name = "agent"
    """The full spec, with its version."""

    @abc.abstractmethod
    def act(self, state: State) -> int:
        """A legal action's id."""

    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        """An action for each of these rows."""
        return np.array([self.act(batch.state(row)) for row in batch.deciding_rows(rows)])

    def about(self) -> dict[str, Any]:
        """What a result must record to be repeated, in JSON's types."""
        return {"name": self.name}


class KeyedAgent(Agent):
    """An agent whose choice depends on the position and a key alone, and which decides many positions in one call.

    In a batch the key comes from (agent's seed, game, seat, decision), so no result depends on how games are grouped.
    """

    def __init__(self, game: Game, seed: int) -> None:
        self.game = game
        self.key = seed_key(seed, "agent")
        self._calls = 0

    @abc.abstractmethod
    def decide(self, game: Game, states: Array, rows: Array, keys: Array) -> Array:
        """An action for each of `states[rows]`, which are records of decisions in `game`."""

    def act(self, state: State) -> int:
        self._calls += 1
        return int(self.decide(*self.alone(state), np.array([mix(self.key, self._calls)]))[0])

    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        self.check_game(batch.game)
        chosen = batch.checked_rows(rows)
        return self.decide(batch.game, batch.games.states, chosen, batch.noise_keys(chosen, self.key))

    def check_game(self, game: Game) -> None:
        """Refuse a game that this agent cannot play. Compiled code would misread it."""
        if game.id != self.game.id:
            raise InputError(f"{self.name} was loaded for {self.game.id}, and cannot play {game.id}")

    def alone(self, state: State) -> tuple[Game, Array, Array]:
        """One checked decision as (game, states, rows)."""
        self.check_game(state.game)
        if state.to_move < 0:
            raise InputError(f"{self.name} can only act when a seat is to move")
        return state.game, np.frombuffer(bytearray(bytes(state)), state.game.definition.state.dtype), ONLY_ROW


class MixedAgent(KeyedAgent):
    """A keyed agent that knows its probabilities."""

    @abc.abstractmethod
    def distributions(self, game: Game, states: Array, rows: Array) -> Array:
        """(len(rows), num_actions): the probability of each action in each of `states[rows]`."""

    def probabilities(self, state: State) -> Array:
        return self.distributions(*self.alone(state))[0]
