"""Playing a fixed list of games to their ends."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from stormagents.agent import Agent
from stormagents.text.agent import NoAnswer
from stormagents.text.narrator import Narrator
from stormenv import Batch, Game, State, StateArray
from stormenv.core.asking import IllegalAnswer, ask
from stormenv.core.constants import MAX_BLOCKS
from stormenv.core.players import Players
from stormenv.core.replay import Replay
from stormenv.io import InputError, as_id
from stormenv.jit import Array, kernel, local_ints

_LONGEST_COMPLAINT = 2000


@dataclass(frozen=True)
class Played:
    """Finished games. Their dice and their actions are enough to walk them again."""

    game: Game
    seed: int
    purpose: str
    names: tuple[str, ...]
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
    offered: Array
    """(agents, action blocks): at how many of each agent's decisions an action of each block was legal."""
    lows: Array
    """(games, num_players): the lowest potential at which each seat had to decide; infinite if it was not measured."""

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def endings(self) -> list[str]:
        ending = self.game.definition.ending
        return [ending(state) if ending else "finished" for state in self.states]

    def taken(self) -> Array:
        """Like `offered`: how often each agent took an action of each block."""
        deciders = self.seating[np.repeat(np.arange(len(self.deals)), self.lengths), self.actors]
        cells = deciders * self.offered.shape[1] + self.game.rules.action_block[self.actions]
        return np.bincount(cells, minlength=self.offered.size).reshape(self.offered.shape)

    def replay(self, row: int, decisions: int | None = None, **notes: Any) -> Replay:
        """One of the games, or its first `decisions`."""
        actions = self.actions[self.starts[row] : self.starts[row + 1]][:decisions].tolist()
        deal, names = int(self.deals[row]), [self.names[index] for index in self.seating[row]]
        notes = {"seats": names, "seed": self.seed, "purpose": self.purpose, "deal": deal, **notes}
        return Replay.from_actions(self.game, actions, seed=self.seed, purpose=self.purpose, game_id=deal, notes=notes)

    def fault(self, row: int, what: str, decisions: int | None = None) -> "AgentFault":
        """The error for what an agent did after a game's first `decisions`, or after all so far."""
        what = what if len(what) <= _LONGEST_COMPLAINT else f"{what[:_LONGEST_COMPLAINT]}..."
        replay = self.replay(row, decisions, fault=what)
        state = replay.states()[-1]
        number = 1 + (self.lengths[row] if decisions is None else decisions)
        return AgentFault(
            f"{self.names[self.seating[row, state.to_move]]} {what}\n"
            f"It was in seat {state.to_move} at decision {number} of {self.purpose} game {self.deals[row]} "
            f"of {self.game.id}, with seed {self.seed}, in this position:\n{state.describe()}",
            replay,
        )


class RowFault(Exception):
    """An agent raised an error or broke the rules in one row of the games under way."""

    def __init__(self, row: int, what: str) -> None:
        super().__init__(what)
        self.row = int(row)

    @classmethod
    def raised(cls, row: int, error: BaseException) -> "RowFault":
        frame = traceback.extract_tb(error.__traceback__)[-1]
        text = f": {error}" if str(error) else ""
        return cls(row, f"raised {type(error).__name__}{text} ({frame.filename}, line {frame.lineno})")


class AgentFault(InputError):
    """An agent raised an error or broke the rules. `replay` is the game up to that decision."""

    def __init__(self, message: str, replay: Replay) -> None:
        super().__init__(message)
        self.replay = replay

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentFault, (str(self), self.replay)


