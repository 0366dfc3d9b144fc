"""An agent as the judge of others' moves: it names the move that it prefers, and plays on from both."""

import itertools
from typing import Any

import numpy as np

from stormagents.evaluation.aivat import luck_in, luck_of_throws
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.playing import Played, Until, play
from stormagents.evaluation.values import Correction, distinct, expected_returns
from stormagents.search.planner import Planner, Plans
from stormenv import Batch, Game, StateArray
from stormenv.core.generator import seed_key
from stormenv.core.players import Fault
from stormenv.io import InputError
from stormenv.jit import Array

NO_MOVE = -1

_SAMPLES = 8
"""In a game with secrets, a move is proposed on so many guesses at what its seat could not see."""
_DECISIONS_A_ROLL = 2
"""A rollout that is cut short also stops after this many decisions for each roll of its horizon."""
_ROWS_AT_ONCE = 1024


class _SharingPlanner(Planner):
    """It plans each distinct position once. The rollouts of one move meet the same ones until their dice differ."""

    def plan(self, states: StateArray) -> Plans:
        unique, copies = distinct(states)
        return Plans(*(column[copies] for column in super().plan(unique)))


class Judge:
    """A judge that values every position corrects its rollouts for luck, and stops them after `horizon` rolls.

    One that plans makes no offers, which would take nine tenths of its time, and looks through no dice in a rollout.
    """

    def __init__(self, entrant: Entrant, game: Game, seed: int, horizon: int) -> None:
        def planning(**changes: Any) -> Entrant:
            if not (own := entrant.agent.planner):
                return entrant
            search = own.search.model_copy(update={"offers": False} | changes)
            return Entrant(entrant.name, _SharingPlanner(own.value, search).agent(game, seed))

        self.entrant, self.player, self.game, self.seed = planning(), planning(depth=0), game, seed
        self.value = self.player.agent.values if entrant.agent.values_chance_nodes else None
        self.horizon = horizon if self.value and horizon else None

    def preferences(self, states: StateArray) -> Array:
        """(len(states), num_actions): how likely it is to take each action, knowing what the seat knows."""
        samples = _SAMPLES if self.game.has_secrets else 1
        agent = self.entrant.for_chunk(self.seed, "proposing").agent
        found = np.zeros((len(states), self.game.num_actions))
        for sample, first in itertools.product(range(samples), range(0, len(states), _ROWS_AT_ONCE)):
            rows = np.arange(first, min(first + _ROWS_AT_ONCE, len(states)))
            seen = self._seen(states[rows], sample, "proposing")
            if not agent.has_probabilities:
                played = self._play(
                    seen, np.full(len(rows), sample), "proposing", lambda _, __, step: np.array(step > 0)
                )
                found[rows, played.actions] += 1
                continue
            try:
                found[rows] += agent.distributions(seen)
            except Fault as fault:
                raise InputError(f"the judge {self.entrant.name} {fault}") from fault.__cause__
        return found / samples

    def estimated_costs(self, states: StateArray, played: Array, better: Array) -> Array:
        """What each played move costs by its values alone, or 0 if it has none."""
        if self.value is None:
            return np.zeros(len(states))
        seen = self._seen(states, 0, "proposing")
        gaps = expected_returns(self.value, seen.after(better)) - expected_returns(self.value, _after(seen, played))
        return gaps[np.arange(len(states)), states.to_move]

    def costs(self, states: StateArray, played: Array, better: Array, deals: Array, purpose: str) -> Array:
        """For each row, the seat's return after the better move less that after the played one, on the same dice."""
        seen = self._seen(states, deals, purpose)
        origins = StateArray.concatenate([seen.after(better), _after(seen, played)])
        returns = self._roll_out(origins, np.tile(states.to_move, 2), np.tile(deals, 2), purpose)
        return returns[: len(states)] - returns[len(states) :]

    def _roll_out(self, origins: StateArray, seats: Array, deals: Array, purpose: str) -> Array:
        everyone = np.arange(len(origins))

        def until(batch: Batch, finished: Array, step: int) -> Array:
            if self.horizon is None:
                return finished[everyone, seats]
            is_far = (batch.games.draws(everyone) >= self.horizon) | (step >= _DECISIONS_A_ROLL * self.horizon)
            return finished[everyone, seats] | is_far

        played = self._play(origins, deals, purpose, until)
        if self.value is None:
            return played.returns[everyone, seats]
        if planner := self.entrant.agent.planner:
            luck = luck_of_throws(played, seats, planner)
        else:
            luck = luck_in(played, seats, Correction(self.entrant.name, [self.value]))
        return expected_returns(self.value, played.states)[everyone, seats] - luck

    def _play(self, origins: StateArray, deals: Array, purpose: str, until: Until) -> Played:
        name, agent = self.player.for_chunk(self.seed, f"{purpose} {deals[0]}")
        judge, seating = Entrant(f"the judge {name}", agent), np.zeros((len(deals), self.game.num_players), np.int64)
        return play(self.game, [judge], seating, deals, self.seed, purpose, origins=origins, until=until)

    def _seen(self, states: StateArray, numbers: Array | int, purpose: str) -> StateArray:
        return states.resample(states.to_move, numbers ^ seed_key(self.seed, f"samples for {purpose}"))


def _after(states: StateArray, lines: Array) -> StateArray:
    """Each row after its line of actions."""
    reached = states[:]
    for actions in lines.T:
        rows = np.flatnonzero(actions != NO_MOVE)
        reached[rows] = reached[rows].after(actions[rows])
    return reached
