"""The order of play: which moves each phase takes, and what comes after them.

A move leaves the phase IDLE unless it raises a question of its own. `carry_on` then finds what is due next.
"""

from stormenv.games.riders.actions import Act, Outcome, Stream, target_named
from stormenv.games.riders.rules import combat, map_draw, monsters, movement, quests, rest, weapons
from stormenv.games.riders.rules.board import CROWD, across, survey
from stormenv.games.riders.rules.limits import MOVEMENT, SPACE_SIZE
from stormenv.games.riders.state import (
    Phase,
    RidersRules,
    RidersState,
    ask,
    heroes_of,
    is_monster,
    leave_to_chance,
    on_board,
    on_map,
    seat_after,
)
from stormenv.kit import NOBODY, TERMINAL, Record, allow, draw_on, kernel, local_record, report, weigh_evenly


@kernel
def start(state: RidersState, rules: RidersRules) -> None:
    state.map, state.digits = rules.first_map, rules.map_digits
    map_draw.lay_out(state, rules)
    for seat in range(rules.num_players):
        state.steed[seat] = state.upgrade[seat] = NOBODY
    state.active = state.attacker = state.target = state.weapon = NOBODY
    state.guard = state.avenger = state.heading = state.spawning = NOBODY
    leave_to_chance(state, Phase.FIRST)


@kernel
def legal_actions(state: RidersState, rules: RidersRules, moves: Record) -> None:
    phase, rules = state.phase, on_map(state, rules)
    if phase == Phase.ACT and state.points == 0 and state.attacked:
        allow(moves, Act.END)
    elif phase == Phase.ACT or phase == Phase.TARGET or phase == Phase.SHOVE:
        crowd = local_record(CROWD)
        survey(state, rules, state.active, crowd)
        if phase == Phase.TARGET:
            weapons.allow_targets(state, rules, crowd, moves)
        elif phase == Phase.SHOVE:
            movement.allow_shoves(state, rules, crowd, moves)
        else:
            if state.points > 0:
                movement.allow_movement(state, rules, crowd, moves)
            if not movement.is_passing_through(state, crowd):
                allow(moves, Act.END)
                if not state.attacked:
                    weapons.allow_attacks(state, rules, crowd, moves)
    elif phase == Phase.TURN:
        for hero in heroes_of(rules, state.turn):
            if on_board(state, hero):
                allow(moves, Act.ACTIVATE, rules.rank[hero])
        allow(moves, Act.REST)
    elif phase == Phase.SPLIT:
        combat.allow_splits(state, rules, moves)
    elif phase >= Phase.REVIVE:
        rest.allow_returns(state, rules, moves)
    else:
        action = Act.STEED if phase == Phase.STEED else Act.UPGRADE if phase == Phase.UPGRADE else Act.RIDER
        for choice in range(
            rules.mounts if phase == Phase.STEED else rules.upgrades if phase == Phase.UPGRADE else rules.heroes
        ):
            allow(moves, action, choice)


@kernel
def chance_outcomes(state: RidersState, rules: RidersRules, moves: Record) -> None:
    rules = on_map(state, rules)
    if state.digits:
        map_draw.weigh_digits(state, rules, moves)
    elif state.phase == Phase.SPAWN:
        draw_on(moves, Stream.SPAWN, 0)
        weigh_evenly(moves, Outcome.SPAWN, rules.spawns)
    elif state.phase == Phase.FIRST:
        draw_on(moves, Stream.FIRST, 0)
        weigh_evenly(moves, Outcome.FIRST, rules.num_players)
    else:
        combat.weigh_die(state, rules, moves)


@kernel
def apply_action(state: RidersState, rules: RidersRules, action: int, index: int) -> None:
    rules = on_map(state, rules)
    take_action(state, rules, action, index)
    if state.phase == Phase.IDLE:
        end_turn(state, rules)


