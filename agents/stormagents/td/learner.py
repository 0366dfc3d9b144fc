"""The second half of a TD step: fit the network to its targets. A moving average of its weights is what plays."""

import copy
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from stormagents.cluster import Cluster
from stormagents.nets.checkpoint import ValueMetadata, save_checkpoint
from stormagents.nets.value import NetworkValue, ValueNetwork, new_value_network
from stormagents.nets.value_agent import ValueAgent
from stormagents.nets.value_inputs import ValueInputs
from stormagents.search.planner import Planner
from stormagents.td.config import TdConfig
from stormagents.td.rollouts import Exploring, play
from stormagents.threads import Threads
from stormagents.training.config import GAME
from stormagents.training.league import League, Weights
from stormagents.training.learner import Learner, Setup, Tree, blaming
from stormagents.training.scale import reward_scale
from stormagents.training.value_fit import ValueFit, window_bytes
from stormenv.io import InputError, SettingError

MOST_WINDOW_BYTES = 2**31


class TdLearner(Learner):
    config: TdConfig

    @classmethod
    def prepare(cls, setup: Setup) -> TdConfig:
        config, game = setup.config, setup.game
        if config.observation != game.encoding_names[0]:
            raise SettingError(("observation",), "td does not read this; name its features with `value.encoding`")
        if config.reward != GAME:
            raise SettingError(("reward",), "td learns chances of winning or a team's score, and no other reward")
        with blaming("value", "encoding"):
            inputs = ValueInputs(game, config.value.encoding, config.shown_options)
        if not all(map(inputs.can_read, setup.variants)):
            raise SettingError(("vary",), f"{', '.join(config.vary)} cannot all vary: {inputs.name} would change")
        size = window_bytes(game, config.td.window * config.td.n_envs * config.td.n_steps)
        setup.check_size("td", config.td.n_envs, size, MOST_WINDOW_BYTES)
        with blaming("init_from"):
            _first_network(setup, inputs)
        return config.model_copy(update={"value": config.value.model_copy(update={"encoding": inputs.name})})

    @classmethod
    def can_start_from(cls, setup: Setup) -> bool:
        assert setup.init_from is not None
        known, wanted = setup.init_from.value, setup.config.value
        with blaming("value", "encoding"):
            encoding = ValueInputs(setup.game, wanted.encoding).name
        return (known.encoding, known.hidden, known.shown_options) == (
            encoding,
            wanted.hidden,
            setup.config.shown_options,
        )

    def __init__(self, setup: Setup, league: League, cluster: Cluster) -> None:
        super().__init__(setup, league, cluster, setup.config.td.n_envs)
        config, game = self.config, setup.game
        self.threads = Threads(config.own_threads)
        self.inputs = ValueInputs(game, config.value.encoding, config.shown_options)
        self.average = _first_network(setup, self.inputs).to(cluster.device(config.device)).requires_grad_(False)
        self.fit = ValueFit(self.average, self.inputs, config.td, self.games, self.threads, config.td.window)

    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        td, start = self.config.td, time.perf_counter()
        torch.set_num_threads(1)  # the planner has threads of its own, and the layers are too small to share out
        exploring = Exploring(td.exploration.at(progress), td.temperature.at(progress))
        td_lambda = min(td.td_lambda.at(progress), 1.0)
        planner = Planner(NetworkValue(self.average, self.inputs), td.search, threads=self.config.own_threads)
        throwing = planner.throwing() if td.exact_chance else None
        played = [play(each, planner, throwing, td.n_steps, exploring, td_lambda) for each in self.games.seatings]
        self.fit.add([(examples.states, examples.targets) for examples in played])
        for each in filter(None, (planner, throwing, *(each.planner for each in self.games.league.snapshots.values()))):
            self.simulated, each.positions = self.simulated + each.positions, 0
        collected = time.perf_counter()
        curves = {"train/loss": self.fit.update(progress, td.n_steps)}
        self.fit.publish(self.average, td.averaging)
        curves["train/learning_rate"] = td.learning_rate.at(progress)
        curves["time/rollout_share"] = (collected - start) / (time.perf_counter() - start)
        return sum(examples.decisions for examples in played), curves

    def agent(self) -> ValueAgent:
        return ValueAgent(copy.deepcopy(self.average).cpu(), self._metadata(0), self.setup.game)

    def weights(self) -> Weights:
        return self.average.state_dict()

    def snapshot(self, weights: Weights) -> ValueAgent:
        network = copy.deepcopy(self.average)
        network.load_state_dict(weights)
        return ValueAgent(network, self._metadata(0, search=self.config.td.search), self.setup.game)

    def write_checkpoint(self, path: Path, step: int) -> None:
        save_checkpoint(path, self._metadata(step), self.average)

    def _metadata(self, step: int, **changes: Any) -> ValueMetadata:
        own: dict[str, Any] = {
            "encoding": self.inputs.name,
            "layout": self.inputs.digest,
            "reward_scale": self.average.score_scale,
        }
        own |= {"hidden": self.config.value.hidden, "search": self.config.search}
        return ValueMetadata(**self.setup.provenance(step) | own | changes)

    def saved(self) -> tuple[Tree, Tree]:
        own = {"window": self.fit.saved_window(), "games": self.games.saved()}
        return self.fit.saved() | {"average": self.weights()}, own

    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self.fit.restore(shared)
        self.fit.restore_window(own["window"])
        self.average.load_state_dict(shared["average"])
        self.games.restore(own["games"])


def _first_network(setup: Setup, inputs: ValueInputs) -> ValueNetwork:
    config, game, checkpoint = setup.config, setup.game, setup.init_from
    if checkpoint is None:
        return new_value_network(inputs, game, config.value.hidden, reward_scale(game), config.seed)
    encoding, hidden = checkpoint.value.encoding, checkpoint.value.hidden
    if not TdLearner.can_start_from(setup):
        vary = checkpoint.value.keys_to_show(config.shown_options)
        raise InputError(f"it needs `value: {{encoding: {encoding}, hidden: {list(hidden)}}}`{vary}")
    checkpoint.require_own_order(game)
    return checkpoint.value_network(game)
