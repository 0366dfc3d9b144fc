"""Moving, and what happens where a mover stops."""

from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    GO,
    GO_TO_JAIL,
    GROUND,
    JAIL,
    LOOT_CARDS,
    SPACES,
    Ground,
    ahead,
    is_location,
    location_at,
    other_of_set,
)
from stormenv.games.royale.rules.decks import draw_loot, draw_storm
from stormenv.games.royale.rules.health import gain_hp, lose_hp
from stormenv.games.royale.state import Jail, Phase, RoyaleState, ask, in_game
from stormenv.kit import NOBODY, bitset, kernel, report

GO_BONUS = 2
SET_BONUS = 2
CAMPFIRE_BONUS = 1
SPIKE_DAMAGE = 1

_GROUND_HP = CAMPFIRE_BONUS * (GROUND == Ground.CAMPFIRE) - SPIKE_DAMAGE * (GROUND == Ground.SPIKE_TRAP)


@kernel
def walls_ahead(state: RoyaleState, origin: int) -> int:
    """The steps from a space to each wall, as a bitset that runs on into the next lap."""
    walls = bitset.where(state.walls, 1)
    return (walls | walls << SPACES) >> int(ahead(origin, 0))


@kernel
def steps_taken(state: RoyaleState, origin: int, steps: int) -> int:
    """How far a mover gets before a wall stops it."""
    return min(1 + bitset.first(walls_ahead(state, origin) >> 1), steps)


@kernel
def landing_hp(state: RoyaleState, rules: RoyaleRules, seat: int, space: int) -> int:
    """The HP that the seat gains, or if negative loses, by stopping on a space.

    Features and scripts ask this of every space, so it multiplies by its conditions where it might branch on them.
    """
    location, is_stormed = location_at(space), state.stormed[space]
    owner, other_owner = state.owner[location], state.owner[other_of_set(location)]
    set_bonus = SET_BONUS * ((owner == seat) & (other_owner == seat))
    rent = rules.cost[location] * ((owner != seat) & (owner != NOBODY))
    calm = _GROUND_HP[space] + is_location(space) * (set_bonus - rent)
    return (1 - is_stormed) * calm - is_stormed * rules.storm_cost[space]


@kernel
def can_be_claimed(state: RoyaleState, space: int) -> bool:
    is_unowned = state.owner[location_at(space)] == NOBODY
    return is_location(space) & (state.stormed[space] == 0) & is_unowned


@kernel
def go_forward(state: RoyaleState, rules: RoyaleRules, seat: int, steps: int) -> None:
    space = state.position[seat]
    for _ in range(steps_taken(state, space, steps)):
        space = ahead(space, 1)
        if space == GO:
            enter_go(state, rules, seat)
    state.position[seat] = space
    report(state, "hits_wall", when=state.walls[space], space=space)
    state.walls[space] = 0
    report(state, "lands", seat=seat, space=space)
    take_dropped_loot(state, rules, seat, space)
    land(state, rules, seat, space)


@kernel
def enter_go(state: RoyaleState, rules: RoyaleRules, seat: int) -> None:
    report(state, "enters_go", seat=seat)
    if not state.stormed[GO]:
        gain_hp(state, rules, seat, GO_BONUS)
    if seat == state.turn:
        state.passed_go = 1


@kernel
def take_dropped_loot(state: RoyaleState, rules: RoyaleRules, seat: int, space: int) -> None:
    for fallen in range(rules.num_players):
        if not in_game(state, fallen) and state.position[fallen] == space:
            report(state, "picks_up", seat=seat, cards=state.hand[fallen])
            state.position[fallen] = NOBODY
            for card in range(LOOT_CARDS):
                state.hand[seat, card] += state.hand[fallen, card]
                state.hand[fallen, card] = 0


@kernel
def land(state: RoyaleState, rules: RoyaleRules, seat: int, space: int) -> None:
    change = landing_hp(state, rules, seat, space)
    report(state, "ground", when=change != 0, seat=seat, space=space)
    if change > 0:
        gain_hp(state, rules, seat, change)
    elif change < 0 or state.stormed[space]:
        lose_hp(state, seat, -change)
    elif can_be_claimed(state, space):
        ask(state, seat, Phase.CLAIM)
        report(state, "unclaimed")
    elif GROUND[space] == Ground.CHEST:
        draw_loot(state, seat)
        report(state, "chest" if state.phase == Phase.LOOT_DRAW else "empty_chest")
    elif space == GO_TO_JAIL:
        go_to_jail(state, rules, seat)


@kernel
def go_to_jail(state: RoyaleState, rules: RoyaleRules, seat: int) -> None:
    state.position[seat] = JAIL
    report(state, "jailed", seat=seat)
    if seat == state.turn:
        state.turn_is_ending = 1
    if state.stormed[JAIL]:
        report(state, "ground", seat=seat, space=JAIL)
        lose_hp(state, seat, rules.storm_cost[JAIL])
    else:
        state.jail[seat] = Jail.JAILED
    if in_game(state, seat):
        draw_storm(state, seat)
        report(state, "storm_for_jail", when=state.phase == Phase.STORM_DRAW)
