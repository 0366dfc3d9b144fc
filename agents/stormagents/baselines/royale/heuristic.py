"""`heuristic`: the action that leaves the best estimated chance of winning."""

from stormagents.baselines.royale import bargaining
from stormagents.baselines.royale.dropping import rate_drops
from stormagents.baselines.royale.judgement import win_chance
from stormagents.baselines.royale.planning import chance_after, outlasts_move
from stormenv.games.royale.actions import LONGEST_BOUNCE, Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.storm import take_space
from stormenv.games.royale.state import Phase, RoyaleState
from stormenv.kit import NOBODY, Record, kernel, local_copy

MOVE_FIRST = 1 + 1e-9
"""Between equal plans it moves first, since a chest may give it a better weapon."""


@kernel
def rate(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    if state.phase == Phase.MAIN or state.phase == Phase.JAIL:
        rate_turn(weights, state, rules, moves)
    elif state.phase == Phase.BEFORE_DICE:
        rate_before_dice(weights, state, rules, moves)
    elif state.phase == Phase.OFFER:
        bargaining.rate_offer_steps(weights, state, rules, moves)
    elif state.phase == Phase.ANSWER:
        prefer(moves, Act.ACCEPT if bargaining.is_worth_accepting(weights, state, rules) else Act.REJECT)
    elif state.phase == Phase.CLAIM:
        prefer(moves, Act.CLAIM)
    elif state.phase == Phase.STORM:
        for position in range(moves.count):
            after = local_copy(state)
            take_space(after, moves.index[position])
            moves.weight[position] = win_chance(weights, after, rules, state.actor, 0.0)
    else:
        rate_drops(weights, state, rules, moves)


@kernel
def prefer(moves: Record, action: int) -> None:
    for position in range(moves.count):
        moves.weight[position] = moves.block[position] == action


@kernel
def would_offer(weights: Record, state: RoyaleState, rules: RoyaleRules) -> bool:
    """It forgets a refusal, so under the rulebook's nine offers it would repeat one all turn."""
    return bool(weights.opens_offers) and not (rules.act_before_dice and state.offers_made > 0)


@kernel
def rate_before_dice(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    """Its cards wait for the dice, and so does an offer that is the only one allowed."""
    prefer(moves, Act.ROLL)
    if would_offer(weights, state, rules) and rules.trade_offers > 1:
        offer = bargaining.best_partner(weights, state, rules, moves)
        if offer != NOBODY:
            moves.weight[offer] = 2


@kernel
def rate_turn(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    """A good offer comes first, while the dice can still make use of what it brings."""
    offer = bargaining.best_partner(weights, state, rules, moves) if would_offer(weights, state, rules) else NOBODY
    for position in range(moves.count):
        action, index = moves.block[position], moves.index[position]
        if offer != NOBODY:
            moves.weight[position] = position == offer
        elif action == Act.OFFER or (action == Act.BOUNCER and index >= LONGEST_BOUNCE and outlasts_move(state, rules)):
            moves.weight[position] = -1  # a rival can as well be bounced after the move
        else:
            chance = chance_after(weights, state, rules, action, index)
            moves.weight[position] = chance * MOVE_FIRST if action == Act.MOVE else chance
