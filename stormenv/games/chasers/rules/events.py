"""The end of a round: drawing event cards, and their effects."""

from stormenv.games.chasers.actions import Outcome, Stream
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import CLOSEST, FURTHEST, SKILLS, Effect
from stormenv.games.chasers.state import (
    MOST_DEBUFF,
    ChasersState,
    Phase,
    Status,
    cards_left,
    finish,
    leave_to_chance,
)
from stormenv.kit import NOBODY, TERMINAL, Record, draw_on, kernel, report, weigh


@kernel
def weigh_cards(state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    draw_on(moves, Stream.CARD, 0)
    if state.top != NOBODY:
        weigh(moves, Outcome.CARD, state.top, 1)
    else:
        for card in range(rules.kinds):
            weigh(moves, Outcome.CARD, card, state.deck[card])


@kernel
def weigh_victims(state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    draw_on(moves, Stream.VICTIM, 0)
    for seat in range(rules.num_players):
        weigh(moves, Outcome.VICTIM, seat, state.status[seat] != Status.KNOCKED_OUT)


@kernel
def draw_card(state: ChasersState, rules: ChasersRules, card: int) -> bool:
    """Take a card from the deck, and return whether the next round begins."""
    state.deck[card] -= 1
    state.top = NOBODY
    first = state.pending
    state.pending = card if rules.effect_at[state.proximity, card] != Effect.NONE else NOBODY
    if state.phase == Phase.FIRST_CARD and cards_left(state, rules) > 0:
        leave_to_chance(state, Phase.SECOND_CARD)
        return False
    report(state, "storm_moves_on", when=state.proximity > FURTHEST, proximity=state.proximity - 1)
    state.proximity = max(state.proximity - 1, FURTHEST)
    return resolve(state, rules, first)


@kernel
def hit_victim(state: ChasersState, rules: ChasersRules, seat: int) -> bool:
    """Knock the victim out, and return whether the next round begins."""
    knock_out(state, rules, seat)
    return state.to_move != TERMINAL and resolve(state, rules, NOBODY)


@kernel
def resolve(state: ChasersState, rules: ChasersRules, card: int) -> bool:
    """Let a card, if any, and then the pending one take effect. Return whether the next round begins."""
    while card != NOBODY or state.pending != NOBODY:
        if card == NOBODY:
            card, state.pending = state.pending, NOBODY
        if rules.effect[card] == Effect.KNOCK_OUT_ONE and anyone_awake(state, rules):
            leave_to_chance(state, Phase.VICTIM)
            report(state, "strikes_one", card=card)
            return False
        take_effect(state, rules, card)
        if state.to_move == TERMINAL:
            return False
        card = NOBODY
    if cards_left(state, rules) == 0:
        finish(state, Phase.STORM_LOST)
        return False
    return True


@kernel
def take_effect(state: ChasersState, rules: ChasersRules, card: int) -> None:
    effect = rules.effect[card]
    if effect == Effect.TIME_CHECK:
        state.time_checks += 1
        report(state, "time_check", card=card)
        if state.time_checks == rules.time_checks_to_end:
            finish(state, Phase.STORM_LOST)
    elif effect == Effect.DAMAGE:
        state.damaged[rules.gear[card]] = 1
        report(state, "damage", card=card, gear=rules.gear[card])
    elif effect == Effect.KNOCK_OUT_ALL:
        report(state, "strikes_all", card=card)
        for seat in range(rules.num_players):
            if state.status[seat] != Status.KNOCKED_OUT:
                knock_out(state, rules, seat)
    elif effect == Effect.DEBUFF:
        for skill in range(SKILLS):
            state.debuffs[skill] = min(state.debuffs[skill] + rules.debuff[card, skill], MOST_DEBUFF)
        report(state, "debuff", card=card)
    elif effect == Effect.SHIFT:
        state.proximity = min(max(state.proximity + rules.shift[card], FURTHEST), CLOSEST)
        report(state, "shift", card=card)


@kernel
def knock_out(state: ChasersState, rules: ChasersRules, seat: int) -> None:
    state.status[seat] = Status.KNOCKED_OUT
    state.knockouts[seat] += 1
    report(state, "knockout", seat=seat)
    if state.knockouts[seat] == rules.knockouts_to_die:
        finish(state, Phase.DEATH)


@kernel
def anyone_awake(state: ChasersState, rules: ChasersRules) -> bool:
    for seat in range(rules.num_players):
        if state.status[seat] != Status.KNOCKED_OUT:
            return True
    return False
