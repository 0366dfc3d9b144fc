"""All that a `Learner` with one policy network needs, apart from `advance`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.distributions import Categorical

from stormagents.cluster import Cluster
from stormagents.nets.agent import NetworkAgent
from stormagents.nets.checkpoint import Checkpoint, CriticMetadata, Metadata, save_checkpoint
from stormagents.nets.networks import Choices, Network, all_values, build_network, check_outputs
from stormagents.nets.observer import Observer, appended
from stormagents.nets.widening import can_widen, widened
from stormagents.training.config import PolicyConfig
from stormagents.training.devices import seeded
from stormagents.training.league import League, Weights
from stormagents.training.learner import Diverged, Learner, Setup, Tree, blaming
from stormagents.training.scale import reward_scale
from stormenv import Batch
from stormenv.io import InputError, SettingError, require


class PolicyLearner(Learner):
    """It builds `network` from the config's `policy`, and writes checkpoints that load like PPO's.

    A subclass sets `optimizer` and writes `advance`. One with more state extends `saved` and `restore`.
    """

    Config: TypeAlias = PolicyConfig
    _trains_memory = False
    optimizer: torch.optim.Optimizer

    @classmethod
    def prepare(cls, setup: Setup) -> Any:
        policy = setup.config.policy
        if policy.memory and not cls._trains_memory:
            raise SettingError(("policy", "memory"), f"{setup.config.algorithm} does not train a policy with memory")
        with blaming("observation"):
            observer = observer_of(setup)
        with blaming("policy", "kind"):
            network = build_network(observer.seen_as(setup.game), policy)
            if not policy.is_built_in:
                check_outputs(network, policy.kind, *observer.examples(setup.game))
        if setup.init_from:
            with blaming("init_from"):
                cls._check_start(setup)
                _load_first_weights(network, setup)
        if not setup.config.shaping.is_zero and setup.game.definition.potential is None:
            raise SettingError(("shaping",), f"{setup.game.id} has no potential to shape with")
        return setup.config.model_copy(update={"reward_scale": setup.config.reward_scale or reward_scale(setup.game)})

    @classmethod
    def can_start_from(cls, setup: Setup) -> bool:
        checkpoint, config = setup.init_from, setup.config
        assert checkpoint is not None
        known = checkpoint.policy
        # A user's network may be renamed or take other settings. Its weights then show whether it fits.
        free = set() if config.policy.is_built_in else {"kind", "settings"}
        if any(value != getattr(config.policy, key) for key, value in known.architecture if key not in free):
            return False
        if known.shown_options != config.shown_options or (
            known.successors and cls._unmet_need(config, known.successors)
        ):
            return False
        return known.encoding == config.observation or (
            observer_of(setup).is_plain and can_widen(checkpoint, setup.game)
        )

    @classmethod
    def _unmet_need(cls, config: Any, critic: CriticMetadata) -> str | None:
        """Say what a config lacks to go on from a policy that sees successors, which plays badly without them."""
        return "`algorithm: ppo`"

    @classmethod
    def _check_start(cls, setup: Setup) -> None:
        assert setup.init_from is not None
        known = setup.init_from.policy
        if known.successors and (need := cls._unmet_need(setup.config, known.successors)):
            raise InputError(f"it sees successors, and so needs {need}")
        if not cls.can_start_from(setup):
            vary = known.keys_to_show(setup.config.shown_options)
            policy = known.architecture.model_dump(mode="json")
            raise InputError(f"it needs `observation: {known.encoding}`{vary} and `policy: {policy}`")

    def __init__(self, setup: Setup, league: League, cluster: Cluster, games: int = 256) -> None:
        super().__init__(setup, league, cluster, games)
        self.device = torch.device(cluster.device(self.config.device))
        self.observer = observer_of(setup)
        self.network = self._metadata(0).new_network(setup.game, self.config.seed).to(self.device)
        if setup.init_from:
            _load_first_weights(self.network, setup)

    def ask(self, batch: Batch) -> tuple[Categorical, Tensor]:
        """For the seat that is to move in each row: the policy over all action ids, and that seat's value."""
        observations = torch.from_numpy(self.observer(batch.states, batch.to_move)).to(self.device)
        choices = Choices.of(batch.masks, self.device)
        logits, values = self.network(observations, choices)
        every = logits.new_full(batch.masks.shape, -math.inf).index_put(choices, logits)
        return Categorical(logits=every, validate_args=False), all_values(values)[:, 0]

    def descend(self, loss: Tensor) -> None:
        """One step of `optimizer`, on the mean of every rank's loss."""
        self.optimizer.zero_grad()
        (loss / self.cluster.size).backward()
        self.cluster.sum_in_place(gradients := self._gradients())
        if not torch.stack([gradient.isfinite().all() for gradient in gradients]).all():
            raise Diverged(f"the loss of {self.config.algorithm} is {loss.item():.3g}, and its gradient is not finite")
        self.optimizer.step()

    def _gradients(self) -> list[Tensor]:
        return [parameter.grad for parameter in self.network.parameters() if parameter.grad is not None]

    def agent(self) -> NetworkAgent:
        agent = self.snapshot(self.weights())
        agent.network.cpu()
        return agent

    def weights(self) -> Weights:
        return self.network.state_dict()

    def snapshot(self, weights: Weights) -> NetworkAgent:
        """The network is built anew, as a checkpoint's is. A copy would fail on tensors that `forward` has kept."""
        network = (metadata := self._metadata(0)).new_network(self.setup.game)
        network.load_state_dict(weights)
        network.to(self.device).eval().requires_grad_(False)
        return NetworkAgent(network, metadata, self.setup.game)

    def write_checkpoint(self, path: Path, step: int) -> None:
        save_checkpoint(path, self._metadata(step), self.network)

    def check_saving(self, path: Path) -> None:
        super().check_saving(path)
        loaded = Checkpoint.read(path).network(self.setup.game, trust=True).to(self.device)
        observations, masks = self.observer.examples(self.setup.game)
        if memory := self.config.policy.memory:
            observations = appended(observations, torch.zeros(len(observations), memory))
        logits, was_training = [], self.network.training
        for network in (self.network.eval(), loaded):
            with torch.no_grad(), seeded(0, str(self.device)):
                logits.append(network(observations.to(self.device), Choices.of(masks, self.device))[0])
        self.network.train(was_training)
        advice = "keep whatever it draws at random in parameters or buffers"
        require(torch.allclose(logits[0], logits[1], rtol=0.05, atol=0.02), f"its checkpoint plays otherwise; {advice}")

    def _metadata(self, step: int) -> Metadata:
        plain: dict[str, Any] = {"reward_scale": self.config.reward_scale, "shaping": self.games.shaping}
        return Metadata(**self.setup.provenance(step), architecture=self.config.policy, imitated=None, **plain)

    def saved(self) -> tuple[Tree, Tree]:
        optimizer = list(self.optimizer.state_dict()["state"].items())
        return {"network": self.weights(), "optimizer": optimizer}, {"games": self.games.saved()}

    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self.games.restore(own["games"])
        self.network.load_state_dict(shared["network"])
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": dict(shared["optimizer"])})


def observer_of(setup: Setup) -> Observer:
    return Observer(setup.game, setup.config.observation, setup.config.shown_options)


def _load_first_weights(network: Network, setup: Setup) -> None:
    checkpoint, game = setup.init_from, setup.game
    assert checkpoint is not None
    known = checkpoint.policy
    checkpoint.seen_as(game)  # which refuses another game
    weights = checkpoint.weights if known.encoding == setup.config.observation else widened(checkpoint, game)
    if not (network.successors and known.successors):  # the head is yet to be built, or starts anew
        weights = {name: each for name, each in weights.items() if not name.startswith("successors.")}
        weights |= network.successors.state_dict(prefix="successors.") if network.successors else {}
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        reason = str(error).splitlines()[1].strip()
        raise InputError(f"its weights do not fit {setup.config.policy.kind} with these settings: {reason}") from None
