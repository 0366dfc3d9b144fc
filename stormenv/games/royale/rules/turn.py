"""The order of play: which moves each phase takes, and what comes after them.

A move leaves the phase IDLE unless it raises a question of its own, such as a claim or a draw. `carry_on` then finds
the next step of the turn.
"""

from stormenv.games.royale.actions import Act, Outcome, Stream
from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules import combat, decks, storm, trading
from stormenv.games.royale.rules.board import (
    DIE_SIDES,
    FACE_SIDES,
    FACES,
    LOOT_CARDS,
    SPACES,
    STORM_CARDS,
    Face,
    location_at,
)
from stormenv.games.royale.rules.health import lose_hp, players_left
from stormenv.games.royale.rules.movement import go_forward, steps_taken
from stormenv.games.royale.state import (
    Jail,
    Phase,
    RoyaleState,
    ask,
    in_game,
    is_free_to_act,
    leave_to_chance,
    seat_after,
)
from stormenv.kit import NOBODY, TERMINAL, Record, allow, draw_on, kernel, report, weigh, weigh_evenly

BAIL = 2
FREEING_ROLL = 6


@kernel
def start(state: RoyaleState, rules: RoyaleRules) -> None:
    for seat in range(rules.num_players):
        state.hp[seat] = rules.max_hp
        state.position[seat] = NOBODY
    for card in range(LOOT_CARDS):
        state.loot_deck[card] = rules.loot_deck[card]
    for card in range(STORM_CARDS):
        state.storm_deck[card] = rules.storm_deck[card]
    state.owner[:] = NOBODY
    state.spent[:] = NOBODY
    state.face = state.storm_card = state.surge_drawer = state.partner = NOBODY
    leave_to_chance(state, 0, Phase.FIRST)


