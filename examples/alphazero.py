"""AlphaZero with chance nodes in one file, on stormenv's public interface alone. It learns chasers `mini` by self-play.

    python examples/alphazero.py

One tree is searched for each game, and all the trees grow together. Expanding a node values every child, so a chance
node is worth the exact mean of its outcomes, and the dice add no noise. The improved policy and the rule that selects a
child are those of Gumbel MuZero (Danihelka et al., 2022). The team shares one score, so a node has one value.
"""

import argparse
import time
from collections import deque

import numpy as np
import torch
from torch import Tensor, nn

import stormagents
import stormenv
from stormenv import CHANCE, TERMINAL, StateArray

GAMES = 128  # played side by side
SIMULATIONS = 12
MOST_CHILDREN = 8
EXPLORING, GREEDY = 0.5, 0.04  # the temperatures, in points, at which a search spreads its visits and picks a move
SMOOTHING = 0.05  # the share of a prior that is uniform
RANDOM_MOVES = 0.15
WIDTH = 128
LEARNING_RATE = 4e-3
UPDATES, MINIBATCH, WINDOW = 4, 512, 16  # after each move, from the trees of so many moves
POINTS = 4.0  # the unit of the value head


class Network(nn.Module):
    def __init__(self, game: stormenv.Game) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(game.encoding.size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.policy, self.value = nn.Linear(WIDTH, game.num_actions), nn.Linear(WIDTH, 1)

    def forward(self, observations: Tensor, potentials: Tensor) -> tuple[Tensor, Tensor]:
        """Each action's logit, and the expected score, as a correction to the game's own rough estimate."""
        hidden = self.body(2 * observations)
        return self.policy(hidden), potentials + POINTS * self.value(hidden)[:, 0]


def inputs_of(states: StateArray) -> tuple[Tensor, Tensor]:
    seats = np.maximum(states.to_move, 0)
    return torch.from_numpy(states.observe(seats)), torch.from_numpy(states.potentials(seats))


def normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


class Forest:
    """A search tree for each root. Nodes are numbered from 1, and node 0 fills the unused places in `children`."""

    def __init__(self, roots: StateArray, network: Network) -> None:
        size = 1 + len(roots) * (1 + SIMULATIONS * MOST_CHILDREN)
        self.network, self.count = network, 1
        self.states = roots[np.zeros(size, np.int64)]
        self.to_move, self.moves, self.visits = np.zeros((3, size), np.int64)
        self.values, self.priors = np.zeros((2, size))
        self.logits = np.zeros((size, roots.game.num_actions), np.float32)
        self.children = np.zeros((size, MOST_CHILDREN), np.int64)
        self.roots = self.add(roots)
        for _ in range(SIMULATIONS):
            self.simulate()

    def add(self, states: StateArray) -> np.ndarray:
        nodes, self.count = self.count + np.arange(len(states)), self.count + len(states)
        with torch.no_grad():
            logits, values = self.network(*inputs_of(states))
        self.states[nodes], self.to_move[nodes], self.logits[nodes] = states, states.to_move, logits.numpy()
        self.values[nodes] = np.where(states.to_move == TERMINAL, states.returns()[:, 0], values.numpy())
        return nodes

    def weights(self, nodes: np.ndarray, temperature: float) -> np.ndarray:
        """For each child: its probability at a chance node, and at a decision its prior, improved by its value."""
        children = self.children[nodes]
        values = np.where(children > 0, self.values[children], -np.inf)
        gains = np.exp((values - values.max(axis=1, keepdims=True)) / temperature)
        return normalised(self.priors[children] * np.where(self.to_move[nodes, None] == CHANCE, 1, gains))

    def simulate(self) -> None:
        """In every tree, walk down to a leaf, expand it, and bring the values above it up to date."""
        nodes, path, leaves = self.roots, [], []
        while len(nodes):
            self.visits[nodes] += 1
            is_inner = self.children[nodes, 0] > 0
            leaves.append(nodes[~is_inner & (self.to_move[nodes] != TERMINAL)])
            path.append(nodes := nodes[is_inner])
            children = self.children[nodes]
            owed = self.weights(nodes, EXPLORING) - self.visits[children] / self.visits[nodes, None]
            if len(path) == 1:  # every action of the root is tried once, whatever its prior
                owed[self.visits[children] == 0] = np.inf
            nodes = children[np.arange(len(nodes)), np.where(children > 0, owed, -np.inf).argmax(axis=1)]
        self.expand(expanded := np.concatenate(leaves))
        for nodes in (expanded, *reversed(path)):
            self.values[nodes] = (self.weights(nodes, GREEDY) * self.values[self.children[nodes]]).sum(axis=1)

    def expand(self, leaves: np.ndarray) -> None:
        states, parents, moves, chances = self.states[leaves].children()
        states = states.after()
        # Outcomes that lead to one position, as all the rolls that fail a check do, become one child.
        seen = states.observe(0) @ np.random.default_rng(0).random(states.game.encoding.size)
        keys = np.where(self.to_move[leaves[parents]] == CHANCE, seen, moves)
        _, kept, same = np.unique(parents + 1j * keys, return_index=True, return_inverse=True)
        states, parents, moves, chances = states[kept], parents[kept], moves[kept], np.bincount(same, chances)

        nodes = self.add(states)
        self.children[leaves[parents], np.arange(len(nodes)) - parents.searchsorted(parents)] = nodes
        odds = np.exp(self.logits[leaves[parents], moves].astype(np.float64))
        policy = (
            odds / np.bincount(parents, odds)[parents] * (1 - SMOOTHING) + SMOOTHING / np.bincount(parents)[parents]
        )
        self.priors[nodes] = np.where(self.to_move[leaves[parents]] == CHANCE, chances, policy)
        self.moves[nodes] = moves

    def policies(self, nodes: np.ndarray) -> np.ndarray:
        """The improved policy of expanded nodes, by action id. It is all zero at a chance node."""
        policies = np.zeros((len(nodes), self.logits.shape[1]), np.float32)
        weights = self.weights(nodes, GREEDY) * (self.to_move[nodes, None] >= 0)
        np.add.at(policies, (np.arange(len(nodes))[:, None], self.moves[self.children[nodes]]), weights)
        return policies

    def examples(self) -> list[Tensor]:
        """What the network should have said of every node that was expanded, chance nodes included."""
        nodes = np.flatnonzero(self.children[:, 0])
        states = self.states[nodes]
        targets = states.masks(), self.policies(nodes), self.values[nodes].astype(np.float32)
        return [*inputs_of(states), *map(torch.from_numpy, targets)]


def loss_of(network: Network, examples: list[Tensor]) -> Tensor:
    observations, potentials, masks, policies, values = examples
    logits, guesses = network(observations, potentials)
    cross_entropy = -(policies * logits.masked_fill(~masks, -30.0).log_softmax(dim=1)).sum(dim=1)
    return ((guesses - values).square() + 0.1 * cross_entropy).mean()


def train(game: stormenv.Game, moves: int, seed: int) -> Network:
    torch.manual_seed(seed)
    network, batch, rng = Network(game), stormenv.Batch(game, GAMES, seed, purpose="train"), np.random.default_rng(seed)
    optimizer, window = torch.optim.Adam(network.parameters(), fused=True), deque[list[Tensor]](maxlen=WINDOW)
    for move in range(moves):
        forest = Forest(batch.states, network)
        policies = (1 - RANDOM_MOVES) * forest.policies(forest.roots) + RANDOM_MOVES * normalised(batch.masks)
        batch.step((policies / rng.exponential(size=policies.shape)).argmax(axis=1))
        window.append(forest.examples())
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - move / moves)
        for _ in range(UPDATES):
            examples = window[rng.integers(len(window))]
            rows = torch.from_numpy(rng.integers(len(examples[0]), size=MINIBATCH))
            optimizer.zero_grad()
            loss_of(network, [column[rows] for column in examples]).backward()
            optimizer.step()
    return network


