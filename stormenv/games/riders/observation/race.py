"""The `race` encoding: `value`, and how near the guild as a whole is to winning.

`value` has a slot for each hero, so a network that has only seen the scout carry a relic misjudges a guardian with one.
These features are the same whichever hero does the work.
"""

from stormenv.games.riders.observation import value
from stormenv.games.riders.observation.goals import to_home
from stormenv.games.riders.observation.odds import at_least, defense_roll, mean_wounds, monster_roll, stamina
from stormenv.games.riders.observation.value import COUNTS, STRIKES, Value, note_strikes, show_first, show_within
from stormenv.games.riders.rules.board import distance, door_setting, to_sight
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.rules.monsters import next_guard, steps_draw_guards
from stormenv.games.riders.rules.quests import needs_relic, quests_done
from stormenv.games.riders.rules.tables import FAR
from stormenv.games.riders.state import Phase, RidersRules, RidersState, heroes_of, on_board, on_map
from stormenv.kit import NOBODY, ValueEncoding, View, add_to_feature, bitset, kernel, local_floats, read_feature, show


@kernel
def observe(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    value.observe(state, rules, seat, view)
    if state.upgrade[seat] == NOBODY:
        return
    rules = on_map(state, rules)
    setting, needs_one = door_setting(state, rules), quests_done(state, rules, seat) + 1 >= rules.quests_to_win
    alive, spent, trip = 0, 0, FAR
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            alive, trip = alive + 1, min(trip, turns_to_deliver(state, rules, setting, hero))
            if state.carrying[hero]:
                show_carrier(state, rules, setting, hero, view)
    for weapon in range(rules.mount_weapon + 1):
        spent += state.exhausted[seat, weapon]
    for count in range(COUNTS):
        show(view, Value.ALIVE, alive > count, count)
    show_first(view, Value.SPENT, 0, spent)
    show_within(view, Value.TRIP, 0, trip)
    show_within(view, Value.LAST_TRIP, 0, trip if needs_one else FAR)
    show_best_strikes(state, rules, seat, needs_one, view)


@kernel
def turns_to_deliver(state: RidersState, rules: RidersRules, setting: int, hero: int) -> int:
    """The turns after the present one in which the hero could bring a relic home, if nothing were in its way."""
    seat, space = rules.side[hero], state.position[hero]
    path = to_home(rules, setting, seat, space) if state.carrying[hero] else FAR
    for relic in range(rules.relics if needs_relic(state, rules, seat) else 0):
        there = state.relics[relic]
        if there != NOBODY:
            path = min(path, max(distance(rules, setting, space, there), 1) + to_home(rules, setting, seat, there))
    if seat == state.turn and not state.resting:
        path -= MOVEMENT if state.phase == Phase.TURN else state.points * (hero == state.active)
    return (max(path, 0) + MOVEMENT - 1) // MOVEMENT


@kernel
def show_carrier(state: RidersState, rules: RidersRules, setting: int, hero: int, view: View) -> None:
    seat, space, danger = rules.side[hero], state.position[hero], local_floats(STRIKES)
    life, defense = stamina(state, rules, hero), defense_roll(state, rules, hero)
    show_within(view, Value.CARRY, 0, to_home(rules, setting, seat, space))
    show_first(view, Value.CARRIER_LIFE, 0, life)
    for rival in range(rules.first_monster):
        is_rival = rules.side[rival] != seat and on_board(state, rival)
        if is_rival and to_sight(rules, setting, state.position[rival], space) <= MOVEMENT:
            note_strikes(state, rules, setting, rival, bitset.only(hero), danger)
    for strike in range(STRIKES):
        show(view, Value.CARRIER_DANGER, danger[strike], strike)
    guard = next_guard(state, rules, space, rules.first_monster) if steps_draw_guards(state, rules, hero) else NOBODY
    while guard != NOBODY:
        add_to_feature(view, Value.CARRIER_GUARDS, mean_wounds(monster_roll(rules, guard), defense) / 4, 0)
        add_to_feature(view, Value.CARRIER_GUARDS, at_least(monster_roll(rules, guard), defense, life), 1)
        guard = next_guard(state, rules, space, guard + 1)


@kernel
def show_best_strikes(state: RidersState, rules: RidersRules, seat: int, needs_one: bool, view: View) -> None:
    """Take the most over the heroes of what `value` has written."""
    hunt_wins, feud_wins = needs_one and rules.hunt - state.hunted[seat] == 1, False
    for rival in range(rules.num_players):
        feud_wins |= needs_one and rival != seat and rules.rival_kills - state.kills[seat, rival] == 1
    for strike in range(STRIKES):
        hunt, feud = most(rules, view, Value.HUNT, strike), most(rules, view, Value.FEUD, strike)
        show(view, Value.BEST, hunt, 0, strike)
        show(view, Value.BEST, feud, 1, strike)
        show(view, Value.BEST, most(rules, view, Value.DANGER, strike), 2, strike)
        show(view, Value.DECIDING, max(hunt * hunt_wins, feud * feud_wins), strike)


@kernel
def most(rules: RidersRules, view: View, feature: int, strike: int) -> float:
    found = 0.0
    for rank in range(rules.heroes):
        written = read_feature(view, feature, rank, strike)
        found = written if written > found else found
    return found


ENCODING = ValueEncoding(name=value.RACE, features=Value, axes=value.axes, observe=observe)
