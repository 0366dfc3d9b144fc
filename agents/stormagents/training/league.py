"""Who sits in the other seats: the learner itself, fixed agents, or its own past snapshots."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from stormagents.agent import Agent
from stormagents.training.config import PAST, SELF
from stormenv.jit import Array

if TYPE_CHECKING:
    from torch import Tensor

Weights = dict[str, "Tensor"]

LEARNER = 0
"""Players are numbered: the learner, then the fixed agents, then each snapshot ever taken."""

_MEMORY = 2000
"""Roughly how many recent meetings a player's record reflects."""


@dataclass
class Record:
    """How a player has lately done against the learner. It starts at one drawn meeting."""

    meetings: float = 1.0
    wins: float = 0.5

    @property
    def win_rate(self) -> float:
        return self.wins / self.meetings


class League:
    def __init__(self, shares: Mapping[str, float], agents: Mapping[str, Agent], size: int) -> None:
        self.shares = shares
        self.size = size
        self.specs = dict(enumerate(agents, LEARNER + 1))
        self.agents = dict(enumerate(agents.values(), LEARNER + 1))
        self.snapshots: dict[int, Agent] = {}
        """The pool, and before it any older snapshots that are still finishing a game."""
        self.snapshot_weights: dict[int, Weights] = {}
        self.records = {player: Record() for player in self.agents}
        self.next_player = LEARNER + 1 + len(agents)
        self.results = np.zeros((self.next_player, 2))
        """Each player's meetings and wins since `close_round`."""

    @property
    def pool(self) -> list[int]:
        return list(self.snapshots)[-self.size :]

    def chances(self) -> dict[int, float]:
        """Each player's chance of a seat. Snapshots share `past` by the square of their win rate over the learner."""
        weights = {LEARNER: self.shares.get(SELF, 0.0)} | {p: self.shares[spec] for p, spec in self.specs.items()}
        threats = {player: self.records[player].win_rate ** 2 + 1e-3 for player in self.pool} or {LEARNER: 1.0}
        for player, threat in threats.items():
            weights[player] = weights.get(player, 0.0) + self.shares.get(PAST, 0.0) * threat / sum(threats.values())
        return {player: weight / sum(weights.values()) for player, weight in weights.items()}

    def draw(self, rng: np.random.Generator, shape: tuple[int, int]) -> Array:
        chances = self.chances()
        edges = np.cumsum(list(chances.values()))
        return np.array(list(chances))[np.searchsorted(edges, rng.random(shape) * edges[-1], side="right")]

    def add_snapshot(self, weights: Weights, build: Callable[[Weights], Agent]) -> None:
        self.snapshot_weights[self.next_player] = kept = copy.deepcopy(weights)
        self.snapshots[self.next_player] = build(kept)
        self.records[self.next_player] = Record()
        self.next_player += 1
        self.results = np.zeros((self.next_player, 2))

    def note(self, players: Array, wins: Array) -> None:
        np.add.at(self.results, players, np.stack([np.ones_like(wins), wins], axis=-1))

    def close_round(self, results: Array, seated: Array) -> None:
        """Take in the results of every rank, and forget retired snapshots for which `seated` is 0."""
        for player, record in self.records.items():
            meetings, wins = results[player].tolist()
            kept = _MEMORY / (_MEMORY + meetings)
            record.meetings, record.wins = record.meetings * kept + meetings, record.wins * kept + wins
        self.results[:] = 0
        for player in list(self.snapshots)[: -self.size]:
            if not seated[player]:
                del self.snapshots[player], self.snapshot_weights[player], self.records[player]

    def curves(self, names: Mapping[str, str]) -> dict[str, float]:
        curves = {
            f"league/{names.get(spec, spec)}_beats_learner": self.records[player].win_rate
            for player, spec in self.specs.items()
        }
        if rates := [self.records[player].win_rate for player in self.pool]:
            curves |= {"league/past_beats_learner": float(np.mean(rates)), "league/best_past": max(rates)}
        return curves | {"league/snapshots": len(rates)}

    def saved(self) -> dict[str, Any]:
        return {
            "next_player": self.next_player,
            "records": [[player, record.meetings, record.wins] for player, record in self.records.items()],
            "snapshots": list(self.snapshot_weights.items()),
        }

    def restore(self, saved: Mapping[str, Any], build: Callable[[Weights], Agent]) -> None:
        self.snapshot_weights = dict(saved["snapshots"])
        self.snapshots = {player: build(weights) for player, weights in self.snapshot_weights.items()}
        self.records = {player: Record(meetings, wins) for player, meetings, wins in saved["records"]}
        self.next_player = saved["next_player"]
        self.results = np.zeros((self.next_player, 2))
