"""Everything that a run is, apart from its files: `saved()` is its whole state."""

import copy
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import stormenv
from stormagents.agent import Agent, MixedAgent
from stormagents.cluster import Cluster
from stormagents.evaluation.matches import score
from stormagents.nets.agent import NetworkAgent
from stormagents.nets.checkpoint import Facts, layout_digest
from stormagents.ppo.algorithm import SelfPlayPPO
from stormagents.ppo.rollouts import Rollouts
from stormagents.training.config import PAST, SELF, Config
from stormagents.training.league import League
from stormenv import Game


@dataclass(frozen=True)
class Setup:
    """A resolved config, with the games and agents that it names."""

    config: Config
    game: Game
    tables: list[Game]
    """The game at each of `players`. A count that is listed twice gets twice the games."""
    agents: dict[str, Agent]
    teacher: MixedAgent | None
    first_weights: dict[str, Any] | None


class Trainer:
    def __init__(self, setup: Setup, cluster: Cluster) -> None:
        self.setup = setup
        self.config = config = setup.config
        self.cluster = cluster
        self.model = SelfPlayPPO(config, setup.game, cluster)
        if setup.first_weights:
            self.model.network.load_state_dict(setup.first_weights)
        seated = {spec: setup.agents[spec] for spec in config.opponents if spec not in (SELF, PAST)}
        self.league = League(config.opponents, seated, config.league.size)
        if isinstance(setup.teacher, NetworkAgent):
            setup.teacher.chunk, setup.teacher.network.fast = None, self.model.network.fast
        self.rollouts = Rollouts(config, setup.tables, self.league, setup.teacher, cluster)
        self.best_score = -math.inf

    @property
    def step(self) -> int:
        return self.model.num_timesteps

    @property
    def stride(self) -> int:
        """The steps of one rollout on all ranks."""
        return self.config.ppo.rollout * self.cluster.size

    def has_just_passed(self, interval: int) -> bool:
        return self.step // interval > (self.step - self.stride) // interval

    def advance(self) -> dict[str, float]:
        """One rollout and one update. Returns the points of the curves."""
        config, model, rollouts = self.config, self.model, self.rollouts
        rollouts.shaping = config.shaping.at(model.progress)
        rollouts.teaching = config.imitation.weight.at(model.progress) > 0
        start = time.perf_counter()
        returns = rollouts.collect(model.network)
        collected = time.perf_counter()
        curves = model.train(rollouts.decisions)
        rollouts.drop_finished()
        model.num_timesteps += self.stride

        self.league.close_rollout(self.cluster.sum(self.league.results), self.cluster.sum(rollouts.seated()))
        if config.opponents.get(PAST) and self.has_just_passed(config.league.snapshot_every):
            self.league.add_snapshot(model.network)

        games, total = self.cluster.sum(np.array([len(returns), returns.sum()])).tolist()
        if games:
            curves |= {"rollout/mean_return": total / games, "rollout/decisions_a_game": self.stride / games}
        spent = time.perf_counter() - start
        curves |= {"time/steps_a_second": self.stride / spent, "time/rollout_share": (collected - start) / spent}
        return curves | self.league.curves()

    def evaluate(self) -> tuple[dict[str, float], float]:
        """The curves of play against each evaluation opponent, and the mean return over them all.

        The games are the same each time, and are neither training games nor those of `evaluate.py`.
        """
        config, game = self.config, self.setup.game
        network = copy.deepcopy(self.model.network).cpu().eval()
        network.fast = False
        agent = NetworkAgent(network, self.facts(), game)
        curves, returns = {}, []
        for spec in config.evaluation.opponents or ():
            opponent = agent if spec == SELF else self.setup.agents[spec]
            result = score(agent, opponent, game, config.evaluation.games, config.seed, "select")
            returns.append(result.mean_return)
            curves[f"eval/return_vs_{spec}"] = result.mean_return
            if result.win_rate is not None:
                curves[f"eval/win_rate_vs_{spec}"] = result.win_rate
        return curves, float(np.mean(returns))

    def facts(self) -> Facts:
        config, game = self.config, self.setup.game
        seated = [spec for spec, weight in config.opponents.items() if weight]
        return Facts(
            game=game.id,
            options=game.options_dict(),
            encoding=game.encoding.name,
            layout=layout_digest(game, game.encoding.name),
            architecture=config.policy,
            step=self.step,
            reward_scale=self.rollouts.reward_scale,
            shaping=self.rollouts.shaping,
            trained_against=tuple(spec if spec in (SELF, PAST) else self.setup.agents[spec].name for spec in seated),
            imitated=self.setup.teacher.name if self.setup.teacher else None,
            written_by=f"stormenv {stormenv.__version__}",
        )

    def saved(self) -> dict[str, Any]:
        """Every rank must call this together."""
        own = {"rollouts": self.rollouts.saved(), "rng": self.model.rng.bit_generator.state}
        return {
            "step": self.step,
            "best_score": self.best_score,
            "shaping": self.rollouts.shaping,
            "network": self.model.network.state_dict(),
            "optimizer": list(self.model.policy.optimizer.state_dict()["state"].items()),
            "league": self.league.saved(),
            "ranks": self.cluster.gather(own),
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        if len(saved["ranks"]) != self.cluster.size:
            raise ValueError(f"it was trained by {len(saved['ranks'])} processes, not {self.cluster.size}")
        optimizer = self.model.policy.optimizer
        self.model.num_timesteps = int(saved["step"])
        self.best_score = float(saved["best_score"])
        self.rollouts.shaping = float(saved["shaping"])
        self.model.network.load_state_dict(saved["network"])
        optimizer.load_state_dict(optimizer.state_dict() | {"state": dict(saved["optimizer"])})
        self.league.restore(saved["league"], self.model.network)
        self.rollouts.restore(saved["ranks"][self.cluster.rank]["rollouts"])
        self.model.rng.bit_generator.state = saved["ranks"][self.cluster.rank]["rng"]
