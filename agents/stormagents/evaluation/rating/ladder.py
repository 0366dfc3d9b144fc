"""A ladder: fixed agents with known ratings, and the rating that results against them stand for.

The rating is a fixed function of the true result against each rung. How games are shared among the rungs therefore
changes its precision alone, even for an agent that beats a strong rung and loses to a weak one.
"""

import functools
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_expit, softmax

import stormenv
from stormagents.evaluation.ratings import ELO
from stormenv import Game
from stormenv.io import InputError, require
from stormenv.jit import Array

LADDER_FORMAT = 1
LADDERS = Path(__file__).parent / "ladders"

_FARTHEST = 5000.0
"""No rating is sought further than this beyond the ladder's ends."""


@dataclass(frozen=True)
class Ladder:
    name: str
    game: Game
    games: int
    """How many a rating takes, unless it is told."""
    agents: list[str]
    costs: Array
    """Roughly how long a game with each rung takes."""
    scale: Array
    """Each rung's rating, and last the handicap of one seat among copies of a rung."""
    covariance: Array
    """Of `scale`."""

    @classmethod
    def of(cls, data: dict[str, Any]) -> "Ladder":
        rungs = data["rungs"]
        return cls(
            data["name"],
            stormenv.load(data["game"], **data["options"]),
            data["games"],
            [rung["agent"] for rung in rungs],
            np.array([rung["cost"] for rung in rungs]),
            np.array([*(rung["rating"] for rung in rungs), data["handicap"]]),
            np.array(data["covariance"]),
        )


def rating_of(game: Game, returns: Array, scale: Array) -> float:
    """The rating at which the wins expected of an agent equal those that it got, with the nearest rungs counting most.

    In a co-operative game it is the mean score.
    """
    if game.cooperative:
        return float(returns.mean())
    low, high = scale[:-1].min() - _FARTHEST, scale[:-1].max() + _FARTHEST
    return float(brentq(lambda rating: surplus(game, returns, rating, scale), low, high, xtol=1e-9))


def surplus(game: Game, returns: Array, rating: float, scale: Array) -> float:
    """The share of wins beyond what a rating expects. A rung weighs q(1 - q), where q is the chance of beating it."""
    gaps = (rating - scale[:-1]) / ELO
    weights = softmax(log_expit(gaps) + log_expit(-gaps))
    return float(weights @ (game.return_to_share(returns) - expected_shares(game, rating, scale)))


def expected_shares(game: Game, rating: float, scale: Array) -> Array:
    """Of the wins, against copies of each rung (Plackett-Luce)."""
    return expit((rating - scale[:-1] - scale[-1]) / ELO - math.log(game.num_players - 1))


def gradient(function: Callable[[Array], Any], at: Array) -> Array:
    """The derivative by each element, for the delta method."""
    step = 1e-6
    return np.array([function(at + nudge) - function(at - nudge) for nudge in step * np.eye(len(at))]) / (2 * step)


@functools.cache
def shipped() -> list[dict[str, Any]]:
    return [json.loads(file.read_text("utf-8")) for file in sorted(LADDERS.glob("*.json"))]


def ladder_for(game: Game) -> Ladder:
    ours = [data for data in shipped() if data["game"] == game.id]
    ladders, otherwise = [*map(Ladder.of, ours)], "`stormenv tournament` rates agents against each other in any game"
    if found := [ladder for ladder in ladders if ladder.game.has_rules_of(game)]:
        return found[0]
    require(ladders, f"{game.id} has no ladder. {otherwise}")
    changes = min((game.changes_from(ladder.game.options_dict()) for ladder in ladders), key=len)
    offered = "; ".join(", ".join(f"{key}={value}" for key, value in data["options"].items()) for data in ours)
    raise InputError(
        f"{game.id} has no ladder with {changes}, since ratings compare only under one set of rules. Its ladders are "
        f"for {offered}. {otherwise}"
    )
