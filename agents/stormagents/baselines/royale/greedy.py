"""`greedy`: the action that most widens its lead in HP at once. Assets break ties, and it opens no offers."""

from stormenv.games.royale.actions import Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.health import cards_held
from stormenv.games.royale.rules.trading import locations_owned
from stormenv.games.royale.rules.turn import apply_action
from stormenv.games.royale.state import RoyaleState, in_game
from stormenv.kit import Record, kernel, local_copy

NEVER = -1e9


@kernel
def lead(weights: Record, state: RoyaleState, rules: RoyaleRules, seat: int) -> float:
    """The seat's HP and assets, less the mean of its rivals'."""
    if not in_game(state, seat):
        return NEVER / 2
    hp, assets = 0, 0
    for other in range(rules.num_players):
        if in_game(state, other):
            weight = int(rules.num_players) - 1 if other == seat else -1
            hp += weight * int(state.hp[other])
            assets += weight * int(locations_owned(state, other) + cards_held(state, other))
    return (hp + weights.asset * assets) / (rules.num_players - 1)


@kernel
def rate(weights: Record, state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    for position in range(moves.count):
        if moves.block[position] == Act.OFFER:
            moves.weight[position] = NEVER
        else:
            after = local_copy(state)
            apply_action(after, rules, moves.block[position], moves.index[position])
            moves.weight[position] = lead(weights, after, rules, state.actor)
