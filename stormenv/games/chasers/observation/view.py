"""What a seat sees."""

from stormenv.games.chasers import actions
from stormenv.games.chasers.observation.forecast import forecast
from stormenv.games.chasers.options import ChasersOptions, ChasersRules
from stormenv.games.chasers.rules.attempts import closer, needed_roll
from stormenv.games.chasers.rules.pieces import CLOSEST, DIE_SIDES, FURTHEST, GEARS, MOST_PLAYERS, SKILLS, Skill
from stormenv.games.chasers.rules.secrets import possible_stats
from stormenv.games.chasers.state import (
    MOST_DEBUFF,
    Attempt,
    ChasersState,
    Phase,
    Status,
    awaits_opener,
    cards_left,
    seat_from,
)
from stormenv.kit import NOBODY, Axis, Blocks, View, add_to_feature, kernel, show

PHASES = len(Phase)
ATTEMPTS = len(Attempt)
PIP = 1 / DIE_SIDES


def axes(options: ChasersOptions) -> dict[str, Axis]:
    skill = Axis.of(Skill.labels(), "skill")
    return actions.axes(options) | {
        "seat": Axis.relative_seats(MOST_PLAYERS),
        "status": Axis.of(Status.labels()),
        "skill": skill,
        "assigned_skill": skill.only(range(SKILLS - 1)),
        "proximity": Axis.of(range(FURTHEST, CLOSEST + 1)),
        "place": Axis.of(("here", "closer")),
    }


class Feature(Blocks):
    STATUS = "status:{seat}:{status}", "What the player has done this round. All 0 if the table has no such seat."
    STAT = "stat:{seat}:{skill}", "The stat / 6. In set-up, values yet to be assigned stand in rising order."
    CHANCE = "chance:{seat}:{skill}", "The chance that the player would pass that check now; 0 in set-up."
    KNOCKOUTS = "knockouts:{seat}", "Knockouts / `knockouts_to_die`."
    AT_RISK = "at_risk:{seat}", "One more knockout kills the player."
    ACTOR = "actor:{seat}", "This player decides or rolls now."
    SEAT = "seat:{absolute_seat}", "The observer's own seat, counted from the captain's if there is one."

    PROXIMITY = "proximity:{proximity}", "The team's Proximity."
    POINTS = "points", "Points / the most that the deck allows, which is 4 a round."
    TIME_CHECKS = "time_checks", "Time checks / `time_checks_to_end`."
    LAST_CHECK = "last_time_check", "One more time check loses the storm."
    DAMAGED = "damaged:{gear}", "The gear is damaged."
    ATTEMPTED = "attempted:{skill}", "The skill has been attempted this round."
    DEBUFF = "debuff:{skill}", "The skill's debuffs / 6, up to 1."

    DECK = "deck:{card}", "Copies in the deck / copies at the start."
    CARDS = "cards", "Cards in the deck / cards at the start."
    TOP = "top:{card}", "The top card, if it is known."
    DEATH = "death:{place}", "The chance that this round's cards kill a player: here, and after driving closer."
    STORM_LOST = "storm_lost", "The chance that this round's cards lose the storm, at this Proximity."

    ASSIGNING = "assigning:{assigned_skill}", "The actor is giving a value to this skill."
    UNASSIGNED = "unassigned:{value}", "The actor has yet to assign this value."
    SHUFFLING = "shuffling", "The actor decides whether to shuffle."
    PHASE = "phase", "The number of the phase / 13."
    ATTEMPT = "attempt", "(Number + 1) / 7 of the attempt whose check is being rolled."
    PENDING = "pending", "(Number + 1) / kinds of the drawn card that is yet to take effect."

    LOWEST = "lowest:{seat}:{skill}", "The lowest stat that the player's checks leave / 6."
    HIGHEST = "highest:{seat}:{skill}", "The same for the highest."
    ROLLED = "rolled", "While sheets are rolled, the actor's values so far / 4."


def left_out(options: ChasersOptions) -> list[Blocks]:
    secrets: list[Blocks] = [] if options.secret_sheets else [Feature.LOWEST, Feature.HIGHEST, Feature.ROLLED]
    return secrets + ([] if options.anonymous_seats else [actions.Outcome.CAPTAIN, actions.Outcome.OPENER])


