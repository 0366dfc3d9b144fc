"""The second half of a PPO step: advantages along each seat's trajectory, and an update on the legal actions alone."""

import copy
import math
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import explained_variance, update_learning_rate
from torch import Tensor

from stormagents.cluster import Cluster
from stormagents.imports import hook_error
from stormagents.nets.agent import NetworkAgent
from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Choices, LossInputs, Network, all_values, log_softmax, row_sums
from stormagents.nets.observer import appended
from stormagents.nets.running import runs_sparse
from stormagents.ppo import compiled_loss, preparing
from stormagents.ppo.buffer import NO_ACTION, Decisions
from stormagents.ppo.config import PpoConfig
from stormagents.ppo.objective import LEAST_AGREEMENT, OTHER_SEATS_WEIGHT, Coefficients, Minibatch
from stormagents.ppo.policy import Policy, give_spaces
from stormagents.ppo.rollouts import Rollouts
from stormagents.ppo.sequences import Sequences
from stormagents.training.league import League
from stormagents.training.learner import Diverged, Setup, Tree
from stormagents.training.policy_learner import PolicyLearner
from stormenv.core.constants import MAX_SEATS
from stormenv.io import require, short_repr
from stormenv.jit import Array

_LEARNED_FROM = ("observations", "masks", "taught", "actions", "log_probs", "values", "seats", "memories")
_OTHER_CURVES = ("loss", "gradient_norm", "learning_rate", "explained_variance")


