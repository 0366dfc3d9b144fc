"""The `value` encoding: how one guild stands, with the exact odds of the attacks that are open to it and against it."""

from enum import auto

from stormenv.games.riders import actions
from stormenv.games.riders.observation.goals import to_home, to_relic, wanted_figures
from stormenv.games.riders.observation.odds import (
    at_least,
    defense_roll,
    mean_wounds,
    monster_roll,
    stamina,
    weapon_roll,
)
from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.rules.board import distance, door_setting, is_close, to_sight
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.rules.monsters import payback_space
from stormenv.games.riders.rules.quests import has_enough_quests, is_wanted, needs_relic, quests_done
from stormenv.games.riders.rules.tables import FAR
from stormenv.games.riders.rules.weapons import is_ranged
from stormenv.games.riders.state import (
    Phase,
    RidersRules,
    RidersState,
    heroes_of,
    is_monster,
    life_left,
    mount_life_left,
    on_board,
    on_map,
    seats_from,
)
from stormenv.kit import (
    NOBODY,
    Array,
    Axis,
    Blocks,
    Names,
    ValueEncoding,
    View,
    add_to_feature,
    bitset,
    kernel,
    local_floats,
    show,
)

STEPS = 8
"""Distances and lives are shown as this many flags, the first few of which are set."""
COUNTS = 3
RACE = "race-v0"
"""The encoding that adds the features of race.py."""


class Strike(Names):
    """The best attack of some kind, by the chance that it kills and by its mean wounds."""

    KILL = auto()
    WOUNDS = auto()
    KILL_UNMOVED = auto()
    WOUNDS_UNMOVED = auto()
    KILL_RESTED = auto()
    WOUNDS_RESTED = auto()
    KILL_NOW = auto()
    WOUNDS_NOW = auto()


class Blow(Names):
    """The attack that is about to be rolled."""

    WOUNDS = auto()
    KILLS_MONSTER = auto()
    HUNTS = auto()
    ENDS_HUNT = auto()
    KILLS_HERO = auto()
    CLAIMS_KILL = auto()
    ENDS_FEUD = auto()
    WINS = auto()
    HURTS_HERO = auto()


STRIKES = len(Strike)


class Value(Blocks):
    LIFE = "life:{hero}:{step}", "The hero has more life than this."
    MOUNTED = "mounted:{hero}", "It rides."
    CARRYING = "carrying:{hero}", "It carries a relic."
    ERRAND = (
        "errand:{hero}:{step}",
        "It is at most this far from the relic that its guild needs, or with one, from home.",
    )
    HOME = "home:{hero}", "Its path home / the longest path."
    RIVAL = "rival:{hero}:{step}", "A rival hero is at most this far."
    MONSTER = "monster:{hero}", "2 / (2 + its path to the nearest monster)."
    GUARDS = "guards:{hero}", "The mean wounds that the monsters Close to it would deal / 4."
    FRIENDS = "friends:{hero}", "Its guild's other heroes within two steps / 2."
    HUNT = (
        "hunt:{hero}:{strike}",
        "Its best attack on a wanted monster: in its next activation, unmoved, if rested, and in this activation.",
    )
    FEUD = "feud:{hero}:{strike}", "The same on a wanted hero."
    DANGER = "danger:{hero}:{strike}", "The same on it, by a guild that wants it."
    ATTACKERS = "attackers:{hero}", "Rival heroes that could attack it in their next activation / 3."
    ACTIVE = "active:{hero}", "It is active."
    STRUCK = "struck:{hero}:{harm}", "The mean wounds / 4 and the chance of death that this turn's dice hold for it."

    STEED = "steed:{mount}", "The guild's mount."
    UPGRADE = "upgrade:{upgrade}", "The guild's upgrade."
    MOUNT_LIFE = "mount_life:{step}", "The mount has more life than this."
    READY = "ready:{weapon}", "The card or mount is ready."
    HUNTED = "hunted:{count}", "The guild needs at most this many monsters."
    KILLS = "kills:{count}", "The rivals of whom it needs at most this many kills / the rivals."
    QUESTS = "quests:{count}", "It needs at most this many quests."
    RELIC = "relic:{relic}", "It has delivered a relic, and a relic lies free of enemies."
    WON = "won", "It wins at the end of its turn."
    COINS = "coins", "Coins, as n / (n + 10)."
    BLOW = "blow:{blow}", "What the attack that it is about to roll may bring."

    WAIT = "wait:{absolute_seat}", "How many turns from now its own is."
    PHASE = "phase:{phase}", "What the game waits for, in its own turn."
    POINTS = "points:{count}", "It has more movement points than this."
    ATTACKED = "attacked", "It has used its attack."
    SEAT = "seat:{absolute_seat}", "Its seat, which fixes its starting area."
    RIVALS = "rivals:{absolute_seat}", "How many rivals it has."
    MONSTERS = "monsters", "The share of monsters that live."
    OPEN = "open", "The share of doors that are open."
    CLOCK = "clock", "2 / (2 + the rounds that are left)."

    BEST = "best:{aim}:{strike}", "The most that any of its heroes has in `hunt`, `feud` and `danger`.", RACE
    DECIDING = "deciding:{strike}", "Its best attack on a figure whose death would win it the game.", RACE
    TRIP = "trip:{step}", "It could deliver a relic within this many turns after the present one.", RACE
    LAST_TRIP = "last_trip:{step}", "The same, where that would win it the game.", RACE
    CARRY = "carry:{step}", "Its carrier is at most this far from home.", RACE
    CARRIER_LIFE = "carrier_life:{step}", "Its carrier has more life than this, with its mount's.", RACE
    CARRIER_DANGER = "carrier_danger:{strike}", "Any rival's best attack on its carrier.", RACE
    CARRIER_GUARDS = "carrier_guards:{harm}", "The mean wounds / 4 and the chance of death in its carrier's step.", RACE
    ALIVE = "alive:{count}", "It has more heroes on the board than this.", RACE
    SPENT = "spent:{step}", "More of its cards than this are exhausted, counting the mount.", RACE


