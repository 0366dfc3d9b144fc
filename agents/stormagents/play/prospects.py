"""Each seat's chance of winning, or a team's expected score, at the positions of one game."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stormagents.baselines import Scripted, scripts_for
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
        each = ROLLOUTS // samples
        batch = Batch(self.game, len(states) * each, autoreset=False, purpose="prospects", threads=1)
        returns = np.zeros((batch.size, self.game.num_players))
        for index, state in enumerate(states):
            rows = index * each + np.arange(each)
            returns += batch.deal(rows, rows % ROLLOUTS, state).rewards
        for _ in range(MOST_ROLLOUT_CYCLES * self.game.num_players):
            if not len(rows := np.flatnonzero(batch.to_move != TERMINAL)):
                break
            returns += batch.step(self._roller.act_batch(batch, rows), rows).rewards
        if len(rows := np.flatnonzero(batch.to_move != TERMINAL)) and self.game.definition.potential:
            for seat in range(self.game.num_players):
                paid = returns[rows, seat]
                returns[rows, seat] = np.where(paid != 0, paid, batch.potentials(rows, np.full(len(rows), seat)))
        return returns.reshape(len(states), each, -1).mean(axis=1)


def amounts(game: Game, prospects: Array) -> list[str]:
    """A team's one score, or whole percentages that add up to 100."""
    if game.cooperative:
        return [f"{prospects[0]:.2f}"]
    percent = np.floor(100 * prospects).astype(int)
    percent[np.argsort(percent - 100 * prospects, kind="stable")[: 100 - percent.sum()]] += 1
    return [f"{each}%" for each in percent]
