"""Everything that a run is, apart from its files: `saved()` is its whole state."""

import contextlib
import math
import numbers
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from stormagents.cluster import Cluster
from stormagents.evaluation.matches import score
from stormagents.training.config import PAST, SELF, PolicyConfig, RunConfig
from stormagents.training.devices import seeded
from stormagents.training.fingerprint import fingerprint
from stormagents.training.learner import Setup, finite_number
from stormenv.core.generator import seed_key
from stormenv.io import InputError, short_repr


class Trainer:
    def __init__(self, setup: Setup, cluster: Cluster) -> None:
        self.setup = setup
        self.config: RunConfig = setup.config
        self.cluster = cluster
        self.league = setup.learner.new_league(setup)
        with self._seeded("start"):
            self.learner = setup.learner(setup, self.league, cluster)
        self.step = self.previous_step = 0
        self.effort = {"simulated_positions": 0.0, "cpu_seconds": 0.0}
        """What `advance` has spent so far on all ranks. It is NaN in a run that began before this was counted."""
        self.inputs = fingerprint(setup)
        self.best_score = -math.inf
        self.callback_state = "{}"

    def has_just_passed(self, interval: int) -> bool:
        return self.step // interval > self.previous_step // interval

    def advance(self) -> dict[str, float]:
        """One round of play and learning. Returns the points of the curves."""
        config, learner, start = self.config, self.learner, time.perf_counter()
        before = np.array([learner.simulated, time.process_time()])
        progress = min(self.step / config.total_steps, 1.0)
        if isinstance(config, PolicyConfig):
            learner.games.set_shaping(config.shaping.at(progress))
        with self._seeded(f"rank {self.cluster.rank} at {self.step}"):
            outcome = learner.advance(progress)
        is_ours = learner.advance.__module__.startswith("stormagents.")  # in a short round, only opponents may move
        own_steps, curves = outcome if is_ours else _checked(outcome, config.algorithm)
        steps = self.cluster.sum(np.array([own_steps])).item()
        self.previous_step, self.step = self.step, self.step + steps
        spent = self.cluster.sum(np.array([learner.simulated, time.process_time()]) - before).tolist()
        self.effort = {name: total + more for (name, total), more in zip(self.effort.items(), spent, strict=True)}
        curves |= {f"time/{name}": total for name, total in self.effort.items()}
        curves |= learner.games.close_round()
        if config.opponents.get(PAST) and self.has_just_passed(config.league.snapshot_every):
            self.league.add_snapshot(learner.weights(), learner.snapshot)
        curves["time/steps_a_second"] = steps / (time.perf_counter() - start)
        return curves | self.league.curves(config.curve_names)

    def _seeded(self, purpose: str) -> contextlib.AbstractContextManager[None]:
        """Users' code may draw on a global generator, as dropout does, and still repeats and resumes exactly."""
        return seeded(seed_key(self.config.seed, f"torch {purpose}"), self.cluster.device(self.config.device))

    def evaluate(self) -> tuple[dict[str, float], float]:
        """The curves of play against each evaluation opponent, and the mean return over them all.

        The games are the same each time, and are neither training games nor those of `evaluate.py`.
        """
        config, game, agent = self.config, self.setup.game, self.learner.agent()
        curves, returns = {}, []
        for spec in config.evaluation.opponents or ():
            opponent = agent if spec == SELF else self.setup.agents[spec]
            with self._seeded("evaluation"):
                result = score(agent, opponent, game, config.evaluation.games, config.seed, "select")
            returns.append(result.mean_return)
            name = config.curve_names.get(spec, spec)
            curves[f"eval/return_vs_{name}"] = result.mean_return
            if result.win_rate is not None:
                curves[f"eval/win_rate_vs_{name}"] = result.win_rate
        return curves, float(np.mean(returns))

    def saved(self) -> dict[str, Any]:
        """Every rank must call this together."""
        shared, own = self.learner.saved()
        return shared | {
            "step": self.step,
            "best_score": self.best_score,
            "config": self.config.model_dump_json(),
            "agents": list(self.inputs.items()),
            "lineage": self.setup.lineage.model_dump(mode="json"),
            "effort": self.effort,
            "callback_state": self.callback_state,
            "league": self.league.saved(),
            "ranks": self.cluster.collect(own),
        }

    def restore(self, saved: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self.effort = saved.get("effort", dict.fromkeys(self.effort, math.nan))
        self.step = int(saved["step"])
        self.best_score = float(saved["best_score"])
        self.callback_state = saved.get("callback_state", "{}")
        self.league.restore(saved["league"], self.learner.snapshot)
        self.learner.restore(saved, own)


def _checked(outcome: Any, algorithm: str) -> tuple[int, dict[str, float]]:
    """What a user's `advance` gave."""
    match outcome:
        case (numbers.Integral() as steps, Mapping() as curves) if int(steps) > 0:
            try:
                return int(steps), {str(name): finite_number(name, value) for name, value in curves.items()}
            except InputError as error:
                raise InputError(f"{algorithm}.advance: {error}") from None
    raise InputError(f"{algorithm}.advance must give (steps above 0, a dict of curves), not {short_repr(outcome)}")
