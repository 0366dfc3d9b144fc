"""The test of a study: fixed games that no run has trained on."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from stormagents.agent import Agent
from stormagents.api import specs
from stormagents.api.job import Job
from stormagents.evaluation.matches import Match, whole_rotations
from stormagents.training.config import SELF
from stormagents.training.fingerprint import agent_digest
from stormenv import Game
from stormenv.io import require
from stormenv.jit import Array


class Player(NamedTuple):
    """An agent's spec, and whether its file may run code."""

    spec: str
    trust: bool


class Trained(NamedTuple):
    """What one seed of training left, and what it cost. A cost is None where it was not recorded."""

    final: Player
    decisions: int
    positions: int | None
    cpu_seconds: float | None
    earlier: Sequence[tuple[int, Player]] = ()
    """The checkpoints for the learning curve, each with its step."""


class Outcome(NamedTuple):
    """How one seed did in the test, in JSON's types."""

    returns: list[list[float]]
    """The final agent's mean return in each deal, for each opponent."""
    curve: list[list[float]]
    """Each point is a step and a mean return. The last is the final agent's."""
    decisions: int
    positions: int | None
    cpu_seconds: float | None
    sha256: str | None


@dataclass
class Test:
    """The games on which every run of one task is scored."""

    game: Game
    opponents: Sequence[str]
    games: int
    curve_opponents: int
    """A learning curve is played with only this many of the opponents, from the first on."""
    curve_games: int
    seed: int
    trust: bool
    digests: Sequence[str | None] = field(init=False)
    """Those of the opponents' files and code, so that stored scores are not reused after either has changed."""

    def __post_init__(self) -> None:
        loaded = {spec: specs.load(spec, self.game, trust=self.trust) for spec in self.opponents if spec != SELF}
        for spec, agent in loaded.items():
            require(not agent.is_remote, f"every checkpoint would play {spec}; `evaluate` the final ones against it")
        self.digests = [agent_digest(spec, agent) for spec, agent in loaded.items()]
        self.games = whole_rotations(self.games, self.game.num_players)

    def agent(self, player: Player) -> Agent:
        with warnings.catch_warnings(action="ignore"):  # it may have learnt under other rules, as its config asked
            return specs.load(player.spec, self.game, trust=player.trust)

    def digest(self, player: Player) -> str | None:
        return agent_digest(player.spec, self.agent(player))

    def identity(self) -> dict[str, Any]:
        """Everything on which an agent's outcome depends, apart from the agent."""
        fields = {key: value for key, value in vars(self).items() if key != "trust"}
        return fields | {"game": self.game.id, "options": self.game.options_dict()}

    def outcome(self, trained: Trained) -> Outcome:
        def play(player: Player, opponents: Sequence[str], games: int) -> Array:
            others = [player if spec == SELF else Player(spec, self.trust) for spec in opponents]
            return self._returns(player, others, games)

        returns, for_curve = play(trained.final, self.opponents, self.games), self.opponents[: self.curve_opponents]
        curve = [[step, float(play(each, for_curve, self.curve_games).mean())] for step, each in trained.earlier]
        curve.append([trained.decisions, float(returns[: self.curve_opponents].mean())])
        costs = trained.decisions, trained.positions, trained.cpu_seconds
        return Outcome(returns.tolist(), curve, *costs, self.digest(trained.final))

    def cross_play(self, players: Sequence[Player]) -> list[list[float]]:
        """The mean score of each player (a row) with copies of each player (a column) as its partners."""
        return [self._returns(player, players, self.curve_games).mean(axis=1).tolist() for player in players]

    def _returns(self, player: Player, others: Sequence[Player], games: int) -> Array:
        """The player's mean return in each deal, among copies of each of the others."""
        with Job([], self.game, self.seed) as job:
            with warnings.catch_warnings(action="ignore"):
                own, *rest = (job.entrant(each.spec, trust=each.trust) for each in (player, *others))
            matches = [Match(self.game, own, [other], games, self.seed, pieces=1) for other in rest]
            return np.array(job.evaluator.deal_returns("Playing", matches))
