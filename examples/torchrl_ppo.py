"""Self-play PPO on three-player royale, through TorchRL's PettingZoo wrapper. Needs `pip install torchrl`."""

from typing import Any

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

from stormenv import royale_v0

VIEW = ("observation", "observation")


def train(rounds: int = 20, games_a_round: int = 8, **options: Any) -> tuple[ProbabilisticActor, PettingZooWrapper]:
    # TorchRL's wrapper cannot let one agent leave before the others, so eliminated players stay at the table.
    table = royale_v0.env(num_players=3, keep_eliminated=True, **options)
    group = MarlGroupMapType.ALL_IN_ONE_GROUP
    env = PettingZooWrapper(env=table, use_mask=True, categorical_actions=True, group_map=group, seed=0)
    cells, actions = table.game.encoding.size, table.game.num_actions
    actor = ProbabilisticActor(
        TensorDictModule(MLP(cells, actions, num_cells=[128]), [VIEW], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        default_interaction_type="random",
    )
    critic = ValueOperator(MLP(cells, 1, num_cells=[128]), [VIEW])
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), 1e-3)

    def policy(step: TensorDict) -> TensorDict:
        step["agents"] = actor(step["agents"])
        return step

    for number in range(rounds):
        with torch.no_grad():
            data: Any = torch.cat([decisions(env.rollout(100_000, policy)) for _ in range(games_a_round)])
            data["advantage"] = data["value_target"] - critic(data)["state_value"]
        for _ in range(4):
            losses = loss(data)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
        print(f"round {number}: {len(data)} decisions, critic loss {losses['loss_critic'].item():.3f}")
    return actor, env


def decisions(game: TensorDict) -> TensorDict:
    """A row for each decision of a whole game, with the return of the seat that made it."""
    seats, rewards = game["agents"], game["next", "agents", "reward"]
    seats["value_target"] = rewards.sum(dim=0).expand_as(rewards)
    return seats[seats["mask"]]


if __name__ == "__main__":
    train()
