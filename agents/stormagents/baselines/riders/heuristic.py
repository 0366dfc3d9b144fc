"""`heuristic`: plan the whole turn, play its first action, and plan again."""

from stormagents.baselines.riders.judgement import worth
from stormagents.baselines.riders.planning import plan
from stormenv.core.moves import MOVES
from stormenv.games.riders.actions import Act
from stormenv.games.riders.rules import combat, turn
from stormenv.games.riders.state import Phase, RidersRules, RidersState, on_map
from stormenv.jit import overwrite
from stormenv.kit import NOBODY, Record, kernel, local_copy, local_record


@kernel
def rate_by_plan(weights: Record, state: RidersState, rules: RidersRules, moves: Record) -> None:
    rules = on_map(state, rules)
    is_under_way = state.active != NOBODY and not state.resting and state.phase != Phase.SPLIT
    planned = plan(weights, state, rules) if is_under_way else (0.0, NOBODY, NOBODY)
    for position in range(moves.count):
        action, index, after = moves.block[position], moves.index[position], local_copy(state)
        if is_under_way:
            value = 1.0 * (action == planned[1] and index == planned[2])
        elif action == Act.ACTIVATE:
            turn.take_action(after, rules, action, index)
            value = plan(weights, after, rules)[0]
        elif action == Act.SPLIT:
            combat.wound_mount(after, rules, index)
            combat.finish_attack(after, rules)
            value = worth(weights, after, rules, state.to_move)
        elif state.phase >= Phase.TURN:
            turn.take_action(after, rules, action, index)
            value = _finish_rest(weights, after, rules) + weights.rest
        else:
            best = weights.steed if action == Act.STEED else weights.upgrade if action == Act.UPGRADE else weights.rider
            value = 1.0 * (index == best)
        moves.weight[position] = value


@kernel
def _finish_rest(weights: Record, state: RidersState, rules: RidersRules) -> float:
    """Make each choice that is left by its worth at once, and return the worth at the end."""
    moves, best = local_record(MOVES), local_copy(state)
    value = worth(weights, state, rules, state.turn)
    while state.phase != Phase.IDLE:
        moves.count = 0
        turn.legal_actions(state, rules, moves)
        for choice in range(moves.count):
            after = local_copy(state)
            turn.take_action(after, rules, moves.block[choice], moves.index[choice])
            outcome = worth(weights, after, rules, state.turn)
            if choice == 0 or outcome > value:
                value = outcome
                overwrite(best, after)
        overwrite(state, best)
    return value