def axes(options: RidersOptions) -> dict[str, Axis]:
    return actions.axes(options) | {
        "step": Axis.of(range(STEPS)),
        "count": Axis.of(range(COUNTS)),
        "strike": Axis.of(Strike.labels()),
        "aim": Axis.of(("hunt", "feud", "danger")),
        "blow": Axis.of(Blow.labels()),
        "harm": Axis.of(("wounds", "death")),
        "relic": Axis.of(("delivered", "free")),
        "phase": Axis.of(Phase.labels()),
    }


@kernel
def observe(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    rules = on_map(state, rules)
    show_turn(state, rules, seat, view)
    if state.upgrade[seat] == NOBODY:
        if state.steed[seat] != NOBODY:
            show(view, Value.STEED, 1.0, state.steed[seat])
        return
    show_guild(state, rules, seat, view)
    for hero in heroes_of(rules, seat):
        if on_board(state, hero):
            show_hero(state, rules, hero, view)
            show_neighbours(state, rules, hero, view)
    if state.attacker != NOBODY:
        show_attack(state, rules, seat, view)


@kernel
def show_first(view: View, feature: int, index: int, count: int) -> None:
    for step in range(STEPS):
        show(view, feature, step < count, index, step)


@kernel
def show_within(view: View, feature: int, index: int, path: int) -> None:
    for step in range(STEPS):
        show(view, feature, step >= path, index, step)


@kernel
def show_turn(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    show(view, Value.WAIT, 1.0, seats_from(rules, state.turn, seat))
    show(view, Value.SEAT, 1.0, seat)
    show(view, Value.RIVALS, 1.0, rules.num_players - 1)
    show(view, Value.CLOCK, 2 / (2 + rules.max_rounds - state.rounds))
    for monster in range(rules.first_monster, rules.figures):
        add_to_feature(view, Value.MONSTERS, on_board(state, monster) / (rules.figures - rules.first_monster))
    for door in range(rules.doors):
        add_to_feature(view, Value.OPEN, state.open_doors[door] / rules.doors)
    if seat == state.turn:
        show(view, Value.PHASE, 1.0, state.phase)
        show(view, Value.ATTACKED, state.attacked)
        for point in range(state.points):
            show(view, Value.POINTS, 1.0, point)


@kernel
def show_guild(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    show(view, Value.STEED, 1.0, state.steed[seat])
    show(view, Value.UPGRADE, 1.0, state.upgrade[seat])
    show_first(view, Value.MOUNT_LIFE, 0, mount_life_left(state, rules, seat))
    for weapon in range(rules.mount_weapon + 1):
        show(view, Value.READY, not state.exhausted[seat, weapon], weapon)
    quests_left = rules.quests_to_win - quests_done(state, rules, seat)
    for count in range(COUNTS):
        show(view, Value.HUNTED, rules.hunt - state.hunted[seat] <= count, count)
        show(view, Value.QUESTS, quests_left <= count, count)
        for rival in range(rules.num_players):
            is_near = rival != seat and rules.rival_kills - state.kills[seat, rival] <= count
            add_to_feature(view, Value.KILLS, is_near / (rules.num_players - 1), count)
    show(view, Value.RELIC, state.delivered[seat], 0)
    enemies = bitset.below(rules.figures) & ~(bitset.below(rules.heroes) << int(seat * rules.heroes))
    for relic in range(rules.relics if needs_relic(state, rules, seat) else 0):
        guards = enemies & bitset.where(state.position, state.relics[relic])
        add_to_feature(view, Value.RELIC, (state.relics[relic] != NOBODY) & (guards == 0), 1)
    show(view, Value.WON, has_enough_quests(state, rules, seat))
    show(view, Value.COINS, state.coins[seat] / (state.coins[seat] + 10))


@kernel
def show_hero(state: RidersState, rules: RidersRules, hero: int, view: View) -> None:
    seat, rank, space, setting = rules.side[hero], rules.rank[hero], state.position[hero], door_setting(state, rules)
    show_first(view, Value.LIFE, rank, life_left(state, rules, hero))
    show(view, Value.MOUNTED, state.mounted[hero], rank)
    show(view, Value.CARRYING, state.carrying[hero], rank)
    show(view, Value.ACTIVE, hero == state.active, rank)
    home = to_home(rules, setting, seat, space)
    show(view, Value.HOME, min(home / rules.span, 1.0), rank)
    if state.carrying[hero]:
        show_within(view, Value.ERRAND, rank, home)
    elif needs_relic(state, rules, seat):
        show_within(view, Value.ERRAND, rank, to_relic(state, rules, setting, space))


@kernel
def show_neighbours(state: RidersState, rules: RidersRules, hero: int, view: View) -> None:
    seat, rank, space, setting = rules.side[hero], rules.rank[hero], state.position[hero], door_setting(state, rules)
    hunt, feud, danger = local_floats(STRIKES), local_floats(STRIKES), local_floats(STRIKES)
    monster, rival, in_reach = FAR, FAR, 0
    for other in range(rules.figures):
        if other == hero or not on_board(state, other):
            continue
        there = state.position[other]
        path = distance(rules, setting, space, there)
        in_reach |= bitset.only(other) * (to_sight(rules, setting, space, there) <= MOVEMENT)
        if rules.side[other] == seat:
            add_to_feature(view, Value.FRIENDS, (path <= 2) / 2, rank)
        elif is_monster(rules, other):
            monster = min(monster, path)
            if path <= 1 and is_close(state, rules, space, there):
                wounds = mean_wounds(monster_roll(rules, other), defense_roll(state, rules, hero))
                add_to_feature(view, Value.GUARDS, wounds / 4, rank)
        else:
            rival = min(rival, path)
            if is_wanted(state, rules, rules.side[other], hero) and to_sight(rules, setting, there, space) <= MOVEMENT:
                can_strike = note_strikes(state, rules, setting, other, bitset.only(hero), danger)
                add_to_feature(view, Value.ATTACKERS, can_strike / 3, rank)
    prey, heroes = in_reach & wanted_figures(state, rules, seat), bitset.below(rules.first_monster)
    if prey & ~heroes:
        note_strikes(state, rules, setting, hero, prey & ~heroes, hunt)
    if prey & heroes:
        note_strikes(state, rules, setting, hero, prey & heroes, feud)
    show(view, Value.MONSTER, 2 / (2 + monster), rank)
    show_within(view, Value.RIVAL, rank, rival)
    for strike in range(STRIKES):
        show(view, Value.HUNT, hunt[strike], rank, strike)
        show(view, Value.FEUD, feud[strike], rank, strike)
        show(view, Value.DANGER, danger[strike], rank, strike)


@kernel
def note_strikes(state: RidersState, rules: RidersRules, setting: int, hero: int, targets: int, best: Array) -> bool:
    """Raise `best` to the hero's attacks on a bitset of targets, and return whether a ready one can reach any."""
    seat, space, can_strike = rules.side[hero], state.position[hero], False
    has_mount = state.mounted[hero] != 0 and rules.mount_dice[state.steed[seat]] > 0
    reach = state.points if hero == state.active and not (state.attacked or state.resting) else -1
    for card in range(rules.first_card[hero], rules.end_card[hero] + has_mount):
        weapon, left = card if card < rules.end_card[hero] else rules.mount_weapon, targets
        attack, is_ready = weapon_roll(state, rules, hero, weapon), state.exhausted[seat, weapon] == 0
        is_melee = not is_ranged(state, rules, seat, weapon)
        while left:
            target, left = bitset.first(left), bitset.rest(left)
            there, defense = state.position[target], defense_roll(state, rules, target)
            path = max(to_sight(rules, setting, space, there), is_melee * (distance(rules, setting, space, there) - 1))
            kill, wounds = at_least(attack, defense, stamina(state, rules, target)), mean_wounds(attack, defense) / 2
            can_strike |= is_ready & (path <= MOVEMENT)
            note_strike(best, Strike.KILL, kill, wounds, is_ready & (path <= MOVEMENT))
            note_strike(best, Strike.KILL_UNMOVED, kill, wounds, is_ready & (path == 0))
            note_strike(best, Strike.KILL_RESTED, kill, wounds, path <= MOVEMENT)
            note_strike(best, Strike.KILL_NOW, kill, wounds, is_ready & (path <= reach))
    return can_strike


@kernel
def note_strike(best: Array, kind: int, kill: float, wounds: float, counts: bool) -> None:
    """Each kind of kill is followed in `best` by its wounds."""
    kill, wounds = kill * counts, wounds * counts
    best[kind] = kill if kill > best[kind] else best[kind]  # `max` would also test for NaN
    best[kind + 1] = wounds if wounds > best[kind + 1] else best[kind + 1]


@kernel
def show_harm(state: RidersState, rules: RidersRules, attack: int, hero: int, chance: float, view: View) -> None:
    defense = defense_roll(state, rules, hero)
    add_to_feature(view, Value.STRUCK, chance * mean_wounds(attack, defense) / 4, rules.rank[hero], 0)
    add_to_feature(
        view, Value.STRUCK, chance * at_least(attack, defense, stamina(state, rules, hero)), rules.rank[hero], 1
    )


@kernel
def show_attack(state: RidersState, rules: RidersRules, seat: int, view: View) -> None:
    """As if no die had been rolled yet."""
    hero, target = state.active, state.target
    if state.weapon == NOBODY and not is_monster(rules, state.attacker):
        return
    if is_monster(rules, state.attacker):
        attack = monster_roll(rules, state.attacker)
    else:
        attack = weapon_roll(state, rules, hero, state.weapon)
    if rules.side[target] == seat:
        show_harm(state, rules, attack, target, 1.0, view)
    if seat != state.turn:
        return
    for guard in range(min(state.guard, rules.figures), rules.figures):
        if is_close(state, rules, state.position[hero], state.position[guard]):
            show_harm(state, rules, monster_roll(rules, guard), hero, 1.0, view)
    if state.attacker == hero:
        show_blow(state, rules, attack, view)


@kernel
def show_blow(state: RidersState, rules: RidersRules, attack: int, view: View) -> None:
    seat, target, defense = state.turn, state.target, defense_roll(state, rules, state.target)
    kill, wanted = at_least(attack, defense, stamina(state, rules, target)), is_wanted(state, rules, seat, target)
    show(view, Value.BLOW, mean_wounds(attack, defense) / 4, Blow.WOUNDS)
    if is_monster(rules, target):
        is_last = rules.hunt - state.hunted[seat] == 1
        show(view, Value.BLOW, kill, Blow.KILLS_MONSTER)
        show(view, Value.BLOW, kill * wanted, Blow.HUNTS)
        show(view, Value.BLOW, kill * is_last, Blow.ENDS_HUNT)
        if payback_space(state, rules, target, state.active) != NOBODY:
            survives = 1 - at_least(attack, defense, rules.overkill[target])
            show_harm(state, rules, monster_roll(rules, target), state.active, survives, view)
    else:
        is_last = rules.rival_kills - state.kills[seat, rules.side[target]] == 1
        show(view, Value.BLOW, kill, Blow.KILLS_HERO)
        show(view, Value.BLOW, kill * wanted, Blow.CLAIMS_KILL)
        show(view, Value.BLOW, kill * is_last, Blow.ENDS_FEUD)
        show(view, Value.BLOW, wanted * at_least(attack, defense, 1), Blow.HURTS_HERO)
    show(view, Value.BLOW, kill * (is_last and quests_done(state, rules, seat) + 1 >= rules.quests_to_win), Blow.WINS)


ENCODING = ValueEncoding(name="value-v0", features=Value, axes=axes, observe=observe)
