"""`PpoLearner._loss` and its gradient as a kernel, for networks that run sparse. The tests hold the two equal.

Torch must take a whole minibatch forward before any of it goes back, which overflows the cache. Here some rows at a
time go both ways.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stormagents.nets.networks import Network
from stormagents.nets.running import Backpropagation
from stormagents.nets.sparse import Threads
from stormagents.ppo.buffer import NO_ACTION
from stormagents.ppo.objective import LEAST_AGREEMENT, OTHER_SEATS_WEIGHT, Coefficients, Minibatch
from stormenv.jit import Array, kernel

_ROWS_A_PASS = 512
"""Fewer would spend more time in Python, where threads take turns."""
_MEASURES = ("policy_gradient_loss", "value_loss", "entropy", "approx_kl", "clip_fraction", "teacher_agreement", "loss")
_POLICY_LOSS, _VALUE_LOSS, _ENTROPY, _KL, _CLIPPED, _AGREEMENT, _LOSS = range(len(_MEASURES))


class _Columns(NamedTuple):
    taught: Array
    actions: Array
    log_probs: Array
    values: Array
    seats: Array
    advantages: Array
    policy_advantages: Array


class _Scales(NamedTuple):
    entries: float
    choices: float
    mean: float
    spread: float


def backward(
    network: Network, columns: Mapping[str, Tensor], minibatch: Minibatch, weights: Coefficients, threads: Threads
) -> dict[str, Tensor]:
    """Add this rank's share of the loss's gradient to the network's, and give its share of each diagnostic."""
    arrays, passes = {name: column.numpy() for name, column in columns.items()}, Backpropagation(network)
    fixed = _Columns(*map(arrays.__getitem__, _Columns._fields)), _Scales(*map(float, minibatch[2:])), weights

    def work(part: slice) -> tuple[list[Array], Array]:
        gradient, measures, theirs = passes.zeros(), np.zeros(len(_MEASURES)), minibatch.positions[part]
        for first in range(0, len(theirs), _ROWS_A_PASS):
            positions = theirs[first : first + _ROWS_A_PASS]
            outputs = passes(arrays["observations"].take(positions, 0), arrays["masks"].take(positions, 0))
            logit_slopes, value_slopes = np.empty_like(outputs.logits), np.zeros(outputs.values.shape, np.float32)
            _policy_slopes(*fixed, positions, outputs.rows, outputs.actions, outputs.logits, logit_slopes, measures)
            _value_slopes(*fixed, positions, outputs.values.copy(), value_slopes, measures)
            passes.add(gradient, outputs, logit_slopes, value_slopes)
        return gradient, measures

    gradients, measures = zip(*threads.map(work, len(minibatch.positions)), strict=True)
    passes.backward(gradients)
    named = zip(_MEASURES, torch.from_numpy(sum(measures)).float(), strict=True)
    return {name: measure for name, measure in named if weights.imitation or name != "teacher_agreement"}


@kernel
def _policy_slopes(
    columns: _Columns,
    scales: _Scales,
    weights: Coefficients,
    positions: Array,
    rows: Array,
    actions: Array,
    logits: Array,
    slopes: Array,
    measures: Array,
) -> None:
    stop, share = 0, 1 / scales.choices
    for row, position in enumerate(positions):
        if columns.actions[position] == NO_ACTION:
            continue
        first, highest, total = stop, -math.inf, 0.0
        while stop < len(rows) and rows[stop] == row:
            highest = max(highest, logits[stop])
            stop += 1
        for choice in range(first, stop):
            slopes[choice] = math.exp(logits[choice] - highest)
            total += slopes[choice]

        log_total, log_ratio, entropy, agreement = highest + math.log(total), 0.0, 0.0, 0.0
        for choice in range(first, stop):
            chance = slopes[choice] / total
            entropy -= chance * (logits[choice] - log_total)
            if weights.imitation and columns.taught[position, actions[choice]]:
                agreement += chance
            if actions[choice] == columns.actions[position]:
                log_ratio = logits[choice] - log_total - columns.log_probs[position]

        ratio, advantage = math.exp(log_ratio), (columns.policy_advantages[position] - scales.mean) / scales.spread
        gain, clipped_gain = advantage * ratio, advantage * min(max(ratio, 1 - weights.clip), 1 + weights.clip)
        policy_loss, pull = (-clipped_gain, 0.0) if clipped_gain < gain else (-gain, gain)
        for choice in range(first, stop):
            chance = slopes[choice] / total
            slope = pull * (chance - (actions[choice] == columns.actions[position]))
            slope += weights.entropy * chance * (logits[choice] - log_total + entropy)
            if weights.imitation:
                is_taught = columns.taught[position, actions[choice]]
                slope += weights.imitation * chance * (agreement - is_taught) / (agreement + LEAST_AGREEMENT)
            slopes[choice] = share * slope

        imitation_loss = -weights.imitation * math.log(agreement + LEAST_AGREEMENT)
        measures[_LOSS] += share * (policy_loss - weights.entropy * entropy + imitation_loss)
        measures[_POLICY_LOSS] += share * policy_loss
        measures[_ENTROPY] += share * entropy
        measures[_KL] += share * (ratio - 1 - log_ratio)
        measures[_CLIPPED] += share * (abs(ratio - 1) > weights.clip)
        measures[_AGREEMENT] += share * agreement


@kernel
def _value_slopes(
    columns: _Columns,
    scales: _Scales,
    weights: Coefficients,
    positions: Array,
    values: Array,
    slopes: Array,
    measures: Array,
) -> None:
    for row, position in enumerate(positions):
        seats = columns.seats[position]
        for seat in range(seats):
            share = (OTHER_SEATS_WEIGHT / (seats - 1) if seat else 1.0) / scales.entries
            change = values[row, seat] - columns.values[position, seat]
            is_clipped = abs(change) > weights.value_clip
            error = math.copysign(weights.value_clip, change) if is_clipped else change
            error -= columns.advantages[position, seat]
            slopes[row, seat] = 0.0 if is_clipped else 2 * weights.value * share * error
            measures[_LOSS] += weights.value * share * error * error
            measures[_VALUE_LOSS] += 0.0 if seat else share * error * error
