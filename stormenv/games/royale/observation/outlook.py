"""The `outlook` encoding's own features. They look ahead by the rules alone, and weigh nothing."""

from stormenv.games.royale.actions import LONGEST_BOUNCE
from stormenv.games.royale.observation.features import HP_SCALE, Danger, Feature, Lap, Road, Site, Stop, Trade
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    FACE_SIDES,
    GO,
    GO_TO_JAIL,
    GROUND,
    JAIL,
    LOCATIONS,
    MOST_PLAYERS,
    SPACES,
    Face,
    Ground,
    Loot,
    ahead,
    distance,
    location_at,
)
from stormenv.games.royale.rules.combat import CLINGER_DAMAGE, MED_KIT_HP, can_shoot, shot_damage, sight
from stormenv.games.royale.rules.health import cards_held, players_left
from stormenv.games.royale.rules.movement import GO_BONUS, can_be_claimed, landing_hp, steps_taken
from stormenv.games.royale.rules.trading import hand_over
from stormenv.games.royale.state import Phase, RoyaleState, in_game, seat_after
from stormenv.kit import NOBODY, View, add_to_feature, has_feature, kernel, local_copy, show

STRANGER = MOST_PLAYERS
"""A seat that owns nothing."""

CROSSHAIRS_CHANCE = FACE_SIDES[Face.CROSSHAIRS] / DIE_SIDES
PER_HP = 1 / HP_SCALE


@kernel
def show_outlook(state: RoyaleState, rules: RoyaleRules, observer: int, view: View) -> None:
    show(view, Feature.RIVALS, 1 / max(players_left(state, rules) - 1, 1))
    show_lap(state, rules, STRANGER, GO, Feature.BOARD, 0, view)
    for after in range(rules.num_players):
        seat = seat_after(rules, observer, after)
        if is_on_board(state, seat):
            show_road(state, rules, seat, after, view)
            show_lap(state, rules, seat, state.position[seat], Feature.LAP, after, view)
            show_next_wall(state, rules, seat, after, view)
            show_danger(state, rules, seat, after, view)
            if is_v1(view):
                show(view, Feature.GO_GAIN, go_gain(state, rules, seat) / GO_BONUS, after)
    if state.phase == Phase.MAIN and is_on_board(state, state.turn):
        show_targets(state, rules, observer, view)
    if state.partner != NOBODY:
        show_trade(state, rules, observer, view)
    if observer == state.actor and can_name_a_space(state):
        for space in range(SPACES):
            show_site(state, rules, observer, space, view)


@kernel
def is_v1(view: View) -> bool:
    return has_feature(view, Feature.GO_GAIN)


@kernel
def go_gain(state: RoyaleState, rules: RoyaleRules, seat: int) -> int:
    return 0 if state.stormed[GO] else min(GO_BONUS, rules.max_hp - state.hp[seat])


@kernel
def is_doomed(state: RoyaleState, rules: RoyaleRules, seat: int, space: int, whole_move: bool) -> bool:
    """Whether a stop there puts the seat out. The v0 encodings count the space alone, and not the `whole_move`."""
    hp = state.hp[seat] + landing_hp(state, rules, seat, space)
    if whole_move and space <= state.position[seat]:
        hp += go_gain(state, rules, seat)
    if whole_move and leads_to_jail(state, space) and state.stormed[JAIL]:
        hp -= rules.storm_cost[JAIL]
    return hp <= 0


@kernel
def is_on_board(state: RoyaleState, seat: int) -> bool:
    return in_game(state, seat) and state.position[seat] != NOBODY


@kernel
def can_name_a_space(state: RoyaleState) -> bool:
    if state.phase == Phase.MAIN:
        return state.face == Face.WALL or state.face == Face.CROSSHAIRS
    return state.phase == Phase.DROP or state.phase == Phase.STORM or state.phase == Phase.OFFER


@kernel
def possible_rolls(state: RoyaleState, seat: int) -> tuple[int, int]:
    """The least and the most that the seat's next move can be."""
    known = state.roll if seat == state.turn else 0
    return max(known, 1), known or DIE_SIDES


@kernel
def nearness(here: int, space: int) -> int:
    """31 for the next space, down to 0 for one a whole lap away."""
    return distance(space, here)


@kernel
def has_chest(state: RoyaleState, space: int) -> bool:
    return (GROUND[space] == Ground.CHEST) & (state.stormed[space] == 0)


