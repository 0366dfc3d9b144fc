"""Sight, the action die and one-use cards."""

from stormenv.games.royale.actions import LONGEST_BOUNCE, Act
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import SIDE, SPACES, Face, Loot, ahead, distance
from stormenv.games.royale.rules.decks import spend, total
from stormenv.games.royale.rules.health import gain_hp, lose_hp
from stormenv.games.royale.rules.movement import go_forward, steps_taken, walls_ahead
from stormenv.games.royale.state import Jail, RoyaleState, in_game, seat_after
from stormenv.kit import Record, allow, bitset, kernel, report

BANDAGE_HP = 2
MED_KIT_HP = 5
BOOGIE_DAMAGE = 1
STINK_BOMB_DAMAGE = 3
CLINGER_DAMAGE = 4


@kernel
def sight(state: RoyaleState, origin: int) -> tuple[int, int]:
    """What is seen from a space, as the first seen space and how many there are. It ends at a corner or a wall."""
    to_wall = SPACES - bitset.last(walls_ahead(state, origin) & bitset.below(SPACES))
    behind = min(to_wall, origin % SIDE or SIDE)
    return ahead(origin, -behind), behind + 1 + steps_taken(state, origin, SIDE - origin % SIDE)


@kernel
def sees_player(state: RoyaleState, seat: int, other: int) -> bool:
    if not in_game(state, other):
        return False
    origin, space = state.position[seat], state.position[other]
    if space == origin:
        return True
    if min(distance(origin, space), distance(space, origin)) > SIDE:
        return False
    first, count = sight(state, origin)
    return distance(first, space) < count and not state.walls[space]


@kernel
def can_shoot(state: RoyaleState, seat: int, other: int) -> bool:
    return in_game(state, other) if state.hand[seat, Loot.SCOPE] else sees_player(state, seat, other)


@kernel
def shot_damage(state: RoyaleState, seat: int) -> int:
    rare, epic = state.hand[seat, Loot.RARE_WEAPON] > 0, state.hand[seat, Loot.EPIC_WEAPON] > 0
    return max(1, 2 * rare, 3 * epic, 4 * (state.hand[seat, Loot.LEGENDARY_WEAPON] > 0))


@kernel
def allow_action_die(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    if state.face == Face.CROSSHAIRS:
        allow_shots(state, rules, moves)
    elif state.face == Face.BANDAGES and state.hp[state.turn] < rules.max_hp:
        allow(moves, Act.BANDAGE)
    elif state.face == Face.BOOGIE:
        allow(moves, Act.BOOGIE)
    elif state.face == Face.WALL and bitset.size(bitset.where(state.walls, 1)) < rules.max_walls:
        allow_walls(state, moves)


@kernel
def allow_shots(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    seat, anyone_in_sight = state.turn, False
    for rival in range(rules.num_players - 1):
        other = seat_after(rules, seat, rival + 1)
        if can_shoot(state, seat, other):
            allow(moves, Act.SHOOT, rival)
            anyone_in_sight = anyone_in_sight or sees_player(state, seat, other)
    if anyone_in_sight and state.hand[seat, Loot.STINK_BOMB]:
        allow(moves, Act.STINK_BOMB)
    first, count = sight(state, state.position[seat])
    for step in range(count):
        if state.walls[ahead(first, step)]:
            allow(moves, Act.SHOOT_WALL, ahead(first, step))


@kernel
def allow_walls(state: RoyaleState, moves: Record) -> None:
    here = state.position[state.turn]
    if not state.walls[here]:
        allow(moves, Act.WALL, here)
    for step in range(state.trail_length):
        space = (state.trail_start + step) % SPACES
        if space != here and not state.walls[space]:
            allow(moves, Act.WALL, space)


@kernel
def allow_cards(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    """The one-use cards but the stink bomb, which needs the crosshairs."""
    seat = state.turn
    if state.hand[seat, Loot.CLINGER]:
        for rival in range(rules.num_players - 1):
            if in_game(state, seat_after(rules, seat, rival + 1)):
                allow(moves, Act.CLINGER, rival)
    if state.hand[seat, Loot.BOUNCER]:
        for after in range(rules.num_players):
            other = seat_after(rules, seat, after)
            if in_game(state, other) and state.jail[other] == Jail.FREE:
                for bounce in range(LONGEST_BOUNCE):
                    allow(moves, Act.BOUNCER, after * LONGEST_BOUNCE + bounce)
    if state.hp[seat] < rules.max_hp:
        if state.hand[seat, Loot.MED_KIT]:
            allow(moves, Act.MED_KIT)
        if state.hand[seat, Loot.CHUG_JUG]:
            allow(moves, Act.CHUG_JUG)


@kernel
def use_action_die(state: RoyaleState, rules: RoyaleRules, action: int, index: int) -> None:
    seat = state.turn
    if action == Act.BANDAGE:
        gain_hp(state, rules, seat, BANDAGE_HP)
    elif action == Act.BOOGIE:
        for other in range(rules.num_players):
            report(state, "bush", when=other != seat and state.hp[other] * state.hand[other, Loot.BUSH], seat=other)
            if other != seat and in_game(state, other) and not state.hand[other, Loot.BUSH]:
                lose_hp(state, other, BOOGIE_DAMAGE)
        report(state, "walls_fall", when=total(state.walls) > 0)
        state.walls[:] = 0
    elif action == Act.WALL:
        state.walls[index] = 1
    elif action == Act.SHOOT:
        lose_hp(state, seat_after(rules, seat, index + 1), shot_damage(state, seat))
    elif action == Act.SHOOT_WALL:
        state.walls[index] = 0
    else:
        spend(state, seat, Loot.STINK_BOMB)
        for other in range(rules.num_players):
            if other != seat and sees_player(state, seat, other):
                lose_hp(state, other, STINK_BOMB_DAMAGE)


@kernel
def use_card(state: RoyaleState, rules: RoyaleRules, action: int, index: int) -> None:
    seat = state.turn
    if action == Act.CLINGER:
        spend(state, seat, Loot.CLINGER)
        space = state.position[seat_after(rules, seat, index + 1)]
        for other in range(rules.num_players):
            if other != seat and in_game(state, other) and state.position[other] == space:
                lose_hp(state, other, CLINGER_DAMAGE)
    elif action == Act.BOUNCER:
        spend(state, seat, Loot.BOUNCER)
        after, bounce = divmod(index, LONGEST_BOUNCE)
        go_forward(state, rules, seat_after(rules, seat, after), bounce + 1)
    elif action == Act.MED_KIT:
        spend(state, seat, Loot.MED_KIT)
        gain_hp(state, rules, seat, MED_KIT_HP)
    else:
        spend(state, seat, Loot.CHUG_JUG)
        gain_hp(state, rules, seat, rules.max_hp)
