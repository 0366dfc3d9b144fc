"""The second half of a PPO step: advantages, and the clipped update of the policy on its legal actions."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from stormagents.cluster import Cluster
from stormagents.imports import hook_error
from stormagents.nets.actor import Actor, runs_sparse
from stormagents.nets.checkpoint import CriticMetadata, Metadata
from stormagents.nets.networks import Choices, all_values, log_softmax, row_sums
from stormagents.nets.observer import appended
from stormagents.ppo import preparing
from stormagents.ppo.config import PpoConfig
from stormagents.ppo.critic import Critic, critic_inputs, new_critic_network
from stormagents.ppo.minibatches import Part, links, minibatches
from stormagents.ppo.rollouts import Collector, Rollout, joined
from stormagents.threads import Threads
from stormagents.training.devices import Adam
from stormagents.training.league import League
from stormagents.training.learner import Diverged, Setup, Tree
from stormagents.training.policy_learner import PolicyLearner
from stormenv.core.constants import MAX_SEATS
from stormenv.io import require, short_repr
from stormenv.jit import Array

OTHER_SEATS_WEIGHT = 0.5
"""The weight of the other seats, together, in the loss of the value head. The mover's own has weight 1."""

WARM_UP_ROUNDS = 64
"""A trained policy that gets a new critic raises its learning rate over this many rounds, while the critic learns."""


@dataclass
class Minibatch:
    """Some of the learner's decisions, and what the network makes of them now. Tensors have a row a decision."""

    observations: Tensor
    choices: Choices
    """The legal (row, action) pairs."""
    log_probs: Tensor
    """The log-probability of each of `choices`, with its gradient."""
    actions: Tensor
    log_ratios: Tensor
    """The log of the played action's probability now, over what it was when it was played."""
    advantages: Tensor
    """They are normalised, unless `ppo.normalize_advantage` is off."""
    seat_values: Tensor
    """The value head's outputs, with their gradient: the mover's return, and then those of the seats after it."""
    columns: dict[str, Tensor]
    """These rows of each column that `PPO.columns` gave."""
    progress: float
    """The share of `total_steps` that has passed."""

    @property
    def values(self) -> Tensor:
        return self.seat_values[:, 0]

    @property
    def targets(self) -> Tensor:
        return self.columns["seat_targets"][:, 0]