@kernel
def leads_to_jail(state: RoyaleState, space: int) -> bool:
    return (space == GO_TO_JAIL) & (state.stormed[space] == 0)


@kernel
def prize(state: RoyaleState, rules: RoyaleRules, space: int) -> float:
    """From 0 to 1: a location to claim by its cost, a chest, or dropped loot."""
    for fallen in range(rules.num_players):
        if state.position[fallen] == space and not in_game(state, fallen) and cards_held(state, fallen):
            return 1.0
    if can_be_claimed(state, space):
        return min(rules.cost[location_at(space)] * PER_HP, 1.0)
    return 1.0 if has_chest(state, space) else 0.0


@kernel
def mean_landing(state: RoyaleState, rules: RoyaleRules, seat: int, origin: int) -> float:
    least, most = possible_rolls(state, seat)
    reach, change = steps_taken(state, origin, most), 0
    for roll in range(least, most + 1):
        change += landing_hp(state, rules, seat, ahead(origin, min(roll, reach)))
    return change / (most - least + 1)


@kernel
def show_road(state: RoyaleState, rules: RoyaleRules, seat: int, after: int, view: View) -> None:
    here = state.position[seat]
    least, most = possible_rolls(state, seat)
    reach, share = steps_taken(state, here, most), 1 / (most - least + 1)
    for roll in range(least, most + 1):
        space = ahead(here, min(roll, reach))
        change = landing_hp(state, rules, seat, space)
        add_to_feature(view, Feature.ROAD, share * abs(change) * PER_HP, after, Road.GAIN if change > 0 else Road.LOSS)
        add_to_feature(view, Feature.ROAD, share * is_doomed(state, rules, seat, space, is_v1(view)), after, Road.DOOM)
        add_to_feature(view, Feature.ROAD, share * has_chest(state, space), after, Road.CHEST)
        add_to_feature(view, Feature.ROAD, share * leads_to_jail(state, space), after, Road.JAIL)
        add_to_feature(view, Feature.ROAD, share * (space < here), after, Road.GO)
        if can_be_claimed(state, space):
            add_to_feature(view, Feature.ROAD, share, after, Road.CLAIM)
            add_to_feature(view, Feature.ROAD, share * rules.cost[location_at(space)] * PER_HP, after, Road.COST)


@kernel
def show_lap(
    state: RoyaleState, rules: RoyaleRules, seat: int, here: int, feature: int, after: int, view: View
) -> None:
    gain = loss = near_gain = near_loss = soon_gain = soon_loss = claims = chests = 0
    for steps in range(1, SPACES + 1):
        space, near, is_soon = ahead(here, steps), SPACES - steps, DIE_SIDES < steps <= 2 * DIE_SIDES
        change = landing_hp(state, rules, seat, space)
        up, down = max(change, 0), max(-change, 0)
        gain, near_gain, soon_gain = gain + up, near_gain + up * near, soon_gain + up * is_soon
        loss, near_loss, soon_loss = loss + down, near_loss + down * near, soon_loss + down * is_soon
        chests += has_chest(state, space) * near
        if can_be_claimed(state, space):
            claims += rules.cost[location_at(space)] * near
    per_lap, per_nearness = 1 / SPACES, 2 / SPACES**2
    add_to_feature(view, feature, gain * per_lap, after, Lap.GAIN)
    add_to_feature(view, feature, loss * per_lap / 3, after, Lap.LOSS)
    add_to_feature(view, feature, near_gain * per_nearness, after, Lap.NEAR_GAIN)
    add_to_feature(view, feature, near_loss * per_nearness / 3, after, Lap.NEAR_LOSS)
    add_to_feature(view, feature, soon_gain / DIE_SIDES, after, Lap.SOON_GAIN)
    add_to_feature(view, feature, soon_loss / DIE_SIDES / 3, after, Lap.SOON_LOSS)
    add_to_feature(view, feature, claims * per_nearness / 2, after, Lap.CLAIMS)
    add_to_feature(view, feature, chests * per_nearness * 4, after, Lap.CHESTS)
    add_to_feature(view, feature, (1 - state.stormed[GO]) * (here + 1) * per_lap, after, Lap.PROGRESS)
    for fallen in range(rules.num_players):
        if not in_game(state, fallen) and state.position[fallen] != NOBODY:
            closeness = nearness(here, state.position[fallen]) * per_lap
            add_to_feature(view, feature, cards_held(state, fallen) * closeness**2 / 4, after, Lap.DROPPED)


