"""The `value` encoding: how one player stands, by the rules alone. No open offer is shown."""

from enum import auto

import numpy as np

from stormenv.games.royale import actions
from stormenv.games.royale.actions import LONGEST_BOUNCE
from stormenv.games.royale.observation.features import AXES as SHARED_AXES
from stormenv.games.royale.observation.outlook import (
    CROSSHAIRS_CHANCE,
    PER_HP,
    first_to_arrive,
    has_chest,
    is_on_board,
    leads_to_jail,
    possible_rolls,
    prize,
    show_stop,
)
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    FIRST_ONE_USE,
    GO,
    JAIL,
    LOCATIONS,
    LOOT_CARDS,
    MOST_PLAYERS,
    SIDE,
    SPACES,
    STORM_CARDS,
    Face,
    Loot,
    Storm,
    ahead,
    distance,
    location_space,
    other_of_set,
)
from stormenv.games.royale.rules.combat import CLINGER_DAMAGE, MED_KIT_HP, can_shoot, shot_damage, sight
from stormenv.games.royale.rules.decks import total
from stormenv.games.royale.rules.health import cards_held
from stormenv.games.royale.rules.movement import GO_BONUS, can_be_claimed, landing_hp, steps_taken
from stormenv.games.royale.state import Jail, Phase, RoyaleState, in_game, seat_after
from stormenv.kit import (
    NOBODY,
    Array,
    Axis,
    Blocks,
    Names,
    Record,
    ValueEncoding,
    View,
    add_to_feature,
    bitset,
    clear_record,
    kernel,
    local_floats,
    local_ints,
    local_record,
    record,
    show,
)

HP_STEPS = 15
MOVES_AHEAD = 3
NEAR, LAP = MOVES_AHEAD, MOVES_AHEAD + 1
"""The stretches of road that follow those of the moves."""
NEARLY_DOOMED = 3

RACE = "race-v0"
"""The encoding that adds the features of race.py."""
RACE_TURNS = (3, 10)


class Holds(Names):
    GAIN = auto()
    LOSS = auto()
    DOOM = auto()
    NEARLY_DOOM = auto()
    CLAIM = auto()
    SET = auto()
    CHEST = auto()
    JAIL = auto()


HOLDINGS = len(Holds)
UNITS = np.array([{Holds.GAIN: 0.5, Holds.LOSS: 0.25, Holds.CLAIM: 0.25}.get(what, 1.0) for what in Holds])
"""What a feature shows for one HP, one point of cost or one flag."""

ROAD = record("royale road", holds=(np.int32, (SPACES, HOLDINGS)), stops=(np.float64, (MOVES_AHEAD, SPACES)))
"""What a stop on each space holds for a player, and the chance that each of its moves stops 1, 2, ... steps ahead."""


class Fight(Names):
    DAMAGE = auto()
    AIM = auto()
    FATAL = auto()
    FATAL_WITH_CLINGERS = auto()
    CLINGERS_KILL = auto()
    BOUNCE = auto()
    BOUNCE_KILLS = auto()
    AT_ONCE = auto()
    KILLS_AT_ONCE = auto()


