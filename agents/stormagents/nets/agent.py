"""A policy network as an agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from stormagents.agent import Agent
from stormagents.nets.actor import Actor, Outputs
from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Network, log_softmax
from stormagents.nets.observer import Observer
from stormagents.nets.sampling import sample
from stormagents.search.successors import without_offers
from stormenv import Game, State, StateArray
from stormenv.io import InputError, require
from stormenv.jit import Array


class NetworkAgent(Agent):
    _actor: Actor | None = None
    _weights: list[torch.nn.Parameter]
    _seen: list[tuple[int, int]]

    def __init__(
        self,
        network: Network,
        metadata: Metadata,
        game: Game,
        seed: int = 0,
        *,
        deterministic: bool = False,
        **about: Any,
    ) -> None:
        super().__init__(game, seed)
        self.network = network
        self.metadata = metadata
        self.observer = Observer(metadata.home(game) or game, metadata.encoding, metadata.shown_options)
        self.deterministic = deterministic
        self.name = about.get("name", "network")
        self.has_memory = network.recurrence is not None
        self.has_probabilities = self.has_values = not self.has_memory
        self.simulated = 0
        """The number of successors that it has valued."""
        self._about = about

    @property
    def actor(self) -> Actor:
        """It follows a `network` that is replaced, or whose weights are loaded or edited."""
        if self._actor is None or self._actor.network is not self.network or self._seen != self._edits():
            self._actor, self._weights = Actor(self.network, self.observer), list(self.network.parameters())
            self._seen = self._edits()
        return self._actor

    def _edits(self) -> list[tuple[int, int]]:
        return [(each.data_ptr(), 0 if each.is_inference() else each._version) for each in self._weights]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_actor": None}

    def about(self) -> dict[str, Any]:
        about = {"name": self.name, **self._about, **self.metadata.about("imitated")}
        about |= {"memory": self.metadata.architecture.memory} if self.has_memory else {}
        sampling = "argmax" if self.deterministic else "sampled"
        return about | {"successors": self.metadata.successors is not None, "sampling": sampling}

    def check_game(self, game: Game) -> None:
        super().check_game(game)
        if game is not self.game:
            if not self.metadata.fits(game):
                raise InputError(f"{self.name} was trained with other actions or observations than these options give")
            self.game = game

    def decide(self, states: StateArray, keys: Array) -> Array:
        return self.choose(self._outputs(states), keys)

    def distributions(self, states: StateArray) -> Array:
        return self.probabilities_of(self._outputs(states), self.deterministic)

    def policy_probabilities(self, states: StateArray) -> Array:
        """Give the softmax of the logits, even if the agent is deterministic."""
        return self.probabilities_of(self._outputs(states), False)

    def _outputs(self, states: StateArray) -> Outputs:
        advice = "play each seat of each game with its own `agent.begin(seat)`"
        require(not self.has_memory, f"{self.name} has memory; {advice}")
        return self.run(states)

    def run(self, states: StateArray, memories: Array | None = None) -> Outputs:
        outputs = self.actor(states, states.masks(), memories)
        self.simulated += outputs.successors.simulated if outputs.successors else 0
        return outputs

    def choose(self, outputs: Outputs, keys: Array) -> Array:
        if self.deterministic:
            return self.probabilities_of(outputs, False).argmax(axis=1)
        return outputs.actions[sample(outputs.logits, outputs.rows, keys)[0]]

    def probabilities_of(self, outputs: Outputs, deterministic: bool | None) -> Array:
        rows, count = outputs.rows, len(outputs.values)
        log_probs = log_softmax(torch.from_numpy(outputs.logits).double(), torch.from_numpy(rows), count)
        probabilities = np.zeros((count, self.game.num_actions))
        probabilities[rows, outputs.actions] = np.exp(log_probs.numpy())
        if deterministic:
            return (np.arange(self.game.num_actions) == probabilities.argmax(axis=1)[:, None]).astype(np.float64)
        return probabilities

    def values(self, states: StateArray) -> Array:
        """Estimate each seat's return, by the critic of the successors or else by the value head."""
        require(self.has_values, f"{self.name} has memory, and cannot value a position without its past")
        if scorer := self.actor.scorer:
            return scorer.value(without_offers(states)[0])
        viewers, seats = np.maximum(states.to_move, 0), states.game.num_players
        relative = self.values_seen_by(states, viewers)
        if states.game.cooperative:
            return np.repeat(relative[:, :1], seats, axis=1)
        if not relative[:, 1:].any():  # a head with one column leaves the other seats to share the rest
            relative[:, 1:] = -relative[:, :1] / max(seats - 1, 1)
        return np.take_along_axis(relative, (np.arange(seats) - viewers[:, None]) % seats, 1)

    def values_seen_by(self, states: StateArray, viewers: Array) -> Array:
        """Give the returns that the value head expects for each viewer, and then for the seats after it."""
        relative = self.actor.values(states, viewers)[:, : states.game.num_players] / self.metadata.reward_scale
        relative = relative.astype(np.float64)
        if self.metadata.shaping:
            relative[:, 0] += self.metadata.shaping * states.potentials(viewers)
        return relative

    def begin(self, seat: int) -> Agent:
        return Player(self) if self.has_memory else self

    def act_together(self, players: Sequence["Player"], states: StateArray, keys: Array) -> Array:
        self.check_game(states.game)
        outputs = self.run(states, np.stack([player.memory for player in players]))
        for player, memory, mask in zip(players, outputs.memories, states.masks(), strict=True):
            if mask.sum() > 1:  # training plays forced moves without the network, so they leave no trace
                player.memory = memory.copy()
        return self.choose(outputs, keys)


class Player(Agent):
    """The memory of one seat in one game. An action moves it on, and asking for probabilities does not."""

    def __init__(self, agent: NetworkAgent) -> None:
        super().__init__(agent.game)
        self.agent, self.key, self.name = agent, agent.key, agent.name
        self.memory = np.zeros(agent.metadata.architecture.memory, np.float32)

    def act(self, state: State) -> int:
        self._calls, self.agent._calls = self.agent._calls, self.agent._calls + 1  # so that no two players draw alike
        return super().act(state)

    def decide(self, states: StateArray, keys: Array) -> Array:
        return self.agent.act_together([self], states, keys)

    def distributions(self, states: StateArray) -> Array:
        outputs = self.agent.run(states, np.tile(self.memory, (len(states), 1)))
        return self.agent.probabilities_of(outputs, self.agent.deterministic)

    def saved(self) -> list[float]:
        return self.memory.tolist()

    def restore(self, saved: list[float]) -> None:
        self.memory[:] = saved