@kernel
def show_stop(
    state: RoyaleState,
    rules: RoyaleRules,
    seat: int,
    space: int,
    feature: int,
    index: int,
    whole_move: bool,
    view: View,
) -> None:
    change = landing_hp(state, rules, seat, space)
    show(view, feature, ((nearness(state.position[seat], space) + 1) / SPACES) ** 2, index, Stop.NEAR)
    add_to_feature(view, feature, abs(change) * PER_HP, index, Stop.GAIN if change > 0 else Stop.LOSS)
    show(view, feature, is_doomed(state, rules, seat, space, whole_move), index, Stop.DOOM)
    show(view, feature, prize(state, rules, space), index, Stop.PRIZE)


@kernel
def first_to_arrive(state: RoyaleState, rules: RoyaleRules, space: int) -> int:
    """The player nearest behind a space, and of two together the one who moves first."""
    first, nearest = NOBODY, -1
    for turns in range(rules.num_players):
        seat = seat_after(rules, state.turn, (turns + state.moved) % rules.num_players)
        if is_on_board(state, seat) and nearness(state.position[seat], space) > nearest:
            first, nearest = seat, nearness(state.position[seat], space)
    return first


@kernel
def show_next_wall(state: RoyaleState, rules: RoyaleRules, seat: int, after: int, view: View) -> None:
    space = ahead(state.position[seat], steps_taken(state, state.position[seat], SPACES))
    if state.walls[space] and first_to_arrive(state, rules, space) == seat:
        show_stop(state, rules, seat, space, Feature.NEXT_WALL, after, is_v1(view), view)


@kernel
def show_danger(state: RoyaleState, rules: RoyaleRules, seat: int, after: int, view: View) -> None:
    """Sight goes both ways, so rivals see the seat from the spaces that it sees, unless it stands behind a wall."""
    here, hp = state.position[seat], state.hp[seat]
    first, count = (here, 1) if state.walls[here] else sight(state, here)
    clingers = 0
    for other in range(rules.num_players):
        if other == seat or not is_on_board(state, other):
            continue
        there, damage = state.position[other], shot_damage(state, other)
        aim = min(max(DIE_SIDES + 1 - distance(there, first), 0), count) / DIE_SIDES
        if state.hand[other, Loot.SCOPE] or distance(first, there) < count:
            aim = 1.0
        clingers += state.hand[other, Loot.CLINGER]
        add_to_feature(view, Feature.DANGER, aim * CROSSHAIRS_CHANCE * damage / 4, after, Danger.FIRE)
        add_to_feature(view, Feature.DANGER, aim * CROSSHAIRS_CHANCE * (hp <= damage), after, Danger.FATAL_SHOT)
        add_to_feature(view, Feature.DANGER, there == here, after, Danger.CROWDED)
    wait = (seat - state.turn - state.moved) % rules.num_players
    healing = MED_KIT_HP * state.hand[seat, Loot.MED_KIT] + rules.max_hp * state.hand[seat, Loot.CHUG_JUG]
    show(view, Feature.DANGER, hp <= CLINGER_DAMAGE * clingers, after, Danger.FATAL_CLINGER)
    show(view, Feature.DANGER, 1 / (1 + wait), after, Danger.WAIT)
    add_to_feature(view, Feature.DANGER, ((hp + healing) / (2 * rules.max_hp)) ** 0.5, after, Danger.RESERVE)
    show(
        view,
        Feature.DANGER,
        min(state.hand[seat, Loot.SCOPE], 1) * shot_damage(state, seat) / 4,
        after,
        Danger.FIREPOWER,
    )
    show(view, Feature.DANGER, hp <= CLINGER_DAMAGE, after, Danger.ONE_CLINGER)


@kernel
def show_targets(state: RoyaleState, rules: RoyaleRules, observer: int, view: View) -> None:
    """Whom the player in turn could shoot with the crosshairs that it holds."""
    if state.face != Face.CROSSHAIRS:
        return
    mover, moved = state.turn, local_copy(state)
    if state.roll:
        moved.position[mover] = ahead(state.position[mover], steps_taken(state, state.position[mover], state.roll))
        moved.walls[moved.position[mover]] = 0
    for after in range(rules.num_players):
        seat = seat_after(rules, observer, after)
        if seat != mover and is_on_board(state, seat):
            show(view, Feature.DANGER, can_shoot(state, mover, seat), after, Danger.TARGET)
            show(view, Feature.DANGER, can_shoot(moved, mover, seat), after, Danger.TARGET_AFTER_MOVE)
            show(view, Feature.DANGER, state.hp[seat] <= shot_damage(state, mover), after, Danger.ONE_SHOT)