def play(
    game: Game,
    agents: Sequence[Any],
    names: Sequence[str],
    seating: Array,
    deals: Array,
    seed: int,
    purpose: str,
    with_lows: bool,
) -> Played:
    """Play one game for each of `deals`, with `agents[seating[game, seat]]` in each seat."""
    batch = Batch(game, len(deals), seed, autoreset=False, purpose=purpose, threads=1)
    out = batch.deal(np.arange(len(deals)), deals).terminated
    lasted = np.zeros(seating.shape, np.int64)
    narrator = Narrator(batch, agents)
    log = [np.zeros((3, 0), np.int32)]
    offered = np.zeros((len(agents), len(game.definition.actions)), np.int64)
    lows = np.full(seating.shape, np.inf)
    players = Players()

    def so_far() -> Played:
        rows, actors, actions = np.concatenate(log, axis=1)
        order = np.argsort(rows, kind="stable")
        return Played(
            game=game,
            seed=seed,
            purpose=purpose,
            names=tuple(names),
            deals=deals,
            seating=seating,
            states=batch.states,
            returns=batch.states.returns(),
            lasted=lasted,
            actions=actions[order],
            actors=actors[order],
            starts=np.concatenate([[0], np.bincount(rows, minlength=len(deals)).cumsum()]),
            offered=offered,
            lows=lows,
        )

    while len(rows := np.flatnonzero(batch.to_move >= 0)):
        seats = batch.to_move[rows]
        deciders = seating[rows, seats]
        _count_offers(batch.games.progress, batch.games.legal, game.rules.action_block, rows, deciders, offered)
        if with_lows and game.definition.potential:
            lows[rows, seats] = np.minimum(lows[rows, seats], batch.potentials(rows, seats))
        actions = np.empty(len(rows), np.int64)
        try:
            for index, agent in enumerate(narrator.agents):
                if (theirs := deciders == index).any():
                    actions[theirs] = _legal_actions(players.of(agent, batch, rows[theirs]), batch, rows[theirs])
        except RowFault as fault:
            raise so_far().fault(fault.row, str(fault)) from fault.__cause__
        log.append(np.array([rows, seats, actions], np.int32))
        narrator.follow(rows, actions)
        lasted += ~out
        out |= batch.step(actions, rows).terminated
    players.end(batch, np.arange(len(deals)))
    return so_far()


def _legal_actions(agent: Any, batch: Batch, rows: Array) -> Array:
    batched = getattr(type(agent), "act_batch", None) is not Agent.act_batch and hasattr(agent, "act_batch")
    try:
        return ask(agent if batched else _OneByOne(agent, rows, batch.masks), batch, rows)
    except IllegalAnswer as answer:
        raise RowFault(answer.row, f"played an illegal move: {answer}") from None
    except (RowFault, NoAnswer):
        raise
    except (Exception, SystemExit) as error:
        if len(rows) > 1:  # halve the rows, to find a game that causes it
            for half in np.array_split(rows, 2):
                _legal_actions(agent, batch, half)
        raise RowFault.raised(rows[0], error) from error


class _OneByOne:
    """An agent that is asked about these rows in turn, and about no more after its first fault."""

    def __init__(self, agent: Any, rows: Array, masks: Array) -> None:
        self.agent, self.rows, self.masks = agent, iter(rows), masks

    def act(self, state: State) -> int:
        row = next(self.rows)
        try:
            answer = self.agent.act(state)
        except (Exception, SystemExit) as error:
            raise RowFault.raised(row, error) from error
        if (action := state.game.actions.id_of(answer)) < 0 or not self.masks[row, action]:
            is_move = isinstance(answer, str) or as_id(answer) is not None
            kind = "played an illegal move" if is_move else "gave something that is not an action's id or name"
            raise RowFault(row, f"{kind}: {state.refusal(answer)}")
        return action


@kernel
def _count_offers(progress: Array, legal: Array, blocks: Array, rows: Array, deciders: Array, offered: Array) -> None:
    counted_for = local_ints(MAX_BLOCKS)
    for position in range(len(rows)):
        for choice in range(progress[rows[position]].legal_count):
            block = blocks[legal[rows[position], choice]]
            if counted_for[block] != position + 1:
                counted_for[block] = position + 1
                offered[deciders[position], block] += 1