@kernel
def legal_actions(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    if is_free_to_act(state):
        if state.phase == Phase.MAIN:
            allow(moves, Act.END if state.moved else Act.MOVE)
            combat.allow_action_die(state, rules, moves)
        elif state.phase == Phase.BEFORE_DICE:
            allow(moves, Act.ROLL)
        else:
            if state.hp[state.turn] > BAIL:
                allow(moves, Act.JAIL_PAY)
            allow(moves, Act.JAIL_ROLL)
        combat.allow_cards(state, rules, moves)
        trading.allow_offers(state, rules, moves)
    elif state.phase == Phase.OFFER:
        trading.allow_offer_steps(state, rules, moves)
    elif state.phase == Phase.ANSWER:
        allow(moves, Act.ACCEPT)
        allow(moves, Act.REJECT)
    elif state.phase == Phase.CLAIM:
        allow(moves, Act.CLAIM)
        allow(moves, Act.DECLINE)
    elif state.phase == Phase.STORM:
        storm.allow_storms(state, rules, moves)
    else:
        for space in range(SPACES):
            allow(moves, Act.DROP, space)


@kernel
def chance_outcomes(state: RoyaleState, rules: RoyaleRules, moves: Record) -> None:
    if state.phase == Phase.FACE:
        draw_on(moves, Stream.FACE, state.actor)
        for face in range(FACES):
            weigh(moves, Outcome.FACE, face, FACE_SIDES[face])
    elif state.phase == Phase.LOOT_DRAW:
        draw_on(moves, Stream.LOOT, state.actor)
        decks.weigh_loot(state, moves)
    elif state.phase == Phase.STORM_DRAW:
        draw_on(moves, Stream.STORM, 0)
        decks.weigh_storm(state, moves)
    elif state.phase == Phase.FIRST:
        draw_on(moves, Stream.FIRST, 0)
        weigh_evenly(moves, Outcome.FIRST, rules.num_players)
    else:
        kind = Stream.ROLL if state.phase == Phase.ROLL else Stream.SURGE if state.phase == Phase.SURGE else Stream.JAIL
        draw_on(moves, kind, state.actor)
        weigh_evenly(moves, Outcome.ROLL, DIE_SIDES)


@kernel
def apply_action(state: RoyaleState, rules: RoyaleRules, action: int, index: int) -> None:
    was_jailed = state.jail[state.turn] != Jail.FREE
    take_action(state, rules, action, index)
    if was_jailed:
        roll_if_freed(state)
    carry_on(state, rules)


@kernel
def take_action(state: RoyaleState, rules: RoyaleRules, action: int, index: int) -> None:
    """The action's own effect, before the turn carries on."""
    seat = state.actor
    state.phase = Phase.IDLE
    if Act.OFFER <= action <= Act.REJECT:
        trading.trade(state, rules, action, index)
    elif action == Act.MOVE:
        move(state, rules, seat)
    elif action == Act.END:
        state.turn_is_ending = 1
    elif Act.BANDAGE <= action <= Act.STINK_BOMB:
        combat.use_action_die(state, rules, action, index)
        forget_action_die(state)
    elif Act.CLINGER <= action <= Act.CHUG_JUG:
        combat.use_card(state, rules, action, index)
    elif action == Act.CLAIM:
        state.owner[location_at(state.position[seat])] = seat
    elif action == Act.STORM:
        storm.take_space(state, index)
    elif action == Act.JAIL_PAY:
        lose_hp(state, seat, BAIL)
        state.jail[seat] = Jail.FREE
    elif action == Act.JAIL_ROLL:
        leave_to_chance(state, seat, Phase.JAIL_ROLL)
    elif action == Act.ROLL:
        leave_to_chance(state, seat, Phase.ROLL)
    elif action == Act.DROP:
        state.position[seat] = index
        if seat_after(rules, seat, 1) != state.turn:
            ask(state, seat_after(rules, seat, 1), Phase.DROP)


@kernel
def apply_outcome(state: RoyaleState, rules: RoyaleRules, outcome: int, index: int) -> None:
    seat, phase = state.actor, state.phase
    state.phase = Phase.IDLE
    if phase == Phase.ROLL:
        state.roll = index + 1
        leave_to_chance(state, seat, Phase.FACE)
    elif phase == Phase.FACE:
        state.face = index
    elif phase == Phase.LOOT_DRAW:
        decks.take_loot(state, rules, seat, index)
    elif phase == Phase.STORM_DRAW:
        storm.reveal_storm_card(state, rules, seat, index)
    elif phase == Phase.SURGE:
        storm.suffer_surge(state, rules, seat, index + 1)
    elif phase == Phase.JAIL_ROLL:
        roll_for_freedom(state, seat, index + 1)
        roll_if_freed(state)
    else:
        state.turn = index
        ask(state, index, Phase.DROP)
    carry_on(state, rules)


@kernel
def move(state: RoyaleState, rules: RoyaleRules, seat: int) -> None:
    steps = state.roll
    state.roll, state.moved = 0, 1
    if state.face == Face.WALL:
        state.trail_start = state.position[seat]
        state.trail_length = steps_taken(state, state.position[seat], steps) + 1
    go_forward(state, rules, seat, steps)


@kernel
def roll_for_freedom(state: RoyaleState, seat: int, roll: int) -> None:
    if roll == FREEING_ROLL:
        state.jail[seat] = Jail.FREE
        report(state, "leaves_jail")
    else:
        report(state, "stays_in_jail" if state.jail[seat] == Jail.JAILED else "time_served")
        state.jail[seat] = Jail.FAILED_ONCE if state.jail[seat] == Jail.JAILED else Jail.FREE
        state.turn_is_ending = 1


@kernel
def roll_if_freed(state: RoyaleState) -> None:
    """A player who began its turn in Jail goes straight to the dice once it is free."""
    if state.jail[state.turn] == Jail.FREE and in_game(state, state.turn) and not state.turn_is_ending:
        leave_to_chance(state, state.turn, Phase.ROLL)


@kernel
def carry_on(state: RoyaleState, rules: RoyaleRules) -> None:
    if players_left(state, rules) == 1:
        end_game(state)
        return
    if not in_game(state, state.turn):
        state.turn_is_ending, state.passed_go = 1, 0
    if state.turn_is_ending:
        forget_dice(state)
        if state.phase == Phase.IDLE and state.passed_go:
            state.passed_go = 0
            decks.draw_storm(state, state.turn)
            report(state, "storm_for_go", when=state.phase == Phase.STORM_DRAW)
    if state.phase != Phase.IDLE:
        return
    if state.turn_is_ending:
        pass_turn(state, rules)
    if state.turns == rules.max_turns:
        end_game(state)
    elif state.roll or state.moved:
        ask(state, state.turn, Phase.MAIN)
    elif state.jail[state.turn] != Jail.FREE:
        ask(state, state.turn, Phase.JAIL)
    elif rules.act_before_dice:
        ask(state, state.turn, Phase.BEFORE_DICE)
    else:
        leave_to_chance(state, state.turn, Phase.ROLL)


@kernel
def pass_turn(state: RoyaleState, rules: RoyaleRules) -> None:
    state.turns += 1
    state.turn_is_ending = 0
    state.turn = seat_after(rules, state.turn, 1)
    while not in_game(state, state.turn):
        state.turn = seat_after(rules, state.turn, 1)
    report(state, "turn", when=state.turns < rules.max_turns, seat=state.turn)


@kernel
def forget_action_die(state: RoyaleState) -> None:
    state.face = NOBODY
    state.trail_start = state.trail_length = 0


@kernel
def forget_dice(state: RoyaleState) -> None:
    forget_action_die(state)
    state.roll = state.moved = state.offers_made = 0


@kernel
def end_game(state: RoyaleState) -> None:
    forget_dice(state)
    state.turn = state.actor = state.passed_go = state.turn_is_ending = 0
    state.storm_card = state.surge_drawer = NOBODY
    state.phase = Phase.IDLE
    state.to_move = TERMINAL
    report(state, "ending")
