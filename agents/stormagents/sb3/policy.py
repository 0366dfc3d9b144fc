"""Our networks as a policy that Stable-Baselines3 understands."""

import io
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

import stormenv
from stormagents.nets.architecture import Architecture
from stormagents.nets.checkpoint import Metadata
from stormagents.nets.networks import Choices, Network, all_values, build_network
from stormagents.nets.observer import Observer, Varied
from stormenv import Game
from stormenv.envs.shared.arguments import observation_box


class EveryAction(nn.Module):
    """A network asked about every action, for tools that expect a full row of logits."""

    def __init__(self, network: Network, num_actions: int) -> None:
        super().__init__()
        self.network = network
        self.num_actions = num_actions

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        count = observations.shape[0]
        pairs = torch.arange(count * self.num_actions, device=observations.device)
        logits, values = self.network(observations, Choices(pairs // self.num_actions, pairs % self.num_actions))
        return logits.view(count, self.num_actions), all_values(values)[:, :1]


class Policy(MaskableActorCriticPolicy):
    """One of our networks as a custom policy. `recipe` is plain data, so a saved model names only this class."""

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Discrete,
        lr_schedule: Schedule,
        recipe: dict[str, Any],
    ) -> None:
        self.recipe = recipe
        super().__init__(observation_space, action_space, lr_schedule)

    @property
    def network(self) -> Network:
        return self.mlp_extractor.network  # type: ignore[return-value]

    def _build(self, lr_schedule: Schedule) -> None:
        recipe = self.recipe
        game = stormenv.load(recipe["game"], **recipe["options"])
        game = Observer(game, recipe.get("observation", game.encoding.name), recipe.get("vary", {})).seen_as(game)
        network = build_network(game, Architecture(**recipe["architecture"]), recipe["seed"])
        self.mlp_extractor = _Heads(network, game)  # type: ignore[assignment]
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5)

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> MaskableDistribution:
        return self.action_dist.proba_distribution(action_logits=latent_pi)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        spaces_of = {"observation_space": self.observation_space, "action_space": self.action_space}
        return spaces_of | {"lr_schedule": self._dummy_schedule, "recipe": self.recipe}


class _Heads(EveryAction):
    """Stands where the stock policy has its hidden layers, and hands on finished logits and values."""

    def __init__(self, network: Network, game: Game) -> None:
        super().__init__(network, game.num_actions)
        self.shape = game.encoding.shape

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return super().forward(observations.view(-1, *self.shape))

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self(observations)[0]

    def forward_critic(self, observations: Tensor) -> Tensor:
        return self(observations)[1]


def policy_arguments(
    game: Game, architecture: Architecture, observation: str, vary: Varied, seed: int
) -> dict[str, Any]:
    """Give the keywords with which `MaskablePPO` builds this architecture. The kind `sb3` is its own `MlpPolicy`."""
    if architecture.kind == "sb3":
        return {"policy": "MlpPolicy", "policy_kwargs": {"net_arch": list(architecture.hidden)}}
    options = game.options_dict() | {"observation": game.encoding.name}
    recipe = {"game": game.id, "options": options, "architecture": architecture.model_dump(), "seed": seed}
    return {"policy": Policy, "policy_kwargs": {"recipe": recipe | {"observation": observation, "vary": vary}}}


def network_in(policy: MaskableActorCriticPolicy) -> nn.Module:
    """Give the part of a model's policy whose weights have the names that they have in our checkpoints."""
    return policy.network if isinstance(policy, Policy) else policy


def give_spaces(model: Any, game: Game) -> None:
    """Give a model what it would otherwise take from its environment."""
    model.observation_space = observation_box(game)
    model.action_space = spaces.Discrete(game.num_actions)
    model.n_envs = 1


def as_sb3_zip(network: Network, metadata: Metadata, game: Game) -> bytes:
    """Give a policy as a file for `MaskablePPO.load`."""
    arguments = policy_arguments(game, metadata.architecture, game.encoding.name, {}, seed=0)
    model = MaskablePPO(env=None, gamma=1.0, device="cpu", _init_setup_model=False, **arguments)  # type: ignore[arg-type]
    give_spaces(model, game)
    model._setup_model()
    network_in(model.policy).load_state_dict(network.state_dict())
    model.num_timesteps = metadata.step
    file = io.BytesIO()
    model.save(file)
    return file.getvalue()
