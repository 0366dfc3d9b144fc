"""Each seat's chance of winning, or a team's expected score, at the positions of one game."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stormagents.baselines import Scripted, scripts_for
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.playing import play
from stormagents.play.roster import Roster
from stormenv import TERMINAL, Batch, Game, State, StateArray
from stormenv.jit import Array

SAMPLES = 8
"""In a game with secrets, how many times what the viewer cannot see is dealt again."""
ROLLOUTS = 96
MOST_ROLLOUT_CYCLES = 400
MOST_POINTS = 240
MOST_ROLLOUT_POINTS = 32


class History(NamedTuple):
    places: list[int]
    prospects: Array
    is_whole: bool


class Forecaster:
    """It remembers its answers, so a graph is worked out only where the game grew."""

    def __init__(self, roster: Roster, game: Game) -> None:
        self.game, self._known = game, dict[tuple[bytes, int | None], Array]()
        name, scripts = roster.judge(game), scripts_for(game)
        self._valuer = roster.agent(name, game) if name else None
        # A team's score depends on its skill. Rivals need only be matched, so there the cheaper script will do.
        self._roller = Scripted("greedy-v0" if "greedy-v0" in scripts and not game.cooperative else scripts[-1], game)
        rolled = f"from {ROLLOUTS} games played on by {self._roller.name.removesuffix('-v0')}, so it is rough"
        measure = "Expected score" if game.cooperative else "Chance of winning"
        self.caption = f"{measure}, {f'by the values of {name}' if name else rolled}"

    def prospects(self, states: Sequence[State], viewer: int | None) -> Array:
        """(len(states), num_players), from what the viewer knows. A shared win counts as its share."""
        if new := {bytes(state): state for state in states if (bytes(state), viewer) not in self._known}:
            samples = 1 if viewer is None else SAMPLES
            rows = StateArray(self.game, [state for state in new.values() for _ in range(samples)])
            numbers = np.arange(len(rows)) % samples
            rows = rows if viewer is None else rows.resample(viewer, numbers)
            returns, playing = rows.returns(), rows.to_move != TERMINAL
            if playing.any():
                left = rows[playing]
                guesses = self._valuer.values(left) if self._valuer else self._rolled_out(left, samples)
                returns[playing] = np.where(left.finished(), returns[playing], guesses)
            means = returns.reshape(len(new), samples, -1).mean(axis=1)
            self._known.update({(key, viewer): mean for key, mean in zip(new, means, strict=True)})
        returns = np.array([self._known[bytes(state), viewer] for state in states])
        if self.game.cooperative:
            return returns
        shares = np.clip(self.game.return_to_share(returns), 0, 1)
        return shares / shares.sum(axis=1, keepdims=True)

    def history(self, states: Sequence[State], viewer: int | None, seconds: float = math.inf) -> History:
        """Evenly spread places among the states, and the prospects there: as many as there is time for."""
        most, chunk = (MOST_POINTS, 16) if self._valuer else (MOST_ROLLOUT_POINTS, 1)
        stride, last = 2 ** max(0, math.ceil(math.log2(len(states) / most))), len(states) - 1
        coarse_first = [last, *sorted(range(0, last, stride), key=lambda place: -(place & -place) if place else -last)]
        deadline, done = time.monotonic() + seconds, 0
        while done < len(coarse_first) and (not done or time.monotonic() < deadline):
            self.prospects([states[place] for place in coarse_first[done : done + chunk]], viewer)
            done += chunk
        places = sorted(coarse_first[:done])
        return History(places, self.prospects([states[place] for place in places], viewer), done >= len(coarse_first))

    def _rolled_out(self, states: StateArray, samples: int) -> Array:
        """Every position's samples meet the same ROLLOUTS sets of dice, none of them the real game's."""
        game, each = self.game, ROLLOUTS // samples
        rows, potentials = np.arange(len(states) * each), np.zeros((len(states) * each, game.num_players))

        def is_too_long(batch: Batch, finished: Array, step: int) -> Array:
            """A game that is cut short is scored by its shaping potential, if it has one."""
            if (cut := step >= MOST_ROLLOUT_CYCLES * game.num_players) and game.definition.potential:
                going = np.flatnonzero(batch.to_move != TERMINAL)
                for seat in range(game.num_players):
                    potentials[going, seat] = batch.potentials(going, np.full(len(going), seat))
            return np.array(cut)

        seating, origins = np.zeros(potentials.shape, int), states[rows // each]
        played = play(
            game,
            [Entrant.of(self._roller)],
            seating,
            rows % ROLLOUTS,
            0,
            "prospects",
            origins=origins,
            until=is_too_long,
        )
        returns = np.where(played.returns != 0, played.returns, potentials)
        return returns.reshape(len(states), each, -1).mean(axis=1)


def amounts(game: Game, prospects: Array) -> list[str]:
    """A team's one score, or whole percentages that add up to 100."""
    if game.cooperative:
        return [f"{prospects[0]:.2f}"]
    percent = np.floor(100 * prospects).astype(int)
    percent[np.argsort(percent - 100 * prospects, kind="stable")[: 100 - percent.sum()]] += 1
    return [f"{each}%" for each in percent]
