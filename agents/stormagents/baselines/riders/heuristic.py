"""`heuristic`: plan the whole turn, play its first action, and plan again."""

from stormagents.baselines.riders.judgement import worth
from stormagents.baselines.riders.planning import plan
from stormenv.core.moves import MOVES
from stormenv.games.riders.actions import Act
from stormenv.games.riders.rules import combat, movement, rest
from stormenv.games.riders.rules.board import CROWD, survey
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.state import Phase, RidersRules, RidersState
from stormenv.jit import overwrite
from stormenv.kit import NOBODY, Record, kernel, local_copy, local_record


@kernel
def rate_by_plan(weights: Record, state: RidersState, rules: RidersRules, moves: Record) -> None:
    is_under_way = state.active != NOBODY and not state.resting and state.phase != Phase.SPLIT
    planned = plan(weights, state, rules) if is_under_way else (0.0, NOBODY, NOBODY)
    for position in range(moves.count):
        action, index, after = moves.block[position], moves.index[position], local_copy(state)
        if is_under_way:
            value = 1.0 * (action == planned[1] and index == planned[2])
        elif action == Act.ACTIVATE:
            after.phase, after.active, after.points = Phase.ACT, state.turn * rules.heroes + index, MOVEMENT
            value = plan(weights, after, rules)[0]
        elif action == Act.SPLIT:
            combat.wound_mount(after, rules, index)
            combat.finish_attack(after, rules)
            value = worth(weights, after, rules, state.to_move)
        elif state.phase >= Phase.TURN:
            _play_in_rest(after, rules, action, index)
            value = _finish_rest(weights, after, rules) + weights.rest
        else:
            value = _rate_set_up(weights, rules, action, index)
        moves.weight[position] = value


@kernel
def _rate_set_up(weights: Record, rules: RidersRules, action: int, index: int) -> float:
    return 1.0 * (
        index == (weights.steed if action == Act.STEED else weights.upgrade if action == Act.UPGRADE else weights.rider)
    )


@kernel
def _play_in_rest(state: RidersState, rules: RidersRules, action: int, index: int) -> None:
    """The phase is left IDLE when the Rest is over."""
    phase, state.phase = state.phase, Phase.IDLE
    if action == Act.REST:
        rest.begin_rest(state, rules)
    elif action == Act.REVIVE:
        rest.revive(state, state.turn * rules.heroes + index)
    elif action == Act.PLACE:
        rest.place(state, index, phase == Phase.PLACE_RIDER)
    else:
        movement.shove(state, rules, index)
    if state.phase == Phase.IDLE:
        if state.active != NOBODY and movement.next_shoved(state, rules) != NOBODY:
            state.phase = Phase.SHOVE
        else:
            rest.call_next_hero(state, rules)


@kernel
def _finish_rest(weights: Record, state: RidersState, rules: RidersRules) -> float:
    """Make each choice that is left by its worth at once, and return the worth at the end."""
    moves, crowd, best = local_record(MOVES), local_record(CROWD), local_copy(state)
    value = worth(weights, state, rules, state.turn)
    while state.phase != Phase.IDLE:
        moves.count = 0
        if state.phase == Phase.SHOVE:
            survey(state, rules, state.active, crowd)
            movement.allow_shoves(state, rules, crowd, moves)
        else:
            rest.allow_returns(state, rules, moves)
        for choice in range(moves.count):
            after = local_copy(state)
            _play_in_rest(after, rules, moves.block[choice], moves.index[choice])
            outcome = worth(weights, after, rules, state.turn)
            if choice == 0 or outcome > value:
                value = outcome
                overwrite(best, after)
        overwrite(state, best)
    return value