class PPO(PolicyLearner):
    """Proximal policy optimisation (Schulman et al., 2017) by self-play, with a centralised critic.

    To change it, subclass it, override `advantages` or `loss`, and set `algorithm: my_module:MyClass`.
    """

    Config: TypeAlias = PpoConfig
    _trains_memory = True

    @classmethod
    def prepare(cls, setup: Setup) -> Any:
        return preparing.resolved(setup, super().prepare(setup))

    @classmethod
    def _unmet_need(cls, config: Any, critic: CriticMetadata) -> str | None:
        return preparing.unmet_need(config, critic)

    def __init__(self, setup: Setup, league: League, cluster: Cluster) -> None:
        super().__init__(setup, league, cluster, setup.config.ppo.n_envs)
        config, head = self.config, self.network.successors
        self.optimizer = Adam([each for each in self.network.parameters() if each.requires_grad], 0.0, eps=1e-5)
        self.rng = np.random.default_rng([config.seed, cluster.rank, 1])
        self.progress = 0.0
        self.figures: dict[str, list[Tensor]] = defaultdict(list)
        self.threads = self.actor_threads = Threads(config.own_threads)
        if runs_sparse(self.network) and self.observer.function is None:
            torch.set_num_threads(1)  # the layers are too small for torch to share out
        else:
            self.actor_threads = Threads(1)  # users' code and torch's generator see one thread

        network = head.critic if head else new_critic_network(config, setup.game).to(self.device)
        self.critic = Critic(network, config, setup.game, self.games, self.threads)
        inherits_critic = head and setup.init_from and setup.init_from.policy.successors
        self.warm_up = WARM_UP_ROUNDS if setup.init_from and not inherits_critic else 0
        self.memories = {}
        for seating in self.games.seatings:
            seating.discount = config.ppo.gamma
            self.memories[seating] = np.zeros((*seating.players.shape, config.policy.memory), np.float32)

    def advance(self, progress: float) -> tuple[int, dict[str, float]]:
        """Play one round, and then update the critic and the policy."""
        config, start = self.config, time.perf_counter()
        self.progress, self.figures = progress, defaultdict(list)
        actor = Actor(self.network.eval(), self.observer, chunk=None)
        td_lambda, may_offer = min(config.critic.td_lambda.at(progress), 1.0), progress >= config.offers_from
        collector = Collector(actor, self.critic, self.actor_threads, td_lambda, may_offer)
        played = [collector.collect(*each, config.ppo.n_steps) for each in self.memories.items()]
        rollouts, examples = zip(*played, strict=True)
        self.simulated += collector.simulated
        for past in self.games.league.snapshots.values():
            self.simulated, past.simulated = self.simulated + past.simulated, 0  # type: ignore[attr-defined]
        collected = time.perf_counter()

        columns = joined([self.columns(rollout) for rollout in rollouts])
        updates = [
            lambda: self._update(columns),
            lambda: {"critic_loss": self.critic.learn(examples, progress, config.ppo.n_steps)},
        ]
        # The two share no weights, and so run side by side, unless they have other ranks to talk to.
        parts = self.threads.map(lambda part: [each() for each in updates[part]], 2, 1 if self.cluster.size == 1 else 2)
        curves = {name: figure for part in parts for figures in part for name, figure in figures.items()}

        curves["explained_variance"] = _explained_variance(rollouts)
        rollout_share = {"time/rollout_share": (collected - start) / (time.perf_counter() - start)}
        return len(columns["actions"]), {f"train/{name}": figure for name, figure in curves.items()} | rollout_share

    def advantages(self, rollout: Rollout) -> Array:
        """Return the advantage of each move for the seat that made it, in shape (steps, games).

        This is generalised advantage estimation up to the next dice. What follows the dice is mostly luck, and counts
        at `luck_weight`, which trades that noise for the critic's bias.
        """
        luck = rollout.throws_dice[:, :, None] * (rollout.returns - rollout.afterstate_values)
        advantages = rollout.action_values - rollout.values + self.config.luck_weight * luck
        goes_on = ~(rollout.throws_dice | rollout.ended)
        traces = goes_on * np.where(rollout.leaves_offer, 1.0, self.config.ppo.gae_lambda)
        for step in reversed(range(len(advantages) - 1)):
            advantages[step] += traces[step, :, None] * rollout.discounts[step] * advantages[step + 1]
        return rollout.own(advantages)

    def loss(self, minibatch: Minibatch) -> Tensor:
        """Return the loss to descend, as a mean over the minibatch."""
        ppo, progress, columns = self.config.ppo, minibatch.progress, minibatch.columns
        ratios, advantages, clip = minibatch.log_ratios.exp(), minibatch.advantages, ppo.clip_range.at(progress)
        policy_loss = -torch.min(advantages * ratios, advantages * ratios.clamp(1 - clip, 1 + clip)).mean()
        entropy = -(minibatch.log_probs.exp() * minibatch.log_probs).sum() / len(ratios)

        # The value head is an auxiliary task for the trunk. Advantages come from the critic.
        values = minibatch.seat_values
        if ppo.clip_range_vf is not None:
            limit = ppo.clip_range_vf.at(progress)
            values = values.clamp(columns["old_values"] - limit, columns["old_values"] + limit)
        value_loss = ((values - columns["seat_targets"]).square() * columns["seat_weights"]).sum(dim=1).mean()

        self.record(policy_gradient_loss=policy_loss, value_loss=value_loss, entropy=entropy)
        self.record(clip_fraction=((ratios - 1).abs() > clip).float().mean())
        return policy_loss - ppo.ent_coef.at(progress) * entropy + ppo.vf_coef * value_loss

    def record(self, **figures: Tensor) -> None:
        """Add a point to each curve `train/<name>`. A round's point is the mean over its minibatches."""
        for name, figure in figures.items():
            self.figures[name].append(figure.detach())

    def columns(self, rollout: Rollout) -> dict[str, Array]:
        """Return what the update needs of a rollout, with a row for each of the learner's decisions."""
        kept, players = rollout.is_learner, rollout.rewards.shape[2]
        advantages = np.asarray(self.advantages(rollout), np.float32)
        message = f"gave shape {advantages.shape}, and must give (steps, games), which is {kept.shape}"
        require(advantages.shape == kept.shape, f"{self.config.algorithm}.advantages {message}")

        # The value head learns whole returns, without shaping, and counts the seats from the mover.
        states = rollout.states[kept.ravel()]
        returns = rollout.returns[kept] + self.config.reward_scale * states.returns()
        if self.games.shaping:
            potentials = np.stack([states.potentials(seat) for seat in range(players)], axis=1) * ~states.finished()
            returns += self.config.reward_scale * self.games.shaping * potentials
        targets, weights = np.zeros((2, len(states), MAX_SEATS), np.float32)
        targets[:, :players] = np.take_along_axis(returns, (states.to_move[:, None] + np.arange(players)) % players, 1)
        weights[:, 0], weights[:, 1:players] = 1, OTHER_SEATS_WEIGHT / max(players - 1, 1)

        columns = {"advantages": advantages[kept], "seat_targets": targets, "seat_weights": weights}
        return rollout.decisions | columns | ({"links": links(rollout)} if self.network.recurrence else {})

    def _update(self, columns: dict[str, Array]) -> dict[str, float]:
        ppo, parameters = self.config.ppo, self.optimizer.param_groups[0]["params"]
        self.warm_up = max(self.warm_up - 1, 0)
        learning_rate = ppo.learning_rate.at(self.progress) * (1 - self.warm_up / WARM_UP_ROUNDS) ** 2
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.network.train()
        for part in minibatches(columns, ppo, self.rng, self.cluster):
            self.optimizer.zero_grad()
            divergence = torch.zeros((), device=self.device)
            if part.share:
                minibatch = self._forward(part)
                loss = self.loss(minibatch) + self._extra_losses(minibatch)
                (loss * part.share).backward()
                divergence = part.share * (minibatch.log_ratios.expm1() - minibatch.log_ratios).mean().detach()
                self.record(loss=loss)
            for each in parameters if self.cluster.size > 1 else ():
                each.grad = torch.zeros_like(each) if each.grad is None else each.grad
            self.cluster.sum_in_place([divergence, *(each.grad for each in parameters if each.grad is not None)])
            norm = torch.nn.utils.clip_grad_norm_(parameters, ppo.max_grad_norm)
            self.record(approx_kl=divergence, gradient_norm=norm)
            if ppo.target_kl is not None and divergence.item() > 1.5 * ppo.target_kl:
                break
            self.optimizer.step()

        # Reading a figure makes a GPU finish its queue, so they are read last.
        ranks = self.cluster.gather({name: torch.stack(each).mean().item() for name, each in self.figures.items()})
        names = dict.fromkeys(name for figures in ranks for name in figures)
        curves = {name: float(np.mean([figures[name] for figures in ranks if name in figures])) for name in names}
        for name, mean in curves.items():
            if not math.isfinite(mean):
                raise Diverged(f"the {name.replace('_', ' ')} is {mean}")
        return curves | {"learning_rate": learning_rate}

    def _forward(self, part: Part) -> Minibatch:
        columns = {name: torch.from_numpy(array).to(self.device) for name, array in part.columns.items()}
        network, observations, actions = self.network, columns["observations"], columns["actions"]
        choices = Choices(*(torch.from_numpy(each).to(self.device) for each in part.choices))
        if network.recurrence:
            memories = network.recurrence.unrolled(observations, columns["memories"], part.widths)
            observations = appended(observations, memories)
        logits, values = network(observations, choices)
        if network.successors:
            logits = logits + network.successors(columns["features"])
        log_probs = log_softmax(logits, choices.rows, len(actions))
        was_played = choices.actions == actions.index_select(0, choices.rows)
        log_ratios = row_sums(log_probs * was_played, choices.rows, len(actions)) - columns["old_log_probs"]
        outputs = log_probs, actions, log_ratios, columns["advantages"], all_values(values)
        return Minibatch(observations, choices, *outputs, columns, self.progress)

    def _extra_losses(self, minibatch: Minibatch) -> Tensor | int:
        hook = f"{self.config.policy.kind}.extra_losses"
        try:
            terms = dict(self.network.extra_losses(minibatch))
        except Exception as error:
            raise hook_error(hook, error) from error
        for name, term in terms.items():
            require(name not in preparing.OWN_CURVES, f"{hook} gave `{name}`, a name that PPO uses")
            found = f"shape {tuple(term.shape)}" if isinstance(term, Tensor) else short_repr(term)
            require(found == "shape ()", f"{hook} gave {found} for `{name}`, and must give a tensor of one number")
            if not term.isfinite():
                raise Diverged(f"{hook} gave {term.item()} for `{name}`")
        self.record(**terms)
        return sum(terms.values())

    def _metadata(self, step: int) -> Metadata:
        config, inputs = self.config, critic_inputs(self.config, self.setup.game)
        critic = CriticMetadata(encoding=inputs.name, layout=inputs.digest, hidden=config.critic.hidden)
        own = {"shaping": 0.0, "successors": critic if config.successors else None}
        return super()._metadata(step).model_copy(update=own)

    def saved(self) -> tuple[Tree, Tree]:
        shared, own = super().saved()
        for table, memories in zip(own["games"]["tables"], self.memories.values(), strict=True):
            table |= {"memories": memories.copy()} if memories.size else {}
        shared |= {"critic": self.critic.fit.saved(), "warm_up": self.warm_up}
        return shared, own | {"rng": self.rng.bit_generator.state}

    def restore(self, shared: Mapping[str, Any], own: Mapping[str, Any]) -> None:
        games = own["games"] if "games" in own else own["rollouts"]  # its name in format 1
        super().restore(shared, {"games": games})
        for table, memories in zip(games["tables"], self.memories.values(), strict=True):
            memories[:] = table.get("memories", 0)
        self.rng.bit_generator.state = own["rng"]
        self.warm_up = shared.get("warm_up", WARM_UP_ROUNDS)
        if "critic" in shared:  # format 1 has only the value head
            self.critic.fit.restore(shared["critic"])
            self.critic.fit.publish(self.critic.network)


def _explained_variance(rollouts: tuple[Rollout, ...]) -> float:
    values = np.concatenate([each.own(each.values).ravel() for each in rollouts])
    returns = np.concatenate([each.own(each.returns).ravel() for each in rollouts])
    return float(1 - np.var(returns - values) / max(np.var(returns), 1e-12))
