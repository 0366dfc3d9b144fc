"""The loop that plays games out, for matches, recordings, reviews and forecasts."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stormagents.evaluation.entrants import Entrant
from stormenv import CHANCE, Batch, Game, StateArray
from stormenv.core.players import Fault, Players
from stormenv.core.replay import Replay
from stormenv.io import InputError
from stormenv.jit import Array

Listener = Callable[[Batch, Array, Array], None]
"""Called before each step with the batch, the rows that move, and their actions."""
Until = Callable[[Batch, Array, int], Array]
"""Flags the games to leave unfinished, given the batch, the seats that have finished and the number of steps so far."""

_LONGEST_COMPLAINT = 2000


@dataclass(frozen=True)
class Played:
    """Finished games. Their dice and their actions are enough to walk them again."""

    game: Game
    seed: int
    purpose: str
    names: tuple[str, ...]
    origins: StateArray | None
    """The position from which each game was played, unless they were played from the start."""
    deals: Array
    """(games,): each game's id in its batch. Games with one id have the same dice."""
    seating: Array
    """(games, num_players): which of the agents sat in each seat."""
    states: StateArray
    returns: Array
    """(games, num_players)"""
    lasted: Array
    """(games, num_players): for how many of the game's decisions each seat was in it."""
    actions: Array
    """Every action that was a real choice, game after game."""
    actors: Array
    """The seat that took each of `actions`."""
    starts: Array
    """(games + 1,): where each game begins in `actions`."""

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def endings(self) -> list[str]:
        ending = self.game.definition.ending
        return [ending(state) if ending else "finished" for state in self.states]

    def first_movers(self) -> Array:
        """The seat that starts each game. Where the dice pick it, it is the seat that took the first decision."""
        if (start := self.game.new_state().to_move) != CHANCE:
            return np.full(len(self.deals), start)
        return np.where(self.lengths > 0, np.append(self.actors, 0)[self.starts[:-1]], 0)

    def replay(self, row: int, decisions: int | None = None, **notes: Any) -> Replay:
        """One of the games, or its first `decisions`."""
        actions = self.actions[self.starts[row] : self.starts[row + 1]][:decisions].tolist()
        deal, names = int(self.deals[row]), [self.names[index] for index in self.seating[row]]
        notes = {"seats": names, "seed": self.seed, "purpose": self.purpose, "deal": deal, **notes}
        return Replay.from_actions(self.game, actions, seed=self.seed, purpose=self.purpose, game_id=deal, notes=notes)

    def fault(self, row: int, what: str, decisions: int | None = None) -> InputError:
        """The error for what an agent did after a game's first `decisions`, or after all so far."""
        what = what if len(what) <= _LONGEST_COMPLAINT else f"{what[:_LONGEST_COMPLAINT]}..."
        if self.origins is not None:
            return InputError(f"{self.names[self.seating[row, self.states.to_move[row]]]} {what}")
        replay = self.replay(row, decisions, fault=what)
        state = replay.states()[-1]
        number = 1 + (self.lengths[row] if decisions is None else decisions)
        return AgentFault(
            f"{self.names[self.seating[row, state.to_move]]} {what}\n"
            f"It was in seat {state.to_move} at decision {number} of {self.purpose} game {self.deals[row]} "
            f"of {self.game.id}, with seed {self.seed}, in this position:\n{state.describe()}",
            replay,
        )


class AgentFault(InputError):
    """An agent raised an error or broke the rules. `replay` is the game up to that decision."""

    def __init__(self, message: str, replay: Replay) -> None:
        super().__init__(message)
        self.replay = replay

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentFault, (str(self), self.replay)


def play(
    game: Game,
    entrants: Sequence[Entrant],
    seating: Array,
    deals: Array,
    seed: int,
    purpose: str,
    *,
    origins: StateArray | None = None,
    until: Until | None = None,
    listener: Listener | None = None,
) -> Played:
    """Play one game for each of `deals`, with `entrants[seating[game, seat]]` in each seat."""
    batch, everyone = Batch(game, len(deals), seed, autoreset=False, purpose=purpose, threads=1), np.arange(len(deals))
    if origins is None:
        batch.deal(everyone, deals)
    for row, state in enumerate(origins or ()):
        batch.deal([row], [deals[row]], state)
    agents = [entrant.agent.for_games(batch) for entrant in entrants]
    finished, lasted = batch.states.finished(), np.zeros(seating.shape, np.int64)
    log, players = [np.zeros((3, 0), np.int32)], Players()

    def so_far() -> Played:
        rows, actors, actions = np.concatenate(log, axis=1)
        order = np.argsort(rows, kind="stable")
        return Played(
            game=game,
            seed=seed,
            purpose=purpose,
            names=tuple(entrant.name for entrant in entrants),
            origins=origins,
            deals=deals,
            seating=seating,
            states=batch.states,
            returns=batch.states.returns(),
            lasted=lasted,
            actions=actions[order],
            actors=actors[order],
            starts=np.concatenate([[0], np.bincount(rows, minlength=len(deals)).cumsum()]),
        )

    for step in itertools.count():
        going = batch.to_move >= 0
        if not len(rows := np.flatnonzero(going & ~until(batch, finished, step) if until else going)):
            break
        seats, actions = batch.to_move[rows], np.empty(len(rows), np.int64)
        try:
            for index, agent in enumerate(agents):
                if (theirs := seating[rows, seats] == index).any():
                    actions[theirs] = players.ask(agent, batch, rows[theirs])
        except Fault as fault:
            raise so_far().fault(fault.row, str(fault)) from fault.__cause__
        log.append(np.array([rows, seats, actions], np.int32))
        for agent in agents:
            agent.follow(rows, actions)
        if listener:
            listener(batch, rows, actions)
        lasted += ~finished
        finished |= batch.step(actions, rows).terminated
    players.end(batch, everyone)
    return so_far()