@kernel
def observe(state: ChasersState, rules: ChasersRules, seat: int, view: View) -> None:
    if state.captain != NOBODY:
        show(view, Feature.SEAT, 1.0, seat_from(rules, seat, rules.num_players - state.captain))
    for after in range(rules.num_players):
        show_player(state, rules, seat_from(rules, seat, after), after, view)
    show_team(state, rules, view)
    show_deck(state, rules, view)
    show_phase(state, rules, seat, view)


@kernel
def show_player(state: ChasersState, rules: ChasersRules, seat: int, after: int, view: View) -> None:
    show(view, Feature.STATUS, 1.0, after, state.status[seat])
    show(view, Feature.KNOCKOUTS, state.knockouts[seat] / rules.knockouts_to_die, after)
    show(view, Feature.AT_RISK, state.knockouts[seat] + 1 == rules.knockouts_to_die, after)
    show(view, Feature.ACTOR, (seat == state.actor) & (not awaits_opener(state)), after)
    if rules.secret_sheets:
        for skill in range(SKILLS):
            lowest, highest = possible_stats(state, seat, skill)
            show(view, Feature.LOWEST, lowest * PIP, after, skill)
            show(view, Feature.HIGHEST, highest * PIP, after, skill)
        if after:
            return
    for skill in range(SKILLS):
        show(view, Feature.STAT, state.sheets[seat, skill] * PIP, after, skill)
    if state.phase >= Phase.ACT:
        for skill in range(SKILLS):
            show(view, Feature.CHANCE, needed_roll(state, seat, skill) * PIP, after, skill)


@kernel
def show_team(state: ChasersState, rules: ChasersRules, view: View) -> None:
    show(view, Feature.PROXIMITY, 1.0, state.proximity - FURTHEST)
    show(view, Feature.POINTS, state.points / rules.most_points)
    show(view, Feature.TIME_CHECKS, state.time_checks / rules.time_checks_to_end)
    show(view, Feature.LAST_CHECK, state.time_checks + 1 == rules.time_checks_to_end)
    for gear in range(GEARS):
        show(view, Feature.DAMAGED, state.damaged[gear], 0, gear)
    for skill in range(SKILLS):
        show(view, Feature.ATTEMPTED, state.attempted[skill], 0, skill)
        show(view, Feature.DEBUFF, state.debuffs[skill] * (1 / MOST_DEBUFF), 0, skill)


@kernel
def show_deck(state: ChasersState, rules: ChasersRules, view: View) -> None:
    for card in range(rules.kinds):
        show(view, Feature.DECK, state.deck[card] / max(rules.copies[card], 1), 0, card)
    show(view, Feature.CARDS, cards_left(state, rules) / rules.cards)
    if state.top != NOBODY:
        show(view, Feature.TOP, 1.0, state.top)
    if Phase.ACT <= state.phase <= Phase.FIRST_CARD:
        death, lost = forecast(state, rules, state.proximity)
        show(view, Feature.DEATH, death, 0)
        show(view, Feature.DEATH, forecast(state, rules, closer(state.proximity))[0], 1)
        show(view, Feature.STORM_LOST, lost)


@kernel
def show_phase(state: ChasersState, rules: ChasersRules, seat: int, view: View) -> None:
    show(view, Feature.PHASE, state.phase * (1 / PHASES))
    show(view, Feature.SHUFFLING, state.phase == Phase.SHUFFLE)
    for place in range(SKILLS if rules.secret_sheets and state.phase == Phase.SHEET_ROLL else 0):
        add_to_feature(view, Feature.ROLLED, (state.sheets[state.actor, place] > 0) / SKILLS)
    if state.phase == Phase.ASSIGN:
        show(view, Feature.ASSIGNING, 1.0, state.assigned)
        for place in range(SKILLS if rules.secret_sheets and seat != state.actor else state.assigned, SKILLS):
            show(view, Feature.UNASSIGNED, 1.0, state.sheets[state.actor, place] - 1)
    if state.attempt != NOBODY:
        show(view, Feature.ATTEMPT, (state.attempt + 1) / ATTEMPTS)
    if state.pending != NOBODY:
        show(view, Feature.PENDING, (state.pending + 1) / rules.kinds)
