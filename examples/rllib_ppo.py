"""RLlib's PPO on three-player royale, with action masks and one policy for all seats."""

from typing import Any

from gymnasium import spaces
from pettingzoo.utils import BaseWrapper
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune.registry import register_env

from stormenv import royale_v0


class RenamedObservation(BaseWrapper):
    """RLlib's masking module looks for `observations`, where PettingZoo has `observation`."""

    def observation_space(self, agent: str) -> spaces.Dict:
        return spaces.Dict(renamed(self.env.observation_space(agent)))

    def observe(self, agent: str) -> dict[str, Any]:
        return renamed(self.env.observe(agent))


def renamed(parts: Any) -> dict[str, Any]:
    return {"observations": parts["observation"], "action_mask": parts["action_mask"]}


def make_env(options: dict[str, Any]) -> PettingZooEnv:
    return PettingZooEnv(RenamedObservation(royale_v0.env(keep_eliminated=True, **options)))


register_env("royale", make_env)

config = (
    PPOConfig()
    .environment("royale", env_config={"num_players": 3}, disable_env_checking=True)  # its check ignores the mask
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(module_class=ActionMaskingTorchRLModule))
    .training(gamma=1.0)
)

if __name__ == "__main__":
    algorithm = config.build_algo()
    for _ in range(10):
        print(algorithm.train()["env_runners"]["episode_len_mean"])
