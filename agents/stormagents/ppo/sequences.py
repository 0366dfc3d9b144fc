"""Minibatches for a policy with memory: runs of one seat's decisions, laid out so that they unroll together."""

import numpy as np

from stormagents.training.advantages import OPEN
from stormenv.jit import Array


class Sequences:
    """The finished decisions, with each trajectory cut into sequences of at most `length`."""

    def __init__(self, following: Array, length: int) -> None:
        self.finished = np.flatnonzero(following != OPEN)
        first, depths = np.zeros((2, len(following)), np.int64)
        front, depth = np.setdiff1d(self.finished, following), 0
        while len(front):
            if depth == 0:
                starts = front
            first[front], depths[front] = starts, depth
            goes_on = (following[front] >= 0) & (following[following[front].clip(0)] != OPEN)
            front, starts, depth = following[front[goes_on]], starts[goes_on], (depth + 1) % length
        _, self.numbers, self.sizes = np.unique(first[self.finished], return_inverse=True, return_counts=True)
        self.depths = depths[self.finished]

    def shuffled(self, rng: np.random.Generator, count: int) -> list[tuple[Array, list[int]]]:
        """`count` minibatches of whole sequences, each as its positions and the number of them at each depth.

        A minibatch has every sequence's first decision, then every second, and so on, with the longest first.
        """
        order = rng.permutation(len(self.sizes))
        homes = np.empty_like(order)
        homes[order] = (self.sizes[order].cumsum() - 1) * count // max(len(self.finished), 1)
        layout = np.lexsort((self.numbers, -self.sizes[self.numbers], self.depths, homes[self.numbers]))
        parts = np.split(layout, np.bincount(homes[self.numbers], minlength=count).cumsum()[:-1])
        return [(self.finished[part], np.bincount(self.depths[part], minlength=1).tolist()) for part in parts]
