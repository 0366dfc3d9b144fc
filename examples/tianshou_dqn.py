"""A Q-learner a seat on three-player royale, through Tianshou's PettingZoo wrapper. Needs `pip install tianshou`."""

from typing import Any

from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

from stormenv import royale_v0

LONGEST_GAME = 1000


def train(rounds: int = 20, games_a_round: int = 8, **options: Any) -> tuple[Any, Collector]:
    def make_env() -> PettingZooEnv:
        # Tianshou ends an episode when any agent finishes, so eliminated players stay at the table.
        return PettingZooEnv(royale_v0.env(num_players=3, keep_eliminated=True, **options))

    def make_learner() -> DQN:
        net = Net(state_shape=env.observation_space["observation"].shape, action_shape=actions.n, hidden_sizes=[128])
        policy = DiscreteQLearningPolicy(model=net, action_space=actions, eps_training=0.2)
        # The next observation is usually another seat's, so the target is the game's return, with no bootstrapping.
        return DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, n_step_return_horizon=LONGEST_GAME)

    env = make_env()
    actions = env.action_space
    learners = MultiAgentOffPolicyAlgorithm(algorithms=[make_learner() for _ in env.agents], env=env)
    envs = DummyVectorEnv([make_env])
    collector: Collector = Collector(learners, envs, VectorReplayBuffer(50_000, 1), exploration_noise=True)
    collector.reset(gym_reset_kwargs={"seed": 0})
    for number in range(rounds):
        with policy_within_training_step(learners.policy):
            played = collector.collect(n_episode=games_a_round)
            losses = [learners.update(collector.buffer, 256).get_loss_stats_dict() for _ in range(games_a_round)]
        print(f"round {number}: {played.n_collected_steps} decisions, loss {losses[-1]['player_0/loss']:.3f}")
    return learners, collector


if __name__ == "__main__":
    train()
