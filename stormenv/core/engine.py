"""Kernels that run one state of any game."""

import numpy as np

from stormenv.core import contract
from stormenv.core.constants import CHANCE, MAX_SEATS, TERMINAL
from stormenv.core.encoding import View
from stormenv.core.generator import NOISE_STREAMS, STREAMS_A_SEAT, mix, pick
from stormenv.core.moves import MOVES
from stormenv.jit import Array, Record, clear_record, kernel, local_record, record

_MOST_FORCED = 1000
"""After this many forced moves in a row a position becomes a node, so that a forced loop shows up as a cycle."""

DEAL = record(
    "deal",
    game_id=np.int64,
    key=np.int64,
    decisions=(np.int32, MAX_SEATS),
    draws=(np.int32, (STREAMS_A_SEAT, MAX_SEATS)),
)
"""One game's dice: their key, and how many each stream has given. The state itself holds no generator."""

SAMPLES = 2**62
"""The agent key whose `noise_key` is the seed with which a batch resamples a decision for its seat."""


@kernel
def list_moves(state: Record, rules: Record, moves: Record) -> None:
    """Fill `moves` with the node's actions or outcomes."""
    moves.count = 0
    if state.to_move == CHANCE:
        moves.stream = moves.whose = 0
        contract.chance_outcomes(state, rules, moves)
    elif state.to_move != TERMINAL:
        contract.legal_actions(state, rules, moves)


@kernel
def apply_move(state: Record, rules: Record, block: int, index: int) -> None:
    """Play an action or an outcome, whichever the node takes. It must be one that `list_moves` gave."""
    if state.to_move == CHANCE:
        contract.apply_outcome(state, rules, block, index)
    else:
        contract.apply_action(state, rules, block, index)


@kernel
def move_id(state: Record, rules: Record, moves: Record, position: int) -> int:
    starts = rules.outcome_start if state.to_move == CHANCE else rules.action_start
    return starts[moves.block[position]] + moves.index[position]


@kernel
def apply_id(state: Record, rules: Record, move: int) -> None:
    """`apply_move` by id."""
    at_chance = state.to_move == CHANCE
    block = rules.outcome_block[move] if at_chance else rules.action_block[move]
    apply_move(state, rules, block, move - (rules.outcome_start[block] if at_chance else rules.action_start[block]))


@kernel
def is_legal(state: Record, rules: Record, move: int) -> bool:
    moves, allowed = local_record(MOVES), False
    list_moves(state, rules, moves)
    for position in range(moves.count):
        allowed |= move_id(state, rules, moves, position) == move
    return allowed


@kernel
def list_ids(state: Record, rules: Record, ids: Array, weights: Array) -> int:
    """Write the node's moves by id, with their weights at a chance node, and return how many there are."""
    moves = local_record(MOVES)
    list_moves(state, rules, moves)
    for position in range(moves.count):
        ids[position] = move_id(state, rules, moves, position)
        weights[position] = moves.weight[position] if state.to_move == CHANCE else 1.0
    return moves.count


@kernel
def start(state: Record, rules: Record) -> None:
    clear_record(state)
    contract.start(state, rules)


@kernel
def shuffle(deal: Record, seed_key: int, game_id: int) -> None:
    """Make `deal` the unused dice of a game."""
    clear_record(deal)
    deal.game_id = game_id
    deal.key = mix(seed_key, game_id)


@kernel
def draw(deal: Record, moves: Record) -> int:
    """The position in `moves` of the outcome that this game's dice give. A forced outcome uses none."""
    if moves.count == 1:
        return 0
    drawn = deal.draws[moves.stream, moves.whose]
    deal.draws[moves.stream, moves.whose] = drawn + 1
    return pick(moves, mix(mix(deal.key, moves.stream * MAX_SEATS + moves.whose), drawn))


@kernel
def automatic_move(state: Record, rules: Record, deal: Record) -> int:
    """The id of the move that `settle` would play next, or -1 where it would stop."""
    moves = local_record(MOVES)
    list_moves(state, rules, moves)
    return move_id(state, rules, moves, draw(deal, moves)) if moves.count == 1 or state.to_move == CHANCE else -1


@kernel
def noise_key(deal: Record, seat: int, agent_key: int) -> int:
    """An agent's randomness for the seat's next decision. It tells nothing about the dice."""
    return mix(mix(mix(deal.key, NOISE_STREAMS + seat), deal.decisions[seat]), agent_key >> 1)


@kernel
def settle(state: Record, rules: Record, deal: Record, moves: Record) -> None:
    """Play chance and forced decisions until someone has a choice, which is left in `moves`, or the game ends."""
    while True:
        list_moves(state, rules, moves)
        if state.to_move == TERMINAL or (state.to_move != CHANCE and moves.count > 1):
            return
        if moves.count == 0:
            raise RuntimeError("the game's rules gave no move in a position that is not terminal")
        position = draw(deal, moves) if state.to_move == CHANCE else 0
        apply_move(state, rules, moves.block[position], moves.index[position])


@kernel
def play_forced(state: Record, rules: Record, moves: Record) -> None:
    """Play on while there is only one action or outcome, and leave the next node's in `moves`."""
    list_moves(state, rules, moves)
    for _ in range(_MOST_FORCED):
        if moves.count != 1:
            return
        apply_move(state, rules, moves.block[0], moves.index[0])
        list_moves(state, rules, moves)


@kernel
def resample(state: Record, rules: Record, seat: int, seed: int) -> None:
    contract.resample(state, rules, seat, mix(seed, 0))


@kernel
def has_finished(state: Record, rules: Record, seat: int) -> bool:
    return state.to_move == TERMINAL or contract.is_out(state, rules, seat)


@kernel
def seat_return(state: Record, rules: Record, seat: int) -> float:
    """The seat's return once it is final, and 0 until then."""
    return contract.final_return(state, rules, seat) if has_finished(state, rules, seat) else 0.0


@kernel
def write_observation(state: Record, rules: Record, seat: int, places: Record, cells: Array) -> None:
    for cell in range(len(cells)):
        cells[cell] = 0
    contract.observe(state, rules, seat, View(places, cells))
