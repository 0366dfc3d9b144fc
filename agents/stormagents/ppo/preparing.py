"""Checking a PPO config against its game, and filling in its automatic values."""

import math

from stormagents.nets.checkpoint import CriticMetadata
from stormagents.nets.observer import is_function
from stormagents.ppo.config import PpoConfig
from stormagents.ppo.critic import critic_inputs
from stormagents.training.learner import Setup
from stormagents.training.policy_learner import observer_of
from stormagents.training.value_fit import window_bytes
from stormenv.io import SettingError

MOST_ROLLOUT_BYTES = 4 * 2**30

FOR_THE_OUTCOME = "`reward: game`, no `shaping` and `ppo.gamma: 1`"

OWN_CURVES = (
    *("loss", "policy_gradient_loss", "value_loss", "critic_loss", "entropy", "approx_kl", "clip_fraction"),
    *("gradient_norm", "learning_rate", "explained_variance", "teacher_agreement"),
)


def resolved(setup: Setup, config: PpoConfig) -> PpoConfig:
    game, inputs = setup.game, critic_inputs(config, setup.game)
    observations = 4 * math.prod(observer_of(setup).shape) * config.ppo.rollout
    size = observations + window_bytes(game, config.ppo.rollout)
    setup.check_size("ppo", config.ppo.n_envs, size, MOST_ROLLOUT_BYTES)
    if not all(map(inputs.can_read, setup.variants)):
        raise SettingError(("vary",), f"{', '.join(config.vary)} cannot all vary: {inputs.name} would change")

    parent, successors = setup.init_from.policy if setup.init_from else None, config.successors
    if successors is None and parent:
        successors = parent.successors is not None
    elif successors is None:
        # A successor is a true position, and so could show what a game's observation or a user's function leaves out.
        is_meant_for_it = game.definition.planning is not None and not is_function(config.observation)
        successors = config.plays_for_the_outcome and is_meant_for_it
    if successors and not config.plays_for_the_outcome:
        reason = "a successor's value is its chance of winning or its score"
        raise SettingError(("successors",), f"{reason}, so this needs {FOR_THE_OUTCOME}")
    return config.model_copy(update={"successors": successors})


def unmet_need(config: PpoConfig, critic: CriticMetadata) -> str | None:
    """Say what a config lacks to go on from a policy that values its successors by this critic."""
    if config.successors is False:
        return "`successors: true`"
    if not config.plays_for_the_outcome:
        return FOR_THE_OUTCOME
    return None if critic.hidden == config.critic.hidden else f"`critic: {{hidden: {list(critic.hidden)}}}`"