@kernel
def measure(state: RoyaleState, rules: RoyaleRules, seat: int, what: int) -> float:
    """Something that a trade can change, in units that make 1 a large change."""
    if what == Trade.DAMAGE:
        return shot_damage(state, seat) / 3
    if what == Trade.SCOPE or what == Trade.BUSH:
        return min(state.hand[seat, Loot.SCOPE if what == Trade.SCOPE else Loot.BUSH], 1.0)
    if what == Trade.LANDING:
        return mean_landing(state, rules, seat, state.position[seat]) * PER_HP
    amount = 0.0
    if what == Trade.RENT:
        for location in range(LOCATIONS):
            amount += (state.owner[location] == seat) * rules.cost[location]
    else:
        for space in range(SPACES):
            amount += landing_hp(state, rules, seat, space) * nearness(state.position[seat], space) / SPACES
    return amount * PER_HP / 2


@kernel
def show_trade(state: RoyaleState, rules: RoyaleRules, observer: int, view: View) -> None:
    traded = local_copy(state)
    hand_over(traded, state.given, state.turn, state.partner)
    hand_over(traded, state.asked, state.partner, state.turn)
    for after in range(rules.num_players):
        seat = seat_after(rules, observer, after)
        if seat == state.turn or seat == state.partner:
            for what in range(Trade.LANDING + 1):
                change = measure(traded, rules, seat, what) - measure(state, rules, seat, what)
                add_to_feature(view, Feature.TRADE_GAIN if change > 0 else Feature.TRADE_LOSS, abs(change), after, what)


@kernel
def show_site(state: RoyaleState, rules: RoyaleRules, observer: int, space: int, view: View) -> None:
    here, change = state.position[observer], landing_hp(state, rules, observer, space)
    add_to_feature(view, Feature.SITE, abs(change) * PER_HP, space, Site.GAIN if change > 0 else Site.LOSS)
    show(view, Feature.SITE, prize(state, rules, space), space, Site.PRIZE)
    rise = rules.storm_cost[space] + landing_hp(state, rules, STRANGER, space)
    show(view, Feature.SITE, min(max(0.5 + rise * PER_HP / 2, 0.0), 1.0), space, Site.STORM)
    if here != NOBODY:
        show(view, Feature.SITE, (nearness(here, space) / SPACES) ** 2, space, Site.NEAR)
        show(view, Feature.SITE, here == space, space, Site.HERE)
    if GROUND[space] == Ground.LOCATION and state.owner[location_at(space)] != NOBODY:
        show(view, Feature.SITE, state.hp[state.owner[location_at(space)]] / rules.max_hp, space, Site.OWNER_HP)
    for other in range(rules.num_players):
        if other != observer and is_on_board(state, other):
            behind = (nearness(space, state.position[other]) / SPACES) ** 8
            add_to_feature(view, Feature.SITE, behind, space, Site.BEHIND_RIVAL)
    first = first_to_arrive(state, rules, space)
    if first != NOBODY:
        show(view, Feature.SITE, first == observer, space, Site.OWN_ARRIVAL)
        show(view, Feature.SITE, state.hp[first] / rules.max_hp, space, Site.ARRIVAL_HP)
        show_stop(state, rules, first, space, Feature.ARRIVAL, space, is_v1(view), view)


@kernel
def show_bounce_outlook(state: RoyaleState, rules: RoyaleRules, seat: int, after: int, view: View) -> None:
    here = state.position[seat]
    for bounce in range(LONGEST_BOUNCE):
        space = ahead(here, steps_taken(state, here, bounce + 1))
        show(view, Feature.BOUNCE_DOOM, is_doomed(state, rules, seat, space, is_v1(view)), after, bounce)
        show(view, Feature.BOUNCE_PRIZE, prize(state, rules, space), after, bounce)
        show(view, Feature.BOUNCE_JAIL, leads_to_jail(state, space), after, bounce)
        following = 0.5 + mean_landing(state, rules, seat, space) * PER_HP / 2
        show(view, Feature.BOUNCE_NEXT, max(following, 0.0), after, bounce)