class PpoLearner(PolicyLearner, MaskablePPO):
    policy: Policy
    config: PpoConfig
    _trains_memory = True

    @classmethod
    def prepare(cls, setup: Setup) -> PpoConfig:
        super().prepare(setup)
        return preparing.resolved(setup)

    def __init__(self, setup: Setup, league: League, cluster: Cluster) -> None:
        config, shown = setup.config, {"observation": setup.config.observation, "vary": setup.config.vary}
        ours = {"n_envs", "learning_rate", "clip_range", "clip_range_vf", "ent_coef", "sequence_length"}
        MaskablePPO.__init__(
            self,
            Policy,
            None,  # type: ignore[arg-type]
            policy_kwargs=Policy.arguments(setup.game, config.policy, config.seed, **shown),
            device=cluster.device(config.device),
            _init_setup_model=False,
            **config.ppo.model_dump(exclude=ours),
        )
        PolicyLearner.__init__(self, setup, league, cluster, config.ppo.n_envs)
        self.network.fast = config.precision == "bfloat16"
        self.optimizer = self.policy.optimizer
        self.progress = 0.0
        self.rng = np.random.default_rng([config.seed, cluster.rank, 1])
        teacher = preparing.teacher(setup)
        if isinstance(teacher, NetworkAgent):
            teacher = copy.copy(teacher)
            teacher.chunk = None
        self.rollouts = Rollouts(config, self.games, self.network, self.observer, teacher, preparing.judge(setup))
        self.is_sparse = runs_sparse(self.network)
        if self.is_sparse:
            torch.set_num_threads(1)  # what is left to torch is too small to share out

    def _new_network(self) -> Network:
        give_spaces(self, self.setup.game)
        self._setup_model()
        return self.policy.network

    def _setup_model(self) -> None:
        """Unlike the stock set-up, this seeds no global generator and makes no buffer."""
        self._setup_lr_schedule()
        arguments: Any = (self.observation_space, self.action_space, self.lr_schedule)
        self.policy = Policy(*arguments, **self.policy_kwargs).to(self.device)

    def learn(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NotImplementedError("this PPO plays its own games and has no environment; run it with stormagents.train")

    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        config, rollouts, start = self.config, self.rollouts, time.perf_counter()
        self.progress = progress
        self.games.set_shaping(0.0)  # the rollouts shape each decision themselves
        rollouts.shaping = config.shaping.at(progress)
        rollouts.teaching = config.imitation.weight.at(progress) > 0
        rollouts.collect()
        collected = time.perf_counter()
        curves = self.train(rollouts.decisions)
        rollouts.drop_finished()
        return rollouts.length, curves | {"time/rollout_share": (collected - start) / (time.perf_counter() - start)}

    def train(self, decisions: Decisions) -> dict[str, float]:  # type: ignore[override]
        """PPO's update on the finished decisions. Returns its diagnostics."""
        ppo = self.config.ppo
        update_learning_rate(self.policy.optimizer, learning_rate := ppo.learning_rate.at(self.progress))
        advantages = decisions.advantages(self.gamma, self.gae_lambda)
        policy_advantages = decisions.policy_advantages(
            advantages, self.gamma, self.gae_lambda, self.config.luck_weight
        )
        if self.rollouts.judge:
            policy_advantages += decisions.credits()
        finished = decisions.finished()
        columns = {
            name: getattr(decisions, name)[: decisions.count] for name in _LEARNED_FROM if name in decisions.names
        }
        columns |= {"advantages": advantages, "policy_advantages": policy_advantages}
        columns = {name: torch.as_tensor(column).to(self.device) for name, column in columns.items()}
        seen: dict[str, list[Tensor]] = defaultdict(list)
        weights, parameters = Coefficients.at(self.config, self.progress), list(self.network.parameters())

        for minibatch in self._minibatches(decisions, policy_advantages):
            for parameter in parameters:
                parameter.grad = None
            if self.is_sparse:
                measures = compiled_loss.backward(self.network, columns, minibatch, weights, self.rollouts.threads)
            else:
                measures = self._loss(columns, minibatch, weights)
                measures["loss"].backward()
            figures = torch.stack(list(measures.values())).detach()
            self.cluster.sum_in_place([figures, *(each.grad for each in parameters if each.grad is not None)])
            norm = torch.nn.utils.clip_grad_norm_(parameters, self.max_grad_norm)
            for name, figure in zip((*measures, "gradient_norm"), (*figures, norm), strict=True):
                seen[name].append(figure)
            if self.target_kl is not None and seen["approx_kl"][-1].item() > 1.5 * self.target_kl:
                break
            self.policy.optimizer.step()

        # Reading a figure makes a GPU finish its queue, so they are read last.
        curves = {name: float(np.mean(torch.stack(each).tolist())) for name, each in seen.items()}
        for name, mean in curves.items():
            if not math.isfinite(mean):
                raise Diverged(f"the {name.replace('_', ' ')} is {mean}")
        curves["learning_rate"] = learning_rate
        if len(finished) > 1:
            guesses = decisions.values[finished, 0]
            curves["explained_variance"] = explained_variance(guesses, guesses + advantages[finished, 0])
        return {f"train/{name}": figure for name, figure in curves.items()}

    def _minibatches(self, decisions: Decisions, policy_advantages: Array) -> list[Minibatch]:
        """Every epoch's. They are of near-equal size, so none is a leftover of one, and each rank has as many."""
        count = math.ceil(self.config.ppo.rollout / self.config.ppo.batch_size)
        if self.network.recurrence:
            sequences = Sequences(decisions.following[: decisions.count], self.config.ppo.sequence_length)
            parts = [part for _ in range(self.n_epochs) for part in sequences.shuffled(self.rng, count)]
        else:
            orders = [self.rng.permutation(decisions.finished()) for _ in range(self.n_epochs)]
            parts = [(part, []) for order in orders for part in np.array_split(order, count)]
        own = [policy_advantages[part[decisions.actions[part] != NO_ACTION]].astype(np.float64) for part, _ in parts]
        sums = [(len(part), len(each), each.sum(), each @ each) for (part, _), each in zip(parts, own, strict=True)]
        minibatches = []
        for part, (entries, size, total, squares) in zip(parts, self.cluster.sum(np.array(sums)).tolist(), strict=True):
            if self.normalize_advantage and size > 1:
                spread = math.sqrt(max(squares - total**2 / size, 0) / (size - 1)) + 1e-8
                minibatches.append(Minibatch(*part, entries, size, total / size, spread))
            elif entries:
                minibatches.append(Minibatch(*part, entries, 1.0 if size == 0 else size, 0.0, 1.0))
        return minibatches

    def _loss(self, columns: Mapping[str, Tensor], minibatch: Minibatch, weights: Coefficients) -> dict[str, Tensor]:
        """This rank's share of the minibatch's loss, and of each diagnostic."""
        size = len(minibatch.positions)
        positions = torch.from_numpy(minibatch.positions).to(self.device)

        def column(name: str) -> Tensor:
            return columns[name].index_select(0, positions)

        def mean(values: Tensor) -> Tensor:
            return values.sum() / minibatch.choices

        observations, choices = column("observations"), Choices.of(column("masks"))
        if recurrence := self.network.recurrence:
            observations = appended(
                observations, recurrence.unrolled(observations, column("memories"), minibatch.widths)
            )
        logits, values = self.network(observations, choices)
        log_chances = log_softmax(logits, choices.rows, size)
        chances = log_chances.exp()
        actions = column("actions")
        taken, is_a_choice = choices.actions == actions.index_select(0, choices.rows), actions != NO_ACTION
        log_ratio = row_sums(log_chances * taken, choices.rows, size) - column("log_probs")

        raw, clip_range, ratio = column("advantages"), weights.clip, log_ratio.exp()
        advantage = is_a_choice * (column("policy_advantages") - minibatch.mean) / minibatch.spread
        policy_loss = -mean(torch.min(advantage * ratio, advantage * ratio.clamp(1 - clip_range, 1 + clip_range)))

        change = (all_values(values) - column("values")).clamp(-weights.value_clip, weights.value_clip)
        errors, others = (change - raw).square(), column("seats")[:, None] - 1
        is_other = torch.arange(MAX_SEATS - 1, device=self.device) < others
        value_loss = errors[:, 0].sum() / minibatch.entries
        others_loss = (errors[:, 1:] * is_other / others.clamp(min=1)).sum() / minibatch.entries
        entropy = -mean(chances * log_chances)

        loss = policy_loss - weights.entropy * entropy + weights.value * (value_loss + OTHER_SEATS_WEIGHT * others_loss)
        measures = {
            "policy_gradient_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "approx_kl": mean(ratio - 1 - log_ratio),
            "clip_fraction": mean((ratio - 1).abs() > clip_range),
        }
        if weights.imitation:
            agreement = row_sums(chances * column("taught")[choices], choices.rows, size)
            loss = loss - weights.imitation * mean(is_a_choice * (agreement + LEAST_AGREEMENT).log())
            measures["teacher_agreement"] = mean(agreement)
        if not self.config.policy.is_built_in:
            own, targets = all_values(values)[:, 0], column("values")[:, 0] + raw[:, 0]
            inputs = LossInputs(observations, choices, log_chances, actions, own, targets, advantage, self.progress)
            for name, term in self._extra_losses(inputs, measures).items():
                measures[name] = term * (size / minibatch.entries)
                loss = loss + measures[name]
        return measures | {"loss": loss}

    def _extra_losses(self, inputs: LossInputs, taken: Collection[str]) -> dict[str, Tensor]:
        hook = f"{self.config.policy.kind}.extra_losses"
        try:
            terms = dict(self.network.extra_losses(inputs))
        except Exception as error:
            raise hook_error(hook, error) from error
        for name, term in terms.items():
            require(name not in taken and name not in _OTHER_CURVES, f"{hook} gave `{name}`, a name that PPO uses")
            found = f"shape {tuple(term.shape)}" if isinstance(term, Tensor) else short_repr(term)
            require(found == "shape ()", f"{hook} gave {found} for `{name}`, and must give a tensor of one number")
            if not term.isfinite():
                raise Diverged(f"{hook} gave {term.item()} for `{name}`")
        return terms

    def _metadata(self, step: int) -> Metadata:
        rollouts = self.rollouts
        own = {"reward_scale": rollouts.reward_scale, "shaping": rollouts.shaping}
        imitated = rollouts.teacher.name if rollouts.teacher else None
        return super()._metadata(step).model_copy(update=own | {"imitated": imitated})

    def saved(self) -> tuple[Tree, Tree]:
        shared = {"shaping": self.rollouts.shaping} | self._saved_network()
        return shared, {"rollouts": self.rollouts.saved(), "rng": self.rng.bit_generator.state}

    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        self.rollouts.shaping = float(shared["shaping"])
        self._restore_network(shared)
        self.rollouts.restore(own["rollouts"])
        self.rng.bit_generator.state = own["rng"]
