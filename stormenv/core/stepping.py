"""The kernels behind `Batch`."""

from typing import NamedTuple

import numpy as np

from stormenv.core import contract, engine
from stormenv.core.constants import TERMINAL
from stormenv.core.game import Game
from stormenv.core.moves import MOVES
from stormenv.jit import Array, Record, boxed, kernel, local_record, record
from stormenv.jit.prefetching import prefetch
from stormenv.jit.threads import claim, post, posts_so_far, report_and_watch

PLAN = record("plan", seed_key=np.int64, stride=np.int64, most_decisions=np.int64, autoreset=np.int8, observes=np.int8)

PROGRESS = record("progress", decisions=np.int64, paid=(np.int8, 8), legal_count=np.int64)

RESUME = -1
"""In place of an action: play on from the row's state as it stands."""

_MOST_REDEALS = 1000
_ROWS_AHEAD = 2
_FEW_ACTIONS = 16


class Games(NamedTuple):
    """A batch's memory. Each array has a row a game."""

    rules: Array
    places: Array
    plan: Array
    """Like `rules` and `places`, it is `boxed`."""
    states: Array
    deals: Array
    progress: Array
    legal: Array
    """Each row's legal ids. Actions are checked against these, never against the masks that users can write to."""
    observations: Array
    masks: Array
    to_move: Array
    last_views: Array

    def draws(self, rows: Array) -> Array:
        """How many times chance has moved in these games."""
        return self.deals["draws"][rows].sum(axis=(1, 2), dtype=np.int32)


class StepResult(NamedTuple):
    """What a step did. With autoreset, a row that is `done` already holds its next game."""

    rewards: Array
    """(size, num_players): each seat's return, paid once, on the step that makes it final."""
    terminated: Array
    """(size, num_players): the seat is out or the game is over. It stays true until the row is dealt again."""
    truncated: Array
    """(size, num_players): `max_cycles` stopped the game on this step, with the seat still in it."""
    done: Array
    """(size,): the game ended or was stopped on this step."""


def allocate(game: Game, size: int, plan: Record, truncates: bool) -> Games:
    return Games(
        rules=boxed(game.rules),
        places=boxed(game.encoding.places),
        plan=boxed(plan),
        states=np.zeros(size, game.definition.state.dtype),
        deals=np.zeros(size, engine.DEAL),
        progress=np.zeros(size, PROGRESS),
        legal=np.zeros((size, max(game.num_actions, _FEW_ACTIONS)), np.int16),
        observations=np.zeros((size, game.encoding.size), np.float32),
        masks=np.zeros((size, game.num_actions), bool),
        to_move=np.full(size, TERMINAL, np.int64),
        last_views=np.zeros((size if truncates else 0, game.num_players, game.encoding.size), np.float32),
    )


@kernel
def first_illegal(progress: Array, legal: Array, rows: Array, actions: Array) -> int:
    """The position of the first action that its game does not allow, or -1. A finished game ignores its action."""
    for position in range(len(rows)):
        row, action = rows[position], actions[position]
        count = progress[row].legal_count
        allowed = count == 0
        for choice in range(_FEW_ACTIONS):  # a loop of fixed length has no branch to mispredict
            allowed |= (legal[row, choice] == action) & (choice < count)
        for choice in range(_FEW_ACTIONS, 0 if allowed else count):
            allowed |= legal[row, choice] == action
        if not allowed:
            return position
    return -1


@kernel
def step_rows(games: Games, result: StepResult, rows: Array, actions: Array, board: Array, thread: int) -> bool:
    """Play checked actions, alone or as one of a `ThreadTeam`. Return whether any seat finished."""
    moves = local_record(MOVES)
    anyone_finished = False
    while True:
        posts, stepped = posts_so_far(board), 0
        for turn in range(post(board, thread, len(rows))):
            start, stop = claim(board, thread, turn, len(rows))
            for position in range(start, stop):
                if position + _ROWS_AHEAD < len(rows):
                    _prefetch_row(games, rows[position + _ROWS_AHEAD])
                if position + 1 < stop:  # it reads the state, so the row must not be another thread's
                    contract.prefetch_scenario(games.states[rows[position + 1]], games.rules[0])
                anyone_finished |= _step(games, result, rows[position], actions[position], moves)
            stepped += stop - start
        if not report_and_watch(board, thread, stepped, posts):
            return anyone_finished


