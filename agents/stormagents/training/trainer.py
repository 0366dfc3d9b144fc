"""Everything that a run is, apart from its files: `saved()` is its whole state."""

import contextlib
import math
import numbers
import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

from stormagents.cluster import Cluster
from stormagents.evaluation.matches import score
from stormagents.training.callbacks import finite_number
from stormagents.training.config import PAST, SELF, RunConfig
from stormagents.training.league import League
from stormagents.training.learner import Setup
from stormenv.core.generator import seed_key
from stormenv.io import InputError, short_repr


class Trainer:
    def __init__(self, setup: Setup, cluster: Cluster) -> None:
        self.setup = setup
        self.config: RunConfig = setup.config
        self.cluster = cluster
        seated = {spec: setup.agents[spec] for spec in self.config.opponents if spec not in (SELF, PAST)}
        self.league = League(self.config.opponents, seated, self.config.league.size)
        with self._seeded("start"):
            self.learner = setup.learner(setup, self.league, cluster)
        self.step = self.previous_step = 0
        self.best_score = -math.inf
        self.callback_state = "{}"

    def has_just_passed(self, interval: int) -> bool:
        return self.step // interval > self.previous_step // interval

    def advance(self) -> dict[str, float]:
        """One round of play and learning. Returns the points of the curves."""
        config, learner, start = self.config, self.learner, time.perf_counter()
        with self._seeded(f"rank {self.cluster.rank} at {self.step}"):
            outcome = learner.advance(min(self.step / config.total_steps, 1.0))
        own_steps, curves = _checked(outcome, config.algorithm) if ":" in config.algorithm else outcome
        steps = self.cluster.sum(np.array([own_steps])).item()
        self.previous_step, self.step = self.step, self.step + steps
        curves |= learner.games.close_round()
        if config.opponents.get(PAST) and self.has_just_passed(config.league.snapshot_every):
            self.league.add_snapshot(learner.weights(), learner.snapshot)
        curves["time/steps_a_second"] = steps / (time.perf_counter() - start)
        return curves | self.league.curves(config.curve_names)

    @contextlib.contextmanager
    def _seeded(self, purpose: str) -> Iterator[None]:
        """Users' code may draw on torch's generator, as dropout does, and still resumes exactly."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed_key(self.config.seed, f"torch {purpose}"))
            yield

    def evaluate(self) -> tuple[dict[str, float], float]:
        """The curves of play against each evaluation opponent, and the mean return over them all.

        The games are the same each time, and are neither training games nor those of `evaluate.py`.
        """
        config, game, agent = self.config, self.setup.game, self.learner.agent()
        curves, returns = {}, []
        for spec in config.evaluation.opponents or ():
            opponent = agent if spec == SELF else self.setup.agents[spec]
            result = score(agent, opponent, game, config.evaluation.games, config.seed, "select")
            returns.append(result.mean_return)
            name = config.curve_names.get(spec, spec)
            curves[f"eval/return_vs_{name}"] = result.mean_return
            if result.win_rate is not None:
                curves[f"eval/win_rate_vs_{name}"] = result.win_rate
        return curves, float(np.mean(returns))

    def identities(self) -> dict[str, str]:
        """What each of the config's specs stands for today."""
        return {spec: agent.about().get("sha256", agent.name) for spec, agent in self.setup.agents.items()}

    def saved(self) -> dict[str, Any]:
        """Every rank must call this together."""
        shared, own = self.learner.saved()
        return shared | {
            "step": self.step,
            "best_score": self.best_score,
            "config": self.config.model_dump_json(),
            "agents": list(self.identities().items()),
            "callback_state": self.callback_state,
            "league": self.league.saved(),
            "ranks": self.cluster.gather(own),
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        if len(saved["ranks"]) != self.cluster.size:
            raise ValueError(f"it was trained by {len(saved['ranks'])} processes, not {self.cluster.size}")
        self.step = int(saved["step"])
        self.best_score = float(saved["best_score"])
        self.callback_state = saved.get("callback_state", "{}")
        self.league.restore(saved["league"], self.learner.snapshot)
        self.learner.restore(saved, saved["ranks"][self.cluster.rank])


def _checked(outcome: Any, algorithm: str) -> tuple[int, dict[str, float]]:
    """What a user's `advance` gave."""
    match outcome:
        case (numbers.Integral() as steps, Mapping() as curves) if int(steps) > 0:
            try:
                return int(steps), {str(name): finite_number(name, value) for name, value in curves.items()}
            except InputError as error:
                raise InputError(f"{algorithm}.advance: {error}") from None
    raise InputError(f"{algorithm}.advance must give (steps above 0, a dict of curves), not {short_repr(outcome)}")
