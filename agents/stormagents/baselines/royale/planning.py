"""The heuristic's look-ahead: it plays out the rest of its turn on copies of the state, with the game's own rules."""

from stormagents.baselines.royale.judgement import win_chance
from stormenv.core.moves import MOVES
from stormenv.core.returns import return_to_share
from stormenv.games.royale.actions import Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules import combat, turn
from stormenv.games.royale.rules.health import final_return, players_left
from stormenv.games.royale.state import Phase, RoyaleState, in_game
from stormenv.kit import Record, kernel, local_copy, local_record


@kernel
def chance_after(weights: Record, state: RoyaleState, rules: RoyaleRules, action: int, index: int) -> float:
    """The player's chance of winning if it takes this action, then makes the best of its move and its action die."""
    after = local_copy(state)
    turn.take_action(after, rules, action, index)
    after.turn_is_ending |= action == Act.JAIL_ROLL  # taken to fail
    owed = settle(weights, after, rules) - thrift(weights, state, rules, action)
    best = best_use_of_die(weights, after, rules, owed)
    if after.roll and can_go_on(after, rules):
        turn.move(after, rules, after.turn)
        owed += settle(weights, after, rules)
        best = max(best, best_use_of_die(weights, after, rules, owed))
    return best


@kernel
def best_use_of_die(weights: Record, state: RoyaleState, rules: RoyaleRules, owed: float) -> float:
    """The best chance from using the action die now and then moving. Once the move is made, the die may lapse."""
    options = local_record(MOVES)
    options.count = 0
    best = 0.0
    going_on = can_go_on(state, rules)
    if going_on:
        combat.allow_action_die(state, rules, options)
    if not (going_on and state.roll):
        best = chance_at_end(weights, local_copy(state), rules, owed)
    for position in range(options.count):
        after = local_copy(state)
        combat.use_action_die(after, rules, options.block[position], options.index[position])
        more = 0.0
        if after.roll and can_go_on(after, rules):
            turn.move(after, rules, after.turn)
            more = settle(weights, after, rules)
        best = max(best, chance_at_end(weights, after, rules, owed + more))
    return best


@kernel
def chance_at_end(weights: Record, state: RoyaleState, rules: RoyaleRules, owed: float) -> float:
    """End the turn on a copy, and judge it."""
    turn.forget_dice(state)
    if state.turns + 1 == rules.max_turns:
        return return_to_share(final_return(state, rules, state.turn), rules.num_players)
    return win_chance(weights, state, rules, state.turn, owed + weights.storm_card * state.passed_go)


@kernel
def thrift(weights: Record, state: RoyaleState, rules: RoyaleRules, action: int) -> float:
    """The score that an attack card must gain beyond its worth, since a player with HP can wait for a better moment."""
    weight = (
        weights.clinger_thrift if action == Act.CLINGER else weights.bouncer_thrift if action == Act.BOUNCER else 0.0
    )
    return weight * state.hp[state.turn] / rules.max_hp


@kernel
def outlasts_move(state: RoyaleState, rules: RoyaleRules) -> bool:
    """Whether the player has yet to move, and will still have its turn afterwards."""
    if not state.roll:
        return False
    after = local_copy(state)
    turn.move(after, rules, after.turn)
    return can_go_on(after, rules)


@kernel
def can_go_on(state: RoyaleState, rules: RoyaleRules) -> bool:
    return not state.turn_is_ending and in_game(state, state.turn) and players_left(state, rules) > 1


@kernel
def settle(weights: Record, state: RoyaleState, rules: RoyaleRules) -> float:
    """Resolve a landing on a copy: make a claim, or skip a draw and return its score for the turn's player."""
    phase = state.phase
    if phase == Phase.CLAIM:
        turn.take_action(state, rules, Act.CLAIM, 0)
    state.phase = Phase.MAIN
    worth = weights.loot_card if phase == Phase.LOOT_DRAW else weights.storm_card if phase == Phase.STORM_DRAW else 0.0
    return worth if state.actor == state.turn else -worth / 2
