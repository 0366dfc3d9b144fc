"""What this round's cards may do. The rules never ask: observations, shaping and scripted players do."""

from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import CARDS_A_ROUND, Effect
from stormenv.games.chasers.state import ChasersState, Phase, cards_left, final_return
from stormenv.kit import NOBODY, TERMINAL, bitset, kernel


@kernel
def forecast(state: ChasersState, rules: ChasersRules, proximity: int) -> tuple[float, float]:
    """The exact chances of death and of losing the storm, if the round's cards are drawn at this Proximity."""
    cards, at_risk = cards_left(state, rules), 0
    checks = bitset.total(state.deck, rules.triggered[proximity, Effect.TIME_CHECK])
    ones = bitset.total(state.deck, rules.triggered[proximity, Effect.KNOCK_OUT_ONE])
    alls = bitset.total(state.deck, rules.triggered[proximity, Effect.KNOCK_OUT_ALL])
    for seat in range(rules.num_players):
        at_risk += state.knockouts[seat] + 1 == rules.knockouts_to_die

    # The chance that the first card is of each sort.
    if state.top == NOBODY:
        each = 1 / cards
        check, one, every = checks * each, ones * each, alls * each
    else:
        top = rules.effect_at[proximity, state.top]
        check = 1.0 * (top == Effect.TIME_CHECK)
        one, every = 1.0 * (top == Effect.KNOCK_OUT_ONE), 1.0 * (top == Effect.KNOCK_OUT_ALL)
    other, second = 1 - check - one - every, 1 / max(cards - 1, 1)
    checks_left = rules.time_checks_to_end - state.time_checks

    death = first_kills = 0.0
    if at_risk:
        fatal, fatal_again = at_risk / rules.num_players, at_risk / max(rules.num_players - 1, 1)
        first_kills = every + one * fatal
        after_one = one * (1 - fatal) * (alls + (ones - 1) * fatal_again)
        after_others = (other + check * (checks_left > 1)) * (alls + ones * fatal)
        death = first_kills + (after_one + after_others) * second

    if cards <= CARDS_A_ROUND:
        lost = 1 - death
    elif checks_left == 1:
        lost = check + (1 - check - first_kills) * checks * second
    else:
        lost = check * (checks - 1) * second * (checks_left == CARDS_A_ROUND)
    return max(death, 0.0), max(lost, 0.0)  # rounding can leave a hair below 0


@kernel
def potential(state: ChasersState, rules: ChasersRules, seat: int) -> float:
    """The score if the team rode out the storm with no more points, allowing for death in this round."""
    if state.to_move == TERMINAL:
        return final_return(state, rules, seat)
    death = forecast(state, rules, state.proximity)[0] if state.phase <= Phase.FIRST_CARD else 0.0
    return (state.points + rules.bonus) * (1 - death)