class Value(Blocks):
    HP_OVER = "hp_over:{hp}", "The player has more HP than this."
    HP = "hp", "HP / 15."
    MISSING_HP = "missing_hp", "1 / (1 + the HP that it lacks)."
    RESERVE = "reserve", "Its HP with all its healing cards / 30."
    HOLDS = "holds:{card}", "It holds a copy."
    HOLDS_MORE = "holds_more:{card}", "Its further copies / 2."
    DAMAGE = "damage:{damage}", "Its shot deals at least this."
    SCOPED_DAMAGE = "scoped_damage", "What its shot deals / 4, if it has a scope."
    JAIL = "jail:{jail}", "Whether it is in Jail, and has failed a roll."
    WAIT = "wait:{wait}", "How many players move before it does."
    ESTATE = "estate:{estate}", "Its rent / 20, whole sets / 2, sets that it could finish / 2, and locations / 8."
    PLACE = "place:{place}", "Where on a side of the board it stands."
    SIDE = "side:{side}", "On which side."

    ROAD = (
        "road:{stretch}:{holds}",
        "What each of its next three moves holds on average, and its lap: by nearness, and in all.",
    )
    PASSES_GO = "passes_go:{move}", "The chance that it has passed GO after that many moves."
    DROPPED = "dropped:{stretch}", "Dropped cards, by its chance of stopping on them."
    TOLL = "toll:{pips}", "The HP that it would lose on each of the next spaces / 4."
    NEXT_WALL = "next_wall:{stop}", "A stop at the next wall, if no other player is nearer to it."
    THREAT = "threat:{fight}", "What the rivals could do to it with their next dice and their cards."
    ATTACK = "attack:{fight}", "What it could do to them."
    BOUNCE_PRIZE = "bounce_prize", "The best prize that it could bounce itself to."

    OWN_TURN = "own_turn:{stage}", "In its own turn: before the dice, before `move`, and after it."
    FACE = "face:{face}", "Its unused action die."
    ACTOR = "actor:{phase}", "What the game waits for from it."
    STORM_DUE = "storm_due", "It will draw a Storm card at the end of this turn."

    RIVALS = "rivals:{wait}", "How many rivals it has."
    BEST_RIVAL = "best_rival", "The most HP that a rival has / 15."
    STORM_DECK = "storm_deck:{storm_kind}", "The chance that the next Storm card is this."
    STORM = "storm:{storm}", "Storm cards left / 15, stormed spaces / 16, and whether GO and Jail are stormed."
    CHEST = "chest:{chest}", "What a draw adds to its damage, and its chance of a first scope or bush, or of one use."
    CLOCK = "clock", "4 / (4 + the turns that are left)."

    SPACE = "space:{space}", "It stands on this space.", RACE
    RIVAL_AT = "rival_at:{steps}", "A rival stands this far ahead of it.", RACE
    WILL_CLAIM = (
        "will_claim:{turns}:{claim}",
        "The rent / 4, whole sets * 2 and locations / 2 that it will claim within so many turns, on average.",
        RACE,
    )


