"""Checking a PPO config against its game, and filling in its automatic values."""

import math

from stormagents.nets.observer import is_function
from stormagents.nets.value_inputs import ValueInputs
from stormagents.ppo.config import PpoConfig
from stormagents.ppo.critic import critic_inputs
from stormagents.training.learner import Setup
from stormagents.training.policy_learner import observer_of
from stormenv.io import SettingError

MOST_ROLLOUT_BYTES = 4 * 2**30

OWN_CURVES = (
    *("loss", "policy_gradient_loss", "value_loss", "critic_loss", "entropy", "approx_kl", "clip_fraction"),
    *("gradient_norm", "learning_rate", "explained_variance", "teacher_agreement"),
)


def resolved(setup: Setup, config: PpoConfig) -> PpoConfig:
    game, inputs = setup.game, critic_inputs(config, setup.game)
    seats = max(each.num_players for each in setup.variants) if inputs.each_seat else 1
    floats = math.prod(observer_of(setup).shape) + 2 * config.critic.window * seats * inputs.size
    setup.check_size("ppo", config.ppo.n_envs, 4 * floats * config.ppo.rollout, MOST_ROLLOUT_BYTES)
    if any(ValueInputs(each, inputs.name).size != ValueInputs(game, inputs.name).size for each in setup.variants):
        raise SettingError(("vary",), f"{', '.join(config.vary)} cannot all vary: {inputs.name} would change")

    parent = setup.init_from.policy if setup.init_from else None
    successors = config.successors
    if successors is None:
        is_plain = config.plays_for_the_outcome and not is_function(config.observation)
        successors = is_plain and (parent is None or parent.successors is not None)
    if successors and not config.plays_for_the_outcome:
        reason = "a successor's value is its chance of winning or its score"
        raise SettingError(("successors",), f"{reason}, so this needs `reward: game`, no `shaping` and `ppo.gamma: 1`")
    if parent and parent.successors:
        if not successors:
            raise SettingError(("init_from",), "it sees successors, and cannot go on without them")
        if parent.successors.hidden != config.critic.hidden:
            raise SettingError(("init_from",), f"it needs `critic: {{hidden: {list(parent.successors.hidden)}}}`")
    return config.model_copy(update={"successors": successors})
