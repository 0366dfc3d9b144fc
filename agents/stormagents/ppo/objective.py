"""What PPO's loss is computed from, beside the buffer."""

import math
from typing import NamedTuple, Self

from stormagents.ppo.config import PpoConfig
from stormenv.jit import Array

OTHER_SEATS_WEIGHT = 0.5
"""The weight of the other seats' values, together, in the value loss. The decider's own has weight 1."""

LEAST_AGREEMENT = 1e-6
"""Added to the probability of a teacher's best actions, so that its logarithm is finite."""


class Minibatch(NamedTuple):
    positions: Array
    widths: list[int]
    """With `policy.memory`: how many of its sequences reach each depth."""
    entries: float
    """Its size over all ranks, like `choices` (no afterstates) and its advantages' `mean` and `spread`."""
    choices: float
    mean: float
    spread: float


class Coefficients(NamedTuple):
    """The clipping ranges, and the weights of the loss's terms."""

    clip: float
    value_clip: float
    entropy: float
    value: float
    imitation: float

    @classmethod
    def at(cls, config: PpoConfig, progress: float) -> Self:
        ppo = config.ppo
        return cls(
            float(ppo.clip_range.at(progress)),
            float(ppo.clip_range_vf.at(progress)) if ppo.clip_range_vf is not None else math.inf,
            float(ppo.ent_coef.at(progress)),
            float(ppo.vf_coef),
            float(config.imitation.weight.at(progress)),
        )
