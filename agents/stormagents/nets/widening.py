"""Carrying a network over to an encoding that has all of its features, and more."""

import torch
from torch import Tensor

from stormagents.nets.action_features import ActionFeatures
from stormagents.nets.checkpoint import Checkpoint
from stormenv import Game


def can_widen(checkpoint: Checkpoint, game: Game) -> bool:
    narrow, wide = checkpoint.seen_as(game).encoding, game.encoding
    policy = checkpoint.policy
    is_plain = policy.encoding == narrow.name and not policy.shown_options and not policy.architecture.memory
    is_flat = policy.architecture.kind in ("mlp", "blocks") and len(narrow.shape) == len(wide.shape) == 1
    return is_plain and is_flat and wide.layout.names[: narrow.size] == narrow.layout.names


def widened(checkpoint: Checkpoint, game: Game) -> dict[str, Tensor]:
    """Weights for `game`'s encoding that give the checkpoint's own results: those of the new features are 0."""
    narrow, weights = checkpoint.seen_as(game), checkpoint.network(game).state_dict()
    more = game.encoding.size - narrow.encoding.size
    weights["trunk.0.weight"] = torch.nn.functional.pad(weights["trunk.0.weight"], (0, more))
    if "features" in weights:
        before, after = ActionFeatures(narrow).columns, ActionFeatures(game).columns
        features = weights["features"].new_zeros((len(after), weights["features"].shape[1]))
        features[[after[column] for column in before]] = weights["features"]
        weights["features"] = features
    return weights
