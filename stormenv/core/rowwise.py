"""The kernels behind `StateArray`: each runs the engine on every row."""

from stormenv.core import contract, engine
from stormenv.core.constants import CHANCE
from stormenv.core.moves import MOVES
from stormenv.jit import Array, Record, kernel, local_record


@kernel
def write_masks(states: Array, boxed_rules: Array, masks: Array) -> None:
    rules, moves = boxed_rules[0], local_record(MOVES)
    for row in range(len(states)):
        if states[row].to_move >= 0:
            engine.list_moves(states[row], rules, moves)
            for position in range(moves.count):
                masks[row, engine.move_id(states[row], rules, moves, position)] = True


@kernel
def write_chances(states: Array, rules: Record, chances: Array) -> None:
    """By id: each outcome's probability, and 1 for each legal action."""
    moves = local_record(MOVES)
    for row in range(len(states)):
        state, total = states[row], 0.0
        engine.list_moves(state, rules, moves)
        for position in range(moves.count):
            total += moves.weight[position]
        for position in range(moves.count):
            chance = moves.weight[position] / total if state.to_move == CHANCE else 1.0
            chances[row, engine.move_id(state, rules, moves, position)] = chance


@kernel
def write_observations(states: Array, boxed_rules: Array, boxed_places: Array, seats: Array, cells: Array) -> None:
    for row in range(len(states)):
        engine.write_observation(states[row], boxed_rules[0], seats[row], boxed_places[0], cells[row])


@kernel
def write_returns(states: Array, rules: Record, returns: Array) -> None:
    for row in range(len(states)):
        for seat in range(rules.num_players):
            returns[row, seat] = engine.seat_return(states[row], rules, seat)


@kernel
def write_finished(states: Array, rules: Record, flags: Array) -> None:
    for row in range(len(states)):
        for seat in range(rules.num_players):
            flags[row, seat] = engine.has_finished(states[row], rules, seat)


@kernel
def write_potentials(states: Array, rules: Record, seats: Array, potentials: Array) -> None:
    for row in range(len(states)):
        potentials[row] = contract.potential(states[row], rules, seats[row])


@kernel
def first_illegal(states: Array, rules: Record, ids: Array) -> int:
    """The first row that does not allow its move, or -1."""
    for row in range(len(states)):
        if not engine.is_legal(states[row], rules, ids[row]):
            return row
    return -1


@kernel
def apply_moves(states: Array, rules: Record, ids: Array) -> None:
    for row in range(len(states)):
        engine.apply_id(states[row], rules, ids[row])


@kernel
def play_forced(states: Array, rules: Record) -> None:
    moves = local_record(MOVES)
    for row in range(len(states)):
        engine.play_forced(states[row], rules, moves)


@kernel
def roll(states: Array, rules: Record, seeds: Array) -> None:
    moves, deal = local_record(MOVES), local_record(engine.DEAL)
    for row in range(len(states)):
        engine.shuffle(deal, seeds[row], 1)  # `resample` takes the seed's child 0, so the two are independent
        engine.settle(states[row], rules, deal, moves)


@kernel
def resample(states: Array, rules: Record, seats: Array, seeds: Array) -> None:
    for row in range(len(states)):
        engine.resample(states[row], rules, seats[row], seeds[row])


@kernel
def all_within(ids: Array, high: int) -> bool:
    """Whether each is from 0 to `high`. For a few ids, NumPy takes ten times as long to say."""
    within = True
    for each in ids:
        within &= 0 <= each <= high
    return within
