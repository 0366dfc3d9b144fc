"""PPO's critic: a network of its own, which values a position for every seat at once."""

from collections.abc import Iterable

import numpy as np

from stormagents.nets.value import NetworkValue, ValueNetwork, new_value_network
from stormagents.nets.value_inputs import ValueInputs
from stormagents.ppo.config import PpoConfig
from stormagents.threads import Threads
from stormagents.training.seating import Games
from stormagents.training.value_fit import ValueFit
from stormenv import Game, StateArray
from stormenv.jit import Array


def critic_inputs(config: PpoConfig, game: Game) -> ValueInputs:
    """A game's value encoding is made for its outcome. For other rewards, the critic reads each seat's observation."""
    if config.plays_for_the_outcome:
        return ValueInputs(game, None, config.shown_options)
    return ValueInputs(game, game.encoding_names[0], config.shown_options, each_seat=True)


def new_critic_network(config: PpoConfig, game: Game) -> ValueNetwork:
    """It predicts chances of winning or a team's score, or else the sum of each seat's rewards."""
    inputs, hidden = critic_inputs(config, game), config.critic.hidden
    if config.plays_for_the_outcome:
        return new_value_network(inputs, game, hidden, config.reward_scale or 1.0, config.seed)
    network = new_value_network(inputs, game, hidden, 1.0, config.seed, predicts_scores=True)
    network.potential_weight.data.zero_()
    return network


class Critic:
    """It reads the true position, secrets included. Its values are of scaled rewards that are still to come."""

    def __init__(self, network: ValueNetwork, config: PpoConfig, game: Game, games: Games, threads: Threads) -> None:
        self.network = network.requires_grad_(False)
        self.fit = ValueFit(network, critic_inputs(config, game), config.critic, games, threads)
        self.threads, self.predicts_outcomes = threads, config.plays_for_the_outcome
        self.scale = (config.reward_scale or 1.0) if self.predicts_outcomes else 1.0

    def values(self, states: StateArray) -> Array:
        value = NetworkValue(self.network, self.fit.inputs)
        predict = value if self.predicts_outcomes else lambda part: value.outputs(part)[0]
        values = np.concatenate(self.threads.map(lambda rows: predict(states[rows]), len(states)))
        return values * ~states.finished() * self.scale

    def earned(self, states: StateArray, afterstates: StateArray, rewards: Array) -> Array:
        """Give the part of a move's rewards that comes before its dice. Where that is unknown, none counts as luck."""
        return (afterstates.returns() - states.returns()) * self.scale if self.predicts_outcomes else rewards

    def learn(self, examples: Iterable[tuple[StateArray, Array]], progress: float, moves: int) -> float:
        """Fit each seating's positions to their targets, and return the loss."""
        self.fit.add((states, targets / self.scale) for states, targets in examples)
        loss = self.fit.update(progress, moves)
        self.fit.publish(self.network)
        return loss