@kernel
def take_action(state: RidersState, rules: RidersRules, action: int, index: int) -> None:
    """Play an action and what follows from it. The phase is left IDLE if that ends the turn."""
    phase, arrives = state.phase, False
    state.phase = Phase.IDLE
    if action == Act.STEP:
        state.heading = index
        if monsters.steps_draw_guards(state, rules, state.active):
            state.guard = monsters.next_guard(state, rules, state.position[state.active], rules.first_monster)
        if state.guard == NOBODY:
            state.heading, arrives = NOBODY, True
            movement.spend_point(state, rules, action, index)
    elif Act.PORTAL <= action <= Act.DISMOUNT:
        movement.spend_point(state, rules, action, index)
        arrives = action == Act.PORTAL or action == Act.MOUNT
    elif action == Act.ACTIVATE:
        opens_the_game = (state.rounds == 0) & (state.turn == state.first)
        state.active, state.points = state.turn * rules.heroes + index, MOVEMENT - opens_the_game * rules.handicap
    elif action == Act.END:
        state.active = NOBODY
    elif action == Act.ATTACK:
        choose_weapon(state, index)
    elif action == Act.TARGET:
        aim(state, rules, target_named(rules, state.turn, index))
    elif action == Act.SPLIT:
        combat.wound_mount(state, rules, index)
    elif action == Act.SHOVE:
        movement.shove(state, rules, index)
        arrives = True
    elif action == Act.REST:
        rest.begin_rest(state, rules)
    elif action == Act.REVIVE:
        rest.revive(state, state.turn * rules.heroes + index)
        arrives = True
    elif action == Act.PLACE:
        rest.place(state, rules.space_in[index], phase == Phase.PLACE_RIDER)
        arrives = True
    else:
        set_up(state, rules, action, index)
    if state.phase == Phase.IDLE:
        carry_on(state, rules, arrives)


@kernel
def apply_outcome(state: RidersState, rules: RidersRules, outcome: int, index: int) -> None:
    rules = on_map(state, rules)
    if outcome == Outcome.DIE:
        if combat.count_die(state, index):
            combat.finish_roll(state, rules)
            if state.phase == Phase.IDLE:
                carry_on(state, rules, False)
            if state.phase == Phase.IDLE:
                end_turn(state, rules)
    elif outcome == Outcome.SPAWN:
        monsters.spawn(state, rules, state.spawning, rules.spawn_space[index])
        respawn_from(state, rules, state.spawning + 1)
    elif outcome == Outcome.MAP:
        map_draw.take_digit(state, rules, index)
    else:
        state.first = state.turn = index
        ask(state, Phase.STEED)


