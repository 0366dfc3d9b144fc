"""`algorithm: sb3`: sb3-contrib's `MaskablePPO`, unchanged, trained one rollout at a time in our run loop."""

import math
import os
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from stormagents.cluster import Cluster
from stormagents.imports import find_attribute
from stormagents.nets.networks import Network
from stormagents.sb3.config import Sb3Config
from stormagents.sb3.league_env import COPY, LeagueEnv, OneSeatLeague
from stormagents.sb3.policy import network_in, policy_arguments
from stormagents.training.league import League
from stormagents.training.learner import Diverged, Setup
from stormagents.training.policy_learner import PolicyLearner, observer_of
from stormenv.io import SettingError

MOST_ROLLOUT_BYTES = 4 * 2**30

_SCHEDULES = ("learning_rate", "clip_range", "clip_range_vf")
_COPY_NAME = "its_copy"


class Sb3Learner(PolicyLearner):
    config: Sb3Config

    @classmethod
    def prepare(cls, setup: Setup) -> Sb3Config:
        config, keywords = setup.config, setup.config.sb3
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise SettingError(("algorithm",), "MaskablePPO trains in one process; start it without torchrun")
        prepared = super().prepare(setup)
        if not config.policy.is_built_in and find_attribute(config.policy.kind).extra_losses != Network.extra_losses:
            raise SettingError(("policy", "kind"), "MaskablePPO has no place for `extra_losses`; use `algorithm: ppo`")
        floats = math.prod(observer_of(setup).shape) + setup.game.num_actions
        setup.check_size("sb3", keywords.n_envs, 4 * floats * keywords.n_envs * keywords.n_steps, MOST_ROLLOUT_BYTES)
        return prepared

    @classmethod
    def new_league(cls, setup: Setup) -> League:
        """The first of the fixed agents is the learner's copy, which `advance` makes for each rollout."""
        usual = super().new_league(setup)
        agents: dict[str, Any] = {_COPY_NAME: None} | {spec: setup.agents[spec] for spec in usual.specs.values()}
        return OneSeatLeague({_COPY_NAME: 0.0, **usual.shares}, agents, usual.size)

    def __init__(self, setup: Setup, league: League, cluster: Cluster) -> None:
        config = setup.config
        super().__init__(setup, league, cluster, config.sb3.n_envs)
        self.progress = 0.0
        keywords = config.sb3.model_dump(exclude={"n_envs", "ent_coef", *_SCHEDULES})
        for name in _SCHEDULES:
            # Each call of `learn` is one rollout, so the library's own idea of progress does not span the run.
            if schedule := getattr(config.sb3, name):
                keywords[name] = lambda _, schedule=schedule: schedule.at(self.progress)
        keywords |= policy_arguments(setup.game, config.policy, config.observation, config.shown_options, config.seed)
        self.model = MaskablePPO(env=LeagueEnv(self.games, self.observer), device=self.device, **keywords)
        self.model.set_logger(Logger(None, []))
        self.optimizer = self.model.policy.optimizer
        trained = network_in(self.model.policy)
        if setup.init_from:
            trained.load_state_dict(self.network.state_dict())
        # Our network takes the library's own tensors, so checkpoints and snapshots follow its training.
        self.network.load_state_dict(trained.state_dict(keep_vars=True), assign=True)
        for seating in self.games.seatings:
            seating.discount = config.sb3.gamma

    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        model, steps = self.model, self.config.sb3.n_envs * self.config.sb3.n_steps
        self.progress, model.ent_coef = progress, self.config.sb3.ent_coef.at(progress)
        self.games.league.agents[COPY] = self.snapshot(self.weights())
        try:
            model.learn(steps, log_interval=None)  # type: ignore[arg-type]
        finally:
            # Torch's distributions raise a ValueError of their own when they meet the NaNs.
            if not all(weight.isfinite().all() for weight in self.network.parameters()):
                raise Diverged("the weights are not finite")
        curves = {name: float(value) for name, value in model.logger.name_to_value.items()}
        curves["train/entropy"] = -curves.pop("train/entropy_loss")
        del curves["train/n_updates"]  # it would start again at each resume
        return steps, curves
