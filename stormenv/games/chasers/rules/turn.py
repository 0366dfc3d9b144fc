"""The order of play: which moves each phase takes, and what comes after them."""

from stormenv.games.chasers.actions import Act, Outcome, Stream
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules import attempts, events, sheets
from stormenv.games.chasers.rules.pieces import DIE_SIDES, MOST_KINDS, MOST_PLAYERS, SKILLS
from stormenv.games.chasers.state import ChasersState, Phase, Status, final_return, leave_to_chance
from stormenv.kit import NOBODY, TERMINAL, Record, allow, draw_on, kernel, report, weigh_evenly


@kernel
def start(state: ChasersState, rules: ChasersRules) -> None:
    state.proximity = rules.start_proximity
    state.top = state.pending = state.attempt = NOBODY
    state.captain = NOBODY * rules.anonymous_seats
    for card in range(MOST_KINDS):
        state.deck[card] = rules.copies[card]
    for seat in range(MOST_PLAYERS):
        for skill in range(SKILLS):
            state.sheets[seat, skill] = rules.sheets[seat, skill]
    if rules.sheets[0, 0]:
        attempts.open_round(state, rules)
    else:
        leave_to_chance(state, Phase.SHEET_ROLL)


@kernel
def legal_actions(state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    if state.phase == Phase.ACT:
        attempts.allow_attempts(state, moves)
    elif state.phase == Phase.ASSIGN:
        sheets.allow_assignments(state, moves)
    else:
        allow(moves, Act.SHUFFLE)
        allow(moves, Act.KEEP)


@kernel
def chance_outcomes(state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    if state.captain == NOBODY or state.phase == Phase.ACT:
        draw_on(moves, Stream.LOTS, 0)
        weigh_evenly(moves, Outcome.CAPTAIN if state.captain == NOBODY else Outcome.OPENER, rules.num_players)
    elif state.phase == Phase.CHECK or state.phase == Phase.SECOND_CHECK:
        draw_on(moves, Stream.CHECK + attempts.skill_checked(state), 0)
        weigh_evenly(moves, Outcome.ROLL, DIE_SIDES)
    elif state.phase == Phase.SHEET_ROLL:
        sheets.weigh_new_values(state, rules, moves)
    elif state.phase == Phase.VICTIM:
        events.weigh_victims(state, rules, moves)
    else:
        events.weigh_cards(state, rules, moves)


@kernel
def apply_action(state: ChasersState, rules: ChasersRules, action: int, index: int) -> None:
    if action == Act.ASSIGN:
        sheets.assign(state, rules, index + 1)
    elif action == Act.PASS or state.phase == Phase.SHUFFLE:
        if action == Act.PASS:
            state.status[state.actor] = Status.PASSED
        elif action == Act.SHUFFLE:
            state.top = NOBODY
        attempts.hand_on(state, rules, state.actor + 1)
    else:
        attempts.begin_attempt(state, attempts.attempt_of(action, index))


@kernel
def apply_outcome(state: ChasersState, rules: ChasersRules, outcome: int, index: int) -> None:
    if outcome == Outcome.CAPTAIN:
        state.captain = index
    elif state.phase == Phase.SHEET_ROLL:
        sheets.take_value(state, rules, index + 1)
    elif state.phase == Phase.ACT:
        attempts.hand_on(state, rules, index)
    elif state.phase < Phase.FIRST_CARD:
        if rules.secret_sheets and outcome == Outcome.ROLL:
            attempts.note_check(state, index + 1)
        if attempts.roll_check(state, index + 1) if outcome == Outcome.ROLL else attempts.reveal(state, rules, index):
            attempts.hand_on(state, rules, state.actor + 1)
    elif events.draw_card(state, rules, index) if outcome == Outcome.CARD else events.hit_victim(state, rules, index):
        attempts.open_round(state, rules)
    report(state, "ending", when=state.to_move == TERMINAL, points=final_return(state, rules, 0) - state.points)
