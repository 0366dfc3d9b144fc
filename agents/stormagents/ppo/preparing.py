"""Checking a PPO config against its game, and filling in its automatic values."""

import math

import numpy as np
import torch

from stormagents.agent import MixedAgent
from stormagents.evaluation.values import has_values
from stormagents.nets.networks import build_network
from stormagents.nets.running import runs_sparse
from stormagents.ppo.buffer import columns
from stormagents.ppo.config import PpoConfig
from stormagents.ppo.trades import ANSWERS, TradeJudge
from stormagents.training.learner import Setup
from stormagents.training.policy_learner import observer_of
from stormagents.training.scale import reward_scale
from stormenv import Game
from stormenv.io import SettingError

MOST_ROLLOUT_BYTES = 4 * 2**30
"""On the CPU. A GPU may hold four times as much."""


def resolved(setup: Setup) -> PpoConfig:
    config, game = setup.config, setup.game
    if config.ppo.n_envs < len(setup.variants):
        raise SettingError(("ppo", "n_envs"), "there must be at least one game for each of `players` and `vary`")
    shown = observer_of(setup).seen_as(game)
    each = sum(
        math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in columns(shown, config.policy.memory).values()
    )
    limit = MOST_ROLLOUT_BYTES * (1 if config.device == "cpu" else 4)
    if (needed := each * config.buffer_size) > limit:
        message = f"a rollout would take {needed / 2**30:.1f} GiB, over the limit of {limit >> 30}"
        raise SettingError(("ppo", "n_steps"), f"{message}; lower n_steps or n_envs")
    if not config.shaping.is_zero and game.definition.potential is None:
        raise SettingError(("shaping",), f"{game.id} has no potential to shape with")
    if config.policy.memory and config.luck_weight < 1:
        raise SettingError(("luck_weight",), "afterstates do not fit into a memory of decisions; leave it at 1")
    teacher(setup)
    judge(setup)
    precision = _precision(config, shown) if config.precision == "auto" else config.precision
    return config.model_copy(update={"precision": precision, "reward_scale": config.reward_scale or reward_scale(game)})


def teacher(setup: Setup) -> MixedAgent | None:
    if setup.config.imitation.weight.is_zero:
        return None
    if not isinstance(agent := setup.agents[setup.config.imitation.teacher], MixedAgent):
        raise SettingError(
            ("imitation", "teacher"), "it must be a scripted player, `optimal` or a checkpoint without memory"
        )
    return agent


def judge(setup: Setup) -> TradeJudge | None:
    trades = setup.config.trades
    if not trades.weight:
        return None
    if not set(ANSWERS) <= set(setup.game.action_names):
        raise SettingError(("trades",), f"{setup.game.id} has no trades to judge, which end in `accept` or `reject`")
    if not has_values(agent := setup.agents[trades.judge]):
        raise SettingError(("trades", "judge"), "it must have values, as `expert` and checkpoints without memory do")
    return TradeJudge(agent, trades.weight * (setup.config.reward_scale or 1.0))


def _precision(config: PpoConfig, shown: Game) -> str:
    """bfloat16 on a CPU that has instructions for it, where it speeds up all but the networks that run sparse."""
    native = config.device == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return "bfloat16" if native and not runs_sparse(build_network(shown, config.policy)) else "float32"
