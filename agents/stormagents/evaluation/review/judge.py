"""An agent as the judge of others' moves: it names the move that it prefers, and plays on from both."""

import copy
import itertools
from typing import Any

import numpy as np

from stormagents.evaluation.aivat import luck_at
from stormagents.evaluation.entrants import Entrant
from stormagents.evaluation.nodes import Paths, move_weights, walk_paths
from stormagents.evaluation.playing import RowFault
from stormagents.evaluation.probabilities import has_probabilities, probabilities
from stormagents.evaluation.values import Borrowed
from stormagents.search.planner import PlanningAgent
from stormagents.search.solver import Optimal
from stormenv import Batch, Game, StateArray
from stormenv.core.asking import IllegalAnswer, ask
from stormenv.core.generator import seed_key
from stormenv.core.players import Players
from stormenv.core.state_array import joined
from stormenv.io import InputError
from stormenv.jit import Array

NO_MOVE = -1

_SAMPLES = 8
"""In a game with secrets, a move is proposed on so many guesses at what its seat could not see."""
_DECISIONS_A_ROLL = 2
"""A rollout that is cut short also stops after this many decisions for each roll of its horizon."""
_ROWS_AT_ONCE = 1024


class Judge:
    """One that has a value for every position corrects its rollouts for luck, and stops them after `horizon` rolls."""

    def __init__(self, entrant: Entrant, game: Game, seed: int, horizon: int) -> None:
        if isinstance(entrant.agent, PlanningAgent):  # weighing offers would take nine tenths of its time
            planner = copy.copy(entrant.agent.planner)
            planner.search = planner.search.model_copy(update={"offers": False})
            entrant = Entrant(entrant.name, planner.agent(game, seed))
        self.entrant, self.game, self.seed = entrant, game, seed
        has_values = isinstance(entrant.agent, PlanningAgent | Optimal)
        self.values = Borrowed(entrant.name, entrant.agent) if has_values else None
        self.horizon = horizon if has_values and horizon else None

    def liking(self, states: StateArray) -> Array:
        """(len(states), num_actions): how likely it is to take each action, knowing what the seat knows."""
        samples = _SAMPLES if self.game.has_secrets else 1
        agent, liking = self._agent("proposing"), np.zeros((len(states), self.game.num_actions))
        for sample, first in itertools.product(range(samples), range(0, len(states), _ROWS_AT_ONCE)):
            rows = np.arange(first, min(first + _ROWS_AT_ONCE, len(states)))
            seen = self._seen(states[rows], sample, "proposing")
            if has_probabilities(agent):
                try:
                    liking[rows] += probabilities(agent, seen)
                except RowFault as fault:
                    raise InputError(f"the judge {self.entrant.name} {fault}") from fault.__cause__
            else:
                batch, players = self._dealt(seen, np.full(len(rows), sample), "proposing"), Players()
                liking[rows, self._ask(agent, players, batch, rows - first)] += 1
                players.end(batch, rows - first)
        return liking / samples

    def at_a_glance(self, states: StateArray, played: Array, better: Array) -> Array:
        """What each played move costs by its values alone, or 0 if it has none."""
        if self.values is None:
            return np.zeros(len(states))
        seen, seats = self._seen(states, 0, "proposing"), states.to_move
        return self.values(seen.after(better), seats) - self.values(_after(seen, played), seats)

    def costs(self, states: StateArray, played: Array, better: Array, deals: Array, purpose: str) -> Array:
        """For each row, the seat's return after the better move less that after the played one, on the same dice."""
        seen = self._seen(states, deals, purpose)
        origins = joined([seen.after(better), _after(seen, played)])
        returns = self._roll_out(origins, np.tile(states.to_move, 2), np.tile(deals, 2), purpose)
        return returns[: len(states)] - returns[len(states) :]

    def _roll_out(self, origins: StateArray, seats: Array, deals: Array, purpose: str) -> Array:
        batch, players, everyone = self._dealt(origins, deals, purpose), Players(), np.arange(len(origins))
        agent, log = self._agent(f"{purpose} {deals[0]}"), [np.zeros((2, 0), np.int32)]
        going = ~batch.states.finished()[everyone, seats]
        for _ in range(_DECISIONS_A_ROLL * self.horizon) if self.horizon else itertools.count():
            if self.horizon:
                going &= batch.games.draws(everyone) < self.horizon
            if not len(rows := np.flatnonzero(going)):
                break
            actions = self._ask(agent, players, batch, rows)
            log.append(np.array([rows, actions], np.int32))
            going &= ~batch.step(actions, rows).terminated[everyone, seats]
        players.end(batch, everyone)
        if self.values is None:
            return batch.states.returns()[everyone, seats]

        rows, actions = np.concatenate(log, axis=1)
        starts = np.concatenate([[0], np.bincount(rows, minlength=len(origins)).cumsum()])
        actions = actions[np.argsort(rows, kind="stable")]
        paths = Paths(origins.records, seed_key(self.seed, purpose), deals, actions, starts)
        returns = self.values(batch.states[:], seats)
        for nodes in walk_paths(self.game, paths, seats, decisions=False):
            returns -= luck_at(nodes, move_weights(nodes.states), seats, self.values)
        return returns

    def _agent(self, work: str) -> Any:
        return self.entrant.for_chunk(self.seed, work)

    def _seen(self, states: StateArray, numbers: Array | int, purpose: str) -> StateArray:
        return states.resample(states.to_move, numbers ^ seed_key(self.seed, f"samples for {purpose}"))

    def _dealt(self, states: StateArray, deals: Array, purpose: str) -> Batch:
        batch = Batch(self.game, len(states), self.seed, autoreset=False, purpose=purpose, threads=1)
        for row, state in enumerate(states):
            batch.deal([row], [deals[row]], state)
        return batch

    def _ask(self, agent: Any, players: Players, batch: Batch, rows: Array) -> Array:
        try:
            return ask(players.of(agent, batch, rows), batch, rows)
        except IllegalAnswer as answer:
            raise InputError(f"the judge {self.entrant.name} played an illegal move: {answer}") from None
        except (Exception, SystemExit) as error:
            raise InputError(f"the judge {self.entrant.name} {RowFault.raised(0, error)}") from error


def _after(states: StateArray, lines: Array) -> StateArray:
    """Each row after its line of actions."""
    reached = states[:]
    for actions in lines.T:
        rows = np.flatnonzero(actions != NO_MOVE)
        reached.records[rows] = reached[rows].after(actions[rows]).records
    return reached
