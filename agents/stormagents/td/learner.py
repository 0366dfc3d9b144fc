"""The second half of a TD step: fit the network to its targets. A moving average of its weights is what plays."""

import copy
import json
import math
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from stormagents.cluster import Cluster
from stormagents.nets.checkpoint import ValueMetadata, save_checkpoint
from stormagents.nets.value import NetworkValue, ValueNetwork, new_value_network
from stormagents.nets.value_agent import ValueAgent
from stormagents.nets.value_inputs import ValueInputs
from stormagents.search.planner import Planner
from stormagents.td.config import TdConfig
from stormagents.td.rollouts import Examples, play
from stormagents.threads import Threads
from stormagents.training.config import GAME
from stormagents.training.devices import Adam
from stormagents.training.league import League, Weights
from stormagents.training.learner import Diverged, Learner, Setup, Tree, blaming
from stormagents.training.scale import reward_scale
from stormenv.io import InputError, SettingError

MOST_WINDOW_BYTES = 2**31


class Tensors(NamedTuple):
    """The examples of one round and one player count, as the network reads them."""

    features: Tensor
    playing: Tensor
    targets: Tensor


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
            inputs = ValueInputs(game, config.value.encoding, config.vary)
        if any(ValueInputs(each, inputs.name).digest != inputs.digest for each in setup.variants):
            raise SettingError(("vary",), f"{', '.join(config.vary)} cannot all vary: {inputs.name} would change")
        seats = 1 if game.cooperative else max(each.num_players for each in setup.variants)
        examples = 2 * config.td.window * config.td.n_envs * config.td.n_steps  # decisions and afterstates
        setup.check_size("td", config.td.n_envs, examples * seats * inputs.size * 4, MOST_WINDOW_BYTES)
        with blaming("init_from"):
            _first_network(setup, inputs)
        return config.model_copy(update={"value": config.value.model_copy(update={"encoding": inputs.name})})

    @classmethod
    def can_start_from(cls, setup: Setup) -> bool:
        assert setup.init_from is not None
        known, wanted = setup.init_from.value, setup.config.value
        with blaming("value", "encoding"):
            encoding = ValueInputs(setup.game, wanted.encoding).name
        return (known.encoding, known.hidden, known.vary) == (encoding, wanted.hidden, setup.config.vary)

    def __init__(self, setup: Setup, league: League, cluster: Cluster) -> None:
        super().__init__(setup, league, cluster, setup.config.td.n_envs)
        config, game = self.config, setup.game
        self.threads = Threads(config.own_threads)
        self.device = torch.device(cluster.device(config.device))
        self.inputs = ValueInputs(game, config.value.encoding, config.vary)
        self.network = _first_network(setup, self.inputs).to(self.device).requires_grad_(True)
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self.optimizer = Adam(self.network.parameters(), config.td.learning_rate.start)
        self.window: deque[list[Tensors]] = deque(maxlen=config.td.window)

    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        td, start = self.config.td, time.perf_counter()
        torch.set_num_threads(1)  # the planner has threads of its own, and the layers are too small to share out
        exploration, td_lambda = td.exploration.at(progress), min(td.td_lambda.at(progress), 1.0)
        planner = Planner(NetworkValue(self.average, self.inputs), td.search, threads=self.threads.count)
        played = [play(seating, planner, td.n_steps, exploration, td_lambda) for seating in self.games.seatings]
        self.window.append([self._tensors(examples) for examples in played])
        for each in (planner, *(agent.planner for agent in self.games.league.snapshots.values() if agent.planner)):
            self.simulated, each.positions = self.simulated + each.positions, 0
        collected = time.perf_counter()
        curves = self._update(td.learning_rate.at(progress))
        curves["time/rollout_share"] = (collected - start) / (time.perf_counter() - start)
        return sum(examples.decisions for examples in played), curves

    def _tensors(self, examples: Examples) -> Tensors:
        states, targets, _ = examples
        parts = self.threads.map(lambda rows: self.inputs(states[rows], pinned=self.device.type == "cuda"), len(states))
        features, playing = (
            torch.cat([torch.from_numpy(each).to(self.device) for each in column])
            for column in zip(*parts, strict=True)
        )
        wanted = targets[:, :1] if states.game.cooperative else states.game.return_to_share(targets)
        return Tensors(features, playing, torch.from_numpy(wanted).float().to(self.device))

    def _update(self, learning_rate: float) -> dict[str, float]:
        self.optimizer.param_groups[0]["lr"] = learning_rate
        losses, parameters = [], list(self.network.parameters())
        for minibatch in self._minibatches():
            loss = self._loss(*minibatch) / self.cluster.size
            self.optimizer.zero_grad()
            loss.backward()
            losses.append(loss.detach())
            self.cluster.sum_in_place([losses[-1], *(each.grad for each in parameters if each.grad is not None)])
            self.optimizer.step()
        if not math.isfinite(mean_loss := torch.stack(losses).mean().item()):
            raise Diverged(f"the loss is {mean_loss}")
        for average, latest in zip(self.average.parameters(), parameters, strict=True):
            average.lerp_(latest.detach(), 1 - self.config.td.averaging)
        return {"train/loss": mean_loss, "train/learning_rate": learning_rate}

    def _minibatches(self) -> Iterator[Tensors]:
        """Draw each minibatch from one round of the window and one player count. Every rank draws as many."""
        td, rng = self.config.td, self.games.rng
        counts = [math.ceil(td.reuse * each.batch.size * td.n_steps / td.batch_size) for each in self.games.seatings]
        for seating in rng.permutation(np.repeat(np.arange(len(counts)), counts)):
            tensors = self.window[rng.integers(len(self.window))][seating]
            size = len(tensors.targets)
            rows = torch.from_numpy(rng.integers(max(size, 1), size=td.batch_size if size else 0)).to(self.device)
            yield Tensors(*(column.index_select(0, rows) for column in tensors))

    def _loss(self, features: Tensor, playing: Tensor, targets: Tensor) -> Tensor:
        """Give the squared error of a team's score, or the KL divergence of the win probabilities."""
        outputs = self.network(features, playing)
        if self.network.cooperative:
            errors = ((outputs - targets) * self.network.score_scale).square()
        else:
            shares = nn.functional.normalize(targets.clamp(min=0) * playing, p=1, dim=1)
            errors = nn.functional.kl_div(outputs.log_softmax(dim=1), shares, reduction="none")
        return errors.sum() / max(len(errors), 1)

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
            "reward_scale": self.network.score_scale,
        }
        own |= {"hidden": self.config.value.hidden, "search": self.config.search}
        return ValueMetadata(**self.setup.provenance(step) | own | changes)

    def saved(self) -> tuple[Tree, Tree]:
        optimizer = list(self.optimizer.state_dict()["state"].items())
        shared = {"network": self.network.state_dict(), "average": self.weights(), "optimizer": optimizer}
        return shared, {"games": self.games.saved(), "window": list(self.window)}

    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self.network.load_state_dict(shared["network"])
        self.average.load_state_dict(shared["average"])
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": dict(shared["optimizer"])})
        self.games.restore(own["games"])
        for round_ in own["window"]:
            self.window.append([Tensors(*(column.to(self.device) for column in tensors)) for tensors in round_])


def _first_network(setup: Setup, inputs: ValueInputs) -> ValueNetwork:
    config, game, checkpoint = setup.config, setup.game, setup.init_from
    if checkpoint is None:
        return new_value_network(inputs, game, config.value.hidden, reward_scale(game), config.seed)
    encoding, hidden = checkpoint.value.encoding, checkpoint.value.hidden
    if not TdLearner.can_start_from(setup):
        vary = f" and `vary: {json.dumps(checkpoint.value.vary)}`" if checkpoint.value.vary != config.vary else ""
        raise InputError(f"it needs `value: {{encoding: {encoding}, hidden: {list(hidden)}}}`{vary}")
    return checkpoint.value_network(game)