@kernel
def _prefetch_row(games: Games, row: int) -> None:
    """A large batch does not fit in the cache, and without this it would wait for memory in every row."""
    prefetch(games.states, row, 1)
    prefetch(games.deals, row, 1)
    prefetch(games.masks, row, 1)


@kernel
def _step(games: Games, result: StepResult, row: int, action: int, moves: Record) -> bool:
    rules, plan = games.rules[0], games.plan[0]
    state, deal, progress = games.states[row], games.deals[row], games.progress[row]
    if progress.legal_count == 0:
        for seat in range(rules.num_players):
            result.terminated[row, seat] = progress.paid[seat]
        return False
    if progress.legal_count != RESUME:
        deal.decisions[state.to_move] += 1
        progress.decisions += 1
        engine.apply_id(state, rules, action)

    anyone_finished = False
    for redeals in range(_MOST_REDEALS):
        engine.settle(state, rules, deal, moves)
        over = state.to_move == TERMINAL or progress.decisions >= plan.most_decisions
        if redeals == 0:
            anyone_finished = _pay(state, rules, progress, result, row) or over
            if over:
                _close(games, result, row)
        if not (over and plan.autoreset):
            moves.count = 0 if over else moves.count
            _present(games, row, moves)
            return anyone_finished
        begin(state, rules, deal, progress, plan.seed_key, deal.game_id + plan.stride)
    raise RuntimeError("game after game ended before anyone had a choice")


@kernel
def begin(state: Record, rules: Record, deal: Record, progress: Record, seed_key: int, game_id: int) -> None:
    engine.start(state, rules)
    engine.shuffle(deal, seed_key, game_id)
    progress.decisions = 0
    progress.legal_count = RESUME
    progress.paid[:] = 0


@kernel
def begin_rows(games: Games, rows: Array, game_ids: Array) -> None:
    for position in range(len(rows)):
        row = rows[position]
        state, deal, progress = games.states[row], games.deals[row], games.progress[row]
        begin(state, games.rules[0], deal, progress, games.plan[0].seed_key, game_ids[position])


@kernel
def _pay(state: Record, rules: Record, progress: Record, result: StepResult, row: int) -> bool:
    anyone = False
    for seat in range(rules.num_players):
        if engine.has_finished(state, rules, seat):
            result.terminated[row, seat] = True
            if not progress.paid[seat]:
                progress.paid[seat] = 1
                result.rewards[row, seat] = contract.final_return(state, rules, seat)
                anyone = True
    return anyone


@kernel
def _close(games: Games, result: StepResult, row: int) -> None:
    result.done[row] = True
    for seat in range(games.rules[0].num_players):
        if not games.progress[row].paid[seat]:
            result.truncated[row, seat] = True
            engine.write_observation(
                games.states[row], games.rules[0], seat, games.places[0], games.last_views[row, seat]
            )


@kernel
def _present(games: Games, row: int, moves: Record) -> None:
    """Write what the deciding seat needs. With no moves, the row is finished and shows zeros."""
    state, mask = games.states[row], games.masks[row]
    for action in range(len(mask)):
        mask[action] = False
    for position in range(moves.count):
        action = games.rules[0].action_start[moves.block[position]] + moves.index[position]
        games.legal[row, position] = action
        mask[action] = True
    games.progress[row].legal_count = moves.count
    games.to_move[row] = state.to_move if moves.count else TERMINAL
    if not games.plan[0].observes:
        return
    prefetch(games.observations, row + 1, 1)  # the likeliest next row, which arrives while this one is written
    if moves.count:
        engine.write_observation(state, games.rules[0], state.to_move, games.places[0], games.observations[row])
    else:
        games.observations[row] = 0


@kernel
def count_deciding(progress: Array, rows: Array) -> int:
    count = 0
    for row in rows:
        count += progress[row].legal_count != 0
    return count


@kernel
def noise_rows(deals: Array, states: Array, rows: Array, agent_key: int, out: Array) -> None:
    for position in range(len(rows)):
        row = rows[position]
        out[position] = engine.noise_key(deals[row], max(states[row].to_move, 0), agent_key)