class Player(stormagents.Agent):
    """It searches, and takes the action that the improved policy likes best."""

    name = "alphazero"

    def __init__(self, game: stormenv.Game, network: Network) -> None:
        super().__init__(game)
        self.network = network

    def decide(self, states: StateArray, keys: np.ndarray) -> np.ndarray:
        return self.distributions(states).argmax(axis=1)

    def distributions(self, states: StateArray) -> np.ndarray:
        forests = (Forest(states[first : first + 1024], self.network) for first in range(0, len(states), 1024))
        best = np.concatenate([forest.policies(forest.roots).argmax(axis=1) for forest in forests])
        return np.eye(self.game.num_actions)[best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--moves", type=int, default=2000, help="moves in each of the games that are played at once")
    parser.add_argument("--seed", type=int, default=0)
    arguments, game, start = parser.parse_args(), stormenv.load("chasers", preset="mini"), time.process_time()
    torch.set_num_threads(1)
    player = Player(game, train(game, arguments.moves, arguments.seed))
    print(f"Trained in {time.process_time() - start:.0f} CPU seconds.")
    exact = stormagents.evaluate(player, game, ["self"], games=2, exact=True)["exact"]
    print(f"It scores {exact['expected_score']:.3f}, which is {exact['share_of_optimum']:.2%} of the optimum.")


if __name__ == "__main__":
    main()
