"""Set-up: rolling character sheets and assigning their values."""

from stormenv.games.chasers.actions import Act, Outcome, Stream
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.attempts import open_round
from stormenv.games.chasers.rules.pieces import DIE_SIDES, SKILLS
from stormenv.games.chasers.state import ChasersState, Phase, ask
from stormenv.kit import Record, allow, bitset, draw_on, kernel, report, weigh


@kernel
def weigh_new_values(state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    draw_on(moves, Stream.SHEET, state.actor)
    for value in range(1, DIE_SIDES + 1):
        is_new = bitset.has(rules.sheet_values, value)
        for place in range(SKILLS - 1):
            is_new &= state.sheets[state.actor, place] != value
        weigh(moves, Outcome.ROLL, value - 1, is_new)


@kernel
def take_value(state: ChasersState, rules: ChasersRules, value: int) -> None:
    """Add a rolled value to the actor's, which stay in rising order."""
    seat, place = state.actor, 0
    while state.sheets[seat, place]:
        held = state.sheets[seat, place]
        state.sheets[seat, place], value = min(held, value), max(held, value)
        place += 1
    state.sheets[seat, place] = value
    if place == SKILLS - 1:
        state.actor += 1
        if state.actor == rules.num_players:
            ask(state, 0, Phase.ASSIGN)


@kernel
def allow_assignments(state: ChasersState, moves: Record) -> None:
    for place in range(state.assigned, SKILLS):
        allow(moves, Act.ASSIGN, state.sheets[state.actor, place] - 1)


@kernel
def assign(state: ChasersState, rules: ChasersRules, value: int) -> None:
    """Give a value to the actor's next skill. Mechanics is left with the last."""
    seat = state.actor
    for place in range(SKILLS - 1, state.assigned, -1):
        if state.sheets[seat, place] <= value:
            state.sheets[seat, place] = state.sheets[seat, place - 1]
    state.sheets[seat, state.assigned] = value
    state.assigned += 1
    if state.assigned == SKILLS - 1:
        state.assigned = 0
        last = state.sheets[seat, SKILLS - 1]
        report(state, "sheet_done", when=not rules.secret_sheets, seat=seat, value=last)
        report(state, "sheet_done", when=rules.secret_sheets, seat=seat, value=last, seen_by=seat)
        if seat + 1 < rules.num_players:
            ask(state, seat + 1, Phase.ASSIGN)
            report(state, "turn", seat=state.actor)
        else:
            open_round(state, rules)
