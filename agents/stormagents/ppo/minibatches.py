"""Dealing a round's decisions into minibatches. For a policy with memory, a seat's decisions stay together."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stormagents.cluster import Cluster
from stormagents.nets.networks import legal_pairs
from stormagents.ppo.config import Hyperparameters
from stormagents.ppo.rollouts import Rollout
from stormenv.jit import Array


class Part(NamedTuple):
    """This rank's part of a minibatch. It may be empty."""

    columns: dict[str, Array]
    choices: tuple[Array, Array]
    """The row and the id of each legal action."""
    widths: list[int]
    """With memory: how many of its sequences reach each depth."""
    share: float
    """Its share of the minibatch's decisions, over all ranks."""


def minibatches(
    columns: dict[str, Array], ppo: Hyperparameters, rng: np.random.Generator, cluster: Cluster
) -> Iterator[Part]:
    """Give each epoch's minibatches. They are of near-equal size, and every rank has as many."""
    count, choices = len(columns["actions"]), columns["masks"].sum(axis=1)
    first_choices = choices.cumsum() - choices
    parts = max(cluster.sum(np.array([count])).item() // (cluster.size * ppo.batch_size), 1)
    sequences = Sequences(columns["links"], ppo.sequence_length) if "links" in columns else None
    for _ in range(ppo.n_epochs):
        if sequences:
            dealt = sequences.shuffled(rng, parts)
        else:
            dealt = [(rows, []) for rows in np.array_split(rng.permutation(count), parts)]
        for rows, widths in dealt:
            own = {name: column[rows] for name, column in columns.items() if name != "features"}
            owners, actions = legal_pairs(own["masks"])
            places = np.arange(len(owners)) - owners.searchsorted(owners)
            own["features"] = columns["features"][first_choices[rows][owners] + places]

            advantages = own["advantages"].astype(np.float64)
            size, total, squares = cluster.sum(np.array([len(rows), advantages.sum(), advantages @ advantages]))
            if ppo.normalize_advantage and size > 1:
                spread = math.sqrt(max(squares - total**2 / size, 0) / (size - 1)) + 1e-8
                own["advantages"] = ((advantages - total / size) / spread).astype(np.float32)
            if size:
                yield Part(own, (owners, actions), widths, len(rows) / size)


def links(rollout: Rollout) -> Array:
    """For each of the learner's decisions, count the decisions until its seat's next in that game, or give 0."""
    numbers = (rollout.is_learner.cumsum() - 1).reshape(rollout.is_learner.shape)
    distances, upcoming = np.zeros_like(numbers), np.zeros(rollout.rewards.shape[1:], np.int64)
    for step in reversed(range(len(numbers))):
        upcoming[rollout.ended[step]] = 0
        games = np.flatnonzero(rollout.is_learner[step])
        own = games, rollout.seats[step, games]
        distances[step, games] = np.maximum(upcoming[own] - numbers[step, games], 0)
        upcoming[own] = numbers[step, games]
    return distances[rollout.is_learner]


class Sequences:
    """The decisions that have these `links`, with each seat's cut into sequences of at most `length`."""

    def __init__(self, links: Array, length: int) -> None:
        decisions = np.arange(len(links))
        first, self.depths = np.zeros((2, len(links)), np.int64)
        front, depth = np.setdiff1d(decisions, (decisions + links)[links > 0]), 0
        while len(front):
            if depth == 0:
                starts = front
            first[front], self.depths[front] = starts, depth
            goes_on = links[front] > 0
            front, starts, depth = (front + links[front])[goes_on], starts[goes_on], (depth + 1) % length
        _, self.numbers, self.sizes = np.unique(first, return_inverse=True, return_counts=True)

    def shuffled(self, rng: np.random.Generator, count: int) -> list[tuple[Array, list[int]]]:
        """`count` minibatches of whole sequences, each as its positions and the number of them at each depth.

        A minibatch has every sequence's first decision, then every second, and so on, with the longest first.
        """
        order = rng.permutation(len(self.sizes))
        homes = np.empty_like(order)
        homes[order] = (self.sizes[order].cumsum() - 1) * count // max(len(self.numbers), 1)
        layout = np.lexsort((self.numbers, -self.sizes[self.numbers], self.depths, homes[self.numbers]))
        parts = np.split(layout, np.bincount(homes[self.numbers], minlength=count).cumsum()[:-1])
        return [(part, np.bincount(self.depths[part], minlength=1).tolist()) for part in parts]
