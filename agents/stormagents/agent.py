"""What every agent offers."""

import abc
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from stormenv import Batch, Game, State, StateArray
from stormenv.core.asking import ask, trusted
from stormenv.core.generator import mix, seed_key
from stormenv.io import InputError
from stormenv.jit import Array


class Agent(abc.ABC):
    """A player. Only `act` is needed; an object that has it need not inherit from this class.

    An agent may also have `probabilities(state)`, an array over all action ids, which exact grades and luck correction
    use. They must be the probabilities with which it really acts.

    In a game with secrets, we hand it positions that were resampled for its seat.

    An agent with memory has `begin(seat)`, which gives the object that plays one seat of one game. That object's `act`
    is then asked in place of the agent's, and its `end(returns)`, if it has one, is called when the game is left.
    """

    name = "agent"
    """The full spec, with its version."""

    @abc.abstractmethod
    def act(self, state: State) -> int:
        """A legal action's id."""

    @trusted
    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        """An action for each of these rows. The batch may be copied and stepped: its dice are not the real ones."""
        return ask(SimpleNamespace(act=self.act), batch, batch.deciding_rows(rows))

    if TYPE_CHECKING:  # optional at run time
        weights: Any

        def begin(self, seat: int) -> Any: ...
        def probabilities(self, state: State) -> Array: ...
        def action_values(self, state: State) -> dict[int, float]: ...
        def values(self, states: StateArray) -> Array: ...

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
    def decide(self, states: StateArray, keys: Array) -> Array:
        """An action for each of `states`, all of which are decisions."""

    def act(self, state: State) -> int:
        self._calls += 1
        return int(self.decide(self.alone(state), np.array([mix(self.key, self._calls)]))[0])

    @trusted
    def act_batch(self, batch: Batch, rows: ArrayLike) -> Array:
        self.check_game(batch.game)
        keys = batch.noise_keys(rows, self.key)  # which checks the rows
        return self.decide(batch.seen(rows), keys)

    def check_game(self, game: Game) -> None:
        """Refuse a game that this agent cannot play. Compiled code would misread it."""
        if game.id != self.game.id:
            raise InputError(f"{self.name} was loaded for {self.game.id}, and cannot play {game.id}")

    def alone(self, state: State) -> StateArray:
        """One checked decision."""
        self.check_game(state.game)
        if state.to_move < 0:
            raise InputError(f"{self.name} can only act when a seat is to move")
        return StateArray(state.game, [state])


class MixedAgent(KeyedAgent):
    """A keyed agent that knows its probabilities."""

    @abc.abstractmethod
    def distributions(self, states: StateArray) -> Array:
        """(len(states), num_actions): the probability of each action."""

    def probabilities(self, state: State) -> Array:
        return self.distributions(self.alone(state))[0]