AXES = actions.AXES | {name: SHARED_AXES[name] for name in ("stop", "phase")}
AXES |= {
    "hp": Axis.of(range(1, HP_STEPS)),
    "damage": Axis.of(range(2, 5)),
    "jail": Axis.of(Jail.labels()),
    "wait": Axis.of(range(MOST_PLAYERS)),
    "estate": Axis.of(("rent", "sets", "open_sets", "locations")),
    "place": Axis.of(range(SIDE)),
    "side": Axis.of(range(SPACES // SIDE)),
    "move": Axis.of(range(1, MOVES_AHEAD + 1)),
    "stretch": Axis.of((*range(1, MOVES_AHEAD + 1), "near", "lap")),
    "holds": Axis.of(Holds.labels()),
    "fight": Axis.of(Fight.labels()),
    "stage": Axis.of(("unrolled", "rolled", "moved")),
    "storm": Axis.of(("cards", "spaces", "go", "jail")),
    "chest": Axis.of(("damage", "scope", "bush", "one_use")),
    "steps": Axis.of(range(SPACES)),
    "turns": Axis.of(RACE_TURNS),
    "claim": Axis.of(("rent", "sets", "locations")),
}


@kernel
def observe(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    show_belongings(state, rules, seat, view)
    show_turn(state, rules, seat, view)
    show_decks(state, rules, seat, view)
    if not is_on_board(state, seat):
        return
    here = state.position[seat]
    show(view, Value.PLACE, 1.0, here % SIDE)
    show(view, Value.SIDE, 1.0, here // SIDE)
    show_road(state, rules, seat, view)
    wall = ahead(here, steps_taken(state, here, SPACES))
    if state.walls[wall] and first_to_arrive(state, rules, wall) == seat:
        show_stop(state, rules, seat, wall, Value.NEXT_WALL, 0, False, view)
    for other in range(rules.num_players):
        if other != seat and is_on_board(state, other):
            show_fight(state, rules, other, seat, Value.THREAT, view)
            show_fight(state, rules, seat, other, Value.ATTACK, view)
    if state.hand[seat, Loot.BOUNCER]:
        best = 0.0
        for steps in range(1, steps_taken(state, here, LONGEST_BOUNCE) + 1):
            best = max(best, prize(state, rules, ahead(here, steps)))
        show(view, Value.BOUNCE_PRIZE, best)


@kernel
def show_belongings(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    hp, damage = state.hp[seat], shot_damage(state, seat)
    for step in range(HP_STEPS - 1):
        show(view, Value.HP_OVER, hp > step + 1, step)
    healing = MED_KIT_HP * state.hand[seat, Loot.MED_KIT] + rules.max_hp * state.hand[seat, Loot.CHUG_JUG]
    show(view, Value.HP, hp / HP_STEPS)
    show(view, Value.MISSING_HP, 1 / (1 + rules.max_hp - hp))
    show(view, Value.RESERVE, (hp + healing) / (2 * HP_STEPS))
    for card in range(LOOT_CARDS):
        show(view, Value.HOLDS, state.hand[seat, card] > 0, card)
        show(view, Value.HOLDS_MORE, max(state.hand[seat, card] - 1, 0) / 2, card)
    for step in range(damage - 1):
        show(view, Value.DAMAGE, 1.0, step)
    show(view, Value.SCOPED_DAMAGE, (state.hand[seat, Loot.SCOPE] > 0) * damage / 4)
    show(view, Value.JAIL, 1.0, state.jail[seat])
    rent = sets = open_sets = locations = 0
    for location in range(LOCATIONS):
        owns, partner = state.owner[location] == seat, other_of_set(location)
        rent, locations = rent + owns * rules.cost[location], locations + owns
        sets += owns & (state.owner[partner] == seat)
        open_sets += owns & (state.owner[partner] == NOBODY) & (state.stormed[location_space(partner)] == 0)
    for index, amount in enumerate((rent / 20, sets / 4, open_sets / 2, locations / 8)):
        show(view, Value.ESTATE, amount, index)


@kernel
def show_turn(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    rivals = wait = best = 0
    following = seat_after(rules, state.turn, max(state.moved, state.turn_is_ending))
    for steps in range(rules.num_players):
        other = seat_after(rules, following, steps)
        if other == seat:
            wait = rivals
        elif in_game(state, other):
            rivals, best = rivals + 1, max(best, state.hp[other])
    show(view, Value.WAIT, 1.0, wait)
    show(view, Value.RIVALS, 1.0, rivals)
    show(view, Value.BEST_RIVAL, best / HP_STEPS)
    show(view, Value.CLOCK, 4 / (4 + rules.max_turns - state.turns))
    if seat == state.actor and state.partner == NOBODY:
        show(view, Value.ACTOR, 1.0, Phase.ROLL if state.phase == Phase.BEFORE_DICE else state.phase)
    if seat == state.turn and not state.turn_is_ending:
        show(view, Value.OWN_TURN, 1.0, 2 if state.moved else min(state.roll, 1))
        if state.face != NOBODY:
            show(view, Value.FACE, 1.0, state.face)
    show(view, Value.STORM_DUE, seat == state.turn and state.passed_go)


@kernel
def show_decks(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    storms, loot = bitset.total(state.storm_deck, bitset.below(STORM_CARDS)), total(state.loot_deck)
    damage, stormed = shot_damage(state, seat), bitset.size(bitset.where(state.stormed, 1))
    for kind in range(Storm.SURGE + 1):
        show(view, Value.STORM_DECK, state.storm_deck[kind] / max(storms, 1), kind)
    if storms == 0:
        show(view, Value.STORM_DECK, state.surge_under, Storm.SURGE)
    for index, amount in enumerate((storms / 15, stormed / 16, 1.0 * state.stormed[GO], 1.0 * state.stormed[JAIL])):
        show(view, Value.STORM, amount, index)
    each, gain = 1 / max(loot, 1), 0
    for weapon in range(Loot.LEGENDARY_WEAPON + 1):
        gain += state.loot_deck[weapon] * max(weapon + 2 - damage, 0)
    show(view, Value.CHEST, gain * each, 0)
    show(view, Value.CHEST, state.loot_deck[Loot.SCOPE] * each * (state.hand[seat, Loot.SCOPE] == 0), 1)
    show(view, Value.CHEST, state.loot_deck[Loot.BUSH] * each * (state.hand[seat, Loot.BUSH] == 0), 2)
    show(view, Value.CHEST, total(state.loot_deck[FIRST_ONE_USE:]) * each if loot else state.spent[0] != NOBODY, 3)


@kernel
def show_road(state: RoyaleState, rules: RoyaleRules, seat: int, view: View) -> None:
    here, road = state.position[seat], local_record(ROAD)
    clear_record(road)
    note_holdings(state, rules, seat, road)
    note_stops(state, seat, road)
    for steps in range(DIE_SIDES):
        show(view, Value.TOLL, road.holds[ahead(here, steps + 1), Holds.LOSS] * UNITS[Holds.LOSS], 0, steps)
    for move in range(MOVES_AHEAD):
        sums, passed = local_floats(HOLDINGS), 0.0
        for steps in range((move + 1) * DIE_SIDES):
            chance, space = road.stops[move, steps], ahead(here, steps + 1)
            passed += chance * (here + steps + 1 >= SPACES)
            for what in range(HOLDINGS):
                sums[what] += chance * road.holds[space, what]
        show(view, Value.PASSES_GO, passed, move)
        for what in range(HOLDINGS):
            show(view, Value.ROAD, sums[what] * UNITS[what], move, what)
    lap, near = local_ints(HOLDINGS), local_ints(HOLDINGS)
    for steps in range(SPACES):
        for what in range(HOLDINGS):
            lap[what] += road.holds[ahead(here, steps + 1), what]
            near[what] += lap[what]  # so each space counts once for every step of the lap that is left
    for what in range(HOLDINGS):
        show(view, Value.ROAD, near[what] * UNITS[what] * 2 / SPACES**2, NEAR, what)
        show(view, Value.ROAD, lap[what] * UNITS[what] / SPACES, LAP, what)
    for fallen in range(rules.num_players):
        if not in_game(state, fallen) and state.position[fallen] != NOBODY:
            steps, cards = distance(here, state.position[fallen] - 1), cards_held(state, fallen)
            for move in range(MOVES_AHEAD):
                add_to_feature(view, Value.DROPPED, road.stops[move, steps] * cards, move)
            add_to_feature(view, Value.DROPPED, 2 * (SPACES - steps) / SPACES**2 * cards, NEAR)
            add_to_feature(view, Value.DROPPED, cards / SPACES, LAP)


@kernel
def note_holdings(state: RoyaleState, rules: RoyaleRules, seat: int, road: Record) -> None:
    here, hp, go_bonus = state.position[seat], state.hp[seat], GO_BONUS * (1 - state.stormed[GO])
    for location in range(LOCATIONS):
        for back in range(2):  # in pairs, so that the compiler knows which space is a location
            space = location_space(location) - back
            change, is_free = landing_hp(state, rules, seat, space), can_be_claimed(state, space)
            left, holds = hp + change + go_bonus * (space < here), road.holds[space]
            holds[Holds.GAIN], holds[Holds.LOSS] = max(change, 0), max(-change, 0)
            holds[Holds.DOOM], holds[Holds.NEARLY_DOOM] = left <= 0, left <= NEARLY_DOOMED
            holds[Holds.CLAIM] = is_free * rules.cost[location]
            holds[Holds.SET] = is_free & (state.owner[other_of_set(location)] == seat)
            holds[Holds.CHEST], holds[Holds.JAIL] = has_chest(state, space), leads_to_jail(state, space)


@kernel
def note_stops(state: RoyaleState, seat: int, road: Record) -> None:
    here, (least, most) = state.position[seat], possible_rolls(state, seat)
    spread(road.stops[0], 0, least, most, steps_taken(state, here, most), 1.0)
    for move in range(1, MOVES_AHEAD):
        for steps in range(move * DIE_SIDES):
            if road.stops[move - 1, steps] > 0:
                reach = steps_taken(state, ahead(here, steps + 1), DIE_SIDES)
                spread(road.stops[move], steps + 1, 1, DIE_SIDES, reach, road.stops[move - 1, steps])


@kernel
def spread(weights: Array, origin: int, least: int, most: int, reach: int, chance: float) -> None:
    """Share a chance among the spaces where a roll can end, which is never further than `reach`."""
    each = chance / (most - least + 1)
    for roll in range(least, most + 1):
        weights[origin + min(roll, reach) - 1] += each


@kernel
def chance_to_aim(state: RoyaleState, shooter: int, target: int) -> float:
    """That the shooter could shoot the target before or after its next move, if neither wall nor target stirred."""
    if can_shoot(state, shooter, target):
        return 1.0
    there, here = state.position[shooter], state.position[target]
    if distance(there, here) > SIDE + DIE_SIDES or state.walls[here]:
        return 0.0
    (first, count), (least, most) = sight(state, here), possible_rolls(state, shooter)
    reach, seeing = steps_taken(state, there, most), 0
    for roll in range(least, most + 1):
        seeing += distance(first, ahead(there, min(roll, reach))) < count
    return seeing / (most - least + 1)


@kernel
def show_fight(state: RoyaleState, rules: RoyaleRules, shooter: int, target: int, feature: int, view: View) -> None:
    """Add what one player could do to another."""
    hp, damage, aim = state.hp[target], shot_damage(state, shooter), chance_to_aim(state, shooter, target)
    blast = CLINGER_DAMAGE * state.hand[shooter, Loot.CLINGER]
    add_to_feature(view, feature, aim * damage / 8, Fight.DAMAGE)
    add_to_feature(view, feature, aim, Fight.AIM)
    add_to_feature(view, feature, aim * CROSSHAIRS_CHANCE * (hp <= damage), Fight.FATAL)
    add_to_feature(view, feature, aim * CROSSHAIRS_CHANCE * (hp <= damage + blast), Fight.FATAL_WITH_CLINGERS)
    add_to_feature(view, feature, hp <= blast, Fight.CLINGERS_KILL)
    if state.hand[shooter, Loot.BOUNCER] and state.jail[target] == Jail.FREE:
        worst = 0
        for steps in range(1, steps_taken(state, state.position[target], LONGEST_BOUNCE) + 1):
            worst = max(worst, -landing_hp(state, rules, target, ahead(state.position[target], steps)))
        add_to_feature(view, feature, worst * PER_HP / 2, Fight.BOUNCE)
        add_to_feature(view, feature, hp <= worst + blast, Fight.BOUNCE_KILLS)
    if shooter == state.turn and state.face == Face.CROSSHAIRS:
        sure = can_shoot(state, shooter, target) if state.moved else aim == 1
        add_to_feature(view, feature, sure * damage / 8, Fight.AT_ONCE)
        add_to_feature(view, feature, sure * (hp <= damage + blast), Fight.KILLS_AT_ONCE)


ENCODING = ValueEncoding(name="value-v0", features=Value, axes=lambda options: AXES, observe=observe)