@kernel
def set_up(state: RidersState, rules: RidersRules, action: int, index: int) -> None:
    seat = state.turn
    if action == Act.STEED:
        state.steed[seat] = index
        ask(state, Phase.UPGRADE)
    elif action == Act.UPGRADE:
        state.upgrade[seat] = index
        ask(state, Phase.RIDER)
    else:
        on_foot = 0
        for hero in heroes_of(rules, seat):
            state.mounted[hero] = rules.rank[hero] == index
            state.position[hero] = rules.home[seat, 0 if state.mounted[hero] else 1 + on_foot // SPACE_SIZE]
            on_foot += 1 - state.mounted[hero]
        state.turn = seat_after(rules, seat, 1)
        ask(state, Phase.TURN if state.turn == state.first else Phase.STEED)
        report(state, "turn", seat=state.turn)


@kernel
def choose_weapon(state: RidersState, weapon: int) -> None:
    state.weapon = weapon
    state.attacked = state.exhausted[state.turn, weapon] = 1
    if state.points < MOVEMENT:
        report(state, "movement_lost", when=state.points > 0, points=state.points)
        state.points = 0
    ask(state, Phase.TARGET)


@kernel
def aim(state: RidersState, rules: RidersRules, target: int) -> None:
    hero = state.active
    if monsters.attack_draws_guards(state, rules, state.position[hero], target):
        state.guard = monsters.next_guard(state, rules, state.position[hero], rules.first_monster)
    if is_monster(rules, target):
        state.avenger = target
    combat.begin_attack(state, rules, hero, target, weapons.attack_dice(state, rules, hero, state.weapon))


@kernel
def carry_on(state: RidersState, rules: RidersRules, arrives: bool) -> None:
    """`arrives`: the active hero has entered a space or mounted there, so shoves and relics are due."""
    if state.target != NOBODY:
        combat.finish_attack(state, rules)
    if state.active != NOBODY and not on_board(state, state.active):
        combat.call_off_payback(state, rules)
        report(state, "activation_lost")
        state.active = state.guard = state.heading = NOBODY
    if (state.guard != NOBODY or state.avenger != NOBODY) and react(state, rules):
        return
    if state.heading != NOBODY:
        arrives = retry_step(state, rules)
    if arrives and movement.next_shoved(state, rules) != NOBODY:
        ask(state, Phase.SHOVE)
    elif state.resting:
        rest.call_next_hero(state, rules)
    elif state.active != NOBODY:
        if arrives:
            quests.visit(state, rules, state.active)
        ask(state, Phase.ACT)


@kernel
def react(state: RidersState, rules: RidersRules) -> bool:
    """Start the next guard's attack, or else the payback. Return whether a monster attacks."""
    hero, monster = state.active, state.guard
    if monster != NOBODY:
        report(state, "guard", figure=monster, stepping=state.heading != NOBODY)
        state.guard = monsters.next_guard(state, rules, state.position[hero], monster + 1)
    else:
        monster = state.avenger
        space = monsters.payback_space(state, rules, monster, hero)
        if space == NOBODY:
            report(state, "out_of_reach", figure=monster)
            combat.call_off_payback(state, rules)
            return False
        report(state, "payback", figure=monster, space=space)
        state.position[monster], state.avenger = space, NOBODY
    combat.begin_attack(state, rules, monster, hero, rules.monster_dice[monster])
    return True


@kernel
def retry_step(state: RidersState, rules: RidersRules) -> bool:
    """Take the step that drew the guards if it is still legal, and return whether it was."""
    crowd, direction = local_record(CROWD), state.heading
    survey(state, rules, state.active, crowd)
    state.heading = NOBODY
    if not movement.can_enter(state, rules, crowd, across(state, rules, state.position[state.active], direction)):
        report(state, "step_lost")
        return False
    movement.spend_point(state, rules, Act.STEP, direction)
    return True


@kernel
def is_last_turn(state: RidersState, rules: RidersRules) -> bool:
    return state.rounds == rules.max_rounds - 1 and seat_after(rules, state.turn, 1) == state.first


@kernel
def end_turn(state: RidersState, rules: RidersRules) -> None:
    state.points = state.attacked = state.resting = 0
    for hero in heroes_of(rules, state.turn):
        state.returned[hero] = 0
    if quests.has_enough_quests(state, rules, state.turn) or is_last_turn(state, rules):
        state.to_move = TERMINAL
        report(state, "ending")
    else:
        report(state, "respawn", when=monsters.respawn_is_due(state, rules))
        respawn_from(state, rules, rules.first_monster if monsters.respawn_is_due(state, rules) else rules.figures)


@kernel
def respawn_from(state: RidersState, rules: RidersRules, first: int) -> None:
    """Roll for the next dead monster from `first` on. After the last, the turn passes."""
    state.spawning = monsters.next_dead(state, rules, first)
    if state.spawning != NOBODY:
        leave_to_chance(state, Phase.SPAWN)
    else:
        state.turn = seat_after(rules, state.turn, 1)
        state.rounds += state.turn == state.first
        ask(state, Phase.TURN)
        report(state, "turn", seat=state.turn)
