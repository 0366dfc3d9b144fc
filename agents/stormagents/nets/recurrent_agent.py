"""A policy with memory as an agent. Each seat of each game has a player of its own, which holds that memory."""

from collections.abc import Sequence

import numpy as np
import torch

from stormagents.agent import MixedAgent
from stormagents.nets.agent import Logits, PolicyAgent, in_chunks
from stormagents.nets.observer import appended
from stormenv import State, StateArray
from stormenv.core.generator import mix
from stormenv.io import InputError
from stormenv.jit import Array


class RecurrentAgent(PolicyAgent):
    def begin(self, seat: int) -> "Player":
        return Player(self)

    def decide(self, states: StateArray, keys: Array) -> Array:
        raise InputError(f"{self.name} has memory; play each seat of each game with its own `agent.begin(seat)`")

    def act_together(self, players: Sequence["Player"], states: StateArray, keys: Array) -> Array:
        """One decision of each of these players, which they then remember."""
        self.check_game(states.game)
        logits, memories = self.recall(players, states)
        for player, memory in zip(players, memories, strict=True):
            player.memory = memory.copy()
        return self._actions(states, logits, keys)

    def recall(self, players: Sequence["Player"], states: StateArray) -> tuple[list[Logits], Array]:
        """Each player's logits in its position, and what it would remember of it."""
        assert self.network.recurrence is not None
        masks, memories, logits = states.masks(), np.stack([player.memory for player in players]), []
        for part, cells in in_chunks(states, states.to_move, self.observer, self.chunk):
            count, observations = part.stop - part.start, torch.from_numpy(cells)
            before = torch.from_numpy(np.pad(memories[part], ((0, len(observations) - count), (0, 0))))
            with torch.inference_mode():
                after = self.network.recurrence(observations, before)
                logits.append((part, self.inference(appended(observations, after), masks[part])))
            # Training plays forced moves without the network, so they leave no trace.
            is_a_choice = masks[part].sum(axis=1, keepdims=True) > 1
            memories[part] = np.where(is_a_choice, after[:count].numpy(), memories[part])
        return logits, memories


class Player(MixedAgent):
    """Asking for its probabilities changes nothing. Asking for its action moves it on."""

    def __init__(self, agent: RecurrentAgent) -> None:
        self.agent, self.game, self.key, self.name = agent, agent.game, agent.key, agent.name
        self.memory = np.zeros(agent.metadata.architecture.memory, np.float32)

    def act(self, state: State) -> int:
        self.agent._calls += 1
        return int(self.decide(self.alone(state), np.array([mix(self.key, self.agent._calls)]))[0])

    def decide(self, states: StateArray, keys: Array) -> Array:
        return self.agent.act_together([self], states, keys)

    def distributions(self, states: StateArray) -> Array:
        return self.agent._distributions(states, self.agent.recall([self] * len(states), states)[0])

    def saved(self) -> list[float]:
        return self.memory.tolist()

    def restore(self, saved: list[float]) -> None:
        self.memory[:] = saved
