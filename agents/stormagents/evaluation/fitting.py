"""A value function fitted to one match, by TD(lambda) on games that the match itself never plays."""

import contextlib
import dataclasses
import itertools
from functools import partial

import numpy as np
import torch

from stormagents.evaluation.evaluator import Evaluator
from stormagents.evaluation.matches import Chunk, Match
from stormagents.evaluation.nodes import movers, walk
from stormagents.evaluation.values import Correction
from stormagents.workers import one_torch_thread
from stormenv import Game, StateArray
from stormenv.core.encoding import VECTOR
from stormenv.core.generator import seed_key
from stormenv.jit import Array, kernel

_HIDDEN = (64, 32)
_LAMBDA = 0.7
_LEARNING_RATE = 3e-3
_WEIGHT_DECAY = 0.1
_MINIBATCH = 512
_EXAMPLES_A_GAME = 100
"""Longer games are thinned to this many nodes, since neighbours teach much the same. Shorter ones are repeated."""
_MOST_PASSES = 4


class Fitted:
    """A small network that sees a node as its mover does, knows where the agent sits, and predicts every return."""

    def __init__(self, game: Game, first: Chunk, generator: np.random.Generator) -> None:
        self.mean, self.spread = float(first.returns.mean()), float(first.returns.std()) or 1.0
        sizes = (game.encoding_named(VECTOR).size + game.num_players, *_HIDDEN, game.num_players)
        self.layers = []
        for inputs, outputs in itertools.pairwise(sizes):  # drawn here, since torch.nn would use the global generator
            weights = generator.uniform(-1, 1, (outputs, inputs)).astype(np.float32) / inputs**0.5
            self.layers.append((torch.tensor(weights, requires_grad=True), torch.zeros(outputs, requires_grad=True)))
        nodes = next(walk(first.played, first.seats))
        self.centre = torch.zeros(sizes[0])
        if len(nodes.rows):
            self.centre = self._inputs(nodes.states, first.seats[nodes.rows])[0].mean(dim=0)

    def value(self, seat: int, states: StateArray) -> Array:
        return self.predict(states, np.full(len(states), seat))

    def predict(self, states: StateArray, seats: Array) -> Array:
        """(len(states), num_players), given the agent's seats."""
        game = states.game
        with torch.no_grad():
            outputs = self._outputs(states, seats)
        if game.cooperative:
            return outputs.double().numpy() * self.spread + self.mean
        return game.share_to_return(outputs.softmax(dim=1).double().numpy())

    def loss(self, states: StateArray, seats: Array, targets: Array) -> torch.Tensor:
        game = states.game
        outputs, returns = self._outputs(states, seats), torch.from_numpy(targets).float()
        if game.cooperative:
            return torch.nn.functional.mse_loss(outputs, (returns - self.mean) / self.spread)
        return torch.nn.functional.cross_entropy(outputs, game.return_to_share(returns))

    def _outputs(self, states: StateArray, seats: Array) -> torch.Tensor:
        game = states.game
        signal, viewers = self._inputs(states, seats)
        for layer in self.layers[:-1]:
            signal = torch.nn.functional.linear(signal, *layer).relu()
        signal = torch.nn.functional.linear(signal, *self.layers[-1])
        if game.cooperative:
            return signal[:, :1].expand(-1, game.num_players)
        return signal.gather(1, torch.from_numpy((np.arange(game.num_players) - viewers[:, None]) % game.num_players))

    def _inputs(self, states: StateArray, seats: Array) -> tuple[torch.Tensor, Array]:
        game, rows, viewers = states.game, np.arange(len(states)), movers(states)
        cells = np.pad(states.observe(viewers, VECTOR), ((0, 0), (0, game.num_players)))
        cells[rows, -1 - (seats - viewers) % game.num_players] = 1
        return torch.from_numpy(cells).sub_(self.centre), viewers


def fit(match: Match, games: int, evaluator: Evaluator) -> Correction:
    """Learn from `games` new games, a chunk at a time."""
    fitting = dataclasses.replace(match, games=games, purpose="fit")
    generator = np.random.default_rng(seed_key(match.seed, "fit"))
    title = f"Fitting values for {match.opponents[0].name}"
    chunks = evaluator.chunks(title, fitting.play_chunk, fitting.chunks, fitting.entrants)
    with contextlib.closing(chunks), one_torch_thread(), torch.enable_grad():
        first = next(chunks)
        fitted = Fitted(match.game, first, generator)
        optimiser = torch.optim.AdamW(itertools.chain(*fitted.layers), weight_decay=_WEIGHT_DECAY, fused=True)
        for number, chunk in enumerate(itertools.chain([first], chunks)):
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - number / len(fitting.chunks))
            _learn(fitted, optimiser, chunk, _LAMBDA if number else 1.0, generator)
    fitted = evaluator.cluster.gather(fitted)[0]  # machines may differ in their last digits
    return Correction("fitted", [partial(fitted.value, seat) for seat in range(match.game.num_players)])


def _learn(
    fitted: Fitted, optimiser: torch.optim.Optimizer, chunk: Chunk, decay: float, generator: np.random.Generator
) -> None:
    wanted = _EXAMPLES_A_GAME * len(chunk.seats)
    for _ in range(_MOST_PASSES):
        states, seats, targets = _examples(fitted, chunk, decay, generator)
        order = generator.permutation(len(seats))
        for start in range(0, len(order), _MINIBATCH):
            rows = order[start : start + _MINIBATCH]
            optimiser.zero_grad()
            fitted.loss(states[rows], seats[rows], targets[rows]).backward()
            optimiser.step()
        wanted -= len(seats)
        if wanted < len(seats) / 2:
            break


def _examples(
    fitted: Fitted, chunk: Chunk, decay: float, generator: np.random.Generator
) -> tuple[StateArray, Array, Array]:
    """Nodes, the agent's seats, and every seat's lambda-return."""
    examples = []
    for nodes in walk(chunk.played, chunk.seats):
        kept = generator.random(len(nodes.rows)) * len(nodes.rows) < _EXAMPLES_A_GAME * len(np.unique(nodes.rows))
        states, rows = nodes.states[kept], nodes.rows[kept]
        targets = fitted.predict(states, chunk.seats[rows])
        _look_ahead(targets, rows, chunk.played.returns, decay)
        examples.append((states, chunk.seats[rows], targets))
    parts, seats, targets = zip(*examples, strict=True)
    return StateArray.concatenate(parts), np.concatenate(seats), np.concatenate(targets)


@kernel
def _look_ahead(values: Array, rows: Array, returns: Array, decay: float) -> None:
    """Replace each node's values by its lambda-returns."""
    for seat in range(values.shape[1]):
        target = following = 0.0
        for node in range(len(rows) - 1, -1, -1):
            is_last = node == len(rows) - 1 or rows[node + 1] != rows[node]
            target = returns[rows[node], seat] if is_last else decay * target + (1 - decay) * following
            following, values[node, seat] = values[node, seat], target
